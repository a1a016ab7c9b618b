//! Where a vehicle fits in a region whose cells are smaller than it is.
//!
//! Coarse cells are quick, but need a road three of them wide and judge a slope by its steepest spot. Here the vehicle
//! is stood on each cell at each heading, which finds the way through narrow, steep streets.

use std::collections::VecDeque;

use fullcircle_sim::level::Route;
use glamx::DVec3;

use super::needs::Needs;
use super::region::Region;
use crate::level::ground::GroundHit;

/// Beside a vehicle, in metres: the least, and as much as is worth having.
const LEEWAY: [f64; 2] = [0.25, 2.0];
/// A slope is judged over this many wheelbases, since momentum carries a vehicle up a shorter one.
const CLIMB: f64 = 3.0;
/// The share of its climbing ability that such a slope may take.
const EFFORT: f64 = 0.87;
/// Rounding its corners may make a lap this many times as steep.
const SMOOTHING: f64 = 1.05;
/// A fold may lift the body by this share of its clearance. The wheels then still bear, and it slides through.
const BRUSH: f64 = 0.7;
/// A vehicle at the seed can shuffle this many metres.
pub const SHUFFLE: f64 = 2.0;

/// Closes each way of each cell at which the vehicle does not fit, and each cell that it cannot get to.
pub fn fit(region: &mut Region, needs: &Needs) {
    let margins = margins(region);
    let ways = |cell: usize| {
        let fitting = (0..8).filter(|&way| fits(region, needs, &margins, cell, way));
        fitting.fold(0, |ways, way| ways | 1 << way)
    };
    let ways: Vec<u8> = (0..region.cells.len()).map(ways).collect();
    for ((cell, ways), margin) in region.cells.iter_mut().zip(ways).zip(margins) {
        let lack = (1.0 - (margin - needs.width / 2.0) / LEEWAY[1]).max(0.0);
        (cell.ways, cell.cost) = (ways, cell.cost + 30.0 * lack * lack);
    }
    let reached = reached(region);
    for (cell, is_reached) in region.cells.iter_mut().zip(reached) {
        if !is_reached {
            (cell.ways, cell.room) = (0, 0);
        }
    }
}

/// Whether a finished lap's slopes are as gentle as its cells promised. A path may weave up a steeper one, and be
/// straightened by smoothing.
pub fn is_climbable(lap: &Route, needs: &Needs) -> bool {
    let at = |index: usize| DVec3::from(lap.points_m[index % lap.points_m.len()]);
    (0..lap.points_m.len()).all(|from| {
        let (mut to, mut run) = (from, 0.0);
        while run < CLIMB * needs.wheelbase && to < from + lap.points_m.len() {
            (to, run) = (to + 1, run + (at(to + 1) - at(to)).with_y(0.0).length());
        }
        (at(to).y - at(from).y).abs() <= SMOOTHING * EFFORT * needs.ability() * run
    })
}

/// From each cell to the nearest edge, wall or drop, in metres.
fn margins(region: &Region) -> Vec<f64> {
    let at = |cell: usize| region.cells[cell].footing.at.with_y(0.0);
    let edges = (0..region.cells.len()).filter(|&cell| region.cells[cell].room == 0);
    let mut waiting: VecDeque<_> = edges.map(|cell| (cell, at(cell))).collect();
    let mut margins = vec![f64::INFINITY; region.cells.len()];
    while let Some((cell, edge)) = waiting.pop_front() {
        // The ground ends somewhere between the last cell and the next.
        let margin = at(cell).distance(edge) + region.step / 2.0;
        if margin < margins[cell] - 0.01 {
            margins[cell] = margin;
            waiting.extend((0..4).filter_map(|side| Some((region.next(cell, 2 * side)?, edge))));
        }
    }
    margins
}

/// One step at a heading, in cells.
fn offset(heading: usize) -> DVec3 {
    let [x, z] = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]][heading % 8];
    DVec3::new(x.into(), 0.0, z.into())
}

