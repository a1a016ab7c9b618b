//! Models' events. Each is a count in a state, and fires when the picture first shows a higher one.

use std::collections::BTreeMap;

use fullcircle_sim::{Emitted, EntityId};

use super::impacts::Events;
use super::{EventId, Sources, ViewEntity, ViewEvent};

/// A predicted event is withdrawn if the server has gone this many seconds past it without it. One that
/// comes a little late is taken to be the same.
const PATIENCE: f64 = 0.4;
/// An event can be withdrawn for this many seconds, which outlasts any prediction.
const MEMORY: f64 = 4.0;

struct Count {
    highest: u8,
    /// The latest that have fired, each with the tick that it was drawn at.
    fired: Vec<(EventId, f64, Emitted)>,
}

/// For each entity whose kind has events, a count for each.
#[derive(Default)]
pub(super) struct Emissions(BTreeMap<EntityId, Vec<Count>>);

impl Emissions {
    /// Call for each entity that this frame has looked at. `drawn` is `None` for one that it has dropped.
    pub fn update(
        &mut self,
        sources: &Sources,
        id: EntityId,
        drawn: Option<&ViewEntity>,
        events: &mut Events,
    ) {
        let Some((drawn, kind)) = drawn.and_then(|drawn| Some((drawn, sources.setting.kind(drawn.kind)?)))
        else {
            let counts = self
                .0
                .remove(&id)
                .filter(|_| sources.interpolation.gone_since(id).is_none() && !sources.has_ended(id));
            // It was only ever predicted.
            let fired = counts.into_iter().flatten().flat_map(|count| count.fired);
            return events.fresh.extend(fired.map(|(event, ..)| ViewEvent::Withdrawn(event)));
        };
        if kind.events().next().is_none() {
            return;
        }
        let shown = |at: usize| sources.sure_state(drawn, kind, at).values()[at] as u8;
        let first_sight =
            || kind.events().map(|(at, ..)| Count { highest: shown(at), fired: Vec::new() }).collect();
        let (server_tick, rate) = (sources.server_tick as f64, f64::from(sources.setting.tick_rate()));
        for ((at, ..), count) in kind.events().zip(self.0.entry(id).or_insert_with(first_sight)) {
            count.fired.retain(|&(_, tick, _)| tick + MEMORY * rate > server_tick);
            let latest = || kind.emitted(id, sources.sure_state(drawn, kind, at), at);
            // It did happen, but to another: a rival took the pickup, say.
            if shown(at) == count.highest
                && let Some((event, ..)) = count.fired.pop_if(|fired| Some(fired.2) != latest())
            {
                events.fresh.push(ViewEvent::Withdrawn(event));
                count.highest = count.highest.wrapping_sub(1);
            }
            while (shown(at).wrapping_sub(count.highest) as i8) > 0
                && let Some(emitted) = latest()
            {
                let event = events.next_id();
                events.fresh.push(ViewEvent::Emitted(event, emitted));
                count.fired.push((event, drawn.tick, emitted));
                count.highest = count.highest.wrapping_add(1);
            }
            while shown(at) != count.highest
                && count.fired.last().is_none_or(|&(_, tick, _)| server_tick > tick + PATIENCE * rate)
            {
                events.fresh.extend(count.fired.pop().map(|(event, ..)| ViewEvent::Withdrawn(event)));
                count.highest = count.highest.wrapping_sub(1);
            }
        }
    }
}
