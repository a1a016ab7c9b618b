//! Clients in the server's own process.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use fullcircle::{ClientId, Packet};

use crate::Transport;

type Queue = Arc<Mutex<VecDeque<(Packet, Duration)>>>;

/// One end of a link with no socket and no delay. See [`GameServer::connect`](crate::GameServer::connect).
pub struct LocalTransport {
    outgoing: Queue,
    incoming: Queue,
    is_closed: bool,
    /// What it sends when it is dropped.
    close: Packet,
}

fn lock(queue: &Queue) -> MutexGuard<'_, VecDeque<(Packet, Duration)>> {
    queue.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LocalTransport {
    /// The server's end, and the client's.
    fn pair() -> [Self; 2] {
        let (up, down) = (Queue::default(), Queue::default());
        let server = (down.clone(), up.clone(), Packet::Close("the server has gone".into()));
        [server, (up, down, Packet::quit("the client left"))].map(|(outgoing, incoming, close)| Self {
            close,
            outgoing,
            incoming,
            is_closed: false,
        })
    }
}

impl Transport for LocalTransport {
    fn send(&mut self, packet: Packet, now: Duration) {
        if !self.is_closed {
            self.is_closed = matches!(packet, Packet::Close(_));
            lock(&self.outgoing).push_back((packet, now));
        }
    }

    fn receive(&mut self, _: Duration) -> Option<(Packet, Duration)> {
        let next = lock(&self.incoming).pop_front();
        self.is_closed |= matches!(next, Some((Packet::Close(_), _)));
        next
    }
}

impl Drop for LocalTransport {
    fn drop(&mut self) {
        self.send(self.close.clone(), Duration::ZERO);
    }
}

/// The server's ends of its local links.
#[derive(Default)]
pub(crate) struct LocalClients {
    open: BTreeMap<ClientId, LocalTransport>,
    /// How many there have been.
    count: u64,
}

impl LocalClients {
    pub fn connect(&mut self) -> LocalTransport {
        let [ours, theirs] = LocalTransport::pair();
        self.open.insert(ClientId(ClientId::LOCAL.0 - self.count), ours);
        self.count += 1;
        theirs
    }

    /// Whether it gave out this id, even to a client that has gone.
    pub fn has(&self, client: ClientId) -> bool {
        ClientId::LOCAL.0 - client.0 < self.count
    }

    pub fn receive(&mut self, mut handle: impl FnMut(ClientId, Packet, Duration)) {
        self.open.retain(|&client, transport| {
            while let Some((packet, arrived)) = transport.receive(Duration::ZERO) {
                handle(client, packet, arrived);
            }
            !transport.is_closed
        });
    }

    pub fn send(&mut self, client: ClientId, packet: Packet, now: Duration) {
        if let Some(transport) = self.open.get_mut(&client) {
            transport.send(packet, now);
        }
    }
}
