//! Scenario files: a level, vehicles, their inputs and joints, a link, and limits on the figures of a run.

mod checker;
pub(crate) mod file;
mod joints;
mod limits;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use checker::Checker;
use fullcircle_sim::level::{Level, LevelDef, Spawn, ZoneDef};
use fullcircle_sim::{Definition, Input, Setting, SettingDef, Vec3, def};
pub use joints::{Held, JointSpec, Placing};
pub use limits::Limit;
use toml_spanner::Arena;

use crate::reading::recovery::Recovery;
use crate::reading::text::Text;
use crate::reading::toml_file;
use crate::{FileError, LevelFile, Reach, load_level_within, surfaces};

const MAX_BYTES: usize = 16 << 20;
const MAX_VEHICLES: usize = 1000;
const MAX_JOINTS: usize = 1000;
const FORMAT: i64 = 1;
const HELP: &str = "docs/scenarios.md lists every key";

/// A scenario, checked. The lab runs it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScenarioFile {
    /// What reports call it.
    pub name: String,
    /// How long it runs.
    pub seconds: f64,
    /// Varies the link and the bots.
    pub seed: u64,
    /// Ticks a second.
    pub tick_rate: u32,
    /// Unless it is the built-in one.
    pub level: Option<LevelFile>,
    /// Between each player and the server.
    pub link: LinkSpec,
    /// The kinds that its actors are of.
    pub definitions: Vec<Definition>,
    /// In the file's order.
    pub actors: Vec<Actor>,
    /// In the file's order.
    pub joints: Vec<JointSpec>,
    /// They follow the level's own.
    pub zones: Vec<ZoneDef>,
    /// What a run must meet.
    pub limits: Vec<Limit>,
}

/// A simulated network link. Shares are from 0 to 1.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinkSpec {
    /// The round trip.
    pub rtt_ms: f64,
    /// Each packet's delay varies by up to this, either way.
    pub jitter_ms: f64,
    /// The share of packets that are lost.
    pub loss: f64,
    /// The mean number of packets lost in a row.
    pub burst: f64,
    /// The share of packets that arrive twice.
    pub duplication: f64,
    /// The share of packets that are held back, so that later ones overtake them.
    pub reordering: f64,
    /// A rate limit, headers included.
    pub rate_kbit_s: Option<f64>,
    /// Recorded links for [`load_link_trace`](crate::load_link_trace): up, then down.
    pub traces: Option<[PathBuf; 2]>,
    /// Times at which nothing gets through, each from and to.
    pub blackouts_s: Vec<[f64; 2]>,
}

/// One vehicle or loose object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Actor {
    /// What joints and reports call it, if anything.
    pub name: Option<String>,
    /// Its place among the scenario's definitions.
    pub definition: usize,
    /// Where it starts, unless a joint places it, or it takes the level's next free start.
    pub spawn: Option<Spawn>,
    /// Who drives it.
    pub role: Role,
    /// What the server does to it.
    pub pushes: Vec<Push>,
    /// What its own figures must meet.
    pub limits: Vec<Limit>,
}

/// Who drives an actor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Role {
    /// A player who gives each input from its second on, and until the first brakes.
    Script(Vec<(f64, Input)>),
    /// A player who laps the level, at no more than so many metres a second.
    Bot(f64),
    /// It stands where it is put.
    Nobody,
}

/// A change of velocity that the server makes unannounced.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Push {
    /// When.
    pub at_s: f64,
    /// In metres a second.
    pub velocity: Vec3,
}

/// Reads a scenario of up to 16 MiB. `usual` is the vehicle for entries that name none, and `figures` has a run's
/// figures and then one vehicle's as JSON, for their names. Its vehicles may name the models of `reach`.
pub fn load_scenario(
    path: &Path,
    reach: &Reach,
    usual: &Definition,
    figures: [&serde_json::Value; 2],
) -> Result<ScenarioFile, FileError> {
    let text = Text::read(path, MAX_BYTES)?;
    // Only a file with errors needs the names as they are written.
    let written = LazyCell::new(|| Names::read(&text));
    let read = |text| read(text, reach, usual, figures);
    Recovery::new(text.clone(), |problem, dropped| follows(&written, problem, dropped), read).finish()
}

/// The vehicles' names, where they are given and where joints use them, by fields such as `joints.0.holder`.
#[derive(Default)]
struct Names(BTreeMap<String, String>);

impl Names {
    fn read(text: &Text) -> Self {
        let arena = Arena::new();
        let Ok(root) = toml_file::parse(text, &arena, HELP) else { return Self::default() };
        let keys = [
            ("vehicles", "name", MAX_VEHICLES),
            ("joints", "holder", MAX_JOINTS),
            ("joints", "to", MAX_JOINTS),
        ];
        let fields =
            keys.into_iter().flat_map(|(list, key, most)| (0..most).map(move |index| (list, index, key)));
        let names = fields.filter_map(|(list, index, key)| {
            Some((format!("{list}.{index}.{key}"), root[list][index][key].as_str()?.into()))
        });
        Self(names.collect())
    }
}

