//! What there is to tell watchers of an entity. It is decided once, for all of them.

use std::collections::VecDeque;
use std::sync::OnceLock;

use fullcircle_sim::{Body, Entity, Kind, KindId, State};

use crate::timeline::{UNNOTICED, drift};
use crate::wire::bits::Writer;
use crate::wire::coarse::{Baseline, Codec, Quantisation};
use crate::wire::entity_update::write_coarse;

/// A loose object that drifts in this many ticks in a row streams like a vehicle, until it is slower than `SLOW` m/s.
const STREAK: u8 = 3;
const SLOW: f32 = 0.25;
/// The words that can serve as baselines: enough for the farthest band, when it is shed.
const KEPT: usize = 48;
/// The different codings of one word that are kept for other clients to copy.
const CODINGS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    /// Another will follow in a beat, so it is sent in its own tick or never.
    Streaming,
    /// It has no velocity, and stands until the next. So it is repeated until it has arrived.
    Still,
    /// The same, and exact.
    Asleep,
}

/// An earlier word that a client has: its tick, the ticks since it was sent, and the quantisation that it was sent at.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Basis {
    pub word: u64,
    pub age: u64,
    pub quantisation: Quantisation,
}

/// All that the bits of a word depend on, besides the word.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Coding {
    pub quantisation: Quantisation,
    pub has_signals: bool,
    pub basis: Option<Basis>,
}

/// An entity's latest word.
pub(super) struct Word {
    pub tick: u64,
    pub sort: Sort,
    /// The latest words, ending with this one.
    ticks: VecDeque<u64>,
    states: VecDeque<State>,
    coded: Box<[OnceLock<(Coding, Writer)>; CODINGS]>,
    /// The ticks in a row in which a loose object has been too far from its last word.
    streak: u8,
    is_awake: bool,
}

impl Word {
    pub fn first(tick: u64, entity: &Entity) -> Self {
        let sort = if entity.state.is_asleep() { Sort::Asleep } else { Sort::Streaming };
        let (ticks, states) = ([tick].into(), [entity.state.clone()].into());
        Self {
            tick,
            sort,
            ticks,
            states,
            coded: Box::default(),
            streak: STREAK,
            is_awake: sort != Sort::Asleep,
        }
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
        let was_awake = std::mem::replace(&mut self.is_awake, !state.is_asleep());
        let sort = if state.is_asleep() {
            self.streak = 0;
            // Even if it has not moved, a client that was predicting it may have last seen it awake.
            Some(Sort::Asleep).filter(|_| was_awake || state != self.state())
        } else if always_streams || (self.streak == STREAK && is_fast(body)) {
            self.streak = STREAK;
            Some(Sort::Streaming).filter(|_| is_beat || self.sort != Sort::Streaming)
        } else {
            let has_moved =
                self.sort == Sort::Streaming || drift(&self.state().body(), body, kind.radius()) > UNNOTICED;
            self.streak = if has_moved { self.streak % STREAK + 1 } else { 0 };
            has_moved.then_some(if self.streak == STREAK { Sort::Streaming } else { Sort::Still })
        };
        if let Some(sort) = sort {
            let state = if sort == Sort::Still { state.stilled() } else { state.clone() };
            if sort == Sort::Asleep {
                (self.ticks, self.states) = (VecDeque::new(), VecDeque::with_capacity(1));
            } else if self.states.len() == KEPT {
                self.ticks.pop_front();
                self.states.pop_front();
            }
            self.ticks.push_back(tick);
            self.states.push_back(state);
            (self.tick, self.sort) = (tick, sort);
            *self.coded = Default::default();
        }
    }

    pub fn state(&self) -> &State {
        &self.states[self.states.len() - 1]
    }

    /// Whether the word of that tick can still be coded against.
    pub fn remembers(&self, word: u64) -> bool {
        word >= self.ticks[0]
    }

    /// Most who watch an entity from afar have the same baseline, so only the first of them codes it.
    pub fn write(&self, out: &mut Writer, codec: &Codec, kind: KindId, coding: Coding) {
        let code = |out: &mut Writer| {
            let baseline = coding.basis.map(|Basis { word, age, quantisation }| {
                let state = &self.states[self.ticks.partition_point(|&tick| tick < word)];
                Baseline { age, state, quantisation: Some(quantisation) }
            });
            write_coarse(
                out,
                codec,
                (kind, self.state()),
                (coding.quantisation, coding.has_signals),
                baseline,
            );
        };
        let make = || {
            let mut bits = Writer::default();
            code(&mut bits);
            (coding, bits)
        };
        match self.coded.iter().map(|cell| cell.get_or_init(make)).find(|(made, _)| *made == coding) {
            Some((_, bits)) => out.append(bits),
            None => code(out),
        }
    }
}

#[cfg(test)]
mod tests {
    use fullcircle_assets::{builtin_level, props};
    use fullcircle_sim::{DVec3, Quat, Setting, SettingDef, World};

    use super::*;

    #[test]
    fn falling_asleep_is_news_even_in_the_very_same_state() {
        let setting = Setting::new(SettingDef::new(builtin_level(), props())).unwrap();
        let (mut world, body) = (World::new(setting.clone()), Body::at(DVec3::Y, Quat::IDENTITY));
        let ids = [world.spawn_asleep(KindId(0), body), world.spawn(KindId(0), body)];
        let [asleep, awake] = ids.map(|id| world.get(id.unwrap()).unwrap());
        let mut word = Word::first(1, asleep);
        let said = [(2, asleep), (3, awake), (4, asleep), (5, asleep)].map(|(tick, entity)| {
            word.update(tick, &setting.kinds()[0], (&entity.state, &entity.state.body()), false, true);
            word.tick
        });
        assert_eq!(said, [1, 1, 4, 4]);
    }
}
