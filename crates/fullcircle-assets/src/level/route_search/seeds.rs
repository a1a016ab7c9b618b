//! Where to look for a lap, best first.

use std::collections::BTreeSet;

use fullcircle_sim::level::LevelDef;
use glamx::DVec3;

use crate::level::ground::{Ground, GroundHit, vertex};

/// Seeds along each side of a grid.
const GRID: i32 = 21;
const TRIANGLE_SAMPLES: usize = 600;

pub struct Seeds {
    pub places: Vec<GroundHit>,
    /// How many of the first are at the level's own spawn.
    pub at_spawn: usize,
    /// The box around most of the triangles. An endless ground plane has few, so it falls outside.
    pub core: Option<[DVec3; 2]>,
    /// The height of such a plane, if the meshes have one.
    pub plane: Option<f64>,
}

impl Seeds {
    pub fn new(level: &LevelDef, ground: &Ground) -> Self {
        let centroids = centroids(level);
        let [low, middle, high] = [0.02, 0.5, 0.98].map(|share| percentile(&centroids, share));
        let mut places = Vec::new();
        let mut at_spawn = 0;
        if let Some(spawn) = level.spawns.first().map(|spawn| DVec3::from(spawn.at_m)) {
            let beside = grid(spawn, DVec3::splat(8.0), 5);
            let under = |at: DVec3| ground.between(at, at.y - 50.0, at.y + 2.0).or_else(|| ground.top(at));
            places.extend(beside.into_iter().filter_map(under));
            at_spawn = places.len();
            for reach in [100.0, 500.0, 2500.0] {
                places.extend(
                    grid(spawn, DVec3::splat(reach), GRID).into_iter().filter_map(|at| ground.top(at)),
                );
            }
        }
        if let Some(((low, middle), high)) = low.zip(middle).zip(high) {
            let over = grid(middle, (high - middle).max(middle - low), GRID);
            let mut tops: Vec<GroundHit> = over.into_iter().filter_map(|at| ground.top(at)).collect();
            tops.sort_by_key(|top| !top.is_road);
            places.extend(tops);
            // These find narrow roads, and floors that have a roof.
            places.extend(centroids.iter().filter_map(|&at| ground.between(at, at.y - 0.5, at.y + 0.5)));
            let around = grid(middle, high - low + 60.0, 5);
            places.extend(around.into_iter().filter_map(|at| ground.top(at)));
        }
        for terrain in &level.terrains {
            let columns = terrain.columns as usize;
            let cells = DVec3::new((columns - 1) as f64, 0.0, (terrain.heights.len() / columns - 1) as f64);
            let half = cells * f64::from(terrain.cell_m) / 2.0;
            let over = grid(DVec3::from(terrain.corner_m) + half, half * 0.9, GRID);
            let mut tops: Vec<GroundHit> = over.into_iter().filter_map(|at| ground.top(at)).collect();
            // Level ground first, and otherwise still from the middle outwards.
            tops.sort_by_key(|top| top.normal.y < 0.995);
            places.extend(tops);
        }
        // On a small, dense mesh, hundreds of seeds would otherwise probe the same few metres.
        let (mut seen, mut index) = (BTreeSet::new(), 0);
        places.retain(|place| {
            index += 1;
            seen.insert((place.at / 3.0).round().as_ivec3().to_array()) || index <= at_spawn
        });
        let core = low.zip(high).map(<[DVec3; 2]>::from);
        let plane = core.and_then(|core| plane(level, core));
        Self { places, at_spawn, core: core.filter(|_| at_spawn == 0), plane }
    }
}

/// The height of a level triangle that is by itself larger than the core.
fn plane(level: &LevelDef, [low, high]: [DVec3; 2]) -> Option<f64> {
    let all =
        level.meshes.iter().flat_map(|mesh| mesh.triangles.iter().map(|all| all.map(|at| vertex(mesh, at))));
    let is_plane = |[a, b, c]: &[DVec3; 3]| {
        a.y == b.y && a.y == c.y && (b - a).cross(c - a).length() / 2.0 > (high.x - low.x) * (high.z - low.z)
    };
    all.filter(is_plane).map(|[corner, ..]| corner.y).reduce(f64::max)
}

/// From the middle outwards.
fn grid(middle: DVec3, reach: DVec3, side: i32) -> Vec<DVec3> {
    let half = side / 2;
    let mut steps: Vec<_> =
        (0..side * side).map(|index| (index % side - half, index / side - half)).collect();
    steps.sort_by_key(|(x, z)| x * x + z * z);
    steps
        .into_iter()
        .map(|(x, z)| middle + reach * DVec3::new(x.into(), 0.0, z.into()) / f64::from(half))
        .collect()
}

/// Of triangles taken evenly by count, whatever their size.
fn centroids(level: &LevelDef) -> Vec<DVec3> {
    let count: usize = level.meshes.iter().map(|mesh| mesh.triangles.len()).sum();
    let all =
        level.meshes.iter().flat_map(|mesh| mesh.triangles.iter().map(move |triangle| (mesh, triangle)));
    all.step_by(count / TRIANGLE_SAMPLES + 1)
        .map(|(mesh, triangle)| triangle.iter().map(|&corner| vertex(mesh, corner)).sum::<DVec3>() / 3.0)
        .collect()
}

fn percentile(points: &[DVec3], share: f64) -> Option<DVec3> {
    let last = points.len().checked_sub(1)?;
    Some(DVec3::from([0, 1, 2].map(|axis| {
        let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
        *values.select_nth_unstable_by((last as f64 * share).round() as usize, f64::total_cmp).1
    })))
}
