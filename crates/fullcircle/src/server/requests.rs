//! Seats and joints: what the game decides, and what players ask for.

use std::collections::VecDeque;

use fullcircle_sim::joint::Anchor;
use fullcircle_sim::{Body, DVec3, EntityId, Input, WorldError};

use super::player::Player;
use super::{Server, ServerError, ServerEvent};
use crate::request::{MOST_REQUESTS, Perch};
use crate::wire::message::{self, SEATS_A_MESSAGE, ToClient};
use crate::{ClientId, Packet, Refusal, Request, RequestId, Seat};

/// A request waits at most this many seconds for the tick that it names.
const LONGEST_WAIT: f64 = 3.0;

/// One client's requests, in the order in which it made them.
#[derive(Default)]
pub(super) struct Asked {
    waiting: VecDeque<(RequestId, u64, Request)>,
    /// The ticks at which the latest arrived.
    arrivals: VecDeque<u64>,
}

impl Server {
    /// Puts a client in the driver's seat of an entity, or in no seat. This changes only whose inputs are read.
    pub fn seat(&mut self, client: ClientId, entity: Option<EntityId>) -> Result<(), ServerError> {
        self.seat_in(client, entity.map(Seat::driver))
    }

    /// As [`seat`](Self::seat), for any seat. Neither minds reach or a lock.
    pub fn seat_in(&mut self, client: ClientId, seat: Option<Seat>) -> Result<(), ServerError> {
        if let Some(seat) = seat {
            self.world.get(seat.entity).ok_or(WorldError::NoSuchEntity(seat.entity))?;
            if self.perch(seat).is_err() || self.occupant(seat).is_some_and(|other| other != client) {
                return Err(ServerError::NoFreeSeat(seat.entity));
            }
        }
        let player = self.players.get_mut(&client).ok_or(ServerError::NoSuchClient(client))?;
        if player.seat != seat {
            self.orders.extend(player.drives().map(|vehicle| (vehicle, None)));
            player.sit(seat, self.world.tick() + 1);
            self.reseated.push((client, seat));
        }
        Ok(())
    }

    /// Moves a client that has no seat. It then watches from there, and can ask for a seat within reach.
    pub fn set_place(&mut self, client: ClientId, place: DVec3) -> Result<(), ServerError> {
        if !place.abs().cmple(DVec3::splat(Body::MAX_POSITION)).all() {
            return Err(WorldError::OutOfRange { what: "position", most: Body::MAX_POSITION }.into());
        }
        self.players.get_mut(&client).ok_or(ServerError::NoSuchClient(client))?.set_place(place);
        Ok(())
    }

    /// Where a client sits.
    pub fn seat_of(&self, client: ClientId) -> Option<Seat> {
        self.players.get(&client)?.seat
    }

    /// Who is in a seat.
    pub fn occupant(&self, seat: Seat) -> Option<ClientId> {
        self.players.iter().find(|(_, player)| player.seat == Some(seat)).map(|(&client, _)| client)
    }

    /// Gives a vehicle its input from the next tick on, as the game's own AI would. It holds until the
    /// next call, and counts for nothing while a player drives.
    pub fn drive(&mut self, entity: EntityId, input: Input) -> Result<(), ServerError> {
        self.world.get(entity).ok_or(WorldError::NoSuchEntity(entity))?;
        self.orders.insert(entity, Some(input));
        Ok(())
    }

    /// Makes a joint from one of an entity's couplings.
    pub fn attach(&mut self, holder: EntityId, coupling: usize, to: Anchor) -> Result<(), ServerError> {
        self.world.attach(holder, coupling, to)?;
        self.note_edit(holder);
        Ok(())
    }

    /// Releases the joint that a coupling holds.
    pub fn detach(&mut self, holder: EntityId, coupling: usize) -> Result<(), ServerError> {
        self.world.detach(holder, coupling)?;
        self.note_edit(holder);
        Ok(())
    }

