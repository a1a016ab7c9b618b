//! Stepping one island through one tick.

mod ballast;
mod continuous;
mod ending;

use parry3d::bounding_volume::BoundingVolume;

use super::buoyancy::Buoyancy;
use super::chains::Chains;
use super::crew::Loan;
use super::effort::Effort;
use super::islands::{Island, Islands};
use super::joints::Tie;
use super::links::Footing;
use super::motion::LEVEL;
use super::solver::{Blow, Solver};
use super::{Impact, Member, Motion, Outcome};
use crate::chassis::Nature;
use crate::contact::{Collisions, Contact};
use crate::float::Limit;
use crate::level::{Level, Nearby, Sea};
use crate::model::{Assembly, Consequences, Forces, Ground, Hit, Runner, Strike, TickContext};
use crate::random::fold;
use crate::{EntityId, Input, Setting};
use continuous::Sweep;

/// Everything that one tick shares between its islands.
pub(super) struct Scene<'a> {
    pub setting: &'a Setting,
    pub level: &'a Level,
    pub tick: u64,
    pub islands: &'a Islands,
}

impl Scene<'_> {
    pub fn members<'a>(&'a self, island: &'a Island) -> impl Iterator<Item = &'a Member> {
        island.members.iter().map(|&index| self.islands.member(index))
    }
}

/// What the step has found out about one member, besides its contacts and probes.
#[derive(Default)]
struct Situation {
    sea: Option<Sea>,
    /// Waves will move it again, however still it is now.
    is_adrift: bool,
    is_touching: bool,
    is_ramp_down: bool,
    clearance: Option<f32>,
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
    /// The places of members that rest one on the other, and for each member the heaviest mass that it bears.
    rests: Vec<[usize; 2]>,
    loads: Vec<f32>,
    /// `None` for a member that does not meet the level.
    sweeps: Vec<Option<Sweep>>,
    situations: Vec<Situation>,
    carriers: Vec<Option<EntityId>>,
    ties: Vec<Tie>,
    chains: Chains,
    stations: Vec<[Input; 2]>,
    consequences: Consequences,
    /// One entity's counts of its events, before the tick.
    counts: Vec<i64>,
    buoyancy: Buoyancy,
    solver: Solver,
    nearby: Nearby,
    collisions: Collisions,
}

impl IslandStep {
    pub fn run(&mut self, scene: &Scene, island: &Island, loans: &mut [Loan], outcome: &mut Outcome) {
        scene.find_ties(island, loans, &mut self.ties);
        scene.find_carriers(island, loans, &self.ties, &mut self.carriers);
        self.chains.find(&mut self.ties, island.members.len() + 1);
        self.meet_level(scene, island);
        self.meet_water(scene, island);
        self.meet_each_other(scene, island);
        let pairs = self.solver.pairs().chain(self.ties.iter().map(|tie| tie.motions));
        let effort = Effort::choose(scene.setting.tick_rate(), pairs, &self.motions, &mut self.depths);
        let substep_seconds = scene.setting.tick_seconds() as f32 / effort.substeps as f32;
        self.begin_models(scene, island, loans, substep_seconds);
        for substep in 0..effort.substeps {
            // What touches nothing is not deflected.
            if substep > 0 && effort.first_passes > 0 {
                let left = (effort.substeps - substep) as f32 * substep_seconds;
                self.renew_stale_contacts(scene, island, substep_seconds, left);
            }
            self.apply_forces(substep_seconds);
            match substep {
                0 if effort.is_tall => self.find_loads(substep_seconds, effort.first_passes),
                0 => self.push_apart(substep_seconds, effort.first_passes),
                _ => self.push_apart(substep_seconds, 1),
            }
            self.advance(substep_seconds);
        }
        self.solver.bounce(&mut self.motions);
        self.solver.hold_off_level(&mut self.motions, substep_seconds);
        self.stop_cores(scene, island);
        self.report_impacts(scene, island, &mut outcome.impacts);
        self.end(scene, island, loans, outcome);
    }

    fn meet_level(&mut self, scene: &Scene, island: &Island) {
        self.solver.clear();
        self.hits.clear();
        self.first_hits.clear();
        self.motions.clear();
        self.sweeps.clear();
        self.situations.clear();
        self.situations.resize_with(island.members.len(), Situation::default);
        self.motions.push(Motion::FIXED);
        self.motions.extend(scene.members(island).map(|member| match member.is_guide {
            true => Motion::unstoppable(&member.body),
            false => Motion::new(scene.setting.known(member.kind), &member.body),
        }));
        if !island.links.is_empty() {
            self.ballast(scene, island);
        }
        self.find_knocks(scene, island);
        for (place, member) in scene.members(island).enumerate() {
            let mut traveller = member.traveller(scene.setting);
            traveller.stray += self.knocks[place];
            self.first_hits.push(self.hits.len());
            if member.is_guide || !traveller.kind.chassis.nature.meets_level() {
                self.hits.extend(traveller.kind.chassis.probes.iter().map(|_| None));
                self.sweeps.push(None);
                continue;
            }
            self.nearby.gather(
                scene.level,
                scene.level.place(member.position),
                &member.reach.loosened(self.knocks[place]),
            );
            self.hits.extend(traveller.probe_level(scene.level, &self.nearby));
            let contacts = self.collisions.with_level(&traveller, scene.level, &self.nearby);
            self.sweeps.push(Some(Sweep::new(
                &self.motions[place + 1],
                &traveller,
                self.nearby.has_obstacles() && !contacts.is_empty(),
            )));
            self.solver.add(
                [place + 1, LEVEL],
                contacts,
                (traveller.kind.chassis.rolling_arm, None),
                &self.motions,
            );
            self.situations[place].is_touching = contacts.iter().any(|contact| contact.bears(1.0));
            self.situations[place].is_ramp_down =
                contacts.iter().any(|contact| contact.on_ramp && contact.gap < 0.0);
            let range = traveller.kind.chassis.altimeter;
            if range > 0.0 {
                self.situations[place].clearance =
                    scene.level.clearance(&mut self.nearby, member.position, range);
            }
        }
    }

