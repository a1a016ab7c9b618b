//! The tyre: a tread that stretches against the road and lets go as it rolls.
//!
//! The stretch is state. Rolling steadily it equals the slip, which gives the usual curve of force
//! against slip in any direction. At rest nothing relaxes it, so it is a spring and the car holds still.

use serde::{Deserialize, Serialize};

use crate::check::{Checked, in_range};
use crate::model::{Field, Fields, TickContext};
use crate::numeric::lanes::{Lanes, larger, smaller, splat};

/// The stretch at which force peaks. A stretch of 1 would reach the peak if force kept its first slope.
pub(super) const PEAK_STRETCH: f32 = 3.0;
/// The distance that a tyre rolls while its force builds, in metres.
const RELAXATION_LENGTH: f32 = 0.2;
/// The tread's damping at rest, as seconds of its stiffness.
const DAMPING_TIME: f32 = 0.03;
/// The share of what one substep could take that a tread's spring and damper may each use.
pub(super) const STABLE_SHARE: f32 = 0.5;
/// How far past the peak the slip goes before half of the drop to sliding grip has happened.
const SLIDE_SPREAD: f32 = 8.0;

const MAX_STRETCH: f64 = PEAK_STRETCH as f64;
const STRETCH_BITS: u8 = 10;

/// A wheel and its tyre.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TyreDef {
    /// From the hub to the road.
    pub radius_m: f32,
    /// Across the tyre, whose profile is a half circle. The default is 0.6 times the radius.
    #[serde(default)]
    pub width_m: Option<f32>,
    /// Of the wheel and all that turns with it.
    pub inertia_kg_m2: f32,
    /// Peak force over load on dry asphalt: along the wheel, then across it.
    pub grip: [f32; 2],
    /// Force over load for each unit of small slip: along the wheel, then across it (per radian).
    pub stiffness: [f32; 2],
    /// The share of the peak that is left in a full slide.
    pub sliding_grip: f32,
    /// As a share of the load.
    pub rolling_resistance: f32,
}

impl TyreDef {
    /// In metres.
    pub fn width(&self) -> f32 {
        self.width_m.unwrap_or(0.6 * self.radius_m)
    }

    pub(super) fn check(&self, mass_per_wheel: f32) -> Checked {
        in_range("radius_m", self.radius_m, 0.01..=3.0)?;
        in_range("width_m", self.width(), self.radius_m / 100.0..=2.0 * self.radius_m)?;
        let as_mass = mass_per_wheel * self.radius_m * self.radius_m;
        in_range("inertia_kg_m2", self.inertia_kg_m2, as_mass / 500.0..=as_mass)?;
        for direction in 0..2 {
            in_range("grip", self.grip[direction], 0.1..=4.0)?;
            in_range("stiffness", self.stiffness[direction], 1.0..=60.0)?;
        }
        in_range("sliding_grip", self.sliding_grip, 0.3..=1.0)?;
        in_range("rolling_resistance", self.rolling_resistance, 0.0..=0.5)
    }
}

/// Along the wheel, then across it.
pub(super) type Pair = [Lanes; 2];

/// What four tyres keep from one tick to the next.
#[derive(Clone, Copy, Default)]
pub(super) struct TyreState {
    stretch: Pair,
}

impl TyreState {
    /// Moves a tread by under half a step of its grid. A slip too slow to stretch it that far in a tick would
    /// otherwise always be rounded away, and a car that is carried never sleeps, so it would creep.
    pub fn dither(&mut self, lane: usize, context: &TickContext) {
        for (way, stretch) in self.stretch.iter_mut().enumerate() {
            let share = context.random((2 * lane + way) as u64) - 0.5;
            stretch.as_mut_array()[lane] += share / f32::from(1_u16 << STRETCH_BITS);
        }
    }
}

/// Four tyres on the ground that they have in this tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Tyres {
    pub grip: Pair,
    pub stiffness: Pair,
    pub sliding_grip: Lanes,
    /// The speed that a unit impulse gives the tread against the ground.
    pub inverse_mass: Pair,
}

