//! Tread that is rubbed away in proportion to the work that friction does on it.

use serde::{Deserialize, Serialize};

use super::tread::{Patch, Traction};
use crate::check::{Checked, in_range};
use crate::model::Field;
use crate::numeric::float::mix;
use crate::numeric::lanes::{Lanes, WIDTH, larger, splat};

/// So fine that a substep of gentle driving still counts.
const BITS: u8 = 30;
const WORN_OUT: i32 = 1 << BITS;
/// The work of hard driving, for each metre and each newton of standing load: 1 g at a slip of 10%.
const HARD_DRIVING: f32 = 0.1;

/// How a tyre wears. A repair makes it new.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WearDef {
    /// How far it lasts at about its limit: pushing as hard as its standing load, at a slip of 10%.
    pub life_km: f32,
    /// The share of its grip that is left when it is worn out. Most of the loss comes late.
    pub worn_grip: f32,
}

impl WearDef {
    pub(super) fn check(self) -> Checked {
        in_range("life_km", self.life_km, 0.01..=1000.0)?;
        in_range("worn_grip", self.worn_grip, 0.1..=1.0)
    }

    pub(super) fn grip_left(self, wear: f32) -> f32 {
        mix(1.0, self.worn_grip, wear * wear)
    }
}

/// Of four tyres.
#[derive(Clone, Copy, Default)]
pub(super) struct Wear {
    defs: [Option<WearDef>; WIDTH],
    steps_per_joule: Lanes,
}

impl Wear {
    pub const FIELD: Field = Field::real("tyre_wear", "", BITS, 0.0, 1.0).repairable();

    /// From 0 to 1.
    pub fn share(steps: i32) -> f32 {
        steps as f32 / WORN_OUT as f32
    }

    pub fn fit(&mut self, lane: usize, def: WearDef, standing_load: f32) {
        self.defs[lane] = Some(def);
        self.steps_per_joule.as_mut_array()[lane] =
            WORN_OUT as f32 / (1000.0 * def.life_km * HARD_DRIVING * standing_load);
    }

    pub fn has(&self, lane: usize) -> bool {
        self.defs[lane].is_some()
    }

    pub fn grip_left(&self, wear: [i32; WIDTH]) -> Lanes {
        Lanes::from(
            [0, 1, 2, 3]
                .map(|lane| self.defs[lane].map_or(1.0, |def| def.grip_left(Self::share(wear[lane])))),
        )
    }

    #[inline]
    pub fn add(&self, wear: &mut [i32; WIDTH], traction: &Traction, patch: &Patch, seconds: f32) {
        let power = traction.drive * patch.slip_velocity[0] + traction.corner * patch.slip_velocity[1];
        let steps = larger(power, Lanes::ZERO) * self.steps_per_joule * splat(seconds) + splat(0.5);
        for (wear, steps) in wear.iter_mut().zip(steps.to_array()) {
            *wear = wear.saturating_add(steps as i32).min(WORN_OUT);
        }
    }
}
