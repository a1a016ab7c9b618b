//! `fullcircle lab`, and the other commands that need the lab.

mod compare;
mod demo;
mod dyno;
mod inspect;
mod reports;
mod settle;
mod soak;
mod trial;

use std::path::PathBuf;

pub use demo::Demo;
pub use dyno::Dyno;
use fullcircle::sim::SettingDef;
use fullcircle_assets::presets;
use fullcircle_host::{Game, Recording};
use fullcircle_lab::{Netcode, Options, Report, SCENARIOS};
pub use inspect::Inspect;
use trial::TrialArgs;

use crate::Failure;
use crate::output::{Progress, log, print, print_object, table};
use crate::poses::Poses;

#[derive(clap::Subcommand)]
pub enum Lab {
    /// List the scenarios
    List,
    /// Run a scenario, and print its figures. The link is perfect unless flags say otherwise
    Run(Box<Run>),
    /// Run a scenario under every netcode, print their figures side by side, and write a report
    Compare(Box<compare::Compare>),
    /// Run parked, collapse or crater with every way to settle loose objects
    Settle(Box<settle::Settle>),
    /// Run a server for long, while players come and go over changing links
    Soak(Box<soak::Soak>),
}

#[derive(clap::Args)]
pub struct Run {
    /// Whose architecture: fullcircle, client-authority, server-only, echo, snap, delta-vector, own-replay or world-rollback
    #[arg(long, value_name = "NAME", default_value = "fullcircle")]
    netcode: Netcode,
    /// Record the match, for `replay` and `inspect`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write the position and rotation of every entity on the server, at every tick, as CSV
    #[arg(long, value_name = "FILE")]
    poses: Option<PathBuf>,
    #[command(flatten)]
    trial: TrialArgs,
}

impl Lab {
    pub fn run(self, game: &Game) -> Result<(), Failure> {
        match self {
            Self::List => print(table(
                SCENARIOS.iter().map(|scenario| [scenario.name, scenario.about].map(String::from)),
            )),
            Self::Run(run) => run.run(game),
            Self::Compare(compare) => compare.run(game),
            Self::Settle(settle) => settle.run(game),
            Self::Soak(soak) => soak.run(game),
        }
    }
}

impl Run {
    fn run(self, game: &Game) -> Result<(), Failure> {
        let (plan, mut options) = self.trial.plan(game)?;
        options.netcode = self.netcode;
        let (mut run, progress) = (plan.start(&options)?, Progress::new());
        let mut recording = Recording::start(self.record.as_deref(), &mut run.rig.server)?;
        if self.record.is_some() && run.changes_level() {
            log(format_args!(
                "warning: a recording holds one match, so this one ends at the first change of level"
            ));
        }
        let mut poses = Poses::create_for_worlds(self.poses.as_deref())?;
        while run.step()? {
            poses.write_world(run.rig.server.world())?;
            recording.keep_up(&mut run.rig.server)?;
            progress.set(run.share());
        }
        poses.flush()?;
        recording.end_file(&mut run.rig.server)?;
        let report = run.finish()?;
        drop(progress);
        let chosen = &options.setting.definitions[0].name;
        if chosen != "hatchback" && !report.vehicles.contains(chosen) {
            log(format_args!("warning: {} has no part for {chosen:?}, so it used others", report.scenario));
        }
        print_object(&report, self.trial.json)?;
        verdict(&report)
    }
}

/// Scenarios cast the presets in their other parts, whatever the game has built in.
pub fn with_presets(game: &Game) -> Game {
    let own = game.vehicles();
    let others = presets()
        .into_iter()
        .filter(|preset| own.iter().all(|vehicle| vehicle.name != preset.name))
        .collect();
    game.clone().with_vehicles([own, others].concat())
}

fn options(setting: SettingDef, game: &Game) -> Options {
    let mut options = Options::new(setting);
    options.client.models = game.models().clone();
    options
}

fn verdict(report: &Report) -> Result<(), Failure> {
    match report.failures.is_empty() {
        true => Ok(()),
        false => Err(Failure::Other(format!("{} failed: {}", report.scenario, report.failures.join("; ")))),
    }
}
