//! A set of entities at one tick.

mod conditions;
mod edits;
mod entities;
mod error;
mod exits;
mod fallen;
mod id;
mod occupancy;
mod props;
mod queries;
mod restoring;
mod telemetry;

use std::sync::Arc;

pub use conditions::{Condition, Conditions};
pub(crate) use entities::Entities;
pub use error::WorldError;
pub(crate) use error::{check, within};
pub use id::EntityId;

use crate::collision::SweptCollider;
use crate::dynamics::{Stepper, are_touching};
use crate::joint::{self, Anchor, Target};
use crate::level::{Atmosphere, Level, LevelEdit};
use crate::numeric::random::fold;
use crate::{
    Body, Bounds, Emitted, Impact, Impulse, Input, Kind, KindId, ModelDef, Seat, Setting, State, Threads,
};

/// One simulated thing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entity {
    /// Which one it is.
    pub id: EntityId,
    /// What it is.
    pub kind: KindId,
    /// All the rest.
    pub state: State,
}

impl Entity {
    /// All that it can touch in its next tick, by its shapes, probes, rays and joints. Two entities whose bounds do not
    /// overlap cannot affect each other in that tick.
    ///
    /// # Panics
    /// If its kind is not one of the setting's.
    pub fn bounds(&self, setting: &Setting) -> Bounds {
        Bounds::new(&self.state, &self.swept_collider(setting))
    }

    pub(crate) fn swept_collider<'a>(&self, setting: &'a Setting) -> SweptCollider<'a> {
        let kind = setting.known(self.kind);
        SweptCollider::of(kind, &self.state.body(), &self.state, setting.tick_seconds() as f32)
    }
}

/// Entities in a setting, at one tick.
///
/// A world rebuilt from another's tick, conditions and entities, in any order, runs on to the same bits. So does
/// a world that holds only some of them, for as long as they touch none of the rest.
pub struct World {
    setting: Arc<Setting>,
    level: Level,
    conditions: Conditions,
    /// With the wind of the conditions.
    atmosphere: Atmosphere,
    tick: u64,
    next_id: u64,
    entities: Entities,
    stepper: Stepper,
    threads: Threads,
    /// What the game has done to proxies since the last step.
    owed_impulses: Vec<Impulse>,
}

/// The copy runs on to the same bits. It has nothing to tell of the last step, such as its impacts.
impl Clone for World {
    fn clone(&self) -> Self {
        Self {
            setting: self.setting.clone(),
            level: self.level.clone(),
            entities: self.entities.clone(),
            stepper: Stepper::default(),
            threads: self.threads.clone(),
            owed_impulses: self.owed_impulses.clone(),
            ..*self
        }
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World")
            .field("tick", &self.tick)
            .field("entities", &self.entities().len())
            .finish_non_exhaustive()
    }
}

impl World {
    /// An empty world at tick 0.
    pub fn new(setting: Arc<Setting>) -> Self {
        Self::at_tick(setting, 0)
    }

    /// An empty world whose first step will be `tick + 1`.
    pub fn at_tick(setting: Arc<Setting>, tick: u64) -> Self {
        Self {
            level: setting.level().clone(),
            conditions: Conditions::of(setting.level()),
            atmosphere: *setting.level().atmosphere(),
            setting,
            tick,
            next_id: 1,
            entities: Entities::default(),
            stepper: Stepper::default(),
            threads: Threads::default(),
            owed_impulses: Vec::new(),
        }
    }

    /// The facts that every peer shares.
    pub fn setting(&self) -> &Arc<Setting> {
        &self.setting
    }

    /// Shares each step between these threads. It changes no result.
    pub fn set_threads(&mut self, threads: Threads) {
        self.threads = threads;
    }

    /// The threads that step it. Other work may use them between steps.
    pub fn threads(&self) -> &Threads {
        &self.threads
    }

