//! `fullcircle lab`.

use std::time::Duration;

use fullcircle::sim::Threads;
use fullcircle_lab::{Link, Options, Report, SCENARIOS, Scenario};

use crate::Failure;
use crate::args::{LinkArgs, WorldArgs, between, threads};
use crate::output::{Progress, log, print, print_object, table};

#[derive(clap::Subcommand)]
pub enum Lab {
    /// List the scenarios
    List,
    /// Run a scenario, and print its figures. The link is perfect unless flags say otherwise
    Run(Box<Run>),
}

#[derive(clap::Args)]
pub struct Run {
    /// Which one; see `fullcircle lab list`
    #[arg(value_parser = scenario)]
    scenario: &'static Scenario,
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
    /// Virtual time to run for, up to an hour [default: the scenario's]
    #[arg(long, value_name = "N", value_parser = between(0.1, 3600.0))]
    seconds: Option<f64>,
    /// Varies the link, the bots and the scenario
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The server's threads. They change nothing but timings
    #[arg(long, value_name = "N", default_value = "1", value_parser = threads)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    link: LinkArgs,
}

impl Lab {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::List => print(table(
                SCENARIOS.iter().map(|scenario| [scenario.name, scenario.about].map(String::from)),
            )),
            Self::Run(run) => run.run(),
        }
    }
}

impl Run {
    fn run(self) -> Result<(), Failure> {
        let mut options = Options::new(self.world.setting()?);
        options.threads = self.threads;
        options.link = self.link.link(&Link::default())?;
        (options.players, options.seconds, options.seed) = (self.players, self.seconds, self.seed);
        (options.props, options.frame_time) = (self.props, Duration::from_secs(1).div_f64(self.fps));
        options.client.replay_budget = self.replay_budget.unwrap_or(options.client.replay_budget);
        let progress = Progress::new();
        let report = self.scenario.run(&options, |_, share| progress.set(share))?;
        drop(progress);
        let chosen = &options.setting.definitions[0].name;
        if chosen != "hatchback" && !report.vehicles.contains(chosen) {
            log(format_args!("warning: {} has no part for {chosen:?}, so it used presets", report.scenario));
        }
        print_object(&report, self.json)?;
        verdict(&report)
    }
}

pub fn verdict(report: &Report) -> Result<(), Failure> {
    match report.failures.is_empty() {
        true => Ok(()),
        false => Err(Failure::Other(format!("{} failed: {}", report.scenario, report.failures.join("; ")))),
    }
}

fn scenario(name: &str) -> Result<&'static Scenario, String> {
    let names = || SCENARIOS.iter().map(|scenario| scenario.name).collect::<Vec<_>>().join(", ");
    Scenario::named(name).ok_or_else(|| format!("choose one of: {}", names()))
}
