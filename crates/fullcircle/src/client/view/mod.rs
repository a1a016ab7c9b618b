//! What a game draws: every entity at the frame's moment, with corrections eased away.

mod camera;
mod cargo;
mod drawing;
mod easing;
mod emissions;
mod entity;
mod impacts;
mod recorded;
mod sources;
#[cfg(feature = "tamper")]
mod staging;
mod timelines;

use fullcircle_sim::{DVec3, EntityId, Impact, KindId};

use crate::kinds::Conversion;

pub use camera::{CameraPose, ChaseCamera};
#[cfg(feature = "tamper")]
pub use easing::Easing;
use emissions::Emissions;
use entity::Entities;
pub use entity::{Tier, ViewEntity};
use impacts::Events;
pub use impacts::{EventId, ViewEvent};
pub(super) use sources::Sources;

/// The most loads, one upon another, that are drawn from their carriers.
const TALLEST_LOAD: usize = 8;

/// Every entity that a client can see, or that a playback has, as of its last update.
#[derive(Default)]
pub struct View {
    entities: Entities,
    /// In order, each with its slot unless it cannot be drawn yet. The rest are silent, and cost nothing in a frame.
    moving: Vec<(EntityId, Option<usize>)>,
    own: Option<EntityId>,
    /// Where that was last drawn, if it is predicted.
    own_place: Option<DVec3>,
    /// What nearby watched vehicles hold by a joint.
    slung: Vec<EntityId>,
    events: Events,
    emissions: Emissions,
    frame: u64,
    updated_at: Option<f64>,
    /// The newest tick that the server has spoken of, smoothed to move evenly.
    server_tick: f64,
}

impl View {
    /// Every entity, in the order of their ids.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &ViewEntity> {
        self.entities.iter()
    }

    /// The entities that are not silent, in the same order.
    pub fn moving(&self) -> impl Iterator<Item = &ViewEntity> {
        self.moving.iter().filter_map(|&(_, slot)| Some(&self.entities.slots[slot?]))
    }

    /// The entity with this id.
    pub fn get(&self, id: EntityId) -> Option<&ViewEntity> {
        self.entities.get(id)
    }

    /// The vehicle that the client sits in, or the character that it is. In a playback, it is what is followed.
    pub fn own(&self) -> Option<&ViewEntity> {
        self.get(self.own?)
    }

    /// What happened in the last update. Each event appears in one frame only.
    pub fn events(&self) -> &[ViewEvent] {
        &self.events.fresh
    }

    pub(super) fn convert<'a>(&mut self, conversion: impl Fn(EntityId, KindId) -> Option<Conversion<'a>>) {
        for drawn in &mut self.entities.slots {
            if let Some((old, kind, new)) = conversion(drawn.id, drawn.kind) {
                (drawn.kind, drawn.state) = (kind, new.adopt(old, &drawn.state));
            }
        }
        self.forget_counts();
    }

    /// A new definition may have moved the counts of events.
    pub(super) fn forget_counts(&mut self) {
        self.emissions = Emissions::default();
    }

    /// Empties it for a new match.
    pub(super) fn clear(&mut self) {
        *self = Self { events: self.events.emptied(), ..Self::default() };
    }

    pub(crate) fn clear_events(&mut self) {
        self.events.fresh.clear();
    }

    /// `updated` names the watched entities that have had an update, and `impacts` is what the server has told of.
    pub(super) fn update(
        &mut self,
        sources: &Sources,
        mut updated: Vec<EntityId>,
        impacts: &[(u64, Impact)],
        now: f64,
    ) {
        let elapsed = self.start_frame(sources, now);
        updated
            .extend(sources.present.into_iter().flat_map(|frame| frame.entities()).map(|entity| entity.id));
        updated.sort_unstable();
        updated.dedup();
        let (mut moving, mut rest) = (std::mem::take(&mut self.moving), Vec::new());
        moving.retain(|&(id, slot)| {
            let is_updated = updated.binary_search(&id).is_ok();
            let is_done =
                !is_updated && slot.is_some_and(|slot| self.follow_segment(sources, slot, elapsed).is_some());
            rest.extend((!is_done && !is_updated).then_some(id));
            is_done
        });
        let mut new_loads = Vec::new();
        for id in self.carriers_first(updated.into_iter().chain(rest)) {
            let (slot, is_moving) = self.draw(sources, id, elapsed);
            moving.extend(is_moving.then_some((id, slot)));
            let drawn = slot.map(|slot| &self.entities.slots[slot]);
            new_loads.extend(
                drawn.filter(|drawn| drawn.last_frame.is_none()).and_then(|new| new.carrier).and(Some(id)),
            );
            self.emissions.update(sources, id, drawn, &mut self.events);
        }
        for id in self.carriers_first(new_loads.into_iter()) {
            self.fasten(sources, id);
        }
        moving.sort_by_key(|&(id, _)| id);
        self.moving = moving;
        let drawn_tick =
            |id| self.entities.get(id).filter(|drawn| drawn.tier != Tier::Silent).map(|drawn| drawn.tick);
        self.events.update(sources, impacts, drawn_tick);
    }

    fn carriers_first<I: Iterator<Item = EntityId>>(
        &self,
        ids: I,
    ) -> impl Iterator<Item = EntityId> + use<I> {
        let height = |id: EntityId| {
            let below = |id: &EntityId| self.entities.get(*id)?.carrier;
            std::iter::successors(below(&id), below).take(TALLEST_LOAD).count()
        };
        let mut order: Vec<_> = ids.map(|id| (height(id), id)).collect();
        order.sort_unstable();
        order.into_iter().map(|(_, id)| id)
    }

    /// Returns the seconds since the last.
    fn start_frame(&mut self, sources: &Sources, now: f64) -> f64 {
        let rate = f64::from(sources.setting.tick_rate());
        let elapsed =
            self.updated_at.replace(now).map_or(f64::INFINITY, |then| (now - then).max(0.0)).min(60.0);
        let coasted = self.server_tick + elapsed * rate;
        let error = sources.server_tick as f64 - coasted;
        self.server_tick = coasted + error * if error > rate / 4.0 { 1.0 } else { (elapsed / 0.5).min(1.0) };
        (self.own, self.frame) = (sources.own, self.frame + 1);
        self.events.fresh.clear();
        self.find_rivals(sources);
        elapsed
    }
}
