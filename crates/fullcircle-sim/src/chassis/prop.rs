//! Loose objects: rigid bodies that nobody drives.

use parry3d::mass_properties::MassProperties;
use parry3d::math::Mat3;
use serde::{Deserialize, Serialize};

use super::{Chassis, Fittings};
use crate::check::{Checked, in_range, require};
use crate::collision::shape::Collider;
use crate::joint::CouplingDef;
use crate::model::PartDef;
use crate::numeric::float::Limit;
use crate::{Layers, PlacedShape, Shape, Vec3};

/// A loose object's settings. Its position is its centre of mass, wherever the shapes put that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PropDef {
    /// Spread evenly through the shapes. It floats if it is lighter than their volume of water.
    pub mass_kg: f32,
    /// One shape, or up to 32 that move as one.
    pub shapes: Vec<PlacedShape>,
    /// On asphalt. Between two bodies, the geometric mean of theirs. Left out, it is 0.6.
    #[serde(default = "wood_friction")]
    pub friction: f32,
    /// The share of an impact's speed that comes back. Between two bodies, the higher of theirs. Left out, it is 0.1.
    #[serde(default = "wood_restitution")]
    pub restitution: f32,
    /// The torque that resists rolling, over the load times the object's thinnest half-width. A ball
    /// holds on a slope this steep. Left out, it is 0.05.
    #[serde(default = "wood_rolling_resistance")]
    pub rolling_resistance: f32,
    /// The area that it shows to the air, times its drag coefficient. With any, the wind blows it along.
    #[serde(default)]
    pub drag_area_m2: f32,
    /// What it collides with.
    #[serde(default)]
    pub layers: Layers,
    /// The ways in which it cannot move.
    #[serde(default)]
    pub locks: Locks,
    /// Places from which it can hold something, measured as the shapes are.
    #[serde(default)]
    pub couplings: Vec<CouplingDef>,
    /// Models that run on it. It has no seat, so they can have no controls.
    #[serde(default)]
    pub parts: Vec<PartDef>,
    /// Whether every player predicts it, however far away it is, as a ball needs.
    #[serde(default)]
    pub always_predicted: bool,
}

fn wood_friction() -> f32 {
    0.6
}

fn wood_restitution() -> f32 {
    0.1
}

fn wood_rolling_resistance() -> f32 {
    0.05
}

/// For each of the world's X, Y and Z, whether a body is held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Locks {
    /// Against moving along it.
    pub along: [bool; 3],
    /// Against turning about it.
    pub about: [bool; 3],
}

impl Locks {
    /// It can only fall straight down, or be lifted.
    pub const FALL_ONLY: Self = Self { along: [true, false, true], about: [true; 3] };

    /// 1 where the body is free and 0 where it is held: along, then about.
    pub(crate) fn freedom(self) -> [Vec3; 2] {
        [self.along, self.about].map(|held| Vec3::from(held.map(|held| f32::from(!held))))
    }
}

impl PropDef {
    /// One shape that behaves like wood.
    pub fn new(shape: Shape, mass_kg: f32) -> Self {
        let (layers, locks) = (Layers::default(), Locks::default());
        Self {
            mass_kg,
            shapes: vec![shape.into()],
            friction: wood_friction(),
            restitution: wood_restitution(),
            rolling_resistance: wood_rolling_resistance(),
            drag_area_m2: 0.0,
            layers,
            locks,
            couplings: Vec::new(),
            parts: Vec::new(),
            always_predicted: false,
        }
    }

    pub(crate) fn chassis(&self) -> Checked<Chassis> {
        in_range("mass_kg", self.mass_kg, 0.01..=1e8)?;
        in_range("friction", self.friction, 0.0..=2.0)?;
        in_range("restitution", self.restitution, 0.0..=1.0)?;
        in_range("rolling_resistance", self.rolling_resistance, 0.0..=1.0)?;
        in_range("drag_area_m2", self.drag_area_m2, 0.0..=10_000.0)?;
        let mut colliders = Collider::build_all(&self.shapes)?;
        let parts = || colliders.iter().map(|part| (part.shape.mass_properties(1.0), part.pose));
        let volume: f32 = parts().map(|(part, _)| part.mass()).sum();
        let centre = parts().map(|(part, pose)| part.world_com(&pose) * (part.mass() / volume)).sum::<Vec3>();
        let inertia_of = |(part, pose): (MassProperties, parry3d::math::Pose)| {
            let (axes, arm) = (Mat3::from_quat(pose.rotation), part.world_com(&pose) - centre);
            let offset = Mat3::IDENTITY * arm.length_squared()
                - Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
            (axes * part.reconstruct_inertia_matrix() * axes.transpose() + offset * part.mass())
                * (1.0 / volume)
        };
        let per_kilogram = parts().map(inertia_of).fold(Mat3::ZERO, |sum, part| sum + part);
        colliders.iter_mut().for_each(|collider| collider.pose.translation -= centre);
        let size = Collider::extent(&colliders).half_extents();
        Ok(Chassis {
            gyration: per_kilogram,
            friction: self.friction,
            restitution: self.restitution,
            rolling_arm: self.rolling_resistance * size.x.at_most(size.y).at_most(size.z),
            layers: self.layers,
            locks: self.locks,
            watertight: 1.0,
            fittings: Fittings::with_couplings(&self.couplings, -centre)?,
            ..Chassis::plain(self.mass_kg, colliders)
        })
    }

    pub(crate) fn proxy_chassis(&self) -> Checked<Chassis> {
        require(self.drag_area_m2 == 0.0, "drag_area_m2", "another engine moves a proxy, so it has no drag")?;
        require(self.parts.is_empty(), "parts", "another engine moves a proxy, so it has no parts")?;
        let mut chassis = self.chassis()?;
        chassis.fittings.seats.push(Vec3::ZERO);
        Ok(chassis)
    }
}
