//! The postures that entities have lately had, such as a crouch.

use std::collections::{BTreeMap, VecDeque};

use fullcircle_sim::{Entity, EntityId, World};

/// It keeps changes, since a sleeper is not stepped until the very tick in which it changes.
#[derive(Default)]
pub struct PostureHistory {
    /// Of those that are not in their usual one. `None` until the first tick.
    unusual: Option<BTreeMap<EntityId, u8>>,
    /// The newest tick first. Each holds what changed in it, with the posture from before.
    changes: VecDeque<Vec<(EntityId, u8)>>,
}

impl PostureHistory {
    /// Call after each step.
    pub fn record(&mut self, world: &World, ticks_kept: usize) {
        let posture = |entity: &Entity| posture_of(world, entity);
        let unusual = self.unusual.get_or_insert_with(|| {
            world.entities().map(|entity| (entity.id, posture(entity))).filter(|&(_, it)| it != 0).collect()
        });
        unusual.retain(|&id, _| world.get(id).is_some());
        let changes = world.stepped().filter_map(|id| {
            let now = posture(world.get(id)?);
            let was = if now == 0 { unusual.remove(&id) } else { unusual.insert(id, now) };
            Some((id, was.unwrap_or(0))).filter(|&(_, was)| was != now)
        });
        self.changes.push_front(changes.collect());
        self.changes.truncate(ticks_kept);
    }

    pub fn at(&self, world: &World, entity: &Entity, ticks_back: usize) -> u8 {
        let mut oldest_first = self.changes.iter().take(ticks_back).rev().flatten();
        oldest_first
            .find(|(id, _)| *id == entity.id)
            .map_or_else(|| posture_of(world, entity), |&(_, was)| was)
    }
}

fn posture_of(world: &World, entity: &Entity) -> u8 {
    world.setting().kind(entity.kind).map_or(0, |kind| kind.posture(&entity.state))
}
