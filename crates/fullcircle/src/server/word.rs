//! What there is to tell watchers of an entity. It is decided once, for all of them.

use std::sync::Arc;

use fullcircle_sim::{Body, Entity, Kind, State};

/// A loose object is told of when some point of it is this many metres from where it was last told of.
const MOVED: f64 = 0.01;
/// After this many such ticks in a row it streams like a vehicle, until it is slower than `SLOW` m/s.
const STREAK: u8 = 3;
const SLOW: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    /// Another will follow in a beat, so it is sent in its own tick or never.
    Streaming,
    /// It has no velocity, and stands until the next. So it is repeated until it has arrived.
    Still,
    /// The same, and exact.
    Asleep,
}

/// An entity's latest word. Those who code against it share its state.
#[derive(Clone)]
pub(super) struct Word {
    pub tick: u64,
    pub sort: Sort,
    pub state: Arc<State>,
    /// The ticks in a row in which a loose object has been too far from its last word.
    streak: u8,
}

impl Word {
    pub fn first(tick: u64, entity: &Entity) -> Self {
        let sort = if entity.state.is_asleep() { Sort::Asleep } else { Sort::Streaming };
        Self { tick, sort, state: entity.state.clone().into(), streak: STREAK }
    }

    /// Call in each tick that changes the entity. Something that `always_streams` has a word on each of its beats.
    pub fn update(
        &mut self,
        tick: u64,
        kind: &Kind,
        (state, body): (&State, &Body),
        always_streams: bool,
        is_beat: bool,
    ) {
        let is_fast =
            |body: &Body| body.velocity.length() + body.angular_velocity.length() * kind.radius() > SLOW;
        let sort = if state.is_asleep() {
            self.streak = 0;
            Some(Sort::Asleep).filter(|_| *state != *self.state)
        } else if always_streams || (self.streak == STREAK && is_fast(body)) {
            self.streak = STREAK;
            Some(Sort::Streaming).filter(|_| is_beat || self.sort != Sort::Streaming)
        } else {
            let said = self.state.body();
            let swing = 2.0 * (body.rotation * said.rotation.inverse()).xyz().length() * kind.radius();
            let has_moved = self.sort == Sort::Streaming
                || body.position.distance(said.position) + f64::from(swing) > MOVED;
            self.streak = if has_moved { self.streak % STREAK + 1 } else { 0 };
            has_moved.then_some(if self.streak == STREAK { Sort::Streaming } else { Sort::Still })
        };
        if let Some(sort) = sort {
            let state = if sort == Sort::Still { state.stilled() } else { state.clone() };
            (self.tick, self.sort, self.state) = (tick, sort, state.into());
        }
    }
}
