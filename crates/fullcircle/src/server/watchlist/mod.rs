//! The entities that one client has in view.
//!
//! A sleeper that it has is one bit. Only what moves, or has yet to be delivered, has a record.

mod sending;

use std::collections::VecDeque;

use fullcircle_sim::EntityId;
pub(super) use sending::Round;

use super::audience::Viewpoint;
use super::catalogue::{Catalogue, Entry};
use super::grid::{Place, distance};
use super::record::{Record, Told};
use crate::timeline::Band;

/// An entity leaves the view at this multiple of the distance at which it enters.
const LEAVING: f64 = 1.1;
/// Beats between searches for what has come into view or left it.
const SEARCH_BEATS: u64 = 6;
/// Having moved by this share of its range, a client searches at once.
const STRAYED: f64 = 0.05;
/// What has been sent is forgotten after this many beats without an acknowledgement.
const MEMORY_BEATS: u64 = 60;

#[derive(Default)]
pub(super) struct Watchlist {
    /// In the order of their ids.
    records: Vec<Record>,
    /// A bit for each slot that is in view.
    in_view: Vec<u64>,
    /// By the number of the datagram that carried each.
    in_flight: VecDeque<(u64, EntityId, Option<Told>)>,
    /// Where it last looked for sleepers from, if it has.
    searched_from: Option<Option<Place>>,
    next_search: u64,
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
        let near = self.records.iter().filter(|record| record.band < Band::FARTHEST || record.is_projectile);
        near.filter_map(|record| Some(catalogue.at(record.slot?))).filter(|entry| !entry.is_asleep)
    }

    /// Call each tick. `stagger` spreads the clients' searches over the ticks.
    pub fn notice(&mut self, catalogue: &Catalogue, viewpoint: Viewpoint, tick: u64, stagger: u64) {
        let mut changes = std::mem::take(&mut self.changes);
        let belongs = |this: &Self, slot: u32| {
            viewpoint.distance(catalogue, slot)
                <= viewpoint.range * if this.sees(slot) { LEAVING } else { 1.0 }
        };
        changes.extend(catalogue.stirred.iter().filter(|&&slot| self.sees(slot) || belongs(self, slot)));
        let (place, range) = (viewpoint.on_map(), viewpoint.range);
        let moved = match (self.searched_from, place) {
            (Some(Some(from)), Some(to)) => distance(from, to),
            (Some(None), None) => 0.0,
            _ => f64::INFINITY,
        };
        if tick >= self.next_search || moved > STRAYED * range {
            let mut look =
                |slot: u32| changes.extend((self.sees(slot) != belongs(self, slot)).then_some(slot));
            catalogue.awake.visit(place, [0.0, range], &mut look);
            // A sleeper stays put, so it can only have crossed an edge that has moved over it.
            if moved > 0.0 {
                catalogue.asleep.visit(place, [range - moved, range * LEAVING + moved], look);
            }
            let period = SEARCH_BEATS * catalogue.beat;
            (self.searched_from, self.next_search) =
                (Some(place), tick + period - tick.wrapping_add(stagger) % period);
        }
        changes.sort_unstable_by_key(|&slot| (catalogue.at(slot).id, slot));
        changes.dedup();
        let known = self.records.len();
        for slot in changes.drain(..) {
            let is_seen = belongs(self, slot);
            self.take_up(catalogue.at(slot).id, slot, is_seen, known, tick);
        }
        if self.records.len() > known {
            self.records.sort_by_key(|record| record.id);
        }
        self.changes = changes;
        let oldest = tick.saturating_sub(MEMORY_BEATS * catalogue.beat);
        while self
            .in_flight
            .pop_front_if(|(.., told)| told.as_ref().is_none_or(|told| told.tick < oldest))
            .is_some()
        {}
    }

    /// Gives an entity a record to suit whether it is now seen. The first `known` records are in order.
    fn take_up(&mut self, id: EntityId, slot: u32, is_seen: bool, known: usize, tick: u64) {
        let has_changed = self.sees(slot) != is_seen;
        self.set_seen(slot, is_seen);
        let new = || Record::new(id, is_seen.then_some(slot), tick);
        match self.records[..known].binary_search_by_key(&id, |record| record.id) {
            Ok(index) if has_changed => self.records[index] = new(),
            Ok(index) => (self.records[index].next_look, self.records[index].band) = (0, Band(0)),
            Err(_) => self.records.push(new()),
        }
    }

    /// Forgets what the client has been told of all that has a record, since it will drop what is on its way.
    pub fn start_again(&mut self, tick: u64) {
        self.in_flight.clear();
        self.records.iter_mut().for_each(|record| *record = Record::new(record.id, record.slot, tick));
    }

    pub fn acknowledge(&mut self, packet: u64) {
        let start = self.in_flight.partition_point(|sent| sent.0 < packet);
        for (_, id, told) in self.in_flight.range_mut(start..).take_while(|sent| sent.0 == packet) {
            if let Some((told, index)) =
                told.take().zip(self.records.binary_search_by_key(id, |record| record.id).ok())
            {
                self.records[index].acknowledge(told);
            }
        }
    }
}
