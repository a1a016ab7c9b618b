//! A server's socket.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use fullcircle::{ClientId, Packet};
use quinn::{Endpoint, Incoming};
use tokio::sync::mpsc;

use crate::connection::{Peer, pair};
use crate::{Identity, Network, QuicError, Traffic, tuning};

/// The reason that clients are given when a server's socket is dropped.
pub const SERVER_STOPPED: &str = "the server stopped";

/// The most connections at once, in any state. The netcode's own limit is what players meet.
const MAX_CONNECTIONS: usize = 4096;
/// A connection that has said nothing after this long is dropped.
const GREETING_TIMEOUT: Duration = Duration::from_secs(20);

/// Every client's connection. Dropping it tells them, and may block for a moment to do so.
pub struct ServerSocket {
    peers: BTreeMap<ClientId, Peer>,
    accepted: mpsc::Receiver<Peer>,
    last_id: u64,
    /// Of the connections that have ended.
    past_traffic: Traffic,
    address: SocketAddr,
    endpoint: Endpoint,
    network: Network,
}

impl ServerSocket {
    pub(crate) fn open(
        network: Network,
        address: SocketAddr,
        identity: &Identity,
    ) -> Result<Self, QuicError> {
        let failed = |error| QuicError::Listen(address, error);
        let entered = network.runtime.enter();
        let endpoint = Endpoint::server(tuning::server(identity)?, address).map_err(failed)?;
        drop(entered);
        let (sender, accepted) = mpsc::channel(MAX_CONNECTIONS);
        network.runtime.spawn(accept(endpoint.clone(), sender, network.epoch));
        let address = endpoint.local_addr().map_err(failed)?;
        Ok(Self {
            peers: BTreeMap::new(),
            accepted,
            last_id: 0,
            past_traffic: Traffic::default(),
            address,
            endpoint,
            network,
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Hands over the packets that are waiting, each with its client and when it arrived on the
    /// network's clock. No id is ever given to a second connection.
    pub fn receive(&mut self, mut handle: impl FnMut(ClientId, Packet, Duration)) {
        while let Ok(peer) = self.accepted.try_recv() {
            self.last_id += 1;
            self.peers.insert(ClientId(self.last_id), peer);
        }
        let started = self.network.now();
        self.peers.retain(|&client, peer| {
            while let Some((packet, arrived)) = peer.receive() {
                let is_last = matches!(packet, Packet::Close(_));
                handle(client, packet, arrived);
                // Stopping at the present means that a flood cannot keep the server here.
                if is_last || arrived > started {
                    is_last.then(|| self.past_traffic += peer.traffic());
                    return !is_last;
                }
            }
            true
        });
    }

    /// What has crossed the wire so far, over all connections that were accepted.
    pub fn traffic(&self) -> Traffic {
        let mut total = self.past_traffic;
        self.peers.values().for_each(|peer| total += peer.traffic());
        total
    }

    /// The same for one client, or zeros if it has gone.
    pub fn traffic_of(&self, client: ClientId) -> Traffic {
        self.peers.get(&client).map(Peer::traffic).unwrap_or_default()
    }

    /// Never blocks. A packet for a client that has gone is dropped.
    pub fn send(&mut self, client: ClientId, packet: Packet) {
        let is_last = matches!(packet, Packet::Close(_));
        self.peers.get(&client).inspect(|peer| peer.send(packet));
        if is_last && let Some(peer) = self.peers.remove(&client) {
            self.past_traffic += peer.traffic();
        }
    }
}

impl Drop for ServerSocket {
    fn drop(&mut self) {
        self.network.close(&self.endpoint, SERVER_STOPPED);
    }
}

async fn accept(endpoint: Endpoint, accepted: mpsc::Sender<Peer>, epoch: Instant) {
    while let Some(incoming) = endpoint.accept().await {
        if endpoint.open_connections() < MAX_CONNECTIONS {
            tokio::spawn(serve(incoming, accepted.clone(), epoch));
        } else {
            incoming.refuse();
        }
    }
}

async fn serve(incoming: Incoming, accepted: mpsc::Sender<Peer>, epoch: Instant) {
    let greeting = async {
        let connection = incoming.await.ok()?;
        Some((connection.accept_bi().await.ok()?, connection))
    };
    let Ok(Some((streams, connection))) = tokio::time::timeout(GREETING_TIMEOUT, greeting).await else {
        return;
    };
    let (peer, pump) = pair(epoch);
    if accepted.try_send(peer).is_ok() {
        pump.run(connection, streams).await;
    }
}
