//! Gyroscopic torque: why a top precesses, and a thrown racket flips.
//!
//! It is Euler's equations by the implicit midpoint rule, which keeps a free body's energy and the size of its angular
//! momentum. [`SolverBody::advance`] turns a body by that same rule, so the momentum keeps its direction too.

use parry3d::math::Mat3;

use super::SolverBody;
use crate::Vec3;
use crate::chassis::{BodyType, Chassis};

/// Below this spin, in radians a second, a tick's change would be lost in rounding.
const NEGLIGIBLE: f32 = 0.03;
/// Below this one, a single step serves for the whole tick.
const SLOW: f32 = 2.0;

/// A body's inertia, for each kilogram and in its own axes.
#[derive(Clone, Copy)]
pub(crate) struct Gyroscope {
    gyration: Mat3,
    inverse: Mat3,
}

impl Gyroscope {
    /// `None` for a body that is not free to turn, and for one that turns alike about every axis, such as a cube.
    pub fn of(chassis: &Chassis) -> Option<Self> {
        let gyration = chassis.gyration;
        let moment = gyration.x_axis.x;
        let is_even = gyration.abs_diff_eq(Mat3::IDENTITY * moment, 1e-4 * moment);
        let is_free = chassis.body_type == BodyType::Dynamic && chassis.locks.about == [false; 3];
        (is_free && !is_even).then(|| Self { gyration, inverse: gyration.inverse() })
    }

    /// Gives a slow body the whole tick's torque. A fast one must [`advance`](Self::advance) by it instead, and this
    /// says whether it is one.
    #[inline]
    pub fn begin_tick(&self, body: &mut SolverBody, seconds: f32) -> bool {
        let squared = body.spin.length_squared();
        if (NEGLIGIBLE * NEGLIGIBLE..SLOW * SLOW).contains(&squared) {
            body.spin = body.rotation * self.step(body.rotation.conjugate() * body.spin, seconds, 2);
            body.start_spin = body.spin;
        }
        squared >= SLOW * SLOW
    }

    /// Moves and turns a body through one substep.
    pub fn advance(&self, body: &mut SolverBody, seconds: f32) {
        body.limit();
        let before = body.rotation.conjugate() * body.spin;
        let after = self.step(before, seconds, 5);
        body.spin = body.rotation * ((before + after) / 2.0);
        body.advance(seconds);
        body.spin = body.rotation * after;
    }

    /// The spin after so long, in the body's axes.
    #[inline]
    fn step(&self, spin: Vec3, seconds: f32, iterations: u32) -> Vec3 {
        let mut middle = spin;
        for _ in 0..iterations {
            middle = spin + self.inverse * (self.gyration * middle).cross(middle * (seconds / 2.0));
        }
        let after = middle * 2.0 - spin;
        let energy = |spin: Vec3| spin.dot(self.gyration * spin);
        match energy(after) / energy(spin) {
            0.99..1.0 => after,
            gain @ 1.0..=1.01 => after / gain.sqrt(),
            // It has not converged, which takes moments of inertia that no real body has.
            _ => spin,
        }
    }
}
