//! Contacts as soft constraints, solved in substeps. Impulses carry over within a tick, never past it.

mod blows;
mod patch;
mod rolling;
mod rows;

use std::ops::Range;

pub(super) use blows::Blow;
use patch::{Patch, Softness};
use rolling::Rolling;
use rows::{Twist, packed, unpacked};

use super::{LEVEL, Motion};
use crate::contact::Contact;
use crate::lanes::{Lanes, WIDTH, total};

/// In metres.
const DEEP: f32 = 0.05;
/// A body's contacts with the level get up to so many passes, until one changes its velocity by less than the
/// second, in metres a second.
const MOST_PASSES: u32 = 8;
const CONVERGED: f32 = 0.1;

/// The points between two motions. Only the second can be the level.
struct Pair {
    motions: [usize; 2],
    patches: Range<usize>,
    first_contact: usize,
    rolling: Rolling,
    /// The side that carries the other, if one does.
    carrier: Option<usize>,
}

impl Pair {
    #[inline(always)]
    fn load<const SIDES: usize>(&self, motions: &[Motion]) -> [Twist; SIDES] {
        std::array::from_fn(|side| {
            let motion = &motions[self.motions[side]];
            [packed(motion.velocity), packed(motion.spin)]
        })
    }

    #[inline(always)]
    fn store<const SIDES: usize>(&self, sides: [Twist; SIDES], motions: &mut [Motion]) {
        for (&index, [velocity, spin]) in self.motions.iter().zip(sides) {
            (motions[index].velocity, motions[index].spin) = (unpacked(velocity), unpacked(spin));
        }
    }

    #[inline(always)]
    fn warm_start<const SIDES: usize>(&self, patches: &[Patch], motions: &mut [Motion]) {
        let mut sides = self.load::<SIDES>(motions);
        self.rolling.warm_start(&mut sides);
        for patch in patches {
            patch.warm_start(&mut sides);
        }
        self.store(sides, motions);
    }

    /// Against the level, a pass is repeated while it changes much. What a single one left of a hard blow, or of the
    /// next substep's guess that the blow goes on, would be a bounce.
    #[inline(always)]
    fn converge(&mut self, patches: &mut [Patch], motions: &mut [Motion], soft: Softness) {
        for _ in 0..MOST_PASSES {
            let before = motions[self.motions[0]].velocity;
            self.pass::<1>(patches, motions, soft);
            if motions[self.motions[0]].velocity.distance_squared(before) < CONVERGED * CONVERGED {
                break;
            }
        }
    }

    #[inline(always)]
    fn pass<const SIDES: usize>(&mut self, patches: &mut [Patch], motions: &mut [Motion], soft: Softness) {
        let (mut sides, mut load) = (self.load::<SIDES>(motions), Lanes::ZERO);
        for patch in patches.iter_mut() {
            patch.press(soft, &mut sides);
            load += patch.normal.impulse;
        }
        // The arms are those of the start of the tick. Unless friction follows the point round, cargo
        // creeps outwards in every bend.
        let swept = self.carrier.filter(|_| SIDES == 2).map(|side| {
            let (a, b) = (sides[0], sides[SIDES - 1]);
            let ahead = if soft.push_rate > 0.0 { 0.5 / soft.rate } else { 0.0 };
            let shift = motions[self.motions[0]].shift - motions[self.motions[1]].shift;
            (shift + unpacked(a[0] - b[0]) * ahead).cross(unpacked(if side == 0 { a[1] } else { b[1] }))
        });
        // Cargo would also creep by whatever one round of friction leaves undone.
        for _ in 0..if swept.is_some() { 2 } else { 1 } {
            for patch in patches.iter_mut() {
                patch.rub(swept, &mut sides);
            }
        }
        if self.rolling.arm > 0.0 {
            self.rolling.resist(total(load), &mut sides);
        }
        self.store(sides, motions);
    }
}

#[derive(Default)]
pub(super) struct Solver {
    pairs: Vec<Pair>,
    patches: Vec<Patch>,
    contacts: Vec<Contact>,
    has_deep_overlap: bool,
    /// Of the pairs that ended before the tick did.
    early_blows: Vec<Blow>,
}

impl Solver {
    pub fn clear(&mut self) {
        self.pairs.clear();
        self.patches.clear();
        self.contacts.clear();
        self.early_blows.clear();
        self.has_deep_overlap = false;
    }

