//! What one client has been told about one watched entity, and when it needs telling again.

use std::sync::Arc;

use fullcircle_sim::{EntityId, State};

use super::catalogue::Entry;
use super::word::Sort;
use crate::timeline::Band;
use crate::wire::coarse::{Baseline, Grain};
use crate::wire::sighting::SIGHTINGS_KEPT;

/// Within this many metres, or over this radius in the nearest band, a coarser grain would show.
const CLOSE: f64 = 25.0;
const LARGE: f32 = 6.0;
/// What a first word is taken to cost, in bits.
const FIRST_BITS: u16 = 280;

/// One word as it was sent.
pub(super) struct Told {
    pub tick: u64,
    /// The tick of the word, or `u64::MAX` for a farewell.
    pub word: u64,
    /// Its place among all that this record has sent, wrapping.
    pub count: u32,
    /// If it can serve as a baseline.
    pub seen: Option<(Arc<State>, Grain)>,
}

pub(super) struct Record {
    pub id: EntityId,
    /// `None` once it has gone, or is out of view.
    pub slot: Option<u32>,
    /// It needs no look before this tick.
    pub next_look: u64,
    pub band: Band,
    pub is_projectile: bool,
    /// What its last word cost.
    pub bits: u16,
    /// Rises while an update is due, so that nothing starves.
    pub priority: f32,
    history: Box<History>,
}

/// What is read only when a record is due.
#[derive(Default)]
struct History {
    /// What was sent before this tick was of an earlier spell in view.
    since: u64,
    count: u32,
    /// The last word sent, and when.
    sent: Option<(u64, u64)>,
    delivered: Option<u64>,
    baseline: Option<Told>,
}

impl Record {
    pub fn new(id: EntityId, slot: Option<u32>, tick: u64) -> Self {
        let history = History { since: tick, ..History::default() }.into();
        Self {
            id,
            slot,
            next_look: 0,
            band: Band(0),
            is_projectile: false,
            bits: FIRST_BITS,
            priority: 0.0,
            history,
        }
    }

    pub fn has_delivered(&self, word: u64) -> bool {
        self.history.delivered == Some(word)
    }

    /// Whether a word that stands until the next should be sent now. It is repeated after `retry` ticks.
    pub fn owes(&self, word: u64, tick: u64, retry: u64) -> bool {
        !self.has_delivered(word)
            && self.history.sent.is_none_or(|(sent, then)| sent != word || tick >= then + retry)
    }

    pub fn grain(&self, entry: &Entry, distance: f64) -> Grain {
        // A loose object may stop wherever it is, and cargo is drawn against its deck.
        let needs_detail = !entry.is_vehicle || entry.is_grouped || entry.radius > LARGE || distance < CLOSE;
        match self.band {
            Band(0) if needs_detail => Grain::FINEST,
            Band(band) if entry.word.sort == Sort::Still => Grain(band.min(1)),
            Band(band) => Grain(band.max(1)),
        }
    }

    pub fn baseline(&self, tick: u64) -> Option<Baseline<'_>> {
        let History { baseline, count, .. } = &*self.history;
        let told =
            baseline.as_ref().filter(|told| (count.wrapping_sub(told.count) as usize) < SIGHTINGS_KEPT)?;
        told.seen.as_ref().map(|(state, grain)| Baseline {
            age: tick - told.tick,
            state,
            grain: Some(*grain),
        })
    }

    pub fn note_sent(
        &mut self,
        tick: u64,
        word: u64,
        seen: Option<(Arc<State>, Grain)>,
        bits: usize,
    ) -> Told {
        (self.priority, self.bits) = (0.0, bits as u16);
        (self.history.sent, self.history.count) = (Some((word, tick)), self.history.count.wrapping_add(1));
        Told { tick, word, count: self.history.count, seen }
    }

    pub fn acknowledge(&mut self, told: Told) {
        let history = &mut *self.history;
        if told.tick >= history.since {
            history.delivered = history.delivered.max(Some(told.word));
            if told.seen.is_some() && history.baseline.as_ref().is_none_or(|old| old.tick < told.tick) {
                history.baseline = Some(told);
            }
        }
    }
}
