//! Hitches in a row, solved together.
//!
//! One at a time, a pull takes a pass for each trailer to reach the last, and the first guesses that the
//! substeps hand on grow without bound. A row's equations are block tridiagonal, so one sweep each way is exact.

use parry3d::math::Mat3;

use super::constraint::JointConstraint;
use super::point_constraint::{inverted, response};
use crate::Vec3;
use crate::dynamics::SolverBody;

/// One hitch of a row.
struct Link {
    joint: usize,
    /// Whether the link before it holds its holder.
    follows: bool,
    /// The speed at the hitch before it, for an impulse at this one.
    coupling: Mat3,
    /// Its mass, with the links before it free to answer.
    mass: Mat3,
    /// The speed that it has to take out, with what the links before it add.
    parting: Vec3,
}

/// One body's part in the rows.
#[derive(Clone, Copy, Default)]
struct Unit {
    /// A hitch of its own.
    hitch: Option<usize>,
    is_towed: bool,
    is_in_row: bool,
}

#[derive(Default)]
pub(crate) struct Chains {
    links: Vec<Link>,
    units: Vec<Unit>,
}

impl Chains {
    /// Takes every row of two or more. Each further branch of a fork is a row of its own.
    pub fn find(&mut self, joints: &mut [JointConstraint], bodies: usize) {
        self.links.clear();
        if joints.len() < 2 {
            return;
        }
        self.units.clear();
        self.units.resize(bodies, Unit::default());
        let hitches = || joints.iter().enumerate().filter(|(_, joint)| joint.def.is_hitch());
        for (index, joint) in hitches() {
            self.units[joint.bodies[0]].hitch.get_or_insert(index);
            self.units[joint.bodies[1]].is_towed = true;
        }
        for (index, joint) in hitches() {
            let holder = self.units[joint.bodies[0]];
            if !holder.is_towed || holder.hitch != Some(index) {
                self.add_row(joints, index);
            }
        }
        self.links.iter().for_each(|link| joints[link.joint].is_chained = true);
    }

    fn add_row(&mut self, joints: &[JointConstraint], head: usize) {
        let (first, mut next) = (self.links.len(), Some(head));
        // A row that came round to its own head would be a ring, and is not tridiagonal.
        let is_free =
            |units: &[Unit], towed: usize| !units[towed].is_in_row && towed != joints[head].bodies[0];
        while let Some(joint) = next.filter(|&joint| is_free(&self.units, joints[joint].bodies[1])) {
            let (towed, follows) = (&mut self.units[joints[joint].bodies[1]], self.links.len() > first);
            self.links.push(Link {
                joint,
                follows,
                coupling: Mat3::ZERO,
                mass: Mat3::ZERO,
                parting: Vec3::ZERO,
            });
            (towed.is_in_row, next) = (true, towed.hitch);
        }
        if self.links.len() == first + 1 {
            self.links.pop();
        }
    }

    /// After the joints have measured themselves.
    pub fn factor(&mut self, joints: &[JointConstraint], bodies: &[SolverBody]) {
        let mut before = (Vec3::ZERO, Mat3::ZERO);
        for link in &mut self.links {
            let Some(point) = joints[link.joint].point() else { continue };
            let holder = &bodies[joints[link.joint].bodies[0]];
            link.coupling = if link.follows { response(holder, point.arms[0], before.0) } else { Mat3::ZERO };
            link.mass = inverted(point.inverse_mass - link.coupling.transpose() * before.1 * link.coupling);
            before = (point.arms[1], link.mass);
        }
    }

    pub fn solve(&mut self, joints: &mut [JointConstraint], bodies: &mut [SolverBody], closing: bool) {
        for row in self.links.chunk_by_mut(|_, next| next.follows) {
            Self::solve_row(row, joints, bodies, closing);
        }
    }

    fn solve_row(row: &mut [Link], joints: &mut [JointConstraint], bodies: &mut [SolverBody], closing: bool) {
        let mut before = Vec3::ZERO;
        for link in row.iter_mut() {
            let sides = joints[link.joint].bodies.map(|index| &bodies[index]);
            let own = joints[link.joint].point().map_or(Vec3::ZERO, |point| point.parting(sides, closing));
            link.parting = own + link.coupling.mul_transpose_vec3(before);
            before = link.mass * link.parting;
        }
        let mut after = Vec3::ZERO;
        for link in row.iter().rev() {
            let impulse = link.mass * (link.parting + after);
            if let (Ok(sides), Some(point)) =
                (bodies.get_disjoint_mut(joints[link.joint].bodies), joints[link.joint].point_mut())
            {
                point.add_impulse(sides, impulse);
            }
            after = link.coupling * impulse;
        }
    }
}
