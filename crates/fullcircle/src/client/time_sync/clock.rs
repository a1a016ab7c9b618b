//! The client's place in time, ahead of the server's by just enough.

use std::collections::VecDeque;

use super::uplink::Uplink;

/// The most that the clock runs fast or slow, as a share of real time.
const STRETCH: f64 = 0.05;
/// The most that this share changes in a second. A sudden change would show as a lurch in all that moves.
const EASING: f64 = 0.18;
/// A small error is closed over about this many seconds.
const RESPONSE: f64 = 0.25;
/// Further behind than this, the clock jumps: stretching would leave inputs late for too long.
const JUMP_FROM: f64 = 0.06;
/// Further ahead than this, it runs at half speed. Only a server that lost time puts it there.
const FAR_AHEAD: f64 = 0.4;
/// A longer frame is a freeze, and no margin covers it.
const LONGEST_FRAME: f64 = 0.3;
const FRAMES_KEPT: usize = 30;

pub(super) struct Clock {
    tick_seconds: f64,
    /// In ticks. The client steps each tick as this passes it.
    position: Option<f64>,
    /// The share by which it is running fast.
    stretch: f64,
    updated_at: f64,
    frames: VecDeque<f64>,
}

impl Clock {
    pub fn new(tick_seconds: f64, now: f64) -> Self {
        Self { tick_seconds, position: None, stretch: 0.0, updated_at: now, frames: VecDeque::new() }
    }

    /// `None` until the server has reported on a packet.
    pub fn position(&self) -> Option<f64> {
        self.position
    }

    /// Moves on to `now`, though not past the tick `horizon`. Says whether it jumped.
    pub fn advance(&mut self, now: f64, uplink: &Uplink, horizon: u64) -> bool {
        let elapsed = (now - std::mem::replace(&mut self.updated_at, now)).max(0.0);
        let frame = self.frame_time(elapsed);
        let Some(cutoff) = uplink.safe_cutoff(frame.max(self.tick_seconds)) else { return false };
        // A tick can fall due just after a frame, and then waits for the next.
        let target = (now - cutoff + frame) / self.tick_seconds;
        let last = self.position.unwrap_or(target);
        let behind = (target - last) * self.tick_seconds - elapsed;
        let jumps = behind > JUMP_FROM && target < horizon as f64;
        let wanted = (behind / RESPONSE.max(elapsed)).clamp(-STRETCH, STRETCH);
        let eased = self.stretch + (wanted - self.stretch).clamp(-EASING * elapsed, EASING * elapsed);
        self.stretch = if jumps { 0.0 } else { eased };
        let gain = match behind {
            _ if jumps => behind,
            _ if behind < -FAR_AHEAD => -0.5 * elapsed,
            _ => self.stretch * elapsed,
        };
        self.position = Some((last + (elapsed + gain) / self.tick_seconds).clamp(0.0, horizon as f64));
        jumps
    }

    /// The second longest of the recent frames, so that one hitch is not taken for the frame rate.
    fn frame_time(&mut self, elapsed: f64) -> f64 {
        self.frames.push_back(elapsed.min(LONGEST_FRAME));
        self.frames.drain(..self.frames.len().saturating_sub(FRAMES_KEPT));
        let longest_two =
            |(first, second): (f64, f64), &frame: &f64| (first.max(frame), second.max(first.min(frame)));
        self.frames.iter().fold((0.0, 0.0), longest_two).1
    }
}
