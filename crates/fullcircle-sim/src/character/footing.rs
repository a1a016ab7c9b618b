//! What a character stands on, and how its legs hold it there.

use crate::float::Limit;
use crate::model::{Forces, Ground, TickContext};
use crate::step::LEVEL;
use crate::{GRAVITY, Vec3};

/// The legs close a gap at this rate a second, within these speeds: down, then up.
const STIFFNESS: f32 = 20.0;
const STEPPING: [f32; 2] = [-4.0, 3.0];
/// The hardest that the ground draws a walker down over a crest, and that legs break a fall, in m/s².
const CLINGING: f32 = -60.0;
const LANDING: f32 = 150.0;
/// Feet push back only on what is this many times as heavy. Anything lighter would shoot out from under them.
const SOLID: f32 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Footing {
    /// The motion of what it stands on.
    pub support: usize,
    /// From that one's centre of mass to where the leg met it, and to the point below the feet.
    arms: [Vec3; 2],
    pub normal: Vec3,
    /// From the feet down to it, as the tick began.
    pub gap: f32,
    is_solid: bool,
}

impl Footing {
    /// The highest ground under any leg that is neither too steep nor too high.
    pub fn find(context: &TickContext, step: f32, least_up: f32) -> Option<Self> {
        let (own, rotation) = (context.kind(context.own), context.body().rotation);
        let found = context.hits.iter().zip(&own.chassis.probes).filter_map(|(hit, probe)| {
            let hit =
                hit.filter(|hit| hit.normal.y >= least_up && probe.origin.y - hit.distance <= step + 0.02)?;
            let aside = (rotation * probe.origin).with_y(0.0);
            let gap = hit.distance - probe.origin.y - hit.normal.dot(aside) / hit.normal.y;
            let (support, arm) = match hit.ground {
                Ground::Level(_) => (LEVEL, Vec3::ZERO),
                Ground::Body { index, arm } => (index, arm),
            };
            let is_solid = support == LEVEL || context.kind(support).mass() >= SOLID * own.mass();
            Some(Self { support, arms: [arm, arm - aside], normal: hit.normal, gap, is_solid })
        });
        found.min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    /// The character's velocity over it.
    pub fn velocity(&self, context: &TickContext) -> Vec3 {
        context.body().velocity - context.motions[self.support].velocity_at(self.arms[1])
    }

    /// Moves over it towards a level velocity, no harder than `grip` in m/s².
    pub fn stride(&self, forces: &mut Forces, mass: f32, wanted: Vec3, grip: f32) {
        let change = (wanted - self.slip(forces)).with_y(0.0).clamp_length_max(grip * forces.seconds);
        let force = change * (mass / forces.seconds);
        forces.push(force);
        if self.is_solid {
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
        let shared_mass = 1.0 / (1.0 / mass + below.mobility(self.arms[0], Vec3::Y));
        let force = (wanted / seconds).within(CLINGING, LANDING) * shared_mass + mass * GRAVITY;
        forces.push(Vec3::Y * if clings { force } else { force.at_least(0.0) });
        forces.apply(self.support, Vec3::NEG_Y * force.at_least(0.0), self.arms[0]);
    }

    fn slip(&self, forces: &Forces) -> Vec3 {
        let [velocity, spin] = forces.motions[self.support].began;
        forces.motions[forces.own].velocity - velocity - spin.cross(self.arms[1])
    }
}
