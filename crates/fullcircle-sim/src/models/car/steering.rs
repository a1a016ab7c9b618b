//! From the driver's stick to the angle of each road wheel.

use serde::{Deserialize, Serialize};

use crate::GRAVITY;
use crate::check::{Checked, in_range};
use crate::numeric::float::{Limit, move_towards};
use crate::numeric::lanes::{Lanes, larger, splat};

/// A steering system's settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SteeringDef {
    /// The road wheels' angle at full lock.
    pub lock_deg: f32,
    /// How fast the road wheels can turn.
    pub rate_deg_s: f32,
    /// From 0, where both wheels turn alike, to 1, where both point around one centre. Left out, it is 0.
    #[serde(default)]
    pub ackermann: f32,
    /// With this, the lock shrinks with speed so that full input asks for about this much cornering,
    /// which suits a stick or keys. Leave it out for a steering wheel.
    #[serde(default)]
    pub full_input_g: Option<f32>,
    /// Whether it takes the axis `steer_fine`, which makes steering 16 bits, for a racing wheel.
    #[serde(default)]
    pub fine: bool,
    /// Degrees of the driver's wheel for each of the road wheels. It scales the steering torque. Without it, 15.
    #[serde(default)]
    pub ratio: Option<f32>,
}

pub(super) const MOST_LOCK_DEG: f32 = 70.0;
/// Left at any speed, to make up for the tyres' slip and to catch a slide with. In radians.
const SLIP_ALLOWANCE: f32 = 0.035;

impl SteeringDef {
    /// Its `ratio`, or the usual one.
    pub fn wheel_ratio(&self) -> f32 {
        self.ratio.unwrap_or(15.0)
    }

    pub(super) fn check(&self) -> Checked {
        in_range("lock_deg", self.lock_deg, 0.0..=MOST_LOCK_DEG)?;
        in_range("rate_deg_s", self.rate_deg_s, 5.0..=10_000.0)?;
        in_range("ackermann", self.ackermann, 0.0..=1.0)?;
        in_range("ratio", self.wheel_ratio(), 0.5..=40.0)?;
        self.full_input_g.map_or(Ok(()), |g| in_range("full_input_g", g, 0.1..=10.0))
    }

    pub(super) fn lock_at(&self, speed: f32, wheelbase: f32) -> f32 {
        let lock = self.lock_deg.to_radians();
        let for_cornering = |g: f32| g * GRAVITY * wheelbase / (speed * speed).at_least(1.0) + SLIP_ALLOWANCE;
        self.full_input_g.map_or(lock, |g| lock.at_most(for_cornering(g)))
    }

    pub(super) fn follow(&self, angle: f32, target: f32, seconds: f32) -> f32 {
        move_towards(angle, target, self.rate_deg_s.to_radians() * seconds)
    }

    /// One wheel's angle, given its axle's, both in radians to the right. `offset` is how far right of the middle the
    /// wheel is, in wheelbases.
    pub fn wheel_angle(&self, axle_angle: f32, offset: f32) -> f32 {
        let [sine, cosine] = self.wheel_directions(splat(libm::tanf(axle_angle)), splat(offset));
        libm::atan2f(sine.as_array()[0], cosine.as_array()[0])
    }

    /// The sines and cosines of four wheels' angles, given the tangents of their axles'. `offset` is how far
    /// right of the middle each wheel is, in wheelbases.
    #[inline]
    pub(super) fn wheel_directions(&self, tangent: Lanes, offset: Lanes) -> [Lanes; 2] {
        let run = larger(Lanes::ONE - splat(self.ackermann) * offset * tangent, splat(0.1));
        let (length, is_straight) = ((tangent * tangent + run * run).sqrt(), tangent.simd_eq(Lanes::ZERO));
        [is_straight.select(Lanes::ZERO, tangent / length), is_straight.select(Lanes::ONE, run / length)]
    }
}
