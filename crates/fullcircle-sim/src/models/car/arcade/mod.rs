//! Arcade handling: forces that no real car has, given by what they are to do.
//!
//! They act on the car alone, on top of its wheels. What it stands on feels no reaction to them.

mod adhesion;
mod air_control;
mod drift;
mod jump;
mod self_righting;

pub use adhesion::AdhesionDef;
pub use air_control::AirControlDef;
pub use drift::DriftDef;
use drift::{DriftState, Drifting};
pub use jump::JumpDef;
use jump::JumpState;
use self_righting::RightingState;
pub use self_righting::SelfRightingDef;
use serde::{Deserialize, Serialize};

use super::wheels::ground_velocity;
use super::{CarControls, Layout};
use crate::Vec3;
use crate::check::{Checked, Under, require};
use crate::model::{Fields, Forces, Frame, Setup, TickContext};
use crate::numeric::float::Limit;

/// A wheel stands on what leans less from it than this cosine. Anything steeper, it has run into.
const UNDERFOOT: f32 = 0.5;

/// Handling that no real car has. Each table is off unless it is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ArcadeDef {
    /// It slides through bends at an angle while `drift` is held.
    pub drift: Option<DriftDef>,
    /// It leaps when `jump` is pressed.
    pub jump: Option<JumpDef>,
    /// The driver turns it in the air.
    pub air_control: Option<AirControlDef>,
    /// It gets back on its wheels by itself.
    pub self_righting: Option<SelfRightingDef>,
    /// It holds to loops, walls and ceilings.
    pub adhesion: Option<AdhesionDef>,
}

/// What the wheels stand on as a tick begins.
#[derive(Clone, Copy)]
struct Footing {
    /// The mean of their normals, in world axes.
    normal: Vec3,
    /// The mean grip of their surfaces.
    grip: f32,
    /// The velocity of the ground, and the car's own against it.
    ground: Vec3,
    velocity: Vec3,
}

