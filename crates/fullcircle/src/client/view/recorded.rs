//! A view of states that are already known, as a recording's and a ghost's are. Nothing needs easing.

use fullcircle_sim::{Body, Emitted, Entity, EntityId, Impact, World};

use super::{Tier, View, ViewEntity, ViewEvent};
use crate::client::interpolation::{Segment, extrapolate};

/// A move that is this many metres longer than its speed explains is a teleport, and is not blended.
const TELEPORT: f64 = 1.0;

/// The way over so many ticks, up to the tick `end`.
fn segment(from: Body, to: Body, ticks: u64, end: u64, tick_seconds: f64) -> Segment {
    let (seconds, end) = (ticks as f64 * tick_seconds, end as f64);
    let reach = f64::from(from.velocity.length().max(to.velocity.length())) * seconds + TELEPORT;
    let (from, curve_span) = match from.position.distance(to.position) > reach {
        true => (to, None),
        // Within one tick a curve would overshoot an impact.
        false => (from, (ticks > 1).then_some(seconds)),
    };
    Segment { from, to, end, ticks: ticks as f64, curve_span, valid: end - ticks as f64..end }
}

impl ViewEntity {
    /// An entity just as it is at a moment.
    pub(crate) fn exact(Entity { id, kind, state }: Entity, tick: f64) -> Self {
        let (body, is_asleep) = (state.body(), state.is_asleep());
        Self {
            id,
            kind,
            tier: if is_asleep { Tier::Silent } else { Tier::Watched },
            body,
            tick,
            sampled: body,
            easing: Default::default(),
            last_frame: None,
            carrier: state.carrier(),
            is_asleep,
            state,
            received_at: None,
            segment_cache: None,
            frame: 0,
        }
    }

    /// An entity at a moment on its way from an earlier body to the state that it has at the tick `end`.
    pub(crate) fn between(from: (u64, Body), (end, to): (u64, Entity), tick: f64, tick_seconds: f64) -> Self {
        let drawn = Self::exact(to, tick);
        let body = segment(from.1, drawn.body, end - from.0, end, tick_seconds).at(tick);
        Self { body, tier: Tier::Watched, ..drawn }
    }

    /// Its body a little later, or earlier.
    pub(crate) fn body_after(&self, seconds: f64) -> Body {
        extrapolate(self.body, seconds)
    }
}

impl View {
    /// Shows a world as it is, in place of all that was shown.
    pub(crate) fn show_world(&mut self, world: &World) {
        *self = Self { own: self.own, events: self.events.emptied(), ..Self::default() };
        for entity in world.entities() {
            let slot = self.entities.add(ViewEntity::exact(entity.clone(), world.tick() as f64));
            self.moving.extend((!entity.state.is_asleep()).then_some((entity.id, Some(slot))));
        }
    }

    /// Takes in a world's next tick, in which only `changed` and those that were moving can differ. Their poses
    /// wait for [`show_moment`](Self::show_moment).
    pub(crate) fn show_step(&mut self, world: &World, changed: impl Iterator<Item = EntityId>) {
        let mut ids: Vec<_> = self.moving.drain(..).map(|(id, _)| id).chain(changed).collect();
        ids.sort_unstable();
        ids.dedup();
        let (tick, tick_seconds) = (world.tick(), world.setting().tick_seconds());
        for id in ids {
            let from = self.entities.get(id).map(|drawn| drawn.sampled);
            let Some(entity) = world.get(id) else {
                self.entities.remove(id);
                continue;
            };
            let mut drawn = ViewEntity::exact(entity.clone(), tick as f64);
            let from = from.unwrap_or(drawn.body);
            let is_moving = !drawn.is_asleep || from != drawn.body;
            if is_moving {
                drawn.tier = Tier::Watched;
                drawn.segment_cache = Some((segment(from, drawn.body, 1, tick, tick_seconds), 1));
            }
            let slot = self.entities.put(drawn);
            self.moving.extend(is_moving.then_some((id, Some(slot))));
        }
    }

    /// Poses what moves for a moment within the last step.
    pub(crate) fn show_moment(&mut self, tick: f64) {
        for slot in self.moving.iter().filter_map(|&(_, slot)| slot) {
            let drawn = &mut self.entities.slots[slot];
            if let Some((segment, _)) = &drawn.segment_cache {
                let body = if tick < segment.end { segment.at(tick) } else { segment.to };
                (drawn.body, drawn.tick) = (body, tick);
            }
        }
    }

    pub(crate) fn fire(&mut self, impacts: impl Iterator<Item = Impact>, emitted: &[Emitted]) {
        for impact in impacts {
            let id = self.events.next_id();
            self.events.fresh.push(ViewEvent::Impact(id, impact));
        }
        for &emitted in emitted {
            let id = self.events.next_id();
            self.events.fresh.push(ViewEvent::Emitted(id, emitted));
        }
    }

    pub(crate) fn follow(&mut self, id: Option<EntityId>) {
        self.own = id;
    }
}
