//! The speed profile: how fast one car can be at each point of a racing line.

use fullcircle::sim::DVec3;

use super::engine::best_force;
use super::limits::Limits;
use super::line::{RacingLine, Waypoint};

/// No bend or crest is taken more slowly than this, in metres a second.
const CRAWL: f64 = 3.0;
/// Off the fastest line a driver is beside others, and keeps this much more grip in hand.
const RESERVE: f64 = 0.05;

/// For each lane, the speeds from which the car can still brake for all that lies ahead.
pub(super) struct Profile([Vec<f64>; 3]);

impl Profile {
    /// `share` is how much of the tyres' grip it may use.
    pub fn new(line: &RacingLine, limits: &Limits, share: f64) -> Self {
        let lane =
            |(lane, reserve): (usize, f64)| ceiling(&line.lanes[lane], limits, share * (1.0 - reserve));
        Self([(0, RESERVE), (1, 0.0), (2, RESERVE)].map(lane))
    }

    pub fn speed(&self, line: &RacingLine, along: f64, lane: f64) -> f64 {
        let ([from, to], share) = line.between(along);
        let [fastest, edge] = [1, if lane < 0.0 { 0 } else { 2 }]
            .map(|lane| self.0[lane][from] + (self.0[lane][to] - self.0[lane][from]) * share);
        // Between two lanes, it is the curvature that is in between.
        ((1.0 - lane.abs()) / (fastest * fastest) + lane.abs() / (edge * edge)).sqrt().recip()
    }

    /// The time for a flying lap of the fastest line, as power and traction allow.
    pub fn lap_seconds(&self, line: &RacingLine, limits: &Limits, share: f64) -> f64 {
        let mut speed = CRAWL;
        let mut lap = || {
            let step = |(point, &ceiling): (&Waypoint, &f64)| {
                speed = speed.min(ceiling);
                let (demand, seconds) = (limits.steady(point, speed), line.spacing / speed);
                let power = (best_force(&limits.car, speed) - limits.resistance(speed)) / limits.mass;
                let gain = (power - demand.push.x).min(limits.spare(demand, DVec3::X, share));
                speed = (speed * speed + 2.0 * gain * line.spacing).max(1.0).sqrt();
                seconds
            };
            line.lanes[1].iter().zip(&self.0[1]).map(step).sum::<f64>()
        };
        lap();
        lap()
    }
}

fn ceiling(lane: &[Waypoint], limits: &Limits, share: f64) -> Vec<f64> {
    let fastest = |(index, point): (usize, &Waypoint)| {
        let [before, after] = [lane.len() - 2, 2].map(|step| &lane[(index + step) % lane.len()]);
        let change = (after.curvature - before.curvature) / before.at.distance(after.at).max(0.01);
        limits.cornering_speed(point, share).min(limits.flicking_speed(change)).max(CRAWL)
    };
    let mut speeds: Vec<f64> = lane.iter().enumerate().map(fastest).collect();
    // Backwards from the slowest point, which nothing ahead of it can lower.
    let slowest = (0..lane.len()).min_by(|&a, &b| speeds[a].total_cmp(&speeds[b])).unwrap_or(0);
    for step in (1..lane.len()).rev() {
        let [here, next] = [step, step + 1].map(|step| (slowest + step) % lane.len());
        if speeds[here] > speeds[next] {
            let metres = lane[here].at.distance(lane[next].at);
            let reached = |point: &Waypoint, speed: f64| {
                let braking = limits.planned_braking(limits.steady(point, speed), share).max(0.1);
                (speeds[next].powi(2) + 2.0 * braking * metres).sqrt()
            };
            // The bend is often tighter at one end of the step, and the car faster at the other.
            let guess = reached(&lane[next], speeds[next]).min(speeds[here]);
            speeds[here] = guess.min(reached(&lane[here], guess));
        }
    }
    speeds
}
