//! What a program that runs in real time asks of the processor and the network.

use std::ops::Range;
use std::time::Duration;

use fullcircle_quic::{Flow, Traffic};
use serde::Serialize;

use super::{Spread, Tally};

/// How long the turns of a loop take.
#[derive(Default)]
pub struct Pace {
    microseconds: Tally,
    /// Turns that ended after the next was due.
    pub late: u64,
}

impl Pace {
    /// Adds one turn.
    pub fn note(&mut self, turn: Range<Duration>, next_due: Duration) {
        self.microseconds.push((turn.end - turn.start).as_secs_f32() * 1e6);
        self.late += u64::from(turn.end > next_due);
    }

    /// In microseconds.
    pub fn spread(&mut self) -> Spread {
        self.microseconds.spread()
    }
}

/// Means for one player, from when it joined, as IP packets. They are null if nobody joined.
#[derive(Debug, Default, Serialize)]
pub struct Wire {
    wire_up_bytes_per_s: f64,
    wire_down_bytes_per_s: f64,
    wire_up_packets_per_s: f64,
    wire_down_packets_per_s: f64,
}

impl Wire {
    /// From a server's counts, over the time that its players have been in the game, added up.
    pub fn of_server(traffic: Traffic, player_seconds: f64) -> Self {
        Self::new(traffic.received, traffic.sent, player_seconds)
    }

    /// The same from its clients' counts.
    pub fn of_clients(traffic: Traffic, player_seconds: f64) -> Self {
        Self::new(traffic.sent, traffic.received, player_seconds)
    }

    fn new(up: Flow, down: Flow, player_seconds: f64) -> Self {
        let rate = |count: u64| if player_seconds > 0.0 { count as f64 / player_seconds } else { f64::NAN };
        Self {
            wire_up_bytes_per_s: rate(up.bytes),
            wire_down_bytes_per_s: rate(down.bytes),
            wire_up_packets_per_s: rate(up.packets),
            wire_down_packets_per_s: rate(down.packets),
        }
    }
}
