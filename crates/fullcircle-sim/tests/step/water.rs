//! Floating, sinking, waves and wading.

use fullcircle_assets::preset;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::boat::BoatControls;
use fullcircle_sim::level::{LevelDef, WaveDef};
use fullcircle_sim::{DVec3, Definition, PropDef, Shape, Vec3, def};
use parry3d::query::PointQuery;
use parry3d::shape::ConvexPolyhedron;

use crate::fleet::*;
use crate::track::*;
use crate::yard::cube;

fn swell() -> WaveDef {
    def!(WaveDef { height_m: 0.6, length_m: 40.0, heading_deg: 90.0 })
}

#[test]
fn a_boat_at_rest_displaces_its_mass_and_sleeps() {
    for name in ["boat", "ferry"] {
        let mut fleet = Fleet::on(lake(10.0, &[]), []);
        let boat = fleet.stand(name, [0.0; 3]);
        fleet.throw(boat, 1.2, Vec3::ZERO);
        fleet.wait(60.0);
        assert!(fleet.is_all_asleep(), "{name}");

        // Counts the points of a fine grid under the surface that lie inside the hull as the file gives it.
        let def = preset(name).unwrap().model.body().unwrap().clone();
        let Shape::Hull { points_m } = &def.shapes[0].shape else { panic!() };
        let hull = ConvexPolyhedron::from_convex_hull(
            &points_m.iter().map(|&point| point.into()).collect::<Vec<_>>(),
        )
        .unwrap();
        let (body, size) = (
            fleet.body(boat),
            Vec3::new(1.1, 0.0, 1.6) * (fleet.kind(boat).corners()[1] - fleet.kind(boat).corners()[0])
                + Vec3::Y * 0.8,
        );
        let (steps, mut inside) = (40, 0);
        for index in 0..steps * steps * steps {
            let cell = Vec3::new(
                (index % steps) as f32,
                (index / steps % steps) as f32,
                (index / steps / steps) as f32,
            );
            // Staggered, so that no layer lies along a flat bottom.
            let stagger = [0.618_034, 0.754_877_7, 0.569_840_3]
                .map(|step: f64| (step * f64::from(index)).fract() as f32);
            let point = ((cell + Vec3::from(stagger)) / steps as f32 - Vec3::new(0.5, 1.0, 0.5)) * size;
            let local = body.rotation.inverse() * (point - Vec3::Y * body.position.y as f32);
            inside += i32::from(hull.contains_local_point(local + Vec3::Y * def.centre_of_mass_height_m));
        }
        let displaced = 1000.0 * size.element_product() * inside as f32 / (steps * steps * steps) as f32;
        assert_near(displaced / def.mass_kg, 1.0, 0.02);
    }
}

#[test]
fn whatever_is_lighter_than_water_floats_at_its_depth_and_the_rest_sinks() {
    let ball = |mass: f32| PropDef::new(Shape::Sphere { radius_m: 0.5 }, mass);
    let plank = PropDef::new(Shape::Box { size_m: [2.0, 0.4, 3.0] }, 600.0);
    let cases = [(plank, 0.1), (ball(261.8), 0.0), (ball(600.0), -4.5), (cube(1.0, 1100.0), -4.5)];
    for tick_rate in [30, 120] {
        for (prop, height) in cases.clone() {
            let mut fleet = Fleet::at_rate(lake(5.0, &[]), [Definition::prop("it", prop)], tick_rate);
            let id = fleet.stand("it", [0.0; 3]);
            fleet.throw(id, 2.0, Vec3::ZERO);
            fleet.wait(60.0);
            assert!(fleet.is_all_asleep());
            assert_near(fleet.body(id).position.y, height, 0.015);
        }
    }
}

#[test]
fn a_balloon_let_go_under_water_comes_up_and_lies_still() {
    let mut fleet = Fleet::at_rate(lake(20.0, &[]), [Definition::prop("it", cube(1.0, 0.05))], 30);
    let id = fleet.stand("it", [0.0; 3]);
    fleet.throw(id, -10.0, Vec3::ZERO);
    fleet.watch(30.0, id, RELEASED, |fleet| assert!(fleet.speed(id) < 25.0, "{}", fleet.speed(id)));
    assert!(fleet.speed(id) < 0.1);
    assert_near(fleet.body(id).position.y, 0.5, 0.05);
}

