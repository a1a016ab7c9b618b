//! Helicopters with one main rotor and a tail rotor. The skids are shapes of the body.

mod assist;
mod rotor;
mod signals;

pub use assist::AssistDef;
use rotor::{Rotor, TailRotor};
pub use rotor::{RotorDef, TailRotorDef};
pub use signals::HelicopterSignals;

use serde::{Deserialize, Serialize};

use crate::check::{Checked, Under, in_range, require};
use crate::level::{AIR_DENSITY, Air};
use crate::model::{Field, Fields, Forces, Frame, Model, Setup, Strike, TickContext};
use crate::models::components::{Aspiration, Bodywork, Damage, Deflection, WingDef, Wings};
use crate::numeric::float::{Limit, move_towards};
use crate::vehicle::{BodyDef, DamageDef};
use crate::{GRAVITY, Vec3, controls};

/// The governor closes the gap to its speed over about this many seconds.
const GOVERNOR: f32 = 0.15;
/// The hub passes on a tilt of the disc as if this share of the weight hung from it, whatever the thrust.
const HUB_STIFFNESS: f32 = 0.5;
/// With the engine off and on the ground, a brake would stop the rotor in this many seconds.
const BRAKE_TIME: f32 = 15.0;

/// A helicopter's settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HelicopterDef {
    /// Mass, shape and fittings. Its drag is that from ahead.
    pub body: BodyDef,
    /// The further area times drag coefficient that it shows from the side, above and below.
    pub broadside_area_m2: f32,
    /// Its rated mass at take-off, at which the dyno flies it. The step does not use this.
    #[serde(default)]
    pub laden_mass_kg: Option<f32>,
    /// What turns the rotors.
    pub engine: TurbineDef,
    /// What lifts it.
    pub rotor: RotorDef,
    /// What keeps it from spinning.
    pub tail_rotor: TailRotorDef,
    /// Up to 8 stabilisers and fins.
    #[serde(default)]
    pub fins: Vec<WingDef>,
    /// With this a keyboard is enough. Without it the sticks move the blades directly.
    #[serde(default)]
    pub assist: Option<AssistDef>,
    /// How easily it is damaged. Without this it never is.
    #[serde(default)]
    pub damage: Option<DamageDef>,
}

/// A governed engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TurbineDef {
    /// The most that reaches the rotors.
    pub power_kw: f32,
    /// From a start until all of that is there.
    pub start_s: f32,
    /// The altitude up to which it has all of its power. Left out, it is sea level. An electric motor has 50,000.
    #[serde(default)]
    pub full_power_to_m: f32,
}

controls! {
    /// A pilot's hands and feet. With the assist, all of them released is a hover.
    pub struct HelicopterControls {
        /// From -1, back, to 1, forward.
        pitch: Stick,
        /// From -1, left, to 1, right.
        roll: Stick,
        /// From -1, nose left, to 1.
        yaw: Stick,
        /// From -1, down, to 1, up. With the assist, raising it also starts the engine.
        collective: Stick,
    }
    buttons {
        /// Starts the engine.
        start_engine,
        /// Stops the engine.
        stop_engine,
        /// While held, the assist is off.
        unassisted,
        /// While held, the assist brings it straight down. On the ground the engine then stops.
        land,
    }
}

pub(crate) struct Helicopter {
    bodywork: Bodywork,
    mass: f32,
    /// Of the centre of mass, on the skids.
    standing_height: f32,
    broadside_area: f32,
    engine: TurbineDef,
    aspiration: Aspiration,
    rotor: Rotor,
    tail: TailRotor,
    fins: Wings,
    assist: Option<AssistDef>,
    /// About the body's axes.
    inertia: Vec3,
}

#[derive(Clone, Default)]
pub(crate) struct HelicopterState {
    /// Radians a second.
    rotor_speed: f32,
    is_running: bool,
    /// The share of its power that the engine has spun up to.
    spooled: f32,
    /// What the engine and the rotor gave in the last tick, which the assist allows for.
    torque: f32,
    thrust: f32,
    /// The blade pitch that the assist has found to hold the climb.
    trim: f32,
    damage: Damage,
}

pub(crate) struct HelicopterTick {
    /// Of both rotors, in the body's axes.
    load: [Vec3; 2],
    air: Air,
    drag_scale: f32,
    is_steady: bool,
}

/// Where the controls put the blades.
struct Sticks {
    /// Radians of pitch.
    collective: f32,
    /// The change to the disc's upward axis.
    disc: Vec3,
    pedals: f32,
}

