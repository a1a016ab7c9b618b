//! Each part of the car does its job.

use fullcircle_assets::surfaces::{ASPHALT, GRASS, GRAVEL};
use fullcircle_sim::car::{CarControls, CarDef, Differential};
use fullcircle_sim::{Body, GRAVITY, Input, SettingDef, Vec3, def};

use crate::track::*;

const START: CarControls = CarControls { start_engine: true, ..RELEASED };

fn is_running(track: &Track) -> bool {
    track.read("engine_running") == [1.0]
}

#[test]
fn it_stands_at_its_defined_height_and_falls_asleep() {
    let mut track = Track::on_asphalt(hatchback());
    assert!(track.drive_until(RELEASED, Track::is_asleep) < 1.0);
    assert_near(track.body().position.y, 0.558, 0.001);
    track.step(START);
    assert!(!track.is_asleep());
}

#[test]
fn the_engine_takes_a_varying_time_to_start_and_the_same_time_again() {
    let start_after = |wait: u32| {
        let mut track = Track::on_asphalt(hatchback());
        track.drive(f64::from(wait) * 0.1, RELEASED);
        track.drive_until(START, is_running)
    };
    let times: Vec<f64> = (0..30).map(start_after).collect();
    assert!(times.iter().all(|time| (0.4..1.14).contains(time)), "{times:?}");
    assert!(times.iter().any(|&time| time < 0.55) && times.iter().any(|&time| time > 0.95), "{times:?}");
    assert_eq!(times, (0..30).map(start_after).collect::<Vec<_>>());
}

#[test]
fn the_engine_idles_revs_to_its_limit_and_stops() {
    let mut track = Track::on_asphalt(hatchback());
    track.drive(3.0, START);
    assert_near(track.rpm(), 850.0, 5.0);
    track.drive(3.0, CarControls { clutch: 1.0, ..FULL_THROTTLE });
    assert_near(track.rpm(), 6800.0, 5.0);
    assert_near(track.speed(), 0.0, 0.01);
    track.drive(8.0, CarControls { stop_engine: true, clutch: 1.0, ..RELEASED });
    assert_eq!(track.rpm(), 0.0);
}

#[test]
fn an_automatic_goes_through_its_gears_to_the_speed_where_drag_takes_all_the_power() {
    let mut track = Track::on_asphalt(hatchback());
    for gear in 2..=5 {
        track.drive_until(FULL_THROTTLE, |track| track.read("gear") == [f64::from(gear)]);
    }
    track.drive(70.0, FULL_THROTTLE);
    let (speed, rpm) = (f64::from(track.speed()), track.rpm());
    assert!((6000.0..6800.0).contains(&rpm), "{rpm}");
    let push = (175.0 - 35.0 * (rpm - 6000.0) / 800.0) * 0.85 * 3.82 * 0.9 / 0.3;
    let resistance = 0.5 * 1.225 * 0.62 * speed * speed + 0.014 * 1226.0 * f64::from(GRAVITY);
    assert_near(push / resistance, 1.0, 0.02);
    track.drive_until(CarControls { brake: 0.5, ..RELEASED }, |track| track.speed() < 0.1);
    track.drive(1.0, RELEASED);
    assert_eq!((track.read("gear"), is_running(&track)), (vec![1.0], true));
}

#[test]
fn an_automatic_takes_reverse_only_once_it_has_slowed() {
    let mut track = Track::on_asphalt(hatchback()).at_speed(15.0);
    track.drive(0.5, CarControls { reverse: true, ..FULL_THROTTLE });
    assert_eq!(track.read("gear"), [0.0]);
    track.drive(4.0, CarControls { reverse: true, brake: 0.5, ..RELEASED });
    track.drive(3.0, CarControls { reverse: true, ..FULL_THROTTLE });
    assert!(track.speed() < -5.0);
}

