//! The client's own timeline: the predicted entities at each tick since the last that is certain.

use std::collections::VecDeque;
use std::sync::Arc;

use fullcircle_sim::{Bounds, Entity, EntityId, Input, Setting, World};

use crate::wire::snapshot::Snapshot;
use crate::wire::state::schema_of;

/// An entity at one tick. Ticks share it for as long as it does not change.
pub(crate) struct Predicted {
    pub entity: Entity,
    bounds: Bounds,
}

/// The predicted entities at one tick, in the order of their ids.
#[derive(Clone, Default)]
pub(crate) struct Frame(Vec<Arc<Predicted>>);

impl Frame {
    fn find(&self, id: EntityId) -> Option<&Arc<Predicted>> {
        self.0.binary_search_by_key(&id, |held| held.entity.id).ok().map(|index| &self.0[index])
    }

    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.find(id).map(|held| &held.entity)
    }

    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.0.iter().map(|held| &held.entity)
    }

    /// Keeps this frame's copy of an entity if it is the same, so that equal means shared.
    fn share_or_make(&self, setting: &Setting, entity: &Entity) -> Arc<Predicted> {
        let held = self.find(entity.id).filter(|held| held.entity == *entity).cloned();
        held.unwrap_or_else(|| Arc::new(Predicted { bounds: entity.bounds(setting), entity: entity.clone() }))
    }

    fn holds(&self, predicted: &Arc<Predicted>) -> bool {
        self.find(predicted.entity.id).is_some_and(|held| Arc::ptr_eq(held, predicted))
    }
}

/// The input for an entity at a tick, or `None` to keep the one that it has.
pub(super) trait Inputs: Fn(&Entity, u64) -> Option<Input> {}

impl<F: Fn(&Entity, u64) -> Option<Input>> Inputs for F {}

pub(crate) struct Prediction {
    /// The tick of the first frame.
    first: u64,
    frames: VecDeque<Frame>,
    /// The tick of the last snapshot.
    confirmed: Option<u64>,
    /// Holds only the entities being stepped, and only for one tick.
    scratch: World,
}

impl Prediction {
    pub(super) fn new(setting: Arc<Setting>) -> Self {
        Self { first: 0, frames: VecDeque::new(), confirmed: None, scratch: World::new(setting) }
    }

    pub fn oldest(&self) -> u64 {
        self.first
    }

    pub fn newest(&self) -> Option<u64> {
        self.frames.len().checked_sub(1).map(|last| self.first + last as u64)
    }

    pub fn frame(&self, tick: u64) -> Option<&Frame> {
        self.frames.get(usize::try_from(tick.checked_sub(self.first)?).ok()?)
    }

    pub fn present(&self) -> Option<&Frame> {
        self.frames.back()
    }

    pub(super) fn confirmed(&self) -> Option<u64> {
        self.confirmed
    }

    pub(super) fn forget_before(&mut self, tick: u64) {
        while self.first < tick && self.frames.len() > 1 {
            self.frames.pop_front();
            self.first += 1;
        }
    }

    /// Takes the server's state for a tick, and replays what that changes. Returns the steps taken.
    pub(super) fn confirm(&mut self, snapshot: &Snapshot, inputs: &impl Inputs) -> u64 {
        self.confirmed = Some(snapshot.tick);
        let old = self.frame(snapshot.tick).cloned().unwrap_or_else(|| {
            (self.first, self.frames) = (snapshot.tick, VecDeque::from([Frame::default()]));
            Frame::default()
        });
        let entities =
            snapshot.entities.iter().map(|entity| old.share_or_make(self.scratch.setting(), entity));
        self.frames[(snapshot.tick - self.first) as usize] = Frame(entities.collect());
        self.replay(snapshot.tick, old, inputs)
    }

