//! The ball game for the host.

use fullcircle::ServerEvent;
use fullcircle::sim::SettingDef;
use fullcircle_host::{Game, HostConfig, Match, NextLevel, Rules, RulesError};

use super::{Ball, CAR, Phase, Settings, arena, dress, kinds};

/// Gives a game these rules, their kinds and the arena, as `serve --mode ball` does. It checks the `[settings]`.
pub fn game(game: Game, config: &HostConfig) -> Result<Game, RulesError> {
    config.settings::<Settings>()?.check()?;
    let mut cars = kinds();
    let others = cars.split_off(1);
    let game = game.with_vehicles(cars).with_kinds(others).with_levels(vec![arena()]);
    Ok(game.with_dressing(dress_setting).with_rules::<Ball>())
}

fn dress_setting(setting: &mut SettingDef) -> Result<(), RulesError> {
    match setting.definitions.first().filter(|chosen| chosen.name != CAR) {
        Some(chosen) => {
            Err(format!("the ball game cannot use {:?}; call your car's file {CAR}.toml", chosen.name).into())
        }
        None => Ok(dress(&mut setting.level)?),
    }
}

impl Rules for Ball {
    fn start(&mut self, game: &mut Match) -> Result<(), RulesError> {
        // The last level's ids must not outlive it, even if this one cannot be played.
        *self = Self::default();
        let settings = game.config().settings()?;
        *self = Self::start(game, settings)?;
        Ok(())
    }

    fn handle(&mut self, game: &mut Match, event: ServerEvent) -> Result<(), RulesError> {
        Ok(self.on_event(game, event)?)
    }

    fn tick(&mut self, game: &mut Match) -> Result<(), RulesError> {
        let was_over = self.phase() == Phase::Results;
        self.on_tick(game)?;
        match (was_over, self.phase() == Phase::Results) {
            // The file may have changed since a save was made.
            (false, true) => self.set_next_settings(game.config().settings()?)?,
            (true, false) if !game.config().rotation.is_empty() => game.change_level(NextLevel::Next),
            _ => {}
        }
        Ok(())
    }
}
