//! Boats. The water does the floating and the planing, so this adds only what drives and steers.

use serde::{Deserialize, Serialize};

use crate::check::{Checked, Under, in_range};
use crate::level::{Air, WATER_DENSITY};
use crate::model::{Field, Fields, Forces, Model, Setup, Strike, TickContext};
use crate::models::components::{
    Bodywork, Damage, Deflection, Propeller, PropellerDef, Spool, WingDef, Wings, signal,
};
use crate::numeric::float::{Limit, move_towards, ramp};
use crate::vehicle::{BodyDef, DamageDef};
use crate::{Kind, ModelDef, State, Vec3, controls};

/// Astern, a propeller gives this share of its thrust.
const ASTERN: f32 = 0.5;
/// A rudder meets this multiple of the speed that the propeller adds at its disc.
const WASH: f32 = 1.2;
/// A rudder is half wet when its centre is at the surface, and wholly so this many metres down.
const RUDDER_DEPTH: f32 = 0.15;

/// A boat's settings. Its shapes are its hull.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BoatDef {
    /// Mass, shape, drag in the air, and fittings.
    pub body: BodyDef,
    /// What drives it.
    pub propeller: PropellerDef,
    /// How the stick steers it.
    pub helm: HelmDef,
    /// Up to 8 rudders, skegs and keels. Those that steer are in the propeller's stream.
    #[serde(default)]
    pub fins: Vec<WingDef>,
    /// How easily it is damaged. Without this it never is.
    #[serde(default)]
    pub damage: Option<DamageDef>,
}

/// A boat's steering gear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HelmDef {
    /// How far the propeller itself turns, as an outboard's does. With 0, only rudders steer.
    pub swivel_deg: f32,
    /// From the middle to hard over.
    pub travel_s: f32,
}

controls! {
    /// A helmsman's hands.
    pub struct BoatControls {
        /// From -1, hard to port, to 1, hard to starboard.
        steer: Stick,
        /// From -1, full astern, to 1, full ahead.
        throttle: Stick watched 4,
    }
    buttons {}
}

/// What a game needs to draw a boat and make it heard.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoatSignals {
    /// Where the helm has got to, from -1 to 1.
    pub helm: f32,
    /// How hard the engine works, from -1 to 1.
    pub power: f32,
    /// From 0, as new, to 1, wrecked.
    pub body_damage: f32,
    /// At 1 the engine will not run.
    pub engine_damage: f32,
}

impl BoatSignals {
    /// `None` if the kind is not a boat.
    pub fn new(kind: &Kind, state: &State) -> Option<Self> {
        let ModelDef::Boat(_) = kind.definition().model else { return None };
        let [helm, power, body_damage, engine_damage] =
            ["helm", "power", "body_damage", "engine_damage"].map(|name| signal(kind, state, name));
        Some(Self { helm, power, body_damage, engine_damage })
    }
}

pub(crate) struct Boat {
    bodywork: Bodywork,
    helm: HelmDef,
    propeller: Propeller,
    fins: Wings,
    /// For each fin and its twin, whether it steers.
    steers: Vec<bool>,
}

#[derive(Clone, Default)]
pub(crate) struct BoatState {
    helm: f32,
    spool: Spool,
    damage: Damage,
}

pub(crate) struct BoatTick {
    /// The propellers' force and torque, in the body's axes.
    drive: [Vec3; 2],
    /// For each fin, how much of it is wet and how the water flows there.
    flows: [(f32, Vec3); Wings::MOST],
    air: Air,
    is_idle: bool,
}

impl Boat {
    pub fn new(def: &BoatDef, setup: &mut Setup) -> Checked<Self> {
        setup.must_float();
        let bodywork = Bodywork::new(&def.body, def.damage, setup)?.afloat(&def.body, setup);
        in_range("helm.swivel_deg", def.helm.swivel_deg, 0.0..=90.0)?;
        in_range("helm.travel_s", def.helm.travel_s, 0.05..=30.0)?;
        let twins = def.fins.iter().flat_map(|fin| vec![fin.rudder > 0.0; 1 + usize::from(fin.mirrored)]);
        Ok(Self {
            bodywork,
            helm: def.helm,
            propeller: Propeller::new(&def.propeller, setup).under("propeller")?,
            fins: Wings::new("fins", &def.fins, setup, WATER_DENSITY)?,
            steers: twins.collect(),
        })
    }
}

