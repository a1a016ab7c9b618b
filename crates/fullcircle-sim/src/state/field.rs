//! One declared number of a state, and the visitor through which a model declares it.

use std::fmt;
use std::ops::RangeInclusive;

use crate::float::nearest;

/// One number of a state: its name, unit, grid and range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    name: &'static str,
    part: Option<u8>,
    unit: &'static str,
    steps_per_unit: f64,
    min: i64,
    max: i64,
    watched_shift: Option<u8>,
    pub(super) awaits_confirmation: bool,
}

impl Field {
    /// A real number on a grid of `2^-fraction_bits`.
    pub(crate) const fn real(
        name: &'static str,
        unit: &'static str,
        fraction_bits: u8,
        min: f64,
        max: f64,
    ) -> Self {
        let steps_per_unit = (1_u64 << fraction_bits) as f64;
        let (min, max) = ((min * steps_per_unit) as i64, (max * steps_per_unit) as i64);
        Self {
            name,
            part: None,
            unit,
            steps_per_unit,
            min,
            max,
            watched_shift: None,
            awaits_confirmation: false,
        }
    }

    pub(crate) const fn whole(name: &'static str, unit: &'static str, min: i32, max: i32) -> Self {
        Self::real(name, unit, 0, min as f64, max as f64)
    }

    /// Names an entity. Read it in grid steps, since a float cannot hold every one.
    pub(crate) const fn identity(name: &'static str) -> Self {
        Self { max: 1 << 60, ..Self::whole(name, "", 0, 0) }
    }

    /// Zero, which names nothing, if the number is too large to hold.
    pub(crate) fn of_id(&self, number: u64) -> i64 {
        i64::try_from(number).ok().filter(|&number| number <= self.max).unwrap_or(0)
    }

    /// Also sent to those who only watch, without its lowest `shift` bits.
    pub(crate) const fn watched(self, shift: u8) -> Self {
        Self { watched_shift: Some(shift), ..self }
    }

    /// Predicted like any other, but players see only the server's value: a wreck must not come and go.
    pub(crate) const fn shown_once_confirmed(self) -> Self {
        Self { awaits_confirmation: true, ..self }
    }

    /// The same field for one of several like parts, such as a wheel.
    pub(crate) const fn of_part(self, part: usize) -> Self {
        Self { part: Some(part as u8), ..self }
    }

    /// The name, shared by like parts.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Which of several like parts this belongs to.
    pub fn part(&self) -> Option<usize> {
        self.part.map(usize::from)
    }

    /// The unit, or nothing for a plain number.
    pub fn unit(&self) -> &'static str {
        self.unit
    }

    /// The size of one grid step, in the field's unit.
    pub fn step(&self) -> f64 {
        1.0 / self.steps_per_unit
    }

    /// The values allowed, in grid steps.
    pub fn range(&self) -> RangeInclusive<i64> {
        self.min..=self.max
    }

    /// How many low bits a watcher goes without, or `None` if watchers never get this field.
    pub fn watched_shift(&self) -> Option<u8> {
        self.watched_shift
    }

    /// The nearest allowed number of grid steps.
    #[inline]
    pub fn round(&self, value: f64) -> i64 {
        debug_assert!(value.is_finite(), "{self} became {value}");
        nearest(value * self.steps_per_unit).clamp(self.min, self.max)
    }

    /// A number of grid steps in the field's unit.
    #[inline]
    pub fn value(&self, steps: i64) -> f64 {
        steps as f64 * self.step()
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.part {
            Some(part) => write!(f, "{}[{part}]", self.name),
            None => f.write_str(self.name),
        }
    }
}

/// A model walks its fields in one function. That walk declares, loads and stores them, so no field
/// can be left out of one of the three.
pub(crate) trait Fields {
    fn real(&mut self, field: Field, value: &mut f32);
    fn whole(&mut self, field: Field, value: &mut i32);
}

impl Fields for Vec<(Field, i64)> {
    fn real(&mut self, field: Field, value: &mut f32) {
        self.push((field, field.round(f64::from(*value))));
    }

    fn whole(&mut self, field: Field, value: &mut i32) {
        self.push((field, i64::from(*value)));
    }
}

pub(crate) struct Load<'a>(pub std::slice::Iter<'a, i64>);

impl Fields for Load<'_> {
    #[inline]
    fn real(&mut self, field: Field, value: &mut f32) {
        *value = self.0.next().map_or(0.0, |&steps| field.value(steps) as f32);
    }

    #[inline]
    fn whole(&mut self, _: Field, value: &mut i32) {
        *value = self.0.next().map_or(0, |&steps| steps as i32);
    }
}

pub(crate) struct Store<'a>(pub std::slice::IterMut<'a, i64>);

impl Fields for Store<'_> {
    #[inline]
    fn real(&mut self, field: Field, value: &mut f32) {
        if let Some(slot) = self.0.next() {
            *slot = field.round(f64::from(*value));
        }
    }

    #[inline]
    fn whole(&mut self, field: Field, value: &mut i32) {
        if let Some(slot) = self.0.next() {
            *slot = i64::from(*value).clamp(field.min, field.max);
        }
    }
}
