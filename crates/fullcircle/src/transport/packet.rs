//! What passes between the netcode and a transport.

/// No datagram is longer than this, so none needs splitting on any real path.
pub const MAX_DATAGRAM_BYTES: usize = 1100;
/// No message is longer than this.
pub const MAX_MESSAGE_BYTES: usize = 17_000;

/// Starts the reason of a close that is a quit. The mark is in the reason because every transport carries that, while a
/// last message may be dropped with its connection.
const QUIT: &str = "the client left";

/// Something for a transport to carry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Packet {
    /// May be lost, repeated or reordered. Better dropped than delayed.
    Datagram(Vec<u8>),
    /// Must arrive whole, once and in order, and must not hold up datagrams.
    Message(Vec<u8>),
    /// The connection is over, for this reason. The other side shows the reason to its user.
    Close(String),
}

impl Packet {
    /// The [`Close`](Self::Close) of a player who leaves on purpose. The server frees their place at once, where after
    /// any other it keeps their seat for the [grace period](crate::ServerConfig::reconnect_grace).
    ///
    /// [`Client::disconnect`](crate::Client::disconnect) sends this. A transport may, when the game drops it.
    pub fn quit(reason: &str) -> Self {
        Self::Close(if reason.is_empty() { QUIT.into() } else { format!("{QUIT}: {reason}") })
    }

    /// If the reason of a close marks a quit, what the player gave as the reason.
    pub(crate) fn reason_for_quit(close: &str) -> Option<&str> {
        if close == QUIT { Some(close) } else { close.strip_prefix(QUIT)?.strip_prefix(": ") }
    }

    /// The number of bytes that it carries.
    pub fn size(&self) -> usize {
        match self {
            Self::Datagram(bytes) | Self::Message(bytes) => bytes.len(),
            Self::Close(reason) => reason.len(),
        }
    }
}
