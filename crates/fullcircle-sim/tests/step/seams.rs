//! Whatever is flush acts as one sheet, and whatever stands proud does not.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use fullcircle_sim::level::{LevelDef, MeshDef};
use fullcircle_sim::{Body, DVec3, Definition, Locks, ModelDef, PropDef, Quat, Shape, Vec3, def};

use crate::fleet::*;
use crate::paving::*;
use crate::track::*;
use crate::walker::{RATES, with_blocks};

/// Launches something from its standing height, and returns the velocity that it has after so long.
fn skim(fleet: &mut Fleet, name: &str, (place, heading): (DVec3, f32), velocity: Vec3, seconds: f64) -> Body {
    fleet.0.reset(0);
    let (id, rotation) = (fleet.stand(name, place.with_y(0.0).into()), Quat::from_rotation_y(heading));
    let position = fleet.body(id).position + DVec3::Y * place.y;
    fleet.0.set_body(id, Body { velocity: rotation * velocity, ..Body::at(position, rotation) }).unwrap();
    fleet.drive(seconds, id, COASTING);
    fleet.body(id)
}

/// Each paving at each tick rate, after one sheet at that rate.
fn beside_one_sheet(mut compare: impl FnMut(&mut Fleet, &mut Fleet, &mut Rng) -> Result<(), String>) {
    let mut faults = Vec::new();
    for (rate, tile_m) in RATES.into_iter().zip([2.0, 0.7, 1.3]) {
        let on = |paving| Fleet::at_rate(paved(&[Face { tile_m, ..Face::floor(paving) }], 1), [], rate);
        let mut sheet = on(Paving::Sheet);
        for paving in PAVINGS {
            let mut joined = on(paving);
            for round in 0..12 {
                let mut random = Rng::with_seed(round + 100 * paving as u64 + 10_000 * u64::from(rate));
                let fault = compare(&mut sheet, &mut joined, &mut random).err();
                faults.extend(fault.map(|fault| format!("{paving:?} at {rate} Hz, round {round}: {fault}")));
            }
        }
    }
    assert!(faults.is_empty(), "{} faults\n{}", faults.len(), faults[..faults.len().min(30)].join("\n"));
}

/// Some metres before the middle, and heading for it. Half run along the seams.
fn any_start(random: &mut Rng, height: f64) -> (DVec3, f32) {
    let heading = if random.bool() { 0.0 } else { 6.3 * random.f32() };
    let place = Quat::from_rotation_y(heading) * Vec3::new(random.f32(), 0.0, 2.0 + 3.0 * random.f32());
    (place.as_dvec3().with_y(height), heading)
}

#[test]
fn a_car_that_lands_on_joints_keeps_the_speed_that_it_would_on_one_sheet() {
    beside_one_sheet(|sheet, joined, random| {
        let name = ["hatchback", "saloon", "apc", "truck"][random.usize(..4)];
        let (start, velocity) = (any_start(random, 0.3), Vec3::new(0.0, -4.0 - 6.0 * random.f32(), -25.0));
        let [right, found] = [sheet, joined].map(|fleet| skim(fleet, name, start, velocity, 0.6).velocity);
        // The moment in the tick at which it lands makes a little difference, even on one sheet.
        let is_alike = (found.length() - right.length()).abs() < 1.0 && right.length() > 15.0;
        is_alike.then_some(()).ok_or(format!("{name} goes at {found}, not {right}"))
    });
}

#[test]
fn props_slide_and_roll_over_joints_as_on_one_sheet() {
    beside_one_sheet(|sheet, joined, random| {
        let name = ["crate", "bench", "rock", "ball"][random.usize(..4)];
        let (start, velocity) = (any_start(random, 0.0), Vec3::NEG_Z * (4.0 + 16.0 * random.f32()));
        let [right, found] = [sheet, joined].map(|fleet| skim(fleet, name, start, velocity, 0.6));
        let is_alike =
            found.position.distance(right.position) < 0.05 && right.position.distance(start.0) > 1.0;
        is_alike.then_some(()).ok_or(format!("{name} is at {}, not {}", found.position, right.position))
    });
}

