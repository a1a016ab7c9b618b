//! What a server refuses its game.

use fullcircle_sim::{EntityId, WorldError};

use crate::{ClientId, PropertyError, SendError, TriggerId};

/// A call that the server refused. Nothing was changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// The world refused the change.
    #[error(transparent)]
    World(#[from] WorldError),
    /// The client has not joined, or has left.
    #[error("client {0} is not in the game")]
    NoSuchClient(ClientId),
    /// The server has its limit of players, and the client has been told so.
    #[error("the server is full")]
    Full,
    /// Another client has the seat, or there is no such seat.
    #[error("entity {0} has no free seat")]
    NoFreeSeat(EntityId),
    /// Only a character or a proxy can get into a seat, and only one that is in a seat can get out.
    #[error("entity {0} is not a character or a proxy that can do that")]
    NotAWalker(EntityId),
    /// The id was never given out, or its trigger has been removed.
    #[error("there is no trigger {}", .0.0)]
    NoSuchTrigger(TriggerId),
    /// The level has fewer props, or the game did not place them.
    #[error("the level has no prop {0} in this match")]
    NoSuchProp(usize),
    /// Each costs memory, so there is a limit.
    #[error("there are already 16,384 triggers")]
    TooManyTriggers,
    /// Every client must step each of them, so there is a limit.
    #[error("8 entities have already been set to be always predicted")]
    TooManyAlwaysPredicted,
    /// Clients were not told to draw within a rewind's reach.
    #[error("rewinding is off; start the server from ServerConfig::with_rewind")]
    NoRewind,
    /// A game message was not sent.
    #[error(transparent)]
    Send(#[from] SendError),
    /// A property was not set.
    #[error(transparent)]
    Property(#[from] PropertyError),
    /// The level and definitions are too large to send.
    #[error(
        "the level takes over 2 GiB, or its index or the definitions over 32 MiB, or a changed model over 1 MiB"
    )]
    SettingTooLarge,
    /// Each client that joins is sent them all at once, so there is a limit.
    #[error("the kinds that have been added in this match would take over 512 KiB")]
    AddedKindsTooLarge,
    /// Edits are kept until the next tick sends them, so there is a limit.
    #[error("the level has had its limit of 131,072 edits since the last tick")]
    TooManyEdits,
    /// A value was scheduled for a tick that has been stepped.
    #[error(
        "tick {tick} has been stepped; schedule for {next} or later, and add Server::schedule_lead to be predicted"
    )]
    TooLate {
        /// The tick that was asked for.
        tick: u64,
        /// The first that can still be changed.
        next: u64,
    },
    /// A value was scheduled for a tick that is too far off.
    #[error("tick {0} is over an hour ahead")]
    TooEarly(u64),
    /// Each waits in memory, on the server and on clients.
    #[error(
        "too many values are scheduled: up to 4,096 conditions, 128 fields of one entity, and 131,072 fields in all"
    )]
    TooManyScheduled,
    /// The world's level was edited before the server had it, so clients could not be told how.
    #[error("the level has been edited; give the server a world on the setting's own level")]
    LevelEdited,
    /// The world's tick is too high to count on from.
    #[error("the world's tick is past 2^40")]
    TickTooLarge,
}
