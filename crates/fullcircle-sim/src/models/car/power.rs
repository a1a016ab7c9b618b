//! The engine, clutch and gearbox, working together through a tick.

use super::automatic::{DrivenMass, RoadLoad, ShiftContext};
use super::clutch::{Capacity, ClutchState};
use super::engine::{EngineOutput, EngineState};
use super::gearbox::GearboxState;
use super::{CarControls, ClutchDef, EngineDef, GearboxDef, RPM};
use crate::check::{Checked, Under};
use crate::model::{Field, Fields, TickContext};
use crate::numeric::float::{Limit, mix, ramp};

/// The share of its torque that the engine gives for pulling away, at the least touch of the throttle.
const CREEP: f32 = 0.15;
/// That help fades between these multiples of the idle speed.
const CREEP_BAND: [f32; 2] = [1.1, 2.0];

#[derive(Clone)]
pub(crate) struct PowerDef {
    pub engine: EngineDef,
    pub clutch: ClutchDef,
    pub gearbox: GearboxDef,
}

#[derive(Clone, Copy, Default)]
pub(super) struct PowerState {
    pub engine: EngineState,
    clutch: ClutchState,
    gearbox: GearboxState,
    /// Only an automatic keeps this.
    pub load: RoadLoad,
    /// What a motor drew in the last tick, as a share of its peak power. Regeneration is negative.
    motor_load: f32,
}

/// What the engine offers the wheels for one tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Drive {
    pub output: EngineOutput,
    pub ratio: f32,
    /// The wheels' torque for each newton-metre through the clutch.
    pub gain: f32,
    pub capacity: Capacity,
}

#[derive(Clone, Copy)]
pub(super) struct Speeds {
    /// Of the driven wheels, in radians a second.
    pub turning: f32,
    /// Of the vehicle over the ground, in metres a second.
    pub forward: f32,
}

impl PowerState {
    #[inline]
    pub fn fields(&mut self, def: &PowerDef, fields: &mut impl Fields) {
        self.engine.fields(&def.engine, fields);
        if def.engine.is_electric() {
            fields.real(const { Field::real("motor_load", "", 14, -1.0, 1.0) }, &mut self.motor_load);
        } else {
            self.clutch.fields(fields);
        }
        self.gearbox.fields(&def.gearbox, fields);
        if def.gearbox.automatic.is_some() {
            self.load.fields(fields);
        }
    }
}

impl PowerDef {
    pub(super) fn check(&self) -> Checked {
        self.engine.check().under("engine")?;
        self.clutch.check(&self.engine).under("clutch")?;
        self.gearbox.check(&self.engine).under("gearbox")
    }

    pub(super) fn initial(&self) -> PowerState {
        let mut state = PowerState { gearbox: self.gearbox.initial(&self.engine), ..PowerState::default() };
        state.engine.is_running = self.engine.is_electric();
        state
    }

    /// The throttle that the engine gets for the driver's. A light foot would not overcome the engine's own drag, so
    /// where the clutch works itself, it gets more near idle, as a driver would give it.
    #[inline]
    pub(super) fn opening(&self, throttle: f32, engine_speed: f32) -> f32 {
        if throttle == 0.0 || self.clutch.launch_rpm.is_none() || self.engine.is_electric() {
            return throttle;
        }
        let help = ramp(engine_speed / (self.engine.idle_rpm * RPM), CREEP_BAND[1], CREEP_BAND[0]);
        if help == 0.0 {
            return throttle;
        }
        // It still rises with the pedal, which soon overtakes it.
        let creeping = self.engine.throttle_for(CREEP, engine_speed) + throttle / 3.0;
        mix(throttle, creeping.within(throttle, 1.0), help)
    }

