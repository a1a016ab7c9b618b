//! Stability control, and traction control and ABS on vehicles of every size.

use std::f32::consts::TAU;

use fullcircle_assets::surfaces::{ASPHALT, HARD};
use fullcircle_sim::car::{AutomaticDef, CarControls};
use fullcircle_sim::{Definition, ModelDef, Vec3, def};

use crate::drivetrains::{at_rate, car, file, slippery};
use crate::track::*;

/// A tenth-scale touring car of 1 kg.
const MODEL: &str = "
    body = { mass_kg = 1, centre_of_mass_height_m = 0.03, drag_area_m2 = 0.005, friction = 0.4, restitution = 0.1, \
             shapes = [{ shape.box.size_m = [0.18, 0.04, 0.36], at_m = [0, 0.04, 0] }] }
    motor = { torque_nm = 0.12, power_kw = 0.15, limit_rpm = 28000, ratio = 5 }
    steering = { lock_deg = 25, rate_deg_s = 400, ackermann = 0.8 }
    [[axles]]
    ahead_m = 0.13
    track_m = 0.2
    steer = 1
    brake_nm = 0.25
    suspension = { spring_n_m = 250, damper_n_s_m = 6, bump_m = 0.01, droop_m = 0.012 }
    tyre = { radius_m = 0.032, inertia_kg_m2 = 2e-5, grip = [1, 0.9], stiffness = [15, 12], sliding_grip = 0.8, rolling_resistance = 0.02 }
    [[axles]]
    ahead_m = -0.13
    track_m = 0.2
    drive = 1
    brake_nm = 0.15
    suspension = { spring_n_m = 250, damper_n_s_m = 6, bump_m = 0.01, droop_m = 0.012 }
    tyre = { radius_m = 0.032, inertia_kg_m2 = 2e-5, grip = [1, 1], stiffness = [15, 15], sliding_grip = 0.8, rolling_resistance = 0.02 }";

/// The angle between the nose and the path, in degrees, with the nose to the right.
pub fn sideslip(track: &Track) -> f32 {
    let velocity = track.body().rotation.inverse() * track.body().velocity;
    (-velocity.x).atan2(-velocity.z).to_degrees()
}

struct Swerve {
    /// The yaw rate 1 s and 1.75 s after the steering ends, as shares of its peak on the way back.
    yaw_left: [f32; 2],
    /// How far aside it is 1.07 s after the steering begins.
    aside_m: f32,
    most_sideslip: f32,
    most_tilt: f32,
}

/// The sine with dwell: one period at 0.7 Hz, which rests for 0.5 s at its second peak, while coasting.
fn sine_with_dwell(mut track: Track, stick: f32) -> Swerve {
    let (start, seconds) = (track.body(), track.world.setting().tick_seconds() as f32);
    let (period, dwell) = (1.0 / 0.7, 0.5);
    let (mut peak, mut swerve) =
        (0.0_f32, Swerve { yaw_left: [0.0; 2], aside_m: 0.0, most_sideslip: 0.0, most_tilt: 0.0 });
    for time in (0..).map(|tick| tick as f32 * seconds).take_while(|&time| time < period + dwell + 1.75) {
        let phase = (time - (time - 0.75 * period).clamp(0.0, dwell)).min(period) / period;
        track.step(CarControls { steer: stick * (TAU * phase).sin(), ..RELEASED });
        let yaw = track.body().angular_velocity.y * stick.signum();
        peak = peak.max(yaw);
        swerve.most_sideslip = swerve.most_sideslip.max(sideslip(&track).abs());
        swerve.most_tilt = swerve.most_tilt.max(track.body().up().angle_between(Vec3::Y).to_degrees());
        if time < 1.07 {
            swerve.aside_m =
                (track.body().position - start.position).as_vec3().dot(start.rotation * Vec3::X).abs();
        }
        swerve.yaw_left[usize::from(time > period + dwell + 1.0)] = yaw.abs() / peak.max(1e-3);
    }
    swerve
}