impl Helicopter {
    pub fn new(def: &HelicopterDef, setup: &mut Setup) -> Checked<Self> {
        let body = &def.body;
        let bodywork = Bodywork::new(body, def.damage, setup)?;
        in_range("broadside_area_m2", def.broadside_area_m2, 0.0..=body.mass_kg / 10.0)?;
        in_range("engine.power_kw", def.engine.power_kw, 0.01..=2.0 * body.mass_kg)?;
        in_range("engine.start_s", def.engine.start_s, 0.1..=60.0)?;
        def.assist.as_ref().map_or(Ok(()), AssistDef::check).under("assist")?;
        let rotor = Rotor::new(&def.rotor, setup).under("rotor")?;
        let most =
            rotor.lift(rotor.pitches[1], rotor.speed, (Vec3::ZERO, Vec3::Y), None, 1.0).thrust / GRAVITY;
        let too_heavy = format_args!(
            "the rotor lifts {most:.0} kg at most; use less, or give it more pitch, speed or blade"
        );
        require(body.mass_kg < most, "body.mass_kg", too_heavy)?;
        def.laden_mass_kg
            .map_or(Ok(()), |mass| in_range("laden_mass_kg", mass, body.mass_kg..=4.0 * body.mass_kg))?;
        setup.altimeter((2.0 * rotor.radius).at_least(15.0))?;
        Ok(Self {
            bodywork,
            mass: body.mass_kg,
            standing_height: body.centre_of_mass_height_m,
            broadside_area: def.broadside_area_m2,
            engine: def.engine,
            aspiration: Aspiration::checked(def.engine.full_power_to_m).under("engine")?,
            rotor,
            tail: TailRotor::new(&def.tail_rotor, setup).under("tail_rotor")?,
            fins: Wings::new("fins", &def.fins, setup, AIR_DENSITY)?,
            assist: def.assist,
            inertia: setup.inertia(),
        })
    }

    /// To the right. `share` is the rotor's speed over its governed one.
    fn tail_thrust(&self, pedals: f32, share: f32, air: &Air) -> f32 {
        -pedals * self.tail.thrust * share * share * air.density_ratio()
    }

    /// The air's force and torque on the body and the fins, in the body's axes.
    #[inline]
    fn airframe_load(&self, frame: &Frame, air: &Air, damage: &Damage, drag_scale: f32) -> [Vec3; 2] {
        let flow = frame.through(air.wind);
        let [lift, moment] = self.fins.load_in_air(&flow, Deflection::default());
        let [drag, turning] = self.bodywork.drag(&flow, damage).map(|part| part * drag_scale);
        let broadside =
            flow.velocity.with_z(0.0) * (-0.5 * AIR_DENSITY * self.broadside_area * flow.velocity.length());
        [lift + drag + broadside, moment + turning].map(|part| part * air.density_ratio())
    }

    /// The torque for each radian that the disc tilts.
    fn authority(&self, thrust: f32, share: f32) -> f32 {
        (thrust + HUB_STIFFNESS * self.mass * GRAVITY * share * share) * self.rotor.arm.y
    }

    /// Returns the most torque that the engine has in this tick.
    fn run_engine(
        &self,
        state: &mut HelicopterState,
        controls: &HelicopterControls,
        context: &TickContext,
    ) -> f32 {
        let health = state.damage.engine_power(&self.bodywork.damage_model, state.is_running, context);
        let is_assisted = self.assist.is_some() && !controls.unassisted;
        if controls.stop_engine || health.is_none() || (controls.land && context.is_touching()) {
            state.is_running = false;
        } else if controls.start_engine || (is_assisted && controls.collective > 0.2 && !controls.land) {
            state.is_running = true;
        }
        let step = context.seconds() / if state.is_running { self.engine.start_s } else { 1.0 };
        state.spooled = move_towards(state.spooled, f32::from(state.is_running), step);
        1e3 * self.engine.power_kw / self.rotor.speed * state.spooled * health.unwrap_or(0.0)
    }
}

impl Model for Helicopter {
    type State = HelicopterState;
    type Tick = HelicopterTick;
    type Controls = HelicopterControls;

    /// With no assist, nothing can keep it level, and it only drops the lever.
    fn safe_controls(&self) -> HelicopterControls {
        HelicopterControls { collective: -1.0, land: true, ..HelicopterControls::default() }
    }

    fn effort(&self, state: &HelicopterState, _: HelicopterControls) -> f32 {
        state.torque * self.rotor.speed / (1e3 * self.engine.power_kw)
    }

