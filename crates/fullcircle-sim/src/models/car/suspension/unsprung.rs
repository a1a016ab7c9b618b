//! Wheels with a mass of their own, on tyres that are springs.
//!
//! The rigid body keeps the whole mass, as if the wheels were fixed to it. A wheel's travel is counted against that
//! body, and whatever changes the rate of its travel pushes the body the other way, so momentum is kept exactly.

use super::corner::{Corner, SUBSTEP};
use super::springs::{Springs, Stroke};
use super::{Ground, SuspensionState, partner, set};
use crate::Vec3;
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, Vec3Lanes, larger, smaller, splat};

/// A tyre pushes no harder once it is squashed by this share of its radius.
const FLAT: f32 = 0.5;

/// Four wheels. A lane whose wheel has no mass is all zeros.
#[derive(Clone, Copy, Default)]
pub(super) struct Unsprung {
    pub mass: Lanes,
    /// From the centre of mass.
    right: Lanes,
    back: Lanes,
    tyre_preload: Lanes,
    tyre_spring: Lanes,
    tyre_damper: Lanes,
    /// The force of a tyre that is squashed flat.
    most_load: Lanes,
}

/// What acts on four wheels in a substep, besides their struts and tyres.
pub(super) struct Surroundings {
    /// Down the body's own axis.
    pub gravity: f32,
    /// What the links lift each wheel with.
    pub jacking: Lanes,
    pub seconds: f32,
}

impl Unsprung {
    /// Returns how far the tyre is squashed at rest.
    pub fn fit(&mut self, lane: usize, corner: &Corner) -> f32 {
        let Some(hub) = corner.hub else { return 0.0 };
        let preload = corner.preload(corner.carried_mass);
        // A hop too quick for the substep to follow is damped out. One at a tenth of its rate is left alone.
        let quickness = hub.tyre_spring * SUBSTEP * SUBSTEP / hub.mass;
        let blur = quickness * quickness / (1.0 + quickness * quickness) / 2.0;
        // A tyre under a far stiffer spring moves without the damper, so it needs the least damping itself.
        let spring =
            corner.axle.suspension.spring(corner.sprung_mass()) + 2.0 * corner.axle.suspension.anti_roll_n_m;
        let share = spring / (spring + hub.tyre_spring);
        let least_damper = corner.least_damping(0.0) * hub.tyre_spring * share * share;
        set(
            lane,
            [
                (&mut self.mass, hub.mass),
                (&mut self.right, corner.arm.x),
                (&mut self.back, corner.arm.z),
                (&mut self.tyre_preload, preload),
                (&mut self.most_load, hub.tyre_spring * FLAT * corner.axle.tyre.radius_m),
                (&mut self.tyre_spring, hub.tyre_spring),
                (
                    &mut self.tyre_damper,
                    hub.tyre_damper.at_least(least_damper) + blur * hub.tyre_spring * SUBSTEP,
                ),
            ],
        );
        preload / hub.tyre_spring
    }

    #[inline]
    pub fn has_mass(&self) -> Lanes {
        self.mass.simd_gt(Lanes::ZERO)
    }

    /// Ends a substep in which the body gained this velocity and spin, in its own axes. The wheels gained none of it,
    /// unless they were at the end of their travel.
    pub fn advance(&self, state: &mut SuspensionState, springs: &Springs, gained: [Vec3; 2], seconds: f32) {
        let [velocity, spin] = gained;
        let gained = splat(velocity.y) + splat(spin.z) * self.right - splat(spin.x) * self.back;
        state.rate = self.has_mass() & within_ends(state.rate - gained, state.travel, springs, seconds);
        state.travel += state.rate * splat(seconds);
    }

    /// Finds the rate of each wheel's travel for this substep, and returns the load on its tyre.
    ///
    /// Springs are taken a quarter of the way into the change that they cause, and dampers halfway or more. That is
    /// stable at any stiffness, and unlike a backward Euler step it does not damp the wheel's hop.
    pub fn accelerate(
        &self,
        state: &mut SuspensionState,
        springs: &Springs,
        ground: &Ground,
        around: &Surroundings,
    ) -> Lanes {
        let (zero, has_mass, seconds) = (Lanes::ZERO, self.has_mass(), around.seconds);
        let (travel, rate, inertia) = (state.travel, state.rate, self.mass * splat(1.0 / seconds));
        let resistance = |spring: Lanes, damper: Lanes| {
            spring * splat(seconds / 4.0) + larger(damper * splat(0.5), damper - inertia)
        };
        let (other, damper_limit) = (partner(travel), splat(f32::MAX));
        let strut = springs.strut::<false>(&Stroke { travel, rate, other, has_rate: has_mass, damper_limit });
        let pushed = around.jacking - strut.elastic - strut.damping - self.mass * splat(around.gravity);
        let of_strut = has_mass.select(inertia + resistance(strut.stiffness, strut.damper), Lanes::ONE);

        let squashed =
            smaller(self.tyre_preload + self.tyre_spring * (ground.travel - travel), self.most_load);
        let tyre_damper = squashed.simd_gt(zero) & smaller(self.tyre_damper, ground.damper_limit);
        let (tyre, of_tyre) =
            (squashed + tyre_damper * (ground.rate - rate), resistance(self.tyre_spring, tyre_damper));
        let rate_with = |force: Lanes, resistance: Lanes| {
            within_ends(rate + (force + pushed) / resistance, travel, springs, seconds)
        };
        let load = larger(tyre - of_tyre * (rate_with(tyre, of_strut + of_tyre) - rate), zero);
        state.rate = has_mass & rate_with(load, of_strut);
        load
    }

    /// Each wheel's upward impulse on the body when its rate has grown by so much, and its arm.
    #[inline]
    pub fn recoil(&self, gained: Lanes) -> (Lanes, Vec3Lanes) {
        (-self.mass * gained, Vec3Lanes { x: self.right, y: Lanes::ZERO, z: self.back })
    }
}

/// The nearest rate that does not take a wheel past an end of its travel in this substep.
#[inline]
fn within_ends(rate: Lanes, travel: Lanes, springs: &Springs, seconds: f32) -> Lanes {
    let per_second = splat(1.0 / seconds);
    let down = smaller(-springs.droop - travel, Lanes::ZERO) * per_second;
    let up = larger(springs.highest - travel, Lanes::ZERO) * per_second;
    smaller(larger(rate, down), up)
}
