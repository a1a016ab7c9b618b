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

    /// What it can carry in this tick. `shaft_speed` is that of its gearbox side.
    pub(super) fn capacity(
        &self,
        state: &ClutchState,
        pedal: f32,
        (engine_def, engine): (&EngineDef, &EngineState),
        shaft_speed: f32,
    ) -> Capacity {
        let (idle, most) = (engine_def.idle_rpm * RPM, self.torque_nm * state.closed.at_most(1.0 - pedal));
        match self.launch_rpm {
            None => Capacity { launch: idle, ..Capacity::fixed(most) },
            Some(_) if !engine.is_running => Capacity::fixed(0.0),
            Some(launch_rpm) => {
                let (biting, launch) = (1.1 * idle, launch_rpm * RPM);
                let least = (self.torque_nm * ramp(shaft_speed, 1.2 * idle, 1.8 * idle)).at_most(most);
                Capacity { least, most, biting, launch, slope: self.torque_nm / (launch - biting) }
            }
        }
    }
}

/// The torque that a clutch can carry. Between the least and the most, it rises with the engine's speed.
#[derive(Clone, Copy, Default)]
pub(super) struct Capacity {
    least: f32,
    most: f32,
    slope: f32,
    /// The engine speeds at which it starts to bite, and at which it is closed.
    biting: f32,
    pub launch: f32,
}

impl Capacity {
    pub fn fixed(torque: f32) -> Self {
        Self { least: torque, most: torque, ..Self::default() }
    }

    /// `give` is the speed that a newton-metre takes from the engine in a substep. The bite is for the speed that is
    /// then left, or a light engine would flare and be dragged down by turns.
    #[inline]
    pub fn torque(&self, engine_speed: f32, give: f32) -> f32 {
        if self.least == self.most {
            return self.most;
        }
        (self.slope * (engine_speed - self.biting) / (1.0 + self.slope * give)).within(self.least, self.most)
    }
}
