//! Working out what a client predicted, from a recording that has only its hashes.
//!
//! The ticks before a wrong prediction are stepped again, less what the client did not know. Where that comes to the
//! hash that the client sent, it is what the client had. Stepped on to the last wrong tick, it gives the size of the
//! correction.

use std::collections::{BTreeMap, VecDeque};

use fullcircle::recording::{Miss, Testimony};
use fullcircle::sim::level::Level;
use fullcircle::sim::{Entity, EntityId, Input, World};
use fullcircle::{Cause, Seat};
use serde::Serialize;

use super::readings::{self, Reading};

/// Seconds of the past that are kept.
const KEPT: f64 = 2.5;
/// So many entities are stepped, from within so many metres of the two that matter.
const AROUND: (usize, f64) = (24, 12.0);
/// The entity steps that one inspection spends on searches. After that, each correction gets one try, and after
/// twice as many, none.
const EFFORT: u64 = 10_000_000;

/// What a client had wrong of one entity at one tick.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Differences {
    pub entity: String,
    pub tick: u64,
    pub readings: Vec<Reading>,
}

/// What a client is thought to have known, and not known, when it first went wrong.
#[derive(Clone)]
pub(super) struct Belief {
    own: Seat,
    miss: Miss,
    first_wrong: u64,
    /// The last tick of which it knew everything.
    from: u64,
    cast: Vec<EntityId>,
}

pub(super) struct Finding {
    /// Whether it came to the client's own hash.
    pub is_proved: bool,
    /// Where it first differs, and then the own entity at the last tick.
    pub tables: Vec<Differences>,
    /// How far the own entity is from the server's there.
    pub metres: Option<f32>,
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

    fn oldest(&self) -> u64 {
        self.levels.front().map_or(0, |level| level.0)
    }

    /// The fields that a client gave itself.
    pub fn reported(&self, world: &World, testimony: &Testimony) -> Differences {
        let (id, tick) = testimony.compared;
        let latest = self.states.get(&id).and_then(|states| states.iter().rev().find_map(|it| it.1.as_ref()));
        let kind = latest.and_then(|entity| world.setting().kind(entity.kind));
        let readings = readings::by_path(kind, &testimony.differences, &testimony.places);
        Differences { entity: id.to_string(), tick, readings }
    }

    /// `world` is at the first tick that the client's hash had wrong. With `searches`, it tries other beliefs until
    /// one gives that hash.
    pub fn explain(
        &mut self,
        world: &World,
        own: Seat,
        miss: &Miss,
        searches: bool,
    ) -> Option<(Belief, Finding)> {
        let (tick, oldest) = (world.tick(), self.oldest());
        let before = |ticks: u64| tick.saturating_sub(ticks).max(oldest);
        let (likeliest, others) = match miss.origin.cause {
            _ if self.steps > 2 * EFFORT => return None,
            Cause::Divergence => return None,
            // The last of the other drivers' inputs that the client had. They are passed on a little early.
            Cause::WrongGuess => {
                (before(miss.lag.saturating_sub(3).max(1)), before(miss.lag.saturating_add(6))..tick)
            }
            _ => (miss.origin.tick.saturating_sub(1).clamp(oldest, tick), 0..0),
        };
        let (cast, mut fallback) = (self.cast(world, own.entity, miss.origin.entity), None);
        for from in [likeliest].into_iter().chain(others.filter(|&from| searches && from != likeliest)) {
            let belief = Belief { own, miss: *miss, first_wrong: tick, from, cast: cast.clone() };
            let finding = self.play(world, &belief, tick);
            if finding.is_proved {
                return Some((belief, finding));
            }
            fallback.get_or_insert((belief, finding));
            if self.steps > EFFORT {
                break;
            }
        }
        fallback
    }

    /// How far off the client's own entity had come by `last_wrong`, unless that is too long ago to work out.
    /// A client that has not recovered by then is taken to have been corrected as soon as news could reach it.
    pub fn error_at(
        &mut self,
        world: &World,
        belief: &Belief,
        last_wrong: u64,
        has_recovered: bool,
    ) -> Option<f32> {
        let Belief { miss, first_wrong, from, .. } = *belief;
        let (from, last) = match miss.origin.cause {
            // News of other drivers keeps coming, so it is never older than it was at first.
            Cause::WrongGuess => (from + (last_wrong - first_wrong), last_wrong),
            _ if has_recovered => (from, last_wrong),
            _ => (from, last_wrong.min(first_wrong.saturating_add(miss.lag))),
        };
        let is_possible = from >= self.oldest() && self.steps <= 2 * EFFORT;
        is_possible.then(|| self.play(world, &Belief { from, ..belief.clone() }, last).metres)?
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

    /// Steps what the client believed, up to the tick `last`.
    fn play(&mut self, world: &World, belief: &Belief, last: u64) -> Finding {
        let Belief { own, miss, first_wrong, from, ref cast } = *belief;
        let (cause, culprit) = (miss.origin.cause, miss.origin.entity);
        self.steps += (last - from) * cast.len() as u64;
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
                        let when = if seat == own && cause == Cause::LateInput {
                            tick.max(first_wrong)
                        } else {
                            tick
                        };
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
        let (held, real) = (belief.get(own.entity), self.at(own.entity, last));
        let mut tables: Vec<_> = first.into_iter().chain(self.compare(&belief, own.entity)).collect();
        tables.dedup();
        Finding {
            is_proved: held.is_some_and(|held| held.state.hash() as u32 == miss.hash),
            tables,
            metres: held
                .zip(real)
                .map(|(held, real)| held.state.position().distance(real.state.position()) as f32),
        }
    }

    fn compare(&self, belief: &World, id: EntityId) -> Option<Differences> {
        let (held, real) = belief
            .get(id)
            .zip(self.at(id, belief.tick()))
            .filter(|(held, real)| held != real && held.kind == real.kind)?;
        let kind = belief.setting().kind(held.kind)?;
        // A state from before its kind was redefined may have other fields.
        kind.schema().state(real.state.values())?;
        let readings = readings::between(kind, &held.state, &real.state);
        Some(Differences { entity: id.to_string(), tick: belief.tick(), readings })
    }
}
