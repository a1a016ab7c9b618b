//! Volumes that tell the game what comes into them and what goes out.

mod saving;

use std::collections::{BTreeMap, BTreeSet};

use fullcircle_sim::{Body, DVec3, EntityId, Volume, World};
use saving::Restored;
use serde::{Deserialize, Serialize};

use super::lag_compensation::PoseHistory;
use super::{ServerError, ServerEvent};
use crate::kinds::with_kind;

const MOST: usize = 16_384;
/// Triggers are found by the squares of this many metres that they reach into.
const CELL: f64 = 128.0;

/// Nothing travels this many metres in a tick.
const LONGEST_STEP: f64 = 20.0;

/// Names one trigger. A server never gives the same id to two, and a [save](crate::save) keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TriggerId(pub u64);

#[derive(Default)]
pub struct Triggers {
    volumes: BTreeMap<TriggerId, Volume>,
    cells: BTreeSet<([i32; 2], TriggerId)>,
    inside: BTreeSet<(EntityId, TriggerId)>,
    /// Those that were in a new trigger when it was added. They may be asleep.
    waiting: Vec<EntityId>,
    last_id: u64,
    restored: Restored,
}

fn cells([low, high]: [DVec3; 2]) -> impl Iterator<Item = [i32; 2]> {
    let span = |low: f64, high: f64| (low / CELL).floor() as i32..=(high / CELL).floor() as i32;
    span(low.x, high.x).flat_map(move |x| span(low.z, high.z).map(move |z| [x, z]))
}

/// The triggers that are filed under a key.
fn under<K: Ord + Copy>(set: &BTreeSet<(K, TriggerId)>, key: K) -> impl Iterator<Item = TriggerId> {
    set.range((key, TriggerId(0))..=(key, TriggerId(u64::MAX))).map(|(_, trigger)| *trigger)
}

impl Triggers {
    pub fn add(&mut self, world: &World, volume: Volume) -> Result<TriggerId, ServerError> {
        let id = match self.take_restored(&volume) {
            Some(id) => id,
            None if self.volumes.len() == MOST => return Err(ServerError::TooManyTriggers),
            None => {
                self.last_id += 1;
                TriggerId(self.last_id)
            }
        };
        self.waiting.extend(world.overlapping(&volume));
        self.insert(id, volume);
        Ok(id)
    }

    pub fn skip_ids_of(&mut self, other: &Self) {
        self.last_id = other.last_id;
    }

    fn insert(&mut self, id: TriggerId, volume: Volume) {
        self.cells.extend(cells(volume.bounds().corners()).map(|cell| (cell, id)));
        self.volumes.insert(id, volume);
    }

    pub fn remove(&mut self, id: TriggerId) -> Result<(), ServerError> {
        let volume = self.volumes.remove(&id).ok_or(ServerError::NoSuchTrigger(id))?;
        cells(volume.bounds().corners()).for_each(|cell| _ = self.cells.remove(&(cell, id)));
        self.restored.forget(id, &volume);
        self.inside.retain(|(_, trigger)| *trigger != id);
        self.waiting.retain(|_| !self.volumes.is_empty());
        Ok(())
    }

    /// Call after each step, with the entities that the game added, moved or removed before it.
    pub fn check(&mut self, world: &World, history: &PoseHistory, placed: &[EntityId]) -> Vec<ServerEvent> {
        self.finish_restoring();
        if self.volumes.is_empty() {
            return Vec::new();
        }
        let start = |id: EntityId| {
            let flung =
                |body: Body| body.position - body.velocity.as_dvec3() * world.setting().tick_seconds();
            let woken = || {
                history.stepped(id, 0).filter(|_| world.made().iter().all(|made| made.id != id)).map(flung)
            };
            // A host that mirrors its proxy far away has teleported it.
            let is_near = |from: &DVec3| {
                history.stepped(id, 0).is_some_and(|to| to.position.distance(*from) < LONGEST_STEP)
            };
            history.stepped(id, 1).map(|body| body.position).or_else(woken).filter(is_near)
        };
        // One that the game has put somewhere has not come by any path.
        let mut moved: BTreeMap<EntityId, Option<DVec3>> =
            world.stepped().map(|id| (id, start(id))).collect();
        moved.extend(placed.iter().map(|&id| (id, None)));
        self.waiting.drain(..).for_each(|id| _ = moved.entry(id).or_default());
        let mut events = Vec::new();
        moved.into_iter().for_each(|(id, from)| self.follow(world, id, from, &mut events));
        events.sort_by(|a, b| a.0.total_cmp(&b.0));
        events.into_iter().map(|(_, event)| event).collect()
    }

    /// Adds one entity's events, each after the share of the tick at which it happened.
    fn follow(
        &mut self,
        world: &World,
        id: EntityId,
        from: Option<DVec3>,
        events: &mut Vec<(f32, ServerEvent)>,
    ) {
        let found = with_kind(world, id);
        let mut near: BTreeSet<TriggerId> = under(&self.inside, id).collect();
        if let Some((entity, kind)) = found {
            let (to, reach) = (entity.state.position(), DVec3::splat(kind.radius().into()));
            let swept = [to.min(from.unwrap_or(to)) - reach, to.max(from.unwrap_or(to)) + reach];
            near.extend(cells(swept).flat_map(|cell| under(&self.cells, cell)));
        }
        for trigger in near {
            let (volume, was_inside) = (&self.volumes[&trigger], self.inside.remove(&(id, trigger)));
            let is_inside =
                found.is_some_and(|(entity, kind)| volume.holds(kind, &entity.state.body(), &entity.state));
            let crossing = || volume.entry(world.setting(), found?.0, from?);
            let entry = if was_inside { None } else { crossing().or(is_inside.then_some(1.0)) };
            if let Some(share) = entry {
                let tick = world.tick() as f64 - 1.0 + f64::from(share);
                let velocity = found.map(|(entity, _)| entity.state.body().velocity).unwrap_or_default();
                events.push((share, ServerEvent::Entered { trigger, entity: id, tick, velocity }));
            }
            if is_inside {
                self.inside.insert((id, trigger));
            } else if was_inside || entry.is_some() {
                events.push((1.0, ServerEvent::Exited { trigger, entity: id }));
            }
        }
    }
}
