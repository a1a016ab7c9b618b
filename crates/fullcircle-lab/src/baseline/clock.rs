//! A client's two places in time: where its inputs will land, and what it has heard of.

use std::collections::VecDeque;

/// The delays of this many seconds are allowed for, up to so many seconds beyond the shortest.
const WINDOW: f64 = 2.0;
const LONGEST_JITTER: f64 = 0.06;
/// As in our own clock: the most that it runs fast or slow, how soon it closes an error, and when it jumps.
const STRETCH: f64 = 0.05;
const RESPONSE: f64 = 0.25;
const JUMP_FROM: f64 = 0.1;
/// Each update moves the estimate of the server's time by this share of its error, unless that is over so many seconds.
const HEEDING: (f64, f64) = (0.03, 0.5);

/// Times are seconds on the client's own clock.
pub(super) struct Clock {
    tick_seconds: f64,
    /// What it adds to the worst delay.
    margin: f64,
    sent_at: [f64; 256],
    sequence: u8,
    /// When each was learnt, and the latest that the input for tick 0 could have left by it.
    cutoffs: VecDeque<(f64, f64)>,
    /// When news of tick 0 would have come.
    epoch: Option<f64>,
    /// In ticks, once the server has reported on a packet.
    pub position: Option<f64>,
}

impl Clock {
    pub fn new(tick_seconds: f64, margin: f64) -> Self {
        Self {
            tick_seconds,
            margin,
            sent_at: [0.0; 256],
            sequence: 0,
            cutoffs: VecDeque::new(),
            epoch: None,
            position: None,
        }
    }

    pub fn send(&mut self, now: f64) -> u8 {
        self.sequence = self.sequence.wrapping_add(1);
        self.sent_at[usize::from(self.sequence)] = now;
        self.sequence
    }

    pub fn report(&mut self, tick: u64, (sequence, early_ms): (u8, i16), arrived: f64) {
        let due = tick as f64 * self.tick_seconds;
        self.cutoffs
            .push_back((arrived, self.sent_at[usize::from(sequence)] + f64::from(early_ms) / 1e3 - due));
        while self.cutoffs.pop_front_if(|cutoff| cutoff.0 < arrived - WINDOW).is_some() {}
        let error = arrived - due - *self.epoch.get_or_insert(arrived - due);
        // The first few count for more, so that one early error does not linger.
        let share =
            if error.abs() > HEEDING.1 { 1.0 } else { HEEDING.0.max(1.0 / self.cutoffs.len() as f64) };
        self.epoch = self.epoch.map(|epoch| epoch + share * error);
    }

    /// The tick that news is now coming in for, moving evenly.
    pub fn heard(&self, now: f64) -> f64 {
        self.epoch.map_or(0.0, |epoch| (now - epoch) / self.tick_seconds)
    }

    pub fn advance(&mut self, now: f64, elapsed: f64) {
        let cutoffs = || self.cutoffs.iter().map(|cutoff| cutoff.1);
        let Some((worst, best)) = cutoffs().reduce(f64::min).zip(cutoffs().reduce(f64::max)) else { return };
        let target = now - worst.max(best - LONGEST_JITTER) + self.margin;
        let coasted = self.position.map_or(target, |last| last * self.tick_seconds + elapsed);
        let gain = match target - coasted {
            behind if behind > JUMP_FROM => behind,
            behind if behind < -4.0 * JUMP_FROM => -0.9 * elapsed,
            behind => (behind / RESPONSE).clamp(-STRETCH, STRETCH) * elapsed,
        };
        self.position = Some((coasted + gain).max(0.0) / self.tick_seconds);
    }
}
