//! Tyres: their settings, and the three sorts that there are.

mod coefficients;
mod curves;
mod formula;
mod rig;
mod sensitivity;
mod tread;
mod wear;

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use coefficients::MagicFormula;
use formula::Formula;
pub use rig::TyreRig;
pub use sensitivity::CamberGripDef;
pub(super) use tread::{PEAK_STRETCH, Patch, STABLE_SHARE, Traction, TyreState, Tyres, TyresTick};
pub use wear::WearDef;

use crate::check::{Checked, Under, all_in_range, in_range, require};
use crate::model::{Settings, Tyre};
use crate::numeric::float::{Limit, mix};
use crate::numeric::lanes::splat;

const GRIP: RangeInclusive<f32> = 0.1..=4.0;
const STIFFNESS: RangeInclusive<f32> = 1.0..=100.0;
/// What a road tyre has, for the keys that are left out: metres, a share of the radius, and a share of the grip.
const USUAL_RELAXATION: f32 = 0.2;
const USUAL_TRAIL: f32 = 0.1;
const USUAL_WET_GRIP: f32 = 0.7;

/// A wheel and its tyre. That is the simple tyre, unless it has a `formula` or a `behaviour`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TyreDef {
    /// From the hub to the road.
    pub radius_m: f32,
    /// Across the tyre, whose profile is a half circle. The default is 0.6 times the radius.
    #[serde(default)]
    pub width_m: Option<f32>,
    /// Of the wheel and all that turns with it.
    pub inertia_kg_m2: f32,
    /// Peak force over load on dry asphalt: along the wheel, then across it.
    pub grip: [f32; 2],
    /// Force over load for each unit of small slip: along the wheel, then across it (per radian).
    pub stiffness: [f32; 2],
    /// The share of the peak that is left in a full slide. The simple tyre needs it.
    #[serde(default)]
    pub sliding_grip: f32,
    /// As a share of the load.
    pub rolling_resistance: f32,
    /// The share by which grip and stiffness fall for each rated load more that it carries. Road tyres have 0.1 to 0.2.
    #[serde(default)]
    pub load_sensitivity: f32,
    /// The load at which it has its `grip` and `stiffness`. Left out, it is what the wheel carries at rest.
    #[serde(default)]
    pub rated_load_n: Option<f32>,
    /// Camber thrust: side force over load for each radian of lean, towards the lean. It is usually about 1.
    #[serde(default)]
    pub camber_stiffness: f32,
    /// How leaning into a turn adds grip.
    #[serde(default)]
    pub camber_grip: Option<CamberGripDef>,
    /// The pneumatic trail: how far behind the wheel's middle a small side force acts. Left out, it is a tenth of
    /// the radius, and the aligning torque is felt in the steering but does not turn the vehicle.
    #[serde(default)]
    pub trail_m: Option<f32>,
    /// How far it rolls while its force builds: along the wheel, then across it. Left out, it is 0.2, or twice the
    /// radius if that is less.
    #[serde(default)]
    pub relaxation_m: Option<[f32; 2]>,
    /// The share of its grip that is left on soaked ground. Left out, it is 0.7.
    #[serde(default)]
    pub wet_grip: Option<f32>,
    /// How it wears. Without this it never does.
    #[serde(default)]
    pub wear: Option<WearDef>,
    /// The Magic Formula, as a `.tir` file gives it. It is scaled to have this tyre's `grip` and `stiffness` at its
    /// nominal load.
    #[serde(default)]
    pub formula: Option<MagicFormula>,
    /// The name of a tyre of the game's own.
    #[serde(default)]
    pub behaviour: Option<String>,
    /// Whatever that tyre takes.
    #[serde(default)]
    pub settings: Settings,
    /// How stiff it is under its load. With this the wheel has a mass of its own: see `suspension.unsprung_kg`.
    #[serde(default)]
    pub spring_n_m: Option<f32>,
    /// The damping that goes with that. Without this it is 0.0005 s times the stiffness.
    #[serde(default)]
    pub damper_n_s_m: Option<f32>,
}

impl TyreDef {
    /// In metres.
    pub fn width(&self) -> f32 {
        self.width_m.unwrap_or(0.6 * self.radius_m)
    }

    /// The keys that shape the simple tyre's curves. A tyre with a `formula` or a `behaviour` has none of them.
    pub const SIMPLE_KEYS: [&str; 6] =
        ["sliding_grip", "load_sensitivity", "rated_load_n", "camber_stiffness", "camber_grip", "trail_m"];