    /// Steps again from `start`, whose frame was `old`, only what a difference can reach.
    fn replay(&mut self, start: u64, mut old: Frame, inputs: &impl Inputs) -> u64 {
        let mut steps = 0;
        for index in (start - self.first) as usize + 1..self.frames.len() {
            let tick = self.first + index as u64;
            let (before, old_after) =
                (self.frames[index - 1].clone(), std::mem::take(&mut self.frames[index]));
            let setting = self.scratch.setting();
            let differs = |held: &Arc<Predicted>| {
                let schema = schema_of(setting, held.entity.kind);
                let used = old_after.get(held.entity.id).map(|after| schema.input(&after.state));
                !old.holds(held) || used != Some(input_for(setting, &held.entity, tick, inputs))
            };
            // Where an entity was matters as much as where it is: what it touched there is now untouched.
            let vacated = old.0.iter().filter(|held| !before.holds(held)).map(|held| held.bounds);
            let reached = reach(&before, differs, vacated.collect());
            let (after, stepped) = self.step(tick, &before, &reached, &old_after, inputs);
            self.frames[index] = after;
            steps += stepped;
            old = old_after;
        }
        steps
    }

    /// Steps one more tick.
    pub(super) fn advance(&mut self, inputs: &impl Inputs) {
        let (Some(newest), Some(before)) = (self.newest(), self.frames.back().cloned()) else { return };
        let setting = self.scratch.setting();
        let stirs = |held: &Arc<Predicted>| {
            let Entity { kind, state, .. } = &held.entity;
            !state.is_asleep()
                || schema_of(setting, *kind).input(state)
                    != input_for(setting, &held.entity, newest + 1, inputs)
        };
        let reached = reach(&before, stirs, Vec::new());
        let (after, _) = self.step(newest + 1, &before, &reached, &before, inputs);
        self.frames.push_back(after);
    }

    /// Steps the entities that are `reached`. The rest come out as they are in `otherwise`.
    fn step(
        &mut self,
        tick: u64,
        before: &Frame,
        reached: &[bool],
        otherwise: &Frame,
        inputs: &impl Inputs,
    ) -> (Frame, u64) {
        let world = &mut self.scratch;
        world.reset(tick - 1);
        let mut given = Vec::new();
        for (entity, _) in before.entities().zip(reached).filter(|(_, reached)| **reached) {
            if world.restore(entity.clone()).is_ok() {
                given.extend(inputs(entity, tick).map(|input| (entity.id, input)));
            }
        }
        world.step(&given);
        let after = before.0.iter().map(|held| match world.get(held.entity.id) {
            Some(stepped) => otherwise.share_or_make(world.setting(), stepped),
            None => otherwise.find(held.entity.id).unwrap_or(held).clone(),
        });
        (Frame(after.collect()), world.stepped().count() as u64)
    }

    #[cfg(feature = "tamper")]
    pub(super) fn overwrite(&mut self, entity: &Entity) {
        let forged = Frame::default().share_or_make(self.scratch.setting(), entity);
        let present = self.frames.back_mut().into_iter().flat_map(|frame| &mut frame.0);
        present.filter(|held| held.entity.id == entity.id).for_each(|held| *held = forged.clone());
    }
}

fn input_for(setting: &Setting, entity: &Entity, tick: u64, inputs: &impl Inputs) -> Input {
    let schema = schema_of(setting, entity.kind);
    inputs(entity, tick).map_or_else(|| schema.input(&entity.state), |input| schema.relevant(input))
}

/// Marks the seeds, and all that is joined to one or to `regions` by a chain of overlapping bounds.
fn reach(frame: &Frame, is_seed: impl Fn(&Arc<Predicted>) -> bool, mut regions: Vec<Bounds>) -> Vec<bool> {
    let mut reached: Vec<bool> = frame.0.iter().map(is_seed).collect();
    regions
        .extend(frame.0.iter().zip(&reached).filter(|(_, reached)| **reached).map(|(held, _)| held.bounds));
    while let Some(region) = regions.pop() {
        for (held, reached) in frame.0.iter().zip(&mut reached) {
            if !*reached && held.bounds.overlaps(&region) {
                *reached = true;
                regions.push(held.bounds);
            }
        }
    }
    reached
}
