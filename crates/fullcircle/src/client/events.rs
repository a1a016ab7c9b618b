//! What a client tells its game.

use fullcircle_sim::{EntityId, KindId};

use crate::{Owner, Refusal, RequestId, Value};

/// Something that the game should act on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The setting has arrived, and the view will soon fill. It comes again after each change of level.
    Joined,
    /// The server has begun [a new match](crate::Server::change_level). The view is empty, and the client is out of the
    /// game until the next [`Joined`](Self::Joined), except that the server's messages still come. Drop whatever you
    /// keep by entity, kind or tick: the new match numbers those anew.
    LevelChanging,
    /// The server has changed this kind's definition, and [`Client::setting`](crate::Client::setting) is a new one.
    Redefined(KindId),
    /// [`Client::setting`](crate::Client::setting) is a new one, with this kind [added](crate::Server::add_kind). A projectile
    /// that a new model brings has an event of its own.
    KindAdded(KindId),
    /// An entity has [become another kind](crate::Server::change_kind). It may not be in the view.
    #[non_exhaustive]
    KindChanged {
        /// Which one.
        entity: EntityId,
        /// What it is now.
        kind: KindId,
    },
    /// The server has decided a request. If it refused, whatever the client predicted of it is undone.
    #[non_exhaustive]
    Answered {
        /// Which one.
        request: RequestId,
        /// What came of it.
        outcome: Result<(), Refusal>,
    },
    /// The server's game has sent a message.
    Message(Vec<u8>),
    /// A [property](crate::Client::properties) has come, changed or gone. Those of entities go with no event at a
    /// [change of level](Self::LevelChanging).
    #[non_exhaustive]
    PropertyChanged {
        /// Whose.
        owner: Owner,
        /// Which one.
        name: String,
        /// `None` if it has been removed, or if this client has left its audience.
        value: Option<Value>,
    },
    /// The connection is over.
    #[non_exhaustive]
    Disconnected {
        /// Why, for people to read.
        reason: String,
    },
    /// As the client was made, this machine [computed differently](crate::sim::check_platform). The client plays on,
    /// but is corrected often.
    PlatformDiffers(crate::sim::PlatformError),
    /// The tile of this number is [far behind](crate::ClientConfig::unload_distance), and [`Client::level`](crate::Client::level)
    /// no longer has it. Drop what you draw for it. It comes again, with any edits, when the player returns.
    TileUnloaded(usize),
}
