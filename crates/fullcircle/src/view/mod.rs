//! What a game draws: every entity at the frame's moment, with corrections eased away.

mod cargo;
mod easing;
mod emissions;
mod events;
mod sample;

use std::collections::{BTreeMap, BTreeSet};

use fullcircle_sim::{Body, EntityId, Impact, KindId, State};

use easing::Easing;
use emissions::Emissions;
use events::Events;
pub use events::{EventId, ViewEvent};
pub(crate) use sample::Sources;

use crate::timeline::{BEAT, Band, PREDICTED_BEHIND, UPDATES_BEHIND, WARP};

/// An entity further than this many seconds from its timeline is put on it at once. The player's own
/// must never feel late, so it has less.
const LONGEST_WARP: f64 = 1.5;
const LONGEST_OWN_WARP: f64 = 0.1;

/// The most loads, one upon another, that are drawn from their carriers.
const TALLEST_LOAD: usize = 8;

/// How a client knows an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tier {
    /// The client simulates it, ahead of the server.
    Predicted,
    /// The client draws it a little in the past, from the server's updates.
    Watched,
    /// It is asleep, exactly as it is on the server.
    Silent,
}

/// One entity, ready to draw.
#[derive(Clone)]
#[non_exhaustive]
pub struct ViewEntity {
    /// Which one it is.
    pub id: EntityId,
    /// What it is.
    pub kind: KindId,
    /// How the client knows it.
    pub tier: Tier,
    /// Its pose and velocity in this frame.
    pub body: Body,
    /// The moment that it is drawn for. A silent entity keeps the moment at which it fell silent.
    pub tick: f64,
    /// The nearest state in time, for its signals. A watched entity has only its watched fields,
    /// and a predicted one shows only the damage that the server has confirmed.
    pub state: State,
    /// The body before easing.
    sampled: Body,
    easing: Easing,
    /// Its body and moment in the frame before, for what it carries.
    last_frame: Option<(Body, f64)>,
}

/// Every entity that a client can see, as of its last update.
#[derive(Default)]
pub struct View {
    entities: BTreeMap<EntityId, ViewEntity>,
    /// The rest are silent, and cost nothing in a frame.
    moving: BTreeSet<EntityId>,
    own: Option<EntityId>,
    events: Events,
    emissions: Emissions,
    updated_at: Option<f64>,
    /// The newest tick that the server has spoken of, smoothed to move evenly.
    heard: f64,
}

