//! Packets in and out, over a transport or to a client in this process.

use std::time::Duration;

use crate::server::connections::{NOT_UNDERSTOOD, Stage};
use crate::text::printable;
use crate::wire::message::{self, ToServer, Versions};
use crate::{Client, ClientId, MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES, Packet, Server};

impl Server {
    /// Takes a packet, stamped with when it reached this machine rather than when it was read.
    /// A client's first message opens its connection.
    pub fn handle(&mut self, client: ClientId, packet: Packet, arrived: Duration) {
        match (packet, self.connections.stage(client)) {
            (_, Some(Stage::Away)) => self.stats.bad_packets += 1,
            (Packet::Close(reason), _) => match Packet::reason_for_quit(&reason) {
                Some(reason) => self.forget(client, printable(reason), None),
                None => self.forget(client, printable(&reason), self.grace_from(arrived)),
            },
            // It was on its way when the level changed.
            (Packet::Datagram(_), Some(Stage::Loading)) => {}
            (Packet::Datagram(bytes), Some(Stage::Playing)) => self.handle_datagram(client, &bytes, arrived),
            (Packet::Datagram(_), _) => self.stats.bad_packets += 1,
            (Packet::Message(bytes), _) if bytes.len() > MAX_MESSAGE_BYTES => {
                self.disconnect(client, "the client sent a message that is too long");
            }
            (Packet::Message(bytes), None) => self.greet(client, &bytes, arrived),
            (Packet::Message(bytes), _) if self.connections.is_behind(client) => {
                self.handle_outdated(client, &bytes, arrived)
            }
            (Packet::Message(bytes), Some(Stage::Knocking | Stage::Joining | Stage::Loading)) => {
                self.handle_joining(client, &bytes, arrived)
            }
            (Packet::Message(bytes), Some(Stage::Playing)) => self.handle_message(client, &bytes, arrived),
        }
    }

    /// The next packet to send, and its client.
    pub fn poll_transmit(&mut self) -> Option<(ClientId, Packet)> {
        self.transmits.poll()
    }

    /// Carries packets both ways for a client in this process, with no socket. Call it once a frame, after
    /// [`Client::update`]. That alone is an offline game, and with a transport beside it, a listen server.
    ///
    /// While it is connected, [`poll_transmit`](Self::poll_transmit) leaves this client's packets to this function.
    /// Both sides must be on one clock. [`ClientId::LOCAL`] is an id that no transport here uses.
    pub fn exchange(&mut self, id: ClientId, client: &mut Client, now: Duration) {
        let mut outgoing = std::iter::from_fn(|| client.poll_transmit()).peekable();
        let is_hello =
            matches!(outgoing.peek(), Some(Packet::Message(bytes)) if Versions::split(bytes).is_ok());
        if is_hello && !self.connections.is_connected(id) {
            // What waits is for the id's last holder.
            self.transmits.take_local(id, false);
        }
        outgoing.for_each(|packet| self.handle(id, packet, now));
        for packet in self.transmits.take_local(id, self.connections.is_connected(id)) {
            client.handle(packet, now);
        }
    }

    fn handle_datagram(&mut self, client: ClientId, bytes: &[u8], arrived: Duration) {
        if !self.connections.takes_datagram(client, arrived) {
            self.stats.excess_packets += 1;
            return;
        }
        let current = &mut self.current;
        let player = current.replication.client_mut(client).zip(current.inputs.player_mut(client));
        let received =
            player.filter(|_| bytes.len() <= MAX_DATAGRAM_BYTES).and_then(|(replication, inputs)| {
                replication.receive(bytes, &current.world, arrived, &mut inputs.buffer).ok()
            });
        match received {
            Some(true) => self.connections.note_heard(client, arrived),
            Some(false) => {}
            None => self.stats.bad_packets += 1,
        }
    }

    fn handle_message(&mut self, client: ClientId, bytes: &[u8], arrived: Duration) {
        match message::decode(bytes) {
            // These have limits of their own.
            Ok(ToServer::Fetch { blob, chunk }) => {
                if !self.downloads.fetch(client, (blob, chunk), arrived, &mut self.transmits) {
                    self.disconnect(client, NOT_UNDERSTOOD);
                }
            }
            Ok(ToServer::FetchDiff { tile }) => {
                if !self.downloads.fetch_diff(client, tile, self.current.level_edits.sent_level()) {
                    self.disconnect(client, NOT_UNDERSTOOD);
                }
            }
            Ok(ToServer::PropertyReceipt) if self.current.properties.take_receipt(client) => {}
            _ if !self.connections.takes_message(client, bytes.len(), arrived) => {
                self.disconnect(client, "the client sent too many messages");
            }
            Ok(ToServer::Request { id, tick, request }) => self.take_request(client, id, tick, request),
            Ok(ToServer::Game { tick, bytes }) => self.take_message(client, tick, bytes),
            _ => self.stats.bad_packets += 1,
        }
    }
}
