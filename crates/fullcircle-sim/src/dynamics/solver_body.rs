//! A body while it is being stepped.

use parry3d::math::Mat3;

use crate::chassis::BodyType;
use crate::numeric::lanes::{Lanes, splat};
use crate::numeric::packed::{Matrix, dot, packed, turned, unpacked};
use crate::{Body, GRAVITY, Kind, Locks, Quat, Vec3};

/// The level is body 0, so a member's body comes one after its place in the island.
pub(crate) const LEVEL: usize = 0;

/// A body in mid-tick: its velocities, and how far it has moved. All is in world axes.
///
/// It holds no position, so that no place in the world is special.
#[derive(Clone, Copy, Debug)]
pub struct SolverBody {
    /// Of the centre of mass, with the pushes of this substep so far.
    pub velocity: Vec3,
    /// The angular velocity in radians a second, with the pushes of this substep so far.
    pub spin: Vec3,
    /// The velocity as this substep began. It does not depend on which model pushes first.
    pub start_velocity: Vec3,
    /// The same for the spin.
    pub start_spin: Vec3,
    /// From the body's axes to the world's.
    pub rotation: Quat,
    /// Of the centre of mass, since the tick began.
    pub displacement: Vec3,
    /// The sum of the substeps' small rotations since the tick began, as an axis times radians.
    pub turn: Vec3,
    /// Along each of the world's axes. A lock makes it zero.
    pub(crate) inverse_mass: Vec3,
    /// As at the start of the tick.
    pub(crate) inverse_inertia: Matrix,
    pub(crate) gravity: f32,
    /// Its model sets its velocity and displacement.
    pub(crate) is_scripted: bool,
}

impl SolverBody {
    /// The level, as the other side of a contact.
    pub(crate) const FIXED: Self = Self {
        velocity: Vec3::ZERO,
        spin: Vec3::ZERO,
        start_velocity: Vec3::ZERO,
        start_spin: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        displacement: Vec3::ZERO,
        turn: Vec3::ZERO,
        inverse_mass: Vec3::ZERO,
        inverse_inertia: Matrix([Lanes::ZERO; 3]),
        gravity: 0.0,
        is_scripted: false,
    };

    pub(crate) fn new(kind: &Kind, body: &Body) -> Self {
        if kind.chassis.body_type.is_scripted() {
            let angular_velocity = match kind.chassis.body_type {
                // The state's rate is rounded, and cargo that went by it would creep.
                BodyType::Kinematic { spin } => spin,
                _ => body.angular_velocity,
            };
            return Self { is_scripted: true, ..Self::kinematic(&Body { angular_velocity, ..*body }) };
        }
        let [axes, back] = Matrix::of_rotation(body.rotation);
        let mut solver_body = Self {
            inverse_mass: Vec3::splat(1.0 / kind.mass()),
            inverse_inertia: axes.product(&Matrix::of(&kind.inverse_inertia)).product(&back),
            gravity: if kind.is_proxy() { 0.0 } else { GRAVITY },
            ..Self::kinematic(body)
        };
        if kind.chassis.locks != Locks::default() {
            solver_body.lock(kind.chassis.locks);
        }
        solver_body
    }

    /// Keeps its velocity whatever it meets, and does not fall.
    pub(crate) fn kinematic(body: &Body) -> Self {
        let (velocity, spin) = (body.velocity, body.angular_velocity);
        Self {
            velocity,
            spin,
            start_velocity: velocity,
            start_spin: spin,
            rotation: body.rotation,
            ..Self::FIXED
        }
    }

    fn lock(&mut self, locks: Locks) {
        let [along, about] = locks.freedom();
        self.velocity *= along;
        self.inverse_mass *= along;
        self.gravity *= along.y;
        self.spin *= about;
        // Each held axis supplies whatever torque stops the body turning about it.
        let mut inverse = self.inverse_inertia.unpacked();
        for axis in (0..3).filter(|&axis| locks.about[axis]) {
            let column = inverse.col(axis);
            let share = column / column[axis];
            inverse -= Mat3::from_cols(column * share.x, column * share.y, column * share.z);
        }
        self.inverse_inertia =
            Matrix::of(&(Mat3::from_diagonal(about) * inverse * Mat3::from_diagonal(about)));
    }

    /// Spreads so many more kilograms through a dynamic body of this kind.
    #[inline]
    pub(crate) fn add_mass(&mut self, kind: &Kind, extra: f32) {
        if extra > 0.0 && kind.chassis.body_type == BodyType::Dynamic {
            let gravity = self.gravity;
            self.scale_inverse_mass(kind.mass() / (kind.mass() + extra));
            self.gravity = gravity;
        }
    }

    /// Its weight stays as it was.
    pub(crate) fn scale_inverse_mass(&mut self, share: f32) {
        self.inverse_mass *= share;
        self.inverse_inertia.0.iter_mut().for_each(|column| *column *= splat(share));
        self.gravity *= share;
    }

