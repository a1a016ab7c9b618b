//! A recorded link: the moments at which it could deliver, looping.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fullcircle_assets::{FileError, load_link_trace};

/// What one delivery carries.
const DELIVERY_BYTES: usize = 1500;

/// One direction of a recorded link.
#[derive(Clone, Debug)]
pub struct Trace(Arc<[u32]>);

/// How far through its trace a queue has got.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    delivery: u64,
    bytes_used: usize,
}

impl Trace {
    /// Reads a file with one millisecond on each line, at which 1,500 bytes can pass.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        load_link_trace(path).map(|times| Self(times.into()))
    }

    /// Reads the one that goes up, and the one that comes down.
    pub fn load_pair([up, down]: &[PathBuf; 2]) -> Result<[Self; 2], FileError> {
        Ok([Self::load(up)?, Self::load(down)?])
    }

    fn period_ms(&self) -> u64 {
        self.0[self.0.len() - 1].into()
    }

    fn time_of(&self, delivery: u64) -> Duration {
        let count = self.0.len() as u64;
        Duration::from_millis(
            delivery / count * self.period_ms() + u64::from(self.0[(delivery % count) as usize]),
        )
    }

    fn first_from(&self, time: Duration) -> u64 {
        let before = (time.as_nanos().div_ceil(1_000_000) as u64).saturating_sub(1);
        let within = self.0.partition_point(|&at| u64::from(at) <= before % self.period_ms());
        before / self.period_ms() * self.0.len() as u64 + within as u64
    }

    /// When a packet that joins the queue at `now` leaves it.
    pub(super) fn pass(&self, cursor: &mut Cursor, now: Duration, bytes: usize) -> Duration {
        if self.time_of(cursor.delivery) < now {
            *cursor = Cursor { delivery: self.first_from(now), bytes_used: 0 };
        }
        let last_byte = cursor.bytes_used + bytes - 1;
        cursor.delivery += (last_byte / DELIVERY_BYTES) as u64;
        cursor.bytes_used = last_byte % DELIVERY_BYTES + 1;
        self.time_of(cursor.delivery)
    }

    pub(super) fn gaps(
        &self,
        longer_than: Duration,
        until: Duration,
    ) -> impl Iterator<Item = Range<Duration>> {
        let next = |time: Duration| self.time_of(self.first_from(time + Duration::from_millis(1)));
        std::iter::successors(Some(Duration::ZERO..next(Duration::ZERO)), move |gap| {
            Some(gap.end..next(gap.end))
        })
        .take_while(move |gap| gap.start < until)
        .filter(move |gap| gap.end - gap.start > longer_than)
    }
}
