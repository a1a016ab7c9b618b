//! Somewhere to start and somewhere to drive, for a level that does not say.
//!
//! From a seed, a [`region`] of cells spreads over the ground that a car can reach. A [`lap`] is then
//! searched for in it, with turns that a car can make.

mod indoors;
mod lap;
mod obstacles;
mod region;
mod seeds;

use fullcircle_sim::level::{LevelDef, Route, Spawn};
use glamx::DVec3;

use crate::level::ground::{Ground, GroundHit};
use crate::level::road::{SPAWN_SPACING, spawns_along};
use obstacles::Obstacles;
use region::{Region, Site, Tolerance};
use seeds::Seeds;

/// Roomy and gentle first, and narrow and steep last.
const TOLERANCES: [Tolerance; 4] = [
    Tolerance { probe: 0, slope: 0.25 },
    Tolerance { probe: 1, slope: 0.35 },
    Tolerance { probe: 1, slope: 0.6 },
    Tolerance { probe: 2, slope: 0.6 },
];
/// How many cells may be probed at each tolerance.
const BUDGET: usize = 90_000;
const WANTED_SPAWNS: usize = 16;
/// A lap of this many metres ends a search.
const LONG_ENOUGH: f64 = 100.0;
/// A bot at the level's own spawn heads straight for the lap, so it should pass within this many metres.
const JOINABLE: f64 = 10.0;

/// A level with no route gets a closed one with spawns along it, after any of its own.
pub(crate) fn add_route_and_spawns(level: &mut LevelDef) {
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
    let (seeds, own) = (Seeds::new(level, &ground), level.spawns.first());
    let obstacles = Obstacles::new(level);
    let mut site =
        Site { ground: &ground, waters: &level.waters, obstacles, core: seeds.core, shunned: None };
    // By the level's own spawn before anywhere else.
    let ((at_spawn, others), mut found) = (seeds.places.split_at(seeds.at_spawn), Found::default());
    if !found.search(&mut site, at_spawn, JOINABLE, seeds.plane) {
        found.search(&mut site, others, f64::INFINITY, seeds.plane);
        found = indoors::descend(level, &mut site, &seeds, found);
    }
    let mut spawns = Vec::new();
    if let Some(lap) = &mut found.lap {
        // Smoothing has moved the points off the ground.
        for point in &mut lap.points_m {
            let under = ground.between((*point).into(), point[1] - 1.0, point[1] + 1.0);
            *point = under.map_or(*point, |under| under.at.into());
        }
        if let Some(own) = own {
            start_at(lap, own);
        }
        spawns = spawns_along(&lap.points_m.iter().map(|&at| at.into()).collect::<Vec<_>>(), true);
    }
    // A short lap has too few, so the rest stand nearby and face its start.
    let start = spawns.first().map(|spawn| DVec3::from(spawn.at_m));
    let region = found.region.filter(|_| start.is_some() || own.is_none());
    let standing = region.map(|region| region.standing_places(WANTED_SPAWNS, &spawns)).unwrap_or_default();
    spawns.extend(
        standing.into_iter().map(|at| Spawn::facing(at, start.map_or(DVec3::NEG_Z, |start| start - at))),
    );
    (found.lap, spawns)
}

/// The longest lap so far and its region, or with no lap the largest region.
#[derive(Default)]
struct Found {
    lap: Option<Route>,
    region: Option<Region>,
}

impl Found {
    /// On what was built before the `plane` around it. It says whether there is now a lap.
    fn search(&mut self, site: &mut Site, seeds: &[GroundHit], within: f64, plane: Option<f64>) -> bool {
        plane.map(Some).into_iter().chain([None]).any(|shunned| {
            site.shunned = shunned;
            self.explore(site, seeds, within);
            self.lap.as_ref().is_some_and(|lap| shunned.is_none() || lap.length() >= LONG_ENOUGH)
        })
    }

    fn explore(&mut self, site: &Site, seeds: &[GroundHit], within: f64) {
        for tolerance in TOLERANCES {
            let (mut left, mut covered) = (BUDGET, vec![false; seeds.len()]);
            for (index, seed) in seeds.iter().enumerate() {
                if left == 0 || covered[index] {
                    continue;
                }
                let region = Region::flood_fill(site, *seed, tolerance, left);
                left = left.saturating_sub(region.cells.len());
                if region.cells.len() > 1 {
                    covered
                        .iter_mut()
                        .zip(seeds)
                        .for_each(|(covered, seed)| *covered |= region.holds(seed.at));
                }
                let (lap, length) =
                    (lap::find(&region, within), |lap: &Option<Route>| lap.as_ref().map(Route::length));
                let size = self.region.as_ref().map_or(0, |region| region.cells.len());
                if (length(&lap), region.cells.len()) > (length(&self.lap), size) {
                    *self = Self { lap, region: Some(region) };
                }
                if length(&self.lap) >= Some(LONG_ENOUGH) {
                    return;
                }
            }
        }
    }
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
