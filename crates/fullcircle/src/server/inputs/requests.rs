//! One client's requests, in the order in which it made them, each held until its tick.

use std::collections::VecDeque;

use fullcircle_sim::World;

use super::LONGEST_WAIT;
use crate::request::MOST_REQUESTS;
use crate::{Refusal, Request, RequestId};

#[derive(Default)]
pub struct RequestQueue {
    waiting: VecDeque<(RequestId, u64, Request)>,
    /// The ticks at which the latest arrived.
    arrivals: VecDeque<u64>,
}

impl RequestQueue {
    pub fn push(&mut self, world: &World, id: RequestId, tick: u64, request: Request) -> Result<(), Refusal> {
        let (now, setting) = (world.tick(), world.setting());
        while self.arrivals.pop_front_if(|then| now - *then >= setting.ticks_in(1.0)).is_some() {}
        if self.waiting.len().max(self.arrivals.len()) >= MOST_REQUESTS {
            return Err(Refusal::TooMany);
        }
        self.arrivals.push_back(now);
        self.waiting.push_back((id, tick.min(now + setting.ticks_in(LONGEST_WAIT)), request));
        Ok(())
    }

    pub fn pop_due(&mut self, next_tick: u64) -> Option<(RequestId, Request)> {
        self.waiting.pop_front_if(|first| first.1 <= next_tick).map(|(id, _, request)| (id, request))
    }
}
