//! What a model can do in a substep.

use super::{BodyId, Frame, Ground, Hit, Probes};
use crate::dynamics::SolverBody;
use crate::numeric::float::Limit;
use crate::numeric::lanes::Lanes;
use crate::numeric::packed::{packed, unpacked};
use crate::{Body, Quat, Vec3};

/// No force or torque is larger, and no arm is longer in metres, so that no product overflows.
pub(super) const STRONGEST: f32 = 1e12;
const LONGEST_ARM: f32 = 1e3;

/// One substep of an entity.
///
/// Forces and velocities are in world axes. An arm is right, up and back from the centre of mass, in the
/// entity's own axes. A force that is not finite does nothing, and none takes a body past
/// [`Body::MAX_SPEED`] or [`Body::MAX_SPIN`].
pub struct Forces<'a> {
    pub(crate) bodies: &'a mut [SolverBody],
    pub(crate) probed: &'a Probes,
    pub(crate) own: usize,
    pub(crate) seconds: f32,
    /// The model is a game's own, so its impulses are clamped.
    pub(crate) is_guarded: bool,
}

impl Forces<'_> {
    /// The length of the substep.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// From the entity's axes to the world's.
    pub fn rotation(&self) -> Quat {
        self.bodies[self.own].rotation
    }

    /// Of the centre of mass, as the substep began.
    #[allow(clippy::misnamed_getters, reason = "so that it does not depend on which model pushed first")]
    pub fn velocity(&self) -> Vec3 {
        self.bodies[self.own].start_velocity
    }

    /// In radians a second, as the substep began.
    pub fn angular_velocity(&self) -> Vec3 {
        self.bodies[self.own].start_spin
    }

    /// Of a point of the entity, as the substep began.
    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.velocity() + self.angular_velocity().cross(self.rotation() * arm)
    }

    /// The entity's axes, and its velocities along them as the substep began.
    #[inline(always)]
    pub fn frame(&self) -> Frame {
        Frame::of(&self.bodies[self.own])
    }

    /// The entity's own body.
    pub fn own(&self) -> BodyId {
        BodyId::at(self.own)
    }

    /// How a body moves now, and how it answers a push.
    #[inline]
    pub fn solver_body(&self, body: BodyId) -> &SolverBody {
        self.bodies.get(body.index()).unwrap_or(&SolverBody::FIXED)
    }

    /// How fast what was hit moves at that point.
    pub fn velocity_of(&self, hit: &Hit) -> Vec3 {
        let Ground::Body { index, arm } = hit.ground else { return Vec3::ZERO };
        self.bodies.get(index).map_or(Vec3::ZERO, |other| other.start_velocity + other.start_spin.cross(arm))
    }

    /// Applies a force at the centre of mass, in newtons.
    pub fn push(&mut self, force: Vec3) {
        self.push_at(force, Vec3::ZERO);
    }

    /// Applies a force at an arm.
    pub fn push_at(&mut self, force: Vec3, arm: Vec3) {
        self.push_body(self.own(), force, self.rotation() * arm);
    }

    /// Applies a force to what was hit. Give it the opposite of what holds you up, and a deck feels your weight.
    pub fn push_on(&mut self, hit: &Hit, force: Vec3) {
        if hit.body() != BodyId::LEVEL {
            self.push_body(hit.body(), force, hit.offset());
        }
    }

    /// Applies a torque, in newton-metres.
    pub fn twist(&mut self, torque: Vec3) {
        let own = &mut self.bodies[self.own];
        own.apply(Vec3::ZERO, tamed(torque, STRONGEST) * self.seconds);
        own.limit();
    }

    /// Applies a force to any body, at a point that is given from that body's centre of mass in world axes.
    pub fn push_body(&mut self, body: BodyId, force: Vec3, offset: Vec3) {
        if let Some(body) = self.bodies.get_mut(body.index()).filter(|_| offset.is_finite()) {
            let impulse = tamed(force, STRONGEST) * self.seconds;
            body.apply(impulse, tamed(offset, LONGEST_ARM).cross(impulse));
            body.limit();
        }
    }

    /// Applies a force at the centre of mass and a torque, both in the axes of a frame.
    #[inline]
    pub fn push_in(&mut self, frame: &Frame, force: Vec3, torque: Vec3) {
        self.apply_impulse(
            self.own(),
            frame.to_world(force * self.seconds),
            frame.to_world(torque * self.seconds),
        );
    }

    /// Gives any body an impulse at its centre of mass and an angular impulse about it, in newton-seconds and
    /// newton-metre-seconds. Many forces cost less if they are added up and applied in one call.
    #[inline(always)]
    pub fn apply_impulse(&mut self, body: BodyId, linear: Vec3, angular: Vec3) {
        match self.bodies.get_mut(body.index()) {
            Some(body) if self.is_guarded => apply_clamped(body, packed(linear), packed(angular)),
            Some(body) => body.apply(linear, angular),
            None => {}
        }
    }

    /// Sets the velocity of a [kinematic](super::BodyType::Kinematic) body or a projectile. Any other takes no notice.
    pub fn set_velocity(&mut self, velocity: Vec3) {
        let own = &mut self.bodies[self.own];
        if own.is_scripted {
            own.velocity = tamed(velocity, Body::MAX_SPEED);
        }
    }
}

#[cold]
#[inline(never)]
fn apply_clamped(body: &mut SolverBody, linear: Lanes, angular: Lanes) {
    body.apply(tamed(unpacked(linear), STRONGEST), tamed(unpacked(angular), STRONGEST));
    body.limit();
}

/// Zero if it is not finite, and otherwise within `most` along each axis.
pub(super) fn tamed(vector: Vec3, most: f32) -> Vec3 {
    if vector.is_finite() { vector.map(|part| part.within(-most, most)) } else { Vec3::ZERO }
}