#[test]
fn stability_control_passes_the_sine_with_dwell_that_spins_the_car_without_it() {
    let mut runs = vec![
        ("saloon", 1.0, 22.2, 60),
        ("saloon", 0.3, 22.2, 120),
        ("hatchback", 0.8, 38.0, 30),
        ("electric", 0.6, 30.0, 60),
    ];
    let is_sweep = std::env::var_os("FULLCIRCLE_SWEEP").is_some();
    if is_sweep {
        let conditions = [(1.0, 35.0, 120), (0.7, 42.0, 30), (0.2, 15.0, 60), (0.9, 25.0, 60)];
        runs = ["saloon", "hatchback", "electric", "roadster"]
            .into_iter()
            .flat_map(|name| conditions.map(|(grip, speed, rate)| (name, grip, speed, rate)))
            .collect();
    }
    let mut failures = Vec::new();
    for (name, grip, speed, rate) in runs {
        let [off, on] = [false, true].map(|is_on| {
            let vehicle = tuned(name, |car| {
                (car.aids.stability_control, car.aids.traction_control, car.steering.full_input_g) =
                    (is_on, true, None);
                if car.gearbox.is_manual(&car.engine) {
                    car.gearbox.automatic = Some(def!(AutomaticDef { up_rpm: 6000.0, down_rpm: 3000.0 }));
                }
            });
            let lock = car(&vehicle).steering.lock_deg;
            let Track { world, car } = at_rate(slippery(flat(HARD), grip), vehicle, rate).at_speed(speed);
            [5.0, -8.0, 12.0, -18.0]
                .map(|degrees| sine_with_dwell(Track { world: world.clone(), car }, degrees / lock))
        });
        let most = |runs: &[Swerve], of: fn(&Swerve) -> f32| runs.iter().map(of).fold(f32::MIN, f32::max);
        let [slip_off, slip] = [&off, &on].map(|runs| most(runs, |run| run.most_sideslip));
        let (yaw, later) = (most(&on, |run| run.yaw_left[0]), most(&on, |run| run.yaw_left[1]));
        let (aside, tilt) = (-most(&on, |run| -run.aside_m), most(&on, |run| run.most_tilt));
        let line = format!(
            "{name}, grip {grip}, {speed} m/s: slip {slip:.1}° for {slip_off:.0}°, yaw {yaw:.2} {later:.2}, {aside:.2} m, tilt {tilt:.0}°"
        );
        println!("{line}");
        let passes = yaw < 0.35 && later < 0.2 && aside > 1.83 * grip && slip < 10.0 && tilt < 20.0;
        if !passes || (!is_sweep && slip_off < 45.0) {
            failures.push(line);
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn stability_control_leaves_an_ordinary_bend_alone() {
    let mut track = Track::on_asphalt(file("extends = 'electric'")).at_speed(20.0);
    for tick in 0..240 {
        track.step(CarControls { steer: (tick as f32 / 120.0).min(0.45), throttle: 0.33, ..RELEASED });
        assert_eq!([track.read("oversteer_control"), track.read("understeer_control")], [[0.0], [0.0]]);
    }
    assert!(-track.body().angular_velocity.y * track.speed() > 4.5);
}

/// The fastest and the slowest tread, as shares of the speed.
fn treads(track: &Track, vehicle: &Definition) -> [f32; 2] {
    let radii = vehicle.model.wheels().into_iter().map(|place| car(vehicle).axles[place.axle].tyre.radius_m);
    let shares =
        radii.zip(track.read("wheel_spin")).map(|(radius, spin)| radius * spin as f32 / track.speed());
    shares.fold([0.0, f32::MAX], |[most, least], share| [share.max(most), share.min(least)])
}

fn assert_aids_work(mut vehicle: Definition, grip: f32, speed: f32) {
    let mut run = |traction_control: bool, abs: bool, rate: u32| {
        let ModelDef::Car(def) = &mut vehicle.model else { unreachable!() };
        (def.aids.traction_control, def.aids.abs) = (traction_control, abs);
        let mut track = at_rate(slippery(flat(HARD), grip), vehicle.clone(), rate);
        track.drive(2.0, CarControls { start_engine: true, ..PARKED });
        let (mut seconds, mut fastest, mut slowest) = (0.0, 0.0_f32, 1.0_f32);
        while track.speed() < speed && seconds < 30.0 {
            track.step(FULL_THROTTLE);
            seconds += 1.0 / rate as f32;
            fastest =
                fastest.max(if track.speed() > speed / 3.0 { treads(&track, &vehicle)[0] } else { 0.0 });
        }
        let start = track.body().position;
        for _ in 0..30 * rate {
            if track.speed() > 1.5 {
                track.step(CarControls { brake: 1.0, ..COASTING });
                slowest = slowest.min(treads(&track, &vehicle)[1]);
            }
        }
        (seconds, fastest, track.body().position.distance(start), slowest)
    };
    let (spinning, locking) = (run(false, true, 60), run(true, false, 60));
    for rate in [30, 120] {
        let (seconds, fastest, metres, slowest) = run(true, true, rate);
        println!(
            "grip {grip}, {rate} Hz: {seconds:.2} s for {:.2}, tread {fastest:.2} for {:.2}; {metres:.1} m for {:.1}, tread {slowest:.2} for {:.2}",
            spinning.0, spinning.1, locking.2, locking.3
        );
        assert!(fastest < 1.35 && spinning.1 > 1.5 && seconds < spinning.0);
        assert!(slowest > 0.7 && locking.3 < 0.1 && metres < locking.2);
    }
}

#[test]
fn traction_control_and_abs_suit_a_formula_car() {
    [1.0, 0.3].into_iter().for_each(|grip| assert_aids_work(file("extends = 'formula'"), grip, 30.0));
}

#[test]
fn traction_control_and_abs_suit_a_model_of_one_kilogram() {
    [1.0, 0.3].into_iter().for_each(|grip| assert_aids_work(file(MODEL), grip, 9.0));
}

#[test]
fn traction_control_and_abs_suit_a_motorcycle() {
    // The rider would otherwise spare the tyres too.
    let vehicle = file("extends = 'motorcycle'\nrider.eases_pedals = false");
    [0.5, 0.25].into_iter().for_each(|grip| assert_aids_work(vehicle.clone(), grip, 20.0));
}

#[test]
fn traction_control_keeps_the_tail_in_at_full_throttle_in_a_bend() {
    let most_sideslip = |is_on: bool| {
        let mut track = Track::new(flat(ASPHALT), tuned("formula", |car| car.aids.traction_control = is_on));
        track.drive_until(CarControls { throttle: 0.25, ..RELEASED }, |track| track.speed() > 14.0);
        let step = |_| {
            track.step(CarControls { steer: 0.4, ..FULL_THROTTLE });
            sideslip(&track).abs()
        };
        (0..180).map(step).fold(0.0, f32::max)
    };
    let [on, off] = [true, false].map(most_sideslip);
    assert!(on < 8.0 && off > 45.0, "{on}, {off}");
}

#[test]
fn traction_control_keeps_regeneration_from_locking_the_wheels_on_ice() {
    let slowest = |is_on: bool| {
        let vehicle =
            tuned("electric", |car| (car.aids.traction_control, car.aids.stability_control) = (is_on, false));
        let mut track = Track::new(slippery(flat(HARD), 0.15), vehicle.clone());
        track.drive_until(CarControls { throttle: 0.33, ..RELEASED }, |track| track.speed() > 10.0);
        track.drive(2.0, RELEASED);
        treads(&track, &vehicle)[1]
    };
    assert!(slowest(true) > 0.9 && slowest(false) < 0.5, "{}, {}", slowest(true), slowest(false));
}
