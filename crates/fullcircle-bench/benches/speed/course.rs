//! The ground that both engines drive on, what stands on it, and how they drive. The peer shares this file.

pub const SAMPLES: usize = 701;
pub const CELL: f64 = 2.0;
/// The ticks that a correction replays.
pub const REPLAY: usize = 12;

const LANES: usize = 40;
const LANE_WIDTH: f64 = 30.0;

pub fn height(x: f64, z: f64) -> f64 {
    1.5 * (x / 23.0).sin() + 1.2 * (z / 31.0).cos()
}

fn on_ground(x: f64, z: f64) -> [f64; 3] {
    [x, height(x, z), z]
}

fn lane(index: usize) -> f64 {
    -600.0 + LANE_WIDTH * (index % LANES) as f64
}

/// Cars that face -Z, far enough apart that none meets another.
#[derive(Clone, Copy)]
pub struct Scene {
    pub cars: usize,
    /// So many of the first cars each push a line of three crates. The rest weave along their lanes.
    pub pushers: usize,
    /// Crates asleep between the lanes.
    pub props: usize,
}

impl Scene {
    pub fn warm_up_ticks(&self) -> usize {
        if self.pushers == self.cars { 180 } else { 480 }
    }

    pub fn starts(&self) -> impl Iterator<Item = [f64; 3]> {
        (0..self.cars).map(|car| on_ground(lane(car), 650.0 - 35.0 * (car / LANES) as f64))
    }

    pub fn crates(&self) -> impl Iterator<Item = [f64; 3]> {
        let ahead = |[x, _, z]: [f64; 3]| [2.4, 3.25, 4.1].map(|metres| on_ground(x, z - metres));
        self.starts().take(self.pushers).flat_map(ahead)
    }

    pub fn sleepers(&self) -> impl Iterator<Item = [f64; 3]> {
        (0..self.props).map(|prop| {
            let aside = 4.0 + (LANE_WIDTH - 8.0) * (prop as f64 * 0.618).fract();
            on_ground(lane(prop) + aside, 650.0 - 1300.0 * prop as f64 / self.props as f64)
        })
    }

    fn speed(&self, car: usize) -> f32 {
        if car < self.pushers { 4.0 } else { 15.0 }
    }

    /// The steering, to the right, and the throttle. Both are shares of their travel. Rapier's cars have no
    /// drag, so downhill they need a throttle below zero.
    pub fn controls(&self, tick: usize, car: usize, x: f64, velocity: [f32; 3]) -> [f32; 2] {
        let speed = velocity.iter().map(|part| part * part).sum::<f32>().sqrt();
        let weave = 0.15 * (tick as f32 / 20.0 + car as f32).sin();
        let steer = weave + 0.06 * (lane(car) - x) as f32 - 0.1 * velocity[0];
        [if car < self.pushers { 0.0 } else { steer }, (self.speed(car) + 0.3 - speed).clamp(-1.0, 1.0)]
    }

    /// Panics unless the work was what the table says. `speeds` are the cars' and then the pushed crates'.
    pub fn check(&self, speeds: &[f32], asleep: usize) {
        let wanted =
            (0..self.cars).chain((0..3 * self.pushers).map(|load| load / 3)).map(|car| self.speed(car));
        let astray = wanted.zip(speeds).filter(|(wanted, speed)| (wanted - *speed).abs() > 1.5).count();
        assert!(astray <= speeds.len() / 200, "{astray} of {} bodies are not at their speed", speeds.len());
        assert_eq!(asleep, self.props, "only the props should sleep");
    }
}
