//! The end of an island's tick: the models' last effects, and everything put on the grid.

use super::{IslandStep, StepContext};
use crate::dynamics::islands::Island;
use crate::dynamics::workers::BorrowedEntity;
use crate::dynamics::{Impulse, Member, Outcome, SolverBody};
use crate::model::{Effects, Forces, Launch, Telemetry};
use crate::numeric::float::Limit;
use crate::vehicle::Equipment;
use crate::{Entity, Kind, State};

/// An entity rests while no point of it moves faster than this, in metres a second.
const REST_SPEED: f32 = 0.03;
const SECONDS_TO_SLEEP: f64 = 0.5;

impl IslandStep {
    /// An island sleeps as one, once all of it has rested long enough.
    pub(super) fn end(
        &mut self,
        step: &StepContext,
        island: &Island,
        borrowed: &mut [BorrowedEntity],
        outcome: &mut Outcome,
    ) {
        for (place, (runner, member)) in self.runners.iter_mut().zip(step.members(island)).enumerate() {
            if !member.is_kinematic_proxy {
                let impulses = Forces {
                    bodies: &mut self.bodies,
                    probed: &self.probed,
                    own: place + 1,
                    is_guarded: false,
                    seconds: 1.0,
                };
                runner.end(&mut Effects {
                    impulses,
                    setting: step.setting,
                    entities: borrowed,
                    out: &mut self.deferred,
                });
                if member.wants_telemetry {
                    runner
                        .telemetry(&mut outcome.telemetry.push_mut((member.id, Telemetry::new(step.tick))).1);
                }
            }
        }
        let has_busy_joint = self.round_joints(step, island, borrowed);
        let least_rest = self.round_members(step, island, borrowed, has_busy_joint, outcome);
        let is_eventful = self.apply_deferred(step, island, borrowed, outcome);
        if least_rest >= step.setting.ticks_in(SECONDS_TO_SLEEP) as i64 && !is_eventful {
            borrowed.iter_mut().for_each(|item| item.entity.state.fall_asleep());
            outcome.slept.extend(step.members(island).map(|member| member.slot));
        }
    }

    /// Says whether any has changed.
    fn round_joints(&mut self, step: &StepContext, island: &Island, borrowed: &mut [BorrowedEntity]) -> bool {
        self.joints.iter_mut().fold(false, |has_changed, joint| {
            let holder = step.member(island, joint.bodies[0]);
            let coupling = &step.setting.known(holder.kind).chassis.fittings.couplings[joint.coupling];
            let state = &mut borrowed[joint.bodies[0] - 1].entity.state;
            let before = coupling.hold(state);
            joint.end_tick(step.setting.tick_seconds() as f32);
            coupling.set_hold(state, joint.hold);
            has_changed || coupling.hold(state) != before
        })
    }

    /// Returns the fewest ticks for which any has rested.
    fn round_members(
        &mut self,
        step: &StepContext,
        island: &Island,
        borrowed: &mut [BorrowedEntity],
        has_busy_joint: bool,
        outcome: &mut Outcome,
    ) -> i64 {
        let (mut least_rest, seconds) = (i64::MAX, step.setting.tick_seconds() as f32);
        let results = self.runners.drain(..).zip(&self.bodies[1..]);
        for (place, (member, (mut runner, body))) in step.members(island).zip(results).enumerate() {
            let kind = step.setting.known(member.kind);
            let state = &mut borrowed[place].entity.state;
            self.counts.clear();
            self.counts.extend(kind.events().map(|(at, ..)| state.values()[at]));
            let mut is_settled = runner.finish(kind.schema().model_values_mut(state), None);
            for ((at, ..), before) in kind.events().zip(&self.counts) {
                let times = (state.values()[at] - before) as u8;
                outcome.events.extend((0..times).filter_map(|_| kind.emitted(member.id, state, at)));
            }
            // The start signal wakes nothing, so whoever waits for it must stay awake.
            is_settled &= !(has_busy_joint || self.environments[place].is_adrift || step.is_held(member));
            is_settled &= !self.environments[place].awaits_zone;
            is_settled &= !move_ramp(kind, state, self.environments[place].is_ramp_down, seconds);
            if kind.is_proxy() && !member.is_kinematic_proxy {
                outcome.impulses.extend(impulse_taken(kind, member, body));
            }
            state.set_carrier(self.carriers[place]);
            self.spare_runners[usize::from(member.kind.0)].push(runner);
            let mut displacement = body.displacement;
            if member.posture != 0 {
                let centre = member.centre(step.setting);
                displacement += member.body.rotation * centre - body.rotation * centre;
            }
            state.shift(displacement);
            state.set_motion(body.rotation, body.velocity, body.spin);
            let moved = body.displacement.length() + body.turn.length() * kind.radius();
            let speed = (moved / seconds).at_least(body.velocity.length() / 2.0);
            least_rest = least_rest.min(state.count_rest(is_settled && speed < REST_SPEED));
        }
        least_rest
    }

