//! One joined client: what it has said, and what it is told each tick.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use fullcircle_sim::{DVec3, Entity, EntityId, Input, Kind, KindId, World};

use super::audience::{Audiences, Viewpoint};
use super::budget::Budget;
use super::impacts::Impacts;
use super::inbox::{Claim, Inbox};
use super::lag::Lag;
use super::messages::Mailbox;
use super::outbox::Outbox;
use super::requests::Asked;
use super::snapshots::{Outcome, Snapshots};
use super::watchlist::Watchlist;
use super::{ServerConfig, ServerStats};
use crate::wire::bits::Writer;
use crate::wire::inputs::{ACK_BITS, InputPacket};
use crate::wire::message::downlink_session;
use crate::wire::sequence::{COUNTER_BITS, Received, SHORT_BITS, expand};
use crate::wire::update::{Arrival, Header, write_relay};
use crate::wire::{Decoded, Malformed};
use crate::{ClientId, Seat};

/// A missing input is repeated for this many seconds, and then the vehicle is stopped. Hashes may be
/// missing for as long before the client is taken to be wrong.
const PATIENCE: f64 = 0.25;
/// With no new acknowledgement for this many seconds, the link is taken to be queueing.
const STALL: f64 = 0.3;
/// Seconds between datagrams while it is. Anything more would be stale when it arrived.
const STALLED_INTERVAL: f64 = 0.06;

pub(super) struct Player {
    pub seat: Option<Seat>,
    /// Where it is, or got out.
    pub place: Option<DVec3>,
    /// What was stepped last, unless its inputs have stopped coming.
    pub input: Option<Input>,
    pub asked: Asked,
    pub mailbox: Mailbox,
    pub lag: Lag,
    pub last_heard: Duration,
    pub chunks_sent: usize,
    pub redefinitions: u16,
    client: ClientId,
    session: u16,
    received: Received,
    received_count: u8,
    /// The first and the last packet since the last header, and when they came.
    arrivals: Vec<(u64, Duration)>,
    inbox: Inbox,
    snapshots: Snapshots,
    watchlist: Watchlist,
    range: f64,
    budget: Budget,
    last_sequence: u64,
    /// The tick of each of the latest datagrams.
    sent_ticks: VecDeque<u64>,
    /// The newest datagram that the client has, and the tick at which the server learnt that.
    newest_acknowledged: (u64, u64),
    round_trip_ticks: u64,
}

/// What every client may be told about the tick that the world has just stepped.
pub(super) struct Bulletin<'a> {
    pub world: &'a World,
    /// When the tick was due.
    pub due: Duration,
    /// The entities that moved, came or went.
    pub changed: &'a [EntityId],
    /// Each player's latest inputs, ready to send.
    pub relays: &'a BTreeMap<Seat, Writer>,
    pub audiences: &'a Audiences,
    /// The vehicles that were worked from a seat other than the driver's.
    pub crewed: &'a BTreeSet<EntityId>,
    /// The projectiles that are new.
    pub launched: &'a [&'a Entity],
    pub impacts: &'a Impacts,
}

impl Player {
    pub fn new(
        (client, session): (ClientId, u16),
        replay_budget: usize,
        world: &World,
        config: &ServerConfig,
        now: Duration,
    ) -> Self {
        let tick = world.tick();
        Self {
            seat: None,
            place: None,
            input: None,
            asked: Asked::default(),
            mailbox: Mailbox::default(),
            lag: Lag::default(),
            client,
            chunks_sent: 0,
            redefinitions: 0,
            last_heard: now,
            session,
            received: Received::after(tick),
            received_count: 0,
            arrivals: Vec::new(),
            inbox: Inbox::new(),
            snapshots: Snapshots::new(tick, replay_budget),
            watchlist: Watchlist::default(),
            // Finite, since what is hidden is infinitely far.
            range: config.view_distance.min(1e9),
            budget: Budget::new(config.bytes_per_second, world.setting().tick_rate()),
            last_sequence: tick,
            sent_ticks: VecDeque::new(),
            newest_acknowledged: (tick, tick),
            round_trip_ticks: world.setting().ticks_in(0.3),
        }
    }

    pub fn aboard(&self) -> Option<EntityId> {
        self.seat.map(|seat| seat.entity)
    }

