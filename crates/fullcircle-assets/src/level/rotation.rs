//! Turns in degrees, by `libm`, so that every platform makes the same level from the same file.

use glamx::{DMat3, DQuat, DVec3};

/// About Z first, then X, then Y.
pub fn from_degrees([x, y, z]: [f64; 3]) -> DQuat {
    let about = |axis: DVec3, degrees: f64| {
        let (sine, cosine) = libm::sincos(degrees.to_radians() / 2.0);
        DQuat::from_vec4((axis * sine).extend(cosine))
    };
    about(DVec3::Y, y) * about(DVec3::X, x) * about(DVec3::Z, z)
}

/// The turn in a matrix that may also scale or mirror.
pub fn to_degrees(matrix: DMat3) -> [f32; 3] {
    let back = matrix.z_axis.normalize_or(DVec3::Z);
    let right = matrix.y_axis.cross(back).normalize_or(back.any_orthonormal_vector());
    let pitch = libm::asin(-back.y.clamp(-1.0, 1.0));
    // On end, heading and roll are the same turn.
    let (heading, roll) = if back.y.abs() > 0.999_999 {
        (libm::atan2(-right.z, right.x), 0.0)
    } else {
        (libm::atan2(back.x, back.z), libm::atan2(right.y, back.cross(right).y))
    };
    [pitch, heading, roll].map(|angle| angle.to_degrees() as f32 + 0.0)
}

/// A turn and then a heading, each within a full circle, if they are numbers.
pub fn with_heading([x, y, z]: [f64; 3], heading: f64) -> Option<[f64; 3]> {
    Some([x, y + heading, z].map(|angle| angle % 360.0))
        .filter(|all| all.iter().all(|angle| angle.is_finite()))
}
