//! Writing down what a world is given, tick by tick.

use std::collections::{BTreeMap, BTreeSet};

use fullcircle_sim::level::LevelEdit;
use fullcircle_sim::{Condition, Conditions, EntityId, FieldChange, Input, KindId, Seat, World};

use super::PlayerTick;
use super::corrections::StoredCorrection;
use super::format::{
    Block, ConditionsEdit, Edits, MOST_CORRECTIONS, MOST_FIELDS, Redefinition, SPAN_TICKS, Span,
};
use super::keyframes::Keyframes;
use super::players::PlayerRun;
use crate::kinds::kind_of;
use crate::properties::PropertyChange;
use crate::storage::blocks::BlockWriter;
use crate::storage::layouts::{layouts, to_cbor};
use crate::wire::bits::Writer;
use crate::wire::inputs::write_run;
use crate::wire::message::{MAX_EDITS_A_TICK, encode};
use crate::{ClientId, Correction, Properties, Value};

/// With more bytes than this waiting to be taken, a recording ends.
const MOST_UNTAKEN: usize = 1 << 30;

/// A span is closed early once its changes to properties take about this many bytes.
const MOST_PROPERTY_BYTES: usize = 8 << 20;

/// Unbroken runs of something, each with the offset at which it starts.
type Runs<T> = Vec<(u8, Vec<T>)>;

fn extend<T>(runs: &mut Runs<T>, offset: u8, item: T, goes_with: impl Fn(&T) -> bool) {
    match runs.last_mut() {
        Some((start, run)) if *start + run.len() as u8 == offset && goes_with(&run[0]) => run.push(item),
        _ => runs.push((offset, vec![item])),
    }
}

pub(crate) struct Recorder {
    blocks: BlockWriter,
    most_untaken: usize,
    is_cut_short: bool,
    keyframes: Keyframes,
    keyframe_ticks: u64,
    since_keyframe: u64,
    span: Span,
    /// In the span's corrections.
    fields: usize,
    property_bytes: usize,
    inputs: BTreeMap<Seat, Runs<Input>>,
    players: BTreeMap<ClientId, Runs<PlayerTick>>,
    /// For the next tick.
    edits: Edits,
    /// By tick and slot.
    announced: BTreeMap<(u64, u16), Condition>,
    edited: BTreeSet<EntityId>,
    /// An edit wakes what it touches, and those are told apart from these.
    awake: Vec<EntityId>,
}

impl Recorder {
    /// Its bytes follow those of an [`Opening`](super::Opening).
    pub fn new(world: &World, properties: &Properties, keyframe_ticks: u64) -> Self {
        let mut recorder = Self {
            blocks: BlockWriter::after(1),
            most_untaken: MOST_UNTAKEN,
            is_cut_short: false,
            keyframes: Keyframes::default(),
            keyframe_ticks,
            since_keyframe: 0,
            span: Span::default(),
            fields: 0,
            property_bytes: 0,
            inputs: BTreeMap::new(),
            players: BTreeMap::new(),
            edits: Edits::default(),
            announced: BTreeMap::new(),
            edited: BTreeSet::new(),
            awake: world.awake().map(|entity| entity.id).collect(),
        };
        recorder.note_properties(
            properties.iter().map(|(owner, name, value)| (owner, name.into(), Some(value.clone()))),
        );
        recorder.close_edits(world);
        recorder.span.hash = world.hash();
        recorder.span.keyframe = Some(recorder.keyframes.write(world));
        recorder.close_span();
        recorder
    }

    /// Puts bytes before all that are waiting to be taken.
    pub fn prepend(&mut self, bytes: Vec<u8>) {
        self.blocks.bytes.splice(..0, bytes);
    }

    pub fn note_edited(&mut self, ids: &[EntityId]) {
        self.edited.extend(ids);
    }

    pub fn note_level_edit(&mut self, edit: LevelEdit) {
        self.edits.level.push(edit);
    }

    /// A change of the conditions has been scheduled.
    pub fn note_announced(&mut self, tick: u64, change: Condition) {
        self.announced.insert((tick, change.slot()), change);
    }