    fn meet_water(&mut self, scene: &Scene, island: &Island) {
        self.buoyancy.clear();
        let seconds = scene.setting.tick_seconds();
        for (place, member) in scene.members(island).enumerate().filter(|(_, member)| !member.is_guide) {
            let (kind, situation) = (scene.setting.known(member.kind), &mut self.situations[place]);
            let down = kind.radius() + member.body.velocity.y.abs() * seconds as f32;
            let halfway = (scene.tick as f64 - 0.5) * seconds;
            situation.sea = scene.level.sea(scene.level.place(member.position), down, halfway);
            if let Some(sea) = situation.sea.as_ref().filter(|_| kind.chassis.nature == Nature::Solid) {
                let is_afloat =
                    self.buoyancy.add(place + 1, &self.motions[place + 1], kind, sea, seconds as f32);
                situation.is_adrift = !sea.is_calm() && is_afloat && !situation.is_touching;
            }
        }
    }

    /// How far another member may knock each one in this tick. The level within that distance must be
    /// ready for it, or a blow could drive it through a wall.
    fn find_knocks(&mut self, scene: &Scene, island: &Island) {
        self.knocks.clear();
        self.knocks.resize(island.members.len(), 0.0);
        for link in island.links {
            let [a, b] = link.members.map(|member| scene.islands.member(member));
            let closing = |contact: &Contact| (b.body.velocity - a.body.velocity).dot(contact.normal);
            let speed = scene.islands.contacts(link).iter().map(closing).fold(0.0, f32::at_least);
            let [first, second] = [a, b].map(|member| scene.setting.known(member.kind).mass());
            for (member, share) in link.members.into_iter().zip([second, first]) {
                let knock = &mut self.knocks[scene.islands.place(member)];
                *knock =
                    knock.at_least(speed * share / (first + second) * scene.setting.tick_seconds() as f32);
            }
        }
    }

    fn meet_each_other(&mut self, scene: &Scene, island: &Island) {
        for link in island.links {
            let motions = link.members.map(|member| scene.islands.place(member) + 1);
            let [a, b] = link
                .members
                .map(|member| scene.setting.known(scene.islands.member(member).kind).chassis.rolling_arm);
            let contacts = scene.islands.contacts(link);
            let rides = |side: usize| {
                self.carriers[motions[1 - side] - 1] == Some(scene.member(island, motions[side]).id)
            };
            self.solver.add(
                motions,
                contacts,
                (a.at_least(b), (0..2).find(|&side| rides(side))),
                &self.motions,
            );
            for (motion, upward) in motions.into_iter().zip([1.0, -1.0]) {
                self.situations[motion - 1].is_touching |=
                    contacts.iter().any(|contact| contact.bears(upward));
            }
            for &Footing { member, support, hit } in scene.islands.footings(link) {
                let nearest = &mut self.hits[self.first_hits[scene.islands.place(member)] + hit.probe];
                if !scene.islands.member(member).is_guide
                    && nearest.is_none_or(|nearest| hit.distance < nearest.distance)
                {
                    let ground = Ground::Body { index: scene.islands.place(support) + 1, arm: hit.arm };
                    *nearest = Some(Hit { distance: hit.distance, normal: hit.normal, ground, piece: None });
                }
            }
        }
    }

