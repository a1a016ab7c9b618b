//! One QUIC connection as packets in and packets out. Both ends use this.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use fullcircle::{MAX_MESSAGE_BYTES, Packet};
use quinn::{Connection, ConnectionError, RecvStream, SendStream};
use tokio::sync::mpsc;

use crate::Traffic;

/// Packets that wait for the game. Past this the oldest datagram goes, since the newest matters most.
const INBOX: usize = 256;
/// Messages that wait for the network. A peer that lets this fill is not reading, and is dropped.
const OUTBOX: usize = 64;

/// What the game's thread and the network's thread share.
#[derive(Default)]
struct Shared {
    connection: OnceLock<Connection>,
    inbox: Mutex<VecDeque<(Packet, Duration)>>,
}

impl Shared {
    fn inbox(&self) -> MutexGuard<'_, VecDeque<(Packet, Duration)>> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The game's end. Dropping it closes the connection.
pub(crate) struct Peer {
    shared: Arc<Shared>,
    messages: mpsc::Sender<Vec<u8>>,
}

/// The network's end.
pub(crate) struct Pump {
    shared: Arc<Shared>,
    messages: mpsc::Receiver<Vec<u8>>,
    epoch: Instant,
}

pub(crate) fn pair(epoch: Instant) -> (Peer, Pump) {
    let (shared, (sender, receiver)) = (Arc::<Shared>::default(), mpsc::channel(OUTBOX));
    (Peer { shared: shared.clone(), messages: sender }, Pump { shared, messages: receiver, epoch })
}

impl Peer {
    pub fn receive(&self) -> Option<(Packet, Duration)> {
        self.shared.inbox().pop_front()
    }

    pub fn traffic(&self) -> Traffic {
        self.shared.connection.get().map(Traffic::of).unwrap_or_default()
    }

    pub fn send(&self, packet: Packet) {
        match (packet, self.shared.connection.get()) {
            (Packet::Message(bytes), _) => {
                if self.messages.try_send(bytes).is_err() {
                    self.send(Packet::Close("messages were not being read".into()));
                }
            }
            // A datagram that cannot go is as good as lost.
            (Packet::Datagram(bytes), Some(connection)) => drop(connection.send_datagram(bytes.into())),
            (Packet::Close(reason), Some(connection)) => connection.close(0_u32.into(), reason.as_bytes()),
            (_, None) => {}
        }
    }
}

impl Pump {
    /// Carries packets until the connection ends. The last packet that the game gets is a `Close`.
    pub async fn run(mut self, connection: Connection, (send, receive): (SendStream, RecvStream)) {
        let _ = self.shared.connection.set(connection.clone());
        let inbox = Inbox { shared: &self.shared, epoch: self.epoch };
        let ours = tokio::select! {
            reason = inbox.read_datagrams(&connection) => reason,
            reason = inbox.read_messages(receive) => reason,
            reason = write_messages(send, &mut self.messages) => reason,
        };
        let reason = connection.close_reason().map_or_else(|| ours.to_owned(), |error| describe(&error));
        connection.close(0_u32.into(), ours.as_bytes());
        self.fail(reason);
    }

    pub fn fail(self, reason: String) {
        self.shared.inbox().push_back((Packet::Close(reason), self.epoch.elapsed()));
    }
}

struct Inbox<'a> {
    shared: &'a Shared,
    epoch: Instant,
}

impl Inbox<'_> {
    /// Fails if the inbox holds nothing but messages, which cannot be dropped.
    fn push(&self, packet: Packet) -> Result<(), &'static str> {
        let mut inbox = self.shared.inbox();
        if inbox.len() >= INBOX {
            let oldest = inbox.iter().position(|(packet, _)| matches!(packet, Packet::Datagram(_)));
            inbox.remove(oldest.ok_or("too many messages")?);
        }
        inbox.push_back((packet, self.epoch.elapsed()));
        Ok(())
    }

    async fn read_datagrams(&self, connection: &Connection) -> &'static str {
        while let Ok(bytes) = connection.read_datagram().await {
            if let Err(reason) = self.push(Packet::Datagram(bytes.into())) {
                return reason;
            }
        }
        LOST
    }

    /// Each message is its length, as two bytes, and then itself.
    async fn read_messages(&self, mut stream: RecvStream) -> &'static str {
        let mut length = [0; 2];
        while stream.read_exact(&mut length).await.is_ok() {
            let mut bytes = vec![0; u16::from_le_bytes(length).into()];
            if bytes.len() > MAX_MESSAGE_BYTES {
                return TOO_LONG;
            }
            let read = stream.read_exact(&mut bytes).await.map_err(|_| LOST);
            if let Err(reason) = read.and_then(|()| self.push(Packet::Message(bytes))) {
                return reason;
            }
        }
        LOST
    }
}

const LOST: &str = "the connection was lost";
const TOO_LONG: &str = "a message was too long";

async fn write_messages(mut stream: SendStream, messages: &mut mpsc::Receiver<Vec<u8>>) -> &'static str {
    while let Some(bytes) = messages.recv().await {
        if bytes.len() > MAX_MESSAGE_BYTES {
            return TOO_LONG;
        }
        if stream.write_all(&[&(bytes.len() as u16).to_le_bytes(), &bytes[..]].concat()).await.is_err() {
            return LOST;
        }
    }
    "the other side left"
}

pub(crate) fn describe(error: &ConnectionError) -> String {
    match error {
        ConnectionError::ApplicationClosed(close) if !close.reason.is_empty() => {
            String::from_utf8_lossy(&close.reason).into_owned()
        }
        ConnectionError::TimedOut => "the other side stopped answering".into(),
        ConnectionError::TransportError(error) if !error.reason.is_empty() => error.reason.clone(),
        other => format!("the connection ended: {other}"),
    }
}
