//! A car's motion, as its driver feels it.

use fullcircle::sim::{Body, DVec3};

use super::limits::Limits;

/// Angles are in radians to the right.
pub(super) struct Motion {
    pub position: DVec3,
    pub velocity: DVec3,
    pub forward: DVec3,
    /// Along its nose.
    pub speed: f64,
    pub yaw_rate: f64,
    /// How far its nose points from where it is going.
    pub sideslip: f64,
    /// The same for the wheels of each end, if they were straight.
    pub slip: [f64; 2],
}

impl Motion {
    pub fn new(body: &Body, limits: &Limits) -> Self {
        let (velocity, forward) = (body.velocity.as_dvec3(), body.forward().as_dvec3());
        // Level, so that a lean is not taken for a slide.
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let (speed, yaw_rate) = (velocity.dot(forward), -f64::from(body.angular_velocity.y));
        let slip = |ahead: f64| (-velocity.dot(right) - yaw_rate * ahead).atan2(speed.abs().max(3.0));
        Self {
            position: body.position,
            velocity,
            forward,
            speed,
            yaw_rate,
            sideslip: (-velocity.dot(right)).atan2(speed),
            slip: [0, 1].map(|end| slip(limits.ends[end].ahead)),
        }
    }
}

/// How far right of `from` a direction points, seen from above.
pub(super) fn angle_from(from: DVec3, to: DVec3) -> f64 {
    to.dot(from.cross(DVec3::Y)).atan2(to.with_y(0.0).dot(from))
}

/// From 0 at `from` to 1 at `to`.
pub(super) fn ramp(value: f64, from: f64, to: f64) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}
