//! Fixed-wing aircraft: wings and propellers on a set of wheels.

use serde::{Deserialize, Serialize};

use super::car::{Aids, AxleDef, Car, CarControls, Layout, SteeringDef, WheelSignals};
use crate::check::{Checked, Under, count_in_range, in_range, require};
use crate::level::{AIR_DENSITY, Air};
use crate::model::{Effects, Field, Fields, Forces, Model, Setup, Strike, Telemetry, TickContext};
use crate::models::components::{Deflection, Propeller, PropellerDef, Spool, WingDef, Wings, signal};
use crate::numeric::float::move_towards;
use crate::vehicle::{BodyDef, DamageDef};
use crate::{Kind, ModelDef, State, Vec3, controls};

/// Flaps take this many seconds to come fully down.
const FLAP_TIME: f32 = 5.0;

/// A plane's settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PlaneDef {
    /// Mass, shape and fittings. Its drag is that of all but the wings.
    pub body: BodyDef,
    /// What drives it.
    pub propeller: PropellerDef,
    /// From 1 to 8 wings, tails and fins, each of which may have a twin.
    pub wings: Vec<WingDef>,
    /// How long a control surface takes from the middle to full travel.
    pub control_travel_s: f32,
    /// How the pedals turn the wheels.
    pub steering: SteeringDef,
    /// How easily it is damaged. Without this it never is.
    #[serde(default)]
    pub damage: Option<DamageDef>,
    /// The landing gear, from front to back: 2 to 4. Its brakes never lock.
    pub axles: Vec<AxleDef>,
}

controls! {
    /// A pilot's hands and feet.
    pub struct PlaneControls {
        /// From -1, which raises the nose, to 1, with the stick forward.
        pitch: Stick,
        /// From -1, left wing down, to 1.
        roll: Stick,
        /// From -1, nose left, to 1. It also steers the wheels.
        yaw: Stick,
        /// From 0 to 1.
        throttle: Lever,
        /// From 0 to 1.
        flaps: Lever,
        /// From 0 to 1.
        brake: Lever,
    }
    buttons {}
}

/// What a game needs to draw a plane and make it heard.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlaneSignals {
    /// How hard the engines work, from 0 to 1.
    pub power: f32,
    /// Where the surfaces have got to, each as its control counts.
    pub elevator: f32,
    /// From -1 to 1.
    pub rudder: f32,
    /// From -1 to 1.
    pub aileron: f32,
    /// From 0 to 1.
    pub flaps: f32,
    /// From 0, as new, to 1, wrecked.
    pub body_damage: f32,
    /// At 1 the engines will not run.
    pub engine_damage: f32,
    /// Front to back, and left before right.
    pub wheels: Vec<WheelSignals>,
}

impl PlaneSignals {
    /// `probes` is what [`Kind::probe`] found. `None` if the kind is not a plane.
    pub fn new(kind: &Kind, state: &State, probes: &[Option<f32>]) -> Option<Self> {
        let ModelDef::Plane(_) = kind.definition().model else { return None };
        let names = ["power", "elevator", "rudder", "aileron", "flaps_down", "body_damage", "engine_damage"];
        let [power, elevator, rudder, aileron, flaps, body_damage, engine_damage] =
            names.map(|name| signal(kind, state, name));
        let wheels = WheelSignals::all(kind, state, probes);
        Some(Self { power, elevator, rudder, aileron, flaps, body_damage, engine_damage, wheels })
    }
}

type Gear = Car<2>;

pub(crate) struct Plane {
    gear: Gear,
    propeller: Propeller,
    wings: Wings,
    control_travel: f32,
}

#[derive(Clone)]
pub(crate) struct PlaneState {
    gear: <Gear as Model>::State,
    spool: Spool,
    deflection: Deflection,
}

pub(crate) struct PlaneTick {
    gear: <Gear as Model>::Tick,
    /// The propellers' force and torque, in the body's axes.
    drive: [Vec3; 2],
    air: Air,
    is_idle: bool,
}

impl Plane {
    pub fn new(def: &PlaneDef, setup: &mut Setup) -> Checked<Self> {
        let mut layout = Layout {
            steering: Some(def.steering.clone()),
            aids: Aids { abs: true, ..Aids::default() },
            ..Layout::unpowered(&def.body, def.damage, def.axles.clone())
        };
        // Its fin is its side, unless its file gives it more.
        layout.body.side_area_m2.get_or_insert(0.0);
        require(!def.steering.fine, "steering.fine", "only a car has it")?;
        let gear = Gear::new(layout, setup)?;
        in_range("control_travel_s", def.control_travel_s, 0.02..=5.0)?;
        count_in_range("wings", def.wings.len(), 1..=Wings::MOST / 2)?;
        let propeller = Propeller::new(&def.propeller, setup).under("propeller")?;
        let wings = Wings::new("wings", &def.wings, setup, AIR_DENSITY)?;
        Ok(Self { gear, propeller, wings, control_travel: def.control_travel_s })
    }
}

