//! Two-wheelers: the benchmark bicycle with no hands on it, and a motorcycle under its rider.

use fullcircle_assets::preset;
use fullcircle_assets::surfaces::{ASPHALT, GRASS};
use fullcircle_sim::car::CarControls;
use fullcircle_sim::level::{LevelDef, SurfaceId};
use fullcircle_sim::{Body, Definition, Quat, SettingDef, Vec3, def};

use crate::layouts::{assert_refused, vehicle};
use crate::track::*;
use crate::walker::RATES;

/// The bicycle of Meijaard, Papadopoulos, Ruina and Schwab (2007), with its four bodies added up. Its tyres are knife
/// edges that do not slip, so these are as thin and as stiff as a file allows.
const BICYCLE: &str = include_str!("../models/bicycle.toml");
/// Between these speeds it rights itself, by the same paper.
const STABLE_SPEEDS: [f32; 2] = [4.2924, 6.0243];

fn on(level: LevelDef, vehicle: Definition, tick_rate: u32) -> Track {
    Track::in_setting(def!(SettingDef { tick_rate, ..SettingDef::new(level, vec![vehicle]) }))
}

/// In degrees to the right.
fn lean(track: &Track) -> f32 {
    let body = track.body();
    (-(body.rotation * Vec3::X).y).atan2(body.up().y).to_degrees()
}

/// The bicycle, coasting at a speed and given a roll rate about the ground. Lists its lean and steering in each tick.
fn pushed(speed: f32, roll_rate: f32, rate: u32, seconds: u32) -> Vec<[f32; 2]> {
    let mut track = on(flat(ASPHALT), vehicle("bicycle", BICYCLE), rate);
    let velocity = Vec3::new(0.8612 * roll_rate, 0.0, -speed);
    track.place(Body { velocity, angular_velocity: Vec3::NEG_Z * roll_rate, ..track.body() });
    for (wheel, radius) in [0.35, 0.3].into_iter().enumerate() {
        track.world.set_field(track.car, &format!("wheel_spin[{wheel}]"), f64::from(speed / radius)).unwrap();
    }
    let step = |_| {
        // The paper's bearings have no drag.
        let (body, lost) = (track.body(), speed - track.speed());
        track.place(Body { velocity: body.velocity + body.forward() * lost, ..body });
        track.step(COASTING);
        [lean(&track).to_radians(), track.read("steering")[0] as f32]
    };
    (0..seconds * rate).map(step).collect()
}

/// Whether it leans less in the last 4 s of 12 than in the 4 s before.
fn rights_itself(speed: f32, rate: u32) -> bool {
    let run = pushed(speed, 0.2, rate, 12);
    let most = |part: &[[f32; 2]]| part.iter().fold(0.0, |most, [lean, _]| lean.abs().max(most));
    let [_, before, after] = [0, 1, 2].map(|third| most(&run[third * run.len() / 3..][..run.len() / 3]));
    after < before && after < 0.5
}

#[test]
fn the_benchmark_bicycle_rights_itself_between_its_two_speeds() {
    for rate in RATES {
        let edges = [3.0, 8.0].map(|mut falls| {
            let mut stands = 5.0_f32;
            assert!(rights_itself(stands, rate) && !rights_itself(falls, rate), "{falls} m/s at {rate} Hz");
            for _ in 0..8 {
                let speed = stands.midpoint(falls);
                *if rights_itself(speed, rate) { &mut stands } else { &mut falls } = speed;
            }
            stands
        });
        println!("{rate} Hz: {edges:.2?} m/s");
        for (edge, right) in edges.into_iter().zip(STABLE_SPEEDS) {
            assert_near(edge / right, 1.0, 0.1);
        }
    }
}

