//! Angles and directions, with the same bits on every platform. A heading is to the left of -Z, in radians.

use std::f32::consts::{PI, TAU};

use crate::{Quat, Vec3};

/// A rotation about a unit vector.
pub(crate) fn turn(axis: Vec3, radians: f32) -> Quat {
    let (sine, cosine) = libm::sincosf(radians / 2.0);
    Quat::from_vec4((axis * sine).extend(cosine))
}

pub(crate) fn direction(heading: f32, elevation: f32) -> Vec3 {
    let ((left, ahead), (up, level)) = (libm::sincosf(heading), libm::sincosf(elevation));
    Vec3::new(-left * level, up, -ahead * level)
}

/// The heading and the elevation of a direction.
pub(crate) fn angles(direction: Vec3) -> (f32, f32) {
    (libm::atan2f(-direction.x, -direction.z), libm::atan2f(direction.y, direction.with_y(0.0).length()))
}

/// The rotation with no roll that faces along a direction.
pub(crate) fn facing(direction: Vec3) -> Quat {
    let (heading, elevation) = angles(direction);
    turn(Vec3::Y, heading) * turn(Vec3::X, elevation)
}

/// Within a half turn each way, for an angle that is within one and a half.
pub(crate) fn wrapped(angle: f32) -> f32 {
    if angle.abs() > PI { angle - TAU.copysign(angle) } else { angle }
}
