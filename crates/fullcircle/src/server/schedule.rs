//! When each tick is due.

use std::time::Duration;

/// After a longer stall than this the server gives up the lost time, and does not catch up.
const MAX_BACKLOG: Duration = Duration::from_secs(2);

pub(super) struct Schedule {
    tick_rate: u32,
    /// A tick, and when it was due.
    start: (u64, Duration),
}

impl Schedule {
    pub fn new(tick_rate: u32, tick: u64, now: Duration) -> Self {
        Self { tick_rate, start: (tick, now) }
    }

    pub fn due(&self, tick: u64) -> Duration {
        self.start.1 + Duration::from_secs(tick - self.start.0) / self.tick_rate
    }

    pub fn is_due(&mut self, tick: u64, now: Duration) -> bool {
        if now > self.due(tick) + MAX_BACKLOG {
            self.start = (tick, now);
        }
        now >= self.due(tick)
    }
}
