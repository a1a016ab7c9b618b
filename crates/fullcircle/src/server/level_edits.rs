//! The edits that the game makes to the level, on their way to clients. None is kept past its tick: the level itself is
//! their sum, and late joiners, saves and recordings are given its diff.

use fullcircle_sim::World;
use fullcircle_sim::level::{Level, LevelEdit};

use crate::wire::message::{self, EDITS_A_MESSAGE, MAX_EDITS_A_TICK, ToClient};
use crate::{Packet, ServerError};

pub struct LevelEdits {
    /// The level with the edits that clients have been sent.
    sent: Level,
    /// In order, each with the first tick that is stepped on it.
    unsent: Vec<(u64, LevelEdit)>,
}

impl LevelEdits {
    pub fn new(world: &World) -> Self {
        Self { sent: world.level().clone(), unsent: Vec::new() }
    }

    /// Edits a world's level from its next tick on.
    pub fn apply(&mut self, world: &mut World, edit: LevelEdit) -> Result<(), ServerError> {
        if self.unsent.len() == MAX_EDITS_A_TICK {
            return Err(ServerError::TooManyEdits);
        }
        world.edit_level(edit)?;
        self.unsent.push((world.tick() + 1, edit));
        Ok(())
    }

    /// The level that a client has once it has read all that was sent. A diff of it fits between any two messages.
    pub fn sent_level(&self) -> &Level {
        &self.sent
    }

    /// Those made since the last tick.
    pub fn unsent(&self) -> &[(u64, LevelEdit)] {
        &self.unsent
    }

    pub fn new_messages(&self) -> impl Iterator<Item = Packet> {
        self.unsent.chunks(EDITS_A_MESSAGE).map(|edits| message::packet(&ToClient::Edits(edits.to_vec())))
    }

    pub fn mark_sent(&mut self, world: &World) {
        *self = Self::new(world);
    }
}
