//! Running a recorded match again, and checking it against its hashes.

mod seeking;
mod spans;
mod state;
mod verification;

use std::collections::{BTreeMap, VecDeque};
use std::io::Read;

use fullcircle_sim::model::Models;
use fullcircle_sim::{Condition, EntityId, Input, Seat, Setting, Threads, World};
pub(super) use seeking::Checkpoint;
use spans::{Detail, Ending, Tick};
use state::MatchState;
pub use verification::Mismatch;

use super::corrections::StoredCorrection;
use super::format::{Edits, PREAMBLE, Start};
use super::{PlayerTick, RecordingError, Testimony};
use crate::storage::blocks::{BlockReader, WORLD_LIMIT};
use crate::storage::layouts::from_cbor;
use crate::wire::sequence::MAX_START;
use crate::{ClientId, Properties};

const UNREADABLE: &str = "it is not what this version of the format holds";
const MISFIT: &str = "it holds a state or an edit that does not fit the recording's setting";

/// A recording as it plays. It reads one block at a time, so it takes a match of any length.
///
/// Where a hash differs, as it will once the physics has changed, it notes the first [`Mismatch`] and is put back on
/// course by each keyframe.
pub struct Replay<R> {
    blocks: BlockReader<R>,
    state: MatchState,
    physics_version: u16,
    coming: VecDeque<Tick>,
    ending: Option<Ending>,
    present: Tick,
    /// Each with the count of blocks read when it came, since an id can be used again.
    names: BTreeMap<(ClientId, u64), String>,
    corrections: Vec<Testimony>,
    hashes_verified: u64,
    /// The tick of the last hash that was right.
    last_right: u64,
    last_checked: u64,
    is_on_course: bool,
    mismatch: Option<Mismatch>,
    /// Once it is over: whether it had its proper end.
    is_whole: Option<bool>,
}

impl<R: Read> Replay<R> {
    /// Reads up to the first keyframe. `models` must have every custom model that the match used.
    pub fn open(reader: R, models: Models) -> Result<Self, RecordingError> {
        let mut blocks = BlockReader::open(reader, PREAMBLE)?;
        let bytes = blocks.next(WORLD_LIMIT, None)?.ok_or(RecordingError::NoStart(blocks.bytes_read))?;
        let start = from_cbor(&bytes).filter(|start: &Start| start.tick <= MAX_START);
        let start = start.ok_or(blocks.damage(None, UNREADABLE))?;
        let setting = Setting::with_models(start.setting, models)?;
        let mut replay = Self {
            blocks,
            physics_version: start.physics_version,
            state: MatchState::new(World::at_tick(setting, start.tick), start.layouts),
            coming: VecDeque::new(),
            ending: None,
            present: Tick::default(),
            names: BTreeMap::new(),
            corrections: Vec::new(),
            hashes_verified: 0,
            last_right: start.tick,
            last_checked: start.tick,
            is_on_course: true,
            mismatch: None,
            is_whole: None,
        };
        if let Some(conditions) = start.conditions {
            replay.state.world.set_conditions(conditions).map_err(|_| replay.blocks.damage(None, MISFIT))?;
        }
        if let Some(diff) = &start.level_diff {
            let level =
                replay.state.world.level().patched(diff).map_err(|_| replay.blocks.damage(None, MISFIT))?;
            replay.state.world.restore_level(level);
        }
        replay.state.edit_level(start.level_edits).ok_or(replay.blocks.damage(None, MISFIT))?;
        replay.state.level_edits = 0;
        replay.read_span(Detail::All)?;
        let first = replay.ending.take().filter(|_| replay.coming.is_empty());
        let Some(Ending { hash, keyframe: Some(keyframe), edits, .. }) = first else {
            return Err(RecordingError::NoStart(replay.blocks.bytes_read));
        };
        let mut properties = edits.into_iter().flat_map(|edits| edits.properties);
        properties
            .try_for_each(|it| replay.state.properties.apply(it))
            .map_err(|_| replay.blocks.damage(None, MISFIT))?;
        replay.take_keyframe(keyframe).ok_or(replay.blocks.damage(None, MISFIT))?;
        replay.check(hash);
        Ok(replay)
    }

    /// Plays one tick, and says whether there was one. After an error there are no more.
    pub fn step(&mut self) -> Result<bool, RecordingError> {
        self.try_step().inspect_err(|_| (self.coming, self.is_whole) = (VecDeque::new(), Some(false)))
    }

