//! A server's settings, and what it tells its game.

use std::time::Duration;

use fullcircle_sim::{EntityId, Vec3, WorldError};

use crate::{CauseCounts, ClientId, Request, Seat, SendError, TriggerId};

pub(super) const LONGEST_REWIND: Duration = Duration::from_millis(250);

/// A server's settings. Start from the default.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ServerConfig {
    /// The most players, with those who are away. Default 1,024.
    pub max_clients: usize,
    /// The most connections that have yet to join. Default 1,024. Past it, the one that has been quiet for longest
    /// makes room, so those that never finish cannot keep anyone out.
    pub max_joining: usize,
    /// Whether each newcomer waits for the game to answer [`ServerEvent::Knocked`]. Default false.
    pub vets_newcomers: bool,
    /// How long a seat is kept for a player whose connection has ended, if they have a [`SeatKey`](crate::SeatKey) or
    /// an account. Default zero. With more, the game must follow [`ServerEvent::Away`] and [`ServerEvent::Returned`].
    pub reconnect_grace: Duration,
    /// Datagrams from one client, with a burst of 4 s. The rest are dropped unread. Default 300: an honest one sends
    /// one for each tick.
    pub packets_per_second: u32,
    /// Requests and game messages from one client, with a burst of 30 s for an outage. Past it, the client is
    /// disconnected. Default 200: an honest one sends up to 76.
    pub messages_per_second: u32,
    /// The same for their bytes. Default 64,000: an honest one sends up to 33,000.
    pub reliable_bytes_per_second: u32,
    /// The pace at which one client is sent the level. Default 8,000,000. It is sent one copy at most.
    pub download_bytes_per_second: u32,
    /// The most bytes of datagrams for one client in any second. Default 32,000, which suits a large
    /// crash. Below about 4,000 corrections come late, and values below 2,400 count as 2,400. While a
    /// client's link queues, it is sent less.
    pub bytes_per_second: usize,
    /// How far a client sees across the map, in metres. Default 1,500, so that cars closing at 100 m/s appear 15 s
    /// apart. Whatever a client is sent, a cheat can read.
    pub view_distance: f64,
    /// A client that says nothing for this long is dropped. Default 90 s, so that a game stopped in a
    /// debugger keeps its seat. Its vehicle stops long before that.
    pub timeout: Duration,
    /// The furthest back that [`Server::as_seen_by`](crate::Server::as_seen_by) looks. Over 250 ms counts as
    /// that. Default zero, which turns it off, because it has a price: clients draw distant vehicles no older
    /// than this where they can, so past a round trip of about 100 ms they have to guess more.
    pub longest_rewind: Duration,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            max_clients: 1024,
            max_joining: 1024,
            vets_newcomers: false,
            reconnect_grace: Duration::ZERO,
            packets_per_second: 300,
            messages_per_second: 200,
            reliable_bytes_per_second: 64_000,
            download_bytes_per_second: 8_000_000,
            bytes_per_second: 32_000,
            view_distance: 1500.0,
            timeout: Duration::from_secs(90),
            longest_rewind: Duration::ZERO,
        }
    }
}

impl ServerConfig {
    /// These settings with the longest rewind, for a game in which a shot is a ray.
    pub fn with_rewind(self) -> Self {
        Self { longest_rewind: LONGEST_REWIND, ..self }
    }
}

/// Something that the game should act on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// On a server that [vets newcomers](ServerConfig::vets_newcomers), a client wants to join. It is sent nothing until
    /// the game [accepts](crate::Server::accept) or [disconnects](crate::Server::disconnect) it.
    #[non_exhaustive]
    Knocked {
        /// Who.
        client: ClientId,
        /// What it calls itself.
        name: String,
        /// What it gave to join with. Do not log it.
        token: Option<String>,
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
    },
    /// A player has changed seats, or made or released a joint, by their own request.
    #[non_exhaustive]
    Granted {
        /// Who.
        client: ClientId,
        /// What they asked for.
        request: Request,
    },
    /// A client's game has sent a message. The world is at the tick that the client had reached when it did.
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
    /// Ticks have been late, or are on time again. The server never skips physics. It sends distant updates less often.
    #[non_exhaustive]
    Overloaded {
        /// From 1, where only what is past 800 m is slowed, to 3, where all past 200 m is. 0 is recovered.
        shedding: u8,
    },
    /// A player's connection has ended, and their seat is kept. [`Returned`](Self::Returned) or [`Left`](Self::Left) follows.
    #[non_exhaustive]
    Away {
        /// What they are called meanwhile, since the transport may give their old id to a stranger.
        client: ClientId,
        /// What they were called.
        was: ClientId,
        /// Why, for people to read.
        reason: String,
    },
    /// A player who was away has joined again, and has their seat. This comes in the place of [`Joined`](Self::Joined).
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

/// Counts since the server started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServerStats {
    /// Packets that could not be read, or belonged to no present connection. All were dropped.
    pub bad_packets: u64,
    /// Datagrams that were dropped unread, because their client had sent too many.
    pub excess_packets: u64,
    /// Ticks that a driver's input missed.
    pub missed_inputs: u64,
    /// Runs of ticks in which a driver's hash was not the server's, by the cause as the server judges it.
    /// A client can send any hash, so a divergence here may be only that client's fault.
    pub corrections: CauseCounts,
    /// Snapshots of exact state that were sent.
    pub snapshots: u64,
    /// Times that a client found that it had derived another state than the server's, and was sent the right one.
    pub repairs: u64,
    /// Datagrams that were dropped because the game did not take them for over two seconds.
    pub unsent_datagrams: u64,
    /// Bits sent about anything in the world: all but the headers.
    pub state_bits: u64,
    /// Those that were about other moving vehicles in the watched tier.
    pub watched_vehicle_bits: u64,
    /// Those that were about other vehicles in the predicted tier: their states and their inputs.
    pub predicted_vehicle_bits: u64,
    /// Connections that were turned away before they joined, by the server or by the game.
    pub refusals: u64,
}

impl ServerStats {
    /// Takes over what one client's share of a tick has counted.
    pub(super) fn absorb(&mut self, other: &mut Self) {
        let other = std::mem::take(other);
        self.corrections += other.corrections;
        self.snapshots += other.snapshots;
        self.repairs += other.repairs;
        self.state_bits += other.state_bits;
        self.watched_vehicle_bits += other.watched_vehicle_bits;
        self.predicted_vehicle_bits += other.predicted_vehicle_bits;
    }
}

/// A request that the server refused. Nothing was changed.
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
    /// Each costs memory, so there is a limit.
    #[error("there are already 16,384 triggers")]
    TooManyTriggers,
    /// Clients were not told to draw within a rewind's reach.
    #[error("rewinding is off; start the server from ServerConfig::with_rewind")]
    NoRewind,
    /// A game message was not sent.
    #[error(transparent)]
    Send(#[from] SendError),
    /// The level and definitions are too large to send.
    #[error(
        "the level takes over 2 GiB, or its outline or the definitions over 32 MiB, or a changed model over 1 MiB"
    )]
    SettingTooLarge,
    /// Every edit is kept for late joiners, so there is a limit.
    #[error("the level has had its limit of 16,384 edits")]
    TooManyEdits,
    /// The world's level was edited before the server had it, so clients could not be told how.
    #[error("the level has been edited; give the server a world on the setting's own level")]
    LevelEdited,
    /// The world's tick is too high to count on from.
    #[error("the world's tick is past 2^40")]
    TickTooLarge,
}
