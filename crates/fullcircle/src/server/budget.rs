//! How many bytes one client may be sent.

use std::collections::VecDeque;

/// Kept back in each tick, so that its header can always go.
const HEADER_BYTES: usize = 20;

const LARGEST_ITEM: usize = 320;

/// A hard limit on any second, spent at an even pace.
pub(super) struct Budget {
    per_second: usize,
    tick_rate: usize,
    /// The bytes of this tick and each tick of the second before it.
    recent: VecDeque<usize>,
    /// What the even pace allows now. A large snapshot leaves it below zero.
    allowance: isize,
}

impl Budget {
    pub fn new(per_second: usize, tick_rate: u32) -> Self {
        let tick_rate = tick_rate as usize;
        let per_second = per_second.clamp(2400, 1 << 30);
        Self { per_second, tick_rate, recent: VecDeque::from(vec![0; tick_rate + 1]), allowance: 0 }
    }

    pub fn next_tick(&mut self) {
        self.recent.pop_front();
        self.recent.push_back(0);
        // A little under the limit, so that the pace and not the limit is what usually holds things back.
        let per_tick = (self.per_second * 9 / 10 / self.tick_rate) as isize;
        self.allowance = (self.allowance + per_tick).min(4 * per_tick);
    }

    pub fn per_second(&self) -> usize {
        self.per_second
    }

    /// What the even pace allows now. With anything in hand it may run into debt by one large item, or
    /// a small budget could never send one.
    pub fn allowance(&self) -> usize {
        if self.allowance > 0 { self.allowance as usize + LARGEST_ITEM } else { 0 }
    }

    /// The most that can go now, such that no second goes over even with the headers still to come.
    pub fn room(&self) -> usize {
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
        if let Some(this_tick) = self.recent.back_mut() {
            *this_tick += bytes;
        }
    }
}
