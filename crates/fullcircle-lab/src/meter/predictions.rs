//! Judging a client's first predictions of its own vehicle.

use std::collections::VecDeque;
use std::time::Duration;

use fullcircle::sim::{Body, Entity, EntityId};

use super::truth::Truth;
use super::{Samples, degrees_between};
use crate::Screen;

struct Made {
    tick: u64,
    at: Duration,
    body: Body,
    hash: u64,
}

#[derive(Default)]
pub(super) struct Predictions {
    made: VecDeque<Made>,
    /// The ticks that count, and what the player drove in each. One that was never predicted is wrong.
    due: VecDeque<(u64, EntityId)>,
    was_wrong: bool,
    pub judged: usize,
    pub exact: usize,
    pub went_wrong_at: Vec<u64>,
    /// Set once there is anything to recover from. Judging lags, so that is in good time.
    pub times_recoveries: bool,
    /// When each exact prediction was made.
    exact_at: Vec<Duration>,
}

impl Predictions {
    pub fn observe(&mut self, client: &dyn Screen, now: Duration) {
        for tick in client.fresh_ticks() {
            let made = |own: &Entity| Made { tick, at: now, body: own.state.body(), hash: own.state.hash() };
            self.made.extend(client.predicted_own(tick).map(made));
        }
    }

    pub fn expect(&mut self, tick: u64, entity: EntityId) {
        self.due.push_back((tick, entity));
    }

    /// Judges the ticks up to `until`. Those after `last_counted` serve only to time a recovery.
    pub fn judge(&mut self, truth: &Truth, until: u64, last_counted: u64, samples: &mut Samples) {
        while let Some((tick, entity)) = self.due.pop_front_if(|due| due.0 <= until) {
            while self.made.pop_front_if(|made| made.tick < tick).is_some() {}
            let pair = self.made.pop_front_if(|made| made.tick == tick).zip(truth.at(entity, tick));
            let is_exact = pair.as_ref().is_some_and(|(made, real)| made.hash == real.hash);
            self.exact_at
                .extend(pair.as_ref().filter(|_| is_exact && self.times_recoveries).map(|(made, _)| made.at));
            if tick > last_counted {
                continue;
            }
            samples.has_compared |= pair.is_some();
            if is_exact {
                samples.history.prediction.note(tick, 0.0);
            } else if let Some((made, real)) = pair {
                let error = made.body.position.distance(real.body.position) as f32;
                samples.error_m.push(error);
                samples.history.prediction.note(tick, error);
                samples.error_deg.push(degrees_between(made.body.rotation, real.body.rotation));
            }
            self.judged += 1;
            self.exact += usize::from(is_exact);
            self.went_wrong_at.extend((!is_exact && !self.was_wrong).then_some(tick));
            self.was_wrong = !is_exact;
        }
    }

    /// How long after `time` the next exact prediction was made. If none was, it took until `never`.
    pub fn recovery(&self, time: Duration, never: Duration) -> Duration {
        let next = self.exact_at.get(self.exact_at.partition_point(|&made| made < time));
        next.unwrap_or(&never).saturating_sub(time)
    }
}
