//! Stepping part of a frame through one tick.

use std::sync::Arc;

use fullcircle_sim::{Entity, EntityId, Input, KindId, Setting, State, World};

use super::frame::{Frame, FrameEntity};
use super::kinematic_proxy::KinematicProxy;
use super::own_inputs::OwnInputs;
use super::pushing::{Pushing, StandIn};
use super::remote_inputs::RemoteInputs;
use super::requests::{Requests, Transfer};
use super::scheduled::ScheduledValues;
use super::telemetry::TelemetryLog;
use crate::client::level_history::LevelHistory;
use crate::kinds::schema_of;
use crate::wire::snapshot::MAX_ENTITIES;
use crate::{Request, Seat};

/// Everything besides the states that a tick depends on.
pub(super) struct StepInputs<'a> {
    pub requests: &'a Requests,
    pub own: &'a OwnInputs,
    pub remote: &'a RemoteInputs,
    pub scheduled: &'a ScheduledValues,
    pub level: &'a LevelHistory,
}

impl StepInputs<'_> {
    /// The input of each of an entity's seats. Where nothing is known, it is guessed from the input that the seat has.
    pub fn of(&self, setting: &Setting, entity: &Entity, tick: u64) -> impl Iterator<Item = (Seat, Input)> {
        let kind = &setting.kinds()[usize::from(entity.kind.0)];
        kind.schema().stations().map(move |index| {
            let seat = Seat { entity: entity.id, index };
            let is_own = |tick: u64| self.requests.seat_at(tick) == Some(seat);
            let known = match is_own(tick) {
                true => self.own.get(tick),
                false => self.remote.get(seat, tick).or(is_own(tick - 1).then(|| kind.safe_input_at(index))),
            };
            let held = kind.schema().input_at(&entity.state, index);
            // A passenger would feel every guess being taken back.
            let guessed = || match self.aboard(tick) == Some(entity.id) {
                true => held,
                false => self.remote.guesses.after(setting, kind, (seat, tick), held),
            };
            (seat, known.map_or_else(guessed, |input| kind.schema().relevant(index, input)))
        })
    }

    /// Whether an entity's inputs for a tick are other than those that `state` holds.
    pub fn differ(&self, setting: &Setting, entity: &Entity, tick: u64, state: &State) -> bool {
        let schema = schema_of(setting, entity.kind);
        self.of(setting, entity, tick).any(|(seat, input)| schema.input_at(state, seat.index) != input)
    }

    pub fn aboard(&self, tick: u64) -> Option<EntityId> {
        self.requests.seat_at(tick).map(|seat| seat.entity)
    }

    /// Whether a request may affect an entity in a tick. Someone who gets out has to look at everything.
    pub fn handles(&self, id: EntityId, tick: u64) -> bool {
        self.requests
            .due_at(tick)
            .any(|(request, transfer, _)| transfer.is_some() || request.joint_ends().contains(&Some(id)))
    }
}

pub(super) struct Stepper {
    /// Holds only the entities being stepped, and only for one tick.
    world: World,
    pub proxies: Vec<KinematicProxy>,
    /// More proxies: those that predicted projectiles may hit.
    pub targets: Vec<KinematicProxy>,
    /// The most entities that are simulated in one tick. The farthest of the rest coast.
    pub most: usize,
    /// Entities simulated so far, counted once for each tick.
    pub steps: u64,
    /// And those that were not, for want of the ground around them.
    pub groundless_steps: u64,
    /// The newest tick in which anything was not simulated, but only coasted or stood in.
    pub approximated_at: Option<u64>,
    pub telemetry: TelemetryLog,
}

impl Stepper {
    pub fn new(setting: Arc<Setting>) -> Self {
        Self {
            world: World::new(setting),
            proxies: Vec::new(),
            targets: Vec::new(),
            most: usize::MAX,
            steps: 0,
            groundless_steps: 0,
            approximated_at: None,
            telemetry: TelemetryLog::default(),
        }
    }

