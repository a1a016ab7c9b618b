//! Asking where things are: triggers, telemetry, and the world as a client saw it.

use fullcircle_sim::{EntityId, Volume};

use crate::{ClientId, Seen, Server, ServerError, TriggerId};

impl Server {
    /// Adds a volume that sends [`Entered`](crate::ServerEvent::Entered) and [`Exited`](crate::ServerEvent::Exited) for
    /// every entity, from the next tick on. Nothing is too fast for it. Clients are not told of it.
    ///
    /// A [save](crate::save) keeps triggers, their ids and what is in them, so there is no need to add them again. A game that
    /// does so gets each once: just the volume of a trigger from the save takes that trigger's place and id, and what is in
    /// it enters anew. If that happens before the first tick, the save's other triggers are dropped at that tick.
    pub fn add_trigger(&mut self, volume: Volume) -> Result<TriggerId, ServerError> {
        self.current.triggers.add(&self.current.world, volume)
    }

    /// Removes a trigger, with no more events.
    pub fn remove_trigger(&mut self, id: TriggerId) -> Result<(), ServerError> {
        self.current.triggers.remove(id)
    }

    /// Starts or stops gathering an entity's telemetry, such as a car's [forces](crate::sim::car::CarForces). Read it after
    /// a tick with [`World::telemetry`](crate::sim::World::telemetry). Clients are not told, and a save does not keep it.
    pub fn request_telemetry(&mut self, id: EntityId, is_wanted: bool) {
        self.current.world.request_telemetry(id, is_wanted);
    }

    /// The world as a client drew it when its prediction had reached the server's present tick. That is the
    /// moment of a [message](crate::ServerEvent::Message) that has just come out, or of the
    /// [input](Self::input) that was just stepped.
    ///
    /// A client draws what it predicts in the present, and most of what it only watches in the past. How far in the past
    /// is the server's own measure: the best second of the last eight, and never over
    /// [`longest_rewind`](crate::ServerConfig::longest_rewind). It is an error if that is zero, as it is by
    /// default. Only poses are rewound, so the level is as it is now.
    pub fn as_seen_by(&self, client: ClientId) -> Result<Seen<'_>, ServerError> {
        if self.config.longest_rewind.is_zero() {
            return Err(ServerError::NoRewind);
        }
        let current = &self.current;
        let viewer = current.replication.client(client).ok_or(ServerError::NoSuchClient(client))?;
        Ok(Seen::new(&current.world, &current.history, current.replication.cache(), viewer))
    }
}
