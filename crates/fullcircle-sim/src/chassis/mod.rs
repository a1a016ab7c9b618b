//! The rigid body that a model rides on: its mass, shapes and fittings, and the data that they are built from.

mod body;
mod body_type;
pub(crate) mod buoyancy_mesh;
mod damage;
mod fittings;
mod prop;
mod ramp;
mod reshaping;

use parry3d::math::{Mat3, Pose};
use parry3d::shape::SharedShape;

pub use body::{BodyDef, InertiaDef, Look, SeatDef};
pub use body_type::BodyType;
pub use damage::DamageDef;
pub(crate) use fittings::{Coupling, Fittings};
pub use prop::{Locks, PropDef};
use ramp::Ramp;
pub use ramp::RampDef;
pub(crate) use reshaping::Reshaping;

use crate::collision::WheelProbe;
use crate::collision::shape::Collider;
use crate::numeric::float::Limit;
use crate::{Layers, Vec3};

/// The definition gives its mass, shapes and fittings. Its models declare the rest, through a `Setup`.
pub(crate) struct Chassis {
    pub body_type: BodyType,
    pub mass: f32,
    /// The inertia of each kilogram, about the centre of mass in the body's axes.
    pub gyration: Mat3,
    pub colliders: Vec<Collider>,
    /// What rays and projectiles hit, if that is not the colliders.
    pub silhouette: Option<Collider>,
    /// The other shapes that it can take.
    pub postures: Vec<Reshaping>,
    /// The step casts these once a tick.
    pub probes: Vec<Probe>,
    /// How far from the centre of mass its model may cast other rays. Whatever is that near joins its island.
    pub sensor_radius: f32,
    pub friction: f32,
    pub restitution: f32,
    /// The torque that resists rolling, for each newton of load. In metres.
    pub rolling_arm: f32,
    pub layers: Layers,
    pub locks: Locks,
    /// It is a watercraft.
    pub must_float: bool,
    /// The share of the colliders' volume that floats.
    pub watertight: f32,
    /// How far below the centre of mass the step looks for the level's ground and water. 0 for not at all.
    pub altimeter: f32,
    pub fittings: Fittings,
}

impl Chassis {
    /// Smooth and dead, with nothing fitted.
    pub fn plain(mass: f32, colliders: Vec<Collider>) -> Self {
        Self {
            body_type: BodyType::Dynamic,
            mass,
            gyration: Mat3::IDENTITY,
            colliders,
            silhouette: None,
            postures: Vec::new(),
            probes: Vec::new(),
            sensor_radius: 0.0,
            friction: 0.0,
            restitution: 0.0,
            rolling_arm: 0.0,
            layers: Layers::default(),
            locks: Locks::default(),
            must_float: false,
            watertight: 0.0,
            altimeter: 0.0,
            fittings: Fittings::default(),
        }
    }

    /// A point, for a projectile.
    pub fn point(mass: f32) -> Self {
        Self::plain(mass, vec![Collider::new(SharedShape::ball(0.01), Pose::IDENTITY)])
    }

    /// An upright capsule with one seat, whose origin is on the ground below it. It collides from `clearance` up,
    /// and rays hit all of it.
    pub fn capsule(mass: f32, height: f32, radius: f32, clearance: f32) -> Self {
        let capsule = |bottom: f32| {
            Collider::new(
                SharedShape::capsule_y(((height - bottom) / 2.0 - radius).at_least(1e-3), radius),
                Pose::from_translation(Vec3::Y * ((height + bottom) / 2.0)),
            )
        };
        Self {
            silhouette: Some(capsule(0.0)),
            fittings: Fittings { seats: vec![Vec3::Y * (height / 2.0)], ..Fittings::default() },
            ..Self::plain(mass, vec![capsule(clearance)])
        }
    }

    /// The moments about its own X, Y and Z.
    pub fn inertia(&self) -> Vec3 {
        self.gyration.diagonal() * self.mass
    }

    /// Inverted before the mass comes in, so that no determinant overflows.
    pub fn inverse_inertia(&self) -> Mat3 {
        self.gyration.inverse() * (1.0 / self.mass)
    }
}

/// A ray straight down from a point fixed in the body.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub origin: Vec3,
    pub length: f32,
    /// The wheel whose strut it runs down.
    pub wheel: Option<WheelProbe>,
}
