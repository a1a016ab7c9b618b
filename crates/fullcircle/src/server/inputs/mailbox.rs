//! One client's game messages, each held until the tick that it was sent in.

use std::collections::VecDeque;

use fullcircle_sim::World;

use super::LONGEST_WAIT;
use crate::MAX_GAME_MESSAGE_BYTES;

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
pub struct Mailbox {
    waiting: VecDeque<(u64, Vec<u8>)>,
    bytes: usize,
    /// How many have come out since the last tick.
    taken: usize,
}

impl Mailbox {
    /// `ahead` is how many ticks early the client's inputs come. Past a limit this drops all and returns false.
    pub fn push(&mut self, world: &World, ahead: f64, tick: u64, bytes: Vec<u8>) -> bool {
        self.bytes += bytes.len();
        if self.waiting.len() == MOST_WAITING
            || self.bytes > MOST_WAITING_BYTES
            || bytes.len() > MAX_GAME_MESSAGE_BYTES
        {
            *self = Self::default();
            return false;
        }
        let earliest = world.tick() + (ahead + 1.0 - SLACK) as u64;
        let latest = world.tick() + world.setting().ticks_in(LONGEST_WAIT);
        self.waiting.push_back((tick.max(earliest).min(latest), bytes));
        true
    }

    /// Call after each step.
    pub fn next_tick(&mut self) {
        self.taken = 0;
    }

    /// All that waits, due or not.
    pub fn into_messages(self) -> impl Iterator<Item = Vec<u8>> {
        self.waiting.into_iter().map(|(_, bytes)| bytes)
    }

    pub fn take_due(&mut self, next_tick: u64) -> impl Iterator<Item = Vec<u8>> {
        std::iter::from_fn(move || {
            let (_, bytes) =
                self.waiting.pop_front_if(|first| first.0 <= next_tick && self.taken < MOST_A_TICK)?;
            (self.bytes, self.taken) = (self.bytes - bytes.len(), self.taken + 1);
            Some(bytes)
        })
    }
}
