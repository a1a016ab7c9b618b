//! Counters that wrap on the wire. Peers keep them whole, and send only their low bits.

/// The width of a tick or a packet's number on the wire.
pub const COUNTER_BITS: u32 = 16;
/// The width of a client's packet number, which is only ever compared with very recent ones.
pub const SHORT_BITS: u32 = 12;
/// No counter starts above this, so that none can overflow and each is exact as an `f64`.
pub const MAX_START: u64 = 1 << 40;

/// The number with these low bits that is nearest to `near`.
pub fn expand(low: u64, bits: u32, near: u64) -> u64 {
    let unused = 64 - bits;
    let step = (low.wrapping_sub(near) << unused) as i64 >> unused;
    near.checked_add_signed(step).unwrap_or(low)
}

/// Which of the latest packets have arrived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Received {
    pub newest: u64,
    /// Bit `n` is set if packet `newest - n` has arrived.
    pub mask: u64,
}

impl Received {
    /// Nothing has arrived, and the first packet is expected just after `last`.
    pub fn after(last: u64) -> Self {
        Self { newest: last, mask: 0 }
    }

    /// False for a repeat, and for a packet so old that it might be one.
    pub fn is_new(&self, sequence: u64) -> bool {
        sequence > self.newest || (self.newest - sequence < 64 && !self.contains(sequence))
    }

    pub fn contains(&self, sequence: u64) -> bool {
        self.newest.checked_sub(sequence).is_some_and(|age| age < 64 && self.mask >> age & 1 == 1)
    }

    /// As a client's packet carries it, once anything has arrived.
    pub fn ack(&self) -> Option<(u64, u64)> {
        (self.mask != 0).then_some((self.newest, self.mask))
    }

    /// Call only for a packet that [`Self::is_new`].
    pub fn insert(&mut self, sequence: u64) {
        if sequence > self.newest {
            self.mask = self.mask.unbounded_shl((sequence - self.newest).min(64) as u32);
            self.newest = sequence;
        }
        self.mask |= 1 << (self.newest - sequence);
    }
}
