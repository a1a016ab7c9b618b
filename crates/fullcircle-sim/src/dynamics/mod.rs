//! One tick: gather inputs, find islands, step each, round. It knows models only by their trait.

mod blast;
mod broad_phase;
mod buoyancy;
mod gyroscope;
mod island_step;
mod islands;
pub mod joint;
mod members;
mod narrow_phase;
mod outcome;
mod sensors;
mod solver;
mod solver_body;
mod workers;

pub use blast::{BlastDef, Shock};
pub(crate) use gyroscope::Gyroscope;
use island_step::StepContext;
pub(crate) use island_step::Visit;
use islands::Islands;
pub(crate) use members::Member;
use outcome::Outcome;
pub use outcome::{Emitted, Impact, Impulse};
use sensors::reaches;
pub(crate) use solver_body::LEVEL;
pub use solver_body::{Frame, SolverBody};
pub(crate) use workers::BorrowedEntity;
use workers::Workers;

use crate::collision::{Collisions, WheelGround, probe_hits};
use crate::level::{Atmosphere, Level};
use crate::state::between;
use crate::world::Entities;
use crate::{Conditions, Entity, EntityId, Input, Seat, Setting, Threads};

/// The step's buffers, and what the last tick did. Dropping it changes no later result.
#[derive(Default)]
pub(crate) struct Stepper {
    islands: Islands,
    workers: Workers,
    pub outcome: Outcome,
}

impl Stepper {
    pub fn step(
        &mut self,
        setting: &Setting,
        (level, atmosphere, conditions): (&Level, &Atmosphere, &Conditions),
        tick: u64,
        entities: &mut Entities,
        inputs: impl Iterator<Item = (Seat, Input)>,
        threads: &Threads,
    ) {
        self.islands.members.gather(setting, entities, inputs, threads);
        self.islands.find(setting, entities, threads);
        let step = StepContext { setting, level, atmosphere, conditions, tick, islands: &self.islands };
        self.workers.step(&step, entities, threads, &mut self.outcome);

        self.workers.slots().for_each(|slot| entities.file_awake(slot));
        self.outcome.slept.iter().for_each(|&slot| entities.file_asleep(setting, slot));
        self.outcome.ended.iter().for_each(|entity| _ = entities.remove(entity.id));
        self.outcome.made.iter().for_each(|entity| entities.insert(setting, entity.clone()));
    }

    pub fn islands(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = EntityId>> {
        self.islands.iter().map(|island| island.members.iter().map(|&index| self.islands.member(index).id))
    }

    pub fn stepped(&self) -> impl Iterator<Item = EntityId> {
        self.islands().flatten().chain(self.outcome.made.iter().map(|made| made.id))
    }
}

/// Whether two entities would be joined in one island.
pub(crate) fn are_touching(setting: &Setting, a: &Entity, b: &Entity) -> bool {
    let (first, second) = (a.swept_collider(setting), b.swept_collider(setting));
    let offset = between(a.state.grid_position(), b.state.grid_position()).as_vec3();
    are_joined(setting, a, b)
        || !Collisions::default().between(&first, &second, offset).is_empty()
        || probe_hits(&first, &second, offset).next().is_some()
        || probe_hits(&second, &first, -offset).next().is_some()
        || WheelGround::default().are_near(&first, &second, offset)
        || WheelGround::default().are_near(&second, &first, -offset)
        || reaches(setting, a, (b, &second), offset)
        || reaches(setting, b, (a, &first), -offset)
}

/// Whether one entity rests on another by its wheels or its shapes.
pub(crate) fn stands_on(setting: &Setting, rider: &Entity, below: &Entity) -> bool {
    let (top, bottom) = (rider.swept_collider(setting), below.swept_collider(setting));
    let offset = between(rider.state.grid_position(), below.state.grid_position()).as_vec3();
    probe_hits(&top, &bottom, offset).next().is_some()
        || Collisions::default().between(&top, &bottom, offset).iter().any(|contact| contact.bears(1.0))
}

fn are_joined(setting: &Setting, a: &Entity, b: &Entity) -> bool {
    [(a, b), (b, a)].into_iter().any(|(holder, other)| {
        setting
            .known(holder.kind)
            .chassis
            .fittings
            .holds(&holder.state)
            .any(|(_, _, hold)| hold.to == Some(other.id))
    })
}