    fn begin_models(&mut self, scene: &Scene, island: &Island, loans: &mut [Loan], substep_seconds: f32) {
        let world_seed = scene.setting.def().seed;
        self.spare_runners.resize_with(scene.setting.kinds().len(), Vec::new);
        for (place, member) in scene.members(island).enumerate() {
            let kind = scene.setting.known(member.kind);
            let towed_braking = scene.towed_braking(island, loans, &self.ties, place + 1);
            let (state, situation) = (&mut loans[place].entity.state, &self.situations[place]);
            let intake = kind.chassis.fittings.intake.map(|intake| member.body.rotation * intake);
            let (schema, is_wreck) = (kind.schema(), kind.is_wreck(state));
            self.stations.clear();
            for (seat, &safe) in schema.stations().zip(&kind.safe_inputs) {
                let (last, new) = (schema.input_at(state, seat), member.new_input(seat));
                new.inspect(|&input| schema.set_input(state, seat, input));
                self.stations.push(if is_wreck { [safe; 2] } else { [new.unwrap_or(last), last] });
            }
            if member.has_new_input() || state.is_asleep() {
                state.wake();
            }
            let [input, last_input] = self.stations.first().copied().unwrap_or_default();
            let context = TickContext {
                setting: scene.setting,
                level: scene.level,
                place: scene.level.place(member.position),
                world_seed,
                seed: fold(fold(world_seed, scene.tick), member.id.0),
                seconds: scene.setting.tick_seconds() as f32,
                substep_seconds,
                input,
                last_input,
                stations: &self.stations,
                island: (&scene.islands.members.all, island.members),
                is_wreck,
                engine_share: 1.0,
                effort: 0.0,
                hits: &self.hits[self.first_hits[place]..][..kind.chassis.probes.len()],
                motions: &self.motions,
                own: place + 1,
                sea: situation.sea.as_ref(),
                is_drowned: situation
                    .sea
                    .as_ref()
                    .zip(intake)
                    .is_some_and(|(sea, intake)| sea.at(intake).0 > 0.0),
                is_touching: situation.is_touching,
                clearance: situation.clearance,
                towed_braking,
            };
            let spare = self.spare_runners[usize::from(member.kind.0)].pop();
            let mut runner = spare.unwrap_or_else(|| Assembly::runner(&kind.modules));
            runner.load(schema.model_values(state));
            runner.begin(&context);
            self.runners.push(runner);
        }
    }

    /// With the last substep's impulses, as this one's first guess.
    fn apply_forces(&mut self, seconds: f32) {
        let motions = &mut self.motions[..];
        motions[1..].iter_mut().for_each(Motion::begin_substep);
        for (place, runner) in self.runners.iter_mut().enumerate() {
            runner.substep(&mut Forces { motions, own: place + 1, seconds });
        }
        self.buoyancy.substep(motions, seconds);
        motions[1..].iter_mut().for_each(|motion| motion.fall(seconds));
        self.ties.iter_mut().for_each(|tie| tie.prepare(motions, seconds));
        self.chains.factor(&self.ties, motions);
        self.solver.warm_start(motions);
    }

    /// Solves for the loads alone, as if the stack were still. Impulses that also stopped its motion would be
    /// applied again in every later substep, and it would swing to and fro for ever.
    fn find_loads(&mut self, seconds: f32, passes: u32) {
        self.motions.iter_mut().for_each(|motion| motion.add_began(-1.0));
        self.push_apart(seconds, passes);
        self.motions.iter_mut().for_each(|motion| motion.add_began(1.0));
        self.push_apart(seconds, 1);
    }

    fn push_apart(&mut self, seconds: f32, passes: u32) {
        let motions = &mut self.motions[..];
        for _ in 0..passes {
            self.ties.iter_mut().for_each(|tie| tie.solve(motions, seconds, true));
            self.chains.solve(&mut self.ties, motions, true);
            self.solver.push(motions, seconds);
        }
    }

    fn advance(&mut self, seconds: f32) {
        let motions = &mut self.motions[..];
        self.solver.hold_off_level(motions, seconds);
        motions[1..].iter_mut().for_each(|motion| motion.advance(seconds));
        self.chains.solve(&mut self.ties, motions, false);
        for tie in &mut self.ties {
            tie.solve(motions, seconds, false);
            tie.end_substep(seconds);
        }
        self.solver.relax(motions, seconds);
    }

    fn report_impacts(&mut self, scene: &Scene, island: &Island, impacts: &mut Vec<Impact>) {
        let member = |motion: usize| scene.member(island, motion);
        let first = impacts.len();
        for Blow { motions: [own, other], contact, speed, impulse } in self.solver.blows() {
            // Two bodies crumple alike. Against the level, one takes it all.
            let energy =
                0.5 * impulse / (1.0 + contact.restitution) * speed * if other == LEVEL { 1.0 } else { 0.5 };
            for (motion, arm) in
                [(own, contact.arm_a), (other, contact.arm_b)].into_iter().filter(|side| side.0 != LEVEL)
            {
                self.runners[motion - 1].strike(Strike {
                    point: member(motion).body.rotation.inverse() * arm,
                    energy,
                    impulse,
                });
            }
            let impact = Impact {
                entity: member(own).id,
                other: (other != LEVEL).then(|| member(other).id),
                piece: contact.piece,
                point: member(own).body.position + (self.motions[own].shift + contact.arm_a).as_dvec3(),
                normal: contact.normal,
                speed,
                impulse,
            };
            // One that met the level more than once has one impact, where it was struck hardest.
            let mut earlier = impacts[first..].iter_mut().filter(|_| other == LEVEL);
            match earlier.find(|earlier| earlier.entity == impact.entity && earlier.other.is_none()) {
                Some(earlier) => {
                    let hardest = if impulse > earlier.impulse { impact } else { *earlier };
                    *earlier = Impact { impulse: impulse + earlier.impulse, ..hardest };
                }
                None => impacts.push(impact),
            }
        }
    }
}
