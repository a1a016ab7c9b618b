//! What players ask for, and the joints and locks that the game decides.

use fullcircle_sim::joint::Anchor;
use fullcircle_sim::{EntityId, WorldError};

use crate::server::occupants::Weighing;
use crate::wire::message::ToClient;
use crate::{ClientId, Refusal, Request, RequestId, Seat, Server, ServerError, ServerEvent};

impl Server {
    /// Makes a joint from one of an entity's couplings.
    pub fn attach(&mut self, holder: EntityId, coupling: usize, to: Anchor) -> Result<(), ServerError> {
        self.edit(holder, |world| world.attach(holder, coupling, to))
    }

    /// Releases the joint that a coupling holds.
    pub fn detach(&mut self, holder: EntityId, coupling: usize) -> Result<(), ServerError> {
        self.edit(holder, |world| world.detach(holder, coupling))
    }

    /// While an entity is locked, players' requests for its seats, for its couplings or to take hold of
    /// it are refused. Those inside can still get out.
    pub fn set_locked(&mut self, entity: EntityId, is_locked: bool) -> Result<(), ServerError> {
        self.current.find(entity)?;
        self.current.seats.set_locked(entity, is_locked);
        Ok(())
    }

    pub(super) fn take_request(&mut self, client: ClientId, id: RequestId, tick: u64, request: Request) {
        let Some(inputs) = self.current.inputs.player_mut(client) else { return };
        if let Err(refusal) = inputs.requests.push(&self.current.world, id, tick, request) {
            self.answer(client, id, Err(refusal));
        }
    }

    /// Decides the requests that are due before the next step. Within a tick, the lower client id comes first.
    pub(in crate::server) fn decide_requests(&mut self) {
        let next = self.current.next_tick();
        for (client, id, request) in self.current.inputs.take_due_requests(next) {
            let outcome = self.decide(client, request);
            self.events.extend(outcome.is_ok().then_some(ServerEvent::Granted { client, request }));
            self.answer(client, id, outcome.map(|()| next));
        }
    }

    fn decide(&mut self, client: ClientId, request: Request) -> Result<(), Refusal> {
        let stowed = self.current.seats.stowed_by(client);
        let outcome = match (request, self.walker_of(client)) {
            (Request::Leave, None) => self.seat_in(client, None),
            (Request::Leave, Some(_)) => {
                self.put_out(stowed.ok_or(Refusal::NotAboard)?, false, Weighing::AtOnce)
            }
            (Request::Sit(seat), Some(walker)) if stowed.is_none() => {
                self.put_in(walker, self.check_seat(client, seat)?, Weighing::AtOnce)
            }
            (Request::Sit(seat), _) => {
                self.change_seat(client, Some(self.check_seat(client, seat)?), Weighing::AtOnce)
            }
            (Request::Attach { holder, .. } | Request::Detach { holder, .. }, _) => {
                if request.joint_ends().into_iter().flatten().any(|end| self.current.seats.is_locked(end)) {
                    return Err(Refusal::Locked);
                }
                let aboard = self.seat_of(client).map(|seat| seat.entity);
                return request
                    .apply_joint(&mut self.current.world, aboard)
                    .map(|()| self.current.changes.note_edit(holder));
            }
        };
        outcome.map_err(|error| match error {
            ServerError::World(WorldError::NoRoom) => Refusal::NoRoom,
            _ => Refusal::Taken,
        })?;
        // The client goes by its own request until a snapshot comes, even if nothing has changed.
        let next_tick = self.current.next_tick();
        self.current.replication.client_mut(client).into_iter().for_each(|it| it.resync_all(next_tick));
        Ok(())
    }

    fn check_seat(&self, client: ClientId, seat: Seat) -> Result<Seat, Refusal> {
        let place = self.current.replication.client(client).ok_or(Refusal::NotJoined)?.place();
        self.current.seats.check_request(&self.current.world, (client, place), seat).map(|()| seat)
    }

    fn answer(&mut self, client: ClientId, id: RequestId, outcome: Result<u64, Refusal>) {
        self.transmits.send(client, &ToClient::Answer(id, outcome));
    }
}
