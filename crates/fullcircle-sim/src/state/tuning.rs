//! What a game changes about one vehicle or character. It is kept in the state, so it is predicted, sent and saved with it.

use std::ops::Mul;

use serde::{Deserialize, Serialize};

use super::Field;
use crate::numeric::float::Limit;

/// Multipliers on what a definition gives. Each is 1 for no change.
///
/// An entity's [`Tuning`], its [parts](crate::model::Model::scales) and the zones that it is in each give a set. Their
/// product is held to the ranges below.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Scales {
    /// Of the engine's torque, or of a character's pace: 0 to 4.
    pub power: f32,
    /// Of the tyres: 1/64 to 4.
    pub grip: f32,
    /// Of the body, in air: 0 to 16.
    pub drag: f32,
    /// Of the angle that the driver asks of the wheels or the helm: 0 to 2.
    pub steering: f32,
    /// Of the foot brake's torque: 0 to 4.
    pub braking: f32,
}

impl Scales {
    /// No change.
    pub const ONE: Self = Self { power: 1.0, grip: 1.0, drag: 1.0, steering: 1.0, braking: 1.0 };

    fn from_array([power, grip, drag, steering, braking]: [f32; 5]) -> Self {
        Self { power, grip, drag, steering, braking }
    }

    fn to_array(self) -> [f32; 5] {
        [self.power, self.grip, self.drag, self.steering, self.braking]
    }
}

impl Default for Scales {
    fn default() -> Self {
        Self::ONE
    }
}

/// The product is within the ranges, and a part of it that is not a number is 1.
impl Mul for Scales {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let (own, other) = (self.to_array(), other.to_array());
        Self::from_array(std::array::from_fn(|at| {
            let (product, field) = (own[at] * other[at], &FIELDS[at]);
            let [least, most] =
                [*field.range().start(), *field.range().end()].map(|steps| field.value_f32(steps));
            if product.is_nan() { 1.0 } else { product.within(least, most) }
        }))
    }
}

/// An upgrade or a handicap for one vehicle or character. The multipliers are those of [`Scales`], to 1/256.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Tuning {
    /// From 0 to 4.
    pub power: f32,
    /// From 1/64 to 4.
    pub grip: f32,
    /// From 0 to 16.
    pub drag: f32,
    /// From 0 to 2.
    pub steering: f32,
    /// From 0 to 4.
    pub braking: f32,
    /// Mass that is spread through a vehicle's body, up to 1,000 tonnes. Its springs stay as they are.
    pub ballast_kg: f32,
}

impl Default for Tuning {
    fn default() -> Self {
        Self::read(&NEUTRAL)
    }
}

impl Tuning {
    /// The path of the field that holds the share of its drag and downforce that a vehicle is spared, from 0 to 1.
    pub const SLIPSTREAM: &str = "tuning.slipstream";
    /// The path of the field that is 1 while the entity is [held](crate::model::TickContext::is_held).
    pub const HELD: &str = "tuning.held";

    /// Each of its values, after the [path](crate::Kind::path_of) of the field that holds it, such as `tuning.grip`.
    pub fn fields(&self) -> [(&'static str, f64); 6] {
        let values = [self.power, self.grip, self.drag, self.steering, self.braking, self.ballast_kg];
        std::array::from_fn(|at| (FIELDS[at].name(), values[at].into()))
    }

    pub(crate) fn read(values: &Values) -> Self {
        let [power, grip, drag, steering, braking, ballast_kg] = std::array::from_fn(|at| value(values, at));
        Self { power, grip, drag, steering, braking, ballast_kg }
    }
}

/// No custom model's field can have a dot in its name, so none can clash with these.
pub(crate) const FIELDS: [Field; 9] = [
    Field::real("tuning.power", "", 8, 0.0, 4.0),
    Field::real("tuning.grip", "", 8, 1.0 / 64.0, 4.0),
    Field::real("tuning.drag", "", 8, 0.0, 16.0),
    Field::real("tuning.steering", "", 8, 0.0, 2.0),
    Field::real("tuning.braking", "", 8, 0.0, 4.0),
    Field::real("tuning.ballast", "kg", 4, 0.0, 1e6),
    Field::real(Tuning::SLIPSTREAM, "", 6, 0.0, 1.0),
    Field::whole(Tuning::HELD, "", 0, 1),
    Field::real("tuning.occupants", "kg", 4, 0.0, 1e6),
];
const BALLAST: usize = 5;
const SLIPSTREAM: usize = 6;
const HELD: usize = 7;
pub(crate) const OCCUPANTS: usize = 8;

pub(crate) type Values = [i64; FIELDS.len()];
pub(crate) const NEUTRAL: Values = [256, 256, 256, 256, 256, 0, 0, 0, 0];

fn value(values: &Values, at: usize) -> f32 {
    FIELDS[at].value_f32(values[at])
}

/// What those fields do in a tick.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tuned {
    pub scales: Scales,
    pub slipstream: f32,
    pub is_held: bool,
    pub extra_mass: f32,
}

impl Tuned {
    pub fn read(values: &Values) -> Self {
        let slipstream = value(values, SLIPSTREAM);
        let mut scales = Scales::from_array(std::array::from_fn(|at| value(values, at)));
        scales.drag *= 1.0 - slipstream;
        let extra_mass = value(values, BALLAST) + value(values, OCCUPANTS);
        Self { scales, slipstream, is_held: values[HELD] != 0, extra_mass }
    }
}
