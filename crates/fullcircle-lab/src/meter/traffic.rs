//! Counting one client's bytes, and timing its inputs' arrival.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::time::Duration;

#[derive(Default)]
pub(crate) struct Traffic {
    pub up: usize,
    pub down: usize,
    pub peak_down: usize,
    /// Up and down, with every header: what has been counted, and the connection's totals when last read.
    pub wire: [u64; 2],
    pub(super) wire_totals: [u64; 2],
    last_second: VecDeque<(Duration, usize)>,
    in_last_second: usize,
    /// For each tick, when its input first arrived and when it was stepped, as each becomes known.
    ticks: BTreeMap<u64, [Option<Duration>; 2]>,
    pub margin_seconds: f64,
    pub margins: usize,
}

impl Traffic {
    pub(super) fn sent_down(&mut self, bytes: usize, now: Duration) {
        self.down += bytes;
        self.last_second.push_back((now, bytes));
        self.in_last_second += bytes;
        while let Some(old) = self.last_second.pop_front_if(|sent| now - sent.0 >= Duration::from_secs(1)) {
            self.in_last_second -= old.1;
        }
        self.peak_down = self.peak_down.max(self.in_last_second);
    }

    pub(super) fn on_wire(&mut self, totals: [u64; 2], is_measured: bool) {
        let before = std::mem::replace(&mut self.wire_totals, totals);
        // A connection that has closed reads as zero.
        (0..2).for_each(|way| {
            self.wire[way] += u64::from(is_measured) * totals[way].saturating_sub(before[way])
        });
    }

    /// A packet with the inputs for these ticks has reached the server.
    pub fn arrived(&mut self, ticks: RangeInclusive<u64>, at: Duration) {
        for tick in ticks {
            self.ticks.entry(tick).or_default()[0].get_or_insert(at);
        }
    }

    pub(super) fn stepped(&mut self, tick: u64, at: Duration) {
        self.ticks.entry(tick).or_default()[1] = Some(at);
    }

    /// A late input counts against the mean. One that never came has no margin.
    pub(super) fn judge(&mut self, until: u64) {
        while let Some(first) = self.ticks.first_entry().filter(|first| *first.key() <= until) {
            if let [Some(arrived), Some(stepped)] = first.remove() {
                self.margin_seconds += stepped.as_secs_f64() - arrived.as_secs_f64();
                self.margins += 1;
            }
        }
    }
}
