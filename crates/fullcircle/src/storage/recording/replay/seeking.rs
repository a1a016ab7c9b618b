//! Getting to a keyframe without stepping the ticks before it.

use std::io::{Read, Seek};

use super::spans::{Detail, Ending, Tick};
use super::state::MatchState;
use super::{MISFIT, Replay};
use crate::recording::{PlayerTick, RecordingError};

/// A replay at a keyframe. Its world is empty, since the keyframe's values have the entities.
pub struct Checkpoint {
    state: MatchState,
    players: Vec<PlayerTick>,
    next_block: (u64, u64),
}

impl Checkpoint {
    pub fn tick(&self) -> u64 {
        self.state.world.tick()
    }
}

impl<R: Read + Seek> Replay<R> {
    /// Call once it is open. No players are recorded for the first tick, so this takes those of the second.
    pub(crate) fn first_checkpoint(&mut self) -> Result<Checkpoint, RecordingError> {
        self.pass_to(self.state.world.tick());
        let checkpoint = self.checkpoint();
        self.read_span(Detail::All)?;
        let players = self.coming.front().map(|tick| tick.players.clone()).unwrap_or_default();
        Ok(Checkpoint { players, ..checkpoint })
    }

    /// Call after skipping to a keyframe.
    pub(crate) fn checkpoint(&self) -> Checkpoint {
        let (state, players) = (self.state.clone(), self.present.players.clone());
        Checkpoint { state, players, next_block: self.blocks.next_place() }
    }

    /// Leaves it as if it had skipped to there. `origin` is where the recording begins in its reader.
    pub(crate) fn resume(&mut self, origin: u64, checkpoint: &Checkpoint) -> Result<(), RecordingError> {
        self.blocks.go_to(origin, checkpoint.next_block)?;
        let threads = self.state.world.threads().clone();
        self.state = checkpoint.state.clone();
        self.state.world.set_threads(threads);
        self.present = Tick { players: checkpoint.players.clone(), ..Tick::default() };
        (self.coming, self.ending, self.is_whole) = Default::default();
        Ok(())
    }

    /// Makes the edits up to the next keyframe, or to the end if there is none, and says which. The world is left empty.
    pub(crate) fn skip_to_keyframe(&mut self) -> Result<bool, RecordingError> {
        while self.is_whole.is_none() {
            // One of no ticks is at the same tick as the one before, with the edits that came before the end.
            let has_ticks = !self.coming.is_empty();
            if self.skip_span().ok_or_else(|| self.damage(MISFIT))? && has_ticks {
                return Ok(true);
            }
            self.read_span(Detail::Edits)?;
        }
        Ok(false)
    }

    /// Says whether it ended on a keyframe.
    fn skip_span(&mut self) -> Option<bool> {
        self.corrections.clear();
        while let Some(mut tick) = self.coming.pop_front() {
            tick.edits.drain(..).try_for_each(|edits| self.state.edit(edits))?;
            self.pass_to(self.state.world.tick() + 1);
            (self.present, self.state.level_edits) = (tick, 0);
        }
        let Some(Ending { edits, keyframe, .. }) = self.ending.take() else { return Some(false) };
        edits.into_iter().try_for_each(|edits| self.state.edit(edits))?;
        self.pass_to(self.state.world.tick());
        keyframe.map_or(Some(false), |keyframe| self.state.keyframes.read(keyframe).map(|()| true))
    }

    fn pass_to(&mut self, tick: u64) {
        self.state.world.reset(tick);
        self.state.forget_changes();
    }

    /// Fills the world from the keyframe that it has skipped to, so that it can step again.
    pub(crate) fn load_keyframe(&mut self) -> Result<(), RecordingError> {
        let tick = self.state.world.tick();
        (self.last_right, self.last_checked, self.is_on_course) = (tick, tick, true);
        let entities = self.state.keyframe_entities();
        entities.and_then(|entities| self.state.replace_entities(entities)).ok_or_else(|| self.damage(MISFIT))
    }
}
