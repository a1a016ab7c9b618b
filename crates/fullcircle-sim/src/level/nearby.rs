//! The part of a level that one body can reach in a tick.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::query::Ray;
use parry3d::shape::Shape;

use super::{Floor, Level, Piece, PieceId, SurfaceId, Triangle, padded};
use crate::model::{Ground, Hit};
use crate::{DVec3, Vec3};

/// Geometry around an anchor, relative to it. One walk of the trees serves every wheel and collider.
#[derive(Default)]
pub(crate) struct Nearby {
    anchor: DVec3,
    /// Its lowest and highest corner.
    region: [Vec3; 2],
    /// What orders each in the whole level, then its group and its place there.
    found: Vec<((u32, u32), u32, u32)>,
    triangles: Vec<Triangle>,
    /// Each one's id, group and place there.
    pieces: Vec<(PieceId, u32, u32, Pose)>,
}

impl Nearby {
    /// `anchor` is in the level's coordinates, and `region` is relative to it.
    pub fn gather(&mut self, level: &Level, anchor: DVec3, region: &Aabb) {
        (self.anchor, self.region) = (anchor, [region.mins, region.maxs]);
        self.found.clear();
        self.pieces.clear();
        self.triangles.clear();
        if level.tiles.group_tree.is_empty() {
            return;
        }
        let search = padded(anchor, region);
        for number in level.tiles.group_tree.intersect_aabb(&search) {
            let Some(group) = level.tiles.group(number) else { continue };
            let faces =
                group.face_tree.intersect_aabb(&search).map(|face| (group.name_of(face), number, face));
            self.found.extend(faces.filter(|((mesh, _), ..)| !level.removed_meshes.contains(mesh)));
            for index in group.piece_tree.intersect_aabb(&search) {
                let piece = &group.pieces[index as usize];
                let pose = Pose::from_parts((piece.place - anchor).as_vec3(), piece.rotation);
                self.pieces.extend(level.has_piece(piece.id).then_some((piece.id, number, index, pose)));
            }
        }
        // A tree's order depends on how it was built.
        self.found.sort_unstable();
        self.pieces.sort_unstable_by_key(|&(id, _, index, _)| (id, index));
        self.triangles.extend(
            self.found
                .iter()
                .filter_map(|&(_, group, face)| Some(level.tiles.group(group)?.triangle(face, anchor))),
        );
    }

    pub fn visit_triangles(
        &self,
        level: &Level,
        region: &Aabb,
        floor: Floor,
        mut visit: impl FnMut(&Triangle),
    ) {
        for (index, terrain) in level.tiles.terrains.iter().enumerate() {
            terrain.visit_risen(&level.reshaped, self.anchor, (region, floor), |cell| {
                let triangles = terrain.triangles(index, cell, self.anchor);
                triangles.iter().filter(|triangle| !floor.is_above(&triangle.corners)).for_each(&mut visit);
            });
        }
        self.faces(region).filter(|triangle| !floor.is_above(&triangle.corners)).for_each(visit);
    }

    /// Whether there is nothing but ground in the gathered region, and all of that is under a floor.
    pub fn is_clear(&self, level: &Level, floor: Floor) -> bool {
        let mut is_clear =
            self.pieces.is_empty() && self.triangles.iter().all(|triangle| floor.is_above(&triangle.corners));
        let region = Aabb::new(self.region[0], self.region[1]);
        for terrain in &level.tiles.terrains {
            terrain.visit_risen(&level.reshaped, self.anchor, (&region, floor), |_| is_clear = false);
        }
        is_clear
    }

    fn faces(&self, region: &Aabb) -> impl Iterator<Item = &Triangle> {
        self.triangles.iter().filter(|triangle| Aabb::from_points(triangle.corners).intersects(region))
    }

    pub fn pieces<'a>(&'a self, level: &'a Level) -> impl Iterator<Item = (PieceId, &'a Piece, &'a Pose)> {
        self.pieces.iter().filter_map(|(id, group, index, pose)| {
            Some((*id, &level.tiles.group(*group)?.pieces[*index as usize], pose))
        })
    }

    /// The first thing along a short unit ray. A tie goes to whichever comes first in the level.
    pub fn cast(&self, level: &Level, origin: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        let mut nearest: Option<Hit> = None;
        let mut offer = |(distance, normal): (f32, Vec3), surface: SurfaceId, piece: Option<PieceId>| {
            if distance < nearest.map_or(length, |hit| hit.distance) {
                nearest = Some(Hit { distance, normal, ground: Ground::Level(surface), piece });
            }
        };
        let end = origin + direction * length;
        let region = Aabb::new(origin.min(end) - 1e-3, origin.max(end) + 1e-3);
        for terrain in &level.tiles.terrains {
            let ray = [origin, direction];
            terrain
                .cast(&level.reshaped, (self.anchor, &region), ray, |met, surface| offer(met, surface, None));
        }
        for triangle in self.faces(&region) {
            if let Some(met) = triangle.cast(origin, direction) {
                offer(met, triangle.surface, None);
            }
        }
        for (id, piece, pose) in self.pieces(level) {
            if let Some(met) = cast_at_solid(&*piece.shape.0, pose, origin, direction, length) {
                offer(met, piece.surface, Some(id));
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
