//! Stepping one island through one tick.

mod beginning;
mod continuous;
mod ending;
mod joints;
mod mass_scaling;
mod probing;
mod substepping;
mod zones;

use continuous::CcdPath;
use substepping::Substepping;
pub(crate) use zones::Visit;

use super::buoyancy::Buoyancy;
use super::islands::{Island, Islands};
use super::joint::{Chains, JointConstraint};
use super::solver::{ContactImpact, Solver};
use super::workers::BorrowedEntity;
use super::{Gyroscope, Impact, LEVEL, Member, Outcome, SolverBody};
use crate::collision::{Collisions, Contact};
use crate::level::{Atmosphere, Level, Nearby, Sea, ZoneId};
use crate::model::{Assembly, Deferred, Forces, Probes, Runner, Strike, TickContext};
use crate::numeric::random::fold;
use crate::{Conditions, EntityId, Input, Scales, Setting, State};

/// Everything that one tick shares between its islands.
pub(super) struct StepContext<'a> {
    pub setting: &'a Setting,
    pub level: &'a Level,
    /// All of the step's air and wind comes from this.
    pub atmosphere: &'a Atmosphere,
    pub conditions: &'a Conditions,
    pub tick: u64,
    pub islands: &'a Islands,
}

impl StepContext<'_> {
    pub fn members<'a>(&'a self, island: &'a Island) -> impl Iterator<Item = &'a Member> {
        island.members.iter().map(|&index| self.islands.member(index))
    }

    fn is_held(&self, member: &Member) -> bool {
        member.tuned.is_held || (self.conditions.is_held && self.setting.known(member.kind).is_tunable())
    }
}

/// What the step has found out about one member, besides its contacts and probes.
#[derive(Default)]
struct Environment {
    sea: Option<Sea>,
    /// Waves will move it again, however still it is now.
    is_adrift: bool,
    /// So may a zone: by a boost that lasts, or by being switched on, which wakes nothing.
    awaits_zone: bool,
    is_touching: bool,
    is_ramp_down: bool,
    altitude: Option<f32>,
    /// Those of the place where it is, if any.
    scales: Option<Scales>,
}

/// Buffers for stepping an island. They keep their capacity and nothing else.
#[derive(Default)]
pub(super) struct IslandStep {
    bodies: Vec<SolverBody>,
    /// The bodies that need their gyroscopic torque in every substep, in order.
    spinning: Vec<(usize, Gyroscope)>,
    probed: Probes,
    /// For finding the sides of a deflected body's wheels again.
    probed_late: Probes,
    /// Bodies with a wheel near another, and the contacts of such wheels, with the lower body first.
    wheel_pairs: Vec<[usize; 2]>,
    wheel_contacts: Vec<([usize; 2], Contact)>,
    /// One pair's contacts, where some are of wheels.
    merged_contacts: Vec<Contact>,
    runners: Vec<Box<dyn Runner>>,
    /// By kind.
    spare_runners: Vec<Vec<Box<dyn Runner>>>,
    /// For each body, how many contacts lie between it and the level.
    depths: Vec<u32>,
    push_margins: Vec<f32>,
    /// The places of members that rest one on the other, and for each member the heaviest mass that it bears.
    rests: Vec<[usize; 2]>,
    loads: Vec<f32>,
    /// `None` for a member that does not meet the level.
    ccd_paths: Vec<Option<CcdPath>>,
    environments: Vec<Environment>,
    near_zones: Vec<ZoneId>,
    visits: Vec<Visit>,
    carriers: Vec<Option<EntityId>>,
    joints: Vec<JointConstraint>,
    chains: Chains,
    stations: Vec<[Input; 2]>,
    /// Copies for models to read, since the members' own take their new inputs one by one.
    states: Vec<State>,
    deferred: Deferred,
    /// One entity's counts of its events, before the tick.
    counts: Vec<i64>,
    buoyancy: Buoyancy,
    solver: Solver,
    nearby: Nearby,
    collisions: Collisions,
}

