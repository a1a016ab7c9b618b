//! Randomness as a hash of its coordinates, so that a replay draws the same numbers.

use crate::numeric::float::mix;

/// Folds one more coordinate into a hash.
#[inline]
pub(crate) fn fold(hash: u64, coordinate: u64) -> u64 {
    let mut bits = (hash ^ coordinate).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// A hash as a number in 0..1.
#[inline]
pub(crate) fn unit(hash: u64) -> f32 {
    (hash >> 40) as f32 / (1 << 24) as f32
}

/// Smooth noise in -1..1 with features one unit apart.
pub(crate) fn noise(seed: u64, x: f64, z: f64) -> f32 {
    let (column, row) = (libm::floor(x), libm::floor(z));
    let ease = |t: f32| t * t * (3.0 - 2.0 * t);
    let (across, down) = (ease((x - column) as f32), ease((z - row) as f32));
    let edge = |row: i64| {
        let line = fold(seed, row as u64);
        let corner = |column: i64| unit(fold(line, column as u64));
        mix(corner(column as i64), corner(column as i64 + 1), across)
    };
    2.0 * mix(edge(row as i64), edge(row as i64 + 1), down) - 1.0
}
