//! Choosing which of the entities in view to send a client updates of, and writing those.

use fullcircle_sim::{EntityId, Setting};

use super::entity_update::{Coding, UpdateMode};
use super::priority::Priority;
use super::record::{Record, SentUpdate};
use super::{InFlight, Interpolated};
use crate::server::replication::cache::ReplicationCache;
use crate::server::replication::interest::{Interest, LEAVING, Viewpoint};
use crate::server::replication::packet_builder::PacketBuilder;
use crate::timeline::Band;
use crate::wire::bits::Writer;
use crate::wire::entity_update::{Encoding, RunWriter, Timing, USUAL};
use crate::wire::server_packet::{FRAGMENT_BYTES, start_entity_updates};

/// Nothing beyond this many metres could be met before it is looked at again.
const NEAR: f64 = 800.0;
/// Stands for the tick of an update that says that an entity has gone.
const REMOVAL: u64 = u64::MAX;
/// More than can fit in a datagram.
const MOST_A_RUN: usize = 400;

/// What one tick's choice depends on.
pub struct FillContext<'a> {
    pub setting: &'a Setting,
    pub cache: &'a ReplicationCache,
    pub viewpoint: Viewpoint<'a>,
    pub tick: u64,
    /// The ticks after which an update that must arrive is repeated.
    pub retry: u64,
    /// How many bands, from the farthest, are sent less often.
    pub shedding: u8,
    /// The entities that the client is known to predict, in order. They wait.
    pub predicted: &'a [EntityId],
}

#[derive(Clone, Copy)]
struct Due {
    priority: Priority,
    leader: EntityId,
    id: EntityId,
    record: usize,
    distance: f64,
}

impl Interpolated {
    /// Adds the most pressing updates, until the packets hold about `wanted` bytes and never over `most`. What is
    /// overdue may add `reserve` bytes even so. Returns the bits spent on moving vehicles.
    pub fn fill(
        &mut self,
        interest: &mut Interest,
        packets: &mut PacketBuilder,
        [wanted, reserve, most]: [usize; 3],
        context: &FillContext,
    ) -> u64 {
        let (mut due, mut finished) = (Vec::with_capacity(32), Vec::new());
        for index in self.records.due(context.tick) {
            match self.look(interest, index, context) {
                Some(found) => due.extend(found),
                None => finished.push(index),
            }
        }
        let overdue = due.iter().filter(|due| due.priority.is_overdue());
        let owed =
            overdue.map(|due| usize::from(self.records.all[due.record].bits)).sum::<usize>().div_ceil(8);
        let wanted = wanted.max(packets.size() + owed.min(reserve));
        let (mut waiting, mut vehicle_bits) = (&mut due[..], 0);
        while !waiting.is_empty() && packets.size() < wanted {
            let count =
                self.choose(waiting, 8 * (wanted - packets.size()).min(packets.room_for_item()) * 9 / 10);
            let Some(bits) = self.send(packets, most, &waiting[..count], context) else { break };
            (waiting, vehicle_bits) = (&mut waiting[count..], vehicle_bits + bits);
        }
        self.waiting = waiting.len();
        self.records.remove(&finished);
        vehicle_bits
    }

    /// Whether a record is due, or `None` if it is needed no more.
    fn look(&mut self, interest: &mut Interest, index: usize, context: &FillContext) -> Option<Option<Due>> {
        let (id, tick) = (self.records.all[index].id, context.tick);
        let distance =
            self.records.all[index].slot.map(|slot| context.viewpoint.distance(context.cache, slot));
        if let Some(slot) =
            self.records.all[index].slot.filter(|_| distance > Some(context.viewpoint.range * LEAVING))
        {
            interest.set_seen(slot, false);
            self.records.put(Record::new(id, None, tick));
        }
        let Some((entry, distance)) =
            self.records.all[index].slot.map(|slot| context.cache.at(slot)).zip(distance)
        else {
            let record = &self.records.all[index];
            let due = Due { priority: Priority::REMOVAL, leader: id, id, record: index, distance: 0.0 };
            return (!record.has_delivered(REMOVAL))
                .then(|| record.owes(REMOVAL, tick, context.retry).then_some(due));
        };
        let (band, record) = (interest.band(entry, distance), &mut self.records.all[index]);
        record.band = band;
        self.records.near[index] = record.slot.filter(|_| distance < NEAR || entry.is_projectile);
        let update = &entry.update;
        if entry.is_asleep && record.has_delivered(update.tick) {
            return None;
        }
        let is_due = match update.mode {
            _ if context.predicted.binary_search(&id).is_ok() => false,
            UpdateMode::Streaming => {
                record.lacks(update.tick) && tick - update.tick <= context.cache.send_interval()
            }
            UpdateMode::Still | UpdateMode::Asleep => record.owes(update.tick, tick, context.retry),
        };
        record.due_since = is_due.then(|| record.due_since.unwrap_or(tick));
        Some(record.due_since.map(|since| {
            let waited = (tick - since) as f64 * context.setting.tick_seconds();
            let priority = Priority::of(entry, distance, waited);
            Due { priority, leader: entry.leader, id, record: index, distance }
        }))
    }

    /// Puts those that should go in about so many bits first, in the order of their ids, and says how many they
    /// are. It never parts those that have one leader.
    fn choose(&self, due: &mut [Due], mut bits: usize) -> usize {
        let cost = |due: &Due| usize::from(self.records.all[due.record].bits);
        let mut count = due.len();
        if due.iter().map(cost).sum::<usize>() > bits {
            let order = |a: &Due, b: &Due| (b.priority, a.leader, a.id).cmp(&(a.priority, b.leader, b.id));
            let likely = due.len().min(MOST_A_RUN);
            due.select_nth_unstable_by(likely - 1, order);
            due[..likely].sort_unstable_by(order);
            count = 0;
            for group in due[..likely].chunk_by(|a, b| a.leader == b.leader) {
                match bits.checked_sub(group.iter().map(cost).sum()) {
                    None if count > 0 => break,
                    left => (bits, count) = (left.unwrap_or(0), count + group.len()),
                }
            }
        }
        due[..count].sort_unstable_by_key(|due| due.id);
        count
    }

