//! A client in the server's own process.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use fullcircle::Packet;

use crate::Transport;

type Queue = Arc<Mutex<VecDeque<(Packet, Duration)>>>;

/// One end of a link with no socket and no delay. See [`GameServer::connect`](crate::GameServer::connect).
pub struct LocalTransport {
    outgoing: Queue,
    incoming: Queue,
    is_closed: bool,
}

fn lock(queue: &Queue) -> MutexGuard<'_, VecDeque<(Packet, Duration)>> {
    queue.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LocalTransport {
    pub(crate) fn pair() -> [Self; 2] {
        let (up, down) = (Queue::default(), Queue::default());
        [(up.clone(), down.clone()), (down, up)].map(|(outgoing, incoming)| Self {
            outgoing,
            incoming,
            is_closed: false,
        })
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.is_closed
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
        self.send(Packet::Close("the other side has gone".into()), Duration::ZERO);
    }
}
