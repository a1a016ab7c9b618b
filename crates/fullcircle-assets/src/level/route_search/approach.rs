//! Open routes, for starts that have no straight way to the lap: one that leads there, or else a street to shuttle along.

use std::f64::consts::FRAC_PI_4;

use fullcircle_sim::level::{Route, Spawn};
use fullcircle_sim::{Vec3, def};
use glamx::DVec3;

use super::footprint::SHUFFLE;
use super::lap::{NOWHERE, Tree, reversed};
use super::region::Region;

/// Only so many of a level's spawns are given one.
const MOST: usize = 32;
/// Of setting off an eighth of a turn from the way that a spawn faces, as the tree counts costs.
const TURN_COST: u32 = 6000;
/// An approach goes on along the lap for this many metres, so that a driver joins it at speed.
const MERGING: f64 = 20.0;
/// The shortest and the longest street, in metres, and the cells that are left beyond its end for stopping in.
const STREET: [f64; 2] = [15.0, 300.0];
const RUN_OFF: usize = 3;

/// A spawn that can reach the lap neither way is dropped, unless it is among the first `own`.
pub fn add(region: &Region, lap: &Route, spawns: &mut Vec<Spawn>, own: usize) -> Vec<Route> {
    let points: Vec<DVec3> = lap.points_m.iter().map(|&point| point.into()).collect();
    let nearest = |place: DVec3| {
        (0..points.len())
            .min_by(|&a, &b| points[a].distance(place).total_cmp(&points[b].distance(place)))
            .unwrap_or(0)
    };
    let joining = |index: usize| {
        let way = points[(index + 1) % points.len()] - points[index];
        Some(reversed(region.roomy_cell(points[index])? * 8 + heading(way)))
    };
    let (mut tree, mut routes, mut number) = (None, Vec::new(), 0);
    spawns.retain_mut(|spawn| {
        let (start, is_own) = (DVec3::from(spawn.at_m), number < own);
        number += 1;
        if routes.len() >= MOST || is_straight(region, start, points[nearest(start)]) {
            return true;
        }
        let tree = tree.get_or_insert_with(|| {
            Tree::grow(region, &Vec::from_iter((0..points.len()).filter_map(joining)))
        });
        let facing = is_own.then(|| facing(spawn));
        let Some(mut path) = way_from(region, tree, start, facing) else { return is_own };
        let onward = points.iter().cycle().skip(nearest(path[path.len() - 1]) + 1);
        path.extend(onward.take((MERGING / region.step) as usize));
        if !is_own {
            *spawn = Spawn::facing(start, path[1] - path[0]);
        }
        routes.push(open_route(region, path));
        true
    });
    routes
}

/// Whether a spawn has a way to a lap.
pub fn exists(region: &Region, lap: &Route, spawn: &Spawn) -> bool {
    let mut spawns = vec![*spawn];
    add(region, lap, &mut spawns, 0);
    !spawns.is_empty()
}

/// The longest good way on from the region's seed or from beside it, in any direction.
pub fn shuttle(region: &Region) -> Option<Route> {
    let seed = region.cells[0].footing.at;
    let near =
        (0..region.cells.len()).take_while(|&cell| region.cells[cell].footing.at.distance(seed) < SHUFFLE);
    near.take(MOST).find_map(|cell| street_from(region, cell))
}

fn street_from(region: &Region, cell: usize) -> Option<Route> {
    let tree = Tree::grow(region, &Vec::from_iter(cell * 8..cell * 8 + 8));
    let at = |cell: usize| region.cells[cell].footing.at;
    let merit = |&state: &usize| {
        let distance = at(state / 8).distance(at(0)).min(STREET[1]);
        distance.powi(3) / f64::from(tree.costs[state].max(1))
    };
    let reached = (0..tree.costs.len()).filter(|&state| tree.costs[state] != NOWHERE);
    let end = reached.max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
    let path: Vec<DVec3> =
        tree.path(region, end).into_iter().skip(RUN_OFF * region.span).rev().map(at).collect();
    (path.len() as f64 * region.step >= STREET[0]).then(|| open_route(region, path))
}

fn facing(spawn: &Spawn) -> usize {
    heading((spawn.rotation() * Vec3::NEG_Z).as_dvec3())
}

/// In eighths of a turn from +X.
fn heading(way: DVec3) -> usize {
    (libm::atan2(way.z, way.x) / FRAC_PI_4).round().rem_euclid(8.0) as usize
}

fn is_straight(region: &Region, from: DVec3, to: DVec3) -> bool {
    if region.is_fine {
        return from.distance(to) < region.step;
    }
    let steps = (from.distance(to) / region.step).round().min(1000.0);
    (1..steps as usize).all(|step| region.roomy_cell(from.lerp(to, step as f64 / steps)).is_some())
}

/// From a place, or from a cell beside it.
fn way_from(region: &Region, tree: &Tree, start: DVec3, facing: Option<usize>) -> Option<Vec<DVec3>> {
    let beside =
        [DVec3::ZERO, DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z].map(|way| start + way * region.step);
    let cell = beside.into_iter().find_map(|place| region.roomy_cell(place))?;
    let cost = |&state: &usize| {
        let turn = facing.map_or(0, |facing| reversed(state).wrapping_sub(facing) % 8) as u32;
        tree.costs[state].saturating_add(TURN_COST * turn.min(8 - turn))
    };
    let state = (cell * 8..cell * 8 + 8).min_by_key(cost).filter(|&state| tree.costs[state] != NOWHERE)?;
    Some(tree.path(region, state).into_iter().map(|cell| region.cells[cell].footing.at).collect())
}

/// With its corners rounded off.
fn open_route(region: &Region, mut path: Vec<DVec3>) -> Route {
    for _ in 0..2 * region.span.pow(2) {
        let before = path.clone();
        for (point, three) in path[1..].iter_mut().zip(before.windows(3)) {
            *point = (three[0] + three[1] * 2.0 + three[2]) / 4.0;
        }
    }
    def!(Route { points_m: path.into_iter().map(Into::into).collect(), closed: false })
}