#[test]
fn wheels_that_run_along_a_joint_stay_on_it() {
    for paving in PAVINGS {
        let mut fleet = Fleet::on(paved(&[Face::floor(paving)], 3), []);
        let id = fleet.stand("hatchback", [0.0; 3]);
        let (ModelDef::Car(car), height) = (&fleet.kind(id).definition().model, fleet.body(id).position.y)
        else {
            panic!()
        };
        // The rows' joints run along X.
        let start = Body::at(
            DVec3::new(10.0, height, (car.axles[0].track_m / 2.0).into()),
            Quat::from_rotation_y(FRAC_PI_2),
        );
        fleet.0.set_body(id, Body { velocity: Vec3::NEG_X * 3.0, ..start }).unwrap();
        fleet.watch(3.0, id, COASTING, |fleet| {
            assert!(fleet.body(id).angular_velocity.x.abs() < 0.01, "{paving:?}")
        });
    }
}

#[test]
fn a_crate_glances_along_a_wall_of_many_parts() {
    let run = |paving| {
        let mut fleet = Fleet::on(paved(&[Face::floor(Paving::Sheet), Face::wall(paving)], 2), []);
        let start = (DVec3::new(8.0, 0.0, 0.5), FRAC_PI_2);
        skim(&mut fleet, "crate", start, Vec3::new(1.5, 0.0, -20.0), 0.7).position
    };
    let right = run(Paving::Sheet);
    assert!(right.x < -3.0 && right.z > 0.39, "{right}");
    PAVINGS.into_iter().for_each(|paving| assert!(run(paving).distance(right) < 0.1, "{paving:?}"));
}

fn stops_a_crate(level: LevelDef) -> bool {
    let mut fleet = Fleet::on(level, []);
    let id = fleet.stand("crate", [0.0, 0.0, 1.0]);
    fleet.throw(id, 0.4, Vec3::NEG_Z * 6.0);
    let mut was_struck = false;
    fleet.watch(1.0, id, (), |fleet| was_struck |= fleet.0.impacts().iter().any(|hit| hit.normal.z > 0.7));
    was_struck
}

#[test]
fn a_solid_that_is_flush_with_the_ground_does_not_catch_and_a_step_does() {
    for (height, catches) in [(0.0, false), (0.002, false), (0.02, true), (0.3, true)] {
        let level = with_blocks([[[-3.0, -1.0, -6.0], [3.0, height, 0.0]]]);
        assert_eq!(stops_a_crate(level), catches, "{height} m");
    }
}

#[test]
fn a_road_of_separate_slabs_that_bends_gently_does_not_catch() {
    let height = |slab: i32| 0.15 * (slab as f32 * 0.6).sin();
    let slabs = || {
        (-3..12).map(|slab| {
            let end = |at: i32| [-3.0 - slab as f32 % 2.0, 3.0].map(|x| [x, height(at), -1.5 * at as f32]);
            [end(slab), end(slab + 1)].concat()
        })
    };
    let sheet = |vertices_m| def!(MeshDef { vertices_m, triangles: vec![[0, 1, 2], [1, 2, 3]] });
    let solid = |top: Vec<[f32; 3]>| {
        let points_m = top.iter().flat_map(|&[x, y, z]| [[x, y, z], [x, -1.0, z]]).collect();
        piece(Shape::Hull { points_m }, [0.0; 3])
    };
    let meshes = def!(LevelDef { meshes: slabs().map(sheet).collect(), ..bare_level() });
    for level in [meshes, def!(LevelDef { pieces: slabs().map(solid).collect(), ..bare_level() })] {
        for (name, rate) in
            ["crate", "rock", "ball"].into_iter().flat_map(|name| RATES.map(|rate| (name, rate)))
        {
            let mut fleet = Fleet::at_rate(level.clone(), [], rate);
            let id = fleet.stand(name, [0.0, 0.0, 0.3]);
            fleet
                .0
                .set_body(id, Body { velocity: fleet.body(id).forward() * 12.0, ..fleet.body(id) })
                .unwrap();
            fleet.watch(1.0, id, (), |fleet| {
                assert!(fleet.0.impacts().iter().all(|impact| impact.normal.y > 0.95), "{name} at {rate} Hz");
            });
            assert!(fleet.body(id).position.z < -7.0, "{name} at {rate} Hz: {:?}", fleet.body(id));
        }
    }
}

