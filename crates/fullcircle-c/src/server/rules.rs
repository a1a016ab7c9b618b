//! What a game's rules tell clients: properties, and values that are scheduled so that clients predict them.

use std::ffi::c_char;

use fullcircle::sim::EntityId;

use super::FcServer;
use super::players::audience;
use crate::air::FcAir;
use crate::conditions::{FcConditions, FcScheduled, FcTuning};
use crate::error::{Failure, FcResult};
use crate::maths::FcPoint;
use crate::memory::{List, Out, read_tagged, text};
use crate::property::{self, FcOwner, FcProperty};

/// Sets a property, which reaches clients with the next tick, and late joiners too. A new one is for everyone, and one
/// that exists keeps its audience. It goes when its owner does. A server has up to 65,536.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_set_property(server: FcServer, property: *const FcProperty) -> FcResult {
    server.call(|server| {
        let (owner, name, value) = read_tagged(property, "property")?.import()?;
        Ok(server.set_property(owner, name, value)?)
    })
}

/// The same, and says which clients are sent it, by one of the `FC_AUDIENCE` sorts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_set_property_for(
    server: FcServer,
    property: *const FcProperty,
    sort: u32,
    clients: *const u64,
    count: usize,
) -> FcResult {
    server.call(|server| {
        let (owner, name, value) = read_tagged(property, "property")?.import()?;
        Ok(server.set_property_for(owner, name, value, audience(sort, clients, count)?)?)
    })
}

/// Removes a property with its audience, or gives `FC_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_remove_property(
    server: FcServer,
    owner: FcOwner,
    name: *const c_char,
) -> FcResult {
    server.call(|server| {
        server.remove_property(owner.owner()?, text(name, "name")?).map(drop).ok_or(Failure::NONE)
    })
}

/// One property, or `FC_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_property(
    server: FcServer,
    owner: FcOwner,
    name: *const c_char,
    property: *mut FcProperty,
) -> FcResult {
    server.call_entry(|entry| {
        property::put_one(entry.server.properties(), &mut entry.properties, owner, name, property)
    })
}

/// Lists the properties that have an owner and a name, whatever their audience. Either may be null, for any. The match's
/// come first, then players', then entities'.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_properties(
    server: FcServer,
    owner: *const FcOwner,
    name: *const c_char,
    items: *mut FcProperty,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    server.call_entry(|entry| {
        let list = List::tagged(items, capacity, count)?;
        property::list(entry.server.properties(), &mut entry.properties, owner, name, list)
    })
}

/// Makes a change just before `tick` is stepped: from the next tick to an hour ahead. A client that hears of it in time
/// is not corrected. A second change of the same thing for the same tick takes the place of the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_schedule(
    server: FcServer,
    tick: u64,
    change: *const FcScheduled,
) -> FcResult {
    server.call(|server| Ok(server.schedule(tick, read_tagged(change, "change")?.import()?)?))
}

/// How many ticks after the last one to schedule for, so that every player hears in time. Ask once in a tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_schedule_lead(server: FcServer, ticks: *mut u64) -> FcResult {
    server.call(|server| Out::new(ticks, "ticks")?.put(server.schedule_lead()))
}

/// The weather, the start signal and the game's values, as of the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_conditions(server: FcServer, conditions: *mut FcConditions) -> FcResult {
    server.call(|server| Out::tagged(conditions, "conditions")?.put((*server.world().conditions()).into()))
}

/// The air at a point as of the last tick, with the wind of those conditions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_air(server: FcServer, point: FcPoint, air: *mut FcAir) -> FcResult {
    server.call(|server| Out::tagged(air, "air")?.put(server.world().air_at(point.checked()?).into()))
}

/// Tunes a vehicle or a character at once. Those who predict it are corrected, which scheduling it avoids.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_set_tuning(server: FcServer, entity: u64, tuning: FcTuning) -> FcResult {
    server.call(|server| Ok(server.set_tuning(EntityId(entity), &tuning.into())?))
}

/// Says whether every seated client predicts an entity at any distance, whatever its definition says. Up to 8 can be.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_set_always_predicted(server: FcServer, entity: u64, is_always: bool) -> FcResult {
    server.call(|server| Ok(server.set_always_predicted(EntityId(entity), is_always)?))
}

/// Lists the entities that were always predicted in the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_always_predicted(
    server: FcServer,
    items: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    server.call(|server| List::new(items, capacity, count)?.fill(server.always_predicted().map(|id| id.0)))
}
