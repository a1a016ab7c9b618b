//! One client's share of the world. A tick reads what is shared and writes only this, so any thread can do it.

use std::collections::BTreeSet;
use std::time::Duration;

use fullcircle_sim::{DVec3, Entity, EntityId, World};

use super::bandwidth::Budget;
use super::cache::ReplicationCache;
use super::channel::Channel;
use super::interest::{Audiences, Interest, Viewpoint};
use super::interpolated::{FillContext, Interpolated};
use super::packet_builder::PacketBuilder;
use super::predicted::{Outcome, Predicted};
use super::{Recipient, TickContext, impacts};
use crate::correction::ClientChecksum;
use crate::recording::{PlayerTick, Traffic};
use crate::server::connections::{SessionIds, Transmits};
use crate::server::inputs::{InputBuffer, PATIENCE};
use crate::server::lag_compensation::Latency;
use crate::timeline::{Band, SEND_INTERVAL};
use crate::wire::Decoded;
use crate::wire::inputs::InputPacket;
use crate::wire::message::ToClient;
use crate::wire::sequence::{COUNTER_BITS, Received, expand};
use crate::{Cause, ClientId, Origin, Packet, Seat, ServerConfig, ServerStats};

/// With no new acknowledgement for this many seconds, the link is taken to be blocked.
const STALL: f64 = 0.3;
/// Seconds between datagrams while it is. Anything more would be stale when it arrived.
const STALLED_INTERVAL: f64 = 0.06;
/// The most acknowledgements that wait for the next tick.
const MOST_ACKNOWLEDGED: usize = 256;

pub struct ClientReplication {
    client: ClientId,
    seat: Option<Seat>,
    /// Where it is, or got out.
    place: Option<DVec3>,
    view_distance: f64,
    channel: Channel,
    budget: Budget,
    latency: Latency,
    /// The tick in which its last datagram came.
    heard_at: u64,
    interest: Interest,
    predicted: Predicted,
    interpolated: Interpolated,
    /// The last ticks in which it could be sent impacts, the newest first.
    impacts_sent: [u64; impacts::COPIES],
    /// Entities that have changed kind while hidden from it. It may still hold one as its old kind.
    untold_kinds: BTreeSet<EntityId>,
    /// The datagrams that `interpolated` has yet to hear of. That is left to the threads.
    newly_acknowledged: Vec<u64>,
    /// What it is to be sent for the last tick, and what that has counted.
    messages: Vec<Packet>,
    datagrams: Vec<Vec<u8>>,
    stats: ServerStats,
    /// How the last tick went for it, and the bytes that have come from it since.
    report: PlayerTick,
    up_bytes: u64,
}

impl ClientReplication {
    pub fn new(
        client: ClientId,
        (session, redefinitions): (SessionIds, u16),
        replay_budget: usize,
        world: &World,
        config: &ServerConfig,
    ) -> Self {
        let (tick, setting) = (world.tick(), world.setting());
        Self {
            client,
            seat: None,
            place: None,
            // Finite, since what is hidden is infinitely far.
            view_distance: config.view_distance.min(1e9),
            channel: Channel::new(session, redefinitions, tick, setting.ticks_in(0.3)),
            budget: Budget::new(
                config.bytes_per_second,
                setting.tick_rate(),
                tick as f64 * setting.tick_seconds(),
            ),
            latency: Latency::default(),
            heard_at: tick,
            interest: Interest::default(),
            predicted: Predicted::new(tick, replay_budget),
            interpolated: Interpolated::default(),
            impacts_sent: [tick; impacts::COPIES],
            untold_kinds: BTreeSet::new(),
            newly_acknowledged: Vec::new(),
            messages: Vec::new(),
            datagrams: Vec::new(),
            stats: ServerStats::default(),
            report: PlayerTick::new(client, None),
            up_bytes: 0,
        }
    }

    pub fn place(&self) -> Option<DVec3> {
        self.place
    }

