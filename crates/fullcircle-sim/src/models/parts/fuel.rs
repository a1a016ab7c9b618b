//! A tank that stops the engine when it is empty, or a motor's battery, which regeneration refills.

use serde::{Deserialize, Serialize};

use crate::DefError;
use crate::model::{CustomModel, Field, Fields, Model, Setup, TickContext};

/// Grid steps in a full tank. An `f32` has too few to show one tick's sip from a tank that lasts for hours.
const FULL: i32 = 1 << 30;

/// The settings of a [`Fuel`] tank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FuelDef {
    /// How long a full tank lasts at full power. Idling is free, so that a parked vehicle can sleep.
    pub lasts_s: f32,
}

/// The state of a [`Fuel`] tank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FuelState(i32);

impl FuelState {
    /// From 0, empty, to 1.
    pub fn level(self) -> f32 {
        self.0 as f32 / FULL as f32
    }
}

/// The part called `fuel`. A game refills it by setting its field `level` to 1.
pub struct Fuel(FuelDef);

impl Model for Fuel {
    type State = FuelState;
    /// Whether its level changes.
    type Tick = bool;
    type Controls = ();

    fn initial(&self) -> FuelState {
        FuelState(FULL)
    }

    fn fields(&self, state: &mut FuelState, fields: &mut impl Fields) {
        fields.whole(Field::real("level", "", FULL.ilog2() as u8, 0.0, 1.0), &mut state.0);
    }

    fn begin(&self, state: &mut FuelState, (): (), context: &TickContext) -> bool {
        let drawn = context.effort() - context.regeneration();
        let burnt = (drawn * context.seconds() / self.0.lasts_s * FULL as f32) as i32;
        state.0 -= burnt;
        burnt != 0
    }

    fn is_settled(&self, _: &FuelState, is_changing: &bool) -> bool {
        !is_changing
    }

    fn engine_share(&self, state: &FuelState) -> f32 {
        f32::from(state.0 > 0)
    }
}

impl CustomModel for Fuel {
    const NAME: &str = "fuel";
    const VERSION: u32 = 1;
    type Settings = FuelDef;

    fn new(def: FuelDef, setup: &mut Setup) -> Result<Self, DefError> {
        setup.within("lasts_s", def.lasts_s, 1.0..=100_000.0).map(|_| Self(def))
    }
}
