//! A front corner of a Ford Escort over a hump, a bump and a kerb. Its figures are those of commonroad-vehicle-models.

use fullcircle_sim::level::MeshDef;
use fullcircle_sim::{DVec3, Quat, Shape};

use super::*;

const CARRIED_KG: f64 = 345.095 + 32.8363;
const TYRE_N_M: f64 = 189_786.0;
const RADIUS: f64 = 0.344;
const NAMES: [&str; 6] = ["body", "acceleration", "bump", "droop", "load", "airborne"];

/// Two such corners on one axle, with tyres that hardly grip.
const RIG: &str = "
model = 'trailer'
[body]
mass_kg = 755.8626
centre_of_mass_height_m = 0.344
inertia_kg_m2 = { roll = 1500, pitch = 1500, yaw = 1500 }
drag_area_m2 = 0
friction = 0.5
restitution = 0
drawbar_m = [0, 0.5, -2]
shapes = [{ shape.box.size_m = [3, 1, 3], at_m = [0, 1, 0] }]
[[axles]]
ahead_m = 0
track_m = 1.4
brake_nm = 0
suspension = { spring_n_m = 21898.3, damper_n_s_m = 1459.39, unsprung_kg = 32.8363, bump_m = 0.2, droop_m = 0.2 }
[axles.tyre]
spring_n_m = 189786
damper_n_s_m = 0
radius_m = 0.344
inertia_kg_m2 = 0.1
grip = [0.1, 0.1]
stiffness = [1, 1]
sliding_grip = 1
rolling_resistance = 0
";

/// How far a road lifts a rigid wheel that has gone so far, and the slope of that.
fn lift(road: &str, along: f64) -> (f64, f64) {
    let (height, length) = match road {
        "hump" => (0.075, 3.7),
        "bump" => (0.03, 0.8),
        _ => {
            return (
                ((RADIUS * RADIUS - along.min(0.0).powi(2)).max(0.0).sqrt() + 0.05 - RADIUS).max(0.0),
                0.0,
            );
        }
    };
    let pace = std::f64::consts::TAU / length;
    let (sine, cosine) = (pace * along.clamp(0.0, length)).sin_cos();
    (height * (1.0 - cosine) / 2.0, height * pace * sine / 2.0)
}

fn level(road: &str) -> LevelDef {
    let slab = |top: f64, from: f64| {
        piece(Shape::Box { size_m: [10.0, 1.0, 100.0] }, [0.0, top - 0.5, -from - 50.0])
    };
    if road == "kerb" {
        return def!(LevelDef { pieces: vec![slab(0.0, -50.0), slab(0.05, 0.0)], ..bare_level() });
    }
    // The reference follows these with a point, so the ground is cut to make the hub follow them.
    let length = if road == "hump" { 3.7 } else { 0.8 };
    let places =
        [-50.0].into_iter().chain((0..=40).map(|step| length * f64::from(step) / 40.0)).chain([100.0]);
    let across = |along: f64| {
        let (height, slope) = lift(road, along);
        let (sine, cosine) = slope.atan().sin_cos();
        [-5.0, 5.0].map(|x| [x, (height + RADIUS * (1.0 - cosine)) as f32, -(along + RADIUS * sine) as f32])
    };
    let triangles =
        (0..42).flat_map(|row| [[0, 1, 2], [1, 3, 2]].map(|corners| corners.map(|at| 2 * row + at)));
    let mesh = def!(MeshDef {
        vertices_m: places.flat_map(across).collect(),
        triangles: triangles.collect(),
        surface: surfaces::ASPHALT,
    });
    def!(LevelDef { meshes: vec![mesh], ..bare_level() })
}

