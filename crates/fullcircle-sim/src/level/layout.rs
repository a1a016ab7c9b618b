//! Where each of a level's tiles lies, and what it must hold. Every revision of the level shares this.

use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::Bvh;

use super::def::{MAX_INSTANCE_SETS, MAX_TERRAINS};
use super::group::{Group, MAX_MESHES, MAX_SOLIDS, MAX_TRIANGLES, Prefab, tree};
use super::slots::Slot;
use super::terrain::Terrain;
use super::tile::{Content, GroupHeader, MAX_TILES};
use super::{Manifest, Tile, each};
use crate::check::{Checked, Under, all_in_range, count_in_range, in_range, require};
use crate::{DefError, Vec3};

const MAX_TERRAIN_SAMPLES: usize = 270_000_000;

pub(super) struct Layout {
    pub terrains: Vec<Terrain>,
    groups: Vec<GroupHeader>,
    /// The number of the first group's tile.
    pub first_group: usize,
    pub group_tree: Bvh,
    prefabs: Vec<Prefab>,
    /// For every tile, all that it can affect, flattened onto the ground.
    pub footprints: Vec<Aabb>,
    pub footprint_tree: Bvh,
    surface_count: usize,
    pub mesh_count: u32,
    pub piece_count: u32,
}

pub(super) fn flattened(region: Aabb) -> Aabb {
    Aabb::new(region.mins.with_y(0.0), region.maxs.with_y(1.0))
}

impl Layout {
    pub fn new(manifest: &Manifest) -> Checked<Self> {
        count_in_range("terrains", manifest.terrains.len(), 0..=MAX_TERRAINS)?;
        let (mut terrains, mut footprints) = (Vec::<Terrain>::new(), Vec::new());
        for (index, terrain) in manifest.terrains.iter().enumerate() {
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
        count_in_range("tiles", footprints.len() + manifest.groups.len(), 0..=MAX_TILES)?;
        let total = |count: fn(&GroupHeader) -> u32| {
            manifest.groups.iter().map(|group| u64::from(count(group))).sum::<u64>()
        };
        in_range("triangles", total(|group| group.triangles), 0..=MAX_TRIANGLES as u64)?;
        in_range("solids", total(|group| group.solids), 0..=MAX_SOLIDS as u64)?;
        in_range("mesh_count", manifest.mesh_count as usize, 0..=MAX_MESHES)?;
        in_range("piece_count", manifest.piece_count as usize, 0..=MAX_SOLIDS)?;
        let bounds = each("tiles", &manifest.groups, MAX_TILES, |group| {
            all_in_range("bounds", group.bounds.as_flattened(), -1e6..=1e6)?;
            let [low, high] = group.bounds.map(Vec3::from);
            require(low.cmple(high).all(), "bounds", "give the lowest corner first")
                .map(|()| Aabb::new(low, high))
        })?;
        footprints.extend(bounds.iter().copied().map(flattened));
        let surface_count = manifest.level.surfaces.len();
        Ok(Self {
            terrains,
            groups: manifest.groups.clone(),
            first_group: footprints.len() - manifest.groups.len(),
            group_tree: tree(bounds.into_iter()),
            prefabs: each("instances", &manifest.level.instances, MAX_INSTANCE_SETS, |set| {
                Prefab::new(set, surface_count)
            })?,
            footprint_tree: tree(footprints.iter().copied()),
            footprints,
            surface_count,
            mesh_count: manifest.mesh_count,
            piece_count: manifest.piece_count,
        })
    }

    pub fn terrain_of(&self, tile: usize) -> Option<&Terrain> {
        self.terrains.iter().find(|terrain| terrain.tiles().contains(&tile))
    }

    /// Checks a tile, and builds its search trees.
    pub fn build(&self, number: usize, tile: Tile) -> Checked<Slot> {
        let group = number.checked_sub(self.first_group).and_then(|group| self.groups.get(group));
        match (tile.0, self.terrain_of(number), group) {
            (Content::Patch { heights, surfaces }, Some(terrain), _) => {
                let patch =
                    terrain.build(number - terrain.first_tile, heights, surfaces, self.surface_count)?;
                Ok(Slot { patch: Some(patch), ..Slot::default() })
            }
            (Content::Group { meshes, pieces, instances }, _, Some(header)) => {
                let group =
                    Group::new(header, &meshes, &pieces, &instances, &self.prefabs, self.surface_count)?;
                Ok(Slot { group: Some(group.into()), ..Slot::default() })
            }
            _ => Err(DefError::new("tile", "the manifest has no such tile")),
        }
    }
}
