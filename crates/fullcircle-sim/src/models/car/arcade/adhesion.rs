//! Holding to loops, walls and ceilings, by turning gravity towards them.

use serde::{Deserialize, Serialize};

use super::Footing;
use crate::check::{Checked, in_range};
use crate::numeric::float::{Limit, ramp};
use crate::{GRAVITY, Vec3};

/// It takes hold between these slopes, in degrees, so that an ordinary hill is still a hill.
const SLOPE_BAND: [f32; 2] = [20.0, 35.0];
/// It lets go over so many degrees past the steepest slope, and by this share of the least speed.
const SLOPE_FADE: f32 = 10.0;
const SPEED_FADE: f32 = 0.7;

/// On a steep surface, the car's weight pulls it towards that surface and not downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AdhesionDef {
    /// It holds at this speed and above. Left out, the car can park on a wall.
    #[serde(default)]
    pub from_m_s: f32,
    /// The steepest surface that it holds to: 90 is a wall. Left out, it is 180, which is a ceiling.
    #[serde(default)]
    pub steepest_deg: Option<f32>,
    /// How hard it is pulled to the surface. More holds it over sharper crests. Left out, it is 1.
    #[serde(default)]
    pub pull_g: Option<f32>,
}

impl AdhesionDef {
    pub(super) fn check(&self) -> Checked {
        in_range("from_m_s", self.from_m_s, 0.0..=200.0)?;
        self.steepest_deg
            .map_or(Ok(()), |degrees| in_range("steepest_deg", degrees, SLOPE_BAND[1]..=180.0))?;
        self.pull_g.map_or(Ok(()), |g| in_range("pull_g", g, 0.2..=5.0))
    }

    /// The acceleration to add to gravity's.
    pub(super) fn pull(&self, footing: &Footing, up: Vec3) -> Vec3 {
        // A kerb's edge is steep under a car that is level, and flat ground is level under one that tips.
        let slope = libm::acosf(footing.normal.y.at_least(up.y).within(-1.0, 1.0)).to_degrees();
        let steepest = self.steepest_deg.unwrap_or(180.0);
        let speed = footing.velocity.length();
        let share = ramp(slope, SLOPE_BAND[0], SLOPE_BAND[1])
            * ramp(slope, steepest + SLOPE_FADE, steepest)
            * if speed >= self.from_m_s {
                1.0
            } else {
                ramp(speed, SPEED_FADE * self.from_m_s, self.from_m_s)
            };
        (Vec3::Y - footing.normal * self.pull_g.unwrap_or(1.0)) * (GRAVITY * share)
    }
}
