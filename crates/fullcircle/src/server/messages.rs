//! The game's own messages, both ways.

use std::collections::VecDeque;

use super::requests::LONGEST_WAIT;
use super::{Server, ServerError, ServerEvent};
use crate::wire::message::{self, ToClient};
use crate::{ClientId, MAX_GAME_MESSAGE_BYTES, Packet, SendError};

/// The most that may wait from one client: what an honest one sends in an outage of half a minute.
const MOST_WAITING: usize = 2048;
const MOST_WAITING_BYTES: usize = 1 << 20;
/// The most of one client's that the game is handed in a tick.
const MOST_A_TICK: usize = 4;
/// A message is held until its client's inputs of that moment are stepped, less this many ticks for jitter. So a
/// client that runs far ahead, to be rewound further, only makes its own shots late.
const SLACK: f64 = 2.0;

/// One client's messages, each after the tick that it must come out before.
#[derive(Default)]
pub(super) struct Mailbox {
    waiting: VecDeque<(u64, Vec<u8>)>,
    bytes: usize,
    /// How many have come out since the last tick.
    taken: usize,
}

impl Mailbox {
    fn take_due(&mut self, next_tick: u64) -> impl Iterator<Item = Vec<u8>> {
        std::iter::from_fn(move || {
            let (_, bytes) =
                self.waiting.pop_front_if(|first| first.0 <= next_tick && self.taken < MOST_A_TICK)?;
            (self.bytes, self.taken) = (self.bytes - bytes.len(), self.taken + 1);
            Some(bytes)
        })
    }
}

impl Server {
    /// Sends a message to a client's game. It arrives whole, once and in order, and never delays state. It may
    /// arrive before or after the state of the same tick.
    pub fn send(&mut self, client: ClientId, bytes: &[u8]) -> Result<(), ServerError> {
        self.players.get(&client).ok_or(ServerError::NoSuchClient(client))?;
        self.transmits.push_back((client, game_packet(bytes)?));
        Ok(())
    }

    /// As [`send`](Self::send), to every client that has joined.
    pub fn broadcast(&mut self, bytes: &[u8]) -> Result<(), ServerError> {
        let packet = game_packet(bytes)?;
        self.transmits.extend(self.players.keys().map(|&client| (client, packet.clone())));
        Ok(())
    }

    pub(super) fn take_message(&mut self, client: ClientId, tick: u64, bytes: Vec<u8>) {
        let (now, wait) = (self.world.tick(), self.world.setting().ticks_in(LONGEST_WAIT));
        let Some(player) = self.players.get_mut(&client) else { return };
        let (earliest, mailbox) = (now + (player.lag.ahead() + 1.0 - SLACK) as u64, &mut player.mailbox);
        mailbox.bytes += bytes.len();
        if mailbox.waiting.len() == MOST_WAITING
            || mailbox.bytes > MOST_WAITING_BYTES
            || bytes.len() > MAX_GAME_MESSAGE_BYTES
        {
            *mailbox = Mailbox::default();
            return self.disconnect(client, "the client sent too many messages, or one that is too long");
        }
        mailbox.waiting.push_back((tick.max(earliest).min(now + wait), bytes));
        self.events.extend(mailbox.take_due(now + 1).map(|bytes| ServerEvent::Message { client, bytes }));
    }

    /// Call after each step.
    pub(super) fn hand_over_messages(&mut self) {
        let next = self.world.tick() + 1;
        for (&client, player) in &mut self.players {
            player.mailbox.taken = 0;
            self.events
                .extend(player.mailbox.take_due(next).map(|bytes| ServerEvent::Message { client, bytes }));
        }
    }

    /// Hands over all that a client sent before it left.
    pub(super) fn empty_mailbox(&mut self, client: ClientId, mailbox: Mailbox) {
        self.events
            .extend(mailbox.waiting.into_iter().map(|(_, bytes)| ServerEvent::Message { client, bytes }));
    }
}

fn game_packet(bytes: &[u8]) -> Result<Packet, SendError> {
    match bytes.len() <= MAX_GAME_MESSAGE_BYTES {
        true => Ok(message::packet(&ToClient::Game(bytes.to_vec()))),
        false => Err(SendError::TooLong),
    }
}
