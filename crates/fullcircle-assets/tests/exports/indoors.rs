//! Which floor a level that has several starts on.

use std::f32::consts::TAU;

use crate::level;
use crate::model::{Model, Point, cuboid, sheet};

/// A band between two circles, each a radius and a height. It faces upwards.
fn ring([inner, outer]: [[f32; 2]; 2]) -> Vec<Point> {
    let at = |step: u8, [radius, y]: [f32; 2]| {
        let (sine, cosine) = (TAU * f32::from(step % 32) / 32.0).sin_cos();
        [radius * cosine, y, radius * sine]
    };
    let quad = |step| {
        [
            at(step, inner),
            at(step + 1, inner),
            at(step + 1, outer),
            at(step, inner),
            at(step + 1, outer),
            at(step, outer),
        ]
    };
    (0..32).flat_map(quad).collect()
}

fn road(height: f32) -> Vec<Point> {
    ring([[30.0, height], [46.0, height]])
}

#[track_caller]
fn assert_starts_at(height: f64, parts: &[Vec<Point>]) {
    let level = level(&[("a.gltf", &Model::of(&[("All", parts.concat())]).bytes())]).unwrap().level;
    let places = level.spawns.iter().map(|spawn| spawn.at_m).chain(level.routes[0].points_m.iter().copied());
    let astray: Vec<_> = places.filter(|place| (place[1] - height).abs() > 0.1).collect();
    assert!(level.spawns.len() >= 8 && astray.is_empty(), "{:?}", astray.first());
}

#[test]
fn an_indoor_track_starts_on_its_road() {
    let walls = [[-55.0, 0.0], [55.0, 0.0], [0.0, -55.0], [0.0, 55.0]].map(|[x, z]: [f32; 2]| {
        cuboid([x, 4.0, z], if x == 0.0 { [110.0, 8.0, 1.0] } else { [1.0, 8.0, 110.0] })
    });
    assert_starts_at(0.0, &[road(0.0), sheet(8.0, 55.0)]);
    assert_starts_at(0.0, &[road(0.0), cuboid([0.0, 9.0, 0.0], [110.0, 3.0, 110.0])]);
    assert_starts_at(0.0, &[road(0.0), sheet(-0.02, 90.0), ring([[0.0, 14.0], [60.0, 6.0]])]);
    assert_starts_at(0.0, &[road(0.0), ring([[28.0, 5.0], [48.0, 5.0]])]);
    assert_starts_at(0.0, &[sheet(0.0, 55.0), walls.concat(), sheet(8.0, 55.0)]);
    for (width, thickness) in [(110.0, 0.5), (120.0, 0.1), (110.0, 3.0)] {
        let slab = cuboid([0.0, 8.0, 0.0], [width, thickness, width]);
        assert_starts_at(0.0, &[sheet(0.0, 55.0), slab.clone()]);
        assert_starts_at(0.0, &[sheet(0.0, 55.0), walls.concat(), slab]);
    }
    assert_starts_at(0.0, &[sheet(0.0, 30.0), cuboid([0.0, 6.0, 0.0], [60.0, 0.5, 60.0])]);
}

#[test]
fn ground_with_something_under_it_is_no_roof() {
    assert_starts_at(0.0, &[cuboid([0.0, -5.0, 0.0], [110.0, 10.0, 110.0])]);
    assert_starts_at(0.0, &[ring([[0.0, 0.0], [55.0, 0.0]]), sheet(-20.0, 39.0)]);
    assert_starts_at(0.0, &[cuboid([0.0, -0.5, 0.0], [110.0, 1.0, 110.0]), sheet(-20.0, 150.0)]);
    assert_starts_at(6.0, &[road(6.0), sheet(0.0, 150.0)]);
}