    /// Its seat, if that has controls, and the entity there.
    fn station<'a>(&self, world: &'a World) -> Option<(Seat, &'a Entity, &'a Kind)> {
        let (seat, entity) = (self.seat?, world.get(self.aboard()?)?);
        let kind = world.setting().kind(entity.kind)?;
        kind.schema().stations().any(|index| index == seat.index).then_some((seat, entity, kind))
    }

    fn viewpoint<'a>(&self, audiences: &'a Audiences) -> Viewpoint<'a> {
        Viewpoint { place: self.place, range: self.range, client: self.client, own: self.aboard(), audiences }
    }

    pub fn restate_seat(&mut self) {
        self.snapshots.is_owed = true;
    }

    pub fn sit(&mut self, seat: Option<Seat>, next_tick: u64) {
        self.seat = seat;
        // What was approved was another seat's.
        self.snapshots.corrections.mark_wrong(next_tick);
    }

    /// The client will drop its snapshots, and every datagram that is on its way.
    pub fn redefine(&mut self, world: &World, kind: KindId, count: u16) {
        self.redefinitions = count;
        self.snapshots = Snapshots::new(world.tick(), self.snapshots.replay_budget);
        self.snapshots.is_owed = true;
        self.watchlist.start_again(|id| world.get(id).is_some_and(|entity| entity.kind == kind));
    }

    /// The game changed an entity between two ticks.
    pub fn note_edit(&mut self, entity: EntityId, next_tick: u64) {
        if self.snapshots.following.contains(entity) {
            self.snapshots.corrections.mark_wrong(next_tick);
        }
    }

    pub fn receive(&mut self, bytes: &[u8], world: &World, arrived: Duration) -> Decoded<()> {
        let (packet, tick) = (InputPacket::decode(bytes)?, world.tick());
        let ack = packet.ack.map(|(newest, mask)| (expand(newest, COUNTER_BITS, self.last_sequence), mask));
        if packet.session != self.session || ack.is_some_and(|(newest, _)| newest > self.last_sequence) {
            return Err(Malformed);
        }
        // Biased forwards: a long outage skips many numbers, and only a few can come late.
        let sequence = expand(packet.sequence, SHORT_BITS, self.received.newest + (1 << SHORT_BITS) / 4);
        if !self.received.is_new(sequence) {
            return Ok(());
        }
        self.received.insert(sequence);
        self.received_count = self.received_count.wrapping_add(1);
        self.last_heard = arrived;
        self.arrivals.truncate(1);
        self.arrivals.push((sequence, arrived));
        ack.inspect(|&(newest, mask)| self.acknowledge(Received { newest, mask }, tick));

        let informed_by =
            self.snapshots.corrections.acknowledged_tick().filter(|_| sequence == self.received.newest);
        let claim = packet.hash.map(|hash| Claim { hash, informed_by });
        let newest = expand(packet.tick, COUNTER_BITS, tick);
        self.inbox.insert(tick, newest, &packet.inputs, claim);
        if let Some(sent) =
            ack.and_then(|ack| self.sent_tick(ack.0)).filter(|_| sequence == self.received.newest)
            && !packet.inputs.is_empty()
        {
            let ahead = (newest.saturating_sub(tick)).min(world.setting().ticks_in(PATIENCE));
            self.lag.note_packet(tick, world.setting().tick_rate(), tick - sent, ahead as f64);
        }
        Ok(())
    }

    fn sent_tick(&self, datagram: u64) -> Option<u64> {
        self.sent_ticks.iter().nth_back((self.last_sequence - datagram) as usize).copied()
    }

    fn acknowledge(&mut self, received: Received, tick: u64) {
        let covered = received.newest.saturating_sub(ACK_BITS.into())..=received.newest;
        for packet in covered.filter(|&packet| received.contains(packet)) {
            self.snapshots.corrections.acknowledge(packet);
            self.watchlist.acknowledge(packet);
        }
        if received.newest > self.newest_acknowledged.0 {
            self.newest_acknowledged = (received.newest, tick);
            self.round_trip_ticks =
                self.sent_tick(received.newest).map_or(self.round_trip_ticks, |sent| tick - sent);
        }
    }

    /// The input for the tick that the world is about to step.
    pub fn take_input(&mut self, world: &World, stats: &mut ServerStats) -> Option<(Seat, Input)> {
        let tick = world.tick() + 1;
        self.input = self.inbox.take(tick, world.setting().ticks_in(PATIENCE));
        let (seat, _, kind) = self.station(world)?;
        stats.missed_inputs += u64::from(self.inbox.input(tick).is_none());
        Some((seat, self.input.unwrap_or_else(|| kind.safe_input_at(seat.index))))
    }

    /// Call once a tick, after the step. A sleeper whose input has not changed has nothing to pass on.
    pub fn relay(&mut self, world: &World) -> Option<(Seat, Writer)> {
        let (ahead, inputs) = self.inbox.relay(world.tick())?;
        let (seat, Entity { state, .. }, kind) = self.station(world)?;
        let inputs: Vec<Input> =
            inputs.into_iter().map(|input| kind.schema().relevant(seat.index, input)).collect();
        if state.is_asleep() && inputs.iter().all(|&input| input == kind.schema().input_at(state, seat.index))
        {
            return None;
        }
        let mut item = Writer::default();
        write_relay(&mut item, seat, ahead, &inputs);
        Some((seat, item))
    }

    /// This tick's datagrams, filled in the order of what matters most.
    pub fn publish(&mut self, bulletin: &Bulletin, stats: &mut ServerStats) -> Vec<Vec<u8>> {
        let (world, setting, tick) = (bulletin.world, bulletin.world.setting(), bulletin.world.tick());
        self.review(bulletin);
        let viewpoint = self.viewpoint(bulletin.audiences);
        let is_stalled = tick - self.newest_acknowledged.1 > setting.ticks_in(STALL);
        let since_sent = self.sent_ticks.back().map_or(u64::MAX, |sent| tick - sent);
        if is_stalled && since_sent < setting.ticks_in(STALLED_INTERVAL) {
            return Vec::new();
        }
        let mut outbox = Outbox::new(self.header(tick, bulletin.due));
        if outbox.size() > self.budget.room() {
            return Vec::new();
        }
        let outcome = self.snapshots.add(&mut outbox, world, self.seat, &self.budget, stats);
        if outcome == Outcome::Done && !is_stalled {
            // Inputs and impacts are of no use later, so they need not wait for a snapshot to be made up for.
            let per_tick = self.budget.per_second() / setting.tick_rate() as usize;
            let limit =
                |outbox: &Outbox, share: usize| self.budget.room().min(outbox.size() + per_tick / share);
            let relay_limit = limit(&outbox, 3);
            stats.predicted_vehicle_bits += self.add_relays(&mut outbox, relay_limit, bulletin);
            let impact_limit = limit(&outbox, 8);
            bulletin.impacts.fill(&mut outbox, impact_limit, tick, viewpoint);
            let limit = self.budget.room().min(self.budget.allowance());
            let retry = self.round_trip_ticks + setting.ticks_in(0.1);
            let is_predicted = |id| self.snapshots.covers(id);
            stats.watched_vehicle_bits +=
                self.watchlist.fill(&mut outbox, limit, (world, viewpoint), retry, is_predicted);
        }
        stats.state_bits += outbox.item_bits as u64;
        self.send(outbox, tick)
    }

    /// Checks the client's hash, and works out what it should now predict and watch.
    fn review(&mut self, &Bulletin { world, changed, audiences, crewed, launched, .. }: &Bulletin) {
        let (own, setting, tick) =
            (self.aboard().and_then(|id| world.get(id)), world.setting(), world.tick());
        self.place = own.map(|own| own.state.position()).or(self.place);
        // Whoever has to guess another's inputs to its own vehicle would seldom match.
        let is_alone =
            |(seat, ..): &(Seat, &Entity, &Kind)| seat.index == 0 && !crewed.contains(&seat.entity);
        let vouched = self
            .station(world)
            .filter(is_alone)
            .filter(|_| self.snapshots.predicts())
            .map(|station| station.1);
        self.snapshots.vouched = vouched.map(|own| own.id);
        match vouched {
            Some(own) => {
                let (claim, patience) = (self.inbox.claim(tick), setting.ticks_in(PATIENCE));
                self.snapshots.corrections.check(tick, claim, || own.state.hash() as u32, patience);
            }
            None => self.snapshots.corrections.skip(tick),
        }
        if own.is_some_and(|own| launched.iter().any(|new| self.snapshots.following.wants(setting, own, new)))
        {
            self.snapshots.hurry(tick);
        }
        let viewpoint = self.viewpoint(audiences);
        self.snapshots.choose(world, own, self.round_trip_ticks + self.inbox.ahead(tick), viewpoint);
        self.lag.note_following(tick, setting.tick_rate(), &self.snapshots.following.ids);
        self.watchlist.notice(world, changed, &self.snapshots.following.ids, viewpoint);
        self.budget.next_tick();
    }

    /// Returns the bits added. Each tick starts at another neighbour, so that a tight limit starves none.
    fn add_relays(&self, outbox: &mut Outbox, limit: usize, bulletin: &Bulletin) -> u64 {
        let crew = |&entity: &EntityId| {
            bulletin.relays.range(Seat::driver(entity)..=Seat { entity, index: u8::MAX })
        };
        let others =
            self.snapshots.following.ids.iter().flat_map(crew).filter(|relay| Some(*relay.0) != self.seat);
        let mut items: Vec<&Writer> = others.map(|(_, item)| item).collect();
        let first = (7 * bulletin.world.tick() as usize).checked_rem(items.len()).unwrap_or(0);
        items.rotate_left(first);
        let before = outbox.item_bits;
        for item in items {
            if outbox.size_with(item) <= limit {
                outbox.push(item);
            }
        }
        (outbox.item_bits - before) as u64
    }

    fn header(&mut self, tick: u64, due: Duration) -> Header {
        let early_ms = |arrived: Duration| ((due.as_secs_f64() - arrived.as_secs_f64()) * 1e3).round() as i32;
        let arrivals =
            self.arrivals.drain(..).map(|(sequence, at)| Arrival { sequence, early_ms: early_ms(at) });
        Header {
            session: downlink_session(self.session, self.redefinitions),
            sequence: self.last_sequence + 1,
            tick,
            arrivals: arrivals.collect(),
            received: self.received_count,
            inputs_ahead: self.inbox.ahead(tick),
            approved_ago: self.snapshots.corrections.approved().map(|approved| tick - approved),
        }
    }

    fn send(&mut self, outbox: Outbox, tick: u64) -> Vec<Vec<u8>> {
        self.budget.spend(outbox.size());
        let datagrams = outbox.finish();
        self.last_sequence += datagrams.len() as u64;
        self.sent_ticks.extend(datagrams.iter().map(|_| tick));
        self.sent_ticks.drain(..self.sent_ticks.len().saturating_sub(256));
        datagrams
    }
}
