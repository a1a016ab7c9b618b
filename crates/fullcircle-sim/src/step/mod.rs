//! One tick: gather inputs, find islands, step each, round.

mod bounds;
mod buoyancy;
mod effort;
mod island_step;
mod islands;
mod joints;
mod motion;
mod solver;
mod tying;

pub use bounds::Bounds;
use island_step::{IslandStep, Scene};
use islands::Islands;
pub(crate) use motion::{Frame, Motion};

use crate::contact::{Collisions, probe_hits};
use crate::level::{Level, PieceId};
use crate::state::between;
use crate::world::Entities;
use crate::{DVec3, Entity, EntityId, Input, Setting, Vec3};

/// Two things that met at over 1 m/s in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    /// The entity that was struck. Of two entities, it is the one with the lower id.
    pub entity: EntityId,
    /// What struck it, or `None` for the level.
    pub other: Option<EntityId>,
    /// The piece of the level that struck it, if it was one.
    pub piece: Option<PieceId>,
    /// Where, in world coordinates.
    pub point: DVec3,
    /// Towards `entity`.
    pub normal: Vec3,
    /// How fast they met, in metres a second.
    pub speed: f32,
    /// Newton-seconds.
    pub impulse: f32,
}

/// The step's buffers, and what the last tick did. Dropping it changes no later result.
#[derive(Default)]
pub(crate) struct Stepper {
    islands: Islands,
    island_step: IslandStep,
    pub impacts: Vec<Impact>,
}

impl Stepper {
    pub fn step(
        &mut self,
        setting: &Setting,
        level: &Level,
        tick: u64,
        entities: &mut Entities,
        inputs: &[(EntityId, Input)],
    ) {
        self.islands.list_awake(setting, entities);
        for &(id, input) in inputs {
            let Some(slot) = entities.slot(id) else { continue };
            let Entity { kind, state, .. } = entities.at(slot);
            let schema = setting.known(*kind).schema();
            let input = schema.relevant(input);
            if input != schema.input(state) {
                self.islands.set_input(setting, entities, slot, input);
            }
        }
        self.islands.find(setting, entities);

        self.impacts.clear();
        let scene = Scene { setting, level, tick, islands: &self.islands };
        for island in self.islands.iter() {
            self.island_step.run(&scene, &island, entities, &mut self.impacts);
        }
        self.impacts.sort_unstable_by_key(|impact| (impact.entity, impact.other));
        entities.refile(
            setting,
            self.islands
                .iter()
                .flat_map(|island| island.members)
                .map(|&index| self.islands.members[index].slot),
        );
    }

    pub fn stepped(&self) -> impl Iterator<Item = EntityId> {
        self.islands.iter().flat_map(|island| island.members).map(|&index| self.islands.members[index].id)
    }
}

/// Whether two entities would be joined in one island.
pub(crate) fn are_touching(setting: &Setting, a: &Entity, b: &Entity) -> bool {
    let (first, second) = (a.mover(setting), b.mover(setting));
    let offset = between(a.state.grid_position(), b.state.grid_position()).as_vec3();
    are_joined(setting, a, b)
        || !Collisions::default().between(&first, &second, offset).is_empty()
        || probe_hits(&first, &second, offset).next().is_some()
        || probe_hits(&second, &first, -offset).next().is_some()
}

/// Whether one entity rests on another by its wheels or its shapes.
pub(crate) fn stands_on(setting: &Setting, rider: &Entity, below: &Entity) -> bool {
    let (top, bottom) = (rider.mover(setting), below.mover(setting));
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
