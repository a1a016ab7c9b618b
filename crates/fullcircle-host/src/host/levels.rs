//! Going from one match to the next.

use std::time::Duration;

use fullcircle_assets::LevelModels;
use serde_json::{Value, json};
use tracing::{error, info, warn};

use super::{Host, HostEvent};
use crate::admin::Reply;
use crate::worlds::Rotation;
use crate::{HostError, LoadedWorld, NextLevel, Watch};

/// After a level has failed to load, rules that ask in every tick are ignored for this long.
const RETRY: Duration = Duration::from_secs(5);

pub(super) struct Levels {
    pub rotation: Rotation,
    pub start_tick: u64,
    /// Whether this match's world came from a save.
    pub is_resumed: bool,
    models: LevelModels,
    watch: Watch,
    /// The admin who is waiting for the level that is loading.
    reply: Option<Reply>,
    retry_at: Duration,
}

impl Levels {
    pub fn new(rotation: Rotation, models: LevelModels, watch: Watch, resumed_from: Option<u64>) -> Self {
        let (start_tick, is_resumed) = (resumed_from.unwrap_or(0), resumed_from.is_some());
        Self { rotation, start_tick, is_resumed, models, watch, reply: None, retry_at: Duration::ZERO }
    }

    pub fn list(&self) -> Vec<Value> {
        let describe = |(place, name)| {
            let (in_rotation, is_current) =
                (self.rotation.is_rotating(place), place == self.rotation.current());
            json!({ "level": name, "in_rotation": in_rotation, "current": is_current })
        };
        self.rotation.names().enumerate().map(describe).collect()
    }

    pub fn order(&mut self, next: &NextLevel, reply: Reply) {
        match self.rotation.request(next) {
            Ok(()) => self.reply = Some(reply),
            Err(error) => _ = reply.send(Err(error.to_string())),
        }
    }

    pub fn request(&mut self, next: &NextLevel, now: Duration) -> Result<(), HostError> {
        if self.rotation.is_loading() || now < self.retry_at { Ok(()) } else { self.rotation.request(next) }
    }
}

impl Host {
    /// Starts to load a level on another thread, unless one is loading. The match goes on until it has loaded, and
    /// then comes [`MatchStarted`](HostEvent::MatchStarted). If it cannot be loaded, that is logged and the match goes on.
    pub fn change_level(&mut self, next: NextLevel) -> Result<(), HostError> {
        self.levels.request(&next, self.network.now())
    }

    /// The names of the levels that it can change to: the rotation's, and then the rest.
    pub fn levels(&self) -> impl Iterator<Item = &str> {
        self.levels.rotation.names()
    }

    /// The name of this match's level among those.
    pub fn level(&self) -> &str {
        self.levels.rotation.current_name()
    }

    /// What that level was made from, for drawing it.
    pub fn level_models(&self) -> &LevelModels {
        &self.levels.models
    }

    /// How long this match has been played, in the world's time.
    pub fn match_seconds(&self) -> f64 {
        let world = self.server.world();
        world.tick().saturating_sub(self.levels.start_tick) as f64 * world.setting().tick_seconds()
    }

    pub(super) fn advance_level(&mut self, now: Duration) {
        if self.levels.rotation.is_loading()
            && self.are_rules_informed()
            && let Some((place, loaded)) = self.levels.rotation.poll()
        {
            let begun =
                loaded.and_then(|loaded| self.begin_match(place, loaded)).map_err(|error| error.to_string());
            if let Err(error) = &begun {
                error!(error, "the level could not be changed, so the match goes on");
                self.levels.retry_at = now + RETRY;
            }
            _ = self.levels.reply.take().map(|reply| reply.send(begun.map(|()| self.levels.list())));
        }
        if self.config.rotate_every_s.is_some_and(|length| self.match_seconds() >= length) {
            self.change_level(NextLevel::Next).unwrap_or_else(|error| error!("{error}"));
        }
        match self.config.watches.then(|| self.levels.watch.poll(&mut self.server, now)).flatten() {
            Some(Ok(line)) => info!("{line}"),
            Some(Err(error)) => {
                warn!(
                    error = error.to_string(),
                    "the vehicle file has an error, so the old definition stays"
                );
            }
            None => {}
        }
    }

    fn begin_match(&mut self, place: usize, loaded: LoadedWorld) -> Result<(), HostError> {
        self.persistence.recording.end_file(&mut self.server).unwrap_or_else(|error| error!("{error}"));
        let changed = self.server.change_level(loaded.world, self.network.now());
        self.persistence.recording.begin_file(&mut self.server).unwrap_or_else(|error| error!("{error}"));
        changed?;
        let levels = &mut self.levels;
        levels.rotation.move_to(place);
        (levels.models, levels.watch) = (loaded.level_models, loaded.watch);
        (levels.start_tick, levels.is_resumed) = (self.server.world().tick(), false);
        self.persistence.save_soon();
        self.events.push_back(HostEvent::MatchStarted { is_resumed: false });
        self.monitoring.metrics.note_match();
        info!(map = self.level(), "a new match has begun");
        Ok(())
    }
}
