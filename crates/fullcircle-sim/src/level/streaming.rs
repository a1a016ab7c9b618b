//! A level whose tiles come and go. Wherever it has its tiles, it steps as the whole one does.

use std::sync::Arc;

use parry3d::bounding_volume::BoundingVolume;

use super::layout::flattened;
use super::slots::Slot;
use super::{Level, Tile};
use crate::{Bounds, DVec3, DefError, Vec3};

/// A step reads the level this many metres past an entity's bounds at most, when a blow knocks it on.
const KNOCK: f32 = 20.0;

impl Level {
    /// How many tiles it has when it is whole.
    pub fn tile_count(&self) -> usize {
        self.layout.footprints.len()
    }

    /// Whether a tile is there, with every edit so far. A client of a large level has only those that it is near.
    pub fn has_tile(&self, number: usize) -> bool {
        self.slots.has(number)
    }

    /// Whether every tile is there.
    pub fn is_whole(&self) -> bool {
        self.slots.is_whole()
    }

    /// The distance across the map from a place to a tile, if the level has a tile of that number.
    pub fn tile_distance(&self, number: usize, place: DVec3) -> Option<f32> {
        let (footprint, place) = (self.layout.footprints.get(number)?, (place - self.origin()).as_vec3());
        let gap = (footprint.mins - place).max(place - footprint.maxs).max(Vec3::ZERO);
        Some(gap.with_y(0.0).length())
    }

    /// Each tile that is not there, in order, with its distance across the map from a place.
    pub fn missing_tiles(&self, place: DVec3) -> impl Iterator<Item = (usize, f32)> {
        let count = if self.is_whole() { 0 } else { self.tile_count() };
        (0..count)
            .filter(|&tile| !self.has_tile(tile))
            .filter_map(move |tile| Some((tile, self.tile_distance(tile, place)?)))
    }

    /// Whether it has every tile that could matter in the next tick to an entity with these bounds. If not, do not step
    /// that entity: it could fall through the ground.
    pub fn is_loaded_around(&self, bounds: &Bounds) -> bool {
        if self.is_whole() {
            return true;
        }
        let region = flattened(bounds.rough().translated(-self.origin().as_vec3()).loosened(KNOCK));
        self.layout.footprint_tree.intersect_aabb(&region).all(|tile| self.has_tile(tile as usize))
    }

    /// Checks a tile against the manifest, and adds it. Clones that were made earlier do not get it.
    ///
    /// A tile that has been edited then [needs its diff](Self::needs_diff), and is missing until it has that.
    pub fn load_tile(&mut self, number: usize, tile: Tile) -> Result<(), DefError> {
        let built = self.layout.build(number, tile)?;
        self.put(number, built);
        Ok(())
    }

    /// Drops a tile. Its memory is freed once no clone has it. The level still remembers that it was edited.
    pub fn unload_tile(&mut self, number: usize) {
        if self.slots.get(number).is_some() {
            self.put(number, Slot::default());
        }
    }

    /// Loads or unloads a tile as another revision of this level has, sharing its memory. If an edit between the two has
    /// reshaped the tile, then its heights here are unknown, and it [needs its diff](Self::needs_diff).
    ///
    /// This is for the revisions that a rollback keeps. It does nothing unless both are clones of one level.
    pub fn copy_tile(&mut self, number: usize, from: &Self) {
        if self.is_revision_of(from) && number < self.tile_count() {
            self.put(number, from.slots.get(number).cloned().unwrap_or_default());
        }
    }

    pub(crate) fn is_revision_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.layout, &other.layout)
    }

    fn put(&mut self, number: usize, new: Slot) {
        self.slots.update(number, |slot| {
            let heights = match &new.patch {
                None => None,
                Some(patch) if slot.revision == 0 => Some(patch.heights.clone()),
                Some(_) => slot.heights.take().or(new.heights.filter(|_| new.revision == slot.revision)),
            };
            *slot = Slot { patch: new.patch, heights, revision: slot.revision, group: new.group };
        });
    }
}
