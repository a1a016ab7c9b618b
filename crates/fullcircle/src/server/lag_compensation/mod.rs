//! Lag compensation: queries of the world as one client saw it.

mod history;
mod latency;
mod postures;

use std::time::Duration;

use fullcircle_sim::{Body, Entity, EntityId, Ray, RayHit, Volume, World};
pub use history::PoseHistory;
pub use latency::Latency;

use super::replication::{ClientReplication, ReplicationCache};

/// The world with each entity where one client drew it, and in that posture. See [`Server::as_seen_by`](crate::Server::as_seen_by).
pub struct Seen<'a> {
    world: &'a World,
    history: &'a PoseHistory,
    cache: &'a ReplicationCache,
    client: &'a ClientReplication,
}

impl<'a> Seen<'a> {
    pub(super) fn new(
        world: &'a World,
        history: &'a PoseHistory,
        cache: &'a ReplicationCache,
        client: &'a ClientReplication,
    ) -> Self {
        Self { world, history, cache, client }
    }

    /// As [`World::cast_ray`](fullcircle_sim::World::cast_ray).
    pub fn cast_ray(&self, ray: &Ray, accepts: impl Fn(&Entity) -> bool) -> Option<RayHit> {
        self.world.cast_ray_reshaped(ray, |entity| accepts(entity).then(|| self.pose(entity)))
    }

    /// As [`World::overlapping`](fullcircle_sim::World::overlapping).
    pub fn overlapping(&self, volume: &Volume) -> Vec<EntityId> {
        self.world.overlapping_reshaped(volume, |entity| Some(self.pose(entity)))
    }

    /// Where an entity was drawn.
    pub fn body(&self, id: EntityId) -> Option<Body> {
        self.world.get(id).map(|entity| self.pose(entity).0)
    }

    /// How far back an entity is rewound.
    pub fn rewind(&self, id: EntityId) -> Option<Duration> {
        let world = self.world;
        world
            .get(id)
            .map(|entity| Duration::from_secs_f64(self.ticks_back(entity) * world.setting().tick_seconds()))
    }

    fn pose(&self, entity: &Entity) -> (Body, u8) {
        let ticks_back = self.ticks_back(entity);
        (self.history.body(entity, ticks_back), self.history.posture(self.world, entity, ticks_back))
    }

    fn ticks_back(&self, entity: &Entity) -> f64 {
        let latency = self.client.latency();
        let interpolated = latency.lead() + self.client.interpolation_ticks(self.cache, entity);
        latency.ticks_back(entity.id, self.world.tick(), interpolated.min(self.history.rewind_ticks().into()))
    }
}
