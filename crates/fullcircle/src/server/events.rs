//! What a server tells its game.

use fullcircle_sim::{Body, EntityId, KindId, Vec3};

use crate::{ClientId, JoinToken, Request, Seat, TriggerId};

/// Something that the game should act on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// On a server that [vets newcomers](crate::ServerConfig::vets_newcomers), a client wants to join. It is sent nothing until
    /// the game [accepts](crate::Server::accept) or [disconnects](crate::Server::disconnect) it.
    #[non_exhaustive]
    Knocked {
        /// Who.
        client: ClientId,
        /// What it calls itself.
        name: String,
        /// What it gave to join with.
        token: Option<JoinToken>,
        /// If it has the seat key of a player who is here or away, that player's account. It then needs no new token.
        account: Option<String>,
    },
    /// The server has turned away a client that had not joined.
    #[non_exhaustive]
    Refused {
        /// Who.
        client: ClientId,
        /// Why, for counting.
        rejection: Rejection,
        /// Why, as the client was told.
        reason: String,
    },
    /// A client has the setting, and watches until the game seats it.
    #[non_exhaustive]
    Joined {
        /// Who.
        client: ClientId,
        /// What it calls itself. This and `vehicle` are its own words, with control characters replaced.
        name: String,
        /// The vehicle that it asked for, if any.
        vehicle: Option<String>,
        /// Whether the game knows this player already, from a match before a [change of
        /// level](crate::Server::change_level).
        again: bool,
    },
    /// A player has changed seats, or made or released a joint, by their own request.
    #[non_exhaustive]
    Granted {
        /// Who.
        client: ClientId,
        /// What they asked for.
        request: Request,
    },
    /// A client's game has sent a message. The world is at the tick that the client had reached when it did, unless
    /// the client is [loading](crate::Server::loading): then it sent it in the last match.
    #[non_exhaustive]
    Message {
        /// Who.
        client: ClientId,
        /// Whatever it sent. Do not trust it.
        bytes: Vec<u8>,
    },
    /// An entity has come into a trigger volume. Within a tick, these come in the order in which they happened.
    #[non_exhaustive]
    Entered {
        /// Which volume.
        trigger: TriggerId,
        /// Who.
        entity: EntityId,
        /// When: a tick, and the fraction of the next that had passed.
        tick: f64,
        /// How it was moving, to tell which way it came through a gate.
        velocity: Vec3,
    },
    /// An entity has gone out of a trigger volume, or out of the world.
    #[non_exhaustive]
    Exited {
        /// Which volume.
        trigger: TriggerId,
        /// Who.
        entity: EntityId,
    },
    /// A character or a proxy has got into a seat, and is out of the world until it alights.
    #[non_exhaustive]
    Boarded {
        /// Who.
        walker: EntityId,
        /// Where.
        seat: Seat,
    },
    /// A character or a proxy is back in the world, beside the seat that it had.
    #[non_exhaustive]
    Alighted {
        /// Who. It has the id that it had.
        walker: EntityId,
    },
    /// An entity has [fallen](crate::sim::World::fallen) below the level's floor, and has been removed. So has each
    /// walker that sat in it, with an event of its own.
    #[non_exhaustive]
    Fell {
        /// Which one it was.
        entity: EntityId,
        /// What it was.
        kind: KindId,
        /// Where it was last, and how it moved. A walker in a seat has its vehicle's.
        body: Body,
    },
    /// What a player sat in, or walked as, has [fallen](Self::Fell). They watch until the game seats them again. These
    /// come after every `Fell` of their tick.
    #[non_exhaustive]
    Unseated {
        /// Who. They may be away.
        client: ClientId,
        /// The seat that they had.
        seat: Seat,
        /// Their character or proxy, if they had one. It has gone too.
        walker: Option<EntityId>,
    },
    /// Ticks have been late, or are on time again. The server never skips physics. It sends distant updates less often.
    #[non_exhaustive]
    Overloaded {
        /// From 1, where only what is past 800 m is slowed, to 3, where all past 200 m is. 0 is recovered.
        shedding: u8,
    },
    /// A player's connection has ended without their quitting, and their seat is kept.
    /// [`Returned`](Self::Returned) or [`Left`](Self::Left) follows.
    #[non_exhaustive]
    Away {
        /// What they are called meanwhile, since the transport may give their old id to a stranger.
        client: ClientId,
        /// What they were called.
        was: ClientId,
        /// Why, for people to read.
        reason: String,
    },
    /// A player who was away has joined again, and has their seat. This comes in the place of
    /// [`Joined`](Self::Joined), unless they have yet to join the present match: then that follows.
    #[non_exhaustive]
    Returned {
        /// Their new connection.
        client: ClientId,
        /// What they were called while away.
        was: ClientId,
    },
    /// A client that had joined is gone. Its vehicle stays, and comes to a stop.
    #[non_exhaustive]
    Left {
        /// Who.
        client: ClientId,
        /// What it sat in. If it had got in on foot, this is its walker, which has been put out.
        entity: Option<EntityId>,
        /// Why, for people to read.
        reason: String,
    },
    /// As the server was made, this machine [computed differently](crate::sim::check_platform). Its clients will be
    /// corrected often.
    PlatformDiffers(crate::sim::PlatformError),
}

/// Why the server itself turned a client away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rejection {
    /// It has its limit of players.
    Full,
    /// The client has another protocol, physics or model.
    Incompatible,
    /// What the client sent was no way to join.
    Malformed,
    /// The client stopped partway.
    Stalled,
}

impl Rejection {
    /// Its name in logs and metrics.
    pub fn key(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Incompatible => "incompatible",
            Self::Malformed => "malformed",
            Self::Stalled => "stalled",
        }
    }
}
