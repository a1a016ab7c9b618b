//! Making and releasing joints. The outcome follows from the level and the two states alone, so a
//! client that has both predicts it exactly.

use serde::{Deserialize, Serialize};

use super::{JointDef, JointState, LineDef, sling_legs};
use crate::chassis::Coupling;
use crate::dynamics::stands_on;
use crate::level::Level;
use crate::numeric::float::Limit;
use crate::state::between;
use crate::{DVec3, Entity, EntityId, Quat, Setting, State, Vec3};

/// A hitch or a lashing takes hold only of what moves slower than this against it, in metres a second.
const STEADY: f32 = 2.0;

/// What to take hold of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Anchor {
    /// Another entity, at whichever point of it suits the coupling.
    Entity(EntityId),
    /// The first part of the level that lies towards this point, in world coordinates. Only a rope can.
    Level([f64; 3]),
}

/// Why a joint could not be made or released.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum JointError {
    /// The number is past the end of the holder's couplings.
    #[error("there is no such coupling")]
    NoSuchCoupling,
    /// Release it first.
    #[error("the coupling already holds something")]
    InUse,
    /// There is nothing to release.
    #[error("the coupling holds nothing")]
    Empty,
    /// Further away than the coupling's `reach_m`, or than its line is long.
    #[error("it is out of the coupling's reach")]
    OutOfReach,
    /// Over 2 m/s against a hitch or a lashing.
    #[error("it is moving too fast to take hold of")]
    TooFast,
    /// Such as a hitch on something with no drawbar, or a lashing on something that is not aboard.
    #[error("the coupling cannot hold that")]
    Unsuitable,
}

/// An [`Anchor`] whose entity has been found.
pub(crate) enum Target<'a> {
    Entity(&'a Entity),
    Level(DVec3),
}

fn coupling_of<'a>(setting: &'a Setting, holder: &Entity, index: usize) -> Result<&'a Coupling, JointError> {
    setting.known(holder.kind).chassis.fittings.couplings.get(index).ok_or(JointError::NoSuchCoupling)
}

/// The holder's state with the joint released.
pub(crate) fn detach(setting: &Setting, holder: &Entity, index: usize) -> Result<State, JointError> {
    let (coupling, mut state) = (coupling_of(setting, holder, index)?, holder.state.clone());
    coupling.hold(&state).ok_or(JointError::Empty)?;
    coupling.set_hold(&mut state, None);
    Ok(state)
}

/// The holder's state with the joint made.
pub(crate) fn attach(
    setting: &Setting,
    level: &Level,
    holder: &Entity,
    index: usize,
    target: Target,
) -> Result<State, JointError> {
    let (coupling, mut state) = (coupling_of(setting, holder, index)?, holder.state.clone());
    if coupling.hold(&state).is_some() {
        return Err(JointError::InUse);
    }
    let hold = match target {
        Target::Entity(other) if other.id == holder.id || !setting.known(other.kind).is_solid() => {
            Err(JointError::Unsuitable)
        }
        Target::Entity(other) => hold_entity(setting, coupling, holder, other),
        Target::Level(point) => hold_level(coupling, &state, level, point),
    };
    coupling.set_hold(&mut state, Some(hold?));
    Ok(state)
}

fn paid_out(line: LineDef, needed: f32) -> Result<f32, JointError> {
    match line.winch {
        _ if needed > line.length_m => Err(JointError::OutOfReach),
        Some(_) => Ok(needed.at_least(LineDef::SHORTEST)),
        None => Ok(line.length_m),
    }
}

fn hold_level(
    coupling: &Coupling,
    state: &State,
    level: &Level,
    point: DVec3,
) -> Result<JointState, JointError> {
    let JointDef::Rope(line) = coupling.def.joint else { return Err(JointError::Unsuitable) };
    let hook = level.place(state.grid_position()) + (state.body().rotation * coupling.arm).as_dvec3();
    let direction = (point - level.origin() - hook).try_normalize().ok_or(JointError::OutOfReach)?.as_vec3();
    let distance = level.cast(hook, direction, coupling.def.reach_m).ok_or(JointError::OutOfReach)?.distance;
    let place = hook + (direction * distance).as_dvec3();
    Ok(JointState { to: None, place, length: paid_out(line, distance)?, turn: Quat::IDENTITY })
}

fn hold_entity(
    setting: &Setting,
    coupling: &Coupling,
    holder: &Entity,
    other: &Entity,
) -> Result<JointState, JointError> {
    let kind = setting.known(other.kind);
    let (own, body) = (holder.state.body(), other.state.body());
    let offset = between(holder.state.grid_position(), other.state.grid_position()).as_vec3();
    // The coupling, in the axes of what it is to hold.
    let hook = body.rotation.inverse() * (own.rotation * coupling.arm - offset);
    let nearest = |a: &Vec3, b: &Vec3| a.distance_squared(hook).total_cmp(&b.distance_squared(hook));
    let arm = match coupling.def.joint {
        JointDef::Hitch | JointDef::FifthWheel => kind.chassis.fittings.drawbar,
        JointDef::Rope(_) => kind.chassis.fittings.eyes.iter().copied().min_by(nearest).or_else(|| {
            let colliders = kind.chassis.colliders.iter();
            colliders.map(|part| part.shape.project_point(&part.pose, hook, false).point).min_by(nearest)
        }),
        JointDef::Sling(_) => Some(Vec3::ZERO),
        JointDef::Lashing => (other.state.carrier() == Some(holder.id) || stands_on(setting, other, holder))
            .then_some(Vec3::ZERO),
    };
    let is_within_reach = |arm: Vec3| arm.distance(hook) <= coupling.def.reach_m;
    let arm = arm.ok_or(if is_within_reach(hook.clamp(kind.extent.mins, kind.extent.maxs)) {
        JointError::Unsuitable
    } else {
        JointError::OutOfReach
    })?;
    if !is_within_reach(arm) {
        return Err(JointError::OutOfReach);
    }

    let point = body.rotation * arm;
    let slip = body.velocity + body.angular_velocity.cross(point)
        - own.velocity
        - own.angular_velocity.cross(offset + point);
    let hold = JointState {
        to: Some(other.id),
        place: arm.as_dvec3(),
        length: arm.distance(hook),
        turn: Quat::IDENTITY,
    };
    match coupling.def.joint {
        JointDef::Rope(line) => Ok(JointState { length: paid_out(line, hold.length)?, ..hold }),
        JointDef::Sling(line) => {
            // Long enough that no leg starts stretched.
            let needed = |leg: Vec3| {
                leg.y + (leg.distance_squared(hook) - leg.with_y(0.0).length_squared()).at_least(0.0).sqrt()
            };
            Ok(JointState {
                length: paid_out(line, sling_legs(kind).map(needed).into_iter().fold(0.0, f32::at_least))?,
                ..hold
            })
        }
        _ if slip.length() > STEADY => Err(JointError::TooFast),
        JointDef::Hitch | JointDef::FifthWheel => {
            Ok(JointState { length: hold.length.at_least(0.01), ..hold })
        }
        JointDef::Lashing => {
            let back = own.rotation.inverse();
            Ok(JointState { place: (back * offset).as_dvec3(), turn: back * body.rotation, ..hold })
        }
    }
}
