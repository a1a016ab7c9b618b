//! The end of an island's tick: the models' last effects, and everything put on the grid.

use super::{IslandStep, Scene};
use crate::float::Limit;
use crate::model::{Effects, Forces, Launch};
use crate::step::crew::Loan;
use crate::step::islands::Island;
use crate::step::{Emitted, Impulse, Member, Motion, Outcome};
use crate::vehicle::Equipment;
use crate::{Entity, Kind, State};

/// An entity rests while no point of it moves faster than this, in metres a second.
const REST_SPEED: f32 = 0.03;
const SECONDS_TO_SLEEP: f64 = 0.5;

impl IslandStep {
    /// An island sleeps as one, once all of it has rested long enough.
    pub(super) fn end(&mut self, scene: &Scene, island: &Island, loans: &mut [Loan], outcome: &mut Outcome) {
        for (place, (runner, member)) in self.runners.iter_mut().zip(scene.members(island)).enumerate() {
            if !member.is_guide {
                let impulses = Forces { motions: &mut self.motions, own: place + 1, seconds: 1.0 };
                runner.end(&mut Effects { impulses, out: &mut self.consequences });
            }
        }
        let has_busy_joint = self.round_joints(scene, island, loans);
        let least_rest = self.round_members(scene, island, loans, has_busy_joint, outcome);
        let is_eventful = self.carry_out(scene, island, loans, outcome);
        if least_rest >= scene.setting.ticks_in(SECONDS_TO_SLEEP) as i64 && !is_eventful {
            loans.iter_mut().for_each(|loan| loan.entity.state.fall_asleep());
            outcome.slept.extend(scene.members(island).map(|member| member.slot));
        }
    }

    /// Says whether any has changed.
    fn round_joints(&mut self, scene: &Scene, island: &Island, loans: &mut [Loan]) -> bool {
        self.ties.iter_mut().fold(false, |has_changed, tie| {
            let holder = scene.member(island, tie.motions[0]);
            let coupling = &scene.setting.known(holder.kind).chassis.fittings.couplings[tie.coupling];
            let state = &mut loans[tie.motions[0] - 1].entity.state;
            let before = coupling.hold(state);
            tie.end_tick(scene.setting.tick_seconds() as f32);
            coupling.set_hold(state, tie.hold);
            has_changed || coupling.hold(state) != before
        })
    }

    /// Returns the fewest ticks for which any has rested.
    fn round_members(
        &mut self,
        scene: &Scene,
        island: &Island,
        loans: &mut [Loan],
        has_busy_joint: bool,
        outcome: &mut Outcome,
    ) -> i64 {
        let (mut least_rest, seconds) = (i64::MAX, scene.setting.tick_seconds() as f32);
        let results = self.runners.drain(..).zip(&self.motions[1..]);
        for (place, (member, (mut runner, motion))) in scene.members(island).zip(results).enumerate() {
            let kind = scene.setting.known(member.kind);
            let state = &mut loans[place].entity.state;
            self.counts.clear();
            self.counts.extend(kind.events().map(|(at, ..)| state.values()[at]));
            let mut is_settled = runner.finish(kind.schema().model_values_mut(state), None);
            for ((at, part, name), before) in kind.events().zip(&self.counts) {
                let times = (state.values()[at] - before) as u8;
                outcome.events.extend((0..times).map(|_| Emitted { entity: member.id, part, name }));
            }
            is_settled &= !(has_busy_joint || self.situations[place].is_adrift);
            is_settled &= !move_ramp(kind, state, self.situations[place].is_ramp_down, seconds);
            if kind.is_proxy() && !member.is_guide {
                outcome.impulses.extend(impulse_taken(kind, member, motion));
            }
            state.set_carrier(self.carriers[place]);
            self.spare_runners[usize::from(member.kind.0)].push(runner);
            state.shift(motion.shift);
            state.set_motion(motion.rotation, motion.velocity, motion.spin);
            let moved = motion.shift.length() + motion.turn.length() * kind.radius();
            let speed = (moved / seconds).at_least(motion.velocity.length() / 2.0);
            least_rest = least_rest.min(state.count_rest(is_settled && speed < REST_SPEED));
        }
        least_rest
    }

    /// Does what the models asked for, and says whether there was anything.
    fn carry_out(
        &mut self,
        scene: &Scene,
        island: &Island,
        loans: &mut [Loan],
        outcome: &mut Outcome,
    ) -> bool {
        let asked = &mut self.consequences;
        if asked.harms.len() + asked.launches.len() + asked.ended.len() + asked.impacts.len() == 0 {
            return false;
        }
        for (motion, points) in asked.harms.drain(..).filter(|harm| harm.0 < self.motions.len()) {
            let victim = scene.member(island, motion);
            scene.setting.known(victim.kind).harm(&mut loans[motion - 1].entity.state, points);
        }
        for launch in asked.launches.drain(..) {
            let maker = scene.member(island, launch.maker);
            outcome.made.extend(make(scene, maker, &mut loans[launch.maker - 1].entity.state, &launch));
        }
        outcome.ended.extend(asked.ended.drain(..).map(|motion| loans[motion - 1].entity.clone()));
        outcome.impacts.append(&mut asked.impacts);
        true
    }
}

/// Says whether it moved. It stops on the ground, rather than jack the vehicle up.
fn move_ramp(kind: &Kind, state: &mut State, is_down: bool, seconds: f32) -> bool {
    let fittings = &kind.chassis.fittings;
    let Some((ramp, open)) = fittings.ramp.as_ref().zip(fittings.ramp_open(state)) else { return false };
    let mut equipment = Equipment::of(kind.heeded(state, kind.schema().input(state)));
    equipment.lower_ramp &= !is_down;
    let moved = ramp.moved(open, equipment, seconds);
    fittings.set_ramp_open(state, moved);
    moved != open
}

fn impulse_taken(kind: &Kind, member: &Member, after: &Motion) -> Option<Impulse> {
    let (before, rotation) = (Motion::new(kind, &member.body), member.body.rotation);
    let spun = rotation * (kind.chassis.gyration * (rotation.inverse() * (after.spin - before.spin)));
    let [linear, angular] = [after.velocity - before.velocity, spun].map(|change| change * kind.mass());
    (after.velocity != before.velocity || after.spin != before.spin).then_some(Impulse {
        entity: member.id,
        linear,
        angular,
    })
}

/// `state` is the maker's, as the tick leaves it.
fn make(scene: &Scene, maker: &Member, state: &mut State, launch: &Launch) -> Option<Entity> {
    let maker_kind = scene.setting.known(maker.kind);
    let kind = *maker_kind.products.get(launch.product.0)?;
    let id = maker.id.made(maker_kind.next_serial(state)?)?;
    let mut made = scene.setting.known(kind).state_at(Default::default()).ok()?;
    made.set_grid_position(state.grid_position());
    made.shift(launch.place);
    made.set_motion(launch.rotation, launch.velocity, Default::default());
    Some(Entity { id, kind, state: made })
}
