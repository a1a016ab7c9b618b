//! Stepping part of a frame through one tick.

use std::sync::Arc;

use fullcircle_sim::{Bounds, Entity, EntityId, Input, Setting, World};

use super::frame::{Frame, Held};
use super::history::History;
use super::levels::Levels;
use super::relays::Relays;
use super::requests::Requests;
use crate::Seat;

/// A guide is carried on by its velocity for at most this many seconds after it was seen.
const GUIDE_COASTING: f64 = 0.5;

/// Everything besides the states that a tick depends on.
pub(super) struct Causes<'a> {
    pub requests: &'a Requests,
    pub history: &'a History,
    pub relays: &'a Relays,
    pub levels: &'a Levels,
}

impl Causes<'_> {
    /// Where nothing is known, the entity keeps the input that it has.
    pub fn input(&self, setting: &Setting, entity: &Entity, tick: u64) -> Input {
        let kind = &setting.kinds()[usize::from(entity.kind.0)];
        let drives = |tick: u64| self.requests.seat_at(tick).and_then(Seat::drives) == Some(entity.id);
        let known = match drives(tick) {
            true => self.history.get(tick),
            false => self.relays.get(entity.id, tick).or(drives(tick - 1).then(|| kind.safe_input())),
        };
        known.map_or_else(|| kind.schema().input(&entity.state), |input| kind.schema().relevant(0, input))
    }

    pub fn aboard(&self, tick: u64) -> Option<EntityId> {
        self.requests.seat_at(tick).map(|seat| seat.entity)
    }

    /// Whether a request for a joint names an entity in a tick.
    pub fn handles(&self, id: EntityId, tick: u64) -> bool {
        self.requests.joints_at(tick).any(|(request, _)| request.joint_ends().contains(&Some(id)))
    }
}

/// A watched entity that predicted ones may rest on or run into.
pub(super) struct Guide {
    seen: u64,
    entity: Entity,
    /// All that it can reach by coasting.
    bounds: Bounds,
}

impl Guide {
    pub fn new(setting: &Setting, seen: u64, entity: Entity) -> Self {
        let travel = entity.state.body().velocity.length() * GUIDE_COASTING as f32;
        Self { seen, bounds: entity.bounds(setting).grown(travel), entity }
    }
}

pub(super) struct Stepper {
    /// Holds only the entities being stepped, and only for one tick.
    world: World,
    pub guides: Vec<Guide>,
    /// The most entities that are simulated in one tick. The farthest of the rest coast.
    pub most: usize,
    /// Entities simulated so far, counted once for each tick.
    pub steps: u64,
    /// And those that were not, for want of the ground around them.
    pub groundless_steps: u64,
}

impl Stepper {
    pub fn new(setting: Arc<Setting>) -> Self {
        Self {
            world: World::new(setting),
            guides: Vec::new(),
            most: usize::MAX,
            steps: 0,
            groundless_steps: 0,
        }
    }

    pub fn move_to(&mut self, setting: Arc<Setting>) {
        (self.world, self.guides) = (World::new(setting), Vec::new());
    }

    pub fn setting(&self) -> &Setting {
        self.world.setting()
    }

    /// Steps the entities of `before` that are `reached`. The rest, and their impacts, are as in `otherwise`.
    pub fn step(
        &mut self,
        tick: u64,
        before: &Frame,
        reached: &[bool],
        otherwise: &Frame,
        causes: &Causes,
    ) -> Frame {
        let mut members: Vec<&Held> = before
            .held
            .iter()
            .zip(reached)
            .filter(|(_, reached)| **reached)
            .map(|(held, _)| &**held)
            .collect();
        if let Some(own) =
            causes.aboard(tick).and_then(|own| before.get(own)).filter(|_| members.len() > self.most)
        {
            let distance = |held: &Held| held.entity.state.position().distance_squared(own.state.position());
            members.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        }
        // Simulated over ground that is missing, it would fall through.
        let level = causes.levels.at(tick).0;
        let groundless: Vec<&Held> = members.extract_if(.., |held| level.lacks(&held.bounds)).collect();
        let count = members.len().min(self.most);
        self.groundless_steps += groundless.len() as u64;
        members.extend(groundless);
        let (simulated, coasting) = members.split_at(count);
        self.fill_world(tick, simulated, coasting, causes);
        let inputs: Vec<_> = simulated
            .iter()
            .map(|held| (held.entity.id, causes.input(self.setting(), &held.entity, tick)))
            .collect();
        self.world.step(&inputs);

        let world = &self.world;
        let is_simulated = |id: EntityId| simulated.iter().any(|held| held.entity.id == id);
        self.steps += world.stepped().filter(|&id| is_simulated(id)).count() as u64;
        let held = before.held.iter().map(|held| match world.get(held.entity.id) {
            Some(stepped) => otherwise.share_or_make(world.setting(), stepped),
            None => otherwise.find(held.entity.id).unwrap_or(held).clone(),
        });
        let is_untouched = |id: EntityId| before.get(id).is_some() && world.get(id).is_none();
        let kept = otherwise
            .impacts
            .iter()
            .filter(|impact| is_untouched(impact.entity) && impact.other.is_none_or(is_untouched));
        Frame { held: held.collect(), impacts: kept.chain(world.impacts()).copied().collect() }
    }

    /// These entities were all checked against the setting when they were read, so none is refused.
    fn fill_world(&mut self, tick: u64, simulated: &[&Held], coasting: &[&Held], causes: &Causes) {
        let (world, (level, edited)) = (&mut self.world, causes.levels.at(tick));
        world.reset(tick - 1);
        world.restore_level(level.clone());
        simulated.iter().for_each(|held| _ = world.restore(held.entity.clone()));
        edited.iter().for_each(|region| world.wake_within(region));
        coasting.iter().for_each(|held| _ = world.restore_as_guide(held.entity.clone()));
        let (rate, longest) = (world.setting().tick_rate(), world.setting().ticks_in(GUIDE_COASTING));
        for Guide { seen, entity, .. } in self
            .guides
            .iter()
            .filter(|guide| simulated.iter().any(|held| held.bounds.overlaps(&guide.bounds)))
        {
            let state = entity.state.coasted((tick - 1).saturating_sub(*seen).min(longest) as u16, rate);
            _ = world.restore_as_guide(Entity { state, ..*entity });
        }
        // One that fails here changes nothing, as on the server.
        for (request, seat) in causes.requests.joints_at(tick) {
            _ = request.work_joint(world, seat.map(|seat| seat.entity));
        }
    }
}
