//! What a level's edits add up to. Its size follows the level, however many edits there were.
//!
//! Saves and recordings store a [`LevelDiff`], so its fields and the size of a tile are part of their formats.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::def::{MAX_TERRAINS, curvature};
use super::terrain::{Terrain, clamp_height};
use super::tile::TerrainHeader;
use super::{Level, PieceId};
use crate::DefError;
use crate::check::{Checked, Under, count_in_range, in_range, require};
use crate::numeric::float::nearest;

/// Every edit of a level so far, folded into one: how far each height has moved, and what has been removed.
///
/// [`Level::diff`] makes one, and [`Level::patched`] applies it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelDiff {
    revision: u64,
    /// The lowest that the ground has ever been, which the default floor lies under.
    lowest_m: Option<f64>,
    terrains: Vec<TerrainDiff>,
    /// Each from the one before it, which packs well.
    removed_meshes: Vec<u32>,
    removed_pieces: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct TerrainDiff {
    grid: TerrainHeader,
    /// The edited tiles, numbered within the terrain.
    tiles: BTreeMap<usize, Option<TileDiff>>,
}

/// How far edits have moved each height of one tile of a heightfield.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TileDiff(#[serde(with = "curvature")] Vec<i32>);

impl Level {
    /// All that its edits have changed. Of a tile that is missing, it says only that it was edited.
    pub fn diff(&self) -> LevelDiff {
        self.diff_with(|tile| self.tile_diff(tile))
    }

    /// As [`diff`](Self::diff), but with no heights, for a peer that will fetch each [`tile_diff`](Self::tile_diff) when
    /// it needs that tile.
    pub fn diff_index(&self) -> LevelDiff {
        self.diff_with(|_| None)
    }

    fn diff_with(&self, heights: impl Fn(usize) -> Option<TileDiff>) -> LevelDiff {
        let terrains = self.layout.terrains.iter().map(|terrain| {
            let edited = terrain.tiles().filter(|&tile| self.tile_revision(tile) > 0);
            let tiles = edited.map(|tile| (tile - terrain.first_tile, heights(tile))).collect();
            TerrainDiff { grid: terrain.header(), tiles }
        });
        LevelDiff {
            revision: self.revision as u64,
            lowest_m: self.kill_plane.lowest(),
            terrains: terrains.collect(),
            removed_meshes: gaps(self.removed_meshes.iter()),
            removed_pieces: gaps(self.removed_pieces.iter()),
        }
    }

    /// This level, which must have had no edits, after those of a diff. On the level that the diff was made from, that
    /// gives the very bits that the edits gave.
    ///
    /// On a level that has been changed since, the ground is raised and lowered by as much as it was, even if a
    /// heightfield has another grid. It is an error if something that was edited is no longer there.
    pub fn patched(&self, diff: &LevelDiff) -> Result<Self, DefError> {
        require(self.revision == 0, "level", "it has been edited already")?;
        in_range("revision", diff.revision, 0..=usize::MAX as u64)?;
        count_in_range("terrains", diff.terrains.len(), 0..=MAX_TERRAINS)?;
        let mut level = Self { revision: diff.revision as usize, ..self.clone() };
        if let Some(lowest) = diff.lowest_m {
            require(lowest.is_finite(), "lowest_m", "it is not a number")?;
            level.kill_plane.keep_under(lowest);
        }
        level.patch_terrains(&self.layout.terrains, &diff.terrains)?;
        for mesh in sums(&diff.removed_meshes) {
            level.remove_mesh(mesh)?;
        }
        for piece in sums(&diff.removed_pieces) {
            level.remove_piece(PieceId(piece))?;
        }
        let is_empty = diff.removed_meshes.is_empty()
            && diff.removed_pieces.is_empty()
            && diff.terrains.iter().all(|terrain| terrain.tiles.is_empty());
        require(diff.revision > 0 || is_empty, "revision", "it counts no edits, but there are some")?;
        Ok(level)
    }

    /// The [revision](Self::revision) that last reshaped a tile, or 0 if none has. After [`patched`](Self::patched), it is
    /// that of the diff.
    pub fn tile_revision(&self, number: usize) -> usize {
        self.slots.get(number).map_or(0, |slot| slot.revision)
    }

    /// What edits have done to a tile, if it is there and is part of a heightfield.
    pub fn tile_diff(&self, number: usize) -> Option<TileDiff> {
        let slot = self.slots.get(number)?;
        let (before, now) = (&slot.patch.as_ref()?.heights, slot.heights.as_ref()?);
        Some(TileDiff(now.iter().zip(before.iter()).map(|(now, before)| now - before).collect()))
    }

    /// Whether a tile is loaded, but still missing because it was edited before that.
    pub fn needs_diff(&self, number: usize) -> bool {
        self.slots.get(number).is_some_and(|slot| slot.patch.is_some() && slot.heights.is_none())
    }

