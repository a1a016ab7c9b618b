//! The latest states that the server has sent of each watched entity.

use std::collections::{BTreeMap, VecDeque};

use fullcircle_sim::{Body, Entity, EntityId, Kind, KindId, Setting, State, Vec3};

use crate::client::connection::STALE;
use crate::kinds::Conversion;
use crate::timeline::{SEND_INTERVAL, UNNOTICED, drift};
use crate::wire::coarse::Quantisation;
use crate::wire::coarse::signals_differ;
use crate::wire::entity_update::{Encoding, EntityUpdate, Known, UPDATES_KEPT};

/// The most entities that a client keeps, whatever a server sends.
const MAX_WATCHED: usize = 1 << 17;

/// The latest states that drawing may need.
const DRAWN: usize = 5;

/// One state of a watched entity. Drawing reads the body in every frame, and the state only when it changes.
pub struct ReceivedState {
    pub tick: u64,
    pub body: Body,
    pub is_asleep: bool,
    pub state: Box<State>,
}

impl ReceivedState {
    fn new(tick: u64, state: State) -> Self {
        Self { tick, body: state.body(), is_asleep: state.is_asleep(), state: state.into() }
    }

    /// Whether it is a loose object that lies where it did, and is news only for its signals. Such updates come at no
    /// pace, so there is no next one to wait for.
    fn lies_as(&self, older: &Self, kind: Option<&Kind>) -> bool {
        kind.is_some_and(|kind| {
            !kind.is_driven()
                && self.body.velocity == Vec3::ZERO
                && signals_differ(kind.schema(), &older.state, &self.state)
                && drift(&older.body, &self.body, kind.radius()) < UNNOTICED
        })
    }
}

/// One entity's latest states, oldest first.
pub struct Track {
    pub kind: KindId,
    pub states: VecDeque<ReceivedState>,
    /// Its last exact state from when it was predicted. The server codes against `states` alone, so
    /// this is kept apart.
    pub last_predicted: Option<Box<ReceivedState>>,
    /// The usual ticks between its latest updates, or 0.
    pub interval: u64,
}

impl Track {
    pub fn latest(&self) -> Option<&ReceivedState> {
        self.states.back().into_iter().chain(self.last_predicted.as_deref()).max_by_key(|seen| seen.tick)
    }

    /// The newest state that is at least so many ticks before one.
    pub fn before(&self, tick: u64, ticks: u64) -> Option<&ReceivedState> {
        self.states.iter().rev().find(|seen| seen.tick + ticks <= tick)
    }

    /// The median of three, so that neither a lost update nor its hasty replacement counts.
    fn usual_gap(&self, kind: Option<&Kind>) -> u64 {
        let latest = self.states.iter().rev().take(4);
        let mut gaps = [u64::MAX; 3];
        for (gap, (newer, older)) in gaps.iter_mut().zip(latest.clone().zip(latest.skip(1))) {
            *gap = if newer.lies_as(older, kind) { 0 } else { newer.tick - older.tick };
        }
        gaps.sort_unstable();
        match gaps {
            [u64::MAX | 0, ..] => 0,
            [least, _, u64::MAX] => least,
            [_, median, _] => median,
        }
    }
}

#[derive(Default)]
pub struct InterpolationBuffer {
    tracks: BTreeMap<EntityId, Track>,
    /// When entities went, for as long as an older packet could still bring them back.
    gone: BTreeMap<EntityId, u64>,
    /// The entities that have had an update since the view last looked.
    updated: Vec<EntityId>,
}

impl InterpolationBuffer {
    pub fn track(&self, id: EntityId) -> Option<&Track> {
        self.tracks.get(&id)
    }

    pub fn gone_since(&self, id: EntityId) -> Option<u64> {
        self.gone.get(&id).copied().filter(|_| !self.tracks.contains_key(&id))
    }

    pub fn take_updated(&mut self) -> Vec<EntityId> {
        std::mem::take(&mut self.updated)
    }

