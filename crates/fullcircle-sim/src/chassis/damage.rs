//! How easily a body is damaged, as data.

use serde::{Deserialize, Serialize};

/// How easily a vehicle is damaged. Speeds are those of a square hit on a wall.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DamageDef {
    /// A nudge up to this speed costs nothing.
    pub free_m_s: f32,
    /// One hit at this speed wrecks the part that takes it. In between, damage follows the energy.
    pub wreck_m_s: f32,
    /// Where the engine is: right and back from the centre of mass.
    #[serde(default)]
    pub engine_at_m: [f32; 2],
    /// The harm from projectiles, blasts and the game that wrecks it. Left out, it is 100.
    #[serde(default = "usual_hit_points")]
    pub hit_points: f32,
}

impl Default for DamageDef {
    fn default() -> Self {
        Self { free_m_s: 0.0, wreck_m_s: 0.0, engine_at_m: [0.0; 2], hit_points: usual_hit_points() }
    }
}

fn usual_hit_points() -> f32 {
    100.0
}

impl DamageDef {
    /// With the engine in the middle, and 100 hit points.
    pub fn new(free_m_s: f32, wreck_m_s: f32) -> Self {
        Self { free_m_s, wreck_m_s, ..Self::default() }
    }
}
