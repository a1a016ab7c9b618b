//! What a server has to tell the game.

use std::ffi::c_char;

use fullcircle::{ClientId, ServerEvent};
use fullcircle_host::HostEvent;

use super::{Backend, FcServer, ServerEntry};
use crate::entity::{FcSeat, id_or_none};
use crate::error::{Failure, FcResult, Outcome};
use crate::maths::{FcBody, FcVec3};
use crate::memory::{FcBytes, Out, OutBuffer, Tagged};
use crate::request::FcRequest;

/// Which members of an `FcServerEvent` count. Later releases may add sorts.
#[repr(u32)]
#[derive(Clone, Copy, Default)]
pub enum FcServerEventSort {
    /// `client`, called `name`, wants to join with `token`. Accept it or disconnect it. If it has the seat key of a
    /// player who is here or away, `account` is that player's.
    #[default]
    FcServerKnocked,
    /// The server has turned `client` away, for a `reason`.
    FcServerRefused,
    /// `client`, called `name`, watches until the game seats it. It may have asked for a `vehicle`. After a change of
    /// level, each player joins with `is_again`.
    FcServerJoined,
    /// `client` has had its `request` granted.
    FcServerGranted,
    /// `client` has sent `bytes`. Do not trust them.
    FcServerMessage,
    /// `entity` has come into `trigger`, at `tick` and with `velocity`.
    FcServerEntered,
    /// `entity` has gone out of `trigger`, or out of the world.
    FcServerExited,
    /// `entity`, a character or a proxy, has got into `seat`, and is out of the world until it alights.
    FcServerBoarded,
    /// `entity` is back in the world.
    FcServerAlighted,
    /// Ticks are late, and distant updates are slowed: `shedding` is 1 to 3, or 0 once it has recovered.
    FcServerOverloaded,
    /// The player who `was` has lost their connection for a `reason`, keeps their seat, and is `client` meanwhile.
    FcServerAway,
    /// The player who `was` away is back as `client`.
    FcServerReturned,
    /// `client` is gone, for a `reason`. Its `entity` stays, and comes to a stop.
    FcServerLeft,
    /// This machine computes differently, as `reason` says, so its clients will be corrected often.
    FcServerPlatformDiffers,
    /// `entity`, of `kind`, has fallen below the level's floor as `body`, and has been removed.
    FcServerFell,
    /// `client` has no seat, since what had their `seat` fell. So did `entity`, their walker, if they had one.
    FcServerUnseated,
    /// A host has begun a match, so set its world up, unless that `is_resumed` from the save. Ids of entities, kinds and
    /// triggers from an earlier match mean nothing now.
    FcServerMatchStarted,
}

/// Something that the game should act on. Text that does not count, or was not given, is null.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcServerEvent {
    pub size: u32,
    pub sort: FcServerEventSort,
    pub client: u64,
    pub was: u64,
    pub entity: u64,
    pub trigger: u64,
    pub seat: FcSeat,
    pub tick: f64,
    pub velocity: FcVec3,
    pub shedding: u32,
    pub name: *const c_char,
    pub vehicle: *const c_char,
    pub token: *const c_char,
    pub account: *const c_char,
    pub reason: *const c_char,
    pub bytes: FcBytes,
    pub request: FcRequest,
    pub body: FcBody,
    pub kind: u16,
    pub is_again: bool,
    pub is_resumed: bool,
}

impl Tagged for FcServerEvent {}

impl FcServerEvent {
    fn export(event: ServerEvent, buffer: &mut OutBuffer) -> Option<Self> {
        use FcServerEventSort::*;
        let of = |sort| Self { sort, ..Self::default() };
        let about = |sort, client: ClientId| Self { client: client.0, ..of(sort) };
        Some(match event {
            ServerEvent::Knocked { client, name, token, account, .. } => Self {
                name: buffer.text(&*name),
                token: buffer.text(token.as_deref()),
                account: buffer.text(account.as_deref()),
                ..about(FcServerKnocked, client)
            },
            ServerEvent::Refused { client, reason, .. } => {
                Self { reason: buffer.text(&*reason), ..about(FcServerRefused, client) }
            }
            ServerEvent::Joined { client, name, vehicle, again, .. } => Self {
                is_again: again,
                name: buffer.text(&*name),
                vehicle: buffer.text(vehicle.as_deref()),
                ..about(FcServerJoined, client)
            },
            ServerEvent::Granted { client, request, .. } => {
                Self { request: FcRequest::of(request)?, ..about(FcServerGranted, client) }
            }
            ServerEvent::Message { client, bytes, .. } => {
                Self { bytes: buffer.bytes(bytes), ..about(FcServerMessage, client) }
            }
            ServerEvent::Entered { trigger, entity, tick, velocity, .. } => Self {
                trigger: trigger.0,
                entity: entity.0,
                tick,
                velocity: velocity.into(),
                ..of(FcServerEntered)
            },
            ServerEvent::Exited { trigger, entity, .. } => {
                Self { trigger: trigger.0, entity: entity.0, ..of(FcServerExited) }
            }
            ServerEvent::Boarded { walker, seat, .. } => {
                Self { entity: walker.0, seat: Some(seat).into(), ..of(FcServerBoarded) }
            }
            ServerEvent::Alighted { walker, .. } => Self { entity: walker.0, ..of(FcServerAlighted) },
            ServerEvent::Fell { entity, kind, body, .. } => {
                Self { entity: entity.0, kind: kind.0, body: body.into(), ..of(FcServerFell) }
            }
            ServerEvent::Unseated { client, seat, walker, .. } => Self {
                seat: Some(seat).into(),
                entity: id_or_none(walker),
                ..about(FcServerUnseated, client)
            },
            ServerEvent::Overloaded { shedding, .. } => {
                Self { shedding: shedding.into(), ..of(FcServerOverloaded) }
            }
            ServerEvent::Away { client, was, reason, .. } => {
                Self { was: was.0, reason: buffer.text(&*reason), ..about(FcServerAway, client) }
            }
            ServerEvent::Returned { client, was, .. } => {
                Self { was: was.0, ..about(FcServerReturned, client) }
            }
            ServerEvent::Left { client, entity, reason, .. } => Self {
                entity: id_or_none(entity),
                reason: buffer.text(&*reason),
                ..about(FcServerLeft, client)
            },
            ServerEvent::PlatformDiffers(error) => {
                Self { reason: buffer.text(&*error.to_string()), ..of(FcServerPlatformDiffers) }
            }
            _ => return None,
        })
    }
}

impl ServerEntry {
    pub(super) fn poll_event(&mut self, out: Out<FcServerEvent>) -> Outcome {
        self.event = OutBuffer::default();
        let mut events = std::iter::from_fn(|| match &mut self.server {
            Backend::Bare(server) => server.poll_event().map(HostEvent::Server),
            Backend::Hosted(hosted) => hosted.host.poll_event(),
        });
        let next = events.find_map(|event| match event {
            HostEvent::Server(event) => FcServerEvent::export(event, &mut self.event),
            HostEvent::MatchStarted { is_resumed, .. } => Some(FcServerEvent {
                sort: FcServerEventSort::FcServerMatchStarted,
                is_resumed,
                ..Default::default()
            }),
            _ => None,
        });
        out.put(next.ok_or(Failure::NONE)?)
    }
}

/// The next thing that the game should know, or `FC_NONE`. Its text and bytes last until the next such call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_poll_event(server: FcServer, event: *mut FcServerEvent) -> FcResult {
    server.call_entry(|entry| entry.poll_event(Out::tagged(event, "event")?))
}
