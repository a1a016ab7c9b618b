//! What a model in C can read of its vehicle, the match and its neighbours, and how it changes a neighbour's fields.

use std::ffi::c_char;

use fullcircle::sim::Conditions;
use fullcircle::sim::model::{BodyId, Gift};

use super::foreign::Found;
use super::stage::FcStep;
use super::step::numbered;
use crate::entity::field;
use crate::error::{Failure, FcResult, Outcome};
use crate::maths::{FcBody, FcVec3};
use crate::memory::{List, Out, Tagged, text};

/// Adds to the field. The amount may be negative.
pub const FC_GIFT_ADD: u32 = 0;
/// Sets the field.
pub const FC_GIFT_SET: u32 = 1;

/// An entity within a model's reach, as the tick began.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcNeighbour {
    pub size: u32,
    pub kind: u16,
    pub entity: u64,
    pub body: FcBody,
    /// From the model's centre of mass to its, in world axes. Prefer it to positions: it is as exact anywhere.
    pub offset: FcVec3,
}

impl Tagged for FcNeighbour {}

fn no_neighbour(entity: u64) -> Failure {
    Failure::not_found(format_args!("entity {entity} among those that `fc_step_nearby` lists in this tick"))
}

impl Found {
    fn neighbour(&self, entity: u64) -> Outcome<BodyId> {
        self.neighbours
            .iter()
            .find(|(id, _)| id.0 == entity)
            .map(|&(_, body)| body)
            .ok_or_else(|| no_neighbour(entity))
    }
}

/// In `begin`: one of the game's 16 scheduled values. A change wakes nothing, so a model that waits must not be settled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_value(step: FcStep, index: u32, value: *mut f32) -> FcResult {
    step.begin(|context, _, _| match (index as usize) < Conditions::VALUES {
        true => Out::new(value, "value")?.put(context.value(index as usize)),
        false => Err(Failure::not_found(format_args!("value {index}"))),
    })
}

/// In `begin`: a field of its own entity as the tick began, by the number that `fc_setup_field` gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_field(step: FcStep, field: u32, value: *mut f64) -> FcResult {
    step.begin(|context, setup_output, _| {
        Out::new(value, "value")?.put(context.field(numbered(&setup_output.fields, field, "field")?))
    })
}

/// In `begin`: lists the zones that it is in for any part of this tick. There are at most four.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_zones(
    step: FcStep,
    items: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    step.begin(|context, _, _| {
        List::new(items, capacity, count)?.fill(context.zones().map(|(id, _)| id.0.into()))
    })
}

/// In `begin`: whether one of those zones has this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_is_in_zone(step: FcStep, name: *const c_char, value: *mut bool) -> FcResult {
    step.begin(|context, _, _| Out::new(value, "value")?.put(context.is_in_zone(text(name, "name")?)))
}

/// In `begin`: lists the entities whose bounding boxes are within its `fc_setup_reach`, in the order of their ids. It
/// leaves out projectiles, and whatever its layers do not collide with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_nearby(
    step: FcStep,
    items: *mut FcNeighbour,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    step.begin(|context, _, found| {
        let list = List::tagged(items, capacity, count)?;
        found.neighbours.clear();
        list.fill(context.nearby().map(|other| {
            found.neighbours.push((other.id, other.body_id));
            let (kind, entity) = (other.kind_id.0, other.id.0);
            FcNeighbour { size: 0, kind, entity, body: other.body.into(), offset: other.offset.into() }
        }))
    })
}

/// In `begin`: a field of one of those as the tick began, or `FC_ERROR_NOT_FOUND` if its kind has none of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_neighbour_field(
    step: FcStep,
    entity: u64,
    name: *const c_char,
    value: *mut f64,
) -> FcResult {
    step.begin(|context, _, _| {
        let other =
            context.nearby().find(|other| other.id.0 == entity).ok_or_else(|| no_neighbour(entity))?;
        Out::new(value, "value")?.put(field(other.kind, other.state, text(name, "name")?)?)
    })
}

/// In `end`: changes a field of an entity that `fc_step_nearby` listed in this tick, by one of the `FC_GIFT` sorts. The
/// result stays within the field's range. It gives `FC_NONE` if the entity has no such field that can be set, the
/// number is not finite, or this entity has given 64 times in this tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_give(
    step: FcStep,
    entity: u64,
    name: *const c_char,
    sort: u32,
    value: f64,
) -> FcResult {
    step.end(|effects, _, found| {
        let gift = match sort {
            FC_GIFT_ADD => Gift::Add(value),
            FC_GIFT_SET => Gift::Set(value),
            _ => return Err(Failure::choice(sort, "FC_GIFT")),
        };
        effects.give(found.neighbour(entity)?, text(name, "name")?, gift).then_some(()).ok_or(Failure::NONE)
    })
}

/// In `end`: a field that `fc_step_give` could change, with this tick's gifts so far, or `FC_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_recipient_field(
    step: FcStep,
    entity: u64,
    name: *const c_char,
    value: *mut f64,
) -> FcResult {
    step.end(|effects, _, found| {
        let (out, name) = (Out::new(value, "value")?, text(name, "name")?);
        out.put(effects.recipient_field(found.neighbour(entity)?, name).ok_or(Failure::NONE)?.1)
    })
}
