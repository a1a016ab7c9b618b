//! Races as a game for the host.

use fullcircle::ServerEvent;
use fullcircle_host::{Game, HostConfig, Match, NextLevel, Rules, RulesError};

use super::{Race, Settings, dress};

/// What is raced unless the server is given a vehicle. It is quick, easy to drive, and cannot be wrecked.
const USUAL_CAR: &str = "arcade";

pub(crate) fn game(game: Game, config: &HostConfig) -> Result<Game, RulesError> {
    let settings: Settings = config.settings()?;
    settings.check()?;
    let mut vehicles = game.vehicles();
    vehicles.sort_by_key(|vehicle| vehicle.name != USUAL_CAR);
    let game = game.with_vehicles(vehicles).with_rules::<Race>();
    Ok(game.with_dressing(move |setting| Ok(dress(setting, &settings)?)))
}

impl Rules for Race {
    fn start(&mut self, game: &mut Match) -> Result<(), RulesError> {
        self.settings = game.config().settings()?;
        Race::start(self, game)
    }

    fn handle(&mut self, game: &mut Match, event: ServerEvent) -> Result<(), RulesError> {
        Ok(self.on_event(game, event)?)
    }

    fn tick(&mut self, game: &mut Match) -> Result<(), RulesError> {
        if self.is_over(game) {
            if !game.config().rotation.is_empty() {
                game.change_level(NextLevel::Next);
                return Ok(());
            }
            // A race that came from a save ran to its end under the settings that it began with.
            let settings = game.config().settings()?;
            if settings != self.settings {
                (self.settings, self.course) = (settings, None);
            }
        }
        self.on_tick(game)
    }
}