/// Whether a problem may come only of leaving out a vehicle, or a key that says which it is, who drives it or
/// where it starts. That bears on the vehicle itself and on its joints, and on no other.
fn follows(written: &LazyCell<Names, impl FnOnce() -> Names>, problem: &str, dropped: &str) -> bool {
    let (vehicle, key) = match dropped.split('.').collect::<Vec<_>>()[..] {
        ["vehicles"] => (None, None),
        ["vehicles", index] => (Some(index), None),
        ["vehicles", index, key @ ("vehicle" | "name" | "driver" | "at_m")] => (Some(index), Some(key)),
        _ => return false,
    };
    let stands_alone = ["field `", "variant `", "invalid ", "is not from", "no preset"];
    if stands_alone.iter().any(|words| problem.contains(words)) {
        return false;
    }
    let Some(vehicle) = vehicle else { return true };
    let text = |list: &str, index: &str, key: &str| written.0.get(&format!("{list}.{index}.{key}"));
    let place = problem.split_once(": ").map_or("", |(place, _)| place);
    match place.split('.').collect::<Vec<_>>()[..] {
        ["vehicles"] => true,
        ["vehicles", index, ref rest @ ..] => {
            index == vehicle && key != Some("name") && (key != Some("at_m") || rest == ["heading_deg"])
        }
        ["joints", joint, ..] => match text("vehicles", vehicle, "name") {
            Some(name) => ["holder", "to"].iter().any(|end| text("joints", joint, end) == Some(name)),
            None => matches!(key, None | Some("name")) && problem.contains("no vehicle named"),
        },
        _ => false,
    }
}

fn read(
    text: Text,
    reach: &Reach,
    usual: &Definition,
    [figures, vehicle_figures]: [&serde_json::Value; 2],
) -> Result<ScenarioFile, FileError> {
    let checker = Checker { text: &text, reach };
    let file: file::Scenario = toml_file::read_if(&text, FORMAT, HELP, |root| {
        if !root.has_key("vehicles") {
            return Err(text.error("it is not a scenario, since it has no [[vehicles]]").help(HELP));
        }
        // Before they are read, since an entry that is written as `{}` takes 60 times as much memory.
        match toml_file::count(root, "vehicles") {
            0 => Ok(()),
            count => checker.within("vehicles", count, 1..=MAX_VEHICLES).map(drop),
        }
    })?;
    let zoned = def!(LevelDef { zones: file.zones, ..surfaces::blank_level() });
    Level::new(&zoned).map_err(|error| checker.error(&error.field, &error.problem))?;
    let mut scenario = ScenarioFile {
        name: checker.name("name", file.name.unwrap_or_else(|| text.stem()))?,
        seconds: checker.within("seconds", file.seconds.unwrap_or(30.0), 4.0..=3600.0)?,
        seed: file.seed.unwrap_or(1),
        tick_rate: checker.within("tick_rate", file.tick_rate.unwrap_or(60), 30..=120)?,
        level: None,
        link: checker.link(file.link)?,
        definitions: Vec::new(),
        actors: Vec::new(),
        joints: Vec::new(),
        zones: zoned.zones,
        limits: limits::read(&checker, "limits", "", &file.limits, figures)?,
    };
    checker.within("vehicles", file.vehicles.len(), 1..=MAX_VEHICLES)?;
    // Each name with its kind alone in a setting, which is what knows its controls.
    let mut known: Vec<(Option<String>, std::sync::Arc<Setting>)> = Vec::new();
    for (index, vehicle) in file.vehicles.into_iter().enumerate() {
        let place = format!("vehicles.{index}");
        let definition = known.iter().position(|(name, _)| *name == vehicle.vehicle).unwrap_or(known.len());
        if definition == known.len() {
            let found = vehicle
                .vehicle
                .as_deref()
                .map_or(Ok(usual.clone()), |name| checker.definition(&place, name))?;
            let alone = SettingDef::new(surfaces::blank_level(), vec![found.clone()]);
            let alone = Setting::with_models(alone, reach.models().clone());
            known.push((vehicle.vehicle.clone(), alone.map_err(|error| checker.error(&place, error))?));
            scenario.definitions.push(found);
        }
        if vehicle.name.is_some() && scenario.actors.iter().any(|actor| actor.name == vehicle.name) {
            return Err(checker.error(&format!("{place}.name"), "another vehicle has this name"));
        }
        let kind = &known[definition].1.kinds()[0];
        scenario.actors.push(checker.actor(&place, vehicle, definition, kind, vehicle_figures)?);
    }
    let reach = reach.clone().with_vehicles(&scenario.definitions);
    let level = file.level.map(|level| load_level_within(&checker.resolve("level", &level)?, &reach));
    scenario.level = level.transpose()?;
    checker.within("joints", file.joints.len(), 0..=MAX_JOINTS)?;
    file.joints.into_iter().try_for_each(|joint| checker.add_joint(&mut scenario, joint))?;
    match scenario.actors.iter().all(|actor| matches!(actor.role, Role::Nobody)) {
        true => Err(checker
            .error("vehicles", "nobody drives, so there is nothing to measure")
            .help("give one a driver")),
        false => Ok(scenario),
    }
}
