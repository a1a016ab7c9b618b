//! Springs, dampers, anti-roll bars and bump stops.

use serde::{Deserialize, Serialize};

use crate::GRAVITY;
use crate::check::{Checked, in_range};
use crate::numeric::lanes::{Lanes, larger, smaller, splat};

/// The bump stop's natural frequency, in radians a second, and its damping, per second.
const STOP_FREQUENCY: f32 = 45.0;
const STOP_DAMPING: f32 = 30.0;
/// The bump stop pushes no harder past this depth, so that a tall step cannot launch the car. In metres.
const STOP_DEPTH: f32 = 0.05;
/// A damper pushes no harder past this speed, in metres a second, and a wheel carries at most this many
/// times its standing load. A real tyre wraps round a kerb that a ray meets as a cliff.
const BLOW_OFF: f32 = 2.0;
const MOST_LOAD: f32 = 8.0;
/// The stiffest spring and the hardest damper that stay stable, for each kilogram that a wheel carries.
const MAX_SPRING: f32 = 2500.0;
const MAX_DAMPER: f32 = 60.0;

/// The suspension of each wheel of an axle. Springs are preloaded so that the car stands at its height.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SuspensionDef {
    /// At the wheel.
    pub spring_n_m: f32,
    /// At the wheel.
    pub damper_n_s_m: f32,
    /// The force at each wheel for each metre by which the two wheels' travel differs.
    #[serde(default)]
    pub anti_roll_n_m: f32,
    /// How far the wheel can rise from where it stands.
    pub bump_m: f32,
    /// How far it can drop.
    pub droop_m: f32,
}

impl SuspensionDef {
    pub(super) fn check(&self, mass_per_wheel: f32) -> Checked {
        let most = |per_kilogram: f32| (per_kilogram * mass_per_wheel).round();
        in_range("spring_n_m", self.spring_n_m, 1.0..=most(MAX_SPRING))?;
        in_range("damper_n_s_m", self.damper_n_s_m, 0.0..=most(MAX_DAMPER))?;
        in_range("anti_roll_n_m", self.anti_roll_n_m, 0.0..=most(MAX_SPRING / 2.0))?;
        in_range("bump_m", self.bump_m, 0.01..=2.0)?;
        in_range("droop_m", self.droop_m, 0.01..=2.0)
    }
}

/// Four wheels' suspension. Lanes 0 and 1 share an axle, as do 2 and 3.
#[derive(Clone, Copy, Default)]
pub(super) struct Suspension {
    preload: Lanes,
    pub droop: Lanes,
    spring: Lanes,
    damper: Lanes,
    anti_roll: Lanes,
    bump: Lanes,
    pub carried_mass: Lanes,
}

impl Suspension {
    pub fn set(&mut self, lane: usize, def: &SuspensionDef, [preload, droop]: [f32; 2], carried_mass: f32) {
        self.preload.as_mut_array()[lane] = preload;
        self.droop.as_mut_array()[lane] = droop;
        self.spring.as_mut_array()[lane] = def.spring_n_m;
        self.damper.as_mut_array()[lane] = def.damper_n_s_m;
        self.anti_roll.as_mut_array()[lane] = def.anti_roll_n_m;
        self.bump.as_mut_array()[lane] = def.bump_m;
        self.carried_mass.as_mut_array()[lane] = carried_mass;
    }

    /// The load on each wheel. `travel` is upward from where the wheel stands, `rate` is its speed,
    /// and no damper is harder than `damper_limit`.
    #[inline]
    pub fn load(&self, travel: Lanes, rate: Lanes, damper_limit: Lanes) -> Lanes {
        let zero = Lanes::ZERO;
        let on_ground = travel.simd_gt(-self.droop);
        let sprung = smaller(larger(travel, -self.droop), self.bump);
        let [a, b, c, d] = sprung.to_array();
        let twist = sprung - Lanes::from([b, a, d, c]);
        let into_stop = smaller(larger(travel - self.bump, zero), splat(STOP_DEPTH));
        let stop = self.carried_mass * into_stop * splat(STOP_FREQUENCY * STOP_FREQUENCY);
        let stop_damper = into_stop.simd_gt(zero).select(self.carried_mass * splat(STOP_DAMPING), zero);
        let damper = smaller(self.damper + stop_damper, damper_limit);
        let damping = damper * smaller(rate, splat(BLOW_OFF));
        let load = self.preload + self.spring * sprung + self.anti_roll * twist + stop + damping;
        on_ground.select(smaller(larger(load, zero), self.carried_mass * splat(MOST_LOAD * GRAVITY)), zero)
    }
}
