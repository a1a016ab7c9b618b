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
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::str::FromStr;

pub use failure::Failure;
use fullcircle::sim::{DefError, Threads};
use fullcircle_quic::{Fingerprint, Identity, QuicError, Trust};
pub use link::LinkArgs;
pub use watch::Watch;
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

/// What follows a `#` is a fingerprint, or `ca`. A host's name alone is checked by an authority, unless it is this machine's.
pub fn join_address(text: &str) -> Result<(SocketAddr, Trust), String> {
    let (place, proof) = text.split_once('#').map_or((text, None), |(place, proof)| (place, Some(proof)));
    let (found, host) = (address(place)?, place.rsplit_once(':').map_or(place, |(host, _)| host));
    let authority = Trust::Authority { host: host.trim_matches(['[', ']']).into(), roots_pem: None };
    let trust = match proof {
        None if found.ip().is_loopback() || place.parse::<SocketAddr>().is_ok() => Trust::Loopback,
        None | Some("ca") => authority,
        Some(digits) => Trust::Fingerprint(digits.parse().map_err(|error: QuicError| error.to_string())?),
    };
    Ok((found, trust))
}

/// How `serve` starts its reason for a kick, and for a ban. The game does not join again by itself after either.
pub const KICKED: &str = "you were kicked";
pub const BANNED: &str = "you are banned from this server";

/// What [`join_address`] reads, as a server can give it.
pub fn address_to_join(address: SocketAddr, fingerprint: Fingerprint) -> String {
    match address.ip().is_unspecified() {
        true => format!("HOST:{}#{fingerprint}", address.port()),
        false => format!("{address}#{fingerprint}"),
    }
}

/// From this file, or else from the usual one.
pub fn identity(file: Option<PathBuf>) -> Result<Identity, QuicError> {
    let usual = || dirs::data_local_dir().unwrap_or_default().join("fullcircle").join("identity.pem");
    Identity::load_or_create(&file.unwrap_or_else(usual))
}

/// A server must outlive whatever reads its log.
pub fn log(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}
