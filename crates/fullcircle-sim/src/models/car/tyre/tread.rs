//! Four tyres in the step: treads that stretch against the road and let go as they roll.
//!
//! The stretch is state. Rolling steadily it equals the slip, which gives the usual curve of force
//! against slip in any direction. At rest nothing relaxes it, so it is a spring and the car holds still.

use std::ops::Range;
use std::sync::Arc;

use super::curves::Curves;
use super::sensitivity::Sensitivity;
use super::wear::Wear;
use super::{TyreDef, USUAL_RELAXATION};
use crate::level::SurfaceId;
use crate::model::{Field, Fields, Hit, TickContext, Tyre};
use crate::numeric::float::mix;
use crate::numeric::lanes::{Lanes, WIDTH, larger, smaller, splat};

/// The stretch at which force peaks. A stretch of 1 would reach the peak if force kept its first slope.
pub(in super::super) const PEAK_STRETCH: f32 = 3.0;
/// The tread's damping at rest, as seconds of its stiffness.
const DAMPING_TIME: f32 = 0.03;
/// The share of what one substep could take that a tread's spring and damper may each use.
pub(in super::super) const STABLE_SHARE: f32 = 0.5;
/// How far past the peak the slip goes before half of the drop to sliding grip has happened.
const SLIDE_SPREAD: f32 = 8.0;
/// What only a rolling tyre does fades out below this speed, in metres a second.
pub(super) const ROLLING_SPEED: f32 = 1.0;
/// The share of its grip that a wrecked wheel has lost.
const DAMAGE_LOSS: f32 = 0.4;

const MAX_STRETCH: f64 = PEAK_STRETCH as f64;
const STRETCH_BITS: u8 = 10;
/// A step of the grid must move a tread less than a step of the position's does, or a parked car would creep.
const SOFT_STRETCH_BITS: u8 = 14;

/// Along the wheel, then across it.
pub(super) type Pair = [Lanes; 2];

/// What four tyres keep from one tick to the next.
#[derive(Clone, Copy, Default)]
pub(in super::super) struct TyreState {
    stretch: Pair,
    /// In steps of its grid, since a float could not add up such small amounts.
    pub(super) wear: [i32; WIDTH],
}

impl TyreState {
    #[inline]
    fn stretch_fields<const BITS: u8>(&mut self, (wheel, lane): (usize, usize), fields: &mut impl Fields) {
        let along =
            const { Field::real("slip_along", "", BITS, -MAX_STRETCH, MAX_STRETCH).watched(BITS).paired() };
        let across =
            const { Field::real("slip_across", "", BITS, -MAX_STRETCH, MAX_STRETCH).watched(BITS).paired() };
        fields.real(along.of_part(wheel), &mut self.stretch[0].as_mut_array()[lane]);
        fields.real(across.of_part(wheel), &mut self.stretch[1].as_mut_array()[lane]);
    }

    /// How far a tread is stretched, along its wheel and to the right.
    pub fn stretch(&self, lane: usize) -> [f32; 2] {
        self.stretch.map(|stretch| stretch.as_array()[lane])
    }

    /// Moves a tread by under half a step of its grid. A slip too slow to stretch it that far in a tick would
    /// otherwise always be rounded away, and a car that is carried never sleeps, so it would creep.
    pub fn dither(&mut self, lane: usize, context: &TickContext) {
        for (way, stretch) in self.stretch.iter_mut().enumerate() {
            let share = context.random((2 * lane + way) as u64) - 0.5;
            stretch.as_mut_array()[lane] += share / f32::from(1_u16 << STRETCH_BITS);
        }
    }
}

/// What never changes about four tyres. A part that none of them has is `None`, and costs no time.
#[derive(Clone, Default)]
pub(in super::super) struct Tyres {
    grip: Pair,
    pub stiffness: Pair,
    sliding_grip: Lanes,
    relaxation: Pair,
    /// Whether any has a long relaxation.
    is_soft: bool,
    trail: Lanes,
    per_rated_load: Lanes,
    wet_grip: [f32; WIDTH],
    /// The speed that a unit impulse gives the tread against the level.
    pub inverse_mass: Pair,
    /// 1 where the aligning torque acts on the body, and 0 where it is only a signal.
    aligns_body: Lanes,
    has_torque: bool,
    sensitivity: Option<Sensitivity>,
    curves: Option<Box<Curves>>,
    wear: Option<Wear>,
}

/// Four tyres on the ground that they have in this tick.
#[derive(Clone, Copy, Default)]
pub(in super::super) struct TyresTick {
    pub grip: Pair,
    /// The speed that a unit impulse gives the tread against that ground.
    pub inverse_mass: Pair,
    pub(super) wetness: [f32; WIDTH],
    pub(super) surfaces: [Option<SurfaceId>; WIDTH],
}

