//! A level as data.

use serde::{Deserialize, Serialize};

use super::{AirDef, WaterDef, WindDef, ZoneDef};
use crate::check::{self, Checked, all_in_range, count_in_range, in_range};
use crate::{DVec3, ModelDef, PlacedShape, Quat, Shape};

/// The farthest that anything in a level lies from the level's origin along an axis, in metres.
pub const MAX_EXTENT: f64 = 200_000.0;
/// The one id that is left over is a hole.
pub(super) const MAX_SURFACES: usize = 255;
pub(super) const MAX_TERRAINS: usize = 64;
pub(super) const MAX_INSTANCE_SETS: usize = 1024;

pub(super) fn check_place(field: &str, place: &[f64]) -> Checked {
    all_in_range(field, place, -MAX_EXTENT..=MAX_EXTENT)
}

pub(super) fn check_vertices(vertices: &[[f32; 3]]) -> Checked {
    all_in_range("vertices_m", vertices.as_flattened(), -MAX_EXTENT as f32..=MAX_EXTENT as f32)
}

/// The static world, as data. Every position in it is measured from `origin_m`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LevelDef {
    /// What people call it.
    pub name: String,
    /// Where the level lies in the world, up to 800 km each way. Moving it changes no run.
    pub origin_m: [i32; 3],
    /// What the ground can be made of: 1 to 255 entries.
    pub surfaces: Vec<Surface>,
    /// Heightfields: at most 64, with 270 million samples in all.
    pub terrains: Vec<TerrainDef>,
    /// Triangle meshes: at most 4 million triangles in all.
    pub meshes: Vec<MeshDef>,
    /// Convex solids: at most a million.
    pub pieces: Vec<PieceDef>,
    /// Shapes that stand in many places: at most 1,024 sets. With the pieces, at most 8 million solids.
    pub instances: Vec<InstancesDef>,
    /// Loose objects to start with: at most 100,000. See [`World::place_props`](crate::World::place_props).
    pub props: Vec<PropPlace>,
    /// Lakes, rivers and seas: at most 256. Where two overlap, the first counts.
    pub waters: Vec<WaterDef>,
    /// Where land vehicles start.
    pub spawns: Vec<Spawn>,
    /// Where boats start.
    pub berths: Vec<Spawn>,
    /// Where helicopters start.
    pub helipads: Vec<Spawn>,
    /// Where planes start.
    pub runways: Vec<Spawn>,
    /// Lines for bots to follow.
    pub routes: Vec<Route>,
    /// The height below which things leave the world: a kill plane. Without it, that is
    /// [`FLOOR_DEPTH`](super::FLOOR_DEPTH) below the lowest ground, solid or water. With `f64::NEG_INFINITY`, nothing leaves.
    #[serde(default)]
    pub floor_m: Option<f64>,
    /// How wet the ground is: from 0, dry, to 1, soaked. A surface can have a wetness of its own.
    #[serde(default)]
    pub wetness: f32,
    /// How thick the air is.
    #[serde(default)]
    pub air: AirDef,
    /// How the air moves.
    #[serde(default)]
    pub wind: WindDef,
    /// Boost pads, slow ground and the like: at most 4,096.
    #[serde(default)]
    pub zones: Vec<ZoneDef>,
}

impl LevelDef {
    /// Where a sort of vehicle can start, in order. An aircraft falls back on the spawns, and a boat cannot.
    pub fn starts_for(&self, model: &ModelDef) -> impl Iterator<Item = &Spawn> {
        let (own, others): (&[Spawn], &[Spawn]) = match model {
            ModelDef::Boat(_) => (&self.berths, &[]),
            ModelDef::Helicopter(_) => (&self.helipads, &self.spawns),
            ModelDef::Plane(_) => (&self.runways, &self.spawns),
            _ => (&[], &self.spawns),
        };
        own.iter().chain(others)
    }
}

/// A surface's place in [`LevelDef::surfaces`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SurfaceId(pub u8);

