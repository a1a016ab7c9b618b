//! One declared number of a state, and the visitor through which a model declares it.

use std::fmt;
use std::ops::RangeInclusive;

use crate::EntityId;
use crate::check::{Checked, require};
use crate::numeric::float::{Limit, nearest};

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
    is_paired: bool,
    pub(crate) role: Role,
    /// The part of a vehicle that it belongs to, by its place in the definition.
    pub(crate) owner: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// A repair makes it zero.
    Damage,
    /// Counts how often something has happened.
    Event,
    /// Half of the id of the entity that the event before it was last about.
    Subject,
    /// The zone that an event was last about.
    Zone,
    /// Counts the entities that it has made.
    Serial,
}

/// Something that happens at a moment, such as a shot. It is kept in the state as a count, so that players
/// see each one once, however often its tick is replayed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Event(u8);

impl Event {
    /// It happens in this tick. A watcher can tell up to 127 apart between two of its updates.
    pub fn emit(&mut self) {
        self.0 = self.0.wrapping_add(1);
    }
}

impl Field {
    /// A real number on a grid of `2^-fraction_bits`, with up to 30 such bits. When a tick ends, a value
    /// outside the range is clamped, and one that is not finite becomes the nearest to zero.
    pub const fn real(name: &'static str, unit: &'static str, fraction_bits: u8, min: f64, max: f64) -> Self {
        let steps_per_unit = 1_u64.unbounded_shl(fraction_bits as u32) as f64;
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
            is_paired: false,
            role: Role::Plain,
            owner: None,
        }
    }

    /// A whole number. A value outside the range is clamped.
    pub const fn whole(name: &'static str, unit: &'static str, min: i32, max: i32) -> Self {
        Self::real(name, unit, 0, min as f64, max as f64)
    }

    /// How damaged something is, from 0 to 1. Players see only the server's value, and a repair makes it zero.
    pub const fn damage(name: &'static str) -> Self {
        Self::real(name, "", 10, 0.0, 1.0).watched(0).shown_once_confirmed().repairable()
    }

    /// A repair makes it zero, or the nearest to that in its range.
    pub const fn repairable(self) -> Self {
        Self { role: Role::Damage, ..self }
    }

    pub(crate) const fn counter(name: &'static str, role: Role, bits: u32) -> Self {
        Self { role, ..Self::whole(name, "", 0, (1 << bits) - 1) }
    }

    pub(crate) const fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Refuses a user's field that cannot be held or sent.
    pub(crate) fn check(&self) -> Checked {
        let is_sound = (1.0..=f64::from(1 << 30)).contains(&self.steps_per_unit)
            && (-(1 << 40)..=self.max).contains(&self.min)
            && self.max <= 1 << 40
            && self.watched_shift.is_none_or(|shift| shift <= 40);
        let problem = "needs up to 30 fraction bits, a range from low to high within 2^40 steps of zero, and up \
                       to 40 bits left out for watchers";
        require(is_sound, "behaviour", format_args!("its field {:?} {problem}", self.name))?;
        require(
            !self.name.is_empty() && !self.name.contains(['.', '[']),
            "behaviour",
            "a field's name is empty, or has a . or a [",
        )
    }

    /// Names an entity. Read it in grid steps, since a float cannot hold every one.
    pub(crate) const fn identity(name: &'static str) -> Self {
        Self { max: 1 << 60, ..Self::whole(name, "", 0, 0) }
    }

    /// Zero, which names nothing, if the number is too large to hold.
    pub(crate) fn of_id(&self, number: u64) -> i64 {
        i64::try_from(number).ok().filter(|&number| number <= self.max).unwrap_or(0)
    }

    /// Makes it a signal: those who only watch get it too, without its lowest `shift` bits.
    pub const fn watched(self, shift: u8) -> Self {
        Self { watched_shift: Some(shift), ..self }
    }

    /// Predicted like any other, but players see only the server's value: a wreck must not come and go.
    pub const fn shown_once_confirmed(self) -> Self {
        Self { awaits_confirmation: true, ..self }
    }

    /// The same field for one of several like parts, such as a wheel: up to 256.
    pub const fn of_part(self, part: usize) -> Self {
        Self { part: Some(part as u8), ..self }
    }

    /// Like parts come in pairs, such as the wheels of an axle, and all but the nearest watchers get only the
    /// first one's value for both.
    pub const fn paired(self) -> Self {
        Self { is_paired: true, ..self }
    }

    /// Whether it was declared [`paired`](Self::paired).
    pub fn is_paired(&self) -> bool {
        self.is_paired
    }

    /// Whether it is the same field as another, for the next of their like parts, as `wheel_spin[1]` follows
    /// `wheel_spin[0]`. A codec can guess the one from the other.
    pub fn follows(&self, other: &Self) -> bool {
        other.part.is_some_and(|part| part.checked_add(1) == self.part)
            && *self == Self { part: self.part, ..*other }
    }

    /// What tells it from every other field of its kind.
    pub(crate) fn key(&self) -> (&'static str, Option<u8>, Option<u8>) {
        (self.name, self.part, self.owner)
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

    /// The nearest allowed number of grid steps, or the nearest to zero if the value is not finite.
    pub fn steps(&self, value: f64) -> i64 {
        self.round(if value.is_finite() { value } else { 0.0 })
    }

    #[inline]
    pub(crate) fn round(&self, value: f64) -> i64 {
        debug_assert!(value.is_finite(), "{self} became {value}");
        nearest(value * self.steps_per_unit).max(self.min).min(self.max)
    }

    /// As [`round`](Self::round), with no conversion to an integer, whose checks cost more than all the rest.
    #[inline]
    pub(crate) fn round_f32(&self, value: f32) -> i64 {
        /// Moves a tie away from zero. No other `f32` within a field's range is that near to one.
        const AWAY: f64 = 1.0 + 1.0 / (1_u64 << 45) as f64;
        /// A sum with this is rounded to a whole number, which is then in its low bits.
        const WHOLE: f64 = (3_u64 << 51) as f64;
        debug_assert!(value.is_finite(), "{self} became {value}");
        let steps = f64::from(if value.is_nan() { 0.0 } else { value }) * (self.steps_per_unit * AWAY);
        (steps.within(self.min as f64, self.max as f64) + WHOLE).to_bits() as i64 - WHOLE.to_bits() as i64
    }

    /// As [`value`](Self::value). A step is a power of two, so this is rounded only once too.
    #[inline]
    pub(crate) fn value_f32(&self, steps: i64) -> f32 {
        steps as f32 * self.step() as f32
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
pub trait Fields {
    /// Visits a field made by [`Field::real`] or [`Field::damage`].
    fn real(&mut self, field: Field, value: &mut f32);

    /// Visits a field made by [`Field::whole`], or a real one as its number of grid steps.
    fn whole(&mut self, field: Field, value: &mut i32);

    /// Visits a yes or no, which watchers get too.
    #[inline]
    fn flag(&mut self, name: &'static str, value: &mut bool) {
        let mut bit = i32::from(*value);
        self.whole(Field::whole(name, "", 0, 1).watched(0), &mut bit);
        *value = bit != 0;
    }

    /// Visits an event.
    #[inline]
    fn event(&mut self, name: &'static str, event: &mut Event) {
        let mut count = i32::from(event.0);
        self.whole(Field::counter(name, Role::Event, 8).watched(0), &mut count);
        event.0 = count as u8;
    }

    /// Visits an event, and the entity that it was last about, each by its name. That entity is the event's
    /// [`other`](crate::Emitted::other). A client that predicted another withdraws its event, and emits the true one.
    #[inline]
    fn event_about(&mut self, names: [&'static str; 2], event: &mut Event, other: &mut Option<EntityId>) {
        self.event(names[0], event);
        let number = other.map_or(0, |id| Field::identity("").of_id(id.0.saturating_add(1)));
        *other = subject([0, 1].map(|half| {
            let mut bits = (number >> (SUBJECT_BITS * half) & ((1 << SUBJECT_BITS) - 1)) as i32;
            self.whole(
                Field::counter(names[1], Role::Subject, SUBJECT_BITS).watched(0).of_part(half as usize),
                &mut bits,
            );
            i64::from(bits)
        }));
    }
}

/// A visitor's numbers are too small for an id, so an event's subject is kept as two halves of its id plus 1.
const SUBJECT_BITS: u32 = 30;

pub(crate) fn subject([low, high]: [i64; 2]) -> Option<EntityId> {
    u64::try_from((high << SUBJECT_BITS | low) - 1).ok().map(EntityId)
}

/// Lists each field with its value.
pub(crate) struct Declare(pub Vec<(Field, i64)>);

impl Fields for Declare {
    fn real(&mut self, field: Field, value: &mut f32) {
        self.0.push((field, field.steps(f64::from(*value))));
    }

    fn whole(&mut self, field: Field, value: &mut i32) {
        self.0.push((field, i64::from(*value).max(field.min).min(field.max)));
    }
}

pub(crate) struct Load<'a>(pub std::slice::Iter<'a, i64>);

impl Fields for Load<'_> {
    #[inline]
    fn real(&mut self, field: Field, value: &mut f32) {
        *value = self.0.next().map_or(0.0, |&steps| field.value_f32(steps));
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
            *slot = field.round_f32(*value);
        }
    }

    #[inline]
    fn whole(&mut self, field: Field, value: &mut i32) {
        if let Some(slot) = self.0.next() {
            *slot = i64::from(*value).clamp(field.min, field.max);
        }
    }
}

