//! A character as data, and its body.

use parry3d::math::Pose;
use parry3d::shape::SharedShape;
use serde::{Deserialize, Serialize};

use crate::chassis::{Chassis, Nature, Probe};
use crate::check::{Checked, in_range};
use crate::float::Limit;
use crate::model::PartDef;
use crate::shape::Collider;
use crate::vehicle::DamageDef;
use crate::{Layers, Locks, Vec3};

/// The outer legs stand at this share of the radius.
const STANCE: f32 = 0.7;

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
            layers: Layers::default(),
            damage: Some(DamageDef::new(6.5, 13.0)),
            parts: Vec::new(),
        }
    }
}

impl CharacterDef {
    fn check(&self) -> Checked {
        in_range("mass_kg", self.mass_kg, 1.0..=50_000.0)?;
        in_range("height_m", self.height_m, 0.3..=20.0)?;
        in_range("radius_m", self.radius_m, 0.05..=self.height_m / 3.0)?;
        in_range("step_m", self.step_m, self.radius_m / 2.0..=self.height_m / 3.0)?;
        in_range("slope_deg", self.slope_deg, 5.0..=60.0)?;
        in_range("walk_m_s", self.walk_m_s, 0.1..=30.0)?;
        in_range("run_m_s", self.run_m_s, self.walk_m_s..=30.0)?;
        in_range("swim_m_s", self.swim_m_s, 0.0..=30.0)?;
        in_range("jump_m", self.jump_m, 0.0..=20.0)?;
        in_range("acceleration_m_s2", self.acceleration_m_s2, 1.0..=200.0)
    }

    /// A smooth capsule that floats a step above the feet, on five rays.
    pub(super) fn chassis(&self) -> Checked<Chassis> {
        self.check()?;
        let (radius, hip) = (self.radius_m, self.step_m + self.radius_m / 2.0);
        let capsule = |bottom: f32| {
            Collider::new(
                SharedShape::capsule_y(((self.height_m - bottom) / 2.0 - radius).at_least(1e-3), radius),
                Pose::from_translation(Vec3::Y * ((self.height_m + bottom) / 2.0)),
            )
        };
        let leg = |way: Vec3| Probe {
            origin: (way * STANCE * radius).with_y(hip),
            length: hip + 2.0 * self.step_m + 0.05,
        };
        let mut chassis = Chassis {
            silhouette: Some(capsule(0.0)),
            probes: [Vec3::ZERO, Vec3::NEG_Z, Vec3::Z, Vec3::NEG_X, Vec3::X].map(leg).into(),
            layers: self.layers,
            locks: Locks { about: [true; 3], ..Locks::default() },
            ..Chassis::plain(Nature::Character, self.mass_kg, vec![capsule(self.step_m)])
        };
        chassis.fittings.seats.push(Vec3::Y * (self.height_m / 2.0));
        Ok(chassis)
    }
}
