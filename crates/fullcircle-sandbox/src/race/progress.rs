//! How far one car has got, and its times.

use fullcircle::sim::DVec3;
use serde::{Deserialize, Serialize};

use super::course::Course;

/// A car that is this many metres past its next checkpoint has missed it.
const MISSED: f64 = 20.0;
/// It is put back at least this far before that.
const RUN_UP: f64 = 3.0;
/// A car's middle is on the road within this many metres of the outer lanes.
const KERB: f64 = 2.0;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Progress {
    /// The checkpoints that it has passed, which is also the number of the next. The start is the first.
    pub passed: u32,
    /// Its distance, and what that was when it was last on the road.
    pub along: f64,
    on_road_at: f64,
    position: [f64; 3],
    /// Those that were timed.
    pub laps: u32,
    /// In seconds, from the start of the race.
    pub lap_start_s: f64,
    pub last_lap_s: Option<f64>,
    pub best_lap_s: Option<f64>,
    pub time_s: Option<f64>,
}

impl Progress {
    /// For a car that is put somewhere, and so crosses nothing on its way.
    pub fn put(&mut self, along: f64, position: DVec3) {
        (self.along, self.on_road_at, self.position) = (along, along, position.into());
    }

    /// Follows a tick's move. Returns the share of the tick at which the car completed a lap, if it did.
    pub fn advance(&mut self, course: &Course, to: DVec3) -> Option<f64> {
        let from = std::mem::replace(&mut self.position, to.into()).into();
        self.along = course.follow(to, self.along);
        if course.is_within(to, self.along, KERB) {
            self.on_road_at = self.along;
        }
        // A car that has gone a lap backwards is at the right place, but not at the right distance.
        let is_there = (self.along - course.checkpoint(self.passed)).abs() < MISSED;
        let share = course.crossing(self.passed, from, to).filter(|_| is_there)?;
        let ends_lap = self.passed > 0 && self.passed.is_multiple_of(course.checkpoints);
        self.passed += 1;
        ends_lap.then_some(share)
    }

    pub fn time_lap(&mut self, now_s: f64, is_last: bool) {
        let lap = now_s - std::mem::replace(&mut self.lap_start_s, now_s);
        (self.laps, self.last_lap_s) = (self.laps + 1, Some(lap));
        self.best_lap_s = Some(self.best_lap_s.map_or(lap, |best| best.min(lap)));
        self.time_s = is_last.then_some(now_s);
    }

    /// The distance that counts for its position.
    pub fn credit(&self, course: &Course) -> f64 {
        self.along.min(course.checkpoint(self.passed))
    }

    pub fn has_missed_a_checkpoint(&self, course: &Course) -> bool {
        self.along > course.checkpoint(self.passed) + MISSED
    }

    /// The farthest that it can be put back without gaining.
    pub fn earned(&self, course: &Course) -> f64 {
        self.along.min(self.on_road_at).min(course.checkpoint(self.passed) - RUN_UP)
    }
}
