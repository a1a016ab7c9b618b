//! Holding a car to its line at the limit of grip.
//!
//! The line and the car's distance from it give a cornering force. The front wheels are then put at the slip angle that
//! gives that force, measured from where the car is really going, so a slide is met with opposite lock.

use fullcircle::sim::GRAVITY;

use super::limits::{Demand, Limits};
use super::line::Waypoint;
use super::motion::{Motion, angle_from, ramp};

/// How quickly a vehicle can be steered, in seconds.
pub(super) struct Timing {
    /// Until steering takes effect, to correct the direction, and to close on the line.
    pub lag: f64,
    aiming: f64,
    closing: f64,
}

impl Timing {
    pub fn of(limits: &Limits, demand: Demand) -> Self {
        if limits.leans {
            // A motorcycle must lean before it turns, which takes about as long as it would to fall over.
            let falling = (limits.height / f64::from(GRAVITY)).sqrt();
            Self { lag: 1.2 * falling, aiming: 2.4 * falling, closing: 6.0 * falling }
        } else {
            // A car must swing its tail out before the rear tyres push, which takes longer on soft ones.
            let swinging =
                demand.speed * limits.ends[1].slip_scale * demand.grip / limits.most_cornering(demand);
            Self { lag: 0.05 + 0.3 * swinging.min(1.0), aiming: 0.2, closing: 0.6 }
        }
    }
}

/// The fastest that it closes on the line, in metres a second, and the steepest angle at which it does, in radians.
const MOST_CLOSING: [f64; 2] = [4.0, 0.7];
/// A motorcycle must lean further than its arc suggests, since it rolls onto the sides of its tyres.
const EXTRA_LEAN: f64 = 1.25;
/// How quickly an error in the yaw rate dies away, per second.
const YAW_DAMPING: f64 = 6.0;
/// The rear begins to slide at the first of these slips, and is lost at the second. In its slip scales.
const SLIDE: [f64; 2] = [1.9, 4.0];

/// The curvature that takes a car along a line, or back to it. `bend` is the line's, and `drift` is how fast the line
/// itself moves to the right, in metres a second.
pub(super) fn curvature(
    limits: &Limits,
    timing: &Timing,
    motion: &Motion,
    line: &Waypoint,
    bend: f64,
    drift: f64,
) -> f64 {
    let speed = motion.speed.max(1.0);
    let aiming = (timing.aiming * speed).max(limits.wheelbase);
    let steepest = (MOST_CLOSING[0] / speed).min(MOST_CLOSING[1]);
    let closing =
        -line.offset_of(motion.position) / (aiming * timing.closing / timing.aiming) + drift / speed;
    let course = if motion.speed > 2.0 { motion.velocity } else { motion.forward };
    bend + (closing.clamp(-steepest, steepest) - angle_from(line.ahead, course)) / aiming
}

/// From 0 while the rear tyres grip, to 1.
pub(super) fn slide(limits: &Limits, motion: &Motion, grip: f64) -> f64 {
    ramp(motion.slip[1].abs() / (limits.ends[1].slip_scale * grip), SLIDE[0], SLIDE[1])
}

/// The stick for a curvature. `demand` is what following it would ask of the tyres.
pub(super) fn stick(limits: &Limits, motion: &Motion, curvature: f64, demand: Demand) -> f64 {
    let lock = f64::from(limits.car.steering_lock(motion.speed as f32)).max(1e-3);
    let angle = if limits.leans {
        (EXTRA_LEAN * curvature * limits.wheelbase).atan()
    } else {
        angle(limits, motion, curvature, demand)
    };
    (angle / lock).clamp(-1.0, 1.0)
}

/// Of a car's front wheels.
fn angle(limits: &Limits, motion: &Motion, curvature: f64, demand: Demand) -> f64 {
    let speed = motion.speed.max(1.0);
    let most = limits.most_cornering(demand);
    // A sliding tail is given less to do.
    let eased = most * slide(limits, motion, demand.grip).copysign(motion.slip[1]);
    let cornering = demand.push.y.clamp(-most, most) - eased;
    let curvature = curvature + (cornering - demand.push.y) / (speed * speed);
    let front = cornering + YAW_DAMPING * limits.wheelbase * (curvature * speed - motion.yaw_rate);
    let mut usage = limits.usage(Demand { push: demand.push.with_y(front.clamp(-most, most)), ..demand })[0];
    usage.across *= (front.abs() / most).max(1.0);
    let slip = usage.slip_angle().copysign(front);
    let angle = (curvature * limits.wheelbase).atan() - motion.slip[1] + slip;
    // Past its peak a tyre only ploughs. At walking pace there is no such thing.
    let peak = 3.0 * usage.slip_scale + ramp(speed, 10.0, 4.0);
    angle.max(-motion.slip[0] - peak).min(-motion.slip[0] + peak)
}
