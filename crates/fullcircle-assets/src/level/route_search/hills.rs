//! Which way to drive a lap that has steep climbs, and where on it to start.

use fullcircle_sim::level::{Route, Spawn};
use glamx::DVec3;

use crate::level::road::SPAWN_SPACING;

/// A climb is measured over this many of a lap's points, and the ground at a spawn over this many each way.
const CLIMB: usize = 8;
const STANDING: usize = 3;
/// The steepest ground to start on, as rise over run.
const LEVEL: f64 = 0.15;
const MOST_SPAWNS: usize = 256;

fn point(lap: &Route, index: usize) -> DVec3 {
    lap.points_m[index % lap.points_m.len()].into()
}

fn slope(lap: &Route, from: usize, points: usize) -> f64 {
    let run: f64 =
        (from..from + points).map(|at| (point(lap, at + 1) - point(lap, at)).with_y(0.0).length()).sum();
    (point(lap, from + points).y - point(lap, from).y) / run.max(0.01)
}

/// A lap both ways round. The first has the long, steep slopes as descents.
pub fn gentler_way_first(lap: Route) -> [Route; 2] {
    let climbs: f64 = (0..lap.points_m.len()).map(|from| slope(&lap, from, CLIMB).powi(5)).sum();
    let mut reversed = lap.clone();
    reversed.points_m.reverse();
    if climbs > 0.0 { [reversed, lap] } else { [lap, reversed] }
}

/// Spawns well apart along a lap, where a vehicle stands level.
pub fn level_spawns(lap: &Route) -> Vec<Spawn> {
    let mut spawns: Vec<Spawn> = Vec::new();
    for from in 0..lap.points_m.len() {
        let at = point(lap, from + STANDING);
        if spawns.len() < MOST_SPAWNS
            && (from..from + 2 * STANDING).all(|from| slope(lap, from, 1).abs() < LEVEL)
            && spawns.iter().all(|other| at.distance(other.at_m.into()) >= SPAWN_SPACING)
        {
            spawns.push(Spawn::facing(at, point(lap, from + 2 * STANDING) - point(lap, from)));
        }
    }
    spawns
}