impl Model for Plane {
    type State = PlaneState;
    type Tick = PlaneTick;
    type Controls = PlaneControls;

    /// In the air it glides.
    fn safe_controls(&self) -> PlaneControls {
        PlaneControls { brake: 1.0, ..PlaneControls::default() }
    }

    fn effort(&self, state: &PlaneState, _: PlaneControls) -> f32 {
        state.spool.0
    }

    fn initial(&self) -> PlaneState {
        PlaneState { gear: self.gear.initial(), spool: Spool::default(), deflection: Deflection::default() }
    }

    fn fields(&self, state: &mut PlaneState, fields: &mut impl Fields) {
        const fn surface(name: &'static str) -> Field {
            Field::real(name, "", 12, -1.0, 1.0).watched(8)
        }
        self.gear.fields(&mut state.gear, fields);
        state.spool.fields(fields);
        fields.real(const { surface("elevator") }, &mut state.deflection.turn.x);
        fields.real(const { surface("rudder") }, &mut state.deflection.turn.y);
        fields.real(const { surface("aileron") }, &mut state.deflection.turn.z);
        fields.real(const { surface("flaps_down") }, &mut state.deflection.flaps);
    }

    fn begin(&self, state: &mut PlaneState, controls: PlaneControls, context: &TickContext) -> PlaneTick {
        let seconds = context.seconds();
        let health = state.gear.damage.engine_power(self.gear.damage_model(), state.spool.0 != 0.0, context);
        self.propeller.follow(&mut state.spool, health.map_or(0.0, |_| controls.throttle), seconds);
        let (Deflection { turn, flaps }, wanted) =
            (&mut state.deflection, Vec3::new(controls.pitch, controls.yaw, controls.roll));
        (0..3).for_each(|axis| {
            turn[axis] = move_towards(turn[axis], wanted[axis], seconds / self.control_travel)
        });
        *flaps = move_towards(*flaps, controls.flaps, seconds / FLAP_TIME);
        let is_idle =
            state.spool.0 == 0.0 && (*turn - wanted).length() + (*flaps - controls.flaps).abs() < 1e-3;

        let (air, direction) = (context.air(), self.propeller.direction);
        let flow = context.frame().through(air.wind);
        let power = health.unwrap_or(0.0) * self.propeller.aspiration.share(air.density);
        let drive = self.propeller.arms.iter().fold([Vec3::ZERO; 2], |[force, torque], &arm| {
            let speed = flow.velocity_at(arm).dot(direction);
            let own = direction * self.propeller.thrust(state.spool, power, speed, air.density).0;
            [force + own, torque + arm.cross(own)]
        });
        let wheels = CarControls { steer: controls.yaw, brake: controls.brake, ..CarControls::default() };
        let gear = self.gear.begin_with(&mut state.gear, [wheels; 2], context);
        PlaneTick { gear, drive, air, is_idle }
    }

    fn substep(&self, state: &mut PlaneState, tick: &mut PlaneTick, forces: &mut Forces) {
        self.gear.substep(&mut state.gear, &mut tick.gear, forces);
        let frame = forces.frame();
        let load = self.wings.load_in_air(&frame.through(tick.air.wind), state.deflection);
        let [force, torque] = load.map(|part| part * tick.air.density_ratio());
        forces.push_in(&frame, tick.drive[0] + force, tick.drive[1] + torque);
    }

    fn end(&self, state: &mut PlaneState, tick: &mut PlaneTick, effects: &mut Effects) {
        self.gear.end(&mut state.gear, &mut tick.gear, effects);
    }

    fn strike(&self, state: &mut PlaneState, strike: Strike) {
        self.gear.strike(&mut state.gear, strike);
    }

    fn telemetry(&self, state: &PlaneState, tick: &PlaneTick, telemetry: &mut Telemetry) {
        self.gear.telemetry(&state.gear, &tick.gear, telemetry);
    }

    fn is_settled(&self, state: &PlaneState, tick: &PlaneTick) -> bool {
        tick.is_idle && self.gear.is_settled(&state.gear, &tick.gear)
    }
}
