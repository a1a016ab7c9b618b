//! Axis-aligned bounding boxes.

use glamx::DVec3;

/// The lowest and the highest corner.
pub(crate) type Aabb = [DVec3; 2];

/// With no points, the lowest is above the highest.
pub(crate) fn aabb(points: impl IntoIterator<Item = DVec3>) -> Aabb {
    points.into_iter().fold([DVec3::MAX, DVec3::MIN], |[low, high], point| [low.min(point), high.max(point)])
}
