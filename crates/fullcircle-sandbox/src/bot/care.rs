//! Driving where there is little room: close to the line, at an even pace over hills, and backing out of trouble.

use fullcircle::sim::car::{CarControls, CarDef, CarSignals};
use fullcircle::sim::{DVec3, ModelDef};

use super::Line;
use crate::axes::offset_from;
use crate::pilot::{Craft, Goal, Pilot};

/// Facing further from its line than the first of these many radians, it shuffles round until within the second.
const ASKEW: [f64; 2] = [1.1, 0.55];
/// It shuffles at this many metres a second, and turns back this many metres to either side of the line.
const SHUFFLING: f64 = 1.5;
const ELBOW_ROOM: f64 = 0.9;
/// It turns back this many seconds early, to stop in time.
const STOPPING: f64 = 0.25;
/// After so many seconds without headway, it backs along the line for so many metres, or at most so many seconds.
const STUCK: f64 = 1.2;
const RUN_UP: f64 = 7.0;
const BACKING: f64 = 3.5;
const BACKING_SPEED: f64 = 3.5;
/// Losing speed faster than this, in metres a second squared, it has caught on something. It then backs at once, and
/// only so many metres, slowly enough to stop there.
const SNAG: f64 = 9.0;
const UNSNAG: f64 = 1.5;
const UNSNAG_SPEED: f64 = 2.0;
/// After either, it tries this many times as fast, until it is past the place.
const CHARGE: f64 = 1.5;
/// The seconds that the steering takes to act.
const LAG: f64 = 0.22;

#[derive(Clone, Copy, Default)]
enum Manoeuvre {
    #[default]
    Following,
    /// Turning round where it stands, forwards (1) and backwards (-1) by turns.
    Shuffling(f64),
    /// For so many more seconds, or until so many metres from where it stuck.
    Backing { seconds: f64, metres: f64, speed: f64 },
}

#[derive(Default)]
pub(super) struct Care {
    /// Whether another vehicle is close behind. If it is backing away, it waits for that one to make room.
    pub is_blocked_behind: bool,
    manoeuvre: Manoeuvre,
    stuck_for: f64,
    stuck_at: Option<DVec3>,
    /// The least speed that braking alone could have left it with.
    unsnagged_speed: f64,
}

/// How a vehicle stands to its line. Angles and distances are to the right.
struct Stance {
    along: f64,
    /// From its nose to the way that the line runs, and from the line to the middle of its wheelbase.
    askew: f64,
    aside: f64,
    speed: f64,
}

impl Stance {
    fn new(craft: Craft, line: &Line, along: f64) -> Self {
        let (axles, forward) = (craft.kind.definition().model.axles(), craft.body.forward());
        let ends = axles.first().zip(axles.last());
        let ahead = ends.map_or(0.0, |(first, last)| first.ahead_m.midpoint(last.ahead_m));
        let middle = craft.body.position + (forward * ahead).as_dvec3();
        let along = line.locate(middle, Some(along)).clamp(0.0, line.length());
        let way = line.direction(along);
        Self {
            along,
            askew: turn(forward.as_dvec3(), way),
            aside: (middle - line.point(along)).dot(way.cross(DVec3::Y)),
            speed: craft.body.velocity.dot(forward).into(),
        }
    }
}

impl Care {
    /// Below zero, the `target` speed is back along the line.
    pub fn drive(&mut self, craft: Craft, line: &Line, along: f64, target: f64, seconds: f64) -> CarControls {
        let stance = Stance::new(craft, line, along);
        self.choose(craft, &stance, target, seconds);
        let target = match self.manoeuvre {
            Manoeuvre::Following if self.stuck_at.is_some() => CHARGE * target,
            Manoeuvre::Following => target,
            Manoeuvre::Shuffling(way) => way * SHUFFLING,
            Manoeuvre::Backing { .. } if self.is_blocked_behind => 0.0,
            Manoeuvre::Backing { speed, .. } => -speed * target.signum(),
        };
        let aim = line.point(stance.along + (2.5 + 0.4 * stance.speed.abs()).copysign(target));
        let steer = match (&craft.kind.definition().model, self.manoeuvre) {
            (ModelDef::Car(_), Manoeuvre::Shuffling(way)) => (way * stance.askew).signum() as f32,
            (ModelDef::Car(car), _) if car.rider.is_none() => {
                let angle = if target < 0.0 {
                    backwards(craft, car, line, &stance)
                } else {
                    forwards(car, line, &stance)
                };
                (angle as f32 / car.steering_lock(stance.speed.abs() as f32).max(1e-3)).clamp(-1.0, 1.0)
            }
            _ => Pilot::drive(craft, Goal::new(aim, target)).steer,
        };
        CarControls { steer, ..pedals(craft, stance.speed, target) }
    }