impl View {
    /// Every entity, in the order of their ids.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &ViewEntity> {
        self.entities.values()
    }

    /// The entities that are not silent.
    pub fn moving(&self) -> impl Iterator<Item = &ViewEntity> {
        self.moving.iter().filter_map(|&id| self.get(id))
    }

    /// The entity with this id.
    pub fn get(&self, id: EntityId) -> Option<&ViewEntity> {
        self.entities.get(&id)
    }

    /// The vehicle that the client sits in.
    pub fn own(&self) -> Option<&ViewEntity> {
        self.get(self.own?)
    }

    /// What happened in the last update. Each event appears in one frame only.
    pub fn events(&self) -> &[ViewEvent] {
        &self.events.fresh
    }

    pub(crate) fn states_of(&mut self, kind: KindId) -> impl Iterator<Item = &mut State> {
        self.entities.values_mut().filter(move |drawn| drawn.kind == kind).map(|drawn| &mut drawn.state)
    }

    /// A new definition may have moved the counts of events.
    pub(crate) fn forget_counts(&mut self) {
        self.emissions = Emissions::default();
    }

    pub(crate) fn clear_events(&mut self) {
        self.events.fresh.clear();
    }

    /// `news` names the watched entities that have had an update, and `impacts` is what the server has told of.
    pub(crate) fn update(
        &mut self,
        sources: &Sources,
        news: &[EntityId],
        impacts: &[(u64, Impact)],
        now: f64,
    ) {
        let &Sources { own, clock, heard, .. } = sources;
        let rate = f64::from(sources.setting.tick_rate());
        let elapsed =
            self.updated_at.replace(now).map_or(f64::INFINITY, |then| (now - then).max(0.0)).min(60.0);
        let coasted = self.heard + elapsed * rate;
        let error = heard as f64 - coasted;
        self.heard = coasted + error * if error > rate / 4.0 { 1.0 } else { (elapsed / 0.5).min(1.0) };
        self.own = own;
        self.events.fresh.clear();
        self.moving.extend(news);
        self.moving.extend(
            sources
                .prediction
                .present()
                .into_iter()
                .flat_map(|frame| frame.entities())
                .map(|entity| entity.id),
        );

        let mut order: Vec<_> =
            self.moving.iter().map(|&id| (self.carriers_of(id).take(TALLEST_LOAD).count(), id)).collect();
        order.sort_unstable();
        let mut drawn = BTreeSet::new();
        for (height, id) in order {
            // The newest prediction is for the tick that the clock has just passed, so one back is known.
            let timeline =
                if sources.is_predicted(id) { clock - 1.0 } else { self.watched_timeline(sources, id) };
            let carrier = self.carriers_of(id).next().filter(|carrier| height > 0 && drawn.contains(carrier));
            let is_carried = carrier
                .is_some_and(|carrier| self.draw_carried(sources, id, carrier, timeline, elapsed).is_some());
            if is_carried || self.draw(sources, id, timeline, elapsed) {
                drawn.insert(id);
            }
            self.emissions.update(sources, id, self.entities.get(&id), &mut self.events);
        }
        self.moving = drawn;
        let drawn_tick =
            |id| self.entities.get(&id).filter(|drawn| drawn.tier != Tier::Silent).map(|drawn| drawn.tick);
        self.events.update(sources, impacts, heard, drawn_tick);
    }

    /// What an entity was last drawn riding on, what that rode on, and so on.
    fn carriers_of(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        let below = |id: &EntityId| self.entities.get(id)?.state.carrier();
        std::iter::successors(below(&id), below)
    }

    /// Draws a load at its carrier's moment, with corrections eased in the carrier's frame.
    fn draw_carried(
        &mut self,
        sources: &Sources,
        id: EntityId,
        carrier: EntityId,
        timeline: f64,
        elapsed: f64,
    ) -> Option<()> {
        let (load, carrier) = (self.entities.get(&id)?, self.entities.get(&carrier)?);
        let (tick, is_predicted) = (carrier.tick, sources.is_predicted(id));
        // What is predicted is not drawn in the past, and the player's own vehicle not even briefly.
        let would_be_late = (is_predicted && carrier.tier != Tier::Predicted)
            || (self.own == Some(id) && (tick - timeline).abs() > 1.0);
        if would_be_late || sources.is_dropped(id) || (load.state.is_asleep() && carrier.state.is_asleep()) {
            return None;
        }
        let (body, sample) = (cargo::carry(sources, load, carrier, elapsed)?, sources.sample(id, tick)?);
        let tier = if is_predicted { Tier::Predicted } else { Tier::Watched };
        let (kind, state, last_frame) =
            (sample.kind, sources.shown(id, &sample), Some((load.body, load.tick)));
        // If it comes off, the whole gap between this and its true pose is then taken up as a correction.
        let (sampled, easing) = (body, Easing::default());
        self.entities
            .insert(id, ViewEntity { id, kind, tier, body, tick, state, sampled, easing, last_frame });
        Some(())
    }

    fn watched_timeline(&self, sources: &Sources, id: EntityId) -> f64 {
        let rate = f64::from(sources.setting.tick_rate());
        let interval = sources.update_interval(id).map_or(0.0, |ticks| ticks as f64);
        let smoothest = self.heard
            - UPDATES_BEHIND * interval.clamp(BEAT * rate, Band::FARTHEST.beats() as f64 * BEAT * rate);
        let is_target =
            sources.sightings.track(id).is_some_and(|track| sources.setting.is_vehicle(track.kind));
        if sources.rewind_ticks == 0 || !is_target {
            return smoothest;
        }
        // The server could not rewind to anything older, so a shot at it would miss.
        let oldest = sources.clock - PREDICTED_BEHIND - f64::from(sources.rewind_ticks);
        smoothest.max(oldest.min(self.heard))
    }

    /// Moves one entity on by a frame, and says whether the next frame must look at it again.
    fn draw(&mut self, sources: &Sources, id: EntityId, timeline: f64, elapsed: f64) -> bool {
        let is_predicted = sources.is_predicted(id);
        if sources.is_dropped(id) {
            self.entities.remove(&id);
            return false;
        }
        let rate = f64::from(sources.setting.tick_rate());
        let (mut tick, mut easing) = (timeline, Easing::default());
        // A projectile is too quick to blend, and a player who dodges it must see where it really is.
        if let Some(drawn) = self.entities.get(&id).filter(|drawn| !sources.is_projectile(drawn.kind)) {
            easing = drawn.easing;
            sources.sample(id, drawn.tick).inspect(|known| easing.absorb(&drawn.sampled, &known.body));
            let coasted = drawn.tick + elapsed * rate;
            let longest = if self.own == Some(id) { LONGEST_OWN_WARP } else { LONGEST_WARP };
            if drawn.state.is_asleep() {
                // It can skip ahead to another timeline, but going back could show it before it came to rest.
                tick = timeline.max(drawn.tick);
            } else if (timeline - coasted).abs() < longest * rate {
                tick = coasted + (timeline - coasted).clamp(-WARP * elapsed * rate, WARP * elapsed * rate);
            }
        }
        let Some(sample) = sources.sample(id, tick) else {
            self.entities.remove(&id);
            return true;
        };
        easing.decay(elapsed as f32);
        if let Some(kind) =
            sources.setting.kind(sample.kind).filter(|kind| is_predicted && kind.meets_level())
        {
            easing.keep_out_of(sources.level, kind, sample.body);
        }
        let tier = match is_predicted {
            true => Tier::Predicted,
            false if sample.is_final && easing.is_done() && sources.sightings.track(id).is_some() => {
                Tier::Silent
            }
            false => Tier::Watched,
        };
        let (kind, body) = (sample.kind, easing.apply(sample.body));
        let (state, last_frame) =
            (sources.shown(id, &sample), self.entities.get(&id).map(|drawn| (drawn.body, drawn.tick)));
        self.entities.insert(
            id,
            ViewEntity { id, kind, tier, body, tick, state, sampled: sample.body, easing, last_frame },
        );
        tier != Tier::Silent
    }
}
