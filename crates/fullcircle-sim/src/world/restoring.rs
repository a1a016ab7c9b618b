//! Putting a world back as it was. The page of [`crate::rollback`] tells how these fit together.

use super::{Entity, EntityId, World, WorldError};
use crate::level::Level;

/// A kinematic proxy that is slower than this is held still, in metres a second.
const SLOWEST_PROXY: f32 = 0.5;

impl World {
    /// Empties the world and moves it to another tick, keeping its level, its conditions, its [next id](Self::next_id) and its buffers.
    pub fn reset(&mut self, tick: u64) {
        self.entities.clear();
        self.entities.telemetry.values_mut().for_each(|telemetry| *telemetry = None);
        self.owed_impulses.clear();
        self.tick = tick;
    }

    /// Adds or replaces an entity exactly as given, and wakes nothing.
    pub fn restore(&mut self, entity: Entity) -> Result<(), WorldError> {
        if !self.kind(entity.kind)?.schema().admits(entity.state.values()) {
            return Err(WorldError::WrongState(entity.id));
        }
        if entity.id.maker().is_none() {
            self.next_id = self.next_id.max(entity.id.0.saturating_add(1));
        }
        self.entities.insert(&self.setting, entity);
        Ok(())
    }

    /// As [`restore`](Self::restore), for an entity that is simulated elsewhere. It becomes a
    /// [kinematic proxy](crate::rollback#kinematic-proxies): it keeps its velocity, pushes what it meets, and is not
    /// pushed back. Its pose is only a guess, so one that is slower than 0.5 m/s is held still, and wakes nothing.
    ///
    /// It stays one until it is restored in the usual way, changed or removed.
    pub fn restore_kinematic(&mut self, mut entity: Entity) -> Result<(), WorldError> {
        let id = entity.id;
        if entity.state.body().velocity.length() < SLOWEST_PROXY {
            entity.state.fall_asleep();
        }
        self.restore(entity).map(|()| self.entities.make_kinematic_proxy(id))
    }

    /// Puts another revision of the level in place, and wakes nothing.
    pub fn restore_level(&mut self, level: Level) {
        self.level = level;
    }

    /// The id that the next spawn will have.
    pub fn next_id(&self) -> EntityId {
        EntityId(self.next_id)
    }

    /// Gives out no id below this one, so that a world that is rebuilt does not reuse those of what has gone.
    pub fn skip_ids_to(&mut self, next: EntityId) {
        self.next_id = self.next_id.max(next.0);
    }
}
