//! Choosing which of the entities in view to tell a client of, and writing that.

use fullcircle_sim::{EntityId, Setting};

use super::{LEAVING, Watchlist};
use crate::server::audience::Viewpoint;
use crate::server::catalogue::Catalogue;
use crate::server::outbox::Outbox;
use crate::server::record::{Record, Told};
use crate::server::word::Sort;
use crate::timeline::Band;
use crate::wire::bits::Writer;
use crate::wire::coarse::Grain;
use crate::wire::sighting::RunWriter;
use crate::wire::update::{FRAGMENT_BYTES, start_sightings};

/// A moving vehicle counts for this many other things at the same distance.
const VEHICLE_PRIORITY: f32 = 8.0;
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
    record: usize,
    distance: f64,
}

impl Watchlist {
    /// Adds the most pressing updates, until the outbox holds about `wanted` bytes and never over `most`. Returns
    /// the bits spent on moving vehicles.
    pub fn fill(&mut self, outbox: &mut Outbox, [wanted, most]: [usize; 2], round: &Round) -> u64 {
        let (mut due, mut finished) = (Vec::new(), Vec::new());
        for index in 0..self.records.len() {
            if self.records[index].next_look <= round.tick {
                match self.look(index, round) {
                    Some(found) => due.extend(found),
                    None => finished.push(self.records[index].id),
                }
            }
        }
        let (mut waiting, mut vehicle_bits) = (&mut due[..], 0);
        while !waiting.is_empty() && outbox.size() < wanted {
            let count =
                self.choose(waiting, 8 * (wanted - outbox.size()).min(outbox.room_for_item()) * 9 / 10);
            let (run, rest) = waiting.split_at_mut(count);
            let Some(bits) = self.send(outbox, most, run, round) else { break };
            (waiting, vehicle_bits) = (rest, vehicle_bits + bits);
        }
        if !finished.is_empty() {
            let mut finished = finished.into_iter().peekable();
            self.records.retain(|record| finished.next_if_eq(&record.id).is_none());
            self.records.shrink_to(2 * self.records.len() + 64);
        }
        vehicle_bits
    }

    /// Whether a record is due, or `None` if it is needed no more.
    fn look(&mut self, index: usize, round: &Round) -> Option<Option<Due>> {
        let (id, tick) = (self.records[index].id, round.tick);
        let distance = self.records[index].slot.map(|slot| round.viewpoint.distance(round.catalogue, slot));
        if let Some(slot) =
            self.records[index].slot.filter(|_| distance > Some(round.viewpoint.range * LEAVING))
        {
            self.set_seen(slot, false);
            self.records[index] = Record::new(id, None, tick);
        }
        let record = &mut self.records[index];
        let (Some(entry), Some(distance)) = (record.slot.map(|slot| round.catalogue.at(slot)), distance)
        else {
            let due = Due { priority: f32::MAX, leader: id, record: index, distance: 0.0 };
            return (!record.has_delivered(FAREWELL))
                .then(|| record.owes(FAREWELL, tick, round.retry).then_some(due));
        };
        (record.band, record.is_projectile) = (Band::at(distance), entry.is_projectile);
        let word = &entry.word;
        if entry.is_asleep && record.has_delivered(word.tick) {
            return None;
        }
        let is_due = match word.sort {
            _ if round.predicted.binary_search(&id).is_ok() => false,
            Sort::Streaming => word.tick == tick,
            Sort::Still | Sort::Asleep => record.owes(word.tick, tick, round.retry),
        };
        let matters = !entry.is_asleep && (entry.is_vehicle || entry.is_projectile || entry.is_grouped);
        // A stream is due only once a beat, and must not fall behind for that.
        let weight = if matters { VEHICLE_PRIORITY } else { 1.0 }
            * if word.sort == Sort::Streaming { round.catalogue.beat as f32 } else { 1.0 };
        record.priority += f32::from(is_due) * weight / (distance as f32 + 30.0);
        Some(is_due.then_some(Due {
            priority: record.priority,
            leader: entry.leader,
            record: index,
            distance,
        }))
    }

    /// Puts those that should go in about so many bits first, in the order of their ids, and says how many they
    /// are. It never parts those that have one leader.
    fn choose(&self, due: &mut [Due], mut bits: usize) -> usize {
        let cost = |due: &Due| usize::from(self.records[due.record].bits);
        let mut count = due.len();
        if due.iter().map(cost).sum::<usize>() > bits {
            let order = |a: &Due, b: &Due| {
                b.priority.total_cmp(&a.priority).then((a.leader, a.record).cmp(&(b.leader, b.record)))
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
        due[..count].sort_unstable_by_key(|due| due.record);
        count
    }

    /// Writes as much of a run as fits. Returns the bits spent on moving vehicles, or `None` if nothing fitted.
    fn send(&mut self, outbox: &mut Outbox, most: usize, run: &[Due], round: &Round) -> Option<u64> {
        let (mut item, mut writer) = (Writer::with_room(16 * run.len()), RunWriter::default());
        let (limit, first, mut vehicle_bits) =
            (8 * outbox.room_within(most).min(FRAGMENT_BYTES), self.in_flight.len(), 0);
        start_sightings(&mut item);
        let (mut count, mut vehicles) = (0, 0);
        for due in run {
            let (before, record) = (item.bit_len(), &mut self.records[due.record]);
            let Some(told) = tell(record, due.distance, (&mut item, &mut writer), limit, round) else {
                item.truncate(before);
                break;
            };
            self.in_flight.extend(told.map(|told| (0, record.id, Some(told))));
            count += 1;
            if record
                .slot
                .map(|slot| round.catalogue.at(slot))
                .is_some_and(|entry| entry.is_vehicle && !entry.is_asleep)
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
        self.in_flight.range_mut(first..).for_each(|sent| sent.0 = packet);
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
    let beat_count = tick.wrapping_add(entry.leader.0) / catalogue.beat;
    if word.sort == Sort::Asleep {
        writer.exact(out, round.setting, entry.id, entry.kind, &word.state);
    } else {
        let (grain, baseline) = (record.grain(entry, distance), record.baseline(tick));
        // Signals change slowly, so the quickest updates carry them every other time.
        let is_brief = (record.band, grain) == (Band(0), Grain(1))
            && baseline.is_some()
            && (tick / catalogue.beat) % 2 == 1;
        writer.coarse(
            out,
            &catalogue.codec,
            (entry.id, entry.kind, &word.state),
            (grain, !is_brief),
            baseline,
        );
        seen = (!is_brief).then(|| (word.state.clone(), grain));
    }
    if out.bit_len() > limit {
        return None;
    }
    if word.sort == Sort::Streaming {
        let slower = (round.shedding + record.band.0).saturating_sub(Band::FARTHEST.0).min(2);
        let beats = record.band.beats() << slower;
        // On a beat of its own, so that the load is even. One that waited is next sent a little sooner.
        record.next_look = tick + (beats - beat_count % beats) * catalogue.beat
            - tick.wrapping_add(entry.leader.0) % catalogue.beat;
    } else if record.band > Band(0) {
        record.next_look = tick + catalogue.beat;
    }
    let matters = seen.is_some() || word.sort != Sort::Streaming;
    Some(Some(record.note_sent(tick, word.tick, seen, out.bit_len() - before)).filter(|_| matters))
}
