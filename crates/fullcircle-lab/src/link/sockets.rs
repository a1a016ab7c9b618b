//! Wires that are real QUIC connections through the relay, on the real clock.

use std::net::Ipv4Addr;
use std::time::Duration;

use fullcircle::{ClientId, Packet};
use fullcircle_quic::{ClientSocket, Identity, Network, ServerSocket, Trust};

use super::{Link, Relay, Wires};
use crate::LabError;

pub(super) struct SocketWires {
    server: ServerSocket,
    clients: Vec<ClientSocket>,
    relay: Relay,
    network: Network,
}

impl SocketWires {
    pub fn new(link: Link, seed: u64) -> Result<Self, LabError> {
        let (identity, network) = (Identity::generate()?, Network::new()?);
        let server = network.listen((Ipv4Addr::LOCALHOST, 0).into(), &identity)?;
        Ok(Self {
            relay: Relay::start(server.address().port(), link, seed).map_err(LabError::Relay)?,
            server,
            clients: Vec::new(),
            network,
        })
    }
}

impl Wires for SocketWires {
    fn now(&self) -> Duration {
        self.network.now()
    }

    fn wait_until(&mut self, time: Duration) {
        self.network.sleep_until(time);
    }

    fn set_link(&mut self, link: &Link) {
        self.relay.set_link(link.clone());
    }

    fn connect(&mut self) -> Result<(), LabError> {
        self.clients.push(self.network.connect(self.relay.address(), Trust::Loopback)?);
        Ok(())
    }

    fn send_up(&mut self, player: usize, packet: Packet) {
        self.clients[player].send(packet);
    }

    fn send_down(&mut self, client: ClientId, packet: Packet) {
        self.server.send(client, packet);
    }

    fn receive_up(&mut self, handle: &mut dyn FnMut(ClientId, Packet, Duration)) {
        self.server.receive(handle);
    }

    fn receive_down(&mut self, player: usize) -> Option<(Packet, Duration)> {
        self.clients[player].receive()
    }

    fn wire_bytes(&mut self, player: usize, client: ClientId) -> [u64; 2] {
        [self.clients[player].traffic(), self.server.traffic_of(client)].map(|traffic| traffic.sent.bytes)
    }
}
