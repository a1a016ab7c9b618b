//! A level of any size, made by code, for tests and benchmarks of open worlds.

use std::f64::consts::TAU;

use fastrand::Rng;
use fullcircle::sim::level::{InstancesDef, LevelDef, Placement, Route, Spawn, TerrainDef};
use fullcircle::sim::{DVec3, PlacedShape, Shape, def};
use fullcircle_assets::surfaces;

const CELL: f64 = 2.0;
/// Nothing stands within this many metres of the road's middle.
const VERGE: f64 = 12.0;

/// A square of rolling country with 2 m cells, `size` metres across, with so many trees, rocks and houses.
/// A paved ring road runs round it at 0.35 of its size from the middle. Nothing is put near the road, so a
/// size under 100 m leaves no room for instances.
pub fn open_world(size: f64, instances: usize, seed: u64) -> LevelDef {
    let (mut random, ring) = (Rng::with_seed(seed), 0.35 * size);
    let land =
        |x: f64, z: f64| 25.0 * (x / 700.0).sin() * (z / 900.0).cos() + 3.0 * (x / 90.0 + z / 130.0).sin();
    let off_road = |x: f64, z: f64| (x.hypot(z) - ring).abs();
    let terrain = TerrainDef::sample(
        [-size / 2.0, 0.0, -size / 2.0],
        CELL as f32,
        [(size / CELL) as u32 + 1; 2],
        |x, z| {
            // Real ground is rough from sample to sample, which is what makes it hard to pack.
            let is_road = off_road(x, z) < VERGE - 2.0;
            if is_road {
                (land(x, z), surfaces::ASPHALT)
            } else {
                (land(x, z) + 0.1 * random.f64(), surfaces::GRASS)
            }
        },
    );

    let raised = |shape: Shape, up: f32| def!(PlacedShape { at_m: [0.0, up, 0.0], ..shape.into() });
    let roof = [
        [-4.0, 3.0, -5.0],
        [4.0, 3.0, -5.0],
        [-4.0, 3.0, 5.0],
        [4.0, 3.0, 5.0],
        [0.0, 5.5, -5.0],
        [0.0, 5.5, 5.0],
    ];
    let mut sets = [
        ("tree", vec![raised(Shape::Cylinder { radius_m: 0.25, length_m: 9.0 }, 4.0)]),
        ("rock", vec![raised(Shape::Sphere { radius_m: 0.7 }, 0.1)]),
        (
            "house",
            vec![
                raised(Shape::Box { size_m: [8.0, 4.0, 10.0] }, 1.0),
                Shape::Hull { points_m: roof.into() }.into(),
            ],
        ),
    ]
    .map(|(name, shapes)| {
        def!(InstancesDef { name: name.into(), shapes, surface: surfaces::HARD, placements: Vec::new() })
    });
    let places = std::iter::repeat_with(|| [(); 4].map(|()| random.f64()))
        .map(|[x, z, turn, scale]| ((x - 0.5) * size, (z - 0.5) * size, turn, scale));
    for (index, (x, z, turn, scale)) in
        places.filter(|&(x, z, ..)| off_road(x, z) > 2.0 * VERGE).take(instances).enumerate()
    {
        let set = match index % 20 {
            0 => 2,
            1..=4 => 1,
            _ => 0,
        };
        sets[set].placements.push(Placement {
            at_m: [x, land(x, z), z],
            rotation_deg: [0.0, 360.0 * turn as f32, 0.0],
            scale: 0.7 + 0.6 * scale as f32,
        });
    }

    let (count, on_ring) = ((TAU * ring / 20.0) as u32, |turns: f64| {
        let (z, x) = (TAU * turns).sin_cos();
        DVec3::new(ring * x, land(ring * x, ring * z), ring * z)
    });
    let spawn = |turns: f64| Spawn::facing(on_ring(turns), on_ring(turns + 1e-4) - on_ring(turns));
    def!(LevelDef {
        name: "open world".into(),
        surfaces: surfaces::all(),
        terrains: vec![terrain],
        instances: sets.into(),
        spawns: (0..=u8::MAX).map(|index| spawn(f64::from(index.reverse_bits()) / 256.0)).collect(),
        routes: vec![def!(Route {
            points_m: (0..count).map(|index| on_ring(f64::from(index) / f64::from(count)).into()).collect(),
            closed: true,
        })],
    })
}
