//! Cutting a level into tiles. The same level gives the same tiles on every platform.

use std::collections::BTreeMap;
use std::ops::Range;

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::def::{MAX_INSTANCE_SETS, MAX_SURFACES, MAX_TERRAINS, check_place, check_vertices};
use super::floor::lowest_point;
use super::group::{MAX_MESHES, MAX_SOLIDS, MAX_TRIANGLES, Prefab};
use super::terrain::{MAX_SAMPLES, Terrain};
use super::tile::{Content, GroupHeader, MeshPart, TerrainHeader};
use super::triangle::normal_of;
use super::{InstancesDef, LevelDef, Manifest, MeshDef, SurfaceId, TerrainDef, Tile, each, padded, seams};
use crate::check::{Checked, Under, count_in_range, in_range, require};
use crate::{DefError, Vec3};

/// The most things in a group, and the fewest that it is cut down to for being wide.
const LARGEST_GROUP: usize = 8192;
const SMALLEST_GROUP: usize = 128;
/// A group is cut in two while its things' middles are spread over more metres than this.
const WIDTH: f32 = 300.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Thing {
    Triangle { mesh: u32, index: u32 },
    Piece(u32),
    Instance { set: u16, index: u32 },
}

struct Item {
    thing: Thing,
    bounds: [[f32; 3]; 2],
}

impl Item {
    fn new(thing: Thing, bounds: Aabb) -> Self {
        Self { thing, bounds: [bounds.mins.into(), bounds.maxs.into()] }
    }

    fn bounds(&self) -> Aabb {
        Aabb::new(self.bounds[0].into(), self.bounds[1].into())
    }
}

/// A level cut up for streaming: its [`Manifest`], and each of its [`Tile`]s on demand.
pub struct Tiling<'a> {
    def: &'a LevelDef,
    manifest: Manifest,
    /// For each tile of a terrain: that terrain, and the samples' columns and rows.
    patches: Vec<(usize, [Range<usize>; 2])>,
    items: Vec<Item>,
    groups: Vec<Range<usize>>,
    sharp: Vec<Vec<u8>>,
    /// The id of each set's first placement.
    first_ids: Vec<u32>,
}

impl<'a> Tiling<'a> {
    /// Checks the level's bulk, and decides what goes into which tile.
    pub fn new(def: &'a LevelDef) -> Result<Self, DefError> {
        count_in_range("surfaces", def.surfaces.len(), 1..=MAX_SURFACES)?;
        count_in_range("props", def.props.len(), 0..=100_000)?;
        let terrains =
            each("terrains", &def.terrains, MAX_TERRAINS, |terrain| header_of(terrain, def.surfaces.len()))?;
        let mut patches = Vec::new();
        for (index, terrain) in terrains.iter().enumerate() {
            let terrain = Terrain::new(terrain, 0).under_item("terrains", index)?;
            patches.extend((0..terrain.tile_count()).map(|tile| (index, terrain.samples_of(tile))));
        }
        let mut items = items_of(def)?;
        // Something very large would stretch the bounds of whatever it was grouped with.
        let is_large = |item: &Item| item.bounds().extents().to_array().iter().any(|&size| size > WIDTH);
        items.sort_unstable_by_key(is_large);
        let (small, mut groups) = (items.partition_point(|item| !is_large(item)), Vec::new());
        for part in [0..small, small..items.len()] {
            split(&mut items, part, &mut groups);
        }

        let counts = def.instances.iter().map(|set| set.placements.len() as u32);
        let mut first_ids: Vec<u32> = [def.pieces.len() as u32].into_iter().chain(counts).collect();
        (1..first_ids.len()).for_each(|index| first_ids[index] += first_ids[index - 1]);
        let described: Vec<_> = groups.iter().map(|group| describe(def, &items[group.clone()])).collect();
        let manifest = Manifest {
            level: without_bulk(def),
            terrains,
            lowest_m: lowest_point(def, &described),
            groups: described,
            mesh_count: def.meshes.len() as u32,
            piece_count: first_ids.last().copied().unwrap_or(0),
        };
        Ok(Self { def, manifest, patches, items, groups, sharp: seams::sharp_edges(&def.meshes), first_ids })
    }

