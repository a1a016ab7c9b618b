//! What names a connection, and the secrets by which a player joins and returns.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Names one connection. The transport chooses it, and may reuse it once that connection has closed.
/// It should choose below 2^63: the rest are for the server's own use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClientId(pub u64);

impl ClientId {
    /// For the player at a listen server. The transports here count up from 0, so they never reach it.
    /// More clients in the server's process count down from it, and are shown as `local-0`, `local-1` and so on.
    pub const LOCAL: Self = Self(u64::MAX);
    /// Players who are away count up from here.
    pub(crate) const FIRST_AWAY: Self = Self(1 << 63);
}

impl fmt::Display for ClientId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match u32::try_from(Self::LOCAL.0 - self.0) {
            Ok(number) => write!(f, "local-{number}"),
            Err(_) => match self.0.checked_sub(Self::FIRST_AWAY.0) {
                Some(number) => write!(f, "away-{number}"),
                None => self.0.fmt(f),
            },
        }
    }
}

/// A client's secret, by which a server knows it again and gives it its seat back.
///
/// Make one from a secure source of randomness, for one server, and use it for each reconnection there.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatKey(pub [u8; 16]);

impl fmt::Debug for SeatKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SeatKey(..)")
    }
}

/// What a game's backend gives a player to join with. It derefs to its text, which `Debug` leaves out.
#[derive(Clone, PartialEq, Eq)]
pub struct JoinToken(String);

impl From<String> for JoinToken {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&str> for JoinToken {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl std::ops::Deref for JoinToken {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for JoinToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JoinToken(..)")
    }
}
