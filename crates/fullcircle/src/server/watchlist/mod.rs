//! The entities that one client has in view.
//!
//! A sleeper that it has is one bit. Only what moves, or has yet to be delivered, has a record.

mod record;
mod records;
mod sending;

use std::cmp::Reverse;
use std::collections::VecDeque;

use fullcircle_sim::EntityId;
use record::{Record, Told};
use records::Records;
pub(super) use sending::Round;

use super::audience::Viewpoint;
use super::catalogue::{Catalogue, Entry};
use super::grid::{Place, distance};
use crate::timeline::Band;

/// An entity leaves the view at this multiple of the distance at which it enters.
const LEAVING: f64 = 1.1;
/// Beats between searches for what has moved into view.
const SEARCH_BEATS: u64 = 6;
/// Having moved by this share of its range, a client looks for sleepers again.
const STRAYED: f64 = 0.04;
/// Only this many of the nearest vehicles get the quickest updates, with the client's own.
const THRONG: usize = 33;
/// Sleepers are given records only while fewer than this many records wait for room.
const MOST_WAITING: usize = 128;
/// What has been sent is given up after this many beats, or once a datagram so many later has been acknowledged.
const MEMORY_BEATS: u64 = 60;
const REORDERING: u64 = 8;

/// A word on its way.
struct Posted {
    id: EntityId,
    record: usize,
    told: Told,
}

#[derive(Default)]
pub(super) struct Watchlist {
    records: Records,
    /// A bit for each slot that is in view.
    in_view: Vec<u64>,
    /// The slots of sleepers that are in range and wait their turn to be in view. The nearest is last.
    backlog: Vec<u32>,
    /// The records that were due in the last tick and did not fit.
    waiting: usize,
    in_flight: VecDeque<Posted>,
    /// Each datagram that has words in flight, and how many.
    packets: VecDeque<(u64, usize)>,
    /// Where it last looked for sleepers from, if it has.
    searched_from: Option<Option<Place>>,
    next_search: u64,
    /// Where the nearest band ends, if a throng has drawn it in.
    throng_from: Option<f64>,
    /// A buffer: the slots that have come into view, gone out of it, or need a record again.
    changes: Vec<u32>,
}

impl Watchlist {
    pub fn sees(&self, slot: u32) -> bool {
        self.in_view.get(slot as usize / 64).is_some_and(|bits| bits >> (slot % 64) & 1 == 1)
    }

    fn set_seen(&mut self, slot: u32, is_seen: bool) {
        self.in_view.resize(self.in_view.len().max(slot as usize / 64 + 1), 0);
        let bits = &mut self.in_view[slot as usize / 64];
        *bits = *bits & !(1 << (slot % 64)) | u64::from(is_seen) << (slot % 64);
    }

    /// All that is awake and could be met in the next few seconds, and some more.
    pub fn candidates<'a>(&'a self, catalogue: &'a Catalogue) -> impl Iterator<Item = &'a Entry> {
        let near = self.records.near.iter().flatten();
        near.map(|&slot| catalogue.at(slot)).filter(|entry| !entry.is_asleep)
    }

    /// Call each tick. `stagger` spreads the clients' searches over the ticks.
    pub fn notice(&mut self, catalogue: &Catalogue, viewpoint: Viewpoint, tick: u64, stagger: u64) {
        let mut changes = std::mem::take(&mut self.changes);
        let is_concerned = |slot: &&u32| self.sees(**slot) || self.belongs(catalogue, viewpoint, **slot);
        changes.extend(catalogue.stirred.iter().filter(is_concerned));
        let has_strayed = self.search_sleepers(catalogue, viewpoint, &mut changes);
        if has_strayed || tick >= self.next_search {
            self.search_movers(catalogue, viewpoint, &mut changes);
            let period = SEARCH_BEATS * catalogue.beat;
            self.next_search = tick + period - tick.wrapping_add(stagger) % period;
        }
        self.admit_sleepers(catalogue, &mut changes);
        changes.sort_unstable_by_key(|&slot| (catalogue.at(slot).id, slot));
        changes.dedup();
        for slot in changes.drain(..) {
            self.take_up(catalogue.at(slot).id, slot, self.belongs(catalogue, viewpoint, slot), tick);
        }
        self.changes = changes;
        while self.in_flight.front().is_some_and(|sent| sent.told.tick + MEMORY_BEATS * catalogue.beat < tick)
        {
            self.drop_oldest_packet();
        }
    }

    #[inline]
    fn belongs(&self, catalogue: &Catalogue, viewpoint: Viewpoint, slot: u32) -> bool {
        viewpoint.distance(catalogue, slot) <= viewpoint.range * if self.sees(slot) { LEAVING } else { 1.0 }
    }

