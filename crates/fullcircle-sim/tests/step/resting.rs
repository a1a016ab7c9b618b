//! What is left alone comes to rest, and stays where it is.

use fastrand::Rng;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::mover::Travel;
use fullcircle_sim::{Body, Quat, Vec3};

use crate::fleet::*;
use crate::track::*;
use crate::walker::RATES;
use crate::weapons::platform;
use crate::yard::{any_rotation, at};

/// Runs each case at each tick rate. All must sleep within so many seconds, and then pass their own check.
fn all_sleep(cases: u64, seconds: f64, set_up: impl Fn(&mut Fleet, u64), is_sound: impl Fn(&Fleet) -> bool) {
    let mut faults = Vec::new();
    for rate in RATES {
        let mut fleet = Fleet::at_rate(flat(ASPHALT), [], rate);
        for case in 0..cases {
            fleet.0.reset(0);
            set_up(&mut fleet, case);
            fleet.wait(seconds);
            if !(fleet.is_all_asleep() && is_sound(&fleet)) {
                let fastest = fleet.0.awake().map(|entity| fleet.speed(entity.id)).fold(0.0, f32::max);
                let (awake, top) = (fleet.0.awake().len(), top(&fleet));
                faults
                    .push(format!("case {case} at {rate} Hz: {awake} awake, at {fastest} m/s; {top} m tall"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn top(fleet: &Fleet) -> f64 {
    fleet.0.entities().map(|entity| entity.state.position().y).fold(0.0, f64::max)
}

fn put(fleet: &mut Fleet, name: &str, body: Body) {
    fleet.0.spawn(fleet.0.setting().kind_named(name).unwrap(), body).unwrap();
}

#[test]
fn a_column_of_ten_barrels_stands_and_sleeps() {
    let stack = |fleet: &mut Fleet, case| {
        let (mut random, scatter) = (Rng::with_seed(case), 0.01 * case as f64);
        for level in 0..10 {
            let place = at(scatter * random.f64(), 0.45 + 0.902 * f64::from(level), scatter * random.f64());
            put(
                fleet,
                "barrel",
                Body { rotation: Quat::from_rotation_y(case as f32 * random.f32()), ..place },
            );
        }
    };
    all_sleep(4, 10.0, stack, |fleet| top(fleet) > 8.5);
}

#[test]
fn columns_of_other_heights_and_things_stand_and_sleep() {
    let columns = [
        ("barrel", 3, 0.9),
        ("barrel", 6, 0.9),
        ("barrel", 12, 0.9),
        ("crate", 3, 0.8),
        ("crate", 12, 0.8),
        ("can", 6, 0.12),
    ];
    for (name, count, height) in columns {
        let stack = |fleet: &mut Fleet, case| {
            let mut random = Rng::with_seed(case);
            for level in 0..count {
                let [x, z] = [(); 2].map(|()| 0.03 * height * random.f64());
                let place = at(x, (0.5 + 1.002 * f64::from(level)) * height, z);
                put(fleet, name, Body { rotation: Quat::from_rotation_y(0.3 * random.f32()), ..place });
            }
        };
        all_sleep(2, 10.0, stack, |fleet| top(fleet) > (f64::from(count) - 0.6) * height);
    }
}

#[test]
fn a_pyramid_of_ten_barrels_stands_and_sleeps() {
    let stack = |fleet: &mut Fleet, case| {
        for (row, place) in
            (0..4).flat_map(|row| (0..4 - row).map(move |place| (f64::from(row), f64::from(place))))
        {
            put(
                fleet,
                "barrel",
                at((place + row / 2.0) * (0.6 + 0.02 * case as f64), 0.45 + 0.902 * row, 0.0),
            );
        }
    };
    all_sleep(4, 10.0, stack, |fleet| top(fleet) > 3.1);
}

#[test]
fn ten_barrels_that_are_tipped_in_a_heap_sleep() {
    let tip = |fleet: &mut Fleet, case| {
        let mut random = Rng::with_seed(case);
        for level in 0..10 {
            let place = at(0.5 * random.f64(), 0.6 + 1.2 * f64::from(level), 0.5 * random.f64());
            put(fleet, "barrel", Body { rotation: any_rotation(&mut random), ..place });
        }
    };
    all_sleep(6, 30.0, tip, |fleet| top(fleet) > 0.29);
}

#[test]
fn a_heavy_vehicle_stands_and_sleeps_on_a_light_prop() {
    let cases = [
        ("truck", "crate", 0.0),
        ("truck", "crate", 1.0),
        ("truck", "crate", -3.0),
        ("truck", "barrel", 2.0),
        ("apc", "crate", 0.5),
        ("tank", "crate", 2.0),
    ];
    let stand = |fleet: &mut Fleet, case| {
        let (vehicle, prop, along) = cases[case as usize];
        fleet.stand(prop, [0.1, 0.0, along]);
        let id = fleet.stand(vehicle, [0.0; 3]);
        fleet.throw(id, fleet.body(id).position.y + 0.5, Vec3::ZERO);
    };
    let is_upright = |fleet: &Fleet| fleet.0.entities().all(|entity| entity.state.position().y > 0.25);
    all_sleep(cases.len() as u64, 15.0, stand, is_upright);
}

#[test]
fn a_braked_vehicle_keeps_its_place_on_a_turntable() {
    let mut crept = Vec::new();
    for (name, turn_deg_s, rate) in [
        ("hatchback", 30.0, 30),
        ("hatchback", 30.0, 60),
        ("saloon", -10.0, 120),
        ("apc", 45.0, 60),
        ("offroader", 3.0, 60),
    ] {
        let table = platform(Travel::Shuttle, &[], |def| def.turn_deg_s = turn_deg_s);
        let mut fleet = Fleet::at_rate(flat(ASPHALT), [table], rate);
        let table = fleet.launch("platform", [0.0, 2.0, 0.0], Vec3::ZERO);
        let car = fleet.stand(name, [-3.0, 0.0, 1.0]);
        fleet.throw(car, fleet.body(car).position.y + 2.1, Vec3::ZERO);
        fleet.drive(10.0, car, PARKED);
        let start = fleet.place_on(car, table);
        fleet.drive(1800.0, car, PARKED);
        crept.push(fleet.place_on(car, table) - start);
    }
    assert!(crept.iter().all(|crept| crept.length() < 0.04), "{crept:?}");
}
