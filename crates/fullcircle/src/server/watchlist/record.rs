//! What one client has been told about one watched entity, and when it needs telling again.

use fullcircle_sim::EntityId;

use crate::server::catalogue::Entry;
use crate::server::word::{Basis, Sort, Word};
use crate::timeline::Band;
use crate::wire::coarse::Quantisation;
use crate::wire::entity_update::UPDATES_KEPT;

/// Within this many metres, or over this radius in the nearest band, a coarser quantisation would show.
const CLOSE: f64 = 25.0;
const LARGE: f32 = 6.0;
/// What a first word is taken to cost, in bits.
const FIRST_BITS: u16 = 280;

/// One word as it was sent.
#[derive(Clone, Copy)]
pub(super) struct Told {
    pub tick: u64,
    /// The tick of the word, or `u64::MAX` for a farewell.
    pub word: u64,
    /// Its place among all that this record has sent, wrapping.
    count: u32,
    /// If it can serve as a baseline.
    quantisation: Option<Quantisation>,
}

/// Its fields keep their order, for the sake of [`ends`](Self::ends).
#[repr(C)]
pub(super) struct Record {
    pub id: EntityId,
    /// `None` once it has gone, or is out of view.
    pub slot: Option<u32>,
    pub band: Band,
    /// What its last word cost.
    pub bits: u16,
    /// Rises while an update is due, so that nothing starves.
    pub priority: f32,
    /// What was sent before this tick was of an earlier spell in view.
    since: u64,
    sent: Option<Told>,
    baseline: Option<Told>,
    delivered: Option<u64>,
}

impl Record {
    pub fn new(id: EntityId, slot: Option<u32>, tick: u64) -> Self {
        Self {
            id,
            slot,
            band: Band(0),
            bits: FIRST_BITS,
            priority: 0.0,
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

    pub fn has_delivered(&self, word: u64) -> bool {
        self.delivered == Some(word)
    }

    /// Whether a word that stands until the next should be sent now. It is repeated after `retry` ticks.
    pub fn owes(&self, word: u64, tick: u64, retry: u64) -> bool {
        !self.has_delivered(word)
            && self.sent.is_none_or(|sent| sent.word != word || tick >= sent.tick + retry)
    }

    pub fn quantisation(&self, entry: &Entry, distance: f64) -> Quantisation {
        // A loose object may stay wherever it has stopped, and cargo is drawn against its deck.
        let is_still = entry.word.sort == Sort::Still;
        let needs_detail =
            is_still || entry.is_projectile || entry.is_grouped || entry.radius > LARGE || distance < CLOSE;
        match self.band {
            Band(0) if needs_detail => Quantisation::FINEST,
            // Loads are placed by their carriers' turn, so a small error in that shows.
            Band(band) if is_still || entry.is_grouped => Quantisation(band.min(1)),
            Band(band) => Quantisation(band.max(1)),
        }
    }

    pub fn basis(&self, word: &Word, tick: u64) -> Option<Basis> {
        let (told, sent) = self.baseline.zip(self.sent)?;
        let is_kept =
            (sent.count.wrapping_sub(told.count) as usize) < UPDATES_KEPT && word.remembers(told.word);
        is_kept.then_some(Basis { word: told.word, age: tick - told.tick, quantisation: told.quantisation? })
    }

    pub fn note_sent(
        &mut self,
        tick: u64,
        word: u64,
        quantisation: Option<Quantisation>,
        bits: usize,
    ) -> Told {
        (self.priority, self.bits) = (0.0, bits as u16);
        let count = self.sent.map_or(0, |sent| sent.count.wrapping_add(1));
        *self.sent.insert(Told { tick, word, count, quantisation })
    }

    pub fn acknowledge(&mut self, told: Told) {
        if told.tick >= self.since {
            self.delivered = self.delivered.max(Some(told.word));
            if told.quantisation.is_some() && self.baseline.is_none_or(|old| old.tick < told.tick) {
                self.baseline = Some(told);
            }
        }
    }
}
