//! The flags that choose a scenario and say how to run it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fullcircle::ClientConfig;
use fullcircle::sim::Threads;
use fullcircle_assets::load_drivers;
use fullcircle_host::{Game, WorldFiles};
use fullcircle_lab::{CustomScenario, LabError, Link, Options, Run, SCENARIOS, Scenario};

use super::{options, with_presets};
use crate::Failure;
use crate::args::{LinkArgs, WorldArgs, between, threads};

const MAX_INPUT_DELAY_MS: f64 = ClientConfig::MAX_INPUT_DELAY.as_millis() as f64;

#[derive(clap::Args)]
pub struct TrialArgs {
    /// A name from `fullcircle lab list`, or a scenario file (.toml). Flags overrule the file
    scenario: PathBuf,
    /// How many players [default: the scenario's]
    #[arg(long, value_name = "N", value_parser = between(1_usize, 1000))]
    players: Option<usize>,
    /// How many loose objects [default: the scenario's]
    #[arg(long, value_name = "N")]
    props: Option<usize>,
    /// Frames a second on every client
    #[arg(long, value_name = "N", default_value_t = 60.0, value_parser = between(1.0, 1000.0))]
    fps: f64,
    /// The most entity steps that a client replays in a frame; 0 turns prediction off [default: 1536]
    #[arg(long, value_name = "STEPS")]
    replay_budget: Option<u32>,
    /// Every client shows its own inputs this much later, up to 200, and so guesses less far ahead
    #[arg(long, value_name = "MS", default_value_t = 0.0, allow_negative_numbers = true, value_parser = between(0.0, MAX_INPUT_DELAY_MS))]
    input_delay: f64,
    /// Players follow the recorded inputs in this CSV file, in `rivals` and `solo`
    #[arg(long, value_name = "FILE")]
    drivers: Option<PathBuf>,
    /// Virtual time to run for, up to an hour [default: the scenario's]
    #[arg(long, value_name = "N", value_parser = between(0.1, 3600.0))]
    seconds: Option<f64>,
    /// Varies the link, the bots and the scenario [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The server's threads. They change nothing but timings
    #[arg(long, value_name = "N", default_value = "1", value_parser = threads)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    link: LinkArgs,
}

pub enum Plan {
    Named(&'static Scenario),
    Custom(Box<CustomScenario>),
}

impl Plan {
    pub fn start(&self, options: &Options) -> Result<Run, LabError> {
        match self {
            Self::Named(scenario) => scenario.start(options),
            Self::Custom(scenario) => scenario.start(options),
        }
    }
}

impl TrialArgs {
    pub fn plan(&self, game: &Game) -> Result<(Plan, Options), Failure> {
        let (game, mut files) = (&with_presets(game), self.world.files());
        let (plan, mut options) = match self.scenario.to_str().and_then(Scenario::named) {
            Some(scenario) => (Plan::Named(scenario), options(files.setting(game, None)?, game)),
            None => {
                let custom = load(&self.scenario, &files, game)?;
                files.tick_rate.get_or_insert(custom.file.tick_rate);
                let mut options = options(files.setting(game, custom.file.level.clone())?, game);
                (options.link, options.seed) = (custom.link.clone(), custom.file.seed);
                (Plan::Custom(custom.into()), options)
            }
        };
        let link: Link = self.link.link(&options.link)?;
        (options.link, options.threads, options.seed) =
            (link, self.threads.clone(), self.seed.unwrap_or(options.seed));
        (options.players, options.props, options.seconds) = (self.players, self.props, self.seconds);
        options.frame_time = Duration::from_secs(1).div_f64(self.fps);
        options.client.replay_budget = self.replay_budget.unwrap_or(options.client.replay_budget);
        options.client.input_delay = Duration::from_secs_f64(self.input_delay.abs() / 1e3);
        options.drivers = self.drivers.as_deref().map(load_drivers).transpose()?.unwrap_or_default();
        Ok((plan, options))
    }
}

fn load(file: &Path, files: &WorldFiles, game: &Game) -> Result<CustomScenario, Failure> {
    if file.extension().is_none() && !file.is_file() {
        let names = SCENARIOS.iter().map(|scenario| scenario.name).collect::<Vec<_>>().join(", ");
        return Err(Failure::Usage(format!(
            "there is no scenario {file:?}; give a .toml file, or choose one of: {names}"
        )));
    }
    let chosen = files.vehicles.first().map(|chosen| files.vehicle(chosen, game)).transpose()?;
    Ok(CustomScenario::load(
        file,
        &files.reach(file, game),
        &chosen.unwrap_or_else(|| game.vehicles().swap_remove(0)),
    )?)
}