impl Footing {
    /// `None` unless half of the wheels stand on something.
    fn find(context: &TickContext) -> Option<Self> {
        let ground = ground_velocity(context);
        let body = context.solver_body(context.own());
        let (up, mut normal, mut grip, mut count) = (body.rotation * Vec3::Y, Vec3::ZERO, 0.0, 0_u8);
        for hit in context.probes().iter().flatten().filter(|hit| hit.normal.dot(up) > UNDERFOOT) {
            normal += hit.normal;
            grip += context.surface_at(hit).map_or(1.0, |surface| surface.grip);
            count += 1;
        }
        (2 * usize::from(count) >= context.probes().len()).then(|| Self {
            normal: normal.normalize_or(up),
            grip: grip / f32::from(count),
            ground,
            velocity: body.velocity - ground,
        })
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct ArcadeState {
    drift: DriftState,
    jump: JumpState,
    righting: RightingState,
}

/// A spin that the body is brought to, in its own axes, at so many times the difference each second.
#[derive(Clone, Copy)]
struct Turning {
    spin: Vec3,
    rate: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct ArcadeTick {
    /// A change of velocity in the first substep, and an acceleration in all of them.
    kick: Vec3,
    pull: Vec3,
    turning: Option<Turning>,
    pub drifting: Option<Drifting>,
}

pub(super) struct Arcade {
    def: ArcadeDef,
    mass: f32,
    inertia: Vec3,
    size: Vec3,
}

impl Arcade {
    /// `None` if the vehicle has none of it.
    pub fn new(layout: &Layout, setup: &Setup) -> Checked<Option<Self>> {
        let def = layout.arcade;
        def.drift.as_ref().map_or(Ok(()), DriftDef::check).under("arcade.drift")?;
        def.jump.as_ref().map_or(Ok(()), JumpDef::check).under("arcade.jump")?;
        def.air_control.as_ref().map_or(Ok(()), AirControlDef::check).under("arcade.air_control")?;
        def.self_righting.as_ref().map_or(Ok(()), SelfRightingDef::check).under("arcade.self_righting")?;
        def.adhesion.as_ref().map_or(Ok(()), AdhesionDef::check).under("arcade.adhesion")?;
        let leans = layout.axles.len() == 2 && layout.axles.iter().all(|axle| axle.single);
        for (key, is_given) in
            [("arcade.drift", def.drift.is_some()), ("arcade.adhesion", def.adhesion.is_some())]
        {
            require(
                !(leans && is_given),
                key,
                "a vehicle that leans cannot have it; it needs three wheels or more",
            )?;
        }
        let arcade = Self { def, mass: setup.mass(), inertia: setup.inertia(), size: setup.size() };
        Ok((def != ArcadeDef::default()).then_some(arcade))
    }

    pub fn fields(&self, state: &mut ArcadeState, fields: &mut impl Fields) {
        if self.def.drift.is_some() {
            state.drift.fields(fields);
        }
        if self.def.jump.is_some() {
            state.jump.fields(fields);
        }
        if self.def.self_righting.is_some() {
            state.righting.fields(fields);
        }
    }

    pub fn begin(
        &self,
        state: &mut ArcadeState,
        [controls, last]: [CarControls; 2],
        context: &TickContext,
    ) -> ArcadeTick {
        let (def, mut tick) = (&self.def, ArcadeTick::default());
        let body = context.solver_body(context.own());
        let mut footing = Footing::find(context);
        if let Some(jump) = &def.jump {
            tick.kick = jump.begin(&mut state.jump, controls.jump && !last.jump, footing, context);
            footing = footing.filter(|_| !state.jump.is_leaving());
        }
        if let Some(drift) = &def.drift {
            tick.drifting = drift.begin(&mut state.drift, &controls, footing, context);
        }
        if let Some((adhesion, footing)) = def.adhesion.zip(footing) {
            tick.pull = adhesion.pull(&footing, body.rotation * Vec3::Y);
        }
        let is_flying = !context.is_touching() && context.probes().iter().all(Option::is_none);
        if let Some(air_control) = def.air_control.filter(|_| is_flying && !context.is_wreck()) {
            tick.turning = Some(air_control.turning(&controls, body.rotation));
        }
        if let Some(righting) = &def.self_righting {
            let is_held = tick.pull != Vec3::ZERO;
            let (hop, turning) =
                righting.begin(&mut state.righting, self.size, (&controls, is_held), context);
            (tick.kick, tick.turning) = (tick.kick + hop, turning.or(tick.turning));
        }
        tick
    }

    /// After the wheels have pushed.
    pub fn substep(&self, tick: &mut ArcadeTick, forces: &mut Forces, frame: &Frame) {
        let (body, seconds) = (forces.solver_body(forces.own()), forces.seconds());
        let (mut velocity, mut spin) =
            tick.drifting.map_or_else(Default::default, |drift| drift.hold(body, seconds));
        velocity += std::mem::take(&mut tick.kick) + tick.pull * seconds;
        if let Some(turning) = tick.turning {
            spin += frame.to_world(turning.spin - frame.spin) * (turning.rate * seconds).at_most(1.0);
        }
        forces.apply_impulse(
            forces.own(),
            velocity * self.mass,
            frame.to_world(frame.to_body(spin) * self.inertia),
        );
    }

    pub fn is_settled(&self, state: &ArcadeState) -> bool {
        state.drift.is_settled() && !state.jump.is_leaving() && state.righting.is_settled()
    }
}

/// The shortest turn that would stand a body upright: an axis in its own axes, times radians.
fn to_upright(sky: Vec3) -> Vec3 {
    // On its back every way round is as short, and a roll takes the least room.
    let is_on_back = sky.y < 0.0 && sky.z.abs() < 0.7;
    let axis =
        if is_on_back { Vec3::Z * 1.0_f32.copysign(-sky.x) } else { Vec3::Y.cross(sky).normalize_or_zero() };
    axis * libm::acosf(sky.y.within(-1.0, 1.0))
}