impl IslandStep {
    pub fn run(
        &mut self,
        step: &StepContext,
        island: &Island,
        borrowed: &mut [BorrowedEntity],
        outcome: &mut Outcome,
    ) {
        step.find_joints(island, borrowed, &mut self.joints);
        step.find_carriers(island, borrowed, &self.joints, &mut self.carriers);
        self.chains.find(&mut self.joints, island.members.len() + 1);
        self.prepare_bodies(step, island);
        self.collide_with_level(step, island);
        self.find_buoyancy(step, island);
        self.add_body_contacts(step, island);
        let zones = step.level.built_zones();
        zones.inspect(|zones| self.find_zones(step, island, zones));
        let pairs = self.solver.pairs().chain(self.joints.iter().map(|joint| joint.bodies));
        let substepping =
            Substepping::choose(step.setting.tick_rate(), pairs, &self.bodies, &mut self.depths);
        let substep_seconds = step.setting.tick_seconds() as f32 / substepping.substeps as f32;
        let is_clear = substepping.first_passes == 0;
        self.begin_gyroscopes(step, island, is_clear);
        self.begin_models(step, island, borrowed, substep_seconds);
        // Most islands are one vehicle on its wheels, which leaves the solver nothing to do.
        if is_clear {
            self.step_freely(substepping.substeps, substep_seconds);
        } else {
            self.step_constrained(step, island, &substepping, substep_seconds);
        }
        self.stop_cores(step, island);
        self.report_impacts(step, island, &mut outcome.impacts);
        zones.inspect(|zones| self.apply_zones((step, island, zones), borrowed, outcome));
        self.end(step, island, borrowed, outcome);
    }

    fn step_freely(&mut self, substeps: u32, seconds: f32) {
        match (&mut self.runners[..], &mut self.bodies[..]) {
            // The same as below, with no lists to walk.
            ([runner], bodies @ [_, _]) if self.spinning.is_empty() && self.buoyancy.is_empty() => {
                for _ in 0..substeps {
                    bodies[1].begin_substep();
                    runner.substep(&mut Forces {
                        bodies,
                        probed: &self.probed,
                        own: 1,
                        is_guarded: false,
                        seconds,
                    });
                    bodies[1].fall(seconds);
                    bodies[1].advance(seconds);
                }
            }
            _ => {
                for _ in 0..substeps {
                    self.apply_forces(seconds);
                    self.move_bodies(seconds);
                }
            }
        }
    }

    #[inline(never)]
    fn step_constrained(
        &mut self,
        step: &StepContext,
        island: &Island,
        substepping: &Substepping,
        seconds: f32,
    ) {
        for substep in 0..substepping.substeps {
            if substep > 0 {
                let left = (substepping.substeps - substep) as f32 * seconds;
                self.renew_stale_contacts(step, island, seconds, left);
            }
            self.apply_forces(seconds);
            self.prepare_constraints(seconds);
            match substep {
                0 if substepping.is_tall => self.find_loads(seconds, substepping.first_passes),
                0 => self.solve_constraints(seconds, substepping.first_passes),
                _ => self.solve_constraints(seconds, 1),
            }
            self.advance(seconds);
        }
        self.solver.bounce(&mut self.bodies);
        self.solver.clamp_to_level(&mut self.bodies, seconds);
    }

