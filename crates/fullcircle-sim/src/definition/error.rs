//! Why a definition is refused.

use std::fmt::Display;

/// A definition or level that cannot work: which field, what is wrong, and what would do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {problem}")]
#[non_exhaustive]
pub struct DefError {
    /// The path to the field, such as `axles.1.spring_n_m`. Lists count from 0.
    pub field: String,
    /// What is wrong, and the values that are allowed.
    pub problem: String,
}

impl DefError {
    /// Passes a setting that is within a range, and refuses any other by name.
    pub fn unless_within<T: PartialOrd + std::fmt::Display + Copy>(
        setting: &str,
        value: T,
        range: std::ops::RangeInclusive<T>,
    ) -> Result<T, Self> {
        crate::check::in_range(setting, value, range).map(|()| value)
    }

    /// An error at a field, such as one of a custom model's settings.
    pub fn new(field: impl Display, problem: impl Display) -> Self {
        Self { field: field.to_string(), problem: problem.to_string() }
    }
}