/// The cells along a way from one, and the ground's height at even strides. Between two headings it takes each by turns.
fn walk(region: &Region, from: usize, way: usize) -> impl Iterator<Item = (usize, f64)> {
    let (start, headings) = (region.cells[from].footing.at, [way / 2, way.div_ceil(2)]);
    let stride = offset(headings[0]).midpoint(offset(headings[1])) * region.step;
    let onward =
        move |&(step, cell): &(usize, usize)| Some((step + 1, region.next(cell, headings[step % 2] % 8)?));
    std::iter::successors(Some((0, from)), onward).map(move |(step, cell)| {
        let GroundHit { at, normal, .. } = region.cells[cell].footing;
        (cell, at.y - normal.dot((start + stride * step as f64 - at).with_y(0.0)) / normal.y)
    })
}

fn fits(region: &Region, needs: &Needs, margins: &[f64], cell: usize, way: usize) -> bool {
    let (half, reach) = (needs.width / 2.0, needs.wheelbase / 2.0 + needs.overhang);
    let stride = offset(way / 2).midpoint(offset(way.div_ceil(2))).length() * region.step;
    let strides = |metres: f64| ((metres / stride).round() as usize).clamp(1, 32);
    let (lengthwise, across) = ([way, way + 8], [way + 4, way + 12]);
    let ends = |ways: [usize; 2], metres: f64| {
        ways.map(|way| walk(region, cell, way).take(strides(metres) + 1).enumerate().last())
    };
    let slope = |ways: [usize; 2], metres: f64| match ends(ways, metres) {
        [Some((out, (_, a))), Some((back, (_, b)))] => (a - b).abs() / ((out + back) as f64 * stride),
        _ => f64::INFINITY,
    };
    let has_room = |way: usize| {
        let mut under =
            walk(region, cell, way).take(((reach - half) / stride).clamp(0.0, 32.0).round() as usize + 1);
        under.all(|(cell, _)| margins[cell] >= half + LEEWAY[0])
    };
    let is_clear = |middle: usize| {
        let count = strides(reach + stride / 2.0);
        let heights = |way: usize| walk(region, middle, way).take(count + 1).map(|(_, height)| height);
        let mut along: Vec<f64> = heights(way + 8).skip(1).collect();
        along.reverse();
        along.extend(heights(way));
        along.len() == 2 * count + 1 && scrape(needs, &along, stride) <= BRUSH * needs.clearance
    };
    let sides = || ends(across, half - stride / 2.0).into_iter().flatten().map(|(_, (side, _))| side);
    lengthwise.into_iter().all(has_room)
        && slope(across, half) <= needs.slope
        && slope(lengthwise, CLIMB * needs.wheelbase / 2.0) <= EFFORT * needs.ability()
        && sides().chain([cell]).all(is_clear)
}

/// How far the ground would lift the nose, belly or tail, with the vehicle in the middle of `heights`.
fn scrape(needs: &Needs, heights: &[f64], stride: f64) -> f64 {
    let last = heights.len() - 1;
    let ground = |ahead: f64| {
        let place = (ahead / stride + last as f64 / 2.0).clamp(0.0, last as f64);
        let index = (place as usize).min(last - 1);
        heights[index] + (heights[index + 1] - heights[index]) * (place - index as f64)
    };
    // On a slope it covers less of the map.
    let axle = needs.wheelbase / 2.0;
    let shortened = 1.0 / libm::hypot(1.0, (ground(axle) - ground(-axle)) / needs.wheelbase);
    let [rear, front] = [-axle, axle].map(|ahead| ground(ahead * shortened));
    let end = axle + needs.overhang;
    [-end, -axle / 2.0, 0.0, axle / 2.0, end]
        .into_iter()
        .map(|ahead| {
            let under = rear + (front - rear) * (ahead + axle) / needs.wheelbase;
            (ground(ahead * shortened) - under) * shortened - needs.clearance
        })
        .fold(f64::MIN, f64::max)
}

fn reached(region: &Region) -> Vec<bool> {
    let seed = region.cells[0].footing.at;
    let mut reached: Vec<bool> =
        region.cells.iter().map(|cell| cell.ways != 0 && cell.footing.at.distance(seed) < SHUFFLE).collect();
    let mut waiting: Vec<usize> = (0..reached.len()).filter(|&cell| reached[cell]).collect();
    while let Some(cell) = waiting.pop() {
        for next in (0..8)
            .filter_map(|heading| region.next(cell, heading))
            .filter(|&next| region.cells[next].ways != 0)
        {
            if !std::mem::replace(&mut reached[next], true) {
                waiting.push(next);
            }
        }
    }
    reached
}
