//! What impacts and water do to a vehicle's body and engine.

use serde::{Deserialize, Serialize};

use crate::Vec3;
use crate::check::{Checked, Under, all_in_range, in_range};
use crate::float::{Limit, ramp};
use crate::model::{Strike, TickContext};
use crate::state::{Field, Fields};

/// The engine takes the whole of a blow within the first of these distances, and none past the
/// second. In widths of the vehicle, measured on the level.
const ENGINE_REACH: [f32; 2] = [0.7, 1.2];
/// The bodywork takes this share of every blow.
const BODY_SHARE: f32 = 0.8;
/// An engine that runs under water is wrecked in this many seconds.
const DROWNING_TIME: f32 = 0.5;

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

/// A vehicle's checked damage settings.
#[derive(Clone, Copy)]
pub(crate) struct Frailty {
    def: Option<DamageDef>,
    mass: f32,
    width: f32,
}

impl Frailty {
    pub fn new(def: Option<DamageDef>, mass: f32, width: f32) -> Checked<Self> {
        let check = |def: DamageDef| {
            in_range("free_m_s", def.free_m_s, 0.0..=100.0)?;
            in_range("wreck_m_s", def.wreck_m_s, def.free_m_s + 1.0..=500.0)?;
            in_range("hit_points", def.hit_points, 0.01..=1e9)?;
            all_in_range("engine_at_m", &def.engine_at_m, -100.0..=100.0)
        };
        def.map_or(Ok(()), check).under("damage")?;
        Ok(Self { def, mass, width })
    }

    pub fn harm(&self, strike: Strike) -> f32 {
        self.def.map_or(0.0, |def| {
            let free = def.free_m_s * def.free_m_s;
            (2.0 * strike.energy / self.mass - free).at_least(0.0) / (def.wreck_m_s * def.wreck_m_s - free)
        })
    }

    /// Adds a blow to a part that is `[right, back]` of the centre of mass, and feels it within `reach`.
    pub fn hurt(&self, zone: &mut f32, strike: Strike, [right, back]: [f32; 2], [near, far]: [f32; 2]) {
        let distance = (strike.point.with_y(0.0) - Vec3::new(right, 0.0, back)).length();
        *zone = (*zone + self.harm(strike) * ramp(distance / self.width, far, near)).at_most(1.0);
    }
}

/// Each from 0, as new, to 1, wrecked.
#[derive(Clone, Copy, Default)]
pub(crate) struct Damage {
    body: f32,
    engine: f32,
}

impl Damage {
    #[inline]
    pub fn fields(&mut self, fields: &mut impl Fields) {
        fields.real(const { Field::damage("body_damage") }, &mut self.body);
        fields.real(const { Field::damage("engine_damage") }, &mut self.engine);
    }

    pub fn take(&mut self, frailty: &Frailty, strike: Strike) {
        let Some(def) = frailty.def else { return };
        self.body = (self.body + frailty.harm(strike) * BODY_SHARE).at_most(1.0);
        frailty.hurt(&mut self.engine, strike, def.engine_at_m, ENGINE_REACH);
    }

    /// The share of its power that the engine makes in this tick, or `None` if it will not run. Water
    /// wrecks a running engine, and only stops one that cannot be damaged.
    pub fn engine_power(
        &mut self,
        frailty: &Frailty,
        is_running: bool,
        context: &TickContext,
    ) -> Option<f32> {
        if context.is_drowned {
            if !(is_running && frailty.def.is_some()) {
                return None;
            }
            self.engine = (self.engine + context.seconds / DROWNING_TIME).at_most(1.0);
        }
        Some(self.engine_health() * context.engine_share).filter(|&share| share > 0.0 && !context.is_wreck)
    }

    pub fn engine_health(&self) -> f32 {
        if self.engine < 1.0 { 1.0 - 0.7 * self.engine } else { 0.0 }
    }

    pub fn drag(&self) -> f32 {
        1.0 + self.body
    }
}
