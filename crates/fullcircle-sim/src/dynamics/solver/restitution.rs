//! Restitution, which follows the substeps where things met hard: the bounce, and the report of it.

use std::ops::Range;

use super::contact_constraint::ContactConstraint;
use super::jacobian::Twist;
use super::{Pair, Solver};
use crate::Vec3;
use crate::collision::Contact;
use crate::dynamics::SolverBody;
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, larger, smaller, splat, total};

/// Slower meetings do not bounce, and are not impacts. In metres a second.
const IMPACT_SPEED: f32 = 1.0;

/// Two bodies that met hard in this tick.
#[derive(Clone, Copy)]
pub(crate) struct ContactImpact {
    pub bodies: [usize; 2],
    /// The point that took the most, moved to the middle of the whole impact.
    pub contact: Contact,
    pub speed: f32,
    pub impulse: f32,
}

impl ContactConstraint {
    fn struck(&self) -> Lanes {
        self.closing.simd_gt(splat(IMPACT_SPEED)) & self.total_impulse.simd_gt(Lanes::ZERO)
    }

    fn bouncing(&self) -> Lanes {
        self.struck() & self.restitution.simd_gt(Lanes::ZERO)
    }
}

impl Solver {
    /// Gives back a share of the speed with which things met.
    pub fn bounce(&mut self, bodies: &mut [SolverBody]) {
        self.bounce_pairs(0..self.pairs.len(), bodies);
    }

    pub(super) fn bounce_pairs(&mut self, pairs: Range<usize>, bodies: &mut [SolverBody]) {
        let mut constraints =
            self.pairs[pairs.clone()].iter().flat_map(|pair| &self.constraints[pair.constraints.clone()]);
        if !constraints.any(|constraint| constraint.bouncing().any()) {
            return;
        }
        self.each_constraint(&pairs, bodies, |constraint, sides| {
            (constraint.normal.impulse, constraint.parting) = (Lanes::ZERO, constraint.normal.speeds(sides));
        });
        // Several passes, so that a flat landing leaves flat.
        for _ in 0..4 {
            self.each_constraint(&pairs, bodies, |constraint, sides| {
                let gain = constraint.bouncing() & constraint.mass;
                let wanted =
                    gain * (constraint.closing * constraint.restitution - constraint.normal.speeds(sides));
                constraint.normal.push(
                    wanted,
                    Lanes::ZERO - constraint.normal.impulse,
                    (gain, &constraint.coupling),
                    sides,
                );
            });
        }
        self.limit_bounce(pairs, bodies);
    }

    /// Bounces that each suit their own point can together give back more energy than the impacts took.
    /// This scales them all down until they do not.
    fn limit_bounce(&mut self, pairs: Range<usize>, bodies: &mut [SolverBody]) {
        // At a share s of the impulses, the energy added is `linear * s + square * s²`.
        let (mut taken, mut linear, mut square) = (0.0, 0.0, 0.0);
        self.each_constraint(&pairs, bodies, |constraint, sides| {
            let ContactConstraint { ref normal, restitution, closing, parting, total_impulse, .. } =
                *constraint;
            let stopping = smaller(total_impulse, normal.impulse / larger(restitution, splat(1e-3)));
            taken += 0.5 * total(stopping * larger(closing, Lanes::ZERO) * restitution * restitution);
            linear += total(normal.impulse * parting);
            square += 0.5 * total(normal.impulse * (normal.speeds(sides) - parting));
        });
        let allowed = ((linear * linear + 4.0 * square * taken).sqrt() - linear) / (2.0 * square);
        let share = if linear + square > taken { allowed.within(0.0, 1.0) } else { 1.0 };
        self.each_constraint(&pairs, bodies, |constraint, sides| {
            constraint.normal.set(constraint.normal.impulse * splat(share), sides);
            constraint.total_impulse += constraint.normal.impulse;
            constraint.solve_bounce_friction(sides);
        });
    }

    fn each_constraint(
        &mut self,
        pairs: &Range<usize>,
        bodies: &mut [SolverBody],
        mut work: impl FnMut(&mut ContactConstraint, &mut [Twist; 2]),
    ) {
        for pair in &self.pairs[pairs.clone()] {
            let mut sides = pair.load(bodies);
            self.constraints[pair.constraints.clone()]
                .iter_mut()
                .for_each(|constraint| work(constraint, &mut sides));
            pair.store(sides, bodies);
        }
    }

    pub fn impacts(&self) -> impl Iterator<Item = ContactImpact> {
        self.early_impacts.iter().copied().chain(self.pairs.iter().filter_map(|pair| self.impact(pair)))
    }

    pub(super) fn impact(&self, pair: &Pair) -> Option<ContactImpact> {
        let constraints = &self.constraints[pair.constraints.clone()];
        constraints.iter().find(|constraint| constraint.struck().any())?;
        // Each point that was struck, with its impulse and its speed.
        let struck = || {
            let impulses = constraints
                .iter()
                .flat_map(|constraint| (constraint.struck() & constraint.total_impulse).to_array());
            let speeds = constraints.iter().flat_map(|constraint| constraint.closing.to_array());
            self.contacts[pair.first_contact..]
                .iter()
                .zip(impulses.zip(speeds))
                .filter(|(_, impact)| impact.0 > 0.0)
        };
        let (hardest, (_, speed)) = struck().max_by(|(_, a), (_, b)| a.0.total_cmp(&b.0))?;
        let impulse: f32 = struck().map(|(_, impact)| impact.0).sum();
        let middle = |arm: fn(&Contact) -> Vec3| {
            struck().map(|(contact, impact)| arm(contact) * (impact.0 / impulse)).sum()
        };
        let contact = Contact {
            arm_a: middle(|contact| contact.arm_a),
            arm_b: middle(|contact| contact.arm_b),
            ..*hardest
        };
        Some(ContactImpact { bodies: pair.bodies, contact, speed, impulse })
    }
}
