//! Runs of one scenario under several netcodes, as a table and as a page.

mod architectures;
mod conditions;
mod playback;
mod table;

use fullcircle::sim::World;
use playback::Playback;
use serde_json::{Map, Value, json};
use table::Column;
pub use table::Row;

use super::backdrop::backdrop;
use super::{REPORT, outlines, pack};
use crate::meter::TICKS_AN_ENTRY;
use crate::{LabError, Link, Netcode, Report, Rig, Run};

/// A netcode is not ranked if it was measured for less than this share of the time that another was.
const LEAST_MEASURED: f64 = 0.5;

struct Entry {
    /// One for each seed, and the seconds of each in which every player was in the game and measured.
    reports: Vec<Report>,
    measured: Vec<f64>,
    /// Of the first.
    playback: Playback,
}

impl Entry {
    fn mean_measured(&self) -> f64 {
        self.measured.iter().sum::<f64>() / self.measured.len() as f64
    }

    /// Why its figures cannot be set against the others', if they cannot. A run in which little happened has small
    /// errors and few bytes, and would win.
    fn caveat(&self, longest_measured: f64) -> Option<String> {
        let (seeds, unmeasured) = (self.reports.len(), self.measured.iter().filter(|&&it| it == 0.0).count());
        // A scenario file's failures are its own limits, which leave a run as sound as any.
        let has_failed = |it: &&Report| !it.failures.is_empty() && !it.notes.contains_key("limits_checked");
        let failed = self.reports.iter().filter(has_failed).count();
        let how_often =
            |count| if seeds > 1 { format!(" in {count} of {seeds} seeds") } else { String::new() };
        if unmeasured > 0 {
            Some(format!("it was not measured{}", how_often(unmeasured)))
        } else if self.mean_measured() < LEAST_MEASURED * longest_measured {
            let [own, longest] = [self.mean_measured(), longest_measured].map(table::text);
            Some(format!("it was measured for {own} s, and another for {longest} s"))
        } else {
            (failed > 0).then(|| format!("the scenario failed{}", how_often(failed)))
        }
    }
}

fn is_everyone_measured(rig: &Rig) -> bool {
    let mut players = rig.players.iter().enumerate().filter(|(_, player)| !player.is_extra);
    players.all(|(index, player)| player.disconnected.is_none() && rig.meter.counts(index, rig.now()))
}

/// [Add](Self::add) a run for each netcode and seed, and then take the table or the page.
pub struct Comparison {
    link: Link,
    entries: Vec<Entry>,
    /// As the last filmed run left it, and the rates that it had.
    world: Option<World>,
    machines: String,
}

impl Comparison {
    /// The link is only for the page to name.
    pub fn new(link: &Link) -> Self {
        Self { link: link.clone(), entries: Vec::new(), world: None, machines: String::new() }
    }

    /// Plays a run to its end, calling `progress` after each tick. Each netcode's first is filmed.
    pub fn add(&mut self, mut run: Run, mut progress: impl FnMut(&Run)) -> Result<&Report, LabError> {
        if run.changes_level() {
            let problem =
                "this scenario changes level, which no other architecture here can do; use `lab run`";
            return Err(LabError::Unsuitable(problem.into()));
        }
        let known = self.entries.iter().position(|entry| entry.reports[0].netcode == run.netcode());
        let (mut playback, mut measured_ticks) = (Playback::new(&run.rig), 0_u32);
        while run.step()? {
            if known.is_none() {
                playback.observe(&run.rig);
            }
            measured_ticks += u32::from(is_everyone_measured(&run.rig));
            progress(&run);
        }
        if known.is_none() {
            (self.world, self.machines) =
                (Some(run.rig.server.world().clone()), conditions::of_machines(&run.rig));
        }
        let measured = f64::from(measured_ticks) * run.rig.setting().tick_seconds();
        let (report, index) = (run.finish()?, known.unwrap_or(self.entries.len()));
        if known.is_none() {
            self.entries.push(Entry { reports: Vec::new(), measured: Vec::new(), playback });
        }
        self.entries[index].measured.push(measured);
        Ok(self.entries[index].reports.push_mut(report))
    }

    fn columns(&self) -> Vec<Column> {
        let longest = self.entries.iter().map(Entry::mean_measured).fold(0.0, f64::max);
        let column = |entry: &Entry| {
            let reports: Vec<Value> =
                entry.reports.iter().filter_map(|report| serde_json::to_value(report).ok()).collect();
            let mut figures = table::mean(&reports.iter().collect::<Vec<_>>());
            (figures["seed"], figures["seeds"]) = (entry.reports[0].seed.into(), reports.len().into());
            let (netcode, measured) = (entry.reports[0].netcode, entry.mean_measured());
            Column { netcode, figures, measured, caveat: entry.caveat(longest) }
        };
        self.entries.iter().map(column).collect()
    }

    /// A key for each netcode, with its report. Over several seeds, each number is the mean of those that have it.
    pub fn figures(&self) -> Map<String, Value> {
        self.columns().into_iter().map(|column| (column.netcode.to_string(), column.figures)).collect()
    }

