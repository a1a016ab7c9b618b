//! One joined client, and what it has said.

mod reviewing;
mod telling;
mod verdicts;

use std::collections::VecDeque;
use std::time::Duration;

use fullcircle_sim::{DVec3, EntityId, Input, World};
pub(super) use telling::Bulletin;
use verdicts::Verdicts;

use super::absence::Credentials;
use super::allowance::Allowance;
use super::budget::Budget;
use super::catalogue::Catalogue;
use super::download::Fetches;
use super::inbox::{Claim, Inbox};
use super::lag::Lag;
use super::messages::Mailbox;
use super::requests::Asked;
use super::snapshots::Snapshots;
use super::watchlist::Watchlist;
use super::{ServerConfig, ServerStats};
use crate::recording::PlayerTick;
use crate::wire::inputs::{ACK_BITS, InputPacket};
use crate::wire::sequence::{COUNTER_BITS, Received, SHORT_BITS, expand};
use crate::wire::{Decoded, Malformed};
use crate::{Cause, ClientId, Origin, Seat};

/// A missing input is repeated for this many seconds, and then the vehicle is stopped. Hashes may be
/// missing for as long before the client is taken to be wrong.
const PATIENCE: f64 = 0.25;
/// The most acknowledgements that wait for the next tick.
const MOST_ACKNOWLEDGED: usize = 256;

pub(super) struct Player {
    pub client: ClientId,
    pub seat: Option<Seat>,
    /// Where it is, or got out.
    pub place: Option<DVec3>,
    /// What was stepped last, unless its inputs have stopped coming.
    pub input: Option<Input>,
    pub asked: Asked,
    pub mailbox: Mailbox,
    pub lag: Lag,
    pub last_heard: Duration,
    pub credentials: Credentials,
    pub allowance: Allowance,
    pub fetches: Fetches,
    pub redefinitions: u16,
    /// What it is to be sent for the last tick, and what that has counted.
    pub datagrams: Vec<Vec<u8>>,
    pub stats: ServerStats,
    /// How the last tick went for it, and the bytes that have come from it since.
    pub account: PlayerTick,
    up_bytes: u64,
    pub name: String,
    verdicts: Verdicts,
    /// The last tick whose input was missing, until a hash is right or a correction is due.
    unaccounted_miss: Option<u64>,
    session: u16,
    received: Received,
    received_count: u8,
    /// The first and the last packet since the last header, and when they came.
    arrivals: Vec<(u64, Duration)>,
    inbox: Inbox,
    /// Its seat in the last step, if that has controls, and whether its input was missing.
    station: Option<(Seat, bool)>,
    snapshots: Snapshots,
    pub watchlist: Watchlist,
    range: f64,
    budget: Budget,
    last_sequence: u64,
    /// The tick of each of the latest datagrams.
    sent_ticks: VecDeque<u64>,
    acknowledged: Received,
    /// The datagrams that the watchlist has yet to hear of. That is left to the threads.
    newly_acknowledged: Vec<u64>,
    /// The tick at which a newer datagram was last acknowledged.
    acknowledged_at: u64,
    round_trip_ticks: u64,
    /// The last tick in which something moved that its hash does not vouch for.
    unvouched_at: u64,
}

impl Player {
    pub fn new(
        (client, session): (ClientId, u16),
        replay_budget: usize,
        world: &World,
        config: &ServerConfig,
        now: Duration,
    ) -> Self {
        let (tick, setting) = (world.tick(), world.setting());
        Self {
            client,
            seat: None,
            place: None,
            input: None,
            asked: Asked::default(),
            mailbox: Mailbox::default(),
            lag: Lag::default(),
            last_heard: now,
            credentials: Credentials::default(),
            allowance: Allowance::new(config),
            fetches: Fetches::new(config),
            redefinitions: 0,
            datagrams: Vec::new(),
            stats: ServerStats::default(),
            account: PlayerTick::new(client, None),
            up_bytes: 0,
            name: String::new(),
            verdicts: Verdicts::default(),
            unaccounted_miss: None,
            session,
            received: Received::after(tick),
            received_count: 0,
            arrivals: Vec::new(),
            inbox: Inbox::new(),
            station: None,
            snapshots: Snapshots::new(tick, replay_budget),
            watchlist: Watchlist::default(),
            // Finite, since what is hidden is infinitely far.
            range: config.view_distance.min(1e9),
            budget: Budget::new(
                config.bytes_per_second,
                setting.tick_rate(),
                tick as f64 * setting.tick_seconds(),
            ),
            last_sequence: tick,
            sent_ticks: VecDeque::new(),
            acknowledged: Received::after(tick),
            newly_acknowledged: Vec::new(),
            acknowledged_at: tick,
            round_trip_ticks: setting.ticks_in(0.3),
            unvouched_at: 0,
        }
    }

