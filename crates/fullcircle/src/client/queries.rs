//! What a game reads of its client between frames, besides the view.

use std::ops::Range;
use std::sync::Arc;

use fullcircle_sim::level::Level;
use fullcircle_sim::model::Telemetry;
use fullcircle_sim::{Condition, Conditions, Entity, EntityId, Setting};

use super::prediction::Predictor;
use super::session::Session;
use super::{Client, ClientStats, LinkQuality, Phase, View, ViewEntity, ViewSource};
use crate::{ClientId, Correction, Owner, Properties, Seat, Value};

impl Client {
    /// The level and definitions, while it is in the game.
    pub fn setting(&self) -> Option<&Arc<Setting>> {
        self.session().map(Session::setting)
    }

    /// The static world with every edit so far, while it is in the game. A large one has only the tiles
    /// that the client is near. A clone stays as it is, so ask again in each frame.
    pub fn level(&self) -> Option<&Level> {
        self.session().map(Session::level)
    }

    /// The weather, the start signal and the game's values, in the tick that the player is driving in.
    pub fn conditions(&self) -> Option<Conditions> {
        self.session().map(|session| session.predictor().scheduled().conditions_at(session.present()))
    }

    /// The changes to those that are [scheduled](crate::Server::schedule), in order, each with the seconds until the player
    /// reaches it. A countdown that is drawn from this ends in the frame in which the vehicle is let go.
    pub fn coming(&self) -> impl Iterator<Item = (f64, Condition)> {
        self.session().into_iter().flat_map(|session| {
            let (now, seconds) = (session.present(), session.setting().tick_seconds());
            let changes = session.predictor().scheduled().conditions_after(now);
            changes.map(move |(tick, change)| ((tick - now) as f64 * seconds, change))
        })
    }

    /// One [property's](crate::Server::set_property) value, as the server last sent it.
    pub fn property(&self, owner: impl Into<Owner>, name: &str) -> Option<&Value> {
        self.properties().get(owner, name)
    }

    /// Every property that this client has been sent. They start to come just after it has joined.
    pub fn properties(&self) -> &Properties {
        self.properties.values()
    }

    /// How far each of an entity's probes, such as a wheel, reaches as things are drawn.
    /// [`CarSignals`](crate::sim::car::CarSignals) turns this into wheel heights.
    pub fn probe(&self, entity: &ViewEntity) -> Vec<Option<f32>> {
        ViewSource::probe(self, entity)
    }

    /// Starts or stops gathering an entity's [`telemetry`](Self::telemetry), from the next tick. It sends nothing, and it
    /// is cheap enough to call in every frame. A change of level forgets it, as ids start again.
    pub fn request_telemetry(&mut self, id: EntityId, is_wanted: bool) {
        if let Phase::Playing(session) = &mut self.phase {
            session.predictor_mut().request_telemetry(id, is_wanted);
        }
    }

    /// What an entity's models measured in the newest predicted tick, such as a car's
    /// [forces](crate::sim::car::CarForces). It must have been [asked for](Self::request_telemetry), and only what the
    /// client simulates has any. A sleeper keeps what it had.
    pub fn telemetry(&self, id: EntityId) -> Option<&Telemetry> {
        self.predictor()?.telemetry(id)
    }

    /// The vehicle that it sits in, or the character that it is.
    pub fn own(&self) -> Option<EntityId> {
        self.predictor()?.own()
    }

    /// Its seat, with any change that it has asked for and predicts.
    pub fn seat(&self) -> Option<Seat> {
        self.predictor()?.seat()
    }

    /// What the server calls it, while it is in the game.
    pub fn id(&self) -> Option<ClientId> {
        self.session().map(Session::id)
    }

    /// Every player who has a seat, itself included, as the server last said.
    pub fn seated(&self) -> impl Iterator<Item = (ClientId, Seat)> {
        self.predictor().into_iter().flat_map(|predictor| predictor.requests().seated())
    }

