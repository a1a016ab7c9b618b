//! What the reliable channel must remember between messages.

use serde::de::DeserializeOwned;

use super::NOT_UNDERSTOOD;
use crate::game_message::{MOST_A_SECOND, MOST_BYTES_A_SECOND};
use crate::wire::message::{self, MAX_MODEL_BYTES};
use crate::{MAX_GAME_MESSAGE_BYTES, SendError};

/// Keeps the game's messages within what a server accepts.
#[derive(Default)]
pub struct MessageLimit {
    /// The tick and the size of each in the last second.
    sent: Vec<(u64, usize)>,
}

impl MessageLimit {
    /// Counts a message if there is room for it.
    pub fn admit(&mut self, bytes: usize, tick: u64, tick_rate: u64) -> Result<(), SendError> {
        if bytes > MAX_GAME_MESSAGE_BYTES {
            return Err(SendError::TooLong);
        }
        self.sent.retain(|&(then, _)| then + tick_rate > tick);
        let total = self.sent.iter().map(|(_, size)| size).sum::<usize>() + bytes;
        if self.sent.len() >= MOST_A_SECOND || total > MOST_BYTES_A_SECOND {
            return Err(SendError::TooMany);
        }
        self.sent.push((tick, bytes));
        Ok(())
    }
}

/// What has come so far of a kind's new model, or of a list of new kinds.
#[derive(Default)]
pub struct ModelParts(Vec<u8>);

impl ModelParts {
    pub fn add(&mut self, part: &[u8]) -> Result<(), &'static str> {
        (self.0.len() + part.len() <= MAX_MODEL_BYTES).then(|| self.0.extend(part)).ok_or(NOT_UNDERSTOOD)
    }

    pub fn finish<T: DeserializeOwned>(&mut self) -> Result<T, &'static str> {
        message::decode(&std::mem::take(&mut self.0)).map_err(|_| NOT_UNDERSTOOD)
    }
}
