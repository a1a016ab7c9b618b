//! The region that an entity can touch in one tick.

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use crate::collision::SweptCollider;
use crate::level::padded;
use crate::numeric::float::Limit;
use crate::state::{GridPoint, offset_to_grid, to_grid, to_metres};
use crate::{DVec3, State, Vec3};

/// A box on the position grid, so that whether two overlap does not depend on where they are.
///
/// Entities whose bounds do not overlap cannot affect each other in that tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub(crate) min: GridPoint,
    pub(crate) max: GridPoint,
}

impl Bounds {
    pub(crate) fn new(state: &State, swept: &SweptCollider) -> Self {
        Self::reaching(state, swept, swept.reach())
    }

    /// A joint's whole range counts too, so whatever follows overlapping bounds also follows joints.
    pub(crate) fn reaching(state: &State, swept: &SweptCollider, reach: Aabb) -> Self {
        let holds = swept.kind.chassis.fittings.holds(state);
        let region = holds.fold(reach, |region, (_, coupling, hold)| {
            region.merged(&Aabb::from_half_extents(
                swept.rotation * coupling.arm,
                Vec3::splat(coupling.range(&hold)),
            ))
        });
        let sensor_radius = swept.kind.sensor_radius(state);
        let seen = || region.merged(&Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(sensor_radius)));
        Self::around(state.grid_position(), &if sensor_radius > 0.0 { seen() } else { region })
    }

    pub(crate) fn around(position: GridPoint, region: &Aabb) -> Self {
        let corner = |offset: Vec3| {
            let steps = offset_to_grid(offset);
            [0, 1, 2].map(|axis| position[axis] + steps[axis])
        };
        Self { min: corner(region.mins), max: corner(region.maxs) }
    }

    /// These bounds, with so many more metres on every side.
    pub fn grown(&self, metres: f32) -> Self {
        let margin = to_grid(DVec3::splat(metres.at_least(0.0).at_most(1e6).into()))[0];
        Self { min: self.min.map(|steps| steps - margin), max: self.max.map(|steps| steps + margin) }
    }

    /// All that these bounds pass through, if they move by so many metres.
    pub fn swept(&self, travel: Vec3) -> Self {
        let steps = to_grid(if travel.is_finite() { travel.as_dvec3() } else { DVec3::ZERO });
        let min = [0, 1, 2].map(|axis| self.min[axis] + steps[axis].min(0));
        Self { min, max: [0, 1, 2].map(|axis| self.max[axis] + steps[axis].max(0)) }
    }

    /// The lowest and the highest corner, in world coordinates.
    pub fn corners(&self) -> [DVec3; 2] {
        [self.min, self.max].map(to_metres)
    }

    /// Whether the two share any point.
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    /// A little larger, in the single precision that search trees use.
    pub(crate) fn rough(&self) -> Aabb {
        let corner = |point: DVec3| padded(point, &Aabb::new(Vec3::ZERO, Vec3::ZERO));
        Aabb::new(corner(to_metres(self.min)).mins, corner(to_metres(self.max)).maxs)
    }
}
