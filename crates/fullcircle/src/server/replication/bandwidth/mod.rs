//! Bandwidth: how many bytes one client may be sent.

mod congestion;

use std::collections::VecDeque;

use congestion::{Congestion, LEAST};

use crate::timeline::SEND_INTERVAL;

/// Kept back in each tick, so that its header can always go.
const HEADER_BYTES: usize = 20;

/// Seconds of the even pace that can be saved up: a little over a send interval.
const SAVED: f64 = 0.075;
/// And the most that can be owed. Any more has become a queue, which lowers the pace itself.
const OWED: f64 = 0.25;
/// The share of the pace that overdue updates may take, even while it is overdrawn.
const RESERVE: f64 = 0.35;

/// A hard limit on any second, spent at an even pace that falls while the link queues.
pub struct Budget {
    per_second: usize,
    congestion: Congestion,
    tick_rate: usize,
    /// The bytes of this tick and each tick of the second before it.
    recent: VecDeque<usize>,
    total: usize,
    /// What the even pace allows now. A large snapshot leaves it below zero.
    allowance: isize,
}

impl Budget {
    pub fn new(per_second: usize, tick_rate: u32, now: f64) -> Self {
        let tick_rate = tick_rate as usize;
        let per_second = per_second.clamp(LEAST as usize, 1 << 30);
        let congestion = Congestion::new(per_second as f64, now);
        Self {
            per_second,
            congestion,
            tick_rate,
            total: 0,
            recent: VecDeque::from(vec![0; tick_rate + 1]),
            allowance: 0,
        }
    }

    pub fn next_tick(&mut self) {
        self.total -= self.recent.pop_front().unwrap_or(0);
        self.recent.push_back(0);
        // A little under the limit, so that the pace and not the limit is what usually holds things back.
        let per_tick = (self.per_second() * 9 / 10 / self.tick_rate) as isize;
        self.allowance =
            (self.allowance + per_tick).clamp(-(self.bytes_in(OWED) as isize), self.bytes_in(SAVED) as isize);
    }

    /// The pace that the link now bears.
    pub fn per_second(&self) -> usize {
        self.congestion.rate() as usize
    }

    /// The hard limit.
    pub fn most(&self) -> usize {
        self.per_second
    }

    pub fn note_delivered(&mut self, bytes: usize) {
        self.congestion.note_delivered(bytes);
    }

    /// All are in seconds. The round trip lies within `bounds`.
    pub fn note_round_trip(&mut self, now: f64, bounds: [f64; 2]) {
        let used = || 2.0 * self.recent.iter().rev().take(self.tick_rate / 2).sum::<usize>() as f64;
        self.congestion.note_round_trip(now, bounds, used);
    }

    /// What the even pace allows now.
    pub fn allowance(&self) -> usize {
        self.allowance.max(0) as usize
    }

    /// What overdue updates may take of one send interval.
    pub fn reserve(&self) -> usize {
        self.bytes_in(RESERVE * SEND_INTERVAL)
    }

    fn bytes_in(&self, seconds: f64) -> usize {
        (self.congestion.rate() * seconds) as usize
    }

    /// The most that can go now, such that no second goes over even with the headers still to come.
    pub fn room(&self) -> usize {
        // Usually there is far more than one tick could use, and then a bound will do.
        let least = self.per_second.saturating_sub(self.total + self.tick_rate * HEADER_BYTES);
        if least > self.per_second / 2 {
            return least;
        }
        let (mut spent, mut most) = (0, 0);
        for (age, bytes) in self.recent.iter().rev().enumerate() {
            spent += bytes;
            most = most
                .max(spent + (self.tick_rate - age) * HEADER_BYTES.min(self.per_second / 2 / self.tick_rate));
        }
        self.per_second.saturating_sub(most)
    }

    pub fn spend(&mut self, bytes: usize) {
        self.allowance -= bytes as isize;
        self.total += bytes;
        if let Some(this_tick) = self.recent.back_mut() {
            *this_tick += bytes;
        }
    }
}
