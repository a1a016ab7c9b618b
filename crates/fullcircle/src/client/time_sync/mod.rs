//! Keeping the client's clock ahead of the server's by just enough that its inputs arrive in time.

mod clock;
mod uplink;

use clock::Clock;
use uplink::Uplink;

use super::LinkQuality;
use crate::wire::server_packet::Header;

/// The path to the server as it is measured, and the clock that is steered by that. Times are seconds on the caller's clock.
pub(super) struct TimeSync {
    tick_seconds: f64,
    uplink: Uplink,
    clock: Clock,
}

impl TimeSync {
    pub fn new(tick_seconds: f64, start_tick: u64, now: f64) -> Self {
        Self { tick_seconds, uplink: Uplink::new(start_tick, now), clock: Clock::new(tick_seconds, now) }
    }

    /// Moves the clock on to `now`, though not past the tick `horizon`. Says whether it jumped.
    pub fn advance(&mut self, now: f64, horizon: u64) -> bool {
        self.clock.advance(now, &self.uplink, horizon)
    }

    /// In ticks. `None` until the server has reported on a packet.
    pub fn position(&self) -> Option<f64> {
        self.clock.position()
    }

    pub fn tick_seconds(&self) -> f64 {
        self.tick_seconds
    }

    /// The first tick whose input can still arrive in time, if it leaves now.
    pub fn first_tick_in_time(&self, now: f64) -> u64 {
        self.uplink.best_cutoff().map_or(0, |cutoff| ((now - cutoff) / self.tick_seconds).ceil() as u64)
    }

    /// Returns the sequence number of a packet that is leaving now.
    pub fn note_sent(&mut self, now: f64) -> u64 {
        self.uplink.send(now)
    }

    /// Takes the server's report of when the client's packets arrived.
    pub fn note_report(&mut self, header: &Header, arrived: f64) {
        self.uplink.report(header, self.tick_seconds, arrived);
    }

    pub fn last_sent_at(&self) -> f64 {
        self.uplink.last_sent_at()
    }

    /// When the last report came.
    pub fn reported_at(&self) -> f64 {
        self.uplink.reported_at
    }

    pub fn quality(&self) -> LinkQuality {
        self.uplink.quality()
    }
}
