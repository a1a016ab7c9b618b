//! The stock rules as a game for the host.

use fullcircle::ServerEvent;
use fullcircle_host::{Game, Match, NextLevel, Rules, RulesError};

use crate::{Command, Mode, Sandbox, scatter};

/// Nobody wins a sandbox, so with a rotation and no `rotate_every_s` a match lasts this many seconds.
const USUAL_MATCH: f64 = 600.0;

/// The game that the `fullcircle` command runs: every preset, loose objects, a person, and [`Sandbox`] or
/// another [`Mode`].
pub fn game() -> Game {
    let kinds = fullcircle_assets::props().into_iter().chain([Command::person()]).collect();
    let game = Game::new("fullcircle", env!("CARGO_PKG_VERSION")).with_kinds(kinds).with_rules::<Sandbox>();
    Mode::ALL
        .iter()
        .fold(game, |game, mode| game.with_mode(mode.name(), |game, config| mode.apply(game, config)))
}

impl Rules for Sandbox {
    fn start(&mut self, game: &mut Match) -> Result<(), RulesError> {
        *self = Self::default();
        let props = game.config().props.filter(|_| !game.is_from_save());
        Ok(scatter(game, props.unwrap_or(0), 0)?)
    }

    fn handle(&mut self, game: &mut Match, event: ServerEvent) -> Result<(), RulesError> {
        Ok(self.on_event(game, event)?)
    }

    fn tick(&mut self, game: &mut Match) -> Result<(), RulesError> {
        let config = game.config();
        if !config.rotation.is_empty() && config.rotate_every_s.is_none() && game.seconds() >= USUAL_MATCH {
            game.change_level(NextLevel::Next);
        }
        Ok(self.on_tick(game)?)
    }
}
