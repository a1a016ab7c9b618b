//! One wheel's share of the vehicle, and how hard a spring or damper the substep can bear there.

use super::def::{MAX_DAMPER, MAX_SPRING};
use crate::check::{Checked, in_range, require};
use crate::model::Setup;
use crate::models::car::tyre::STABLE_SHARE;
use crate::models::car::{AxleDef, Layout};
use crate::numeric::float::Limit;
use crate::{GRAVITY, Vec3};

/// The longest that a substep is, in seconds. Limits follow from this, so that they are the same at every tick rate.
pub(super) const SUBSTEP: f32 = 1.0 / 240.0;
/// The hardest damper takes this share of the body's speed in a substep.
const DAMPER_SHARE: f32 = 0.8;
/// The wheels are at most this share of the body's mass or of its inertia in roll or pitch.
const MOST_UNSPRUNG: f32 = 0.6;
/// Where a file gives only one of the two: the unsprung share of what a wheel carries, and the share of its radius by
/// which that squashes a tyre.
const USUAL_UNSPRUNG: f32 = 0.09;
const USUAL_SQUASH: f32 = 0.05;
/// A tyre's damping, as seconds of its stiffness.
const USUAL_TYRE_DAMPING: f32 = 0.0005;

/// A wheel that moves by itself, between its tyre and its spring.
#[derive(Clone, Copy)]
pub(super) struct Hub {
    pub mass: f32,
    pub tyre_spring: f32,
    pub tyre_damper: f32,
}

pub(super) struct Corner<'a> {
    pub axle: &'a AxleDef,
    /// Of the tread, from the centre of mass.
    pub arm: Vec3,
    /// With the wheel's own.
    pub carried_mass: f32,
    pub hub: Option<Hub>,
    /// The speed that a unit impulse gives the body here when all wheels push at once, in its quickest way of moving.
    inverse_mass: f32,
}

impl<'a> Corner<'a> {
    pub fn new(
        layout: &Layout,
        axle: &'a AxleDef,
        side: usize,
        carried_mass: f32,
        setup: &Setup,
    ) -> Checked<Self> {
        let (arm, inertia) = (Vec3::new(axle.wheel_offset(side), 0.0, -axle.ahead_m), setup.inertia());
        let count = layout.axles.iter().map(AxleDef::wheel_count).sum::<usize>() as f32;
        let (roll, bounce) = (arm.x * arm.x / inertia.z, 1.0 / setup.mass() + arm.z * arm.z / inertia.x);
        let mut corner =
            Self { axle, arm, carried_mass, hub: None, inverse_mass: count * roll.at_least(bounce) };
        corner.hub = corner.find_hub()?;
        Ok(corner)
    }

    fn find_hub(&self) -> Checked<Option<Hub>> {
        let (given, tyre, carried) = (self.axle.suspension.unsprung_kg, &self.axle.tyre, self.carried_mass);
        if given.is_none() && tyre.spring_n_m.is_none() {
            let problem = "it needs tyre.spring_n_m or suspension.unsprung_kg";
            return require(tyre.damper_n_s_m.is_none(), "tyre.damper_n_s_m", problem).map(|()| None);
        }
        let grams = |mass: f32| (mass * 1000.0).ceil() / 1000.0;
        let most = grams((MOST_UNSPRUNG / self.inverse_mass).at_most(carried / 2.0));
        let mass = given.unwrap_or((USUAL_UNSPRUNG * carried).at_most(most / 2.0));
        in_range("suspension.unsprung_kg", mass, grams(most / 20.0)..=most)?;
        let softest = (carried * GRAVITY / (0.3 * tyre.radius_m)).ceil();
        if let Some(spring) = tyre.spring_n_m {
            in_range("tyre.spring_n_m", spring, softest..=(2.0 * MAX_SPRING * carried).round())?;
        }
        if let Some(damper) = tyre.damper_n_s_m {
            in_range("tyre.damper_n_s_m", damper, 0.0..=(MAX_DAMPER * carried).round())?;
        }
        // At the ends of its travel the wheel is held to the body, which then bounces on the tyre alone.
        let usual = carried * GRAVITY / (USUAL_SQUASH * tyre.radius_m);
        let tyre_spring = tyre.spring_n_m.unwrap_or(usual).at_most(self.stiffest());
        let tyre_damper = tyre.damper_n_s_m.unwrap_or(USUAL_TYRE_DAMPING * tyre_spring);
        Ok(Some(Hub { mass, tyre_spring, tyre_damper: tyre_damper.at_most(self.hardest()) }))
    }

    pub fn sprung_mass(&self) -> f32 {
        self.carried_mass - self.hub.map_or(0.0, |hub| hub.mass)
    }

    /// The load that so much mass puts on a spring at rest. A raised wheel has none.
    pub fn preload(&self, mass: f32) -> f32 {
        if self.axle.lift_m > 0.0 { 0.0 } else { mass * GRAVITY }
    }

    /// The wheels' share of what the body has to move, in its quickest way of moving.
    fn unsprung_share(&self) -> f32 {
        self.hub.map_or(0.0, |hub| (hub.mass * self.inverse_mass).at_most(MOST_UNSPRUNG))
    }

    /// The spring on which the body swings through one radian in a substep. It would be unstable at two.
    pub fn stiffest(&self) -> f32 {
        (1.0 - self.unsprung_share()) / (self.inverse_mass * SUBSTEP * SUBSTEP)
    }

    pub fn hardest(&self) -> f32 {
        let unsprung = self.unsprung_share().at_least(0.01);
        DAMPER_SHARE.at_most((1.0 - unsprung) * (1.0 - unsprung) / unsprung) / (self.inverse_mass * SUBSTEP)
    }

    /// The damping that makes up for the links' forces being late. A tread at rest is a spring, and acts on the wheel's
    /// travel by the square of their slope.
    pub fn link_damper(&self, slopes: [f32; 2]) -> f32 {
        let tyre = &self.axle.tyre;
        let masses = [tyre.inertia_kg_m2 / (tyre.radius_m * tyre.radius_m), 1.0 / self.inverse_mass];
        let damper = |way: usize| {
            let tread = self.carried_mass * GRAVITY * tyre.stiffness[way] / tyre.relaxation()[way];
            2.0 * (tread * SUBSTEP).at_most(STABLE_SHARE * masses[way] / SUBSTEP) * slopes[way] * slopes[way]
        };
        damper(0) + damper(1)
    }

    /// The least damping, as seconds of a spring's stiffness, at which stepping that spring cannot add energy. A
    /// contact begins and ends between substeps, and the body learns a substep late that its wheels did not follow it.
    pub fn least_damping(&self, spring: f32) -> f32 {
        let unsprung = self.unsprung_share();
        let lag = self.hub.map_or(0.0, |hub| unsprung / (1.0 - unsprung) * (1.0 + spring / hub.tyre_spring));
        SUBSTEP * lag.at_least(0.5)
    }
}
