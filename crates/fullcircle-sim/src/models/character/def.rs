//! A character as data.

use serde::{Deserialize, Serialize};

use crate::Layers;
use crate::check::{Checked, in_range};
use crate::model::PartDef;
use crate::numeric::float::Limit;
use crate::vehicle::DamageDef;

/// A character's settings. The default is an adult.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CharacterDef {
    /// Default 80.
    pub mass_kg: f32,
    /// Default 1.8.
    pub height_m: f32,
    /// Default 0.3.
    pub radius_m: f32,
    /// It takes any step this high, up or down. Default 0.35.
    pub step_m: f32,
    /// The steepest slope that it stands on. Default 45.
    pub slope_deg: f32,
    /// Default 2.
    pub walk_m_s: f32,
    /// Default 6.
    pub run_m_s: f32,
    /// Default 1.5.
    pub swim_m_s: f32,
    /// How high it jumps. Default 1.
    pub jump_m: f32,
    /// How hard it starts, stops and pushes. Default 20.
    pub acceleration_m_s2: f32,
    /// Whether it takes the buttons `crouch` and `climb`. Without them, its parts and the game have two more. Default false.
    pub agile: bool,
    /// How tall it is when it crouches: at least `step_m` and two radii. Left out, it is two thirds of its height.
    pub crouch_height_m: Option<f32>,
    /// It is never faster than a walk. Default 1.
    pub crouch_m_s: f32,
    /// The highest ledge that it mantles on to, from its feet. With 0 it does not. Default 1.6.
    pub climb_m: f32,
    /// Up a ladder or on to a ledge. Default 1.5.
    pub climb_m_s: f32,
    /// What it collides with.
    pub layers: Layers,
    /// How easily it is hurt. By default a car at 20 m/s kills it. A dead character is a wreck.
    pub damage: Option<DamageDef>,
    /// Up to 16 custom models that it carries. A `turret` that turns very fast is a gun.
    pub parts: Vec<PartDef>,
}

impl Default for CharacterDef {
    fn default() -> Self {
        Self {
            mass_kg: 80.0,
            height_m: 1.8,
            radius_m: 0.3,
            step_m: 0.35,
            slope_deg: 45.0,
            walk_m_s: 2.0,
            run_m_s: 6.0,
            swim_m_s: 1.5,
            jump_m: 1.0,
            acceleration_m_s2: 20.0,
            agile: false,
            crouch_height_m: None,
            crouch_m_s: 1.0,
            climb_m: 1.6,
            climb_m_s: 1.5,
            layers: Layers::default(),
            damage: Some(DamageDef::new(6.5, 13.0)),
            parts: Vec::new(),
        }
    }
}

impl CharacterDef {
    /// How tall it is when it crouches, in metres.
    pub fn crouched_height(&self) -> f32 {
        self.crouch_height_m.unwrap_or((self.height_m * 2.0 / 3.0).at_least(self.lowest_crouch()))
    }

    fn lowest_crouch(&self) -> f32 {
        (self.step_m + 2.0 * self.radius_m).at_most(self.height_m)
    }

    pub(crate) fn check(&self) -> Checked {
        in_range("mass_kg", self.mass_kg, 1.0..=50_000.0)?;
        in_range("height_m", self.height_m, 0.3..=20.0)?;
        in_range("radius_m", self.radius_m, 0.05..=self.height_m / 3.0)?;
        in_range("step_m", self.step_m, self.radius_m / 2.0..=self.height_m / 3.0)?;
        in_range("slope_deg", self.slope_deg, 5.0..=60.0)?;
        in_range("walk_m_s", self.walk_m_s, 0.1..=30.0)?;
        in_range("run_m_s", self.run_m_s, self.walk_m_s..=30.0)?;
        in_range("swim_m_s", self.swim_m_s, 0.0..=30.0)?;
        in_range("jump_m", self.jump_m, 0.0..=20.0)?;
        in_range("crouch_height_m", self.crouched_height(), self.lowest_crouch() - 1e-4..=self.height_m)?;
        in_range("crouch_m_s", self.crouch_m_s, 0.0..=30.0)?;
        in_range("climb_m", self.climb_m, 0.0..=20.0)?;
        in_range("climb_m_s", self.climb_m_s, 0.1..=5.0)?;
        in_range("acceleration_m_s2", self.acceleration_m_s2, 1.0..=200.0)
    }
}
