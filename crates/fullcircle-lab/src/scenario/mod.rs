//! Named runs, each of which fails if the thing that it is named for did not happen.

mod cheat;
mod roof;
mod rubble;
mod shove;
mod solo;
mod stage;
mod stall;

use std::time::Duration;

use fullcircle::sim::SettingDef;
use serde::Serialize;
use serde_json::{Map, Value};

use stage::Stage;

use crate::{Figures, LabError, Link, Rig, Transport};

/// Every scenario.
pub const SCENARIOS: &[Scenario] =
    &[solo::SCENARIO, shove::SCENARIO, cheat::SCENARIO, stall::SCENARIO, roof::SCENARIO, rubble::SCENARIO];

/// How to run a scenario.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The level and the vehicles. Players drive the first definition.
    pub setting: SettingDef,
    /// Between each player and the server.
    pub link: Link,
    /// What carries the packets.
    pub transport: Transport,
    /// How many players, if not the scenario's own number.
    pub players: Option<usize>,
    /// How long, if not the scenario's own length.
    pub seconds: Option<f64>,
    /// Varies the link, the bots, the scenario and the step's own randomness.
    pub seed: u64,
}

impl Options {
    /// A perfect virtual link, and seed 1.
    pub fn new(setting: SettingDef) -> Self {
        Self {
            setting,
            link: Link::default(),
            transport: Transport::Virtual,
            players: None,
            seconds: None,
            seed: 1,
        }
    }
}

/// What a run found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The scenario's name.
    pub scenario: &'static str,
    /// The seed that it ran with.
    pub seed: u64,
    /// How many players took part.
    pub players: usize,
    /// How long it ran.
    pub seconds: f64,
    /// What every run measures.
    #[serde(flatten)]
    pub figures: Figures,
    /// What this scenario measures besides.
    #[serde(flatten)]
    pub notes: Map<String, Value>,
    /// What should have happened and did not. Empty if the run is sound.
    pub failures: Vec<String>,
}

impl Report {
    fn note(&mut self, key: &str, value: impl Into<Value>) {
        self.notes.insert(key.into(), value.into());
    }

    fn require(&mut self, holds: bool, failure: &str) {
        self.failures.extend((!holds).then(|| failure.to_owned()));
    }
}

/// A scenario while it runs.
trait Script {
    fn after_tick(&mut self, _rig: &mut Rig) -> Result<(), LabError> {
        Ok(())
    }

    /// Called after the run and its drain.
    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError>;
}

type Started = Result<(Rig, Box<dyn Script>), LabError>;

/// A named run.
pub struct Scenario {
    /// What to ask for it by.
    pub name: &'static str,
    /// What happens, in one line.
    pub about: &'static str,
    /// Its length, unless the options say otherwise.
    pub seconds: f64,
    /// How many players it has unless the options say otherwise, and the fewest and most that it takes.
    players: (usize, std::ops::RangeInclusive<usize>),
    start: fn(Stage) -> Started,
}

impl Scenario {
    /// The scenario with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        SCENARIOS.iter().find(|scenario| scenario.name.eq_ignore_ascii_case(name))
    }

    /// Runs it, calling `progress` after each tick with the rig and the share that is done.
    pub fn run(&self, options: &Options, mut progress: impl FnMut(&Rig, f64)) -> Result<Report, LabError> {
        let (players, allowed) = (options.players.unwrap_or(self.players.0), &self.players.1);
        if !allowed.contains(&players) {
            let (least, most) = (allowed.start(), allowed.end());
            let range = if least == most { least.to_string() } else { format!("{least} to {most}") };
            return Err(LabError::Unsuitable(format!("{} takes --players {range}", self.name)));
        }
        let seconds = options.seconds.unwrap_or(self.seconds);
        let (mut rig, mut script) = (self.start)(Stage::new(options, players))?;
        let ticks = rig.setting().ticks_in(seconds);
        for tick in 1..=ticks {
            rig.tick()?;
            script.after_tick(&mut rig)?;
            progress(&rig, tick as f64 / ticks as f64);
        }
        let was_measured =
            rig.meter.players.iter().all(|player| player.counts_from.unwrap_or(Duration::MAX) < rig.now());
        let (figures, notes, failures) = (rig.finish()?, Map::new(), Vec::new());
        let mut report =
            Report { scenario: self.name, seed: options.seed, players, seconds, figures, notes, failures };
        report.require(
            was_measured,
            "a player was not in the game for over 3 s, so nothing of it was measured",
        );
        script.judge(&rig, &mut report)?;
        Ok(report)
    }
}
