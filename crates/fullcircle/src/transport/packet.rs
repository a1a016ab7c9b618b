//! What passes between the netcode and a transport.

/// No datagram is longer than this, so none needs splitting on any real path.
pub const MAX_DATAGRAM_BYTES: usize = 1100;
/// No message is longer than this.
pub const MAX_MESSAGE_BYTES: usize = 17_000;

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
    /// The number of bytes that it carries.
    pub fn size(&self) -> usize {
        match self {
            Self::Datagram(bytes) | Self::Message(bytes) => bytes.len(),
            Self::Close(reason) => reason.len(),
        }
    }
}
