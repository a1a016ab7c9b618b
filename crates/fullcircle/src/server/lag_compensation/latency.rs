//! The server's own measure of how old one client's picture is.

use std::collections::{BTreeMap, VecDeque};

use fullcircle_sim::EntityId;

use crate::timeline::{PREDICTED_BEHIND, WARP};

/// The best of this many seconds counts, so a client gains nothing by stalling its link before a shot.
const SECONDS_KEPT: usize = 8;

/// Sums of ticks, over the packets of one second.
#[derive(Clone, Copy, Default)]
struct Second {
    start: u64,
    packets: f64,
    /// From when the newest datagram that a packet acknowledges left, to when that packet came.
    round_trip: f64,
    /// From then to the tick of its newest input.
    ahead: f64,
}

#[derive(Default)]
pub struct Latency {
    seconds: VecDeque<Second>,
    /// The ticks by which it draws behind its inputs. It says so once, on joining, so it cannot choose for each shot.
    input_delay: f64,
    predicted: Vec<EntityId>,
    /// When entities last changed tier, for as long as the client may be blending them.
    changes: BTreeMap<EntityId, u64>,
}

impl Latency {
    pub fn set_input_delay(&mut self, ticks: u64) {
        self.input_delay = ticks as f64;
    }

    pub fn note_packet(&mut self, tick: u64, tick_rate: u32, round_trip: u64, ahead: f64) {
        if self.seconds.back().is_none_or(|last| tick - last.start >= tick_rate.into()) {
            self.seconds.push_back(Second { start: tick, ..Second::default() });
            self.seconds.drain(..self.seconds.len().saturating_sub(SECONDS_KEPT + 1));
        }
        if let Some(second) = self.seconds.back_mut() {
            second.packets += 1.0;
            second.round_trip += round_trip as f64;
            second.ahead += ahead;
        }
    }

    pub fn note_predicted(&mut self, tick: u64, tick_rate: u32, predicted: &[EntityId]) {
        if self.predicted != predicted {
            let only_in = |a: &'_ [EntityId], b: &[EntityId]| -> Vec<EntityId> {
                a.iter().copied().filter(|id| b.binary_search(id).is_err()).collect()
            };
            self.changes.retain(|_, then| tick - *then < 2 * u64::from(tick_rate));
            let changed =
                only_in(&self.predicted, predicted).into_iter().chain(only_in(predicted, &self.predicted));
            self.changes.extend(changed.map(|id| (id, tick)));
            self.predicted = predicted.to_vec();
        }
    }

    /// The mean round trip and lead of the best second. The present one counts only while it is the first.
    fn best(&self) -> (f64, f64) {
        let whole = self.seconds.iter().take(self.seconds.len().saturating_sub(1).max(1));
        let means = whole.map(|second| (second.round_trip / second.packets, second.ahead / second.packets));
        means.min_by(|a, b| (a.0 + a.1).total_cmp(&(b.0 + b.1))).unwrap_or_default()
    }

    /// The ticks by which the client's inputs come early.
    pub fn ahead(&self) -> f64 {
        self.best().1
    }

    /// The ticks from the newest that the client has heard of to the one that it is predicting. Its input delay
    /// holds back all of its picture, so that is the least.
    pub fn lead(&self) -> f64 {
        let (round_trip, ahead) = self.best();
        (round_trip + ahead).max(self.input_delay)
    }

    /// How many ticks back the client draws what it predicts.
    pub fn predicted_behind(&self) -> f64 {
        PREDICTED_BEHIND + self.input_delay
    }

    /// How many ticks back an entity is drawn at `tick`, if it would be `interpolated` back when not predicted.
    pub fn ticks_back(&self, id: EntityId, tick: u64, interpolated: f64) -> f64 {
        let blended = self.changes.get(&id).map_or(f64::INFINITY, |then| (tick - then) as f64 - self.lead());
        let (warp, predicted) = (WARP * blended.max(0.0), self.predicted_behind());
        match self.predicted.binary_search(&id) {
            Ok(_) => (interpolated - warp).max(predicted.min(interpolated)),
            Err(_) => (predicted + warp).min(interpolated),
        }
    }
}
