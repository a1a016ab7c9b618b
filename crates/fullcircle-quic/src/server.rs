//! A server's socket.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use fullcircle::transport::Listener;
use fullcircle::{Bucket, ClientId, Packet};
use quinn::{Connection, Endpoint, Incoming, ServerConfig, Side};
use tokio::sync::mpsc;

use crate::addresses::{Addresses, Share, ShedCounts};
use crate::congestion::Pacer;
use crate::connection::{Peer, pair};
use crate::{
    AddressLimits, Buffers, Identity, Network, QuicError, Shed, Traffic, graceful_close, tuning, udp,
};

/// The reason that clients are given when a server's socket is dropped.
pub const SERVER_STOPPED: &str = "the server stopped";

/// The most connections at once, in any state. The netcode's own limit is what players meet.
const MAX_CONNECTIONS: usize = 4096;
const SILENT: &str = "the client did not introduce itself in time";
/// A connection that has sent no whole message after this long is dropped.
const GREETING_TIMEOUT: Duration = Duration::from_secs(20);
/// So is one that sends this many more UDP packets a second than it is sent, past a burst of 4 s. Each costs a
/// decryption, whatever it holds. An honest client sends one for each tick.
const FLOOD: f64 = 2000.0;

/// Every client's connection. Dropping it tells them, and may block for a moment to do so.
pub struct ServerSocket {
    peers: BTreeMap<ClientId, Peer>,
    accepted: mpsc::Receiver<Peer>,
    last_id: u64,
    /// Of the connections that have ended.
    past_traffic: Traffic,
    shed: Arc<ShedCounts>,
    address: SocketAddr,
    buffers: Buffers,
    endpoint: Endpoint,
    network: Network,
}

