//! The level that needs no file: a circuit through hills, round an infield to play in, with lowlands to the south.

mod lowlands;
mod props;

pub use props::props;
use std::f64::consts::TAU;

use fullcircle_sim::level::{LevelDef, MeshDef, PieceDef, SurfaceId, TerrainDef};
use fullcircle_sim::{DVec3, Shape, def};
use libm::{atan2, cos, hypot, sin};

use crate::level::road::{self, Section};
use crate::surfaces;

const HALF_SIZE: f64 = 448.0;
/// How much further the ground runs towards +Z.
const LOWLANDS: f64 = 512.0;
const CELL: f64 = 2.0;
const ROAD_HALF_WIDTH: f64 = 7.0;
const ROAD_SECTIONS: usize = 400;
/// The flat, paved middle of the infield.
const PADDOCK_RADIUS: f64 = 70.0;
/// The centre and radius of the rough ground.
const ROUGH: (f64, f64, f64) = (-125.0, 0.0, 45.0);

/// A 1.8 km circuit through hills, with ramps, rough ground and obstacles in its infield. To the south
/// lie a lake, a slipway, a ford, a helipad and a runway.
pub fn builtin_level() -> LevelDef {
    let samples = [0.0, LOWLANDS].map(|more| ((2.0 * HALF_SIZE + more) / CELL) as u32 + 1);
    let mut level = def!(LevelDef {
        name: "proving ground".into(),
        surfaces: surfaces::all(),
        terrains: vec![TerrainDef::sample([-HALF_SIZE, 0.0, -HALF_SIZE], CELL as f32, samples, ground)],
        meshes: [(-30.0, 0.8), (-15.0, 1.5), (30.0, 2.5)]
            .map(|(x, height)| ramp(DVec3::new(x, 0.0, -25.0), height))
            .into(),
        pieces: obstacles(),
    });
    let section = |index: usize| {
        let angle = TAU * index as f64 / ROAD_SECTIONS as f64;
        Section {
            centre: around(angle, road_radius(angle)),
            right_m: ROAD_HALF_WIDTH,
            left_m: ROAD_HALF_WIDTH,
        }
    };
    road::lay(&mut level, &(0..ROAD_SECTIONS).map(section).collect::<Vec<_>>(), swell);
    lowlands::add_features(&mut level);
    level
}

fn around(angle: f64, radius: f64) -> DVec3 {
    DVec3::new(radius * cos(angle), 0.0, radius * sin(angle))
}

fn road_radius(angle: f64) -> f64 {
    270.0 + 55.0 * cos(2.0 * angle) + 28.0 * sin(3.0 * angle) + 14.0 * cos(5.0 * angle)
}

pub(crate) fn smooth_step(value: f64, from: f64, to: f64) -> f64 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The long rise and fall that the road follows.
fn swell(x: f64, z: f64) -> f64 {
    (5.0 * sin(x / 110.0) + 4.0 * cos(z / 85.0 + 1.0)) * smooth_step(hypot(x, z), PADDOCK_RADIUS, 170.0)
}

