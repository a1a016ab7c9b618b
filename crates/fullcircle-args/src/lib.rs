//! The flags that the `fullcircle` command and the game share, and what both do with them.
//!
//! Only those two programs should use this crate. Its API changes with theirs.
#![allow(missing_docs)]
#![doc(hidden)]

mod failure;
mod link;
mod watch;
mod world;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::str::FromStr;

pub use failure::Failure;
use fullcircle::sim::{DefError, Threads};
use fullcircle_quic::{Identity, QuicError};
pub use link::LinkArgs;
pub use watch::{Stamp, Watch, stamp};
pub use world::{ReachArgs, WorldArgs, preset_names, vehicle};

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

pub fn seconds(text: &str) -> Result<f64, String> {
    between(0.1, 1e8)(text)
}

pub fn threads(text: &str) -> Result<Threads, String> {
    Threads::new(between(1, 256)(text)?).map_err(|error| error.to_string())
}

/// The threads that were asked for, or else one for each core.
pub fn or_all_cores(asked: Option<Threads>) -> Result<Threads, DefError> {
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(256));
    asked.map_or_else(|| Threads::new(cores), Ok)
}

/// How `serve` starts its reason for a kick, and for a ban. The game does not join again by itself after either.
pub const KICKED: &str = "you were kicked";
pub const BANNED: &str = "you are banned from this server";

/// From this file, or else from the usual one.
pub fn identity(file: Option<PathBuf>) -> Result<Identity, QuicError> {
    let usual = || dirs::data_local_dir().unwrap_or_default().join("fullcircle").join("identity.pem");
    Identity::load_or_create(&file.unwrap_or_else(usual))
}

/// A server must outlive whatever reads its log.
pub fn log(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}
