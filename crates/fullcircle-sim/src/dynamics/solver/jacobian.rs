//! The Jacobian rows of four contact points, one in each SIMD lane, and the velocities that they change.

use crate::Vec3;
use crate::dynamics::SolverBody;
use crate::numeric::lanes::{Lanes, Vec3Lanes, WIDTH, larger, splat};
use crate::numeric::packed::{packed, unpacked};

/// A linear and an angular vector, each with X, Y and Z in its first three lanes.
pub(super) type Twist = [Lanes; 2];

/// Up to four points' pushes, each along its own direction. A lane with no point is all zeros.
///
/// Functions take the velocities of both sides, or of the first alone if the second is the level.
#[derive(Clone, Copy, Default)]
pub(super) struct Jacobian {
    direction: Vec3Lanes,
    levers: [Vec3Lanes; 2],
    /// What a unit impulse at each point does to each side.
    responses: [[Twist; 2]; WIDTH],
    pub impulse: Lanes,
}

impl Jacobian {
    #[inline]
    pub fn aim(&mut self, direction: Vec3Lanes, arms: [Vec3Lanes; 2], sides: [&SolverBody; 2]) {
        self.direction = direction;
        for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
            let SolverBody { inverse_mass, inverse_inertia, .. } = sides[side];
            self.levers[side] = arms[side].cross(direction) * splat(sign);
            let turning = inverse_inertia.unpacked().transpose();
            let spins =
                self.levers[side].along([turning.x_axis, turning.y_axis, turning.z_axis]).transposed();
            for (lane, direction) in direction.transposed().into_iter().enumerate() {
                self.responses[lane][side] = [direction * packed(*inverse_mass * sign), spins[lane]];
            }
        }
    }

    /// How fast each point's sides part. Given how far the sides have moved, it is how far they have parted.
    #[inline(always)]
    pub fn speeds<const SIDES: usize>(&self, sides: &[Twist; SIDES]) -> Lanes {
        let along = |axes: Vec3Lanes, vector: Lanes| axes.dot(Vec3Lanes::splat(unpacked(vector)));
        match sides[..] {
            [a, b] => {
                along(self.direction, a[0] - b[0])
                    + (along(self.levers[0], a[1]) + along(self.levers[1], b[1]))
            }
            _ => along(self.direction, sides[0][0]) + along(self.levers[0], sides[0][1]),
        }
    }

    #[inline(always)]
    pub fn along(&self, vector: Vec3) -> Lanes {
        self.direction.dot(Vec3Lanes::splat(vector))
    }

    /// The speeds that a unit impulse in one lane of `other` gives these.
    #[inline]
    pub fn felt(&self, other: &Self, lane: usize) -> Lanes {
        self.speeds(&other.responses[lane])
    }

    #[inline(always)]
    pub fn apply<const SIDES: usize>(&self, impulses: Lanes, sides: &mut [Twist; SIDES]) {
        let [a, b, c, d] = impulses.to_array();
        for (side, twist) in sides.iter_mut().enumerate() {
            for (part, velocity) in twist.iter_mut().enumerate() {
                let from = |lane: usize, impulse: f32| self.responses[lane][side][part] * splat(impulse);
                *velocity += (from(0, a) + from(1, b)) + (from(2, c) + from(3, d));
            }
        }
    }

    #[inline(always)]
    pub fn set<const SIDES: usize>(&mut self, impulse: Lanes, sides: &mut [Twist; SIDES]) {
        self.apply(impulse - self.impulse, sides);
        self.impulse = impulse;
    }

    /// Adds the impulses that are `wanted`, one point after another and never less than `least`. Each point
    /// wants less by its `gain` times the speed that the earlier ones gave it, which `coupling` tells.
    #[inline(always)]
    pub fn push<const SIDES: usize>(
        &mut self,
        mut wanted: Lanes,
        least: Lanes,
        (gain, coupling): (Lanes, &[Lanes; WIDTH]),
        sides: &mut [Twist; SIDES],
    ) {
        for (lane, coupling) in coupling[..WIDTH - 1].iter().enumerate() {
            wanted -= gain * *coupling * splat(larger(wanted, least).as_array()[lane]);
        }
        let added = larger(wanted, least);
        self.apply(added, sides);
        self.impulse += added;
    }
}
