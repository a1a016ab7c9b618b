//! The turbocharger, whose boost follows the throttle with a lag.

use std::f32::consts::LN_10;

use serde::{Deserialize, Serialize};

use super::{EngineDef, RPM};
use crate::check::{Checked, in_range};
use crate::model::Field;
use crate::numeric::float::{Limit, mix, ramp};

const MAX_BAR: f32 = 5.0;
/// Boost falls this many times as fast as it rises.
const BLOW_OFF: f32 = 2.0;

pub(super) const BOOST: Field = Field::real("turbo_boost", "bar", 16, 0.0, MAX_BAR as f64).watched(13);

/// A turbocharger. The engine's torque curve is the one with boost, as makers publish it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TurboDef {
    /// The most pressure that it adds to the air's own 1 bar. Until it has built up, torque is less in proportion.
    pub boost_bar: f32,
    /// The engine speed from which it can give all of that. At idle it gives none.
    pub full_rpm: f32,
    /// The time from opening the throttle to 90% of the boost.
    pub lag_s: f32,
}

impl TurboDef {
    pub(super) fn check(&self, engine: &EngineDef) -> Checked {
        in_range("boost_bar", self.boost_bar, 0.05..=MAX_BAR)?;
        in_range("full_rpm", self.full_rpm, engine.idle_rpm * 1.25..=engine.limit_rpm)?;
        in_range("lag_s", self.lag_s, 0.05..=5.0)
    }

    /// The boost that it settles at.
    pub(super) fn steady(&self, engine: &EngineDef, speed: f32, throttle: f32) -> f32 {
        self.boost_bar * throttle * ramp(speed / RPM, engine.idle_rpm, self.full_rpm)
    }

    pub(super) fn spool(&self, boost: f32, steady: f32, seconds: f32) -> f32 {
        let rate = LN_10 / self.lag_s * if steady < boost { BLOW_OFF } else { 1.0 };
        mix(steady, boost, libm::expf(-rate * seconds))
    }

    /// The share of its torque curve that the engine makes with this boost.
    pub(super) fn share(&self, engine: &EngineDef, speed: f32, boost: f32) -> f32 {
        ((1.0 + boost) / (1.0 + self.steady(engine, speed, 1.0))).at_most(1.0)
    }
}
