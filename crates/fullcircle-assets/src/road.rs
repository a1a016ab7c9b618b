//! Laying a road into a level: its surface, its route and its spawns.

use fullcircle_sim::DVec3;
use fullcircle_sim::level::{LevelDef, MeshDef, Route, Spawn};

/// How far a road lies above the ground beside it, in metres.
pub(crate) const ROAD_HEIGHT: f64 = 0.02;
const SPAWN_SPACING: f64 = 12.0;
const MAX_SPAWNS: usize = 1024;

/// The surfaces that every level from this crate has.
pub mod surfaces {
    use fullcircle_sim::level::{Surface, SurfaceId};

    /// Smooth, with full grip.
    pub const ASPHALT: SurfaceId = SurfaceId(0);
    /// Slippery and a little uneven.
    pub const GRASS: SurfaceId = SurfaceId(1);
    /// Loose and rough.
    pub const GRAVEL: SurfaceId = SurfaceId(2);
    /// Stone, concrete and wood.
    pub const HARD: SurfaceId = SurfaceId(3);

    /// In the order of their ids.
    pub fn all() -> Vec<Surface> {
        let surface = |name: &str, grip, rolling_resistance, roughness_m, bump_spacing_m| Surface {
            name: name.into(),
            grip,
            rolling_resistance,
            roughness_m,
            bump_spacing_m,
        };
        vec![
            Surface::asphalt(),
            surface("grass", 0.6, 0.03, 0.008, 1.5),
            surface("gravel", 0.7, 0.02, 0.018, 0.7),
            surface("hard", 0.9, 0.0, 0.0, 1.0),
        ]
    }
}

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
    let heading = |index: usize| {
        let leg = |from: usize| (centre(from + 1) - centre(from)).with_y(0.0).normalize_or_zero();
        (leg(index + count - 1) + leg(index)).normalize_or(leg(index))
    };

    let mut mesh = MeshDef { surface: surfaces::ASPHALT, ..MeshDef::default() };
    for (index, section) in sections.iter().enumerate() {
        let right = heading(index).cross(DVec3::Y);
        let edges = [-section.left_m, section.right_m].map(|offset| drape(section.centre + right * offset));
        mesh.vertices_m.extend(edges.map(|edge| edge.as_vec3().to_array()));
        let [here, next] = [index, (index + 1) % count].map(|section| 2 * section as u32);
        mesh.triangles.extend([[here, here + 1, next], [next, here + 1, next + 1]]);
    }
    level.meshes.push(mesh);

    let mut spaced = vec![0];
    for index in 1..count {
        let is_clear = |other: usize| centre(other).distance(centre(index)) >= SPAWN_SPACING;
        if is_clear(0) && spaced.last().is_some_and(|&last| is_clear(last)) {
            spaced.push(index);
        }
    }
    // Each spawn halves one of the gaps so far, so any number of vehicles starts spread round the lap.
    let mut order: Vec<usize> = (0..spaced.len()).collect();
    order.sort_by_key(|place| place.reverse_bits());
    let spawns = order.into_iter().take(MAX_SPAWNS).map(|place| spaced[place]);
    level.spawns.extend(spawns.map(|index| Spawn::facing(centre(index), heading(index))));
    level
        .routes
        .push(Route { points_m: (0..count).map(|index| centre(index).into()).collect(), closed: true });
}
