//! How torque is shared between two outputs.

use serde::{Deserialize, Serialize};

use crate::check::{Checked, Under, in_range};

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
}

impl Differential {
    pub(super) fn check(&self) -> Checked {
        let Self::LimitedSlip { preload_nm, lock } = *self else { return Ok(()) };
        in_range("preload_nm", preload_nm, 0.0..=1e6)
            .and(in_range("lock", lock, 0.0..=1.0))
            .under("limited_slip")
    }

    /// The most torque that it moves from the faster output to the slower.
    #[inline]
    pub(super) fn capacity(&self, torque_in: f32) -> f32 {
        match *self {
            Self::Open => 0.0,
            Self::LimitedSlip { preload_nm, lock } => 0.5 * (preload_nm + lock * torque_in.abs()),
        }
    }
}
