//! What the server's entities did over the last few seconds.

use std::collections::{BTreeMap, VecDeque};

use fullcircle::sim::{Body, DVec3, EntityId, World};

#[derive(Clone, Copy)]
pub(super) struct Moment {
    tick: u64,
    pub body: Body,
    pub hash: u64,
}

/// A sleeper adds nothing, so its last moment stands for every later tick.
#[derive(Default)]
pub(super) struct Truth(BTreeMap<EntityId, VecDeque<Moment>>);

impl Truth {
    pub fn record(&mut self, world: &World, ids: impl Iterator<Item = EntityId>, kept_ticks: usize) {
        for entity in ids.filter_map(|id| world.get(id)) {
            let moments = self.0.entry(entity.id).or_default();
            moments.push_back(Moment {
                tick: world.tick(),
                body: entity.state.body(),
                hash: entity.state.hash(),
            });
            moments.drain(..moments.len().saturating_sub(kept_ticks));
        }
    }

    pub fn at(&self, id: EntityId, tick: u64) -> Option<&Moment> {
        moment_at(self.0.get(&id)?, tick)
    }

    /// As [`at`](Self::at), or else its oldest moment. `None` for what has slept since it was made.
    pub fn nearest(&self, id: EntityId, tick: u64) -> Option<&Moment> {
        self.at(id, tick).or_else(|| self.0.get(&id)?.front())
    }

    pub fn was_stepped(&self, id: EntityId, tick: u64) -> bool {
        self.at(id, tick).is_some_and(|moment| moment.tick == tick)
    }

    pub fn position(&self, id: EntityId, tick: f64) -> Option<DVec3> {
        let moments = self.0.get(&id)?;
        let [from, to] =
            [0, 1].map(|step| moment_at(moments, tick as u64 + step).map(|moment| moment.body.position));
        Some(from?.lerp(to?, tick.fract()))
    }
}

fn moment_at(moments: &VecDeque<Moment>, tick: u64) -> Option<&Moment> {
    // Whatever has not slept since has a moment for each tick, and needs no search.
    let ago = moments.back()?.tick.saturating_sub(tick);
    let unbroken = moments.iter().nth_back(ago as usize).filter(|moment| moment.tick == tick);
    unbroken.or_else(|| moments.get(moments.partition_point(|moment| moment.tick <= tick).checked_sub(1)?))
}
