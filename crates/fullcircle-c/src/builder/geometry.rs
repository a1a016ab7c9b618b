//! Adding the engine's own triangles, solids, water and starts to a level.

use std::ffi::c_char;

use fullcircle::sim::level::{
    Level, LevelDef, MeshDef, PieceDef, PropPlace, Surface, SurfaceId, WaterDef, WaveDef,
};
use fullcircle::sim::{DVec3, DefError, Vec3, def};
use glamx::EulerRot;

use super::FcBuilder;
use crate::axes::Conversion;
use crate::error::{Failure, FcResult, Outcome};
use crate::forces::FC_NO_SURFACE;
use crate::level::spawn_at;
use crate::maths::{FcPoint, FcQuat, FcVec3};
use crate::memory::{FcFlag, Out, Tagged, array, read_tagged, tagged_array, text};
use crate::numbers::finite;
use crate::shape::FcShape;

/// Smooth, with full grip.
pub const FC_SURFACE_ASPHALT: u8 = 0;
/// Slippery and a little uneven.
pub const FC_SURFACE_GRASS: u8 = 1;
/// Loose and rough.
pub const FC_SURFACE_GRAVEL: u8 = 2;
/// Stone, concrete and wood.
pub const FC_SURFACE_HARD: u8 = 3;
/// In a grid of heights, a cell with no ground.
pub const FC_SURFACE_HOLE: u8 = 255;
const _: () = {
    use fullcircle_assets::surfaces::{ASPHALT, GRASS, GRAVEL, HARD};
    assert!(FC_SURFACE_ASPHALT == ASPHALT.0 && FC_SURFACE_GRASS == GRASS.0 && FC_SURFACE_GRAVEL == GRAVEL.0);
    assert!(FC_SURFACE_HARD == HARD.0 && FC_SURFACE_HOLE == SurfaceId::HOLE.0);
};

/// For land vehicles, and for aircraft that have no start of their own.
pub const FC_START_LAND: u32 = 0;
pub const FC_START_BOAT: u32 = 1;
pub const FC_START_HELICOPTER: u32 = 2;
pub const FC_START_PLANE: u32 = 3;

const MOST_TRIANGLES: usize = 4_000_000;

/// What a patch of ground is made of.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcSurface {
    pub size: u32,
    pub name: *const c_char,
    /// Scales a tyre's grip. Dry asphalt is 1.
    pub grip: f32,
    /// Added to a tyre's rolling resistance, as a share of its load.
    pub rolling_resistance: f32,
    /// The height of the bumps that shake a wheel, either way.
    pub roughness: f32,
    /// The distance between those bumps.
    pub bump_spacing: f32,
    /// Characters climb any steep face that is made of it.
    pub is_ladder: FcFlag,
}

impl Tagged for FcSurface {}

/// Triangles, solid from both sides. A level has up to 4 million.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcMesh {
    pub size: u32,
    /// Which of the `FC_AXES` its position and its vertices are in.
    pub axes: u32,
    /// What the vertices are measured from.
    pub position: FcPoint,
    pub vertices: *const FcVec3,
    pub vertex_count: usize,
    /// Three for each triangle.
    pub indices: *const u32,
    pub index_count: usize,
    pub surface: u8,
}

impl Tagged for FcMesh {}

/// A train of waves.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcWave {
    pub size: u32,
    /// From trough to crest: at most a seventh of the length.
    pub height: f32,
    pub length: f32,
    /// Where it is going, in radians to the left of -Z.
    pub heading: f32,
}

impl Tagged for FcWave {}

/// A block of water. Ground that rises through it makes the shore.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcWater {
    pub size: u32,
    /// How it flows. Y does not count.
    pub current: FcVec3,
    /// Its lowest corner, which should lie below its bed.
    pub lowest: FcPoint,
    /// Its highest corner, at the height of the still surface. The two may be swapped on any axis.
    pub highest: FcPoint,
    /// Up to 8, which add up.
    pub waves: *const FcWave,
    pub wave_count: usize,
}

impl Tagged for FcWater {}

pub fn within(level: &LevelDef, point: FcPoint) -> [f64; 3] {
    (DVec3::from(point) - DVec3::from(level.origin_m.map(f64::from))).into()
}

/// Adds something to one of a level's lists if it can work by itself, and gives its place there.
pub fn add_checked<T>(level: &mut LevelDef, list: fn(&mut LevelDef) -> &mut Vec<T>, item: T) -> Outcome<u32> {
    let mut alone = def!(LevelDef { name: "alone".into(), surfaces: level.surfaces.clone() });
    list(&mut alone).push(item);
    Level::new(&alone)?;
    list(level).extend(list(&mut alone).pop());
    Ok(list(level).len() as u32 - 1)
}

pub fn degrees(rotation: FcQuat) -> Outcome<[f32; 3]> {
    let (y, x, z) = rotation.checked()?.as_dquat().to_euler(EulerRot::YXZ);
    Ok([x, y, z].map(|angle| angle.to_degrees() as f32))
}

/// Adds a surface, and gives its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_builder_add_surface(
    builder: FcBuilder,
    surface: *const FcSurface,
    number: *mut u8,
) -> FcResult {
    builder.change(|builder| {
        let (surface, number) = (read_tagged(surface, "surface")?, Out::new(number, "number")?);
        let next =
            u8::try_from(builder.def.level.surfaces.len()).ok().filter(|&next| next != FC_SURFACE_HOLE);
        let next = next.ok_or_else(|| Failure::argument("a level has up to 255 surfaces"))?;
        let surface = def!(Surface {
            name: text(surface.name, "name")?.into(),
            grip: surface.grip,
            rolling_resistance: surface.rolling_resistance,
            roughness_m: surface.roughness,
            bump_spacing_m: surface.bump_spacing,
            ladder: surface.is_ladder != 0,
        });
        add_checked(&mut builder.def.level, |level| &mut level.surfaces, surface)?;
        number.put(next)
    })
}