    fn begin_models(
        &mut self,
        step: &StepContext,
        island: &Island,
        borrowed: &mut [BorrowedEntity],
        substep_seconds: f32,
    ) {
        let world_seed = step.setting.def().seed;
        self.states.clear();
        if step.members(island).any(|member| step.setting.known(member.kind).reads_states()) {
            self.states.extend(borrowed.iter().map(|member| member.entity.state.clone()));
        }
        self.spare_runners.resize_with(step.setting.kinds().len(), Vec::new);
        for (place, member) in step.members(island).enumerate() {
            let kind = step.setting.known(member.kind);
            let towed_braking = step.towed_braking(island, borrowed, &self.joints, place + 1);
            let (state, environment) = (&mut borrowed[place].entity.state, &self.environments[place]);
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
                setting: step.setting,
                level: step.level,
                atmosphere: step.atmosphere,
                time: step.tick.saturating_sub(1) as f64 * step.setting.tick_seconds(),
                place: step.level.place(member.position),
                world_seed,
                seed: fold(fold(world_seed, step.tick), member.id.0),
                seconds: step.setting.tick_seconds() as f32,
                substep_seconds,
                input,
                last_input,
                stations: &self.stations,
                states: &self.states,
                tick: step.tick,
                island: (&step.islands.members.all, island.members),
                is_wreck,
                wants_telemetry: member.wants_telemetry,
                conditions: step.conditions,
                scales: environment.scales.map_or(member.tuned.scales, |place| place * member.tuned.scales),
                slipstream: member.tuned.slipstream,
                is_held: step.is_held(member),
                engine_share: 1.0,
                effort: 0.0,
                hits: &self.probed.hits[self.probed.starts[place + 1].0..][..kind.chassis.probes.len()],
                probed: &self.probed,
                bodies: &self.bodies,
                own: place + 1,
                visits: &self.visits,
                sea: environment.sea.as_ref(),
                is_drowned: environment
                    .sea
                    .as_ref()
                    .zip(intake)
                    .is_some_and(|(sea, intake)| sea.at(intake).0 > 0.0),
                is_touching: environment.is_touching,
                altitude: environment.altitude,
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
        let bodies = &mut self.bodies[..];
        bodies[1..].iter_mut().for_each(SolverBody::begin_substep);
        for (place, runner) in self.runners.iter_mut().enumerate() {
            runner.substep(&mut Forces {
                bodies,
                probed: &self.probed,
                own: place + 1,
                is_guarded: false,
                seconds,
            });
        }
        self.buoyancy.substep(bodies, seconds);
        bodies[1..].iter_mut().for_each(|body| body.fall(seconds));
    }

    fn prepare_constraints(&mut self, seconds: f32) {
        let bodies = &mut self.bodies[..];
        self.joints.iter_mut().for_each(|joint| joint.prepare(bodies, seconds));
        self.chains.factor(&self.joints, bodies);
        self.solver.warm_start(bodies);
    }

    /// Solves for the loads alone, as if the stack were still. Impulses that also stopped its movement would be
    /// applied again in every later substep, and it would swing to and fro for ever.
    fn find_loads(&mut self, seconds: f32, passes: u32) {
        self.bodies.iter_mut().for_each(|body| body.add_start_velocity(-1.0));
        self.solve_constraints(seconds, passes);
        self.bodies.iter_mut().for_each(|body| body.add_start_velocity(1.0));
        self.solve_constraints(seconds, 1);
    }

    fn solve_constraints(&mut self, seconds: f32, passes: u32) {
        let bodies = &mut self.bodies[..];
        for _ in 0..passes {
            self.joints.iter_mut().for_each(|joint| joint.solve(bodies, seconds, true));
            self.chains.solve(&mut self.joints, bodies, true);
            self.solver.push(bodies, seconds);
        }
    }

    fn advance(&mut self, seconds: f32) {
        self.solver.clamp_to_level(&mut self.bodies, seconds);
        self.move_bodies(seconds);
        let bodies = &mut self.bodies[..];
        self.chains.solve(&mut self.joints, bodies, false);
        for joint in &mut self.joints {
            joint.solve(bodies, seconds, false);
            joint.end_substep(seconds);
        }
        self.solver.relax(bodies, seconds);
    }

    #[inline(always)]
    fn move_bodies(&mut self, seconds: f32) {
        let mut spinning = self.spinning.iter().peekable();
        for (index, body) in self.bodies.iter_mut().enumerate().skip(1) {
            match spinning.next_if(|next| next.0 == index) {
                Some((_, gyroscope)) => gyroscope.advance(body, seconds),
                None => body.advance(seconds),
            }
        }
    }

    fn report_impacts(&mut self, step: &StepContext, island: &Island, impacts: &mut Vec<Impact>) {
        let member = |body: usize| step.member(island, body);
        let first = impacts.len();
        for ContactImpact { bodies: [own, other], contact, speed, impulse } in self.solver.impacts() {
            // Two bodies crumple alike. Against the level, one takes it all.
            let energy =
                0.5 * impulse / (1.0 + contact.restitution) * speed * if other == LEVEL { 1.0 } else { 0.5 };
            for (body, arm) in
                [(own, contact.arm_a), (other, contact.arm_b)].into_iter().filter(|side| side.0 != LEVEL)
            {
                self.runners[body - 1].strike(Strike {
                    point: member(body).body.rotation.inverse() * arm,
                    energy,
                    impulse,
                });
            }
            let impact = Impact {
                entity: member(own).id,
                other: (other != LEVEL).then(|| member(other).id),
                piece: contact.piece,
                point: member(own).body.position + (self.bodies[own].displacement + contact.arm_a).as_dvec3(),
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
