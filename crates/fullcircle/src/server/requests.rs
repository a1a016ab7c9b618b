//! What players ask for, and the joints and locks that the game decides.

use std::collections::VecDeque;

use fullcircle_sim::joint::Anchor;
use fullcircle_sim::{EntityId, WorldError};

use super::{Server, ServerError, ServerEvent};
use crate::kinds::with_kind;
use crate::request::MOST_REQUESTS;
use crate::wire::message::{self, ToClient};
use crate::{ClientId, Refusal, Request, RequestId, Seat};

/// A request or a message waits at most this many seconds for the tick that it names.
pub(super) const LONGEST_WAIT: f64 = 3.0;

/// One client's requests, in the order in which it made them.
#[derive(Default)]
pub(super) struct Asked {
    waiting: VecDeque<(RequestId, u64, Request)>,
    /// The ticks at which the latest arrived.
    arrivals: VecDeque<u64>,
}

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
        self.find(entity)?;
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
        let stowed = self.stowed_by(client);
        let outcome = match (request, self.walker_of(client)) {
            (Request::Leave, None) => self.seat_in(client, None),
            (Request::Leave, Some(_)) => self.alight(stowed.ok_or(Refusal::NotAboard)?),
            (Request::Sit(seat), Some(walker)) if stowed.is_none() => {
                self.board(walker, self.check_seat(client, seat)?)
            }
            (Request::Sit(seat), _) => self.seat_in(client, Some(self.check_seat(client, seat)?)),
            (Request::Attach { holder, .. } | Request::Detach { holder, .. }, _) => {
                if request.joint_ends().into_iter().flatten().any(|end| self.locked.contains(&end)) {
                    return Err(Refusal::Locked);
                }
                let aboard = self.seat_of(client).map(|seat| seat.entity);
                return request.apply_joint(&mut self.world, aboard).map(|()| self.note_edit(holder));
            }
        };
        outcome.map_err(|error| match error {
            ServerError::World(WorldError::NoRoom) => Refusal::NoRoom,
            _ => Refusal::Taken,
        })?;
        // The client goes by its own request until a snapshot comes, even if nothing has changed.
        self.players.entry(client).and_modify(|player| player.restate(self.world.tick() + 1));
        Ok(())
    }

    fn check_seat(&self, client: ClientId, seat: Seat) -> Result<Seat, Refusal> {
        let (wanted, player) = (self.perch(seat)?, self.players.get(&client).ok_or(Refusal::NotJoined)?);
        let is_within_reach = match player.seat {
            Some(present) => present.entity == seat.entity || self.perch(present)?.reaches(&wanted),
            None => player.place.is_some_and(|place| wanted.is_near(place)),
        };
        let is_wreck =
            |id| with_kind(&self.world, id).is_some_and(|(entity, kind)| kind.is_wreck(&entity.state));
        let is_dead = player.aboard().is_some_and(|own| self.is_walker(own) && is_wreck(own));
        match is_within_reach {
            _ if wanted.is_walker() => Err(Refusal::NoSuchSeat),
            true if is_dead || is_wreck(seat.entity) => Err(Refusal::Destroyed),
            false => Err(Refusal::OutOfReach),
            true if self.locked.contains(&seat.entity) => Err(Refusal::Locked),
            true => Ok(seat),
        }
    }

    fn answer(&mut self, client: ClientId, id: RequestId, outcome: Result<u64, Refusal>) {
        self.transmits.push_back((client, message::packet(&ToClient::Answer(id, outcome))));
    }
}
