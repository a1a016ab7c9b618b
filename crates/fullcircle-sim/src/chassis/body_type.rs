//! How a body takes part in the step.

use crate::Vec3;

/// How a body takes part in the step. A model chooses with [`Setup::body_type`](crate::model::Setup::body_type).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum BodyType {
    /// It falls, floats, and meets the level and other bodies.
    #[default]
    Dynamic,
    /// As a dynamic body, but nothing turns it, the water does not lift it, and no wheel stands on it. It can get
    /// into a seat. Its model turns it with [`Effects::set_rotation`](crate::model::Effects::set_rotation).
    Character,
    /// It pushes what it meets and is not pushed back, and it passes through the level and other kinematic bodies.
    /// Its model moves it with [`Forces::set_velocity`](crate::model::Forces::set_velocity).
    Kinematic {
        /// How it turns all the time, in radians a second about the world's axes.
        spin: Vec3,
    },
    /// Another physics engine sees to its weight, the level, and the other proxies. It can get into a seat.
    Proxy,
    /// It has no weight and no contacts, and nothing hits it. Its model declares its
    /// [`travel`](crate::model::Model::travel), finds what is in the way with
    /// [`cast_path`](crate::model::TickContext::cast_path), and moves it with
    /// [`Effects::set_displacement`](crate::model::Effects::set_displacement).
    Projectile,
    /// It has no weight and no contacts, and nothing hits it. Whatever [overlaps](crate::model::TickContext::overlaps)
    /// its shapes wakes it, and is stepped with it.
    Sensor,
}

impl BodyType {
    pub(crate) fn meets_level(self) -> bool {
        matches!(self, Self::Dynamic | Self::Character)
    }

    /// Only its model moves it.
    pub(crate) fn is_scripted(self) -> bool {
        matches!(self, Self::Kinematic { .. } | Self::Projectile | Self::Sensor)
    }
}
