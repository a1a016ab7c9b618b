//! Telling a roof from the ground. The search starts from above, so a roof is the first thing that it finds.

use fullcircle_sim::level::LevelDef;
use glamx::DVec3;

use super::Found;
use super::region::{Region, Site};
use super::seeds::Seeds;
use crate::aabb::aabb;
use crate::level::ground::{Ground, GroundHit, vertex};

/// The least height of a storey, in metres.
const HEADROOM: f64 = 2.1;
/// How many floors down the search goes.
const STOREYS: usize = 4;
const SAMPLES: usize = 400;
/// An indoor lap has this share of its length under cover, on a floor that spans this share of the roof.
const COVERED: f64 = 0.75;
const SPANNED: f64 = 0.1;
/// A bare floor that is more than this many times the size of a slab is a sea under it.
const OVERHUNG: f64 = 1.5;
/// A floor with no more triangles than this on it is a bare plane.
const BARE: usize = 8;

/// What was found, or if that is a roof, the lap under it.
pub(super) fn descend(level: &LevelDef, site: &mut Site, seeds: &Seeds, top: Found) -> Found {
    let (mut best, mut passed) = (top, None::<Found>);
    for _ in 0..STOREYS {
        let Some(above) = passed.as_ref().unwrap_or(&best).region.as_ref() else { break };
        let floors = floors_under(site.ground, above, &seeds.places);
        let mut lower = Found::default();
        lower.search(site, &floors, f64::INFINITY, seeds.plane);
        if lower.lap.is_none() {
            break;
        }
        if best.region.as_ref().is_some_and(|roof| is_indoors(level, site.ground, roof, &lower)) {
            (best, passed) = (lower, None);
        } else {
            // Such as the underside of a thick roof.
            passed = Some(lower);
        }
    }
    best
}

/// The next ground below a region, roads first. The level's own seeds find narrow roads that samples would miss.
fn floors_under(ground: &Ground, region: &Region, seeds: &[GroundHit]) -> Vec<GroundHit> {
    let sampled = region.open().step_by(region.cells.len() / SAMPLES + 1);
    let seeded = seeds.iter().filter_map(|seed| region.over(seed.at));
    let below = |at: DVec3| ground.between(at, f64::MIN, at.y - HEADROOM);
    let mut floors: Vec<GroundHit> = sampled.chain(seeded).filter_map(below).collect();
    floors.sort_by_key(|floor| !floor.is_road);
    floors
}

fn is_indoors(level: &LevelDef, ground: &Ground, roof: &Region, lower: &Found) -> bool {
    let Some((lap, floor)) = lower.lap.as_ref().zip(lower.region.as_ref()) else { return false };
    let ceiling = |at: DVec3| ground.between(at, at.y + HEADROOM, f64::MAX);
    let covered: Vec<_> =
        lap.points_m.iter().filter_map(|&at| Some((DVec3::from(at), ceiling(at.into())?.at))).collect();
    let Some(&(foot, head)) = covered.first() else { return false };
    let [roof_box, floor_box] = [roof, floor].map(|region| aabb(region.open()));
    let area = |[low, high]: [DVec3; 2]| (high.x - low.x) * (high.z - low.z);
    let detail =
        |region: &Region| triangles(level).filter(|[a, b, c]| region.is_beside((a + b + c) / 3.0)).count();
    // A slab's sides and underside, and the walls that hold it up, are not detail that one could drive among.
    let is_lid = || {
        area(floor_box) <= OVERHUNG * area(roof_box)
            && triangles(level).filter(|[a, b, c]| roof.bears((a + b + c) / 3.0)).count() <= BARE
    };
    covered.len() as f64 >= COVERED * lap.points_m.len() as f64
        // A hill comes down to the ground around it, and a roof does not.
        && roof_box[0].y >= floor_box[0].y + HEADROOM
        // Not a cellar under a town.
        && area(floor_box) >= SPANNED * area(roof_box)
        // Not the inside of a solid slab.
        && !(faces_up(level, foot) == Some(false) && faces_up(level, head) == Some(true))
        // Not a sea, or a plane to catch what falls, under the real ground.
        && (detail(floor) >= detail(roof).min(BARE + 1) || is_lid())
}

fn triangles(level: &LevelDef) -> impl Iterator<Item = [DVec3; 3]> {
    level.meshes.iter().flat_map(|mesh| mesh.triangles.iter().map(|all| all.map(|at| vertex(mesh, at))))
}

/// Whether any triangle through a point is wound to face upwards, if there are any.
fn faces_up(level: &LevelDef, point: DVec3) -> Option<bool> {
    let through = triangles(level).filter_map(|[a, b, c]| {
        let normal = (b - a).cross(c - a).try_normalize()?;
        let is_inside = [(a, b), (b, c), (c, a)]
            .iter()
            .all(|(from, to)| (to - from).cross(point - from).y * normal.y >= 0.0);
        (is_inside && normal.y.abs() > 0.1 && normal.dot(point - a).abs() < 0.1).then_some(normal.y > 0.0)
    });
    through.max()
}
