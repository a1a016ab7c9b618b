//! The client's end of the connection: joining, downloads, and the packets that go each way.

mod cache;
mod datagrams;
mod diffs;
mod download;
mod fetch_window;
mod handshake;
mod messages;
mod properties;
mod streaming;

use std::collections::VecDeque;
use std::time::Duration;

pub use cache::Cache;
pub(super) use datagrams::{Datagrams, STALE};
pub(super) use download::Download;
pub(super) use handshake::{Handshake, Loaded, Start};
pub(super) use messages::{MessageLimit, ModelParts};
pub(super) use properties::ReceivedProperties;
pub(super) use streaming::Streaming;

use crate::Packet;
use crate::wire::message::{self, Hello, ToServer, Versions};

pub(super) const NOT_UNDERSTOOD: &str = "the client could not understand the server";

/// What lasts from the first packet to the last: the queue for the transport, and how long the server has been silent.
pub(super) struct Connection {
    transmits: VecDeque<Packet>,
    last_heard: Duration,
    last_update: Duration,
}

impl Connection {
    pub fn new(hello: &Hello, now: Duration) -> Self {
        let transmits = VecDeque::from([Packet::Message(Versions::OURS.before(hello))]);
        Self { transmits, last_heard: now, last_update: now }
    }

    pub fn send(&mut self, packet: Packet) {
        self.transmits.push_back(packet);
    }

    pub fn send_message(&mut self, message: &ToServer) {
        self.send(message::packet(message));
    }

    pub fn poll_transmit(&mut self) -> Option<Packet> {
        self.transmits.pop_front()
    }

    pub fn note_heard(&mut self, arrived: Duration) {
        self.last_heard = arrived;
    }

    pub fn note_update(&mut self, now: Duration) {
        self.last_update = now;
    }

    /// As of the last update.
    pub fn silence(&self) -> Duration {
        self.last_update.saturating_sub(self.last_heard)
    }
}
