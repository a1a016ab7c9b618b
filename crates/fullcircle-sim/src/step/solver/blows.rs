//! What follows the substeps where things met hard: the bounce, and the report of it.

use std::ops::Range;

use super::patch::Patch;
use super::rows::Twist;
use super::{Pair, Solver};
use crate::Vec3;
use crate::contact::Contact;
use crate::float::Limit;
use crate::lanes::{Lanes, larger, smaller, splat, total};
use crate::step::Motion;

/// Slower meetings do not bounce, and are not impacts. In metres a second.
const IMPACT_SPEED: f32 = 1.0;

/// Two motions that met hard in this tick.
#[derive(Clone, Copy)]
pub(crate) struct Blow {
    pub motions: [usize; 2],
    /// The point that took the most, moved to the middle of the whole blow.
    pub contact: Contact,
    pub speed: f32,
    pub impulse: f32,
}

impl Patch {
    fn struck(&self) -> Lanes {
        self.closing.simd_gt(splat(IMPACT_SPEED)) & self.total_impulse.simd_gt(Lanes::ZERO)
    }

    fn bouncing(&self) -> Lanes {
        self.struck() & self.restitution.simd_gt(Lanes::ZERO)
    }
}

impl Solver {
    /// Gives back a share of the speed with which things met.
    pub fn bounce(&mut self, motions: &mut [Motion]) {
        self.bounce_pairs(0..self.pairs.len(), motions);
    }

    pub(super) fn bounce_pairs(&mut self, pairs: Range<usize>, motions: &mut [Motion]) {
        let mut patches =
            self.pairs[pairs.clone()].iter().flat_map(|pair| &self.patches[pair.patches.clone()]);
        if !patches.any(|patch| patch.bouncing().any()) {
            return;
        }
        self.each_patch(&pairs, motions, |patch, sides| {
            (patch.normal.impulse, patch.parting) = (Lanes::ZERO, patch.normal.speeds(sides));
        });
        // Several passes, so that a flat landing leaves flat.
        for _ in 0..4 {
            self.each_patch(&pairs, motions, |patch, sides| {
                let gain = patch.bouncing() & patch.mass;
                let wanted = gain * (patch.closing * patch.restitution - patch.normal.speeds(sides));
                patch.normal.push(wanted, Lanes::ZERO - patch.normal.impulse, (gain, &patch.coupling), sides);
            });
        }
        self.limit_bounce(pairs, motions);
    }

    /// Bounces that each suit their own point can together give back more energy than the blows took.
    /// This scales them all down until they do not.
    fn limit_bounce(&mut self, pairs: Range<usize>, motions: &mut [Motion]) {
        // At a share s of the impulses, the energy added is `linear * s + square * s²`.
        let (mut taken, mut linear, mut square) = (0.0, 0.0, 0.0);
        self.each_patch(&pairs, motions, |patch, sides| {
            let Patch { ref normal, restitution, closing, parting, total_impulse, .. } = *patch;
            let stopping = smaller(total_impulse, normal.impulse / larger(restitution, splat(1e-3)));
            taken += 0.5 * total(stopping * larger(closing, Lanes::ZERO) * restitution * restitution);
            linear += total(normal.impulse * parting);
            square += 0.5 * total(normal.impulse * (normal.speeds(sides) - parting));
        });
        let allowed = ((linear * linear + 4.0 * square * taken).sqrt() - linear) / (2.0 * square);
        let share = if linear + square > taken { allowed.within(0.0, 1.0) } else { 1.0 };
        self.each_patch(&pairs, motions, |patch, sides| {
            patch.normal.set(patch.normal.impulse * splat(share), sides);
            patch.total_impulse += patch.normal.impulse;
            patch.rub_afresh(sides);
        });
    }

    fn each_patch(
        &mut self,
        pairs: &Range<usize>,
        motions: &mut [Motion],
        mut work: impl FnMut(&mut Patch, &mut [Twist; 2]),
    ) {
        for pair in &self.pairs[pairs.clone()] {
            let mut sides = pair.load(motions);
            self.patches[pair.patches.clone()].iter_mut().for_each(|patch| work(patch, &mut sides));
            pair.store(sides, motions);
        }
    }

    pub fn blows(&self) -> impl Iterator<Item = Blow> {
        self.early_blows.iter().copied().chain(self.pairs.iter().filter_map(|pair| self.blow(pair)))
    }

    pub(super) fn blow(&self, pair: &Pair) -> Option<Blow> {
        let patches = &self.patches[pair.patches.clone()];
        patches.iter().find(|patch| patch.struck().any())?;
        // Each point that was struck, with its impulse and its speed.
        let struck = || {
            let impulses = patches.iter().flat_map(|patch| (patch.struck() & patch.total_impulse).to_array());
            let speeds = patches.iter().flat_map(|patch| patch.closing.to_array());
            self.contacts[pair.first_contact..]
                .iter()
                .zip(impulses.zip(speeds))
                .filter(|(_, blow)| blow.0 > 0.0)
        };
        let (hardest, (_, speed)) = struck().max_by(|(_, a), (_, b)| a.0.total_cmp(&b.0))?;
        let impulse: f32 = struck().map(|(_, blow)| blow.0).sum();
        let middle = |arm: fn(&Contact) -> Vec3| {
            struck().map(|(contact, blow)| arm(contact) * (blow.0 / impulse)).sum()
        };
        let contact = Contact {
            arm_a: middle(|contact| contact.arm_a),
            arm_b: middle(|contact| contact.arm_b),
            ..*hardest
        };
        Some(Blow { motions: pair.motions, contact, speed, impulse })
    }
}
