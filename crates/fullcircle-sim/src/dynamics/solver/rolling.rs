//! Resistance to one body turning on another.

use super::contact_constraint::reciprocal;
use super::jacobian::Twist;
use crate::dynamics::SolverBody;
use crate::numeric::lanes::{Lanes, splat, total};
use crate::numeric::packed::packed;

pub(super) struct Rolling {
    /// The most torque for each newton of load, in metres.
    pub arm: f32,
    inertia: Lanes,
    /// The spin that a unit impulse about each axis gives each side.
    responses: [[Lanes; 3]; 2],
    impulse: Lanes,
}

impl Rolling {
    pub fn new(arm: f32, [a, b]: [&SolverBody; 2]) -> Self {
        let (a, b) = (a.inverse_inertia.unpacked(), b.inverse_inertia.unpacked());
        let turning = a + b;
        Self {
            arm,
            inertia: reciprocal(splat(turning.x_axis.x + turning.y_axis.y + turning.z_axis.z)),
            responses: [a, -b].map(|matrix| [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(packed)),
            impulse: Lanes::ZERO,
        }
    }

    #[inline(always)]
    pub fn warm_start<const SIDES: usize>(&self, sides: &mut [Twist; SIDES]) {
        self.apply(self.impulse, sides);
    }

    /// `load` is the impulse that presses the two together.
    #[inline(always)]
    pub fn resist<const SIDES: usize>(&mut self, load: f32, sides: &mut [Twist; SIDES]) {
        let spin = sides.get(1).map_or(sides[0][1], |second| sides[0][1] - second[1]);
        let (mut impulse, most) = (self.impulse - spin * self.inertia, self.arm * load);
        let squared = total(impulse * impulse);
        if squared > most * most {
            impulse *= splat(most / squared.sqrt());
        }
        self.apply(impulse - self.impulse, sides);
        self.impulse = impulse;
    }

    #[inline(always)]
    fn apply<const SIDES: usize>(&self, impulse: Lanes, sides: &mut [Twist; SIDES]) {
        let [x, y, z, _] = impulse.to_array();
        for ([_, spin], about) in sides.iter_mut().zip(&self.responses) {
            *spin += about[0] * splat(x) + about[1] * splat(y) + about[2] * splat(z);
        }
    }
}
