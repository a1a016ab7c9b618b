//! What carries packets for the plugins.

use std::time::Duration;

use fullcircle::{ClientId, Packet};

/// A client's way to its server. Times are `Time<Real>::elapsed`. No call may block.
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
