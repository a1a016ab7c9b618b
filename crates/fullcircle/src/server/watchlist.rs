//! The entities that one client watches, and which of them to send next.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fullcircle_sim::{Entity, EntityId, Setting, World};

use super::audience::Viewpoint;
use super::outbox::Outbox;
use super::record::{Record, Word};
use crate::wire::bits::Writer;
use crate::wire::update::{write_gone, write_sighting};

/// An entity leaves the view at this multiple of the distance at which it enters.
const LEAVING: f64 = 1.1;
/// Seconds between searches for sleepers that have come into view or left it.
const SEARCH_INTERVAL: f64 = 0.5;
/// What has been sent is forgotten after this many seconds without an acknowledgement.
const MEMORY: f64 = 3.0;

/// A moving vehicle counts for this many other things at the same distance.
const VEHICLE_PRIORITY: f64 = 8.0;
fn is_moving_vehicle(setting: &Setting, entity: &Entity) -> bool {
    setting.is_vehicle(entity.kind) && !entity.state.is_asleep()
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
    /// Call each tick, with the entities that moved, came or went in it, and those that are predicted.
    pub fn notice(
        &mut self,
        world: &World,
        changed: &[EntityId],
        followed: &[EntityId],
        viewpoint: Viewpoint,
    ) {
        followed.iter().for_each(|&id| self.consider(id, world.get(id), viewpoint, false));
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
    /// `is_predicted` waits. A sleeper or a farewell is repeated after `retry` ticks. Returns the bits
    /// spent on moving vehicles.
    pub fn fill(
        &mut self,
        outbox: &mut Outbox,
        limit: usize,
        (world, viewpoint): (&World, Viewpoint),
        retry: u64,
        is_predicted: impl Fn(EntityId) -> bool,
    ) -> u64 {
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
            if is_predicted(id) {
                return true;
            }
            let wait = match entity.filter(|entity| !entity.state.is_asleep()) {
                Some(entity) => record.wait(setting, entity, distance, retry),
                None => Some(if is_repeat { retry } else { 1 }),
            };
            if wait.is_some_and(|wait| record.last_sent.as_ref().is_none_or(|word| tick - word.tick >= wait))
            {
                let is_vehicle = entity.is_some_and(|entity| is_moving_vehicle(setting, entity));
                record.priority += if is_vehicle { VEHICLE_PRIORITY } else { 1.0 } / (distance + 30.0);
                due.push((record.priority, id));
            }
            true
        });
        due.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));

        let mut vehicle_bits = 0;
        for (_, id) in due {
            let (Some(record), entity) = (self.records.get_mut(&id), in_view(id)) else { continue };
            let said = entity.map(|entity| record.as_sent(setting, entity));
            let mut item = Writer::default();
            match &said {
                Some(said) => write_sighting(&mut item, setting, said, record.baseline(tick)),
                None => write_gone(&mut item, id),
            }
            if outbox.size_with(&item) > limit {
                break;
            }
            if entity.is_some_and(|entity| is_moving_vehicle(setting, entity)) {
                vehicle_bits += item.bit_len() as u64;
            }
            let word = Word { tick, state: said.map(|said| said.state) };
            self.in_flight.push_back((outbox.push(&item), id, word.clone()));
            record.note_sent(word, record.last_said(entity));
        }
        vehicle_bits
    }

    /// Forgets what the client has been told of some entities, and of any that is not settled.
    pub fn start_again(&mut self, is_stale: impl Fn(EntityId) -> bool) {
        self.in_flight.clear();
        self.unsettled.extend(self.records.keys().filter(|&&id| is_stale(id)));
        self.records.extend(self.unsettled.iter().map(|&id| (id, Record::default())));
    }

    pub fn acknowledge(&mut self, packet: u64) {
        let start = self.in_flight.partition_point(|sent| sent.0 < packet);
        let end = self.in_flight.partition_point(|sent| sent.0 <= packet);
        for (_, id, word) in self.in_flight.drain(start..end) {
            self.records.entry(id).and_modify(|record| record.acknowledge(word));
        }
    }
}
