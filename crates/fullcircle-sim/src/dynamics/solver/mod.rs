//! Contacts as soft constraints, solved in substeps. Impulses carry over within a tick, never past it.

mod contact_constraint;
mod jacobian;
mod restitution;
mod rolling;

use std::ops::Range;

use contact_constraint::{ContactConstraint, Softness};
use jacobian::Twist;
pub(super) use restitution::ContactImpact;
use rolling::Rolling;

use super::{LEVEL, SolverBody};
use crate::collision::Contact;
use crate::numeric::lanes::{Lanes, WIDTH, total};
use crate::numeric::packed::{packed, unpacked};

/// In metres.
const DEEP: f32 = 0.05;
/// A body's contacts with the level get up to so many passes, until one changes its velocity by less than the
/// second, in metres a second.
const MOST_PASSES: u32 = 8;
const CONVERGED: f32 = 0.1;

/// The points between two bodies. Only the second can be the level.
struct Pair {
    bodies: [usize; 2],
    constraints: Range<usize>,
    first_contact: usize,
    rolling: Rolling,
    /// The side that carries the other, if one does.
    carrier: Option<usize>,
}

impl Pair {
    #[inline(always)]
    fn load<const SIDES: usize>(&self, bodies: &[SolverBody]) -> [Twist; SIDES] {
        std::array::from_fn(|side| {
            let body = &bodies[self.bodies[side]];
            [packed(body.velocity), packed(body.spin)]
        })
    }

    #[inline(always)]
    fn store<const SIDES: usize>(&self, sides: [Twist; SIDES], bodies: &mut [SolverBody]) {
        for (&index, [velocity, spin]) in self.bodies.iter().zip(sides) {
            (bodies[index].velocity, bodies[index].spin) = (unpacked(velocity), unpacked(spin));
        }
    }

    #[inline(always)]
    fn warm_start<const SIDES: usize>(&self, constraints: &[ContactConstraint], bodies: &mut [SolverBody]) {
        let mut sides = self.load::<SIDES>(bodies);
        self.rolling.warm_start(&mut sides);
        for constraint in constraints {
            constraint.warm_start(&mut sides);
        }
        self.store(sides, bodies);
    }

    /// Against the level, a pass is repeated while it changes much. What a single one left of a hard impact, or of the
    /// next substep's guess that the impact goes on, would be a bounce.
    #[inline(always)]
    fn converge(&mut self, constraints: &mut [ContactConstraint], bodies: &mut [SolverBody], soft: Softness) {
        for _ in 0..MOST_PASSES {
            let before = bodies[self.bodies[0]].velocity;
            self.pass::<1>(constraints, bodies, soft);
            if bodies[self.bodies[0]].velocity.distance_squared(before) < CONVERGED * CONVERGED {
                break;
            }
        }
    }

    #[inline(always)]
    fn pass<const SIDES: usize>(
        &mut self,
        constraints: &mut [ContactConstraint],
        bodies: &mut [SolverBody],
        soft: Softness,
    ) {
        let (mut sides, mut load) = (self.load::<SIDES>(bodies), Lanes::ZERO);
        for constraint in constraints.iter_mut() {
            constraint.solve_normal(soft, &mut sides);
            load += constraint.normal.impulse;
        }
        // The arms are those of the start of the tick. Unless friction follows the point round, cargo
        // creeps outwards in every bend.
        let drift = self.carrier.filter(|_| SIDES == 2).map(|side| {
            let (a, b) = (sides[0], sides[SIDES - 1]);
            let ahead = if soft.push_rate > 0.0 { 0.5 / soft.rate } else { 0.0 };
            let displacement = bodies[self.bodies[0]].displacement - bodies[self.bodies[1]].displacement;
            (displacement + unpacked(a[0] - b[0]) * ahead).cross(unpacked(if side == 0 {
                a[1]
            } else {
                b[1]
            }))
        });
        // Cargo would also creep by whatever one round of friction leaves undone.
        for _ in 0..if drift.is_some() { 2 } else { 1 } {
            for constraint in constraints.iter_mut() {
                constraint.solve_friction(drift, &mut sides);
            }
        }
        if self.rolling.arm > 0.0 {
            self.rolling.resist(total(load), &mut sides);
        }
        self.store(sides, bodies);
    }
}

#[derive(Default)]
pub(super) struct Solver {
    pairs: Vec<Pair>,
    constraints: Vec<ContactConstraint>,
    contacts: Vec<Contact>,
    has_deep_overlap: bool,
    /// Of the pairs that ended before the tick did.
    early_impacts: Vec<ContactImpact>,
}

impl Solver {
    pub fn clear(&mut self) {
        self.pairs.clear();
        self.constraints.clear();
        self.contacts.clear();
        self.early_impacts.clear();
        self.has_deep_overlap = false;
    }

