//! How fast one client can be sent to without a queue, judged by how its round trips grow.

use std::collections::VecDeque;

/// Seconds over which the least round trip is one reading, and the readings that make up the path's own delay.
const READING: f64 = 0.1;
const READINGS_KEPT: usize = 200;
/// In seconds over the path's own delay: below the first the rate rises, and above the second it falls.
const CLEAR: f64 = 0.03;
const QUEUEING: f64 = 0.06;
/// Bytes a second: the least, and where a new client starts.
pub const LEAST: f64 = 2400.0;
const FIRST: f64 = 6000.0;
/// At each reading the rate grows by the first factor until there has been a queue, and then by the second.
const GROWTH: [f64; 2] = [1.35, 1.07];
/// While the link queues, what it delivers is all that it can. The rate falls to this share of that, as measured over
/// so many readings.
const BACK_OFF: (f64, usize) = (0.8, 3);
/// For this many seconds after a queue, the rate keeps within the second's multiple of what is used, so that a
/// burst cannot flood a link that is known to be slow.
const WARY: (f64, f64) = (10.0, 1.5);
/// A delay that lasts this many seconds at the least rate is no queue of ours. The path has changed.
const NEW_PATH: f64 = 1.0;

/// All times are seconds of the server's ticks.
pub struct Congestion {
    rate: f64,
    most: f64,
    readings: VecDeque<f64>,
    /// When this reading began, and the least of each bound on its round trips so far.
    reading: (f64, [f64; 2]),
    /// The bytes that have been acknowledged in all, and that count at the end of each of the last readings.
    delivered: u64,
    deliveries: VecDeque<(f64, u64)>,
    /// The readings in a row that have had a queue, and the most that the link has delivered over those alone.
    queueing: (usize, f64),
    backed_off_at: Option<f64>,
    clear_at: f64,
}

impl Congestion {
    pub fn new(most: f64, now: f64) -> Self {
        Self {
            rate: FIRST.min(most),
            most,
            readings: VecDeque::new(),
            reading: (now, [f64::INFINITY; 2]),
            delivered: 0,
            deliveries: [(now, 0)].into(),
            queueing: (0, 0.0),
            backed_off_at: None,
            clear_at: now,
        }
    }

    /// Bytes a second.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    pub fn note_delivered(&mut self, bytes: usize) {
        self.delivered += bytes as u64;
    }

    /// Ends a reading, and returns the bytes a second that have lately been delivered.
    fn delivery_rate(&mut self, now: f64) -> f64 {
        let (then, before) = self.deliveries[0];
        self.deliveries.push_back((now, self.delivered));
        self.deliveries.drain(..self.deliveries.len().saturating_sub(BACK_OFF.1));
        (self.delivered - before) as f64 / (now - then)
    }

    /// The round trip lies within `bounds`. `used` gives the bytes a second that have lately been sent.
    pub fn note_round_trip(&mut self, now: f64, bounds: [f64; 2], used: impl FnOnce() -> f64) {
        let (began, [surely, least]) =
            (self.reading.0, [0, 1].map(|end| self.reading.1[end].min(bounds[end])));
        self.reading =
            if now - began < READING { (began, [surely, least]) } else { (now, [f64::INFINITY; 2]) };
        if now - began < READING {
            return;
        }
        let delivered = self.delivery_rate(now);
        self.readings.push_back(least);
        self.readings.drain(..self.readings.len().saturating_sub(READINGS_KEPT));
        let queue = surely - self.readings.iter().copied().fold(least, f64::min);
        if queue < QUEUEING || self.rate > LEAST {
            self.clear_at = now;
        } else if now - self.clear_at > NEW_PATH {
            self.readings = [least].into();
        }
        if queue < CLEAR {
            // The queue has drained, and showed what the link can carry while it did.
            let (_, capacity) = std::mem::take(&mut self.queueing);
            self.rate = self.rate.max(BACK_OFF.0 * capacity).min(self.most);
        } else {
            let (readings, most) = (self.queueing.0 + 1, self.queueing.1);
            self.queueing = (readings, if readings >= BACK_OFF.1 { most.max(delivered) } else { most });
        }
        let since = self.backed_off_at.map_or(f64::INFINITY, |then| now - then);
        if queue >= QUEUEING && since > least {
            (self.rate, self.backed_off_at) = (self.rate.min(BACK_OFF.0 * delivered).max(LEAST), Some(now));
        } else if queue < CLEAR && since < WARY.0 {
            self.rate = (self.rate * GROWTH[1]).min((WARY.1 * used()).max(self.rate)).min(self.most);
        } else if queue < CLEAR {
            self.rate = (self.rate * GROWTH[0]).min(self.most);
        }
    }
}
