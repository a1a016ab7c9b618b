//! Somewhere to start and somewhere to drive, for a level that does not say.
//!
//! From a seed, a [`patch`] of cells spreads over the ground that a car can reach. A [`lap`] is then
//! searched for in it, with turns that a car can make.

mod lap;
mod obstacles;
mod patch;
mod seeds;

use fullcircle_sim::level::{LevelDef, Route, Spawn};
use glamx::DVec3;

use crate::ground::Ground;
use crate::road::{SPAWN_SPACING, spawns_along};
use obstacles::Obstacles;
use patch::{Patch, Site, Tolerance};
use seeds::Seeds;

/// Roomy and gentle first, then narrow, then steep.
const TOLERANCES: [Tolerance; 3] = [
    Tolerance { probe: 0, slope: 0.25 },
    Tolerance { probe: 1, slope: 0.25 },
    Tolerance { probe: 0, slope: 0.5 },
];
/// How many cells may be probed at each tolerance.
const BUDGET: usize = 120_000;
const WANTED_SPAWNS: usize = 16;
/// A lap that has room for them ends the search.
const LONG_ENOUGH: f64 = 1.2 * WANTED_SPAWNS as f64 * SPAWN_SPACING;
/// A lap that passes this close to the level's own spawn is one that a bot there can join, in metres.
const JOINABLE: f64 = 40.0;

/// A level with no route gets a closed one with spawns along it, after any of its own.
pub(crate) fn furnish(level: &mut LevelDef) {
    if let Some(route) = level.routes.first() {
        if level.spawns.is_empty() && level.berths.is_empty() {
            level.spawns = spawns_on(level, route);
        }
        return;
    }
    let (lap, spawns) = search(level);
    level.routes.extend(lap);
    let own = level.spawns.len();
    for spawn in spawns {
        let is_apart =
            |other: &Spawn| DVec3::from(other.at_m).distance(spawn.at_m.into()) >= SPAWN_SPACING / 2.0;
        if level.spawns.len() < 100_000 && level.spawns[..own].iter().all(is_apart) {
            level.spawns.push(spawn);
        }
    }
}

fn search(level: &LevelDef) -> (Option<Route>, Vec<Spawn>) {
    let ground = Ground::new(&level.terrains, &level.meshes, &level.surfaces);
    let seeds = Seeds::new(level, &ground);
    let site =
        Site { ground: &ground, waters: &level.waters, obstacles: Obstacles::new(level), core: seeds.core };
    let own = level.spawns.first();
    let is_joinable = |lap: &Route| {
        own.is_none_or(|own| {
            lap.points_m.iter().any(|&at| DVec3::from(at).distance(own.at_m.into()) < JOINABLE)
        })
    };
    let merit = |lap: &Route| (is_joinable(lap), lap.length().min(LONG_ENOUGH) as u32);
    let (mut best, mut roomiest) = (None::<Route>, Vec::new());
    // Every tolerance gets a try at the level's own spawn before any strays from it.
    let (near, far) = seeds.places.split_at(seeds.at_spawn);
    'search: for (places, is_far, tolerance) in [(near, false), (far, true)]
        .into_iter()
        .flat_map(|(places, is_far)| TOLERANCES.map(|each| (places, is_far, each)))
    {
        let (mut left, mut patches) = (BUDGET, Vec::<Patch>::new());
        for seed in places {
            if left == 0 || patches.iter().any(|patch| patch.holds(seed.at)) {
                continue;
            }
            let patch = Patch::spread(&site, *seed, tolerance, left);
            left = left.saturating_sub(patch.cells.len());
            if let Some(lap) =
                lap::find(&patch).filter(|lap| best.as_ref().is_none_or(|best| merit(lap) > merit(best)))
            {
                best = Some(lap);
            }
            let is_done = |lap: &Route| lap.length() >= LONG_ENOUGH && (is_joinable(lap) || is_far);
            if best.as_ref().is_some_and(is_done) {
                break 'search;
            }
            let standing = patch.standing_places(WANTED_SPAWNS);
            if standing.len() > roomiest.len() {
                roomiest = standing;
            }
            patches.push(patch);
        }
        if best.as_ref().is_some_and(is_joinable) && own.is_some() {
            break;
        }
    }
    let Some(mut lap) = best else {
        let standing = roomiest.into_iter().filter(|_| own.is_none());
        return (None, standing.map(|at| Spawn::facing(at, DVec3::NEG_Z)).collect());
    };
    // Smoothing has moved the points off the ground.
    for point in &mut lap.points_m {
        *point = ground
            .between((*point).into(), point[1] - 1.0, point[1] + 1.0)
            .map_or(*point, |found| found.at.into());
    }
    if let Some(own) = own {
        start_at(&mut lap, own);
    }
    let points: Vec<DVec3> = lap.points_m.iter().map(|&at| at.into()).collect();
    (Some(lap), spawns_along(&points, true))
}

/// Turns a lap so that it starts beside a spawn, and runs the way that the spawn faces.
fn start_at(lap: &mut Route, spawn: &Spawn) {
    let distance = |index: &usize| DVec3::from(lap.points_m[*index]).distance(spawn.at_m.into());
    let nearest = (0..lap.points_m.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
    lap.points_m.rotate_left(nearest);
    let (sine, cosine) = libm::sincos(f64::from(spawn.heading_deg).to_radians());
    if (DVec3::from(lap.points_m[1]) - DVec3::from(lap.points_m[0])).dot(DVec3::new(sine, 0.0, cosine)) > 0.0
    {
        lap.points_m[1..].reverse();
    }
}

/// A level's own route may have its points far apart, with hills between them.
fn spawns_on(level: &LevelDef, route: &Route) -> Vec<Spawn> {
    let ground = Ground::new(&level.terrains, &level.meshes, &level.surfaces);
    let corners = route.points_m.iter().chain(route.points_m.first().filter(|_| route.closed));
    let corners: Vec<DVec3> = corners.map(|&at| at.into()).collect();
    let spacing = (route.length() / 20_000.0).max(SPAWN_SPACING / 4.0);
    let legs = corners.windows(2).flat_map(|leg| {
        let steps = (leg[0].distance(leg[1]) / spacing).ceil();
        (0..steps as usize).map(move |step| leg[0].lerp(leg[1], step as f64 / steps))
    });
    let mut spawns = spawns_along(&legs.collect::<Vec<_>>(), route.closed);
    for spawn in &mut spawns {
        let at = DVec3::from(spawn.at_m);
        let found = ground.between(at, at.y - 2.0, at.y + 2.0).or_else(|| ground.top(at));
        spawn.at_m = found.map_or(at, |found| found.at).into();
    }
    spawns
}
