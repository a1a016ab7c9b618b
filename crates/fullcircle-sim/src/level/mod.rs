//! The static world: heightfields, meshes, convex pieces and water.

mod def;
mod edit;
mod group;
mod nearby;
mod scenery;
mod seams;
mod streaming;
mod terrain;
mod tile;
mod tiles;
mod tiling;
mod triangle;
mod water;

use std::collections::BTreeSet;
use std::sync::Arc;

use parry3d::bounding_volume::{Aabb, BoundingVolume};

pub use def::{
    InstancesDef, LevelDef, MAX_EXTENT, MeshDef, PieceDef, PieceId, Placement, PropPlace, Route, Spawn,
    Surface, SurfaceId, TerrainDef,
};
pub use edit::{LevelEdit, TerrainChange};
pub(crate) use group::Piece;
pub(crate) use nearby::{Nearby, cast_at_solid};
pub use scenery::{GroundPatch, Scenery, SceneryFace};
use terrain::Reshaped;
pub use tile::TileStore;
#[doc(hidden)]
pub use tile::{MAX_TILES, Outline, Tile};
use tiles::Tiles;
#[doc(hidden)]
pub use tiling::Tiling;
pub(crate) use triangle::{Edges, Floor, Source, Triangle};
pub(crate) use water::Sea;
use water::Water;
pub use water::{WATER_DENSITY, WaterDef, WaterPoint, WaveDef};

use crate::check::{self, Checked, Under, all_in_range, count_in_range, in_range, require};
use crate::contact::{Collisions, Contact, Traveller};
use crate::float::Limit;
use crate::model::{Ground, Hit};
use crate::state::{GridPoint, between, to_grid};
use crate::{Body, Bounds, DVec3, DefError, Kind, Quat, Vec3};

impl SurfaceId {
    fn check(self, field: &str, surface_count: usize) -> Checked {
        in_range(field, usize::from(self.0), 0..=surface_count - 1)
    }
}

/// The ground at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundPoint {
    /// In world coordinates.
    pub position: DVec3,
    /// Of unit length, out of the ground.
    pub normal: Vec3,
    /// What it is made of.
    pub surface: SurfaceId,
}

/// A checked [`LevelDef`], ready for queries. Its functions take and give world coordinates.
///
/// A clone shares nearly all of its memory, also after an edit.
#[derive(Clone)]
pub struct Level {
    origin: GridPoint,
    surfaces: Arc<[Surface]>,
    tiles: Arc<Tiles>,
    reshaped: Arc<Reshaped>,
    waters: Arc<[Water]>,
    removed_meshes: Arc<BTreeSet<u32>>,
    removed_pieces: Arc<BTreeSet<PieceId>>,
    revision: usize,
}

impl Level {
    /// Checks a level and builds its search trees.
    pub fn new(def: &LevelDef) -> Result<Self, DefError> {
        let tiling = Tiling::new(def)?;
        let level = Self::outlined(tiling.outline())?;
        tiling.tiles().enumerate().try_for_each(|(number, tile)| level.add_tile(number, tile))?;
        Ok(level)
    }

    /// A level with none of its tiles yet. An outline is held to the same limits as a whole level.
    #[doc(hidden)]
    pub fn outlined(outline: &Outline) -> Result<Self, DefError> {
        let def = &outline.level;
        check::name("name", &def.name)?;
        all_in_range("origin_m", &def.origin_m, -800_000..=800_000)?;
        count_in_range("surfaces", def.surfaces.len(), 1..=255)?;
        each("surfaces", &def.surfaces, 256, Surface::check)?;
        for (list, spawns) in [
            ("spawns", &def.spawns),
            ("berths", &def.berths),
            ("helipads", &def.helipads),
            ("runways", &def.runways),
        ] {
            each(list, spawns, 100_000, Spawn::check)?;
        }
        each("routes", &def.routes, 1024, Route::check)?;
        Ok(Self {
            origin: to_grid(def.origin_m.map(f64::from).into()),
            surfaces: def.surfaces.as_slice().into(),
            tiles: Tiles::new(outline)?.into(),
            reshaped: Arc::default(),
            waters: each("waters", &def.waters, 256, Water::new)?.into(),
            removed_meshes: Arc::default(),
            removed_pieces: Arc::default(),
            revision: 0,
        })
    }

