//! The predicted entities whose state one client cannot work out for itself.
//!
//! A client derives the rest from their inputs. It cannot for one that is new to it, that the game has changed,
//! that has touched something which it lacks, or that has touched one of these.

use std::collections::BTreeMap;

use fullcircle_sim::EntityId;

use super::catalogue::{Catalogue, Entry};
use super::following::Following;
use crate::{Cause, Origin};

#[derive(Clone, Copy)]
struct Doubt {
    /// The tick from which a snapshot would put it right.
    since: u64,
    origin: Option<Origin>,
}

impl Doubt {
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
pub(super) struct Doubts {
    each: BTreeMap<EntityId, Doubt>,
    /// One that covers them all, whichever they are.
    all: Option<Doubt>,
}

impl Doubts {
    pub fn is_empty(&self) -> bool {
        self.each.is_empty() && self.all.is_none()
    }

    pub fn has(&self, id: EntityId) -> bool {
        self.all.is_some() || self.each.contains_key(&id)
    }

    /// What has reached an entity that the client could not foresee.
    pub fn origin(&self, id: EntityId) -> Option<Origin> {
        self.each.get(&id).and_then(|doubt| doubt.origin)
    }

    /// As [`origin`](Self::origin), or else why everything is in doubt.
    pub fn best_origin(&self, id: EntityId) -> Option<Origin> {
        let own = self.origin(id);
        own.filter(Origin::is_explained).or(self.all.and_then(|doubt| doubt.origin)).or(own)
    }

    pub fn add(&mut self, id: EntityId, since: u64, origin: Option<Origin>) {
        let new = Doubt { since, origin };
        self.each.entry(id).and_modify(|old| *old = old.and(new)).or_insert(new);
    }

    /// Something has happened to an entity in a tick.
    pub fn blame(&mut self, id: EntityId, tick: u64, cause: Cause) {
        self.add(id, tick, Some(Origin::new(cause, tick, id)));
    }

    /// Gives an origin to a doubt that has none.
    pub fn explain(&mut self, id: EntityId, origin: Origin) {
        self.each.entry(id).and_modify(|doubt| doubt.origin = doubt.origin.or(Some(origin)));
    }

    pub fn add_all(&mut self, since: u64, origin: Option<Origin>) {
        let new = Doubt { since, origin };
        self.all = Some(self.all.map_or(new, |old| old.and(new)));
    }

    /// The client has the snapshot of this tick, which gave all that was then in doubt.
    pub fn settle(&mut self, tick: u64) {
        self.each.retain(|_, doubt| doubt.since > tick);
        self.all.take_if(|doubt| doubt.since <= tick);
    }

    /// Call each tick. Doubt passes through an island with the tick that it has, and not the present one, or two
    /// that go on touching would keep each other in doubt for ever.
    pub fn spread(&mut self, catalogue: &Catalogue, following: &Following, followed: &[&Entry], tick: u64) {
        self.each.retain(|&id, _| following.contains(id));
        for entry in followed {
            let island = catalogue.island(entry, tick);
            let mut members = island.iter().copied().filter(|&id| following.contains(id));
            // The first that is followed stands for its island.
            if members.next() != Some(entry.id) {
                continue;
            }
            let doubt = |&id: &EntityId| match following.contains(id) {
                true => self.each.get(&id).copied(),
                false => {
                    Some(Doubt { since: tick, origin: Some(Origin::new(Cause::UnknownEntity, tick, id)) })
                }
            };
            if let Some(Doubt { since, origin }) = island.iter().filter_map(doubt).reduce(Doubt::and) {
                members.chain([entry.id]).for_each(|id| self.add(id, since, origin));
            }
        }
    }
}
