//! What a game needs to draw a car and make it heard.

use super::{CarControls, RPM, tyre::PEAK_STRETCH};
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
    /// Radians to the right.
    pub steering: f32,
    /// Radians a second, forwards. Add it up from frame to frame for the angle to draw.
    pub spin: f32,
    /// From 0 to 1, where the tyre has let go.
    pub slip: f32,
    /// From 0 to 1.
    pub damage: f32,
}

impl WheelSignals {
    /// Every wheel of any kind that has them, from front to back and left before right. `probes` is what
    /// [`Kind::probe`] found. On a track, all wheels of a side have the same spin.
    pub fn all(kind: &Kind, state: &State, probes: &[Option<f32>]) -> Vec<Self> {
        let model = &kind.definition().model;
        let (axles, is_tracked) = (model.axles(), matches!(model, ModelDef::Tracked(_)));
        let part = |name: &str, part: usize| kind.schema().read(state, name).nth(part).unwrap_or(0.0) as f32;
        let wheel = |(wheel, place): (usize, crate::car::WheelPlace)| {
            let (axle, distance) = (&axles[place.axle], probes.get(wheel).copied().flatten());
            let radius = axle.tyre.radius_m;
            let travel =
                distance.map_or(-axle.droop(), |distance| radius + axle.suspension.bump_m - distance);
            let (along, across) = (part("slip_along", wheel), part("slip_across", wheel));
            let height = axle.lift_m + radius + travel - kind.standing_height();
            Self {
                hub: Vec3::new(place.right_m, height, -axle.ahead_m),
                travel,
                is_grounded: distance.is_some(),
                steering: part("steering", 0) * axle.steer,
                spin: part("wheel_spin", if is_tracked { wheel % 2 } else { wheel }),
                slip: ((along * along + across * across).sqrt() / PEAK_STRETCH).at_most(1.0),
                damage: part("wheel_damage", wheel),
            }
        };
        model.wheels().into_iter().enumerate().map(wheel).collect()
    }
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
            wheels: WheelSignals::all(kind, state, probes),
        })
    }
}