    pub fn aboard(&self) -> Option<EntityId> {
        self.seat.map(|seat| seat.entity)
    }

    /// The seat that it worked in the last step, and its inputs.
    pub fn manned(&self) -> Option<(Seat, &Inbox)> {
        self.station.map(|(seat, _)| (seat, &self.inbox))
    }

    /// It must have a whole snapshot, whatever that would say.
    pub fn restate(&mut self, next_tick: u64) {
        let origin = self.aboard().map(|own| Origin::new(Cause::ServerEdit, next_tick, own));
        self.snapshots.restate(next_tick, origin);
        origin.inspect(|&origin| self.verdicts.note(origin));
    }

    pub fn sit(&mut self, seat: Option<Seat>, next_tick: u64) {
        self.seat = seat;
        self.restate(next_tick);
    }

    /// The client will drop its snapshots, and every datagram that is on its way.
    pub fn redefine(&mut self, next_tick: u64, count: u16) {
        self.redefinitions = count;
        self.snapshots = Snapshots::new(next_tick - 1, self.snapshots.replay_budget);
        self.restate(next_tick);
        self.watchlist.start_again(next_tick);
    }

    pub fn receive(&mut self, bytes: &[u8], world: &World, arrived: Duration) -> Decoded<()> {
        let (packet, tick, setting) = (InputPacket::decode(bytes)?, world.tick(), world.setting());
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
        (self.last_heard, self.up_bytes) = (arrived, self.up_bytes + bytes.len() as u64);
        self.arrivals.truncate(1);
        self.arrivals.push((sequence, arrived));
        ack.inspect(|&(newest, mask)| self.acknowledge(Received { newest, mask }, world));
        if let Some(failed) = packet.repair.map(|failed| expand(failed, COUNTER_BITS, tick)) {
            self.stats.repairs += u64::from(self.snapshots.repair(failed, tick + 1, setting.tick_rate()));
        }

        let is_newest = sequence == self.received.newest;
        let informed_by = self.snapshots.corrections.acknowledged_tick().filter(|_| is_newest);
        let (claim, newest) =
            (packet.hash.map(|hash| Claim { hash, informed_by }), expand(packet.tick, COUNTER_BITS, tick));
        self.inbox.insert((tick, arrived), newest, &packet.inputs, claim);
        if let Some(sent) =
            ack.and_then(|ack| self.sent_tick(ack.0)).filter(|_| is_newest && !packet.inputs.is_empty())
        {
            let ahead = newest.saturating_sub(tick).min(setting.ticks_in(PATIENCE));
            self.lag.note_packet(tick, setting.tick_rate(), tick - sent, ahead as f64);
        }
        Ok(())
    }

    fn sent_tick(&self, datagram: u64) -> Option<u64> {
        self.sent_ticks.iter().nth_back((self.last_sequence - datagram) as usize).copied()
    }

    fn acknowledge(&mut self, received: Received, world: &World) {
        let (tick, seconds) = (world.tick(), world.setting().tick_seconds());
        if received.newest > self.acknowledged.newest {
            self.acknowledged_at = tick;
            self.round_trip_ticks =
                self.sent_tick(received.newest).map_or(self.round_trip_ticks, |sent| tick - sent);
            self.budget.note_round_trip(tick as f64 * seconds, self.round_trip_ticks as f64 * seconds);
        }
        for packet in received.newest.saturating_sub(ACK_BITS.into())..=received.newest {
            if self.acknowledged.is_new(packet) && received.contains(packet) {
                self.acknowledged.insert(packet);
                self.snapshots.acknowledge(packet);
                self.newly_acknowledged
                    .extend((self.newly_acknowledged.len() < MOST_ACKNOWLEDGED).then_some(packet));
            }
        }
    }

    /// The input for the tick that the world is about to step.
    pub fn take_input(
        &mut self,
        world: &World,
        catalogue: &Catalogue,
        stats: &mut ServerStats,
    ) -> Option<(Seat, Input)> {
        let tick = world.tick() + 1;
        self.input = self.inbox.take(tick, world.setting().ticks_in(PATIENCE));
        self.station = None;
        let seat = self.seat?;
        let kind = catalogue
            .get(seat.entity)
            .map(|entry| entry.kind)
            .or_else(|| Some(world.get(seat.entity)?.kind))?;
        let kind = world
            .setting()
            .kind(kind)
            .filter(|kind| kind.schema().stations().any(|index| index == seat.index))?;
        let is_missing = self.inbox.input(tick).is_none();
        stats.missed_inputs += u64::from(is_missing);
        self.station = Some((seat, is_missing));
        Some((seat, self.input.unwrap_or_else(|| kind.safe_input_at(seat.index))))
    }
}
