//! Flying.

use fullcircle::sim::helicopter::HelicopterControls;
use fullcircle::sim::level::AIR_DENSITY;
use fullcircle::sim::plane::{PlaneControls, PlaneDef};
use fullcircle::sim::{GRAVITY, ModelDef, Vec3};

use super::{Craft, Goal, Pilot, bearing};

/// In metres a second.
const PLANE_CLIMB: f32 = 6.0;
/// It climbs with no more than this share of its power, since drag takes the rest.
const CLIMBING_SHARE: f32 = 0.4;
/// It stops a turn no faster than this, in each second. A light plane would otherwise answer faster than its pilot sees.
const QUICKEST: f32 = 7.0;
/// In metres above the runway.
const CLEARANCE: f64 = 15.0;
/// A plane that is slower than this, in metres a second, is on the ground.
const STANDING: f32 = 2.0;
/// In radians.
const STEEPEST_BANK: f32 = 0.5;

/// The speed at which the wings' area and greatest lift just bear the weight, with the flaps up at sea level.
pub fn stall_speed(plane: &PlaneDef) -> f32 {
    let lifting = plane.wings.iter().filter(|wing| wing.elevator == 0.0 && wing.dihedral_deg.abs() < 45.0);
    let area: f32 =
        lifting.map(|wing| wing.area_m2 * wing.max_lift * if wing.mirrored { 2.0 } else { 1.0 }).sum();
    (2.0 * plane.body.mass_kg * GRAVITY / (AIR_DENSITY * area.max(0.01))).sqrt()
}

/// The angular acceleration that full elevator and full aileron give, for each pascal of dynamic pressure.
fn authority(plane: &PlaneDef, inertia: Vec3) -> [f32; 2] {
    plane.wings.iter().fold([0.0; 2], |[pitch, roll], wing| {
        let (area, [right, _, back]) = (wing.area_m2 * if wing.mirrored { 2.0 } else { 1.0 }, wing.at_m);
        [
            pitch + area * wing.elevator * back.abs() / inertia.x,
            roll + area * wing.aileron * right.abs() / inertia.z,
        ]
    })
}

/// The climb that it can keep up, in metres a second.
fn steady_climb(plane: &PlaneDef, density_ratio: f32) -> f32 {
    let propeller = &plane.propeller;
    let watts = 1e3 * propeller.power_kw * propeller.efficiency * if propeller.mirrored { 2.0 } else { 1.0 };
    (CLIMBING_SHARE * watts * density_ratio / (plane.body.mass_kg * GRAVITY)).min(PLANE_CLIMB)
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

    pub(super) fn fly(&mut self, def: &PlaneDef, craft: Craft, goal: Goal, seconds: f64) -> PlaneControls {
        let Craft { body, air, .. } = craft;
        let ([roll, throttle], speed) =
            (self.wobble(seconds), (body.velocity - air.wind).dot(body.forward()));
        let (stall, turn) = (stall_speed(def) / air.density_ratio().sqrt(), bearing(&body, goal.aim));
        if body.velocity.length() < STANDING {
            // It may have landed, or be in another plane, and must take off again.
            (self.lift_off, self.attitude) = (None, 0.0);
        }
        self.lift_off = self.lift_off.or((speed > 0.95 * stall).then_some(body.position.y));
        let Some(lift_off) = self.lift_off else {
            let yaw = 3.0 * turn + 2.0 * body.angular_velocity.y;
            return PlaneControls {
                yaw,
                roll,
                throttle: 1.0 + throttle,
                flaps: 0.7,
                ..PlaneControls::default()
            };
        };
        // Once it is clear of the ground, it gives up climb for speed until it is well above the stall.
        let slow = if body.position.y - lift_off > CLEARANCE { (1.3 - speed / stall) / 0.2 } else { 0.0 };
        let most = steady_climb(def, air.density_ratio()) * (1.0 - 0.7 * slow.clamp(0.0, 1.0));
        let climb = (0.25 * (goal.aim.y - body.position.y) as f32).clamp(-PLANE_CLIMB, most);
        // It points into a crosswind, so that its track is what leads to the aim.
        let drift = air.wind.dot(body.forward().cross(Vec3::Y)) / speed.max(stall);
        let bank = (1.2 * (turn - drift)).clamp(-STEEPEST_BANK, STEEPEST_BANK);
        let controls = self.hold_climb(craft, climb, bank, seconds);
        PlaneControls {
            roll: controls.roll + roll,
            throttle: self.cruise((goal.speed as f32).max(1.25 * stall) - speed, 0.0, seconds) + throttle,
            flaps: if speed < 1.15 * stall { 0.7 } else { 0.0 },
            ..controls
        }
    }

    /// The stick and pedals that hold a plane's climb and bank, with a touch that suits that plane and its air.
    pub fn hold_climb(&mut self, craft: Craft, climb: f32, bank: f32, seconds: f64) -> PlaneControls {
        let Craft { kind, body, air, .. } = craft;
        let ModelDef::Plane(def) = &kind.definition().model else { return PlaneControls::default() };
        let back = body.rotation.inverse();
        let (spin, velocity) = (back * body.angular_velocity, back * (body.velocity - air.wind));
        let shortfall = ((climb - body.velocity.y) / velocity.length().max(10.0)).clamp(-0.2, 0.2);
        self.attitude = (self.attitude + 0.7 * shortfall * seconds as f32).clamp(-0.6, 0.7);
        let banked = -(body.rotation * Vec3::X).y.asin();
        let pressure = 0.5 * air.density * velocity.length_squared();
        let [pitch, roll] = authority(def, kind.inertia()).map(|authority| QUICKEST / (authority * pressure));
        let [pitch, roll] = [pitch.min(2.0), roll.min(0.8)];
        PlaneControls {
            pitch: pitch * (spin.x - 1.5 * (self.attitude + 1.2 * shortfall - body.forward().y.asin())),
            roll: roll * (spin.z + 2.5 * (bank - banked)),
            yaw: 0.15 * velocity.x,
            ..PlaneControls::default()
        }
    }
}
