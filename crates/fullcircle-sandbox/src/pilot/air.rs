//! Flying.

use fullcircle::sim::helicopter::HelicopterControls;
use fullcircle::sim::plane::{PlaneControls, PlaneDef};
use fullcircle::sim::{GRAVITY, ModelDef, Vec3};

use super::{Craft, Goal, Pilot, bearing};

/// In metres a second.
const PLANE_CLIMB: f32 = 6.0;
/// In radians.
const STEEPEST_BANK: f32 = 0.5;

/// The speed at which the wings' area and greatest lift just bear the weight, with the flaps up.
pub fn stall_speed(plane: &PlaneDef) -> f32 {
    let lifting = plane.wings.iter().filter(|wing| wing.elevator == 0.0 && wing.dihedral_deg.abs() < 45.0);
    let area: f32 =
        lifting.map(|wing| wing.area_m2 * wing.max_lift * if wing.mirrored { 2.0 } else { 1.0 }).sum();
    (2.0 * plane.body.mass_kg * GRAVITY / (1.225 * area.max(0.01))).sqrt()
}

impl Pilot {
    pub(super) fn hover(
        &mut self,
        Craft { kind, body, .. }: Craft,
        goal: Goal,
        seconds: f64,
    ) -> HelicopterControls {
        let assist = if let ModelDef::Helicopter(def) = &kind.definition().model { def.assist } else { None };
        let Some(assist) = assist else { return kind.safe_input().into() };
        let ([roll, collective], way) = (self.wobble(seconds), (goal.aim - body.position).as_vec3());
        let distance = way.with_y(0.0).length();
        let speed = (goal.speed as f32).min(0.3 * distance).min((3.0 * distance).sqrt());
        let wanted = way.with_y(0.0).normalize_or_zero() * speed;
        // The second part is about what it takes to keep the assist from braking.
        let stick = (wanted - body.velocity) * 0.1 + (wanted * 0.04).clamp_length_max(0.4);
        let forward = body.forward().with_y(0.0).normalize_or(Vec3::NEG_Z);
        HelicopterControls {
            pitch: stick.dot(forward),
            roll: stick.dot(forward.cross(Vec3::Y)) + roll,
            yaw: if distance > 15.0 { 1.2 * bearing(&body, goal.aim) } else { 0.0 },
            collective: (0.5 * way.y).clamp(-4.0, 5.0) / assist.climb_m_s + collective,
            start_engine: true,
            ..HelicopterControls::default()
        }
    }

    pub(super) fn fly(
        &mut self,
        def: &PlaneDef,
        Craft { body, .. }: Craft,
        goal: Goal,
        seconds: f64,
    ) -> PlaneControls {
        let ([roll, throttle], speed) = (self.wobble(seconds), body.velocity.dot(body.forward()));
        let (stall, turn) = (stall_speed(def), bearing(&body, goal.aim));
        self.has_taken_off |= speed > 0.95 * stall;
        if !self.has_taken_off {
            let yaw = 3.0 * turn + 2.0 * body.angular_velocity.y;
            return PlaneControls {
                yaw,
                roll,
                throttle: 1.0 + throttle,
                flaps: 0.7,
                ..PlaneControls::default()
            };
        }
        let climb = (0.25 * (goal.aim.y - body.position.y) as f32).clamp(-PLANE_CLIMB, PLANE_CLIMB);
        let controls =
            self.hold_climb(&body, climb, (1.2 * turn).clamp(-STEEPEST_BANK, STEEPEST_BANK), seconds);
        PlaneControls {
            roll: controls.roll + roll,
            throttle: self.cruise((goal.speed as f32).max(1.25 * stall) - speed, 0.0, seconds) + throttle,
            flaps: if speed < 1.15 * stall { 0.7 } else { 0.0 },
            ..controls
        }
    }

    /// The stick and pedals that hold a plane's climb and bank.
    pub fn hold_climb(
        &mut self,
        body: &fullcircle::sim::Body,
        climb: f32,
        bank: f32,
        seconds: f64,
    ) -> PlaneControls {
        let back = body.rotation.inverse();
        let (spin, velocity) = (back * body.angular_velocity, back * body.velocity);
        let shortfall = ((climb - body.velocity.y) / velocity.length().max(10.0)).clamp(-0.2, 0.2);
        self.attitude = (self.attitude + 0.7 * shortfall * seconds as f32).clamp(-0.6, 0.7);
        let banked = -(body.rotation * Vec3::X).y.asin();
        PlaneControls {
            pitch: -3.0 * (self.attitude + 1.2 * shortfall - body.forward().y.asin()) + 2.0 * spin.x,
            roll: 2.0 * (bank - banked) + 0.8 * spin.z,
            yaw: 0.15 * velocity.x,
            ..PlaneControls::default()
        }
    }
}
