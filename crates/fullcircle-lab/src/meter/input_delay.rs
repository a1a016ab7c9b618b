//! Finding which of the player's inputs a predicted tick really answered, and how much later that tick is drawn.

use std::collections::{BTreeMap, VecDeque};

use fullcircle::Seat;
use fullcircle::sim::parts::Turret;
use fullcircle::sim::{Input, State, World};

use crate::Screen;

/// One tick in so many is tried, since each try steps the vehicle again. So is any that ends so long a steady input.
const EVERY: u64 = 16;
const LONGEST: usize = 64;

#[derive(Default)]
pub(super) struct InputDelay {
    given: VecDeque<(u64, Input)>,
    longest: Option<u64>,
    /// How many frames drew the own vehicle so many whole ticks behind its newest prediction.
    frames_behind: BTreeMap<u64, u64>,
}

impl InputDelay {
    /// The oldest input that a tick has answered, and the usual wait until a tick is drawn. The picture also lags for a
    /// moment after the clock jumps.
    pub fn ticks(&self) -> Option<u64> {
        let usual = self.frames_behind.iter().max_by_key(|&(_, frames)| frames);
        Some(self.longest? + usual.map_or(0, |(&ticks, _)| ticks))
    }

    pub fn observe_picture(&mut self, client: &dyn Screen) {
        if let Some((newest, own)) = client.tick().zip(client.view().own()) {
            // A tick starts to show once the picture has reached the one before.
            *self.frames_behind.entry(newest.saturating_sub(own.tick as u64 + 1)).or_default() += 1;
        }
    }

    fn is_tried(&self, tick: u64) -> bool {
        let mut recent = self.given.iter().rev().skip_while(|given| given.0 > tick).map(|given| given.1);
        let (new, old) = (recent.next(), recent.next());
        tick.is_multiple_of(EVERY)
            || (new != old && recent.take(EVERY as usize).all(|given| Some(given) == old))
    }

    /// Steps the vehicle from the tick before with each recent input, and sees which gives the pose
    /// and the aim that the client has. A tick counts only if the other input before that one would not have.
    pub fn observe(&mut self, client: &dyn Screen, inputs: &[(u64, Input)], is_measured: bool) {
        self.given.extend(inputs);
        self.given.drain(..self.given.len().saturating_sub(LONGEST));
        let (Some(setting), Some(tick)) =
            (client.setting(), client.fresh_ticks().find(|&tick| self.is_tried(tick)))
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
        if let Some(level) = client.level() {
            world.restore_level(level.clone());
        }
        let (Some(kind), Some(own)) = (setting.kind(after.kind), client.seat()) else { return };
        let effect = |state: &State| {
            (state.body(), kind.read::<Turret>(state).map(|turret| (turret.yaw, turret.pitch)))
        };
        let wanted = effect(&after.state);
        let mut outcome = |input: Input| {
            let given = |index: u8| {
                if index == own.index { input } else { kind.schema().input_at(&after.state, index) }
            };
            let inputs: Vec<_> = kind
                .schema()
                .stations()
                .map(|index| (Seat { entity: after.id, index }, given(index)))
                .collect();
            world.reset(tick - 1);
            world.restore(before.clone()).ok()?;
            world.step_seats(&inputs);
            let state = &world.get(before.id)?.state;
            Some((effect(state), kind.schema().input_at(state, own.index)))
        };
        let mut recent = self.given.iter().rev().filter(|given| given.0 <= tick);
        // In a contact, the vehicle alone can land on the same pose with an older input by chance.
        let held = kind.schema().input_at(&after.state, own.index);
        if let Some(&(given_at, answered)) = recent.find(|given| outcome(given.1) == Some((wanted, held)))
            && recent
                .find(|given| given.1 != answered)
                .is_some_and(|given| outcome(given.1).is_none_or(|(found, _)| found != wanted))
        {
            self.longest = self.longest.max(Some(tick - given_at));
        }
    }
}