    pub fn set_place(&mut self, place: Option<DVec3>) {
        self.place = place;
    }

    pub fn set_input_delay(&mut self, ticks: u64) {
        self.latency.set_input_delay(ticks);
    }

    pub fn latency(&self) -> &Latency {
        &self.latency
    }

    pub fn report(&self) -> PlayerTick {
        self.report
    }

    /// Where it is, if it predicts that.
    pub fn predicted_place(&self) -> Option<DVec3> {
        self.place.filter(|_| self.aboard().is_some_and(|own| self.predicts(own)))
    }

    /// The ticks between the updates of an entity that the client interpolates.
    pub fn update_ticks(&self, cache: &ReplicationCache, entity: &Entity) -> f64 {
        let distance = self.place.map_or(0.0, |place| place.distance(entity.state.position()));
        let band = cache.get(entity.id).map_or(Band(0), |entry| self.interest.band(entry, distance));
        (cache.send_interval() * band.send_intervals()) as f64
    }

    pub fn set_seat(&mut self, seat: Option<Seat>, next_tick: u64) {
        self.seat = seat;
        self.resync_all(next_tick);
    }

    /// It must have a whole snapshot, whatever that would say.
    pub fn resync_all(&mut self, next_tick: u64) {
        let origin = self.aboard().map(|own| Origin::new(Cause::ServerEdit, next_tick, own));
        self.predicted.resync_all(next_tick, origin);
    }

    /// The client will drop its snapshots, and every datagram that is on its way. Returns the count to send it.
    pub fn redefine(&mut self, next_tick: u64) -> u16 {
        self.predicted.start_again(next_tick - 1);
        self.resync_all(next_tick);
        self.interpolated.start_again(next_tick);
        self.channel.count_redefinition()
    }

    pub fn predicts(&self, id: EntityId) -> bool {
        self.predicted.ids().contains(&id)
    }

    pub fn note_new_kind(&mut self, id: EntityId) {
        self.untold_kinds.insert(id);
    }

    /// Tells it of each change of kind whose entity is not hidden from it.
    pub fn announce_kinds(&mut self, world: &World, audiences: &Audiences, transmits: &mut Transmits) {
        let viewpoint = self.viewpoint(audiences);
        let due = self.untold_kinds.extract_if(.., |&id| viewpoint.may_see(id) || world.get(id).is_none());
        for entity in due.filter_map(|id| world.get(id)).collect::<Vec<_>>() {
            let count = self.redefine(world.tick() + 1);
            transmits
                .send(self.client, &ToClient::ChangeKind { entity: entity.id, kind: entity.kind, count });
        }
    }

    /// Takes one of the client's datagrams, and puts its inputs in `buffer`. Says whether it had not come before.
    pub fn receive(
        &mut self,
        bytes: &[u8],
        world: &World,
        arrived: Duration,
        buffer: &mut InputBuffer,
    ) -> Decoded<bool> {
        let (packet, tick, setting) = (InputPacket::decode(bytes)?, world.tick(), world.setting());
        let Some(receipt) = self.channel.receive(&packet, arrived)? else { return Ok(false) };
        self.up_bytes += bytes.len() as u64;
        receipt.ack.inspect(|&ack| self.acknowledge(ack, world));
        self.heard_at = tick;
        if let Some(failed) = packet.repair.map(|failed| expand(failed, COUNTER_BITS, tick)) {
            self.stats.repairs += u64::from(self.predicted.repair(failed, tick + 1, setting.tick_rate()));
        }
        let informed_by = self.predicted.acknowledged_tick().filter(|_| receipt.is_newest);
        let checksum = packet.hash.map(|hash| ClientChecksum { hash, informed_by });
        let newest = expand(packet.tick, COUNTER_BITS, tick);
        buffer.insert((tick, arrived), newest, &packet.inputs, checksum);
        let sent = receipt.ack.and_then(|ack| self.channel.sent_at(ack.newest));
        if let Some(sent) = sent.filter(|_| receipt.is_newest && !packet.inputs.is_empty()) {
            let ahead = newest.saturating_sub(tick).min(setting.ticks_in(PATIENCE));
            self.latency.note_packet(tick, setting.tick_rate(), tick - sent, ahead as f64);
        }
        Ok(true)
    }

