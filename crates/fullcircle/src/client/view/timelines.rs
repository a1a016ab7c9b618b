//! Which moment each entity is drawn for.

use fullcircle_sim::{Kind, KindId};

use super::{Sources, Tier, View, ViewEntity};
use crate::timeline::{
    Band, LONGEST_LEAD, PREDICTED_BEHIND, SEND_INTERVAL, UPDATES_BEHIND, WARP, is_rival, presence,
};

/// An entity further than this many seconds from its timeline is put on it at once. The player's own
/// must never feel late, and nor must a kind that is always predicted, so they have less.
const LONGEST_WARP: f64 = 1.5;
const LONGEST_OWN_WARP: f64 = 0.1;

impl View {
    /// The moment to draw an entity for, as its own time makes for a timeline.
    pub(super) fn moment(&self, sources: &Sources, drawn: &ViewEntity, timeline: f64, elapsed: f64) -> f64 {
        let rate = f64::from(sources.setting.tick_rate());
        let (coasted, warp) = (drawn.tick + elapsed * rate, WARP * elapsed * rate);
        let is_played_with = self.own == Some(drawn.id)
            || (sources.setting.kind(drawn.kind).is_some_and(Kind::is_always_predicted)
                && sources.is_predicted(drawn.id));
        let longest = if is_played_with { LONGEST_OWN_WARP } else { LONGEST_WARP };
        match timeline - coasted {
            // It can skip ahead to another timeline, but going back could show it before it came to rest.
            _ if drawn.is_asleep => timeline.max(drawn.tick),
            gap if gap.abs() < longest * rate => coasted + gap.clamp(-warp, warp),
            _ => timeline,
        }
    }

    /// The timeline that a watched entity makes for: `past`, or later if it is a rival near the player.
    pub(super) fn brought_forward(&self, sources: &Sources, drawn: &ViewEntity, past: f64) -> f64 {
        let Some(own) = self.own_place else { return past };
        let rate = f64::from(sources.setting.tick_rate());
        let present = (sources.clock - 1.0).min(self.server_tick + LONGEST_LEAD * rate);
        // As it is now, which is how the server judges it.
        let behind = ((present - drawn.tick) / rate).min(LONGEST_WARP);
        let share = presence(own.distance(drawn.body.position + drawn.body.velocity.as_dvec3() * behind));
        let is_grouped = || drawn.carrier.is_some() || self.slung.contains(&drawn.id);
        if share > 0.0 && sources.setting.kind(drawn.kind).is_some_and(|kind| is_rival(kind, is_grouped())) {
            past + share * (present - past).max(0.0)
        } else {
            past
        }
    }

    /// Finds what [`brought_forward`](Self::brought_forward) needs of the last frame.
    pub(super) fn find_rivals(&mut self, sources: &Sources) {
        self.own_place = self.own().filter(|own| own.tier == Tier::Predicted).map(|own| own.body.position);
        let is_near = |drawn: &&ViewEntity| {
            drawn.tier == Tier::Watched
                && self.own_place.is_some_and(|own| presence(own.distance(drawn.body.position)) > 0.0)
        };
        let joints = self.moving().filter(is_near).filter_map(|drawn| {
            Some(sources.setting.kind(drawn.kind).filter(|kind| kind.is_driven())?.joints(&drawn.state))
        });
        self.slung = joints.flatten().filter_map(|joint| joint.held()).collect();
    }

    /// Far enough back that an update can be lost.
    pub(super) fn smoothest(&self, sources: &Sources, interval: u64) -> f64 {
        let shortest = SEND_INTERVAL * f64::from(sources.setting.tick_rate());
        let longest = Band::FARTHEST.send_intervals() as f64 * shortest;
        self.server_tick - UPDATES_BEHIND * (interval as f64).clamp(shortest, longest)
    }

    pub(super) fn watched_timeline(&self, sources: &Sources, kind: KindId, interval: u64) -> f64 {
        let smoothest = self.smoothest(sources, interval);
        if sources.rewind_ticks == 0 || !sources.setting.is_driven(kind) {
            return smoothest;
        }
        // The server could not rewind to anything older, so a shot at it would miss.
        let oldest = sources.clock - PREDICTED_BEHIND - f64::from(sources.rewind_ticks);
        smoothest.max(oldest.min(self.server_tick))
    }
}
