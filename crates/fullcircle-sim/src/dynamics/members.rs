//! The entities that take part in a tick.

use parry3d::bounding_volume::Aabb;
use smallvec::SmallVec;

use crate::collision::SweptCollider;
use crate::state::tuning::Tuned;
use crate::state::{GridPoint, offset_to_grid, to_metres};
use crate::world::Entities;
use crate::{Body, Bounds, Entity, EntityId, Input, Kind, KindId, Seat, Setting, Threads, Vec3};

const UNLISTED: usize = usize::MAX;
/// The fewest members whose reading repays waking a thread.
const LEAST_SHARE: usize = 200;

/// An entity that is awake in this tick, or near one that is.
pub(crate) struct Member {
    pub slot: usize,
    pub id: EntityId,
    pub kind: KindId,
    pub posture: u8,
    /// Of its centre of mass, which a posture can move off the position in its state.
    pub position: GridPoint,
    pub body: Body,
    /// Each seat's input, where that is not the one in its state.
    inputs: SmallVec<[(u8, Input); 2]>,
    /// It pushes others, and nothing moves it off its course.
    pub is_kinematic_proxy: bool,
    pub has_joints: bool,
    pub tuned: Tuned,
    pub wants_telemetry: bool,
    /// How far open its ramp is.
    pub ramp: Option<f32>,
    steering: f32,
    deviation: f32,
    /// All that its colliders and probes can touch, from its centre of mass.
    pub(super) reach: Aabb,
    pub(super) bounds: Bounds,
    pub(super) may_meet_sleepers: bool,
}

impl Member {
    fn unread(slot: usize) -> Self {
        Self {
            slot,
            id: EntityId(0),
            kind: KindId(0),
            posture: 0,
            position: [0; 3],
            body: Body::default(),
            inputs: SmallVec::new(),
            is_kinematic_proxy: false,
            has_joints: false,
            tuned: Tuned::default(),
            wants_telemetry: false,
            ramp: None,
            steering: 0.0,
            deviation: 0.0,
            reach: Aabb::new_invalid(),
            bounds: Bounds { min: [0; 3], max: [0; 3] },
            may_meet_sleepers: false,
        }
    }

    fn read(&mut self, setting: &Setting, entities: &Entities) {
        let Entity { id, kind, state } = entities.at(self.slot);
        let fittings = &setting.known(*kind).chassis.fittings;
        (self.id, self.kind, self.position, self.body) = (*id, *kind, state.grid_position(), state.body());
        let schema = setting.known(*kind).schema();
        self.inputs.retain(|(seat, input)| {
            *input = schema.relevant(*seat, *input);
            *input != schema.input_at(state, *seat)
        });
        self.is_kinematic_proxy = entities.is_kinematic_proxy(self.slot);
        self.wants_telemetry = entities.telemetry.contains_key(id);
        self.tuned = setting.known(*kind).tuned(state).unwrap_or_default();
        self.has_joints = fittings.holds(state).next().is_some();
        let swept = SweptCollider::of(setting.known(*kind), &self.body, state, setting.tick_seconds() as f32);
        (self.ramp, self.steering) = (swept.ramp, swept.steering);
        (self.deviation, self.reach) = (swept.deviation, swept.reach());
        self.bounds = Bounds::reaching(state, &swept, self.reach);
        self.may_meet_sleepers = entities.may_have_sleepers_near(&self.bounds);
        self.posture = setting.known(*kind).posture(state);
        if self.posture != 0 {
            self.recentre(setting);
        }
    }

    #[cold]
    fn recentre(&mut self, setting: &Setting) {
        let (centre, kind) = setting.known(self.kind).centred(self.posture);
        let steps = offset_to_grid(self.body.rotation * centre);
        self.position = [0, 1, 2].map(|axis| self.position[axis] + steps[axis]);
        self.body.position = to_metres(self.position);
        let swept = SweptCollider::new(kind, &self.body, self.ramp, setting.tick_seconds() as f32);
        (self.deviation, self.reach) = (swept.deviation, swept.reach());
    }

    /// Its kind in its posture, measured from its centre of mass.
    #[inline]
    pub fn shape<'a>(&self, setting: &'a Setting) -> &'a Kind {
        setting.known(self.kind).centred(self.posture).1
    }

    /// From the position in its state to its centre of mass, in its own axes.
    #[inline]
    pub fn centre(&self, setting: &Setting) -> Vec3 {
        setting.known(self.kind).centred(self.posture).0
    }

    pub fn new_input(&self, seat: u8) -> Option<Input> {
        self.inputs.iter().find(|given| given.0 == seat).map(|given| given.1)
    }

    pub fn has_new_input(&self) -> bool {
        !self.inputs.is_empty()
    }

    pub fn swept_collider<'a>(&self, setting: &'a Setting) -> SweptCollider<'a> {
        let (Body { rotation, velocity, angular_velocity: spin, .. }, seconds) =
            (self.body, setting.tick_seconds() as f32);
        SweptCollider {
            kind: self.shape(setting),
            rotation,
            travel: velocity * seconds,
            deviation: self.deviation,
            ramp: self.ramp,
            velocity,
            spin,
            seconds,
            steering: self.steering,
        }
    }
}

fn is_new(setting: &Setting, entity: &Entity, seat: u8, input: Input) -> bool {
    let schema = setting.known(entity.kind).schema();
    schema.relevant(seat, input) != schema.input_at(&entity.state, seat)
}

#[derive(Default)]
pub(super) struct Members {
    pub all: Vec<Member>,
    /// For each slot of the world, its place in `all`.
    listed: Vec<usize>,
}

impl Members {
    /// Starts a tick with the entities that are awake, and those that a new input wakes.
    pub fn gather(
        &mut self,
        setting: &Setting,
        entities: &Entities,
        inputs: impl Iterator<Item = (Seat, Input)>,
        threads: &Threads,
    ) {
        self.all.drain(..).for_each(|member| self.listed[member.slot] = UNLISTED);
        self.listed.resize(self.listed.len().max(entities.slot_count()), UNLISTED);
        entities.awake().iter().for_each(|&slot| self.add(slot));
        // Inputs mostly come in the order in which their entities were made.
        let mut next = 0;
        for (seat, input) in inputs {
            let Some(slot) = entities.slot_guessing(seat.entity, next) else { continue };
            next = slot + 1;
            if self.listed[slot] == UNLISTED && is_new(setting, entities.at(slot), seat.index, input) {
                self.add(slot);
            }
            if let Some(member) = self.all.get_mut(self.listed[slot]) {
                member.inputs.retain(|given| given.0 != seat.index);
                member.inputs.push((seat.index, input));
            }
        }
        threads.share(
            &mut vec![(); threads.worth(self.all.len(), LEAST_SHARE)],
            &mut self.all,
            |_, _| false,
            |(), members| members.iter_mut().for_each(|member| member.read(setting, entities)),
        );
    }

    /// The place of a sleeper, which is added if need be.
    pub fn list(&mut self, setting: &Setting, entities: &Entities, slot: usize) -> usize {
        if self.listed[slot] == UNLISTED {
            self.add(slot);
            self.all[self.listed[slot]].read(setting, entities);
        }
        self.listed[slot]
    }

    fn add(&mut self, slot: usize) {
        self.listed[slot] = self.all.len();
        self.all.push(Member::unread(slot));
    }
}
