//! What one client holds of the properties, and what it has yet to be told.

use std::collections::VecDeque;
use std::time::Duration;

use crate::wire::message::{self, ToClient};
use crate::wire::property::{BYTES_A_RECEIPT, PropertyUpdate};
use crate::{Bucket, Owner, Packet, Value};

const BYTES_A_SECOND: f64 = 64_000.0;
/// A message is closed once it has about this many.
const BYTES_A_MESSAGE: usize = 8000;
/// Nothing more is sent while this many await a receipt, so a slow link has no deep queue.
const WINDOW: usize = 4 * BYTES_A_RECEIPT;

#[derive(Clone, Copy, Default)]
struct Standing {
    is_held: bool,
    /// The value has changed since it was sent.
    is_stale: bool,
    is_queued: bool,
}

/// The queue has slots and not values, so a client that is behind gets only the newest value of each.
pub struct Feed {
    standings: Vec<Standing>,
    queue: VecDeque<u16>,
    /// Slots that the client holds, and whose properties have gone. They are sent first, since slots are reused.
    freed: Vec<u16>,
    pace: Bucket,
    unreceipted: usize,
}

impl Feed {
    pub fn new(slots: impl Iterator<Item = u16>) -> Self {
        let pace = Bucket::new(BYTES_A_SECOND, 0.25);
        let mut feed =
            Self { standings: Vec::new(), queue: VecDeque::new(), freed: Vec::new(), pace, unreceipted: 0 };
        slots.for_each(|slot| feed.enqueue(slot, false));
        feed
    }

    /// Call when a slot's value has changed, or when who may see it may have.
    pub fn enqueue(&mut self, slot: u16, has_new_value: bool) {
        let index = usize::from(slot);
        if index >= self.standings.len() {
            self.standings.resize(index + 1, Standing::default());
        }
        let standing = &mut self.standings[index];
        standing.is_stale |= has_new_value;
        if !std::mem::replace(&mut standing.is_queued, true) {
            self.queue.push_back(slot);
        }
    }

    pub fn free(&mut self, slot: u16) {
        let standing = self.standings.get_mut(usize::from(slot));
        if standing.is_some_and(|standing| std::mem::take(&mut standing.is_held)) {
            self.freed.push(slot);
        }
    }

    /// Says whether an honest client could have sent one.
    pub fn take_receipt(&mut self) -> bool {
        self.unreceipted.checked_sub(BYTES_A_RECEIPT).map(|rest| self.unreceipted = rest).is_some()
    }

    /// The message for this tick, if there is news and room for it. `visible` gives what the client may see of a slot.
    pub fn next_message<'a>(
        &mut self,
        now: Duration,
        visible: impl Fn(u16) -> Option<(Owner, &'a str, &'a Value)>,
    ) -> Option<Packet> {
        let is_idle = self.queue.is_empty() && self.freed.is_empty();
        if is_idle || self.unreceipted >= WINDOW || !self.pace.take(0.0, now) {
            return None;
        }
        let (mut updates, mut size) = (Vec::new(), 0);
        while size < BYTES_A_MESSAGE
            && let Some(update) = self.next_update(&visible)
        {
            size += most_bytes(&update);
            updates.push(update);
        }
        let bytes = (!updates.is_empty()).then(|| message::encode(&ToClient::Properties(updates)))?;
        self.unreceipted += bytes.len();
        self.pace.borrow(bytes.len() as f64, now);
        Some(Packet::Message(bytes))
    }

    fn next_update<'a>(
        &mut self,
        visible: impl Fn(u16) -> Option<(Owner, &'a str, &'a Value)>,
    ) -> Option<PropertyUpdate> {
        if let Some(slot) = self.freed.pop() {
            return Some(PropertyUpdate::Remove { slot });
        }
        loop {
            let slot = self.queue.pop_front()?;
            let property = visible(slot);
            let standing = Standing { is_held: property.is_some(), ..Standing::default() };
            let was = std::mem::replace(&mut self.standings[usize::from(slot)], standing);
            return Some(match property {
                Some((owner, name, value)) if !was.is_held => {
                    PropertyUpdate::Add { slot, owner, name: name.into(), value: value.clone() }
                }
                Some((.., value)) if was.is_stale => PropertyUpdate::Change { slot, value: value.clone() },
                None if was.is_held => PropertyUpdate::Remove { slot },
                _ => continue,
            });
        }
    }
}

fn most_bytes(update: &PropertyUpdate) -> usize {
    match update {
        PropertyUpdate::Add { name, value, .. } => 19 + name.len() + value.size(),
        PropertyUpdate::Change { value, .. } => 7 + value.size(),
        PropertyUpdate::Remove { .. } => 4,
    }
}
