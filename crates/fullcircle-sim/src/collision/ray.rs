//! Rays against one body. `offset` leads from where the ray is measured from to that body's centre.

use parry3d::math::Pose;
use parry3d::query::Ray;
use parry3d::shape::Shape;

use super::SweptCollider;
use crate::Vec3;
use crate::level::cast_at_solid;

impl<'a> SweptCollider<'a> {
    /// What rays hit, when its centre of mass is at `centre`.
    pub fn outline(&self, centre: Vec3) -> impl Iterator<Item = (&'a dyn Shape, Pose)> {
        let (frame, silhouette) =
            (Pose::from_parts(centre, self.rotation), self.kind.chassis.silhouette.as_ref());
        let solids = self.solids(centre).filter(move |_| silhouette.is_none());
        solids
            .map(|solid| (solid.shape, solid.pose))
            .chain(silhouette.map(|all| (&*all.shape.0, frame * all.pose)))
    }
}

/// The distance and the normal. A ray that starts inside a shape passes out of it.
pub(crate) fn ray_hit(
    body: &SweptCollider,
    offset: Vec3,
    origin: Vec3,
    direction: Vec3,
    length: f32,
) -> Option<(f32, Vec3)> {
    let hits = body
        .outline(offset)
        .filter_map(|(shape, pose)| cast_at_solid(shape, &pose, origin, direction, length));
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
}

/// The share of the tick after which a travelling point meets a travelling body, and the normal there.
pub(crate) fn path_hit(body: &SweptCollider, offset: Vec3, travel: Vec3) -> Option<(f32, Vec3)> {
    let path = Ray::new(Vec3::ZERO, travel - body.travel);
    let hits = body
        .outline(offset)
        .filter_map(|(shape, pose)| shape.cast_ray_and_get_normal(&pose, &path, 1.0, true));
    let first = hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))?;
    Some((first.time_of_impact, first.normal.normalize_or((-path.dir).normalize_or(Vec3::Y))))
}
