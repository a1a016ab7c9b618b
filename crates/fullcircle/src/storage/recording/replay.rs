//! Running a recorded match again, and checking it against its hashes.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::io::Read;

use fullcircle_sim::level::LevelEdit;
use fullcircle_sim::model::Models;
use fullcircle_sim::{Entity, EntityId, Input, Seat, Setting, Threads, World};
use serde::de::DeserializeOwned;

use super::corrections::{CorrectionV1, StoredCorrection};
use super::format::{
    Block, Edits, EditsV1, KeyframeEntity, MOST_CORRECTIONS, MOST_FIELDS, MOST_PLAYERS, MOST_SEATS, PREAMBLE,
    Redefinition, SPAN_LIMIT, SPAN_TICKS, Span, Start,
};
use super::keyframes::Keyframes;
use super::{PlayerTick, RecordingError, Testimony};
use crate::storage::blocks::{BlockReader, WORLD_LIMIT};
use crate::storage::layouts::{Layouts, Translation, from_cbor};
use crate::text::printable;
use crate::wire::bits::Reader;
use crate::wire::inputs::read_run;
use crate::wire::message::{MAX_EDITS_A_TICK, decode};
use crate::wire::sequence::MAX_START;
use crate::{ClientId, Difference};

const UNREADABLE: &str = "it is not what this version of the format holds";
const MISFIT: &str = "it holds a state or an edit that does not fit the recording's setting";

/// Where a replay first parted from the match that was recorded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The first tick whose hash differs.
    pub tick: u64,
    /// The tick of the hash before that one.
    pub last_right: u64,
    /// At the next keyframe, once the replay has reached it: the first entity that differs, and the field.
    pub culprit: Option<(EntityId, String)>,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the replay parts from the recording between ticks {} and {}", self.last_right, self.tick)?;
        let culprit = self.culprit.as_ref();
        culprit.map_or(Ok(()), |(entity, field)| {
            write!(f, "; at the next keyframe, {field} of entity {entity} differs")
        })
    }
}

#[derive(Default)]
struct Tick {
    edits: Vec<Edits>,
    inputs: Vec<(Seat, Input)>,
    players: Vec<PlayerTick>,
    corrections: Vec<StoredCorrection>,
}

/// What is left of a span once its ticks are played.
struct Ending {
    edits: Vec<Edits>,
    corrections: Vec<StoredCorrection>,
    hash: u64,
    keyframe: Option<Vec<KeyframeEntity>>,
}

