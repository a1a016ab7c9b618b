//! Gyroscopic torque: why a top precesses, and a thrown racket flips.
//!
//! It is Euler's equations by the implicit midpoint rule, which keeps a free body's energy and the size of its angular
//! momentum. [`SolverBody::advance`] turns a body by that same rule, so the momentum keeps its direction too.

use parry3d::math::Mat3;

use super::SolverBody;
use crate::chassis::{BodyType, Chassis};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, splat};
use crate::numeric::packed::{Matrix, cross, dot, packed, rotated, unpacked};
use crate::numeric::random::{fold, unit};
use crate::state::SPIN_BITS;
use crate::{Quat, Vec3};

/// Below this spin, in radians a second, a tick's change is far finer than the state's grid.
const NEGLIGIBLE: f32 = 0.03;
/// While it turns by fewer radians than this in a tick, a single step serves for the whole tick.
const SLOW: f32 = 0.035;

/// A body's inertia, for each kilogram and in its own axes.
#[derive(Clone, Copy)]
pub(crate) struct Gyroscope {
    gyration: Matrix,
    inverse: Matrix,
}

impl Gyroscope {
    /// `None` for a body that is not free to turn, and for one that turns alike about every axis, such as a cube.
    pub fn of(chassis: &Chassis) -> Option<Self> {
        let gyration = chassis.gyration;
        let moment = gyration.x_axis.x;
        let is_even = gyration.abs_diff_eq(Mat3::IDENTITY * moment, 1e-4 * moment);
        let is_free = chassis.body_type == BodyType::Dynamic && chassis.locks.about == [false; 3];
        (is_free && !is_even)
            .then(|| Self { gyration: Matrix::of(&gyration), inverse: Matrix::of(&gyration.inverse()) })
    }

    /// Says whether the body must [`advance`](Self::advance) by this in each substep: if it is fast, or `is_free` of all
    /// that would hide a small error in its momentum's direction. Any other gets the whole tick's torque now.
    #[inline]
    pub fn begin_tick(&self, body: &mut SolverBody, seconds: f32, is_free: bool) -> bool {
        let squared = body.spin.length_squared();
        if squared < NEGLIGIBLE * NEGLIGIBLE {
            return false;
        }
        let by_substeps = is_free || squared * seconds * seconds >= SLOW * SLOW;
        if !by_substeps {
            body.spin += unpacked(rotated(body.rotation, self.change(body, seconds, 2)));
        }
        body.spin += dither(body.rotation);
        body.start_spin = body.spin;
        by_substeps
    }

    /// Moves and turns a body through one substep.
    pub fn advance(&self, body: &mut SolverBody, seconds: f32) {
        body.limit();
        let half = self.change(body, seconds, 5) * splat(0.5);
        body.spin += unpacked(rotated(body.rotation, half));
        body.advance(seconds);
        body.spin += unpacked(rotated(body.rotation, half));
    }

    /// What so long adds to its spin, in its own axes.
    #[inline(always)]
    fn change(&self, body: &SolverBody, seconds: f32, iterations: u32) -> Lanes {
        let (spin, mut half) = (rotated(body.rotation.conjugate(), packed(body.spin)), Lanes::ZERO);
        for _ in 0..iterations {
            let middle = spin + half;
            half = self.inverse.times(cross(self.gyration.times(middle), middle * splat(seconds / 2.0)));
        }
        // The share by which the energy would grow, for want of more iterations.
        let gain = 4.0 * dot(half, self.gyration.times(spin + half)) / dot(spin, self.gyration.times(spin));
        // A large one takes moments of inertia that no real body has.
        if gain.abs() < 0.01 { half + half - spin * splat(gain.at_least(0.0) / 2.0) } else { Lanes::ZERO }
    }
}

/// Under half a step of the spin's grid. A slow body's change is only a few steps, and would be rounded the same way
/// in tick after tick.
#[inline]
fn dither(rotation: Quat) -> Vec3 {
    let [x, y, z, w] = rotation.to_array().map(|part| u64::from(part.to_bits()));
    let hash = fold(x << 32 | y, z << 32 | w);
    (Vec3::from([0, 20, 40].map(|shift| unit(hash << shift))) - 0.5) / f32::from(1_u16 << SPIN_BITS)
}