#[test]
fn a_manual_changes_once_for_each_press_and_stalls_without_its_clutch() {
    let mut track = Track::on_asphalt(tuned("roadster", |car| car.clutch.launch_rpm = None));
    track.drive(2.0, START);
    track.drive(1.0, CarControls { shift_up: true, clutch: 1.0, ..RELEASED });
    assert_eq!((track.read("gear"), is_running(&track)), (vec![1.0], true));
    track.drive(1.0, CarControls { brake: 1.0, handbrake: 1.0, ..RELEASED });
    assert!(!is_running(&track));

    track.drive(2.0, CarControls { clutch: 1.0, ..START });
    track.drive(2.0, CarControls { clutch: 0.7, ..FULL_THROTTLE });
    track.drive(4.0, FULL_THROTTLE);
    let at_the_limit_in_first = 6800.0 * std::f64::consts::TAU / 60.0 / (5.087 * 2.866) * 0.3;
    assert_near(track.speed(), at_the_limit_in_first, 0.3);
}

#[test]
fn a_limited_slip_differential_pulls_away_where_an_open_one_spins_a_wheel() {
    let speed_with = |differential| {
        let mut level = ground(2.0, |x, _| (0.0, if x < 0.0 { GRASS } else { ASPHALT }));
        level.surfaces[usize::from(GRASS.0)].grip = 0.05;
        let mut track = Track::new(level, tuned("hatchback", |car| car.axles[0].differential = differential));
        track.drive(2.0, START);
        track.drive(1.5, FULL_THROTTLE);
        track.speed()
    };
    let (open, limited) = (
        speed_with(Differential::Open),
        speed_with(Differential::LimitedSlip { preload_nm: 400.0, lock: 0.6 }),
    );
    assert!(limited > 3.0 * open && limited > 1.5, "{open} against {limited}");
}

#[test]
fn locked_wheels_stop_in_the_distance_that_the_surface_allows_and_do_not_steer() {
    for (surface, grip) in [(ASPHALT, 1.0), (GRASS, 0.6)] {
        let strong = |car: &mut CarDef| {
            car.aids.abs = false;
            car.axles.iter_mut().for_each(|axle| axle.brake_nm = 20_000.0);
        };
        let mut track = Track::new(flat(surface), tuned("hatchback", strong)).at_speed(20.0);
        let start = track.body();
        track.drive_until(CarControls { brake: 1.0, steer: 0.2, ..RELEASED }, |track| track.speed() < 0.05);
        let moved = start.rotation.inverse() * (track.body().position - start.position).as_vec3();
        let expected = 20.0 * 20.0 / (2.0 * 1.174 * 0.8 * grip * f64::from(GRAVITY));
        assert_near(f64::from(-moved.z) / expected, 1.0, 0.08);
        assert_near(moved.x, 0.0, 0.6);
    }
}

#[test]
fn the_handbrake_locks_only_the_rear_wheels() {
    let mut track = Track::on_asphalt(hatchback()).at_speed(15.0);
    track.drive(0.5, CarControls { handbrake: 1.0, ..RELEASED });
    let spins = track.read("wheel_spin");
    assert!(spins[0] > 30.0 && spins[1] > 30.0 && spins[2..] == [0.0, 0.0], "{spins:?}");
}

#[test]
fn tyres_hold_still_on_a_slope_even_while_the_car_is_awake() {
    for (along_x, along_z) in [(0.3, 0.0), (0.0, 0.3), (0.2, -0.2)] {
        let mut track = Track::new(ground(10.0, |x, z| (along_x * x + along_z * z, ASPHALT)), hatchback());
        let revving = CarControls { handbrake: 1.0, clutch: 1.0, throttle: 0.3, ..RELEASED };
        track.drive(6.0, revving);
        let settled = track.body().position;
        track.drive(60.0, revving);
        assert!(!track.is_asleep());
        assert_near(track.body().position.distance(settled), 0.0, 0.002);
        track.drive_until(CarControls { throttle: 0.0, ..revving }, Track::is_asleep);
    }
}

/// The roll in degrees, and the yaw rate, in a steady right-hand bend at about 20 m/s.
fn corner(mut track: Track) -> (f32, f32) {
    for _ in 0..track.world.setting().ticks_in(25.0) {
        track.step(CarControls { steer: 0.3, throttle: 0.3 * (20.5 - track.speed()), ..RELEASED });
    }
    let body = track.body();
    ((body.rotation * Vec3::X).y.to_degrees(), body.angular_velocity.y)
}

