//! Vehicles that are not cars: single wheels, trailers on fifth wheels and legs, and small models.

use std::path::Path;

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_assets::{parse_vehicle, preset};
use fullcircle_sim::car::CarControls;
use fullcircle_sim::joint::JointDef;
use fullcircle_sim::{Definition, EntityId, Vec3};

use crate::fleet::*;
use crate::track::*;
use crate::walker::RATES;

pub fn vehicle(name: &str, text: &str) -> Definition {
    parse_vehicle(Path::new(name), text.as_bytes()).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub fn assert_refused(text: &str, key: &str, words: &str) {
    let error = parse_vehicle(Path::new("it"), text.as_bytes()).unwrap_err().to_string();
    assert!(error.contains(key) && error.contains(words), "{error}");
}

/// It must fall asleep where it was put, and level.
#[track_caller]
fn assert_stands(fleet: &mut Fleet, id: EntityId, tolerance: f32) {
    let start = fleet.body(id);
    fleet.drive(6.0, id, PARKED);
    let (body, height) = (fleet.body(id), fleet.kind(id).standing_height());
    let moved = body.position.distance(start.position) as f32 / height;
    assert!(
        fleet.is_all_asleep() && moved < tolerance && body.up().distance(Vec3::Y) < tolerance,
        "{body:?}"
    );
}

/// The semi, with a trailer that stands a little behind and beside its fifth wheel, drawn in and latched.
fn rig(own: [Definition; 2], rate: u32) -> (Fleet, [EntityId; 2]) {
    let [front, back] = own.each_ref().map(|each| each.model.body().unwrap());
    let behind = front.couplings[0].at_m[2] - back.drawbar_m.unwrap()[2] + 0.2;
    let names = own.each_ref().map(|each| each.name.clone());
    let mut fleet = Fleet::at_rate(flat(ASPHALT), own, rate);
    let units = [fleet.stand(&names[0], [0.0; 3]), fleet.stand(&names[1], [0.1, 0.0, behind.into()])];
    fleet.wait(1.0);
    fleet.attach(units[0], "hitch", units[1]).unwrap();
    fleet.drive(3.0, units[0], COASTING);
    assert_eq!(fleet.joint(units[0]).map(|joint| joint.length), Some(0.0), "{names:?} at {rate} Hz");
    (fleet, units)
}

fn semi() -> [Definition; 2] {
    ["semi", "semi_trailer"].map(|name| preset(name).unwrap())
}

/// Pulls away, weaves and stops, with the trailer upright and level on its hitch throughout.
fn assert_hauls(own: [Definition; 2], rate: u32) {
    let (mut fleet, [tractor, trailer]) = rig(own, rate);
    let mut drive = |seconds, controls| {
        fleet.watch(seconds, tractor, controls, |fleet| {
            assert!(
                fleet.joint(tractor).is_some() && fleet.0.impacts().is_empty(),
                "{controls:?} at {rate} Hz"
            );
            assert!(fleet.body(trailer).up().y > 0.995, "{:?}", fleet.body(trailer));
        });
        (fleet.speed(trailer), fleet.is_all_asleep())
    };
    assert!(drive(6.0, PARKED).1);
    let speed = drive(20.0, FULL_THROTTLE).0;
    assert!(speed > 13.0, "{speed}");
    for steer in [0.3, -0.3, 0.0] {
        drive(2.0, CarControls { steer, ..COASTING });
    }
    assert!(drive(14.0, CarControls { brake: 1.0, ..COASTING }).1, "at {rate} Hz");
}

#[test]
fn a_semi_hitches_hauls_and_parks_at_every_tick_rate() {
    RATES.into_iter().for_each(|rate| assert_hauls(semi(), rate));
}

#[test]
fn a_semi_trailer_stands_on_its_legs_until_it_is_hitched_and_after() {
    let mut alone = Fleet::on_asphalt();
    let trailer = alone.stand("semi_trailer", [0.0; 3]);
    assert_stands(&mut alone, trailer, 0.015);

    let (mut fleet, [tractor, trailer]) = rig(semi(), 60);
    fleet.drive(4.0, tractor, PARKED);
    // The tractor's springs give under the kingpin, where legs that were still down would not.
    let nose = |fleet: &Fleet| fleet.body(trailer).forward().y;
    assert!(fleet.body(tractor).forward().y > 0.005, "{:?}", fleet.body(tractor));
    fleet.0.detach(tractor, 0).unwrap();
    let place = fleet.body(trailer).position;
    fleet.drive(4.0, tractor, FULL_THROTTLE);
    assert!(fleet.speed(tractor) > 4.0 && fleet.state(trailer).is_asleep());
    assert!(nose(&fleet).abs() < 0.01 && fleet.body(trailer).position.distance(place) < 0.05);
}

#[test]
fn a_fifth_wheel_makes_the_two_roll_together_where_a_ball_does_not() {
    let twist = |joint| {
        let tractor = changed("semi", |model| model.body_mut().unwrap().couplings[0].joint = joint);
        let soft = vehicle("soft", "extends = 'semi_trailer'\naxles.all.suspension.anti_roll_n_m = 0");
        let (mut fleet, [tractor, trailer]) = rig([tractor, soft], 60);
        fleet.drive(16.0, tractor, FULL_THROTTLE);
        fleet.drive(6.0, tractor, CarControls { steer: 0.7, throttle: 0.4, ..RELEASED });
        (fleet.body(tractor).rotation * Vec3::X).dot(fleet.body(trailer).up()).abs()
    };
    let (held, free) = (twist(JointDef::FifthWheel), twist(JointDef::Hitch));
    assert!(free > 0.005 && held < 0.3 * free, "{held} and {free}");
}

#[test]
#[ignore = "needs the vehicle files beside FULLCIRCLE_TEST_DATA"]
fn real_trailers_and_a_model_car_drive() {
    let folder = Path::new(&std::env::var("FULLCIRCLE_TEST_DATA").unwrap()).join("../cases/real-vehicles");
    let read =
        |name: &str| vehicle(name, &std::fs::read_to_string(folder.join(format!("{name}.toml"))).unwrap());
    for rate in RATES {
        assert_hauls([read("tractor"), read("semi-trailer")], rate);
        assert_hauls([preset("offroader").unwrap(), read("tandem")], rate);
        assert_drives(read("rc"), rate, 10.0);
    }
}

/// Stands, reaches a speed in 5 s, turns right, stops and sleeps, and is on its wheels throughout.
fn assert_drives(definition: Definition, rate: u32, speed: f32) {
    let name = definition.name.clone();
    let mut fleet = Fleet::at_rate(flat(ASPHALT), [definition], rate);
    let id = fleet.stand(&name, [0.0; 3]);
    assert_stands(&mut fleet, id, 0.003);
    let mut drive = |seconds, controls| {
        fleet.watch(seconds, id, controls, |fleet| {
            assert!(fleet.body(id).up().y > 0.97, "{name}, {controls:?} at {rate} Hz: {:?}", fleet.body(id));
        });
        (fleet.body(id), fleet.is_all_asleep())
    };
    let (body, _) = drive(5.0, FULL_THROTTLE);
    assert!(-body.velocity.z > speed, "{name} at {rate} Hz: {body:?}");
    // A small car that steers neutrally spins at its top speed, as a large one would.
    while drive(0.1, CarControls { brake: 0.3, ..COASTING }).0.velocity.length() > 8.0 {}
    let turning = CarControls { steer: 0.3, ..COASTING };
    let [early, late] = [1.5, 0.1].map(|seconds| drive(seconds, turning).0.angular_velocity.y);
    assert!(late < -0.05 && (late / early - 1.0).abs() < 0.1, "{name} at {rate} Hz: {early}, {late}");
    assert!(drive(10.0, CarControls { brake: 0.6, ..COASTING }).1, "{name} at {rate} Hz");
}

const SIDECAR: &str = "
extends = 'hatchback'
without = ['body.inertia_kg_m2']
body = { mass_kg = 450, centre_of_mass_height_m = 0.45, shapes = [{ shape.box.size_m = [1.5, 0.6, 2.2], at_m = [0.25, 0.6, 0] }] }
engine.torque_curve_rpm_nm = [[1000, 40]]
steering.full_input_g = 0.5
[[axles]]
ahead_m = 0.95
single = true
right_m = -0.3
steer = 1
brake_nm = 400
suspension = { spring_n_m = 20000, damper_n_s_m = 1600, bump_m = 0.1, droop_m = 0.1 }
tyre = { radius_m = 0.3, inertia_kg_m2 = 0.6, grip = [1, 1], stiffness = [18, 14], sliding_grip = 0.85, rolling_resistance = 0.012 }
[[axles]]
ahead_m = -0.3
single = true
right_m = 0.85
brake_nm = 200
suspension = { spring_n_m = 30000, damper_n_s_m = 1600, bump_m = 0.1, droop_m = 0.1 }
tyre = { radius_m = 0.3, inertia_kg_m2 = 0.6, grip = [1, 1], stiffness = [18, 16], sliding_grip = 0.85, rolling_resistance = 0.012 }
[[axles]]
ahead_m = -0.6
single = true
right_m = -0.3
drive = 1
brake_nm = 200
suspension = { spring_n_m = 35000, damper_n_s_m = 2200, bump_m = 0.1, droop_m = 0.1 }
tyre = { radius_m = 0.3, inertia_kg_m2 = 0.6, grip = [1, 1], stiffness = [18, 18], sliding_grip = 0.85, rolling_resistance = 0.012 }
";

const THREE_WHEELER: &str = "
extends = 'saloon'
body.centre_of_mass_height_m = 0.4
axles.0.ahead_m = 0.85
axles.1 = { ahead_m = -1.7, single = true, track_m = 0, differential = 'open', suspension.anti_roll_n_m = 0 }
";

/// A 1:16 buggy.
const ONE_KILOGRAM: &str = "
[body]
mass_kg = 1
centre_of_mass_height_m = 0.035
inertia_kg_m2 = { roll = 0.0015, pitch = 0.004, yaw = 0.005 }
drag_area_m2 = 0.008
friction = 0.4
restitution = 0.1
shapes = [{ shape.box.size_m = [0.13, 0.04, 0.25], at_m = [0, 0.035, 0] }]
[engine]
torque_curve_rpm_nm = [[1000, 0.04]]
idle_rpm = 1000
limit_rpm = 25000
inertia_kg_m2 = 0.000002
braking_nm = 0.004
start_s = [0, 0]
starts_on_throttle = true
[clutch]
torque_nm = 0.08
launch_rpm = 3000
[gearbox]
ratios = [1]
reverse_ratio = 1
final_drive = 5
efficiency = 0.9
shift_s = 0
automatic = { up_rpm = 24000, down_rpm = 2000 }
[steering]
lock_deg = 25
rate_deg_s = 300
full_input_g = 0.8
[[axles]]
ahead_m = 0.085
track_m = 0.14
steer = 1
drive = 1
brake_nm = 0.07
suspension = { spring_n_m = 250, damper_n_s_m = 5, bump_m = 0.012, droop_m = 0.01 }
tyre = { radius_m = 0.025, inertia_kg_m2 = 0.00001, grip = [1, 1], stiffness = [15, 12], sliding_grip = 0.85, rolling_resistance = 0.02 }
[[axles]]
ahead_m = -0.085
track_m = 0.14
drive = 1
brake_nm = 0.04
suspension = { spring_n_m = 250, damper_n_s_m = 5, bump_m = 0.012, droop_m = 0.01 }
tyre = { radius_m = 0.025, inertia_kg_m2 = 0.00001, grip = [1, 1], stiffness = [15, 18], sliding_grip = 0.85, rolling_resistance = 0.02 }
";

#[test]
fn a_sidecar_and_a_three_wheeler_stand_level_and_drive() {
    for rate in RATES {
        assert_drives(vehicle("sidecar", SIDECAR), rate, 8.0);
        assert_drives(vehicle("trike", THREE_WHEELER), rate, 8.0);
    }
}

#[test]
fn a_model_of_one_kilogram_stands_and_drives() {
    RATES.into_iter().for_each(|rate| assert_drives(vehicle("buggy", ONE_KILOGRAM), rate, 10.0));
}

#[test]
fn wheels_that_cannot_carry_the_weight_are_refused() {
    assert_refused(
        &SIDECAR.replace("-0.3\nsteer", "0.5\nsteer").replace("-0.3\ndrive", "0.5\ndrive"),
        "axles",
        "no weight",
    );
    assert_refused(&SIDECAR.replace("0.85\nbrake", "-0.3\nbrake"), "axles", "in one line");
    assert_refused("extends = 'semi_trailer'\nbody.drawbar_m = [0, 1, 2]", "drawbar_m", "well ahead");
    assert_refused("extends = 'semi_trailer'\nlegs.ahead_m = -1", "legs.ahead_m", "0.01 to 30");
    assert_refused("extends = 'semi'\nlegs.ahead_m = 1", "legs", "");
    assert_refused(&ONE_KILOGRAM.replace("mass_kg = 1", "mass_kg = 0.5"), "mass_kg", "1 to 5000000");
}
