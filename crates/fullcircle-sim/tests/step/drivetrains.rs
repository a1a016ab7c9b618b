//! Motors, turbos, CVTs and differentials.

use std::path::Path;

use fullcircle_assets::surfaces::{ASPHALT, HARD};
use fullcircle_assets::{FileError, parse_vehicle};
use fullcircle_sim::car::{CarControls, CarDef};
use fullcircle_sim::level::LevelDef;
use fullcircle_sim::{Definition, ModelDef, SettingDef, def};

use crate::track::*;

/// A motor as the long form writes it, over a car that has a clutch and an automatic gearbox.
const LONG_FORM: &str = "extends = 'saloon'
    without = ['gearbox.automatic']
    body.mass_kg = 1840
    engine = { torque_curve_rpm_nm = [[0, 420], [4800, 420], [18000, 80]], idle_rpm = 0, limit_rpm = 18000, \
               inertia_kg_m2 = 0.05, braking_nm = 130, start_s = [0, 0] }
    gearbox = { ratios = [1.0], reverse_ratio = 1.0, final_drive = 9.04, shift_s = 0, efficiency = 0.96 }";
pub const TURBO: &str =
    "extends = 'saloon'\nengine.turbo = { boost_bar = 1.0, full_rpm = 2500, lag_s = 1.0 }";
pub const CVT: &str = "extends = 'hatchback'
    without = ['gearbox.automatic']
    gearbox.ratios = [2.6, 0.45]
    gearbox.final_drive = 5.5
    gearbox.cvt = { economy_rpm = 1600, power_rpm = 5400, sweep_s = 1.5 }";

fn parse(text: &str) -> Result<Definition, FileError> {
    parse_vehicle(Path::new("it"), text.as_bytes())
}

pub fn file(text: &str) -> Definition {
    parse(text).unwrap_or_else(|error| panic!("{error}"))
}

pub fn car(definition: &Definition) -> &CarDef {
    let ModelDef::Car(car) = &definition.model else { panic!("it is not a car") };
    car
}

pub fn at_rate(level: LevelDef, vehicle: Definition, tick_rate: u32) -> Track {
    Track::in_setting(def!(SettingDef { tick_rate, ..SettingDef::new(level, vec![vehicle]) }))
}

/// Makes the surface `HARD` as slippery as this.
pub fn slippery(mut level: LevelDef, grip: f32) -> LevelDef {
    level.surfaces[usize::from(HARD.0)].grip = grip;
    level
}

fn acceleration(track: &mut Track, seconds: f64, controls: CarControls) -> f64 {
    let before = track.speed();
    track.drive(seconds, controls);
    f64::from(track.speed() - before) / seconds
}

#[test]
fn a_motor_pulls_from_rest_regenerates_reverses_and_sleeps() {
    for (text, rate) in [("extends = 'electric'", 30), ("extends = 'electric'", 120), (LONG_FORM, 60)] {
        let vehicle = file(text);
        let force = car(&vehicle).drive_force(5.0);
        let mut track = at_rate(flat(ASPHALT), vehicle, rate);
        // The wheels and the rotor weigh as about 90 kg more.
        let pulled = acceleration(&mut track, 2.0, CarControls { throttle: 0.6, ..RELEASED });
        assert!(pulled > 2.3, "{pulled}");
        let mut track = track.at_speed(10.0);
        let flat_out = acceleration(&mut track, 1.0, FULL_THROTTLE);
        assert_near(flat_out, f64::from(force) / 1930.0 - 0.15, 0.25);

        let coasting = acceleration(&mut track, 1.0, COASTING);
        let regenerating = acceleration(&mut track, 2.0, RELEASED);
        println!(
            "{rate} Hz: {flat_out:.2} m/s² flat out, and {:.2} by regeneration",
            regenerating - coasting
        );
        assert_near(regenerating - coasting, -1.87, 0.1);
        track.drive_until(RELEASED, Track::is_asleep);

        track.drive(3.0, CarControls { brake: 1.0, handbrake: 1.0, ..FULL_THROTTLE });
        assert_eq!(track.read("engine_running"), [1.0]);
        track.drive(3.0, CarControls { reverse: true, ..FULL_THROTTLE });
        assert!(track.speed() < -8.0 && track.rpm() > 2000.0, "{}", track.speed());
    }
}

