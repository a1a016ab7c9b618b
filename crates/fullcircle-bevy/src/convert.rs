//! Between our vectors and Bevy's. They have the same axes and units, but come from different releases of glam.

use bevy::math::{DVec3, Quat, Vec3};
use fullcircle::sim;

/// One of Fullcircle's vectors or rotations, as Bevy's.
pub trait ToBevy {
    /// Bevy's type.
    type Output;

    /// The same numbers.
    fn to_bevy(self) -> Self::Output;
}

/// One of Bevy's vectors or rotations, as Fullcircle's.
pub trait ToSim {
    /// Fullcircle's type.
    type Output;

    /// The same numbers.
    fn to_sim(self) -> Self::Output;
}

macro_rules! both_ways {
    ($($name:ident),*) => {$(
        impl ToBevy for sim::$name {
            type Output = $name;

            fn to_bevy(self) -> $name {
                $name::from_array(self.to_array())
            }
        }

        impl ToSim for $name {
            type Output = sim::$name;

            fn to_sim(self) -> sim::$name {
                sim::$name::from_array(self.to_array())
            }
        }
    )*};
}

both_ways!(Vec3, DVec3, Quat);
