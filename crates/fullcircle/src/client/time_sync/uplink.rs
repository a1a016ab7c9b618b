//! What the server's reports say about the path to it: when an input must leave, and how much earlier
//! it should leave to be safe.
//!
//! Each report gives one *cutoff*: the latest that the input for tick 0 could have left and still been
//! on time, had it travelled as that packet did. A cutoff does not depend on how the clock is being
//! steered, so there is no feedback loop to tune. All times here are seconds on the client's clock.

use std::collections::VecDeque;
use std::time::Duration;

use crate::LinkQuality;
use crate::wire::sequence::{SHORT_BITS, expand};
use crate::wire::server_packet::Header;

/// The best cutoff of this long is the path's delay. The rest is jitter.
const BEST_WINDOW: f64 = 0.5;
/// The worst cutoff of this long is always allowed for.
const WORST_WINDOW: f64 = 2.0;
/// A pause between reports counts towards those windows as no more than this.
const LONGEST_PAUSE: f64 = 0.07;
/// A delay is allowed for longer if it came in `HABIT` different seconds out of the last `HISTORY`.
/// A step in the path's delay, there and back, shows in four at most.
const HISTORY: usize = 40;
const HABIT: usize = 5;
/// Longer delays are outages. Covering them would cost more in every tick than it saved.
const MAX_JITTER: f64 = 0.25;
/// The chance of losing every copy of an input that the margin aims for: about 0.1 a minute.
const MISS_CHANCE: f64 = 3e-5;
/// Loss is averaged over about this many packets.
const LOSS_MEMORY: f64 = 900.0;
/// More packets than this lost in a row is an outage, and says nothing about the loss rate.
const LONGEST_BURST: f64 = 12.0;
/// For the operating system's scheduling, and the rounding of reports.
const LEAST_MARGIN: f64 = 0.012;
/// For the jitter and loss that a newcomer has had no time to see. It fades over the first `WORST_WINDOW`.
const FIRST_MARGIN: f64 = 0.04;
const MEAN_MEMORY: f64 = 30.0;
const SENT_KEPT: usize = 1024;

pub(super) struct Uplink {
    last_sequence: u64,
    sent_at: VecDeque<f64>,
    /// Each cutoff, after the value of `listened` when it came.
    cutoffs: VecDeque<(f64, f64)>,
    /// Time that passes only while reports flow. The stale packets that drain after an outage must be
    /// weighed against those from before it, or they would pass for the path's own delay.
    listened: f64,
    /// For each second, the worst delay beyond the path's own.
    delays: VecDeque<(u64, f64)>,
    /// The newest packet that the server has reported, and its count of packets then.
    reported: Option<(u64, u8)>,
    /// When the last report came.
    pub reported_at: f64,
    sent: f64,
    lost: f64,
    /// Running means of the round trip and the margin, for people to read.
    means: Option<[f64; 2]>,
}

impl Uplink {
    pub fn new(last_sequence: u64, now: f64) -> Self {
        Self {
            last_sequence,
            sent_at: VecDeque::new(),
            cutoffs: VecDeque::new(),
            listened: 0.0,
            delays: VecDeque::new(),
            reported: None,
            reported_at: now,
            sent: 0.0,
            lost: 0.0,
            means: None,
        }
    }

    /// Numbers a packet that is leaving now.
    pub fn send(&mut self, now: f64) -> u64 {
        if self.sent_at.len() == SENT_KEPT {
            self.sent_at.pop_front();
        }
        self.sent_at.push_back(now);
        self.last_sequence += 1;
        self.last_sequence
    }

    pub fn last_sent_at(&self) -> f64 {
        self.sent_at.back().copied().unwrap_or(f64::NEG_INFINITY)
    }

