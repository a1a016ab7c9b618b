//! One joined client: what it has said, and what it is told each tick.

use std::collections::VecDeque;
use std::time::Duration;

use fullcircle_sim::{EntityId, Input, World};

use super::budget::Budget;
use super::corrections::Corrections;
use super::inbox::{Claim, Inbox};
use super::outbox::Outbox;
use super::watchlist::{Viewpoint, Watchlist};
use super::{ServerConfig, ServerStats};
use crate::wire::bits::Writer;
use crate::wire::inputs::{ACK_BITS, InputPacket};
use crate::wire::sequence::{COUNTER_BITS, Received, SHORT_BITS, expand};
use crate::wire::snapshot::Snapshot;
use crate::wire::update::{Arrival, FRAGMENT_BYTES, Header, write_fragment};
use crate::wire::{Decoded, Malformed};

/// A missing input is repeated for this many seconds, and then the vehicle is stopped. Hashes may be
/// missing for as long before the client is taken to be wrong.
const PATIENCE: f64 = 0.25;
/// With no new acknowledgement for this many seconds, the link is taken to be queueing.
const STALL: f64 = 0.3;
/// Seconds between datagrams while it is. Anything more would be stale when it arrived.
const STALLED_INTERVAL: f64 = 0.06;

pub(super) struct Player {
    pub entity: Option<EntityId>,
    pub last_heard: Duration,
    session: u16,
    received: Received,
    received_count: u8,
    /// The first and the last packet since the last header, and when they came.
    arrivals: Vec<(u64, Duration)>,
    inbox: Inbox,
    corrections: Corrections,
    watchlist: Watchlist,
    viewpoint: Viewpoint,
    budget: Budget,
    last_sequence: u64,
    /// The tick of each of the latest datagrams.
    sent_ticks: VecDeque<u64>,
    /// The newest datagram that the client has, and the tick at which the server learnt that.
    newest_acknowledged: (u64, u64),
    round_trip_ticks: u64,
    /// The tick from which the client must know of its seat.
    seated_at: Option<u64>,
}

impl Player {
    pub fn new(session: u16, world: &World, config: &ServerConfig, now: Duration) -> Self {
        let tick = world.tick();
        Self {
            entity: None,
            last_heard: now,
            session,
            received: Received::after(tick),
            received_count: 0,
            arrivals: Vec::new(),
            inbox: Inbox::new(),
            corrections: Corrections::new(tick),
            watchlist: Watchlist::default(),
            viewpoint: Viewpoint { place: None, range: config.view_distance },
            budget: Budget::new(config.bytes_per_second, world.setting().tick_rate()),
            last_sequence: tick,
            sent_ticks: VecDeque::new(),
            newest_acknowledged: (tick, tick),
            round_trip_ticks: world.setting().ticks_in(0.3),
            seated_at: None,
        }
    }

    pub fn seat(&mut self, entity: Option<EntityId>, next_tick: u64) {
        (self.entity, self.seated_at) = (entity, Some(next_tick));
    }

    /// The game changed an entity between two ticks.
    pub fn note_edit(&mut self, entity: EntityId, next_tick: u64) {
        if self.entity == Some(entity) {
            self.corrections.mark_wrong(next_tick);
        }
    }

    pub fn receive(&mut self, bytes: &[u8], tick: u64, arrived: Duration) -> Decoded<()> {
        let packet = InputPacket::decode(bytes)?;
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

        let informed_by = self.corrections.acknowledged_tick().filter(|_| sequence == self.received.newest);
        let claim = packet.hash.map(|hash| Claim { hash, informed_by });
        self.inbox.insert(tick, expand(packet.tick, COUNTER_BITS, tick), &packet.inputs, claim);
        Ok(())
    }

    fn acknowledge(&mut self, received: Received, tick: u64) {
        let covered = received.newest.saturating_sub(ACK_BITS.into())..=received.newest;
        for packet in covered.filter(|&packet| received.contains(packet)) {
            self.corrections.acknowledge(packet);
            self.watchlist.acknowledge(packet);
        }
        if received.newest > self.newest_acknowledged.0 {
            self.newest_acknowledged = (received.newest, tick);
            let sent = self.sent_ticks.iter().nth_back((self.last_sequence - received.newest) as usize);
            self.round_trip_ticks = sent.map_or(self.round_trip_ticks, |sent| tick - sent);
        }
    }

