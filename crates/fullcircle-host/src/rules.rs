//! A game's rules, and what they work with.

use std::error::Error;
use std::ops::{Deref, DerefMut};

use fullcircle::{Server, ServerEvent};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{HostConfig, NextLevel};

/// Any error. The host logs it, and the match goes on.
pub type RulesError = Box<dyn Error + Send + Sync>;

/// What a game does on its server: who gets which vehicle, what scores, and when a match is over.
///
/// One value lives through every match, and is kept in the save. Mark it `#[serde(default)]`, so that saves still open
/// after it gains a field.
pub trait Rules: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// A match begins, in a world that has only its level's props. Entities and triggers of the last match are gone,
    /// and each player will be [`Joined`](ServerEvent::Joined) again.
    ///
    /// It is not called when the server carries on from this game's save, which has the triggers and this value. From
    /// another game's save it is, and the world then has that save's entities, with no players and no triggers.
    /// An error in the server's first match keeps it from starting.
    fn start(&mut self, _game: &mut Match) -> Result<(), RulesError> {
        Ok(())
    }

    /// Answers one of the server's events. Tokens and bans have been checked before a player joins.
    fn handle(&mut self, game: &mut Match, event: ServerEvent) -> Result<(), RulesError>;

    /// Runs after each tick, once its events have been handled.
    fn tick(&mut self, _game: &mut Match) -> Result<(), RulesError> {
        Ok(())
    }
}

/// The match in progress. It derefs to the [`Server`], for edits and queries.
pub struct Match<'a> {
    server: &'a mut Server,
    config: &'a HostConfig,
    pub(crate) start_tick: u64,
    pub(crate) is_from_save: bool,
    next_level: Option<NextLevel>,
    pub(crate) is_stopping: bool,
}

impl<'a> Match<'a> {
    /// For testing rules with no host, on a virtual clock. The match began at tick 0.
    pub fn new(server: &'a mut Server, config: &'a HostConfig) -> Self {
        Self { server, config, start_tick: 0, is_from_save: false, next_level: None, is_stopping: false }
    }

    /// The server's file and flags. Its [`settings`](HostConfig::settings) are the game's own.
    pub fn config(&self) -> &'a HostConfig {
        self.config
    }

    /// How long it has been played, in the world's time.
    pub fn seconds(&self) -> f64 {
        seconds_since(self.start_tick, self.server)
    }

    /// Whether its world came from a save, even one that had no state for these rules.
    pub fn is_from_save(&self) -> bool {
        self.is_from_save
    }

    /// Ends it, with nobody disconnected. It goes on until the next level has loaded, and asking again meanwhile does
    /// no harm. A level that cannot be loaded is logged, and the request is tried again every 5 s.
    pub fn change_level(&mut self, next: NextLevel) {
        self.next_level = Some(next);
    }

    /// What [`change_level`](Self::change_level) was given.
    pub fn requested_level(&self) -> Option<&NextLevel> {
        self.next_level.as_ref()
    }

    /// Stops the server in good order.
    pub fn stop(&mut self) {
        self.is_stopping = true;
    }
}

pub(crate) fn seconds_since(tick: u64, server: &Server) -> f64 {
    let world = server.world();
    world.tick().saturating_sub(tick) as f64 * world.setting().tick_seconds()
}

impl Deref for Match<'_> {
    type Target = Server;

    fn deref(&self) -> &Server {
        self.server
    }
}

impl DerefMut for Match<'_> {
    fn deref_mut(&mut self) -> &mut Server {
        self.server
    }
}

/// [`Rules`] of any type.
pub(crate) trait AnyRules: Send + Sync {
    fn start(&mut self, game: &mut Match) -> Result<(), RulesError>;
    fn handle(&mut self, game: &mut Match, event: ServerEvent) -> Result<(), RulesError>;
    fn tick(&mut self, game: &mut Match) -> Result<(), RulesError>;
    fn save(&self) -> Result<Vec<u8>, RulesError>;
    fn load(&mut self, saved: Saved) -> Result<(), RulesError>;
}

/// The rules' state in a save.
pub(crate) enum Saved<'a> {
    /// CBOR, because JSON cannot hold an infinite best lap, nor a map by pairs.
    Cbor(&'a [u8]),
    /// As `serve` wrote it in saves of format 1.
    Json(&'a serde_json::Value),
}

impl<R: Rules> AnyRules for R {
    fn start(&mut self, game: &mut Match) -> Result<(), RulesError> {
        Rules::start(self, game)
    }

    fn handle(&mut self, game: &mut Match, event: ServerEvent) -> Result<(), RulesError> {
        Rules::handle(self, game, event)
    }

    fn tick(&mut self, game: &mut Match) -> Result<(), RulesError> {
        Rules::tick(self, game)
    }

    fn save(&self) -> Result<Vec<u8>, RulesError> {
        let mut bytes = Vec::new();
        ciborium::into_writer(self, &mut bytes)?;
        Ok(bytes)
    }

    fn load(&mut self, saved: Saved) -> Result<(), RulesError> {
        *self = match saved {
            Saved::Cbor(bytes) => ciborium::from_reader(bytes)?,
            Saved::Json(value) => R::deserialize(value)?,
        };
        Ok(())
    }
}