/// Stores by the fields that were declared, whatever the model now visits.
pub(crate) struct GuardedStore<'a>(
    pub std::iter::Zip<std::slice::Iter<'a, Field>, std::slice::IterMut<'a, i64>>,
);

impl Fields for GuardedStore<'_> {
    fn real(&mut self, _: Field, value: &mut f32) {
        if let Some((field, slot)) = self.0.next() {
            *slot = field.steps(f64::from(*value));
        }
    }

    fn whole(&mut self, _: Field, value: &mut i32) {
        if let Some((field, slot)) = self.0.next() {
            *slot = i64::from(*value).clamp(field.min, field.max);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn single_precision_is_rounded_and_read_as_double_is() {
        let mut random = fastrand::Rng::with_seed(5);
        for (bits, most) in [(0, 1e12), (10, 3.0), (20, 1.0), (30, 1024.0)] {
            let field = Field::real("", "", bits, -most, most);
            for _ in 0..5000 {
                let steps = random.i64(-(1 << 41)..1 << 41) >> random.u32(..42);
                let tie = ((steps as f64 + 0.5) * field.step()) as f32;
                for value in [tie.next_down(), tie, tie.next_up(), f32::MAX.copysign(tie)] {
                    assert_eq!(field.round_f32(value), field.round(value.into()), "{value} on {bits} bits");
                }
                assert_eq!(field.value_f32(steps), field.value(steps) as f32);
            }
        }
    }
}