/// How four treads meet the road in one substep.
pub(super) struct Patch {
    pub load: Lanes,
    /// The ground's velocity against the tread.
    pub slip_velocity: Pair,
    /// The speeds of the tread round the wheel and of the hub over the ground, without their signs.
    pub tread_speed: Lanes,
    pub hub_speed: Lanes,
}

/// The road's force on four tyres.
pub(super) struct Traction {
    pub drive: Lanes,
    /// To the right.
    pub corner: Lanes,
}

impl Tyres {
    #[inline]
    pub fn fields(&self, state: &mut TyreState, (wheel, lane): (usize, usize), fields: &mut impl Fields) {
        const ALONG: Field =
            Field::real("slip_along", "", STRETCH_BITS, -MAX_STRETCH, MAX_STRETCH).watched(10).paired();
        const ACROSS: Field =
            Field::real("slip_across", "", STRETCH_BITS, -MAX_STRETCH, MAX_STRETCH).watched(10).paired();
        fields.real(ALONG.of_part(wheel), &mut state.stretch[0].as_mut_array()[lane]);
        fields.real(ACROSS.of_part(wheel), &mut state.stretch[1].as_mut_array()[lane]);
    }

    /// Advances the stretch by one substep, and returns the road's force on each tyre.
    #[inline(always)]
    pub fn force(&self, state: &mut TyreState, patch: &Patch, seconds: f32) -> Traction {
        let stretch = &mut state.stretch;
        let (zero, one, step) = (Lanes::ZERO, Lanes::ONE, splat(seconds));
        let loaded = patch.load.simd_gt(zero);
        let slip = [0, 1].map(|way| patch.slip_velocity[way] * (self.stiffness[way] / self.grip[way]));
        // A tread too stiff for the substep gets a longer relaxation, which leaves steady forces alone.
        let quickness = [0, 1]
            .map(|way| patch.load * (self.stiffness[way] * self.inverse_mass[way] * step) + splat(1e-6));
        let length =
            quickness.map(|rate| larger(splat(RELAXATION_LENGTH), rate * splat(seconds / STABLE_SHARE)));
        let stretched = limited([0, 1].map(|way| {
            (stretch[way] * length[way] + slip[way] * step) / (length[way] + patch.tread_speed * step)
        }));
        let damped = limited([0, 1].map(|way| {
            let fastest = larger(quickness[way], patch.tread_speed);
            let time = smaller(splat(DAMPING_TIME), splat(STABLE_SHARE) * length[way] / fastest);
            stretched[way] + (stretched[way] - stretch[way]) * (time * splat(1.0 / seconds))
        }));
        *stretch = stretched.map(|stretch| loaded.select(stretch, zero));

        // Rises with slope 1 to a flat peak of 1 at a stretch of 3, close to a measured tyre's curve.
        let squared = damped[0] * damped[0] + damped[1] * damped[1];
        let curve = (splat(27.0) + squared) / (splat(27.0) + splat(9.0) * squared);
        let sliding = (slip[0] * slip[0] + slip[1] * slip[1]).sqrt() / larger(patch.hub_speed, splat(3.0));
        let past_peak = larger(sliding - splat(PEAK_STRETCH), zero);
        let left = one - (one - self.sliding_grip) * past_peak / (past_peak + splat(SLIDE_SPREAD));
        let [drive, corner] = [0, 1].map(|way| damped[way] * (left * self.grip[way] * patch.load) * curve);
        Traction { drive, corner }
    }
}

/// Both directions share one limit, so braking takes grip from cornering.
#[inline]
fn limited(stretch: Pair) -> Pair {
    let squared = stretch[0] * stretch[0] + stretch[1] * stretch[1];
    // The whole substep would wait on a root and a division that mostly give 1.
    if squared.simd_le(splat(PEAK_STRETCH * PEAK_STRETCH)).all() {
        return stretch;
    }
    let scale = splat(PEAK_STRETCH) / larger(squared.sqrt(), splat(PEAK_STRETCH));
    stretch.map(|part| part * scale)
}
