//! Roll centres, anti-dive and anti-squat.
//!
//! All three are the slope of the path along which a tyre's contact patch rises. A force along the ground then has a
//! part along that path, which the links carry in place of the spring, and a rising wheel scrubs along the ground. One
//! slope gives both, so the links do no work.

use super::{partner, set};
use crate::check::{Checked, in_range, require};
use crate::models::car::{AxleDef, Layout};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, Vec3Lanes, splat};

/// The most that a patch moves along the ground for each metre that it rises.
const STEEPEST: f32 = 0.6;

/// Four wheels' links.
#[derive(Clone, Copy, Default)]
pub(super) struct Linkage {
    /// How far a patch moves right for each metre that it rises.
    right: Lanes,
    /// 1 on a solid axle, where the other patch moves as far.
    solid: Lanes,
    /// The same backwards. A brake twists the hub's carrier and a drive shaft does not, so each has its own.
    driving: Lanes,
    braking: Lanes,
}

impl Linkage {
    /// Returns the steepest slopes of the wheel's path, along the wheel and across it.
    pub fn fit(&mut self, lane: usize, layout: &Layout, axle: &AxleDef) -> Checked<[f32; 2]> {
        let (def, is_solid) = (&axle.suspension, axle.suspension.solid.is_some());
        let is_pair = !axle.single && layout.skid.is_none();
        require(is_pair || !is_solid, "solid", "only a pair of wheels can have one")?;
        require(is_pair || def.roll_centre_m == 0.0, "roll_centre_m", "only a pair of wheels can have one")?;
        if let Some(solid) = def.solid {
            in_range("solid.spring_track_m", solid.spring_track_m, axle.track_m / 4.0..=axle.track_m)?;
        }
        let arm = if is_solid { axle.track_m } else { axle.track_m / 2.0 };
        let highest = hundredths(STEEPEST * arm);
        in_range("roll_centre_m", def.roll_centre_m, -highest..=highest)?;
        let outward = def.roll_centre_m / arm.at_least(1e-3);
        let driving = slope(layout, axle, ("anti_squat", def.anti_squat), |axle| axle.drive)?;
        let braking = slope(layout, axle, ("anti_dive", def.anti_dive), |axle| {
            axle.brake_nm * axle.wheel_count() as f32
        })?;
        set(
            lane,
            [
                (&mut self.right, if lane.is_multiple_of(2) { -outward } else { outward }),
                (&mut self.solid, f32::from(is_solid)),
                (&mut self.driving, driving),
                (&mut self.braking, braking),
            ],
        );
        let across = def.roll_centre_m / (axle.track_m / 2.0).at_least(1e-3);
        Ok([driving.abs().at_least(braking.abs()), across])
    }

    /// The velocity along the ground of patches that rise so fast. `braking` is the brakes' share of the pedals.
    #[inline]
    pub fn scrub(&self, rate: Lanes, braking: f32) -> Vec3Lanes {
        let right = self.right * rate;
        Vec3Lanes { x: right + self.solid * partner(right), y: Lanes::ZERO, z: self.back(braking) * rate }
    }

    /// What lifts each wheel, of these forces along the ground.
    #[inline]
    pub fn jacking(&self, force: Vec3Lanes, braking: f32) -> Lanes {
        self.right * (force.x + self.solid * partner(force.x)) + self.back(braking) * force.z
    }

    #[inline]
    fn back(&self, braking: f32) -> Lanes {
        self.driving + (self.braking - self.driving) * splat(braking)
    }
}

/// The backward slope at which an axle's links carry a share of its change of load, when each axle has so much torque.
fn slope(
    layout: &Layout,
    axle: &AxleDef,
    (key, share): (&str, f32),
    torque: fn(&AxleDef) -> f32,
) -> Checked<f32> {
    if share == 0.0 {
        return Ok(0.0);
    }
    let standing = || layout.axles.iter().filter(|axle| axle.lift_m == 0.0);
    require(standing().count() > 1, key, "it takes two axles on the ground to shift load between them")?;
    require(torque(axle) > 0.0, key, "this axle has no torque for it to work with")?;
    let middle = standing().map(|axle| axle.ahead_m).sum::<f32>() / standing().count() as f32;
    let spread: f32 = standing().map(|axle| (axle.ahead_m - middle) * (axle.ahead_m - middle)).sum();
    let shifted = layout.body.centre_of_mass_height_m * (middle - axle.ahead_m) / spread;
    let force = |axle: &AxleDef| torque(axle) / axle.tyre.radius_m;
    let whole = shifted * standing().map(force).sum::<f32>() / force(axle).at_least(1e-6);
    let most = hundredths((STEEPEST / whole.abs().at_least(1e-6)).at_most(2.0));
    in_range(key, share, -most..=most).map(|()| share * whole)
}

fn hundredths(value: f32) -> f32 {
    (value * 100.0).floor() / 100.0
}
