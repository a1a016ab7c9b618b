//! The two signs that a link is full: delay, and heavy loss.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::Instant;

use super::SEGMENT;

/// The delay that is put down to jitter: at first as a share of the round trip, and at most in seconds.
const FIRST_JITTER: f64 = 0.1;
const MAX_JITTER: f64 = 0.06;
/// How many round trips make up a reading.
const SAMPLES: RangeInclusive<usize> = 3..=64;
/// The share of packets that a link may lose without being full.
const RANDOM_LOSS: f64 = 0.1;

/// Round trips of full packets, in seconds.
#[derive(Default)]
pub(super) struct Delay {
    pub least: Option<f64>,
    /// The mean step from one to the next. A queue changes slowly, and adds little to it.
    jitter: f64,
    recent: VecDeque<(Instant, f64)>,
}

impl Delay {
    /// Returns the least of the last quarter of a round trip, which leaves out delayed acknowledgements.
    pub fn measure(&mut self, round_trip: f64, now: Instant) -> f64 {
        let least = *self.least.insert(self.least.map_or(round_trip, |least| least.min(round_trip)));
        self.jitter = match self.recent.back() {
            Some(&(_, before)) => self.jitter + ((round_trip - before).abs() - self.jitter) / 8.0,
            None => FIRST_JITTER * round_trip,
        };
        self.recent.push_back((now, round_trip));
        while self.recent.len() > *SAMPLES.end()
            || self.recent.len() > *SAMPLES.start() && (now - self.recent[0].0).as_secs_f64() > least / 4.0
        {
            self.recent.pop_front();
        }
        self.recent.iter().map(|&(_, round_trip)| round_trip).fold(round_trip, f64::min)
    }

    /// What a reading may be on an empty link.
    pub fn without_queue(&self) -> f64 {
        self.least.unwrap_or_default() + self.jitter.min(MAX_JITTER)
    }
}

/// Bytes of the last few windows. This finds a full link whose queue is too short to show as delay.
#[derive(Default)]
pub(super) struct Loss {
    delivered: f64,
    lost: f64,
    /// The share of recent packets that were overtaken, and when the newest that has arrived was sent.
    reordered: f64,
    newest: Option<Instant>,
}

impl Loss {
    pub fn deliver(&mut self, sent: Instant, bytes: f64, window: f64) {
        let memory = 2.0 * window.max(20.0 * SEGMENT as f64);
        let kept = (memory / (self.delivered + self.lost + bytes)).min(1.0);
        (self.delivered, self.lost) = (kept * (self.delivered + bytes), kept * self.lost);
        self.reordered += (f64::from(Some(sent) < self.newest) - self.reordered) / 16.0;
        self.newest = self.newest.max(Some(sent));
    }

    pub fn lose(&mut self, bytes: f64) {
        self.lost += bytes;
    }

    /// The share that was lost, if it is two standard deviations over what chance would lose.
    pub fn take_if_heavy(&mut self) -> Option<f64> {
        let [sent, lost] = [self.delivered + self.lost, self.lost].map(|bytes| bytes / SEGMENT as f64);
        // QUIC takes a packet that is very late for a lost one.
        let by_chance = (RANDOM_LOSS + self.reordered) * sent;
        (lost > by_chance + 2.0 * by_chance.sqrt() + 1.0).then(|| {
            (self.delivered, self.lost) = (0.0, 0.0);
            lost / sent
        })
    }
}