fn ground(x: f64, z: f64) -> (f64, SurfaceId) {
    let radius = hypot(x, z);
    let beyond_road = radius - road_radius(atan2(z, x));
    let pass = f64::from(z > 0.0) * (1.0 - smooth_step((x - lowlands::TRACK_X).abs(), 6.0, 50.0));
    let hills = (10.0 + 6.0 * sin(x / 31.0) * cos(z / 37.0) + 5.0 * sin((x + z) / 53.0))
        * smooth_step(beyond_road, 30.0, 110.0)
        * (1.0 - pass);
    // A bank round the edge turns back whoever drives out that far.
    // It is low in the south, so that a plane can clear it.
    let (south, (low, cover)) = (lowlands::share(z), lowlands::ground(x, z));
    let rim = (25.0 - 19.0 * south)
        * smooth_step(x.abs().max(-z).max(z - LOWLANDS), HALF_SIZE - 45.0, HALF_SIZE + 15.0);
    let roughness = 1.0 - smooth_step(hypot(x - ROUGH.0, z - ROUGH.1), ROUGH.2 - 10.0, ROUGH.2);
    let bumps = if roughness > 0.0 {
        0.14 * sin(0.9 * x + sin(0.4 * z)) + 0.12 * sin(0.7 * z + 0.3 * x)
    } else {
        0.0
    };
    let surface = match radius {
        ..PADDOCK_RADIUS => surfaces::ASPHALT,
        _ if roughness > 0.0 => surfaces::GRAVEL,
        _ => cover.filter(|_| z > 0.0 && beyond_road > ROAD_HALF_WIDTH).unwrap_or(surfaces::GRASS),
    };
    ((swell(x, z) + hills) * (1.0 - south) + low + rim + bumps * roughness, surface)
}

/// A wedge that rises towards -Z from its foot.
fn ramp(foot: DVec3, height: f32) -> MeshDef {
    let (side, end) = (3.0, -6.0 * height);
    let vertices_m = [
        [-side, 0.0, 0.0],
        [side, 0.0, 0.0],
        [side, height, end],
        [-side, height, end],
        [side, 0.0, end],
        [-side, 0.0, end],
    ];
    def!(MeshDef {
        at_m: foot.into(),
        vertices_m: vertices_m.into(),
        triangles: vec![[0, 1, 2], [0, 2, 3], [1, 4, 2], [0, 3, 5], [2, 4, 5], [2, 5, 3]],
        surface: surfaces::HARD,
    })
}

fn obstacles() -> Vec<PieceDef> {
    let piece = |shape: Shape, place: DVec3, above: f64, rotation_deg: [f32; 3]| {
        def!(PieceDef {
            shape,
            at_m: place.with_y(ground(place.x, place.z).0 + above).into(),
            rotation_deg,
            surface: surfaces::HARD,
        })
    };
    let bollards = (0..8).map(|index| {
        let place = DVec3::new(-42.0 + 12.0 * f64::from(index), 0.0, 40.0);
        piece(Shape::Cylinder { radius_m: 0.25, length_m: 1.2 }, place, 0.6, [0.0; 3])
    });
    let wall = piece(Shape::Box { size_m: [0.6, 2.0, 24.0] }, DVec3::new(58.0, 0.0, 0.0), 1.0, [0.0; 3]);
    // The golden angle scatters things evenly with no pattern that the eye can find.
    let scattered = |index: u32| 2.399_963 * f64::from(index);
    let rocks = (1..=24).map(|index| {
        let place =
            DVec3::new(ROUGH.0, 0.0, ROUGH.1) + around(scattered(index), 8.0 * f64::from(index).sqrt());
        let (size, turn) = (0.4 + 0.15 * (index % 5) as f32, 15.0 * index as f32);
        match index % 3 {
            0 => piece(Shape::Sphere { radius_m: size }, place, 0.0, [0.0; 3]),
            1 => piece(Shape::Box { size_m: [2.0 * size, size, 1.5 * size] }, place, 0.1, [20.0, turn, 10.0]),
            _ => piece(Shape::Capsule { radius_m: 0.2, length_m: 4.0 }, place, 0.1, [90.0, turn, 0.0]),
        }
    });
    let trees = (0..160).map(|index| {
        let angle = scattered(index);
        let place = around(angle, road_radius(angle) + 35.0 + f64::from(index * 7 % 40));
        piece(Shape::Cylinder { radius_m: 0.3, length_m: 9.0 }, place, 4.0, [0.0; 3])
    });
    let trees = trees.filter(|tree| tree.at_m[2] < 0.0 || (tree.at_m[0] - lowlands::TRACK_X).abs() > 8.0);
    bollards.chain([wall]).chain(rocks).chain(trees).collect()
}
