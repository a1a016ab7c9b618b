//! A client that has joined. Each frame it confirms, replays what changed, predicts and sends.

use std::ops::Range;
use std::sync::Arc;

use fullcircle_sim::{DefError, EntityId, Impact, Input, KindId, ModelDef, Setting, State};

use super::ClientStats;
use super::clock::Clock;
use super::diagnosis::Replay;
use super::guides::Guide;
use super::history::History;
use super::joining::{Ground, Start};
use super::levels::Levels;
use super::prediction::{News, Prediction};
use super::relays::Relays;
use super::requests::Requests;
use super::sightings::Sightings;
use super::snapshots::Snapshots;
use super::stepper::Causes;
use super::streaming::Streaming;
use super::uplink::Uplink;
use crate::view::{Sources, View};
use crate::wire::bits::Reader;
use crate::wire::coarse::Codec;
use crate::wire::inputs::{InputPacket, MAX_RUN};
use crate::wire::message::downlink_session;
use crate::wire::sequence::Received;
use crate::wire::sighting;
use crate::wire::state::schema_of;
use crate::wire::update::{Header, Item, read_items};
use crate::wire::{Decoded, Malformed};
use crate::{ClientId, Correction, Seat};

/// The client predicts at most this many seconds past the newest tick that it has heard of.
const HORIZON: f64 = 3.0;
/// A datagram this many seconds older than the newest is dropped, so this much history is kept past
/// the last approval.
pub(super) const STALE: f64 = 0.5;
/// If the server speaks but reports none of the client's packets for this many seconds, they are queueing.
const UPLINK_STALL: f64 = 0.2;
/// If it says nothing at all, the inputs may still be arriving, so the client holds out for longer.
const SILENCE: f64 = 1.2;
/// Seconds between packets in either case. More would only lengthen the queue.
const STALLED_INTERVAL: f64 = 0.06;

