//! What a server counts.

use crate::CauseCounts;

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
    /// A long run counts again when its cause changes or recurs.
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
