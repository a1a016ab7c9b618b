//! How many bytes of messages may be on their way, judged by delay as in FAST TCP.
//!
//! If a round trip took twice as long as it should, then twice too much was in flight. That keeps short the link's
//! queue, which datagrams share. Loss counts only when it is too heavy to be a radio's.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::signals::{Delay, Loss};

/// The bytes of stream that fit in one packet, beside an acknowledgement.
pub(crate) const SEGMENT: usize = 1140;
/// In bytes. A receiver acknowledges every second packet at once. The most carries 8 MB/s over a round trip of 250 ms.
const MIN_WINDOW: f64 = 2.0 * SEGMENT as f64;
const FIRST_WINDOW: f64 = 10.0 * SEGMENT as f64;
pub(crate) const MAX_WINDOW: u32 = 2 << 20;
/// Bytes a second. A short path starts with less than the first window, and soon makes up for it.
const FIRST_RATE: f64 = 125_000.0;
/// What even the shortest write costs on the wire.
const LEAST_WRITE: usize = 64;

/// The queue to aim for, in seconds.
const TARGET_QUEUE: f64 = 0.015;
/// Growth in each round trip while the link has room. Doubling would overshoot a short queue by too much.
const SLOW_START: f64 = 1.5;
/// A window this many times the one that last filled the link, with no queue, shows that the link has more room.
const OUTGROWN: f64 = 1.5;

/// A window is sent over this share of a round trip, in bursts of so many seconds or so many bytes.
const PACED_OVER: f64 = 0.8;
const BURST: (f64, f64) = (0.005, 2.0 * SEGMENT as f64);
/// A queue that outlasts this at the least window is not ours. The path has changed, or others fill it.
const NEW_PATH: Duration = Duration::from_millis(500);
/// After this long with little to send, what was learnt of the link is stale.
const IDLE: Duration = Duration::from_secs(2);
/// One write goes after this long whatever the window, since quinn hides acknowledgements while a path changes.
const STALL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
struct Write {
    at: Instant,
    bytes: usize,
    /// As they were then.
    in_flight: usize,
    window: f64,
}

pub(super) struct Window {
    size: f64,
    /// The size that last filled the link. Up to it, growth is quick.
    threshold: f64,
    /// The queue that it aims for, which is less on a link that has dropped packets sooner than queue them.
    target: f64,
    /// Those that are newer than every acknowledged packet. What is older has arrived, or will be reported lost.
    writes: VecDeque<Write>,
    in_flight: usize,
    /// When it last wrote, and the bytes of a burst that were left.
    last_write: Option<(Instant, f64)>,
    last_full_write: Option<Instant>,
    smoothed_round_trip: f64,
    delay: Delay,
    loss: Loss,
    /// When heavy loss last cut it.
    cut_at: Option<Instant>,
    least_since: Option<Instant>,
}

impl Default for Window {
    fn default() -> Self {
        Self {
            size: FIRST_WINDOW,
            threshold: f64::INFINITY,
            target: TARGET_QUEUE,
            writes: VecDeque::new(),
            in_flight: 0,
            last_write: None,
            last_full_write: None,
            smoothed_round_trip: 0.1,
            delay: Delay::default(),
            loss: Loss::default(),
            cut_at: None,
            least_since: None,
        }
    }
}

impl Window {
    pub fn size(&self) -> u64 {
        self.size as u64
    }

    /// How many of these bytes to write now, or else when to ask again if no acknowledgement comes first.
    pub fn admit(&mut self, bytes: usize, now: Instant) -> Result<usize, Instant> {
        if self.is_idle(now) {
            let first = (FIRST_RATE * self.smoothed_round_trip).min(FIRST_WINDOW).min(self.threshold);
            (self.size, self.delay, self.least_since) = (first.max(MIN_WINDOW), Delay::default(), None);
        }
        let (room, credit, least) = (self.size - self.in_flight as f64, self.credit(now), bytes.min(SEGMENT));
        let stalled_at = self.last_write.map_or(now, |(then, _)| then + STALL);
        if room <= 0.0 && now < stalled_at {
            return Err(stalled_at);
        }
        if credit < least as f64 {
            return Err(now + Duration::from_secs_f64((least as f64 + 1.0 - credit) / self.rate()));
        }
        let admitted = (bytes.min(room.min(credit) as usize) / SEGMENT * SEGMENT).max(least);
        self.record(admitted.max(LEAST_WRITE), now);
        if admitted >= SEGMENT {
            self.last_full_write = Some(now);
        }
        Ok(admitted)
    }