    /// Call with what has been applied for the next step.
    pub fn note_scheduled(&mut self, present: Conditions, is_new: bool, fed: &[(EntityId, FieldChange)]) {
        let announced = std::mem::take(&mut self.announced).into_iter();
        let announced: Vec<_> = announced.map(|((tick, _), change)| (tick, change)).collect();
        self.edits.conditions =
            (is_new || !announced.is_empty()).then(|| to_cbor(&ConditionsEdit { present, announced }));
        self.edits.fed.extend(fed);
    }

    pub fn note_redefinition(&mut self, world: &World, kind: KindId) {
        let model = world.setting().def().definitions[usize::from(kind.0)].model.clone();
        let layouts = layouts(world.setting());
        self.edits.redefinitions.push(to_cbor(&Redefinition { kind, model, layouts, added_as: None }));
        self.edited.extend(world.entities().filter(|entity| entity.kind == kind).map(|entity| entity.id));
        // These would be read by the new layouts.
        let present = self.span.corrections.iter_mut().filter(|it| it.offset == self.span.ticks);
        present.for_each(|it| it.fields.clear());
    }

    pub fn note_new_kind(&mut self, world: &World, kind: KindId) {
        let added = &world.setting().def().definitions[usize::from(kind.0)];
        let (model, added_as) = (added.model.clone(), Some(added.name.clone()));
        self.edits.redefinitions.push(to_cbor(&Redefinition {
            kind,
            model,
            layouts: layouts(world.setting()),
            added_as,
        }));
    }

    pub fn note_properties(&mut self, changes: impl IntoIterator<Item = PropertyChange>) {
        for change in changes {
            self.property_bytes += 16 + change.1.len() + change.2.as_ref().map_or(0, Value::size);
            self.edits.properties.push(change);
        }
    }

    pub fn note_name(&mut self, client: ClientId, name: &str) {
        self.span.names.push((client, name.into()));
    }

    pub fn note_correction(&mut self, world: &World, client: ClientId, it: &Correction, is_counted: bool) {
        let kind = world.get(it.compared.0).and_then(|it| Some((it.kind, world.setting().kind(it.kind)?)));
        let mut correction = StoredCorrection::new(client, it, kind, is_counted);
        correction.offset = self.span.ticks;
        self.fields += correction.fields.len();
        if self.fields > MOST_FIELDS {
            correction.fields.clear();
        }
        if self.span.corrections.len() < MOST_CORRECTIONS {
            self.span.corrections.push(correction);
        }
    }

    /// Call just before each step, with its inputs.
    pub fn before_step(&mut self, world: &World, inputs: &[(Seat, Input)]) {
        self.close_edits(world);
        for &(seat, input) in inputs {
            if let Some(kind) = kind_of(world, seat.entity) {
                let runs = self.inputs.entry(seat).or_default();
                extend(runs, self.span.ticks, kind.schema().relevant(seat.index, input), |_| true);
            }
        }
    }

    /// Call just after each step.
    pub fn after_step(&mut self, world: &World) {
        (self.span.ticks, self.since_keyframe) = (self.span.ticks + 1, self.since_keyframe + 1);
        self.awake.clear();
        self.awake.extend(world.awake().map(|entity| entity.id));
        if self.since_keyframe >= self.keyframe_ticks {
            self.span.keyframe = Some(self.keyframes.write(world));
        }
        if self.is_span_full() {
            self.span.hash = world.hash();
        }
    }

