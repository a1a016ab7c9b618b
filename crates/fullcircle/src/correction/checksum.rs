//! The hashes that each side sends for the other to compare.

use fullcircle_sim::EntityId;

/// The hash of a predicted set, from those of its states. Their order does not matter.
pub fn set_checksum(states: impl Iterator<Item = (EntityId, u64)>) -> u64 {
    states
        .map(|(id, hash)| hash.wrapping_mul(id.0.wrapping_mul(2).wrapping_add(1)).rotate_left(32))
        .fold(0, u64::wrapping_add)
}

/// What a client predicted for a tick.
#[derive(Clone, Copy)]
pub struct ClientChecksum {
    pub hash: u32,
    /// The newest snapshot that it had acknowledged by then.
    pub informed_by: Option<u64>,
}

impl ClientChecksum {
    /// The hash to send, from that of the own entity. While all of the set `is_at_rest` the server sends no checksum
    /// of its own, so this one covers the set.
    pub fn hash_of(own: u64, is_at_rest: bool, set: impl FnOnce() -> u64) -> u32 {
        (if is_at_rest { set() } else { own }) as u32
    }

    /// Whether it is right by the server's hashes. The client may have been predicting more that was still awake.
    pub fn matches(self, own: u64, is_at_rest: bool, set: impl FnOnce() -> u64) -> bool {
        self.hash == own as u32 || self.hash == Self::hash_of(own, is_at_rest, set)
    }
}

/// The server's hash of all that the client predicts at a tick.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ServerChecksum {
    pub tick: u64,
    pub hash: u16,
    /// Whether it counts only after the snapshot of that tick.
    pub follows_snapshot: bool,
}