    /// Does what the models asked for, and says whether there was anything.
    fn apply_deferred(
        &mut self,
        step: &StepContext,
        island: &Island,
        borrowed: &mut [BorrowedEntity],
        outcome: &mut Outcome,
    ) -> bool {
        let asked = &mut self.deferred;
        if asked.gifts.len()
            + asked.harms.len()
            + asked.launches.len()
            + asked.ended.len()
            + asked.impacts.len()
            == 0
        {
            return false;
        }
        for given in asked.gifts.drain(..) {
            let Entity { kind, state, .. } = &mut *borrowed[given.taker - 1].entity;
            let steps = &mut state.values_mut()[given.at];
            *steps = given.applied(&step.setting.known(*kind).schema().fields()[given.at], *steps);
        }
        for (body, points) in asked.harms.drain(..).filter(|harm| harm.0 < self.bodies.len()) {
            let victim = step.member(island, body);
            step.setting.known(victim.kind).harm(&mut borrowed[body - 1].entity.state, points);
        }
        for launch in asked.launches.drain(..) {
            let maker = step.member(island, launch.maker);
            outcome.made.extend(make(step, maker, &mut borrowed[launch.maker - 1].entity.state, &launch));
        }
        outcome.ended.extend(asked.ended.drain(..).map(|body| borrowed[body - 1].entity.clone()));
        outcome.impacts.extend(asked.impacts.drain(..).map(|(_, impact)| impact));
        true
    }
}

/// Says whether it moved. It stops on the ground, rather than jack the vehicle up.
fn move_ramp(kind: &Kind, state: &mut State, is_down: bool, seconds: f32) -> bool {
    let fittings = &kind.chassis.fittings;
    let Some((ramp, open)) = fittings.ramp.as_ref().zip(fittings.ramp_open(state)) else { return false };
    let mut equipment = Equipment::of(kind.effective_input(state, kind.schema().input(state)));
    equipment.lower_ramp &= !is_down;
    let moved = ramp.moved(open, equipment, seconds);
    fittings.set_ramp_open(state, moved);
    moved != open
}

fn impulse_taken(kind: &Kind, member: &Member, after: &SolverBody) -> Option<Impulse> {
    let (before, rotation) = (SolverBody::new(kind, &member.body), member.body.rotation);
    let spun = rotation * (kind.chassis.gyration * (rotation.inverse() * (after.spin - before.spin)));
    let [linear, angular] = [after.velocity - before.velocity, spun].map(|change| change * kind.mass());
    (after.velocity != before.velocity || after.spin != before.spin).then_some(Impulse {
        entity: member.id,
        linear,
        angular,
    })
}

/// `state` is the maker's, as the tick leaves it.
fn make(step: &StepContext, maker: &Member, state: &mut State, launch: &Launch) -> Option<Entity> {
    let maker_kind = step.setting.known(maker.kind);
    let kind = *maker_kind.products.get(launch.product.0)?;
    let id = maker.id.made(maker_kind.next_serial(state)?)?;
    let mut made = step.setting.known(kind).state_at(Default::default()).ok()?;
    made.set_grid_position(state.grid_position());
    made.shift(launch.place);
    made.set_motion(launch.rotation, launch.velocity, Default::default());
    Some(Entity { id, kind, state: made })
}