/// Adds a mesh, and gives the number by which a server can remove it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_builder_add_mesh(
    builder: FcBuilder,
    mesh: *const FcMesh,
    number: *mut u32,
) -> FcResult {
    builder.change(|builder| {
        let (mesh, number) = (read_tagged(mesh, "mesh")?, Out::new(number, "number")?);
        let (level, conversion) = (&mut builder.def.level, Conversion::from_engine(mesh.axes)?);
        let vertices = array(mesh.vertices, mesh.vertex_count, 3 * MOST_TRIANGLES, "vertices")?;
        let indices = array(mesh.indices, mesh.index_count, 3 * MOST_TRIANGLES, "indices")?;
        let (triangles, []) = indices.as_chunks() else {
            return Err(Failure::argument("`index_count` is not a multiple of 3"));
        };
        let mesh = def!(MeshDef {
            at_m: within(level, conversion.point(mesh.position)),
            vertices_m: vertices.iter().map(|&vertex| Vec3::from(conversion.offset(vertex)).into()).collect(),
            triangles: triangles.to_vec(),
            surface: SurfaceId(mesh.surface),
        });
        number.put(add_checked(level, |level| &mut level.meshes, mesh)?)
    })
}

/// Adds a convex solid that does not move, and gives the number by which hits name it and a server can remove it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_builder_add_piece(
    builder: FcBuilder,
    shape: *const FcShape,
    surface: u8,
    number: *mut u32,
) -> FcResult {
    builder.change(|builder| {
        let (shape, number) = (read_tagged(shape, "shape")?, Out::new(number, "number")?);
        let level = &mut builder.def.level;
        let piece = def!(PieceDef {
            shape: shape.shape()?,
            at_m: within(level, shape.position),
            rotation_deg: degrees(shape.rotation)?,
            surface: SurfaceId(surface),
        });
        number.put(add_checked(level, |level| &mut level.pieces, piece)?)
    })
}

/// Adds a lake, a river or a sea.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_builder_add_water(builder: FcBuilder, water: *const FcWater) -> FcResult {
    builder.change(|builder| {
        let (water, level) = (read_tagged(water, "water")?, &mut builder.def.level);
        let waves = tagged_array(water.waves, water.wave_count, 8, "waves")?.iter().map(|wave| {
            def!(WaveDef {
                height_m: wave.height,
                length_m: wave.length,
                heading_deg: wave.heading.to_degrees(),
            })
        });
        let [one, other] = [water.lowest.checked()?, water.highest.checked()?];
        let water = def!(WaterDef {
            min_m: within(level, one.min(other).into()),
            max_m: within(level, one.max(other).into()),
            current_m_s: [water.current.x, water.current.z],
            waves: waves.collect(),
        });
        add_checked(level, |level| &mut level.waters, water).map(drop)
    })
}

/// Adds a start of one of the `FC_START` sorts, at a point on the ground. `heading` is radians to the left of -Z.
#[unsafe(no_mangle)]
pub extern "C" fn fc_builder_add_start(
    builder: FcBuilder,
    sort: u32,
    point: FcPoint,
    heading: f32,
) -> FcResult {
    builder.change(|builder| {
        let level = &mut builder.def.level;
        let start = spawn_at(within(level, point.checked()?.into()).into(), finite(heading, "heading")?);
        match sort {
            FC_START_LAND => level.spawns.push(start),
            FC_START_BOAT => level.berths.push(start),
            FC_START_HELICOPTER => level.helipads.push(start),
            FC_START_PLANE => level.runways.push(start),
            _ => return Err(Failure::choice(sort, "FC_START")),
        }
        Ok(())
    })
}

/// Sets the height in the world below which things leave it, or with `-INFINITY` lets nothing leave. The default is 50 m
/// below the level's lowest point. Call it after loading a level, which brings its own.
#[unsafe(no_mangle)]
pub extern "C" fn fc_builder_set_floor(builder: FcBuilder, height: f64) -> FcResult {
    builder.change(|builder| {
        let level = &mut builder.def.level;
        let floor_m = Some(height - f64::from(level.origin_m[1]));
        Level::new(&def!(LevelDef { name: "alone".into(), surfaces: level.surfaces.clone(), floor_m }))?;
        level.floor_m = floor_m;
        Ok(())
    })
}

/// Sets how wet one surface is, from 0 to 1, such as a puddle. With `FC_NO_SURFACE`, it sets all that have no wetness
/// of their own.
#[unsafe(no_mangle)]
pub extern "C" fn fc_builder_set_wetness(builder: FcBuilder, surface: u32, wetness: f32) -> FcResult {
    builder.change(|builder| {
        let (level, wetness) =
            (&mut builder.def.level, DefError::unless_within("wetness", wetness, 0.0..=1.0)?);
        match level.surfaces.get_mut(surface as usize) {
            Some(surface) => surface.wetness = Some(wetness),
            None if surface == FC_NO_SURFACE => level.wetness = wetness,
            None => return Err(Failure::not_found(format_args!("surface {surface}"))),
        }
        Ok(())
    })
}

/// Has each new server start with a loose object or a pickup of the kind with this name, asleep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_builder_place_prop(
    builder: FcBuilder,
    kind: *const c_char,
    position: FcPoint,
    rotation: FcQuat,
) -> FcResult {
    builder.change(|builder| {
        let (kind, level) = (text(kind, "kind")?.into(), &mut builder.def.level);
        level.props.push(def!(PropPlace {
            kind,
            at_m: within(level, position.checked()?.into()),
            rotation_deg: degrees(rotation)?
        }));
        Ok(())
    })
}
