//! What a wheel's side and front run into.

use fullcircle_sim::{DVec3, PlacedShape, Quat, Shape};

use super::*;
use crate::fleet::Fleet;
use crate::paving::{Face, PAVINGS, Paving, paved};
use crate::track::*;
use crate::walker::with_blocks;

/// Its tyres reach this far from its middle.
const HALF_WIDTH: f64 = 0.9;

fn open_wheeler() -> Definition {
    tuned("saloon", |car| {
        let tub =
            def!(PlacedShape { at_m: [0.0, 0.5, 0.0], ..Shape::Box { size_m: [0.8, 0.6, 3.0] }.into() });
        (car.body.shapes, car.damage) = (vec![tub], None);
        car.axles.iter_mut().for_each(|axle| (axle.track_m, axle.tyre.width_m) = (1.6, Some(0.2)));
    })
}

/// Drives at 5° into a wall that is on its right at an X of 0. Gives the speed that is left.
fn brush(level: LevelDef, speed: f32, rate: u32) -> f32 {
    let mut track = Track::at_rate(level, &open_wheeler(), rate);
    let height = track.kind().standing_height().into();
    track.place(Body::at(DVec3::new(-1.3, height, 12.0), Quat::from_rotation_y(-5.0_f32.to_radians())));
    track.launch(speed, COASTING);
    let mut nearest = -9.0_f64;
    while track.ahead() < 12.0 && track.speed() > 1.0 {
        track.step(fullcircle_sim::car::CarControls { steer: 0.01, ..COASTING });
        nearest = nearest.max(track.body().position.x + HALF_WIDTH);
    }
    assert!((-0.1..0.02).contains(&nearest), "{nearest}");
    track.speed()
}

#[test]
fn open_wheels_slide_along_a_wall_however_it_is_built() {
    let wall = |paving| {
        paved(&[Face::floor(Paving::Sheet), Face { tilt_deg: [90.0, -90.0], ..Face::wall(paving) }], 1)
    };
    for (speed, rate) in [(10.0, 120), (25.0, 60), (50.0, 30)] {
        let on_one_sheet = brush(wall(Paving::Sheet), speed, rate);
        println!("along a wall: {on_one_sheet:.1} m/s are left of {speed}");
        assert!(on_one_sheet > 0.6 * speed, "{on_one_sheet} of {speed}");
        for paving in PAVINGS {
            let left = brush(wall(paving), speed, rate);
            assert!((left - on_one_sheet).abs() < 0.01 * speed, "{paving:?}: {left}, {on_one_sheet}");
        }
    }
}

#[test]
fn they_slide_along_a_parapet_of_blocks_that_is_lower_than_the_hubs() {
    let block = |index: i8| [[0.0, 0.0, f32::from(index)], [0.3, 0.25, f32::from(index + 1)]];
    for rate in RATES {
        assert!(brush(with_blocks((-20..20).map(block)), 20.0, rate) > 17.0);
    }
}

#[test]
fn a_car_mounts_a_street_kerb_at_an_angle_without_a_blow() {
    for (degrees, speed) in
        [15.0_f32, 30.0, 60.0].into_iter().flat_map(|degrees| [(degrees, 3.0), (degrees, 12.0)])
    {
        let mut track = Track::new(with_blocks([[[3.0, 0.0, -90.0], [90.0, 0.12, 90.0]]]), hatchback());
        track.place(Body { rotation: Quat::from_rotation_y(-degrees.to_radians()), ..track.body() });
        track.launch(speed, COASTING);
        let mut impacts = 0;
        while track.body().position.x < 5.5 && track.world.tick() < 900 {
            let throttle = (speed - track.speed()).clamp(0.0, 0.5);
            track.step(fullcircle_sim::car::CarControls { throttle, ..RELEASED });
            impacts += track.world.impacts().len();
        }
        assert!(track.body().position.x >= 5.5 && impacts == 0, "{degrees}° at {speed} m/s");
    }
}

#[test]
fn a_thin_post_stops_a_wheel_at_any_speed() {
    for (speed, rate) in [(3.0, 120), (20.0, 60), (60.0, 30)] {
        let post = piece(Shape::Cylinder { radius_m: 0.03, length_m: 2.0 }, [0.8, 1.0, -6.0]);
        let mut track = Track::at_rate(with_piece(post), &open_wheeler(), rate);
        track.launch(speed, COASTING);
        track.drive_until(COASTING, |track| !track.world.impacts().is_empty() || track.ahead() > 9.0);
        assert!(
            track.ahead() < 5.5 && track.speed() < 0.6 * speed,
            "{} m/s at {} m",
            track.speed(),
            track.ahead()
        );
    }
}

#[test]
fn a_wheel_hits_a_sleeping_crate_and_another_cars_wheel() {
    for (name, x) in [("crate", 1.0), ("saloon", 1.6)] {
        let mut fleet = Fleet::on(flat(ASPHALT), [open_wheeler()]);
        let (car, other) = (fleet.stand("saloon", [0.0; 3]), fleet.stand(name, [x, 0.0, -6.0]));
        fleet.wait(1.0);
        assert!(fleet.is_all_asleep());
        fleet.throw(car, fleet.body(car).position.y, Vec3::NEG_Z * 8.0);
        let mut fastest = 0.0_f32;
        fleet.watch(1.5, car, COASTING, |fleet| fastest = fastest.max(fleet.speed(other)));
        assert!((1.5..12.0).contains(&fastest), "{name}: {fastest}");
    }
}

#[test]
fn a_car_lies_still_on_the_sides_of_its_wheels() {
    let mut track = Track::on_asphalt(open_wheeler());
    track.place(Body::at(DVec3::Y, Quat::from_rotation_z(88.0_f32.to_radians())));
    assert!(track.drive_until(PARKED, Track::is_asleep) < 10.0);
    assert!(track.body().position.y > 0.5 || track.tilt() > 100.0);
}

#[test]
fn the_foot_of_a_ramp_is_no_wall_at_speed() {
    for rate in RATES {
        let facets = (0..60).map(|index| [20.0 + 0.2 * index as f32, 0.04 * index as f32]);
        let high =
            tuned("offroader", |car| car.body.shapes.iter_mut().for_each(|shape| shape.at_m[1] += 1.5));
        let mut track = Track::at_rate(road(facets), &high, rate);
        track.launch(40.0, COASTING);
        track.drive_until(COASTING, |track| track.ahead() > 32.0 || track.speed() < 30.0);
        assert!(track.speed() > 33.0, "{} m/s at {rate} Hz", track.speed());
    }
}