/// How four treads meet the road in one substep.
pub(in super::super) struct Patch {
    pub load: Lanes,
    /// The ground's velocity against the tread.
    pub slip_velocity: Pair,
    /// Of the tread round the wheel, without its sign.
    pub tread_speed: Lanes,
    /// Over the ground, and positive forwards.
    pub hub_velocity: Lanes,
    /// The sine of the wheel's lean to the right on the ground.
    pub camber: Lanes,
}

/// The road's force on four tyres.
#[derive(Clone, Copy)]
pub(in super::super) struct Traction {
    pub drive: Lanes,
    /// To the right.
    pub corner: Lanes,
    /// About the ground's normal, and positive to the left.
    pub aligning: Lanes,
    /// As much of that as acts on the body.
    pub torque: Option<Lanes>,
}

/// Four treads after one substep.
#[derive(Clone, Copy)]
pub(super) struct Flex {
    /// The slip velocity, in metres a second at a stretch of 1.
    pub slip: Pair,
    /// The stretch, with what its damper adds.
    pub damped: Pair,
    /// The slip velocity that a substep's force would take away, at a slip of 1.
    pub quickness: Pair,
}

impl Tyres {
    pub fn empty() -> Self {
        Self { grip: [Lanes::ONE; 2], relaxation: [Lanes::ONE; 2], ..Self::default() }
    }

    /// Fits a tyre, which is on the right if its lane is odd. `curve` is what [`TyreDef::curve`] gave.
    pub fn fit(&mut self, lane: usize, def: &TyreDef, standing_load: f32, curve: Option<Arc<dyn Tyre>>) {
        let set = |lanes: &mut Lanes, value: f32| lanes.as_mut_array()[lane] = value;
        for way in 0..2 {
            set(&mut self.grip[way], def.grip[way]);
            set(&mut self.stiffness[way], def.stiffness[way]);
            set(&mut self.relaxation[way], def.relaxation()[way]);
        }
        self.is_soft |= def.relaxation().iter().any(|&length| length > USUAL_RELAXATION);
        set(&mut self.sliding_grip, def.sliding_grip);
        set(&mut self.trail, def.trail());
        set(&mut self.per_rated_load, 1.0 / def.rated_load_n.unwrap_or(standing_load));
        self.wet_grip[lane] = def.grip_left(1.0, 0.0);
        if def.trail_m.is_some() || curve.is_some() {
            set(&mut self.aligns_body, 1.0);
            self.has_torque = true;
        }
        if def.load_sensitivity > 0.0 || def.camber_stiffness > 0.0 || def.camber_grip.is_some() {
            self.sensitivity.get_or_insert_default().fit(lane, def);
        }
        if let Some(curve) = curve {
            self.curves.get_or_insert_default().fit(lane, curve, def.radius_m);
        }
        if let Some(wear) = def.wear {
            self.wear.get_or_insert_default().fit(lane, wear, standing_load);
        }
    }

    #[inline(always)]
    pub fn fields(&self, state: &mut TyreState, (wheel, lane): (usize, usize), fields: &mut impl Fields) {
        match self.is_soft {
            false => state.stretch_fields::<STRETCH_BITS>((wheel, lane), fields),
            true => state.stretch_fields::<SOFT_STRETCH_BITS>((wheel, lane), fields),
        }
        if self.wear.as_ref().is_some_and(|wear| wear.has(lane)) {
            fields.whole(Wear::FIELD.of_part(wheel), &mut state.wear[lane]);
        }
    }

    /// Starts a tick on dry asphalt. `damage` is the wheels', from 0 to 1.
    #[inline]
    pub fn begin(&self, state: &TyreState, damage: Lanes) -> TyresTick {
        let mut left = Lanes::ONE - splat(DAMAGE_LOSS) * damage;
        if let Some(wear) = &self.wear {
            left *= wear.grip_left(state.wear);
        }
        TyresTick {
            grip: self.grip.map(|grip| grip * left),
            inverse_mass: self.inverse_mass,
            ..TyresTick::default()
        }
    }

    /// Puts some of the tyres on the ground that their wheels have met.
    #[inline(always)]
    pub fn meet(&self, tick: &mut TyresTick, lanes: Range<usize>, hit: &Hit, context: &TickContext) {
        let wetness = context.wetness_at(hit);
        let dry = context.surface_at(hit).map_or(1.0, |surface| surface.grip);
        for lane in lanes {
            let share = dry * mix(1.0, self.wet_grip[lane], wetness) * context.scales().grip;
            tick.grip.iter_mut().for_each(|grip| grip.as_mut_array()[lane] *= share);
            (tick.wetness[lane], tick.surfaces[lane]) = (wetness, hit.surface());
        }
    }

    /// Whether none has any optional part.
    pub fn are_plain(&self) -> bool {
        !self.has_torque && self.sensitivity.is_none() && self.curves.is_none() && self.wear.is_none()
    }

