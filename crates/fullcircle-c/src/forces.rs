//! What the road did to a vehicle's wheels in one tick, for force feedback and telemetry.

use fullcircle::sim::car::{CarForces, WheelForces};
use fullcircle::sim::level::SurfaceId;
use fullcircle::sim::model::Telemetry;

use crate::entity::id_or_none;
use crate::error::{Failure, Outcome};
use crate::maths::FcVec3;
use crate::memory::{List, Out, Tagged};

/// In the place of a surface, such as for a wheel that is in the air or stands on an entity.
pub const FC_NO_SURFACE: u32 = 4294967295;

pub fn surface_or_none(surface: Option<SurfaceId>) -> u32 {
    surface.map_or(FC_NO_SURFACE, |surface| surface.0.into())
}

/// What a driver feels. It is the mean over one tick.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcForces {
    pub size: u32,
    /// Newton-metres with which the road turns the driver's wheel to the right.
    pub steering_torque: f32,
    /// The tick that was measured. A sleeper keeps the figures of its last.
    pub tick: u64,
}

impl Tagged for FcForces {}

/// What the ground did to one wheel. Forces are in newtons, and each is the mean over one tick.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcWheelForces {
    pub size: u32,
    /// Its place among the level's surfaces, or `FC_NO_SURFACE`.
    pub surface: u32,
    /// What it stands on, or 0 for the level and in the air.
    pub entity: u64,
    /// Along the ground's normal.
    pub load: f32,
    /// Along the ground, the way that the wheel points.
    pub longitudinal: f32,
    /// Along the ground, to the wheel's right.
    pub lateral: f32,
    /// All three together, in world axes.
    pub force: FcVec3,
    /// Where that acts, from the centre of mass in the vehicle's axes.
    pub point: FcVec3,
    /// Newton-metres with which the tyre turns itself to the right.
    pub aligning_torque: f32,
    /// How much faster the tread turns than the wheel rolls: -1 when it is locked.
    pub slip_ratio: f32,
    /// Radians that it points to the right of where it is going.
    pub slip_angle: f32,
    /// Radians to the right.
    pub steering: f32,
    /// Radians that its top leans to the right, in the vehicle's axes.
    pub camber: f32,
}

impl Tagged for FcWheelForces {}

impl From<&WheelForces> for FcWheelForces {
    fn from(wheel: &WheelForces) -> Self {
        Self {
            size: 0,
            surface: surface_or_none(wheel.surface),
            entity: id_or_none(wheel.entity),
            load: wheel.load,
            longitudinal: wheel.longitudinal,
            lateral: wheel.lateral,
            force: wheel.force.into(),
            point: wheel.point.into(),
            aligning_torque: wheel.aligning_torque,
            slip_ratio: wheel.slip_ratio,
            slip_angle: wheel.slip_angle,
            steering: wheel.steering,
            camber: wheel.camber,
        }
    }
}

pub fn put_forces(telemetry: Option<&Telemetry>, out: Out<FcForces>) -> Outcome {
    let telemetry = telemetry.ok_or(Failure::NONE)?;
    let forces = telemetry.get::<CarForces>().ok_or(Failure::NONE)?;
    out.put(FcForces { size: 0, steering_torque: forces.steering_torque, tick: telemetry.tick() })
}

/// With no telemetry, the list is empty.
pub fn list_wheels(telemetry: Option<&Telemetry>, list: List<FcWheelForces>) -> Outcome {
    list.fill(
        telemetry.and_then(Telemetry::get::<CarForces>).iter().flat_map(|car| &car.wheels).map(Into::into),
    )
}