    pub fn at(&self, id: EntityId, tick: u64) -> Option<Known<'_>> {
        let track = self.tracks.get(&id)?;
        let then = track.states.iter().rev().find(|seen| seen.tick == tick)?;
        Some(Known { kind: track.kind, then: &then.state, newest: &track.states.back()?.state })
    }

    /// Keeps the last exact state of an entity that is leaving the predicted tier, to draw until there is an update.
    pub fn inherit(&mut self, tick: u64, entity: &Entity) {
        if let Some(track) = self.track_for(tick, entity) {
            track.last_predicted = Some(ReceivedState::new(tick, entity.state.clone()).into());
            self.note(entity.id);
        }
    }

    pub fn convert<'a>(&mut self, conversion: impl Fn(EntityId, KindId) -> Option<Conversion<'a>>) {
        for (&id, track) in &mut self.tracks {
            let Some((old, kind, new)) = conversion(id, track.kind) else { continue };
            track.kind = kind;
            for seen in track.states.iter_mut().chain(track.last_predicted.as_deref_mut()) {
                *seen.state = new.adopt(old, &seen.state);
            }
        }
    }

    /// The last that was seen of each entity.
    pub fn latest(&self) -> impl Iterator<Item = (EntityId, KindId, &ReceivedState)> {
        self.tracks.iter().filter_map(|(&id, track)| Some((id, track.kind, track.latest()?)))
    }

    pub fn apply(&mut self, setting: &Setting, tick: u64, update: EntityUpdate) {
        match update {
            EntityUpdate::State(entity, encoding) => {
                let tick = encoding.tick(entity.id, tick, setting.ticks_in(SEND_INTERVAL));
                self.add(setting, tick, *entity, encoding)
            }
            EntityUpdate::Gone(id) => self.remove(tick, id),
        }
    }

    fn add(&mut self, setting: &Setting, tick: u64, entity: Entity, encoding: Encoding) {
        let (id, Some(track)) = (entity.id, self.track_for(tick, &entity)) else { return };
        let index = track.states.iter().rposition(|seen| seen.tick <= tick).map_or(0, |last| last + 1);
        let (mut new, earlier) =
            (ReceivedState::new(tick, entity.state), index.checked_sub(1).map(|last| &track.states[last]));
        let (has_spin, age) = if let Encoding::Coarse { quantisation, age, .. } = encoding {
            (quantisation == Quantisation::FINEST, age)
        } else {
            (true, 0)
        };
        match earlier {
            Some(earlier) if earlier.tick == tick => return,
            Some(earlier) if !has_spin && new.body.velocity != Vec3::ZERO => {
                let turn = new.body.rotation * earlier.body.rotation.inverse();
                let seconds = (tick - earlier.tick) as f64 * setting.tick_seconds();
                new.body.angular_velocity = turn.xyz() * (2.0_f32.copysign(turn.w) / seconds as f32);
            }
            _ => {}
        }
        track.states.insert(index, new);
        // The server's baseline only moves on. A datagram that is overtaken can still be behind it by `STALE`.
        let oldest =
            if age > 0 { tick.saturating_sub(age + setting.ticks_in(STALE + SEND_INTERVAL)) } else { 0 };
        while track.states.len() > UPDATES_KEPT + 1
            || (track.states.len() > DRAWN && track.states[1].tick < oldest)
        {
            track.states.pop_front();
        }
        track.interval = track.usual_gap(setting.kind(track.kind));
        self.note(id);
    }

    /// `None` if the entity has gone since that tick.
    fn track_for(&mut self, tick: u64, &Entity { id, kind, .. }: &Entity) -> Option<&mut Track> {
        let is_full = self.tracks.len() >= MAX_WATCHED && !self.tracks.contains_key(&id);
        if is_full || self.gone.get(&id).is_some_and(|&gone| gone >= tick) {
            return None;
        }
        let new = || Track { kind, states: VecDeque::with_capacity(1), last_predicted: None, interval: 0 };
        Some(self.tracks.entry(id).or_insert_with(new)).filter(|track| track.kind == kind)
    }

    fn remove(&mut self, tick: u64, id: EntityId) {
        if let Some(track) = self.tracks.get_mut(&id) {
            track.states.retain(|seen| seen.tick > tick);
            track.last_predicted.take_if(|seen| seen.tick <= tick);
            if track.latest().is_none() {
                self.tracks.remove(&id);
            }
        }
        if self.gone.len() < MAX_WATCHED {
            let gone = self.gone.entry(id).or_default();
            *gone = tick.max(*gone);
        }
        self.note(id);
    }

    pub fn forget_departures_before(&mut self, tick: u64, is_predicted: impl Fn(EntityId) -> bool) {
        self.gone.retain(|&id, gone| *gone >= tick || is_predicted(id));
    }

    fn note(&mut self, id: EntityId) {
        if self.updated.len() >= 2 * MAX_WATCHED {
            self.updated.sort_unstable();
            self.updated.dedup();
            self.updated.truncate(MAX_WATCHED);
        }
        self.updated.push(id);
    }
}
