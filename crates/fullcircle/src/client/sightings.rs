//! What the client has been told about the entities that it watches.

use std::collections::{BTreeMap, VecDeque};

use fullcircle_sim::{Entity, EntityId, KindId, Setting, State, Vec3};

use super::session::STALE;
use crate::wire::coarse::{Grain, derive_spin};
use crate::wire::sighting::{Known, Manner, SIGHTINGS_KEPT};
use crate::wire::state::schema_of;

/// The most entities that a client keeps, whatever a server sends.
const MAX_WATCHED: usize = 1 << 17;

/// The latest states that drawing may need.
const DRAWN: usize = 5;

/// One entity's latest states, oldest first.
pub(crate) struct Track {
    pub kind: KindId,
    pub states: VecDeque<(u64, State)>,
    /// Its last exact state from when it was predicted. The server codes against `states` alone, so
    /// this is kept apart.
    pub parting: Option<(u64, State)>,
}

impl Track {
    pub fn latest(&self) -> Option<&(u64, State)> {
        self.states.back().into_iter().chain(&self.parting).max_by_key(|(tick, _)| tick)
    }
}

#[derive(Default)]
pub(crate) struct Sightings {
    tracks: BTreeMap<EntityId, Track>,
    /// When entities went, for as long as an older packet could still bring them back.
    gone: BTreeMap<EntityId, u64>,
    /// The entities that have had news since the view last looked.
    news: Vec<EntityId>,
}

impl Sightings {
    pub fn track(&self, id: EntityId) -> Option<&Track> {
        self.tracks.get(&id)
    }

    pub fn gone_since(&self, id: EntityId) -> Option<u64> {
        self.gone.get(&id).copied().filter(|_| !self.tracks.contains_key(&id))
    }

    pub fn take_news(&mut self) -> Vec<EntityId> {
        std::mem::take(&mut self.news)
    }

    pub(super) fn at(&self, id: EntityId, tick: u64) -> Option<Known<'_>> {
        let track = self.tracks.get(&id)?;
        let (_, then) = track.states.iter().rev().find(|(then, _)| *then == tick)?;
        Some(Known { kind: track.kind, then, newest: &track.states.back()?.1 })
    }

    /// Keeps the last exact state of an entity that is leaving the predicted tier, to draw until there is news.
    pub(super) fn inherit(&mut self, tick: u64, entity: &Entity) {
        if let Some(track) = self.track_for(tick, entity) {
            track.parting = Some((tick, entity.state.clone()));
            self.note(entity.id);
        }
    }

    pub(super) fn states_of(&mut self, kind: KindId) -> impl Iterator<Item = &mut State> {
        let tracks = self.tracks.values_mut().filter(move |track| track.kind == kind);
        tracks.flat_map(|track| track.states.iter_mut().chain(&mut track.parting)).map(|(_, state)| state)
    }

    /// The last that was seen of each entity, and when.
    pub(super) fn latest(&self) -> impl Iterator<Item = (EntityId, KindId, u64, &State)> {
        self.tracks
            .iter()
            .filter_map(|(&id, track)| track.latest().map(|(tick, state)| (id, track.kind, *tick, state)))
    }

    pub(super) fn add(&mut self, setting: &Setting, tick: u64, mut entity: Entity, manner: Manner) {
        let Some(track) = self.track_for(tick, &entity) else { return };
        let Err(index) = track.states.binary_search_by_key(&tick, |state| state.0) else { return };
        let mut baseline = 0;
        if let Manner::Coarse { grain, age, .. } = manner {
            baseline = if age > 0 { tick.saturating_sub(age) } else { 0 };
            if let Some((then, earlier)) =
                index.checked_sub(1).map(|last| &track.states[last]).filter(|_| grain != Grain::FINEST)
            {
                let (schema, seconds) =
                    (schema_of(setting, entity.kind), (tick - then) as f64 * setting.tick_seconds());
                let is_moving = entity.state.body().velocity != Vec3::ZERO;
                entity.state = derive_spin(schema, earlier, &entity.state, seconds)
                    .filter(|_| is_moving)
                    .unwrap_or(entity.state);
            }
        }
        // Most never move, and one that does keeps few.
        track.states.reserve_exact(if track.states.len() < track.states.capacity() { 0 } else { 4 });
        track.states.insert(index, (tick, entity.state));
        // The server's baseline only moves on. A datagram that is overtaken can still be behind it by `STALE`.
        let oldest = baseline.saturating_sub(setting.ticks_in(STALE));
        let needless = track.states.partition_point(|state| state.0 < oldest).saturating_sub(1);
        let extra = needless
            .min(track.states.len().saturating_sub(DRAWN))
            .max(track.states.len().saturating_sub(SIGHTINGS_KEPT + 1));
        track.states.drain(..extra);
        self.note(entity.id);
    }

    /// `None` if the entity has gone since that tick.
    fn track_for(&mut self, tick: u64, &Entity { id, kind, .. }: &Entity) -> Option<&mut Track> {
        let is_full = self.tracks.len() >= MAX_WATCHED && !self.tracks.contains_key(&id);
        if is_full || self.gone.get(&id).is_some_and(|&gone| gone >= tick) {
            return None;
        }
        let new = || Track { kind, states: VecDeque::with_capacity(1), parting: None };
        Some(self.tracks.entry(id).or_insert_with(new)).filter(|track| track.kind == kind)
    }

    pub(super) fn remove(&mut self, tick: u64, id: EntityId) {
        if let Some(track) = self.tracks.get_mut(&id) {
            track.states.retain(|&(then, _)| then > tick);
            track.parting.take_if(|(then, _)| *then <= tick);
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

    pub(super) fn forget_departures_before(&mut self, tick: u64, is_predicted: impl Fn(EntityId) -> bool) {
        self.gone.retain(|&id, gone| *gone >= tick || is_predicted(id));
    }

    fn note(&mut self, id: EntityId) {
        if self.news.len() >= 2 * MAX_WATCHED {
            self.news.sort_unstable();
            self.news.dedup();
            self.news.truncate(MAX_WATCHED);
        }
        self.news.push(id);
    }
}
