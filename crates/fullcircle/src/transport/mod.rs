//! What carries packets between a client and its server.
//!
//! The netcode has no sockets: it takes and gives [`Packet`]s. Implement [`Transport`] and [`Listener`] to carry them
//! over a network of your own. To see how a game plays on a poor connection, pass them through a [`BadLink`].

mod bad_link;
mod identity;
mod packet;
mod token_bucket;

use std::time::Duration;

pub use bad_link::{BadLink, Direction, Lane, Link, LinkWith, Trace};
pub use identity::{ClientId, JoinToken, SeatKey};
pub use packet::{MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES, Packet};
pub use token_bucket::Bucket;

/// A client's way to its server. Times are on the caller's clock. No call may block.
pub trait Transport: Send + Sync + 'static {
    /// Sends a packet.
    fn send(&mut self, packet: Packet, now: Duration);

    /// The next packet, and when it reached this machine. It is called in every frame, until it gives `None`.
    fn receive(&mut self, now: Duration) -> Option<(Packet, Duration)>;
}

/// A server's way to its clients, with times as for a [`Transport`]. No call may block.
pub trait Listener: Send + Sync + 'static {
    /// Sends a packet to one of its own clients.
    fn send(&mut self, client: ClientId, packet: Packet, now: Duration);

    /// Hands over each packet that has come, and when it reached this machine. Ids must be below 2^63.
    fn receive(&mut self, now: Duration, handle: &mut dyn FnMut(ClientId, Packet, Duration));
}

impl Transport for Box<dyn Transport> {
    fn send(&mut self, packet: Packet, now: Duration) {
        self.as_mut().send(packet, now);
    }

    fn receive(&mut self, now: Duration) -> Option<(Packet, Duration)> {
        self.as_mut().receive(now)
    }
}

impl Listener for Box<dyn Listener> {
    fn send(&mut self, client: ClientId, packet: Packet, now: Duration) {
        self.as_mut().send(client, packet, now);
    }

    fn receive(&mut self, now: Duration, handle: &mut dyn FnMut(ClientId, Packet, Duration)) {
        self.as_mut().receive(now, handle);
    }
}
