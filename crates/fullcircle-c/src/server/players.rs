//! A server's players: who is let in, where they sit, what they see and what they are told.

use std::ffi::c_char;

use fullcircle::sim::EntityId;
use fullcircle::{Audience, ClientId, MAX_GAME_MESSAGE_BYTES, Server, ServerError};

use super::FcServer;
use crate::entity::{FcSeat, id_or_none};
use crate::error::{Failure, FcResult, Outcome};
use crate::input::FcInput;
use crate::maths::FcPoint;
use crate::memory::{FcName, List, Out, Tagged, array, optional_text, text};

/// Only the clients that are listed.
pub const FC_AUDIENCE_ONLY: u32 = 0;
/// All but the clients that are listed. With none, that is everyone.
pub const FC_AUDIENCE_EXCEPT: u32 = 1;
/// Only the player whose property it is, or whoever sits in the entity or walks as it. The list does not count.
pub const FC_AUDIENCE_OWNER: u32 = 2;

pub(super) unsafe fn audience(sort: u32, clients: *const u64, count: usize) -> Outcome<Audience> {
    let clients = array(clients, count, 1 << 16, "clients")?.iter().copied().map(ClientId).collect();
    match sort {
        FC_AUDIENCE_ONLY => Ok(Audience::Only(clients)),
        FC_AUDIENCE_EXCEPT if count == 0 => Ok(Audience::Everyone),
        FC_AUDIENCE_EXCEPT => Ok(Audience::Except(clients)),
        FC_AUDIENCE_OWNER => Ok(Audience::Owner),
        _ => Err(Failure::choice(sort, "FC_AUDIENCE")),
    }
}

/// A client that has joined.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcPlayer {
    pub size: u32,
    pub client: u64,
    pub seat: FcSeat,
    /// Their character or proxy, on foot or in a seat, or 0.
    pub walker: u64,
    /// What was stepped last, whole: also what their seat does not read.
    pub input: FcInput,
    /// Their connection has ended, and their seat is kept.
    pub is_away: bool,
    pub name: FcName,
    /// What they were accepted as, or empty.
    pub account: FcName,
}

impl Tagged for FcPlayer {}

impl FcPlayer {
    fn of(server: &Server, client: ClientId) -> Option<Self> {
        Some(Self {
            size: 0,
            client: client.0,
            name: server.name_of(client)?.into(),
            seat: server.seat_of(client).into(),
            walker: id_or_none(server.walker_of(client)),
            input: server.input(client).unwrap_or_default().into(),
            is_away: server.absent().any(|absent| absent == client),
            account: server.account_of(client).unwrap_or_default().into(),
        })
    }
}

/// Lets in a client that has knocked. `account` is who the game has found it to be, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_accept(server: FcServer, client: u64, account: *const c_char) -> FcResult {
    server.call(|server| match optional_text(account, "account")? {
        // Cut short, it could pass for another.
        Some(account) if !FcName::holds(account) => {
            Err(Failure::argument("an account takes up to 259 bytes"))
        }
        account => Ok(server.accept(ClientId(client), account)?),
    })
}

/// Closes a connection, if it is still open, with a reason that the client can show. Its seat is not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_disconnect(
    server: FcServer,
    client: u64,
    reason: *const c_char,
) -> FcResult {
    server.call(|server| text(reason, "reason").map(|reason| server.disconnect(ClientId(client), reason)))
}

/// Lists the players who are here, then those who are loading a new level, and then those who are away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_players(
    server: FcServer,
    items: *mut FcPlayer,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    server.call(|server| {
        let clients =
            server.players().map(|(client, _)| client).chain(server.loading()).chain(server.absent());
        List::tagged(items, capacity, count)?.fill(clients.filter_map(|client| FcPlayer::of(server, client)))
    })
}

/// Lists the ids of the players who have yet to join again after a change of level. They cannot be seated until then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_loading(
    server: FcServer,
    items: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    server.call(|server| List::new(items, capacity, count)?.fill(server.loading().map(|client| client.0)))
}

/// One player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_player(server: FcServer, client: u64, player: *mut FcPlayer) -> FcResult {
    server.call(|server| {
        let found =
            FcPlayer::of(server, ClientId(client)).ok_or(ServerError::NoSuchClient(ClientId(client)))?;
        Out::tagged(player, "player")?.put(found)
    })
}

/// Puts a client in a seat, or in none. This is also how a player is given a character or a proxy.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_seat(server: FcServer, client: u64, seat: FcSeat) -> FcResult {
    server.call(|server| Ok(server.seat_in(ClientId(client), seat.or_none())?))
}

/// Moves a client that has no seat. It then watches from there, and can ask for a seat within reach.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_set_place(server: FcServer, client: u64, place: FcPoint) -> FcResult {
    server.call(|server| Ok(server.set_place(ClientId(client), place.checked()?)?))
}

/// Puts a character or a proxy in a seat, with its player if it has one.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_board(server: FcServer, walker: u64, seat: FcSeat) -> FcResult {
    server.call(|server| Ok(server.board(EntityId(walker), seat.seat())?))
}

/// Puts it back in the world, at the nearest free place.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_alight(server: FcServer, walker: u64) -> FcResult {
    server.call(|server| Ok(server.alight(EntityId(walker))?))
}

/// The game's own input for a seat or a mover. It holds until the next call, and not while a player sits there.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_drive(server: FcServer, seat: FcSeat, input: FcInput) -> FcResult {
    server.call(|server| Ok(server.work_seat(seat.seat(), input.into())?))
}

/// While an entity is locked, players' requests for its seats and its joints are refused.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_set_locked(server: FcServer, entity: u64, is_locked: bool) -> FcResult {
    server.call(|server| Ok(server.set_locked(EntityId(entity), is_locked)?))
}

/// Says which clients are told of an entity, by one of the `FC_AUDIENCE` sorts. Whoever sits in it always is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_set_audience(
    server: FcServer,
    entity: u64,
    sort: u32,
    clients: *const u64,
    count: usize,
) -> FcResult {
    server.call(|server| Ok(server.set_audience(EntityId(entity), audience(sort, clients, count)?)?))
}

/// Sends up to 16,000 bytes to a client's game. They arrive whole, once and in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_send(
    server: FcServer,
    client: u64,
    data: *const u8,
    length: usize,
) -> FcResult {
    server.call(|server| {
        Ok(server.send(ClientId(client), array(data, length, MAX_GAME_MESSAGE_BYTES, "data")?)?)
    })
}

/// The same, to every client that has joined.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_broadcast(server: FcServer, data: *const u8, length: usize) -> FcResult {
    server.call(|server| Ok(server.broadcast(array(data, length, MAX_GAME_MESSAGE_BYTES, "data")?)?))
}