    /// Call after each step, with how it went for each player.
    pub fn end_tick(&mut self, players: impl Iterator<Item = PlayerTick>) {
        for player in players {
            let runs = self.players.entry(player.client).or_default();
            extend(runs, self.span.ticks - 1, player, |first| first.seat == player.seat);
        }
        if self.is_span_full() {
            self.close_span();
        }
    }

    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.blocks.bytes)
    }

    /// Edits since the last tick are kept too, so that a replay ends on the world as it now is.
    pub fn finish(mut self, world: &World) -> Vec<u8> {
        self.close_edits(world);
        (self.span.hash, self.span.keyframe) = (world.hash(), Some(self.keyframes.write(world)));
        self.close_span();
        self.write(&Block::End);
        self.take()
    }

    fn is_span_full(&self) -> bool {
        // A second's worth of edits could be more than a block may hold.
        let level_edits: usize = self.span.edits.iter().map(|(_, edits)| edits.level.len()).sum();
        self.span.ticks == SPAN_TICKS
            || self.span.keyframe.is_some()
            || level_edits >= MAX_EDITS_A_TICK
            || self.property_bytes >= MOST_PROPERTY_BYTES
    }

    fn close_edits(&mut self, world: &World) {
        let Edits { redefinitions, level, properties, conditions, fed, .. } = &self.edits;
        if self.edited.is_empty()
            && level.is_empty()
            && redefinitions.is_empty()
            && conditions.is_none()
            && fed.is_empty()
            && properties.is_empty()
        {
            return;
        }
        self.awake.sort_unstable();
        let woken = world.awake().map(|entity| entity.id).filter(|id| self.awake.binary_search(id).is_err());
        self.edited.extend(woken);
        let mut edits = std::mem::take(&mut self.edits);
        for id in std::mem::take(&mut self.edited) {
            match world.get(id) {
                Some(entity) => edits.given.push((id, entity.kind, entity.state.values().to_vec())),
                None => edits.removed.push(id),
            }
        }
        self.span.edits.push((self.span.ticks, edits));
    }

    fn close_span(&mut self) {
        let mut span = std::mem::take(&mut self.span);
        (self.fields, self.property_bytes) = (0, 0);
        for (seat, runs) in std::mem::take(&mut self.inputs) {
            span.inputs.extend(runs.into_iter().map(|(offset, run)| {
                let mut out = Writer::default();
                write_run(&mut out, &run);
                (seat, offset, out.finish())
            }));
        }
        let runs = std::mem::take(&mut self.players).into_values().flatten();
        span.player_runs = runs.map(|(offset, ticks)| PlayerRun::new(offset, &ticks)).collect();
        if span.keyframe.is_some() {
            self.since_keyframe = 0;
        }
        self.write(&Block::Span(span.into()));
    }

    /// Once a block has been left out, so are the rest. What came before still plays, as a file that was cut short does.
    fn write(&mut self, block: &Block) {
        self.is_cut_short |= self.blocks.bytes.len() > self.most_untaken;
        if !self.is_cut_short {
            self.blocks.add(&encode(block));
        }
    }
}

#[cfg(test)]
mod tests {
    use fullcircle_assets::presets;
    use fullcircle_sim::level::{LevelDef, Surface};
    use fullcircle_sim::{Setting, SettingDef, def};

    use super::*;
    use crate::recording::{Opening, Replay};

    fn empty_world() -> World {
        let level = def!(LevelDef { name: "void".into(), surfaces: vec![Surface::asphalt()] });
        World::new(Setting::new(SettingDef::new(level, presets()[..1].to_vec())).unwrap())
    }

    /// In each tick, another player comes and goes.
    fn record(recorder: &mut Recorder, world: &mut World, ticks: u64) {
        for _ in 0..ticks {
            let client = ClientId(world.tick());
            recorder.note_name(client, "someone who does not stay for long");
            recorder.before_step(world, &[]);
            world.step(&[]);
            recorder.after_step(world);
            recorder.end_tick([PlayerTick::new(client, None)].into_iter());
        }
    }

    #[test]
    fn it_keeps_nothing_of_players_who_have_gone() {
        let mut world = empty_world();
        let mut recorder = Recorder::new(&world, &Properties::default(), 300);
        let mut play = |ticks| {
            record(&mut recorder, &mut world, ticks);
            recorder.take();
        };
        play(600);
        assert_eq!(allocation_counter::measure(|| play(6000)).bytes_current, 0);
    }

    #[test]
    fn bytes_that_are_never_taken_end_it_and_what_it_has_still_plays() {
        let mut world = empty_world();
        let mut file = Opening::new(&world).into_bytes();
        let mut recorder =
            Recorder { most_untaken: 4000, ..Recorder::new(&world, &Properties::default(), 300) };
        record(&mut recorder, &mut world, 3000);
        let waiting = recorder.take();
        assert!((4000..6000).contains(&waiting.len()), "{}", waiting.len());
        record(&mut recorder, &mut world, 120);
        file.extend([waiting, recorder.finish(&world)].concat());

        let mut replay = Replay::open(file.as_slice(), Default::default()).unwrap();
        while replay.step().unwrap() {}
        assert!(replay.is_verified() && !replay.is_complete() && (60..3000).contains(&replay.world().tick()));
    }
}