    /// Advances the tyres by one substep, and returns the road's force on each.
    #[inline(always)]
    pub fn force<const PLAIN: bool>(
        &self,
        tick: &TyresTick,
        state: &mut TyreState,
        patch: &Patch,
        seconds: f32,
    ) -> Traction {
        let flex = self.flex::<PLAIN>(tick, &mut state.stretch, patch, seconds);
        let mut traction = self.simple_force::<PLAIN>(tick, &flex, patch);
        if PLAIN {
            return traction;
        }
        if let Some(curves) = &self.curves {
            traction = curves.force(traction, (tick, *state), self.stiffness, flex, patch);
        }
        if let Some(wear) = &self.wear {
            wear.add(&mut state.wear, &traction, patch, seconds);
        }
        traction.torque = self.has_torque.then(|| traction.aligning * self.aligns_body);
        traction
    }

    #[inline(always)]
    fn flex<const PLAIN: bool>(
        &self,
        tick: &TyresTick,
        stretch: &mut Pair,
        patch: &Patch,
        seconds: f32,
    ) -> Flex {
        let step = splat(seconds);
        let mut slip = [0, 1].map(|way| patch.slip_velocity[way] * (self.stiffness[way] / tick.grip[way]));
        if !PLAIN && let Some(sensitivity) = &self.sensitivity {
            slip[1] += sensitivity.camber_thrust(patch.camber) * patch.tread_speed / tick.grip[1];
        }
        let speed = self
            .curves
            .as_ref()
            .filter(|_| !PLAIN)
            .map_or(patch.tread_speed, |curves| curves.slip_reference(patch));
        // A tread too stiff for the substep gets a longer relaxation, which leaves steady forces alone.
        let quickness = [0, 1]
            .map(|way| patch.load * (self.stiffness[way] * tick.inverse_mass[way] * step) + splat(1e-6));
        // A wheel that its brake holds is as heavy as the car. Left as soft as a light wheel needs, its tread would let
        // the load that shifts as a stopped car pitches keep it rocking.
        let held = patch.load * (self.stiffness[0] * tick.inverse_mass[1] * step) + splat(1e-6);
        let limiting = [patch.tread_speed.simd_eq(Lanes::ZERO).select(held, quickness[0]), quickness[1]];
        let length =
            [0, 1].map(|way| larger(self.relaxation[way], limiting[way] * splat(seconds / STABLE_SHARE)));
        let stretched = limited(
            [0, 1].map(|way| (stretch[way] * length[way] + slip[way] * step) / (length[way] + speed * step)),
        );
        let damped = limited([0, 1].map(|way| {
            let fastest = larger(limiting[way], speed);
            let time = smaller(splat(DAMPING_TIME), splat(STABLE_SHARE) * length[way] / fastest);
            stretched[way] + (stretched[way] - stretch[way]) * (time * splat(1.0 / seconds))
        }));
        let loaded = patch.load.simd_gt(Lanes::ZERO);
        *stretch = stretched.map(|stretch| loaded.select(stretch, Lanes::ZERO));
        Flex { slip, damped, quickness }
    }

    #[inline(always)]
    fn simple_force<const PLAIN: bool>(
        &self,
        tick: &TyresTick,
        &Flex { slip, damped, .. }: &Flex,
        patch: &Patch,
    ) -> Traction {
        let (zero, one, rated_loads) = (Lanes::ZERO, Lanes::ONE, patch.load * self.per_rated_load);
        let (mut grip, mut by_slip) = (tick.grip, damped[1]);
        if !PLAIN && let Some(sensitivity) = &self.sensitivity {
            grip = sensitivity.grip(grip, rated_loads, patch.camber, damped[1]);
            by_slip -= sensitivity.camber_thrust(patch.camber) / tick.grip[1];
        }
        // Rises with slope 1 to a flat peak of 1 at a stretch of 3, close to a measured tyre's curve.
        let squared = damped[0] * damped[0] + damped[1] * damped[1];
        let curve = (splat(27.0) + squared) / (splat(27.0) + splat(9.0) * squared);
        let sliding =
            (slip[0] * slip[0] + slip[1] * slip[1]).sqrt() / larger(patch.hub_velocity.abs(), splat(3.0));
        let past_peak = larger(sliding - splat(PEAK_STRETCH), zero);
        let left = one - (one - self.sliding_grip) * past_peak / (past_peak + splat(SLIDE_SPREAD));
        let force = |stretch: Lanes, way: usize| stretch * (left * grip[way] * patch.load) * curve;

        // The trail grows with the patch's length, and is gone when all of it slides. Camber thrust has none.
        let sticking = one - squared * splat(1.0 / (PEAK_STRETCH * PEAK_STRETCH));
        let rolling = smaller(larger(patch.hub_velocity * splat(1.0 / ROLLING_SPEED), -one), one);
        let aligning =
            force(by_slip, 1) * (self.trail * rated_loads.sqrt()) * (sticking * sticking * rolling);
        Traction { drive: force(damped[0], 0), corner: force(damped[1], 1), aligning, torque: None }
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