    /// Writes as much of a run as fits. Returns the bits spent on moving vehicles, or `None` if nothing fitted.
    fn send(
        &mut self,
        packets: &mut PacketBuilder,
        most: usize,
        run: &[Due],
        context: &FillContext,
    ) -> Option<u64> {
        let (mut item, mut writer) =
            (Writer::with_room(16 * run.len()), RunWriter::new(context.cache.send_interval()));
        let (limit, first, mut vehicle_bits) =
            (8 * packets.room_within(most).min(FRAGMENT_BYTES), self.in_flight.len(), 0);
        start_entity_updates(&mut item);
        let (tag, mut count, mut vehicles) = (item.bit_len(), 0, 0);
        for due in run {
            let (before, record) = (item.bit_len(), &mut self.records.all[due.record]);
            let Some(sent_update) =
                write_update(record, due.distance, (&mut item, &mut writer), limit, context)
            else {
                item.truncate(before);
                break;
            };
            self.in_flight.extend(sent_update.map(|sent_update| InFlight {
                id: due.id,
                record: due.record,
                sent_update,
            }));
            self.records.next_look[due.record] = next_look(record, context);
            count += 1;
            if record
                .slot
                .map(|slot| context.cache.at(slot))
                .is_some_and(|entry| entry.is_driven && !entry.is_asleep)
            {
                (vehicles, vehicle_bits) = (vehicles + 1, vehicle_bits + item.bit_len() - before);
            }
        }
        if count == 0 {
            return None;
        }
        let entries = item.bit_len();
        RunWriter::end(&mut item);
        let packet = packets.push(&item);
        let posted = self.in_flight.len() - first;
        match self.packets.back_mut().filter(|(last, _)| *last == packet) {
            Some((_, count)) => *count += posted,
            None => self.packets.push_back((packet, posted)),
        }
        // With their share of the run's start and end.
        Some((vehicle_bits + (item.bit_len() - entries + tag) * vehicles / count) as u64)
    }
}

/// Writes one record's update, unless that would pass `limit` bits. Returns it if its arrival matters.
fn write_update(
    record: &mut Record,
    distance: f64,
    (out, writer): (&mut Writer, &mut RunWriter),
    limit: usize,
    context: &FillContext,
) -> Option<Option<SentUpdate>> {
    let (before, tick, cache) = (out.bit_len(), context.tick, context.cache);
    let Some(entry) = record.slot.map(|slot| cache.at(slot)) else {
        writer.gone(out, record.id);
        return (out.bit_len() <= limit)
            .then(|| Some(record.note_sent(tick, REMOVAL, None, out.bit_len() - before)));
    };
    let (update, mut seen, interval) = (&entry.update, None, cache.send_interval());
    // What stands until the next update is as true now as it was.
    let then = if update.mode == UpdateMode::Streaming { update.tick } else { tick };
    if update.mode == UpdateMode::Asleep {
        writer.exact(out, context.setting, entry.id, entry.kind, update.state());
    } else {
        let (quantisation, basis) = (record.quantisation(entry, distance), record.basis(update, then));
        // Signals change slowly, so the quickest updates carry them every other time.
        let is_brief =
            (record.band, quantisation) == (Band(0), USUAL) && basis.is_some() && (tick / interval) % 2 == 1;
        let (age, ago) = (basis.map_or(0, |basis| basis.age), tick - then);
        let is_regular = age > 0
            && age.is_multiple_of(interval)
            && then.wrapping_add(entry.leader.0).is_multiple_of(interval)
            && ago < interval;
        let led = Timing::Leader(entry.leader);
        let is_led = entry.id == entry.leader
            || writer.continues(Encoding::Coarse { quantisation, age, has_signals: !is_brief, timing: led });
        let timing = match () {
            () if is_regular && !entry.is_grouped => Timing::Own,
            () if is_regular && is_led => led,
            () => Timing::Ago(ago),
        };
        writer.coarse(out, entry.id, (quantisation, !is_brief), (age, timing));
        update.write(out, cache.codec(), entry.kind, Coding { quantisation, has_signals: !is_brief, basis });
        seen = (!is_brief).then_some(quantisation);
    }
    let matters = seen.is_some() || update.mode != UpdateMode::Streaming;
    (out.bit_len() <= limit)
        .then(|| Some(record.note_sent(then, update.tick, seen, out.bit_len() - before)).filter(|_| matters))
}

/// When a record that has just been sent is next worth a look.
fn next_look(record: &Record, context: &FillContext) -> u64 {
    let (tick, send_interval) = (context.tick, context.cache.send_interval());
    match record.slot.map(|slot| context.cache.at(slot)) {
        Some(entry) if entry.update.mode == UpdateMode::Streaming => {
            let slower = (context.shedding + record.band.0).saturating_sub(Band::FARTHEST.0).min(2);
            // On a send interval of its own, so that the load is even. One that waited is next sent a little sooner.
            let period = (record.band.send_intervals() << slower) * send_interval;
            let sent = entry.update.tick;
            sent + period - sent.wrapping_add(entry.leader.0) % period
        }
        // Only waking changes it, and that brings a look at once.
        Some(entry) if entry.is_asleep => tick + context.retry,
        Some(_) if record.band > Band(0) => tick + send_interval,
        _ => tick,
    }
}