    /// `health` is the share of its torque that the engine makes, if it will run.
    #[inline]
    pub(super) fn begin(
        &self,
        state: &mut PowerState,
        [mut controls, last]: [CarControls; 2],
        health: Option<f32>,
        (driven_mass, speeds): (&DrivenMass, Speeds),
        context: &TickContext,
    ) -> Drive {
        let Self { engine, clutch, gearbox } = self;
        controls.stop_engine |= health.is_none();
        engine.ignite(&mut state.engine, &controls, context.seed(), context.seconds());
        let (health, speed, load) = (health.unwrap_or(0.0), speeds.forward, state.load);
        let shifting = ShiftContext {
            power: self,
            driven_mass,
            controls: &controls,
            health,
            speed,
            turning: speeds.turning,
            load,
        };
        gearbox.select(&mut state.gearbox, &shifting, &last, context.seconds());
        let (ratio, is_shifting) = (gearbox.ratio(&state.gearbox), state.gearbox.is_shifting());
        let (throttle, shaft_speed) =
            (if is_shifting { 0.0 } else { controls.throttle }, ratio * speeds.turning);
        let is_in_gear = ratio != 0.0 && !is_shifting;
        if engine.is_electric() {
            state.engine.speed = shaft_speed;
            let coupled = f32::from(is_in_gear) * (1.0 - controls.clutch);
            return self.geared(engine.motor_output(&state.engine, throttle, health).eased(coupled), ratio);
        }
        state.clutch.follow(is_in_gear, context.seconds());
        let opening = self.opening(throttle, state.engine.speed);
        let boosted = engine.spool(&mut state.engine, opening, context.seconds());
        Drive {
            output: engine.output(&state.engine, opening, health * boosted),
            ratio,
            gain: ratio * gearbox.efficiency * clutch.multiplication(state.engine.speed, shaft_speed),
            capacity: clutch.capacity(&state.clutch, controls.clutch, (engine, &state.engine), shaft_speed),
        }
    }

    /// A motor's drive. The gears lose their share whichever way the power goes.
    fn geared(&self, output: EngineOutput, ratio: f32) -> Drive {
        let efficiency = self.gearbox.efficiency;
        let gain = if output.asked < 0.0 { ratio / efficiency } else { ratio * efficiency };
        Drive { output, ratio, gain, capacity: Capacity::fixed(f32::MAX) }
    }

    /// Takes in the mean torque that the wheels got from a tick's drive, and the speed that they end it with.
    #[inline]
    pub(super) fn end(&self, state: &mut PowerState, drive: &Drive, wheel_torque: f32, turning: f32) {
        if self.engine.is_electric() {
            state.engine.speed = drive.ratio * turning;
            let torque = if drive.gain == 0.0 { 0.0 } else { wheel_torque / drive.gain };
            state.motor_load = self.engine.motor_load(torque * state.engine.speed);
        }
    }

    pub(super) fn effort(&self, state: &PowerState, throttle: f32) -> f32 {
        if self.engine.is_electric() {
            state.motor_load
        } else {
            throttle * f32::from(state.engine.is_running)
        }
    }

    /// The force at the driven wheels at full throttle and a steady speed, in the gear that gives the most.
    pub(super) fn drive_force(&self, speed: f32, radius: f32) -> f32 {
        let Self { engine, clutch, gearbox } = self;
        let turning = speed.abs() / radius * gearbox.final_drive;
        let slowest = clutch.launch_rpm.filter(|_| !engine.is_electric()).unwrap_or(engine.idle_rpm) * RPM;
        let torque = |ratio: f32| ratio * engine.torque((turning * ratio).at_least(slowest), 1.0, 1.0);
        let best = match (gearbox.cvt, &gearbox.ratios[..]) {
            (Some(cvt), &[low, high]) => torque((cvt.power_rpm * RPM / turning).within(high, low)),
            (_, ratios) => ratios.iter().copied().map(torque).fold(0.0, f32::at_least),
        };
        best.at_least(0.0) * gearbox.final_drive * gearbox.efficiency / radius
    }

    pub(super) fn is_settled(&self, state: &PowerState) -> bool {
        state.gearbox.is_settled() && self.engine.is_settled(&state.engine)
    }
}
