//! Named runs, each of which fails if the thing that it is named for did not happen.

mod airdrop;
mod airlift;
mod arrow;
mod ball;
mod battle;
mod cheat;
mod collapse;
mod convoy;
mod crater;
mod crates;
mod crowd;
mod custom;
mod downs;
mod ferry;
mod fleet;
mod gunner;
mod harbour;
mod helicopter;
mod launch;
mod open_ground;
mod options;
mod pads;
mod parked;
mod passing;
mod pileup;
mod report;
mod rigging;
mod rivals;
mod roof;
mod rotation;
mod rubble;
mod run;
mod settle;
mod shove;
mod solo;
mod stage;
mod stall;
mod stillness;
mod swap;
mod tbone;
mod tow;
mod tracked;
mod trailer;
mod train;
mod untouched;
mod walk;
mod water;

pub use custom::CustomScenario;
pub use options::Options;
pub use report::Report;
pub use run::Run;
pub use settle::Settled;
use stage::Stage;

use crate::{LabError, Rig};

/// Every scenario.
pub const SCENARIOS: &[Scenario] = &[
    solo::SCENARIO,
    shove::SCENARIO,
    cheat::SCENARIO,
    stall::SCENARIO,
    roof::SCENARIO,
    rubble::SCENARIO,
    crates::SCENARIO,
    pads::SCENARIO,
    passing::ABREAST,
    passing::ONCOMING,
    rivals::SCENARIO,
    tbone::SCENARIO,
    pileup::SCENARIO,
    parked::SCENARIO,
    collapse::SCENARIO,
    crater::SCENARIO,
    water::SCENARIO,
    helicopter::SCENARIO,
    tracked::SCENARIO,
    trailer::SCENARIO,
    tow::SCENARIO,
    ferry::SCENARIO,
    airlift::SCENARIO,
    airdrop::SCENARIO,
    swap::SCENARIO,
    arrow::SCENARIO,
    walk::SCENARIO,
    gunner::SCENARIO,
    battle::SCENARIO,
    convoy::SCENARIO,
    crowd::SCENARIO,
    ball::SCENARIO,
    rotation::SCENARIO,
];

/// A scenario while it runs.
trait Script {
    fn after_tick(&mut self, _rig: &mut Rig) -> Result<(), LabError> {
        Ok(())
    }

    /// Called after the run, before its drain.
    fn wind_up(&mut self, _rig: &mut Rig) -> Result<(), LabError> {
        Ok(())
    }

    /// Whether the script says for itself if the run should converge. Otherwise it must.
    fn judges_convergence(&self) -> bool {
        false
    }

    fn changes_level(&self) -> bool {
        false
    }

    /// Called after the run and its drain.
    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError>;
}

/// How many there are unless the options say otherwise, and how many are allowed.
type Count = (usize, std::ops::RangeInclusive<usize>);

type Started = Result<(Rig, Box<dyn Script>), LabError>;

/// A named run.
pub struct Scenario {
    /// What to ask for it by.
    pub name: &'static str,
    /// What happens, in one line.
    pub about: &'static str,
    /// Its length, unless the options say otherwise.
    pub seconds: f64,
    players: Count,
    props: Count,
    start: fn(Stage) -> Started,
}

impl Scenario {
    /// The scenario with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        SCENARIOS.iter().find(|scenario| scenario.name.eq_ignore_ascii_case(name))
    }

    /// Runs it, calling `progress` after each tick with the rig and the share that is done.
    pub fn run(&self, options: &Options, mut progress: impl FnMut(&Rig, f64)) -> Result<Report, LabError> {
        let mut run = self.start(options)?;
        while run.step()? {
            progress(&run.rig, run.share());
        }
        run.finish()
    }

    /// Sets it up, for a caller who steps it.
    pub fn start(&self, options: &Options) -> Result<Run, LabError> {
        let count = |flag: &str, asked: Option<usize>, (usual, allowed): &Count| {
            let (least, most) = (allowed.start(), allowed.end());
            let range = if least == most { least.to_string() } else { format!("{least} to {most}") };
            let unsuitable = || LabError::Unsuitable(format!("{} takes --{flag} {range}", self.name));
            Some(asked.unwrap_or(*usual)).filter(|count| allowed.contains(count)).ok_or_else(unsuitable)
        };
        let (players, props) =
            (count("players", options.players, &self.players)?, count("props", options.props, &self.props)?);
        if ![rivals::SCENARIO.name, solo::SCENARIO.name].contains(&self.name) {
            options.refuse_drivers(self.name)?;
        }
        let seconds = options.seconds.unwrap_or(self.seconds);
        Run::new(self.name, Stage::new(options, players, props, seconds), self.start)
    }
}
