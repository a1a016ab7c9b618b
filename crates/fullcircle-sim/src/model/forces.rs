//! What a model can do in a substep.

use super::{Ground, Hit};
use crate::float::Limit;
use crate::step::Motion;
use crate::{Quat, Vec3};

/// No force or torque is larger, and no arm is longer in metres, so that no product overflows.
const STRONGEST: f32 = 1e12;
const LONGEST_ARM: f32 = 1e3;

/// One substep of an entity.
///
/// Forces and velocities are in world axes. An arm is right, up and back from the centre of mass, in the
/// entity's own axes. A force that is not finite does nothing, and none takes a body past
/// [`Body::MAX_SPEED`](crate::Body::MAX_SPEED) or [`Body::MAX_SPIN`](crate::Body::MAX_SPIN).
pub struct Forces<'a> {
    pub(crate) motions: &'a mut [Motion],
    pub(crate) own: usize,
    pub(crate) seconds: f32,
}

impl Forces<'_> {
    /// The length of the substep.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// From the entity's axes to the world's.
    pub fn rotation(&self) -> Quat {
        self.motions[self.own].rotation
    }

    /// Of the centre of mass, as the substep began.
    pub fn velocity(&self) -> Vec3 {
        self.motions[self.own].began[0]
    }

    /// In radians a second, as the substep began.
    pub fn angular_velocity(&self) -> Vec3 {
        self.motions[self.own].began[1]
    }

    /// Of a point of the entity, as the substep began.
    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.velocity() + self.angular_velocity().cross(self.rotation() * arm)
    }

    /// How fast what was hit moves at that point.
    pub fn velocity_of(&self, hit: &Hit) -> Vec3 {
        let Ground::Body { index, arm } = hit.ground else { return Vec3::ZERO };
        self.motions.get(index).map_or(Vec3::ZERO, |other| other.began[0] + other.began[1].cross(arm))
    }

    /// Applies a force at the centre of mass, in newtons.
    pub fn push(&mut self, force: Vec3) {
        self.push_at(force, Vec3::ZERO);
    }

    /// Applies a force at an arm.
    pub fn push_at(&mut self, force: Vec3, arm: Vec3) {
        self.apply(self.own, force, self.rotation() * arm);
    }

    /// Applies a force to what was hit. Give it the opposite of what holds you up, and a deck feels your weight.
    pub fn push_on(&mut self, hit: &Hit, force: Vec3) {
        if let Ground::Body { index, arm } = hit.ground {
            self.apply(index, force, arm);
        }
    }

    /// Applies a torque, in newton-metres.
    pub fn twist(&mut self, torque: Vec3) {
        let own = &mut self.motions[self.own];
        own.apply(Vec3::ZERO, tamed(torque, STRONGEST) * self.seconds);
        own.limit();
    }

    /// `arm` is in world axes.
    pub(crate) fn apply(&mut self, motion: usize, force: Vec3, arm: Vec3) {
        if let Some(motion) = self.motions.get_mut(motion).filter(|_| arm.is_finite()) {
            let impulse = tamed(force, STRONGEST) * self.seconds;
            motion.apply(impulse, tamed(arm, LONGEST_ARM).cross(impulse));
            motion.limit();
        }
    }
}

/// Zero if it is not finite, and otherwise within `most` along each axis.
pub(super) fn tamed(vector: Vec3, most: f32) -> Vec3 {
    if vector.is_finite() { vector.map(|part| part.within(-most, most)) } else { Vec3::ZERO }
}
