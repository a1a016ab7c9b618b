//! Our QUIC sockets, on Bevy's clock.

use std::net::SocketAddr;
use std::time::Duration;

use fullcircle::{ClientId, Packet};
use fullcircle_quic::{ClientSocket, Identity, Network, QuicError, ServerSocket, Trust};

use crate::{Listener, Transport};

/// A connection to a server over QUIC. The types that it takes are in the `fullcircle-quic` crate.
///
/// ```
/// # use bevy::prelude::*;
/// # use fullcircle::ClientConfig;
/// # use fullcircle_bevy::{GameClient, QuicTransport};
/// use fullcircle_quic::JoinAddress;
///
/// fn join(mut commands: Commands, time: Res<Time<Real>>) -> Result {
///     let server: JoinAddress = "127.0.0.1:7777".parse()?;
///     let transport = QuicTransport::connect(server.address, server.trust)?;
///     commands.insert_resource(GameClient::new(ClientConfig::default(), transport, time.elapsed()));
///     Ok(())
/// }
/// ```
pub struct QuicTransport {
    socket: ClientSocket,
    network: Network,
}

/// A server's QUIC socket.
///
/// ```
/// # use bevy::prelude::*;
/// # use fullcircle_bevy::{GameServer, QuicListener};
/// use fullcircle_quic::{Identity, JoinAddress};
///
/// fn host(mut server: ResMut<GameServer>) -> Result {
///     let identity = Identity::generate()?;
///     let listener = QuicListener::bind("0.0.0.0:7777".parse()?, &identity)?;
///     println!("join at {}", JoinAddress::of(listener.address(), &identity));
///     server.listen(listener);
///     Ok(())
/// }
/// ```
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
