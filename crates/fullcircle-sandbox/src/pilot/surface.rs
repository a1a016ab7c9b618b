//! Driving and sailing.

use fullcircle::sim::boat::BoatControls;
use fullcircle::sim::car::{CarControls, CarDef};
use fullcircle::sim::{Body, DVec3, ModelDef};

use super::{Craft, Goal, Pilot, bearing};
use crate::axes::offset_from;

/// How far to the right of the tail an aim lies, in radians.
fn backwards(body: &Body, aim: DVec3) -> f32 {
    let offset = offset_from(body, aim);
    offset.x.atan2(offset.z)
}

/// The stick that puts the car on an arc through a point.
fn steer_towards(body: &Body, car: &CarDef, aim: DVec3) -> f32 {
    let offset = offset_from(body, aim);
    if offset.z > 0.0 {
        return offset.x.signum();
    }
    let speed = body.velocity.length();
    // An arc through a far point would be a very lazy turn.
    let offset = offset.clamp_length_max(20.0 + 2.0 * speed);
    let curvature = 2.0 * offset.x / (offset.x * offset.x + offset.z * offset.z).max(1.0);
    if car.rider.is_some() {
        // The rider finds the arc, and a second correction would fight theirs.
        return ((curvature * car.wheelbase()).atan() / car.steering_lock(speed).max(1e-4)).clamp(-1.0, 1.0);
    }
    // Turning less than the arc needs asks for more lock, and a slide asks for less.
    let missing_turn = curvature * speed + body.angular_velocity.dot(body.up());
    let angle =
        (curvature * car.wheelbase()).atan() + 0.0015 * curvature * speed * speed + 0.08 * missing_turn;
    (angle / car.steering_lock(speed).max(1e-3)).clamp(-1.0, 1.0)
}

impl Pilot {
    /// A land vehicle's pedals and wheel for a goal, to be changed and then [worked](Self::work).
    pub fn drive(Craft { kind, body, .. }: Craft, Goal { aim, speed: target }: Goal) -> CarControls {
        let (reverse, speed) = (target < 0.0, body.velocity.dot(body.forward()));
        let steer = match &kind.definition().model {
            ModelDef::Car(car) if reverse => {
                (2.0 * backwards(&body, aim) / car.steering_lock(speed).max(1e-3)).clamp(-1.0, 1.0)
            }
            ModelDef::Car(car) => steer_towards(&body, car, aim),
            ModelDef::Tracked(_) if reverse => (2.0 * backwards(&body, aim)).clamp(-1.0, 1.0),
            ModelDef::Tracked(tracked) => {
                (1.5 * bearing(&body, aim) / tracked.steering.turn_rate(speed)).clamp(-1.0, 1.0)
            }
            _ => 0.0,
        };
        let shortfall = if reverse { speed - target as f32 } else { target as f32 - speed };
        // Cornering takes grip that the driven wheels would need.
        let throttle = (0.4 + 0.5 * shortfall).clamp(0.0, 1.0 - 0.6 * (steer.abs() - 0.3).clamp(0.0, 1.0));
        let brake = if target.abs() < 0.5 { 0.5 } else { (-0.25 * (shortfall + 0.8)).clamp(0.0, 0.65) };
        CarControls { steer, throttle, brake, reverse, ..CarControls::default() }
    }

    /// Adds the wander, the starter and the gears.
    pub fn work(&mut self, controls: CarControls, craft: Craft, seconds: f64) -> CarControls {
        self.work_with_wander(controls, craft, 1.0, seconds)
    }

    /// The same, with a share of the wander.
    pub(crate) fn work_with_wander(
        &mut self,
        mut controls: CarControls,
        craft: Craft,
        share: f32,
        seconds: f64,
    ) -> CarControls {
        let [steer, throttle] = self.wobble(seconds).map(|wander| share * wander);
        controls.steer += steer;
        controls.throttle += throttle;
        self.gears.work(&mut controls, craft.kind, craft.state, seconds);
        controls
    }

    /// The lever that holds a speed, which may be below zero if `lowest` is.
    pub fn cruise(&mut self, shortfall: f32, lowest: f32, seconds: f64) -> f32 {
        self.throttle =
            (self.throttle + 0.15 * shortfall.clamp(-2.0, 2.0) * seconds as f32).clamp(lowest, 1.0);
        (self.throttle + 0.35 * shortfall).clamp(lowest, 1.0)
    }

    pub(super) fn sail(&mut self, Craft { body, kind, .. }: Craft, goal: Goal, seconds: f64) -> BoatControls {
        let [steer, throttle] = self.wobble(seconds);
        // A long hull turns slowly, so it must be checked sooner.
        let checking = 0.25 * kind.radius() * body.angular_velocity.y;
        let shortfall = goal.speed as f32 - body.velocity.dot(body.forward());
        BoatControls {
            steer: (2.0 * (bearing(&body, goal.aim) + checking)).clamp(-0.8, 0.8) + steer,
            throttle: self.cruise(shortfall, -1.0, seconds) + throttle,
            ..BoatControls::default()
        }
    }
}