    fn search_movers(&mut self, catalogue: &Catalogue, viewpoint: Viewpoint, come: &mut Vec<u32>) {
        let mut near = Vec::new();
        catalogue.awake.visit(viewpoint.on_map(), [0.0, viewpoint.range], |slot| {
            let distance = viewpoint.distance(catalogue, slot);
            come.extend((distance <= viewpoint.range && !self.sees(slot)).then_some(slot));
            near.extend((distance < Band::NEAR && catalogue.at(slot).matters()).then_some(distance));
        });
        self.throng_from = (near.len() > THRONG)
            .then(|| near.select_nth_unstable_by(THRONG, f64::total_cmp).1.max(Band::NEAR_IN_THRONG));
    }

    pub fn band(&self, entry: &Entry, distance: f64) -> Band {
        let near = if entry.matters() { self.throng_from.unwrap_or(Band::NEAR) } else { Band::NEAR_IF_LOOSE };
        Band::at(distance, near)
    }

    /// If the client has moved far enough, finds the sleepers that have left, and queues those that have come.
    fn search_sleepers(&mut self, catalogue: &Catalogue, viewpoint: Viewpoint, left: &mut Vec<u32>) -> bool {
        let (place, range) = (viewpoint.on_map(), viewpoint.range);
        let moved = match (self.searched_from, place) {
            (Some(Some(from)), Some(to)) => distance(from, to),
            (Some(None), None) => 0.0,
            _ => f64::INFINITY,
        };
        if moved <= STRAYED * range {
            return false;
        }
        let mut backlog = std::mem::take(&mut self.backlog);
        // A sleeper stays put, so it can only have crossed an edge that has moved over it since it was last judged.
        let slack = moved + STRAYED * range;
        catalogue.asleep.visit(place, [range - slack, range * LEAVING + slack], |slot| {
            match (self.sees(slot), self.belongs(catalogue, viewpoint, slot)) {
                (true, false) => left.push(slot),
                (false, true) => backlog.push(slot),
                _ => {}
            }
        });
        backlog.sort_by_cached_key(|&slot| {
            Reverse((viewpoint.distance(catalogue, slot).to_bits(), catalogue.at(slot).leader, slot))
        });
        backlog.dedup();
        (self.backlog, self.searched_from) = (backlog, Some(place));
        true
    }

    /// Takes the nearest from the backlog, and never part of a group.
    fn admit_sleepers(&mut self, catalogue: &Catalogue, changes: &mut Vec<u32>) {
        let (mut room, mut leader) = (MOST_WAITING.saturating_sub(self.waiting), None);
        while let Some(slot) =
            self.backlog.pop_if(|slot| room > 0 || leader == Some(catalogue.at(*slot).leader))
        {
            (room, leader) = (room.saturating_sub(1), Some(catalogue.at(slot).leader));
            changes.extend((!self.sees(slot)).then_some(slot));
        }
    }

    /// Gives an entity a record to suit whether it is now seen.
    fn take_up(&mut self, id: EntityId, slot: u32, is_seen: bool, tick: u64) {
        let has_changed = self.sees(slot) != is_seen;
        self.set_seen(slot, is_seen);
        match self.records.find(id).filter(|_| !has_changed) {
            Some(index) => {
                (self.records.next_look[index], self.records.near[index]) = (0, is_seen.then_some(slot))
            }
            None if has_changed || is_seen => {
                self.records.put(Record::new(id, is_seen.then_some(slot), tick))
            }
            None => {}
        }
    }

    /// Forgets what the client has been told of all that has a record, since it will drop what is on its way.
    pub fn start_again(&mut self, tick: u64) {
        self.in_flight.clear();
        self.packets.clear();
        self.records.next_look.fill(0);
        self.records.all.iter_mut().for_each(|record| *record = Record::new(record.id, record.slot, tick));
    }

    pub fn acknowledge(&mut self, packet: u64) {
        let mut start = 0;
        for &(number, count) in self.packets.iter().take_while(|(number, _)| *number <= packet) {
            for sent in self.in_flight.range(start..start + count).take_while(|_| number == packet) {
                if let Some(record) = self.records.get_mut(sent.id, sent.record) {
                    record.acknowledge(sent.told);
                }
            }
            start += count;
        }
        while self
            .packets
            .front()
            .is_some_and(|&(number, _)| number == packet || number + REORDERING < packet)
        {
            self.drop_oldest_packet();
        }
    }

    fn drop_oldest_packet(&mut self) {
        self.in_flight.drain(..self.packets.pop_front().map_or(self.in_flight.len(), |(_, count)| count));
        if self.in_flight.capacity() > 4 * self.in_flight.len() + 256 {
            self.in_flight.shrink_to(2 * self.in_flight.len());
        }
    }
}