    /// Completes a tile that [needs its diff](Self::needs_diff). That must come from a level of the same revision.
    pub fn load_tile_diff(&mut self, number: usize, diff: &TileDiff) -> Result<(), DefError> {
        let slot = self.slots.get(number).filter(|_| self.needs_diff(number));
        let Some((patch, terrain)) =
            slot.and_then(|it| it.patch.as_ref()).zip(self.layout.terrain_of(number))
        else {
            return Err(DefError::new("tile", "it needs no diff"));
        };
        diff.check(patch.heights.len())?;
        let moved = patch.heights.iter().zip(&diff.0).map(|(&height, &by)| height.saturating_add(by));
        let heights: Arc<[i32]> = moved.map(clamp_height).collect();
        heights.iter().min().into_iter().for_each(|&low| self.kill_plane.keep_under(terrain.metres(low)));
        self.slots.update(number, |slot| slot.heights = Some(heights));
        Ok(())
    }

    fn patch_terrains(&mut self, terrains: &[Terrain], diffs: &[TerrainDiff]) -> Checked {
        let (mut free, mut unmatched) = (BTreeSet::from_iter(0..terrains.len()), Vec::new());
        for (index, diff) in diffs.iter().enumerate() {
            // Heightfields may have been reordered.
            let same = free
                .get(&index)
                .into_iter()
                .chain(&free)
                .copied()
                .find(|&it| terrains[it].has_grid(&diff.grid));
            same.inspect(|same| _ = free.remove(same));
            if diff.tiles.is_empty() {
                continue;
            }
            let source = diff.source(same.is_some()).under_item("terrains", index)?;
            match same.map(|same| terrains[same].first_tile) {
                Some(first) => {
                    diff.tiles.iter().try_for_each(|(tile, it)| self.patch_tile(first + tile, it.as_ref()))?
                }
                None => unmatched.push((diff, source, false)),
            }
        }
        if unmatched.is_empty() {
            return Ok(());
        }
        // The rest may have been split, merged or resampled, so their edits go by place.
        for terrain in free.into_iter().map(|index| &terrains[index]) {
            for tile in 0..terrain.tile_count() {
                let sample = |place| {
                    unmatched.iter_mut().find_map(|(diff, source, is_used)| {
                        diff.sample(source, place).inspect(|_| *is_used = true)
                    })
                };
                let moved: Vec<_> = terrain.places_of(tile).map(sample).collect();
                if moved.iter().any(Option::is_some) {
                    let resampled = TileDiff(moved.into_iter().map(Option::unwrap_or_default).collect());
                    self.patch_tile(terrain.first_tile + tile, Some(&resampled))?;
                }
            }
        }
        require(
            unmatched.iter().all(|it| it.2),
            "terrains",
            "there is no heightfield where the ground was edited",
        )
    }

    fn patch_tile(&mut self, number: usize, diff: Option<&TileDiff>) -> Checked {
        self.slots.update(number, |slot| (slot.revision, slot.heights) = (self.revision, None));
        diff.filter(|_| self.needs_diff(number)).map_or(Ok(()), |diff| self.load_tile_diff(number, diff))
    }
}

impl TileDiff {
    fn check(&self, samples: usize) -> Checked {
        require(self.0.len() == samples, "tile", "its diff has the wrong number of samples")
    }
}

impl TerrainDiff {
    /// Its own grid, once its tiles are seen to fit that. Only on the same grid can a tile's heights come later.
    fn source(&self, has_same_grid: bool) -> Checked<Terrain> {
        let source = Terrain::new(&self.grid, 0)?;
        for (&tile, heights) in &self.tiles {
            in_range("tiles", tile, 0..=source.tile_count() - 1)?;
            require(has_same_grid || heights.is_some(), "tiles", "they are for another heightfield")?;
            heights.iter().try_for_each(|heights| heights.check(source.sample_count_of(tile)))?;
        }
        Ok(source)
    }

    /// How far the ground has moved at an X and Z, if that is on an edited tile. `source` is its own grid.
    fn sample(&self, source: &Terrain, place: [f64; 2]) -> Option<i32> {
        let (tile, corners) = source.locate(place)?;
        let moved = &self.tiles.get(&tile)?.as_ref()?.0;
        Some(nearest(corners.iter().map(|&(sample, weight)| f64::from(moved[sample]) * weight).sum::<f64>())
            as i32)
    }
}

fn gaps(rising: impl Iterator<Item = u32>) -> Vec<u32> {
    rising.scan(0, |last, number| Some(number - std::mem::replace(last, number))).collect()
}

fn sums(gaps: &[u32]) -> impl Iterator<Item = u32> {
    gaps.iter().scan(0u32, |sum, &gap| {
        *sum = sum.saturating_add(gap);
        Some(*sum)
    })
}
