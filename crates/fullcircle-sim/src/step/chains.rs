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
    /// Takes every row of two or more. A fork's other branches, and rings, are left to be solved one by one.
    pub fn find(&mut self, ties: &mut [Tie], motions: usize) {
        let Self { links, units } = self;
        links.clear();
        if ties.len() < 2 {
            return;
        }
        units.clear();
        units.resize(motions, Unit::default());
        for (index, tie) in ties.iter().enumerate().filter(|(_, tie)| tie.joint == JointDef::Hitch) {
            units[tie.motions[0]].hitch.get_or_insert(index);
            units[tie.motions[1]].is_towed = true;
        }
        for head in 0..motions {
            let (first, mut next) = (links.len(), units[head].hitch.filter(|_| !units[head].is_towed));
            while let Some(tie) = next.filter(|&tie| !units[ties[tie].motions[1]].is_in_row) {
                let (towed, follows) = (&mut units[ties[tie].motions[1]], links.len() > first);
                links.push(Link {
                    tie,
                    follows,
                    coupling: Mat3::ZERO,
                    mass: Mat3::ZERO,
                    parting: Vec3::ZERO,
                });
                (towed.is_in_row, next) = (true, towed.hitch);
            }
            if links.len() == first + 1 {
                links.pop();
            }
        }
        links.iter().for_each(|link| ties[link.tie].is_chained = true);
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
        let mut before = Vec3::ZERO;
        for link in &mut self.links {
            let sides = ties[link.tie].motions.map(|index| &motions[index]);
            let own = ties[link.tie].pin().map_or(Vec3::ZERO, |pin| pin.parting(sides, closing));
            link.parting = own + link.coupling.mul_transpose_vec3(before);
            before = link.mass * link.parting;
        }
        let mut after = Vec3::ZERO;
        for link in self.links.iter().rev() {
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
