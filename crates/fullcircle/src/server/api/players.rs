//! Who is in the game, and what each may see.

use fullcircle_sim::{Body, DVec3, EntityId, WorldError};

use crate::server::connections::Stage;
use crate::server::replication::MOST_ALWAYS_PREDICTED;
use crate::{Audience, ClientId, Server, ServerError};

impl Server {
    /// Every client that has joined the present match, and the vehicle that it sits in.
    pub fn players(&self) -> impl Iterator<Item = (ClientId, Option<EntityId>)> {
        self.connections
            .at(Stage::Playing)
            .map(|client| (client, self.seat_of(client).map(|seat| seat.entity)))
    }

    /// Every player who is [away](crate::ServerEvent::Away). They can be seated, asked about and disconnected like
    /// the rest.
    pub fn absent(&self) -> impl Iterator<Item = ClientId> {
        self.connections.at(Stage::Away)
    }

    /// What a player who is here, loading or away calls themselves.
    pub fn name_of(&self, client: ClientId) -> Option<&str> {
        let profile = self.connections.profile(client).filter(|_| self.connections.is_player(client));
        profile.map(|profile| profile.name.as_str())
    }

    /// The account that a client was [accepted](Self::accept) as.
    pub fn account_of(&self, client: ClientId) -> Option<&str> {
        self.connections.profile(client)?.credentials.account.as_deref()
    }

    /// Moves a client that has no seat. It then watches from there, and can ask for a seat within reach.
    pub fn set_place(&mut self, client: ClientId, place: DVec3) -> Result<(), ServerError> {
        if !place.abs().cmple(DVec3::splat(Body::MAX_POSITION)).all() {
            return Err(WorldError::OutOfRange { what: "position", most: Body::MAX_POSITION }.into());
        }
        match (self.current.replication.client_mut(client), self.connections.stage(client)) {
            (Some(replication), _) => replication.set_place(Some(place)),
            (None, Some(Stage::Loading)) => self.current.seats.keep_place(client, Some(place)),
            (None, _) => return Err(ServerError::NoSuchClient(client)),
        }
        Ok(())
    }

    /// Says which clients are sent an entity's state, inputs, impacts and properties. To the rest it is gone.
    ///
    /// It is still there: whoever runs into it is corrected. What it fires is seen by everyone, and so is
    /// who sits in it.
    pub fn set_audience(&mut self, entity: EntityId, audience: Audience) -> Result<(), ServerError> {
        self.current.find(entity)?;
        self.current.replication.audiences_mut().set(entity, audience);
        self.current.changes.note_new_audience(entity);
        self.current.properties.reconsider(entity, None);
        Ok(())
    }

    /// The most entities that are always predicted at one time.
    pub const MOST_ALWAYS_PREDICTED: usize = MOST_ALWAYS_PREDICTED;

    /// Says whether every seated client predicts an entity at any distance, whatever its definition says. Those that
    /// are named here come before those that only their definitions ask for, and one too many is an error.
    pub fn set_always_predicted(&mut self, entity: EntityId, is_always: bool) -> Result<(), ServerError> {
        self.current.find(entity)?;
        let has_room = self.current.replication.always_predicted_mut().set_override(entity, is_always);
        has_room.then_some(()).ok_or(ServerError::TooManyAlwaysPredicted)
    }

    /// The entities that were always predicted in the last tick.
    pub fn always_predicted(&self) -> impl Iterator<Item = EntityId> {
        self.current.replication.cache().always_predicted().foci().iter().map(|focus| focus.id)
    }
}
