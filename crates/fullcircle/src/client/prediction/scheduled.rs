//! What the server has scheduled, for the ticks that can still be replayed and those to come.

use std::collections::BTreeMap;

use fullcircle_sim::{Condition, Conditions, EntityId, FieldChange};

use crate::client::connection::NOT_UNDERSTOOD;
use crate::wire::message::MOST_SCHEDULED;

/// An honest server has no more pending, with as many again in the recent past.
const MOST: usize = 2 * MOST_SCHEDULED;
const MOST_CONDITIONS: usize = 1 << 15;

pub(in crate::client) struct ScheduledValues {
    /// Before the first of the changes.
    oldest: Conditions,
    /// By tick and [slot](Condition::slot).
    conditions: BTreeMap<(u64, u16), Condition>,
    /// Grid steps, by tick, entity and field.
    fields: BTreeMap<(u64, EntityId, u16), i64>,
    /// The earliest tick that has had news since this was last taken.
    earliest_change: Option<u64>,
}

impl ScheduledValues {
    pub fn new(conditions: Conditions) -> Self {
        Self {
            oldest: conditions,
            conditions: BTreeMap::new(),
            fields: BTreeMap::new(),
            earliest_change: None,
        }
    }

    /// An error here and below is the reason for giving up.
    pub fn add_conditions(&mut self, changes: Vec<(u64, Condition)>) -> Result<(), &'static str> {
        for (tick, change) in changes {
            change.check().ok().filter(|()| self.conditions.len() < MOST_CONDITIONS).ok_or(NOT_UNDERSTOOD)?;
            self.conditions.insert((tick, change.slot()), change);
            self.note(tick);
        }
        Ok(())
    }

    /// Each is so many ticks after `base`.
    pub fn add_fields(
        &mut self,
        base: u64,
        changes: Vec<(EntityId, u64, FieldChange)>,
    ) -> Result<(), &'static str> {
        for (id, ahead, FieldChange { field, steps }) in changes {
            let tick = base.checked_add(ahead).filter(|_| self.fields.len() < MOST).ok_or(NOT_UNDERSTOOD)?;
            // One is sent again whenever its entity comes back into the predicted set.
            if self.fields.insert((tick, id, field), steps) != Some(steps) {
                self.note(tick);
            }
        }
        Ok(())
    }

    fn note(&mut self, tick: u64) {
        self.earliest_change = Some(self.earliest_change.map_or(tick, |earliest| earliest.min(tick)));
    }

    pub fn take_changed(&mut self) -> Option<u64> {
        self.earliest_change.take()
    }

    /// Those that a tick is stepped in.
    pub fn conditions_at(&self, tick: u64) -> Conditions {
        let mut conditions = self.oldest;
        self.conditions.range(..=(tick, u16::MAX)).for_each(|(_, &change)| conditions.apply(change));
        conditions
    }

    pub fn conditions_after(&self, tick: u64) -> impl Iterator<Item = (u64, Condition)> {
        self.conditions.range((tick.saturating_add(1), 0)..).map(|(&(tick, _), &change)| (tick, change))
    }

    /// What an entity is given just before a tick is stepped.
    pub fn fields_at(&self, id: EntityId, tick: u64) -> impl Iterator<Item = FieldChange> {
        let own = self.fields.range((tick, id, 0)..=(tick, id, u16::MAX));
        own.map(|(&(.., field), &steps)| FieldChange { field, steps })
    }

    /// The fields may have moved, and the server sends the changes again.
    pub fn forget_fields(&mut self) {
        self.fields.clear();
    }

    pub fn forget_before(&mut self, tick: u64) {
        while let Some(old) = self.conditions.first_entry().filter(|first| first.key().0 < tick) {
            self.oldest.apply(old.remove());
        }
        while let Some(old) = self.fields.first_entry().filter(|first| first.key().0 < tick) {
            old.remove();
        }
    }
}
