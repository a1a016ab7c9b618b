//! The chassis against heightfields, meshes and primitives.

use std::f32::consts::PI;

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::car::CarControls;
use fullcircle_sim::level::{LevelDef, MeshDef, PieceDef};
use fullcircle_sim::{Body, DVec3, GRAVITY, Quat, Shape, Vec3, def};

use crate::track::*;

/// From the hatchback's centre of mass to its roof, and to its nose.
const TO_ROOF: f64 = 1.4 - 0.558;
const TO_NOSE: f64 = 2.1 - 0.33;

/// A square of 100 by 100 cells, whose triangles are wound both ways and share no vertices.
fn sheet(corner: impl Fn(f32, f32) -> [f32; 3]) -> MeshDef {
    let mut mesh = MeshDef::default();
    for (u, v) in (-50..50).flat_map(|u| (-50..50).map(move |v| (u as f32, v as f32))) {
        let first = mesh.vertices_m.len() as u32;
        mesh.vertices_m.extend([
            corner(u, v),
            corner(u + 1.0, v),
            corner(u, v + 1.0),
            corner(u + 1.0, v + 1.0),
        ]);
        mesh.triangles.extend([[first, first + 1, first + 2], [first + 1, first + 2, first + 3]]);
    }
    mesh
}

fn floors() -> [LevelDef; 3] {
    let slab = piece(Shape::Box { size_m: [200.0, 1.0, 200.0] }, [0.0, -0.5, 0.0]);
    [
        ground(1.0, |_, _| (0.0, ASPHALT)),
        def!(LevelDef { meshes: vec![sheet(|u, v| [u, 0.0, v])], ..bare_level() }),
        def!(LevelDef { pieces: vec![slab], ..bare_level() }),
    ]
}

fn overturned(height: f64, velocity: Vec3) -> Body {
    Body {
        velocity,
        ..Body::at(DVec3::new(0.3, height, 0.4), Quat::from_rotation_y(0.5) * Quat::from_rotation_z(PI))
    }
}

fn depth(track: &Track) -> f32 {
    let (kind, body) = (&track.world.setting().kinds()[0], track.body());
    track.world.level().deepest_overlap(kind, body.position, body.rotation).map_or(0.0, Vec3::length)
}

#[test]
fn an_overlap_is_measured_truly_on_every_kind_of_floor() {
    for floor in floors() {
        let mut track = Track::new(floor, hatchback());
        for sunk in [-0.1, 0.01, 0.2] {
            track.place(overturned(TO_ROOF - sunk, Vec3::ZERO));
            assert_near(depth(&track), if sunk > 0.0 { sunk } else { 0.0 }, 0.001);
        }
    }
}

#[test]
fn a_car_dropped_at_any_speed_ends_asleep_on_its_roof() {
    for (floor, speed) in floors().into_iter().flat_map(|floor| [(floor.clone(), 0.0), (floor, 40.0)]) {
        let mut track = Track::new(floor, hatchback());
        track.place(overturned(3.0, Vec3::NEG_Y * speed));
        track.drive_until(RELEASED, |track| {
            assert!(depth(track) < 0.03 && track.body().position.y > 0.4, "{} deep", depth(track));
            track.is_asleep()
        });
        if speed == 0.0 {
            assert_near(track.body().position.y, TO_ROOF, 0.002);
        }
    }
}

#[test]
fn a_roof_slides_across_seams_as_far_as_friction_says() {
    for floor in floors() {
        let mut track = Track::new(floor, tuned("hatchback", |car| car.body.drag_area_m2 = 0.0));
        track.place(overturned(TO_ROOF, Vec3::new(9.0, 0.0, -12.0)));
        let start = track.body().position;
        track.drive_until(RELEASED, |track| {
            assert!(
                track.body().velocity.y.abs() < 0.05 && track.world.impacts().is_empty(),
                "it caught on a seam"
            );
            track.body().velocity.length() < 0.01
        });
        let expected = 15.0 * 15.0 / (2.0 * 0.45 * f64::from(GRAVITY));
        assert_near(track.body().position.distance(start) / expected, 1.0, 0.02);
    }
}

#[test]
fn wheels_cross_seams_without_a_bump() {
    for floor in floors() {
        let mut track = Track::new(floor, hatchback()).at_speed(8.0);
        track.drive(2.5, RELEASED);
        for _ in 0..120 {
            track.step(RELEASED);
            assert_near(track.body().velocity.y, 0.0, 0.005);
        }
    }
}