/// A recording as it plays. It reads one block at a time, so it takes a match of any length.
///
/// Where a hash differs, as it will once the physics has changed, it notes the first [`Mismatch`] and is put back on
/// course by each keyframe.
pub struct Replay<R> {
    blocks: BlockReader<R>,
    world: World,
    physics_version: u16,
    layouts: Layouts,
    translation: Translation,
    keyframes: Keyframes,
    coming: VecDeque<Tick>,
    ending: Option<Ending>,
    present: Tick,
    edited: Vec<EntityId>,
    /// Since the last tick. Counting them bounds the work that a forged tick can ask for.
    level_edits: usize,
    names: BTreeMap<ClientId, String>,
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
            translation: Translation::new(&setting, &start.layouts),
            layouts: start.layouts,
            world: World::at_tick(setting, start.tick),
            physics_version: start.physics_version,
            keyframes: Keyframes::default(),
            coming: VecDeque::new(),
            ending: None,
            present: Tick::default(),
            edited: Vec::new(),
            level_edits: 0,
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
            replay.world.set_conditions(conditions).map_err(|_| replay.blocks.damage(None, MISFIT))?;
        }
        if let Some(diff) = &start.level_diff {
            let level = replay.world.level().patched(diff).map_err(|_| replay.blocks.damage(None, MISFIT))?;
            replay.world.restore_level(level);
        }
        replay.edit_level(start.level_edits).ok_or(replay.blocks.damage(None, MISFIT))?;
        replay.level_edits = 0;
        replay.read_span()?;
        let first = replay.ending.take().filter(|_| replay.coming.is_empty());
        let Some(Ending { hash, keyframe: Some(keyframe), .. }) = first else {
            return Err(RecordingError::NoStart(replay.blocks.bytes_read));
        };
        replay.take_keyframe(keyframe).ok_or(replay.blocks.damage(None, MISFIT))?;
        replay.check(hash);
        Ok(replay)
    }

    /// Plays one tick, and says whether there was one. After an error there are no more.
    pub fn step(&mut self) -> Result<bool, RecordingError> {
        self.try_step().inspect_err(|_| (self.coming, self.is_whole) = (VecDeque::new(), Some(false)))
    }

    fn try_step(&mut self) -> Result<bool, RecordingError> {
        self.edited.clear();
        self.corrections.clear();
        while self.coming.is_empty() {
            if self.is_whole.is_some() {
                return Ok(false);
            }
            // Or any number of spans with no ticks would pile theirs up.
            self.corrections.clear();
            self.read_span()?;
            self.end_span()?;
        }
        self.present = self.coming.pop_front().unwrap_or_default();
        let (edits, corrections) =
            (std::mem::take(&mut self.present.edits), std::mem::take(&mut self.present.corrections));
        self.between_ticks(edits, corrections)?;
        self.world.step_seats(&self.present.inputs);
        self.level_edits = 0;
        self.end_span().map(|()| true)
    }

    fn between_ticks(
        &mut self,
        edits: Vec<Edits>,
        corrections: Vec<StoredCorrection>,
    ) -> Result<(), RecordingError> {
        edits.into_iter().try_for_each(|edits| self.edit(edits)).ok_or_else(|| self.damage(MISFIT))?;
        for stored in corrections {
            let correction = stored.read(&self.layouts).ok_or_else(|| self.damage(UNREADABLE))?;
            self.corrections.push(correction);
        }
        Ok(())
    }

    fn damage(&self, problem: &'static str) -> RecordingError {
        self.blocks.damage(Some(self.world.tick()), problem).into()
    }

    fn read_span(&mut self) -> Result<(), RecordingError> {
        let bytes = self.blocks.next(SPAN_LIMIT, Some(self.world.tick()))?;
        let Some(bytes) = bytes else {
            self.is_whole = Some(false);
            return Ok(());
        };
        match self.blocks.version {
            1 => self.take_block(&bytes, Self::unpack_v1),
            _ => self.take_block(&bytes, Self::unpack),
        }
        .ok_or_else(|| self.damage(UNREADABLE))
    }

    fn take_block<T: DeserializeOwned, E: DeserializeOwned>(
        &mut self,
        bytes: &[u8],
        unpack: fn(&mut Self, Span<T, E>) -> Option<()>,
    ) -> Option<()> {
        match decode(bytes).ok()? {
            Block::Span(span) => unpack(self, *span)?,
            Block::End => self.is_whole = Some(true),
        }
        Some(())
    }

    fn unpack_v1(&mut self, span: Span<CorrectionV1, EditsV1>) -> Option<()> {
        let Span { ticks, inputs, edits, hash, keyframe, names, player_runs, corrections } = span;
        self.corrections.extend(corrections.into_iter().map(Testimony::from));
        self.unpack(Span {
            ticks,
            inputs,
            edits: edits.into_iter().map(|(offset, edits)| (offset, edits.into())).collect(),
            hash,
            keyframe,
            names,
            player_runs,
            corrections: Vec::new(),
        })
    }

    fn unpack(&mut self, span: Span) -> Option<()> {
        // One more, for the edits that follow the last.
        let count = usize::from(Some(span.ticks).filter(|&ticks| ticks <= SPAN_TICKS)?) + 1;
        let mut ticks: Vec<Tick> = std::iter::repeat_with(Tick::default).take(count).collect();
        for (seat, offset, bytes) in span.inputs {
            for (index, input) in (usize::from(offset)..).zip(read_run(&mut Reader::new(&bytes)).ok()?) {
                ticks
                    .get_mut(index)
                    .filter(|tick| tick.inputs.len() < MOST_SEATS)?
                    .inputs
                    .push((seat, input));
            }
        }
        for run in span.player_runs {
            for (index, player) in (usize::from(run.offset)..).zip(run.ticks().ok()?) {
                ticks.get_mut(index).filter(|tick| tick.players.len() < MOST_PLAYERS)?.players.push(player);
            }
        }
        for (offset, edits) in span.edits {
            ticks.get_mut(usize::from(offset))?.edits.push(edits);
        }
        self.names.extend(span.names.into_iter().map(|(client, name)| (client, printable(&name))));
        let fields: usize = span.corrections.iter().map(|correction| correction.fields.len()).sum();
        (span.corrections.len() <= MOST_CORRECTIONS && fields <= MOST_FIELDS).then_some(())?;
        for correction in span.corrections {
            ticks.get_mut(usize::from(correction.offset))?.corrections.push(correction);
        }
        let Tick { edits, corrections, .. } = ticks.pop()?;
        self.ending = Some(Ending { edits, corrections, hash: span.hash, keyframe: span.keyframe });
        self.coming = ticks.into();
        Some(())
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

    fn check(&mut self, hash: u64) {
        let tick = self.world.tick();
        (self.last_checked, self.is_on_course) = (tick, self.world.hash() == hash);
        if self.is_on_course {
            (self.hashes_verified, self.last_right) = (self.hashes_verified + 1, tick);
        } else {
            self.mismatch.get_or_insert(Mismatch { tick, last_right: self.last_right, culprit: None });
        }
    }

    fn edit(&mut self, edits: Edits) -> Option<()> {
        for bytes in edits.redefinitions {
            let Redefinition { kind, model, layouts } = from_cbor(&bytes)?;
            self.world.redefine(kind, model).ok()?;
            self.translation = Translation::new(self.world.setting(), &layouts);
            self.layouts = layouts;
        }
        self.edit_level(edits.level)?;
        // One that came and went between two ticks was never here.
        edits.removed.iter().for_each(|&id| _ = self.world.remove(id));
        self.edited.extend(edits.removed);
        edits.given.into_iter().try_for_each(|(id, kind, values)| {
            self.edited.push(id);
            self.world.restore(self.translation.entity(self.world.setting(), id, kind, &values)?).ok()
        })?;
        if let Some(bytes) = edits.conditions {
            self.world.set_conditions(from_cbor(&bytes)?).ok()?;
        }
        // With other physics, the entity or its field may not be there.
        for (id, stored) in edits.fed {
            let change = self
                .world
                .get(id)
                .and_then(|it| self.translation.change(self.world.setting(), it.kind, stored));
            change.inspect(|&change| _ = self.world.feed(id, change));
        }
        Some(())
    }

    /// Whatever these woke is among the entities that are given.
    fn edit_level(&mut self, edits: Vec<LevelEdit>) -> Option<()> {
        self.level_edits = Some(self.level_edits + edits.len()).filter(|&count| count <= MAX_EDITS_A_TICK)?;
        let mut level = self.world.level().clone();
        edits.into_iter().try_for_each(|edit| level.edit(edit).map(drop)).ok()?;
        self.world.restore_level(level);
        Some(())
    }

    fn take_keyframe(&mut self, keyframe: Vec<KeyframeEntity>) -> Option<()> {
        let entities = self.keyframes.read(keyframe, &self.translation, self.world.setting())?;
        if self.world.entities().eq(&entities) {
            return Some(());
        }
        // The first is what the world starts from. A later one must agree with it, even where the hashes do.
        if self.hashes_verified > 0 || self.mismatch.is_some() {
            let (tick, culprit) = (self.world.tick(), culprit(&self.world, &entities));
            let mismatch =
                self.mismatch.get_or_insert(Mismatch { tick, last_right: self.last_right, culprit: None });
            mismatch.culprit = mismatch.culprit.take().or(culprit);
        }
        self.edited.extend(self.world.entities().chain(&entities).map(|entity| entity.id));
        self.world.reset(self.world.tick());
        entities.into_iter().try_for_each(|entity| self.world.restore(entity).ok())
    }
}

