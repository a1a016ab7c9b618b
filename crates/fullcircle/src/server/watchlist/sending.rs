//! Choosing which of the entities in view to tell a client of, and writing that.

use fullcircle_sim::{EntityId, Setting};

use super::record::{Record, Told};
use super::{LEAVING, Posted, Watchlist};
use crate::server::audience::Viewpoint;
use crate::server::catalogue::Catalogue;
use crate::server::outbox::Outbox;
use crate::server::word::{Coding, Sort};
use crate::timeline::Band;
use crate::wire::bits::Writer;
use crate::wire::coarse::Quantisation;
use crate::wire::entity_update::RunWriter;
use crate::wire::server_packet::{FRAGMENT_BYTES, start_entity_updates};

/// A moving vehicle counts for this many other things at the same distance.
const VEHICLE_PRIORITY: f32 = 8.0;
/// Nothing beyond this many metres could be met before it is looked at again.
const NEAR: f64 = 800.0;
/// Stands for the word that an entity has gone.
const FAREWELL: u64 = u64::MAX;
/// More than can fit in a datagram.
const MOST_A_RUN: usize = 400;

/// What one tick's choice depends on.
pub(in crate::server) struct Round<'a> {
    pub setting: &'a Setting,
    pub catalogue: &'a Catalogue,
    pub viewpoint: Viewpoint<'a>,
    pub tick: u64,
    /// The ticks after which a word that must arrive is repeated.
    pub retry: u64,
    /// How many bands, from the farthest, are sent less often.
    pub shedding: u8,
    /// The entities that the client is known to predict, in order. They wait.
    pub predicted: &'a [EntityId],
}

#[derive(Clone, Copy)]
struct Due {
    priority: f32,
    leader: EntityId,
    id: EntityId,
    record: usize,
    distance: f64,
}

impl Watchlist {
    /// Adds the most pressing updates, until the outbox holds about `wanted` bytes and never over `most`. Returns
    /// the bits spent on moving vehicles.
    pub fn fill(&mut self, outbox: &mut Outbox, [wanted, most]: [usize; 2], round: &Round) -> u64 {
        let (mut due, mut finished) = (Vec::with_capacity(32), Vec::new());
        for index in self.records.due(round.tick) {
            match self.look(index, round) {
                Some(found) => due.extend(found),
                None => finished.push(index),
            }
        }
        let (mut waiting, mut vehicle_bits) = (&mut due[..], 0);
        while !waiting.is_empty() && outbox.size() < wanted {
            let count =
                self.choose(waiting, 8 * (wanted - outbox.size()).min(outbox.room_for_item()) * 9 / 10);
            let Some(bits) = self.send(outbox, most, &waiting[..count], round) else { break };
            (waiting, vehicle_bits) = (&mut waiting[count..], vehicle_bits + bits);
        }
        self.waiting = waiting.len();
        self.records.remove(&finished);
        vehicle_bits
    }

    /// Whether a record is due, or `None` if it is needed no more.
    fn look(&mut self, index: usize, round: &Round) -> Option<Option<Due>> {
        let (id, tick) = (self.records.all[index].id, round.tick);
        let distance =
            self.records.all[index].slot.map(|slot| round.viewpoint.distance(round.catalogue, slot));
        if let Some(slot) =
            self.records.all[index].slot.filter(|_| distance > Some(round.viewpoint.range * LEAVING))
        {
            self.set_seen(slot, false);
            self.records.put(Record::new(id, None, tick));
        }
        let Some((entry, distance)) =
            self.records.all[index].slot.map(|slot| round.catalogue.at(slot)).zip(distance)
        else {
            let record = &self.records.all[index];
            let due = Due { priority: f32::MAX, leader: id, id, record: index, distance: 0.0 };
            return (!record.has_delivered(FAREWELL))
                .then(|| record.owes(FAREWELL, tick, round.retry).then_some(due));
        };
        let (band, record) = (self.band(entry, distance), &mut self.records.all[index]);
        record.band = band;
        self.records.near[index] = record.slot.filter(|_| distance < NEAR || entry.is_projectile);
        let word = &entry.word;
        if entry.is_asleep && record.has_delivered(word.tick) {
            return None;
        }
        let is_due = match word.sort {
            _ if round.predicted.binary_search(&id).is_ok() => false,
            Sort::Streaming => word.tick == tick,
            Sort::Still | Sort::Asleep => record.owes(word.tick, tick, round.retry),
        };
        // A stream is due only once a beat, and must not fall behind for that.
        let weight = if entry.matters() && !entry.is_asleep { VEHICLE_PRIORITY } else { 1.0 }
            * if word.sort == Sort::Streaming { round.catalogue.beat as f32 } else { 1.0 };
        record.priority += f32::from(is_due) * weight / (distance as f32 + 30.0);
        Some(is_due.then_some(Due {
            priority: record.priority,
            leader: entry.leader,
            id,
            record: index,
            distance,
        }))
    }

