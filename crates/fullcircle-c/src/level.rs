//! The static world: asking about it, and drawing it.

use std::sync::Arc;

use fullcircle::sim::level::{GroundPatch, Level, Spawn, SurfaceId};
use fullcircle::sim::{DVec3, Vec3};

use crate::entity::kind_of;
use crate::error::{Failure, FcResult, Outcome, guard};
use crate::handles::Registry;
use crate::maths::{FcBody, FcPoint, FcVec3};
use crate::memory::{List, Out, Tagged, read_tagged};
use crate::numbers::{finite, time};
use crate::setting::FcSetting;
use crate::shape::{FcRay, FcRayHit, FcTriangle};

static LEVELS: Registry<Level> = Registry::new("level");

/// The static world as it was when this handle was made. Making one is cheap, since it shares its memory.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcLevel {
    pub id: u64,
}

impl FcLevel {
    pub fn new(level: &Level) -> Self {
        Self { id: LEVELS.add(level.clone()) }
    }

    pub fn get(self) -> Outcome<Arc<Level>> {
        LEVELS.get(self.id)
    }
}

/// The plain facts of a level.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcLevelInfo {
    pub size: u32,
    /// How many edits it has had.
    pub revision: u32,
    pub tile_count: u32,
}

impl Tagged for FcLevelInfo {}

/// The ground, or the surface of the water, at one place.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcGround {
    pub size: u32,
    /// What the ground is made of.
    pub surface: u32,
    pub position: FcPoint,
    /// Of the ground.
    pub normal: FcVec3,
    /// Of the water.
    pub velocity: FcVec3,
}

impl Tagged for FcGround {}

/// Ends a handle.
#[unsafe(no_mangle)]
pub extern "C" fn fc_level_destroy(level: FcLevel) -> FcResult {
    guard(|| LEVELS.remove(level.id))
}

/// Its plain facts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_level_info(level: FcLevel, info: *mut FcLevelInfo) -> FcResult {
    guard(|| {
        let level = level.get()?;
        let (revision, tile_count) = (level.revision() as u32, level.tile_count() as u32);
        Out::tagged(info, "info")?.put(FcLevelInfo { size: 0, revision, tile_count })
    })
}

/// The height in the world below which things leave it, or `FC_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_level_floor(level: FcLevel, height: *mut f64) -> FcResult {
    guard(|| {
        let (level, height) = (level.get()?, Out::new(height, "height")?);
        height.put(level.floor().ok_or(Failure::NONE)?)
    })
}

/// Where a ray first meets the level, or `FC_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_level_cast_ray(
    level: FcLevel,
    ray: *const FcRay,
    hit: *mut FcRayHit,
) -> FcResult {
    guard(|| {
        let (level, hit) = (level.get()?, Out::tagged(hit, "hit")?);
        hit.put(FcRayHit::of(level.cast_ray(&read_tagged(ray, "ray")?.ray()?))?)
    })
}

/// The first ground within `depth` straight below a point, or `FC_NONE`. The depth is clamped to 20,000 m.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_level_ground(
    level: FcLevel,
    point: FcPoint,
    depth: f32,
    ground: *mut FcGround,
) -> FcResult {
    guard(|| {
        let (ground, depth) = (Out::tagged(ground, "ground")?, finite(depth, "depth")?.clamp(0.0, 20_000.0));
        let found = level.get()?.ground_below(point.checked()?, depth).ok_or(Failure::NONE)?;
        ground.put(FcGround {
            surface: found.surface.0.into(),
            position: found.position.into(),
            normal: found.normal.into(),
            ..FcGround::default()
        })
    })
}

/// The surface of the water above or below a point, or `FC_NONE`. `seconds` is a tick over the tick rate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_level_water(
    level: FcLevel,
    point: FcPoint,
    seconds: f64,
    water: *mut FcGround,
) -> FcResult {
    guard(|| {
        let (water, _) = (Out::tagged(water, "water")?, time(seconds, "seconds")?);
        let found = level.get()?.water_at(point.checked()?, seconds).ok_or(Failure::NONE)?;
        let position = FcPoint { y: found.height, ..point };
        water.put(FcGround { position, velocity: found.velocity.into(), ..FcGround::default() })
    })
}

/// A kind standing at a point on the ground, tilted to suit it, or floating. `heading` is radians left of -Z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_level_stand(
    level: FcLevel,
    setting: FcSetting,
    kind: u16,
    point: FcPoint,
    heading: f32,
    body: *mut FcBody,
) -> FcResult {
    guard(|| {
        let (level, setting) = (level.get()?, setting.get()?);
        let spawn = spawn_at(point.checked()? - level.origin(), finite(heading, "heading")?);
        Out::new(body, "body")?.put(level.stand(kind_of(&setting, kind)?, &spawn).into())
    })
}

pub fn spawn_at(place: DVec3, heading: f32) -> Spawn {
    Spawn { at_m: place.into(), heading_deg: (heading % std::f32::consts::TAU).to_degrees() }
}

/// Lists the tiles that may look otherwise than in an `older` handle to the same level, or that have come since.
/// With a zeroed `older`, that is every tile that it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_level_new_tiles(
    level: FcLevel,
    older: FcLevel,
    items: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    guard(|| {
        let (level, older) = (level.get()?, (older.id != 0).then(|| older.get()).transpose()?);
        let is_new = |tile: usize| {
            older.as_ref().is_none_or(|older| !older.has_tile(tile) || level.tile_may_differ(older, tile))
        };
        let tiles = (0..level.tile_count()).filter(|&tile| level.has_tile(tile) && is_new(tile));
        List::new(items, capacity, count)?.fill(tiles.map(|tile| tile as u32))
    })
}

/// Lists the triangles of a tile, which are measured from `anchor`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_level_triangles(
    level: FcLevel,
    tile: u32,
    anchor: *mut FcPoint,
    items: *mut FcTriangle,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    guard(|| {
        let (anchor, list) = (Out::new(anchor, "anchor")?, List::tagged(items, capacity, count)?);
        let scenery = level.get()?.scenery(tile as usize);
        let scenery = scenery.ok_or_else(|| Failure::not_found(format_args!("tile {tile} here")))?;
        let faces = scenery
            .faces
            .iter()
            .map(|face| FcTriangle { mesh: face.mesh, ..FcTriangle::new(face.corners, face.surface.0) });
        let solids = scenery
            .solids
            .into_iter()
            .flat_map(|(piece, surface, solid)| FcTriangle::of_solid(solid, surface.0, piece.0));
        anchor.put(scenery.anchor.into())?;
        list.fill(scenery.ground.iter().flat_map(ground_triangles).chain(faces).chain(solids))
    })
}

fn ground_triangles(patch: &GroundPatch) -> impl Iterator<Item = FcTriangle> {
    let GroundPatch { cell_m, columns, heights_m, surfaces, .. } = patch;
    let corner = move |at: usize| {
        Vec3::new((at % columns) as f32 * cell_m, heights_m[at], (at / columns) as f32 * cell_m)
    };
    let cells = (0..heights_m.len().saturating_sub(*columns))
        .filter(move |at| (at + 1) % columns != 0 && surfaces[*at] != SurfaceId::HOLE);
    cells.flat_map(move |at| {
        [[at, at + columns, at + 1], [at + 1, at + columns, at + columns + 1]]
            .map(|corners| FcTriangle::new(corners.map(corner), surfaces[at].0))
    })
}
