//! Stepping one island through one tick.

use super::islands::{Island, Islands, Member};
use super::solver::Solver;
use super::{Impact, Motion};
use crate::contact::Collisions;
use crate::float::Limit;
use crate::level::{Level, Nearby};
use crate::model::{Ground, Hit, Runner, TickContext};
use crate::random::fold;
use crate::world::Entities;
use crate::{Setting, Vec3};

/// The least number of substeps a second. Springs and tyres are stable at this rate.
const SUBSTEP_RATE: u32 = 240;
/// An entity rests while no point of it moves faster than this, in metres a second.
const REST_SPEED: f32 = 0.03;
const SECONDS_TO_SLEEP: f64 = 0.5;
/// The level is motion 0, so a member's motion comes one after its place in the island.
const LEVEL: usize = 0;

/// How hard the solver works. It follows from the island alone.
struct Effort {
    substeps: u32,
    /// Passes in the first substep, which has no earlier impulses to start from.
    first_passes: u32,
}

impl Effort {
    fn choose(setting: &Setting, bodies: usize, has_contacts: bool) -> Self {
        let (rate, first_passes) = match bodies {
            _ if !has_contacts => (SUBSTEP_RATE, 0),
            1 => (2 * SUBSTEP_RATE, 4),
            _ => (2 * SUBSTEP_RATE, 16),
        };
        Self { substeps: rate.div_ceil(setting.tick_rate()), first_passes }
    }
}

/// Everything that one tick shares between its islands.
pub(super) struct Scene<'a> {
    pub setting: &'a Setting,
    pub level: &'a Level,
    pub tick: u64,
    pub islands: &'a Islands,
}

impl Scene<'_> {
    fn members<'a>(&'a self, island: &'a Island) -> impl Iterator<Item = &'a Member> {
        island.members.iter().map(|&index| &self.islands.members[index])
    }

    /// A member's place in its island.
    fn place(&self, island: &Island, member: usize) -> usize {
        let id = |index: usize| self.islands.members[index].id;
        island.members.partition_point(|&other| id(other) < id(member))
    }
}

/// Buffers for stepping an island. They keep their capacity and nothing else.
#[derive(Default)]
pub(super) struct IslandStep {
    motions: Vec<Motion>,
    hits: Vec<Option<Hit>>,
    /// Where each member's hits begin.
    first_hits: Vec<usize>,
    runners: Vec<Box<dyn Runner>>,
    /// By kind.
    spare_runners: Vec<Vec<Box<dyn Runner>>>,
    solver: Solver,
    nearby: Nearby,
    collisions: Collisions,
}

impl IslandStep {
    pub fn run(
        &mut self,
        scene: &Scene,
        island: &Island,
        entities: &mut Entities,
        impacts: &mut Vec<Impact>,
    ) {
        self.meet_level(scene, island);
        self.meet_each_other(scene, island);
        let effort = Effort::choose(scene.setting, island.members.len(), !self.solver.is_empty());
        let substep_seconds = scene.setting.tick_seconds() as f32 / effort.substeps as f32;
        self.begin_models(scene, island, entities, substep_seconds);
        for substep in 0..effort.substeps {
            self.substep(substep_seconds, if substep == 0 { effort.first_passes } else { 1 });
        }
        self.solver.bounce(&mut self.motions);
        self.report_impacts(scene, island, impacts);
        self.round(scene, island, entities);
    }

    fn meet_level(&mut self, scene: &Scene, island: &Island) {
        self.solver.clear();
        self.hits.clear();
        self.first_hits.clear();
        self.motions.clear();
        self.motions.push(Motion::FIXED);
        for (place, member) in scene.members(island).enumerate() {
            let mover = member.mover(scene.setting);
            self.motions.push(Motion::new(mover.kind, &member.body));
            self.nearby.gather(
                scene.level,
                scene.level.place(member.position),
                &mover.swept(&mover.kind.reach),
            );
            let down = mover.rotation * Vec3::NEG_Y;
            self.first_hits.push(self.hits.len());
            for probe in &mover.kind.chassis.probes {
                self.hits.push(self.nearby.cast(
                    scene.level,
                    mover.rotation * probe.origin,
                    down,
                    probe.length,
                ));
            }
            let contacts = self.collisions.with_level(&mover, scene.level, &self.nearby);
            self.solver.add([place + 1, LEVEL], contacts, &self.motions);
        }
    }

