//! Our QUIC sockets, on Bevy's clock.

use std::net::SocketAddr;
use std::time::Duration;

use fullcircle::{ClientId, Packet};
use fullcircle_quic::{ClientSocket, Identity, Network, QuicError, ServerSocket, Trust};

use crate::{Listener, Transport};

/// A connection to a server over QUIC.
pub struct QuicTransport {
    socket: ClientSocket,
    network: Network,
}

/// A server's QUIC socket.
pub struct QuicListener {
    socket: ServerSocket,
    network: Network,
}

/// A time on the network's clock, as one on the clock that says `now`.
fn translate(network: &Network, time: Duration, now: Duration) -> Duration {
    now.saturating_sub(network.now().saturating_sub(time))
}

impl QuicTransport {
    /// Starts to connect. If nobody answers, the client is told so within 10 s.
    pub fn connect(server: SocketAddr, trust: Trust) -> Result<Self, QuicError> {
        let network = Network::new()?;
        Ok(Self { socket: network.connect(server, trust)?, network })
    }
}

impl Transport for QuicTransport {
    fn send(&mut self, packet: Packet, _: Duration) {
        self.socket.send(packet);
    }

    fn receive(&mut self, now: Duration) -> Option<(Packet, Duration)> {
        self.socket.receive().map(|(packet, arrived)| (packet, translate(&self.network, arrived, now)))
    }
}

impl QuicListener {
    /// Opens the socket.
    pub fn bind(address: SocketAddr, identity: &Identity) -> Result<Self, QuicError> {
        let network = Network::new()?;
        Ok(Self { socket: network.listen(address, identity)?, network })
    }

    /// With the port that it was given, if it asked for any.
    pub fn address(&self) -> SocketAddr {
        self.socket.address()
    }
}

impl Listener for QuicListener {
    fn send(&mut self, client: ClientId, packet: Packet, _: Duration) {
        self.socket.send(client, packet);
    }

    fn receive(&mut self, now: Duration, handle: &mut dyn FnMut(ClientId, Packet, Duration)) {
        self.socket.receive(|client, packet, arrived| {
            handle(client, packet, translate(&self.network, arrived, now))
        });
    }
}
