//! The clutch between the engine and the gearbox.

use serde::{Deserialize, Serialize};

use super::RPM;
use super::engine::{EngineDef, EngineState};
use crate::check::{Checked, in_range};
use crate::model::{Field, Fields};
use crate::numeric::float::{Limit, mix, ramp};

/// The time that the clutch takes to close fully after a gear change, in seconds.
pub(super) const CLOSING_TIME: f32 = 0.2;

/// A clutch's settings. The driver's pedal always opens it. An electric motor has no clutch, and takes no
/// notice of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ClutchDef {
    /// The most that it carries before it slips.
    pub torque_nm: f32,
    /// With this, the clutch works itself: it opens near idle, and pulling away it is fully closed at
    /// this engine speed. Without it, the driver must use the pedal or stall.
    #[serde(default)]
    pub launch_rpm: Option<f32>,
    /// With this it is a torque converter, which multiplies the torque by this much at a standstill.
    #[serde(default)]
    pub stall_ratio: Option<f32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct ClutchState {
    /// From 0 to 1: how far it has closed since the last gear change.
    closed: f32,
}

impl ClutchState {
    #[inline]
    pub fn fields(&mut self, fields: &mut impl Fields) {
        fields.real(const { Field::real("clutch_closed", "", 8, 0.0, 1.0) }, &mut self.closed);
    }

    pub fn follow(&mut self, is_in_gear: bool, seconds: f32) {
        self.closed = if is_in_gear { (self.closed + seconds / CLOSING_TIME).at_most(1.0) } else { 0.0 };
    }
}

impl ClutchDef {
    pub(super) fn check(&self, engine: &EngineDef) -> Checked {
        in_range("torque_nm", self.torque_nm, 0.001..=100_000.0)?;
        self.stall_ratio.map_or(Ok(()), |ratio| in_range("stall_ratio", ratio, 1.0..=3.0))?;
        self.launch_rpm
            .map_or(Ok(()), |rpm| in_range("launch_rpm", rpm, engine.idle_rpm * 1.25..=engine.limit_rpm))
    }

    /// The torque out for each newton-metre in. It falls with the slip, so that it never adds power.
    pub(super) fn multiplication(&self, engine_speed: f32, shaft_speed: f32) -> f32 {
        const COUPLING_POINT: f32 = 0.85;
        let at =
            |stall: f32| mix(stall, 1.0, ramp(shaft_speed / engine_speed.at_least(1.0), 0.0, COUPLING_POINT));
        self.stall_ratio.map_or(1.0, at)
    }

    /// The torque that it can carry now. `shaft_speed` is that of its gearbox side.
    pub(super) fn capacity(
        &self,
        state: &ClutchState,
        pedal: f32,
        (engine_def, engine): (&EngineDef, &EngineState),
        shaft_speed: f32,
    ) -> f32 {
        let idle = engine_def.idle_rpm * RPM;
        let bite = match self.launch_rpm {
            None => 1.0,
            Some(_) if !engine.is_running => 0.0,
            Some(launch) => ramp(engine.speed, 1.1 * idle, launch * RPM).at_least(ramp(
                shaft_speed,
                1.2 * idle,
                1.8 * idle,
            )),
        };
        self.torque_nm * bite.at_most(state.closed).at_most(1.0 - pedal)
    }
}
