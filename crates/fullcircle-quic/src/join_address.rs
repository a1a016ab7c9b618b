//! The text that a server gives its players: where it is, and how to know it.

use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};
use std::str::FromStr;

use crate::dial::MAX_ADDRESSES;
use crate::{Identity, QuicError, Trust};

/// Looks up `HOST:PORT`, which may block. Of several addresses it gives the first of IPv4, if there is one.
pub fn resolve(text: &str) -> Result<SocketAddr, QuicError> {
    resolve_all(text).map(|(first, _)| first)
}

/// The first address, and the others.
fn resolve_all(text: &str) -> Result<(SocketAddr, Vec<SocketAddr>), QuicError> {
    let found = interleave(text.to_socket_addrs().map_err(QuicError::BadAddress)?);
    found.split_first().map(|(&first, others)| (first, others.into())).ok_or_else(QuicError::no_address)
}

/// The two families take turns, so that one which does not work costs little.
fn interleave(addresses: impl Iterator<Item = SocketAddr>) -> Vec<SocketAddr> {
    let mut families = [Vec::new(), Vec::new()];
    for address in addresses {
        // IPv4 is first, since a server listens on it unless told otherwise.
        let family = &mut families[usize::from(address.is_ipv6())];
        family.extend((!family.contains(&address)).then_some(address));
    }
    let turns =
        (0..MAX_ADDRESSES).flat_map(|turn| families.iter().filter_map(move |family| family.get(turn)));
    turns.copied().take(MAX_ADDRESSES).collect()
}

/// What [`Network::join`](crate::Network::join) needs, as text. Parsing it looks up the host, which may block.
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
    /// Where the server is. If its name has several [addresses](Self::addresses), this is the first.
    pub address: SocketAddr,
    /// How to know it.
    pub trust: Trust,
    others: Vec<SocketAddr>,
}

impl JoinAddress {
    /// That of a server. If it listens on every address, this prints with the word `HOST` to fill in.
    pub fn of(address: SocketAddr, identity: &Identity) -> Self {
        Self { address, trust: Trust::Fingerprint(identity.fingerprint()), others: Vec::new() }
    }

    /// All of the server's addresses, up to 16, in the order in which to try them.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        [&[self.address], &self.others[..]].concat()
    }
}

impl FromStr for JoinAddress {
    type Err = QuicError;

    fn from_str(text: &str) -> Result<Self, QuicError> {
        let (place, proof) = text.split_once('#').map_or((text, None), |(place, proof)| (place, Some(proof)));
        let (address, others) = resolve_all(place)?;
        let host = place.rsplit_once(':').map_or(place, |(host, _)| host);
        let trust = match proof {
            None if address.ip().is_loopback() || place.parse::<SocketAddr>().is_ok() => Trust::Loopback,
            None | Some("ca") => {
                Trust::Authority { host: host.trim_matches(['[', ']']).into(), roots_pem: None }
            }
            Some(digits) => Trust::Fingerprint(digits.parse()?),
        };
        Ok(Self { address, trust, others })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_address_is_kept_once_and_the_families_take_turns() {
        let found = ["[::1]:7", "[::2]:7", "[::1]:7", "[::3]:7", "127.0.0.2:7", "127.0.0.1:7"];
        let ordered = interleave(found.iter().map(|address| address.parse().unwrap()));
        let ordered = Vec::from_iter(ordered.iter().map(SocketAddr::to_string));
        assert_eq!(ordered, ["127.0.0.2:7", "[::1]:7", "127.0.0.1:7", "[::2]:7", "[::3]:7"]);
    }
}