    fn meet_each_other(&mut self, scene: &Scene, island: &Island) {
        for link in island.links {
            let motions = link.members.map(|member| scene.place(island, member) + 1);
            self.solver.add(motions, &scene.islands.contacts[link.contacts.clone()], &self.motions);
            for footing in &scene.islands.footings[link.footings.clone()] {
                let hit =
                    &mut self.hits[self.first_hits[scene.place(island, footing.member)] + footing.probe];
                if hit.is_none_or(|hit| footing.distance < hit.distance) {
                    let ground =
                        Ground::Body { index: scene.place(island, footing.support) + 1, arm: footing.arm };
                    *hit = Some(Hit { distance: footing.distance, normal: footing.normal, ground });
                }
            }
        }
    }

    fn begin_models(
        &mut self,
        scene: &Scene,
        island: &Island,
        entities: &mut Entities,
        substep_seconds: f32,
    ) {
        let world_seed = scene.setting.def().seed;
        self.spare_runners.resize_with(scene.setting.kinds().len(), Vec::new);
        for (place, member) in scene.members(island).enumerate() {
            let kind = scene.setting.known(member.kind);
            let state = entities.state_mut(member.slot);
            let last_input = kind.schema().input(state);
            if let Some(input) = member.input {
                kind.schema().set_input(state, input);
            }
            if member.input.is_some() || state.is_asleep() {
                state.wake();
            }
            let context = TickContext {
                level: scene.level,
                place: scene.level.place(member.position),
                world_seed,
                seed: fold(fold(world_seed, scene.tick), member.id.0),
                seconds: scene.setting.tick_seconds() as f32,
                substep_seconds,
                input: member.input.unwrap_or(last_input),
                last_input,
                hits: &self.hits[self.first_hits[place]..][..kind.chassis.probes.len()],
                motions: &self.motions,
                own: place + 1,
            };
            let mut runner =
                self.spare_runners[usize::from(member.kind.0)].pop().unwrap_or_else(&kind.make_runner);
            runner.begin(kind.schema().model_values(state), &context);
            self.runners.push(runner);
        }
    }

    fn substep(&mut self, seconds: f32, passes: u32) {
        let motions = &mut self.motions[..];
        self.runners.iter_mut().for_each(|runner| runner.substep(motions));
        motions[1..].iter_mut().for_each(|motion| motion.fall(seconds));
        self.solver.warm_start(motions);
        (0..passes).for_each(|_| self.solver.push(motions, seconds));
        motions[1..].iter_mut().for_each(|motion| motion.advance(seconds));
        self.solver.relax(motions, seconds);
    }

    fn report_impacts(&self, scene: &Scene, island: &Island, impacts: &mut Vec<Impact>) {
        let member = |motion: usize| &scene.islands.members[island.members[motion - 1]];
        impacts.extend(self.solver.blows().map(|blow| {
            let [own, other] = blow.motions;
            let shift = self.motions[own].shift + blow.contact.arm_a;
            Impact {
                entity: member(own).id,
                other: (other != LEVEL).then(|| member(other).id),
                point: member(own).body.position + shift.as_dvec3(),
                normal: blow.contact.normal,
                speed: blow.speed,
                impulse: blow.impulse,
            }
        }));
    }

    /// Puts the results on the grid. An island sleeps as one, once all of it has rested long enough.
    fn round(&mut self, scene: &Scene, island: &Island, entities: &mut Entities) {
        let mut least_rest = i64::MAX;
        let results = self.runners.drain(..).zip(&self.motions[1..]);
        for (member, (mut runner, motion)) in scene.members(island).zip(results) {
            let kind = scene.setting.known(member.kind);
            let state = entities.state_mut(member.slot);
            let is_settled = runner.finish(kind.schema().model_values_mut(state));
            self.spare_runners[usize::from(member.kind.0)].push(runner);
            state.shift(motion.shift);
            state.set_motion(motion.rotation, motion.velocity, motion.spin);
            let moved = motion.shift.length() + motion.turn.length() * kind.radius();
            let speed =
                (moved / scene.setting.tick_seconds() as f32).at_least(motion.velocity.length() / 2.0);
            least_rest = least_rest.min(state.count_rest(is_settled && speed < REST_SPEED));
        }
        if least_rest >= scene.setting.ticks_in(SECONDS_TO_SLEEP) as i64 {
            scene.members(island).for_each(|member| entities.state_mut(member.slot).fall_asleep());
        }
    }
}
