//! Impacts as events: each fires once however often its tick is replayed, and is taken back if it
//! never happened.

use std::collections::BTreeMap;

use fullcircle_sim::{Emitted, EntityId, Impact};

use super::Sources;
use crate::wire::impact::SAME_IMPACT;

/// How long after an impact could last have happened the server's report of it may still be on its way.
const GRACE: f64 = 0.1;
/// Events are remembered for this many seconds, which outlasts any packet, and while their frames are kept.
const MEMORY: f64 = 1.5;
/// The most events remembered, whatever a server sends.
const MOST: usize = 4096;

/// Names one event, so that it can be taken back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(pub u64);

/// Something that happens at a moment, for a sound or an effect.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ViewEvent {
    /// Two things met, in the frame that draws them meeting. Further blows between the same two
    /// within 0.3 s belong to this event.
    Impact(EventId, Impact),
    /// A model has emitted an event, such as a shot or a jump, in the frame that draws it.
    Emitted(EventId, Emitted),
    /// That event was predicted, and did not happen. Take away any mark that it left.
    Withdrawn(EventId),
}

struct Entry {
    tick: u64,
    impact: Impact,
    fired: Option<EventId>,
    /// The server has said that it happened.
    is_certain: bool,
    /// The present timeline still has it.
    is_predicted: bool,
    is_settled: bool,
}

#[derive(Default)]
pub(super) struct Events {
    entries: BTreeMap<(EntityId, Option<EntityId>), Vec<Entry>>,
    count: usize,
    last_id: u64,
    pub fresh: Vec<ViewEvent>,
}

impl Events {
    /// One that remembers nothing, and gives none of this one's ids again.
    pub fn emptied(&self) -> Self {
        Self { last_id: self.last_id, ..Self::default() }
    }

    pub fn next_id(&mut self) -> EventId {
        self.last_id += 1;
        EventId(self.last_id)
    }

    /// `announced` is what the server has announced since the last frame, and `drawn_tick` how far the
    /// picture of an entity has got.
    pub fn update(
        &mut self,
        sources: &Sources,
        announced: &[(u64, Impact)],
        drawn_tick: impl Fn(EntityId) -> Option<f64>,
    ) {
        let ticks = |seconds: f64| sources.setting.ticks_in(seconds);
        let (window, prediction, server_tick) = (ticks(SAME_IMPACT), sources.prediction, sources.server_tick);
        // Older frames are gone, so what they held stands.
        let first = prediction.newest().map_or(u64::MAX, |_| prediction.oldest());
        self.entries.values_mut().flatten().for_each(|entry| entry.is_predicted &= entry.tick < first);
        for tick in first..=prediction.newest().unwrap_or(0) {
            for impact in prediction.frame(tick).into_iter().flat_map(|frame| &frame.impacts) {
                self.entry(tick, impact, window).into_iter().for_each(|entry| entry.is_predicted = true);
            }
        }
        for (tick, impact) in announced {
            self.entry(*tick, impact, window).into_iter().for_each(|entry| entry.is_certain = true);
        }

        for entry in self.entries.values_mut().flatten().filter(|entry| !entry.is_settled) {
            let (stands, Impact { entity, other, .. }) =
                (entry.is_certain || entry.is_predicted, entry.impact);
            let drawn = [Some(entity), other].into_iter().flatten().filter_map(&drawn_tick).reduce(f64::max);
            let is_past = server_tick > entry.tick + window + ticks(GRACE);
            if stands
                && entry.fired.is_none()
                && (is_past || drawn.unwrap_or(server_tick as f64) + 1.0 >= entry.tick as f64)
            {
                self.last_id += 1;
                self.fresh.push(ViewEvent::Impact(*entry.fired.insert(EventId(self.last_id)), entry.impact));
            }
            if is_past && !stands {
                self.fresh.extend(entry.fired.take().map(ViewEvent::Withdrawn));
            }
            let is_own = sources.own.is_some_and(|own| own == entity || Some(own) == other);
            let checked = prediction.confirmed_tick().max(sources.approved.filter(|_| is_own));
            entry.is_settled = is_past && (entry.is_certain || (stands && checked >= Some(entry.tick)));
        }
        self.entries.retain(|_, entries| {
            entries.retain(|entry| entry.tick + ticks(MEMORY) >= server_tick || entry.tick + window >= first);
            !entries.is_empty()
        });
        self.count = self.entries.values().map(Vec::len).sum();
    }

    /// The event that an impact belongs to: an earlier one of the same pair, or else a new one.
    fn entry(&mut self, tick: u64, impact: &Impact, window: u64) -> Option<&mut Entry> {
        let entries = self.entries.entry((impact.entity, impact.other)).or_default();
        let index =
            entries.iter().position(|entry| entry.tick.abs_diff(tick) <= window).unwrap_or(entries.len());
        if index == entries.len() && self.count < MOST {
            self.count += 1;
            entries.push(Entry {
                tick,
                impact: *impact,
                fired: None,
                is_certain: false,
                is_predicted: false,
                is_settled: false,
            });
        }
        entries.get_mut(index)
    }
}
