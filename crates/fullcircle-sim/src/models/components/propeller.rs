//! An engine and its propeller, in air or in water.

use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use super::Aspiration;
use crate::Vec3;
use crate::check::{Checked, in_range};
use crate::model::{Field, Fields, Setup};
use crate::numeric::float::{Limit, move_towards};

/// A propeller's settings. It always has the pitch that suits its speed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PropellerDef {
    /// Where it pushes.
    pub at_m: [f32; 3],
    /// Whether it has a twin on the other side.
    #[serde(default)]
    pub mirrored: bool,
    /// At the shaft of this one, at full throttle.
    pub power_kw: f32,
    /// Of the disc.
    pub diameter_m: f32,
    /// The share of that power which goes into the stream.
    pub efficiency: f32,
    /// How far the nose is above the line of thrust.
    #[serde(default)]
    pub trim_deg: f32,
    /// From idle to full power.
    pub spool_s: f32,
    /// The altitude up to which its engine has all of its power. Left out, it is sea level. An electric motor has 50,000.
    #[serde(default)]
    pub full_power_to_m: f32,
}

/// The throttle as the engine has answered it so far, from -1 to 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spool(pub f32);

impl Spool {
    #[inline]
    pub fn fields(&mut self, fields: &mut impl Fields) {
        fields.real(const { Field::real("power", "", 12, -1.0, 1.0).watched(7) }, &mut self.0);
    }
}

pub(crate) struct Propeller {
    /// One, or the right and the left.
    pub arms: Vec<Vec3>,
    pub direction: Vec3,
    pub radius: f32,
    watts: f32,
    pub aspiration: Aspiration,
    /// The disc's.
    area: f32,
    spool_time: f32,
}

impl Propeller {
    pub fn new(def: &PropellerDef, setup: &Setup) -> Checked<Self> {
        in_range("power_kw", def.power_kw, 0.0..=2.0 * setup.mass())?;
        in_range("diameter_m", def.diameter_m, 0.01..=10.0)?;
        in_range("efficiency", def.efficiency, 0.1..=1.0)?;
        in_range("trim_deg", def.trim_deg, -20.0..=20.0)?;
        in_range("spool_s", def.spool_s, 0.05..=20.0)?;
        let (arm, radius) = (setup.arm("at_m", def.at_m)?, def.diameter_m / 2.0);
        let (sine, cosine) = libm::sincosf(def.trim_deg.to_radians());
        Ok(Self {
            arms: [arm, arm.with_x(-arm.x)][..1 + usize::from(def.mirrored)].to_vec(),
            direction: Vec3::new(0.0, -sine, -cosine),
            radius,
            watts: 1e3 * def.power_kw * def.efficiency,
            aspiration: Aspiration::checked(def.full_power_to_m)?,
            area: PI * radius * radius,
            spool_time: def.spool_s,
        })
    }

    pub fn follow(&self, spool: &mut Spool, throttle: f32, seconds: f32) {
        spool.0 = move_towards(spool.0, throttle, seconds / self.spool_time);
    }

    /// The thrust of one, and the speed that it adds to the stream at the disc, by momentum theory.
    /// `speed` is its own forwards, `health` the share of its power that the engine has, and `density` the fluid's.
    pub fn thrust(&self, spool: Spool, health: f32, speed: f32, density: f32) -> (f32, f32) {
        let bulk = 2.0 * density * self.area;
        // Power goes with the square of the lever, so that thrust is about in proportion to it.
        let wanted = self.watts * health * spool.0 * spool.0 / bulk;
        if wanted <= 0.0 {
            return (0.0, 0.0);
        }
        let way = 1.0_f32.copysign(spool.0);
        let speed = (speed * way).at_least(0.0);
        // Newton's method from above, on wash * (speed + wash)² = wanted.
        let mut wash = libm::cbrtf(wanted).at_most(wanted / (speed * speed).at_least(1e-6));
        for _ in 0..4 {
            let through = speed + wash;
            wash -= (wash * through * through - wanted) / (through * (through + 2.0 * wash)).at_least(1e-9);
        }
        (way * bulk * wash * (speed + wash), way * wash)
    }
}
