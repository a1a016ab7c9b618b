//! Turning the car while it flies.

use serde::{Deserialize, Serialize};

use super::{CarControls, Turning, to_upright};
use crate::check::{Checked, in_range};
use crate::{Quat, Vec3};

/// The spin follows the sticks within about this many seconds.
const RESPONSE: f32 = 0.08;
/// Levelling closes the gap this many times over in its time, which leaves 5% of it.
const LEVELLING: f32 = 3.0;

/// How fast full input turns the car while it touches nothing. With no input it stops turning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AirControlDef {
    /// By the control `pitch`.
    pub pitch_deg_s: f32,
    /// By steering.
    pub yaw_deg_s: f32,
    /// By steering while the handbrake is held.
    pub roll_deg_s: f32,
    /// With this, it comes level in about this time while the driver neither pitches nor rolls it.
    #[serde(default)]
    pub level_s: Option<f32>,
}

impl AirControlDef {
    pub(super) fn check(&self) -> Checked {
        in_range("pitch_deg_s", self.pitch_deg_s, 0.0..=1080.0)?;
        in_range("yaw_deg_s", self.yaw_deg_s, 0.0..=1080.0)?;
        in_range("roll_deg_s", self.roll_deg_s, 0.0..=1080.0)?;
        self.level_s.map_or(Ok(()), |seconds| in_range("level_s", seconds, 0.5..=20.0))
    }

    pub(super) fn turning(&self, controls: &CarControls, rotation: Quat) -> Turning {
        let (yaw, roll) =
            if controls.handbrake > 0.5 { (0.0, controls.steer) } else { (controls.steer, 0.0) };
        let asked =
            Vec3::new(controls.pitch * self.pitch_deg_s, -yaw * self.yaw_deg_s, -roll * self.roll_deg_s);
        let mut spin = asked.map(f32::to_radians);
        if let Some(seconds) = self.level_s.filter(|_| asked.x == 0.0 && asked.z == 0.0) {
            spin += to_upright(rotation.inverse() * Vec3::Y) * (LEVELLING / seconds);
        }
        Turning { spin, rate: 1.0 / RESPONSE }
    }
}
