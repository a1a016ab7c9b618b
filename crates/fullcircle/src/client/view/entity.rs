//! One entity as it is drawn, and where the view keeps them.

use std::collections::BTreeMap;

use fullcircle_sim::{Body, EntityId, KindId, State};

use super::easing::Easing;
use crate::client::interpolation::Segment;

/// How a client knows an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tier {
    /// The client simulates it, ahead of the server.
    Predicted,
    /// The client draws it from the server's updates: a little in the past, or, if it is a vehicle near the player's,
    /// carried on to the player's own moment.
    Watched,
    /// It is asleep, exactly as it is on the server.
    Silent,
}

/// One entity, ready to draw.
#[derive(Clone)]
#[non_exhaustive]
pub struct ViewEntity {
    /// Which one it is.
    pub id: EntityId,
    /// What it is.
    pub kind: KindId,
    /// How the client knows it.
    pub tier: Tier,
    /// Its pose and velocity in this frame. A distant one's spin is judged from its updates.
    pub body: Body,
    /// The moment that it is drawn for. A silent entity keeps the moment at which it fell silent.
    pub tick: f64,
    /// The nearest state in time, for its signals. A watched entity has only its watched fields,
    /// and a predicted one shows only the damage that the server has confirmed.
    pub state: State,
    /// The body before easing.
    pub(super) sampled: Body,
    pub(super) easing: Easing,
    /// Its body and moment in the frame before, for what it carries.
    pub(super) last_frame: Option<(Body, f64)>,
    /// From its state, which is too large to read in every frame.
    pub(super) carrier: Option<EntityId>,
    pub(super) is_asleep: bool,
    /// The tick of the update that its state is, if it is one.
    pub(super) received_at: Option<u64>,
    /// While it is watched and there is no update, this is all that it needs: its segment, and its track's interval.
    pub(super) segment_cache: Option<(Segment, u64)>,
    /// The last frame in which it was moved.
    pub(super) frame: u64,
}

/// Entities in slots, so that those which move can be reached without a search.
#[derive(Default)]
pub(super) struct Entities {
    /// A vacant slot keeps its last entity until it is reused.
    pub slots: Vec<ViewEntity>,
    by_id: BTreeMap<EntityId, usize>,
    vacant: Vec<usize>,
}

impl Entities {
    pub fn slot(&self, id: EntityId) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    pub fn get(&self, id: EntityId) -> Option<&ViewEntity> {
        self.slot(id).map(|slot| &self.slots[slot])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &ViewEntity> {
        self.by_id.values().map(|&slot| &self.slots[slot])
    }

    pub fn add(&mut self, entity: ViewEntity) -> usize {
        let slot = self.vacant.pop().unwrap_or(self.slots.len());
        self.by_id.insert(entity.id, slot);
        match self.slots.get_mut(slot) {
            Some(old) => *old = entity,
            None => self.slots.push(entity),
        }
        slot
    }

    /// Adds it, or replaces the one with its id.
    pub fn put(&mut self, entity: ViewEntity) -> usize {
        let Some(slot) = self.slot(entity.id) else { return self.add(entity) };
        self.slots[slot] = entity;
        slot
    }

    pub fn remove(&mut self, id: EntityId) {
        self.vacant.extend(self.by_id.remove(&id));
    }
}