    /// The bodies on each side of every pair.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + Clone {
        self.pairs.iter().map(|pair| pair.bodies)
    }

    pub fn add(
        &mut self,
        indices: [usize; 2],
        contacts: &[Contact],
        (rolling_arm, carrier): (f32, Option<usize>),
        bodies: &[SolverBody],
    ) {
        if contacts.is_empty() {
            return;
        }
        let (sides, start) = (indices.map(|index| &bodies[index]), self.constraints.len());
        self.constraints.resize_with(start + contacts.len().div_ceil(WIDTH), ContactConstraint::default);
        for (constraint, contacts) in self.constraints[start..].iter_mut().zip(contacts.chunks(WIDTH)) {
            constraint.fit(contacts, sides);
        }
        self.pairs.push(Pair {
            bodies: indices,
            constraints: start..self.constraints.len(),
            first_contact: self.contacts.len(),
            rolling: Rolling::new(rolling_arm, sides),
            carrier,
        });
        self.contacts.extend_from_slice(contacts);
        self.has_deep_overlap |= contacts.iter().any(|contact| contact.gap < -DEEP);
    }

    /// Ends a body's contacts with the level in mid-tick, with their bounce.
    pub fn end_level_pair(&mut self, body: usize, bodies: &mut [SolverBody]) {
        let Some(index) = self.pairs.iter().position(|pair| pair.bodies == [body, LEVEL]) else { return };
        self.bounce_pairs(index..index + 1, bodies);
        let pair = self.pairs.remove(index);
        self.early_impacts.extend(self.impact(&pair));
    }

    /// Adds contacts with the level that were found in mid-tick.
    pub fn add_late(&mut self, body: usize, contacts: &[Contact], rolling_arm: f32, bodies: &[SolverBody]) {
        let (first, SolverBody { displacement, turn, .. }) = (self.constraints.len(), bodies[body]);
        self.add([body, LEVEL], contacts, (rolling_arm, None), bodies);
        self.constraints[first..]
            .iter_mut()
            .for_each(|constraint| constraint.start_from([packed(displacement), packed(turn)]));
    }

    /// Applies the last substep's impulses again, as this one's first guess.
    #[inline]
    pub fn warm_start(&self, bodies: &mut [SolverBody]) {
        for pair in &self.pairs {
            let constraints = &self.constraints[pair.constraints.clone()];
            match pair.bodies[1] {
                LEVEL => pair.warm_start::<1>(constraints, bodies),
                _ => pair.warm_start::<2>(constraints, bodies),
            }
        }
    }

    /// One pass that also pushes overlaps apart.
    #[inline]
    pub fn push(&mut self, bodies: &mut [SolverBody], seconds: f32) {
        if self.pairs.is_empty() {
            return;
        }
        self.pass(bodies, Softness::pushing(seconds));
    }

    /// Gives the level the last word. Soft contacts alone would share an overlap out, and so let what is squeezed
    /// between the level and something heavy be pressed through.
    #[inline]
    pub fn clamp_to_level(&mut self, bodies: &mut [SolverBody], seconds: f32) {
        for pair in self.pairs.iter().filter(|pair| pair.bodies[1] == LEVEL) {
            let (constraints, mut sides) =
                (&mut self.constraints[pair.constraints.clone()], pair.load::<1>(bodies));
            for _ in 0..MOST_PASSES {
                if !constraints.iter_mut().fold(false, |has_clamped, constraint| {
                    constraint.clamp(1.0 / seconds, &mut sides) | has_clamped
                }) {
                    break;
                }
                pair.store(sides, bodies);
            }
        }
    }

    /// Takes back the speed that pushing added, and ends the substep. Whatever is left stays as real
    /// speed, so a deep overlap, which pushes hard, gets more passes.
    #[inline]
    pub fn relax(&mut self, bodies: &mut [SolverBody], seconds: f32) {
        if self.pairs.is_empty() {
            return;
        }
        for pair in &self.pairs {
            let moved = |side: usize| {
                [packed(bodies[pair.bodies[side]].displacement), packed(bodies[pair.bodies[side]].turn)]
            };
            let moved = [moved(0), moved(1)];
            self.constraints[pair.constraints.clone()]
                .iter_mut()
                .for_each(|constraint| constraint.follow(&moved));
        }
        for _ in 0..if self.has_deep_overlap { 4 } else { 1 } {
            self.pass(bodies, Softness { rate: 1.0 / seconds, push_rate: 0.0, mass_share: 1.0 });
        }
        for pair in &self.pairs {
            self.constraints[pair.constraints.clone()]
                .iter_mut()
                .for_each(|constraint| constraint.total_impulse += constraint.normal.impulse);
        }
    }

    fn pass(&mut self, bodies: &mut [SolverBody], soft: Softness) {
        for pair in &mut self.pairs {
            let constraints = &mut self.constraints[pair.constraints.clone()];
            match pair.bodies[1] {
                LEVEL => pair.converge(constraints, bodies, soft),
                _ => pair.pass::<2>(constraints, bodies, soft),
            }
        }
    }
}
