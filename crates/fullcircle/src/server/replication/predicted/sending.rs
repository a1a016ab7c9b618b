//! Writing the predicted tier: a snapshot if one is needed, the neighbours' inputs, and the set's checksum.

use fullcircle_sim::EntityId;

use super::input_relay::COPIES;
use super::set::{PredictedSet, closest};
use super::{Predicted, set_checksum};
use crate::server::replication::bandwidth::Budget;
use crate::server::replication::cache::Entry;
use crate::server::replication::packet_builder::PacketBuilder;
use crate::server::replication::{Recipient, TickContext};
use crate::wire::bits::Writer;
use crate::wire::server_packet::{FRAGMENT_BYTES, MAX_FRAGMENTS, RelayWriter, write_check, write_fragment};
use crate::wire::snapshot::Snapshot;
use crate::{Cause, Seat, ServerStats};

/// The share of the byte budget that snapshots take when there is more to send than it allows.
const SHARE: f64 = 0.55;
/// And the share of one second's budget that a single snapshot may take.
const LARGEST: f64 = 0.3;
/// And the most seconds that it may hold up a link for, at the present pace.
const LONGEST: f64 = 0.5;
/// But this many bytes are never too many for the pace, which can be far below what a quiet link would bear.
const BEARABLE: f64 = 3000.0;
/// A neighbour's inputs go in every tick if it would touch within so many seconds, closing at over so many m/s.
const IMMINENT: (f32, f32) = (0.5, 3.0);
/// A sharp change in its inputs goes at once if it would come within so many seconds and metres.
const RIVAL: (f32, f32) = (0.5, 10.0);

/// What became of a tick's snapshot.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Sent,
    /// The client has all that it needs.
    Needless,
    Postponed,
    /// It is waiting for room in the budget, so nothing less pressing should use any.
    Starved,
}

impl Predicted {
    /// Adds what the client needs to predict. While its link `is_stalled`, that is only a snapshot.
    pub fn fill(
        &mut self,
        packets: &mut PacketBuilder,
        (context, to): (&TickContext, &Recipient),
        is_stalled: bool,
        budget: &Budget,
        stats: &mut ServerStats,
    ) -> Outcome {
        let outcome =
            self.add_snapshot(packets, context, (to.seat, to.is_send_tick || is_stalled), budget, stats);
        if outcome == Outcome::Starved {
            self.resyncs.add_all(context.world.tick(), None);
        } else if !is_stalled {
            // Inputs are of no use later, so they need not wait for a snapshot to be made up for.
            let predicted = self.set.entries(context.cache);
            if self.add_inputs(packets, (context, to), &predicted, budget, stats) && to.is_send_tick {
                self.add_checksum(packets, (context, to), (&predicted, outcome), budget, stats);
            }
        }
        outcome
    }

    /// The neighbours' inputs cannot be sent in this tick.
    pub fn skip_inputs(&mut self, context: &TickContext) {
        if self.is_unverified(context) {
            self.resyncs.add_all(context.world.tick(), None);
        }
    }

    fn add_snapshot(
        &mut self,
        packets: &mut PacketBuilder,
        context: &TickContext,
        (own, is_send_tick): (Option<Seat>, bool),
        budget: &Budget,
        stats: &mut ServerStats,
    ) -> Outcome {
        let (world, setting, tick) = (context.world, context.world.setting(), context.world.tick());
        let has_news = self.said.0 != own || self.said.1 != self.set;
        let is_pressing = self.said.0 != own || self.corrector.is_needed();
        if !(is_pressing
            || has_news
            || !self.resyncs.is_empty()
            || self.changed_at > self.corrector.acknowledged_tick())
        {
            self.is_hurried = false;
            return Outcome::Needless;
        }
        if tick < self.paid_off || !(is_pressing || is_send_tick || self.is_hurried) {
            return Outcome::Postponed;
        }
        let PredictedSet { ids, is_partial } = self.set.clone();
        let given = || ids.iter().filter(|&&id| self.resyncs.has(id)).filter_map(|&id| world.get(id));
        // That an entity is new to the client is no news to it.
        let origin = |id: EntityId| {
            self.resyncs
                .best_origin(id)
                .filter(|origin| (origin.cause, origin.entity) != (Cause::UnknownEntity, id))
        };
        let origins = given().filter_map(|entity| Some((entity.id, origin(entity.id)?))).collect();
        let entities = given().cloned().collect();
        let (snapshot, mut neighbour_bits) = (Snapshot { tick, own, is_partial, ids, entities, origins }, 0);
        let bytes = snapshot.encode_counting(setting, self.corrector.baseline(), |id, bits| {
            let is_neighbour = own.is_none_or(|own| own.entity != id)
                && context.cache.get(id).is_some_and(|entry| entry.is_driven);
            neighbour_bits += bits * usize::from(is_neighbour);
        });
        let count = bytes.len().div_ceil(FRAGMENT_BYTES);
        let largest =
            (LARGEST * budget.most() as f64).min(BEARABLE.max(LONGEST * budget.per_second() as f64));
        if bytes.len() as f64 > largest || count > MAX_FRAGMENTS {
            (self.most_entities, self.is_hurried) = (snapshot.ids.len().div_ceil(2), true);
            return Outcome::Postponed;
        }
        if packets.size() + bytes.len() + 20 * count > budget.room() {
            return Outcome::Starved;
        }
        let push = |(index, chunk): (usize, &[u8])| {
            let mut item = Writer::with_room(chunk.len() + 8);
            write_fragment(&mut item, index, count, chunk);
            packets.push(&item)
        };
        let packets: Vec<u64> = bytes.chunks(FRAGMENT_BYTES).enumerate().map(push).collect();
        self.corrector.record(snapshot, packets[0]..packets[count - 1] + 1);
        if has_news {
            (self.said, self.changed_at) = ((own, self.set.clone()), Some(tick));
        }
        (self.most_entities, self.is_hurried) = (self.most_entities.saturating_add(1), false);
        self.paid_off = tick + setting.ticks_in(bytes.len() as f64 / (SHARE * budget.per_second() as f64));
        stats.snapshots += 1;
        stats.predicted_vehicle_bits += neighbour_bits as u64;
        Outcome::Sent
    }

