//! The engine, clutch and gearbox, working together through a tick.

use super::clutch::ClutchState;
use super::engine::{EngineOutput, EngineState};
use super::gearbox::GearboxState;
use super::{CarControls, ClutchDef, EngineDef, GearboxDef};
use crate::check::{Checked, Under};
use crate::model::TickContext;
use crate::state::Fields;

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
}

/// What the engine offers the wheels for one tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Drive {
    pub output: EngineOutput,
    pub ratio: f32,
    /// The wheels' torque for each newton-metre through the clutch.
    pub gain: f32,
    pub clutch_torque: f32,
}

/// How fast the driven wheels turn, and would turn if they did not slip, in radians a second.
#[derive(Clone, Copy)]
pub(super) struct WheelSpeeds {
    pub turning: f32,
    pub rolling: f32,
}

impl PowerState {
    #[inline]
    pub fn fields(&mut self, fields: &mut impl Fields) {
        self.engine.fields(fields);
        self.clutch.fields(fields);
        self.gearbox.fields(fields);
    }
}

impl PowerDef {
    pub(super) fn check(&self) -> Checked {
        self.engine.check().under("engine")?;
        self.clutch.check(&self.engine).under("clutch")?;
        self.gearbox.check(&self.engine).under("gearbox")
    }

    pub(super) fn initial(&self) -> PowerState {
        PowerState { gearbox: self.gearbox.initial(), ..PowerState::default() }
    }

    /// `health` is the share of its torque that the engine makes, if it will run.
    #[inline]
    pub(super) fn begin(
        &self,
        state: &mut PowerState,
        [mut controls, last]: [CarControls; 2],
        health: Option<f32>,
        speeds: WheelSpeeds,
        context: &TickContext,
    ) -> Drive {
        let Self { engine, clutch, gearbox } = self;
        controls.stop_engine |= health.is_none();
        engine.ignite(&mut state.engine, &controls, context.seed, context.seconds);
        gearbox.select(&mut state.gearbox, [&controls, &last], engine, speeds.rolling, context.seconds);
        let (ratio, is_shifting) = (gearbox.ratio(&state.gearbox), state.gearbox.is_shifting());
        state.clutch.follow(ratio != 0.0 && !is_shifting, context.seconds);
        let (throttle, shaft_speed) =
            (if is_shifting { 0.0 } else { controls.throttle }, ratio * speeds.turning);
        Drive {
            output: engine.output(&state.engine, throttle, health.unwrap_or(0.0)),
            ratio,
            gain: ratio * gearbox.efficiency * clutch.multiplication(state.engine.speed, shaft_speed),
            clutch_torque: clutch.capacity(
                &state.clutch,
                controls.clutch,
                (engine, &state.engine),
                shaft_speed,
            ),
        }
    }

    pub(super) fn is_settled(&self, state: &PowerState) -> bool {
        state.gearbox.is_settled() && self.engine.is_settled(&state.engine)
    }
}