    /// Peak force over load, along the wheel and across it, at a load and for a wheel that carries `standing_load`
    /// at rest, in newtons. The tyre is new and upright, on dry asphalt. For a game's own it is only `grip`.
    pub fn grip_at(&self, load: f32, standing_load: f32) -> [f32; 2] {
        if let Some(formula) = &self.formula {
            let formula = Formula::new(formula, self.radius_m);
            return [0, 1].map(|way| self.grip[way] * formula.grip_at(load)[way] / formula.grip[way]);
        }
        let rated_loads = load / self.rated_load_n.unwrap_or(standing_load);
        let left = sensitivity::left_by_load(splat(self.load_sensitivity), splat(rated_loads));
        self.grip.map(|grip| grip * left.as_array()[0])
    }

    /// The share of its grip that is left at a wetness and a wear, each from 0 to 1.
    pub fn grip_left(&self, wetness: f32, wear: f32) -> f32 {
        mix(1.0, self.wet_grip.unwrap_or(USUAL_WET_GRIP), wetness)
            * self.wear.map_or(1.0, |def| def.grip_left(wear))
    }

    pub(super) fn relaxation(&self) -> [f32; 2] {
        self.relaxation_m.unwrap_or([USUAL_RELAXATION.at_most(2.0 * self.radius_m); 2])
    }

    fn trail(&self) -> f32 {
        self.trail_m.unwrap_or(USUAL_TRAIL * self.radius_m)
    }

    /// Its curves, unless it is the simple tyre. `custom` builds one of the game's own.
    pub(super) fn curve(
        &self,
        custom: impl FnOnce(&str, &Settings) -> Checked<Arc<dyn Tyre>>,
    ) -> Checked<Option<Arc<dyn Tyre>>> {
        match &self.formula {
            Some(formula) => Ok(Some(Arc::new(Formula::new(formula, self.radius_m)))),
            None => self.behaviour.as_ref().map(|name| custom(name, &self.settings)).transpose(),
        }
    }

    pub(super) fn check(&self, mass_per_wheel: f32) -> Checked {
        in_range("radius_m", self.radius_m, 0.01..=3.0)?;
        in_range("width_m", self.width(), self.radius_m / 100.0..=2.0 * self.radius_m)?;
        let as_mass = mass_per_wheel * self.radius_m * self.radius_m;
        in_range("inertia_kg_m2", self.inertia_kg_m2, as_mass / 500.0..=as_mass)?;
        self.formula.as_ref().map_or(Ok(()), MagicFormula::check).under("formula")?;
        all_in_range("grip", &self.grip, GRIP)?;
        all_in_range("stiffness", &self.stiffness, STIFFNESS)?;
        match (&self.formula, &self.behaviour) {
            (None, None) => self.check_simple()?,
            (Some(_), Some(_)) => require(false, "behaviour", "give either this or a Magic Formula")?,
            _ => self.check_not_simple()?,
        }
        let is_used = self.behaviour.is_some() || self.settings == Settings::default();
        require(is_used, "settings", "only a tyre with a `behaviour` has them")?;
        all_in_range("relaxation_m", &self.relaxation(), 0.01..=3.0)?;
        self.wet_grip.map_or(Ok(()), |share| in_range("wet_grip", share, 0.05..=1.5))?;
        self.wear.map_or(Ok(()), WearDef::check).under("wear")?;
        in_range("rolling_resistance", self.rolling_resistance, 0.0..=0.5)
    }

    fn check_simple(&self) -> Checked {
        in_range("sliding_grip", self.sliding_grip, 0.3..=1.0)?;
        in_range("load_sensitivity", self.load_sensitivity, 0.0..=0.5)?;
        self.rated_load_n.map_or(Ok(()), |load| in_range("rated_load_n", load, 0.1..=1e7))?;
        in_range("camber_stiffness", self.camber_stiffness, 0.0..=3.0)?;
        self.camber_grip.map_or(Ok(()), CamberGripDef::check).under("camber_grip")?;
        in_range("trail_m", self.trail(), 0.0..=self.radius_m)
    }

    fn check_not_simple(&self) -> Checked {
        let given = [
            self.sliding_grip != 0.0,
            self.load_sensitivity != 0.0,
            self.rated_load_n.is_some(),
            self.camber_stiffness != 0.0,
            self.camber_grip.is_some(),
            self.trail_m.is_some(),
        ];
        let problem = "only the simple tyre has this, and this one has curves of its own; leave it out";
        Self::SIMPLE_KEYS
            .into_iter()
            .zip(given)
            .try_for_each(|(key, is_given)| require(!is_given, key, problem))
    }
}
