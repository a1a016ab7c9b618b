//! Characters and proxies that get into seats, and out again.

use fullcircle_sim::{Entity, EntityId, KindId, Schema};

use super::{Server, ServerError, ServerEvent};
use crate::kinds::kind_of;
use crate::wire::message::{self, ToClient};
use crate::{ClientId, Seat};

/// A walker in a seat. It is out of the world, so it costs nothing and nothing can touch it.
pub(super) struct Stowed {
    pub entity: Entity,
    pub seat: Seat,
    pub client: Option<ClientId>,
}

impl Server {
    /// Puts a character or a proxy in a seat, with its player if it has one. It minds neither reach nor a lock.
    ///
    /// The walker leaves the world until it [alights](Self::alight). With no player, it still takes up the seat.
    pub fn board(&mut self, walker: EntityId, seat: Seat) -> Result<(), ServerError> {
        if !self.is_walker(self.find(walker)?.id) {
            return Err(ServerError::NotAWalker(walker));
        }
        if self.is_walker(self.find(seat.entity)?.id)
            || self.perch(seat).is_err()
            || self.is_taken(seat, None)
        {
            return Err(ServerError::NoFreeSeat(seat.entity));
        }
        let (entity, client) = (self.world.remove(walker)?, self.occupant(Seat::driver(walker)));
        self.note_placed(walker);
        client.inspect(|&client| self.reseat(client, Some(seat)));
        self.stowed.insert(walker, Stowed { entity, seat, client });
        self.tell_of_stowed(client);
        self.events.push_back(ServerEvent::Boarded { walker, seat });
        Ok(())
    }

    /// Puts a walker back in the world at the nearest free place to its seat, with the id that it had and its
    /// player if it has one. If there is no room, that is an error.
    pub fn alight(&mut self, walker: EntityId) -> Result<(), ServerError> {
        self.put_out(walker, false)
    }

    /// The seat that a walker has got into.
    pub fn seat_of_walker(&self, walker: EntityId) -> Option<Seat> {
        self.stowed.get(&walker).map(|stowed| stowed.seat)
    }

    /// A player's character or proxy, whether it is on foot or in a seat.
    pub fn walker_of(&self, client: ClientId) -> Option<EntityId> {
        let on_foot = self.seat_of(client).map(|seat| seat.entity).filter(|&id| self.is_walker(id));
        on_foot.or_else(|| self.stowed_by(client))
    }

    pub(super) fn is_walker(&self, id: EntityId) -> bool {
        kind_of(&self.world, id).is_some_and(|kind| kind.is_walker())
    }

    pub(super) fn stowed_by(&self, client: ClientId) -> Option<EntityId> {
        self.stowed.values().find(|stowed| stowed.client == Some(client)).map(|stowed| stowed.entity.id)
    }

    /// Whether anyone but `client` has a seat.
    pub(super) fn is_taken(&self, seat: Seat, client: Option<ClientId>) -> bool {
        self.occupant(seat).is_some_and(|other| Some(other) != client)
            || self.stowed.values().any(|stowed| stowed.seat == seat && stowed.client.is_none())
    }

    /// With `forces`, it is put on the roof if there is no room.
    pub(super) fn put_out(&mut self, walker: EntityId, forces: bool) -> Result<(), ServerError> {
        let &Stowed { ref entity, seat, client } =
            self.stowed.get(&walker).ok_or(ServerError::NotAWalker(walker))?;
        self.world.alight(entity, seat, forces)?;
        self.stowed.remove(&walker);
        self.note_placed(walker);
        client.inspect(|&client| self.reseat(client, Some(Seat::driver(walker))));
        self.tell_of_stowed(client);
        self.events.push_back(ServerEvent::Alighted { walker });
        Ok(())
    }

    /// Puts out every walker whose seat is about to go, or has gone.
    pub(super) fn evict(&mut self, is_gone: impl Fn(&Self, Seat) -> bool) -> Result<(), ServerError> {
        let evicted = self.stowed.values().filter(|stowed| is_gone(self, stowed.seat));
        let walkers: Vec<EntityId> = evicted.map(|stowed| stowed.entity.id).collect();
        walkers.into_iter().try_for_each(|walker| self.put_out(walker, true))
    }

    /// Brings the walkers of a kind that has been redefined up to date.
    pub(super) fn adopt_stowed(&mut self, kind: KindId, [old, new]: [&Schema; 2]) {
        let adopt = |stowed: &mut Stowed| {
            stowed.entity.state = new.adopt(old, &stowed.entity.state);
            stowed.client
        };
        let clients: Vec<_> =
            self.stowed.values_mut().filter(|stowed| stowed.entity.kind == kind).map(adopt).collect();
        clients.into_iter().for_each(|client| self.tell_of_stowed(client));
    }

    /// A client needs its walker's state to predict getting out.
    pub(super) fn tell_of_stowed(&mut self, client: Option<ClientId>) {
        let Some(client) = client.filter(|client| self.players.contains_key(client)) else { return };
        let walker = self.stowed_by(client).map(|id| &self.stowed[&id].entity);
        let said = walker.map(|walker| (walker.id, walker.kind.0, walker.state.values().to_vec()));
        self.transmits.push_back((client, message::packet(&ToClient::Stowed(said))));
    }
}
