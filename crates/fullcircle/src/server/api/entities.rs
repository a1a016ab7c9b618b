//! What the game does to the world between two ticks. Clients that predict what it changes are corrected.

use fullcircle_sim::{BlastDef, Body, DVec3, EntityId, KindId, Quat, State, Vec3, World, WorldError};

use crate::server::occupants::Weighing;
use crate::{Server, ServerError};

impl Server {
    /// Adds an entity.
    pub fn spawn(&mut self, kind: KindId, body: Body) -> Result<EntityId, ServerError> {
        Ok(self.current.world.spawn(kind, body).inspect(|&id| self.current.changes.note_spawn(id))?)
    }

    /// Adds an entity that stays just where it is put, at no cost, until something touches it.
    pub fn spawn_asleep(&mut self, kind: KindId, body: Body) -> Result<EntityId, ServerError> {
        Ok(self.current.world.spawn_asleep(kind, body).inspect(|&id| self.current.changes.note_spawn(id))?)
    }

    /// Removes an entity, or a walker that is in a seat. Those who sat in it are put out on foot if that is how
    /// they got in, and otherwise stay and watch.
    pub fn remove(&mut self, id: EntityId) -> Result<(), ServerError> {
        if let Some(stowed) = self.current.seats.unstow(id) {
            self.current.weigh(stowed.seat.entity, Weighing::Announced);
            self.send_stowed(stowed.client);
        } else {
            self.evict(|_, seat| seat.entity == id)?;
            self.current.world.remove(id)?;
            self.current.changes.note_placed(id);
        }
        self.current.clear_up_after(id);
        Ok(())
    }

    /// Gives an entity a new pose and velocity.
    pub fn set_body(&mut self, id: EntityId, body: Body) -> Result<(), ServerError> {
        Ok(self.current.world.set_body(id, body).map(|()| self.current.changes.note_placed(id))?)
    }

    /// Gives an entity a whole new state, such as one from [`Kind::state_at`](crate::sim::Kind::state_at).
    pub fn set_state(&mut self, id: EntityId, state: State) -> Result<(), ServerError> {
        Ok(self.current.world.set_state(id, state).map(|()| self.current.changes.note_placed(id))?)
    }

    /// Sets one of the fields of an entity's models, such as `tank.level` for a fuel part called `tank`.
    /// A value outside the field's range is an error.
    pub fn set_field(&mut self, id: EntityId, path: &str, value: f64) -> Result<(), ServerError> {
        self.edit(id, |world| world.set_field(id, path, value))
    }

    /// Puts an entity down at rest somewhere else, with its trailers and whatever rides on it. A zone's boost ends.
    pub fn teleport(&mut self, id: EntityId, position: DVec3, rotation: Quat) -> Result<(), ServerError> {
        self.current
            .world
            .teleport(id, position, rotation)?
            .into_iter()
            .for_each(|moved| self.current.changes.note_placed(moved));
        Ok(())
    }

    /// Gives an entity an impulse in newton-seconds, at a point in the world or else at its centre of mass.
    /// Its speed and spin are clamped to what a state can hold.
    pub fn push(&mut self, id: EntityId, impulse: Vec3, point: Option<DVec3>) -> Result<(), ServerError> {
        self.edit(id, |world| world.push(id, impulse, point))
    }

    /// Takes hit points from an entity. With none left it is a [wreck](crate::sim::Kind::is_wreck), and stays in
    /// the world. One that cannot be damaged takes no notice.
    pub fn damage(&mut self, id: EntityId, points: f32) -> Result<(), ServerError> {
        self.edit(id, |world| world.damage(id, points))
    }

    /// Undoes all damage, also a wreck's.
    pub fn repair(&mut self, id: EntityId) -> Result<(), ServerError> {
        self.edit(id, |world| world.repair(id))
    }

    /// Throws and damages whatever is near a point, and returns what it reached. To show it, send a message.
    pub fn explode(&mut self, centre: DVec3, blast: &BlastDef) -> Result<Vec<EntityId>, ServerError> {
        let reached = self.current.world.explode(centre, blast)?;
        reached.iter().for_each(|&id| self.current.changes.note_edit(id));
        Ok(reached)
    }

    /// Puts a proxy where the host's own engine has its body. Call it before each tick, and give that body its
    /// [`impulses`](crate::sim::World::impulses) after. One that has not moved costs nothing.
    pub fn mirror(&mut self, id: EntityId, body: Body) -> Result<(), ServerError> {
        if self.current.world.mirror(id, body)? {
            self.current.changes.note_mirrored(id);
        }
        Ok(())
    }

    pub(super) fn edit(
        &mut self,
        id: EntityId,
        change: impl FnOnce(&mut World) -> Result<(), WorldError>,
    ) -> Result<(), ServerError> {
        Ok(change(&mut self.current.world).map(|()| self.current.changes.note_edit(id))?)
    }
}
