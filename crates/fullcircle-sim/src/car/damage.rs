//! What impacts do to a car, by zone, and what that does to its driving.

use serde::{Deserialize, Serialize};

use super::{CarDef, MAX_AXLES};
use crate::Vec3;
use crate::check::{Checked, all_in_range, in_range};
use crate::float::{Limit, ramp};
use crate::model::Strike;
use crate::state::{Field, Fields};

/// A part takes the whole of a blow within the first of these distances, and none past the second.
/// In widths of the front track, measured on the level.
const ENGINE_REACH: [f32; 2] = [0.7, 1.2];
const WHEEL_REACH: [f32; 2] = [0.4, 1.1];
/// The bodywork takes this share of every blow.
const BODY_SHARE: f32 = 0.8;

/// How easily a car is damaged. Speeds are those of a square hit on a wall.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DamageDef {
    /// A nudge up to this speed costs nothing.
    pub free_m_s: f32,
    /// One hit at this speed wrecks the part that takes it. In between, damage follows the energy.
    pub wreck_m_s: f32,
    /// Where the engine is: right and back from the centre of mass.
    pub engine_at_m: [f32; 2],
}

/// Each from 0, as new, to 1, wrecked.
#[derive(Clone, Copy, Default)]
pub(super) struct Damage {
    body: f32,
    engine: f32,
    wheels: [f32; 2 * MAX_AXLES],
}

/// How a damaged wheel differs from a sound one.
#[derive(Clone, Copy)]
pub(super) struct Wear {
    pub grip: f32,
    pub rolling_resistance: f32,
    /// In radians, outwards.
    pub toe: f32,
}

impl DamageDef {
    pub(super) fn check(&self) -> Checked {
        in_range("free_m_s", self.free_m_s, 0.0..=100.0)?;
        in_range("wreck_m_s", self.wreck_m_s, self.free_m_s + 1.0..=500.0)?;
        all_in_range("engine_at_m", &self.engine_at_m, -30.0..=30.0)
    }
}

impl Damage {
    #[inline]
    pub fn fields(&mut self, wheels: usize, fields: &mut impl Fields) {
        const fn zone(name: &'static str) -> Field {
            Field::real(name, "", 10, 0.0, 1.0).watched(0).shown_once_confirmed()
        }
        fields.real(const { zone("body_damage") }, &mut self.body);
        fields.real(const { zone("engine_damage") }, &mut self.engine);
        for (wheel, damage) in self.wheels[..wheels].iter_mut().enumerate() {
            fields.real(const { zone("wheel_damage") }.of_part(wheel), damage);
        }
    }

    pub fn take(&mut self, car: &CarDef, strike: Strike) {
        let Some(def) = &car.damage else { return };
        let speed_squared = 2.0 * strike.energy / car.body.mass_kg;
        let harm = (speed_squared - def.free_m_s * def.free_m_s).at_least(0.0)
            / (def.wreck_m_s * def.wreck_m_s - def.free_m_s * def.free_m_s);
        let share = |right: f32, back: f32, [near, far]: [f32; 2]| {
            let distance = (strike.point.with_y(0.0) - Vec3::new(right, 0.0, back)).length();
            ramp(distance / car.axles[0].track_m, far, near)
        };
        let add = |zone: &mut f32, share: f32| *zone = (*zone + harm * share).at_most(1.0);
        add(&mut self.body, BODY_SHARE);
        add(&mut self.engine, share(def.engine_at_m[0], def.engine_at_m[1], ENGINE_REACH));
        for (wheel, damage) in self.wheels[..2 * car.axles.len()].iter_mut().enumerate() {
            let axle = &car.axles[wheel / 2];
            add(damage, share(axle.wheel_offset(wheel), -axle.ahead_m, WHEEL_REACH));
        }
    }

    /// The share of its torque that the engine still makes, or `None` if it will not run.
    pub fn engine_power(&self) -> Option<f32> {
        (self.engine < 1.0).then_some(1.0 - 0.7 * self.engine)
    }

    pub fn drag(&self) -> f32 {
        1.0 + self.body
    }

    pub fn wear(&self, wheel: usize) -> Wear {
        let damage = self.wheels[wheel];
        Wear { grip: 1.0 - 0.4 * damage, rolling_resistance: 0.15 * damage, toe: 0.05 * damage }
    }
}
