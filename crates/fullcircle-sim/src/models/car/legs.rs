//! A trailer's landing legs, which hold its front up while it is not hitched.

use serde::{Deserialize, Serialize};

use super::{Layout, weight};
use crate::check::{Checked, in_range};
use crate::model::{Forces, Hit, ProbeId, Setup, TickContext};
use crate::numeric::float::Limit;
use crate::{GRAVITY, Vec3};

/// The natural frequency of the trailer on a leg, in radians a second, and its damping, per second.
const FREQUENCY: f32 = 30.0;
const DAMPING: f32 = 40.0;
/// A leg lifts at most this many times the trailer's weight, so that one let down onto a bump does not throw it.
const MOST_LOAD: f32 = 1.0;
/// Of a foot on the ground, and how fast it stops a slide that it can hold, per second.
const FRICTION: f32 = 0.6;
const STICKING: f32 = 60.0;

/// A pair of legs. They are down, and hold the trailer level, whenever it is not on a hitch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LegsDef {
    /// How far they are ahead of the centre of mass.
    pub ahead_m: f32,
    /// Between the two feet. With 0 they are one prop, as a jockey wheel is.
    #[serde(default)]
    pub track_m: f32,
}

pub(super) struct Legs {
    /// Each leg's probe, and the arm of its foot.
    feet: [(ProbeId, Vec3); 2],
    length: f32,
    /// What each carries on level ground.
    preload: f32,
    most_load: f32,
}

/// What each foot stands on, through one tick.
pub(super) type LegsTick = [Option<Hit>; 2];

impl Legs {
    pub fn new(def: LegsDef, layout: &Layout, setup: &mut Setup) -> Checked<Self> {
        in_range("ahead_m", def.ahead_m, 0.01..=30.0)?;
        in_range("track_m", def.track_m, 0.0..=10.0)?;
        let (length, weight) = (layout.body.centre_of_mass_height_m, setup.mass() * GRAVITY);
        let behind = (-weight::spring_centre(layout)).at_least(0.0);
        let mut foot = |side: f32| {
            let top = Vec3::new(side * def.track_m, 0.0, -def.ahead_m);
            setup.probe(top, 1.25 * length).map(|probe| (probe, top.with_y(-length)))
        };
        Ok(Self {
            feet: [foot(-0.5)?, foot(0.5)?],
            length,
            preload: 0.5 * weight * behind / (behind + def.ahead_m),
            most_load: MOST_LOAD * weight,
        })
    }

    pub fn begin(&self, context: &TickContext) -> LegsTick {
        let up = context.frame().axes()[1];
        let is_firm = |hit: &Hit| context.towed_braking().is_none() && hit.normal.dot(up) > 0.5;
        self.feet.map(|(probe, _)| context.probe(probe).filter(is_firm))
    }

    #[inline(never)]
    pub fn substep(&self, tick: &LegsTick, forces: &mut Forces) {
        for (hit, (_, foot)) in
            tick.iter().zip(self.feet).filter_map(|(hit, foot)| Some((hit.as_ref()?, foot)))
        {
            let (own, below) = (forces.solver_body(forces.own()), forces.solver_body(hit.body()));
            let arm = own.rotation * foot;
            let moved =
                own.displacement + own.turn.cross(arm) - below.displacement - below.turn.cross(hit.offset());
            let velocity = forces.velocity_at(foot) - forces.velocity_of(hit);
            // Half of it, since both feet push at once.
            let mass = |way: Vec3| {
                let inverse =
                    own.inverse_effective_mass(arm, way) + below.inverse_effective_mass(hit.offset(), way);
                0.5 / inverse.at_least(1e-9)
            };
            let (depth, rising) =
                (self.length - hit.distance - moved.dot(hit.normal), velocity.dot(hit.normal));
            let spring = self.preload + mass(hit.normal) * FREQUENCY * FREQUENCY * depth;
            if spring > 0.0 {
                let load = (spring - mass(hit.normal) * DAMPING * rising).within(0.0, self.most_load);
                let slide = velocity - hit.normal * rising;
                let friction = slide * (mass(slide.normalize_or(hit.normal)) * STICKING);
                let force = hit.normal * load - friction.clamp_length_max(FRICTION * load);
                forces.push_at(force, foot);
                forces.push_on(hit, -force);
            }
        }
    }
}
