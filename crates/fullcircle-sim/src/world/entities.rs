//! Where a world keeps its entities, so that a tick visits only those that are awake.

use std::collections::{BTreeMap, BTreeSet};

use parry3d::bounding_volume::BoundingVolume;
use parry3d::partitioning::Bvh;
use parry3d::query::RayCast;

use crate::step::Bounds;
use crate::{Entity, EntityId, Ray, Setting, State};

/// Slots and the sleepers' tree are caches: no result depends on their order.
#[derive(Clone, Default)]
pub(crate) struct Entities {
    /// A vacant slot keeps its last entity until it is reused.
    slots: Vec<Entity>,
    vacant: Vec<usize>,
    by_id: BTreeMap<EntityId, usize>,
    awake: Vec<usize>,
    sleepers: Bvh,
    /// For each slot, whether it is in `sleepers` rather than `awake`.
    filed_asleep: Vec<bool>,
    guides: BTreeSet<EntityId>,
}

impl Entities {
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn slot(&self, id: EntityId) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    pub fn at(&self, slot: usize) -> &Entity {
        &self.slots[slot]
    }

    /// For the step, which calls [`Self::refile`] afterwards.
    pub fn state_mut(&mut self, slot: usize) -> &mut State {
        &mut self.slots[slot].state
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.by_id.values().map(|&slot| &self.slots[slot])
    }

    pub fn is_guide(&self, slot: usize) -> bool {
        self.guides.contains(&self.slots[slot].id)
    }

    pub fn make_guide(&mut self, id: EntityId) {
        self.guides.insert(id);
    }

    pub fn awake(&self) -> &[usize] {
        &self.awake
    }

    /// Every sleeper whose bounds overlap these, and perhaps a few more.
    pub fn sleepers_near(&self, bounds: &Bounds) -> impl Iterator<Item = usize> + use<'_> {
        let region = bounds.rough();
        self.sleepers.leaves(move |node| node.aabb().intersects(&region)).map(|slot| slot as usize)
    }

    /// Every sleeper that a ray could hit, and perhaps a few more.
    pub fn sleepers_along(&self, ray: &Ray) -> impl Iterator<Item = usize> + use<'_> {
        // Single precision is coarse far from the origin.
        const MARGIN: f32 = 0.25;
        let (line, length) = (parry3d::query::Ray::new(ray.origin.as_vec3(), ray.direction), ray.length);
        let leaves = self
            .sleepers
            .leaves(move |node| node.aabb().loosened(MARGIN).intersects_local_ray(&line, length));
        leaves.map(|slot| slot as usize)
    }

    pub fn insert(&mut self, setting: &Setting, entity: Entity) {
        self.remove(entity.id);
        let slot = self.vacant.pop().unwrap_or(self.slots.len());
        self.by_id.insert(entity.id, slot);
        if slot == self.slots.len() {
            self.slots.push(entity);
            self.filed_asleep.push(false);
        } else {
            self.slots[slot] = entity;
        }
        self.file(setting, slot);
    }

    pub fn remove(&mut self, id: EntityId) -> Option<Entity> {
        let slot = self.by_id.remove(&id)?;
        self.guides.remove(&id);
        if !self.unfile_sleeper(slot) {
            self.awake.retain(|&other| other != slot);
        }
        self.vacant.push(slot);
        Some(self.slots[slot].clone())
    }

    /// Files the entities that a tick stepped, which include all that were awake.
    pub fn refile(&mut self, setting: &Setting, stepped: impl Iterator<Item = usize>) {
        self.awake.clear();
        for slot in stepped {
            self.unfile_sleeper(slot);
            self.file(setting, slot);
        }
    }

    pub fn wake(&mut self, slot: usize) {
        self.slots[slot].state.wake();
        if self.unfile_sleeper(slot) {
            self.awake.push(slot);
        }
    }

    fn file(&mut self, setting: &Setting, slot: usize) {
        let entity = &self.slots[slot];
        if entity.state.is_asleep() {
            self.sleepers.insert(entity.bounds(setting).rough(), slot as u32);
            self.filed_asleep[slot] = true;
        } else {
            self.awake.push(slot);
        }
    }

    fn unfile_sleeper(&mut self, slot: usize) -> bool {
        let was_asleep = std::mem::take(&mut self.filed_asleep[slot]);
        if was_asleep {
            self.sleepers.remove(slot as u32);
        }
        was_asleep
    }
}
