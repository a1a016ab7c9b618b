//! Bots for the ball game. One brain serves both the server's own and those that play through a client.

mod brain;
mod situation;
mod tactics;

use std::sync::Arc;
use std::time::Duration;

pub(super) use brain::Brain;
use fullcircle::sim::{Input, Setting};
pub(super) use situation::Situation;

use crate::{Driver, Screen};

/// Plays the ball game through a client, from its view and its [`Scoreboard`](super::Scoreboard).
pub struct BallBot {
    brain: Brain,
    seen: Option<(Situation, Arc<Setting>)>,
}

impl BallBot {
    /// The seed varies its unsteadiness.
    pub fn new(seed: u64) -> Self {
        Self { brain: Brain::new(seed), seen: None }
    }
}

impl Driver for BallBot {
    fn look(&mut self, screen: &mut dyn Screen, _: Duration) {
        self.seen =
            screen.client().and_then(|client| Situation::on_client(client).zip(client.setting().cloned()));
    }

    fn input(&mut self, _: u64) -> Input {
        self.seen
            .as_ref()
            .map(|(situation, setting)| self.brain.input(situation, setting))
            .unwrap_or_default()
    }
}
