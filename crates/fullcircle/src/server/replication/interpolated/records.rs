//! One client's records, laid out so that a tick reads little of those that are not due.

use std::collections::BTreeMap;

use fullcircle_sim::EntityId;

use super::record::Record;

/// The three lists run side by side, in no order.
#[derive(Default)]
pub struct Records {
    pub all: Vec<Record>,
    /// Each needs no look before this tick.
    pub next_look: Vec<u64>,
    /// The slot of each that could be met in the next few seconds.
    pub near: Vec<Option<u32>>,
    by_id: BTreeMap<EntityId, usize>,
}

impl Records {
    pub fn find(&self, id: EntityId) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    /// The indices of those that need a look, in order.
    pub fn due(&self, tick: u64) -> Vec<usize> {
        let mut due = Vec::with_capacity(32);
        for (chunk, ticks) in self.next_look.chunks(64).enumerate() {
            let mut mask =
                ticks.iter().enumerate().fold(0, |mask, (bit, &next)| mask | u64::from(next <= tick) << bit);
            while mask != 0 {
                due.push(64 * chunk + mask.trailing_zeros() as usize);
                mask &= mask - 1;
            }
        }
        // They have left the cache since their last turn. Read together, they cost one wait and not one each.
        std::hint::black_box(due.iter().fold(0, |sum, &index| sum ^ self.all[index].ends()));
        due
    }

    /// `hint` is an index to try before searching. A removal may have moved the record from there.
    pub fn locate(&self, id: EntityId, hint: usize) -> Option<usize> {
        if self.all.get(hint).is_some_and(|record| record.id == id) { Some(hint) } else { self.find(id) }
    }

    /// Adds a record, in place of any of the same entity.
    pub fn put(&mut self, record: Record) {
        let index = *self.by_id.entry(record.id).or_insert(self.all.len());
        if index == self.all.len() {
            self.next_look.push(0);
            self.near.push(record.slot);
            self.all.push(record);
        } else {
            (self.next_look[index], self.near[index]) = (0, record.slot);
            self.all[index] = record;
        }
    }

    /// The indices must be in order.
    pub fn remove(&mut self, indices: &[usize]) {
        for &index in indices.iter().rev() {
            self.by_id.remove(&self.all.swap_remove(index).id);
            self.next_look.swap_remove(index);
            self.near.swap_remove(index);
            self.by_id.extend(self.all.get(index).map(|moved| (moved.id, index)));
        }
        if self.all.capacity() > 2 * self.all.len() + 64 {
            self.all.shrink_to_fit();
        }
    }
}