    /// Of a point, given from the centre of mass.
    #[inline]
    pub fn velocity_at(&self, offset: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(offset)
    }

    #[inline(always)]
    pub(crate) fn apply(&mut self, impulse: Vec3, angular_impulse: Vec3) {
        let gained = self.inverse_inertia.times(packed(angular_impulse));
        self.velocity = unpacked(packed(self.velocity) + packed(impulse) * packed(self.inverse_mass));
        self.spin = unpacked(packed(self.spin) + gained);
    }

    /// The speed along a unit `direction` that one newton-second that way gives the point where it acts. The point is
    /// given from the centre of mass.
    pub fn inverse_effective_mass(&self, offset: Vec3, direction: Vec3) -> f32 {
        let lever = offset.cross(direction);
        direction.dot(direction * self.inverse_mass) + lever.dot(self.inverse_inertia.unpacked() * lever)
    }

    #[inline]
    pub(crate) fn begin_substep(&mut self) {
        (self.start_velocity, self.start_spin) = (self.velocity, self.spin);
    }

    /// Adds a multiple of the velocities that the substep began with.
    pub(crate) fn add_start_velocity(&mut self, times: f32) {
        self.velocity += self.start_velocity * times;
        self.spin += self.start_spin * times;
    }

    #[inline]
    pub(crate) fn fall(&mut self, seconds: f32) {
        self.velocity.y -= self.gravity * seconds;
    }

    /// Holds the state's own limits, so that nothing can grow without bound.
    #[inline]
    pub(crate) fn limit(&mut self) {
        self.velocity = limited(self.velocity, Body::MAX_SPEED);
        self.spin = limited(self.spin, Body::MAX_SPIN);
    }

    #[inline(always)]
    pub(crate) fn advance(&mut self, seconds: f32) {
        let is_within = |vector: Vec3, most: f32| dot(packed(vector), packed(vector)) <= most * most;
        if !(is_within(self.velocity, Body::MAX_SPEED) & is_within(self.spin, Body::MAX_SPIN)) {
            std::hint::cold_path();
            self.limit();
        }
        let (turn, rotation) = (packed(self.spin) * splat(seconds), Lanes::from(self.rotation.to_array()));
        self.displacement = unpacked(packed(self.displacement) + packed(self.velocity) * splat(seconds));
        self.turn = unpacked(packed(self.turn) + turn);
        // The scale comes from the two factors, so that it need not wait for their product.
        let [x, y, z, w] = (rotation * rotation).to_array();
        let scale = ((1.0 + 0.25 * dot(turn, turn)) * (x + y + z + w)).sqrt().recip();
        self.rotation = Quat::from_array((turned(turn * splat(0.5), rotation) * splat(scale)).to_array());
    }
}

/// A body's axes, and its velocities along them as the substep began.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    to_world: Matrix,
    to_body: Matrix,
    /// Of the centre of mass, in the body's axes.
    pub velocity: Vec3,
    /// Radians a second, about the body's axes.
    pub spin: Vec3,
}

impl Frame {
    /// At the start of the substep.
    #[inline(always)]
    pub(crate) fn of(body: &SolverBody) -> Self {
        Self::moving(body, [body.start_velocity, body.start_spin])
    }

    #[inline(always)]
    pub(crate) fn moving(body: &SolverBody, [velocity, spin]: [Vec3; 2]) -> Self {
        let [to_world, to_body] = Matrix::of_rotation(body.rotation);
        let (velocity, spin) = (to_body.times(packed(velocity)), to_body.times(packed(spin)));
        Self { to_world, to_body, velocity: unpacked(velocity), spin: unpacked(spin) }
    }

    /// Its right, up and back, in world axes.
    #[inline]
    pub fn axes(&self) -> [Vec3; 3] {
        self.to_world.0.map(unpacked)
    }

    /// From the body's axes to the world's.
    #[inline]
    pub fn to_world(&self, vector: Vec3) -> Vec3 {
        unpacked(self.to_world.times(packed(vector)))
    }

    /// From the world's axes to the body's.
    #[inline]
    pub fn to_body(&self, vector: Vec3) -> Vec3 {
        unpacked(self.to_body.times(packed(vector)))
    }

    /// The same, with its velocity measured against air or water whose own, in world axes, is `flow`.
    #[inline]
    pub fn through(&self, flow: Vec3) -> Self {
        Self { velocity: self.velocity - self.to_body(flow), ..*self }
    }

    /// Of a point of the body. Both are in its axes.
    #[inline]
    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(arm)
    }

    /// Applies a force and a torque that are in the body's axes.
    #[inline]
    pub(crate) fn push(&self, body: &mut SolverBody, [force, torque]: [Vec3; 2], seconds: f32) {
        body.apply(self.to_world(force * seconds), self.to_world(torque * seconds));
    }
}

#[inline]
fn limited(vector: Vec3, most: f32) -> Vec3 {
    if vector.length_squared() <= most * most { vector } else { vector.normalize_or_zero() * most }
}
