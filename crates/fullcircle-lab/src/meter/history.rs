//! Errors over time.

/// Each entry of a series covers so many ticks.
pub const TICKS_AN_ENTRY: u64 = 6;
/// A series ends after so many. That is two hours at 120 ticks a second.
const MOST_ENTRIES: usize = 144_000;

/// The worst of any client in each stretch of ticks, in metres, counting from tick 0. A stretch in which
/// nothing was measured has `None`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Series(pub Vec<Option<f32>>);

impl Series {
    pub fn note(&mut self, tick: u64, error: f32) {
        let entry = (tick / TICKS_AN_ENTRY) as usize;
        if entry < MOST_ENTRIES {
            self.0.resize(self.0.len().max(entry + 1), None);
            self.0[entry] = Some(self.0[entry].map_or(error, |worst| worst.max(error)));
        }
    }
}

/// The samples of `prediction_error_m`, `remote_error_m` and `jump_m`.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    pub prediction: Series,
    pub remote: Series,
    pub jump: Series,
}
