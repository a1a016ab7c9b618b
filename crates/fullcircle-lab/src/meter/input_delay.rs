//! Finding which of the player's inputs a predicted tick really answered.

use std::collections::VecDeque;

use fullcircle::Client;
use fullcircle::sim::{Entity, Input, World};

/// One tick in so many is tried, since each try steps the vehicle again.
const EVERY: u64 = 16;
const LONGEST: usize = 64;

#[derive(Default)]
pub(super) struct InputDelay {
    given: VecDeque<(u64, Input)>,
    pub longest: Option<u64>,
}

impl InputDelay {
    /// Steps the vehicle from the tick before with each recent input, and sees which gives the pose
    /// that the client has. A tick counts only if the other input before that one would not have.
    pub fn observe(&mut self, client: &Client, inputs: &[(u64, Input)], is_measured: bool) {
        self.given.extend(inputs);
        self.given.drain(..self.given.len().saturating_sub(LONGEST));
        let (Some(setting), Some(tick)) =
            (client.setting(), client.fresh_ticks().find(|tick| tick.is_multiple_of(EVERY)))
        else {
            return;
        };
        let (Some(before), Some(after)) =
            (client.predicted_own(tick.wrapping_sub(1)), client.predicted_own(tick))
        else {
            return;
        };
        if !is_measured {
            return;
        }
        let mut world = World::new(setting.clone());
        client.level().inspect(|&level| world.restore_level(level.clone()));
        let mut leads_there = |input: Input| {
            world.reset(tick - 1);
            let restored = world.restore(before.clone());
            world.step(&[(before.id, input)]);
            restored.is_ok()
                && world.get(before.id).is_some_and(|Entity { state, .. }| state.body() == after.state.body())
        };
        let mut recent = self.given.iter().rev().filter(|given| given.0 <= tick);
        if let Some(&(given_at, answered)) = recent.find(|given| leads_there(given.1))
            && recent.find(|given| given.1 != answered).is_some_and(|given| !leads_there(given.1))
        {
            self.longest = self.longest.max(Some(tick - given_at));
        }
    }
}
