//! An entity at any moment, from whatever the client knows around that moment.

use std::collections::BTreeMap;

use fullcircle_sim::level::Level;
use fullcircle_sim::{Body, EntityId, Kind, KindId, Seat, Setting, State, Vec3};

use super::ViewEntity;
use crate::client::interpolation::{InterpolationBuffer, ReceivedState, Segment, extrapolate};
use crate::client::prediction::{Frame, RollbackBuffer};
use crate::dead_reckoning::{Fix, TREND};
use crate::timeline::{UNNOTICED, drift, is_rival};

/// Across a longer gap than this many seconds, an entity that had stopped is taken to have stood still until near the end.
const LONGEST_BLEND: f64 = 0.7;
/// And then to have moved over this many seconds.
const STIRRING: f64 = 0.1;

/// A vehicle that is slower than this, in metres a second, is only leaning on what it touches.
const RAMMING: f32 = 1.0;

/// All that the view is made from.
pub(in crate::client) struct Sources<'a> {
    pub setting: &'a Setting,
    pub prediction: &'a RollbackBuffer,
    /// The newest predicted frame that may be shown. With an input delay, there are later ones.
    pub present: Option<&'a Frame>,
    pub interpolation: &'a InterpolationBuffer,
    pub level: &'a Level,
    pub own: Option<EntityId>,
    pub seat: Option<Seat>,
    /// For other players' seats, the newest tick whose input has come.
    pub known_through: &'a BTreeMap<Seat, u64>,
    /// The vehicles whose drivers are hard to guess just now, in order.
    pub restless: Vec<EntityId>,
    /// The newest tick at which the server has approved the own entity.
    pub approved: Option<u64>,
    /// The client's place in time, in ticks.
    pub clock: f64,
    /// The newest tick that the server has spoken of.
    pub server_tick: u64,
    /// The furthest that the server rewinds.
    pub rewind_ticks: u8,
    /// When entities are predicted to have ended.
    pub endings: BTreeMap<EntityId, u64>,
}

pub(super) struct Sample<'a> {
    pub kind: KindId,
    pub body: Body,
    /// The known state that is nearest in time.
    pub state: &'a State,
    /// The tick of that state, if the server sent it and so it cannot change.
    pub received_at: Option<u64>,
    pub segment: Option<Segment>,
    /// Whether it will stay just so until there is news of it.
    pub is_final: bool,
    /// The seconds over which it had to be guessed: between the known states, or past the last.
    pub guessed: f64,
}

#[derive(Clone, Copy)]
struct Known<'a> {
    tick: u64,
    kind: KindId,
    state: &'a State,
    body: Body,
    is_asleep: bool,
    is_received: bool,
}

impl<'a> Sources<'a> {
    pub(super) fn is_predicted(&self, id: EntityId) -> bool {
        self.present.is_some_and(|frame| frame.get(id).is_some())
    }

    /// Whether it is predicted to have gone, and nothing says otherwise.
    pub(super) fn has_ended(&self, id: EntityId) -> bool {
        let seen = || self.interpolation.track(id).and_then(|track| track.latest()).map(|seen| &seen.tick);
        self.endings.get(&id).is_some_and(|ended| !self.is_predicted(id) && seen() < Some(ended))
    }

    /// For a predicted seat that is another's, the newest frame that does not rest on a guess at its input.
    fn before_guessing(&self, seat: Seat) -> Option<(u64, &'a Frame)> {
        let (confirmed, newest) = (self.prediction.confirmed()?, self.prediction.newest()?);
        let known =
            self.known_through.get(&seat).map(|&tick| tick.min(newest)).filter(|&tick| tick > confirmed.0);
        let frame = known.and_then(|tick| Some((tick, self.prediction.frame(tick)?))).unwrap_or(confirmed);
        Some(frame).filter(|_| self.seat != Some(seat) && self.is_predicted(seat.entity))
    }

    /// The state to read an event from: the drawn one, unless that rests on a guess at another player's input. Their
    /// finger may have left the trigger.
    pub(super) fn sure_state<'b>(&'b self, drawn: &'b ViewEntity, kind: &Kind, field: usize) -> &'b State {
        let sure =
            kind.seat_behind(field).and_then(|index| self.before_guessing(Seat { entity: drawn.id, index }));
        let earlier =
            sure.filter(|(tick, _)| (*tick as f64) < drawn.tick).and_then(|(_, frame)| frame.get(drawn.id));
        earlier.filter(|entity| entity.kind == drawn.kind).map_or(&drawn.state, |entity| &entity.state)
    }

