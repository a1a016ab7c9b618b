//! The client's seat, and the requests that it predicts until the server has decided them.

use std::collections::BTreeMap;

use crate::request::MOST_REQUESTS;
use crate::{ClientId, Refusal, Request, RequestId, Seat};

/// The most players whose seats are kept, whatever a server sends.
const MOST_SEATED: usize = 1 << 16;

struct Pending {
    id: RequestId,
    tick: u64,
    request: Request,
    is_granted: bool,
    /// The client does not predict what it can already see will be refused.
    is_expected: bool,
}

#[derive(Default)]
pub(super) struct Requests {
    /// The tick of the last snapshot, and the seat in it.
    confirmed: (u64, Option<Seat>),
    pending: Vec<Pending>,
    last_id: u64,
    /// The earliest tick at which a request has turned out otherwise, since this was last taken.
    earliest_news: Option<u64>,
    /// Where everyone sits, by the server's word.
    pub seated: BTreeMap<ClientId, Seat>,
}

impl Requests {
    pub fn add(&mut self, tick: u64, request: Request, is_expected: bool) -> Result<RequestId, Refusal> {
        if self.pending.iter().filter(|pending| !pending.is_granted).count() >= MOST_REQUESTS {
            return Err(Refusal::TooMany);
        }
        self.last_id += 1;
        let id = RequestId(self.last_id);
        self.pending.push(Pending { id, tick, request, is_granted: false, is_expected });
        Ok(id)
    }

    /// Returns whether this answers anything.
    pub fn answer(&mut self, id: RequestId, outcome: Result<u64, Refusal>) -> bool {
        let Some(index) = self.pending.iter().position(|pending| pending.id == id && !pending.is_granted)
        else {
            return false;
        };
        let predicted = self.tick_of(&self.pending[index]);
        if predicted != outcome.ok() {
            self.earliest_news = [self.earliest_news, predicted, outcome.ok()].into_iter().flatten().min();
        }
        match outcome {
            Ok(tick) if tick > self.confirmed.0 => {
                self.pending[index] =
                    Pending { tick, is_granted: true, is_expected: true, ..self.pending[index] };
            }
            _ => drop(self.pending.remove(index)),
        }
        true
    }

    pub fn reseat(&mut self, client: ClientId, seat: Option<Seat>) {
        self.seated.remove(&client);
        self.seated.extend(seat.filter(|_| self.seated.len() < MOST_SEATED).map(|seat| (client, seat)));
    }

    pub fn confirm(&mut self, tick: u64, seat: Option<Seat>) {
        self.confirmed = (tick, seat);
        self.pending.retain(|pending| !pending.is_granted || pending.tick > tick);
    }

    pub fn take_news(&mut self) -> Option<u64> {
        self.earliest_news.take()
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
        made.fold(self.confirmed.1, |seat, pending| match pending.request {
            Request::Sit(seat) => Some(seat),
            Request::Leave => None,
            Request::Attach { .. } | Request::Detach { .. } => seat,
        })
    }

    /// The joints to make and release just before a tick is stepped, each with the seat that it was asked from.
    pub fn joints_at(&self, tick: u64) -> impl Iterator<Item = (&Request, Option<Seat>)> {
        let is_due = move |pending: &Pending| {
            self.tick_of(pending) == Some(tick) && pending.request.joint_ends()[0].is_some()
        };
        let due = self.pending.iter().enumerate().filter(move |(_, pending)| is_due(pending));
        due.map(move |(index, pending)| (&pending.request, self.seat_after(&self.pending[..index], tick)))
    }
}
