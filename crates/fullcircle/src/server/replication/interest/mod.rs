//! Interest management: which entities one client has in view.
//!
//! Two grids are searched now and then, and sleepers that come into range are queued until there is room to send them.

mod audience;
mod grid;

use std::cmp::Reverse;

pub use audience::{Audience, Audiences, Viewpoint};
pub use grid::{Grid, Place, distance};

use super::cache::{Entry, ReplicationCache};
use crate::timeline::Band;

/// An entity leaves the view at this multiple of the distance at which it enters.
pub const LEAVING: f64 = 1.1;
/// Send intervals between searches for what has moved into view.
const SEARCH_INTERVALS: u64 = 6;
/// Having moved by this share of its range, a client looks for sleepers again.
const STRAYED: f64 = 0.04;
/// Only this many of the nearest vehicles get the quickest updates, with the client's own.
const CROWD: usize = 33;
/// Sleepers come into view only while fewer than this many updates wait for room.
const MOST_WAITING: usize = 128;
/// Or this many, for those that are in the nearest band or may be before the next search.
const MOST_WAITING_NEAR: usize = 1024;

#[derive(Default)]
pub struct Interest {
    /// A bit for each slot that is in view.
    in_view: Vec<u64>,
    /// The slots of sleepers that are in range and wait their turn to be in view. The nearest is last.
    backlog: Vec<u32>,
    /// Where it last looked for sleepers from, if it has.
    searched_from: Option<Option<Place>>,
    next_search: u64,
    /// Where the nearest band ends, if a crowd has drawn it in.
    crowd_from: Option<f64>,
    /// A buffer: the slots that have come into view, gone out of it, or need an update again.
    changes: Vec<u32>,
}

impl Interest {
    pub fn sees(&self, slot: u32) -> bool {
        self.in_view.get(slot as usize / 64).is_some_and(|bits| bits >> (slot % 64) & 1 == 1)
    }

    pub fn set_seen(&mut self, slot: u32, is_seen: bool) {
        self.in_view.resize(self.in_view.len().max(slot as usize / 64 + 1), 0);
        let bits = &mut self.in_view[slot as usize / 64];
        *bits = *bits & !(1 << (slot % 64)) | u64::from(is_seen) << (slot % 64);
    }

    /// Call each tick. `stagger` spreads the clients' searches over the ticks, and `waiting` updates had no room in
    /// the last. `changed` is given each slot that needs a look, and whether it was and is in view.
    pub fn update(
        &mut self,
        cache: &ReplicationCache,
        viewpoint: Viewpoint,
        (tick, stagger): (u64, u64),
        waiting: usize,
        mut changed: impl FnMut(u32, bool, bool),
    ) {
        let mut changes = std::mem::take(&mut self.changes);
        let is_concerned = |slot: &&u32| self.sees(**slot) || self.belongs(cache, viewpoint, **slot);
        changes.extend(cache.dirty().iter().filter(is_concerned));
        let followed = viewpoint.foci(cache).flat_map(|focus| &focus.members).map(|member| member.1);
        changes.extend(followed.filter(|&slot| !self.sees(slot) && self.belongs(cache, viewpoint, slot)));
        let has_strayed = self.search_sleepers(cache, viewpoint, &mut changes);
        if has_strayed || tick >= self.next_search {
            self.search_movers(cache, viewpoint, &mut changes);
            let period = SEARCH_INTERVALS * cache.send_interval();
            self.next_search = tick + period - tick.wrapping_add(stagger) % period;
        }
        self.admit_sleepers(cache, viewpoint, waiting, &mut changes);
        changes.sort_unstable_by_key(|&slot| (cache.at(slot).id, slot));
        changes.dedup();
        for slot in changes.drain(..) {
            let (was_seen, is_seen) = (self.sees(slot), self.belongs(cache, viewpoint, slot));
            self.set_seen(slot, is_seen);
            changed(slot, was_seen, is_seen);
        }
        self.changes = changes;
    }

    #[inline]
    fn belongs(&self, cache: &ReplicationCache, viewpoint: Viewpoint, slot: u32) -> bool {
        viewpoint.distance(cache, slot) <= viewpoint.range * if self.sees(slot) { LEAVING } else { 1.0 }
    }

    fn search_movers(&mut self, cache: &ReplicationCache, viewpoint: Viewpoint, come: &mut Vec<u32>) {
        let mut near = Vec::new();
        cache.awake().visit(viewpoint.on_map(), [0.0, viewpoint.range], |slot| {
            let distance = viewpoint.distance(cache, slot);
            come.extend((distance <= viewpoint.range && !self.sees(slot)).then_some(slot));
            near.extend((distance < Band::NEAR && cache.at(slot).matters()).then_some(distance));
        });
        self.crowd_from = (near.len() > CROWD)
            .then(|| near.select_nth_unstable_by(CROWD, f64::total_cmp).1.max(Band::NEAR_IN_THRONG));
    }

    pub fn band(&self, entry: &Entry, distance: f64) -> Band {
        let near = if entry.matters() { self.crowd_from.unwrap_or(Band::NEAR) } else { Band::NEAR_IF_LOOSE };
        Band::at(distance, near)
    }

    /// If the client has moved far enough, finds the sleepers that have left, and queues those that have come.
    fn search_sleepers(
        &mut self,
        cache: &ReplicationCache,
        viewpoint: Viewpoint,
        left: &mut Vec<u32>,
    ) -> bool {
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
        cache.asleep().visit(place, [range - slack, range * LEAVING + slack], |slot| {
            match (self.sees(slot), self.belongs(cache, viewpoint, slot)) {
                (true, false) => left.push(slot),
                (false, true) => backlog.push(slot),
                _ => {}
            }
        });
        backlog.sort_by_cached_key(|&slot| {
            Reverse((viewpoint.distance(cache, slot).to_bits(), cache.at(slot).leader, slot))
        });
        backlog.dedup();
        (self.backlog, self.searched_from) = (backlog, Some(place));
        true
    }

    /// Takes the nearest from the backlog, and never part of a group.
    fn admit_sleepers(
        &mut self,
        cache: &ReplicationCache,
        viewpoint: Viewpoint,
        mut waiting: usize,
        changes: &mut Vec<u32>,
    ) {
        let (near, mut leader) = (Band::NEAR + STRAYED * viewpoint.range, None);
        let most =
            |slot| if viewpoint.distance(cache, slot) < near { MOST_WAITING_NEAR } else { MOST_WAITING };
        while let Some(slot) =
            self.backlog.pop_if(|slot| waiting < most(*slot) || leader == Some(cache.at(*slot).leader))
        {
            (waiting, leader) = (waiting + 1, Some(cache.at(slot).leader));
            changes.extend((!self.sees(slot)).then_some(slot));
        }
    }
}
