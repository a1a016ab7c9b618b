//! A character among other bodies: on them, against them and under them.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::boat::BoatControls;
use fullcircle_sim::car::CarControls;
use fullcircle_sim::character::CharacterControls;
use fullcircle_sim::level::WaveDef;
use fullcircle_sim::{Body, Definition, EntityId, PropDef, Shape, Vec3, def};

use crate::fleet::*;
use crate::track::*;
use crate::walker::*;
use crate::yard::at;

#[test]
fn it_stands_on_a_crate_and_on_light_debris_until_all_sleep() {
    for (size_m, mass) in [([0.8; 3], 25.0), ([0.5, 0.2, 0.5], 2.0), ([1.5, 0.05, 0.3], 4.0), ([0.3; 3], 8.0)]
    {
        for rate in RATES {
            let debris = Definition::prop("debris", PropDef::new(Shape::Box { size_m }, mass));
            let mut fleet = Fleet::at_rate(flat(ASPHALT), [person(), debris], rate);
            let (debris, id) = (fleet.stand("debris", [0.0; 3]), fleet.stand("person", [0.05, 0.0, 0.03]));
            fleet.throw(id, f64::from(size_m[1]) + 0.3, Vec3::ZERO);
            fleet.wait(3.0);
            assert!(fleet.is_all_asleep(), "{rate} Hz {mass} {:?}", fleet.body(debris));
            assert_near(fleet.place(id).y, size_m[1].into(), 0.02);
            fleet.drive(1.0, id, run(Vec3::X));
            assert!(
                fleet.place(debris).with_y(0.0).length() < 0.1,
                "{rate} Hz {mass} {}",
                fleet.place(debris)
            );
        }
    }
}

#[test]
fn it_falls_when_what_it_sleeps_on_is_taken_away() {
    for (mut fleet, id) in on_foot(flat(ASPHALT), [0.0; 3]) {
        let support = fleet.stand("crate", [0.0; 3]);
        fleet.throw(id, 0.8, Vec3::ZERO);
        fleet.wait(2.0);
        assert!(fleet.is_all_asleep());
        fleet.0.remove(support).unwrap();
        fleet.wait(1.0);
        assert_near(fleet.place(id).y, 0.0, 0.002);
    }
}

#[test]
fn running_through_litter_launches_neither_it_nor_the_litter() {
    for (mut fleet, id) in on_foot(flat(ASPHALT), [0.0; 3]) {
        let names = ["can", "ball", "log", "can", "bench", "rock"];
        for (index, name) in (1..).zip(names) {
            fleet.stand(name, [3.0 * f64::from(index), 0.0, 0.03 * f64::from(index)]);
        }
        fleet.watch(6.0, id, run(Vec3::X), |fleet| {
            assert!(fleet.0.entities().all(|any| fleet.speed(any.id) < 14.0 && fleet.place(any.id).y > -0.1));
            assert!(fleet.place(id).y < 1.0 && !fleet.signals(id).is_down);
        });
    }
}

fn under_way(rate: u32) -> (Fleet, EntityId, EntityId) {
    let waves = [(0.8, 30.0, 30.0), (0.3, 9.0, 100.0)]
        .map(|(height_m, length_m, heading_deg)| def!(WaveDef { height_m, length_m, heading_deg }));
    let mut fleet = Fleet::at_rate(lake(20.0, &waves), [person()], rate);
    let ferry = fleet.stand("ferry", [0.0; 3]);
    let id = fleet.load("person", ferry, [-2.0, 1.3, -7.0]);
    fleet.wait(2.0);
    (fleet, ferry, id)
}

#[test]
fn it_keeps_its_place_on_a_ferry_that_turns_in_waves() {
    for rate in RATES {
        let (mut fleet, ferry, id) = under_way(rate);
        let facing = |fleet: &Fleet| fleet.body(ferry).rotation.inverse() * fleet.body(id).forward();
        let (start, faced, mut worst) = (fleet.place_on(id, ferry), facing(&fleet), 0.0_f32);
        for steer in [0.0, 1.0, -1.0] {
            fleet.watch(20.0, ferry, BoatControls { throttle: 1.0, steer, ..Default::default() }, |fleet| {
                worst = worst.max(fleet.place_on(id, ferry).distance(start));
                assert_eq!(fleet.state(id).carrier(), Some(ferry));
            });
            assert!(facing(&fleet).dot(faced) > 0.98);
        }
        assert!(worst < 0.001 && fleet.speed(ferry) > 2.0, "{rate} Hz {worst}");
    }
}