#[test]
#[ignore = "needs FULLCIRCLE_TEST_DATA"]
fn the_benchmark_bicycle_answers_a_push_as_the_linear_equations_do() {
    let path = std::env::var("FULLCIRCLE_TEST_DATA").unwrap() + "/two-wheelers/benchmark-bicycle-push.csv";
    let text = std::fs::read_to_string(path).unwrap();
    let rows: Vec<Vec<f32>> = text
        .lines()
        .skip(1)
        .map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect())
        .collect();
    for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
        // The table is for 0.5 rad/s, which is too much to be linear.
        let run = pushed(rows[0][0], 0.1, 60, 3);
        let early = || rows.iter().filter(|row| (0.05..3.05).contains(&row[1]));
        let errors = [0, 1].map(|part| {
            let ours = |row: &[f32]| 5.0 * run[(row[1] * 60.0).round() as usize - 1][part];
            let peak = early().fold(0.0, |peak, row| row[2 + part].abs().max(peak));
            early().fold(0.0, |most, row| (ours(row) - row[2 + part]).abs().max(most)) / peak
        });
        println!("{} m/s: lean and steering are within {errors:.3?} of their peaks", rows[0][0]);
        // Where it is unstable, any error grows.
        assert!(rows[0][0] < STABLE_SPEEDS[0] || errors.iter().all(|&error| error < 0.15));
    }
}

fn motorcycle(surface: SurfaceId, rate: u32) -> Track {
    on(flat(surface), preset("motorcycle").unwrap(), rate)
}

/// Rides for a time without touching the bodywork down, and returns the most that it pitched, in degrees.
#[track_caller]
fn ride(track: &mut Track, seconds: f64, controls: impl Fn(&Track) -> CarControls) -> f32 {
    let mut pitch = 0.0_f32;
    for _ in 0..track.world.setting().ticks_in(seconds) {
        let controls = controls(track);
        track.step(controls);
        let context = (track.world.setting().tick_rate(), track.world.tick(), track.speed(), lean(track));
        assert!(track.world.impacts().is_empty() && lean(track).abs() < 55.0, "{context:?}: {controls:?}");
        pitch = pitch.max(track.body().forward().y.asin().to_degrees().abs());
    }
    pitch
}

fn holding(speed: f32, steer: f32) -> impl Fn(&Track) -> CarControls {
    move |track| CarControls { steer, throttle: (0.3 * (speed - track.speed())).clamp(0.0, 1.0), ..RELEASED }
}

#[test]
fn it_stands_pulls_away_reaches_its_top_speed_stops_and_sleeps() {
    for rate in RATES {
        let mut track = motorcycle(ASPHALT, rate);
        track.place(Body { rotation: Quat::from_rotation_z(0.1), ..track.body() });
        ride(&mut track, 4.0, |_| PARKED);
        assert!(track.is_asleep() && lean(&track).abs() < 0.5, "{} at {rate} Hz", lean(&track));
        let wheelie = ride(&mut track, 40.0, |_| FULL_THROTTLE);
        // The real one is reported to reach 290 km/h.
        assert_near(track.speed() * 3.6, 290.0, 12.0);
        let stoppie = ride(&mut track, 16.0, |_| CarControls { brake: 1.0, ..RELEASED });
        assert!(
            track.is_asleep() && lean(&track).abs() < 0.5 && wheelie.max(stoppie) < 10.0,
            "{wheelie} {stoppie}"
        );
    }
}

#[test]
fn it_countersteers_into_a_bend_and_leans_as_the_stick_asks() {
    for speed in [12.0, 25.0, 45.0, 70.0] {
        let mut track = motorcycle(ASPHALT, 60).at_speed(speed);
        ride(&mut track, 2.0, holding(speed, 0.0));
        ride(&mut track, 0.06, holding(speed, 1.0));
        assert!(track.read("steering")[0] < 0.0, "{speed}");
        ride(&mut track, 1.5, holding(speed, 1.0));
        assert_near(lean(&track), 46.0, 5.0);
        ride(&mut track, 3.0, holding(speed, 1.0));
        assert_near(lean(&track), 46.0, 1.0);
        // Wide tyres and spinning wheels take more lean than a thin bicycle would for the same bend.
        let cornering = -track.body().angular_velocity.y * track.speed() / 9.81;
        assert_near(cornering / lean(&track).to_radians().tan(), 0.85, 0.1);
        ride(&mut track, 3.0, holding(speed, 0.0));
        assert_near(lean(&track), 0.0, 1.0);
    }
}

