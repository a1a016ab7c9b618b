//! The client's seat, and the requests that it predicts until the server has decided them.

use std::collections::BTreeMap;

use fullcircle_sim::{Entity, EntityId, KindId};

use crate::request::MOST_REQUESTS;
use crate::{ClientId, Refusal, Request, RequestId, Seat};

/// The most players whose seats are kept, whatever a server sends.
const MOST_SEATED: usize = 1 << 16;

/// What a change of seat does to the player's walker.
pub(super) enum Transfer {
    Board(EntityId),
    Alight(Box<Entity>),
    /// One of this kind goes from seat to seat.
    Move(KindId),
}

struct Pending {
    id: RequestId,
    tick: u64,
    request: Request,
    transfer: Option<Transfer>,
    is_granted: bool,
    /// The client does not predict what it can already see will be refused.
    is_expected: bool,
}

#[derive(Default)]
pub struct Requests {
    /// The tick of the last snapshot, and the seat in it.
    confirmed: (u64, Option<Seat>),
    pending: Vec<Pending>,
    last_id: u64,
    /// The walker that the player has brought into its seat, as the server last said.
    stowed: Option<Entity>,
    /// The earliest tick at which a request has turned out otherwise, since this was last taken.
    earliest_change: Option<u64>,
    /// Where everyone sits, as the server last said.
    seated: BTreeMap<ClientId, Seat>,
}

impl Requests {
    /// `on_foot` is the walker that the player is, if it is one.
    pub fn add(
        &mut self,
        tick: u64,
        request: Request,
        mut is_expected: bool,
        on_foot: Option<EntityId>,
    ) -> Result<RequestId, Refusal> {
        if self.pending.iter().filter(|pending| !pending.is_granted).count() >= MOST_REQUESTS {
            return Err(Refusal::TooMany);
        }
        self.last_id += 1;
        let id = RequestId(self.last_id);
        let transfer = match request {
            Request::Sit(_) => on_foot
                .map(Transfer::Board)
                .or(self.stowed.as_ref().map(|walker| Transfer::Move(walker.kind))),
            Request::Leave => {
                // Until the server has sent the walker, there is nothing to predict with.
                let has_boarded =
                    self.pending.iter().any(|pending| matches!(pending.transfer, Some(Transfer::Board(_))));
                is_expected &= on_foot.is_none() && (self.stowed.is_some() || !has_boarded);
                self.stowed
                    .clone()
                    .filter(|_| on_foot.is_none())
                    .map(|walker| Transfer::Alight(walker.into()))
            }
            Request::Attach { .. } | Request::Detach { .. } => None,
        };
        self.pending.push(Pending { id, tick, request, transfer, is_granted: false, is_expected });
        Ok(id)
    }

    pub fn last_id(&self) -> u64 {
        self.last_id
    }

    /// Leaves the ids up to `last` unused.
    pub fn skip_ids(&mut self, last: u64) {
        self.last_id = last;
    }

    pub fn unanswered(&self) -> impl Iterator<Item = RequestId> {
        self.pending.iter().filter(|pending| !pending.is_granted).map(|pending| pending.id)
    }

    /// Returns whether this answers anything.
    pub fn answer(&mut self, id: RequestId, outcome: Result<u64, Refusal>) -> bool {
        let Some(index) = self.pending.iter().position(|pending| pending.id == id && !pending.is_granted)
        else {
            return false;
        };
        let predicted = self.tick_of(&self.pending[index]);
        if predicted != outcome.ok() {
            self.earliest_change =
                [self.earliest_change, predicted, outcome.ok()].into_iter().flatten().min();
        }
        match outcome {
            Ok(tick) if tick > self.confirmed.0 => {
                let pending = &mut self.pending[index];
                (pending.tick, pending.is_granted, pending.is_expected) = (tick, true, true);
            }
            _ => drop(self.pending.remove(index)),
        }
        true
    }

    pub fn stowed(&self) -> Option<EntityId> {
        self.stowed.as_ref().map(|walker| walker.id)
    }

    pub fn stow(&mut self, walker: Option<Entity>) {
        let leaving =
            self.pending.iter_mut().find(|pending| pending.request == Request::Leave && !pending.is_granted);
        if let Some((pending, walker)) = leaving.zip(walker.clone()) {
            (pending.transfer, pending.is_expected) = (Some(Transfer::Alight(walker.into())), true);
            self.earliest_change =
                Some(self.earliest_change.map_or(pending.tick, |tick| tick.min(pending.tick)));
        }
        self.stowed = walker;
    }

    pub fn seated(&self) -> impl Iterator<Item = (ClientId, Seat)> {
        self.seated.iter().map(|(&client, &seat)| (client, seat))
    }

    pub fn reseat(&mut self, client: ClientId, seat: Option<Seat>) {
        self.seated.remove(&client);
        self.seated.extend(seat.filter(|_| self.seated.len() < MOST_SEATED).map(|seat| (client, seat)));
    }

    pub fn confirm(&mut self, tick: u64, seat: Option<Seat>) {
        self.confirmed = (tick, seat);
        self.pending.retain(|pending| !pending.is_granted || pending.tick > tick);
    }

    pub fn take_changed(&mut self) -> Option<u64> {
        self.earliest_change.take()
    }

    /// A joint that was predicted exactly brings no snapshot, so it is dropped once no replay can reach it.
    pub fn forget_before(&mut self, tick: u64) {
        let is_done = |pending: &Pending| {
            pending.is_granted && pending.tick < tick && pending.request.joint_ends()[0].is_some()
        };
        self.pending.retain(|pending| !is_done(pending));
    }

    /// The tick for which it is predicted. If a snapshot has passed it with no answer, it may be late.
    fn tick_of(&self, pending: &Pending) -> Option<u64> {
        pending.is_expected.then(|| pending.tick.max(self.confirmed.0 + 1))
    }

    /// The seat that it has while a tick is stepped.
    pub fn seat_at(&self, tick: u64) -> Option<Seat> {
        self.seat_after(&self.pending, tick)
    }

    fn seat_after(&self, pending: &[Pending], tick: u64) -> Option<Seat> {
        let made = pending.iter().filter(|pending| self.tick_of(pending).is_some_and(|then| then <= tick));
        made.fold(self.confirmed.1, |seat, pending| match (pending.request, &pending.transfer) {
            (Request::Sit(seat), _) => Some(seat),
            (Request::Leave, Some(Transfer::Alight(walker))) => Some(Seat::driver(walker.id)),
            (Request::Leave, _) => None,
            (Request::Attach { .. } | Request::Detach { .. }, _) => seat,
        })
    }

    /// The requests that change the world just before a tick is stepped, each with the seat that it was made from.
    pub(super) fn due_at(
        &self,
        tick: u64,
    ) -> impl Iterator<Item = (&Request, Option<&Transfer>, Option<Seat>)> {
        let is_due = move |pending: &Pending| {
            self.tick_of(pending) == Some(tick)
                && (pending.transfer.is_some() || pending.request.joint_ends()[0].is_some())
        };
        let due = self.pending.iter().enumerate().filter(move |(_, pending)| is_due(pending));
        due.map(move |(index, pending)| {
            (&pending.request, pending.transfer.as_ref(), self.seat_after(&self.pending[..index], tick))
        })
    }
}