#[test]
fn a_jump_on_a_moving_deck_lands_where_it_began() {
    for rate in RATES {
        let mut fleet = Fleet::at_rate(lake(20.0, &[]), [person()], rate);
        let ferry = fleet.stand("ferry", [0.0; 3]);
        let id = fleet.load("person", ferry, [-2.0, 1.3, -7.0]);
        fleet.drive(60.0, ferry, BoatControls { throttle: 1.0, ..Default::default() });
        let start = fleet.place_on(id, ferry);
        fleet.drive(0.1, id, jump());
        assert!(!fleet.signals(id).is_grounded && fleet.speed(ferry) > 3.0);
        fleet.drive(2.0, id, still());
        assert_near(fleet.place_on(id, ferry).distance(start), 0.0, 0.02);
        fleet.drive(3.0, id, walk(Vec3::Z));
        assert_near((fleet.place_on(id, ferry) - start).z, 5.9, 0.05);
        // Against the way that the ferry goes, a leap is no longer than on land.
        fleet.drive(0.1, id, CharacterControls { jump: true, ..walk(Vec3::Z) });
        fleet.drive(0.9, id, walk(Vec3::Z));
        assert_near((fleet.place_on(id, ferry) - start).z, 7.9, 0.1);
    }
}

#[test]
fn it_rides_a_truck_through_bends() {
    for rate in RATES {
        let mut fleet = Fleet::at_rate(flat(ASPHALT), [person()], rate);
        let truck = fleet.stand("truck", [0.0; 3]);
        let id = fleet.load("person", truck, [0.3, 0.95, 1.0]);
        fleet.wait(2.0);
        let start = fleet.place_on(id, truck);
        for steer in [0.0, 0.2, -0.2] {
            fleet.watch(6.0, truck, CarControls { steer, ..FULL_THROTTLE }, |fleet| {
                assert_near(fleet.place_on(id, truck).distance(start), 0.0, 0.02);
            });
        }
        assert!(fleet.speed(truck) > 10.0);
    }
}

#[test]
fn it_pushes_a_crate_but_not_a_parked_car() {
    for (name, least, most) in [("crate", 4.0, 5.5), ("saloon", 0.0, 0.05)] {
        for (mut fleet, id) in on_foot(flat(ASPHALT), [-2.0, 0.0, 0.0]) {
            let other = fleet.stand(name, [0.0; 3]);
            fleet.drive(3.0, id, walk(Vec3::X));
            let pushed = fleet.place(other).x.abs();
            assert!((least..most).contains(&pushed), "{} Hz {name} {pushed}", fleet.rate());
            assert!(fleet.place(id).x < fleet.place(other).x && fleet.signals(id).damage == 0.0);
        }
    }
}

#[test]
fn two_who_run_into_each_other_stay_on_their_feet() {
    for (mut fleet, id) in on_foot(flat(ASPHALT), [-3.0, 0.0, 0.0]) {
        let other = fleet.stand("person", [3.0, 0.0, 0.0]);
        fleet.0.step(&[(other, run(Vec3::NEG_X).into())]);
        fleet.watch(2.0, id, run(Vec3::X), |fleet| {
            assert!(fleet.place(id).distance(fleet.place(other)) > 0.58);
            assert!(
                [id, other].iter().all(|&id| !fleet.signals(id).is_down && fleet.signals(id).damage == 0.0)
            );
        });
    }
}

#[test]
fn a_crowd_on_one_spot_steps_apart_and_nobody_stands_on_a_head() {
    for (mut fleet, _) in on_foot(flat(ASPHALT), [0.0; 3]) {
        for height in [0.0, 0.0, 0.0, 0.0, 3.0] {
            let id = fleet.stand("person", [0.0; 3]);
            fleet.throw(id, height, Vec3::ZERO);
        }
        fleet.wait(8.0);
        let places: Vec<Vec3> = fleet.0.entities().map(|entity| fleet.place(entity.id)).collect();
        assert!(
            fleet.is_all_asleep() && fleet.0.entities().all(|entity| fleet.signals(entity.id).damage == 0.0)
        );
        for (index, place) in places.iter().enumerate() {
            let is_apart = places[..index].iter().all(|other| other.distance(*place) > 0.55);
            assert!(
                is_apart && place.y.abs() < 0.01 && place.length() < 3.0,
                "{} Hz {places:?}",
                fleet.rate()
            );
        }
    }
}

#[test]
fn a_car_nudges_it_knocks_it_down_hurts_it_or_kills_it() {
    for (speed, is_felled, least, most) in
        [(1.5, false, 0.0, 0.0), (3.0, true, 0.0, 0.0), (14.0, true, 0.2, 0.8), (20.0, true, 1.0, 1.0)]
    {
        for (mut fleet, id) in on_foot(flat(ASPHALT), [0.0; 3]) {
            fleet.wait(1.0);
            let car = fleet.stand("hatchback", [0.0, 0.0, 2.6]);
            let height = fleet.body(car).position.y;
            fleet.0.set_body(car, Body { velocity: Vec3::NEG_Z * speed, ..at(0.0, height, 2.6) }).unwrap();
            let mut was_down = false;
            fleet.watch(0.6, car, COASTING, |fleet| {
                was_down |= fleet.signals(id).is_down;
            });
            fleet.0.remove(car).unwrap();
            let damage = fleet.signals(id).damage;
            assert!(
                was_down == is_felled && (least..=most).contains(&damage),
                "{} Hz {speed} {damage}",
                fleet.rate()
            );
            assert!(fleet.place(id).z < -0.01);
            fleet.wait(8.0);
            assert!(fleet.is_all_asleep() && fleet.signals(id).is_down == (damage == 1.0));
        }
    }
}
