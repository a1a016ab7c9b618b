//! Shapes, rays and what they meet.

use fullcircle::sim::{DVec3, Quat, Ray, RayHit, Shape, Solid, Vec3, Volume};

use crate::entity::{FC_NO_PIECE, id_or_none, piece_or_none};
use crate::error::{Failure, Outcome};
use crate::maths::{FcPoint, FcQuat, FcVec3};
use crate::memory::{Tagged, array};

/// A block of `extent`.
pub const FC_SHAPE_BOX: u32 = 0;
/// A ball of `radius`.
pub const FC_SHAPE_SPHERE: u32 = 1;
/// A rod along Y of `radius`, with round ends beyond its `length`.
pub const FC_SHAPE_CAPSULE: u32 = 2;
/// A rod along Y of `radius` and `length`.
pub const FC_SHAPE_CYLINDER: u32 = 3;
/// The smallest convex solid around 4 to 256 `points`.
pub const FC_SHAPE_HULL: u32 = 4;

/// A convex solid somewhere in the world.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcShape {
    pub size: u32,
    /// One of the `FC_SHAPE` sorts, which says which other members count.
    pub sort: u32,
    /// Of its centre, or of what its points are measured from.
    pub position: FcPoint,
    pub rotation: FcQuat,
    /// Width, height and length. Their signs do not count, so they can be converted as a vector.
    pub extent: FcVec3,
    pub radius: f32,
    pub length: f32,
    pub points: *const FcVec3,
    pub point_count: usize,
}

impl Tagged for FcShape {}

impl FcShape {
    pub unsafe fn shape(&self) -> Outcome<Shape> {
        let (radius_m, length_m) = (self.radius, self.length);
        Ok(match self.sort {
            FC_SHAPE_BOX => Shape::Box { size_m: Vec3::from(self.extent).abs().into() },
            FC_SHAPE_SPHERE => Shape::Sphere { radius_m },
            FC_SHAPE_CAPSULE => Shape::Capsule { radius_m, length_m },
            FC_SHAPE_CYLINDER => Shape::Cylinder { radius_m, length_m },
            FC_SHAPE_HULL => {
                let points = array(self.points, self.point_count, 256, "points")?;
                Shape::Hull { points_m: points.iter().map(|&point| Vec3::from(point).into()).collect() }
            }
            sort => return Err(Failure::choice(sort, "FC_SHAPE")),
        })
    }

    /// A hull's points stay where they are in `shape`.
    pub fn export(shape: &Shape, position: DVec3, rotation: Quat) -> Self {
        let size = size_of::<Self>() as u32;
        let of = |sort| Self {
            size,
            sort,
            position: position.into(),
            rotation: rotation.into(),
            ..Self::default()
        };
        match *shape {
            Shape::Box { size_m } => Self { extent: Vec3::from(size_m).into(), ..of(FC_SHAPE_BOX) },
            Shape::Sphere { radius_m: radius } => Self { radius, ..of(FC_SHAPE_SPHERE) },
            Shape::Capsule { radius_m: radius, length_m: length } => {
                Self { radius, length, ..of(FC_SHAPE_CAPSULE) }
            }
            Shape::Cylinder { radius_m: radius, length_m: length } => {
                Self { radius, length, ..of(FC_SHAPE_CYLINDER) }
            }
            Shape::Hull { ref points_m } => {
                Self { points: points_m.as_ptr().cast(), point_count: points_m.len(), ..of(FC_SHAPE_HULL) }
            }
            _ => of(FC_SHAPE_HULL),
        }
    }

    pub unsafe fn volume(&self) -> Outcome<Volume> {
        Ok(Volume::new(&self.shape()?, self.position.into(), self.rotation.into())?)
    }
}

/// One triangle to draw.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcTriangle {
    pub size: u32,
    /// The corners run anticlockwise from outside, or from above. Those of a mesh are as they were given.
    pub a: FcVec3,
    pub b: FcVec3,
    pub c: FcVec3,
    /// What it is made of, if it is part of a level.
    pub surface: u32,
    /// The level's piece that it is part of, or `FC_NO_PIECE`.
    pub piece: u32,
    /// The same for a mesh.
    pub mesh: u32,
}

impl Tagged for FcTriangle {}

impl FcTriangle {
    pub fn new(corners: [Vec3; 3], surface: u8) -> Self {
        let [a, b, c] = corners.map(Into::into);
        Self { size: 0, a, b, c, surface: surface.into(), piece: FC_NO_PIECE, mesh: FC_NO_PIECE }
    }

    pub fn of_solid(solid: Solid, surface: u8, piece: u32) -> impl Iterator<Item = Self> {
        solid.shape.triangles().into_iter().map(move |corners| Self {
            piece,
            ..Self::new(corners.map(|at| solid.position + solid.rotation * at), surface)
        })
    }
}

/// A straight line from a point. It passes through water and projectiles, and out of a shape that it starts in.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcRay {
    pub size: u32,
    /// Up to 20,000 m.
    pub length: f32,
    pub origin: FcPoint,
    /// Of any length but zero.
    pub direction: FcVec3,
    /// An entity that it passes through, or 0.
    pub ignored: u64,
}

impl Tagged for FcRay {}

impl FcRay {
    pub fn ray(&self) -> Outcome<Ray> {
        Ok(Ray::new(self.origin.into(), self.direction.into(), self.length)?)
    }
}

/// The first thing along a ray.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcRayHit {
    pub size: u32,
    pub distance: f32,
    /// 0 for the level.
    pub entity: u64,
    pub point: FcPoint,
    pub normal: FcVec3,
    /// The piece of the level, or `FC_NO_PIECE`.
    pub piece: u32,
}

impl Tagged for FcRayHit {}

impl FcRayHit {
    pub fn of(hit: Option<RayHit>) -> Outcome<Self> {
        let hit = hit.ok_or(Failure::NONE)?;
        Ok(Self {
            size: 0,
            distance: hit.distance,
            entity: id_or_none(hit.entity),
            point: hit.point.into(),
            normal: hit.normal.into(),
            piece: piece_or_none(hit.piece),
        })
    }
}
