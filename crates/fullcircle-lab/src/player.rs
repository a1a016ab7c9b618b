//! One client in the rig, with its driver and its machine's own clock.

use std::time::Duration;

use fullcircle::sim::EntityId;
use fullcircle::{Client, ClientId, Refusal};

use crate::Driver;

/// A client, and how its machine behaves. Change the public fields at any time.
pub struct Player {
    /// The real thing.
    pub client: Client,
    /// Who is at its controls.
    pub driver: Box<dyn Driver>,
    /// The time between its frames.
    pub frame_time: Duration,
    /// When its next frame is, on the rig's clock. Putting this off freezes it.
    pub next_frame: Duration,
    /// How fast its clock runs. An honest one is 1, or very near.
    pub clock_rate: f64,
    /// The vehicle that it sits in on the server, or will be put in when it joins.
    pub entity: Option<EntityId>,
    /// And which seat that is.
    pub seat: u8,
    /// What the server calls it, once it has joined.
    pub id: Option<ClientId>,
    /// Why it is out of the game, if it is.
    pub disconnected: Option<String>,
    /// The server's answers to its requests so far.
    pub answers: Vec<Result<(), Refusal>>,
    /// What the server's game has sent it so far.
    pub messages: Vec<Vec<u8>>,
    /// Its connection, by the order in which they were made.
    pub(crate) wire: usize,
    pub(crate) predicts: bool,
    /// It is there for another player to see. It is left out of the figures.
    pub(crate) is_extra: bool,
    /// The rig's time and its own, at its last frame.
    pub(crate) clock: (Duration, Duration),
}

impl Player {
    pub(crate) fn local_time(&self, time: Duration) -> Duration {
        let (then, local) = self.clock;
        local + time.saturating_sub(then).mul_f64(self.clock_rate)
    }
}
