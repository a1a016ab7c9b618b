//! A client that has joined. Each frame it confirms, replays what changed, predicts and sends.

mod datagrams;
mod replaying;

use std::ops::Range;
use std::sync::Arc;

use fullcircle_sim::{DefError, EntityId, Impact, Input, KindId, ModelDef, Setting, State};

use super::ClientStats;
use super::clock::Clock;
use super::history::History;
use super::joining::{Ground, Start};
use super::levels::Levels;
use super::prediction::Prediction;
use super::relays::Relays;
use super::requests::Requests;
use super::sightings::Sightings;
use super::snapshots::Snapshots;
use super::stepper::Causes;
use super::streaming::Streaming;
use super::uplink::Uplink;
use crate::kinds::schema_of;
use crate::view::{Sources, View};
use crate::wire::coarse::Codec;
use crate::wire::sequence::Received;
use crate::{ClientId, Correction, Seat};

/// The client predicts at most this many seconds past the newest tick that it has heard of.
const HORIZON: f64 = 3.0;
/// A datagram this many seconds older than the newest is dropped, so this much history is kept past
/// the last approval.
pub(super) const STALE: f64 = 0.5;
pub(super) struct Session {
    pub setting: Arc<Setting>,
    pub client: ClientId,
    pub requests: Requests,
    pub prediction: Prediction,
    pub levels: Levels,
    pub streaming: Streaming,
    /// The groundless steps so far when ground last came.
    groundless_then: u64,
    replay_budget: usize,
    rewind_ticks: u8,
    /// The ticks that the last update predicted for the first time.
    pub fresh: Range<u64>,
    pub approved: Option<u64>,
    /// What the last update's replay did to the own entity.
    pub correction: Option<Correction>,
    id: u16,
    redefinitions: u16,
    /// Whether what it has predicted must all be stepped again.
    is_outdated: bool,
    /// The same, because a definition has changed.
    is_redefined: bool,
    /// The server's newest hash, with its tick and whether it follows a snapshot of that tick.
    check: Option<(u64, u16, bool)>,
    /// The tick of the last check that failed, until it is put right.
    repair: Option<u64>,
    codec: Codec,
    received: Received,
    /// The newest tick that the server has spoken of, and when that came.
    heard: u64,
    heard_at: f64,
    /// The server has every input up to this tick.
    delivered: u64,
    last_sent: Option<u64>,
    pub uplink: Uplink,
    clock: Clock,
    history: History,
    snapshots: Snapshots,
    sightings: Sightings,
    relays: Relays,
    /// Those that the server has told of since the last frame.
    impacts: Vec<(u64, Impact)>,
}

impl Session {
    pub fn new(
        Start { ground, session, tick, client, rewind_ticks }: Start,
        replay_budget: usize,
        now: f64,
    ) -> Self {
        let Ground { setting, levels, streaming } = ground;
        Self {
            client,
            requests: Requests::default(),
            prediction: Prediction::new(setting.clone()),
            fresh: 0..0,
            approved: None,
            correction: None,
            check: None,
            repair: None,
            codec: Codec::new(&setting),
            id: session,
            received: Received::after(tick),
            heard: tick,
            heard_at: now,
            delivered: tick,
            last_sent: None,
            uplink: Uplink::new(tick, now),
            clock: Clock::new(setting.tick_seconds(), now),
            history: History::default(),
            snapshots: Snapshots::default(),
            sightings: Sightings::default(),
            relays: Relays::default(),
            impacts: Vec::new(),
            levels,
            streaming,
            groundless_then: 0,
            redefinitions: 0,
            is_outdated: false,
            is_redefined: false,
            replay_budget,
            rewind_ticks,
            setting,
        }
    }

    /// The tick that the player's next input is for.
    pub fn next_tick(&self) -> u64 {
        self.history.newest().unwrap_or(self.heard) + 1
    }

    pub fn seat(&self) -> Option<Seat> {
        self.requests.seat_at(u64::MAX)
    }

    pub fn own(&self) -> Option<EntityId> {
        self.seat().map(|seat| seat.entity)
    }

    /// Takes up a changed definition. The next snapshot is coded against none before it.
    pub fn redefine(
        &mut self,
        kind: KindId,
        model: ModelDef,
        count: u16,
        view: &mut View,
    ) -> Result<(), DefError> {
        let setting = self.setting.redefined(kind, model)?;
        let old = std::mem::replace(&mut self.setting, setting);
        let adopt =
            |state: &mut State| *state = schema_of(&self.setting, kind).adopt(schema_of(&old, kind), state);
        self.sightings.states_of(kind).chain(view.states_of(kind)).for_each(adopt);
        view.forget_counts();
        (self.codec, self.check) = (Codec::new(&self.setting), None);
        self.prediction.redefine(self.setting.clone(), kind, adopt);
        (self.snapshots, self.redefinitions, self.is_redefined) = (Snapshots::default(), count, true);
        Ok(())
    }

