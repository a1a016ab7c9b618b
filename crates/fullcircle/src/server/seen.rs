//! Queries of the world as one client saw it.

use std::time::Duration;

use fullcircle_sim::{Body, Entity, EntityId, Ray, RayHit, Volume};

use super::player::Player;
use super::{Server, ServerError};
use crate::ClientId;
use crate::timeline::{Band, UPDATES_BEHIND};

/// The world with each entity where one client drew it. See [`Server::as_seen_by`].
pub struct Seen<'a> {
    server: &'a Server,
    player: &'a Player,
}

impl Server {
    /// The world as a client drew it when its prediction had reached the server's present tick. That is the
    /// moment of a [message](crate::ServerEvent::Message) that has just come out, or of the
    /// [input](Self::input) that was just stepped.
    ///
    /// A client draws what it predicts in the present, and what it only watches in the past. How far in the past
    /// is the server's own measure: the best second of the last eight, and never over
    /// [`longest_rewind`](crate::ServerConfig::longest_rewind). It is an error if that is zero, as it is by
    /// default. Only poses are rewound, so the level is as it is now.
    pub fn as_seen_by(&self, client: ClientId) -> Result<Seen<'_>, ServerError> {
        if self.config.longest_rewind.is_zero() {
            return Err(ServerError::NoRewind);
        }
        Ok(Seen { server: self, player: self.players.get(&client).ok_or(ServerError::NoSuchClient(client))? })
    }
}

impl Seen<'_> {
    /// As [`World::cast_ray`](fullcircle_sim::World::cast_ray).
    pub fn cast_ray(&self, ray: &Ray, accepts: impl Fn(&Entity) -> bool) -> Option<RayHit> {
        self.server.world.cast_ray_posed(ray, |entity| accepts(entity).then(|| self.pose(entity)))
    }

    /// As [`World::overlapping`](fullcircle_sim::World::overlapping).
    pub fn overlapping(&self, volume: &Volume) -> Vec<EntityId> {
        self.server.world.overlapping_posed(volume, |entity| Some(self.pose(entity)))
    }

    /// Where an entity was drawn.
    pub fn body(&self, id: EntityId) -> Option<Body> {
        self.server.world.get(id).map(|entity| self.pose(entity))
    }

    /// How far back an entity is rewound.
    pub fn rewind(&self, id: EntityId) -> Option<Duration> {
        let world = &self.server.world;
        world
            .get(id)
            .map(|entity| Duration::from_secs_f64(self.ticks_back(entity) * world.setting().tick_seconds()))
    }

    fn pose(&self, entity: &Entity) -> Body {
        self.server.past.body(entity, self.ticks_back(entity))
    }

    fn ticks_back(&self, entity: &Entity) -> f64 {
        let (world, lag) = (&self.server.world, &self.player.lag);
        let distance = self.player.place.map_or(0.0, |place| place.distance(entity.state.position()));
        let catalogue = &self.server.catalogue;
        let band =
            catalogue.get(entity.id).map_or(Band(0), |entry| self.player.watchlist.band(entry, distance));
        let buffer = UPDATES_BEHIND * (catalogue.beat * band.send_intervals()) as f64;
        lag.ticks_back(entity.id, world.tick(), (lag.lead() + buffer).min(self.server.rewind_ticks().into()))
    }
}