#[test]
fn nothing_thin_lets_a_fast_car_through() {
    let post = |shape| with_piece(piece(shape, [0.0, 0.6, -20.05]));
    let corners = [[-3.0, -1.0, 0.05], [3.0, -1.0, 0.05], [0.0, 5.0, 0.05], [0.0, 0.0, -0.05]];
    let obstacles = [
        def!(LevelDef { meshes: vec![sheet(|u, v| [u, v, -20.0])], ..flat(ASPHALT) }),
        post(Shape::Box { size_m: [10.0, 10.0, 0.1] }),
        post(Shape::Cylinder { radius_m: 0.05, length_m: 10.0 }),
        post(Shape::Capsule { radius_m: 0.05, length_m: 10.0 }),
        post(Shape::Hull { points_m: corners.into() }),
        with_piece(piece(Shape::Sphere { radius_m: 3.0 }, [0.0, 0.6, -23.0])),
    ];
    for (index, level) in obstacles.into_iter().enumerate() {
        let mut track = Track::new(level, hatchback());
        track.place(Body { velocity: Vec3::NEG_Z * 120.0, ..track.body() });
        track.drive_until(RELEASED, |track| !track.world.impacts().is_empty());
        assert_near(track.world.impacts()[0].speed, 119.0, 2.0);
        track.step(RELEASED);
        assert!(
            track.body().position.z > -20.05 + TO_NOSE && track.speed() < 1.0,
            "obstacle {index}: {:?}",
            track.body()
        );
    }
}

#[test]
fn a_near_miss_at_speed_is_a_miss() {
    let posts = (0..40).map(|index| {
        let shape = if index % 2 == 0 {
            Shape::Sphere { radius_m: 0.3 }
        } else {
            Shape::Cylinder { radius_m: 0.3, length_m: 3.0 }
        };
        piece(shape, [1.67 / 2.0 + 0.35, 0.6, -10.0 - 3.17 * f64::from(index)])
    });
    let mut track = Track::new(def!(LevelDef { pieces: posts.collect(), ..flat(ASPHALT) }), hatchback());
    track.place(Body { velocity: Vec3::NEG_Z * 70.0, ..track.body() });
    track.drive(2.0, RELEASED);
    assert!(track.body().position.x.abs() < 0.001 && track.speed() > 60.0, "{:?}", track.body());
}

#[test]
fn a_kerb_jolts_the_car_and_does_not_throw_it() {
    let kerb = piece(Shape::Capsule { radius_m: 0.15, length_m: 0.6 }, [0.7, 0.0, -60.0]);
    for speed in [5.0, 12.0, 20.0] {
        let level = with_piece(def!(PieceDef { rotation_deg: [0.0, 0.0, 90.0], ..kerb.clone() }));
        let mut track = Track::new(level, hatchback()).at_speed(speed);
        track.drive_until(CarControls { throttle: 0.2, ..RELEASED }, |track| {
            assert!(track.body().up().y > 0.98, "it leant to {}", track.body().up());
            track.body().position.z < -75.0
        });
    }
}

#[test]
fn an_overturned_car_on_rough_ground_sleeps() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let cell = [0.5, 1.0, 2.0][seed as usize % 3];
        let mut track =
            Track::new(ground(cell, |_, _| (0.2 * f64::from(cell) * random.f64(), ASPHALT)), hatchback());
        track.place(overturned(2.0, Vec3::new(3.0, 0.0, 2.0)));
        let seconds = track.drive_until(CarControls { brake: 1.0, ..RELEASED }, Track::is_asleep);
        assert!(seconds < 15.0 && depth(&track) < 0.01, "seed {seed}: {seconds} s, {} deep", depth(&track));
    }
}

#[test]
fn the_free_edge_of_a_sheet_does_not_cut_into_a_body_however_it_is_turned() {
    let vertices_m = vec![[-9.0, 0.0, 0.0], [9.0, 0.0, 0.0], [0.0, 0.0, -20.0]];
    let meshes = vec![def!(MeshDef { vertices_m, triangles: vec![[0, 1, 2]] })];
    let mut track = Track::new(def!(LevelDef { meshes, ..bare_level() }), hatchback());
    let (setting, mut random, mut impacts) = (track.world.setting().clone(), fastrand::Rng::with_seed(1), 0);
    for _ in 0..200 {
        let start = Body::at(DVec3::new(0.0, random.f64(), 4.0), crate::yard::any_rotation(&mut random));
        track.place(Body { velocity: Vec3::NEG_Z * 10.0, ..start });
        for _ in 0..30 {
            track.step(RELEASED);
            let overlap = setting.level().deepest_overlap(
                &setting.kinds()[0],
                track.body().position,
                track.body().rotation,
            );
            assert!(overlap.is_none_or(|push| push.length() < 0.1), "{overlap:?}");
            impacts += track.world.impacts().len();
        }
    }
    assert!(impacts > 150, "{impacts}");
}