    /// Returns a datagram to send, if one is due.
    pub fn update(
        &mut self,
        now: f64,
        input_for: impl FnMut(u64) -> Input,
        stats: &mut ClientStats,
    ) -> Option<Vec<u8>> {
        let horizon = self.heard + self.setting.ticks_in(HORIZON);
        stats.clock_jumps += u64::from(self.clock.advance(now, &self.uplink, horizon));
        let groundless_before = self.prediction.stepper.groundless_steps;
        let steps_before = self.prediction.stepper.steps;
        self.replay(stats);
        stats.replayed_steps += self.prediction.stepper.steps - steps_before;
        self.predict(now, input_for);
        self.verify(stats);
        stats.groundless_steps += self.prediction.stepper.groundless_steps - groundless_before;
        self.packet(now).map(|packet| packet.encode())
    }

    /// The newest tick at which the server has vouched for the own entity.
    pub fn vouched(&self) -> Option<u64> {
        self.approved.filter(|&tick| self.requests.seat_at(tick).and_then(Seat::drives) == self.own())
    }

    pub fn draw(&mut self, view: &mut View, now: f64) {
        let Some(position) = self.clock.position() else { return };
        let (news, impacts) = (self.sightings.take_news(), std::mem::take(&mut self.impacts));
        let sources = Sources {
            setting: &self.setting,
            level: self.levels.newest(),
            prediction: &self.prediction,
            sightings: &self.sightings,
            own: self.own(),
            seat: self.seat(),
            known_through: &self.relays.known_through,
            approved: self.vouched(),
            clock: position,
            heard: self.heard,
            rewind_ticks: self.rewind_ticks,
            endings: self.prediction.endings().collect(),
        };
        view.update(&sources, news, &impacts, now);
        self.forget();
    }

    fn predict(&mut self, now: f64, mut input_for: impl FnMut(u64) -> Input) {
        self.fresh = 0..0;
        let Some(present) = self.clock.position().map(|position| position as u64) else { return };
        let (kept, first_in_time) = (self.ticks_kept(), self.first_tick_in_time(now).min(present));
        let first_new = self.history.newest().map_or(present, |newest| newest + 1);
        self.history.extend_to(present, kept, |tick| (tick >= first_in_time).then(|| input_for(tick)));
        // From further back than this, only a snapshot can bring the client up to date.
        let Some(newest) = self.prediction.newest().filter(|&newest| newest + kept >= present) else {
            return;
        };
        let causes = Causes {
            requests: &self.requests,
            history: &self.history,
            relays: &self.relays,
            levels: &self.levels,
        };
        (newest..present).for_each(|_| self.prediction.advance(&causes));
        // Catching up from a snapshot through ticks that the clock had already passed is a replay.
        self.fresh = first_new.max(newest + 1)..present + 1;
    }

    /// The first tick whose input can still arrive in time, if it leaves now.
    fn first_tick_in_time(&self, now: f64) -> u64 {
        self.uplink
            .best_cutoff()
            .map_or(0, |cutoff| ((now - cutoff) / self.setting.tick_seconds()).ceil() as u64)
    }

    fn ticks_kept(&self) -> u64 {
        self.setting.ticks_in(HORIZON + 2.0 * STALE)
    }

    /// Drops what no packet can ask about any more.
    fn forget(&mut self) {
        let stale = self.setting.ticks_in(STALE) + 1;
        let certain = self.approved.max(self.prediction.confirmed_tick()).unwrap_or(0);
        let too_old = self.prediction.newest().unwrap_or(0).saturating_sub(self.ticks_kept());
        self.prediction.forget_before(certain.saturating_sub(stale).max(too_old));
        let oldest =
            self.prediction.newest().map_or(self.heard.saturating_sub(stale), |_| self.prediction.oldest());
        self.relays.forget_before(oldest);
        self.requests.forget_before(oldest);
        self.levels.forget_before(oldest);
        let held = [self.prediction.present(), self.prediction.confirmed().map(|(_, frame)| frame)];
        let is_predicted = |id| held.iter().flatten().any(|frame| frame.get(id).is_some());
        self.sightings.forget_departures_before(self.heard.saturating_sub(stale), is_predicted);
    }
}
