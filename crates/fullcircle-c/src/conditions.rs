//! What the step reads and a game can schedule: the weather, the start signal, its own values, and tuning.

use std::ffi::c_char;

use fullcircle::Scheduled;
use fullcircle::sim::{Condition, Conditions, EntityId, Scales, Tuning, def};

use crate::air::FcWind;
use crate::error::{Failure, Outcome};
use crate::memory::{Tagged, text};
use crate::numbers::finite;

/// The `wind`.
pub const FC_SCHEDULED_WIND: u32 = 0;
/// The wetness: a `value` from 0 to 1.
pub const FC_SCHEDULED_WETNESS: u32 = 1;
/// Every vehicle and character is held where it is, unless `value` is 0. That is the start signal.
pub const FC_SCHEDULED_HOLD: u32 = 2;
/// The `value` of the game's own number `index`, from 0 to 15, which its models and zones read.
pub const FC_SCHEDULED_VALUE: u32 = 3;
/// The `tuning` of `entity`.
pub const FC_SCHEDULED_TUNING: u32 = 4;
/// The share of its drag and downforce that `entity` is spared: a `value` from 0 to 1.
pub const FC_SCHEDULED_SLIPSTREAM: u32 = 5;
/// Only `entity` is held, unless `value` is 0.
pub const FC_SCHEDULED_HOLD_ENTITY: u32 = 6;
/// The `value` of a `field` of `entity`, such as `boost.charge`.
pub const FC_SCHEDULED_FIELD: u32 = 7;

/// Multipliers on what a definition gives. No change is `{1, 1, 1, 1, 1}`.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct FcScales {
    /// Of the engine's torque, or of a character's pace: 0 to 4.
    pub power: f32,
    /// Of the tyres: 1/64 to 4.
    pub grip: f32,
    /// Of the body, in air: 0 to 16.
    pub drag: f32,
    /// Of the angle that the driver asks for: 0 to 2.
    pub steering: f32,
    /// Of the foot brake: 0 to 4.
    pub braking: f32,
}

impl From<Scales> for FcScales {
    fn from(Scales { power, grip, drag, steering, braking, .. }: Scales) -> Self {
        Self { power, grip, drag, steering, braking }
    }
}

impl From<FcScales> for Scales {
    fn from(FcScales { power, grip, drag, steering, braking }: FcScales) -> Self {
        def!(Scales { power, grip, drag, steering, braking })
    }
}

/// An upgrade or a handicap for one vehicle or character. Read it back as fields, such as `tuning.grip`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcTuning {
    pub scales: FcScales,
    /// Mass that is spread through a vehicle's body, up to 1,000 tonnes.
    pub ballast: f32,
}

impl From<FcTuning> for Tuning {
    fn from(FcTuning { scales, ballast: ballast_kg }: FcTuning) -> Self {
        let FcScales { power, grip, drag, steering, braking } = scales;
        def!(Tuning { power, grip, drag, steering, braking, ballast_kg })
    }
}

/// What the step reads that is the same for every entity.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcConditions {
    pub size: u32,
    pub wind: FcWind,
    /// From 0 to 1. A surface that has a wetness of its own keeps that.
    pub wetness: f32,
    /// The game's own.
    pub values: [f32; 16],
    /// Everyone waits for the start signal.
    pub is_held: bool,
}

impl Tagged for FcConditions {}

impl From<Conditions> for FcConditions {
    fn from(Conditions { wind, wetness, is_held, values, .. }: Conditions) -> Self {
        Self { size: 0, wind: wind.into(), wetness, values, is_held }
    }
}

/// A change to something that the step reads. It stays until it is changed again.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcScheduled {
    pub size: u32,
    /// One of the `FC_SCHEDULED` sorts, which says which other members count.
    pub sort: u32,
    pub entity: u64,
    pub value: f64,
    pub field: *const c_char,
    pub wind: FcWind,
    pub tuning: FcTuning,
    pub index: u8,
    /// From `fc_client_coming`: the time until the player reaches it.
    pub seconds: f64,
}

impl Tagged for FcScheduled {}

impl FcScheduled {
    pub unsafe fn import(&self) -> Outcome<Scheduled> {
        let (entity, value) = (EntityId(self.entity), self.value as f32);
        let is_set = || finite(value, "value").map(|value| value != 0.0);
        Ok(match self.sort {
            FC_SCHEDULED_WIND => Scheduled::Wind(self.wind.into()),
            FC_SCHEDULED_WETNESS => Scheduled::Wetness(value),
            FC_SCHEDULED_HOLD => Scheduled::Hold(is_set()?),
            FC_SCHEDULED_VALUE => Scheduled::Value(self.index, value),
            FC_SCHEDULED_TUNING => Scheduled::Tuning(entity, self.tuning.into()),
            FC_SCHEDULED_SLIPSTREAM => Scheduled::Slipstream(entity, value),
            FC_SCHEDULED_HOLD_ENTITY => Scheduled::HoldEntity(entity, is_set()?),
            FC_SCHEDULED_FIELD => Scheduled::Field(entity, text(self.field, "field")?.into(), self.value),
            sort => return Err(Failure::choice(sort, "FC_SCHEDULED")),
        })
    }

    pub fn export((seconds, change): (f64, Condition)) -> Option<Self> {
        let of = |sort, value: f32| Self { sort, value: value.into(), seconds, ..Self::default() };
        Some(match change {
            Condition::Wind(wind) => Self { wind: wind.into(), ..of(FC_SCHEDULED_WIND, 0.0) },
            Condition::Wetness(wetness) => of(FC_SCHEDULED_WETNESS, wetness),
            Condition::Hold(is_held) => of(FC_SCHEDULED_HOLD, is_held.into()),
            Condition::Value(index, value) => Self { index, ..of(FC_SCHEDULED_VALUE, value) },
            _ => return None,
        })
    }
}
