//! An axle's settings, and where its wheels are.

use serde::{Deserialize, Serialize};

use super::{AlignmentDef, Differential, SuspensionDef, TyreDef};
use crate::check::{Checked, Under, in_range, require};

/// A left and a right wheel, or a single one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AxleDef {
    /// How far it is ahead of the centre of mass. Behind is negative.
    pub ahead_m: f32,
    /// How far its tyres hang above the ground at rest. Raised, they carry nothing until they meet something.
    #[serde(default)]
    pub lift_m: f32,
    /// Between the middles of its tyres.
    #[serde(default)]
    pub track_m: f32,
    /// It has one wheel, and no track.
    #[serde(default)]
    pub single: bool,
    /// How far a single wheel is right of the middle. Left is negative.
    #[serde(default)]
    pub right_m: f32,
    /// Its share of the steering angle: 1 for a front axle, negative to steer against it.
    #[serde(default)]
    pub steer: f32,
    /// Its share of the drive, weighed against the other axles'.
    #[serde(default)]
    pub drive: f32,
    /// Between its two wheels.
    #[serde(default)]
    pub differential: Differential,
    /// At each wheel, with the pedal down.
    pub brake_nm: f32,
    /// At each wheel, with the handbrake on.
    #[serde(default)]
    pub handbrake_nm: f32,
    /// Of each wheel.
    pub suspension: SuspensionDef,
    /// Of each wheel.
    pub tyre: TyreDef,
    /// Its wheels' camber, toe and steering axes.
    #[serde(default)]
    pub alignment: AlignmentDef,
}

/// Where one wheel is. A vehicle's wheels are numbered from front to back, and left before right.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelPlace {
    /// The number of its axle.
    pub axle: usize,
    /// How far it is right of the middle, in metres.
    pub right_m: f32,
    /// Its SIMD lane, counted through all groups. Every axle has two, so that its wheels are always neighbours.
    pub(super) slot: usize,
}

impl WheelPlace {
    /// Every wheel of these axles, in order.
    pub fn all(axles: &[AxleDef]) -> Vec<Self> {
        let mut places = Vec::new();
        for (axle, def) in axles.iter().enumerate() {
            let place = |side| Self { axle, right_m: def.wheel_offset(side), slot: 2 * axle + side };
            places.extend((0..def.wheel_count()).map(place));
        }
        places
    }
}

impl AxleDef {
    /// 1 or 2.
    pub fn wheel_count(&self) -> usize {
        if self.single { 1 } else { 2 }
    }

    /// How far right of the middle a wheel is, in metres. Of a pair, the one with an even number is on the left.
    pub fn wheel_offset(&self, wheel: usize) -> f32 {
        self.right_m + self.track_m * if wheel.is_multiple_of(2) { -0.5 } else { 0.5 }
    }

    /// How far its wheels can drop, in metres. A raised wheel already hangs as low as it can.
    pub fn droop(&self) -> f32 {
        if self.lift_m > 0.0 { 0.0 } else { self.suspension.droop_m }
    }

    pub(super) fn check(&self, mass_per_wheel: f32) -> Checked {
        in_range("ahead_m", self.ahead_m, -30.0..=30.0)?;
        in_range("lift_m", self.lift_m, 0.0..=3.0)?;
        if self.single {
            require(self.track_m == 0.0, "track_m", "a single wheel has none; place it with right_m")?;
            require(self.differential == Differential::Open, "differential", "a single wheel has none")?;
            require(
                self.suspension.anti_roll_n_m == 0.0,
                "suspension.anti_roll_n_m",
                "a single wheel has none",
            )?;
            in_range("right_m", self.right_m, -5.0..=5.0)?;
        } else {
            require(self.right_m == 0.0, "right_m", "only a single wheel can be off the middle")?;
            in_range("track_m", self.track_m, 0.02..=10.0)?;
        }
        in_range("steer", self.steer, -1.0..=1.0)?;
        in_range("drive", self.drive, 0.0..=100.0)?;
        in_range("brake_nm", self.brake_nm, 0.0..=1e6)?;
        in_range("handbrake_nm", self.handbrake_nm, 0.0..=1e6)?;
        self.differential.check().under("differential")?;
        self.suspension.check(mass_per_wheel).under("suspension")?;
        self.tyre.check(mass_per_wheel).under("tyre")?;
        self.alignment.check(self).under("alignment")
    }
}

pub(super) fn wheelbase(axles: &[AxleDef]) -> f32 {
    axles.first().zip(axles.last()).map_or(0.0, |(front, back)| front.ahead_m - back.ahead_m)
}
