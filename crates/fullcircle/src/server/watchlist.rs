//! The entities that one client watches, and which of them to send next.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fullcircle_sim::{DVec3, Entity, EntityId, State, World};

use super::outbox::Outbox;
use crate::wire::bits::Writer;
use crate::wire::state::{coarsened, schema_of};
use crate::wire::update::{SIGHTINGS_KEPT, write_gone, write_sighting};

/// An entity leaves the view at this multiple of the distance at which it enters.
const LEAVING: f64 = 1.1;
/// Seconds between searches for sleepers that have come into view or left it.
const SEARCH_INTERVAL: f64 = 0.5;
/// What has been sent is forgotten after this many seconds without an acknowledgement.
const MEMORY: f64 = 3.0;

/// Seconds between updates of something that moves at this distance.
fn update_interval(distance: f64) -> f64 {
    match distance {
        ..200.0 => 0.05,
        ..500.0 => 0.1,
        _ => 0.2,
    }
}

/// Where a client looks from.
#[derive(Clone, Copy)]
pub(super) struct Viewpoint {
    /// A client that has never had an entity sees everything.
    pub place: Option<DVec3>,
    pub range: f64,
}

impl Viewpoint {
    fn distance(&self, entity: &Entity) -> f64 {
        self.place.map_or(0.0, |place| place.distance(entity.state.position()))
    }
}

/// What was said about an entity: a state as the client will read it, or `None` for gone.
#[derive(Clone)]
struct Word {
    tick: u64,
    state: Option<State>,
}

#[derive(Default)]
struct Record {
    last_sent: Option<Word>,
    /// The newest word that the client is known to have, unless it may have dropped it since.
    acknowledged: Option<Word>,
    /// The ticks of the words sent after that one, or the last few of them.
    unacknowledged: VecDeque<u64>,
    /// Since when every word sent has been the same.
    unchanged_since: u64,
    /// Rises while an update is due, so that nothing starves.
    priority: f64,
}

impl Record {
    /// Whether the last word said this: the same sleeping state, or gone.
    fn last_said(&self, entity: Option<&Entity>) -> bool {
        let is_final = entity.is_none_or(|entity| entity.state.is_asleep());
        is_final
            && self
                .last_sent
                .as_ref()
                .is_some_and(|word| word.state.as_ref() == entity.map(|entity| &entity.state))
    }

    fn is_delivered(&self) -> bool {
        self.acknowledged.as_ref().is_some_and(|word| word.tick >= self.unchanged_since)
    }

    fn baseline(&self, tick: u64) -> Option<(u64, &State)> {
        let word = self.acknowledged.as_ref().filter(|_| self.unacknowledged.len() < SIGHTINGS_KEPT)?;
        Some((tick - word.tick, word.state.as_ref()?))
    }

    fn note_sent(&mut self, word: Word, is_repeat: bool) {
        if !is_repeat {
            self.unchanged_since = word.tick;
        }
        if word.state.is_none() && !is_repeat {
            // The client drops its baselines along with the entity.
            self.acknowledged = None;
            self.unacknowledged.clear();
        }
        if self.unacknowledged.len() == SIGHTINGS_KEPT {
            self.unacknowledged.pop_front();
        }
        self.unacknowledged.push_back(word.tick);
        (self.last_sent, self.priority) = (Some(word), 0.0);
    }
}

#[derive(Default)]
pub(super) struct Watchlist {
    records: BTreeMap<EntityId, Record>,
    /// The records that may need an update. The rest are silent, and cost nothing.
    unsettled: BTreeSet<EntityId>,
    /// By the number of the datagram that carried each.
    in_flight: VecDeque<(u64, EntityId, Word)>,
    next_search: u64,
}

impl Watchlist {
    /// Call each tick, with the entities that moved, came or went in it.
    pub fn notice(&mut self, world: &World, changed: &[EntityId], viewpoint: Viewpoint) {
        for &id in changed {
            self.consider(id, world.get(id), viewpoint, true);
        }
        if world.tick() >= self.next_search {
            self.next_search = world.tick() + world.setting().ticks_in(SEARCH_INTERVAL);
            world.entities().for_each(|entity| self.consider(entity.id, Some(entity), viewpoint, false));
        }
        let oldest = world.tick().saturating_sub(world.setting().ticks_in(MEMORY));
        while self.in_flight.pop_front_if(|(_, _, word)| word.tick < oldest).is_some() {}
    }

    fn consider(&mut self, id: EntityId, entity: Option<&Entity>, viewpoint: Viewpoint, has_changed: bool) {
        let distance = entity.map_or(f64::INFINITY, |entity| viewpoint.distance(entity));
        let needs_a_look = match self.records.contains_key(&id) {
            true => has_changed || distance > viewpoint.range * LEAVING,
            false => distance <= viewpoint.range,
        };
        if needs_a_look {
            self.records.entry(id).or_default();
            self.unsettled.insert(id);
        }
    }

    /// Adds the most pressing updates until the outbox holds `limit` bytes. An entity that
    /// `is_predicted` waits. A sleeper or a farewell is repeated after `retry` ticks.
    pub fn fill(
        &mut self,
        outbox: &mut Outbox,
        limit: usize,
        (world, viewpoint): (&World, Viewpoint),
        retry: u64,
        is_predicted: impl Fn(EntityId) -> bool,
    ) {
        let (setting, tick) = (world.setting(), world.tick());
        let in_view =
            |id| world.get(id).filter(|entity| viewpoint.distance(entity) <= viewpoint.range * LEAVING);
        let mut due = Vec::new();
        self.unsettled.retain(|&id| {
            let (Some(record), entity) = (self.records.get_mut(&id), in_view(id)) else { return false };
            let is_repeat = record.last_said(entity);
            if is_repeat && record.is_delivered() {
                if entity.is_none() {
                    self.records.remove(&id);
                }
                return false;
            }
            let distance = entity.map_or(0.0, |entity| viewpoint.distance(entity));
            let wait = if is_repeat { retry } else { setting.ticks_in(update_interval(distance)) };
            if !is_predicted(id) && record.last_sent.as_ref().is_none_or(|word| tick - word.tick >= wait) {
                record.priority += 1.0 / (distance + 30.0);
                due.push((record.priority, id));
            }
            true
        });
        due.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));

        for (_, id) in due {
            let (Some(record), entity) = (self.records.get_mut(&id), in_view(id)) else { continue };
            let mut item = Writer::default();
            match entity {
                Some(entity) => write_sighting(&mut item, setting, entity, record.baseline(tick)),
                None => write_gone(&mut item, id),
            }
            if outbox.size_with(&item) > limit {
                break;
            }
            let as_read = |entity: &Entity| match entity.state.is_asleep() {
                true => entity.state.clone(),
                false => coarsened(schema_of(setting, entity.kind), &entity.state),
            };
            let word = Word { tick, state: entity.map(as_read) };
            self.in_flight.push_back((outbox.push(&item), id, word.clone()));
            record.note_sent(word, record.last_said(entity));
        }
    }

    pub fn acknowledge(&mut self, packet: u64) {
        let start = self.in_flight.partition_point(|sent| sent.0 < packet);
        let end = self.in_flight.partition_point(|sent| sent.0 <= packet);
        for (_, id, word) in self.in_flight.drain(start..end) {
            let Some(record) = self.records.get_mut(&id) else { continue };
            if let Some(index) = record.unacknowledged.iter().position(|&tick| tick == word.tick) {
                record.unacknowledged.drain(..=index);
                record.acknowledged = Some(word);
            }
        }
    }
}
