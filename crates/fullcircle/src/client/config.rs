//! A client's settings, and what it tells its game.

use std::time::Duration;

use fullcircle_sim::KindId;
use fullcircle_sim::model::Models;

use crate::{Cache, CauseCounts, Refusal, RequestId, SeatKey};

/// A client's settings. Start from the default.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientConfig {
    /// What the server's log calls the player, up to 400 characters. Default `player`.
    pub name: String,
    /// The vehicle to ask for. Default none, which leaves the choice to the server.
    pub vehicle: Option<String>,
    /// What the game's backend gave this player to join with, of up to 4,096 bytes. Default none.
    pub token: Option<String>,
    /// With one, a server that has a [grace](crate::ServerConfig::reconnect_grace) keeps this player's seat for a
    /// new client with the same key. Default none.
    pub seat_key: Option<SeatKey>,
    /// The game's custom models. It needs every one that the server has, at the same version. Default only
    /// the built-in parts.
    pub models: Models,
    /// The most entity steps that one frame's replay may take. Default 1,536, which is 64 entities over
    /// 24 ticks, and about 20 ms if all of them are in one heap. Past it, the farthest are only watched.
    ///
    /// At 0 the client predicts nothing, as a spectator or a weak device might. It can still drive, but
    /// its vehicle then answers a round trip late.
    pub replay_budget: u32,
    /// The levels that it has installed or has had before. Default none, so that it fetches all that it needs.
    pub cache: Option<Cache>,
    /// In a level of over 1 MB, it has the ground within this many metres of its vehicle, and of where that
    /// will be in 4 s. Default 500. What it predicts can be 400 m away at speed, and is left to coast where
    /// the ground is missing.
    pub load_distance: f64,
    /// The client gives up after hearing nothing for this long. Default 90 s, as the server's is.
    pub timeout: Duration,
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self {
            name: "player".into(),
            vehicle: None,
            token: None,
            seat_key: None,
            models: Models::default(),
            replay_budget: 1536,
            cache: None,
            load_distance: 500.0,
            timeout: Duration::from_secs(90),
        }
    }
}

impl ClientConfig {
    /// These settings with a name.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// These settings with the game's custom models.
    pub fn with_models(self, models: Models) -> Self {
        Self { models, ..self }
    }
}

/// Something that the game should act on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The setting has arrived, and the view will soon fill.
    Joined,
    /// The server has changed this kind's definition, and [`Client::setting`](crate::Client::setting) is a new one.
    Redefined(KindId),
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
    /// The connection is over.
    #[non_exhaustive]
    Disconnected {
        /// Why, for people to read.
        reason: String,
    },
    /// As the client was made, this machine [computed differently](crate::sim::check_platform). The client plays on,
    /// but is corrected often.
    PlatformDiffers(crate::sim::PlatformError),
}

/// The path to the server, as the client has lately measured it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LinkQuality {
    /// There and back, less the time that the server held the packet.
    pub round_trip: Duration,
    /// The share of its own packets that were lost, over about 15 s.
    pub loss: f64,
    /// The mean time by which its inputs beat their ticks.
    pub margin: Duration,
    /// Since anything came from the server, as of the last update.
    pub silence: Duration,
}

/// Counts since the client started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Packets that could not be read, or belonged to another connection. All were dropped.
    pub bad_packets: u64,
    /// Replays that changed the client's own entity, by cause. One wrong guess in a crash can bring several.
    pub corrections: CauseCounts,
    /// Times that what it had derived from others' inputs was not the server's, and it called for exact state.
    pub repairs: u64,
    /// Entities stepped again in replays, counted once for each tick.
    pub replayed_steps: u64,
    /// Steps that were not simulated, because the ground around the entity had not come.
    pub groundless_steps: u64,
    /// Bytes of the level that the server has sent.
    pub level_bytes: u64,
    /// Bytes given to the transport.
    pub bytes_up: u64,
    /// Bytes taken from it.
    pub bytes_down: u64,
    /// Times that the clock jumped forward.
    pub clock_jumps: u64,
}
