//! A client's settings, and what it tells its game.

use std::time::Duration;

use crate::{Refusal, RequestId};

/// A client's settings. Start from the default.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientConfig {
    /// What the server's log calls the player, up to 400 characters. Default `player`.
    pub name: String,
    /// The vehicle to ask for. Default none, which leaves the choice to the server.
    pub vehicle: Option<String>,
    /// The most entity steps that one frame's replay may take. Default 1,536, which is 64 entities over
    /// 24 ticks, and about 20 ms if all of them are in one heap. Past it, the farthest are only watched.
    ///
    /// At 0 the client predicts nothing, as a spectator or a weak device might. It can still drive, but
    /// its vehicle then answers a round trip late.
    pub replay_budget: u32,
    /// The client gives up after hearing nothing for this long. Default 90 s, as the server's is.
    pub timeout: Duration,
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self { name: "player".into(), vehicle: None, replay_budget: 1536, timeout: Duration::from_secs(90) }
    }
}

/// Something that the game should act on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The setting has arrived, and the view will soon fill.
    Joined,
    /// The server has decided a request. If it refused, whatever the client predicted of it is undone.
    Answered {
        /// Which one.
        request: RequestId,
        /// What came of it.
        outcome: Result<(), Refusal>,
    },
    /// The connection is over.
    Disconnected {
        /// Why, for people to read.
        reason: String,
    },
}

/// Counts since the client started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Packets that could not be read, or belonged to another connection. All were dropped.
    pub bad_packets: u64,
    /// Times that the server's state for the client's own entity differed from the one it held.
    pub corrections: u64,
    /// Entities stepped again in replays, counted once for each tick.
    pub replayed_steps: u64,
    /// Times that the clock jumped forward.
    pub clock_jumps: u64,
}
