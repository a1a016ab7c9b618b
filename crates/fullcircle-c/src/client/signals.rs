//! The dials and moving parts of what a client draws.

use fullcircle::sim::boat::BoatSignals;
use fullcircle::sim::car::{CarSignals, WheelSignals};
use fullcircle::sim::character::CharacterSignals;
use fullcircle::sim::helicopter::HelicopterSignals;
use fullcircle::sim::plane::PlaneSignals;
use fullcircle::sim::{Kind, Quat, State};

use super::FcClient;
use super::view::find;
use crate::error::FcResult;
use crate::maths::{FcQuat, FcVec3};
use crate::memory::{List, Out, Tagged};

/// An entity's dials. What its sort does not have is zero. For one that is only watched they are coarse.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcSignals {
    pub size: u32,
    /// Of a car's engine, or of a helicopter's main rotor.
    pub rpm: f32,
    /// A car's throttle, or how hard a plane's or a boat's engine works. A boat's is negative astern.
    pub throttle: f32,
    pub brake: f32,
    /// -1 is reverse and 0 is neutral.
    pub gear: i32,
    /// What a helicopter's engine delivers.
    pub power_kw: f32,
    /// At 1 the engine will not run.
    pub engine_damage: f32,
    /// A plane's rudder, or a boat's helm: from -1 to 1.
    pub rudder: f32,
    pub elevator: f32,
    pub aileron: f32,
    pub flaps: f32,
    /// From 0 to 1.
    pub ramp_open: f32,
    /// The middle of the ramp, from the centre of mass in the vehicle's axes.
    pub ramp_position: FcVec3,
    pub ramp_rotation: FcQuat,
    /// Of a car or a helicopter.
    pub is_engine_running: bool,
    /// A character's feet are on something.
    pub is_grounded: bool,
    pub is_swimming: bool,
    /// A character has been knocked down, or is dead.
    pub is_down: bool,
}

impl Tagged for FcSignals {}

impl FcSignals {
    fn of_model(kind: &Kind, state: &State) -> Self {
        let none = Self::default();
        if let Some(CarSignals { engine_rpm, engine_running, throttle, brake, gear, engine_damage, .. }) =
            CarSignals::new(kind, state, &[])
        {
            Self {
                rpm: engine_rpm,
                is_engine_running: engine_running,
                throttle,
                brake,
                gear,
                engine_damage,
                ..none
            }
        } else if let Some(HelicopterSignals { rotor_rpm, engine_running, power_kw, engine_damage, .. }) =
            HelicopterSignals::new(kind, state)
        {
            Self { rpm: rotor_rpm, is_engine_running: engine_running, power_kw, engine_damage, ..none }
        } else if let Some(PlaneSignals { power, elevator, rudder, aileron, flaps, engine_damage, .. }) =
            PlaneSignals::new(kind, state, &[])
        {
            Self { throttle: power, elevator, rudder, aileron, flaps, engine_damage, ..none }
        } else if let Some(BoatSignals { helm, power, engine_damage, .. }) = BoatSignals::new(kind, state) {
            Self { rudder: helm, throttle: power, engine_damage, ..none }
        } else if let Some(CharacterSignals { is_grounded, is_swimming, is_down, .. }) =
            CharacterSignals::new(kind, state)
        {
            Self { is_grounded, is_swimming, is_down, ..none }
        } else {
            none
        }
    }
}

/// One wheel.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcWheel {
    pub size: u32,
    /// From the centre of mass, in the vehicle's axes.
    pub hub: FcVec3,
    /// How far it has risen from where it stands at rest.
    pub travel: f32,
    /// Radians to the right.
    pub steering: f32,
    /// Radians a second, forwards. Add it up from frame to frame for the angle to draw.
    pub spin: f32,
    /// From 0 to 1, where the tyre has let go.
    pub slip: f32,
    pub damage: f32,
    pub is_grounded: bool,
}

impl Tagged for FcWheel {}

/// An entity's dials.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_view_signals(client: FcClient, entity: u64, signals: *mut FcSignals) -> FcResult {
    client.call(|client| {
        let (entity, kind) = find(client, entity)?;
        let (position, rotation) =
            kind.ramp_pose(&entity.state).unwrap_or((Default::default(), Quat::IDENTITY));
        Out::tagged(signals, "signals")?.put(FcSignals {
            ramp_open: kind.ramp_open(&entity.state).unwrap_or(0.0),
            ramp_position: position.into(),
            ramp_rotation: rotation.into(),
            ..FcSignals::of_model(kind, &entity.state)
        })
    })
}

/// Lists an entity's wheels, from front to back and left before right. It casts a ray for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_view_wheels(
    client: FcClient,
    entity: u64,
    items: *mut FcWheel,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    client.call(|client| {
        let (entity, kind) = find(client, entity)?;
        let wheels = WheelSignals::all(kind, &entity.state, &client.probe(entity)).into_iter();
        List::tagged(items, capacity, count)?.fill(wheels.map(
            |WheelSignals { hub, travel, steering, spin, slip, damage, is_grounded, .. }| FcWheel {
                size: 0,
                hub: hub.into(),
                travel,
                steering,
                spin,
                slip,
                damage,
                is_grounded,
            },
        ))
    })
}
