//! What a run reports.

use fullcircle::CauseCounts;
use serde::Serialize;

use super::Spread;

/// Measured from outside the netcode, from 3 s after each client joined. `docs/lab.md` has the methods.
///
/// A number that could not be measured is NaN, so that no comparison with a limit holds, and `null` in JSON.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// Ticks between an input and its first effect on the player's own vehicle. `None` if no input had any.
    pub input_delay_ticks: Option<u64>,
    /// The mean time by which the first copy of an input beat its tick.
    pub input_margin_ms: f64,
    /// The share of ticks in which the first prediction of the own vehicle was the server's state.
    pub exact_share: f64,
    /// For each client, runs of ticks in which it was not.
    pub corrections_per_min: f64,
    /// How far a replay moved the own vehicle's present position.
    pub correction_m: Spread,
    /// The same, over only the second after the own vehicle touches another moving thing.
    pub contact_correction_m: Spread,
    /// And how far those replays turned it.
    pub contact_correction_deg: Spread,
    /// The part of a correction that was against its direction of travel.
    pub pull_back_m: Spread,
    /// Corrections, by the cause that the client gave. Only our netcode gives any.
    pub correction_causes: CauseCounts,
    /// How far a wrong first prediction was from the server's position.
    pub prediction_error_m: Spread,
    /// And from its rotation.
    pub prediction_error_deg: Spread,
    /// The longest time from the end of a disturbance or outage to an exact prediction.
    pub settle_ms: f64,
    /// Vehicles within 30 m as drawn, against the server at the tick that the own vehicle is drawn at.
    pub remote_error_m: Spread,
    /// The same for loose objects, while they move in the picture or on the server.
    pub prop_error_m: Spread,
    /// The same for vehicles that are truly within 100 m, while they are awake on the server.
    pub rival_error_m: Spread,
    /// The longest that a client went without news of something within 200 m that it lacked, or that had moved. Only
    /// our netcode has this.
    pub longest_wait_s: f64,
    /// Watched vehicles as drawn, against the server at the tick that they are drawn for.
    pub watched_error_m: Spread,
    /// Drawn movement in one frame that velocity and a time warp of 25% do not explain, within 100 m.
    pub jump_m: Spread,
    /// The deepest that the drawn own chassis lay inside the level.
    pub penetration_m: f64,
    /// The deepest that a correction left it there, before any easing.
    pub replay_penetration_m: f64,
    /// Whether every client was still in the game after the run, and its predicted and resting entities came to
    /// equal the server's.
    pub converged: bool,
    /// What each client sent, as handed to the transport.
    pub up_bytes_per_s: f64,
    /// And what each was sent.
    pub down_bytes_per_s: f64,
    /// What each client sent, with the headers of QUIC, UDP and IP, and QUIC's acknowledgements. On a virtual link
    /// those are modelled.
    pub wire_up_bytes_per_s: f64,
    /// And what each was sent.
    pub wire_down_bytes_per_s: f64,
    /// The most that any client was sent in any one second, as handed to the transport.
    pub peak_down_bytes_per_s: usize,
    /// What one other moving vehicle costs a client that watches it, ids included.
    pub watched_bytes_per_vehicle_s: f64,
    /// And a client that predicts it.
    pub predicted_bytes_per_vehicle_s: f64,
    /// The entity steps that a client replayed in one frame.
    pub replay_steps: Spread,
    /// Either way.
    pub max_datagram_bytes: usize,
    /// Clients that were out of the game at the end.
    pub disconnects: usize,
    /// The mean distance that a player drove, over the whole run.
    pub distance_m: f64,
    /// That distance over the run's length.
    pub mean_speed_m_s: f64,
    /// Impacts on the server, over the whole run.
    pub impacts: usize,
    /// The time that the server took over a tick.
    pub server_tick_us: Spread,
    /// The time that a client took over a frame.
    pub client_tick_us: Spread,
    /// The server's world at the last tick, in hexadecimal.
    pub state_hash: String,
}

/// Two numbers that were not measured are equal.
impl PartialEq for Figures {
    fn eq(&self, other: &Self) -> bool {
        serde_json::json!(self) == serde_json::json!(other)
    }
}
