//! A recorded link: the moments at which it could deliver, looping.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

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

impl AsRef<Self> for Trace {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Trace {
    /// From each millisecond at which 1,500 bytes can pass. `None` unless they are in order and the last is above 0.
    ///
    /// `fullcircle_assets::load_link_trace` reads such times from a file.
    pub fn new(times_ms: Vec<u32>) -> Option<Self> {
        (times_ms.is_sorted() && times_ms.last() > Some(&0)).then(|| Self(times_ms.into()))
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
        let last_byte = cursor.bytes_used + bytes.max(1) - 1;
        cursor.delivery += (last_byte / DELIVERY_BYTES) as u64;
        cursor.bytes_used = last_byte % DELIVERY_BYTES + 1;
        self.time_of(cursor.delivery)
    }

    /// Each pause between deliveries that starts before `until`, and is longer than given.
    pub fn gaps(&self, longer_than: Duration, until: Duration) -> impl Iterator<Item = Range<Duration>> {
        let next = |time: Duration| self.time_of(self.first_from(time + Duration::from_millis(1)));
        std::iter::successors(Some(Duration::ZERO..next(Duration::ZERO)), move |gap| {
            Some(gap.end..next(gap.end))
        })
        .take_while(move |gap| gap.start < until)
        .filter(move |gap| gap.end - gap.start > longer_than)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_must_be_in_order_and_last_a_while() {
        assert!([vec![], vec![0, 0], vec![5, 3]].into_iter().all(|times| Trace::new(times).is_none()));
        assert!(Trace::new(vec![0, 3, 3]).is_some());
    }
}
