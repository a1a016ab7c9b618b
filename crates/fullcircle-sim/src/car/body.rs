//! The rigid part of a car.

use parry3d::math::Mat3;
use serde::{Deserialize, Serialize};

use crate::check::{Checked, in_range};
use crate::model::{Chassis, Probe};
use crate::shape::Collider;
use crate::{Layers, Locks, PlacedShape, Vec3};

const AIR_DENSITY: f32 = 1.225;

/// Mass, shape and drag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BodyDef {
    /// The whole vehicle, wheels included.
    pub mass_kg: f32,
    /// Above the ground, at rest.
    pub centre_of_mass_height_m: f32,
    /// Left out, it is that of a uniform box around the shapes.
    #[serde(default)]
    pub inertia_kg_m2: Option<InertiaDef>,
    /// Frontal area times the drag coefficient.
    pub drag_area_m2: f32,
    /// Of the bodywork on asphalt.
    pub friction: f32,
    /// The share of an impact's speed that comes back.
    pub restitution: f32,
    /// What it collides with.
    #[serde(default)]
    pub layers: Layers,
    /// What collides, placed from the point on the ground below the centre of mass.
    pub shapes: Vec<PlacedShape>,
}

/// Moments of inertia about the centre of mass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InertiaDef {
    /// About the long axis.
    pub roll: f32,
    /// About the axis across.
    pub pitch: f32,
    /// About the upright axis.
    pub yaw: f32,
}

impl BodyDef {
    pub(super) fn check(&self) -> Checked {
        in_range("mass_kg", self.mass_kg, 20.0..=200_000.0)?;
        in_range("centre_of_mass_height_m", self.centre_of_mass_height_m, 0.05..=10.0)?;
        in_range("drag_area_m2", self.drag_area_m2, 0.0..=self.mass_kg / 10.0)?;
        in_range("friction", self.friction, 0.0..=2.0)?;
        in_range("restitution", self.restitution, 0.0..=1.0)?;
        let Some(InertiaDef { roll, pitch, yaw }) = self.inertia_kg_m2 else { return Ok(()) };
        [("inertia_kg_m2.roll", roll), ("inertia_kg_m2.pitch", pitch), ("inertia_kg_m2.yaw", yaw)]
            .into_iter()
            .try_for_each(|(field, moment)| {
                in_range(field, moment, self.mass_kg / 50.0..=self.mass_kg * 400.0)
            })
    }

    pub(super) fn chassis(&self, probes: Vec<Probe>) -> Checked<Chassis> {
        let mut colliders = Collider::build_all(&self.shapes)?;
        for collider in &mut colliders {
            collider.pose.translation.y -= self.centre_of_mass_height_m;
        }
        let size = Collider::extent(&colliders).extents();
        let squares = size * size;
        let of_box = (squares.element_sum() - squares) * (self.mass_kg / 12.0);
        let moments =
            self.inertia_kg_m2.map_or(of_box, |given| Vec3::new(given.pitch, given.yaw, given.roll));
        Ok(Chassis {
            mass: self.mass_kg,
            gyration: Mat3::from_diagonal(moments / self.mass_kg),
            colliders,
            probes,
            friction: self.friction,
            restitution: self.restitution,
            rolling_arm: 0.0,
            layers: self.layers,
            locks: Locks::default(),
        })
    }

    #[inline]
    pub(super) fn drag(&self, velocity: Vec3) -> Vec3 {
        velocity * (-0.5 * AIR_DENSITY * self.drag_area_m2 * velocity.length())
    }
}
