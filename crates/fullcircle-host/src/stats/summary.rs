//! The load that a server reports when it stops.

use std::ops::Range;
use std::time::Duration;

use fullcircle::Server;
use fullcircle_quic::{ServerSocket, Traffic};
use serde::Serialize;

use super::{Pace, Spread, Wire};

/// A server's load over its whole run. Serialise it: its keys are those of `serve --json`.
#[derive(Debug, Serialize)]
pub struct Summary {
    ticks: u64,
    threads: usize,
    most_players: usize,
    /// From taking the packets that have come to handing over those that go, with anyone in the game.
    tick_us: Spread,
    /// Those that ended after the next was due.
    late_ticks: u64,
    missed_inputs: u64,
    bad_packets: u64,
    refusals: u64,
    #[serde(flatten)]
    wire: Wire,
}

#[derive(Default)]
pub struct Totals {
    ticks: u64,
    pace: Pace,
    most_players: usize,
    player_ticks: u64,
    /// What crossed the wire before players were in the game.
    pub joining: Traffic,
}

impl Totals {
    pub fn note_tick(&mut self, server: &Server, turn: Range<Duration>) {
        let players = server.players().count();
        self.ticks += 1;
        (self.most_players, self.player_ticks) =
            (players.max(self.most_players), self.player_ticks + players as u64);
        if players > 0 {
            self.pace.note(turn, server.next_tick_at());
        }
    }

    pub fn summary(&mut self, server: &Server, socket: &ServerSocket) -> Summary {
        let (stats, world) = (server.stats(), server.world());
        Summary {
            ticks: self.ticks,
            threads: world.threads().count(),
            most_players: self.most_players,
            tick_us: self.pace.spread(),
            late_ticks: self.pace.late,
            missed_inputs: stats.missed_inputs,
            bad_packets: stats.bad_packets,
            refusals: stats.refusals,
            wire: Wire::of_server(
                socket.traffic().since(self.joining),
                self.player_ticks as f64 * world.setting().tick_seconds(),
            ),
        }
    }
}
