//! Named runs, each of which fails if the thing that it is named for did not happen.

mod airdrop;
mod airlift;
mod arrow;
mod battle;
mod cheat;
mod collapse;
mod convoy;
mod crater;
mod crates;
mod crowd;
mod downs;
mod ferry;
mod fleet;
mod gunner;
mod helicopter;
mod launch;
mod parked;
mod passing;
mod pileup;
mod rigging;
mod roof;
mod rubble;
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
mod untouched;
mod walk;
mod water;

use std::collections::BTreeSet;
use std::time::Duration;

use fullcircle::ClientConfig;
use fullcircle::sim::{SettingDef, Threads};
use serde::Serialize;
use serde_json::{Map, Value};

use stage::Stage;

use crate::rig::FRAME_TIME;
use crate::{Figures, LabError, Link, Rig, Transport};

/// Every scenario.
pub const SCENARIOS: &[Scenario] = &[
    solo::SCENARIO,
    shove::SCENARIO,
    cheat::SCENARIO,
    stall::SCENARIO,
    roof::SCENARIO,
    rubble::SCENARIO,
    crates::SCENARIO,
    passing::ABREAST,
    passing::ONCOMING,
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
];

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
    /// How many loose objects, if not the scenario's own number.
    pub props: Option<usize>,
    /// The settings of every client.
    pub client: ClientConfig,
    /// The time between each client's frames.
    pub frame_time: Duration,
    /// How long, if not the scenario's own length.
    pub seconds: Option<f64>,
    /// Varies the link, the bots, the scenario and the step's own randomness.
    pub seed: u64,
    /// The server's threads. They change nothing but timings.
    pub threads: Threads,
}

impl Options {
    /// A perfect virtual link, seed 1 and one thread.
    pub fn new(setting: SettingDef) -> Self {
        Self {
            setting,
            link: Link::default(),
            transport: Transport::Virtual,
            players: None,
            props: None,
            client: ClientConfig::default(),
            frame_time: FRAME_TIME,
            seconds: None,
            seed: 1,
            threads: Threads::default(),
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
    /// The kinds of vehicle that took part.
    pub vehicles: BTreeSet<String>,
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

    /// Notes and returns the mean number of other moving vehicles that a client watched, and predicted.
    fn note_tiers(&mut self, rig: &Rig) -> [f64; 2] {
        let [watched, predicted] = rig.meter.mean_tiers();
        self.note("watched_vehicles", watched);
        self.note("predicted_vehicles", predicted);
        [watched, predicted]
    }

    fn require_granted(&mut self, rig: &Rig) {
        let refusal = rig.players.iter().flat_map(|player| &player.answers).find_map(|answer| answer.err());
        self.failures.extend(refusal.map(|refusal| format!("a request was refused: {refusal}")));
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

    /// Called after the run, before its drain.
    fn wind_up(&mut self, _rig: &mut Rig) -> Result<(), LabError> {
        Ok(())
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
        let count = |flag: &str, asked: Option<usize>, (usual, allowed): &Count| {
            let (least, most) = (allowed.start(), allowed.end());
            let range = if least == most { least.to_string() } else { format!("{least} to {most}") };
            let unsuitable = || LabError::Unsuitable(format!("{} takes --{flag} {range}", self.name));
            Some(asked.unwrap_or(*usual)).filter(|count| allowed.contains(count)).ok_or_else(unsuitable)
        };
        let (players, props) =
            (count("players", options.players, &self.players)?, count("props", options.props, &self.props)?);
        let seconds = options.seconds.unwrap_or(self.seconds);
        let (mut rig, mut script) = (self.start)(Stage::new(options, players, props, seconds))?;
        let ticks = rig.setting().ticks_in(seconds);
        for tick in 1..=ticks {
            rig.tick()?;
            script.after_tick(&mut rig)?;
            progress(&rig, tick as f64 / ticks as f64);
        }
        let was_measured =
            rig.players.iter().zip(&rig.meter.players).all(|(player, meter)| {
                player.is_extra || meter.counts_from.unwrap_or(Duration::MAX) < rig.now()
            });
        script.wind_up(&mut rig)?;
        let (figures, notes, failures) = (rig.finish()?, Map::new(), Vec::new());
        let (world, setting) = (rig.server.world(), rig.setting());
        let kinds =
            world.entities().filter_map(|entity| setting.kind(entity.kind)).filter(|kind| kind.is_vehicle());
        let vehicles = kinds.map(|kind| kind.name().to_owned()).collect();
        let mut report = Report {
            scenario: self.name,
            seed: options.seed,
            players,
            vehicles,
            seconds,
            figures,
            notes,
            failures,
        };
        report.require(
            was_measured,
            "a player was not in the game for over 3 s, so nothing of it was measured",
        );
        script.judge(&rig, &mut report)?;
        Ok(report)
    }
}