    fn initial(&self) -> HelicopterState {
        HelicopterState { trim: self.rotor.pitches[0], ..HelicopterState::default() }
    }

    fn fields(&self, state: &mut HelicopterState, fields: &mut impl Fields) {
        fields.real(
            const { Field::real("rotor_speed", "rad/s", 12, 0.0, 2048.0).watched(9) },
            &mut state.rotor_speed,
        );
        fields.flag("engine_running", &mut state.is_running);
        fields.real(const { Field::real("engine_spooled", "", 14, 0.0, 1.0) }, &mut state.spooled);
        fields
            .real(const { Field::real("engine_torque", "N m", 0, 0.0, 16e6).watched(10) }, &mut state.torque);
        fields.real(const { Field::real("thrust", "N", 0, -16e6, 16e6) }, &mut state.thrust);
        fields.real(const { Field::real("assist_trim", "rad", 20, -0.5, 0.5) }, &mut state.trim);
        state.damage.fields(fields);
    }

    fn begin(
        &self,
        state: &mut HelicopterState,
        controls: HelicopterControls,
        context: &TickContext,
    ) -> HelicopterTick {
        let air = context.air();
        let (flow, density) = (context.frame().through(air.wind), air.density_ratio());
        let (rotor, speed) = (&self.rotor, state.rotor_speed);
        let share = speed / rotor.speed;
        let available = self.run_engine(state, &controls, context) * self.aspiration.share(air.density);
        let sticks = match self.assist.as_ref().filter(|_| !controls.unassisted) {
            Some(assist) => self.assisted(assist, state, &controls, (&air, context)),
            None => {
                // So that the assist can take over without a jolt.
                state.trim = rotor.pitch_at(controls.collective);
                let disc = Vec3::new(controls.roll, 0.0, -controls.pitch) * rotor.cyclic;
                Sticks { collective: state.trim, disc, pedals: controls.yaw }
            }
        };

        let tilt = sticks.disc + rotor.flapping(&flow, speed);
        let (axis, velocity) = ((Vec3::Y + tilt).normalize(), flow.velocity_at(rotor.arm));
        let height = context.altitude().map(|height| height + flow.to_world(rotor.arm).y);
        let lift = rotor.lift(sticks.collective, speed, (velocity, axis), height, density);
        let tail_thrust = self.tail_thrust(sticks.pedals, share, &air);
        let needed =
            lift.torque + self.tail.power(tail_thrust, velocity.length(), density) / speed.at_least(1.0);
        state.thrust = lift.thrust;
        // It cannot hold the rotor back, so with the engine off the air can keep it turning.
        state.torque = (needed + (rotor.speed - speed) * rotor.inertia / GOVERNOR).within(0.0, available);
        let is_braked = !state.is_running && (context.is_touching() || context.is_drowned());
        let slowing = f32::from(is_braked) * rotor.speed / BRAKE_TIME;
        state.rotor_speed = (speed + ((state.torque - needed) / rotor.inertia - slowing) * context.seconds())
            .within(0.0, 1.5 * rotor.speed);

        let (main, tail) =
            (axis * lift.thrust, Vec3::X * (tail_thrust + self.tail.damping(&flow, share) * density));
        let hub = Vec3::Y.cross(tilt) * self.authority(0.0, share) - Vec3::Y * (rotor.sense * state.torque);
        let is_steady = state.spooled == f32::from(state.is_running)
            && (state.rotor_speed - rotor.speed * state.spooled).abs() < 0.002 * rotor.speed * state.spooled + 1e-4
            // A hover can be perfectly still, and is not rest.
            && (context.is_touching() || !state.is_running)
            && lift.thrust < 0.3 * self.mass * GRAVITY
            && controls.collective <= 0.0;
        let load = [main + tail, rotor.arm.cross(main) + self.tail.arm.cross(tail) + hub];
        HelicopterTick { load, air, drag_scale: context.scales().drag, is_steady }
    }

    fn substep(&self, state: &mut HelicopterState, tick: &mut HelicopterTick, forces: &mut Forces) {
        let frame = forces.frame();
        let [force, torque] = self.airframe_load(&frame, &tick.air, &state.damage, tick.drag_scale);
        forces.push_in(&frame, tick.load[0] + force, tick.load[1] + torque);
    }

    fn strike(&self, state: &mut HelicopterState, strike: Strike) {
        self.bodywork.strike(&mut state.damage, strike);
    }

    fn is_settled(&self, _: &HelicopterState, tick: &HelicopterTick) -> bool {
        tick.is_steady
    }
}
