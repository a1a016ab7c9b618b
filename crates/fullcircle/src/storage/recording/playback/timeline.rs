//! A replay that can be moved to any of its ticks.

use std::io::{Read, Seek};
use std::ops::RangeInclusive;

use fullcircle_sim::World;
use fullcircle_sim::model::Models;

use crate::recording::replay::Checkpoint;
use crate::recording::{RecordingError, Replay};

/// Each keyframe is coded against the one before, so decoding has to start from a checkpoint. When there are more
/// than this, every other one is dropped.
const MOST_CHECKPOINTS: usize = 32;

const CHANGED: &str = "the file has changed since it was opened";

pub(super) struct Timeline<R> {
    pub replay: Replay<R>,
    /// Where the recording begins in its reader.
    origin: u64,
    /// The tick of each keyframe, in order. There is always one.
    keyframes: Vec<u64>,
    /// At the first keyframe, and evenly spaced from there.
    checkpoints: Vec<Checkpoint>,
    last_tick: u64,
    is_complete: bool,
    /// After an error, the replay cannot step until it has been moved to a tick.
    pub is_lost: bool,
}

impl<R: Read + Seek> Timeline<R> {
    /// Reads the whole file, and steps nothing.
    pub fn open(mut reader: R, models: Models) -> Result<Self, RecordingError> {
        let origin = reader.stream_position()?;
        let mut replay = Replay::open(reader, models)?;
        let first = replay.world().tick();
        let (mut keyframes, mut checkpoints, mut stride) = (vec![first], vec![replay.first_checkpoint()?], 1);
        while replay.skip_to_keyframe()? {
            if keyframes.len() % stride == 0 {
                checkpoints.push(replay.checkpoint());
            }
            if checkpoints.len() > MOST_CHECKPOINTS {
                (checkpoints, stride) = (checkpoints.into_iter().step_by(2).collect(), stride * 2);
            }
            keyframes.push(replay.world().tick());
        }
        let (last_tick, is_complete) = (replay.world().tick(), replay.is_complete());
        let mut timeline =
            Self { replay, origin, keyframes, checkpoints, last_tick, is_complete, is_lost: true };
        timeline.go_to(first, |_| {})?;
        Ok(timeline)
    }

    /// Moves to one of its ticks, and returns how many it stepped. `stepped` sees the world after each of those.
    pub fn go_to(&mut self, tick: u64, mut stepped: impl FnMut(&World)) -> Result<u64, RecordingError> {
        let keyframe = self.keyframes[self.keyframes.partition_point(|&at| at <= tick).saturating_sub(1)];
        if std::mem::replace(&mut self.is_lost, true) || !(keyframe..=tick).contains(&self.tick()) {
            self.load_keyframe(keyframe)?;
        }
        self.is_lost = false;
        let count = tick - self.tick();
        (0..count).try_for_each(|_| self.step().map(|()| stepped(self.replay.world())))?;
        self.take_last_edits().map(|_| count)
    }

    /// Steps to the next tick, even if a keyframe has it, so that its events are known.
    pub fn step(&mut self) -> Result<(), RecordingError> {
        self.is_lost = true;
        if !self.replay.step()? {
            return Err(self.replay.damage(CHANGED));
        }
        self.is_lost = false;
        Ok(())
    }

    /// What the game did between a recording's last tick and its end belongs to that tick. This says whether it is there.
    pub fn take_last_edits(&mut self) -> Result<bool, RecordingError> {
        let is_at_end = self.is_complete && self.tick() == self.last_tick;
        if is_at_end {
            self.is_lost = true;
            if self.replay.step()? {
                return Err(self.replay.damage(CHANGED));
            }
            self.is_lost = false;
        }
        Ok(is_at_end)
    }

    fn load_keyframe(&mut self, tick: u64) -> Result<(), RecordingError> {
        let nearest = self.checkpoints.partition_point(|checkpoint| checkpoint.tick() <= tick);
        self.replay.resume(self.origin, &self.checkpoints[nearest.saturating_sub(1)])?;
        while self.tick() < tick && self.replay.skip_to_keyframe()? {}
        if self.tick() != tick {
            return Err(self.replay.damage(CHANGED));
        }
        self.replay.load_keyframe()
    }
}

impl<R> Timeline<R> {
    pub fn tick(&self) -> u64 {
        self.replay.world().tick()
    }

    pub fn ticks(&self) -> RangeInclusive<u64> {
        self.keyframes[0]..=self.last_tick
    }

    pub fn keyframes(&self) -> &[u64] {
        &self.keyframes
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }
}
