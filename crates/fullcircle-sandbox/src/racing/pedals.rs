//! From the acceleration that a driver wants to the throttle and the brake, short of spinning or locking a wheel.

use fullcircle::sim::DVec3;
use fullcircle::sim::car::{AxleDef, CarSignals, WheelPlace};

use super::engine::present_force;
use super::limits::{Demand, Limits};
use super::motion::{Motion, ramp};
use super::steering::slide;

/// The seconds in which a driver closes on the speed that it wants.
pub(super) const RESPONSE: f64 = 0.15;
/// A foot comes off a pedal at the first of these rates when a wheel lets go, and returns at the second. Per second.
const EASING: [f64; 2] = [6.0, 2.0];
/// However hard it is cornering, it may brake with this share of its grip.
const LEAST_BRAKING: f64 = 0.25;
/// Or with what is left at this share of its hardest cornering.
const HELD: f64 = 0.95;
/// How far a pedal is eased at most: for wheels that spin or a whole end that locks, and for one wheel that locks.
const MOST_EASED: [f64; 2] = [0.9, 0.35];

#[derive(Default)]
pub(super) struct Pedals {
    /// How far the throttle and the brake have been eased, from 0 to 1.
    eased: [f64; 2],
}

/// The acceleration that the tyres allow of the one that is wanted. `demand` is for a steady speed.
pub(super) fn possible(limits: &Limits, demand: Demand, wanted: f64) -> f64 {
    if wanted > 0.0 {
        let crawling = 2.0 * demand.grip * ramp(demand.speed, 8.0, 3.0);
        return wanted.min(limits.spare(demand, DVec3::X, 1.0).max(crawling));
    }
    let straight = Demand { push: demand.push.with_y(0.0), ..demand };
    // A car that would tip if it cornered any harder still has grip to brake with.
    let most = HELD * limits.most_cornering(demand);
    let held = Demand { push: demand.push.with_y(demand.push.y.clamp(-most, most)), ..demand };
    wanted.max(-limits.braking(held, 1.0).max(limits.braking(straight, LEAST_BRAKING)))
}

impl Pedals {
    /// The throttle and the brake. The acceleration is in `demand`.
    pub fn press(
        &mut self,
        limits: &Limits,
        motion: &Motion,
        dials: &CarSignals,
        demand: Demand,
        seconds: f64,
    ) -> [f64; 2] {
        let aids = limits.car.aids;
        let [spin, lock, end_lock] = wheel_slips(limits, motion, dials, demand.grip);
        // An inner wheel that has gone light locks at a touch, and is no reason to give up the brakes of the others.
        let lock = if self.eased[1] < MOST_EASED[1] { lock } else { end_lock };
        for (pedal, (is_aided, slip)) in
            [(aids.traction_control, spin), (aids.abs, lock)].into_iter().enumerate()
        {
            let excess = if is_aided { 0.0 } else { ramp(slip, 2.0, 4.0) };
            let rate = if excess > 0.0 { EASING[0] * excess } else { -EASING[1] };
            self.eased[pedal] = (self.eased[pedal] + rate * seconds).clamp(0.0, MOST_EASED[0]);
        }
        let force = (limits.mass + limits.spinning_mass) * demand.push.x + limits.resistance(motion.speed);
        let [shut, open] = present_force(&limits.car, dials.engine_rpm.into(), motion.speed);
        let sliding = slide(limits, motion, demand.grip);
        // In a slide the wheels are neither driven nor dragged, so that all their grip goes to catching it.
        let force = force * (1.0 - (2.0 * sliding).min(0.9));
        let throttle = ramp(force, shut, open.max(shut + 1e-3));
        let brake = ramp(shut - force, 0.0, limits.brakes.max(1e-3));
        [throttle * (1.0 - self.eased[0]), brake * (1.0 - self.eased[1])]
    }
}

/// The worst wheelspin, the worst locking of a wheel, and that of a whole end. A tyre's force peaks at about 3.
fn wheel_slips(limits: &Limits, motion: &Motion, dials: &CarSignals, grip: f64) -> [f64; 3] {
    let (mut spin, mut lock, mut ends) = (0.0_f64, 0.0_f64, [None::<f64>; 2]);
    for (place, wheel) in WheelPlace::all(&limits.car.axles).into_iter().zip(&dials.wheels) {
        let axle @ AxleDef { tyre, .. } = &limits.car.axles[place.axle];
        if axle.lift_m == 0.0 {
            let ground = motion.speed - motion.yaw_rate * f64::from(place.right_m);
            let ratio = (f64::from(wheel.spin * tyre.radius_m) - ground) / ground.abs().max(8.0);
            let slip = ratio * f64::from(tyre.stiffness[0] / tyre.grip[0]) / grip;
            let end = &mut ends[usize::from(axle.ahead_m <= 0.0)];
            *end = Some(end.map_or(-slip, |least| least.min(-slip)));
            (spin, lock) = (spin.max(slip), lock.max(-slip));
        }
    }
    [spin, lock, ends.into_iter().flatten().fold(0.0, f64::max)]
}
