//! A suspension's settings, and their ranges.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::check::{Checked, Under, in_range, require};

/// The stiffest spring and the hardest damper, for each kilogram that a wheel carries.
pub(super) const MAX_SPRING: f32 = 10_000.0;
pub(super) const MAX_DAMPER: f32 = 100.0;

/// The suspension of each wheel of an axle. Springs are preloaded so that the car stands at its height.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SuspensionDef {
    /// At the wheel. It is 0 where `frequency_hz` gives the spring.
    #[serde(default)]
    pub spring_n_m: f32,
    /// In place of `spring_n_m`: how fast the mass that the spring carries would bounce on it.
    #[serde(default)]
    pub frequency_hz: Option<f32>,
    /// At the wheel. It is 0 where `damping_ratio` gives the damper.
    #[serde(default)]
    pub damper_n_s_m: f32,
    /// In place of `damper_n_s_m`: the damping, as a share of what just stops a bounce from overshooting.
    #[serde(default)]
    pub damping_ratio: Option<f32>,
    /// The damper while the wheel drops. Without this it is the same both ways.
    #[serde(default)]
    pub rebound_n_s_m: Option<f32>,
    /// In place of `rebound_n_s_m`, as a damping ratio.
    #[serde(default)]
    pub rebound_damping_ratio: Option<f32>,
    /// Makes the damper softer over sharp bumps than it is against the body's own movements.
    #[serde(default)]
    pub fast_damping: Option<FastDampingDef>,
    /// The force at each wheel for each metre by which the two wheels' travel differs.
    #[serde(default)]
    pub anti_roll_n_m: f32,
    /// How far the wheel can rise from where it stands. If this and `droop_m` are both 0 there is no suspension, and
    /// the spring and damper are the give of the tyre and the frame.
    pub bump_m: f32,
    /// How far it can drop.
    pub droop_m: f32,
    /// Cushions the last part of `bump_m`.
    #[serde(default)]
    pub bump_stop: Option<StopDef>,
    /// Cushions the last part of `droop_m`.
    #[serde(default)]
    pub droop_stop: Option<StopDef>,
    /// The part of the vehicle's mass that moves up and down with each wheel. With this the tyre is a spring too.
    #[serde(default)]
    pub unsprung_kg: Option<f32>,
    /// The height above the ground at which the links pass cornering forces to the body.
    #[serde(default)]
    pub roll_centre_m: f32,
    /// The share of this axle's change of load in braking that its links carry, and not its springs.
    #[serde(default)]
    pub anti_dive: f32,
    /// The same in accelerating.
    #[serde(default)]
    pub anti_squat: f32,
    /// Joins the two wheels by a beam.
    #[serde(default)]
    pub solid: Option<SolidAxleDef>,
}

/// Where a damper's force starts to grow more slowly with its speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FastDampingDef {
    /// The wheel's speed, up or down.
    pub above_m_s: f32,
    /// The share of the damper's rate that is left above that speed.
    pub share: f32,
}

/// A progressive stop, whose force grows with the square of how far it is squashed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct StopDef {
    /// How far before the end of its travel the wheel meets it.
    pub length_m: f32,
    /// Its force at the end of the travel.
    pub force_n: f32,
}

/// A beam that holds both wheels square to the line between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SolidAxleDef {
    /// Between its springs, which have the dampers beside them. The closer they are, the less they resist roll.
    pub spring_track_m: f32,
}

impl SuspensionDef {
    /// The spring's rate in newtons a metre, however it was given, if it carries so many kilograms.
    pub fn spring(&self, sprung_kg: f32) -> f32 {
        self.frequency_hz.map_or(self.spring_n_m, |hertz| sprung_kg * (TAU * hertz) * (TAU * hertz))
    }

    /// The damper's rates in newton-seconds a metre, in bump and then in rebound, however they were given.
    pub fn damper(&self, sprung_kg: f32) -> [f32; 2] {
        let of_ratio = |ratio: f32| 2.0 * ratio * (self.spring(sprung_kg) * sprung_kg).sqrt();
        let bump = self.damping_ratio.map_or(self.damper_n_s_m, of_ratio);
        [bump, self.rebound_damping_ratio.map(of_ratio).or(self.rebound_n_s_m).unwrap_or(bump)]
    }

    /// Whether it has no travel, as on a kart.
    pub fn is_rigid(&self) -> bool {
        self.bump_m == 0.0 && self.droop_m == 0.0
    }

    pub(in crate::models::car) fn check(&self, mass_per_wheel: f32) -> Checked {
        let most = |per_kilogram: f32| (per_kilogram * mass_per_wheel).round();
        let instead = |key: &str, value: Option<f32>, [low, high]: [f32; 2], rival: &str, is_given: bool| {
            let Some(value) = value else { return Ok(()) };
            require(!is_given, key, format_args!("give this or {rival}, and not both"))?;
            in_range(key, value, low..=high)
        };
        instead("frequency_hz", self.frequency_hz, [0.3, 15.0], "spring_n_m", self.spring_n_m != 0.0)?;
        if self.frequency_hz.is_none() {
            in_range("spring_n_m", self.spring_n_m, 1.0..=most(MAX_SPRING))?;
        }
        in_range("damper_n_s_m", self.damper_n_s_m, 0.0..=most(MAX_DAMPER))?;
        instead("damping_ratio", self.damping_ratio, [0.0, 3.0], "damper_n_s_m", self.damper_n_s_m != 0.0)?;
        let (rebound, ratio) = (self.rebound_n_s_m, self.rebound_damping_ratio);
        in_range("rebound_n_s_m", rebound.unwrap_or(0.0), 0.0..=most(MAX_DAMPER))?;
        instead("rebound_damping_ratio", ratio, [0.0, 3.0], "rebound_n_s_m", rebound.is_some())?;
        if let Some(fast) = self.fast_damping {
            in_range("fast_damping.above_m_s", fast.above_m_s, 0.01..=10.0)?;
            in_range("fast_damping.share", fast.share, 0.0..=1.0)?;
        }
        in_range("anti_roll_n_m", self.anti_roll_n_m, 0.0..=most(MAX_SPRING / 2.0))?;
        in_range("bump_m", self.bump_m, 0.0..=2.0)?;
        in_range("droop_m", self.droop_m, 0.0..=2.0)?;
        for (key, stop, travel) in
            [("bump_stop", self.bump_stop, self.bump_m), ("droop_stop", self.droop_stop, self.droop_m)]
        {
            let Some(stop) = stop else { continue };
            require(travel >= 0.001, key, "a stop needs 0.001 m of travel or more")?;
            in_range("length_m", stop.length_m, 0.001..=travel).under(key)?;
            in_range("force_n", stop.force_n, 0.0..=most(MAX_SPRING * stop.length_m)).under(key)?;
        }
        Ok(())
    }
}
