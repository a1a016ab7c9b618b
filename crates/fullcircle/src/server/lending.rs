//! A server with no clients, as the keeper of a world for some other netcode. The game then edits it and records it
//! just as it would ours.

use std::time::Duration;

use fullcircle_sim::level::LevelEdit;
use fullcircle_sim::{EntityId, Input, Seat, World};

use super::Server;

#[doc(hidden)]
impl Server {
    /// Whether a tick is due.
    pub fn is_due(&mut self, now: Duration) -> bool {
        self.schedule.is_due(self.world.tick() + 1, now)
    }

    /// The entities that the game has changed since the last tick, and its edits of the level.
    pub fn pending_edits(&self) -> (&[EntityId], impl Iterator<Item = LevelEdit>) {
        (&self.changed, self.edits[self.edits_sent..].iter().map(|edit| edit.1))
    }

    /// Steps the world, and does nothing else. The server is then of no use to clients.
    pub fn step_alone(&mut self, inputs: &[(Seat, Input)]) {
        inputs.clone_into(&mut self.inputs);
        self.step();
        self.recorder.iter_mut().for_each(|recorder| recorder.end_tick(std::iter::empty()));
        self.edits_sent = self.edits.len();
        [&mut self.changed, &mut self.corrected, &mut self.revealed, &mut self.placed, &mut self.born]
            .into_iter()
            .for_each(Vec::clear);
    }

    /// The world, to change behind the back of any client or recording.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }
}
