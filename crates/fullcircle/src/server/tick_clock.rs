//! When each tick is due, and whether the server keeps up.

use std::time::Duration;

/// After a longer stall than this the server gives up the lost time, and does not catch up.
const MAX_BACKLOG: Duration = Duration::from_secs(2);

/// A tick is late if this many more are already due.
const LATE: u64 = 3;
/// Seconds of late ticks before it sheds more, and of prompt ones before it sheds less.
const PATIENCE: [f64; 2] = [0.5, 3.0];
const MOST_SHED: u8 = 3;

pub struct TickClock {
    tick_rate: u32,
    /// A tick, and when it was due.
    start: (u64, Duration),
    shedding: u8,
    /// The ticks in a row that have been late, or below zero on time.
    late_run: i64,
}

impl TickClock {
    pub fn new(tick_rate: u32, tick: u64, now: Duration) -> Self {
        Self { tick_rate, start: (tick, now), shedding: 0, late_run: 0 }
    }

    pub fn due(&self, tick: u64) -> Duration {
        self.start.1 + Duration::from_secs(tick - self.start.0) / self.tick_rate
    }

    /// How many bands, from the farthest, are sent less often.
    pub fn shedding(&self) -> u8 {
        self.shedding
    }

    /// So that a game which has been told of an overload is told when it ends.
    pub fn keep_shedding_of(&mut self, other: &Self) {
        self.shedding = other.shedding;
    }

    /// Call once a tick. Returns how many bands to send less often, if that has changed.
    pub fn judge_load(&mut self, tick: u64, now: Duration) -> Option<u8> {
        let is_late = now > self.due(tick + LATE);
        let run = if is_late { self.late_run.max(0) + 1 } else { self.late_run.min(0) - 1 };
        let [falling_behind, keeping_up] =
            PATIENCE.map(|seconds| (seconds * f64::from(self.tick_rate)) as i64);
        let shedding = match run {
            _ if run >= falling_behind => (self.shedding + 1).min(MOST_SHED),
            _ if -run >= keeping_up => self.shedding.saturating_sub(1),
            _ => self.shedding,
        };
        self.late_run = if run >= falling_behind || -run >= keeping_up { 0 } else { run };
        (std::mem::replace(&mut self.shedding, shedding) != shedding).then_some(shedding)
    }

    pub fn is_due(&mut self, tick: u64, now: Duration) -> bool {
        if now > self.due(tick) + MAX_BACKLOG {
            self.start = (tick, now);
        }
        now >= self.due(tick)
    }
}