    /// What a peer needs before any tile.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Every tile, in the order of its number.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        let patches = self.patches.iter().map(|(terrain, [columns, rows])| {
            let terrain = &self.def.terrains[*terrain];
            let samples = || {
                rows.clone().flat_map(|row| {
                    columns.clone().map(move |column| row * terrain.columns as usize + column)
                })
            };
            Content::Patch {
                heights: samples().map(|at| terrain.heights[at]).collect(),
                surfaces: samples().map(|at| terrain.surfaces[at]).collect(),
            }
        });
        patches.chain(self.groups.iter().map(|group| self.group(&self.items[group.clone()]))).map(Tile)
    }

    fn group(&self, items: &[Item]) -> Content {
        let (mut meshes, mut pieces, mut instances) = (Vec::<MeshPart>::new(), Vec::new(), Vec::new());
        let mut renumbered = BTreeMap::new();
        for item in items {
            match item.thing {
                Thing::Triangle { mesh, index } => {
                    let def = &self.def.meshes[mesh as usize];
                    let new = || MeshPart {
                        mesh,
                        at_m: def.at_m,
                        surface: def.surface,
                        vertices_m: Vec::new(),
                        triangles: Vec::new(),
                    };
                    let mut part = meshes.pop_if(|part| part.mesh == mesh).unwrap_or_else(new);
                    let corners = def.triangles[index as usize].map(|corner| {
                        *renumbered.entry((mesh, corner)).or_insert_with(|| {
                            part.vertices_m.push(def.vertices_m[corner as usize]);
                            part.vertices_m.len() as u16 - 1
                        })
                    });
                    part.triangles.push((index, corners, self.sharp[mesh as usize][index as usize]));
                    meshes.push(part);
                }
                Thing::Piece(id) => pieces.push((id, self.def.pieces[id as usize].clone())),
                Thing::Instance { set, index } => {
                    let placement = self.def.instances[usize::from(set)].placements[index as usize];
                    instances.push((self.first_ids[usize::from(set)] + index, set, placement));
                }
            }
        }
        Content::Group { meshes, pieces, instances }
    }
}

fn without_bulk(def: &LevelDef) -> LevelDef {
    let emptied = |set: &InstancesDef| InstancesDef {
        name: set.name.clone(),
        shapes: set.shapes.clone(),
        surface: set.surface,
        placements: Vec::new(),
    };
    LevelDef {
        name: def.name.clone(),
        origin_m: def.origin_m,
        surfaces: def.surfaces.clone(),
        wetness: def.wetness,
        instances: def.instances.iter().map(emptied).collect(),
        waters: def.waters.clone(),
        spawns: def.spawns.clone(),
        berths: def.berths.clone(),
        helipads: def.helipads.clone(),
        runways: def.runways.clone(),
        routes: def.routes.clone(),
        floor_m: def.floor_m,
        air: def.air,
        wind: def.wind,
        zones: def.zones.clone(),
        ..LevelDef::default()
    }
}

fn header_of(def: &TerrainDef, surface_count: usize) -> Checked<TerrainHeader> {
    let columns = def.columns as usize;
    in_range("columns", columns, 2..=MAX_SAMPLES)?;
    let rows = def.heights.len() / columns;
    let whole_rows = rows * columns == def.heights.len() && (2..=MAX_SAMPLES).contains(&rows);
    require(whole_rows, "heights", format_args!("give 2 to {MAX_SAMPLES} whole rows of {columns}"))?;
    require(def.surfaces.len() == def.heights.len(), "surfaces", "give one for each height")?;
    Terrain::check_samples(&def.heights, &def.surfaces, surface_count)?;
    let has_holes = def.surfaces.contains(&SurfaceId::HOLE);
    Ok(TerrainHeader {
        corner_m: def.corner_m,
        cell_m: def.cell_m,
        columns: def.columns,
        rows: rows as u32,
        has_holes,
    })
}

