//! `fullcircle lab`.

mod compare;
mod settle;
mod soak;
mod trial;

use std::path::PathBuf;

use fullcircle_lab::{Netcode, Report, SCENARIOS};
use trial::TrialArgs;

use crate::Failure;
use crate::output::{Progress, log, print, print_object, table};
use crate::poses::Poses;
use crate::record::Recording;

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
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::List => print(table(
                SCENARIOS.iter().map(|scenario| [scenario.name, scenario.about].map(String::from)),
            )),
            Self::Run(run) => run.run(),
            Self::Compare(compare) => compare.run(),
            Self::Settle(settle) => settle.run(),
            Self::Soak(soak) => soak.run(),
        }
    }
}

impl Run {
    fn run(self) -> Result<(), Failure> {
        let (plan, mut options) = self.trial.plan()?;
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
        recording.stop(&mut run.rig.server)?;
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

pub fn verdict(report: &Report) -> Result<(), Failure> {
    match report.failures.is_empty() {
        true => Ok(()),
        false => Err(Failure::Other(format!("{} failed: {}", report.scenario, report.failures.join("; ")))),
    }
}