impl SurfaceId {
    /// In a heightfield, a cell that is not there.
    pub const HOLE: Self = Self(u8::MAX);

    pub(super) fn check(self, field: &str, surface_count: usize) -> Checked {
        in_range(field, usize::from(self.0), 0..=surface_count - 1)
    }
}

/// What a patch of ground is made of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Surface {
    /// What people call it.
    pub name: String,
    /// Scales a tyre's grip. Dry asphalt is 1.
    pub grip: f32,
    /// Added to a tyre's rolling resistance, as a share of its load.
    pub rolling_resistance: f32,
    /// The height of the bumps that shake a wheel, either way.
    pub roughness_m: f32,
    /// The distance between those bumps.
    pub bump_spacing_m: f32,
    /// From 0 to 1, whatever the level's is: 1 for a puddle, or 0 for the road in a tunnel.
    #[serde(default)]
    pub wetness: Option<f32>,
    /// Characters climb any steep face that is made of it.
    #[serde(default)]
    pub ladder: bool,
}

impl Default for Surface {
    fn default() -> Self {
        Self::asphalt()
    }
}

impl Surface {
    /// Smooth and dry.
    pub fn asphalt() -> Self {
        Self {
            name: "asphalt".into(),
            grip: 1.0,
            rolling_resistance: 0.0,
            roughness_m: 0.0,
            bump_spacing_m: 1.0,
            wetness: None,
            ladder: false,
        }
    }

    pub(super) fn check(&self) -> Checked {
        check::name("name", &self.name)?;
        in_range("grip", self.grip, 0.01..=3.0)?;
        in_range("rolling_resistance", self.rolling_resistance, 0.0..=1.0)?;
        in_range("roughness_m", self.roughness_m, 0.0..=0.1)?;
        self.wetness.map_or(Ok(()), |wetness| in_range("wetness", wetness, 0.0..=1.0))?;
        in_range("bump_spacing_m", self.bump_spacing_m, 0.1..=100.0)
    }
}

/// A grid of heights. Columns run along +X and rows along +Z. Everything below it is solid,
/// unless it has a hole: then only the top 1.5 m is, so that tunnels can run under it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TerrainDef {
    /// Where the first sample is when its height is 0.
    pub corner_m: [f64; 3],
    /// The distance between samples, from 0.25 to 1,000.
    pub cell_m: f32,
    /// Samples in each row, from 2 to 16,385.
    pub columns: u32,
    /// Row by row, in steps of [`TerrainDef::HEIGHT_STEP`].
    #[serde(with = "curvature")]
    pub heights: Vec<i32>,
    /// For each sample, the surface of the cell that it begins.
    pub surfaces: Vec<SurfaceId>,
}

impl TerrainDef {
    /// The grid of heights, in metres.
    pub const HEIGHT_STEP: f64 = 1.0 / 1024.0;

    /// Samples `ground(x, z)`, which gives a height in metres and a surface.
    pub fn sample(
        corner_m: [f64; 3],
        cell_m: f32,
        [columns, rows]: [u32; 2],
        mut ground: impl FnMut(f64, f64) -> (f64, SurfaceId),
    ) -> Self {
        let along = |start: f64, index: u32| start + f64::from(index) * f64::from(cell_m);
        let (heights, surfaces) = (0..rows)
            .flat_map(|row| (0..columns).map(move |column| (column, row)))
            .map(|(column, row)| ground(along(corner_m[0], column), along(corner_m[2], row)))
            .map(|(height, surface)| ((height / Self::HEIGHT_STEP).round() as i32, surface))
            .unzip();
        Self { corner_m, cell_m, columns, heights, surfaces }
    }
}