    /// The input for the tick that the world is about to step.
    pub fn take_input(&mut self, world: &World, stats: &mut ServerStats) -> Option<(EntityId, Input)> {
        let (entity, tick) = (world.get(self.entity?)?, world.tick() + 1);
        stats.missed_inputs += u64::from(self.inbox.input(tick).is_none());
        let safe = world.setting().kind(entity.kind)?.safe_input();
        Some((entity.id, self.inbox.take(tick, world.setting().ticks_in(PATIENCE)).unwrap_or(safe)))
    }

    /// The datagrams for the tick that the world has just stepped, which was due at `due`.
    pub fn publish(
        &mut self,
        world: &World,
        changed: &[EntityId],
        due: Duration,
        stats: &mut ServerStats,
    ) -> Vec<Vec<u8>> {
        let (setting, tick) = (world.setting(), world.tick());
        if let Some(own) = self.entity.and_then(|id| world.get(id)) {
            self.viewpoint.place = Some(own.state.position());
            let patience = setting.ticks_in(PATIENCE);
            self.corrections.check(tick, self.inbox.claim(tick), || own.state.hash() as u32, patience);
        }
        self.watchlist.notice(world, changed, self.viewpoint);
        self.budget.next_tick();
        let is_stalled = tick - self.newest_acknowledged.1 > setting.ticks_in(STALL);
        let since_sent = self.sent_ticks.back().map_or(u64::MAX, |sent| tick - sent);
        if is_stalled && since_sent < setting.ticks_in(STALLED_INTERVAL) {
            return Vec::new();
        }

        let mut outbox = Outbox::new(self.header(tick, due));
        if outbox.size() > self.budget.room() {
            return Vec::new();
        }
        self.seated_at = self.seated_at.filter(|&since| Some(since) > self.corrections.acknowledged_tick());
        let is_wrong = self.entity.is_some() && self.corrections.is_needed();
        if (is_wrong || self.seated_at.is_some()) && self.budget.allowance() > 0 {
            stats.snapshots += u64::from(self.add_snapshot(&mut outbox, world));
        }
        if !is_stalled {
            let limit = self.budget.room().min(self.budget.allowance().max(0) as usize);
            let retry = self.round_trip_ticks + setting.ticks_in(0.1);
            self.watchlist
                .fill(&mut outbox, limit, (world, self.viewpoint), retry, |id| Some(id) == self.entity);
        }
        self.send(outbox, tick)
    }

    fn header(&mut self, tick: u64, due: Duration) -> Header {
        let early_ms = |arrived: Duration| ((due.as_secs_f64() - arrived.as_secs_f64()) * 1e3).round() as i32;
        let arrivals =
            self.arrivals.drain(..).map(|(sequence, at)| Arrival { sequence, early_ms: early_ms(at) });
        Header {
            session: self.session,
            sequence: self.last_sequence + 1,
            tick,
            arrivals: arrivals.collect(),
            received: self.received_count,
            inputs_ahead: self.inbox.ahead(tick),
            approved: self.corrections.is_approved(),
        }
    }

    fn add_snapshot(&mut self, outbox: &mut Outbox, world: &World) -> bool {
        let entities = self.entity.and_then(|id| world.get(id)).into_iter().cloned().collect();
        let snapshot = Snapshot { tick: world.tick(), own: self.entity, entities };
        let bytes = snapshot.encode(world.setting(), self.corrections.baseline());
        let count = bytes.len().div_ceil(FRAGMENT_BYTES);
        if outbox.size() + bytes.len() + 20 * count > self.budget.room() {
            return false;
        }
        let packets: Vec<u64> = (bytes.chunks(FRAGMENT_BYTES).enumerate())
            .map(|(index, chunk)| {
                let mut item = Writer::default();
                write_fragment(&mut item, index, count, chunk);
                outbox.push(&item)
            })
            .collect();
        self.corrections.record(snapshot, packets[0]..packets[count - 1] + 1);
        true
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
