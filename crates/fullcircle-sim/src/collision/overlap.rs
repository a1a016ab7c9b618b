//! When in a tick a body overlaps a region that does not stop it: a zone, or a sensor's shape.

use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::query::{ShapeCastOptions, cast_shapes, intersection_test};
use parry3d::shape::{Cuboid, Shape};

use super::SweptCollider;
use crate::Vec3;
use crate::numeric::float::Limit;

type Posed<'a> = (&'a dyn Shape, Pose);

impl SweptCollider<'_> {
    /// The shares of the tick at which it enters a region and leaves it, if its centre of mass starts at `centre` and
    /// moves by `travel`.
    pub fn overlap(&self, centre: Vec3, travel: Vec3, region: Posed) -> Option<[f32; 2]> {
        let kind = self.kind;
        if kind.chassis.probes.is_empty() {
            let spans = self.outline(centre).filter_map(|solid| span(solid, travel, region));
            return spans.reduce(|all, one| [all[0].at_most(one[0]), all[1].at_least(one[1])]);
        }
        // Its shapes ride clear of the ground, and would pass over a flat pad.
        let ground = (-kind.standing_height()).at_least(kind.reach.mins.y).at_most(kind.extent.mins.y);
        let around = Aabb::new(kind.extent.mins.with_y(ground), kind.extent.maxs);
        let pose = Pose::from_parts(centre + self.rotation * around.center(), self.rotation);
        span((&Cuboid::new(around.half_extents()), pose), travel, region)
    }

    /// The share of the tick at which another body first overlaps its shapes. `offset` leads to that body's centre.
    pub fn first_overlap(&self, other: &SweptCollider, offset: Vec3) -> Option<f32> {
        let travel = other.travel - self.travel;
        let spans = self.outline(Vec3::ZERO).filter_map(|region| other.overlap(offset, travel, region));
        spans.map(|[enter, _]| enter).min_by(f32::total_cmp)
    }
}

/// Two convex shapes overlap for one stretch of a straight path. Its end is found by casting back from the path's.
fn span((shape, start): Posed, travel: Vec3, (region, at): Posed) -> Option<[f32; 2]> {
    let first_touch = |from: Pose, travel: Vec3| {
        if intersection_test(&at, region, &from, shape).is_ok_and(|met| met.intersecting) {
            return Some(0.0);
        }
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        let met = cast_shapes(&at, Vec3::ZERO, region, &from, travel, shape, options).ok()??;
        Some(met.time_of_impact.within(0.0, 1.0))
    };
    let enter = first_touch(start, travel)?;
    let back = first_touch(Pose::from_parts(start.translation + travel, start.rotation), -travel);
    Some([enter, back.map_or(enter, |back| (1.0 - back).at_least(enter))])
}
