//! What one client has been told about one watched entity, and when it needs telling again.

use std::collections::VecDeque;

use fullcircle_sim::{Body, Entity, Setting, State};

use crate::timeline::update_interval;
use crate::wire::state::{coarsened, schema_of};
use crate::wire::update::SIGHTINGS_KEPT;

/// A loose object is sent when some point of it is this many metres from where it was last sent.
const MOVED: f64 = 0.01;
/// After this many such ticks in a row it streams like a vehicle, until it is slower than `SLOW` m/s.
const STREAK: u8 = 3;
const SLOW: f32 = 0.25;
/// The most by which a coarse rotation is off, in radians.
const COARSE_TURN: f32 = 0.001;

/// What was said about an entity: a state as the client will read it, or `None` for gone.
#[derive(Clone)]
pub(super) struct Word {
    pub tick: u64,
    pub state: Option<State>,
}

#[derive(Default)]
pub(super) struct Record {
    pub last_sent: Option<Word>,
    /// The newest word that the client is known to have, unless it may have dropped it since.
    acknowledged: Option<Word>,
    /// The ticks of the words sent after that one, or the last few of them.
    unacknowledged: VecDeque<u64>,
    /// Since when every word sent has been the same.
    unchanged_since: u64,
    /// The ticks in a row in which a loose object has been too far from its last word.
    streak: u8,
    /// Rises while an update is due, so that nothing starves.
    pub priority: f64,
}

impl Record {
    /// Whether the last word said this: the same sleeping state, or gone.
    pub fn last_said(&self, entity: Option<&Entity>) -> bool {
        let is_final = entity.is_none_or(|entity| entity.state.is_asleep());
        is_final
            && self
                .last_sent
                .as_ref()
                .is_some_and(|word| word.state.as_ref() == entity.map(|entity| &entity.state))
    }

    pub fn is_delivered(&self) -> bool {
        self.acknowledged.as_ref().is_some_and(|word| word.tick >= self.unchanged_since)
    }

    /// The ticks to leave between words about an entity that is awake, or `None` if it needs none.
    pub fn wait(&mut self, setting: &Setting, entity: &Entity, distance: f64, retry: u64) -> Option<u64> {
        let (kind, streaming) =
            (setting.kind(entity.kind)?, Some(setting.ticks_in(update_interval(distance))));
        // Cargo is drawn from its carrier, so it must be known as well as that is.
        if kind.is_vehicle() || kind.is_projectile() || entity.state.carrier().is_some() {
            self.streak = STREAK;
            return streaming;
        }
        let (body, said) = (
            entity.state.body(),
            self.last_sent.as_ref().and_then(|word| word.state.as_ref()).map(State::body),
        );
        let is_fast =
            |body: &Body| body.velocity.length() + body.angular_velocity.length() * kind.radius() > SLOW;
        if self.streak == STREAK && is_fast(&body) {
            return streaming;
        }
        let has_moved = said.is_none_or(|said| {
            let turn = 2.0 * (body.rotation * said.rotation.inverse()).xyz().length();
            // Less what the coarse grid alone accounts for, which on a long object is over a centimetre.
            let swing = (turn - COARSE_TURN).max(0.0) * kind.radius();
            is_fast(&said) || body.position.distance(said.position) + f64::from(swing) > MOVED
        });
        self.streak = if has_moved { self.streak % STREAK + 1 } else { 0 };
        if has_moved { Some(1) } else { (!self.is_delivered()).then_some(retry) }
    }

    pub fn baseline(&self, tick: u64) -> Option<(u64, &State)> {
        let word = self.acknowledged.as_ref().filter(|_| self.unacknowledged.len() < SIGHTINGS_KEPT)?;
        Some((tick - word.tick, word.state.as_ref()?))
    }

    /// An entity as the client will read it. One that is not streaming has no velocity, so that the
    /// client holds it still until the next word.
    pub fn as_sent(&self, setting: &Setting, entity: &Entity) -> Entity {
        let coarse = || coarsened(schema_of(setting, entity.kind), &entity.state);
        let state = match entity.state.is_asleep() {
            true => entity.state.clone(),
            false if self.streak == STREAK => coarse(),
            false => coarse().stilled(),
        };
        Entity { state, ..*entity }
    }

    pub fn note_sent(&mut self, word: Word, is_repeat: bool) {
        if !is_repeat {
            self.unchanged_since = word.tick;
        }
        if word.state.is_none() && !is_repeat {
            // The client drops its baselines along with the entity.
            self.acknowledged = None;
            self.unacknowledged.clear();
        }
        if self.unacknowledged.len() == SIGHTINGS_KEPT {
            self.unacknowledged.pop_front();
        }
        self.unacknowledged.push_back(word.tick);
        (self.last_sent, self.priority) = (Some(word), 0.0);
    }

    pub fn acknowledge(&mut self, word: Word) {
        if let Some(index) = self.unacknowledged.iter().position(|&tick| tick == word.tick) {
            self.unacknowledged.drain(..=index);
            self.acknowledged = Some(word);
        }
    }
}
