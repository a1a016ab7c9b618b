//! What a game's rules have told a client: properties, conditions, and the changes that are coming.

use std::ffi::c_char;

use super::FcClient;
use crate::air::FcAir;
use crate::conditions::{FcConditions, FcScheduled};
use crate::error::{Failure, FcResult};
use crate::maths::FcPoint;
use crate::memory::{List, Out};
use crate::property::{self, FcOwner, FcProperty};

/// One property as the server last sent it, or `FC_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_property(
    client: FcClient,
    owner: FcOwner,
    name: *const c_char,
    property: *mut FcProperty,
) -> FcResult {
    client.call_entry(|entry| {
        property::put_one(entry.source.shown().properties(), &mut entry.properties, owner, name, property)
    })
}

/// As `fc_server_properties`, for those that the client has been sent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_properties(
    client: FcClient,
    owner: *const FcOwner,
    name: *const c_char,
    items: *mut FcProperty,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    client.call_entry(|entry| {
        let list = List::tagged(items, capacity, count)?;
        property::list(entry.source.shown().properties(), &mut entry.properties, owner, name, list)
    })
}

/// The weather, the start signal and the game's values, in the tick that the player is driving in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_conditions(client: FcClient, conditions: *mut FcConditions) -> FcResult {
    client.call_view(|source| {
        Out::tagged(conditions, "conditions")?
            .put(source.conditions().ok_or_else(Failure::not_joined)?.into())
    })
}

/// The air at a point in that tick, with the wind of those conditions. It is for a windsock or an airspeed dial.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_air(client: FcClient, point: FcPoint, air: *mut FcAir) -> FcResult {
    client.call_view(|source| {
        Out::tagged(air, "air")?.put(source.air_at(point.checked()?).ok_or_else(Failure::not_joined)?.into())
    })
}

/// Lists the changes to the conditions that are scheduled, in order. A countdown that is drawn from their `seconds` ends
/// in the frame in which this player's vehicle is let go.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_coming(
    client: FcClient,
    items: *mut FcScheduled,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    client.call_view(|source| {
        List::tagged(items, capacity, count)?.fill(source.coming().filter_map(FcScheduled::export))
    })
}
