//! What a game needs to draw a car and make it heard.

use super::{CarControls, RPM, tyre::PEAK_STRETCH};
use crate::car::{AxleDef, WheelPlace};
use crate::models::components::signal;
use crate::numeric::float::Limit;
use crate::{Kind, ModelDef, State, Vec3};

/// A car's dials and moving parts. For a car that is only watched they are coarse.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CarSignals {
    /// Revolutions a minute.
    pub engine_rpm: f32,
    /// Whether the engine is firing.
    pub engine_running: bool,
    /// From 0 to 1.
    pub throttle: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// -1 is reverse and 0 is neutral.
    pub gear: i32,
    /// From 0, as new, to 1, wrecked.
    pub body_damage: f32,
    /// At 1 the engine will not run.
    pub engine_damage: f32,
    /// The turbo's pressure over the air's, in bars.
    pub boost_bar: f32,
    /// In an arcade drift, the radians that its nose points to the right of its travel. The tyres show no slip for this.
    pub drift_angle: f32,
    /// From 0 to 1: how hard stability control is working. It is 0 for a car that is only watched.
    pub stability_control: f32,
    /// Front to back, and left before right.
    pub wheels: Vec<WheelSignals>,
}

/// One wheel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelSignals {
    /// Where its hub is, from the centre of mass in the car's axes.
    pub hub: Vec3,
    /// How far it has risen from where it stands at rest, in metres.
    pub travel: f32,
    /// Whether it reaches the ground.
    pub is_grounded: bool,
    /// Radians to the right, with its toe.
    pub steering: f32,
    /// Radians that its top leans to the right, in the car's axes.
    pub camber: f32,
    /// Radians a second, forwards. Add it up from frame to frame for the angle to draw.
    pub spin: f32,
    /// From 0 to 1, where the tyre has let go.
    pub slip: f32,
    /// From 0 to 1.
    pub damage: f32,
    /// Of its tyre, from 0 to 1. It is 0 for a tyre that does not wear, and for a car that is only watched.
    pub wear: f32,
}

impl WheelSignals {
    /// Every wheel of any kind that has them, from front to back and left before right. `probes` is what
    /// [`Kind::probe`] found. On a track, all wheels of a side have the same spin.
    pub fn all(kind: &Kind, state: &State, probes: &[Option<f32>]) -> Vec<Self> {
        let model = &kind.definition().model;
        let (axles, is_tracked) = (model.axles(), matches!(model, ModelDef::Tracked(_)));
        // By its number, since a field such as wear may be on only some wheels.
        let part = |name: &str, part: usize| {
            let mut fields = kind.schema().fields().iter().zip(state.values());
            let found = fields.find(|(field, _)| field.part() == Some(part) && field.name() == name);
            found.map_or(0.0, |(field, &steps)| field.value(steps) as f32)
        };
        let (places, steering) = (model.wheels(), signal(kind, state, "steering"));
        let distance = |wheel: usize| probes.get(wheel).copied().flatten();
        let travel_of = |wheel: usize| {
            let axle = &axles[places[wheel].axle];
            let ground = distance(wheel)
                .map_or(f32::MIN, |distance| axle.tyre.radius_m + axle.suspension.bump_m - distance);
            own_travel(kind, state, wheel, ground.at_least(-axle.droop()))
        };
        let wheel = |(wheel, place): (usize, &WheelPlace)| {
            let (axle, travel) = (&axles[place.axle], travel_of(wheel));
            let side = usize::from(wheel > 0 && places[wheel - 1].axle == place.axle);
            let travels = [wheel - side, wheel - side + axle.wheel_count() - 1].map(travel_of);
            let (steering, camber) =
                steering_and_camber(model, &axles, (place, side), steering * axle.steer, travels);
            let (along, across) = (part("slip_along", wheel), part("slip_across", wheel));
            let height = axle.lift_m + axle.tyre.radius_m + travel - kind.standing_height();
            Self {
                hub: Vec3::new(place.right_m, height, -axle.ahead_m),
                travel,
                is_grounded: distance(wheel).is_some(),
                steering,
                camber,
                spin: part("wheel_spin", if is_tracked { wheel % 2 } else { wheel }),
                slip: ((along * along + across * across).sqrt() / PEAK_STRETCH).at_most(1.0),
                damage: part("wheel_damage", wheel),
                wear: part("tyre_wear", wheel),
            }
        };
        places.iter().enumerate().map(wheel).collect()
    }
}

/// Of a wheel on one `side` of an axle that is steered by `angle`, and whose two wheels have risen by `travels`.
fn steering_and_camber(
    model: &ModelDef,
    axles: &[AxleDef],
    (place, side): (&WheelPlace, usize),
    angle: f32,
    travels: [f32; 2],
) -> (f32, f32) {
    let (axle, wheelbase) = (&axles[place.axle], axles[0].ahead_m - axles[axles.len() - 1].ahead_m);
    let angle = match model {
        ModelDef::Car(def) if def.fork.is_some() => {
            // A fork's angle is about its own raked axis.
            let ([_, up], (sine, cosine)) = (axle.steering_axis(side), libm::sincosf(angle));
            return (libm::atan2f(up.y * sine, cosine), libm::asinf(up.z * sine));
        }
        ModelDef::Car(def) => def.steering.wheel_angle(angle, place.right_m / wheelbase),
        ModelDef::Plane(def) => def.steering.wheel_angle(angle, place.right_m / wheelbase),
        _ => 0.0,
    };
    let pose = axle.wheel_pose(side, angle, travels);
    (pose.steering, pose.lean)
}

impl CarSignals {
    /// `probes` is what [`Kind::probe`] found. `None` unless the kind is a car or a tracked vehicle.
    pub fn new(kind: &Kind, state: &State, probes: &[Option<f32>]) -> Option<Self> {
        let (ModelDef::Car(_) | ModelDef::Tracked(_)) = kind.definition().model else { return None };
        let read = |name: &str| signal(kind, state, name);
        let CarControls { throttle, brake, .. } = kind.schema().input(state).into();
        Some(Self {
            engine_rpm: read("engine_speed") / RPM,
            engine_running: read("engine_running") > 0.0,
            throttle,
            brake,
            gear: read("gear") as i32,
            body_damage: read("body_damage"),
            engine_damage: read("engine_damage"),
            boost_bar: read("turbo_boost"),
            drift_angle: read("drift_angle"),
            stability_control: read("oversteer_control").abs().at_least(read("understeer_control").abs()),
            wheels: WheelSignals::all(kind, state, probes),
        })
    }
}

/// A wheel's travel, where the ground would hold it at `ground`. It may have bounced clear. Of a vehicle that is only
/// watched these fields are zero, and its wheels keep to the ground.
fn own_travel(kind: &Kind, state: &State, wheel: usize, ground: f32) -> f32 {
    let read = |name: &str| {
        let mut fields = kind.schema().fields().iter().zip(state.values());
        let (field, &steps) =
            fields.find(|(field, _)| field.name() == name && field.part() == Some(wheel))?;
        (steps != 0).then(|| field.value(steps) as f32)
    };
    read("wheel_travel").map_or(ground + read("wheel_hop").unwrap_or(0.0), |travel| travel.at_least(ground))
}
