//! A closed line through a region, with turns that a car can make.
//!
//! Two trees of cheapest paths grow from one cell, forwards and backwards. Every move can be driven in
//! reverse, so wherever the trees meet nose to nose they close a lap. The best is kept.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::SQRT_2;
use std::iter::successors;

use fullcircle_sim::def;
use fullcircle_sim::level::Route;
use glamx::DVec3;

use super::region::Region;

/// How many starting cells are tried, and how many meeting places for each.
const STARTS: usize = 8;
const MEETINGS: usize = 1500;
/// Fine cells have more starts, so many metres apart, as long as no more than so many cells are searched in all.
const FINE_STARTS: usize = 40;
const FINE_SPACING: f64 = 5.0;
const FINE_WORK: usize = 120_000;
/// Of turning an eighth, in metres of good road.
const TURN_COST: f64 = 4.0;
/// A longer lap is no better, in metres.
const AMPLE: f64 = 600.0;
pub const NOWHERE: u32 = u32::MAX;

/// A state is a cell times 8, plus a heading.
pub struct Tree {
    /// In hundredths.
    pub costs: Vec<u32>,
    parents: Vec<u32>,
}

impl Tree {
    pub fn grow(region: &Region, starts: &[usize]) -> Self {
        let states = region.cells.len() * 8;
        let mut tree = Self { costs: vec![NOWHERE; states], parents: vec![NOWHERE; states] };
        starts.iter().for_each(|&start| tree.costs[start] = 0);
        let mut waiting: BinaryHeap<_> = starts.iter().map(|&start| Reverse((0, start as u32))).collect();
        while let Some(Reverse((cost, state))) = waiting.pop() {
            if cost != tree.costs[state as usize] {
                continue;
            }
            for (next, added) in moves(region, state as usize) {
                let cost = cost.saturating_add((added * 100.0) as u32);
                if cost < tree.costs[next] {
                    (tree.costs[next], tree.parents[next]) = (cost, state);
                    waiting.push(Reverse((cost, next as u32)));
                }
            }
        }
        tree
    }

    /// The cells from a state back to the start, with both.
    pub fn path(&self, region: &Region, mut state: usize) -> Vec<usize> {
        let mut cells = vec![state / 8];
        while self.parents[state] != NOWHERE {
            let parent = self.parents[state] as usize;
            let run = |from: usize, count: usize| {
                successors(Some(from / 8), move |&cell| region.next(cell, from % 8)).skip(1).take(count)
            };
            // Each move but a single step is two straight runs, which meet at a turn and not at a sidestep.
            if parent % 8 != state % 8 || region.next(parent / 8, parent % 8) != Some(state / 8) {
                cells.extend(run(reversed(state), region.span - usize::from(parent % 8 == state % 8)));
                let first = cells.len();
                cells.extend(run(parent, region.span - 1));
                cells[first..].reverse();
            }
            cells.push(parent / 8);
            state = parent;
        }
        cells
    }
}

/// The states that follow one, straight on, a cell aside or after an eighth of a turn, and what each costs.
fn moves(region: &Region, state: usize) -> impl Iterator<Item = (usize, f64)> {
    let length = |heading: usize| region.step * if heading.is_multiple_of(2) { 1.0 } else { SQRT_2 };
    let run = |mut cell: usize, heading: usize, cells: usize| {
        let mut cost = 0.0;
        for _ in 0..cells {
            cell = region.toward(cell, heading)?;
            cost += length(heading) * region.cells[cell].cost;
        }
        Some((cell * 8 + heading, cost))
    };
    let (cell, heading) = (state / 8, state % 8);
    let corner = run(cell, heading, region.span);
    let turn = |turn: usize| {
        let (corner, first) = corner?;
        let (next, second) = run(corner / 8, (heading + turn) % 8, region.span)?;
        Some((next, first + second + TURN_COST))
    };
    // A narrow street that runs between two headings has no room to zigzag in.
    let sidestep = |turn: usize| {
        let (way, straight) = (2 * heading + turn, region.span - 1);
        let (mut next, mut cost) = (Some(cell).filter(|_| region.is_fine)?, TURN_COST / 4.0);
        for step in 0..=2 * straight {
            let heading = if step == straight { (heading + turn) % 8 } else { heading };
            next = region.next(next, heading).filter(|&next| region.fits(next, way))?;
            cost += length(heading) * region.cells[next].cost;
        }
        Some((next * 8 + heading, cost))
    };
    [turn(1), turn(7), sidestep(1), sidestep(7), run(cell, heading, 1)].into_iter().flatten()
}

pub fn reversed(state: usize) -> usize {
    state ^ 4
}

/// The lap passes `within` so many metres of the region's seed. It never goes out and back along one road, where
/// drivers would meet head on.
pub fn find(region: &Region, within: f64) -> Option<Route> {
    let laps = starts(region, within).into_iter().filter_map(|start| through(region, start));
    let mut best = None::<(f64, Vec<usize>)>;
    for (merit, lap) in laps {
        let is_ample = lap.len() as f64 * region.step > AMPLE / 2.0;
        if best.as_ref().is_none_or(|best| merit > best.0) {
            best = Some((merit, lap));
        }
        if is_ample {
            break;
        }
    }
    let mut points: Vec<DVec3> = best?.1.into_iter().map(|cell| region.cells[cell].footing.at).collect();
    // Rounds the corners off by about half a cell, which the room beside each cell allows.
    for _ in 0..(2 * region.span.pow(2)).max(4) {
        let at = |index: usize| points[index % points.len()];
        points = (0..points.len())
            .map(|index| (at(index + points.len() - 1) + at(index) * 2.0 + at(index + 1)) / 4.0)
            .collect();
    }
    Some(def!(Route { points_m: points.into_iter().map(Into::into).collect(), closed: true }))
}

