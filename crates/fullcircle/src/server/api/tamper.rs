//! Hooks for the lab and for tests, behind the feature `tamper`.

use std::time::Duration;

use fullcircle_sim::level::LevelEdit;
use fullcircle_sim::{EntityId, Input, Seat, World};

use crate::Server;

/// With the feature `tamper`: a server with no clients, as the keeper of a world for some other netcode. The game
/// then edits it and records it just as it would ours.
impl Server {
    /// Whether a tick is due.
    pub fn is_due(&mut self, now: Duration) -> bool {
        self.current.clock.is_due(self.current.next_tick(), now)
    }

    /// Removes what is below the level's floor, as a tick does before its step.
    pub fn remove_fallen(&mut self) {
        self.clear_fallen();
    }

    /// The entities that the game has changed since the last tick, and its edits of the level.
    pub fn pending_edits(&self) -> (&[EntityId], impl Iterator<Item = LevelEdit>) {
        (self.current.changes.changed(), self.current.level_edits.unsent().iter().map(|edit| edit.1))
    }

    /// Steps the world, and does nothing else. The server is then of no use to clients.
    pub fn step_alone(&mut self, inputs: &[(Seat, Input)]) {
        let current = &mut self.current;
        current.inputs.replace_gathered(inputs);
        current.step();
        current.record();
        current.level_edits.mark_sent(&current.world);
        current.changes = Default::default();
    }

    /// The world, to change behind the back of any client or recording.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.current.world
    }
}

/// With the feature `tamper`: what a dishonest server can do.
impl Server {
    /// What clients download, unpacked: the rules, the level's index, and each tile.
    pub fn offered(&self) -> Vec<Vec<u8>> {
        self.downloads.unpacked()
    }

    /// Offers other bytes as one of those, under hashes that are right.
    pub fn offer(&mut self, number: usize, bytes: &[u8]) {
        self.downloads.replace_blob(number, bytes);
    }
}
