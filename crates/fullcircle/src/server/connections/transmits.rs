//! The packets that wait for a transport, or for a client in this process.

use std::collections::{BTreeMap, VecDeque};

use crate::wire::message::{self, ToClient};
use crate::{ClientId, Packet};

#[derive(Default)]
pub struct Transmits {
    queue: VecDeque<(ClientId, Packet)>,
    /// The clients in this process, and the packets that have been set aside for them.
    local: BTreeMap<ClientId, Vec<Packet>>,
    /// How many packets were left when datagrams were last dropped.
    undroppable: usize,
}

impl Transmits {
    pub fn push(&mut self, client: ClientId, packet: Packet) {
        self.queue.push_back((client, packet));
    }

    pub fn push_all(&mut self, client: ClientId, packets: impl IntoIterator<Item = Packet>) {
        self.queue.extend(packets.into_iter().map(|packet| (client, packet)));
    }

    pub fn send(&mut self, client: ClientId, message: &ToClient) {
        self.push(client, message::packet(message));
    }

    pub fn broadcast(&mut self, clients: impl Iterator<Item = ClientId>, packet: &Packet) {
        self.queue.extend(clients.map(|client| (client, packet.clone())));
    }

    pub fn close(&mut self, client: ClientId, reason: &str) {
        self.push(client, Packet::Close(reason.to_owned()));
    }

    /// The next packet that is not for a local client.
    pub fn poll(&mut self) -> Option<(ClientId, Packet)> {
        loop {
            let (client, packet) = self.queue.pop_front()?;
            let Some(held) = self.local.get_mut(&client) else { return Some((client, packet)) };
            held.push(packet);
        }
    }

    /// All that waits for a local client. While it `is_connected`, [`poll`](Self::poll) sets its packets aside.
    pub fn take_local(&mut self, client: ClientId, is_connected: bool) -> Vec<Packet> {
        let mut packets = self.local.remove(&client).unwrap_or_default();
        self.local.extend(is_connected.then_some((client, Vec::new())));
        for (to, packet) in std::mem::take(&mut self.queue) {
            if to == client { packets.push(packet) } else { self.push(to, packet) }
        }
        packets
    }

    /// Drops every datagram if over `most` packets have piled up, and says how many it dropped.
    pub fn drop_datagrams_past(&mut self, most: usize) -> usize {
        let before = self.queue.len();
        if before > self.undroppable + most {
            self.queue.retain(|(_, packet)| !matches!(packet, Packet::Datagram(_)));
            self.undroppable = self.queue.len();
        }
        self.undroppable = self.undroppable.min(before);
        before - self.queue.len()
    }
}
