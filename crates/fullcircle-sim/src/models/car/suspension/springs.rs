//! What acts between a wheel and the body: its spring, damper, anti-roll bar and stops.

use super::corner::Corner;
use super::{StopDef, partner, set};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, larger, smaller, splat};

/// The hard stop past the end of the bump travel pushes no harder past this depth, so that a tall step cannot launch the
/// car. In metres, and for a small wheel as a share of its radius.
const STOP_DEPTH: [f32; 2] = [0.05, 0.25];
/// What it gives the mass that the wheel carries at that depth, in metres a second squared, and its damping ratio.
const STOP_ACCELERATION: f32 = 101.25;
const STOP_DAMPING: f32 = 1.0 / 3.0;
/// With no suspension, a tyre gives by this share of its radius before that stop.
const RIGID_GIVE: f32 = 0.2;

/// A progressive stop.
#[derive(Clone, Copy, Default)]
struct Stop {
    /// The travel towards it at which it is met.
    from: Lanes,
    length: Lanes,
    /// Its force for each square metre of squash.
    curve: Lanes,
}

/// Four wheels' springs.
#[derive(Clone, Copy, Default)]
pub(super) struct Springs {
    pub droop: Lanes,
    bump: Lanes,
    /// The travel at the full depth of the hard stop.
    pub highest: Lanes,
    preload: Lanes,
    spring: Lanes,
    anti_roll: Lanes,
    hard_stop: Lanes,
    hard_stop_damper: Lanes,
    /// In bump, then in rebound.
    damper: [Lanes; 2],
    hardest: Lanes,
    /// Whether any of what follows is used.
    pub is_shaped: bool,
    stops: [Stop; 2],
    /// As seconds of their stiffness.
    stop_damping: Lanes,
    knee: Lanes,
    fast_share: Lanes,
    /// How far along a solid axle a damper is from its wheel, as a share of the track.
    inboard: Lanes,
}

/// How four wheels move against the body.
pub(super) struct Stroke {
    /// Upward from rest, and within the ends of the travel.
    pub travel: Lanes,
    pub rate: Lanes,
    /// The travel of the axle's other wheel.
    pub other: Lanes,
    /// A mask of the wheels whose rate is known. One with no mass has none in the air.
    pub has_rate: Lanes,
    pub damper_limit: Lanes,
}

/// The force that pushes four wheels down, and its slopes against travel and its rate.
pub(super) struct Strut {
    pub elastic: Lanes,
    pub damping: Lanes,
    pub stiffness: Lanes,
    pub damper: Lanes,
}

impl Springs {
    /// `slopes` are those of the wheel's links.
    pub fn fit(&mut self, lane: usize, corner: &Corner, slopes: [f32; 2]) {
        let (axle, def, mass) = (corner.axle, &corner.axle.suspension, corner.sprung_mass());
        let softened = (corner.stiffest() / (def.spring(mass) + 2.0 * def.anti_roll_n_m)).at_most(1.0);
        let (spring, bar) = (def.spring(mass) * softened, def.anti_roll_n_m * softened);
        let preload = corner.preload(mass);
        let [bump, droop] = match def.is_rigid() {
            true => [RIGID_GIVE * axle.tyre.radius_m, (preload / spring).at_most(axle.tyre.radius_m)],
            false => [def.bump_m, axle.droop()],
        };
        // Springs that are inboard on a beam resist roll less, which is an anti-roll bar of negative rate.
        let span = def.solid.map_or(1.0, |solid| solid.spring_track_m / axle.track_m);
        let anti_roll = bar - spring * (1.0 - span * span) / 2.0;
        let depth = STOP_DEPTH[0].at_most(STOP_DEPTH[1] * axle.tyre.radius_m);
        let hard_stop = (corner.carried_mass * STOP_ACCELERATION / depth).at_most(corner.stiffest() / 2.0);
        let least_damping = corner.least_damping(spring + 2.0 * bar);
        let least_damper = least_damping * (spring + 2.0 * bar) + corner.link_damper(slopes);
        let damper = def.damper(mass).map(|damper| damper.at_least(least_damper));
        let (knee, fast_share) = def.fast_damping.map_or((0.0, 1.0), |fast| (fast.above_m_s, fast.share));
        let [bump_damper, rebound_damper] = &mut self.damper;
        set(
            lane,
            [
                (&mut self.bump, bump),
                (&mut self.droop, droop),
                (&mut self.preload, preload),
                (&mut self.spring, spring),
                (&mut self.anti_roll, anti_roll),
                (&mut self.highest, bump + depth),
                (&mut self.hard_stop, hard_stop),
                (&mut self.hard_stop_damper, 2.0 * STOP_DAMPING * (hard_stop * corner.carried_mass).sqrt()),
                (bump_damper, damper[0]),
                (rebound_damper, damper[1]),
                (&mut self.hardest, corner.hardest()),
                (&mut self.stop_damping, least_damping),
                (&mut self.knee, knee),
                (&mut self.fast_share, fast_share.at_least(least_damper / damper[0].at_most(damper[1]))),
                (&mut self.inboard, (1.0 - span) / 2.0),
            ],
        );
        self.stops[0].fit(lane, def.bump_stop, bump, corner);
        self.stops[1].fit(lane, def.droop_stop.filter(|_| droop > 0.0), droop, corner);
        self.is_shaped |=
            def.bump_stop.or(def.droop_stop).is_some() || def.fast_damping.is_some() || def.solid.is_some();
    }

