//! The entities that one client interpolates, which the manual calls the watched and silent tiers.
//!
//! Only what moves, or has yet to be delivered, has a record here. A sleeper that the client has is one bit of its
//! [`Interest`].

mod entity_update;
mod priority;
mod record;
mod records;
mod sending;

use std::collections::VecDeque;

pub use entity_update::{EntityUpdate, UpdateMode};
use fullcircle_sim::EntityId;
use record::{Record, SentUpdate};
use records::Records;
pub use sending::FillContext;

use super::cache::{Entry, ReplicationCache};
use super::interest::{Interest, Viewpoint};

/// What has been sent is given up after this many send intervals, or once a datagram so many later has been acknowledged.
const MEMORY_INTERVALS: u64 = 60;
const REORDERING: u64 = 8;
/// A datagram is probably lost once one so many later has been acknowledged.
const OVERTAKEN: u64 = 2;

/// An update on its way.
struct InFlight {
    id: EntityId,
    record: usize,
    sent_update: SentUpdate,
}

#[derive(Default)]
pub struct Interpolated {
    records: Records,
    /// The records that were due for the last datagram and did not fit.
    waiting: usize,
    in_flight: VecDeque<InFlight>,
    /// Each datagram that has updates in flight, and how many.
    packets: VecDeque<(u64, usize)>,
    /// The newest datagram that has been made up for, if it was lost.
    replaced_through: u64,
}

impl Interpolated {
    /// All that is awake and could be met in the next few seconds, and some more.
    pub fn candidates<'a>(&'a self, cache: &'a ReplicationCache) -> impl Iterator<Item = &'a Entry> {
        let near = self.records.near.iter().flatten();
        near.map(|&slot| cache.at(slot)).filter(|entry| !entry.is_asleep)
    }

    /// Whether the last datagram had no room for all that was due.
    pub fn is_short_of_room(&self) -> bool {
        self.waiting > 0
    }

    /// Call each tick. It brings `interest` up to date, and the records with it.
    pub fn update(
        &mut self,
        interest: &mut Interest,
        cache: &ReplicationCache,
        viewpoint: Viewpoint,
        (tick, stagger): (u64, u64),
    ) {
        interest.update(cache, viewpoint, (tick, stagger), self.waiting, |slot, was_seen, is_seen| {
            self.take_up(cache.at(slot).id, slot, [was_seen, is_seen], tick)
        });
        while self
            .in_flight
            .front()
            .is_some_and(|sent| sent.sent_update.tick + MEMORY_INTERVALS * cache.send_interval() < tick)
        {
            self.drop_oldest_packet();
        }
    }

    /// Gives an entity a record to suit whether it is now seen.
    fn take_up(&mut self, id: EntityId, slot: u32, [was_seen, is_seen]: [bool; 2], tick: u64) {
        let has_changed = was_seen != is_seen;
        match self.records.find(id).filter(|_| !has_changed) {
            Some(index) => {
                (self.records.next_look[index], self.records.near[index]) = (0, is_seen.then_some(slot))
            }
            None if has_changed || is_seen => {
                self.records.put(Record::new(id, is_seen.then_some(slot), tick))
            }
            None => {}
        }
    }

    /// Forgets what the client has been told of all that has a record, since it will drop what is on its way.
    pub fn start_again(&mut self, tick: u64) {
        self.in_flight.clear();
        self.packets.clear();
        self.records.next_look.fill(0);
        self.records.all.iter_mut().for_each(|record| *record = Record::new(record.id, record.slot, tick));
    }

    pub fn acknowledge(&mut self, packet: u64) {
        let mut start = 0;
        for &(number, count) in self.packets.iter().take_while(|(number, _)| *number <= packet) {
            let is_lost = number > self.replaced_through && number + OVERTAKEN <= packet;
            for sent in self.in_flight.range(start..start + count).take_while(|_| number == packet || is_lost)
            {
                let Some(index) = self.records.locate(sent.id, sent.record) else { continue };
                if number == packet {
                    self.records.all[index].acknowledge(sent.sent_update);
                } else if self.records.all[index].is_last(&sent.sent_update) {
                    // Something distant would otherwise wait for a whole period more.
                    self.records.next_look[index] = 0;
                }
            }
            start += count;
        }
        self.replaced_through = self.replaced_through.max(packet.saturating_sub(OVERTAKEN));
        while self
            .packets
            .front()
            .is_some_and(|&(number, _)| number == packet || number + REORDERING < packet)
        {
            self.drop_oldest_packet();
        }
    }

    fn drop_oldest_packet(&mut self) {
        self.in_flight.drain(..self.packets.pop_front().map_or(self.in_flight.len(), |(_, count)| count));
        if self.in_flight.capacity() > 4 * self.in_flight.len() + 256 {
            self.in_flight.shrink_to(2 * self.in_flight.len());
        }
    }
}