impl ServerSocket {
    pub(crate) fn open(
        network: Network,
        address: SocketAddr,
        identity: &Identity,
        limits: AddressLimits,
    ) -> Result<Self, QuicError> {
        let failed = |error| QuicError::Listen(address, error);
        let entered = network.runtime.enter();
        let config = tuning::server(identity)?;
        let (endpoint, buffers) = udp::server_endpoint(address, identity, config.clone()).map_err(failed)?;
        drop(entered);
        let (sender, accepted) = mpsc::channel(MAX_CONNECTIONS);
        let addresses = Addresses::new(limits);
        let shed = addresses.shed.clone();
        network.runtime.spawn(accept(endpoint.clone(), config, addresses, sender, network.epoch));
        let address = endpoint.local_addr().map_err(failed)?;
        Ok(Self {
            peers: BTreeMap::new(),
            accepted,
            last_id: 0,
            past_traffic: Traffic::default(),
            shed,
            address,
            buffers,
            endpoint,
            network,
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The room that the operating system gave it. Log this if it [is short](Buffers::is_short).
    pub fn buffers(&self) -> Buffers {
        self.buffers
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
                if is_last {
                    self.past_traffic += peer.traffic();
                    return false;
                }
                // Stopping at the present means that a flood cannot keep the server here.
                if arrived > started {
                    break;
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

    /// Where a client's packets now come from.
    pub fn address_of(&self, client: ClientId) -> Option<SocketAddr> {
        self.peers.get(&client)?.address()
    }

    /// How many connections there are, in any state.
    pub fn connections(&self) -> usize {
        self.endpoint.open_connections()
    }

    /// What its limits have kept from the game so far.
    pub fn shed(&self) -> Shed {
        self.shed.read()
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

/// For a game with a clock of its own: arrivals are given on the clock that reads `now`.
impl Listener for ServerSocket {
    fn send(&mut self, client: ClientId, packet: Packet, _: Duration) {
        self.send(client, packet);
    }

    fn receive(&mut self, now: Duration, handle: &mut dyn FnMut(ClientId, Packet, Duration)) {
        let network = self.network.clone();
        self.receive(|client, packet, arrived| handle(client, packet, network.translate(arrived, now)));
    }
}

impl Drop for ServerSocket {
    fn drop(&mut self) {
        self.network.runtime.block_on(graceful_close::start(&self.endpoint, SERVER_STOPPED));
    }
}

async fn accept(
    endpoint: Endpoint,
    config: ServerConfig,
    mut addresses: Addresses,
    accepted: mpsc::Sender<Peer>,
    epoch: Instant,
) {
    while let Some(incoming) = endpoint.accept().await {
        let address = incoming.remote_address().ip();
        // A round trip proves the address, so that a forged one can neither cost a handshake nor use up another's share.
        if !incoming.remote_address_validated() && !addresses.is_exempt(address) {
            _ = incoming.retry();
        } else if endpoint.open_connections() < MAX_CONNECTIONS
            && let Some(share) = addresses.admit(address, epoch.elapsed())
        {
            tokio::spawn(serve(incoming, config.clone(), share, accepted.clone(), epoch, GREETING_TIMEOUT));
            // A handshake's keys take long to work out. Between any two, the players' packets get their turn.
            tokio::task::yield_now().await;
        } else {
            addresses.shed.connections.fetch_add(1, Ordering::Relaxed);
            incoming.refuse();
        }
    }
}

/// `patience` is how long it has for its first whole message. Until then, the netcode does not know of it.
async fn serve(
    incoming: Incoming,
    mut config: ServerConfig,
    share: Share,
    accepted: mpsc::Sender<Peer>,
    epoch: Instant,
    patience: Duration,
) {
    let deadline = tokio::time::Instant::now() + patience;
    let pacer = Arc::<Pacer>::default();
    config.transport_config(tuning::transport(Side::Server, pacer.clone()));
    let Ok(connecting) = incoming.accept_with(config.into()) else { return };
    let Ok(Ok(connection)) = tokio::time::timeout_at(deadline, connecting).await else { return };
    let (peer, pump) = pair(epoch);
    let has_spoken = pump.has_spoken();
    let silence = async {
        tokio::time::sleep_until(deadline).await;
        if has_spoken() { std::future::pending().await } else { SILENT }
    };
    let mut guard = std::pin::pin!(async {
        tokio::select! {
            reason = silence => reason,
            reason = flood(&connection, epoch) => reason,
        }
    });
    let streams = tokio::select! {
        streams = connection.accept_bi() => streams,
        reason = &mut guard => return connection.close(0_u32.into(), reason.as_bytes()),
    };
    if let Ok(streams) = streams
        && accepted.try_send(peer).is_ok()
    {
        pump.run(&connection, streams, share, &pacer, guard).await;
    }
}

/// Ends when a connection floods.
async fn flood(connection: &Connection, epoch: Instant) -> &'static str {
    let (mut allowance, mut before) = (Bucket::new(FLOOD, 4.0), Traffic::default());
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let total = Traffic::of(connection);
        let Traffic { sent, received } = total.since(std::mem::replace(&mut before, total));
        if !allowance.take(received.packets.saturating_sub(sent.packets) as f64, epoch.elapsed()) {
            return "the client sent far too many packets";
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Trust;
    use crate::connection::describe;

    #[test]
    fn a_connection_must_finish_its_first_message() {
        let (network, local) = (Network::new().unwrap(), SocketAddr::from(([127, 0, 0, 1], 0)));
        let reason = async |start: &[u8]| {
            let serving = tuning::server(&Identity::generate().unwrap()).unwrap();
            let server = Endpoint::server(serving.clone(), local).unwrap();
            let config = tuning::client(&Trust::Loopback).unwrap();
            let connecting =
                Endpoint::client(local).unwrap().connect_with(config, server.local_addr().unwrap(), "any");
            let (sender, _accepted) = mpsc::channel(1);
            let (incoming, patience) = (server.accept().await.unwrap(), Duration::from_secs(1));
            tokio::spawn(serve(incoming, serving, Share::default(), sender, Instant::now(), patience));
            let connection = connecting.unwrap().await.unwrap();
            let mut streams = connection.open_bi().await.unwrap();
            streams.0.write_all(start).await.unwrap();
            tokio::time::timeout(3 * patience, connection.closed())
                .await
                .ok()
                .map(|error| describe(&error, Side::Client))
        };
        let reasons = network
            .runtime
            .block_on(async { tokio::join!(reason(&[]), reason(&[2, 0, 7]), reason(&[1, 0, 7])) });
        assert_eq!(reasons, (Some(SILENT.into()), Some(SILENT.into()), None));
    }
}