    /// This level after an edit, and the region in which something resting may have lost its support.
    pub fn edited(&self, edit: LevelEdit) -> Result<(Self, Bounds), DefError> {
        let mut level = Self { revision: self.revision + 1, ..self.clone() };
        let region = match edit {
            LevelEdit::Terrain { centre_m: centre @ [x, z], radius_m, change } => {
                change.check(centre, radius_m)?;
                let reach = self.tiles.terrains.iter().try_fold(0.0, |reach: f32, land| {
                    let own =
                        land.reshape(Arc::make_mut(&mut level.reshaped), (centre, radius_m, change), None);
                    own.map(|own| own.at_least(reach))
                })?;
                require(reach > 0.0, "centre_m", "there is no heightfield there")?;
                let column = Vec3::new(reach, 2.0 * MAX_EXTENT as f32, reach);
                Some(padded(DVec3::new(x, 0.0, z), &Aabb::new(-column, column)))
            }
            LevelEdit::RemovePiece(piece) => {
                require(self.has_piece(piece), "piece", format_args!("there is no piece {}", piece.0))?;
                Arc::make_mut(&mut level.removed_pieces).insert(piece);
                self.tiles.groups().find_map(|group| group.piece_bounds(piece))
            }
            LevelEdit::RemoveMesh(mesh) => {
                let is_there =
                    mesh < self.tiles.mesh_count && Arc::make_mut(&mut level.removed_meshes).insert(mesh);
                require(is_there, "mesh", format_args!("there is no mesh {mesh}"))?;
                self.tiles.groups().filter_map(|group| group.mesh_bounds(mesh)).reduce(|a, b| a.merged(&b))
            }
        };
        // If it lies in tiles that are missing, nothing here rests on it.
        let nowhere = Aabb::new(Vec3::splat(-2e6), Vec3::splat(-2e6));
        Ok((level, Bounds::around(self.origin, &region.unwrap_or(nowhere))))
    }

    /// How many edits it has had.
    pub fn revision(&self) -> usize {
        self.revision
    }

    /// Whether a piece is there, and has not been removed.
    pub fn has_piece(&self, piece: PieceId) -> bool {
        piece.0 < self.tiles.piece_count && !self.removed_pieces.contains(&piece)
    }

    /// Where the level's own coordinates start.
    pub fn origin(&self) -> DVec3 {
        between([0; 3], self.origin)
    }

    /// The first ground within `depth` metres straight below a point. The depth may be infinite.
    pub fn ground_below(&self, point: DVec3, depth: f32) -> Option<GroundPoint> {
        if !(point.is_finite() && depth > 0.0) {
            return None;
        }
        // Infinity times the zeros of the direction is not a number, and would find nothing.
        let hit = self.cast(point - self.origin(), Vec3::NEG_Y, depth.at_most(f32::MAX))?;
        let Ground::Level(surface) = hit.ground else { return None };
        Some(GroundPoint {
            position: point - DVec3::Y * f64::from(hit.distance),
            normal: hit.normal,
            surface,
        })
    }

    /// The surface of the water at a point's X and Z, unless the point is below that water's bed. The
    /// time is a tick, whole or not, times the length of a tick.
    pub fn water_at(&self, point: DVec3, seconds: f64) -> Option<WaterPoint> {
        let sea = self.sea(point - self.origin(), f32::INFINITY, seconds)?;
        let (rise, velocity) = sea.at(Vec3::Y * sea.surface);
        Some(WaterPoint { height: point.y + f64::from(sea.surface + rise), velocity })
    }

    /// An entity of `kind` standing at a spawn, tilted to suit the ground within 2 m of it. Where there
    /// is water to float it, it floats.
    pub fn stand(&self, kind: &Kind, spawn: &Spawn) -> Body {
        let position = self.origin() + DVec3::from(spawn.at_m);
        let ground = self.ground_below(position + DVec3::Y * 2.0, 4.0);
        let (position, normal) =
            ground.map_or((position, Vec3::Y), |ground| (ground.position, ground.normal));
        let normal = if kind.is_character() { Vec3::Y } else { normal };
        let rotation = Quat::from_rotation_arc(Vec3::Y, normal) * spawn.rotation();
        let standing = position + (normal * kind.standing_height()).as_dvec3();
        let sea = self.sea(spawn.at_m.into(), 2.0, 0.0);
        let afloat = sea.and_then(|sea| {
            Some(self.origin().y + spawn.at_m[1] + f64::from(sea.surface + kind.floating_height()?))
        });
        match afloat.filter(|&height| ground.is_none() || height > standing.y) {
            Some(height) => Body::at(position.with_y(height), spawn.rotation()),
            None => Body::at(standing, rotation),
        }
    }

    /// Where an entity's colliders lie deepest inside the level: the shortest move that frees that spot.
    #[doc(hidden)]
    pub fn deepest_overlap(&self, kind: &Kind, position: DVec3, rotation: Quat) -> Option<Vec3> {
        let deepest =
            self.contacts(kind, position, rotation).into_iter().min_by(|a, b| a.gap.total_cmp(&b.gap))?;
        (deepest.gap < 0.0).then(|| deepest.normal * -deepest.gap)
    }