    /// Says whether all that the client needs has fitted. What has not needs a resync.
    fn add_inputs(
        &mut self,
        packets: &mut PacketBuilder,
        (context, to): (&TickContext, &Recipient),
        predicted: &[&Entry],
        budget: &Budget,
        stats: &mut ServerStats,
    ) -> bool {
        let (cache, tick, is_send_tick) = (context.cache, context.world.tick(), to.is_send_tick);
        let Some(own) = predicted.iter().find(|entry| Some(entry.id) == to.aboard()) else { return true };
        let is_imminent = |other: &Entry| {
            other.id == own.id
                || (own.velocity.distance(other.velocity) > IMMINENT.1
                    && closest(own, other, IMMINENT.0) < 0.0)
                || cache.island(own, tick).contains(&other.id)
        };
        let is_pressing = |other: &Entry| {
            closest(own, other, RIVAL.0) < RIVAL.1 && context.input_relay.has_sharp_change(other.id, tick)
        };
        let share = budget.per_second() * cache.send_interval() as usize
            / context.world.setting().tick_rate() as usize
            / 2;
        let limit = 8 * packets.room_within(budget.room()).min(share).min(FRAGMENT_BYTES);
        let (mut item, mut is_whole) = (Writer::default(), true);
        let mut writer = None;
        for entry in predicted.iter().filter(|entry| {
            entry.is_driven
                && (entry.id != own.id
                    || context.inputs.is_crewed(own.id)
                    || to.seat.is_some_and(|seat| seat.index > 0))
        }) {
            let window = match () {
                () if is_send_tick => COPIES * cache.send_interval(),
                () if is_pressing(entry) => cache.send_interval().max(COPIES),
                () if is_imminent(entry) => COPIES,
                () => continue,
            };
            let writer = writer.get_or_insert_with(|| RelayWriter::start(&mut item));
            let before = (item.bit_len(), *writer);
            context.input_relay.write(
                (&mut item, writer),
                (entry.id, to.seat),
                tick,
                (window, self.resyncs.has(entry.id)),
            );
            if item.bit_len() > limit {
                item.truncate(before.0);
                (*writer, is_whole) = (before.1, false);
                is_send_tick.then(|| self.resyncs.add(entry.id, tick + window, None));
            }
        }
        if item.bit_len() > 8 {
            RelayWriter::end(&mut item);
            packets.push(&item);
            stats.predicted_vehicle_bits += item.bit_len() as u64;
        }
        is_whole
    }

    fn add_checksum(
        &self,
        packets: &mut PacketBuilder,
        (context, to): (&TickContext, &Recipient),
        (predicted, snapshot): (&[&Entry], Outcome),
        budget: &Budget,
        stats: &mut ServerStats,
    ) {
        if (snapshot == Outcome::Sent || (snapshot == Outcome::Needless && self.is_unverified(context)))
            && !predicted.is_empty()
        {
            let mut item = Writer::default();
            write_check(&mut item, set_checksum(predicted) as u16, snapshot == Outcome::Sent);
            if packets.size_with(&item) <= budget.room() {
                packets.push(&item);
                let has_neighbour =
                    predicted.iter().any(|entry| entry.is_driven && Some(entry.id) != to.aboard());
                stats.predicted_vehicle_bits += item.bit_len() as u64 * u64::from(has_neighbour);
            }
        }
    }
}