    /// Puts those that should go in about so many bits first, in the order of their ids, and says how many they
    /// are. It never parts those that have one leader.
    fn choose(&self, due: &mut [Due], mut bits: usize) -> usize {
        let cost = |due: &Due| usize::from(self.records.all[due.record].bits);
        let mut count = due.len();
        if due.iter().map(cost).sum::<usize>() > bits {
            let order = |a: &Due, b: &Due| {
                b.priority.total_cmp(&a.priority).then((a.leader, a.id).cmp(&(b.leader, b.id)))
            };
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
    fn send(&mut self, outbox: &mut Outbox, most: usize, run: &[Due], round: &Round) -> Option<u64> {
        let (mut item, mut writer) = (Writer::with_room(16 * run.len()), RunWriter::default());
        let (limit, first, mut vehicle_bits) =
            (8 * outbox.room_within(most).min(FRAGMENT_BYTES), self.in_flight.len(), 0);
        start_entity_updates(&mut item);
        let (mut count, mut vehicles) = (0, 0);
        for due in run {
            let (before, record) = (item.bit_len(), &mut self.records.all[due.record]);
            let Some(told) = tell(record, due.distance, (&mut item, &mut writer), limit, round) else {
                item.truncate(before);
                break;
            };
            self.in_flight.extend(told.map(|told| Posted { id: due.id, record: due.record, told }));
            self.records.next_look[due.record] = next_look(record, round);
            count += 1;
            if record
                .slot
                .map(|slot| round.catalogue.at(slot))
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
        let packet = outbox.push(&item);
        let posted = self.in_flight.len() - first;
        match self.packets.back_mut().filter(|(last, _)| *last == packet) {
            Some((_, count)) => *count += posted,
            None => self.packets.push_back((packet, posted)),
        }
        // With their share of the run's start and end.
        Some((vehicle_bits + (item.bit_len() - entries + 3) * vehicles / count) as u64)
    }
}

/// Writes one record's word, unless that would pass `limit` bits. Returns it if its arrival matters.
fn tell(
    record: &mut Record,
    distance: f64,
    (out, writer): (&mut Writer, &mut RunWriter),
    limit: usize,
    round: &Round,
) -> Option<Option<Told>> {
    let (before, tick, catalogue) = (out.bit_len(), round.tick, round.catalogue);
    let Some(entry) = record.slot.map(|slot| catalogue.at(slot)) else {
        writer.gone(out, record.id);
        return (out.bit_len() <= limit)
            .then(|| Some(record.note_sent(tick, FAREWELL, None, out.bit_len() - before)));
    };
    let (word, mut seen) = (&entry.word, None);
    if word.sort == Sort::Asleep {
        writer.exact(out, round.setting, entry.id, entry.kind, word.state());
    } else {
        let (quantisation, basis) = (record.quantisation(entry, distance), record.basis(word, tick));
        // Signals change slowly, so the quickest updates carry them every other time.
        let is_brief = (record.band, quantisation) == (Band(0), Quantisation(1))
            && basis.is_some()
            && (tick / catalogue.beat) % 2 == 1;
        writer.coarse(out, entry.id, (quantisation, !is_brief), basis.map_or(0, |basis| basis.age));
        word.write(out, &catalogue.codec, entry.kind, Coding { quantisation, has_signals: !is_brief, basis });
        seen = (!is_brief).then_some(quantisation);
    }
    let matters = seen.is_some() || word.sort != Sort::Streaming;
    (out.bit_len() <= limit)
        .then(|| Some(record.note_sent(tick, word.tick, seen, out.bit_len() - before)).filter(|_| matters))
}

/// When a record that has just been sent is next worth a look.
fn next_look(record: &Record, round: &Round) -> u64 {
    let (tick, beat) = (round.tick, round.catalogue.beat);
    match record.slot.map(|slot| round.catalogue.at(slot)) {
        Some(entry) if entry.word.sort == Sort::Streaming => {
            let slower = (round.shedding + record.band.0).saturating_sub(Band::FARTHEST.0).min(2);
            // On a beat of its own, so that the load is even. One that waited is next sent a little sooner.
            let period = (record.band.send_intervals() << slower) * beat;
            tick + period - tick.wrapping_add(entry.leader.0) % period
        }
        // Only waking changes it, and that brings a look at once.
        Some(entry) if entry.is_asleep => tick + round.retry,
        Some(_) if record.band > Band(0) => tick + beat,
        _ => tick,
    }
}
