//! The groups of flags that several commands share.

mod link;
mod world;

use std::fmt::Display;
use std::net::{SocketAddr, ToSocketAddrs};
use std::str::FromStr;

use fullcircle::sim::{DefError, Threads};
pub use link::LinkArgs;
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

pub fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text
        .to_socket_addrs()
        .map_err(|error| format!("{error}; give a host and a port, such as 127.0.0.1:7777"))?;
    // `localhost` names both families, and a server listens on IPv4 unless told otherwise.
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "that host has no address".into())
}
