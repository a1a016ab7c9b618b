//! Characters and proxies that get into seats, and out again.

use fullcircle_sim::{EntityId, World};

use crate::server::occupants::Weighing;
use crate::server::seats::{Stowed, exists, is_walker};
use crate::{ClientId, Seat, Server, ServerError, ServerEvent};

impl Server {
    /// Puts a character or a proxy in a seat, with its player if it has one. It minds neither reach nor a lock.
    ///
    /// The walker leaves the world until it [alights](Self::alight). With no player, it still takes up the seat.
    /// The vehicle gains its mass. If a client predicts the vehicle, that comes a [lead](Self::schedule_lead) later, so
    /// that nobody is corrected.
    pub fn board(&mut self, walker: EntityId, seat: Seat) -> Result<(), ServerError> {
        self.put_in(walker, seat, Weighing::Announced)
    }

    pub(super) fn put_in(
        &mut self,
        walker: EntityId,
        seat: Seat,
        weighing: Weighing,
    ) -> Result<(), ServerError> {
        if !is_walker(&self.current.world, self.current.find(walker)?.id) {
            return Err(ServerError::NotAWalker(walker));
        }
        if is_walker(&self.current.world, self.current.find(seat.entity)?.id)
            || !exists(&self.current.world, seat)
            || self.current.seats.is_taken(seat, None)
        {
            return Err(ServerError::NoFreeSeat(seat.entity));
        }
        let (entity, client) = (self.current.world.remove(walker)?, self.occupant(Seat::driver(walker)));
        self.current.changes.note_placed(walker);
        client.inspect(|&client| self.current.reseat(client, Some(seat)));
        self.current.seats.stow(Stowed { entity, seat, client });
        self.current.weigh(seat.entity, weighing);
        self.send_stowed(client);
        self.events.push(ServerEvent::Boarded { walker, seat });
        Ok(())
    }

    /// Puts a walker back in the world at the nearest free place to its seat, with the id that it had and its
    /// player if it has one. If there is no room, that is an error.
    pub fn alight(&mut self, walker: EntityId) -> Result<(), ServerError> {
        self.put_out(walker, false, Weighing::Announced)
    }

    /// The seat that a walker has got into.
    pub fn seat_of_walker(&self, walker: EntityId) -> Option<Seat> {
        self.current.seats.stowed(walker).map(|stowed| stowed.seat)
    }

    /// A player's character or proxy, whether it is on foot or in a seat.
    pub fn walker_of(&self, client: ClientId) -> Option<EntityId> {
        self.current.seats.walker_of(&self.current.world, client)
    }

    /// With `forces`, it is put on the roof if there is no room.
    pub(super) fn put_out(
        &mut self,
        walker: EntityId,
        forces: bool,
        weighing: Weighing,
    ) -> Result<(), ServerError> {
        let &Stowed { ref entity, seat, client } =
            self.current.seats.stowed(walker).ok_or(ServerError::NotAWalker(walker))?;
        self.current.world.alight(entity, seat, forces)?;
        self.current.seats.unstow(walker);
        self.current.weigh(seat.entity, weighing);
        self.current.changes.note_placed(walker);
        if let Some(client) = client.filter(|&client| self.connections.is_player(client)) {
            self.current.reseat(client, Some(Seat::driver(walker)));
        }
        self.send_stowed(client);
        self.events.push(ServerEvent::Alighted { walker });
        Ok(())
    }

    /// Puts out every walker whose seat is about to go, or has gone.
    pub(in crate::server) fn evict(
        &mut self,
        is_gone: impl Fn(&World, Seat) -> bool,
    ) -> Result<(), ServerError> {
        let evicted =
            self.current.seats.all_stowed().filter(|stowed| is_gone(&self.current.world, stowed.seat));
        let walkers: Vec<EntityId> = evicted.map(|stowed| stowed.entity.id).collect();
        walkers.into_iter().try_for_each(|walker| self.put_out(walker, true, Weighing::Announced))
    }

    /// Tells a client that is in the match which walker it has stowed.
    pub(in crate::server) fn send_stowed(&mut self, client: Option<ClientId>) {
        if let Some(client) = client.filter(|&client| self.current.replication.client(client).is_some()) {
            self.transmits.send(client, &self.current.seats.stowed_message(client));
        }
    }
}