#[test]
fn a_motor_catches_a_car_that_rolls_back_and_keeps_to_its_limit() {
    let mut track = Track::new(ground(10.0, |_, z| (-0.2 * z, ASPHALT)), file("extends = 'electric'"));
    track.drive(2.0, COASTING);
    assert_near(track.speed(), -3.5, 0.4);
    track.drive(3.0, FULL_THROTTLE);
    assert!(track.speed() > 4.0, "{}", track.speed());

    let mut track = Track::on_asphalt(file("extends = 'electric'\nmotor.limit_rpm = 6000"));
    track.drive(12.0, FULL_THROTTLE);
    assert_near(track.rpm(), 5950.0, 50.0);
}

#[test]
fn regeneration_returns_part_of_what_the_battery_gave_even_from_empty() {
    let mut track = Track::on_asphalt(file("extends = 'electric'")).at_speed(25.0);
    let joules = |track: &Track| (1.0 - track.read("level")[0]) * 1030.0 * 210e3;
    let (spent, motion) = (joules(&track), 0.5 * 1840.0 * 25.0 * 25.0);
    track.drive_until(RELEASED, |track| track.speed() < 0.5);
    let returned = spent - joules(&track);
    println!("of {motion:.0} J of motion, {spent:.0} J were spent and {returned:.0} J returned");
    assert!((1.05..1.3).contains(&(spent / motion)) && (0.65..0.85).contains(&(returned / motion)));

    let mut track = track.at_speed(20.0);
    track.world.set_field(track.car, "battery.level", 0.0).unwrap();
    track.step(FULL_THROTTLE);
    assert_eq!(track.read("engine_running"), [0.0]);
    track.drive(3.0, RELEASED);
    assert!(acceleration(&mut track, 0.3, FULL_THROTTLE) > 2.0);
}

#[test]
fn a_turbo_lags_by_its_time_and_then_gives_the_whole_curve() {
    // A manual gearbox in a high gear holds the revs.
    let tall = "\nwithout = ['gearbox.automatic']\ngearbox.ratios = [1.3]";
    for rate in [30, 120] {
        let [mut turbo, mut plain] = [TURBO, "extends = 'saloon'"].map(|text| {
            let mut track = at_rate(flat(ASPHALT), file(&format!("{text}{tall}")), rate);
            track.step(CarControls { shift_up: true, ..RELEASED });
            let mut track = track.at_speed(22.0);
            track.drive(2.0, RELEASED);
            track
        });
        assert!(turbo.read("turbo_boost")[0] < 0.01 && plain.read("turbo_boost").is_empty());
        let mut share = |seconds| {
            let share = acceleration(&mut turbo, seconds, FULL_THROTTLE)
                / acceleration(&mut plain, seconds, FULL_THROTTLE);
            (share, turbo.read("turbo_boost")[0])
        };
        let [early, lagged, _, late] = [0.2, 0.8, 1.0, 1.0].map(&mut share);
        println!("{rate} Hz: {early:.2?}, {lagged:.2?}, {late:.2?}");
        assert!(early.0 < 0.65);
        assert_near(lagged.1, 0.9, 0.01);
        assert_near(late.0, 1.0, 0.03);
        turbo.drive_until(PARKED, Track::is_asleep);
    }
}

#[test]
fn a_cvt_holds_the_revs_while_the_car_gathers_speed() {
    for rate in [30, 120] {
        let mut track = at_rate(flat(ASPHALT), file(CVT), rate).at_speed(14.0);
        let mut revs = (f64::MAX, 0.0_f64);
        while track.speed() < 35.0 {
            assert!(acceleration(&mut track, 0.1, FULL_THROTTLE) > 0.0, "nothing breaks the drive");
            revs = (revs.0.min(track.rpm()), revs.1.max(track.rpm()));
        }
        println!("{rate} Hz: {revs:.0?} rpm");
        assert!(revs.0 > 5350.0 && revs.1 < 5600.0);
        track.drive(4.0, CarControls { throttle: 0.4, ..RELEASED });
        assert_near(track.rpm(), 1600.0 + 0.4 * 3800.0, 60.0);
        track.drive_until(CarControls { brake: 1.0, ..RELEASED }, Track::is_asleep);
        track.drive(3.0, CarControls { reverse: true, ..FULL_THROTTLE });
        assert!(track.speed() < -3.0);
    }
}

