//! Where a world keeps its entities, so that a tick visits only those that are awake.

use std::collections::{BTreeMap, BTreeSet};

use parry3d::bounding_volume::BoundingVolume;
use parry3d::partitioning::Bvh;
use parry3d::query::RayCast;

use super::occupancy::OccupancyGrid;
use crate::collision::Bounds;
use crate::model::Telemetry;
use crate::{Entity, EntityId, Ray, Setting};

/// Slots and the sleepers' tree are caches: no result depends on their order.
#[derive(Clone, Default)]
pub(crate) struct Entities {
    /// A vacant slot keeps its last entity until it is reused.
    slots: Vec<Entity>,
    /// The id in each slot, packed so that a guess is cheap to check.
    ids: Vec<EntityId>,
    vacant: Vec<usize>,
    by_id: BTreeMap<EntityId, usize>,
    awake: Vec<usize>,
    sleepers: Bvh,
    occupancy: OccupancyGrid,
    /// For each slot, where it is filed.
    filed: Vec<Filed>,
    kinematic_proxies: BTreeSet<EntityId>,
    /// Those whose telemetry is wanted, and the last that each gave. Clearing the entities leaves this.
    pub telemetry: BTreeMap<EntityId, Option<Telemetry>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Filed {
    Nowhere,
    /// At this place in `awake`.
    Awake(usize),
    Asleep,
}

impl Entities {
    /// Keeps its buffers, since a replay does this in every tick.
    pub fn clear(&mut self) {
        self.slots.clear();
        self.ids.clear();
        self.vacant.clear();
        self.by_id.clear();
        self.awake.clear();
        self.sleepers = Bvh::new();
        self.occupancy.clear(0);
        self.filed.clear();
        self.kinematic_proxies.clear();
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn slot(&self, id: EntityId) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    /// As [`slot`](Self::slot), with no search if it is `guess`.
    #[inline]
    pub fn slot_guessing(&self, id: EntityId, guess: usize) -> Option<usize> {
        let is_right = self.ids.get(guess) == Some(&id) && self.filed[guess] != Filed::Nowhere;
        if is_right { Some(guess) } else { self.slot(id) }
    }

    pub fn at(&self, slot: usize) -> &Entity {
        &self.slots[slot]
    }

    /// The entities in these slots, which must rise. The step files any that it wakes or puts to sleep.
    pub fn borrow_slots(&mut self, slots: impl Iterator<Item = usize>) -> impl Iterator<Item = &mut Entity> {
        let (mut rest, mut next) = (self.slots.iter_mut(), 0);
        slots.map_while(move |slot| rest.nth(slot - std::mem::replace(&mut next, slot + 1)))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.by_id.values().map(|&slot| &self.slots[slot])
    }

    pub fn is_kinematic_proxy(&self, slot: usize) -> bool {
        self.kinematic_proxies.contains(&self.slots[slot].id)
    }

    pub fn make_kinematic_proxy(&mut self, id: EntityId) {
        self.kinematic_proxies.insert(id);
    }

    pub fn awake(&self) -> &[usize] {
        &self.awake
    }

    /// Far cheaper than a search. It may be wrong only when it says yes.
    pub fn may_have_sleepers_near(&self, bounds: &Bounds) -> bool {
        self.occupancy.may_overlap(bounds)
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
        let slot =
            *self.by_id.entry(entity.id).or_insert_with(|| self.vacant.pop().unwrap_or(self.slots.len()));
        self.kinematic_proxies.remove(&entity.id);
        let is_asleep = entity.state.is_asleep();
        if slot == self.slots.len() {
            self.ids.push(entity.id);
            self.slots.push(entity);
            self.filed.push(Filed::Nowhere);
        } else {
            self.ids[slot] = entity.id;
            self.slots[slot] = entity;
        }
        if is_asleep { self.file_asleep(setting, slot) } else { self.file_awake(slot) }
    }

    pub fn remove(&mut self, id: EntityId) -> Option<Entity> {
        let slot = self.by_id.remove(&id)?;
        self.kinematic_proxies.remove(&id);
        self.unfile(slot);
        self.vacant.push(slot);
        Some(self.slots[slot].clone())
    }

    /// Wakes it, if that changes it.
    pub fn set_value(&mut self, id: EntityId, field: usize, steps: i64) {
        let Some(slot) = self.slot(id) else { return };
        if std::mem::replace(&mut self.slots[slot].state.values_mut()[field], steps) != steps {
            self.wake(slot);
        }
    }

    pub fn wake(&mut self, slot: usize) {
        self.slots[slot].state.wake();
        self.file_awake(slot);
    }

    #[inline]
    pub fn file_awake(&mut self, slot: usize) {
        if !matches!(self.filed[slot], Filed::Awake(_)) {
            self.unfile(slot);
            self.filed[slot] = Filed::Awake(self.awake.len());
            self.awake.push(slot);
        }
    }

    pub fn file_asleep(&mut self, setting: &Setting, slot: usize) {
        self.unfile(slot);
        if self.occupancy.is_full() {
            self.rebuild_occupancy(setting);
        }
        let bounds = self.slots[slot].bounds(setting);
        self.sleepers.insert(bounds.rough(), slot as u32);
        self.occupancy.mark(&bounds);
        self.filed[slot] = Filed::Asleep;
    }

    /// Forgets those that have woken. It leaves room in proportion, so each sleeper pays a fixed share of this.
    fn rebuild_occupancy(&mut self, setting: &Setting) {
        self.occupancy.clear(self.sleepers.leaf_count() as usize + 8);
        for slot in self.sleepers.leaves(|_| true) {
            self.occupancy.mark(&self.slots[slot as usize].bounds(setting));
        }
    }

    fn unfile(&mut self, slot: usize) {
        match std::mem::replace(&mut self.filed[slot], Filed::Nowhere) {
            Filed::Nowhere => {}
            Filed::Asleep => self.sleepers.remove(slot as u32),
            Filed::Awake(place) => {
                self.awake.swap_remove(place);
                if let Some(&moved) = self.awake.get(place) {
                    self.filed[moved] = Filed::Awake(place);
                }
            }
        }
    }
}
