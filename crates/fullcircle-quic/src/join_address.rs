//! The text that a server gives its players: where it is, and how to know it.

use std::fmt;
use std::io::ErrorKind;
use std::net::{SocketAddr, ToSocketAddrs};
use std::str::FromStr;

use crate::{Identity, QuicError, Trust};

/// Looks up `HOST:PORT`, which may block.
pub fn resolve(text: &str) -> Result<SocketAddr, QuicError> {
    let found = text.to_socket_addrs().map_err(QuicError::BadAddress)?;
    // `localhost` names both families, and a server listens on IPv4 unless told otherwise.
    found.min_by_key(SocketAddr::is_ipv6).ok_or(QuicError::BadAddress(ErrorKind::NotFound.into()))
}

/// What [`Network::connect`](crate::Network::connect) needs, as text. Parsing it [looks up](resolve) the host.
///
/// | Text | Trusts |
/// |---|---|
/// | `HOST:PORT#FINGERPRINT` | That certificate |
/// | `HOST:PORT#ca`, or a name of another machine with nothing after it | An authority |
/// | Any other `HOST:PORT` | Only this machine |
///
/// ```
/// use fullcircle_quic::{Identity, JoinAddress, Trust};
///
/// let identity = Identity::generate()?;
/// let text = JoinAddress::of("127.0.0.1:7777".parse()?, &identity).to_string();
/// assert_eq!(text.parse::<JoinAddress>()?.trust, Trust::Fingerprint(identity.fingerprint()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JoinAddress {
    /// Where the server is.
    pub address: SocketAddr,
    /// How to know it.
    pub trust: Trust,
}

impl JoinAddress {
    /// That of a server. If it listens on every address, this prints with the word `HOST` to fill in.
    pub fn of(address: SocketAddr, identity: &Identity) -> Self {
        Self { address, trust: Trust::Fingerprint(identity.fingerprint()) }
    }
}

impl FromStr for JoinAddress {
    type Err = QuicError;

    fn from_str(text: &str) -> Result<Self, QuicError> {
        let (place, proof) = text.split_once('#').map_or((text, None), |(place, proof)| (place, Some(proof)));
        let (address, host) = (resolve(place)?, place.rsplit_once(':').map_or(place, |(host, _)| host));
        let trust = match proof {
            None if address.ip().is_loopback() || place.parse::<SocketAddr>().is_ok() => Trust::Loopback,
            None | Some("ca") => {
                Trust::Authority { host: host.trim_matches(['[', ']']).into(), roots_pem: None }
            }
            Some(digits) => Trust::Fingerprint(digits.parse()?),
        };
        Ok(Self { address, trust })
    }
}

impl fmt::Display for JoinAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (address, port) = (self.address, self.address.port());
        match &self.trust {
            Trust::Loopback => write!(f, "{address}"),
            Trust::Fingerprint(digits) if address.ip().is_unspecified() => write!(f, "HOST:{port}#{digits}"),
            Trust::Fingerprint(digits) => write!(f, "{address}#{digits}"),
            Trust::Authority { host, .. } if host.contains(':') => write!(f, "[{host}]:{port}#ca"),
            Trust::Authority { host, .. } => write!(f, "{host}:{port}#ca"),
        }
    }
}
