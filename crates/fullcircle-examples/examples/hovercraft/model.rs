//! A hovercraft. It declares its state and applies forces, and that is all that it takes to be predicted.

use fullcircle::sim::model::{
    CustomModel, Event, Fields, Forces, Hit, Model, ModelState, ProbeId, Setup, TickContext,
};
use fullcircle::sim::{DefError, GRAVITY, Vec3, controls};
use serde::Deserialize;

/// How far below a pad the cushion reaches, as a multiple of the height that it rides at.
const REACH: f32 = 1.5;
/// Each is the share of a speed that is lost in a second: up and down, sideways, and turning.
const DAMPING: f32 = 8.0;
const SKIRT_DRAG: f32 = 0.8;
const YAW_DRAG: f32 = 2.0;

/// The `settings` table of its file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HovercraftDef {
    /// Where the cushion lifts. It rides with each at the height that is given here.
    pads_m: [[f32; 3]; 4],
    thrust_n: f32,
    rudder_nm: f32,
}

controls! {
    pub struct HovercraftControls {
        steer: Stick watched 4,
        throttle: Lever,
    }
    buttons {}
}

#[derive(Default, ModelState)]
pub struct HovercraftState {
    /// Twelve bits for those who predict it, and the top five as a signal for those who only hear it.
    #[field(bits = 12, range = 0.0..=1.0, watched = 7)]
    pub fan: f32,
    #[field(name = "over_water")]
    pub is_over_water: bool,
    splash: Event,
}

pub struct HovercraftTick {
    steer: f32,
    /// For each pad, how far it is from whatever is below, and what that is unless it is water.
    gaps: [(f32, Option<Hit>); 4],
}

struct Pad {
    arm: Vec3,
    probe: ProbeId,
    height: f32,
}

pub struct Hovercraft {
    pads: Vec<Pad>,
    mass: f32,
    yaw_inertia: f32,
    thrust: f32,
    rudder: f32,
}

impl CustomModel for Hovercraft {
    const NAME: &str = "hovercraft";
    const VERSION: u32 = 1;
    type Settings = HovercraftDef;

    fn new(def: HovercraftDef, setup: &mut Setup) -> Result<Self, DefError> {
        let pad = |place: [f32; 3]| -> Result<Pad, DefError> {
            let (arm, height) = (setup.arm("pads_m", place)?, setup.within("pads_m", place[1], 0.1..=2.0)?);
            Ok(Pad { arm, probe: setup.probe(arm, REACH * height)?, height })
        };
        Ok(Self {
            pads: def.pads_m.into_iter().map(pad).collect::<Result<_, _>>()?,
            mass: setup.mass(),
            yaw_inertia: setup.inertia().y,
            thrust: setup.within("thrust_n", def.thrust_n, 0.0..=1e6)?,
            rudder: setup.within("rudder_nm", def.rudder_nm, 0.0..=1e6)?,
        })
    }
}

impl Model for Hovercraft {
    type State = HovercraftState;
    type Tick = HovercraftTick;
    type Controls = HovercraftControls;

    fn initial(&self) -> HovercraftState {
        HovercraftState::default()
    }

    fn fields(&self, state: &mut HovercraftState, fields: &mut impl Fields) {
        state.fields(fields);
    }

    fn begin(&self, state: &mut Self::State, controls: Self::Controls, context: &TickContext) -> Self::Tick {
        let spool = context.seconds();
        state.fan += (controls.throttle * context.engine_share() - state.fan).clamp(-spool, spool);

        let gaps = std::array::from_fn(|index| {
            let (ground, arm) = (context.probe(self.pads[index].probe), self.pads[index].arm);
            let to_water = context.water(arm).map_or(f32::INFINITY, |(depth, _)| -depth);
            ground
                .filter(|hit| hit.distance < to_water)
                .map_or((to_water, None), |hit| (hit.distance, ground))
        });
        let is_over_water = gaps.iter().all(|(gap, hit)| gap.is_finite() && hit.is_none());
        if is_over_water && !state.is_over_water {
            state.splash.emit();
        }
        state.is_over_water = is_over_water;
        HovercraftTick { steer: controls.steer, gaps }
    }

    fn substep(&self, state: &mut HovercraftState, tick: &mut HovercraftTick, forces: &mut Forces) {
        let [right, up, ahead] = [Vec3::X, Vec3::Y, Vec3::NEG_Z].map(|axis| forces.rotation() * axis);
        for (pad, (gap, hit)) in self.pads.iter().zip(&mut tick.gaps) {
            let below = hit.map_or(Vec3::ZERO, |hit| forces.velocity_of(&hit));
            let (velocity, normal) =
                (forces.velocity_at(pad.arm) - below, hit.map_or(Vec3::Y, |hit| hit.normal));
            // Probes are cast once a tick, so the gap is carried through the substeps.
            *gap += velocity.dot(normal) * forces.seconds();
            let squeeze = (REACH - *gap / pad.height) / (REACH - 1.0);
            if squeeze > 0.0 {
                let lift = (GRAVITY * squeeze - DAMPING * velocity.dot(normal)).clamp(0.0, 5.0 * GRAVITY);
                let force = (normal * lift - right * SKIRT_DRAG * velocity.dot(right)) * self.mass / 4.0;
                forces.push_at(force, pad.arm);
                hit.inspect(|hit| forces.push_on(hit, -force));
            }
        }
        let yaw_drag = YAW_DRAG * self.yaw_inertia * forces.angular_velocity().dot(up);
        forces.push(ahead * self.thrust * state.fan);
        forces.twist(up * -(self.rudder * tick.steer * state.fan + yaw_drag));
    }

    fn is_settled(&self, state: &HovercraftState, _: &HovercraftTick) -> bool {
        // Waves never rest, so nothing that rides on them may sleep.
        state.fan == 0.0 && !state.is_over_water
    }
}