    /// The pieces within 2 cm of an entity's colliders, in order.
    #[doc(hidden)]
    pub fn pieces_touching(&self, kind: &Kind, position: DVec3, rotation: Quat) -> Vec<PieceId> {
        let mut pieces: Vec<_> =
            self.contacts(kind, position, rotation).iter().filter_map(|contact| contact.piece).collect();
        pieces.sort_unstable();
        pieces.dedup();
        pieces
    }

    fn contacts(&self, kind: &Kind, position: DVec3, rotation: Quat) -> Vec<Contact> {
        if !(position.is_finite() && rotation.is_finite()) {
            return Vec::new();
        }
        let (traveller, mut nearby) = (Traveller::still(kind, rotation), Nearby::default());
        nearby.gather(self, position - self.origin(), &traveller.swept(&kind.extent));
        Collisions::default().with_level(&traveller, self, &nearby).to_vec()
    }

    pub(crate) fn place(&self, position: GridPoint) -> DVec3 {
        between(self.origin, position)
    }

    /// From a place in the level's own coordinates.
    pub(crate) fn cast(&self, place: DVec3, direction: Vec3, length: f32) -> Option<Hit> {
        self.cast_with(&mut Nearby::default(), place, direction, length)
    }

    /// As [`cast`](Self::cast), in short stretches, so that a long slanting ray does not gather a whole box of ground.
    pub(crate) fn cast_far(&self, place: DVec3, direction: Vec3, length: f32) -> Option<Hit> {
        const STRETCH: f32 = 8.0;
        const OVERLAP: f32 = 0.01;
        let mut nearby = Nearby::default();
        (0..).map(|index| index as f32 * STRETCH).take_while(|&start| start < length).find_map(|start| {
            let from = place + direction.as_dvec3() * f64::from(start);
            let hit =
                self.cast_with(&mut nearby, from, direction, (length - start).at_most(STRETCH + OVERLAP))?;
            Some(Hit { distance: start + hit.distance, ..hit })
        })
    }

    /// Whether a place in the level's own coordinates still lies on something.
    pub(crate) fn has_surface_at(&self, place: DVec3) -> bool {
        const PLAY: f32 = 0.05;
        let mut nearby = Nearby::default();
        nearby.gather(self, place, &Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(PLAY)));
        Vec3::AXES
            .into_iter()
            .flat_map(|axis| [axis, -axis])
            .any(|way| nearby.cast(self, way * -PLAY, way, 2.0 * PLAY).is_some())
    }

    fn cast_with(&self, nearby: &mut Nearby, place: DVec3, direction: Vec3, length: f32) -> Option<Hit> {
        nearby.gather(self, place, &Aabb::from_points([Vec3::ZERO, direction * length]));
        nearby.cast(self, Vec3::ZERO, direction, length)
    }

    /// How far it is down to the ground or to still water, if that is within `range`.
    pub(crate) fn clearance(&self, nearby: &mut Nearby, position: GridPoint, range: f32) -> Option<f32> {
        let place = self.place(position);
        let water = self.sea(place, range, 0.0).map(|sea| (-sea.surface).at_least(0.0));
        let ground = self.cast_with(nearby, place, Vec3::NEG_Y, water.unwrap_or(range));
        ground.map(|hit| hit.distance).or(water)
    }

    /// The water that could wet something which reaches so far down from a place.
    pub(crate) fn sea(&self, place: DVec3, down: f32, seconds: f64) -> Option<Sea> {
        self.waters.iter().find(|water| water.reaches(place, down)).map(|water| water.around(place, seconds))
    }

    pub(crate) fn surfaces(&self) -> &[Surface] {
        &self.surfaces
    }

    pub(crate) fn surface(&self, id: SurfaceId) -> &Surface {
        &self.surfaces[usize::from(id.0)]
    }

    /// The edges of a triangle that something on its front or back can catch on.
    pub(crate) fn sharp_edges(&self, triangle: &Triangle, from_front: bool) -> Edges {
        match triangle.source {
            Source::Terrain { terrain, half, .. } => {
                self.tiles.terrains[terrain].sharp_edges(&self.reshaped, half, triangle.normal)
            }
            Source::Mesh { sharp } => sharp[usize::from(!from_front)],
        }
    }
}

fn each<T, U>(list: &str, items: &[T], most: usize, build: impl Fn(&T) -> Checked<U>) -> Checked<Vec<U>> {
    count_in_range(list, items.len(), 0..=most)?;
    items.iter().enumerate().map(|(index, item)| build(item).under_item(list, index)).collect()
}

/// A region around an anchor in single precision, grown so that rounding loses nothing.
pub(crate) fn padded(anchor: DVec3, region: &Aabb) -> Aabb {
    let (mins, maxs) = (anchor + region.mins.as_dvec3(), anchor + region.maxs.as_dvec3());
    Aabb::new(mins.as_vec3().map(f32::next_down), maxs.as_vec3().map(f32::next_up))
}