    fn acknowledge(&mut self, ack: Received, world: &World) {
        let (tick, seconds) = (world.tick(), world.setting().tick_seconds());
        let is_timed = self.channel.acknowledge(ack, tick, |datagram, bytes| {
            self.budget.note_delivered(bytes);
            self.predicted.acknowledge(datagram);
            self.newly_acknowledged
                .extend((self.newly_acknowledged.len() < MOST_ACKNOWLEDGED).then_some(datagram));
        });
        if is_timed {
            // A client answers only in its next frame, and a slow frame rate is no queue.
            let (most, held) = (self.channel.round_trip_ticks(), (tick - self.heard_at).saturating_sub(1));
            let least = most.saturating_sub(held.min(world.setting().ticks_in(SEND_INTERVAL)));
            self.budget
                .note_round_trip(tick as f64 * seconds, [least, most].map(|ticks| ticks as f64 * seconds));
        }
    }

    /// Works out what the client now has in view and predicts, and whether its prediction was right.
    pub fn validate(&mut self, context: &TickContext) {
        let Some(to) = self.recipient(context) else { return };
        let (tick, setting) = (context.world.tick(), context.world.setting());
        self.report = PlayerTick {
            margin_ms: to.inputs.buffer.margin_ms(tick, context.due),
            traffic: Traffic { up_bytes: std::mem::take(&mut self.up_bytes), ..Traffic::default() },
            ..PlayerTick::new(self.client, self.seat)
        };
        self.place = to.own.map(|own| own.position).or(self.place);
        self.newly_acknowledged.drain(..).for_each(|datagram| self.interpolated.acknowledge(datagram));
        let (viewpoint, stagger) = (self.viewpoint(context.audiences), self.channel.session().into());
        self.interpolated.update(&mut self.interest, context.cache, viewpoint, (tick, stagger));
        self.predicted.choose(context, &to, &self.interest, &self.interpolated);
        self.predicted.validate(context, &to, &mut self.report);
        self.report.miss.inspect(|miss| self.stats.corrections.add(miss.origin.cause));
        self.latency.note_predicted(tick, setting.tick_rate(), self.predicted.ids());
    }

    /// Fills this tick's datagrams, in the order of what matters most.
    pub fn replicate(&mut self, context: &TickContext) {
        let Some(to) = self.recipient(context) else { return };
        let (tick, setting) = (context.world.tick(), context.world.setting());
        self.messages = self.predicted.scheduled_messages(context);
        self.budget.next_tick();
        let is_stalled = tick - self.channel.acknowledged_at() > setting.ticks_in(STALL);
        let packets = self.start_packets(context, &to, is_stalled);
        if is_stalled || packets.is_none() {
            self.predicted.skip_inputs(context);
        }
        let Some(mut packets) = packets else { return };
        let outcome =
            self.predicted.fill(&mut packets, (context, &to), is_stalled, &self.budget, &mut self.stats);
        let predicted_bits = packets.item_bits() as u64;
        // The transport's headers outweigh most datagrams, so what can wait for the send tick does.
        let is_due = to.is_send_tick || self.is_eager(context, &to);
        if !(is_due || is_stalled || predicted_bits > 0) {
            return;
        }
        // On a short link, whatever happened to be due first would take the room of the rest.
        if outcome != Outcome::Starved && !is_stalled && (is_due || !self.interpolated.is_short_of_room()) {
            self.add_impacts_and_updates(&mut packets, context, to.is_send_tick);
        }
        let (traffic, bits) = (&mut self.report.traffic, packets.item_bits() as u64);
        (traffic.predicted_bits, traffic.watched_bits) = (predicted_bits, bits - predicted_bits);
        (traffic.down_bytes, self.report.has_snapshot) = (packets.size() as u64, outcome == Outcome::Sent);
        self.stats.state_bits += bits;
        self.budget.spend(packets.size());
        self.datagrams = packets.finish();
        self.channel.note_sent(tick, &self.datagrams);
    }