    /// Whether it is only guessed to have been made.
    fn is_guessed(&self, id: EntityId) -> Option<bool> {
        let (maker, present) = (id.maker()?, self.present?);
        let index = self.setting.kind(present.get(maker)?.kind)?.seat_making(present.get(id)?.kind)?;
        Some(self.before_guessing(Seat { entity: maker, index })?.1.get(id).is_none())
    }

    /// Whether it should be drawn no more.
    pub(super) fn is_dropped(&self, id: EntityId) -> bool {
        let (is_predicted, gone) = (self.is_predicted(id), self.interpolation.gone_since(id));
        // A snapshot from before it went may arrive after the news that it has gone.
        let is_stale = |since: u64| {
            self.prediction.confirmed().is_some_and(|(tick, frame)| since > tick && frame.get(id).is_some())
        };
        self.has_ended(id)
            || self.is_guessed(id) == Some(true)
            || if is_predicted { gone.is_some_and(is_stale) } else { self.interpolation.track(id).is_none() }
    }

    pub(super) fn is_projectile(&self, kind: KindId) -> bool {
        self.setting.kind(kind).is_some_and(Kind::is_projectile)
    }

    /// A sample's state, less whatever only the server may announce.
    pub(super) fn shown(&self, id: EntityId, sample: &Sample) -> State {
        match self.certain(id).zip(self.setting.kind(sample.kind)) {
            Some((certain, kind)) => kind.schema().as_shown(sample.state, certain),
            None => sample.state.clone(),
        }
    }

