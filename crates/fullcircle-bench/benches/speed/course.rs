//! The ground that both engines drive on, and how they drive: weaving, at one speed.

pub const SAMPLES: usize = 701;
pub const CELL: f64 = 2.0;
pub const SIZE: f64 = (SAMPLES - 1) as f64 * CELL;
pub const SPEED: f32 = 15.0;

pub fn height(x: f64, z: f64) -> f64 {
    1.5 * (x / 23.0).sin() + 1.2 * (z / 31.0).cos()
}

/// Far enough apart that none meets another.
pub fn starts(count: usize) -> impl Iterator<Item = [f64; 3]> {
    let place = |index: usize| (-600.0 + 30.0 * (index % 40) as f64, 650.0 - 35.0 * (index / 40) as f64);
    (0..count).map(place).map(|(x, z)| [x, height(x, z), z])
}

/// From -1 to 1.
pub fn weave(tick: u32, car: usize) -> f32 {
    (tick as f32 / 20.0 + car as f32).sin()
}