    /// While an entity is locked, players' requests for its seats, for its couplings or to take hold of
    /// it are refused. Those inside can still get out.
    pub fn set_locked(&mut self, entity: EntityId, is_locked: bool) -> Result<(), ServerError> {
        self.world.get(entity).ok_or(WorldError::NoSuchEntity(entity))?;
        if is_locked {
            self.locked.insert(entity)
        } else {
            self.locked.remove(&entity)
        };
        Ok(())
    }

    pub(super) fn take_request(&mut self, client: ClientId, id: RequestId, tick: u64, request: Request) {
        let (now, setting) = (self.world.tick(), self.world.setting());
        let Some(Asked { waiting, arrivals }) = self.players.get_mut(&client).map(|player| &mut player.asked)
        else {
            return;
        };
        while arrivals.pop_front_if(|then| now - *then >= setting.ticks_in(1.0)).is_some() {}
        if waiting.len().max(arrivals.len()) >= MOST_REQUESTS {
            return self.answer(client, id, Err(Refusal::TooMany));
        }
        arrivals.push_back(now);
        waiting.push_back((id, tick.min(now + setting.ticks_in(LONGEST_WAIT)), request));
    }

    /// Decides the requests that are due before the next step. Within a tick, the lower client id comes first.
    pub(super) fn decide_requests(&mut self) {
        let (next, mut due) = (self.world.tick() + 1, Vec::new());
        for (&client, player) in &mut self.players {
            while let Some((id, _, request)) = player.asked.waiting.pop_front_if(|asked| asked.1 <= next) {
                due.push((client, id, request));
            }
        }
        for (client, id, request) in due {
            let outcome = self.decide(client, request);
            self.events.extend(outcome.is_ok().then_some(ServerEvent::Granted { client, request }));
            self.answer(client, id, outcome.map(|()| next));
        }
    }

    fn decide(&mut self, client: ClientId, request: Request) -> Result<(), Refusal> {
        let seat = match request {
            Request::Leave => None,
            Request::Sit(seat) => Some(self.check_seat(client, seat)?),
            Request::Attach { holder, .. } | Request::Detach { holder, .. } => {
                if request.joint_ends().into_iter().flatten().any(|end| self.locked.contains(&end)) {
                    return Err(Refusal::Locked);
                }
                let aboard = self.seat_of(client).map(|seat| seat.entity);
                return request.work_joint(&mut self.world, aboard).map(|()| self.note_edit(holder));
            }
        };
        self.seat_in(client, seat).map_err(|_| Refusal::Taken)?;
        // The client goes by its own request until a snapshot comes, even if nothing has changed.
        self.players.entry(client).and_modify(Player::restate_seat);
        Ok(())
    }

    fn check_seat(&self, client: ClientId, seat: Seat) -> Result<Seat, Refusal> {
        let (wanted, player) = (self.perch(seat)?, self.players.get(&client).ok_or(Refusal::NotJoined)?);
        let is_within_reach = match player.seat {
            Some(present) => present.entity == seat.entity || self.perch(present)?.reaches(&wanted),
            None => player.place().is_some_and(|place| wanted.is_near(place)),
        };
        match is_within_reach {
            false => Err(Refusal::OutOfReach),
            true if self.locked.contains(&seat.entity) => Err(Refusal::Locked),
            true => Ok(seat),
        }
    }

    pub(super) fn perch(&self, seat: Seat) -> Result<Perch<'_>, Refusal> {
        let entity = self.world.get(seat.entity).ok_or(Refusal::NoSuchEntity)?;
        Perch::new(
            self.world.setting().kind(entity.kind).ok_or(Refusal::NoSuchEntity)?,
            entity.state.body(),
            seat,
        )
    }

    fn answer(&mut self, client: ClientId, id: RequestId, outcome: Result<u64, Refusal>) {
        self.transmits.push_back((client, Packet::Message(message::encode(&ToClient::Answer(id, outcome)))));
    }
}

pub(super) fn seat_messages(seats: &[(ClientId, Option<Seat>)]) -> impl Iterator<Item = Packet> {
    seats
        .chunks(SEATS_A_MESSAGE)
        .map(|seats| Packet::Message(message::encode(&ToClient::Seats(seats.to_vec()))))
}