    pub fn move_to(&mut self, setting: Arc<Setting>) {
        (self.world, self.proxies, self.targets) = (World::new(setting), Vec::new(), Vec::new());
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
        inputs: &StepInputs,
    ) -> Frame {
        let mut members: Vec<&FrameEntity> = before
            .held
            .iter()
            .zip(reached)
            .filter(|(_, reached)| **reached)
            .map(|(held, _)| &**held)
            .collect();
        if let Some(own) =
            inputs.aboard(tick).and_then(|own| before.get(own)).filter(|_| members.len() > self.most)
        {
            let distance =
                |held: &FrameEntity| held.entity.state.position().distance_squared(own.state.position());
            members.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        }
        // Simulated over ground that is missing, it would fall through.
        let level = inputs.level.at(tick).0;
        let groundless: Vec<&FrameEntity> =
            members.extract_if(.., |held| !level.is_loaded_around(&held.bounds)).collect();
        let count = members.len().min(self.most);
        self.groundless_steps += groundless.len() as u64;
        members.extend(groundless);
        let (simulated, coasting) = members.split_at(count);
        self.approximated_at = self.approximated_at.max((!coasting.is_empty()).then_some(tick));
        let alighted = self.fill_world(tick, before, simulated, coasting, inputs);
        let steered =
            simulated.iter().map(|held| &held.entity).chain(alighted.and_then(|id| self.world.get(id)));
        let seats: Vec<_> = steered.flat_map(|entity| inputs.of(self.setting(), entity, tick)).collect();
        self.telemetry.prepare(&mut self.world, simulated.iter().map(|held| held.entity.id));
        self.world.step_seats(&seats);

        let world = &self.world;
        let is_among = |id: EntityId, list: &[&FrameEntity]| list.iter().any(|held| held.entity.id == id);
        self.steps += world.stepped().filter(|&id| is_among(id, simulated)).count() as u64;
        let (mut held, mut ended) = (Vec::with_capacity(before.held.len()), Vec::new());
        for (last, &is_reached) in before.held.iter().zip(reached) {
            match world.get(last.entity.id) {
                Some(stepped) => held.push(otherwise.share_or_make(world.setting(), stepped)),
                None if is_reached => ended.push(last.entity.id),
                None => held.push(otherwise.find(last.entity.id).unwrap_or(last).clone()),
            }
        }
        let new = world.made().iter().chain(alighted.and_then(|id| world.get(id)));
        for entity in
            new.filter(|entity| before.get(entity.id).is_none()).take(MAX_ENTITIES.saturating_sub(held.len()))
        {
            let index = held.partition_point(|other| other.entity.id < entity.id);
            held.insert(index, otherwise.share_or_make(world.setting(), entity));
        }
        let is_untouched = |id: EntityId| before.get(id).is_some() && !is_among(id, &members);
        let kept = otherwise
            .impacts
            .iter()
            .filter(|impact| is_untouched(impact.entity) && impact.other.is_none_or(is_untouched));
        // The server reports those between stand-ins, or between one and the level.
        let is_held = |id: EntityId| before.get(id).is_some() || held.iter().any(|held| held.entity.id == id);
        let felt = world
            .impacts()
            .iter()
            .filter(|impact| is_held(impact.entity) || impact.other.is_some_and(is_held));
        let impacts = kept.chain(felt).copied().collect();
        let after = Frame { held, ended, impacts };
        self.telemetry.note(world, &after);
        after
    }

    /// These entities were all checked against the setting when they were read, so none is refused.
    /// Returns the walker that has got out, if one has.
    fn fill_world(
        &mut self,
        tick: u64,
        before: &Frame,
        simulated: &[&FrameEntity],
        coasting: &[&FrameEntity],
        inputs: &StepInputs,
    ) -> Option<EntityId> {
        let (world, (level, edited)) = (&mut self.world, inputs.level.at(tick));
        world.reset(tick - 1);
        world.restore_level(level.clone());
        _ = world.set_conditions(inputs.scheduled.conditions_at(tick));
        simulated.iter().for_each(|held| _ = world.restore(held.entity.clone()));
        edited.iter().for_each(|region| world.wake_within(region));
        coasting.iter().for_each(|held| _ = world.restore_kinematic(held.entity.clone()));
        let own = inputs.aboard(tick).and_then(|own| before.get(own)).filter(|_| !self.proxies.is_empty());
        let pushing = own.map(|own| Pushing::of(world.setting(), before, own)).unwrap_or_default();
        // So that stand-ins cost no more than what is simulated. The nearest come first.
        let mut room = simulated.len();
        for proxy in self.proxies.iter().chain(&self.targets) {
            if before.get(proxy.id()).is_none()
                && simulated.iter().any(|held| held.bounds.overlaps(&proxy.bounds))
            {
                let entity = proxy.at(world.setting(), tick - 1);
                match pushing.stand_in(world.setting(), &entity) {
                    StandIn::Kinematic => _ = world.restore_kinematic(entity),
                    StandIn::Dynamic if room > 0 => {
                        room -= 1;
                        _ = world.restore(entity);
                    }
                    StandIn::Dynamic | StandIn::Absent => {}
                }
                self.approximated_at = self.approximated_at.max(Some(tick));
            }
        }
        // One that fails here changes nothing, as on the server.
        let mut alighted = None;
        for (request, transfer, seat) in inputs.requests.due_at(tick) {
            let taken = if let Request::Sit(seat) = request { Some(*seat) } else { None };
            match (transfer, seat) {
                (Some(Transfer::Board(walker)), _) => {
                    if let Ok(walker) = world.remove(*walker) {
                        move_weight(world, walker.kind, None, taken);
                    }
                }
                (Some(Transfer::Move(kind)), _) => move_weight(world, *kind, seat, taken),
                (Some(Transfer::Alight(walker)), Some(seat)) => {
                    if world.alight(walker, seat, false).is_ok() {
                        alighted = Some(walker.id);
                        move_weight(world, walker.kind, Some(seat), None);
                    }
                }
                _ => _ = request.apply_joint(world, seat.map(|seat| seat.entity)),
            }
        }
        for id in simulated.iter().map(|held| held.entity.id).chain(alighted) {
            inputs.scheduled.fields_at(id, tick).for_each(|change| _ = world.feed(id, change));
        }
        alighted
    }
}

/// Takes a walker's mass from the vehicle that it leaves, and gives it to the one that it enters.
fn move_weight(world: &mut World, walker: KindId, from: Option<Seat>, to: Option<Seat>) {
    let [from, to] = [from, to].map(|seat| seat.map(|seat| seat.entity));
    let mass = world.setting().kind(walker).map_or(0.0, |kind| kind.seated_mass());
    for (vehicle, change) in [(from, -mass), (to, mass)].into_iter().filter(|_| from != to) {
        if let Some(entity) = vehicle.and_then(|id| world.get(id))
            && let Some(kind) = world.setting().kind(entity.kind)
        {
            let (id, mass) = (entity.id, kind.occupants_mass(&entity.state) + change);
            _ = world.set_occupants(id, mass);
        }
    }
}