    /// The last tick's packets. What it has counted since the last call is added to `stats`.
    pub fn take_packets(&mut self, stats: &mut ServerStats) -> impl Iterator<Item = Packet> {
        stats.absorb(&mut self.stats);
        self.messages.drain(..).chain(self.datagrams.drain(..).map(Packet::Datagram))
    }

    /// Whether it should not wait: it has yet to set its clock by the headers, or something has been fired in its view.
    fn is_eager(&self, context: &TickContext, to: &Recipient) -> bool {
        let is_seen = |id| context.cache.slot(id).is_some_and(|slot| self.interest.sees(slot));
        (to.inputs.last().is_none() && self.channel.has_arrivals())
            || context.launched.iter().any(|new| is_seen(new.id))
    }

    /// `None` if nothing is to be sent in this tick, or nothing can be.
    fn start_packets(
        &mut self,
        context: &TickContext,
        to: &Recipient,
        is_stalled: bool,
    ) -> Option<PacketBuilder> {
        let (tick, interval) = (context.world.tick(), context.world.setting().ticks_in(STALLED_INTERVAL));
        if is_stalled && self.channel.last_sent_at().is_some_and(|sent| tick - sent < interval) {
            return None;
        }
        let header =
            self.channel.header((tick, context.due), to.inputs.buffer.ahead(tick), self.predicted.approved());
        Some(PacketBuilder::new(header)).filter(|packets| packets.size() <= self.budget.room())
    }

    fn add_impacts_and_updates(
        &mut self,
        packets: &mut PacketBuilder,
        context: &TickContext,
        is_send_tick: bool,
    ) {
        let (setting, tick, room) = (context.world.setting(), context.world.tick(), self.budget.room());
        let (viewpoint, per_tick) =
            (self.viewpoint(context.audiences), self.budget.most() / setting.tick_rate() as usize);
        let limit = room.min(packets.size() + per_tick * context.cache.send_interval() as usize / 8);
        context.impacts.fill(packets, limit, (tick, self.impacts_sent[impacts::COPIES - 1]), viewpoint);
        self.impacts_sent.rotate_right(1);
        self.impacts_sent[0] = tick;
        let fill = FillContext {
            setting,
            cache: context.cache,
            viewpoint,
            tick,
            retry: self.channel.round_trip_ticks() + setting.ticks_in(0.1),
            shedding: context.shedding,
            predicted: self.predicted.covered(),
        };
        let reserve = if is_send_tick { self.budget.reserve() } else { 0 };
        let limits = [room.min(self.budget.allowance()), reserve, room];
        self.stats.watched_vehicle_bits += self.interpolated.fill(&mut self.interest, packets, limits, &fill);
    }

    fn recipient<'a>(&self, context: &TickContext<'a>) -> Option<Recipient<'a>> {
        let phase = context.world.tick().wrapping_add(self.channel.session().into());
        Some(Recipient {
            seat: self.seat,
            own: self.aboard().and_then(|id| context.cache.get(id)),
            inputs: context.inputs.player(self.client)?,
            is_send_tick: phase.is_multiple_of(context.cache.send_interval()),
            round_trip_ticks: self.channel.round_trip_ticks(),
        })
    }

    fn viewpoint<'a>(&self, audiences: &'a Audiences) -> Viewpoint<'a> {
        Viewpoint {
            place: self.place,
            range: self.view_distance,
            client: self.client,
            own: self.aboard(),
            audiences,
        }
    }

    fn aboard(&self) -> Option<EntityId> {
        self.seat.map(|seat| seat.entity)
    }
}
