//! The edits that the game has made to the level, for clients, late joiners, saves and recordings.

use fullcircle_sim::World;
use fullcircle_sim::level::LevelEdit;

use crate::wire::message::{self, EDITS_A_MESSAGE, MAX_EDITS, ToClient};
use crate::{Packet, ServerError};

#[derive(Default)]
pub struct LevelEdits {
    /// In order, each with the first tick that is stepped on it.
    all: Vec<(u64, LevelEdit)>,
    /// How many of them clients have been sent.
    sent: usize,
}

impl LevelEdits {
    /// Edits a world's level from its next tick on.
    pub fn apply(&mut self, world: &mut World, edit: LevelEdit) -> Result<(), ServerError> {
        if self.all.len() == MAX_EDITS {
            return Err(ServerError::TooManyEdits);
        }
        world.edit_level(edit)?;
        self.all.push((world.tick() + 1, edit));
        Ok(())
    }

    /// Makes a save's edits again, waking nothing.
    pub fn restore(&mut self, world: &mut World, edits: &[(u64, LevelEdit)]) -> Result<(), ServerError> {
        for &(tick, edit) in edits {
            let (level, _) = world.level().edited(edit).map_err(|error| ServerError::World(error.into()))?;
            world.restore_level(level);
            self.all.push((tick.min(world.tick() + 1), edit));
        }
        self.mark_sent();
        Ok(())
    }

    pub fn all(&self) -> &[(u64, LevelEdit)] {
        &self.all
    }

    /// Those made since the last tick.
    pub fn unsent(&self) -> &[(u64, LevelEdit)] {
        &self.all[self.sent..]
    }

    pub fn mark_sent(&mut self) {
        self.sent = self.all.len();
    }

    /// What every client in the match is sent in this tick.
    pub fn new_messages(&self) -> impl Iterator<Item = Packet> {
        messages(self.unsent())
    }

    /// What a client is sent as it joins.
    pub fn join_messages(&self) -> impl Iterator<Item = Packet> {
        messages(&self.all[..self.sent])
    }
}

fn messages(edits: &[(u64, LevelEdit)]) -> impl Iterator<Item = Packet> {
    edits.chunks(EDITS_A_MESSAGE).map(|edits| message::packet(&ToClient::Edits(edits.to_vec())))
}