/// For each state, whether a car can drive on from it for ever, and so is not in a dead end.
fn endless(region: &Region) -> Vec<bool> {
    let onward = |state: usize| moves(region, state).map(|(next, _)| next);
    let mut endless: Vec<bool> =
        (0..region.cells.len() * 8).map(|state| region.cells[state / 8].ways != 0).collect();
    let mut doubted: Vec<usize> = (0..endless.len()).collect();
    while let Some(state) = doubted.pop() {
        if endless[state] && !onward(state).any(|next| endless[next]) {
            endless[state] = false;
            doubted.extend(onward(reversed(state)).map(reversed));
        }
    }
    endless
}

/// States near the seed that lie along good road, and apart from each other.
fn starts(region: &Region, within: f64) -> Vec<usize> {
    let endless = endless(region);
    let seed = region.cells[0].footing.at;
    let run = |state: usize| {
        let ahead = successors(Some(state / 8), |&cell| region.toward(cell, state % 8));
        let (count, cost) =
            ahead.take(8).fold((0, 0.0), |(count, sum), cell| (count + 1, sum + region.cells[cell].cost));
        cost + 15.0 * f64::from(8 - count)
    };
    let near = (0..region.cells.len()).filter(|&cell| region.cells[cell].footing.at.distance(seed) < within);
    let mut ranked: Vec<(f64, usize)> = near
        .flat_map(|cell| cell * 8..cell * 8 + 4)
        .filter(|&state| endless[state] && endless[reversed(state)])
        .take(20_000)
        .map(|state| {
            (run(state) + run(reversed(state)) + region.cells[state / 8].footing.at.distance(seed), state)
        })
        .collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (most, spacing) = if region.is_fine {
        let fitting = region.cells.iter().filter(|cell| cell.ways != 0).count();
        ((FINE_WORK / fitting.max(1)).min(FINE_STARTS), FINE_SPACING)
    } else {
        (STARTS, (within / 3.0).min(15.0))
    };
    let mut chosen: Vec<usize> = Vec::new();
    for (_, state) in ranked {
        let at = |state: usize| region.cells[state / 8].footing.at;
        if chosen.len() < most && chosen.iter().all(|&other| at(other).distance(at(state)) > spacing) {
            chosen.push(state);
        }
    }
    chosen
}

/// The best lap through a state, as its merit and its cells.
fn through(region: &Region, start: usize) -> Option<(f64, Vec<usize>)> {
    let (out, back) = (Tree::grow(region, &[start]), Tree::grow(region, &[reversed(start)]));
    let total = |state: usize| out.costs[state].saturating_add(back.costs[reversed(state)]);
    let cheapest = |cell: usize| (cell * 8..cell * 8 + 8).min_by_key(|&state| total(state));
    let meetings: Vec<usize> = (0..region.cells.len())
        .filter_map(cheapest)
        .filter(|&state| (1..NOWHERE).contains(&total(state)))
        .collect();
    let mut visits = vec![(usize::MAX, 0); region.cells.len()];
    let laps = meetings.iter().step_by(meetings.len() / MEETINGS + 1).filter_map(|&meeting| {
        let mut lap = out.path(region, meeting);
        lap.reverse();
        lap.pop();
        lap.extend(back.path(region, reversed(meeting)));
        lap.pop();
        let cost = f64::from(total(meeting)) / 100.0;
        let is_apart = if region.is_fine {
            keeps_a_lane_apart(region, &lap)
        } else {
            keeps_apart(region, &lap, meeting, &mut visits)
        };
        is_apart.then(|| (merit(region, &lap, cost), lap))
    });
    laps.max_by(|a, b| a.0.total_cmp(&b.0))
}

/// Whether no part of a lap runs into or right beside another. `visits` is scratch, marked by `stamp`.
fn keeps_apart(region: &Region, lap: &[usize], stamp: usize, visits: &mut [(usize, usize)]) -> bool {
    lap.iter().enumerate().all(|(index, &cell)| {
        let (last_stamp, first) = visits[cell];
        for near in (0..8).filter_map(|heading| region.toward(cell, heading)).chain([cell]) {
            if visits[near].0 != stamp {
                visits[near] = (stamp, index);
            }
        }
        last_stamp != stamp || (index - first).min(lap.len() + first - index) <= 4
    })
}

/// The same among fine cells, where two vehicles are several cells wide.
fn keeps_a_lane_apart(region: &Region, lap: &[usize]) -> bool {
    let at = |index: usize| region.cells[lap[index]].footing.at;
    let near = (2.0 * region.lane / region.step) as usize;
    lap.len() > 2 * near
        && (0..lap.len()).step_by(2).all(|index| {
            let mut other = index + near;
            while other < lap.len().min(lap.len() + index - near) {
                let spare = at(index).distance(at(other)) - region.lane;
                if spare < 0.0 {
                    return false;
                }
                other += 1 + (spare / (2.0 * region.step)) as usize;
            }
            true
        })
}

/// Long, round and on good road.
fn merit(region: &Region, lap: &[usize], cost: f64) -> f64 {
    let at = |index: usize| region.cells[lap[index % lap.len()]].footing.at - region.cells[0].footing.at;
    let length: f64 = (0..lap.len()).map(|index| at(index).distance(at(index + 1))).sum();
    let area = (0..lap.len()).map(|index| at(index).cross(at(index + 1)).y).sum::<f64>().abs() / 2.0;
    let (roundness, quality) = (area.sqrt() / length, length / cost);
    // Where all the streets are poor, circling the one square would otherwise win.
    length.min(AMPLE) * roundness * if region.is_fine { quality.sqrt() } else { quality * quality }
}
