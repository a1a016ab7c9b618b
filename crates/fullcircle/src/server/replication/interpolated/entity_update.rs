//! An entity's latest update, for the clients that interpolate it. It is decided once, for all of them.

use std::collections::VecDeque;
use std::sync::OnceLock;

use fullcircle_sim::{Body, Entity, Kind, KindId, State};

use crate::timeline::{UNNOTICED, drift};
use crate::wire::bits::Writer;
use crate::wire::coarse::{Baseline, Codec, Quantisation, signals_differ};
use crate::wire::entity_update::write_coarse;

/// A loose object that drifts in this many ticks in a row streams like a vehicle, until it is slower than `SLOW` m/s.
const STREAK: u8 = 3;
const SLOW: f32 = 0.25;
/// The updates that can serve as baselines: enough for the farthest band, when it is shed.
const KEPT: usize = 48;
/// The different codings of one update that are kept for other clients to copy.
const CODINGS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpdateMode {
    /// Another will follow in a send interval, so it is sent once at most.
    Streaming,
    /// It has no velocity, and stands until the next. So it is repeated until it has arrived.
    Still,
    /// The same, and exact.
    Asleep,
}

/// An earlier update that a client has: its tick, the ticks since it was sent, and the quantisation level that it was sent at.
#[derive(Clone, Copy, PartialEq)]
pub struct Basis {
    pub update: u64,
    pub age: u64,
    pub quantisation: Quantisation,
}

/// All that the bits of an update depend on, besides the update.
#[derive(Clone, Copy, PartialEq)]
pub struct Coding {
    pub quantisation: Quantisation,
    pub has_signals: bool,
    pub basis: Option<Basis>,
}

/// An entity's latest update.
pub struct EntityUpdate {
    pub tick: u64,
    pub mode: UpdateMode,
    /// The latest updates, ending with this one.
    ticks: VecDeque<u64>,
    states: VecDeque<State>,
    coded: Box<[OnceLock<(Coding, Writer)>; CODINGS]>,
    /// The ticks in a row in which a loose object has been too far from its last update.
    streak: u8,
    is_awake: bool,
}

impl EntityUpdate {
    pub fn first(tick: u64, entity: &Entity) -> Self {
        let mode = if entity.state.is_asleep() { UpdateMode::Asleep } else { UpdateMode::Streaming };
        let (ticks, states) = ([tick].into(), [entity.state.clone()].into());
        Self {
            tick,
            mode,
            ticks,
            states,
            coded: Box::default(),
            streak: STREAK,
            is_awake: mode != UpdateMode::Asleep,
        }
    }

    /// Call in each tick that changes the entity. Something that `always_streams` has an update on each of its send intervals.
    pub fn refresh(
        &mut self,
        tick: u64,
        kind: &Kind,
        (state, body): (&State, &Body),
        always_streams: bool,
        is_send_tick: bool,
    ) {
        let is_fast =
            |body: &Body| body.velocity.length() + body.angular_velocity.length() * kind.radius() > SLOW;
        let was_awake = std::mem::replace(&mut self.is_awake, !state.is_asleep());
        let mode = if state.is_asleep() {
            self.streak = 0;
            // Even if it has not moved, a client that was predicting it may have last seen it awake.
            Some(UpdateMode::Asleep).filter(|_| was_awake || state != self.state())
        } else if always_streams || (self.streak == STREAK && is_fast(body)) {
            self.streak = STREAK;
            Some(UpdateMode::Streaming).filter(|_| is_send_tick || self.mode != UpdateMode::Streaming)
        } else {
            let has_moved = self.mode == UpdateMode::Streaming
                || drift(&self.state().body(), body, kind.radius()) > UNNOTICED;
            self.streak = if has_moved { self.streak % STREAK + 1 } else { 0 };
            // At a stream's pace, since a field such as a timer changes in every tick.
            let has_news = has_moved || (is_send_tick && signals_differ(kind.schema(), self.state(), state));
            has_news.then_some(if self.streak == STREAK { UpdateMode::Streaming } else { UpdateMode::Still })
        };
        if let Some(mode) = mode {
            let state = if mode == UpdateMode::Still { state.stilled() } else { state.clone() };
            if mode == UpdateMode::Asleep {
                (self.ticks, self.states) = (VecDeque::new(), VecDeque::with_capacity(1));
            } else if self.states.len() == KEPT {
                self.ticks.pop_front();
                self.states.pop_front();
            }
            self.ticks.push_back(tick);
            self.states.push_back(state);
            (self.tick, self.mode) = (tick, mode);
            *self.coded = Default::default();
        }
    }

    pub fn state(&self) -> &State {
        &self.states[self.states.len() - 1]
    }

    /// Whether the update of that tick can still be coded against.
    pub fn remembers(&self, update: u64) -> bool {
        update >= self.ticks[0]
    }

    /// Most who watch an entity from afar have the same baseline, so only the first of them codes it.
    pub fn write(&self, out: &mut Writer, codec: &Codec, kind: KindId, coding: Coding) {
        let code = |out: &mut Writer| {
            let baseline = coding.basis.map(|Basis { update, age, quantisation }| {
                let state = &self.states[self.ticks.partition_point(|&tick| tick < update)];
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
        let mut update = EntityUpdate::first(1, asleep);
        let said = [(2, asleep), (3, awake), (4, asleep), (5, asleep)].map(|(tick, entity)| {
            update.refresh(tick, &setting.kinds()[0], (&entity.state, &entity.state.body()), false, true);
            update.tick
        });
        assert_eq!(said, [1, 1, 4, 4]);
    }
}
