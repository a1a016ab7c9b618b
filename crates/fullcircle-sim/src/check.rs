//! Refusing definitions that cannot work.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::{DefError, Vec3};

pub(crate) type Checked<T = ()> = Result<T, DefError>;

/// Puts an error's field under its parent's.
pub(crate) trait Under {
    fn under(self, parent: impl Display) -> Self;

    fn under_item(self, list: &str, index: usize) -> Self
    where
        Self: Sized,
    {
        self.under(format_args!("{list}.{index}"))
    }
}

impl<T> Under for Checked<T> {
    fn under(self, parent: impl Display) -> Self {
        self.map_err(|error| DefError::new(format_args!("{parent}.{}", error.field), error.problem))
    }
}

/// NaN is outside every range.
pub(crate) fn in_range<T: PartialOrd + Display>(field: &str, value: T, range: RangeInclusive<T>) -> Checked {
    if range.contains(&value) {
        return Ok(());
    }
    let (min, max) = range.into_inner();
    Err(DefError::new(field, format_args!("{value} is out of range; use {min} to {max}")))
}

pub(crate) fn all_in_range<T>(field: &str, values: &[T], range: RangeInclusive<T>) -> Checked
where
    T: PartialOrd + Display + Copy,
{
    values.iter().try_for_each(|&value| in_range(field, value, range.clone()))
}

pub(crate) fn count_in_range(field: &str, count: usize, range: RangeInclusive<usize>) -> Checked {
    let (min, max) = (range.start(), range.end());
    require(range.contains(&count), field, format_args!("has {count} entries; give {min} to {max}"))
}

pub(crate) fn require(holds: bool, field: &str, problem: impl Display) -> Checked {
    if holds { Ok(()) } else { Err(DefError::new(field, problem)) }
}

/// Names are shown to people, so they are short and hold no control characters.
pub(crate) fn name(field: &str, name: &str) -> Checked {
    let printable = (1..=128).contains(&name.len()) && !name.chars().any(char::is_control);
    require(printable, field, "use 1 to 128 bytes of printable text")
}

/// A place in a body, in metres.
pub(crate) fn place(field: &str, place: [f32; 3]) -> Checked<Vec3> {
    all_in_range(field, &place, -500.0..=500.0).map(|()| place.into())
}
