//! Hitches in a row, solved together.
//!
//! One at a time, a pull takes a pass for each trailer to reach the last, and the first guesses that the
//! substeps hand on grow without bound. A row's equations are block tridiagonal, so one sweep each way is exact.

use parry3d::math::Mat3;

use super::joints::{Tie, inverted, response};
use super::{LEVEL, Motion};
use crate::Vec3;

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

#[derive(Default)]
pub(super) struct Chains {
    links: Vec<Link>,
    /// For each motion: a latched hitch of its own, and whether it is taken.
    hitches: Vec<(Option<usize>, bool)>,
}

impl Chains {
    /// Takes every row of two or more. A fork's other branches, and rings, are left to be solved one by one.
    pub fn find(&mut self, ties: &mut [Tie], motions: usize) {
        self.links.clear();
        if ties.len() < 2 {
            return;
        }
        self.hitches.clear();
        self.hitches.resize(motions, (None, false));
        for (index, tie) in ties.iter().enumerate().filter(|(_, tie)| tie.is_latched()) {
            self.hitches[tie.motions[0]].0.get_or_insert(index);
            self.hitches[tie.motions[1]].1 = true;
        }
        let heads: Vec<usize> =
            self.hitches.iter().filter_map(|&(hitch, is_towed)| hitch.filter(|_| !is_towed)).collect();
        self.hitches.iter_mut().for_each(|hitch| hitch.1 = false);
        self.hitches[LEVEL].1 = true;
        for head in heads {
            let (first, mut next) = (self.links.len(), Some(head));
            while let Some(tie) =
                next.filter(|&tie| !std::mem::replace(&mut self.hitches[ties[tie].motions[1]].1, true))
            {
                let follows = self.links.len() > first;
                self.links.push(Link {
                    tie,
                    follows,
                    coupling: Mat3::ZERO,
                    mass: Mat3::ZERO,
                    parting: Vec3::ZERO,
                });
                next = self.hitches[ties[tie].motions[1]].0;
            }
            if self.links.len() == first + 1 {
                self.links.pop();
            }
        }
        self.links.iter().for_each(|link| ties[link.tie].is_chained = true);
    }

    /// After the ties have measured themselves.
    pub fn prepare(&mut self, ties: &[Tie], motions: &[Motion]) {
        let mut before = (Vec3::ZERO, Mat3::ZERO);
        for link in &mut self.links {
            let (arms, [a, b]) = (ties[link.tie].arms(), ties[link.tie].motions.map(|index| &motions[index]));
            link.coupling = if link.follows { response(a, arms[0], before.0) } else { Mat3::ZERO };
            let own = response(a, arms[0], arms[0]) + response(b, arms[1], arms[1]);
            link.mass = inverted(own - link.coupling.transpose() * before.1 * link.coupling);
            before = (arms[1], link.mass);
        }
    }

    pub fn solve(&mut self, ties: &mut [Tie], motions: &mut [Motion], seconds: f32, closing: bool) {
        let mut before = Vec3::ZERO;
        for link in &mut self.links {
            link.parting =
                ties[link.tie].parting(motions, seconds, closing) + link.coupling.mul_transpose_vec3(before);
            before = link.mass * link.parting;
        }
        let mut after = Vec3::ZERO;
        for link in self.links.iter().rev() {
            let impulse = link.mass * (link.parting + after);
            ties[link.tie].add_impulse(motions, impulse, seconds);
            after = link.coupling * impulse;
        }
    }
}
