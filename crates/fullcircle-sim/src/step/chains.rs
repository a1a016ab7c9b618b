//! Hitches in a row, solved together.
//!
//! One at a time, a pull takes a pass for each trailer to reach the last, and the first guesses that the
//! substeps hand on grow without bound. A row's equations are block tridiagonal, so one sweep each way is exact.

use parry3d::math::Mat3;

use super::Motion;
use super::joints::Tie;
use super::pin::{inverted, response};
use crate::Vec3;
use crate::joint::JointDef;

/// One hitch of a row.
struct Link {
    tie: usize,
    /// Whether the link before it holds its holder.
    follows: bool,
    /// The speed at the hitch before it, for an impulse at this one.
    coupling: Mat3,
    /// Its mass, with the links before it free to answer.
    mass: Mat3,
    /// The speed that it has to take out, with what the links before it add.
    parting: Vec3,
}

/// One motion's part in the rows.
#[derive(Clone, Copy, Default)]
struct Unit {
    /// A hitch of its own.
    hitch: Option<usize>,
    is_towed: bool,
    is_in_row: bool,
}

#[derive(Default)]
pub(super) struct Chains {
    links: Vec<Link>,
    units: Vec<Unit>,
}

impl Chains {
    /// Takes every row of two or more. Each further branch of a fork is a row of its own.
    pub fn find(&mut self, ties: &mut [Tie], motions: usize) {
        self.links.clear();
        if ties.len() < 2 {
            return;
        }
        self.units.clear();
        self.units.resize(motions, Unit::default());
        let hitches = || ties.iter().enumerate().filter(|(_, tie)| tie.joint == JointDef::Hitch);
        for (index, tie) in hitches() {
            self.units[tie.motions[0]].hitch.get_or_insert(index);
            self.units[tie.motions[1]].is_towed = true;
        }
        for (index, tie) in hitches() {
            let holder = self.units[tie.motions[0]];
            if !holder.is_towed || holder.hitch != Some(index) {
                self.add_row(ties, index);
            }
        }
        self.links.iter().for_each(|link| ties[link.tie].is_chained = true);
    }

    fn add_row(&mut self, ties: &[Tie], head: usize) {
        let (first, mut next) = (self.links.len(), Some(head));
        // A row that came round to its own head would be a ring, and is not tridiagonal.
        let is_free =
            |units: &[Unit], towed: usize| !units[towed].is_in_row && towed != ties[head].motions[0];
        while let Some(tie) = next.filter(|&tie| is_free(&self.units, ties[tie].motions[1])) {
            let (towed, follows) = (&mut self.units[ties[tie].motions[1]], self.links.len() > first);
            self.links.push(Link {
                tie,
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

    /// After the ties have measured themselves.
    pub fn factor(&mut self, ties: &[Tie], motions: &[Motion]) {
        let mut before = (Vec3::ZERO, Mat3::ZERO);
        for link in &mut self.links {
            let Some(pin) = ties[link.tie].pin() else { continue };
            let holder = &motions[ties[link.tie].motions[0]];
            link.coupling = if link.follows { response(holder, pin.arms[0], before.0) } else { Mat3::ZERO };
            link.mass = inverted(pin.mobility - link.coupling.transpose() * before.1 * link.coupling);
            before = (pin.arms[1], link.mass);
        }
    }

    pub fn solve(&mut self, ties: &mut [Tie], motions: &mut [Motion], closing: bool) {
        for row in self.links.chunk_by_mut(|_, next| next.follows) {
            Self::solve_row(row, ties, motions, closing);
        }
    }

    fn solve_row(row: &mut [Link], ties: &mut [Tie], motions: &mut [Motion], closing: bool) {
        let mut before = Vec3::ZERO;
        for link in row.iter_mut() {
            let sides = ties[link.tie].motions.map(|index| &motions[index]);
            let own = ties[link.tie].pin().map_or(Vec3::ZERO, |pin| pin.parting(sides, closing));
            link.parting = own + link.coupling.mul_transpose_vec3(before);
            before = link.mass * link.parting;
        }
        let mut after = Vec3::ZERO;
        for link in row.iter().rev() {
            let impulse = link.mass * (link.parting + after);
            if let (Ok(sides), Some(pin)) =
                (motions.get_disjoint_mut(ties[link.tie].motions), ties[link.tie].pin_mut())
            {
                pin.add_impulse(sides, impulse);
            }
            after = link.coupling * impulse;
        }
    }
}
