//! What one client has been sent of one entity, and when it needs another update.

use fullcircle_sim::EntityId;

use super::entity_update::{Basis, EntityUpdate, UpdateMode};
use crate::server::replication::cache::Entry;
use crate::timeline::Band;
use crate::wire::coarse::Quantisation;
use crate::wire::entity_update::UPDATES_KEPT;

/// Within this many metres a coarser quantisation level would show. Over this radius the distance grows in
/// proportion, since an error of rotation moves the ends further.
const CLOSE: f64 = 25.0;
const LARGE: f32 = 6.0;
/// What a first update is taken to cost, in bits.
const FIRST_BITS: u16 = 280;

/// One update as it was sent.
#[derive(Clone, Copy)]
pub struct SentUpdate {
    /// The tick that the client takes it to be of.
    pub tick: u64,
    /// The tick of the update, or `u64::MAX` for a removal.
    pub update: u64,
    /// Its place among all that this record has sent, wrapping.
    count: u32,
    /// If it can serve as a baseline.
    quantisation: Option<Quantisation>,
}

/// Its fields keep their order, for the sake of [`ends`](Self::ends).
#[repr(C)]
pub struct Record {
    pub id: EntityId,
    /// `None` once it has gone, or is out of view.
    pub slot: Option<u32>,
    pub band: Band,
    /// What its last update cost.
    pub bits: u16,
    /// The tick from which it has waited for room, if it has.
    pub due_since: Option<u64>,
    /// What was sent before this tick was of an earlier spell in view.
    since: u64,
    sent: Option<SentUpdate>,
    baseline: Option<SentUpdate>,
    delivered: Option<u64>,
}

impl Record {
    pub fn new(id: EntityId, slot: Option<u32>, tick: u64) -> Self {
        Self {
            id,
            slot,
            band: Band(0),
            bits: FIRST_BITS,
            due_since: None,
            since: tick,
            sent: None,
            delivered: None,
            baseline: None,
        }
    }

    /// Reads its first bytes and its last, to bring all of it into the cache. The value means nothing.
    pub fn ends(&self) -> u64 {
        self.id.0 ^ self.since ^ self.delivered.unwrap_or(0)
    }

    pub fn has_delivered(&self, update: u64) -> bool {
        self.delivered == Some(update)
    }

    /// Whether an update that stands until the next should be sent now. It is repeated after `retry` ticks.
    pub fn owes(&self, update: u64, tick: u64, retry: u64) -> bool {
        !self.has_delivered(update)
            && self.sent.is_none_or(|sent| sent.update != update || tick >= sent.tick + retry)
    }

    /// Whether an update of a stream is news. One from before this spell in view could be older than its removal.
    pub fn lacks(&self, update: u64) -> bool {
        update >= self.since && self.sent.is_none_or(|sent| sent.tick < update)
    }

    /// Whether nothing has been sent after this.
    pub fn is_last(&self, sent_update: &SentUpdate) -> bool {
        self.sent.is_some_and(|sent| sent.count == sent_update.count)
    }

    pub fn quantisation(&self, entry: &Entry, distance: f64) -> Quantisation {
        // A loose object may stay wherever it has stopped, and cargo is drawn against its deck.
        let is_still = entry.update.mode == UpdateMode::Still;
        let is_close = distance < CLOSE * f64::from((entry.radius / LARGE).max(1.0));
        let needs_detail = is_still || entry.is_projectile || entry.is_grouped || is_close;
        match self.band {
            Band(0) if needs_detail => Quantisation::FINEST,
            // Loads are placed by their carriers' turn, so a small error in that shows.
            Band(band) if is_still || entry.is_grouped => Quantisation(band.min(1)),
            Band(band) => Quantisation(band.max(1)),
        }
    }

    pub fn basis(&self, update: &EntityUpdate, tick: u64) -> Option<Basis> {
        let (sent_update, sent) = self.baseline.zip(self.sent)?;
        let is_kept = (sent.count.wrapping_sub(sent_update.count) as usize) < UPDATES_KEPT
            && update.remembers(sent_update.update);
        is_kept.then_some(Basis {
            update: sent_update.update,
            age: tick - sent_update.tick,
            quantisation: sent_update.quantisation?,
        })
    }

    pub fn note_sent(
        &mut self,
        tick: u64,
        update: u64,
        quantisation: Option<Quantisation>,
        bits: usize,
    ) -> SentUpdate {
        (self.due_since, self.bits) = (None, bits as u16);
        let count = self.sent.map_or(0, |sent| sent.count.wrapping_add(1));
        *self.sent.insert(SentUpdate { tick, update, count, quantisation })
    }

    pub fn acknowledge(&mut self, sent_update: SentUpdate) {
        if sent_update.tick >= self.since {
            self.delivered = self.delivered.max(Some(sent_update.update));
            if sent_update.quantisation.is_some()
                && self.baseline.is_none_or(|old| old.tick < sent_update.tick)
            {
                self.baseline = Some(sent_update);
            }
        }
    }
}
