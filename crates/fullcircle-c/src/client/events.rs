//! What a client has to tell the game.

use std::ffi::c_char;

use fullcircle::{ClientEvent, Refusal};

use super::FcClient;
use crate::error::{Failure, FcResult};
use crate::memory::{FcBytes, Out, OutBuffer, Tagged};
use crate::property::FcProperty;

/// Which members of an `FcClientEvent` count. Later releases may add sorts.
#[repr(u32)]
#[derive(Clone, Copy, Default)]
pub enum FcClientEventSort {
    /// The setting has arrived, and the view will soon fill.
    #[default]
    FcClientJoined,
    /// The server has changed the definition of `kind`.
    FcClientRedefined,
    /// The server has given its `answer` to `request`. A refusal has a `reason`.
    FcClientAnswered,
    /// The server's game has sent `bytes`.
    FcClientMessage,
    /// The connection is over, for a `reason`.
    FcClientDisconnected,
    /// This machine computes differently, as `reason` says. The client plays on, but is corrected often.
    FcClientPlatformDiffers,
    /// The level's `tile` is far behind, and the client no longer has it. Drop what you draw for it.
    FcClientTileUnloaded,
    /// The server has begun a new match. Drop all that you drew: its ids mean nothing now. `FC_CLIENT_JOINED` follows
    /// once the level has come.
    FcClientLevelChanging,
    /// A `property` has come, changed or gone. Those of entities go with no event when the level changes.
    FcClientPropertyChanged,
    /// The server has added `kind`, so ask for the setting again.
    FcClientKindAdded,
    /// `entity`, which may not be in the view, has become another `kind`.
    FcClientKindChanged,
}

/// What came of a request. Later releases may add refusals.
#[repr(u32)]
#[derive(Clone, Copy, Default)]
pub enum FcAnswer {
    #[default]
    FcAnswerGranted,
    /// For none of the reasons below.
    FcAnswerRefused,
    FcAnswerNoSuchEntity,
    FcAnswerNoSuchSeat,
    FcAnswerTaken,
    FcAnswerOutOfReach,
    FcAnswerNotAboard,
    FcAnswerNoRoom,
    FcAnswerDestroyed,
    FcAnswerLocked,
    FcAnswerTooMany,
    /// The joint cannot be made or released.
    FcAnswerJoint,
}

impl From<&Refusal> for FcAnswer {
    fn from(refusal: &Refusal) -> Self {
        match refusal {
            Refusal::NoSuchEntity => Self::FcAnswerNoSuchEntity,
            Refusal::NoSuchSeat => Self::FcAnswerNoSuchSeat,
            Refusal::Taken => Self::FcAnswerTaken,
            Refusal::OutOfReach => Self::FcAnswerOutOfReach,
            Refusal::NotAboard => Self::FcAnswerNotAboard,
            Refusal::NoRoom => Self::FcAnswerNoRoom,
            Refusal::Destroyed => Self::FcAnswerDestroyed,
            Refusal::Locked => Self::FcAnswerLocked,
            Refusal::TooMany => Self::FcAnswerTooMany,
            Refusal::Joint(_) => Self::FcAnswerJoint,
            _ => Self::FcAnswerRefused,
        }
    }
}

/// Something that the game should act on. Text that does not count is null.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcClientEvent {
    pub size: u32,
    pub sort: FcClientEventSort,
    pub request: u64,
    pub answer: FcAnswer,
    pub kind: u16,
    pub reason: *const c_char,
    pub bytes: FcBytes,
    pub tile: u32,
    pub entity: u64,
    pub property: FcProperty,
}

impl Tagged for FcClientEvent {}

impl FcClientEvent {
    fn export(event: ClientEvent, buffer: &mut OutBuffer) -> Option<Self> {
        use FcClientEventSort::*;
        let of = |sort| Self { sort, ..Self::default() };
        Some(match event {
            ClientEvent::Joined => of(FcClientJoined),
            ClientEvent::LevelChanging => of(FcClientLevelChanging),
            ClientEvent::Redefined(kind) => Self { kind: kind.0, ..of(FcClientRedefined) },
            ClientEvent::KindAdded(kind) => Self { kind: kind.0, ..of(FcClientKindAdded) },
            ClientEvent::KindChanged { entity, kind, .. } => {
                Self { entity: entity.0, kind: kind.0, ..of(FcClientKindChanged) }
            }
            ClientEvent::PropertyChanged { owner, name, value, .. } => Self {
                property: FcProperty::export(owner, &name, value.as_ref(), buffer),
                ..of(FcClientPropertyChanged)
            },
            ClientEvent::Answered { request, outcome, .. } => Self {
                request: request.0,
                answer: outcome.as_ref().err().map(Into::into).unwrap_or_default(),
                reason: buffer.text(outcome.err().map(|refusal| refusal.to_string()).as_deref()),
                ..of(FcClientAnswered)
            },
            ClientEvent::Message(bytes) => Self { bytes: buffer.bytes(bytes), ..of(FcClientMessage) },
            ClientEvent::Disconnected { reason, .. } => {
                Self { reason: buffer.text(&*reason), ..of(FcClientDisconnected) }
            }
            ClientEvent::PlatformDiffers(error) => {
                Self { reason: buffer.text(&*error.to_string()), ..of(FcClientPlatformDiffers) }
            }
            ClientEvent::TileUnloaded(tile) => Self { tile: tile as u32, ..of(FcClientTileUnloaded) },
            _ => return None,
        })
    }
}

/// The next thing that the game should know, or `FC_NONE`. Its text and bytes last until the next such call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_poll_event(client: FcClient, event: *mut FcClientEvent) -> FcResult {
    client.call_entry(|entry| {
        let out = Out::tagged(event, "event")?;
        entry.event = OutBuffer::default();
        let mut events = std::iter::from_fn(|| entry.source.poll_event());
        out.put(events.find_map(|event| FcClientEvent::export(event, &mut entry.event)).ok_or(Failure::NONE)?)
    })
}