    #[inline]
    pub fn within_travel(&self, travel: Lanes) -> Lanes {
        smaller(larger(travel, -self.droop), self.highest)
    }

    #[inline(always)]
    pub fn strut<const PLAIN: bool>(&self, stroke: &Stroke) -> Strut {
        let (zero, travel, rate) = (Lanes::ZERO, stroke.travel, stroke.rate);
        let into_stop = larger(travel - self.bump, zero);
        let is_stopped = into_stop.simd_gt(zero);
        let limit = smaller(self.hardest, stroke.damper_limit);
        let of_stop = is_stopped & self.hard_stop_damper;
        let damper = smaller(self.damper_at(rate) + of_stop, limit);
        let twist = self.anti_roll * (travel - stroke.other);
        let strut = Strut {
            elastic: self.preload + self.spring * travel + twist + self.hard_stop * into_stop,
            damping: damper * rate,
            stiffness: self.spring
                + splat(2.0) * larger(self.anti_roll, zero)
                + (is_stopped & self.hard_stop),
            damper,
        };
        if !PLAIN && self.is_shaped { self.shaped(strut, stroke, [of_stop, limit]) } else { strut }
    }

    #[inline]
    fn damper_at(&self, rate: Lanes) -> Lanes {
        rate.simd_gt(Lanes::ZERO).select(self.damper[0], self.damper[1])
    }

    /// Adds the progressive stops, and finds the damping afresh with its knee and its place on a beam.
    fn shaped(&self, plain: Strut, stroke: &Stroke, [of_hard_stop, limit]: [Lanes; 2]) -> Strut {
        let [push, push_slope] = self.stops[0].force(stroke.travel);
        let [pull, pull_slope] = self.stops[1].force(-stroke.travel);
        let stiffness = push_slope + pull_slope;
        let inboard = self.inboard & stroke.has_rate & partner(stroke.has_rate);
        let along_beam = |value: Lanes| value + (partner(value) - value) * inboard;
        let rate = along_beam(stroke.rate);
        let slow = smaller(larger(rate, -self.knee), self.knee);
        let damper = smaller(self.damper_at(rate), limit);
        let of_stops = smaller(of_hard_stop + stiffness * self.stop_damping, limit - damper);
        Strut {
            elastic: plain.elastic + push - pull,
            damping: along_beam(damper * (slow + (rate - slow) * self.fast_share)) + of_stops * stroke.rate,
            stiffness: plain.stiffness + stiffness,
            damper: damper + of_stops,
        }
    }
}

impl Stop {
    fn fit(&mut self, lane: usize, def: Option<StopDef>, travel: f32, corner: &Corner) {
        let Some(StopDef { length_m, force_n }) = def else { return };
        let curve = force_n / (length_m * length_m);
        // It grows no stiffer once it is as stiff as the substep can bear.
        let length = length_m.at_most(corner.stiffest() / (4.0 * curve).at_least(1e-6));
        set(
            lane,
            [(&mut self.from, travel - length_m), (&mut self.length, length), (&mut self.curve, curve)],
        );
    }

    /// Its force and its stiffness at a travel towards it.
    #[inline]
    fn force(&self, travel: Lanes) -> [Lanes; 2] {
        let squash = larger(travel - self.from, Lanes::ZERO);
        let curved = smaller(squash, self.length);
        let half_slope = self.curve * curved;
        [half_slope * (squash + squash - curved), half_slope + half_slope]
    }
}
