//! Ribbed kerbs at racing speeds, and gaps.

use fullcircle_assets::preset;

use super::*;
use crate::track::*;

/// A stiff car whose wheels have no mass.
const PLAIN_GT3: &str = "
    extends = 'roadster'
    without = ['body.couplings', 'body.shapes.1']
    body.mass_kg = 1330
    body.centre_of_mass_height_m = 0.38
    body.inertia_kg_m2 = { roll = 450, pitch = 1700, yaw = 1900 }
    body.shapes.0 = { shape.box.size_m = [2.04, 0.9, 4.6], at_m = [0, 0.52, 0] }
    axles.all.tyre = { radius_m = 0.345, grip = [1.6, 1.55], stiffness = [30, 28] }
    axles.all.suspension = { spring_n_m = 180000, damper_n_s_m = 9000, bump_m = 0.04, droop_m = 0.04 }
    axles.0 = { ahead_m = 1.43, track_m = 1.68, suspension.anti_roll_n_m = 80000 }
    axles.1 = { ahead_m = -1.08, track_m = 1.66 }";

/// The most tilt and turn in degrees, and the count of impacts, when the right wheels cross 20 m of ribs 0.5 m apart.
fn worst_on_ribs(vehicle: &Definition, height: f32, speeds: [f32; 2]) -> (f32, f32, usize) {
    let runs = std::env::var("FULLCIRCLE_KERB_RUNS").map_or(10, |runs| runs.parse::<u16>().unwrap());
    let mut worst = (0.0_f32, 0.0_f32, 0);
    for (rate, run) in RATES.into_iter().flat_map(|rate| (0..runs).map(move |run| (rate, f32::from(run)))) {
        let speed = speeds[0] + (speeds[1] - speeds[0]) * run / f32::from(runs - 1);
        let start = speed / 2.0 + (run * 0.618).fract();
        let rib = |half: u8| [start + 0.25 * f32::from(half), if half % 2 == 1 { height } else { 0.001 }];
        let mut level = road([]);
        level.meshes.push(strip([0.3, 3.0], (0..=80).map(rib)));
        let mut track = Track::at_rate(level, vehicle, rate);
        track.launch(speed, COASTING);
        for _ in 0..track.world.setting().ticks_in(f64::from(1.5 + 20.0 / speed)) {
            track.step(COASTING);
            let turn = track.body().forward().x.asin().abs().to_degrees();
            worst = (worst.0.max(track.tilt()), worst.1.max(turn), worst.2 + track.world.impacts().len());
        }
        assert!(track.ahead() > start + 20.0, "{speed} m/s at {rate} Hz");
    }
    worst
}

#[test]
fn a_gt3_car_only_rumbles_on_a_ribbed_kerb() {
    let sprung = "extends = 'gt3'\naxles.all.suspension.unsprung_kg = 45\naxles.all.tyre.spring_n_m = 320000";
    for car in [preset("gt3").unwrap(), vehicle(PLAIN_GT3), vehicle(sprung)] {
        let (tilt, turn, impacts) = worst_on_ribs(&car, 0.025, [15.0, 60.0]);
        println!("{} on ribs: tilts {tilt:.2}°, turns {turn:.2}°, {impacts} impacts", car.name);
        assert!(tilt < 5.0 && turn < 5.0 && impacts == 0);
    }
}

#[test]
fn a_kart_stays_upright_on_low_ribs() {
    let (tilt, turn, impacts) = worst_on_ribs(&preset("kart").unwrap(), 0.01, [15.0, 60.0]);
    println!("kart on ribs: tilts {tilt:.2}°, turns {turn:.2}°, {impacts} impacts");
    assert!(tilt < 10.0);
}

#[test]
fn a_tyre_sinks_into_a_gap_as_a_circle_does_and_drives_out() {
    for (width, rate) in [0.03_f32, 0.13].into_iter().flat_map(|width| RATES.map(|rate| (width, rate))) {
        let mut track = Track::at_rate(gaps(width, [-1.5088, 0.8839]), &hatchback(), rate);
        track.drive_until(PARKED, Track::is_asleep);
        let (body, sunk) = (track.body(), 0.344 - (0.344_f32.powi(2) - width * width / 4.0).sqrt());
        for wheel in track.wheels() {
            let hub = body.position.y + f64::from((body.rotation * wheel.hub).y);
            assert_near(0.344 - hub, sunk.into(), 0.0006);
        }
        track.drive(4.0, FULL_THROTTLE);
        assert!(track.ahead() > 3.0, "{width} m at {rate} Hz");
    }
}

#[test]
fn a_tyre_rides_along_a_slot_that_is_narrower_than_itself() {
    let mut level = road([]);
    level.meshes = [[-9.0, 0.66], [0.74, 9.0]].map(|sides| strip(sides, [[-9.0, 0.0], [99.0, 0.0]])).into();
    let mut track = Track::new(level, hatchback());
    track.launch(10.0, COASTING);
    for _ in 0..180 {
        track.step(COASTING);
        assert!(track.tilt() < 0.6 && track.wheels().iter().all(|wheel| wheel.is_grounded));
    }
    assert!(track.speed() > 9.0);
}