/// The figures of `NAMES`. A state is seen only between ticks, so the road is met at several moments within one.
fn measure(road: &str, speed: f64, tick_rate: u32, moments_a_second: u32) -> [f64; 6] {
    let (seconds, phases) = (1.0 / f64::from(tick_rate), moments_a_second / tick_rate);
    let mut figures = [0.0_f64; 6];
    for phase in 0..phases {
        let mut track = on_level(level(road), parse(RIG).unwrap(), tick_rate);
        let start = 0.5 + speed * seconds * (1.0 + (f64::from(phase) + 0.37) / f64::from(phases));
        track.place(Body::at(DVec3::new(0.0, RADIUS, start), Quat::IDENTITY));
        for _ in 0..track.world.setting().ticks_in(0.8 + 4.2 / speed) {
            let Body { position, velocity, .. } = track.body();
            let velocity = Vec3::new(0.0, velocity.y, -speed as f32);
            track.place(Body { velocity, ..Body::at(position, Quat::IDENTITY) });
            track.step(COASTING);
            let (body, travel) = (track.body(), track.read("wheel_travel")[0]);
            let height = body.position.y - RADIUS;
            let load = 1.0 + TYRE_N_M * (lift(road, -body.position.z).0 - height - travel) / (CARRIED_KG * G);
            let acceleration = f64::from(body.velocity.y - velocity.y).abs() / seconds;
            for (most, now) in figures.iter_mut().zip([height, acceleration, travel, -travel, load]) {
                *most = most.max(now);
            }
            figures[5] += f64::from(load <= 0.0) * seconds / f64::from(phases);
        }
    }
    figures
}

/// Prints each figure's error, and returns those that are over 10%.
fn misses(road: &str, speed: f64, tick_rate: u32, expected: &[f64]) -> Vec<String> {
    // A flight lasts about 14 ms, so it is timed more finely.
    let moments = if expected[5] > 0.0 { 7680 } else { 960 };
    let errors =
        measure(road, speed, tick_rate, moments).into_iter().zip(expected).map(|(got, &right)| match right {
            0.0 => got.ceil(),
            _ => got / right - 1.0,
        });
    // The mean over a longer tick is no measure of a peak.
    let errors =
        NAMES.into_iter().zip(errors).filter(|&(name, _)| name != "acceleration" || tick_rate == 120);
    let words = |(name, error): (&str, f64)| format!("{name} {:+.1}%", 100.0 * error);
    let case = format!("{road} at {speed} m/s and {tick_rate} Hz");
    println!("{case}: {}", errors.clone().map(words).collect::<Vec<_>>().join(", "));
    errors.filter(|(_, error)| error.abs() > 0.1).map(|error| format!("{case}: {}", words(error))).collect()
}

#[test]
fn it_rides_a_bump_and_a_kerb_as_the_equations_say() {
    let bump = misses("bump", 5.0, 30, &[0.015, 3.65, 0.0268, 0.0163, 1.41, 0.0]);
    let kerb = misses("kerb", 10.0, 60, &[0.0777, 11.35, 0.0574, 0.0247, 2.96, 0.0]);
    assert_eq!([bump, kerb].concat(), [""; 0]);
}

#[test]
#[ignore = "needs FULLCIRCLE_TEST_DATA"]
fn it_matches_the_whole_summary() {
    let data = std::env::var("FULLCIRCLE_TEST_DATA").expect("set FULLCIRCLE_TEST_DATA");
    let table = std::fs::read_to_string(format!("{data}/suspension/quarter-car-summary.csv")).unwrap();
    let mut all = Vec::new();
    assert!(table.lines().count() > 1);
    for (tick_rate, row) in
        [120, 60, 30].into_iter().flat_map(|rate| table.lines().skip(1).map(move |row| (rate, row)))
    {
        let (road, numbers) = row.split_once(',').unwrap();
        let numbers: Vec<f64> = numbers.split(',').map(|number| number.parse().unwrap()).collect();
        all.extend(misses(road, numbers[0], tick_rate, &numbers[1..]));
    }
    assert_eq!(all, [""; 0]);
}
