//! Working out what a client predicted, from a recording that has only its hashes.
//!
//! The ticks before a wrong prediction are stepped again, less what the client did not know. Where that comes to the
//! hash that the client sent, it is what the client had.

use std::collections::{BTreeMap, VecDeque};

use fullcircle::recording::Miss;
use fullcircle::sim::level::Level;
use fullcircle::sim::{Entity, EntityId, Input, World};
use fullcircle::{Cause, Difference, Seat};
use serde::Serialize;

/// Seconds of the past that are kept.
const KEPT: f64 = 2.5;
/// So many entities are stepped, from within so many metres of the two that matter.
const AROUND: (usize, f64) = (24, 12.0);
/// The entity steps that one inspection spends on searches. After that, each correction gets one try.
const EFFORT: u64 = 10_000_000;

/// One entity at one tick: each field's path and unit, what the client had, and what the server did.
#[derive(Clone, Serialize)]
pub(super) struct Differences {
    pub entity: String,
    pub tick: u64,
    pub fields: Vec<(String, &'static str, f64, f64)>,
}

#[derive(Default)]
pub(super) struct Finding {
    /// Whether it came to the client's own hash.
    pub is_proved: bool,
    /// Where it first differs, and the own entity at the first wrong tick.
    pub first: Option<Differences>,
    pub own: Option<Differences>,
}

#[derive(Default)]
pub(super) struct Hindsight {
    /// A state stands until the next. `None` is gone.
    states: BTreeMap<EntityId, VecDeque<(u64, Option<Entity>)>>,
    levels: VecDeque<(u64, Level)>,
    steps: u64,
}

impl Hindsight {
    /// Call after each tick, with all that it may have changed.
    pub fn observe(&mut self, world: &World, changed: impl Iterator<Item = EntityId>) {
        let (tick, kept) = (world.tick(), world.setting().ticks_in(KEPT));
        for id in changed {
            let states = self.states.entry(id).or_default();
            states.push_back((tick, world.get(id).cloned()));
            while states.get(1).is_some_and(|next| next.0 + kept < tick) {
                states.pop_front();
            }
        }
        self.levels.push_back((tick, world.level().clone()));
        self.levels.drain(..self.levels.len().saturating_sub(kept as usize));
        if tick.is_multiple_of(kept) {
            self.states.retain(|_, states| {
                states.back().is_some_and(|(then, last)| last.is_some() || then + kept > tick)
            });
        }
    }

    fn at(&self, id: EntityId, tick: u64) -> Option<&Entity> {
        self.states.get(&id)?.iter().rfind(|state| state.0 <= tick)?.1.as_ref()
    }

    /// `world` is at the first tick that the client's hash had wrong.
    pub fn explain(&mut self, world: &World, own: Seat, miss: &Miss) -> Finding {
        let (tick, oldest) = (world.tick(), self.levels.front().map_or(0, |level| level.0));
        let before = |ticks: u64| tick.saturating_sub(ticks).max(oldest);
        let (likeliest, others) = match miss.origin.cause {
            Cause::Divergence => return Finding::default(),
            // The last of the other drivers' inputs that the client had. They are passed on a little early.
            Cause::WrongGuess => {
                (before(miss.lag.saturating_sub(3).max(1)), before(miss.lag.saturating_add(6))..tick)
            }
            _ => (miss.origin.tick.saturating_sub(1).clamp(oldest, tick), 0..0),
        };
        let (cast, mut fallback) = (self.cast(world, own.entity, miss.origin.entity), None);
        for from in [likeliest].into_iter().chain(others.filter(|&from| from != likeliest)) {
            let finding = self.try_from(world, from, &cast, own, miss);
            self.steps += (tick - from) * cast.len() as u64;
            if finding.is_proved {
                return finding;
            }
            fallback.get_or_insert(finding);
            if self.steps > EFFORT {
                break;
            }
        }
        fallback.unwrap_or_default()
    }

    fn cast(&self, world: &World, own: EntityId, culprit: EntityId) -> Vec<EntityId> {
        let radius =
            |entity: &Entity| world.setting().kind(entity.kind).map_or(0.0, |kind| f64::from(kind.radius()));
        let leads: Vec<&Entity> = [own, culprit].into_iter().filter_map(|id| world.get(id)).collect();
        let gap = |other: &Entity| {
            let gaps = leads.iter().map(|lead| {
                lead.state.position().distance(other.state.position()) - radius(lead) - radius(other)
            });
            gaps.fold(f64::INFINITY, f64::min)
        };
        let mut near: Vec<_> =
            world.entities().map(|other| (gap(other), other.id)).filter(|near| near.0 < AROUND.1).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter().take(AROUND.0).map(|near| near.1).chain([own, culprit]).collect()
    }

    fn try_from(&self, world: &World, from: u64, cast: &[EntityId], own: Seat, miss: &Miss) -> Finding {
        let (cause, culprit, last) = (miss.origin.cause, miss.origin.entity, world.tick());
        let mut belief = World::at_tick(world.setting().clone(), from);
        if let Some((_, level)) = self.levels.iter().find(|level| level.0 == from) {
            belief.restore_level(level.clone());
        }
        let is_known =
            |id: &&EntityId| cause != Cause::UnknownEntity || **id != culprit || culprit == own.entity;
        cast.iter()
            .filter(is_known)
            .filter_map(|&id| self.at(id, from))
            .for_each(|entity| _ = belief.restore(entity.clone()));
        let mut first = None;
        for tick in from + 1..=last {
            let mut inputs: Vec<(Seat, Input)> = Vec::new();
            for entity in belief.entities() {
                let schema = world.setting().kinds()[usize::from(entity.kind.0)].schema();
                inputs.extend(schema.stations().map(|index| Seat { entity: entity.id, index }).filter_map(
                    |seat| {
                        // An input that never came is taken to be like the next that did.
                        let when = if seat == own && cause == Cause::LateInput { last } else { tick };
                        let real =
                            self.at(entity.id, when).filter(|_| seat == own || cause != Cause::WrongGuess)?;
                        Some((seat, schema.input_at(&real.state, seat.index)))
                    },
                ));
            }
            belief.step_seats(&inputs);
            first = first
                .or_else(|| self.compare(&belief, culprit))
                .or_else(|| self.compare(&belief, own.entity));
        }
        let is_proved = belief.get(own.entity).is_some_and(|held| held.state.hash() as u32 == miss.hash);
        Finding { is_proved, first, own: self.compare(&belief, own.entity) }
    }

    fn compare(&self, belief: &World, id: EntityId) -> Option<Differences> {
        let (held, real) = belief
            .get(id)
            .zip(self.at(id, belief.tick()))
            .filter(|(held, real)| held != real && held.kind == real.kind)?;
        let kind = belief.setting().kind(held.kind)?;
        let fields = Difference::between(kind.schema(), &held.state, &real.state).into_iter();
        let fields = fields
            .map(|one| (kind.path_of(&one.field), one.field.unit(), one.predicted, one.actual))
            .collect();
        Some(Differences { entity: id.to_string(), tick: belief.tick(), fields })
    }
}
