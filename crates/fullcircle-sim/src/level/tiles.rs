//! The tiles that a level has so far. Every revision of the level shares them.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::Bvh;

use super::def::{MAX_INSTANCE_SETS, MAX_TERRAINS};
use super::group::{Group, MAX_SOLIDS, MAX_TRIANGLES, Prefab, tree};
use super::terrain::Terrain;
use super::tile::{Content, GroupOutline, MAX_TILES};
use super::{Outline, Tile, each};
use crate::check::{Checked, Under, all_in_range, count_in_range, in_range, require};
use crate::{DefError, Vec3};

const MAX_TERRAIN_SAMPLES: usize = 270_000_000;

pub(super) struct Tiles {
    pub terrains: Vec<Terrain>,
    groups: Vec<(GroupOutline, OnceLock<Group>)>,
    pub group_tree: Bvh,
    prefabs: Vec<Prefab>,
    /// For every tile, all that it can affect, flattened onto the ground.
    pub footprints: Vec<Aabb>,
    pub footprint_tree: Bvh,
    missing: AtomicUsize,
    surface_count: usize,
    pub mesh_count: u32,
    pub piece_count: u32,
}

pub(super) fn flattened(region: Aabb) -> Aabb {
    Aabb::new(region.mins.with_y(0.0), region.maxs.with_y(1.0))
}

impl Tiles {
    pub fn new(outline: &Outline) -> Checked<Self> {
        count_in_range("terrains", outline.terrains.len(), 0..=MAX_TERRAINS)?;
        let (mut terrains, mut footprints) = (Vec::<Terrain>::new(), Vec::new());
        for (index, terrain) in outline.terrains.iter().enumerate() {
            let terrain = Terrain::new(terrain, footprints.len()).under_item("terrains", index)?;
            footprints.extend((0..terrain.tile_count()).map(|tile| flattened(terrain.footprint(tile))));
            terrains.push(terrain);
        }
        let samples: usize = terrains.iter().map(Terrain::sample_count).fold(0, usize::saturating_add);
        require(
            samples <= MAX_TERRAIN_SAMPLES,
            "terrains",
            format_args!("they hold {samples} samples; the limit is {MAX_TERRAIN_SAMPLES}"),
        )?;
        count_in_range("tiles", footprints.len() + outline.groups.len(), 0..=MAX_TILES)?;
        let total = |count: fn(&GroupOutline) -> u32| {
            outline.groups.iter().map(|group| u64::from(count(group))).sum::<u64>()
        };
        in_range("triangles", total(|group| group.triangles), 0..=MAX_TRIANGLES as u64)?;
        in_range("solids", total(|group| group.solids), 0..=MAX_SOLIDS as u64)?;
        let bounds = each("tiles", &outline.groups, MAX_TILES, |group| {
            all_in_range("bounds", group.bounds.as_flattened(), -1e6..=1e6)?;
            let [low, high] = group.bounds.map(Vec3::from);
            require(low.cmple(high).all(), "bounds", "give the lowest corner first")
                .map(|()| Aabb::new(low, high))
        })?;
        footprints.extend(bounds.iter().copied().map(flattened));
        let surface_count = outline.level.surfaces.len();
        Ok(Self {
            terrains,
            groups: outline.groups.iter().map(|group| (group.clone(), OnceLock::new())).collect(),
            group_tree: tree(bounds.into_iter()),
            prefabs: each("instances", &outline.level.instances, MAX_INSTANCE_SETS, |set| {
                Prefab::new(set, surface_count)
            })?,
            footprint_tree: tree(footprints.iter().copied()),
            missing: AtomicUsize::new(footprints.len()),
            footprints,
            surface_count,
            mesh_count: outline.mesh_count,
            piece_count: outline.piece_count,
        })
    }

    #[inline]
    pub fn group(&self, index: u32) -> Option<&Group> {
        self.groups[index as usize].1.get()
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter_map(|(_, group)| group.get())
    }

    pub fn is_whole(&self) -> bool {
        self.missing.load(Ordering::Relaxed) == 0
    }

    pub fn terrain_of(&self, tile: usize) -> Option<&Terrain> {
        self.terrains.iter().find(|terrain| tile < terrain.first_tile + terrain.tile_count())
    }

    fn group_of(&self, tile: usize) -> Option<&(GroupOutline, OnceLock<Group>)> {
        self.groups.get(tile.checked_sub(self.footprints.len() - self.groups.len())?)
    }

    pub fn filled_group(&self, tile: usize) -> Option<&Group> {
        self.group_of(tile)?.1.get()
    }

    pub fn has(&self, tile: usize) -> bool {
        match self.terrain_of(tile) {
            Some(terrain) => terrain.has(tile - terrain.first_tile),
            None => self.filled_group(tile).is_some(),
        }
    }

    pub fn add(&self, number: usize, tile: Tile) -> Checked {
        let is_new = match (tile.0, self.terrain_of(number), self.group_of(number)) {
            (Content::Patch { heights, surfaces }, Some(terrain), _) => {
                terrain.fill(number - terrain.first_tile, heights, surfaces, self.surface_count)?
            }
            (Content::Group { meshes, pieces, instances }, _, Some((outline, slot))) => slot
                .set(Group::new(outline, &meshes, &pieces, &instances, &self.prefabs, self.surface_count)?)
                .is_ok(),
            _ => return Err(DefError::new("tile", "the outline has no such tile")),
        };
        self.missing.fetch_sub(is_new.into(), Ordering::Relaxed);
        Ok(())
    }
}
