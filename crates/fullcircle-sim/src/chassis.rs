//! The rigid body that a model rides on.

use parry3d::math::Mat3;

use crate::joint::Fittings;
use crate::shape::Collider;
use crate::{Layers, Locks, Vec3};

/// How a body takes part in the step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nature {
    /// It falls, floats, and meets the level and other bodies.
    Solid,
    /// It stays upright, swims by itself, and bears no wheel.
    Character,
    /// It keeps to its course, whatever it meets.
    Mover,
    /// Another engine sees to its weight, the level, and the other proxies.
    Proxy,
    /// A point that flies until it meets something.
    Projectile,
}

impl Nature {
    pub fn meets_level(self) -> bool {
        matches!(self, Self::Solid | Self::Character)
    }

    pub fn is_unstoppable(self) -> bool {
        matches!(self, Self::Mover | Self::Projectile)
    }
}

pub(crate) struct Chassis {
    pub nature: Nature,
    pub mass: f32,
    /// The inertia of each kilogram, about the centre of mass in the body's axes.
    pub gyration: Mat3,
    pub colliders: Vec<Collider>,
    /// What rays and projectiles hit, if that is not the colliders.
    pub silhouette: Option<Collider>,
    /// The step casts these once a tick.
    pub probes: Vec<Probe>,
    /// How far from the centre of mass its model may cast other rays. Whatever is that near joins its island.
    pub sight: f32,
    pub friction: f32,
    pub restitution: f32,
    /// The torque that resists rolling, for each newton of load. In metres.
    pub rolling_arm: f32,
    pub layers: Layers,
    pub locks: Locks,
    /// How a mover turns.
    pub steady_spin: Option<Vec3>,
    /// The share of the colliders' volume that floats.
    pub watertight: f32,
    /// How far below the centre of mass the step looks for the level's ground and water. 0 for not at all.
    pub altimeter: f32,
    pub fittings: Fittings,
}

impl Chassis {
    /// Smooth and dead, with nothing fitted.
    pub fn plain(nature: Nature, mass: f32, colliders: Vec<Collider>) -> Self {
        Self {
            nature,
            mass,
            gyration: Mat3::IDENTITY,
            colliders,
            silhouette: None,
            probes: Vec::new(),
            sight: 0.0,
            friction: 0.0,
            restitution: 0.0,
            rolling_arm: 0.0,
            layers: Layers::default(),
            locks: Locks::default(),
            steady_spin: None,
            watertight: 0.0,
            altimeter: 0.0,
            fittings: Fittings::default(),
        }
    }

    pub fn width(&self) -> f32 {
        Collider::extent(&self.colliders).extents().x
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
}
