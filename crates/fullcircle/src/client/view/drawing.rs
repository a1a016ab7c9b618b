//! Moving one entity on by a frame.

use fullcircle_sim::{Body, EntityId};

use super::easing::Easing;
use super::sources::Sample;
use super::{Sources, Tier, View, ViewEntity, cargo};

/// What a frame makes of one entity.
struct Picture<'a> {
    sample: Sample<'a>,
    tier: Tier,
    tick: f64,
    body: Body,
    /// The body before easing.
    sampled: Body,
    easing: Easing,
}

impl View {
    /// The quick way, for a watched entity that has had no update and is still between the same two states.
    pub(super) fn follow_segment(&mut self, sources: &Sources, slot: usize, elapsed: f64) -> Option<()> {
        let drawn = &self.entities.slots[slot];
        let (segment, interval) = drawn.segment_cache.as_ref()?;
        let timeline =
            self.brought_forward(sources, drawn, self.watched_timeline(sources, drawn.kind, *interval));
        let tick = self.moment(sources, drawn, timeline, elapsed);
        let (sampled, drawn) =
            (segment.valid.contains(&tick).then(|| segment.at(tick))?, &mut self.entities.slots[slot]);
        drawn.easing.decay(elapsed as f32);
        (drawn.last_frame, drawn.frame) = (Some((drawn.body, drawn.tick)), self.frame);
        (drawn.body, drawn.sampled, drawn.tick) = (drawn.easing.apply(sampled), sampled, tick);
        Some(())
    }

    /// Returns its slot if it is drawn, and whether the next frame must look at it again.
    pub(super) fn draw(&mut self, sources: &Sources, id: EntityId, elapsed: f64) -> (Option<usize>, bool) {
        let (slot, is_predicted, track) =
            (self.entities.slot(id), sources.is_predicted(id), sources.interpolation.track(id));
        if sources.is_dropped(id) {
            self.entities.remove(id);
            return (None, false);
        }
        // The newest prediction is for the tick that the clock has just passed, so one back is known.
        let last = slot.map(|slot| &self.entities.slots[slot]);
        let timeline = match track.filter(|_| !is_predicted) {
            Some(track) => {
                let past = self.watched_timeline(sources, track.kind, track.interval);
                last.map_or(past, |drawn| self.brought_forward(sources, drawn, past))
            }
            None => sources.clock - 1.0,
        };
        let carried = last.and_then(|load| self.carried(sources, load, timeline, elapsed));
        let Some(picture) = carried.or_else(|| self.alone(sources, id, last, timeline, elapsed)) else {
            self.entities.remove(id);
            return (None, true);
        };
        let Picture { sample, tier, tick, body, sampled, easing } = picture;
        let (kind, received_at) = (sample.kind, sample.received_at.filter(|_| !is_predicted));
        let is_same = received_at.is_some()
            && last.is_some_and(|last| (last.received_at, last.kind) == (received_at, kind));
        let state =
            (!is_same).then(|| if is_predicted { sources.shown(id, &sample) } else { sample.state.clone() });
        let (carrier, is_asleep) = match (&state, last) {
            (None, Some(last)) => (last.carrier, last.is_asleep),
            _ => (sample.state.carrier(), sample.state.is_asleep()),
        };
        let segment_cache = sample
            .segment
            .zip(track)
            .filter(|_| !is_predicted && carrier.is_none())
            .map(|(segment, track)| (segment, track.interval));
        let (last_frame, frame) = (last.map(|last| (last.body, last.tick)), self.frame);
        let Some(slot) = slot else {
            let state = state.unwrap_or_else(|| sample.state.clone());
            let new = ViewEntity {
                id,
                kind,
                tier,
                body,
                tick,
                state,
                sampled,
                easing,
                last_frame,
                carrier,
                is_asleep,
                received_at,
                segment_cache,
                frame,
            };
            return (Some(self.entities.add(new)), tier != Tier::Silent);
        };
        let drawn = &mut self.entities.slots[slot];
        (drawn.kind, drawn.tier, drawn.body, drawn.tick, drawn.sampled, drawn.easing) =
            (kind, tier, body, tick, sampled, easing);
        (drawn.last_frame, drawn.frame, drawn.segment_cache) = (last_frame, frame, segment_cache);
        (drawn.carrier, drawn.is_asleep, drawn.received_at) = (carrier, is_asleep, received_at);
        if let Some(state) = state {
            drawn.state = state;
        }
        (Some(slot), tier != Tier::Silent)
    }

