//! A body while it is being stepped.

use parry3d::math::Mat3;

use crate::{Body, GRAVITY, Kind, Locks, Quat, Vec3};

/// The level is motion 0, so a member's motion comes one after its place in the island.
pub(crate) const LEVEL: usize = 0;

/// Velocities, and the movement so far in this tick. It holds no position, so no place is special.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub velocity: Vec3,
    pub spin: Vec3,
    /// Both as this substep began. Models read these, so that none sees another's push before its own.
    pub began: [Vec3; 2],
    pub rotation: Quat,
    pub shift: Vec3,
    /// The sum of the substeps' small rotations.
    pub turn: Vec3,
    /// Along each of the world's axes. A lock makes it zero.
    pub inverse_mass: Vec3,
    /// In world axes, as at the start of the tick.
    pub inverse_inertia: Mat3,
    pub gravity: f32,
}

impl Motion {
    /// The level, as the other side of a contact.
    pub const FIXED: Self = Self {
        velocity: Vec3::ZERO,
        spin: Vec3::ZERO,
        began: [Vec3::ZERO; 2],
        rotation: Quat::IDENTITY,
        shift: Vec3::ZERO,
        turn: Vec3::ZERO,
        inverse_mass: Vec3::ZERO,
        inverse_inertia: Mat3::ZERO,
        gravity: 0.0,
    };

    pub fn new(kind: &Kind, body: &Body) -> Self {
        if kind.chassis.nature.is_unstoppable() {
            // The state's rate is rounded, and cargo that went by it would creep.
            let angular_velocity = kind.chassis.steady_spin.unwrap_or(body.angular_velocity);
            return Self::unstoppable(&Body { angular_velocity, ..*body });
        }
        let axes = Mat3::from_quat(body.rotation);
        let mut motion = Self {
            inverse_mass: Vec3::splat(1.0 / kind.mass()),
            inverse_inertia: axes * kind.inverse_inertia * axes.transpose(),
            gravity: if kind.is_proxy() { 0.0 } else { GRAVITY },
            ..Self::unstoppable(body)
        };
        if kind.chassis.locks != Locks::default() {
            motion.lock(kind.chassis.locks);
        }
        motion
    }

    /// Keeps its velocity whatever it meets, and does not fall.
    pub fn unstoppable(body: &Body) -> Self {
        let began @ [velocity, spin] = [body.velocity, body.angular_velocity];
        Self { velocity, spin, began, rotation: body.rotation, ..Self::FIXED }
    }

    fn lock(&mut self, locks: Locks) {
        let [along, about] = locks.freedom();
        self.velocity *= along;
        self.inverse_mass *= along;
        self.gravity *= along.y;
        self.spin *= about;
        // Each held axis supplies whatever torque stops the body turning about it.
        for axis in (0..3).filter(|&axis| locks.about[axis]) {
            let column = self.inverse_inertia.col(axis);
            let share = column / column[axis];
            self.inverse_inertia -= Mat3::from_cols(column * share.x, column * share.y, column * share.z);
        }
        self.inverse_inertia = Mat3::from_diagonal(about) * self.inverse_inertia * Mat3::from_diagonal(about);
    }

    /// Its weight stays as it was.
    pub fn scale_inverse_mass(&mut self, share: f32) {
        self.inverse_mass *= share;
        self.inverse_inertia *= share;
        self.gravity *= share;
    }

    #[inline]
    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(arm)
    }

    #[inline]
    pub fn apply(&mut self, impulse: Vec3, angular_impulse: Vec3) {
        self.velocity += impulse * self.inverse_mass;
        self.spin += self.inverse_inertia * angular_impulse;
    }

    /// The speed that a unit impulse along `direction` at `arm` gives that point, along `direction`.
    pub fn mobility(&self, arm: Vec3, direction: Vec3) -> f32 {
        let lever = arm.cross(direction);
        direction.dot(direction * self.inverse_mass) + lever.dot(self.inverse_inertia * lever)
    }

    #[inline]
    pub fn begin_substep(&mut self) {
        self.began = [self.velocity, self.spin];
    }

    /// Adds a multiple of the velocities that the substep began with.
    pub fn add_began(&mut self, times: f32) {
        self.velocity += self.began[0] * times;
        self.spin += self.began[1] * times;
    }

    #[inline]
    pub fn fall(&mut self, seconds: f32) {
        self.velocity.y -= self.gravity * seconds;
    }

    /// Holds the state's own limits, so that nothing can grow without bound.
    #[inline]
    pub fn limit(&mut self) {
        self.velocity = limited(self.velocity, Body::MAX_SPEED);
        self.spin = limited(self.spin, Body::MAX_SPIN);
    }

    #[inline]
    pub fn advance(&mut self, seconds: f32) {
        self.limit();
        let turn = self.spin * seconds;
        self.shift += self.velocity * seconds;
        self.turn += turn;
        // The scale comes from the two factors, so that it need not wait for their product.
        let scale = ((1.0 + 0.25 * turn.length_squared()) * self.rotation.length_squared()).sqrt().recip();
        self.rotation = (Quat::from_vec4((turn * 0.5).extend(1.0)) * self.rotation) * scale;
    }
}

/// A body's axes, and its velocities along them.
pub(crate) struct Frame {
    matrix: Mat3,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Frame {
    /// At the start of the substep.
    #[inline]
    pub fn of(body: &Motion) -> Self {
        Self::moving(body, body.began)
    }

    #[inline]
    pub fn moving(body: &Motion, [velocity, spin]: [Vec3; 2]) -> Self {
        let matrix = Mat3::from_quat(body.rotation);
        Self { matrix, velocity: matrix.mul_transpose_vec3(velocity), spin: matrix.mul_transpose_vec3(spin) }
    }

    #[inline]
    pub fn axes(&self) -> [Vec3; 3] {
        [self.matrix.x_axis, self.matrix.y_axis, self.matrix.z_axis]
    }

    #[inline]
    pub fn to_world(&self, vector: Vec3) -> Vec3 {
        self.matrix * vector
    }

    #[inline]
    pub fn to_body(&self, vector: Vec3) -> Vec3 {
        self.matrix.mul_transpose_vec3(vector)
    }

    #[inline]
    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(arm)
    }

    /// Applies a force and a torque that are in the body's axes.
    #[inline]
    pub fn push(&self, body: &mut Motion, [force, torque]: [Vec3; 2], seconds: f32) {
        body.apply(self.to_world(force * seconds), self.to_world(torque * seconds));
    }
}

#[inline]
fn limited(vector: Vec3, most: f32) -> Vec3 {
    if vector.length_squared() <= most * most { vector } else { vector.normalize_or_zero() * most }
}