#[test]
fn a_wide_thin_hull_keeps_its_thickness() {
    let corner =
        |bits: u8| [(1, 300.0), (2, 0.02), (4, 200.0)].map(|(bit, size)| f32::from(bits & bit > 0) * size);
    let slab = piece(Shape::Hull { points_m: (0..8).map(corner).collect() }, [-100.0, 1.0, -100.0]);
    let ground = Fleet::on(with_piece(slab), []).0.level().ground_below(DVec3::Y * 2.0, 5.0).unwrap();
    assert_near(ground.position.y, 1.02, 1e-4);
}

#[test]
fn a_hull_that_is_gently_crowned_bears_things_alike_on_both_sides() {
    let side = |x: f32| [[x, 0.0, -30.0], [x, 0.0, 30.0], [x, 2.0, -30.0], [x, 2.0, 30.0], [x, 2.3, 0.0]];
    let road = piece(Shape::Hull { points_m: [side(-5.0), side(5.0)].concat() }, [0.0; 3]);
    let mut fleet = Fleet::on(with_piece(road), []);
    let things = [("hatchback", -2.0), ("crate", 2.0)]
        .map(|(name, x)| [-20.0, 20.0].map(|z| fleet.stand(name, [x, 2.1, z])));
    fleet.wait(3.0);
    for id in things.into_iter().flatten() {
        assert_near(fleet.body(id).position.y - f64::from(fleet.kind(id).standing_height()), 2.1, 0.01);
    }
    assert!(fleet.is_all_asleep());
}

#[test]
fn a_crate_slides_up_a_ramp_whose_foot_is_flush() {
    let (rise, run) = (0.2_f32, 4.0_f32);
    let side = |x: f32| [[x, -1.0, 0.0], [x, 0.0, 0.0], [x, -1.0, -run], [x, rise, -run]];
    let ramp = piece(Shape::Hull { points_m: [side(-3.0), side(3.0)].concat() }, [0.0; 3]);
    assert!(!stops_a_crate(with_piece(ramp)));
}

#[test]
fn a_nose_that_scrapes_up_to_a_crest_does_not_catch_on_it() {
    let mut random = Rng::with_seed(1);
    let locks = Locks { along: [false; 3], about: [true; 3] };
    let sledge =
        def!(PropDef { friction: 0.1, locks, ..PropDef::new(Shape::Box { size_m: [1.0; 3] }, 50.0) });
    for rate in RATES.into_iter().cycle().take(90) {
        let (slope, bend) = (0.7 * random.f32(), 0.18 + 0.6 * random.f32());
        let [up, beyond] = [slope, slope - bend].map(|angle| Quat::from_rotation_x(angle) * Vec3::NEG_Z);
        let rows = [up * -8.0, Vec3::ZERO, beyond * 8.0];
        let vertices_m =
            rows.iter().flat_map(|&row| [-5.0, 5.0].map(|x| (row + Vec3::X * x).into())).collect();
        let triangles = vec![[0, 1, 2], [1, 3, 2], [2, 3, 4], [3, 5, 4]];
        let mesh = def!(MeshDef { at_m: [0.0, 50.0, 0.0], vertices_m, triangles });
        let mut fleet = Fleet::at_rate(
            def!(LevelDef { meshes: vec![mesh], ..bare_level() }),
            [Definition::prop("sledge", sledge.clone())],
            rate,
        );
        // It is pitched less than the slope, so that only the lower edge of its nose touches.
        let (id, rotation) =
            (fleet.stand("sledge", [0.0; 3]), Quat::from_rotation_x(slope - 1.5 * bend * random.f32()));
        let start = up * -(0.3 + 0.5 * random.f32()) + rotation * Vec3::new(0.0, 0.5, 0.5);
        let (position, velocity) = (DVec3::Y * 50.0 + start.as_dvec3(), up * (5.0 + 10.0 * random.f32()));
        fleet.0.set_body(id, Body { velocity, ..Body::at(position, rotation) }).unwrap();
        for _ in 0..rate / 6 {
            let before = fleet.body(id).velocity;
            fleet.0.step(&[]);
            let after = fleet.body(id).velocity;
            assert!(
                before.distance(after) < 1.0,
                "from {before} to {after} at {rate} Hz, over {slope} and {bend}"
            );
        }
    }
}