#[test]
fn waves_travel_at_the_speed_of_their_length_however_late_it_is() {
    let fleet = Fleet::on(lake(50.0, &[swell()]), []);
    let height =
        |x: f64, seconds: f64| fleet.0.level().water_at(DVec3::new(x, 0.0, 7.0), seconds).unwrap().height;
    let speed = (9.81 * 40.0 / std::f64::consts::TAU).sqrt();
    assert_near(height(0.0, 0.0) - height(20.0, 0.0), 0.6, 1e-4);
    for start in [0.0, 1e9] {
        assert_near(height(3.0 - 1.5 * speed, start + 1.5), height(3.0, start), 1e-3);
    }
    assert!(fleet.0.level().water_at(DVec3::new(0.0, -101.0, 0.0), 0.0).is_none());
}

#[test]
fn a_boat_rides_long_waves_and_never_sleeps_on_them() {
    let mut fleet = Fleet::on(lake(50.0, &[swell()]), []);
    let (boat, rock) = (fleet.stand("boat", [0.0; 3]), fleet.stand("rock", [30.0, -50.0, 0.0]));
    fleet.wait(20.0);
    let (afloat, mut highest) = (f64::from(fleet.kind(boat).floating_height().unwrap()), 0.0_f64);
    fleet.watch(20.0, boat, BoatControls::default(), |fleet| {
        let place = fleet.body(boat).position;
        let water = fleet.0.level().water_at(place, fleet.0.tick() as f64 / 60.0).unwrap();
        assert_near(place.y - water.height, afloat, 0.04);
        highest = highest.max(place.y - afloat);
        assert!(!fleet.state(boat).is_asleep() && fleet.state(rock).is_asleep());
    });
    assert_near(highest, 0.3, 0.04);
}

#[test]
fn a_current_carries_what_floats() {
    let mut level = lake(5.0, &[]);
    level.waters[0].current_m_s = [1.5, 0.0];
    let mut fleet = Fleet::on(level, []);
    let barrel = fleet.stand("barrel", [0.0; 3]);
    fleet.wait(20.0);
    assert_near(fleet.body(barrel).velocity.x, 1.5, 0.05);
}

#[test]
fn a_rudder_steers_only_with_water_past_it_and_a_propeller_pushes_only_under_water() {
    let mut fleet = Fleet::on(lake(10.0, &[]), []);
    let ferry = fleet.stand("ferry", [0.0; 3]);
    fleet.drive(10.0, ferry, BoatControls { steer: 1.0, ..BoatControls::default() });
    assert!(fleet.body(ferry).angular_velocity.y.abs() < 1e-3);
    fleet.drive(15.0, ferry, BoatControls { steer: 1.0, throttle: 1.0, ..BoatControls::default() });
    assert!(fleet.body(ferry).angular_velocity.y < -0.05);
    fleet.drive(40.0, ferry, BoatControls { throttle: -1.0, ..BoatControls::default() });
    assert!(fleet.body(ferry).velocity.dot(fleet.body(ferry).forward()) < -1.0);

    let mut ashore = Fleet::on_asphalt();
    let boat = ashore.stand("boat", [0.0; 3]);
    ashore.drive(5.0, boat, BoatControls { throttle: 1.0, ..BoatControls::default() });
    assert!(ashore.body(boat).position.z.abs() < 0.05);
}

#[test]
fn a_car_wades_slowly_and_drowns_where_its_intake_goes_under() {
    let cross = |name: &str, depth: f64| {
        let bed =
            ground(4.0, |_, z| ((((z + 100.0).abs() - 50.0) / 10.0 - depth).clamp(-depth, 0.0), ASPHALT));
        let mut level = def!(LevelDef { waters: lake(0.0, &[]).waters, ..bed });
        level.waters[0].max_m[1] = -0.01;
        let mut fleet = Fleet::on(level, []);
        let (car, mut speed_midway) = (fleet.stand(name, [0.0; 3]), 0.0);
        while fleet.0.tick() < 7200 && fleet.body(car).position.z > -200.0 {
            fleet.drive(0.1, car, fullcircle_sim::car::CarControls { throttle: 0.55, ..RELEASED });
            speed_midway = if fleet.body(car).position.z > -120.0 { fleet.speed(car) } else { speed_midway };
        }
        (fleet.body(car).position.z < -200.0, fleet.read(car, "engine_damage") == 1.0, speed_midway)
    };
    let (dry, wading) = (cross("hatchback", 0.0), cross("hatchback", 0.45));
    assert!(wading.0 && !wading.1 && wading.2 < 0.6 * dry.2, "{dry:?}, {wading:?}");
    assert!(matches!(cross("hatchback", 1.0), (false, true, _)));
    let deep = cross("offroader", 1.0);
    assert!(deep.0 && !deep.1, "{deep:?}");
}