    /// Changes a definition. Entities of that kind keep whatever of their state still has a place, and wake.
    pub fn redefine(&mut self, kind: KindId, model: ModelDef) -> Result<(), WorldError> {
        let setting = self.setting.redefined(kind, model)?;
        let ids: Vec<EntityId> =
            self.entities().filter(|entity| entity.kind == kind).map(|entity| entity.id).collect();
        let removed: Vec<Entity> = ids.into_iter().filter_map(|id| self.remove(id).ok()).collect();
        let old = std::mem::replace(&mut self.setting, setting);
        self.stepper = Stepper::default();
        removed.into_iter().try_for_each(|entity| {
            let mut state = self.setting.known(kind).inherit(old.known(kind), &entity.state, self.tick);
            state.wake();
            self.restore(Entity { state, ..entity })
        })
    }

    /// Adds kinds to its setting, as [`Setting::extended`] does. No entity changes.
    pub fn add_kinds(&mut self, definitions: Vec<crate::Definition>) -> Result<(), WorldError> {
        self.setting = self.setting.extended(definitions)?;
        self.stepper = Stepper::default();
        Ok(())
    }

    /// Makes an entity one of another kind. It keeps its id and whatever of its state still has a place, and wakes.
    pub fn change_kind(&mut self, id: EntityId, kind: KindId) -> Result<(), WorldError> {
        let (new, old) = (self.kind(kind)?, self.find(id)?);
        let mut state = new.inherit(self.setting.known(old.kind), &old.state, self.tick);
        state.wake();
        self.remove(id)?;
        self.restore(Entity { id, kind, state })
    }

    /// The static world, with every edit so far.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Changes the level, and wakes whatever may have rested on the part that changed.
    pub fn edit_level(&mut self, edit: LevelEdit) -> Result<(), WorldError> {
        let region = self.level.edit(edit)?;
        self.wake_within(&region);
        Ok(())
    }

    /// Wakes every entity whose bounds overlap a region. A [rollback](crate::rollback) calls this where it crosses an
    /// edit to the level.
    pub fn wake_within(&mut self, region: &Bounds) {
        let sleepers: Vec<usize> = self.sleepers_within(*region).collect();
        sleepers.into_iter().for_each(|slot| self.entities.wake(slot));
    }

    /// Every entity that is awake, in no fixed order.
    pub fn awake(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.entities.awake().iter().map(|&slot| self.entities.at(slot))
    }

    /// The sleepers whose bounds overlap a region, in no fixed order. It searches a tree, and does not visit the rest.
    pub fn asleep_within(&self, region: Bounds) -> impl Iterator<Item = &Entity> {
        self.sleepers_within(region).map(|slot| self.entities.at(slot))
    }

    fn sleepers_within(&self, region: Bounds) -> impl Iterator<Item = usize> {
        let near = self.entities.sleepers_near(&region);
        near.filter(move |&slot| self.entities.at(slot).bounds(&self.setting).overlaps(&region))
    }

