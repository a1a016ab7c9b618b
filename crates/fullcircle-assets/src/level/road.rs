//! Laying a road into a level: its surface, its route and its spawns.

use fullcircle_sim::level::{LevelDef, MeshDef, Route, Spawn};
use fullcircle_sim::{DVec3, def};

use crate::surfaces;

/// How far a road lies above the ground beside it, in metres.
pub(crate) const ROAD_HEIGHT: f64 = 0.02;
pub(crate) const SPAWN_SPACING: f64 = 12.0;
const MAX_SPAWNS: usize = 1024;
/// Where its banking changes, a road is twisted, and a flat triangle cannot be. So it is cut into this many strips,
/// and across for each so many radians of twist.
const STRIPS: usize = 4;
const TWIST: f64 = 0.005;
/// The most cuts that twist may add.
const MAX_CUTS: f64 = 50_000.0;

/// The corners of a piece of road: left and right at its near end, and then at its far end.
pub(crate) type Quad = [DVec3; 4];

/// One cut across a road.
pub(crate) struct Section {
    pub centre: DVec3,
    pub right_m: f64,
    pub left_m: f64,
}

/// Adds a closed road of three or more sections, draped over `ground(x, z)`.
pub(crate) fn lay(level: &mut LevelDef, sections: &[Section], ground: impl Fn(f64, f64) -> f64) {
    let count = sections.len();
    let drape = |point: DVec3| point.with_y(ground(point.x, point.z) + ROAD_HEIGHT);
    let centre = |index: usize| drape(sections[index % count].centre);
    let centres: Vec<DVec3> = (0..count).map(centre).collect();

    let mut mesh = def!(MeshDef { surface: surfaces::ASPHALT });
    for (index, section) in sections.iter().enumerate() {
        let right = heading(&centres, index, true).cross(DVec3::Y);
        let edges = [-section.left_m, section.right_m].map(|offset| drape(section.centre + right * offset));
        mesh.vertices_m.extend(edges.map(|edge| edge.as_vec3().to_array()));
        let [here, next] = [index, (index + 1) % count].map(|section| 2 * section as u32);
        mesh.triangles.extend([[here, here + 1, next], [next, here + 1, next + 1]]);
    }
    add(level, mesh, centres);
}

/// Adds a closed road whose sections are at their own heights. Each has its banking in radians, which raises its
/// right edge. Widths are measured along the slope.
pub(crate) fn lay_banked(level: &mut LevelDef, sections: &[(Section, f64)]) -> Vec<Quad> {
    let centres: Vec<DVec3> = sections.iter().map(|(section, _)| section.centre).collect();
    let edges = |index: usize| {
        let ((section, bank), right) = (&sections[index], heading(&centres, index, true).cross(DVec3::Y));
        let across = right * libm::cos(*bank) + DVec3::Y * libm::sin(*bank);
        [-section.left_m, section.right_m].map(|offset| section.centre + across * offset)
    };
    let after = |index: usize| (index + 1) % sections.len();
    let twist = |index: usize| (sections[after(index)].1 - sections[index].1).abs();
    let whole_twist: f64 = (0..sections.len()).map(twist).sum();
    let (strips, step) = (if whole_twist > 0.0 { STRIPS } else { 1 }, TWIST.max(whole_twist / MAX_CUTS));

    let mut points = Vec::new();
    for index in 0..sections.len() {
        let (near, far, cuts) = (edges(index), edges(after(index)), (twist(index) / step).ceil().max(1.0));
        for cut in 0..cuts as usize {
            let [left, right] = [0, 1].map(|side| near[side].lerp(far[side], cut as f64 / cuts));
            points.extend((0..=strips).map(|strip| left.lerp(right, strip as f64 / strips as f64)));
        }
    }
    let lefts = (0..points.len()).filter(|point| point % (strips + 1) != strips);
    let next = |point: usize| (point + strips + 1) % points.len();
    let quads: Vec<[usize; 4]> = lefts.map(|left| [left, left + 1, next(left), next(left) + 1]).collect();
    let triangles = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [c, b, d]]);
    let mesh = def!(MeshDef {
        surface: surfaces::ASPHALT,
        vertices_m: points.iter().map(|point| point.as_vec3().into()).collect(),
        triangles: triangles.map(|corners| corners.map(|corner| corner as u32)).collect(),
    });
    add(level, mesh, centres);
    quads.into_iter().map(|corners| corners.map(|corner| points[corner])).collect()
}

fn add(level: &mut LevelDef, mesh: MeshDef, centres: Vec<DVec3>) {
    level.meshes.push(mesh);
    level.spawns.extend(spawns_along(&centres, true));
    level.routes.push(def!(Route { points_m: centres.into_iter().map(Into::into).collect(), closed: true }));
}

/// Level, and halfway between the legs that meet at a point.
fn heading(points: &[DVec3], index: usize, closed: bool) -> DVec3 {
    let count = points.len();
    let leg = |from: usize| {
        let is_there = closed || from % count != count - 1;
        let along = points[(from + 1) % count] - points[from % count];
        if is_there { along.with_y(0.0).normalize_or_zero() } else { DVec3::ZERO }
    };
    (leg(index + count - 1) + leg(index)).normalize_or(leg(index))
}

/// Spawns at some of a line's points, facing along it.
pub(crate) fn spawns_along(points: &[DVec3], closed: bool) -> Vec<Spawn> {
    let mut spaced: Vec<usize> = Vec::new();
    for index in 0..points.len() {
        let is_clear = |other: &usize| points[*other].distance(points[index]) >= SPAWN_SPACING;
        if spaced.first().is_none_or(is_clear) && spaced.last().is_none_or(is_clear) {
            spaced.push(index);
        }
    }
    // Each spawn halves one of the gaps so far, so any number of vehicles starts spread round the lap.
    let mut order: Vec<usize> = (0..spaced.len()).collect();
    order.sort_by_key(|place| place.reverse_bits());
    let spawns = order.into_iter().take(MAX_SPAWNS).map(|place| spaced[place]);
    spawns.map(|index| Spawn::facing(points[index], heading(points, index, closed))).collect()
}
