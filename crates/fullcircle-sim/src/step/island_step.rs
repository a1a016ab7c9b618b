//! Stepping one island through one tick.

use super::effort::Effort;
use super::islands::{Footing, Island, Islands, Member};
use super::motion::LEVEL;
use super::solver::{Blow, Solver};
use super::{Impact, Motion};
use crate::Setting;
use crate::contact::{Collisions, Contact};
use crate::float::Limit;
use crate::level::{Level, Nearby};
use crate::model::{Ground, Hit, Runner, Strike, TickContext};
use crate::random::fold;
use crate::world::Entities;

/// An entity rests while no point of it moves faster than this, in metres a second.
const REST_SPEED: f32 = 0.03;
const SECONDS_TO_SLEEP: f64 = 0.5;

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
    /// For each motion, how many contacts lie between it and the level.
    depths: Vec<u32>,
    knocks: Vec<f32>,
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
        let effort =
            Effort::choose(scene.setting.tick_rate(), self.solver.pairs(), &self.motions, &mut self.depths);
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
        self.find_knocks(scene, island);
        for (place, member) in scene.members(island).enumerate() {
            let mut mover = member.mover(scene.setting);
            mover.stray += self.knocks[place];
            self.first_hits.push(self.hits.len());
            if member.is_guide {
                self.motions.push(Motion::unstoppable(&member.body));
                self.hits.extend(mover.kind.chassis.probes.iter().map(|_| None));
                continue;
            }
            self.motions.push(Motion::new(mover.kind, &member.body));
            self.nearby.gather(
                scene.level,
                scene.level.place(member.position),
                &mover.swept(&mover.kind.reach),
            );
            self.hits.extend(mover.probe_level(scene.level, &self.nearby));
            let contacts = self.collisions.with_level(&mover, scene.level, &self.nearby);
            self.solver.add([place + 1, LEVEL], contacts, mover.kind.chassis.rolling_arm, &self.motions);
        }
    }

    /// How far another member may knock each one in this tick. The level within that distance must be
    /// ready for it, or a blow could drive it through a wall.
    fn find_knocks(&mut self, scene: &Scene, island: &Island) {
        self.knocks.clear();
        self.knocks.resize(island.members.len(), 0.0);
        for link in island.links {
            let [a, b] = link.members.map(|member| &scene.islands.members[member]);
            let closing = |contact: &Contact| (b.body.velocity - a.body.velocity).dot(contact.normal);
            let speed =
                scene.islands.contacts[link.contacts.clone()].iter().map(closing).fold(0.0, f32::at_least);
            let [first, second] = [a, b].map(|member| scene.setting.known(member.kind).mass());
            for (member, share) in link.members.into_iter().zip([second, first]) {
                let knock = &mut self.knocks[scene.place(island, member)];
                *knock =
                    knock.at_least(speed * share / (first + second) * scene.setting.tick_seconds() as f32);
            }
        }
    }

    fn meet_each_other(&mut self, scene: &Scene, island: &Island) {
        for link in island.links {
            let motions = link.members.map(|member| scene.place(island, member) + 1);
            let [a, b] = link
                .members
                .map(|member| scene.setting.known(scene.islands.members[member].kind).chassis.rolling_arm);
            self.solver.add(
                motions,
                &scene.islands.contacts[link.contacts.clone()],
                a.at_least(b),
                &self.motions,
            );
            for &Footing { member, support, hit } in &scene.islands.footings[link.footings.clone()] {
                let nearest = &mut self.hits[self.first_hits[scene.place(island, member)] + hit.probe];
                if !scene.islands.members[member].is_guide
                    && nearest.is_none_or(|nearest| hit.distance < nearest.distance)
                {
                    let ground = Ground::Body { index: scene.place(island, support) + 1, arm: hit.arm };
                    *nearest = Some(Hit { distance: hit.distance, normal: hit.normal, ground });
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

    fn report_impacts(&mut self, scene: &Scene, island: &Island, impacts: &mut Vec<Impact>) {
        let member = |motion: usize| &scene.islands.members[island.members[motion - 1]];
        for Blow { motions: [own, other], contact, speed, impulse } in self.solver.blows() {
            // Two bodies crumple alike. Against the level, one takes it all.
            let energy =
                0.5 * impulse / (1.0 + contact.restitution) * speed * if other == LEVEL { 1.0 } else { 0.5 };
            for (motion, arm) in
                [(own, contact.arm_a), (other, contact.arm_b)].into_iter().filter(|side| side.0 != LEVEL)
            {
                self.runners[motion - 1]
                    .strike(Strike { point: member(motion).body.rotation.inverse() * arm, energy });
            }
            impacts.push(Impact {
                entity: member(own).id,
                other: (other != LEVEL).then(|| member(other).id),
                piece: contact.piece,
                point: member(own).body.position + (self.motions[own].shift + contact.arm_a).as_dvec3(),
                normal: contact.normal,
                speed,
                impulse,
            });
        }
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