    fn try_step(&mut self) -> Result<bool, RecordingError> {
        self.state.forget_changes();
        self.corrections.clear();
        while self.coming.is_empty() {
            if self.is_whole.is_some() {
                return Ok(false);
            }
            // Or any number of spans with no ticks would pile theirs up.
            self.corrections.clear();
            self.read_span(Detail::All)?;
            self.end_span()?;
        }
        self.present = self.coming.pop_front().unwrap_or_default();
        let (edits, corrections) =
            (std::mem::take(&mut self.present.edits), std::mem::take(&mut self.present.corrections));
        self.between_ticks(edits, corrections)?;
        self.state.world.step_seats(&self.present.inputs);
        self.state.level_edits = 0;
        self.end_span().map(|()| true)
    }

    fn between_ticks(
        &mut self,
        edits: Vec<Edits>,
        corrections: Vec<StoredCorrection>,
    ) -> Result<(), RecordingError> {
        edits.into_iter().try_for_each(|edits| self.state.edit(edits)).ok_or_else(|| self.damage(MISFIT))?;
        for stored in corrections {
            let correction = stored.read(&self.state.layouts).ok_or_else(|| self.damage(UNREADABLE))?;
            self.corrections.push(correction);
        }
        Ok(())
    }

    pub(super) fn damage(&self, problem: &'static str) -> RecordingError {
        self.blocks.damage(Some(self.state.world.tick()), problem).into()
    }

    fn end_span(&mut self) -> Result<(), RecordingError> {
        let Some(Ending { edits, corrections, hash, keyframe }) =
            self.ending.take_if(|_| self.coming.is_empty())
        else {
            return Ok(());
        };
        self.between_ticks(edits, corrections)?;
        self.check(hash);
        keyframe.map_or(Some(()), |keyframe| self.take_keyframe(keyframe)).ok_or_else(|| self.damage(MISFIT))
    }
}

impl<R> Replay<R> {
    /// The world after the last tick that was played.
    pub fn world(&self) -> &World {
        &self.state.world
    }

    /// The properties as of that tick, whatever their audiences were.
    pub fn properties(&self) -> &Properties {
        &self.state.properties
    }

    /// The changes of the conditions that were pending after that tick, in order, each with its own tick.
    pub(super) fn pending_conditions(&self) -> impl Iterator<Item = (u64, Condition)> {
        let pending = self.state.announced.range((self.state.world.tick() + 1, 0)..);
        pending.map(|(&(tick, _), &change)| (tick, change))
    }

    /// Shares each step between these threads. It changes no result.
    pub fn set_threads(&mut self, threads: Threads) {
        self.state.world.set_threads(threads);
    }

    /// Starts or stops gathering an entity's [telemetry](World::telemetry), from the next tick.
    pub fn request_telemetry(&mut self, id: EntityId, is_wanted: bool) {
        self.state.world.request_telemetry(id, is_wanted);
    }

    /// The inputs of that tick, as the server used them.
    pub fn inputs(&self) -> &[(Seat, Input)] {
        &self.present.inputs
    }

    /// The entities that the game made, changed, woke or removed for that tick, or that a keyframe put right.
    pub fn edited(&self) -> &[EntityId] {
        &self.state.edited
    }

    /// Every entity that may differ from the tick before.
    pub(super) fn changed(&self) -> impl Iterator<Item = EntityId> {
        self.state.world.stepped().chain(self.state.edited.iter().chain(&self.state.fed).copied())
    }

    /// How that tick went for each player.
    pub fn players(&self) -> &[PlayerTick] {
        &self.present.players
    }

    /// Clients' own reports of corrections that came up with that tick. They are about ticks near it.
    pub fn testimonies(&self) -> &[Testimony] {
        &self.corrections
    }

    /// What a player called themselves. These are their own words.
    pub fn name_of(&self, client: ClientId) -> Option<&str> {
        // Those who were there from the start are named in the third block.
        let given = self.names.range((client, 0)..=(client, self.blocks.next_place().0.max(3)));
        given.map(|(_, name)| name.as_str()).next_back()
    }

    /// The [physics](crate::sim::PHYSICS_VERSION) that the match was played with. No other will verify it.
    pub fn physics_version(&self) -> u16 {
        self.physics_version
    }

    /// The [version](super::FORMAT_VERSION) that the recording was written in.
    pub fn format_version(&self) -> u16 {
        self.blocks.version
    }

    /// The tick of the latest hash, and whether it was right. If not, the ticks since the hash before it were played
    /// otherwise than they happened.
    pub fn last_check(&self) -> (u64, bool) {
        (self.last_checked, self.is_on_course)
    }

    /// How many hashes have been right so far.
    pub fn hashes_verified(&self) -> u64 {
        self.hashes_verified
    }

    /// The first that was not.
    pub fn mismatch(&self) -> Option<&Mismatch> {
        self.mismatch.as_ref()
    }

    /// Whether every hash so far has been right.
    pub fn is_verified(&self) -> bool {
        self.mismatch.is_none()
    }

    /// Whether it has reached the end that a server writes when it stops. One that was cut short has none.
    pub fn is_complete(&self) -> bool {
        self.is_whole == Some(true)
    }
}