/// The most impacts kept for one frame, whatever a server sends.
const MOST_IMPACTS: usize = 1024;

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
    heard: (u64, f64),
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
            heard: (tick, now),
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
        self.history.newest().unwrap_or(self.heard.0) + 1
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

    pub fn receive(&mut self, bytes: &[u8], arrived: f64) -> Decoded<()> {
        let mut from = Reader::new(bytes);
        let header = Header::read(&mut from, self.received.newest, self.heard.0)?;
        if header.session != downlink_session(self.id, self.redefinitions) {
            // A datagram can overtake the message that changes a definition, or trail it.
            let is_ours = [1, u16::MAX].into_iter().any(|step| {
                header.session == downlink_session(self.id, self.redefinitions.wrapping_add(step))
            });
            return if is_ours { Ok(()) } else { Err(Malformed) };
        }
        if !self.received.is_new(header.sequence) || header.tick + self.setting.ticks_in(STALE) < self.heard.0
        {
            return Ok(());
        }
        let tick = header.tick;
        for item in
            read_items(from, (&self.setting, &self.codec), tick, |id, then| self.sightings.at(id, then))?
        {
            match item {
                Item::Fragment { index, count, bytes } => {
                    self.snapshots.add(&self.setting, tick, (index, count), bytes)?
                }
                Item::Sightings(run) => run.into_iter().for_each(|news| match news {
                    sighting::News::Seen(entity, manner) => {
                        self.sightings.add(&self.setting, tick, *entity, manner)
                    }
                    sighting::News::Gone(id) => self.sightings.remove(tick, id),
                }),
                Item::Relays(relays) => relays
                    .iter()
                    .for_each(|relay| self.relays.add(relay.seat, tick + relay.ahead, &relay.inputs)),
                Item::Check { hash, follows_snapshot } => {
                    self.check = self.check.max(Some((tick, hash, follows_snapshot)))
                }
                Item::Impact { age, impact } if self.impacts.len() < MOST_IMPACTS => {
                    self.impacts.push((tick.saturating_sub(age), impact))
                }
                Item::Impact { .. } => {}
            }
        }
        self.received.insert(header.sequence);
        self.uplink.report(&header, self.setting.tick_seconds(), arrived);
        self.heard = (self.heard.0.max(tick), arrived);
        self.delivered = self.delivered.max(tick + header.inputs_ahead);
        self.approved = self.approved.max(header.approved_ago.and_then(|ago| tick.checked_sub(ago)));
        Ok(())
    }

    /// Returns a datagram to send, if one is due.
    pub fn update(
        &mut self,
        now: f64,
        input_for: impl FnMut(u64) -> Input,
        stats: &mut ClientStats,
    ) -> Option<Vec<u8>> {
        let horizon = self.heard.0 + self.setting.ticks_in(HORIZON);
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
            heard: self.heard.0,
            rewind_ticks: self.rewind_ticks,
            endings: self.prediction.endings().collect(),
        };
        view.update(&sources, news, &impacts, now);
        self.forget();
    }

    fn replay(&mut self, stats: &mut ClientStats) {
        let applied = self.prediction.confirmed_tick().map(|tick| tick.max(self.prediction.followed.0));
        let snapshot = self.snapshots.newest().filter(|snapshot| Some(snapshot.tick) > applied);
        if let Some(snapshot) = snapshot {
            self.requests.confirm(snapshot.tick, snapshot.own);
            if let Some((tick, frame)) = self.prediction.confirmed() {
                let leaving = frame.entities().filter(|entity| !snapshot.has(entity.id));
                leaving.for_each(|entity| self.sightings.inherit(tick, entity));
            }
            self.prediction.stepper.guides = Guide::for_heap(&self.setting, snapshot, &self.sightings);
            if snapshot.is_whole() {
                self.repair.take_if(|failed| *failed <= snapshot.tick);
            } else if self.prediction.frame(snapshot.tick).is_none() {
                // It has fallen behind the server, and has nothing to lay these states over.
                self.repair = Some(snapshot.tick);
            }
        }
        self.prediction.stepper.targets =
            Guide::for_projectiles(&self.setting, &self.prediction, &self.sightings);
        // New ground changes nothing, unless something has had to do without it.
        let groundless = self.prediction.stepper.groundless_steps;
        let regrounded = std::mem::take(&mut self.levels.has_grown)
            && std::mem::replace(&mut self.groundless_then, groundless) != groundless;
        let redefined = std::mem::take(&mut self.is_redefined).then_some(0);
        let edit =
            [self.levels.take_news(), self.requests.take_news(), redefined].into_iter().flatten().min();
        let is_outdated = regrounded | std::mem::take(&mut self.is_outdated);
        let news =
            News { snapshot, input: self.relays.take_news(), edit: if is_outdated { Some(0) } else { edit } };
        // The longest replay that could come next sets the limit, so that every tick is stepped alike.
        let certain = snapshot
            .filter(|snapshot| snapshot.is_whole())
            .map(|snapshot| snapshot.tick)
            .or(self.prediction.confirmed_tick().max(self.approved));
        let start = self.prediction.replay_start(&news).into_iter().chain(certain).min().unwrap_or(0);
        let ticks = (self.clock.position().unwrap_or(0.0) as u64).saturating_sub(start).max(1);
        self.prediction.stepper.most = (self.replay_budget / ticks as usize).max(1);
        let causes = Causes {
            requests: &self.requests,
            history: &self.history,
            relays: &self.relays,
            levels: &self.levels,
        };
        let (certain, setting) =
            (self.prediction.confirmed_tick().max(self.vouched()).unwrap_or(0), &self.setting);
        let replaced = &self.prediction.replay(&news, &causes);
        let (prediction, requests) = (&self.prediction, &self.requests);
        self.correction =
            Replay { setting, prediction, replaced, requests, snapshot, edit, certain }.correction();
        self.correction.iter().for_each(|correction| stats.corrections.add(correction.origin.cause));
    }

    /// Compares what it has derived with the server's hash. If that fails it derives it again, and calls for repair.
    fn verify(&mut self, stats: &mut ClientStats) {
        let Some((tick, hash, follows_snapshot)) =
            self.check.take_if(|check| Some(check.0) <= self.prediction.newest())
        else {
            return;
        };
        let applied = self.prediction.followed.0;
        let is_comparable = if follows_snapshot { applied == tick } else { applied < tick };
        if !is_comparable || Some(tick) <= self.prediction.confirmed_tick() {
            return;
        }
        if self.prediction.verify(tick, hash) {
            self.repair = None;
        } else if self.repair.replace(tick).is_none() {
            (self.is_outdated, stats.repairs) = (true, stats.repairs + 1);
        }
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

    fn packet(&mut self, now: f64) -> Option<InputPacket> {
        let newest = self.history.newest();
        let since_sent = now - self.uplink.last_sent_at();
        let is_stalled =
            self.heard.1 - self.uplink.reported_at > UPLINK_STALL || now - self.heard.1 > SILENCE;
        let has_news =
            newest > self.last_sent || (newest.is_none() && since_sent >= self.setting.tick_seconds());
        if since_sent < STALLED_INTERVAL && (is_stalled || !has_news) {
            return None;
        }
        self.last_sent = newest;
        let ack = (self.received.mask != 0).then_some((self.received.newest, self.received.mask));
        let mut packet = InputPacket {
            session: self.id,
            sequence: self.uplink.send(now),
            ack,
            repair: self.repair,
            ..Default::default()
        };
        if let Some(tick) = newest {
            // With no seat, the game on the server may still read them, and they measure the client's delay.
            let oldest = self.first_tick_in_time(now).max(self.delivered + 1).min(tick);
            packet.tick = tick;
            packet.inputs =
                (oldest..=tick).rev().take(MAX_RUN).map_while(|tick| self.history.get(tick)).collect();
            let driven = self.requests.seat_at(tick).and_then(Seat::drives);
            packet.hash = self.prediction.frame(tick).and_then(|frame| {
                // The server checks nothing while all of it sleeps, so this hash then covers all of it.
                let (own, is_at_rest) =
                    (frame.get(driven?)?, frame.entities().all(|entity| entity.state.is_asleep()));
                Some(if is_at_rest { frame.check(&self.prediction.followed.1) } else { own.state.hash() }
                    as u32)
            });
        }
        Some(packet)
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
            self.prediction.newest().map_or(self.heard.0.saturating_sub(stale), |_| self.prediction.oldest());
        self.relays.forget_before(oldest);
        self.requests.forget_before(oldest);
        self.levels.forget_before(oldest);
        let held = [self.prediction.present(), self.prediction.confirmed().map(|(_, frame)| frame)];
        let is_predicted = |id| held.iter().flatten().any(|frame| frame.get(id).is_some());
        self.sightings.forget_departures_before(self.heard.0.saturating_sub(stale), is_predicted);
    }

    #[cfg(feature = "tamper")]
    pub fn forge(&mut self, now: f64, tick: u64, inputs: Vec<Input>) -> Vec<u8> {
        InputPacket { session: self.id, sequence: self.uplink.send(now), tick, inputs, ..Default::default() }
            .encode()
    }
}
