//! Somewhere to start and somewhere to drive, for a level that does not say.
//!
//! From a seed, a [`region`] of cells spreads over the ground that meets the vehicles' [`needs`]. A [`lap`] is then
//! searched for in it, with turns that they can make, and an [`approach`] to it from each start that needs one. If the
//! level's own spawn has no lap, smaller cells are tried there, with the vehicles' [`footprint`].

mod approach;
mod footprint;
mod hills;
mod indoors;
mod lap;
mod needs;
mod obstacles;
mod region;
mod seeds;

use fullcircle_sim::level::{LevelDef, Route, Spawn};
use glamx::DVec3;

use crate::Reach;
use crate::level::ground::{Ground, GroundHit};
use crate::level::road::{SPAWN_SPACING, spawns_along};
use needs::Needs;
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
/// One that is shorter than this has no room for a field of vehicles.
const CRAMPED: f64 = 60.0;
/// A lap passes within this many metres of the level's own spawn, if a long enough one can.
const JOINABLE: f64 = 10.0;
/// Over a vehicle's roof, in metres.
const HEADROOM: f64 = 0.3;

/// A level with no route gets a closed one with spawns along it, after any of its own.
pub(crate) fn add_route_and_spawns(level: &mut LevelDef, reach: &Reach) {
    if let Some(route) = level.routes.first() {
        if level.spawns.is_empty() && level.berths.is_empty() {
            level.spawns = spawns_on(level, route);
        }
        return;
    }
    let Some(needs) = Needs::of_all(reach.vehicles(), reach.models()) else { return };
    let (mut main, shuttle) = search(level, needs);
    let own = level.spawns.len();
    for spawn in settle(level, &mut main) {
        let is_apart =
            |other: &Spawn| DVec3::from(other.at_m).distance(spawn.at_m.into()) >= SPAWN_SPACING / 2.0;
        if level.spawns.len() < 100_000 && level.spawns[..own].iter().all(is_apart) {
            level.spawns.push(spawn);
        }
    }
    level.routes = main.into_routes(&mut level.spawns, own);
    level.routes.extend(shuttle);
}

/// The lap, and a street to go up and down if that is far from the level's own spawn.
fn search(level: &LevelDef, needs: Needs) -> (Found, Option<Route>) {
    let ground = Ground::new(&level.terrains, &level.meshes, &level.surfaces)
        .with_probes(needs.cells(), [needs.clearance, needs.height + HEADROOM]);
    let (seeds, obstacles) = (Seeds::new(level, &ground), Obstacles::new(level, needs.cells()[0]));
    let mut site =
        Site { ground: &ground, waters: &level.waters, obstacles, needs, core: seeds.core, shunned: None };
    // By the level's own spawn before anywhere else.
    let ((at_spawn, others), mut home) = (seeds.places.split_at(seeds.at_spawn), Found::default());
    home.search(&mut site, at_spawn, JOINABLE, seeds.plane);
    if home.length() < LONG_ENOUGH {
        home.search(&mut site, &at_spawn[..at_spawn.len().min(1)], f64::INFINITY, seeds.plane);
    }
    // The seeds lie around the spawn, so some may be at the foot of a cliff.
    let own = at_spawn.first().zip(level.spawns.first());
    if home.length() >= CRAMPED && own.is_none_or(|(seed, spawn)| home.is_within_reach(seed.at, spawn)) {
        return (home, None);
    }
    site.shunned = seeds.plane.filter(|plane| own.is_some_and(|(seed, _)| (seed.at.y - plane).abs() > 0.01));
    let mut shuttle = None;
    if let Some((&seed, spawn)) = own {
        let region = Region::flood_fill(&site, seed, Tolerance::FINE, BUDGET);
        shuttle = approach::shuttle(&region);
        let streets = Found::in_streets(region, &site, spawn);
        if streets.length() >= CRAMPED {
            return (streets, None);
        }
    }
    if home.length() >= CRAMPED {
        return (home, shuttle);
    }
    let mut away = Found::default();
    away.search(&mut site, others, f64::INFINITY, seeds.plane);
    let away = indoors::descend(level, &mut site, &seeds, away);
    if home.lap.is_some() && away.length() < LONG_ENOUGH {
        return (home, None);
    }
    let shuttle = shuttle.filter(|_| away.lap.is_some());
    (away, shuttle)
}