    fn choose(&mut self, craft: Craft, stance: &Stance, target: f64, seconds: f64) {
        let from_trouble = self.stuck_at.map_or(0.0, |place| place.distance(craft.body.position));
        let is_starting =
            CarSignals::new(craft.kind, craft.state, &[]).is_some_and(|dials| !dials.engine_running);
        let is_held = stance.speed.abs() < 0.5 && target.abs() > 1.0 && !is_starting;
        self.stuck_for = if is_held { self.stuck_for + seconds } else { 0.0 };
        let (is_stuck, is_car) =
            (self.stuck_for > STUCK, matches!(craft.kind.definition().model, ModelDef::Car(_)));
        // Good brakes stop it as suddenly as a snag does.
        let coasting = if target.abs() > 1.0 { self.unsnagged_speed - SNAG * seconds } else { 0.0 };
        self.unsnagged_speed = stance.speed.abs().max(coasting);
        let is_snagged = is_held && self.unsnagged_speed > 2.0;
        if is_stuck {
            self.stuck_for = 0.0;
        }
        self.manoeuvre = match self.manoeuvre {
            Manoeuvre::Following
                if is_car
                    && stance.askew.abs() > ASKEW[0]
                    && stance.aside.abs() < 3.0
                    && stance.speed.abs() < 2.0 =>
            {
                Manoeuvre::Shuffling(1.0)
            }
            Manoeuvre::Following if is_stuck || is_snagged => {
                self.stuck_at = Some(craft.body.position);
                let (metres, speed) =
                    if is_snagged { (UNSNAG, UNSNAG_SPEED) } else { (RUN_UP, BACKING_SPEED) };
                Manoeuvre::Backing { seconds: BACKING, metres, speed }
            }
            Manoeuvre::Following => {
                self.stuck_at.take_if(|_| from_trouble > 1.5 * RUN_UP);
                Manoeuvre::Following
            }
            Manoeuvre::Shuffling(_) if stance.askew.abs() < ASKEW[1] => Manoeuvre::Following,
            Manoeuvre::Shuffling(way) => {
                let outwards = -way * stance.askew.signum() * stance.aside;
                Manoeuvre::Shuffling(if is_stuck || outwards + STOPPING * way * stance.speed > ELBOW_ROOM {
                    -way
                } else {
                    way
                })
            }
            Manoeuvre::Backing { seconds: left, metres, .. } if left < 0.0 || from_trouble > metres => {
                Manoeuvre::Following
            }
            Manoeuvre::Backing { seconds: left, metres, speed } => {
                Manoeuvre::Backing { seconds: left - seconds, metres, speed }
            }
        };
    }
}

/// How far to the right of one direction another lies on the level, in radians.
fn turn(from: DVec3, to: DVec3) -> f64 {
    (from.x * to.z - from.z * to.x).atan2(from.x * to.x + from.z * to.z)
}

/// The steering angle that keeps the middle of the wheelbase on the line. Aiming at a point ahead would cut each corner.
fn forwards(car: &CarDef, line: &Line, stance: &Stance) -> f64 {
    let (wheelbase, speed) = (f64::from(car.wheelbase()), stance.speed.max(0.0));
    let curvature = |along: f64| {
        let [from, to] = [-1.0, 1.0].map(|step| line.direction((along + step).clamp(0.0, line.length())));
        turn(from, to) / 2.0
    };
    // In a bend, the middle moves at an angle to the way that the nose points.
    let slip = (wheelbase * curvature(stance.along) / 2.0).atan();
    let error = stance.askew - slip - (stance.aside / (2.0 + 0.4 * speed)).atan();
    (wheelbase * curvature(stance.along + LAG * speed)).atan() + error * wheelbase / (1.2 + 0.25 * speed)
}

/// The steering angle that takes the rear axle back along the line.
fn backwards(craft: Craft, car: &CarDef, line: &Line, stance: &Stance) -> f64 {
    let wheelbase = f64::from(car.wheelbase());
    let behind = stance.along - wheelbase / 2.0 - 2.5;
    // Beyond the start of a street, it goes straight on.
    let beyond = if line.is_closed() { 0.0 } else { behind.min(0.0) };
    let offset = offset_from(&craft.body, line.point(behind) + line.direction(0.0) * beyond);
    let (right, back) = (f64::from(offset.x), f64::from(offset.z + car.axles[car.axles.len() - 1].ahead_m));
    (2.0 * wheelbase * right / (right * right + back * back).max(1.0)).atan()
}

/// It meets a hill with the pedal that the hill needs, and pulls away against the brake.
fn pedals(craft: Craft, speed: f64, target: f64) -> CarControls {
    let (onward, rise) = (speed * target.signum(), f64::from(craft.body.forward().y) * target.signum());
    let push = (0.15 + 0.35 * (target.abs() - onward) + rise * if rise > 0.0 { 1.4 } else { 0.8 }) as f32;
    let (throttle, brake) = match onward {
        _ if target.abs() < 0.3 => (0.0, 0.8),
        ..-0.7 => (0.0, 0.9),
        ..-0.1 => (push.clamp(0.0, 1.0), 0.6),
        _ => (push.clamp(0.0, 1.0), (-push).clamp(0.0, 0.8)),
    };
    CarControls { throttle, brake, reverse: target < 0.0, ..CarControls::default() }
}
