//! Seating players, and working the seats that nobody has.

use fullcircle_sim::{EntityId, Input};

use crate::server::occupants::Weighing;
use crate::server::seats::{exists, is_walker};
use crate::{ClientId, Seat, Server, ServerError};

impl Server {
    /// Puts a client in the driver's seat of an entity, or in no seat. This changes only whose inputs are read.
    /// A character or a proxy has one seat, so this is also how a player is given one.
    pub fn seat(&mut self, client: ClientId, entity: Option<EntityId>) -> Result<(), ServerError> {
        self.seat_in(client, entity.map(Seat::driver))
    }

    /// As [`seat`](Self::seat), for any seat. Neither minds reach or a lock.
    ///
    /// A walker that the client is on foot as stays standing; to take it along, use [`board`](Self::board). One that
    /// it has brought into a seat goes with it to another vehicle's, and is otherwise put out.
    pub fn seat_in(&mut self, client: ClientId, seat: Option<Seat>) -> Result<(), ServerError> {
        self.change_seat(client, seat, Weighing::Announced)
    }

    pub(super) fn change_seat(
        &mut self,
        client: ClientId,
        seat: Option<Seat>,
        weighing: Weighing,
    ) -> Result<(), ServerError> {
        if let Some(seat) = seat {
            self.current.find(seat.entity)?;
            if !exists(&self.current.world, seat) || self.current.seats.is_taken(seat, Some(client)) {
                return Err(ServerError::NoFreeSeat(seat.entity));
            }
        }
        self.name_of(client).ok_or(ServerError::NoSuchClient(client))?;
        match (
            self.current.seats.stowed_by(client),
            seat.filter(|seat| !is_walker(&self.current.world, seat.entity)),
        ) {
            (Some(walker), Some(seat)) => {
                let left = self.seat_of_walker(walker);
                self.current.seats.move_stowed(walker, seat);
                left.into_iter().chain([seat]).for_each(|seat| self.current.weigh(seat.entity, weighing));
            }
            (Some(walker), None) => self.put_out(walker, true, weighing)?,
            (None, _) => {}
        }
        self.current.reseat(client, seat);
        Ok(())
    }

    /// Where a client sits.
    pub fn seat_of(&self, client: ClientId) -> Option<Seat> {
        self.current.seats.seat_of(client)
    }

    /// Who is in a seat, or has it kept for them.
    pub fn occupant(&self, seat: Seat) -> Option<ClientId> {
        self.current.seats.occupant(seat)
    }

    /// Every player who has a seat, here or away.
    pub fn seated(&self) -> impl Iterator<Item = (ClientId, Seat)> {
        self.current.seats.seated()
    }

    /// The input that was stepped last for a client, whole: also the axes and buttons that its seat does not read.
    pub fn input(&self, client: ClientId) -> Option<Input> {
        self.current.inputs.player(client)?.last()
    }

    /// Gives a vehicle its input from the next tick on, as the game's own AI would. It holds until the
    /// next call, and counts for nothing while a player drives.
    pub fn drive(&mut self, entity: EntityId, input: Input) -> Result<(), ServerError> {
        self.current.find(entity)?;
        self.current.inputs.order(Seat::driver(entity), Some(input));
        Ok(())
    }

    /// As [`drive`](Self::drive), for any seat, such as a gunner's.
    pub fn work_seat(&mut self, seat: Seat, input: Input) -> Result<(), ServerError> {
        self.current.find(seat.entity)?;
        if !exists(&self.current.world, seat) {
            return Err(ServerError::NoFreeSeat(seat.entity));
        }
        self.current.inputs.order(seat, Some(input));
        Ok(())
    }
}