impl Model for Boat {
    type State = BoatState;
    type Tick = BoatTick;
    type Controls = BoatControls;

    fn effort(&self, state: &BoatState, _: BoatControls) -> f32 {
        state.spool.0.abs()
    }

    fn initial(&self) -> BoatState {
        BoatState::default()
    }

    fn fields(&self, state: &mut BoatState, fields: &mut impl Fields) {
        fields.real(const { Field::real("helm", "", 12, -1.0, 1.0).watched(7) }, &mut state.helm);
        state.spool.fields(fields);
        state.damage.fields(fields);
    }

    fn begin(&self, state: &mut BoatState, controls: BoatControls, context: &TickContext) -> BoatTick {
        let (frame, air) = (context.frame(), context.air());
        let health = state.damage.engine_power(&self.bodywork.damage_model, state.spool.0 != 0.0, context);
        let steer = (controls.steer * context.scales().steering).within(-1.0, 1.0);
        state.helm = move_towards(state.helm, steer, context.seconds() / self.helm.travel_s);
        self.propeller.follow(&mut state.spool, health.map_or(0.0, |_| controls.throttle), context.seconds());

        let power = health.unwrap_or(0.0) * self.propeller.aspiration.share(air.density);
        let water = |arm: Vec3, half_height: f32| {
            let Some((depth, flow)) = context.water_at(frame.to_world(arm)) else {
                return (0.0, Vec3::ZERO);
            };
            (ramp(depth, -half_height, half_height), frame.to_body(flow))
        };
        let (mut drive, mut wash) = ([Vec3::ZERO; 2], 0.0);
        for &arm in &self.propeller.arms {
            let (wet, flow) = water(arm, self.propeller.radius);
            let (sine, cosine) =
                libm::sincosf(state.helm * self.helm.swivel_deg.to_radians().copysign(-arm.z));
            let ahead = self.propeller.direction;
            let direction = Vec3::new(-ahead.z * sine, ahead.y, ahead.z * cosine);
            let speed = (frame.velocity_at(arm) - flow).dot(direction);
            let (thrust, added) = self.propeller.thrust(state.spool, power, speed, WATER_DENSITY);
            let force = direction * (thrust * wet * if thrust < 0.0 { ASTERN } else { 1.0 });
            drive = [drive[0] + force, drive[1] + arm.cross(force)];
            wash = if added > 0.0 { WASH * added * wet } else { 0.0 };
        }
        let mut flows = [(0.0, Vec3::ZERO); Wings::MOST];
        for ((slot, arm), &steers) in flows.iter_mut().zip(self.fins.arms()).zip(&self.steers) {
            let (wet, flow) = water(arm, RUDDER_DEPTH);
            *slot = (wet, flow + Vec3::Z * (wash * f32::from(steers)));
        }
        let is_idle = state.spool.0 == 0.0 && (state.helm - steer).abs() < 1e-3;
        BoatTick { drive, flows, air: Bodywork::air(air, context), is_idle }
    }

    fn substep(&self, state: &mut BoatState, tick: &mut BoatTick, forces: &mut Forces) {
        let frame = forces.frame();
        let deflection = Deflection { turn: Vec3::Y * state.helm, flaps: 0.0 };
        let [force, torque] = self.fins.load(&frame, deflection, |fin| tick.flows[fin]);
        let [drag, heel] = self.bodywork.drag_in(&tick.air, &frame, &state.damage);
        forces.push_in(&frame, tick.drive[0] + force + drag, tick.drive[1] + torque + heel);
    }

    fn strike(&self, state: &mut BoatState, strike: Strike) {
        self.bodywork.strike(&mut state.damage, strike);
    }

    fn is_settled(&self, _: &BoatState, tick: &BoatTick) -> bool {
        tick.is_idle
    }
}
