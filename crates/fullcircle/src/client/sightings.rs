//! What the client has been told about the entities that it watches.

use std::collections::{BTreeMap, VecDeque};

use fullcircle_sim::{Entity, EntityId, KindId, State};

use crate::wire::update::SIGHTINGS_KEPT;

/// The most entities that a client keeps, whatever a server sends.
const MAX_WATCHED: usize = 1 << 17;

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

    pub(super) fn at(&self, id: EntityId, tick: u64) -> Option<(KindId, &State)> {
        let track = self.tracks.get(&id)?;
        track.states.iter().rev().find(|(then, _)| *then == tick).map(|(_, state)| (track.kind, state))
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

    pub(super) fn add(&mut self, tick: u64, entity: Entity) {
        let Some(track) = self.track_for(tick, &entity) else { return };
        if let Err(index) = track.states.binary_search_by_key(&tick, |state| state.0) {
            track.states.insert(index, (tick, entity.state));
            track.states.drain(..track.states.len().saturating_sub(SIGHTINGS_KEPT + 1));
            self.note(entity.id);
        }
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
