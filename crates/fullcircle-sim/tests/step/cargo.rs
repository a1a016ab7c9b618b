//! Things on the back of other things.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::car::CarControls;
use fullcircle_sim::vehicle::Equipment;
use fullcircle_sim::{Body, Vec3};

use crate::fleet::*;
use crate::track::*;

const BED: f32 = 0.95;

fn ramp(lower_ramp: bool) -> CarControls {
    CarControls {
        equipment: Equipment { lower_ramp, raise_ramp: !lower_ramp, ..Equipment::default() },
        ..PARKED
    }
}

#[test]
fn a_load_lowers_its_carrier_by_what_its_weight_says() {
    let sinks_by = |mut fleet: Fleet, carrier: &str, cargo: &str, place: [f32; 3]| {
        let carrier = fleet.stand(carrier, [0.0; 3]);
        fleet.wait(20.0);
        let empty = fleet.body(carrier).position.y;
        let cargo = fleet.load(cargo, carrier, place);
        fleet.wait(30.0);
        assert!(fleet.is_all_asleep() && fleet.state(cargo).carrier() == Some(carrier));
        empty - fleet.body(carrier).position.y
    };
    // Six springs, and a waterplane of 8 by 23.5 m.
    assert_near(
        sinks_by(Fleet::on_asphalt(), "truck", "hatchback", [0.0, BED, 0.2]),
        1225.9 * 9.81 / (6.0 * 190_000.0),
        0.001,
    );
    assert_near(
        sinks_by(Fleet::on(lake(5.0, &[]), []), "ferry", "apc", [0.0, 1.3, 0.0]),
        10.4 / (8.0 * 22.1),
        0.004,
    );
}

#[test]
fn a_load_slows_its_carrier() {
    let speed = |is_laden: bool| {
        let mut fleet = Fleet::on_asphalt();
        let truck = fleet.stand("truck", [0.0; 3]);
        is_laden.then(|| fleet.load("offroader", truck, [0.0, BED, 1.0]));
        fleet.drive(12.0, truck, FULL_THROTTLE);
        fleet.speed(truck)
    };
    assert!((0.8..0.92).contains(&(speed(true) / speed(false))), "{}", speed(true) / speed(false));
}

#[test]
fn a_crate_and_a_car_stay_put_on_a_truck_through_a_minute_of_bends() {
    for tick_rate in [30, 60] {
        let mut fleet = Fleet::at_rate(flat(ASPHALT), [], tick_rate);
        let truck = fleet.stand("truck", [0.0; 3]);
        let cargo =
            [fleet.load("roadster", truck, [0.0, BED, 0.0]), fleet.load("crate", truck, [0.5, BED, 3.5])];
        fleet.drive(3.0, cargo[0], PARKED);
        let start = cargo.map(|cargo| fleet.place_on(cargo, truck));
        let mut hardest = 0.0_f32;
        fleet.watch(60.0, truck, CarControls { steer: 0.55, throttle: 0.4, ..RELEASED }, |fleet| {
            hardest = hardest.max(fleet.speed(truck) * fleet.body(truck).angular_velocity.y.abs());
        });
        fleet.drive(20.0, truck, CarControls { brake: 0.2, ..RELEASED });
        assert!(hardest > 2.0, "{hardest}");
        for (cargo, start) in cargo.into_iter().zip(start) {
            assert!(
                fleet.place_on(cargo, truck).distance(start) < 0.01,
                "{} at {tick_rate} Hz",
                fleet.place_on(cargo, truck) - start
            );
        }
    }
}

#[test]
fn a_car_drives_up_the_ramp_onto_a_truck_and_off_again() {
    let mut fleet = Fleet::on_asphalt();
    let (truck, car) = (fleet.stand("truck", [0.0; 3]), fleet.stand("hatchback", [0.0, 0.0, 13.0]));
    fleet.drive(6.0, truck, ramp(true));
    assert!(fleet.kind(truck).ramp_open(fleet.state(truck)) > Some(0.95));
    let creep = |fleet: &mut Fleet, reverse: bool, is_there: fn(f32) -> bool| {
        for _ in 0..2000 {
            let throttle = if fleet.speed(car) < 1.5 { 0.6 } else { 0.0 };
            let controls = if is_there(fleet.place_on(car, truck).z) {
                PARKED
            } else {
                CarControls { throttle, reverse, ..RELEASED }
            };
            fleet.0.step(&[(car, controls.into())]);
        }
    };
    creep(&mut fleet, false, |z| z < 1.2);
    assert!(
        fleet.state(car).carrier() == Some(truck) && fleet.body(car).position.y > 1.4,
        "{:?}",
        fleet.body(car)
    );
    creep(&mut fleet, true, |z| z > 12.0);
    assert!(fleet.state(car).carrier().is_none() && fleet.read(car, "body_damage") == 0.0);
}

#[test]
fn a_lashing_holds_through_a_stop_that_throws_loose_cargo_until_it_is_too_weak() {
    let slides = |strength: Option<f32>| {
        let truck = changed("truck", |model| {
            model.body_mut().unwrap().couplings[2].strength_n = strength.unwrap_or(1e5)
        });
        let mut fleet = Fleet::on(flat(ASPHALT), [truck]);
        let truck = fleet.stand("truck", [0.0; 3]);
        let cargo = fleet.load("rock", truck, [0.0, BED, 3.0]);
        fleet.wait(1.0);
        strength.inspect(|_| fleet.attach(truck, "lashing 1", cargo).unwrap());
        let start = fleet.place_on(cargo, truck);
        fleet.drive(15.0, truck, CarControls { throttle: 0.6, ..RELEASED });
        for _ in 0..20 {
            // Harder than any brake.
            let body = fleet.body(truck);
            fleet.0.set_body(truck, Body { velocity: body.velocity + Vec3::Z * 0.35, ..body }).unwrap();
            fleet.drive(1.0 / 60.0, truck, RELEASED);
        }
        fleet.drive(1.0, truck, RELEASED);
        (fleet.place_on(cargo, truck).distance(start), fleet.joint(truck).is_some())
    };
    let (loose, lashed, weak) = (slides(None), slides(Some(1e5)), slides(Some(2500.0)));
    assert!(
        loose.0 > 0.5 && lashed.0 < 0.005 && lashed.1 && weak.0 > 0.5 && !weak.1,
        "{loose:?}, {lashed:?}, {weak:?}"
    );
}

#[test]
fn a_load_that_is_heavier_than_its_carrier_or_has_just_been_put_there_can_be_lashed() {
    let mut fleet = Fleet::on_asphalt();
    let truck = fleet.stand("truck", [0.0; 3]);
    let apc = fleet.load("apc", truck, [0.0, BED, 1.0]);
    fleet.attach(truck, "lashing 1", apc).unwrap();
    fleet.0.detach(truck, 2).unwrap();
    fleet.wait(2.0);
    assert_eq!((fleet.state(apc).carrier(), fleet.state(truck).carrier()), (Some(truck), None));
}
