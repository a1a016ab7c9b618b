//! What a character stands on, and how its legs hold it there.

use super::CharacterDef;
use crate::check::Checked;
use crate::model::{BodyId, Forces, Hit, Setup, TickContext};
use crate::numeric::float::Limit;
use crate::{GRAVITY, Vec3};

/// The outer legs stand at this share of the radius.
const STANCE: f32 = 0.7;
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
pub(super) const SOLID: f32 = 4.0;
/// In metres: a step of just the set height counts, whatever the rounding.
const PLAY: f32 = 0.02;

/// Five probes, on which a character's capsule floats a step above its feet.
pub(super) struct Legs {
    /// Where each starts.
    hips: [Vec3; 5],
    /// Of the normal of the steepest ground that it stands on.
    least_up: f32,
}

impl Legs {
    pub fn new(def: &CharacterDef, setup: &mut Setup) -> Checked<Self> {
        let height = def.step_m + def.radius_m / 2.0;
        let hips = [Vec3::ZERO, Vec3::NEG_Z, Vec3::Z, Vec3::NEG_X, Vec3::X]
            .map(|way| (way * STANCE * def.radius_m).with_y(height));
        for hip in hips {
            setup.probe(hip, height + 2.0 * def.step_m + 0.05)?;
        }
        Ok(Self { hips, least_up: libm::cosf(def.slope_deg.to_radians()) - 1e-4 })
    }

    pub fn can_stand_on(&self, hit: &Hit) -> bool {
        hit.normal.y >= self.least_up
    }

    /// Whether there is ground close under the point between its feet.
    pub fn is_over_ground(&self, def: &CharacterDef, context: &TickContext) -> bool {
        let middle = context.probes().first().copied().flatten();
        middle.is_some_and(|hit| self.can_stand_on(&hit) && hit.distance - self.hips[0].y < def.step_m / 2.0)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Footing {
    /// What it stands on.
    pub support: BodyId,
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
    pub fn find(context: &TickContext, def: &CharacterDef, legs: &Legs) -> Option<Self> {
        let (step, rotation) = (def.step_m, context.body().rotation);
        let found = context.probes().iter().zip(legs.hips).filter_map(|(hit, hip)| {
            let hit = hit.filter(|hit| legs.can_stand_on(hit))?;
            let (aside, drop) = ((rotation * hip).with_y(0.0), hit.distance - hip.y);
            // An uphill leg follows its slope down to the feet. A downhill one would follow it up past a crest.
            let gap = drop - (hit.normal.dot(aside) / hit.normal.y).at_most(0.0);
            let (support, arm) = (hit.body(), hit.offset());
            let velocity = context.body().velocity - context.solver_body(support).velocity_at(arm - aside);
            // On stairs the feet trail the treads, and a fall must find the ground before the tick is out.
            let trailing = velocity.y * (1.0 / STIFFNESS + context.seconds());
            let is_near =
                -drop <= step + PLAY + trailing.at_least(0.0) && drop <= step + PLAY - trailing.at_most(0.0);
            let light =
                context.neighbour(support).map(|below| below.mass).filter(|&mass| mass < SOLID * def.mass_kg);
            let steady_load = light.map(|mass| def.mass_kg.at_most(SOLID * mass) * GRAVITY);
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
        let change = (wanted - self.slip(forces)).with_y(0.0).clamp_length_max(grip * forces.seconds());
        let force = change * (mass / forces.seconds());
        forces.push(force);
        if self.steady_load.is_none() {
            forces.push_body(self.support, -force, self.arms[0]);
        }
    }

    /// Holds the feet at its surface. Legs that do not `cling` only push.
    pub fn bear(&self, forces: &mut Forces, mass: f32, clings: bool) {
        let (own, below, seconds) =
            (forces.solver_body(forces.own()), forces.solver_body(self.support), forces.seconds());
        let upward = self.normal / self.normal.y;
        let gap =
            self.gap + (own.displacement - below.displacement - below.turn.cross(self.arms[1])).dot(upward);
        let wanted = (-gap * STIFFNESS).within(STEPPING[0], STEPPING[1]) - self.slip(forces).dot(upward);
        let give = if self.steady_load.is_some() {
            0.0
        } else {
            below.inverse_effective_mass(self.arms[0], Vec3::Y)
        };
        let falling = self.velocity.dot(upward).at_most(0.0);
        let hardest = LIFTING + falling * falling / (2.0 * CROUCH);
        let force = (wanted / seconds).within(CLINGING, hardest) / (1.0 / mass + give) + mass * GRAVITY;
        forces.push(Vec3::Y * if clings { force } else { force.at_least(0.0) });
        forces.push_body(
            self.support,
            Vec3::NEG_Y * self.steady_load.unwrap_or(force.at_least(0.0)),
            self.arms[0],
        );
    }

    fn slip(&self, forces: &Forces) -> Vec3 {
        let (own, below) = (forces.solver_body(forces.own()), forces.solver_body(self.support));
        own.velocity - below.start_velocity - below.start_spin.cross(self.arms[1])
    }
}
