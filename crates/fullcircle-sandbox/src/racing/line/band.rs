//! Symmetric linear systems over a ring, where each unknown meets only the two on either side of it.

/// Taken from both ends of the ring in turn, neighbours lie at most this far apart, so the matrix is a plain band.
const BAND: usize = 4;

pub(super) struct RingSystem {
    /// For each row, its entries from the diagonal leftwards.
    rows: Vec<[f64; BAND + 1]>,
    right_side: Vec<f64>,
}

impl RingSystem {
    pub fn new(count: usize) -> Self {
        Self { rows: vec![[0.0; BAND + 1]; count], right_side: vec![0.0; count] }
    }

    fn row(&self, unknown: usize) -> usize {
        (2 * unknown).min(2 * (self.rows.len() - unknown) - 1)
    }

    /// Adds `weight * (residual + sum of slope * unknown)^2` to what the solution makes least.
    pub fn add_square(&mut self, weight: f64, residual: f64, slopes: &[(usize, f64)]) {
        for &(unknown, slope) in slopes {
            let row = self.row(unknown);
            self.right_side[row] -= weight * slope * residual;
            for &(other, other_slope) in slopes {
                if let Some(back) = row.checked_sub(self.row(other)) {
                    self.rows[row][back] += weight * slope * other_slope;
                }
            }
        }
    }

    /// By Cholesky's method.
    pub fn solve(mut self) -> Vec<f64> {
        let (rows, values) = (&mut self.rows, &mut self.right_side);
        for row in 0..rows.len() {
            let reach = BAND.min(row);
            for back in (0..=reach).rev() {
                let mut rest = rows[row][back];
                for far in back + 1..=reach {
                    rest -= rows[row][far] * rows[row - back][far - back];
                }
                rows[row][back] = if back == 0 { rest.max(1e-18).sqrt() } else { rest / rows[row - back][0] };
            }
            let known: f64 = (1..=reach).map(|back| rows[row][back] * values[row - back]).sum();
            values[row] = (values[row] - known) / rows[row][0];
        }
        for row in (0..rows.len()).rev() {
            values[row] /= rows[row][0];
            for back in 1..=BAND.min(row) {
                values[row - back] -= rows[row][back] * values[row];
            }
        }
        (0..self.rows.len()).map(|unknown| self.right_side[self.row(unknown)]).collect()
    }
}
