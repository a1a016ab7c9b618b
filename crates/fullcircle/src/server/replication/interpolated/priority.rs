//! Which updates go first, when a link cannot carry them all.
//!
//! A priority grows with the time waited, so every rate falls in proportion. Each band also has a floor: what has
//! waited longer than that goes before all that has not, and a link that cannot keep the floors stretches them alike.

use crate::server::replication::cache::Entry;
use crate::timeline::{Band, SEND_INTERVAL};

/// A moving vehicle counts for this many other things at the same distance.
const VEHICLE: f64 = 8.0;
/// Metres that are added to a distance, so that the very nearest do not take everything.
const NEAREST: f64 = 30.0;
/// The seconds of waiting after which an update is overdue, by band. Beyond the first, only vehicles ever are.
const FLOORS: [f64; 4] = [0.15, 0.25, 0.35, 0.5];

/// The greater goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Due(u32),
    Overdue(u32),
}

impl Priority {
    /// A removal is small, and what it removes is a ghost until it comes.
    pub const REMOVAL: Self = Self::Overdue(u32::MAX);

    /// For an update that has `waited` so many seconds.
    pub fn of(entry: &Entry, distance: f64, waited: f64) -> Self {
        let (is_vehicle, band) = (entry.matters() && !entry.is_asleep, Band::at(distance, Band::NEAR));
        let (weight, floor) = (if is_vehicle { VEHICLE } else { 1.0 }, FLOORS[usize::from(band.0)]);
        // Positive floats are in the order of their bits.
        let rank = |worth: f64| (worth as f32).to_bits();
        if (is_vehicle || band == Band(0)) && waited >= floor {
            Self::Overdue(rank(waited / floor * if is_vehicle { 2.0 } else { 1.0 }))
        } else {
            Self::Due(rank((waited + SEND_INTERVAL) * weight / (distance + NEAREST)))
        }
    }

    pub fn is_overdue(self) -> bool {
        matches!(self, Self::Overdue(_))
    }
}
