//! A level that is filled in tile by tile. Wherever it has its tiles, it steps as the whole one does.

use std::sync::Arc;

use parry3d::bounding_volume::BoundingVolume;

use super::tiles::flattened;
use super::{Level, LevelEdit, Tile};
use crate::{Bounds, DVec3, DefError, Vec3};

/// A step reads the level this many metres past an entity's bounds at most, when a blow knocks it on.
const KNOCK: f32 = 20.0;

impl Level {
    /// How many tiles it has when it is whole.
    pub fn tile_count(&self) -> usize {
        self.tiles.footprints.len()
    }

    /// Whether a tile is there. A client of a large level has only those that it has been near.
    pub fn has_tile(&self, number: usize) -> bool {
        self.tiles.has(number)
    }

    /// The distance across the map from a place to a tile, if the level has a tile of that number.
    pub fn tile_distance(&self, number: usize, place: DVec3) -> Option<f32> {
        let (footprint, place) = (self.tiles.footprints.get(number)?, (place - self.origin()).as_vec3());
        let gap = (footprint.mins - place).max(place - footprint.maxs).max(Vec3::ZERO);
        Some(gap.with_y(0.0).length())
    }

    /// Checks a tile and adds it, to this level and to every clone and revision of it. A revision that
    /// has had edits must then [`redo`](Self::redo) them.
    #[doc(hidden)]
    pub fn add_tile(&self, number: usize, tile: Tile) -> Result<(), DefError> {
        self.tiles.add(number, tile)
    }

    /// Makes this revision's edits again on a tile that has just been added. They are the first of `edits`.
    #[doc(hidden)]
    pub fn redo(&mut self, number: usize, edits: &[LevelEdit]) {
        let before = self.clone();
        for edit in edits.iter().take(self.revision) {
            let &LevelEdit::Terrain { centre_m, radius_m, change } = edit else { continue };
            for terrain in &self.tiles.terrains {
                // It was accepted once, and nothing that it is checked against has changed.
                _ = terrain.reshape(
                    Arc::make_mut(&mut self.reshaped),
                    (centre_m, radius_m, change),
                    Some(number),
                );
            }
        }
        self.lower_floor(&before);
    }

    /// Whether a tile that is missing could matter to an entity with these bounds.
    #[doc(hidden)]
    pub fn lacks(&self, bounds: &Bounds) -> bool {
        if self.tiles.is_whole() {
            return false;
        }
        let region = flattened(bounds.rough().translated(-self.origin().as_vec3()).loosened(KNOCK));
        self.tiles.footprint_tree.intersect_aabb(&region).any(|tile| !self.tiles.has(tile as usize))
    }

    /// Each missing tile, with its distance from a place on the level.
    #[doc(hidden)]
    pub fn missing(&self, place: DVec3) -> impl Iterator<Item = (usize, f32)> {
        let count = if self.tiles.is_whole() { 0 } else { self.tile_count() };
        (0..count)
            .filter(|&tile| !self.tiles.has(tile))
            .filter_map(move |tile| Some((tile, self.tile_distance(tile, place)?)))
    }
}
