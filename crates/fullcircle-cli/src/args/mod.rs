//! Flags that several commands take, and that a game's own program can take too.

mod link;
mod world;

use std::fmt::Display;
use std::str::FromStr;

use fullcircle::sim::Threads;
pub use link::LinkArgs;
pub use world::{ReachArgs, WorldArgs};

/// Parses a flag's number. NaN is outside every range.
pub fn between<T>(min: T, max: T) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr + PartialOrd + Display + Copy,
{
    move |text| {
        let number = text.trim().parse().ok().filter(|number| (min..=max).contains(number));
        number.ok_or_else(|| format!("give a number from {min} to {max}"))
    }
}

pub(crate) fn seconds(text: &str) -> Result<f64, String> {
    between(0.1, 1e8)(text)
}

pub(crate) fn threads(text: &str) -> Result<Threads, String> {
    Threads::new(between(1, 256)(text)?).map_err(|error| error.to_string())
}