    pub fn report(&mut self, header: &Header, tick_seconds: f64, now: f64) {
        let mut newest = None;
        for arrival in &header.arrivals {
            let sequence = expand(arrival.sequence, SHORT_BITS, self.last_sequence);
            let age = self.last_sequence.checked_sub(sequence);
            let Some(&sent) = age.and_then(|age| self.sent_at.iter().nth_back(age as usize)) else {
                continue;
            };
            let cutoff = sent + f64::from(arrival.early_ms) / 1e3 - header.tick as f64 * tick_seconds;
            if let Some(best) = self.best_cutoff() {
                self.note_delay(best - cutoff, now);
            }
            let held = f64::from(arrival.early_ms) / 1e3;
            let latest = [now - sent - held, held + header.inputs_ahead as f64 * tick_seconds];
            let means = self.means.get_or_insert(latest);
            means.iter_mut().zip(latest).for_each(|(mean, latest)| *mean += (latest - *mean) / MEAN_MEMORY);
            self.listened += (now - self.reported_at).clamp(0.0, LONGEST_PAUSE);
            self.cutoffs.push_back((self.listened, cutoff));
            self.reported_at = now;
            newest = newest.max(Some(sequence));
        }
        let oldest = self.listened - WORST_WINDOW;
        self.cutoffs.drain(..self.cutoffs.len().saturating_sub(SENT_KEPT));
        while self.cutoffs.pop_front_if(|&mut (learnt, _)| learnt < oldest).is_some() {}
        if let Some(newest) = newest.filter(|&newest| self.reported.is_none_or(|(last, _)| newest > last)) {
            self.count_loss(newest, header.received, tick_seconds, now);
        }
    }

    fn count_loss(&mut self, newest: u64, received: u8, tick_seconds: f64, now: f64) {
        let Some((last, received_then)) = self.reported.replace((newest, received)) else { return };
        let sent = (newest - last) as f64;
        let lost = sent - f64::from(received.wrapping_sub(received_then));
        if lost.abs() <= LONGEST_BURST {
            let kept = (1.0 - sent / LOSS_MEMORY).max(0.0);
            (self.sent, self.lost) = (self.sent * kept + sent, self.lost * kept + lost);
            // A burst of loss holds an input up just as a delay does.
            self.note_delay(lost * tick_seconds, now);
        }
    }

    fn note_delay(&mut self, delay: f64, now: f64) {
        let second = now as u64;
        match self.delays.back_mut() {
            Some((last, worst)) if *last >= second => *worst = worst.max(delay),
            _ => self.delays.push_back((second, delay)),
        }
        self.delays.drain(..self.delays.len().saturating_sub(HISTORY));
    }

    /// An input for tick `t` that leaves after this plus `t` ticks cannot be on time.
    pub fn best_cutoff(&self) -> Option<f64> {
        let recent =
            self.cutoffs.iter().rev().take_while(|&&(learnt, _)| learnt >= self.listened - BEST_WINDOW);
        recent.map(|&(_, cutoff)| cutoff).reduce(f64::max)
    }

    /// The cutoff to aim for, when a packet leaves every `interval`.
    pub fn safe_cutoff(&self, interval: f64) -> Option<f64> {
        let best = self.best_cutoff()?;
        let worst = self.cutoffs.iter().fold(best, |worst, &(_, cutoff)| worst.min(cutoff));
        let mut delays: Vec<f64> = self.delays.iter().map(|&(_, delay)| delay).collect();
        delays.sort_unstable_by(|a, b| b.total_cmp(a));
        let habit = delays.get(HABIT - 1).copied().unwrap_or(0.0);
        let for_loss = (self.copies_needed() - 1.0) * interval;
        let margin = (best - worst + for_loss.max(LEAST_MARGIN)).max(habit + LEAST_MARGIN);
        let margin = margin.max(LEAST_MARGIN + FIRST_MARGIN * (1.0 - self.listened / WORST_WINDOW));
        Some(best - margin.min(MAX_JITTER + LEAST_MARGIN))
    }

    pub fn quality(&self) -> LinkQuality {
        let [round_trip, margin] =
            self.means.unwrap_or_default().map(|mean| Duration::try_from_secs_f64(mean).unwrap_or_default());
        let loss = (self.lost / self.sent.max(1.0)).clamp(0.0, 1.0);
        LinkQuality { round_trip, loss, margin, silence: Duration::ZERO }
    }

    fn copies_needed(&self) -> f64 {
        // One standard deviation up, because a short count flatters a bad link half of the time.
        let lost = self.lost.max(0.0);
        let loss = ((lost + lost.sqrt()) / self.sent.max(30.0)).clamp(MISS_CHANCE, 0.5);
        MISS_CHANCE.ln() / loss.ln()
    }
}