    /// A packet has arrived.
    pub fn deliver(&mut self, sent: Instant, bytes: u64) {
        self.loss.deliver(sent, bytes as f64, self.size);
    }

    /// QUIC sends what was lost again at once, so new bytes must make way for it.
    pub fn lose(&mut self, bytes: u64, now: Instant) {
        if !self.is_idle(now) {
            self.loss.lose(bytes as f64);
            self.record(bytes as usize, now);
        }
    }

    /// Takes an acknowledgement, by when the newest of its packets was sent. Says whether it has made room.
    pub fn acknowledge(&mut self, sent: Instant, smoothed_round_trip: Duration, now: Instant) -> bool {
        self.smoothed_round_trip = smoothed_round_trip.as_secs_f64().max(1e-4);
        let (before, mut newest_full) = (self.in_flight, None);
        while let Some(write) = self.writes.pop_front_if(|write| write.at <= sent) {
            self.in_flight -= write.bytes;
            // A short packet crosses a slow link sooner, and would make every full one seem to have queued.
            newest_full = Some(write).filter(|write| write.bytes >= SEGMENT).or(newest_full);
        }
        if let Some(write) = newest_full {
            let round_trip = self.delay.measure((now - sent).as_secs_f64(), now);
            self.resize(write, round_trip, now);
            self.watch_for_new_path(round_trip, now);
        }
        self.in_flight < before
    }

    /// Goes by how things stood at the write, so that one queue is not answered twice.
    fn resize(&mut self, write: Write, round_trip: f64, now: Instant) {
        let queue = round_trip - self.delay.without_queue();
        let gain = 1.0 + (self.target - queue) / round_trip.max(1e-6);
        if let Some(lost) = self.loss.take_if_heavy() {
            (self.target, self.cut_at) = ((queue / 2.0).clamp(0.0, self.target), Some(now));
            self.shrink(gain.min(1.0 - lost) * write.window);
        } else if gain < 1.0 {
            self.shrink(gain * write.window);
        } else if Some(write.at) > self.cut_at {
            self.grow(write.in_flight as f64, gain, queue <= self.target / 2.0);
        }
    }

    fn shrink(&mut self, size: f64) {
        self.size = size.clamp(MIN_WINDOW, self.size);
        self.threshold = self.size;
    }

    /// Only what was in flight has been tried, so a window that is not used does not grow.
    fn grow(&mut self, in_flight: f64, gain: f64, is_clear: bool) {
        if is_clear && in_flight > OUTGROWN * self.threshold + MIN_WINDOW {
            (self.threshold, self.target) = (f64::INFINITY, TARGET_QUEUE);
        }
        let quick = if is_clear { self.threshold.min(SLOW_START * in_flight) } else { 0.0 };
        self.size = quick.max(gain.min(SLOW_START) * in_flight).clamp(self.size, MAX_WINDOW.into());
    }

    fn watch_for_new_path(&mut self, round_trip: f64, now: Instant) {
        if self.size > MIN_WINDOW {
            self.least_since = None;
        } else if now - *self.least_since.get_or_insert(now) > NEW_PATH {
            (self.delay.least, self.least_since) = (Some(round_trip), None);
        }
    }

    fn is_idle(&self, now: Instant) -> bool {
        self.last_full_write.is_none_or(|then| now - then > IDLE)
    }

    fn record(&mut self, bytes: usize, now: Instant) {
        self.in_flight += bytes;
        self.writes.push_back(Write { at: now, bytes, in_flight: self.in_flight, window: self.size });
        self.last_write = Some((now, (self.credit(now) - bytes as f64).max(-self.size)));
    }

    /// Bytes a second.
    fn rate(&self) -> f64 {
        self.size / (PACED_OVER * self.smoothed_round_trip)
    }

    /// The bytes that the rate allows by now.
    fn credit(&self, now: Instant) -> f64 {
        let burst = (self.rate() * BURST.0).max(BURST.1);
        self.last_write
            .map_or(burst, |(then, left)| (left + self.rate() * (now - then).as_secs_f64()).min(burst))
    }
}