/// Heights are stored as the change in their slope, which is small and packs well.
pub(super) mod curvature {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(heights: &[i32], serializer: S) -> Result<S::Ok, S::Error> {
        let mut values = heights.to_vec();
        for _ in 0..2 {
            (1..values.len()).rev().for_each(|at| values[at] = values[at].wrapping_sub(values[at - 1]));
        }
        values.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<i32>, D::Error> {
        let mut values = Vec::<i32>::deserialize(deserializer)?;
        for _ in 0..2 {
            (1..values.len()).for_each(|at| values[at] = values[at].wrapping_add(values[at - 1]));
        }
        Ok(values)
    }
}

/// Triangles, solid from both sides.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeshDef {
    /// What the vertices are measured from.
    pub at_m: [f64; 3],
    /// The corners. Triangles that share corners' positions join without a seam.
    pub vertices_m: Vec<[f32; 3]>,
    /// Three places in `vertices_m` for each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// What it is made of.
    pub surface: SurfaceId,
}

/// A piece's place in [`LevelDef::pieces`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PieceId(pub u32);

/// One convex solid that does not move, such as a rock or a wall.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PieceDef {
    /// The solid.
    pub shape: Shape,
    /// Where its centre is.
    pub at_m: [f64; 3],
    /// How it is turned: about Z first, then X, then Y.
    pub rotation_deg: [f32; 3],
    /// What it is made of.
    pub surface: SurfaceId,
}

/// One thing that does not move, such as a tree or a house, and everywhere that it stands.
///
/// Each placement has one [`PieceId`]. They follow those of the level's pieces, set by set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InstancesDef {
    /// What people call it.
    pub name: String,
    /// From 1 to 32 convex solids, placed from its foot.
    pub shapes: Vec<PlacedShape>,
    /// What it is made of.
    pub surface: SurfaceId,
    /// Where it stands.
    pub placements: Vec<Placement>,
}

/// Where one instance stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// Its foot.
    pub at_m: [f64; 3],
    /// How it is turned: about Z first, then X, then Y.
    pub rotation_deg: [f32; 3],
    /// From 1/16 to 15. It is rounded to a sixteenth, so that instances can share their solids.
    pub scale: f32,
}

/// Where one loose object starts, asleep.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PropPlace {
    /// The name of one of the setting's definitions.
    pub kind: String,
    /// Its centre of mass.
    pub at_m: [f64; 3],
    /// How it is turned: about Z first, then X, then Y.
    pub rotation_deg: [f32; 3],
}

/// A place on the ground where a vehicle can start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spawn {
    /// The point on the ground.
    pub at_m: [f64; 3],
    /// The turn to the left from facing -Z.
    pub heading_deg: f32,
}

impl Spawn {
    /// A spawn at `place` that faces along `direction`.
    pub fn facing(place: DVec3, direction: DVec3) -> Self {
        Self { at_m: place.into(), heading_deg: libm::atan2(-direction.x, -direction.z).to_degrees() as f32 }
    }

    /// The way that something which starts here faces.
    pub fn rotation(&self) -> Quat {
        let (sine, cosine) = libm::sincosf(self.heading_deg.to_radians() / 2.0);
        Quat::from_xyzw(0.0, sine, 0.0, cosine)
    }

    pub(super) fn check(&self) -> Checked {
        check_place("at_m", &self.at_m)?;
        in_range("heading_deg", self.heading_deg, -360.0..=360.0)
    }
}

/// A line along the middle of a road.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Route {
    /// Its points, in driving order: 2 to 100,000.
    pub points_m: Vec<[f64; 3]>,
    /// Whether the last point leads back to the first.
    pub closed: bool,
}

impl Route {
    /// Metres from end to end, or once round.
    pub fn length(&self) -> f64 {
        let closing = self.points_m.first().filter(|_| self.closed);
        let legs = self.points_m.iter().zip(self.points_m.iter().skip(1).chain(closing));
        legs.map(|(&from, &to)| DVec3::from(from).distance(to.into())).sum()
    }

    pub(super) fn check(&self) -> Checked {
        count_in_range("points_m", self.points_m.len(), 2..=100_000)?;
        check_place("points_m", self.points_m.as_flattened())
    }
}