/// Starts a lap by the level's own spawn, and gives spawns for it.
fn settle(level: &LevelDef, found: &mut Found) -> Vec<Spawn> {
    let own = level.spawns.first();
    let mut spawns = Vec::new();
    if let Some(lap) = &mut found.lap {
        if found.region.as_ref().is_some_and(|region| region.is_fine) {
            return hills::level_spawns(lap);
        }
        if let Some(own) = own {
            start_at(lap, own);
        }
        spawns = spawns_along(&lap.points_m.iter().map(|&at| at.into()).collect::<Vec<_>>(), true);
    }
    // A short lap has too few, so the rest stand nearby and face its start.
    let start = spawns.first().map(|spawn| DVec3::from(spawn.at_m));
    let region = found.region.as_ref().filter(|_| start.is_some() || own.is_none());
    let standing = region.map(|region| region.standing_places(WANTED_SPAWNS, &spawns)).unwrap_or_default();
    spawns.extend(
        standing.into_iter().map(|at| Spawn::facing(at, start.map_or(DVec3::NEG_Z, |start| start - at))),
    );
    spawns
}

/// The longest lap so far and its region, or with no lap the largest region.
#[derive(Default)]
struct Found {
    lap: Option<Route>,
    region: Option<Region>,
}

impl Found {
    fn length(&self) -> f64 {
        self.lap.as_ref().map_or(0.0, Route::length)
    }

    /// The lap, and then its approaches.
    fn into_routes(self, spawns: &mut Vec<Spawn>, own: usize) -> Vec<Route> {
        let Some((lap, region)) = self.lap.zip(self.region) else { return Vec::new() };
        let approaches = approach::add(&region, &lap, spawns, own);
        [lap].into_iter().chain(approaches).collect()
    }

    /// On what was built before the `plane` around it.
    fn search(&mut self, site: &mut Site, seeds: &[GroundHit], within: f64, plane: Option<f64>) {
        for shunned in plane.map(Some).into_iter().chain([None]) {
            site.shunned = shunned;
            self.explore(site, seeds, within);
            if self.length() >= LONG_ENOUGH {
                break;
            }
        }
    }

    /// Among fine cells, running the gentler way round that the spawn can join.
    fn in_streets(region: Region, site: &Site, spawn: &Spawn) -> Self {
        let lap = lap::find(&region, f64::INFINITY).map(|lap| grounded(lap, site.ground));
        let lap = lap.filter(|lap| footprint::is_climbable(lap, &site.needs));
        let lap = lap
            .into_iter()
            .flat_map(hills::gentler_way_first)
            .find(|lap| approach::exists(&region, lap, spawn));
        Self { lap, region: Some(region) }
    }

    /// Whether the lap passes a spawn that stands at `foot`, or there is a way to it from there.
    fn is_within_reach(&self, foot: DVec3, spawn: &Spawn) -> bool {
        let Some((lap, region)) = self.lap.as_ref().zip(self.region.as_ref()) else { return false };
        let is_near =
            |&point: &[f64; 3]| foot.distance(point.into()) < JOINABLE && (point[1] - foot.y).abs() < 1.0;
        lap.points_m.iter().any(is_near)
            || approach::exists(region, lap, &Spawn { at_m: foot.into(), ..*spawn })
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
                let lap = lap::find(&region, within).map(|lap| grounded(lap, site.ground));
                let size = self.region.as_ref().map_or(0, |region| region.cells.len());
                if (lap.as_ref().map_or(0.0, Route::length), region.cells.len()) > (self.length(), size) {
                    *self = Self { lap, region: Some(region) };
                }
                if self.length() >= LONG_ENOUGH {
                    return;
                }
            }
        }
    }
}

/// Smoothing has moved a lap's points off the ground.
fn grounded(mut lap: Route, ground: &Ground) -> Route {
    for point in &mut lap.points_m {
        let under = ground.between((*point).into(), point[1] - 1.0, point[1] + 1.0);
        *point = under.map_or(*point, |under| under.at.into());
    }
    lap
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
