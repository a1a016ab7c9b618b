//! Contact between two convex shapes, over the distance that they travel in a tick.

use parry3d::math::Pose;
use parry3d::query::{
    ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, ShapeCastOptions, cast_shapes,
};
use parry3d::shape::Shape;

use super::{Contact, TOUCH};
use crate::Vec3;

/// Past this travel in a tick, a wide margin would turn near misses into hits, so the shapes are swept.
const SWEEP_FROM: f32 = 0.05;

pub(super) type Manifold = ContactManifold<(), ()>;

/// A shape, placed relative to the first body of a pair.
#[derive(Clone, Copy)]
pub(super) struct PosedShape<'a> {
    pub shape: &'a dyn Shape,
    pub pose: Pose,
}

/// How the first shape moves against the second in a tick.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    pub travel: Vec3,
    /// How much nearer they can come by turning, and by what else acts on them.
    pub margin: f32,
}

/// Appends the points where `a` may touch `b` during the tick. They share one normal.
pub(super) fn collide(
    a: PosedShape,
    b: PosedShape,
    approach: Approach,
    manifold: &mut Manifold,
    out: &mut Vec<Contact>,
) {
    let distance = approach.travel.length();
    let (advance, margin) = match (distance > SWEEP_FROM).then(|| first_touch(a, b, approach.travel)) {
        None => (Vec3::ZERO, approach.margin + distance),
        Some(None) => (Vec3::ZERO, approach.margin),
        Some(Some(share)) => (approach.travel * share, approach.margin + TOUCH),
    };
    // parry would start from what the manifold holds, and that would be memory.
    manifold.points.clear();
    (manifold.local_n1, manifold.local_n2) = (Vec3::ZERO, Vec3::ZERO);
    let b_in_a = Pose::from_parts(a.pose.translation + advance, a.pose.rotation).inv_mul(&b.pose);
    let found = DefaultQueryDispatcher
        .contact_manifold_convex_convex(&b_in_a, a.shape, b.shape, None, None, margin, manifold);
    let normal = a.pose.rotation * -manifold.local_n1;
    if found.is_err() || !normal.is_normalized() || !manifold.points.iter().any(|point| point.dist < margin) {
        return;
    }
    let closing = (advance - approach.travel).dot(normal).abs();
    for point in manifold.points.iter().filter(|point| point.dist < margin + closing) {
        let (on_a, on_b) = (a.pose * point.local_p1, b.pose * point.local_p2);
        out.push(Contact::new(normal, on_a, on_b, point.dist - advance.dot(normal)));
    }
}

/// The share of its travel after which `a` all but touches `b`.
fn first_touch(a: PosedShape, b: PosedShape, travel: Vec3) -> Option<f32> {
    let options = ShapeCastOptions {
        max_time_of_impact: 1.0,
        target_distance: TOUCH / 4.0,
        stop_at_penetration: true,
        compute_impact_geometry_on_penetration: false,
    };
    Some(cast_shapes(&a.pose, travel, a.shape, &b.pose, Vec3::ZERO, b.shape, options).ok()??.time_of_impact)
}
