//! Stepping the buffer's frames again. A replay that is over the budget is spread over several updates.

use std::sync::Arc;

use fullcircle_sim::Entity;

use super::{Changes, RollbackBuffer};
use crate::client::prediction::frame::{Frame, FrameEntity};
use crate::client::prediction::stepper::StepInputs;

/// A replay goes at least this many times as fast as the clock, so that it catches up.
const PACE: u64 = 2;

/// A replay that has not reached the present. The frames after its `tick` still follow from `old`.
pub(super) struct Replay {
    /// The newest tick that it has put right.
    pub tick: u64,
    /// The frame of that tick as it was, and those before it.
    old: Frame,
    replaced: Vec<Frame>,
    edit: Option<u64>,
}

impl RollbackBuffer {
    /// The newest tick that an unfinished replay has put right.
    pub(in crate::client::prediction) fn replayed_through(&self) -> Option<u64> {
        self.replay.as_ref().map(|replay| replay.tick)
    }

    /// Takes in the changes, and rolls back to the earliest. The last replay must have finished.
    pub(in crate::client::prediction) fn roll_back(&mut self, changes: &Changes) {
        debug_assert!(self.replay.is_none());
        let Some(start) = self.replay_start(changes) else { return };
        changes.snapshot.inspect(|snapshot| self.take(snapshot));
        let Some(old) = self.frame(start).cloned() else { return };
        if let Some(snapshot) = changes.snapshot.filter(|snapshot| snapshot.tick == start) {
            let frame = old.patched(self.stepper.setting(), snapshot, &old);
            self.confirmed = snapshot.is_whole().then(|| (start, frame.clone())).or(self.confirmed.take());
            self.frames[(start - self.first) as usize] = frame;
        }
        self.replay = Some(Replay { tick: start, old, replaced: Vec::new(), edit: changes.edit });
    }

    /// The tick that a replay for these changes starts from, if one is needed.
    fn replay_start(&self, changes: &Changes) -> Option<u64> {
        let earliest = changes.input.into_iter().chain(changes.edit).min();
        let unconfirmed =
            |tick: u64| tick.saturating_sub(1).max(self.first).max(self.confirmed_tick().unwrap_or(0));
        match changes.snapshot {
            Some(snapshot) if snapshot.is_whole() => Some(snapshot.tick),
            patch => patch
                .map(|patch| patch.tick.max(self.first))
                .into_iter()
                .chain(earliest.map(unconfirmed))
                .min(),
        }
    }

    /// Goes on with the replay for up to `budget` entity steps, in an update whose clock has reached `present`. If it
    /// finishes, returns the frames that it has replaced, which run up to the newest.
    pub(in crate::client::prediction) fn replay(
        &mut self,
        budget: usize,
        present: u64,
        inputs: &StepInputs,
    ) -> Option<Vec<Frame>> {
        let (newest, mut replay) = (self.newest()?, self.replay.take()?);
        let least = (PACE * present.saturating_sub(newest).max(1)).min(newest - replay.tick);
        let (due, steps_before) = (replay.tick + least, self.stepper.steps);
        self.stepper.most = (budget / least.max(1) as usize).max(1);
        while replay.tick < newest {
            let (tick, index) = (replay.tick + 1, (replay.tick + 1 - self.first) as usize);
            let reached = self.reached(&replay, inputs);
            let cost = reached.iter().filter(|&&is_reached| is_reached).count().min(self.stepper.most);
            if tick > due && (self.stepper.steps - steps_before) as usize + cost > budget {
                self.replay = Some(replay);
                return None;
            }
            let old_after = std::mem::take(&mut self.frames[index]);
            let after = self.stepper.step(tick, &self.frames[index - 1], &reached, &old_after, inputs);
            self.frames[index] = self.patch(tick, after, &old_after);
            replay.replaced.push(std::mem::replace(&mut replay.old, old_after));
            replay.tick = tick;
        }
        replay.replaced.push(replay.old);
        Some(replay.replaced)
    }

    /// Marks the entities that a difference can reach in the replay's next tick. Only those are stepped again.
    fn reached(&self, replay: &Replay, inputs: &StepInputs) -> Vec<bool> {
        let (tick, index) = (replay.tick + 1, (replay.tick + 1 - self.first) as usize);
        let (old, before, old_after) = (&replay.old, &self.frames[index - 1], &self.frames[index]);
        let has_new_ground = replay.edit.is_some_and(|edit| edit <= tick);
        // Whatever made something is stepped again, since that is the only way to have it again.
        let is_new = |entity: &&Entity| old.get(entity.id).is_none();
        let makers: Vec<_> = old_after.entities().filter(is_new).filter_map(|made| made.id.maker()).collect();
        let differs = |held: &Arc<FrameEntity>| {
            let (entity, after) = (&held.entity, old_after.get(held.entity.id));
            has_new_ground
                || !old.shares(held)
                || makers.contains(&entity.id)
                || inputs.handles(entity.id, tick)
                || after.is_none_or(|after| inputs.differ(self.stepper.setting(), entity, tick, &after.state))
        };
        // Where an entity was matters as much as where it is: what it touched there is now untouched.
        let vacated = old.held.iter().filter(|held| !before.shares(held)).map(|held| held.bounds);
        before.reach(differs, vacated.collect())
    }
}