    /// The newest state of a predicted entity that the server is known to have had.
    fn certain(&self, id: EntityId) -> Option<&'a State> {
        let own_approved = self.approved.filter(|_| self.own == Some(id));
        self.prediction.certain(id, own_approved).map(|(_, entity)| &entity.state)
    }

    /// So many seconds after the last that is known of it.
    fn beyond(&self, id: EntityId, last: Known, seconds: f64) -> Body {
        let kind = self.setting.kind(last.kind).filter(|kind| is_rival(kind, false) && !last.is_asleep);
        let Some((kind, track)) = kind.zip(self.interpolation.track(id)).filter(|_| !self.is_predicted(id))
        else {
            return extrapolate(last.body, seconds);
        };
        let earlier = track.before(last.tick, self.setting.ticks_in(TREND));
        let earlier =
            earlier.map(|seen| (seen.body, (last.tick - seen.tick) as f64 * self.setting.tick_seconds()));
        Fix { body: last.body, earlier }.after(seconds, kind, self.level)
    }

    pub(super) fn sample(&self, id: EntityId, tick: f64) -> Option<Sample<'a>> {
        let seconds = |ticks: f64| ticks * self.setting.tick_seconds();
        let (before, after) = self.around(id, tick.max(0.0) as u64);
        let [from, to] = [before, after].map(|known| known.map_or(tick, |known| known.tick as f64));
        let mut segment = None;
        let (nearest, body, is_final) = match (before, after) {
            (None, None) => return None,
            // It has not been fired yet.
            (None, Some(first)) if self.is_projectile(first.kind) => return None,
            (Some(from), Some(to)) if self.is_projectile(from.kind) => {
                let (start, end, flown) = (from.body, to.body, seconds(tick - from.tick as f64));
                // At its own speed, so that it does not slow down before it hits.
                let share = flown * f64::from(start.velocity.length())
                    / start.position.distance(end.position).max(1e-6);
                let share = share.max(flown / seconds((to.tick - from.tick) as f64)).min(1.0);
                let body = Body { position: start.position.lerp(end.position, share), ..start };
                if share < 1.0 { (from, body, false) } else { (to, end, false) }
            }
            (Some(last), None) => {
                (last, self.beyond(id, last, seconds(tick - last.tick as f64)), last.is_asleep)
            }
            (None, Some(first)) => (first, extrapolate(first.body, seconds(tick - first.tick as f64)), false),
            (Some(from), Some(to)) => {
                let (mut start, mut ticks) = (from.body, (to.tick - from.tick) as f64);
                if from.is_asleep || (seconds(ticks) > LONGEST_BLEND && start.velocity == Vec3::ZERO) {
                    (start, ticks) =
                        (Body::at(start.position, start.rotation), ticks.min(STIRRING / seconds(1.0)));
                }
                // Within one tick a curve would overshoot an impact, and a line is exact enough.
                let curve_span = (to.tick - from.tick > 1).then(|| seconds(ticks));
                let (end, middle) = (to.tick as f64, to.tick as f64 - ticks / 2.0);
                // The player's own dials must show an input in the frame that steps it.
                let is_early =
                    tick < middle && !(self.own == Some(id) && !to.is_received && curve_span.is_none());
                let (nearest, valid) =
                    if is_early { (from, from.tick as f64..middle) } else { (to, middle..end) };
                let found =
                    segment.insert(Segment { from: start, to: to.body, end, ticks, curve_span, valid });
                (nearest, found.at(tick), false)
            }
        };
        let resting = self.undisturbed(id, nearest.kind, body);
        Some(Sample {
            kind: nearest.kind,
            body: resting.unwrap_or(body),
            state: nearest.state,
            received_at: nearest.is_received.then_some(nearest.tick),
            segment: segment.filter(|_| resting.is_none()),
            is_final,
            guessed: seconds(to - from),
        })
    }

    /// A loose object that sleeps on the server is drawn where it lies, until it is predicted to have
    /// moved by more than the 1 cm that a watcher would not be told of. In a heap that is too large to
    /// predict whole, only the own vehicle running into it is to be believed.
    fn undisturbed(&self, id: EntityId, kind: KindId, body: Body) -> Option<Body> {
        if self.setting.is_driven(kind) {
            return None;
        }
        let radius = self.setting.kind(kind).map(Kind::radius);
        let resting = self.certain(id).filter(|state| state.is_asleep()).map(State::body);
        let is_close = |(resting, radius): &(Body, f32)| {
            drift(resting, &body, *radius) < UNNOTICED
                || (self.prediction.is_partial() && !self.is_run_into(resting, *radius))
        };
        resting.zip(radius).filter(is_close).map(|(resting, _)| resting)
    }

    fn is_run_into(&self, resting: &Body, radius: f32) -> bool {
        let own = self.own.and_then(|own| self.present?.get(own));
        own.zip(own.and_then(|own| self.setting.kind(own.kind))).is_some_and(|(own, kind)| {
            let body = own.state.body();
            body.velocity.length() > RAMMING
                && (body.position.distance(resting.position) as f32) < radius + 2.0 * kind.radius()
        })
    }

    /// The last state known at or before a tick, and the first after it.
    fn around(&self, id: EntityId, tick: u64) -> (Option<Known<'a>>, Option<Known<'a>>) {
        let prediction = self.prediction;
        let predicted = |tick: u64| {
            prediction.frame(tick)?.get(id).map(|entity| Known {
                tick,
                kind: entity.kind,
                state: &entity.state,
                body: entity.state.body(),
                is_asleep: entity.state.is_asleep(),
                is_received: false,
            })
        };
        let (mut before, mut after) = (None, None);
        if let Some(newest) = prediction.newest().filter(|_| self.is_predicted(id)) {
            before = (prediction.oldest()..=tick.min(newest)).rev().find_map(predicted);
            after = (prediction.oldest().max(tick + 1)..=newest).find_map(predicted);
        }
        if let Some(track) = self.interpolation.track(id) {
            let next = track.states.iter().rposition(|seen| seen.tick <= tick).map_or(0, |last| last + 1);
            let around = track.states.range(next.saturating_sub(1)..track.states.len().min(next + 1));
            // Where two speak of one tick, the one that comes first here is the exact one.
            for seen in track.last_predicted.as_deref().into_iter().chain(around) {
                let (&ReceivedState { tick: then, body, is_asleep, ref state }, kind) = (seen, track.kind);
                let is_received =
                    track.last_predicted.as_ref().is_none_or(|last_predicted| last_predicted.tick != then);
                let known = Some(Known { tick: then, kind, state, body, is_asleep, is_received });
                if then <= tick && before.is_none_or(|before: Known| before.tick < then) {
                    before = known;
                } else if then > tick && after.is_none_or(|after: Known| after.tick > then) {
                    after = known;
                }
            }
        }
        (before, after)
    }
}
