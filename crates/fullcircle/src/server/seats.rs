//! Who sits where, and so whose inputs are read.

use fullcircle_sim::{Body, DVec3, EntityId, Input, WorldError};

use super::{Server, ServerError};
use crate::kinds::with_kind;
use crate::request::SeatPose;
use crate::wire::message::{self, SEATS_A_MESSAGE, ToClient};
use crate::{ClientId, Packet, Refusal, Seat};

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
        if let Some(seat) = seat {
            self.find(seat.entity)?;
            if self.perch(seat).is_err() || self.is_taken(seat, Some(client)) {
                return Err(ServerError::NoFreeSeat(seat.entity));
            }
        }
        self.name_of(client).ok_or(ServerError::NoSuchClient(client))?;
        match (self.stowed_by(client), seat.filter(|seat| !self.is_walker(seat.entity))) {
            (Some(walker), Some(seat)) => {
                _ = self.stowed.entry(walker).and_modify(|stowed| stowed.seat = seat)
            }
            (Some(walker), None) => self.put_out(walker, true)?,
            (None, _) => {}
        }
        self.reseat(client, seat);
        Ok(())
    }

    pub(super) fn reseat(&mut self, client: ClientId, seat: Option<Seat>) {
        if let Some(player) = self.players.get_mut(&client).filter(|player| player.seat != seat) {
            self.orders.extend(player.seat.map(|left| (left, None)));
            player.sit(seat, self.world.tick() + 1);
            self.reseated.push((client, seat));
        } else if let Some(absence) = self.absent.get_mut(&client).filter(|absence| absence.seat != seat) {
            absence.seat = seat;
            self.reseated.push((client, seat));
        }
    }

    /// Moves a client that has no seat. It then watches from there, and can ask for a seat within reach.
    pub fn set_place(&mut self, client: ClientId, place: DVec3) -> Result<(), ServerError> {
        if !place.abs().cmple(DVec3::splat(Body::MAX_POSITION)).all() {
            return Err(WorldError::OutOfRange { what: "position", most: Body::MAX_POSITION }.into());
        }
        self.players.get_mut(&client).ok_or(ServerError::NoSuchClient(client))?.place = Some(place);
        Ok(())
    }

    /// Where a client sits.
    pub fn seat_of(&self, client: ClientId) -> Option<Seat> {
        self.players.get(&client).map_or_else(|| self.absent.get(&client)?.seat, |player| player.seat)
    }

    /// Who is in a seat, or has it kept for them.
    pub fn occupant(&self, seat: Seat) -> Option<ClientId> {
        self.seated().find(|&(_, theirs)| theirs == seat).map(|(client, _)| client)
    }

    /// Every player who has a seat, here or away.
    pub fn seated(&self) -> impl Iterator<Item = (ClientId, Seat)> {
        let away = self.absent.iter().filter_map(|(&client, absence)| Some((client, absence.seat?)));
        self.players.iter().filter_map(|(&client, player)| Some((client, player.seat?))).chain(away)
    }

    /// The input that was stepped last for a client, whole: also the axes and buttons that its seat does not read.
    pub fn input(&self, client: ClientId) -> Option<Input> {
        self.players.get(&client)?.input
    }

    /// Gives a vehicle its input from the next tick on, as the game's own AI would. It holds until the
    /// next call, and counts for nothing while a player drives.
    pub fn drive(&mut self, entity: EntityId, input: Input) -> Result<(), ServerError> {
        self.find(entity)?;
        self.orders.insert(Seat::driver(entity), Some(input));
        Ok(())
    }

    /// As [`drive`](Self::drive), for any seat, such as a gunner's.
    pub fn work_seat(&mut self, seat: Seat, input: Input) -> Result<(), ServerError> {
        self.find(seat.entity)?;
        self.perch(seat).map_err(|_| ServerError::NoFreeSeat(seat.entity))?;
        self.orders.insert(seat, Some(input));
        Ok(())
    }

    pub(super) fn perch(&self, seat: Seat) -> Result<SeatPose<'_>, Refusal> {
        let (entity, kind) = with_kind(&self.world, seat.entity).ok_or(Refusal::NoSuchEntity)?;
        SeatPose::new(kind, entity.state.body(), seat)
    }
}

pub(super) fn seat_messages(seats: &[(ClientId, Option<Seat>)]) -> impl Iterator<Item = Packet> {
    seats.chunks(SEATS_A_MESSAGE).map(|seats| message::packet(&ToClient::Seats(seats.to_vec())))
}