/// Every key is all the way down or up, for a random time. Returns the highest speed.
fn ride_on_keys(mut track: Track, seed: u64) -> f32 {
    let (mut random, mut fastest) = (fastrand::Rng::with_seed(seed), 0.0_f32);
    for _ in 0..40 {
        let [throttle, brake] =
            random.choice([[1.0, 0.0], [1.0, 0.0], [1.0, 0.0], [0.0, 0.0], [0.0, 1.0]]).unwrap();
        let controls = CarControls { steer: random.i8(-1..=1).into(), throttle, brake, ..RELEASED };
        ride(&mut track, 0.1 + 2.0 * random.f64(), |_| controls);
        fastest = fastest.max(track.speed());
    }
    fastest
}

#[test]
fn keys_alone_do_not_throw_its_rider() {
    let seeds = if std::env::var_os("FULLCIRCLE_SWEEP").is_some() { 1000..1120 } else { 0..6_u64 };
    let speeds = seeds.map(|seed| {
        let surface = [ASPHALT, GRASS][seed as usize % 2];
        ride_on_keys(motorcycle(surface, RATES[seed as usize % 3]), seed)
    });
    assert!(speeds.fold(0.0, f32::max) > 35.0);
}

#[test]
fn the_same_rider_suits_a_cruiser_and_a_model() {
    let cruiser = "extends = 'motorcycle'
        rider.lean_deg = 35
        axles.0.alignment = { caster_deg = 32, trail_m = 0.14 }
        fork = { inertia_kg_m2 = 0.8, at_m = [0, 0.5, -0.56] }";
    for (seed, text) in (0..).zip([cruiser, include_str!("../models/model-motorcycle.toml")]) {
        for rate in RATES {
            assert!(ride_on_keys(on(flat(ASPHALT), vehicle("it", text), rate), seed) > 5.0);
        }
    }
}

#[test]
fn it_can_crash_and_the_throttle_picks_it_up() {
    for (speed, rate) in
        [12.0, 18.0, 25.0, 40.0].into_iter().flat_map(|speed| RATES.map(|rate| (speed, rate)))
    {
        let mut track = motorcycle(ASPHALT, rate).at_speed(speed);
        ride(&mut track, 2.0, holding(speed, 1.0));
        // A locked rear wheel in a bend.
        track.drive(1.0, CarControls { steer: 1.0, handbrake: 1.0, ..COASTING });
        track.drive(14.0, PARKED);
        assert!(lean(&track).abs() > 60.0 && track.is_asleep(), "{speed} at {rate} Hz: {:?}", track.body());
        for _ in 0..5 * rate {
            track.step(FULL_THROTTLE);
            assert!(track.body().velocity.y < 1.5, "{speed} at {rate} Hz: {:?}", track.body());
        }
        assert!(lean(&track).abs() < 3.0 && track.speed() > 3.0, "{speed} at {rate} Hz: {:?}", track.body());
    }
}

#[test]
fn it_parks_across_a_slope_and_turns_round_at_a_walk() {
    let mut track = on(ground(10.0, |x, _| (0.15 * x, ASPHALT)), preset("motorcycle").unwrap(), 60);
    ride(&mut track, 5.0, |_| PARKED);
    assert!(track.is_asleep() && lean(&track).abs() < 1.0, "{}", lean(&track));
    for speed in [1.5, 3.0, 5.0] {
        let mut track = motorcycle(ASPHALT, 60);
        ride(&mut track, 8.0, holding(speed, -1.0));
        assert_near(track.speed() / track.body().angular_velocity.y, 3.5, 1.0);
    }
    let mut track = motorcycle(ASPHALT, 60);
    ride(&mut track, 5.0, |_| CarControls { reverse: true, throttle: 0.3, steer: 0.5, ..RELEASED });
    assert!(track.speed() < -0.5);
}

#[test]
fn a_fork_or_a_rider_that_cannot_work_is_refused() {
    let bike = |keys: &str| format!("extends = 'motorcycle'\n{keys}");
    assert_refused(&bike("without = ['fork', 'rider']"), "axles", "needs a fork");
    assert_refused(&bike("fork.inertia_kg_m2 = 0.001"), "fork.inertia_kg_m2", "out of range");
    assert_refused(&bike("fork.at_m = [0, 0.5, -2]"), "fork.mass_kg", "from the steering axis");
    assert_refused(&bike("rider.lean_deg = 80"), "rider.lean_deg", "5 to 60");
    assert_refused(&bike("axles.1.steer = 0.2"), "axles.1.steer", "fork");
    assert_refused("extends = 'saloon'\nrider.lean_deg = 40", "rider", "fork");
}