#[test]
fn it_leans_out_of_a_bend_and_anti_roll_bars_lessen_that() {
    let roll_with = |rate: f32| {
        let bars =
            |car: &mut CarDef| car.axles.iter_mut().for_each(|axle| axle.suspension.anti_roll_n_m = rate);
        corner(Track::on_asphalt(tuned("hatchback", bars)))
    };
    let ((soft, yaw_rate), (stiff, _)) = (roll_with(0.0), roll_with(19_633.0 / 2.0));
    assert!(yaw_rate < -0.15 && soft > 3.0, "{yaw_rate}, {soft}");
    // Bars of half the spring rate double the stiffness in roll, from which gravity takes its part.
    let (springs, gravity) = (19_633.0 * (1.39 * 1.39 + 1.423 * 1.423) / 2.0, 1225.9 * 9.81 * 0.558);
    assert_near(soft / stiff, (2.0 * springs - gravity) / (springs - gravity), 0.15);
}

#[test]
fn it_drives_the_same_at_every_tick_rate() {
    let at_rate = |tick_rate| {
        Track::in_setting(def!(SettingDef { tick_rate, ..SettingDef::new(flat(ASPHALT), vec![hatchback()]) }))
    };
    let (roll, yaw_rate) = corner(at_rate(60));
    for rate in [30, 50, 120] {
        let other = corner(at_rate(rate));
        assert_near(other.0 / roll, 1.0, 0.02);
        assert_near(other.1 / yaw_rate, 1.0, 0.02);
    }
}

#[test]
fn dampers_settle_a_bounce() {
    let settling_time = |damper: f32| {
        let fit =
            |car: &mut CarDef| car.axles.iter_mut().for_each(|axle| axle.suspension.damper_n_s_m = damper);
        let mut track = Track::on_asphalt(tuned("hatchback", fit));
        track.place(Body { velocity: Vec3::NEG_Y * 0.5, ..track.body() });
        track.drive_until(CarControls { brake: 1.0, ..RELEASED }, Track::is_asleep)
    };
    assert!(settling_time(150.0) > 3.0 * settling_time(1900.0));
}

#[test]
fn rough_ground_shakes_the_car_the_same_way_each_time() {
    let shake = |surface, seed| {
        let mut track =
            Track::in_setting(def!(SettingDef { seed, ..SettingDef::new(flat(surface), vec![hatchback()]) }))
                .at_speed(15.0);
        track.drive(2.0, RELEASED);
        let mut roll_rate = || {
            track.step(RELEASED);
            track.body().angular_velocity.z.abs()
        };
        (0..120).map(|_| roll_rate()).sum::<f32>() / 120.0
    };
    assert!(shake(ASPHALT, 1) < 0.001 && shake(GRAVEL, 1) > 0.02);
    assert_eq!(shake(GRAVEL, 1), shake(GRAVEL, 1));
    assert_ne!(shake(GRAVEL, 1), shake(GRAVEL, 2));
}

#[test]
fn a_six_wheeler_drives_on_all_its_axles() {
    let mut track = Track::on_asphalt(tuned("hatchback", |car| {
        car.axles.push(car.axles[1].clone());
        (car.axles[1].ahead_m, car.axles[1].drive, car.axles[2].drive) = (-0.7, 1.0, 1.0);
        car.centre_differential = Differential::LimitedSlip { preload_nm: 200.0, lock: 0.3 };
    }))
    .at_speed(20.0);
    track.drive(2.0, RELEASED);
    assert_near(track.body().position.y, 0.558, 0.01);
    track.read("wheel_spin").into_iter().for_each(|spin| assert_near(track.speed(), spin * 0.344, 0.2));
}

#[test]
fn controls_clamp_and_survive_the_trip_through_an_input() {
    let wild = CarControls {
        steer: -9.0,
        throttle: f32::NAN,
        brake: f32::INFINITY,
        clutch: -1.0,
        reverse: true,
        ..RELEASED
    };
    assert_eq!(
        CarControls::from(Input::from(wild)),
        CarControls { steer: -1.0, brake: 1.0, reverse: true, ..RELEASED }
    );
    assert_eq!(Input::from(RELEASED), Input::default());
}
