//! Getting going again after a spin, or from against a wall.

use fullcircle::sim::car::CarControls;

use super::motion::Motion;

/// A car that points this far from where it is going cannot be caught, in radians.
const SPUN: f64 = 0.9;
/// It turns round when it faces the first of these from where it should go, until it is within the second.
const ASTRAY: [f64; 2] = [1.4, 0.5];
/// It has stopped below this speed, and turns round at the second. In metres a second.
const STOPPED: f64 = 0.5;
const MANOEUVRING: f64 = 2.8;
/// It tries for this many seconds to move before it backs away, and backs for at most the second.
const PATIENCE: f64 = 2.0;
const BACKING: f64 = 3.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Racing,
    /// On the brakes, so that others can tell where it will go.
    Spinning,
    Turning,
    Backing,
}

#[derive(Default)]
pub(super) struct Recovery {
    phase: Phase,
    /// The seconds that it has been stopped for, or backing.
    timer: f64,
}

/// What a driver who may be in trouble can see.
pub(super) struct Outlook {
    /// How far to the right it must turn to rejoin its line, in radians.
    pub turn: f64,
    /// Whether it has reason to stand still.
    pub must_wait: bool,
    /// Whether another is about to come by.
    pub is_road_busy: bool,
}

impl Recovery {
    pub fn is_racing(&self) -> bool {
        self.phase == Phase::Racing
    }

    /// The controls, unless it can race on.
    pub fn overrule(&mut self, motion: &Motion, outlook: &Outlook, seconds: f64) -> Option<CarControls> {
        let (speed, turn) = (motion.velocity.length(), outlook.turn.abs());
        let waits = outlook.must_wait || (outlook.is_road_busy && self.phase == Phase::Turning);
        let is_timed = self.phase == Phase::Backing || (speed < STOPPED && !waits);
        self.timer = if is_timed { self.timer + seconds } else { 0.0 };
        let next = match self.phase {
            Phase::Backing if self.timer > BACKING || (self.timer > BACKING / 2.0 && turn < ASTRAY[1]) => {
                Phase::Turning
            }
            Phase::Backing => Phase::Backing,
            _ if speed > 2.0 * MANOEUVRING && motion.sideslip.abs() > SPUN => Phase::Spinning,
            Phase::Spinning if speed > 2.0 * STOPPED && motion.sideslip.abs() > 0.2 => Phase::Spinning,
            _ if self.timer > PATIENCE => Phase::Backing,
            _ if turn > ASTRAY[usize::from(self.phase != Phase::Racing)] => Phase::Turning,
            _ => Phase::Racing,
        };
        if next != self.phase {
            (self.phase, self.timer) = (next, 0.0);
        }
        let steer = (3.0 * outlook.turn).clamp(-1.0, 1.0) as f32;
        let pedals = |shortfall: f64| CarControls {
            throttle: (0.3 * shortfall).clamp(0.0, 0.7) as f32,
            brake: if shortfall > MANOEUVRING + STOPPED {
                0.6
            } else {
                (-0.3 * shortfall).clamp(0.0, 0.6) as f32
            },
            ..CarControls::default()
        };
        match self.phase {
            Phase::Racing => None,
            Phase::Turning if !waits => Some(CarControls { steer, ..pedals(MANOEUVRING - motion.speed) }),
            Phase::Backing => {
                Some(CarControls { steer: -steer, reverse: true, ..pedals(MANOEUVRING + motion.speed) })
            }
            Phase::Spinning | Phase::Turning => {
                Some(CarControls { brake: 1.0, clutch: 1.0, ..CarControls::default() })
            }
        }
    }
}
