//! The predicted entities whose state one client cannot work out for itself.
//!
//! A client derives the rest from their inputs. It cannot for one that is new to it, that the game has changed,
//! that has touched something which it lacks, or that has touched one of these.

use std::collections::BTreeMap;

use fullcircle_sim::EntityId;

use super::catalogue::{Catalogue, Entry};
use super::following::Following;

/// Each entity in doubt, with the tick from which a snapshot would put it right.
#[derive(Default)]
pub(super) struct Doubts {
    since: BTreeMap<EntityId, u64>,
    /// The same for all of them, whichever they are.
    all_since: Option<u64>,
}

impl Doubts {
    pub fn is_empty(&self) -> bool {
        self.since.is_empty() && self.all_since.is_none()
    }

    pub fn has(&self, id: EntityId) -> bool {
        self.all_since.is_some() || self.since.contains_key(&id)
    }

    pub fn add(&mut self, id: EntityId, tick: u64) {
        let since = self.since.entry(id).or_insert(tick);
        *since = tick.max(*since);
    }

    pub fn add_all(&mut self, tick: u64) {
        self.all_since = self.all_since.max(Some(tick));
    }

    /// The client has the snapshot of this tick, which gave all that was then in doubt.
    pub fn settle(&mut self, tick: u64) {
        self.since.retain(|_, since| *since > tick);
        self.all_since.take_if(|since| *since <= tick);
    }

    /// Call each tick. Doubt passes through an island with the tick that it has, and not the present one, or two
    /// that go on touching would keep each other in doubt for ever.
    pub fn spread(&mut self, catalogue: &Catalogue, following: &Following, followed: &[&Entry], tick: u64) {
        self.since.retain(|&id, _| following.contains(id));
        for entry in followed {
            let island = catalogue.island(entry, tick);
            let mut members = island.iter().copied().filter(|&id| following.contains(id));
            // The first that is followed stands for its island.
            if members.next() != Some(entry.id) {
                continue;
            }
            let since = |&id: &EntityId| {
                if following.contains(id) { self.since.get(&id).copied() } else { Some(tick) }
            };
            if let Some(since) = island.iter().filter_map(since).max() {
                members.chain([entry.id]).for_each(|id| self.add(id, since));
            }
        }
    }
}
