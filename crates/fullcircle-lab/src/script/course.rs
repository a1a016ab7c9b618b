//! What the players in one field would do if nothing else mattered.

use fastrand::Rng;
use fullcircle::sim::car::CarControls;
use fullcircle_assets::RecordedDriver;

/// Each recorded driver has the wheel for this many seconds.
const TURN: f64 = 10.0;

pub(crate) enum Course {
    /// For each turn, a driver and the time in their recording at which the run began.
    Recorded(Vec<(RecordedDriver, f64)>),
    /// The bends and straights of a road, each with the time at which it ends.
    Road(Vec<(f64, CarControls)>),
}

impl Course {
    /// For one of so many fields, which take the drivers in turn. With no drivers, it is a road.
    pub fn new(
        drivers: &[RecordedDriver],
        (field, fields): (usize, usize),
        seconds: f64,
        random: &mut Rng,
    ) -> Self {
        if drivers.is_empty() {
            return Self::road(seconds, random);
        }
        let turn = |turn: usize| {
            let driver = &drivers[(turn * fields + field) % drivers.len()];
            (driver.clone(), driver.seconds() * random.f64())
        };
        Self::Recorded((0..=(seconds / TURN) as usize).map(turn).collect())
    }

    fn road(seconds: f64, random: &mut Rng) -> Self {
        let (mut parts, mut end) = (Vec::new(), 0.0);
        while end <= seconds {
            end += 0.5 + 2.0 * random.f64();
            let steer = if random.u8(..4) == 0 { 0.0 } else { 2.0 * random.f32() - 1.0 };
            let throttle = if steer.abs() > 0.7 { 0.4 } else { 1.0 };
            parts.push((end, CarControls { steer, throttle, ..CarControls::default() }));
        }
        Self::Road(parts)
    }

    pub fn at(&self, seconds: f64) -> CarControls {
        match self {
            Self::Recorded(turns) => {
                let (driver, offset) = &turns[(seconds / TURN) as usize % turns.len()];
                driver.at(offset + seconds)
            }
            Self::Road(parts) => parts[parts.partition_point(|part| part.0 < seconds).min(parts.len() - 1)].1,
        }
    }
}
