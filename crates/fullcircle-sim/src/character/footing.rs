//! What a character stands on, and how its legs hold it there.

use crate::float::Limit;
use crate::model::{Forces, Ground, TickContext};
use crate::step::LEVEL;
use crate::{GRAVITY, Vec3};

/// The legs close a gap at this rate a second, within these speeds: down, then up.
const STIFFNESS: f32 = 20.0;
const STEPPING: [f32; 2] = [-5.0, 4.0];
/// The hardest that the ground draws a walker down over a crest, and that legs lift it, in m/s².
const CLINGING: f32 = -60.0;
const LIFTING: f32 = 150.0;
/// Legs break any fall within this many metres.
const CROUCH: f32 = 0.1;
/// Feet push back only on what is this many times as heavy. Anything lighter would shoot out from under them,
/// so it takes a steady load instead, of at most this many times its own weight.
const SOLID: f32 = 4.0;
/// In metres: a step of just the set height counts, whatever the rounding.
const PLAY: f32 = 0.02;

#[derive(Clone, Copy)]
pub(super) struct Footing {
    /// The motion of what it stands on.
    pub support: usize,
    /// From that one's centre of mass to where the leg met it, and to the point below the feet.
    arms: [Vec3; 2],
    pub normal: Vec3,
    /// From the feet down to it, as the tick began.
    pub gap: f32,
    /// The character's velocity over it, as the tick began.
    pub velocity: Vec3,
    /// In newtons, if it is too light to push back on.
    steady_load: Option<f32>,
}

impl Footing {
    /// The highest ground under any leg that is neither too steep nor more than a step away.
    pub fn find(context: &TickContext, step: f32, least_up: f32) -> Option<Self> {
        let (own, rotation) = (context.kind(context.own), context.body().rotation);
        let found = context.hits.iter().zip(&own.chassis.probes).filter_map(|(hit, probe)| {
            let hit = hit.filter(|hit| hit.normal.y >= least_up)?;
            let (aside, drop) = ((rotation * probe.origin).with_y(0.0), hit.distance - probe.origin.y);
            // An uphill leg follows its slope down to the feet. A downhill one would follow it up past a crest.
            let gap = drop - (hit.normal.dot(aside) / hit.normal.y).at_most(0.0);
            let (support, arm) = match hit.ground {
                Ground::Level(_) => (LEVEL, Vec3::ZERO),
                Ground::Body { index, arm } => (index, arm),
            };
            let velocity = context.body().velocity - context.motions[support].velocity_at(arm - aside);
            // On stairs the feet trail the treads, and a fall must find the ground before the tick is out.
            let trailing = velocity.y * (1.0 / STIFFNESS + context.seconds);
            let is_near =
                -drop <= step + PLAY + trailing.at_least(0.0) && drop <= step + PLAY - trailing.at_most(0.0);
            let light = (support != LEVEL)
                .then(|| context.kind(support).mass())
                .filter(|&mass| mass < SOLID * own.mass());
            let steady_load = light.map(|mass| own.mass().at_most(SOLID * mass) * GRAVITY);
            is_near.then_some(Self {
                support,
                arms: [arm, arm - aside],
                normal: hit.normal,
                gap,
                velocity,
                steady_load,
            })
        });
        found.min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    /// How fast the character is leaving it.
    pub fn parting(&self) -> f32 {
        self.velocity.dot(self.normal)
    }

    /// Moves over it towards a level velocity, no harder than `grip` in m/s².
    pub fn stride(&self, forces: &mut Forces, mass: f32, wanted: Vec3, grip: f32) {
        let change = (wanted - self.slip(forces)).with_y(0.0).clamp_length_max(grip * forces.seconds);
        let force = change * (mass / forces.seconds);
        forces.push(force);
        if self.steady_load.is_none() {
            forces.apply(self.support, -force, self.arms[0]);
        }
    }

    /// Holds the feet at its surface. Legs that do not `cling` only push.
    pub fn bear(&self, forces: &mut Forces, mass: f32, clings: bool) {
        let (own, below, seconds) =
            (&forces.motions[forces.own], &forces.motions[self.support], forces.seconds);
        let upward = self.normal / self.normal.y;
        let gap = self.gap + (own.shift - below.shift - below.turn.cross(self.arms[1])).dot(upward);
        let wanted = (-gap * STIFFNESS).within(STEPPING[0], STEPPING[1]) - self.slip(forces).dot(upward);
        let give = if self.steady_load.is_some() { 0.0 } else { below.mobility(self.arms[0], Vec3::Y) };
        let falling = self.velocity.dot(upward).at_most(0.0);
        let hardest = LIFTING + falling * falling / (2.0 * CROUCH);
        let force = (wanted / seconds).within(CLINGING, hardest) / (1.0 / mass + give) + mass * GRAVITY;
        forces.push(Vec3::Y * if clings { force } else { force.at_least(0.0) });
        forces.apply(
            self.support,
            Vec3::NEG_Y * self.steady_load.unwrap_or(force.at_least(0.0)),
            self.arms[0],
        );
    }

    fn slip(&self, forces: &Forces) -> Vec3 {
        let [velocity, spin] = forces.motions[self.support].began;
        forces.motions[forces.own].velocity - velocity - spin.cross(self.arms[1])
    }
}
