//! What entities are called.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Names one entity. A world never gives the same id twice, so a stale one finds nothing. Nor does the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(pub u64);

impl EntityId {
    pub(crate) const SERIAL_BITS: u32 = 24;
    const MADE: u64 = 1 << 59;

    /// The entity that made this one in a step, such as the tank that fired it, and which of its makings this is.
    pub fn origin(self) -> Option<(Self, u64)> {
        let rest = self.0.checked_sub(Self::MADE).filter(|&rest| rest < Self::MADE)?;
        Some((Self(rest >> Self::SERIAL_BITS), rest & ((1 << Self::SERIAL_BITS) - 1)))
    }

    /// The first half of its [`origin`](Self::origin).
    pub fn maker(self) -> Option<Self> {
        self.origin().map(|(maker, _)| maker)
    }

    /// The id of one of this entity's makings, or `None` if it can make none. A count serves better than the
    /// tick: a shot that turns out to have been fired a tick later is still the same shot.
    pub fn made(self, serial: u64) -> Option<Self> {
        let fits = self.0 < Self::MADE >> Self::SERIAL_BITS && serial < 1 << Self::SERIAL_BITS;
        fits.then_some(Self(Self::MADE | self.0 << Self::SERIAL_BITS | serial))
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.origin() {
            Some((maker, serial)) => write!(f, "{maker}/{serial}"),
            None => self.0.fmt(f),
        }
    }
}
