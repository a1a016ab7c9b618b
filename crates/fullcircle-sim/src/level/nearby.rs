//! The part of a level that one body can reach in a tick.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::partitioning::Bvh;
use parry3d::query::Ray;
use parry3d::shape::Shape;

use super::{Level, Piece, PieceId, SurfaceId, Triangle, padded};
use crate::model::{Ground, Hit};
use crate::{DVec3, Vec3};

/// Geometry around an anchor, relative to it. One walk of the trees serves every wheel and collider.
#[derive(Default)]
pub(crate) struct Nearby {
    anchor: DVec3,
    found: Vec<u32>,
    triangles: Vec<Triangle>,
    pieces: Vec<(u32, Pose)>,
}

impl Nearby {
    /// `anchor` is in the level's coordinates, and `region` is relative to it.
    pub fn gather(&mut self, level: &Level, anchor: DVec3, region: &Aabb) {
        let search = padded(anchor, region);
        self.anchor = anchor;
        self.triangles.clear();
        self.pieces.clear();
        find(&level.meshes.tree, &search, &mut self.found);
        self.found.retain(|&index| !level.removed_meshes.contains(&level.meshes.owner(index)));
        self.triangles.extend(self.found.iter().map(|&index| level.meshes.triangle(index, anchor)));
        find(&level.piece_tree, &search, &mut self.found);
        self.found.retain(|&index| level.has_piece(PieceId(index)));
        self.pieces.extend(self.found.iter().map(|&index| {
            let piece = &level.pieces[index as usize];
            (index, Pose::from_parts((piece.place - anchor).as_vec3(), piece.rotation))
        }));
    }

    pub fn visit_triangles(&self, level: &Level, region: &Aabb, mut visit: impl FnMut(&Triangle)) {
        for (index, terrain) in level.terrains.iter().enumerate() {
            terrain.visit(index, self.anchor, region, |triangle| visit(&triangle));
        }
        let overlapping = |triangle: &&Triangle| Aabb::from_points(triangle.corners).intersects(region);
        self.triangles.iter().filter(overlapping).for_each(visit);
    }

    pub fn pieces<'a>(&'a self, level: &'a Level) -> impl Iterator<Item = (PieceId, &'a Piece, &'a Pose)> {
        self.pieces.iter().map(|(index, pose)| (PieceId(*index), &level.pieces[*index as usize], pose))
    }

    /// The first thing along a short unit ray. A tie goes to whichever comes first in the level.
    pub fn cast(&self, level: &Level, origin: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        let mut nearest: Option<Hit> = None;
        let mut offer = |(distance, normal): (f32, Vec3), surface: SurfaceId| {
            if distance < nearest.map_or(length, |hit| hit.distance) {
                nearest = Some(Hit { distance, normal, ground: Ground::Level(surface) });
            }
        };
        let region = Aabb::from_points([origin, origin + direction * length]).loosened(1e-3);
        self.visit_triangles(level, &region, |triangle| {
            if let Some(met) = triangle.cast(origin, direction) {
                offer(met, triangle.surface);
            }
        });
        for (_, piece, pose) in self.pieces(level) {
            if let Some(met) = cast_at_solid(&*piece.shape.0, pose, origin, direction, length) {
                offer(met, piece.surface);
            }
        }
        nearest
    }
}

/// A ray that starts inside the solid meets nothing.
pub(crate) fn cast_at_solid(
    shape: &dyn Shape,
    pose: &Pose,
    origin: Vec3,
    direction: Vec3,
    length: f32,
) -> Option<(f32, Vec3)> {
    let met = shape.cast_ray_and_get_normal(pose, &Ray::new(origin, direction), length, true)?;
    (met.time_of_impact > 0.0).then_some((met.time_of_impact, met.normal.try_normalize()?))
}

/// Sorted, because a tree's order depends on how it was built.
fn find(tree: &Bvh, region: &Aabb, found: &mut Vec<u32>) {
    found.clear();
    found.extend(tree.intersect_aabb(region));
    found.sort_unstable();
}
