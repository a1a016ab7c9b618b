//! Going from one match to the next.

use std::time::Duration;

use fullcircle_assets::LevelModels;
use serde_json::{Value, json};
use tracing::{error, info, warn};

use super::{Host, HostEvent};
use crate::admin::Reply;
use crate::rules::seconds_since;
use crate::worlds::{NextMatch, Rotation};
use crate::{HostError, NextLevel, Watch};

/// A change that the rules or the clock asked for is tried again this long after its level has failed to load.
const RETRY: Duration = Duration::from_secs(5);

pub(super) struct Levels {
    pub rotation: Rotation,
    pub start_tick: u64,
    /// Whether this match's world came from a save.
    pub is_from_save: bool,
    models: LevelModels,
    watch: Watch,
    /// The admin who is waiting for the level that is loading.
    reply: Option<Reply>,
    /// What the rules or the clock have asked for, until a match has begun.
    wanted: Option<NextLevel>,
    retry_at: Duration,
}

impl Levels {
    pub fn new(rotation: Rotation, models: LevelModels, watch: Watch, resumed_from: Option<u64>) -> Self {
        let (start_tick, is_from_save) = (resumed_from.unwrap_or(0), resumed_from.is_some());
        Self {
            rotation,
            start_tick,
            is_from_save,
            models,
            watch,
            reply: None,
            wanted: None,
            retry_at: Duration::ZERO,
        }
    }

    pub fn list(&self) -> Vec<Value> {
        let describe = |(place, name)| {
            let (in_rotation, is_current) =
                (self.rotation.is_rotating(place), place == self.rotation.current());
            json!({ "level": name, "in_rotation": in_rotation, "current": is_current })
        };
        self.rotation.names().enumerate().map(describe).collect()
    }

    pub fn request(&mut self, next: &NextLevel) -> Result<(), HostError> {
        self.rotation.place_of(next)?;
        self.wanted = Some(next.clone());
        Ok(())
    }
}

impl Host {
    /// A world that is saved, on a server that was not set up to rotate, is meant to last. So a copy of it is kept.
    pub(super) fn order_level(&mut self, next: &NextLevel, reply: Reply) {
        let saver = self.persistence.saver.as_ref().filter(|_| !self.config.rotates());
        let kept =
            self.levels.rotation.place_of(next).and_then(|_| {
                saver.map_or(Ok(()), |saver| saver.keep_a_copy("an admin has ended its match"))
            });
        match kept.and_then(|()| self.levels.rotation.request(next)) {
            Ok(()) => self.levels.reply = Some(reply),
            Err(error) => _ = reply.send(Err(error.to_string())),
        }
    }

    /// Has a level loaded on another thread. The match goes on until it has loaded, and then comes
    /// [`MatchStarted`](HostEvent::MatchStarted). If it cannot be loaded, that is logged, and the request is tried again
    /// every 5 s. The rotation then passes over the broken level.
    pub fn change_level(&mut self, next: NextLevel) -> Result<(), HostError> {
        self.levels.request(&next)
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
        seconds_since(self.levels.start_tick, &self.server)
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
        let is_over = self.config.rotate_every_s.is_some_and(|length| self.match_seconds() >= length);
        let levels = &mut self.levels;
        if let Some(next) = levels.wanted.as_ref().or(is_over.then_some(&NextLevel::Next))
            && !levels.rotation.is_loading()
            && now >= levels.retry_at
            && let Err(error) = levels.rotation.request(next)
        {
            error!("{error}");
            levels.retry_at = now + RETRY;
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

    fn begin_match(&mut self, place: usize, loaded: NextMatch) -> Result<(), HostError> {
        self.persistence.recording.end_file(&mut self.server).unwrap_or_else(|error| error!("{error}"));
        let changed = self.server.change_level_prepared(loaded.world, self.network.now());
        self.persistence.recording.begin_file(&mut self.server).unwrap_or_else(|error| error!("{error}"));
        changed?;
        let levels = &mut self.levels;
        levels.rotation.move_to(place);
        (levels.models, levels.watch) = (loaded.level_models, loaded.watch);
        (levels.start_tick, levels.is_from_save, levels.wanted) = (self.server.world().tick(), false, None);
        self.persistence.save_soon();
        self.events.push_back(HostEvent::MatchStarted { is_resumed: false });
        self.monitoring.metrics.note_match();
        info!(map = self.level(), "a new match has begun");
        Ok(())
    }
}