fn items_of(def: &LevelDef) -> Checked<Vec<Item>> {
    let triangles: usize = def.meshes.iter().map(|mesh| mesh.triangles.len()).sum();
    require(
        triangles <= MAX_TRIANGLES,
        "meshes",
        format_args!("they hold {triangles} triangles; the limit is {MAX_TRIANGLES}"),
    )?;
    let solids = def.pieces.len()
        + def.instances.iter().map(|set| set.placements.len() * set.shapes.len()).sum::<usize>();
    require(
        solids <= MAX_SOLIDS,
        "instances",
        format_args!("with the pieces they make {solids} solids; the limit is {MAX_SOLIDS}"),
    )?;
    count_in_range("pieces", def.pieces.len(), 0..=1_000_000)?;
    each("meshes", &def.meshes, MAX_MESHES, |mesh| check_mesh(mesh, def.surfaces.len()))?;

    let mut items = Vec::with_capacity(triangles + solids);
    for (mesh, def) in (0..).zip(&def.meshes) {
        for (index, triangle) in (0..).zip(&def.triangles) {
            let corners = triangle.map(|corner| Vec3::from(def.vertices_m[corner as usize]));
            let bounds = padded(def.at_m.into(), &Aabb::from_points(corners));
            items.extend(normal_of(corners).map(|_| Item::new(Thing::Triangle { mesh, index }, bounds)));
        }
    }
    for (id, piece) in def.pieces.iter().enumerate() {
        let bounds = piece.build(id as u32, def.surfaces.len()).under_item("pieces", id)?.bounds();
        items.push(Item::new(Thing::Piece(id as u32), bounds));
    }
    let prefabs =
        each("instances", &def.instances, MAX_INSTANCE_SETS, |set| Prefab::new(set, def.surfaces.len()))?;
    for (set, (prefab, def)) in (0..).zip(prefabs.iter().zip(&def.instances)) {
        for (index, placement) in def.placements.iter().enumerate() {
            let solids = prefab
                .place(placement, 0)
                .under_item("placements", index)
                .under_item("instances", set.into())?;
            let bounds = solids.fold(Aabb::new_invalid(), |all, solid| all.merged(&solid.bounds()));
            items.push(Item::new(Thing::Instance { set, index: index as u32 }, bounds));
        }
    }
    Ok(items)
}

fn check_mesh(def: &MeshDef, surface_count: usize) -> Checked {
    check_place("at_m", &def.at_m)?;
    check_vertices(&def.vertices_m)?;
    let count = def.vertices_m.len();
    let known = def.triangles.as_flattened().iter().all(|&corner| (corner as usize) < count);
    require(known, "triangles", format_args!("a corner is not one of the {count} vertices"))?;
    def.surface.check("surface", surface_count)
}

/// Halves some items along their longest side until each part makes a group.
fn split(items: &mut [Item], part: Range<usize>, groups: &mut Vec<Range<usize>>) {
    let own = &mut items[part.clone()];
    let spread = Aabb::from_points(
        own.iter().map(|item| item.bounds().center()).chain(own.is_empty().then_some(Vec3::ZERO)),
    )
    .extents();
    let axis = (0..3).max_by(|&a, &b| spread[a].total_cmp(&spread[b])).unwrap_or(0);
    if own.len() <= LARGEST_GROUP && (spread[axis] <= WIDTH || own.len() < 2 * SMALLEST_GROUP) {
        own.sort_unstable_by_key(|item| item.thing);
        return groups.extend((!own.is_empty()).then_some(part));
    }
    let (half, middle) = (own.len() / 2, |item: &Item| item.bounds[0][axis] + item.bounds[1][axis]);
    own.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)).then(a.thing.cmp(&b.thing)));
    split(items, part.start..part.start + half, groups);
    split(items, part.start + half..part.end, groups);
}

fn describe(def: &LevelDef, items: &[Item]) -> GroupHeader {
    // Adding zero gives -0 and +0 the same bits, whichever a platform's `min` chose.
    let bounds = items.iter().fold(Aabb::new_invalid(), |all, item| all.merged(&item.bounds()));
    let mut group = GroupHeader {
        bounds: [(bounds.mins + 0.0).into(), (bounds.maxs + 0.0).into()],
        triangles: 0,
        solids: 0,
    };
    for item in items {
        match item.thing {
            Thing::Triangle { .. } => group.triangles += 1,
            Thing::Piece(_) => group.solids += 1,
            Thing::Instance { set, .. } => {
                group.solids += def.instances[usize::from(set)].shapes.len() as u32
            }
        }
    }
    group
}
