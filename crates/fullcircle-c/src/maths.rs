//! Vectors and poses as C has them, and the functions that give the same bits everywhere.

use fullcircle::sim::model::maths;
use fullcircle::sim::{Body, DVec3, Quat, Vec3};

use crate::error::{Failure, Outcome};
use crate::float_mode::in_standard;

/// A direction, a velocity, a force, or a place on a body.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FcVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A place in the world.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FcPoint {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A rotation, as a unit quaternion. None is `{0, 0, 0, 1}`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FcQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// Where a body's centre of mass is, and how the body moves, in world axes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FcBody {
    pub position: FcPoint,
    /// From the body's axes to the world's.
    pub rotation: FcQuat,
    pub velocity: FcVec3,
    /// Radians a second.
    pub angular_velocity: FcVec3,
}

impl From<Vec3> for FcVec3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<FcVec3> for Vec3 {
    fn from(FcVec3 { x, y, z }: FcVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<DVec3> for FcPoint {
    fn from(DVec3 { x, y, z }: DVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<FcPoint> for DVec3 {
    fn from(FcPoint { x, y, z }: FcPoint) -> Self {
        Self { x, y, z }
    }
}

impl From<Quat> for FcQuat {
    fn from(rotation: Quat) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self { x, y, z, w }
    }
}

impl From<FcQuat> for Quat {
    fn from(FcQuat { x, y, z, w }: FcQuat) -> Self {
        Self::from_xyzw(x, y, z, w)
    }
}

impl From<Body> for FcBody {
    fn from(body: Body) -> Self {
        Self {
            position: body.position.into(),
            rotation: body.rotation.into(),
            velocity: body.velocity.into(),
            angular_velocity: body.angular_velocity.into(),
        }
    }
}

impl From<FcBody> for Body {
    fn from(body: FcBody) -> Self {
        Self {
            position: body.position.into(),
            rotation: body.rotation.into(),
            velocity: body.velocity.into(),
            angular_velocity: body.angular_velocity.into(),
        }
    }
}

impl FcPoint {
    /// For the functions that take a place on trust.
    pub fn checked(self) -> Outcome<DVec3> {
        let (place, most) = (DVec3::from(self), Body::MAX_POSITION);
        match place.abs().cmple(DVec3::splat(most)).all() {
            true => Ok(place),
            false => Err(Failure::argument(format_args!("the place {place} is not within {most} m of zero"))),
        }
    }
}

impl FcQuat {
    pub fn checked(self) -> Outcome<Quat> {
        let unit = Quat::from(self).normalize();
        if unit.is_normalized() {
            Ok(unit)
        } else {
            Err(Failure::argument("a rotation is zero or not finite"))
        }
    }
}

/// A vector, turned.
#[unsafe(no_mangle)]
pub extern "C" fn fc_rotate(rotation: FcQuat, vector: FcVec3) -> FcVec3 {
    in_standard(|| (Quat::from(rotation) * Vec3::from(vector)).into())
}

/// For models. C's own functions give other bits on other platforms, though its square root does not.
#[unsafe(no_mangle)]
pub extern "C" fn fc_sin(radians: f32) -> f32 {
    in_standard(|| maths::sinf(radians))
}

/// As `fc_sin`.
#[unsafe(no_mangle)]
pub extern "C" fn fc_cos(radians: f32) -> f32 {
    in_standard(|| maths::cosf(radians))
}

/// As `fc_sin`.
#[unsafe(no_mangle)]
pub extern "C" fn fc_atan2(y: f32, x: f32) -> f32 {
    in_standard(|| maths::atan2f(y, x))
}

/// As `fc_sin`.
#[unsafe(no_mangle)]
pub extern "C" fn fc_exp(power: f32) -> f32 {
    in_standard(|| maths::expf(power))
}

/// As `fc_sin`. It is the natural logarithm.
#[unsafe(no_mangle)]
pub extern "C" fn fc_log(value: f32) -> f32 {
    in_standard(|| maths::logf(value))
}

/// As `fc_sin`.
#[unsafe(no_mangle)]
pub extern "C" fn fc_pow(value: f32, power: f32) -> f32 {
    in_standard(|| maths::powf(value, power))
}
