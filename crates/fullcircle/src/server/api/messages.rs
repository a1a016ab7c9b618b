//! The game's own messages, both ways.

use crate::server::connections::{Announced, Stage};
use crate::wire::message::{self, ToClient};
use crate::{ClientId, MAX_GAME_MESSAGE_BYTES, Packet, SendError, Server, ServerError, ServerEvent};

impl Server {
    /// Sends a message to a client's game. It arrives whole, once and in order, and never delays state. It may
    /// arrive before or after the state of the same tick. A player who is [loading](Self::loading) gets it too.
    pub fn send(&mut self, client: ClientId, bytes: &[u8]) -> Result<(), ServerError> {
        if !matches!(self.connections.stage(client), Some(Stage::Playing | Stage::Loading)) {
            return Err(ServerError::NoSuchClient(client));
        }
        self.transmits.push(client, game_packet(bytes)?);
        Ok(())
    }

    /// As [`send`](Self::send), to every player who is connected.
    pub fn broadcast(&mut self, bytes: &[u8]) -> Result<(), ServerError> {
        let clients = self.connections.at(Stage::Playing).chain(self.connections.at(Stage::Loading));
        self.transmits.broadcast(clients, &game_packet(bytes)?);
        Ok(())
    }

    pub(super) fn take_message(&mut self, client: ClientId, tick: u64, bytes: Vec<u8>) {
        let (next_tick, current) = (self.current.next_tick(), &mut self.current);
        let Some((inputs, replication)) =
            current.inputs.player_mut(client).zip(current.replication.client(client))
        else {
            return;
        };
        if !inputs.mailbox.push(&current.world, replication.latency().ahead(), tick, bytes) {
            return self.disconnect(client, "the client sent too many messages, or one that is too long");
        }
        self.events
            .extend(inputs.mailbox.take_due(next_tick).map(|bytes| ServerEvent::Message { client, bytes }));
    }

    /// One from the last match has no tick to wait for. The game gets none from a player that it has not heard of.
    pub(super) fn take_outdated_message(&mut self, client: ClientId, bytes: Vec<u8>) {
        let is_known = self.connections.profile(client).is_some_and(|it| it.announced != Announced::Never);
        if is_known && bytes.len() <= MAX_GAME_MESSAGE_BYTES {
            self.events.push(ServerEvent::Message { client, bytes });
        }
    }
}

fn game_packet(bytes: &[u8]) -> Result<Packet, SendError> {
    match bytes.len() <= MAX_GAME_MESSAGE_BYTES {
        true => Ok(message::packet(&ToClient::Game(bytes.to_vec()))),
        false => Err(SendError::TooLong),
    }
}
