//! How torque is shared between two outputs.

use serde::{Deserialize, Serialize};

use super::RPM;
use crate::check::{Checked, Under, in_range};
use crate::numeric::float::Limit;

/// A differential.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Differential {
    /// Both outputs get their share of the torque, so the one with less grip spins.
    #[default]
    Open,
    /// Friction resists the outputs turning at different speeds.
    LimitedSlip {
        /// The difference in torque that it holds with no drive.
        preload_nm: f32,
        /// The further difference that it holds, as a share of the torque going in.
        lock: f32,
    },
    /// Both outputs turn as one, as on a kart's axle.
    Locked,
    /// A fluid resists the outputs turning at different speeds, the more so the faster.
    Viscous {
        /// The difference in torque for each rpm of difference in speed.
        nm_per_rpm: f32,
    },
}

impl Differential {
    pub(super) fn check(&self) -> Checked {
        match *self {
            Self::Open | Self::Locked => Ok(()),
            Self::LimitedSlip { preload_nm, lock } => in_range("preload_nm", preload_nm, 0.0..=1e6)
                .and(in_range("lock", lock, 0.0..=1.0))
                .under("limited_slip"),
            Self::Viscous { nm_per_rpm } => in_range("viscous.nm_per_rpm", nm_per_rpm, 0.0..=1e5),
        }
    }

    /// The impulse that it moves between its outputs in a substep, given the one that would lock them together and
    /// the inverse inertia of their difference.
    #[inline]
    pub(super) fn impulse(&self, locking: f32, inverse_inertia: f32, torque_in: f32, seconds: f32) -> f32 {
        match *self {
            Self::Open => 0.0,
            Self::LimitedSlip { preload_nm, lock } => {
                let most = 0.5 * (preload_nm + lock * torque_in.abs()) * seconds;
                locking.within(-most, most)
            }
            Self::Locked => locking,
            Self::Viscous { nm_per_rpm } => {
                // Implicit, so that the thickest fluid only locks it.
                let thickness = 0.5 * nm_per_rpm / RPM * seconds * inverse_inertia;
                locking * thickness / (1.0 + thickness)
            }
        }
    }
}
