//! Checking the plain numbers that a caller gives.

use std::time::Duration;

use crate::error::{Failure, Outcome};

pub fn finite(value: f32, name: &str) -> Outcome<f32> {
    if value.is_finite() { Ok(value) } else { Err(Failure::argument(format_args!("`{name}` is {value}"))) }
}

/// In a config, a member that is zero leaves the default.
pub fn unless_zero<T: Default + PartialEq>(setting: &mut T, given: T) {
    if given != T::default() {
        *setting = given;
    }
}

pub fn distance(metres: f32, name: &str) -> Outcome<f64> {
    match finite(metres, name)? >= 0.0 {
        true => Ok(metres.into()),
        false => Err(Failure::argument(format_args!("`{name}` is negative"))),
    }
}

pub fn time(seconds: f64, name: &str) -> Outcome<Duration> {
    match (0.0..=1e10).contains(&seconds) {
        true => Ok(Duration::from_secs_f64(seconds.abs())),
        false => Err(Failure::argument(format_args!("`{name}` is {seconds}; give 0 to 1e10 seconds"))),
    }
}
