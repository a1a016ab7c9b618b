//! Runs of one scenario under several netcodes, as a table and as a page.

use fullcircle::sim::{DVec3, World};
use serde_json::{Map, Value, json};

use super::backdrop::backdrop;
use super::film::Film;
use super::table::{self, Row};
use super::{assemble, outlines, pack};
use crate::meter::TICKS_AN_ENTRY;
use crate::{LabError, Link, Netcode, Report, Rig, Run};

/// A playback shows so many seconds from the start, and what is within so many metres of the first player.
const FILMED: (f64, f64) = (180.0, 120.0);

/// The first player's picture, and the server's world around them.
struct Playback {
    server: Film,
    client: Film,
    /// For each frame, the tick that the player's own vehicle was drawn for and its id, if it was drawn.
    moments: Vec<Option<(f64, String)>>,
    /// The first tick at which every player saw their vehicle.
    joined: Option<u64>,
}

impl Playback {
    fn observe(&mut self, rig: &Rig) {
        let (world, Some(player)) = (rig.server.world(), rig.players.first()) else { return };
        let (view, own) = (player.screen().view(), player.entity.and_then(|id| world.get(id)));
        let is_near = |place: DVec3| own.is_none_or(|own| own.state.position().distance(place) < FILMED.1);
        self.server.go_to(world.tick());
        self.client.go_to(world.tick());
        for entity in world.entities().filter(|entity| is_near(entity.state.position())) {
            self.server.note(entity.id, entity.kind, &entity.state.body());
        }
        // What the server has nearby is shown wherever the client draws it.
        let is_filmed = |id| world.get(id).is_some_and(|entity| is_near(entity.state.position()));
        view.entities()
            .filter(|drawn| is_filmed(drawn.id))
            .for_each(|drawn| self.client.note(drawn.id, drawn.kind, &drawn.body));
        self.server.keep_only(is_filmed);
        self.client.keep_only(|id| is_filmed(id) && view.get(id).is_some());
        self.joined = self.joined.or(rig.is_everyone_in().then_some(world.tick()));
        if let Some(own) = own {
            self.server.include(own.state.position());
        }
        self.moments.push(view.own().map(|own| ((own.tick * 100.0).round() / 100.0, own.id.to_string())));
    }
}

struct Entry {
    /// One for each seed.
    reports: Vec<Report>,
    /// Of the first.
    playback: Playback,
}

/// [Add](Self::add) a run for each netcode and seed, and then take the table or the page.
pub struct Comparison {
    link: Link,
    entries: Vec<Entry>,
    /// As the last filmed run left it.
    world: Option<World>,
}

impl Comparison {
    /// The link is only for the page to name.
    pub fn new(link: &Link) -> Self {
        Self { link: link.clone(), entries: Vec::new(), world: None }
    }

    /// Plays a run to its end, calling `progress` after each tick. Each netcode's first is filmed.
    pub fn add(&mut self, mut run: Run, mut progress: impl FnMut(&Run)) -> Result<&Report, LabError> {
        let known = self.entries.iter().position(|entry| entry.reports[0].netcode == run.netcode());
        let (first, filmed) = (run.rig.server.world().tick() + 1, run.rig.setting().ticks_in(FILMED.0));
        let mut playback = Playback {
            server: Film::new(first),
            client: Film::new(first),
            moments: Vec::new(),
            joined: None,
        };
        while run.step()? {
            if known.is_none() && (playback.moments.len() as u64) < filmed {
                playback.observe(&run.rig);
            }
            progress(&run);
        }
        if known.is_none() {
            self.world = Some(run.rig.server.world().clone());
        }
        let (report, index) = (run.finish()?, known.unwrap_or(self.entries.len()));
        if known.is_none() {
            self.entries.push(Entry { reports: Vec::new(), playback });
        }
        Ok(self.entries[index].reports.push_mut(report))
    }

    fn columns(&self) -> Vec<(Netcode, Value)> {
        let column = |entry: &Entry| {
            let reports: Vec<Value> =
                entry.reports.iter().filter_map(|report| serde_json::to_value(report).ok()).collect();
            let mut mean = table::mean(&reports.iter().collect::<Vec<_>>());
            (mean["seed"], mean["seeds"]) = (entry.reports[0].seed.into(), reports.len().into());
            (entry.reports[0].netcode, mean)
        };
        self.entries.iter().map(column).collect()
    }

    /// A key for each netcode, with its report. Over several seeds, each number is their mean.
    pub fn figures(&self) -> Map<String, Value> {
        self.columns().into_iter().map(|(netcode, figures)| (netcode.to_string(), figures)).collect()
    }

    /// The main figures, with a cell for each netcode in the order in which they were added.
    pub fn rows(&self) -> Vec<Row> {
        table::rows(&self.columns())
    }

    /// One HTML file with the figures, the errors over time and a playback.
    pub fn page(self) -> String {
        let (rows, figures, mut parcels) = (self.rows(), self.figures(), vec![String::new()]);
        let extents = self.entries.iter().filter_map(|entry| entry.playback.server.extent);
        let extent =
            extents.reduce(|[low, high], [other_low, other_high]| [low.min(other_low), high.max(other_high)]);
        let runs = self.entries.into_iter().map(|Entry { reports, playback }| {
            let history = &reports[0].history;
            json!({
                "netcode": reports[0].netcode,
                "predicts": reports[0].netcode.predicts(),
                "joined": playback.joined,
                "errors": { "prediction": history.prediction.0, "remote": history.remote.0, "jump": history.jump.0 },
                "server": playback.server.finish(&mut parcels),
                "client": playback.client.finish(&mut parcels),
                "moments": playback.moments,
            })
        });
        let (runs, setting) = (runs.collect::<Vec<_>>(), self.world.as_ref().map(World::setting));
        let Link { rtt_ms, jitter_ms, loss, traces, .. } = self.link;
        parcels[0] = pack(&json!({
            "link": { "rtt": rtt_ms, "jitter": jitter_ms, "loss": loss, "isRecorded": traces.is_some() },
            "level": setting.map(|setting| &setting.def().level.name),
            "tickRate": setting.map(|setting| setting.tick_rate()),
            "ticksAnEntry": TICKS_AN_ENTRY,
            "kinds": setting.map(|setting| outlines(setting)),
            "backdrop": self.world.as_ref().map(|world| backdrop(world, extent)),
            "netcodes": Netcode::ALL,
            "rows": rows,
            "figures": figures,
            "runs": runs,
        }));
        assemble(include_str!("web/report.html"), include_str!("web/report.js"), &parcels)
    }
}
