//! What a client measures and counts.

use std::time::Duration;

use crate::CauseCounts;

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
    /// Each [`Client::correction`](crate::Client::correction), by cause: a replay that changed the client's own
    /// entity, whether exact state, another player's input or an edit brought it. One wrong guess in a crash can
    /// bring several. Starting again from the server's state after a freeze is not a replay, and is not counted.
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
