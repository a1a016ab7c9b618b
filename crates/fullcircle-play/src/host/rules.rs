//! The rules of each mode, on a plain server.

use fullcircle::{Server, ServerEvent};
use fullcircle_cli::Failure;
use fullcircle_host::{Game, HostConfig, RulesError};
use fullcircle_sandbox::ball::{self, Ball};
use fullcircle_sandbox::race::{self, Race};
use fullcircle_sandbox::{Mode, Sandbox};

use crate::Args;

pub enum Rules {
    Sandbox(Box<Sandbox>),
    Race(Box<Race>),
    Ball(Box<Ball>),
}

fn race_settings(args: &Args) -> race::Settings {
    let mut settings = race::Settings::default();
    (settings.laps, settings.bots) = (args.laps.unwrap_or(settings.laps), args.bots > 0);
    // With no bots, the usual grid leaves room for friends.
    if settings.bots {
        settings.places = (args.bots as u32 + 1).min(64);
    }
    settings
}

fn unplayable(error: impl ToString) -> Failure {
    Failure::Usage(error.to_string())
}

/// The stock game, with the kinds and the level that the chosen mode needs.
pub fn in_mode(args: &Args, stock: &Game) -> Result<Game, Failure> {
    if args.laps.is_some() && args.mode != Mode::Race {
        return Err(unplayable("--laps needs --mode race"));
    }
    let (game, settings) = (args.mode.apply(stock.clone(), &HostConfig::default()), race_settings(args));
    let game = game.map_err(unplayable)?;
    Ok(match args.mode {
        Mode::Race => game.with_dressing(move |setting| Ok(race::dress(setting, &settings)?)),
        _ => game,
    })
}

impl Rules {
    pub fn start(args: &Args, server: &mut Server) -> Result<Self, Failure> {
        Ok(match args.mode {
            Mode::Race => {
                let mut race = Race::new(race_settings(args));
                race.start(server).map_err(unplayable)?;
                Self::Race(race.into())
            }
            Mode::Ball => {
                let mut settings = ball::Settings::default();
                settings.team_size = (args.bots / 2 + 1).min(settings.team_size.into()) as u8;
                Self::Ball(Ball::start(server, settings).map_err(unplayable)?.into())
            }
            _ => Self::Sandbox(Box::default()),
        })
    }

    pub fn on_event(&mut self, server: &mut Server, event: ServerEvent) -> Result<(), RulesError> {
        match self {
            Self::Sandbox(rules) => Ok(rules.on_event(server, event)?),
            Self::Race(rules) => Ok(rules.on_event(server, event)?),
            Self::Ball(rules) => Ok(rules.on_event(server, event)?),
        }
    }

    pub fn on_tick(&mut self, server: &mut Server) -> Result<(), RulesError> {
        match self {
            Self::Sandbox(rules) => Ok(rules.on_tick(server)?),
            Self::Race(rules) => rules.on_tick(server),
            Self::Ball(rules) => Ok(rules.on_tick(server)?),
        }
    }
}
