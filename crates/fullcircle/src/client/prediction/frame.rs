//! The predicted entities at one tick.

use std::sync::Arc;

use fullcircle_sim::{Bounds, Entity, EntityId, Impact, Setting};

use crate::correction::set_checksum;
use crate::wire::snapshot::Snapshot;

/// An entity at one tick. Frames share it for as long as it does not change.
pub(super) struct FrameEntity {
    pub entity: Entity,
    pub bounds: Bounds,
}

#[derive(Clone, Default)]
pub struct Frame {
    /// In the order of their ids.
    pub(super) held: Vec<Arc<FrameEntity>>,
    /// From the step that led here.
    pub impacts: Vec<Impact>,
    /// Those that the frame before had, and that removed themselves or got into a seat.
    pub ended: Vec<EntityId>,
}

impl Frame {
    pub(super) fn find(&self, id: EntityId) -> Option<&Arc<FrameEntity>> {
        self.held.binary_search_by_key(&id, |held| held.entity.id).ok().map(|index| &self.held[index])
    }

    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.find(id).map(|held| &held.entity)
    }

    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.held.iter().map(|held| &held.entity)
    }

    /// Keeps this frame's copy of an entity if it is the same, so that equal means shared.
    pub(super) fn share_or_make(&self, setting: &Setting, entity: &Entity) -> Arc<FrameEntity> {
        let held = self.find(entity.id).filter(|held| held.entity == *entity).cloned();
        held.unwrap_or_else(|| {
            Arc::new(FrameEntity { bounds: entity.bounds(setting), entity: entity.clone() })
        })
    }

    /// This frame with what a snapshot follows and no more, and the states that it gives. `like` may hold those already.
    pub(super) fn patched(&self, setting: &Setting, snapshot: &Snapshot, like: &Self) -> Self {
        let held = snapshot.ids.iter().filter_map(|&id| match snapshot.get(id) {
            Some(given) => Some(like.share_or_make(setting, given)),
            None => self.find(id).cloned(),
        });
        Self { held: held.collect(), impacts: self.impacts.clone(), ended: self.ended.clone() }
    }

    /// The hash of those of some entities that it has.
    pub(super) fn checksum(&self, ids: &[EntityId]) -> u64 {
        set_checksum(ids.iter().filter_map(|&id| Some((id, self.get(id)?.state.hash()))))
    }

    pub(super) fn shares(&self, other: &Arc<FrameEntity>) -> bool {
        self.find(other.entity.id).is_some_and(|held| Arc::ptr_eq(held, other))
    }

    /// An entity, and all that is joined to it by a chain of overlapping bounds.
    pub(super) fn linked_to(&self, id: EntityId) -> impl Iterator<Item = &Entity> {
        let reached = self.reach(|held| held.entity.id == id, Vec::new());
        self.entities().zip(reached).filter_map(|(entity, is_reached)| is_reached.then_some(entity))
    }

    /// Marks the seeds, and all that is joined to one or to `regions` by a chain of overlapping bounds.
    pub(super) fn reach(
        &self,
        is_seed: impl Fn(&Arc<FrameEntity>) -> bool,
        mut regions: Vec<Bounds>,
    ) -> Vec<bool> {
        let mut reached: Vec<bool> = self.held.iter().map(is_seed).collect();
        regions.extend(
            self.held.iter().zip(&reached).filter(|(_, reached)| **reached).map(|(held, _)| held.bounds),
        );
        while let Some(region) = regions.pop() {
            for (held, reached) in self.held.iter().zip(&mut reached) {
                if !*reached && held.bounds.overlaps(&region) {
                    *reached = true;
                    regions.push(held.bounds);
                }
            }
        }
        reached
    }
}