#[test]
fn the_tighter_the_differential_the_more_it_pulls_with_one_side_on_ice() {
    let pull = |differential: &str| {
        let split = slippery(ground(1.0, |x, _| (0.0, if x < 0.0 { HARD } else { ASPHALT })), 0.1);
        let text = format!("extends = 'electric'\nwithout = ['aids']\naxles.1.differential = {differential}");
        let mut track = Track::new(split, file(&text));
        track.drive(1.0, CarControls { throttle: 0.5, ..RELEASED });
        let spins = track.read("wheel_spin");
        (track.speed(), spins[2] - spins[3])
    };
    let [open, viscous, locked] = ["'open'", "{ viscous.nm_per_rpm = 5 }", "'locked'"].map(pull);
    println!("speed and difference: open {open:.2?}, viscous {viscous:.2?}, locked {locked:.2?}");
    assert!(open.0 < 1.0 && viscous.0 > 2.0 * open.0 && locked.0 > viscous.0);
    assert!(locked.1.abs() < 0.01 && open.1 > 3.0 * viscous.1);
    // Of 1,245 Nm the wheels' inertia takes some 50 and the ice 150, which leaves a difference of about 900.
    assert_near(viscous.1 * 60.0 / std::f64::consts::TAU * 5.0, 900.0, 100.0);
}

#[test]
fn locked_differentials_turn_four_wheels_as_one_through_a_bend() {
    let text = "extends = 'offroader'\ncentre_differential = 'locked'\naxles.all.differential = 'locked'";
    let mut track = Track::on_asphalt(file(text)).at_speed(4.0);
    track.drive(2.0, CarControls { steer: 1.0, throttle: 0.5, ..RELEASED });
    let spins = track.read("wheel_spin");
    assert!(spins[0] > 3.0 && spins.iter().all(|spin| (spin - spins[0]).abs() < 0.03), "{spins:?}");
}

#[test]
fn a_motor_takes_the_place_of_the_engine_that_it_extends() {
    let motor = "motor = { torque_nm = 200, power_kw = 80, limit_rpm = 12000, ratio = 9 }";
    let vehicle = file(&format!("extends = 'hatchback'\n{motor}"));
    for speed in [16.0, 22.0, 37.0] {
        assert_near(car(&vehicle).drive_force(speed) * speed, 0.95 * 80e3, 400.0);
    }
}

#[test]
fn a_drivetrain_or_arcade_key_that_cannot_work_is_refused_by_name() {
    for (base, keys, expected) in [
        ("electric", "motor.ratio = 0", "motor.ratio: 0 is out of range; use 0.1 to 50"),
        (
            "electric",
            "motor.regeneration_nm = 500",
            "motor.regeneration_nm: 500 is out of range; use 0 to 420",
        ),
        ("electric", "motor.torque = 400", "unknown field `torque`"),
        ("electric", "engine.idle_rpm = 800", "engine: a car with a motor has none"),
        ("apc", "engine.idle_rpm = 0", "engine.idle_rpm: tracks"),
        (
            "saloon",
            "engine.turbo = { boost_bar = 9, full_rpm = 2000, lag_s = 1 }",
            "engine.turbo.boost_bar: 9",
        ),
        (
            "saloon",
            "gearbox.cvt = { economy_rpm = 1500, power_rpm = 5000, sweep_s = 1 }",
            "gearbox.cvt: it has no",
        ),
        (
            "saloon",
            "axles.1.differential.viscous.nm_per_rpm = -1",
            "axles.1.differential.viscous.nm_per_rpm: -1",
        ),
        ("trailer", "aids.stability_control = true", "aids.stability_control: a trailer has none"),
        ("arcade", "arcade.drift.angle_deg = 90", "arcade.drift.angle_deg: 90 is out of range; use 8 to 70"),
        ("arcade", "arcade.jump.height_m = 0", "arcade.jump.height_m: 0"),
        ("arcade", "arcade.adhesion.steepest_deg = 200", "arcade.adhesion.steepest_deg: 200"),
    ] {
        let error = parse(&format!("extends = '{base}'\n{keys}")).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
