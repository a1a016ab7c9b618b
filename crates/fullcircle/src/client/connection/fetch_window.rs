//! How many chunks to have on their way at once.
//!
//! A long, fast path needs many. But whatever a link cannot carry waits ahead of the game's messages, and on a
//! transport with no congestion control ahead of its state too. So the window is wide only while answers are prompt.

use std::time::Duration;

use crate::wire::blob::{CHUNK_BYTES, MAX_FETCHES};

/// Answers may take this much longer than the quickest one did. Under half of it, the window grows by the factor.
const SLACK: Duration = Duration::from_millis(40);
const GROWTH: f64 = 1.5;
/// A chunk of less than this counts for less, since it shows little of how the link would bear full ones.
const TELLING_BYTES: usize = CHUNK_BYTES / 4;
/// After this long with no answer, the link may be another.
const STALE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct FetchWindow {
    now: Duration,
    size: f64,
    /// Chunks that have come, and when the last did.
    received: f64,
    received_at: Duration,
    quickest: Option<Duration>,
}

/// How things stood when a chunk was asked for.
#[derive(Clone, Copy)]
pub struct Asked {
    at: Duration,
    received: f64,
}

impl FetchWindow {
    /// Takes the time of each frame, and of each message's arrival.
    pub fn note_time(&mut self, now: Duration) {
        self.now = self.now.max(now);
    }

    pub fn size(&self, least: usize) -> usize {
        if self.now - self.received_at > STALE {
            least
        } else {
            (self.size as usize).clamp(least, MAX_FETCHES)
        }
    }

    pub fn ask(&self) -> Asked {
        Asked { at: self.now, received: self.received }
    }

    pub fn receive(&mut self, asked: Asked, bytes: usize) {
        self.received += bytes.min(TELLING_BYTES) as f64 / TELLING_BYTES as f64;
        self.received_at = self.now;
        let wait = self.now - asked.at;
        let quickest = *self.quickest.insert(self.quickest.map_or(wait, |quickest| quickest.min(wait)));
        let is_prompt = wait - quickest < SLACK / 2;
        let gain = if is_prompt { GROWTH } else { quickest.saturating_add(SLACK).div_duration_f64(wait) };
        // What came while it waited is what was on its way with it.
        self.size = gain * (self.received - asked.received);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    /// Fetches for 10 s in frames of 16 ms, over 150 ms and a link that queues. Returns the bytes a second, and the
    /// longest queue in seconds, of the last half.
    fn fetch(bytes_per_second: f64, chunk_bytes: usize) -> (f64, f64) {
        let (mut window, mut on_their_way) = (FetchWindow::default(), VecDeque::<(f64, Asked)>::new());
        let (mut busy_until, mut bytes, mut longest) = (0.0_f64, 0, 0.0_f64);
        for now in (0..625).map(|frame| f64::from(frame) * 0.016) {
            while let Some((arrived, asked)) = on_their_way.pop_front_if(|first| first.0 <= now) {
                window.note_time(Duration::from_secs_f64(arrived));
                window.receive(asked, chunk_bytes);
                bytes += if now > 5.0 { chunk_bytes } else { 0 };
            }
            window.note_time(Duration::from_secs_f64(now));
            while on_their_way.len() < window.size(2) {
                busy_until = busy_until.max(now) + chunk_bytes as f64 / bytes_per_second;
                on_their_way.push_back((busy_until + 0.15, window.ask()));
                longest = longest.max(if now > 5.0 { busy_until - now } else { 0.0 });
            }
        }
        (bytes as f64 / 5.0, longest)
    }

    #[test]
    fn it_fills_a_fast_link_and_keeps_its_queue_short() {
        for (link, chunk_bytes) in [(8e6, CHUNK_BYTES), (2e6, CHUNK_BYTES), (2e6, CHUNK_BYTES / 3)] {
            let (rate, queue) = fetch(link, chunk_bytes);
            assert!(rate > 0.95 * link && queue < 0.1, "{rate} B/s of {link}, behind {queue} s");
        }
    }

    #[test]
    fn a_slow_link_gets_no_more_than_a_few_chunks_at_once() {
        let (rate, queue) = fetch(125e3, CHUNK_BYTES);
        assert!(rate > 100e3 && queue < 0.3, "{rate} B/s behind {queue} s");
    }
}