    /// Puts a load that has just appeared on its hitch or lashing, unless the two are on different timelines.
    pub(super) fn fasten(&mut self, sources: &Sources, id: EntityId) -> Option<()> {
        let slot = self.entities.slot(id)?;
        let load = &self.entities.slots[slot];
        let carrier = self.entities.get(load.carrier?).filter(|carrier| carrier.tier == load.tier)?;
        let body = cargo::appear(sources, load, carrier).filter(|_| load.tier != Tier::Silent)?;
        let load = &mut self.entities.slots[slot];
        (load.body, load.sampled) = (body, body);
        Some(())
    }

    /// A load at its carrier's moment, with corrections eased in the carrier's frame.
    fn carried<'a>(
        &self,
        sources: &Sources<'a>,
        load: &ViewEntity,
        timeline: f64,
        elapsed: f64,
    ) -> Option<Picture<'a>> {
        let carrier = self
            .entities
            .get(load.carrier?)
            .filter(|carrier| carrier.frame == self.frame && carrier.tier != Tier::Silent)?;
        let (tick, is_predicted) = (carrier.tick, sources.is_predicted(load.id));
        // What is predicted is not drawn in the past, and the player's own vehicle not even briefly.
        let would_be_late = (is_predicted && carrier.tier != Tier::Predicted)
            || (self.own == Some(load.id) && (tick - timeline).abs() > 1.0);
        if would_be_late || (load.is_asleep && carrier.is_asleep) {
            return None;
        }
        // Two guesses would drift apart, so its place on a carrier that is brought forward is taken from the past.
        let past = sources.interpolation.track(load.id).filter(|_| carrier.tier == Tier::Watched);
        let lag = past.map_or(0.0, |track| (tick - self.smoothest(sources, track.interval)).max(0.0));
        let (body, sample) =
            (cargo::carry(sources, load, carrier, (elapsed, lag))?, sources.sample(load.id, tick)?);
        let tier = if is_predicted { Tier::Predicted } else { Tier::Watched };
        // If it comes off, the whole gap between this and its true pose is then taken up as a correction.
        Some(Picture {
            sample: Sample { segment: None, ..sample },
            tier,
            tick,
            body,
            sampled: body,
            easing: Easing::default(),
        })
    }

    fn alone<'a>(
        &self,
        sources: &Sources<'a>,
        id: EntityId,
        last: Option<&ViewEntity>,
        timeline: f64,
        elapsed: f64,
    ) -> Option<Picture<'a>> {
        let (mut tick, mut easing, is_predicted) = (timeline, Easing::default(), sources.is_predicted(id));
        // A projectile is too quick to blend, and a player who dodges it must see where it really is.
        if let Some(drawn) = last.filter(|drawn| !sources.is_projectile(drawn.kind)) {
            (tick, easing) = (self.moment(sources, drawn, timeline, elapsed), drawn.easing);
            // A sleeper skips ahead, and a rival that has been rammed is far on by then.
            let was_for =
                if drawn.is_asleep && !is_predicted && tick > self.server_tick { tick } else { drawn.tick };
            sources.sample(id, was_for).inspect(|known| easing.absorb(&drawn.sampled, &known.body));
        }
        let sample = sources.sample(id, tick)?;
        match is_predicted && self.own != Some(id) && sources.restless.binary_search(&id).is_ok() {
            true => easing.decay_quickly(elapsed as f32),
            false => easing.decay(elapsed as f32),
        }
        if let Some(kind) =
            sources.setting.kind(sample.kind).filter(|kind| is_predicted && kind.meets_level())
        {
            easing.keep_out_of(sources.level, kind.in_posture(sample.state), sample.body);
        }
        let tier = match is_predicted {
            true => Tier::Predicted,
            false if sample.is_final && easing.is_done() => Tier::Silent,
            false => Tier::Watched,
        };
        Some(Picture { tier, tick, body: easing.apply(sample.body), sampled: sample.body, easing, sample })
    }
}
