//! The predicted entities that need a resync: one client cannot work out their state for itself.
//!
//! A client derives the rest from their inputs. It cannot for one that is new to it, that the game has changed,
//! that has touched something which it lacks, or that has touched one of these.

use std::collections::BTreeMap;

use fullcircle_sim::EntityId;

use super::set::PredictedSet;
use crate::server::replication::cache::{Entry, ReplicationCache};
use crate::{Cause, Origin};

#[derive(Clone, Copy)]
struct Resync {
    /// The tick from which a snapshot would put it right.
    since: u64,
    origin: Option<Origin>,
}

impl Resync {
    /// The later origin stands, unless it only goes on from the earlier or explains nothing.
    fn and(self, other: Self) -> Self {
        let [earlier, later] = if other.since < self.since { [other, self] } else { [self, other] };
        let is_stale = |old: &Origin| {
            later.origin.is_some_and(|new| {
                let goes_on =
                    (new.cause, new.entity) == (old.cause, old.entity) && new.tick <= earlier.since + 1;
                new.is_explained() && !(goes_on && new.tick >= old.tick)
            })
        };
        Self { since: later.since, origin: earlier.origin.filter(|old| !is_stale(old)).or(later.origin) }
    }
}

#[derive(Default)]
pub struct Resyncs {
    each: BTreeMap<EntityId, Resync>,
    /// One that covers them all, whichever they are.
    all: Option<Resync>,
}

impl Resyncs {
    pub fn is_empty(&self) -> bool {
        self.each.is_empty() && self.all.is_none()
    }

    pub fn has(&self, id: EntityId) -> bool {
        self.all.is_some() || self.each.contains_key(&id)
    }

    /// What has reached an entity that the client could not foresee.
    pub fn origin(&self, id: EntityId) -> Option<Origin> {
        self.each.get(&id).and_then(|resync| resync.origin)
    }

    /// As [`origin`](Self::origin), or else why everything needs a resync.
    pub fn best_origin(&self, id: EntityId) -> Option<Origin> {
        let own = self.origin(id);
        own.filter(Origin::is_explained).or(self.all.and_then(|resync| resync.origin)).or(own)
    }

    pub fn add(&mut self, id: EntityId, since: u64, origin: Option<Origin>) {
        let new = Resync { since, origin };
        self.each.entry(id).and_modify(|old| *old = old.and(new)).or_insert(new);
    }

    /// Something has happened to an entity in a tick.
    pub fn blame(&mut self, id: EntityId, tick: u64, cause: Cause) {
        self.add(id, tick, Some(Origin::new(cause, tick, id)));
    }

    /// Gives an origin to a resync that has none.
    pub fn explain(&mut self, id: EntityId, origin: Origin) {
        self.each.entry(id).and_modify(|resync| resync.origin = resync.origin.or(Some(origin)));
    }

    pub fn add_all(&mut self, since: u64, origin: Option<Origin>) {
        let new = Resync { since, origin };
        self.all = Some(self.all.map_or(new, |old| old.and(new)));
    }

    /// The client has the snapshot of this tick, which gave all that then needed a resync.
    pub fn settle(&mut self, tick: u64) {
        self.each.retain(|_, resync| resync.since > tick);
        self.all.take_if(|resync| resync.since <= tick);
    }

    /// Call each tick. The need passes through an island with the tick that it has, and not the present one, or two
    /// that go on touching would keep each other out of sync for ever.
    pub fn spread(&mut self, cache: &ReplicationCache, set: &PredictedSet, predicted: &[&Entry], tick: u64) {
        self.each.retain(|&id, _| set.contains(id));
        for entry in predicted {
            let island = cache.island(entry, tick);
            let mut members = island.iter().copied().filter(|&id| set.contains(id));
            // The first that is predicted stands for its island.
            if members.next() != Some(entry.id) {
                continue;
            }
            let resync = |&id: &EntityId| match set.contains(id) {
                true => self.each.get(&id).copied(),
                false => {
                    Some(Resync { since: tick, origin: Some(Origin::new(Cause::UnknownEntity, tick, id)) })
                }
            };
            if let Some(Resync { since, origin }) = island.iter().filter_map(resync).reduce(Resync::and) {
                members.chain([entry.id]).for_each(|id| self.add(id, since, origin));
            }
        }
    }
}