impl<R> Replay<R> {
    /// The world after the last tick that was played.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Shares each step between these threads. It changes no result.
    pub fn set_threads(&mut self, threads: Threads) {
        self.world.set_threads(threads);
    }

    /// The inputs of that tick, as the server used them.
    pub fn inputs(&self) -> &[(Seat, Input)] {
        &self.present.inputs
    }

    /// The entities that the game made, changed, woke or removed for that tick, or that a keyframe put right.
    pub fn edited(&self) -> &[EntityId] {
        &self.edited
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
        self.names.get(&client).map(String::as_str)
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

fn culprit(world: &World, recorded: &[Entity]) -> Option<(EntityId, String)> {
    let Some(wanted) = recorded.iter().find(|wanted| world.get(wanted.id) != Some(wanted)) else {
        let is_extra =
            |entity: &&Entity| recorded.binary_search_by_key(&entity.id, |other| other.id).is_err();
        return world.entities().find(is_extra).map(|extra| (extra.id, "the existence".into()));
    };
    let (kind, found) =
        (world.setting().kind(wanted.kind)?, world.get(wanted.id).filter(|found| found.kind == wanted.kind));
    let field = found
        .and_then(|found| Difference::between(kind.schema(), &found.state, &wanted.state).into_iter().next());
    Some((wanted.id, field.map_or("the existence".into(), |difference| kind.path_of(&difference.field))))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use fullcircle_assets::{builtin_level, presets};
    use fullcircle_sim::SettingDef;

    use super::*;
    use crate::recording::players::PlayerRun;
    use crate::wire::bits::Writer;
    use crate::wire::inputs::write_run;
    use crate::{Cause, Correction, Origin, Server, ServerConfig};

    #[test]
    fn a_span_unfolds_to_no_more_seats_players_and_corrections_than_its_limits() {
        let world = World::new(Setting::new(SettingDef::new(builtin_level(), presets())).unwrap());
        let mut server = Server::new(world, ServerConfig::default(), Duration::ZERO).unwrap();
        server.start_recording(Duration::from_secs(5));
        let file = server.stop_recording();
        let mut replay = Replay::open(file.as_slice(), Models::default()).unwrap();
        let mut run = Writer::default();
        write_run(&mut run, &[Input::default()]);
        let seat = (Seat::driver(EntityId(1)), 0, run.finish());
        let mut unfolds = |seats, players| {
            let player_runs =
                (0..players).map(|_| PlayerRun::new(0, &[PlayerTick::new(ClientId(1), None)])).collect();
            replay
                .unpack(Span { ticks: 1, inputs: vec![seat.clone(); seats], player_runs, ..Span::default() })
                .is_some()
        };
        assert!(unfolds(131_072, 65_536) && !unfolds(131_073, 0) && !unfolds(0, 65_537));

        let correction = Correction {
            origin: Origin::new(Cause::ServerEdit, 1, EntityId(1)),
            differences: Vec::new(),
            compared: (EntityId(1), 1),
            replayed: 1..=2,
            distance: 0.0,
            unchanged: Vec::new(),
        };
        let mut holds = |count, fields| {
            let mut corrections = vec![StoredCorrection::new(ClientId(1), &correction, None, true); count];
            corrections[0].fields = vec![(0, 0, 1); fields];
            replay.unpack(Span { ticks: 1, corrections, ..Span::default() }).is_some()
        };
        assert!(holds(131_072, 262_144) && !holds(131_073, 0) && !holds(1, 262_145));
    }
}
