//! One client in the rig, with its driver and its machine's own clock.

use std::time::Duration;

use fullcircle::sim::{EntityId, Input};
use fullcircle::{Client, ClientEvent, ClientId, Packet, Refusal};

use crate::baseline::BaselineClient;
use crate::{Driver, Screen};

/// A client, and how its machine behaves. Change the public fields at any time.
pub struct Player {
    /// The real thing.
    pub client: Client,
    /// Under other netcode this plays, and the client stands idle.
    pub(crate) guest: Option<BaselineClient>,
    /// Who is at its controls.
    pub driver: Box<dyn Driver>,
    /// The time between its frames. Under 0.1 ms counts as that.
    pub frame_time: Duration,
    /// When its next frame is, on the rig's clock. Putting this off freezes it.
    pub next_frame: Duration,
    /// How fast its clock runs. An honest one is 1, or very near. It must be finite, and not negative.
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
    /// Its side of the game, whichever netcode that runs.
    pub fn screen(&self) -> &dyn Screen {
        self.guest.as_ref().map_or(&self.client, |guest| guest)
    }

    /// The same, to act through.
    pub(crate) fn screen_mut(&mut self) -> &mut dyn Screen {
        self.guest.as_mut().map_or(&mut self.client, |guest| guest)
    }

    pub(crate) fn look(&mut self, now: Duration) {
        self.driver.look(self.guest.as_mut().map_or(&mut self.client, |guest| guest), now);
    }

    /// `arrived` is on the rig's clock.
    pub(crate) fn handle(&mut self, packet: Packet, arrived: Duration) {
        let arrived = self.local_time(arrived);
        match &mut self.guest {
            Some(guest) => guest.handle(&packet, arrived),
            None => self.client.handle(packet, arrived),
        }
    }

    /// Returns the inputs that the driver gave.
    pub(crate) fn update(&mut self, now: Duration) -> Vec<(u64, Input)> {
        let mut inputs = Vec::new();
        let input_for = |tick: u64| inputs.push_mut((tick, self.driver.input(tick))).1;
        match &mut self.guest {
            Some(guest) => guest.update(now, input_for),
            None => self.client.update_with(now, input_for),
        }
        inputs
    }

    pub(crate) fn poll_transmit(&mut self) -> Option<Packet> {
        self.guest.as_mut().map_or_else(|| self.client.poll_transmit(), |guest| guest.transmits.pop_front())
    }

    pub(crate) fn poll_event(&mut self) -> Option<ClientEvent> {
        self.guest.as_mut().map_or_else(|| self.client.poll_event(), |guest| guest.events.pop_front())
    }

    pub(crate) fn local_time(&self, time: Duration) -> Duration {
        let (then, local) = self.clock;
        local + time.saturating_sub(then).mul_f64(self.clock_rate)
    }
}