    /// The ticks that the last update predicted for the first time. No replay has touched them yet.
    pub fn fresh_ticks(&self) -> Range<u64> {
        self.predictor().map_or(0..0, Predictor::fresh_ticks)
    }

    /// If the last update's replay changed the own entity: why, and where the difference began.
    pub fn correction(&self) -> Option<&Correction> {
        self.predictor()?.correction()
    }

    /// The newest tick that it has predicted. With no seat it predicts none, so read clocks by [`ViewSource::tick`].
    pub fn tick(&self) -> Option<u64> {
        self.predictor()?.buffer().newest()
    }

    /// The ticks by which the view is behind [that](Self::tick), because of the [input delay](crate::ClientConfig::input_delay).
    pub fn input_delay_ticks(&self) -> u64 {
        self.session().map_or(0, Session::input_delay)
    }

    /// The newest tick at which the server said that the prediction was right.
    pub fn approved_tick(&self) -> Option<u64> {
        self.predictor()?.approved()
    }

    /// What it now holds for a recent tick. This is for tools: it jumps, so draw the view instead.
    pub fn predicted(&self, tick: u64) -> impl Iterator<Item = &Entity> {
        let frame = self.predictor().and_then(|predictor| predictor.buffer().frame(tick));
        frame.into_iter().flat_map(|frame| frame.entities())
    }

    /// As [`predicted`](Self::predicted), for the vehicle that it sat in then.
    pub fn predicted_own(&self, tick: u64) -> Option<&Entity> {
        let predictor = self.predictor()?;
        predictor.buffer().frame(tick)?.get(predictor.requests().seat_at(tick)?.entity)
    }

    /// The newest state of a predicted entity that the server is known to have had, and its tick.
    pub fn confirmed(&self, id: EntityId) -> Option<(u64, &Entity)> {
        let predictor = self.predictor()?;
        predictor.buffer().certain(id, predictor.own_approved().filter(|_| predictor.own() == Some(id)))
    }

    /// The newest tick at which the server's state of an entity is known, exactly or from an update. Something that
    /// is at rest needs no updates, so its tick grows old. For anything else, an old tick means a poor link.
    pub fn known_tick(&self, id: EntityId) -> Option<u64> {
        let updated = self.session()?.interpolation().track(id).and_then(|track| track.latest());
        self.confirmed(id).map(|(tick, _)| tick).max(updated.map(|seen| seen.tick))
    }

    /// The state of the link, for a player to read. Before the client is in the game it has only its silence.
    pub fn link(&self) -> LinkQuality {
        let measured = self.session().map(Session::link).unwrap_or_default();
        LinkQuality { silence: self.connection.silence(), ..measured }
    }

    /// Counts since the client started.
    pub fn stats(&self) -> ClientStats {
        ClientStats { level_bytes: self.download.level_bytes(), ..self.stats }
    }
}

impl ViewSource for Client {
    fn view(&self) -> &View {
        self.view()
    }

    fn setting(&self) -> Option<&Arc<Setting>> {
        self.setting()
    }

    fn level(&self) -> Option<&Level> {
        self.level()
    }

    fn properties(&self) -> &Properties {
        self.properties()
    }

    fn tick(&self) -> Option<u64> {
        self.session().map(Session::present)
    }

    fn conditions(&self) -> Option<Conditions> {
        self.conditions()
    }

    fn coming(&self) -> Box<dyn Iterator<Item = (f64, Condition)> + '_> {
        Box::new(self.coming())
    }

    fn seated(&self) -> Box<dyn Iterator<Item = (ClientId, Seat)> + '_> {
        Box::new(self.seated())
    }

    fn request_telemetry(&mut self, id: EntityId, is_wanted: bool) {
        self.request_telemetry(id, is_wanted);
    }

    fn telemetry(&self, id: EntityId) -> Option<&Telemetry> {
        self.telemetry(id)
    }
}