    /// The main figures, with a cell for each netcode in the order in which they were added.
    pub fn rows(&self) -> Vec<Row> {
        table::rows(&self.columns())
    }

    /// The netcodes that cannot be the best in any row, each with why: its run was not measured, or not for nearly
    /// as long as another's, or the scenario failed in it.
    pub fn unranked(&self) -> Vec<(Netcode, String)> {
        self.columns().into_iter().filter_map(|column| Some((column.netcode, column.caveat?))).collect()
    }

    /// Who drove what, where, over which link and at which rates, as phrases.
    pub fn conditions(&self) -> Vec<String> {
        let Some((entry, world)) = self.entries.first().zip(self.world.as_ref()) else { return Vec::new() };
        let (Report { players, seconds, seed, vehicles, .. }, seeds) =
            (&entry.reports[0], entry.reports.len());
        let vehicles = vehicles.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        vec![
            format!("{players} {} for {seconds} s", if *players == 1 { "player" } else { "players" }),
            format!("{vehicles} on {}", world.setting().def().level.name),
            conditions::of_link(&self.link),
            self.machines.clone(),
            if seeds > 1 { format!("means over {seeds} seeds from {seed}") } else { format!("seed {seed}") },
        ]
    }

    /// One HTML file with the figures, the errors over time and a playback.
    pub fn page(self) -> String {
        let (rows, columns, conditions) = (self.rows(), self.columns(), self.conditions());
        let extents = self.entries.iter().filter_map(|entry| entry.playback.server.extent);
        let extent =
            extents.reduce(|[low, high], [other_low, other_high]| [low.min(other_low), high.max(other_high)]);
        let mut parcels = vec![String::new()];
        let runs = self.entries.into_iter().zip(columns).map(|(Entry { reports, playback, .. }, column)| {
            let history = &reports[0].history;
            json!({
                "netcode": column.netcode,
                "about": architectures::describe(column.netcode),
                "predicts": column.netcode.predicts(),
                "measured": column.measured,
                "caveat": column.caveat,
                "figures": column.figures,
                "joined": playback.joined,
                "errors": { "prediction": history.prediction.0, "remote": history.remote.0, "jump": history.jump.0 },
                "server": playback.server.finish(&mut parcels),
                "client": playback.client.finish(&mut parcels),
                "moments": playback.moments,
            })
        });
        let (runs, setting) = (runs.collect::<Vec<_>>(), self.world.as_ref().map(World::setting));
        parcels[0] = pack(&json!({
            "conditions": conditions,
            "tickRate": setting.map(|setting| setting.tick_rate()),
            "ticksAnEntry": TICKS_AN_ENTRY,
            "kinds": setting.map(|setting| outlines(setting)),
            "backdrop": self.world.as_ref().map(|world| backdrop(world, extent)),
            "netcodes": Netcode::ALL,
            "rows": rows,
            "runs": runs,
        }));
        REPORT.assemble(&parcels)
    }
}

#[cfg(test)]
mod tests {
    use fullcircle::sim::SettingDef;
    use fullcircle_assets::{builtin_level, presets};

    use super::*;
    use crate::{Options, Scenario};

    /// `snap` sends the fewest bytes up, so it is the best in that row unless it is not ranked.
    fn snap_beside_others(scenario: &str, snap_seconds: &[f64], other_seconds: f64) -> (bool, Vec<String>) {
        let mut options = Options::new(SettingDef::new(builtin_level(), presets()));
        let mut comparison = Comparison::new(&options.link);
        let others = [Netcode::Echo, Netcode::OwnReplay].map(|netcode| (netcode, other_seconds));
        for (netcode, seconds) in snap_seconds.iter().map(|&seconds| (Netcode::Snap, seconds)).chain(others) {
            (options.netcode, options.seconds) = (netcode, Some(seconds));
            comparison.add(Scenario::named(scenario).unwrap().start(&options).unwrap(), |_| {}).unwrap();
        }
        let cells = comparison.rows().into_iter().find(|row| row.figure == "up_bytes_per_s").unwrap().cells;
        assert_eq!(cells.iter().filter(|cell| cell.1).count(), 1, "{cells:?}");
        (
            cells[0].1,
            comparison.unranked().into_iter().map(|(netcode, why)| format!("{netcode}: {why}")).collect(),
        )
    }

    #[test]
    fn a_run_that_was_hardly_measured_or_in_which_nothing_happened_is_not_ranked() {
        assert_eq!(snap_beside_others("solo", &[6.0], 7.0), (true, vec![]));
        for (scenario, snap_seconds, other_seconds, why) in [
            ("solo", &[2.0][..], 7.0, "snap: it was not measured"),
            ("solo", &[7.0, 2.0], 7.0, "snap: it was not measured in 1 of 2 seeds"),
            ("solo", &[4.0], 7.0, "snap: it was measured for "),
            // The first push comes at 5 s.
            ("shove", &[4.9], 5.5, "snap: the scenario failed"),
        ] {
            let (is_best, unranked) = snap_beside_others(scenario, snap_seconds, other_seconds);
            assert!(!is_best && unranked.len() == 1 && unranked[0].starts_with(why), "{why}: {unranked:?}");
        }
    }
}
