//! What impacts and water do to a vehicle's body and engine.

use crate::Vec3;
use crate::check::{Checked, Under, all_in_range, in_range};
use crate::model::{Field, Fields, Strike, TickContext};
use crate::numeric::float::{Limit, ramp};
use crate::vehicle::DamageDef;

/// The engine takes the whole of an impact within the first of these distances, and none past the
/// second. In widths of the vehicle, measured on the level.
const ENGINE_REACH: [f32; 2] = [0.7, 1.2];
/// The bodywork takes this share of every impact.
const BODY_SHARE: f32 = 0.8;
/// An engine that runs under water is wrecked in this many seconds.
const DROWNING_TIME: f32 = 0.5;

/// A vehicle's checked damage settings.
#[derive(Clone, Copy)]
pub(crate) struct DamageModel {
    def: Option<DamageDef>,
    mass: f32,
    width: f32,
}

impl DamageModel {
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

    /// The share of the way to a wreck that an impact of so many joules takes it.
    pub fn harm(&self, energy: f32) -> f32 {
        self.def.map_or(0.0, |def| {
            let free = def.free_m_s * def.free_m_s;
            (2.0 * energy / self.mass - free).at_least(0.0) / (def.wreck_m_s * def.wreck_m_s - free)
        })
    }

    /// Adds an impact to a part that is `[right, back]` of the centre of mass, and feels it within `reach`.
    pub fn hurt(&self, zone: &mut f32, strike: Strike, [right, back]: [f32; 2], [near, far]: [f32; 2]) {
        let distance = (strike.point.with_y(0.0) - Vec3::new(right, 0.0, back)).length();
        *zone = (*zone + self.harm(strike.energy) * ramp(distance / self.width, far, near)).at_most(1.0);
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

    pub fn take(&mut self, damage_model: &DamageModel, strike: Strike) {
        let Some(def) = damage_model.def else { return };
        self.body = (self.body + damage_model.harm(strike.energy) * BODY_SHARE).at_most(1.0);
        damage_model.hurt(&mut self.engine, strike, def.engine_at_m, ENGINE_REACH);
    }

    /// The share of its power that the engine makes in this tick, or `None` if it will not run. Water
    /// wrecks a running engine, and only stops one that cannot be damaged.
    pub fn engine_power(
        &mut self,
        damage_model: &DamageModel,
        is_running: bool,
        context: &TickContext,
    ) -> Option<f32> {
        if context.is_drowned() {
            if !(is_running && damage_model.def.is_some()) {
                return None;
            }
            self.engine = (self.engine + context.seconds() / DROWNING_TIME).at_most(1.0);
        }
        Some(self.engine_health() * context.engine_share_from_parts())
            .filter(|&share| share > 0.0 && !context.is_wreck())
    }

    pub fn engine_health(&self) -> f32 {
        if self.engine < 1.0 { 1.0 - 0.7 * self.engine } else { 0.0 }
    }

    pub fn drag(&self) -> f32 {
        1.0 + self.body
    }
}
