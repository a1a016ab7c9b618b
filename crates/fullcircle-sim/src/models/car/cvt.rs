//! The continuously variable transmission, which holds the engine at the speed that the throttle asks for.

use serde::{Deserialize, Serialize};

use super::{EngineDef, RPM};
use crate::check::{Checked, in_range};
use crate::numeric::float::{Limit, mix};

/// Makes a gearbox continuously variable, between its two ratios.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CvtDef {
    /// The engine speed that it holds with the throttle shut.
    pub economy_rpm: f32,
    /// The engine speed that it holds at full throttle. Put it at the engine's peak power.
    pub power_rpm: f32,
    /// The least time that it takes from one end of its range to the other.
    pub sweep_s: f32,
}

impl CvtDef {
    pub(super) fn check(&self, engine: &EngineDef) -> Checked {
        // Any slower, and an automatic clutch would slip.
        let slowest = (engine.idle_rpm * 1.5).at_least(100.0);
        in_range("power_rpm", self.power_rpm, slowest..=engine.limit_rpm * 0.98)?;
        in_range("economy_rpm", self.economy_rpm, slowest..=self.power_rpm)?;
        in_range("sweep_s", self.sweep_s, 0.1..=10.0)
    }

    /// The ratio a tick later. `output_speed` is the gearbox's, before the final drive.
    pub(super) fn follow(
        &self,
        ratio: f32,
        ends: [f32; 2],
        output_speed: f32,
        throttle: f32,
        seconds: f32,
    ) -> f32 {
        let [low_gear, high_gear] = ends;
        let wanted = mix(self.economy_rpm, self.power_rpm, throttle) * RPM / output_speed.at_least(1e-3);
        let step = libm::powf(low_gear / high_gear, seconds / self.sweep_s);
        wanted.within(ratio / step, ratio * step).within(high_gear, low_gear)
    }
}
