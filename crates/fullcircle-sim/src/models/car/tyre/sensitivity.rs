//! How load and camber change the simple tyre.

use serde::{Deserialize, Serialize};

use super::TyreDef;
use super::tread::Pair;
use crate::check::{Checked, in_range};
use crate::numeric::lanes::{Lanes, larger, smaller, splat};

/// The wrong camber costs at most this many times what the best one gains.
const WORST_CAMBER: f32 = 3.0;

/// A tyre that corners best when it leans into the turn, which is why racing cars have negative camber.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CamberGripDef {
    /// The lean on the ground, into the turn, at which it grips best.
    pub best_deg: f32,
    /// The share that it then gains across the wheel. It loses half as much along it.
    pub gain: f32,
}

impl CamberGripDef {
    pub(super) fn check(self) -> Checked {
        in_range("best_deg", self.best_deg, 0.5..=60.0)?;
        in_range("gain", self.gain, 0.0..=0.2)
    }
}

/// Of four tyres. A lane of zeros changes nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Sensitivity {
    load: Lanes,
    camber_stiffness: Lanes,
    camber_gain: Lanes,
    per_best_camber: Lanes,
}

impl Sensitivity {
    pub fn fit(&mut self, lane: usize, def: &TyreDef) {
        self.load.as_mut_array()[lane] = def.load_sensitivity;
        self.camber_stiffness.as_mut_array()[lane] = def.camber_stiffness;
        if let Some(CamberGripDef { best_deg, gain }) = def.camber_grip {
            self.camber_gain.as_mut_array()[lane] = gain;
            self.per_best_camber.as_mut_array()[lane] = 1.0 / libm::sinf(best_deg.to_radians());
        }
    }

    /// Over the load. It stretches the tread as a slip angle does, so the two share the tyre's grip.
    #[inline]
    pub fn camber_thrust(&self, camber: Lanes) -> Lanes {
        self.camber_stiffness * camber
    }

    /// `across` is the tread's stretch to the right, which says where the turn is.
    #[inline]
    pub fn grip(&self, grip: Pair, rated_loads: Lanes, camber: Lanes, across: Lanes) -> Pair {
        let (one, worst) = (Lanes::ONE, splat(WORST_CAMBER));
        let lean = camber * self.per_best_camber;
        let inwards = lean * smaller(larger(across, -one), one);
        let gains =
            [splat(-0.5) * smaller(lean * lean, worst), larger(inwards * (splat(2.0) - inwards), -worst)];
        let left = left_by_load(self.load, rated_loads);
        [0, 1].map(|way| grip[way] * left * (one + self.camber_gain * gains[way]))
    }
}

/// The share of its grip that a tyre has. It stops falling where more load would give less force.
#[inline]
pub(super) fn left_by_load(sensitivity: Lanes, rated_loads: Lanes) -> Lanes {
    let unloaded = Lanes::ONE + sensitivity;
    larger(unloaded - sensitivity * rated_loads, unloaded * splat(0.5))
}
