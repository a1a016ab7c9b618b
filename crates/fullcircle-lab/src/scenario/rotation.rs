//! A server that changes level while people drive.

use std::time::Duration;

use fullcircle::sim::{Input, Setting, SettingDef, World, def};

use super::stage::{Stage, VEHICLE, next_spawn};
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Netcode, Rig, open_world};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "rotation",
    about: "Eight players drive while the server changes level three times",
    seconds: 40.0,
    players: (8, 1..=64),
    props: (0, 0..=0),
    start,
};

/// The levels that follow the options' own: how many metres across each is, and its trees, rocks and houses.
const LEVELS: [(f64, usize); 3] = [(500.0, 300), (900.0, 1500), (700.0, 800)];

/// A player who has yet to drive in the present match.
#[derive(Clone, Copy)]
struct Waiting {
    since: Duration,
    /// What their client had downloaded by then.
    level_bytes: u64,
}

struct Rotation {
    stage: Stage,
    changes: usize,
    /// By player.
    waiting: Vec<Option<Waiting>>,
    /// For each time that a player drove again: how long that took, and the bytes of level that they were sent.
    rejoins: Vec<(Duration, u64)>,
}

fn start(mut stage: Stage) -> Started {
    if stage.options.netcode != Netcode::Fullcircle {
        let problem = format!("rotation changes level, which the lab's {} cannot do", stage.options.netcode);
        return Err(LabError::Unsuitable(problem));
    }
    let rig = stage.open_with_bots(|bot| bot)?;
    Ok((rig, Box::new(Rotation { stage, changes: 0, waiting: Vec::new(), rejoins: Vec::new() })))
}

impl Rotation {
    fn change_level(&mut self, rig: &mut Rig, (size, instances): (f64, usize)) -> Result<(), LabError> {
        let (level, options) = (open_world(size, instances, self.stage.random.u64(..)), &self.stage.options);
        let SettingDef { tick_rate, seed, ref definitions, .. } = options.setting;
        let def = def!(SettingDef { tick_rate, seed, ..SettingDef::new(level, definitions.clone()) });
        let mut world = World::new(Setting::with_models(def, options.client.models.clone())?);
        world.set_threads(options.threads.clone());
        rig.change_level(world)?;
        self.changes += 1;
        let since = rig.now();
        self.waiting.clear();
        for player in &mut rig.players {
            player.driver = Box::new(|_| Input::default());
            self.waiting.push(Some(Waiting { since, level_bytes: player.client.stats().level_bytes }));
        }
        Ok(())
    }

    /// Whoever is in the match with no vehicle gets one, once a start is free.
    fn seat_players(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        for index in 0..rig.players.len() {
            if let Some(client) = rig.unseated(index)
                && rig.server.loading().all(|loading| loading != client)
                && let Ok(place) = next_spawn(rig)
            {
                let vehicle = rig.server.spawn(VEHICLE, place)?;
                rig.reseat(client, vehicle)?;
                rig.players[index].driver = Box::new(self.stage.bot());
            }
        }
        Ok(())
    }

    /// A bot gives no input until it sees its vehicle. So a player drives again when the server steps one.
    fn time_rejoins(&mut self, rig: &Rig) {
        for (waiting, player) in self.waiting.iter_mut().zip(&rig.players) {
            let input = player.id.and_then(|client| rig.server.input(client)).unwrap_or_default();
            if let Some(Waiting { since, level_bytes }) =
                waiting.take_if(|_| player.entity.is_some() && input != Input::default())
            {
                self.rejoins.push((rig.now() - since, player.client.stats().level_bytes - level_bytes));
            }
        }
    }
}

impl Script for Rotation {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        self.time_rejoins(rig);
        let match_seconds = self.stage.seconds / (LEVELS.len() + 1) as f64;
        let due = rig.setting().ticks_in(match_seconds * (self.changes + 1) as f64);
        match LEVELS.get(self.changes).filter(|_| rig.server.world().tick() >= due) {
            Some(&level) => self.change_level(rig, level),
            None => self.seat_players(rig),
        }
    }

    fn changes_level(&self) -> bool {
        true
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        let has_everyone = self.rejoins.len() == LEVELS.len() * rig.players.len();
        let longest = self.rejoins.iter().map(|(took, _)| took.as_secs_f64()).reduce(f64::max);
        let downloads = self.rejoins.iter().map(|&(_, bytes)| bytes);
        report.note("rejoin_s", longest.filter(|_| has_everyone));
        report.note("level_changes", self.changes);
        report.note("largest_download_bytes", downloads.clone().max());
        report.require(has_everyone, "a player did not drive in every match");
        report.require(downloads.min().is_some_and(|least| least > 0), "a level was not downloaded");
        report.require(report.figures.mean_speed_m_s > 3.0, "the vehicles averaged under 3 m/s");
        Ok(())
    }
}
