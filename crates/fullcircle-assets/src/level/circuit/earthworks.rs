//! Shaping the ground to a road that has its own heights, so that it is not buried and a car can leave and rejoin it.

use std::collections::VecDeque;

use fullcircle_sim::def;
use fullcircle_sim::level::TerrainDef;
use glamx::DVec3;

use crate::aabb::aabb;
use crate::level::road::Quad;
use crate::surfaces;

/// How far the ground is kept below the road, in metres.
const CLEARANCE: f64 = 0.04;
/// How far the grass reaches beyond the road, in metres.
const BORDER: f64 = 200.0;
/// The grass has samples this many metres apart, unless a side would then have more than so many.
const CELL: f64 = 4.0;
const MAX_SIDE: f64 = 1024.0;
const SMOOTHING_PASSES: usize = 24;
/// Roughly the most points of a road that are compared with the ground, over all terrains.
const MAX_POINTS: f64 = 4e6;
/// A sample that no road has given a height yet.
const UNSET: i32 = i32::MAX;

/// Grass that meets the road's edges, and rolls from one part of it to the next.
pub(crate) fn grass_around(road: &[Quad]) -> TerrainDef {
    let [min, max] = aabb(road.as_flattened().iter().copied());
    let low = (min - BORDER).floor().with_y(0.0);
    let size = max + BORDER - low;
    let cell = (size.x.max(size.z) / MAX_SIDE).ceil().max(CELL);
    let [columns, rows] = [size.x, size.z].map(|length| (length / cell) as usize + 2);
    let mut terrain = def!(TerrainDef {
        corner_m: low.into(),
        cell_m: cell as f32,
        columns: columns as u32,
        heights: vec![UNSET; columns * rows],
        surfaces: vec![surfaces::GRASS; columns * rows],
    });
    cut(std::slice::from_mut(&mut terrain), road);
    fill(&mut terrain.heights, columns);
    terrain
}

/// Lowers the ground wherever it would come through the road. Where the road crosses itself, the upper is a bridge.
pub(crate) fn cut(terrains: &mut [TerrainDef], road: &[Quad]) {
    let budget = MAX_POINTS / terrains.len() as f64;
    for terrain in terrains {
        let spacing = f64::from(terrain.cell_m) / 4.0;
        // A cell's corners go to the plane of the road there, and then lower by as much as the road sags.
        visit(road, spacing, budget, |point, slope| {
            for (sample, offset, _) in cell_at(terrain, point).into_iter().flatten() {
                let most = steps(point.y + slope.dot(offset) - CLEARANCE - terrain.corner_m[1]);
                terrain.heights[sample] = terrain.heights[sample].min(most);
            }
        });
        visit(road, spacing, budget, |point, _| {
            let Some(cell) = cell_at(terrain, point) else { return };
            let ground: f64 =
                cell.iter().map(|&(sample, _, share)| share * f64::from(terrain.heights[sample])).sum();
            let excess =
                (ground - f64::from(steps(point.y - CLEARANCE - terrain.corner_m[1]))).floor().max(0.0);
            cell.iter().for_each(|&(sample, ..)| {
                terrain.heights[sample] = (terrain.heights[sample] - excess as i32).max(steps(f64::MIN));
            });
        });
    }
}

fn steps(metres: f64) -> i32 {
    (metres.clamp(-16_000.0, 16_000.0) / TerrainDef::HEIGHT_STEP).floor() as i32
}

/// Gives `each` points all over the road, with the road's rise for each metre along X and Z there.
fn visit(road: &[Quad], spacing: f64, budget: f64, mut each: impl FnMut(DVec3, DVec3)) {
    let size = |&[a, b, c, d]: &Quad| [a.distance(c).max(b.distance(d)), a.distance(b).max(c.distance(d))];
    let (area, outline) = road
        .iter()
        .map(size)
        .fold((0.0, 0.0), |sum, [along, across]| (sum.0 + along * across, sum.1 + along + across));
    let spacing = spacing.max((area / budget).sqrt()).max(outline / budget);
    for quad @ &[a, b, c, d] in road {
        let normal = (d - a).cross(c - b).normalize_or(DVec3::Y);
        // A quad folds over on the inside of a bend that is tighter than the road is wide.
        let slope = if normal.y > 0.3 { -normal.with_y(0.0) / normal.y } else { DVec3::ZERO };
        let [along, across] = size(quad).map(|length| (length / spacing).ceil().max(1.0));
        for row in 0..=along as usize {
            let [left, right] = [(a, c), (b, d)].map(|(near, far)| near.lerp(far, row as f64 / along));
            (0..=across as usize).for_each(|column| each(left.lerp(right, column as f64 / across), slope));
        }
    }
}

/// The corners of the cell under a point: each one's sample, its place from the point, and its share in the height
/// there. A cell is cut along the same diagonal as in the simulation.
fn cell_at(terrain: &TerrainDef, point: DVec3) -> Option<[(usize, DVec3, f64); 4]> {
    let (cell, columns) = (f64::from(terrain.cell_m), terrain.columns as usize);
    let (rows, local) = (terrain.heights.len() / columns, (point - DVec3::from(terrain.corner_m)) / cell);
    if !(0.0..(columns - 1) as f64).contains(&local.x) || !(0.0..(rows - 1) as f64).contains(&local.z) {
        return None;
    }
    let (right, down) = (local.x.fract(), local.z.fract());
    let far = (right + down - 1.0).max(0.0);
    let shares = [(1.0 - right - down).max(0.0), right - far, down - far, far];
    Some(std::array::from_fn(|corner| {
        let (east, south) = (corner % 2, corner / 2);
        let sample = (local.z as usize + south) * columns + local.x as usize + east;
        (sample, DVec3::new(east as f64 - right, 0.0, south as f64 - down) * cell, shares[corner])
    }))
}

/// Gives each unset sample the height of the nearest that is set, and then smooths those.
fn fill(heights: &mut [i32], columns: usize) {
    let count = heights.len();
    let neighbours = |at: usize| {
        let (left, right) =
            (usize::from(!at.is_multiple_of(columns)), usize::from(at % columns != columns - 1));
        [
            at - left,
            at + right,
            at.checked_sub(columns).unwrap_or(at),
            if at + columns < count { at + columns } else { at },
        ]
    };
    let (set, unset): (Vec<usize>, Vec<usize>) = (0..count).partition(|&at| heights[at] != UNSET);
    let mut waiting = VecDeque::from(set);
    while let Some(at) = waiting.pop_front() {
        for next in neighbours(at) {
            if heights[next] == UNSET {
                heights[next] = heights[at];
                waiting.push_back(next);
            }
        }
    }
    for _ in 0..SMOOTHING_PASSES {
        for &at in &unset {
            let sum: i64 = neighbours(at).into_iter().map(|next| i64::from(heights[next])).sum();
            heights[at] = ((sum + 2) >> 2) as i32;
        }
    }
}
