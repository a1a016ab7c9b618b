//! What the game does to the world between two ticks. Clients that predict what it changes are corrected.

use fullcircle_sim::level::LevelEdit;
use fullcircle_sim::{BlastDef, Body, DVec3, EntityId, KindId, Quat, State, Vec3, World, WorldError};

use super::{Server, ServerError};
use crate::wire::message::MAX_EDITS;

impl Server {
    /// Adds an entity.
    pub fn spawn(&mut self, kind: KindId, body: Body) -> Result<EntityId, ServerError> {
        Ok(self.world.spawn(kind, body).inspect(|&id| self.note_spawn(id))?)
    }

    /// Adds an entity that stays just where it is put, at no cost, until something touches it.
    pub fn spawn_asleep(&mut self, kind: KindId, body: Body) -> Result<EntityId, ServerError> {
        Ok(self.world.spawn_asleep(kind, body).inspect(|&id| self.note_spawn(id))?)
    }

    /// Removes an entity, or a walker that is in a seat. Those who sat in it are put out on foot if that is how
    /// they got in, and otherwise stay and watch.
    pub fn remove(&mut self, id: EntityId) -> Result<(), ServerError> {
        if let Some(stowed) = self.stowed.remove(&id) {
            self.tell_of_stowed(stowed.client);
        } else {
            self.evict(|_, seat| seat.entity == id)?;
            self.world.remove(id)?;
            self.note_placed(id);
        }
        self.clear_up_after(id);
        Ok(())
    }

    /// Gives an entity a new pose and velocity.
    pub fn set_body(&mut self, id: EntityId, body: Body) -> Result<(), ServerError> {
        self.edit(id, |world| world.set_body(id, body)).map(|()| self.placed.push(id))
    }

    /// Gives an entity a whole new state, such as one from [`Kind::state_at`](crate::sim::Kind::state_at).
    pub fn set_state(&mut self, id: EntityId, state: State) -> Result<(), ServerError> {
        self.edit(id, |world| world.set_state(id, state)).map(|()| self.placed.push(id))
    }

    /// Sets one of the fields of an entity's models, such as `tank.level` for a fuel part called `tank`.
    /// A value outside the field's range is an error.
    pub fn set_field(&mut self, id: EntityId, path: &str, value: f64) -> Result<(), ServerError> {
        self.edit(id, |world| world.set_field(id, path, value))
    }

    /// Puts an entity down at rest somewhere else, with its trailers and whatever rides on it.
    pub fn teleport(&mut self, id: EntityId, position: DVec3, rotation: Quat) -> Result<(), ServerError> {
        self.world.teleport(id, position, rotation)?.into_iter().for_each(|moved| self.note_placed(moved));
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
        let reached = self.world.explode(centre, blast)?;
        reached.iter().for_each(|&id| self.note_edit(id));
        Ok(reached)
    }

    /// Puts a proxy where the host's own engine has its body. Call it before each tick, and give that body its
    /// [`impulses`](crate::sim::World::impulses) after. One that has not moved costs nothing.
    pub fn mirror(&mut self, id: EntityId, body: Body) -> Result<(), ServerError> {
        // It changes in every tick, so it goes to clients at the usual pace and not as a correction.
        let has_moved = self.world.mirror(id, body)?;
        self.changed.extend(has_moved.then_some(id));
        Ok(())
    }

    /// Changes the level from the next tick on, for every client and for those who join later.
    pub fn edit_level(&mut self, edit: LevelEdit) -> Result<(), ServerError> {
        if self.edits.len() == MAX_EDITS {
            return Err(ServerError::TooManyEdits);
        }
        self.world.edit_level(edit)?;
        self.edits.push((self.world.tick() + 1, edit));
        self.recorder.iter_mut().for_each(|recorder| recorder.note_level_edit(edit));
        Ok(())
    }

    pub(super) fn edit(
        &mut self,
        id: EntityId,
        change: impl FnOnce(&mut World) -> Result<(), WorldError>,
    ) -> Result<(), ServerError> {
        Ok(change(&mut self.world).map(|()| self.note_edit(id))?)
    }

    pub(super) fn note_edit(&mut self, id: EntityId) {
        self.changed.push(id);
        self.corrected.push(id);
    }

    /// It has come, gone or been moved.
    pub(super) fn note_placed(&mut self, id: EntityId) {
        self.note_edit(id);
        self.placed.push(id);
    }

    fn note_spawn(&mut self, id: EntityId) {
        self.placed.push(id);
        self.changed.push(id);
        self.born.push(id);
    }

    /// Drops all that refers to an entity that has gone.
    pub(super) fn clear_up_after(&mut self, id: EntityId) {
        self.locked.remove(&id);
        self.audiences.remove(&id);
        let aboard: Vec<_> = self.seated().filter(|(_, seat)| seat.entity == id).collect();
        aboard.into_iter().for_each(|(client, _)| self.reseat(client, None));
    }
}