    /// The tick that was stepped last.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The entity with this id.
    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.entities.slot(id).map(|slot| self.entities.at(slot))
    }

    /// Every entity, in the order of their ids.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.entities.iter()
    }

    /// A hash of the tick and every entity, the same on every platform.
    pub fn hash(&self) -> u64 {
        self.entities().fold(self.tick, |hash, entity| {
            [entity.id.0, u64::from(entity.kind.0), entity.state.hash()].into_iter().fold(hash, fold)
        })
    }

    /// Steps one tick. An entity that is not in `inputs` keeps its last input, and unknown ids are ignored.
    /// Of two inputs for one entity, the later counts.
    pub fn step(&mut self, inputs: &[(EntityId, Input)]) {
        self.step_with(inputs.iter().map(|&(id, input)| (Seat::driver(id), input)));
    }

    /// As [`step`](Self::step), with inputs for any seats.
    pub fn step_seats(&mut self, inputs: &[(Seat, Input)]) {
        self.step_with(inputs.iter().copied());
    }

    fn step_with(&mut self, inputs: impl Iterator<Item = (Seat, Input)>) {
        self.tick += 1;
        let around = (&self.level, &self.atmosphere, &self.conditions);
        self.stepper.step(&self.setting, around, self.tick, &mut self.entities, inputs, &self.threads);
        self.stepper.outcome.impulses.append(&mut self.owed_impulses);
        self.keep_telemetry();
    }

    /// The entities that the last step moved, put to sleep, made or removed, in no fixed order.
    pub fn stepped(&self) -> impl Iterator<Item = EntityId> {
        self.stepper.stepped()
    }

    /// The members of each island of the last step, in the order of their ids. The islands have no fixed order.
    pub fn islands(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = EntityId>> {
        self.stepper.islands()
    }

    /// The impacts of the last step, in the order of their ids.
    pub fn impacts(&self) -> &[Impact] {
        &self.stepper.outcome.impacts
    }

    /// What models emitted in the last step, in the order of their entities' ids.
    pub fn events(&self) -> &[Emitted] {
        &self.stepper.outcome.events
    }

    /// What proxies took in the last step, and then from the game's pushes and blasts just before it.
    pub fn impulses(&self) -> &[Impulse] {
        &self.stepper.outcome.impulses
    }

    /// The entities that removed themselves in the last step, as they then were, in the order of their ids.
    pub fn ended(&self) -> &[Entity] {
        &self.stepper.outcome.ended
    }

    /// The entities that models made in the last step, as they then were, in the order of their ids.
    pub fn made(&self) -> &[Entity] {
        &self.stepper.outcome.made
    }

    /// Adds a new entity, awake, that holds its kind's safe input.
    pub fn spawn(&mut self, kind: KindId, body: Body) -> Result<EntityId, WorldError> {
        self.add(kind, self.kind(kind)?.state_at(body)?)
    }

    /// Adds a new entity that stays just where it is put, at no cost, until something touches it.
    pub fn spawn_asleep(&mut self, kind: KindId, body: Body) -> Result<EntityId, WorldError> {
        let mut state = self.kind(kind)?.state_at(body)?;
        state.fall_asleep();
        self.add(kind, state)
    }

    fn add(&mut self, kind: KindId, state: State) -> Result<EntityId, WorldError> {
        let id = EntityId(self.next_id);
        if id.0 == u64::MAX || id.maker().is_some() {
            return Err(WorldError::OutOfIds);
        }
        self.restore(Entity { id, kind, state }).map(|()| id)
    }

    /// Takes an entity out, and wakes whatever touched it.
    pub fn remove(&mut self, id: EntityId) -> Result<Entity, WorldError> {
        let entity = self.entities.remove(id).ok_or(WorldError::NoSuchEntity(id))?;
        let near = self.entities.sleepers_near(&entity.bounds(&self.setting));
        let touching: Vec<usize> =
            near.filter(|&slot| are_touching(&self.setting, &entity, self.entities.at(slot))).collect();
        touching.into_iter().for_each(|slot| self.entities.wake(slot));
        Ok(entity)
    }

    /// Makes a joint from one of an entity's couplings. It acts from the next step, and both ends wake.
    pub fn attach(&mut self, holder: EntityId, coupling: usize, to: Anchor) -> Result<(), WorldError> {
        let target = match to {
            Anchor::Entity(id) => Target::Entity(self.find(id)?),
            Anchor::Level(point) => Target::Level(point.into()),
        };
        let state = joint::attach(&self.setting, &self.level, self.find(holder)?, coupling, target)?;
        self.set_state(holder, state)
    }

    /// Releases the joint that a coupling holds. Both ends wake.
    pub fn detach(&mut self, holder: EntityId, coupling: usize) -> Result<(), WorldError> {
        let entity = self.find(holder)?;
        self.set_state(holder, joint::detach(&self.setting, entity, coupling)?)
    }

    fn find(&self, id: EntityId) -> Result<&Entity, WorldError> {
        self.get(id).ok_or(WorldError::NoSuchEntity(id))
    }

    fn kind(&self, id: KindId) -> Result<&Kind, WorldError> {
        self.setting.kind(id).ok_or(WorldError::NoSuchKind(id))
    }
}

/// A server reads one world from all its threads.
const _: fn(&World) -> &(dyn Send + Sync) = |world| world;