    /// The motions on each side of every pair.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + Clone {
        self.pairs.iter().map(|pair| pair.motions)
    }

    pub fn add(
        &mut self,
        indices: [usize; 2],
        contacts: &[Contact],
        (rolling_arm, carrier): (f32, Option<usize>),
        motions: &[Motion],
    ) {
        if contacts.is_empty() {
            return;
        }
        let (sides, start) = (indices.map(|index| &motions[index]), self.patches.len());
        self.patches.resize_with(start + contacts.len().div_ceil(WIDTH), Patch::default);
        for (patch, contacts) in self.patches[start..].iter_mut().zip(contacts.chunks(WIDTH)) {
            patch.fit(contacts, sides);
        }
        self.pairs.push(Pair {
            motions: indices,
            patches: start..self.patches.len(),
            first_contact: self.contacts.len(),
            rolling: Rolling::new(rolling_arm, sides),
            carrier,
        });
        self.contacts.extend_from_slice(contacts);
        self.has_deep_overlap |= contacts.iter().any(|contact| contact.gap < -DEEP);
    }

    /// Ends a motion's contacts with the level in mid-tick, with their bounce.
    pub fn end_level_pair(&mut self, motion: usize, motions: &mut [Motion]) {
        let Some(index) = self.pairs.iter().position(|pair| pair.motions == [motion, LEVEL]) else { return };
        self.bounce_pairs(index..index + 1, motions);
        let pair = self.pairs.remove(index);
        self.early_blows.extend(self.blow(&pair));
    }

    /// Adds contacts with the level that were found in mid-tick.
    pub fn add_late(&mut self, motion: usize, contacts: &[Contact], rolling_arm: f32, motions: &[Motion]) {
        let (first, Motion { shift, turn, .. }) = (self.patches.len(), motions[motion]);
        self.add([motion, LEVEL], contacts, (rolling_arm, None), motions);
        self.patches[first..].iter_mut().for_each(|patch| patch.start_from([packed(shift), packed(turn)]));
    }

    /// Applies the last substep's impulses again, as this one's first guess.
    #[inline]
    pub fn warm_start(&self, motions: &mut [Motion]) {
        for pair in &self.pairs {
            let patches = &self.patches[pair.patches.clone()];
            match pair.motions[1] {
                LEVEL => pair.warm_start::<1>(patches, motions),
                _ => pair.warm_start::<2>(patches, motions),
            }
        }
    }

    /// One pass that also pushes overlaps apart.
    #[inline]
    pub fn push(&mut self, motions: &mut [Motion], seconds: f32) {
        if self.pairs.is_empty() {
            return;
        }
        self.pass(motions, Softness::pushing(seconds));
    }

    /// Gives the level the last word. Soft contacts alone would share an overlap out, and so let what is squeezed
    /// between the level and something heavy be pressed through.
    #[inline]
    pub fn hold_off_level(&mut self, motions: &mut [Motion], seconds: f32) {
        for pair in self.pairs.iter().filter(|pair| pair.motions[1] == LEVEL) {
            let (patches, mut sides) = (&mut self.patches[pair.patches.clone()], pair.load::<1>(motions));
            for _ in 0..MOST_PASSES {
                if !patches
                    .iter_mut()
                    .fold(false, |has_held, patch| patch.hold(1.0 / seconds, &mut sides) | has_held)
                {
                    break;
                }
                pair.store(sides, motions);
            }
        }
    }

    /// Takes back the speed that pushing added, and ends the substep. Whatever is left stays as real
    /// speed, so a deep overlap, which pushes hard, gets more passes.
    #[inline]
    pub fn relax(&mut self, motions: &mut [Motion], seconds: f32) {
        if self.pairs.is_empty() {
            return;
        }
        for pair in &self.pairs {
            let moved = |side: usize| {
                [packed(motions[pair.motions[side]].shift), packed(motions[pair.motions[side]].turn)]
            };
            let moved = [moved(0), moved(1)];
            self.patches[pair.patches.clone()].iter_mut().for_each(|patch| patch.follow(&moved));
        }
        for _ in 0..if self.has_deep_overlap { 4 } else { 1 } {
            self.pass(motions, Softness { rate: 1.0 / seconds, push_rate: 0.0, mass_share: 1.0 });
        }
        for pair in &self.pairs {
            self.patches[pair.patches.clone()]
                .iter_mut()
                .for_each(|patch| patch.total_impulse += patch.normal.impulse);
        }
    }

    fn pass(&mut self, motions: &mut [Motion], soft: Softness) {
        for pair in &mut self.pairs {
            let patches = &mut self.patches[pair.patches.clone()];
            match pair.motions[1] {
                LEVEL => pair.converge(patches, motions, soft),
                _ => pair.pass::<2>(patches, motions, soft),
            }
        }
    }
}
