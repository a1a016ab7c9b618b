//! Drifting, jumping, control in the air, self-righting, loops and walls.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::car::CarControls;
use fullcircle_sim::level::{LevelDef, MeshDef};
use fullcircle_sim::{Body, DVec3, Definition, KindId, Quat, Seat, Shape, Vec3, def, self_check};

use crate::drivetrains::{CVT, TURBO, at_rate, file};
use crate::stability::sideslip;
use crate::track::*;
use crate::yard::any_rotation;

const RATES: [u32; 3] = [30, 60, 120];
const JUMP: CarControls = CarControls { jump: true, ..RELEASED };

fn arcade(keys: &str) -> Definition {
    file(&format!("extends = 'arcade'\n{keys}"))
}

/// Steps for a time, and gives the body after each tick.
fn record(track: &mut Track, seconds: f64, mut driver: impl FnMut(&Track) -> CarControls) -> Vec<Body> {
    let ticks = track.world.setting().ticks_in(seconds);
    let step = |_| {
        track.step(driver(track));
        track.body()
    };
    (0..ticks).map(step).collect()
}

fn cruising(track: &Track, speed: f32) -> CarControls {
    CarControls { throttle: 0.3 + speed - track.body().velocity.length(), ..RELEASED }
}

#[test]
fn a_drift_holds_its_angle_and_its_bend_and_then_straightens() {
    let saloon = "extends = 'saloon'\narcade.drift = { angle_deg = 50, cornering_g = 1.2, from_m_s = 8 }";
    let cars = [(arcade(""), 35.0, 2.0), (file(saloon), 50.0, 1.2)];
    for ((vehicle, angle, g), (rate, speed, side)) in cars
        .iter()
        .flat_map(|car| [(30, 30.0, 1.0), (60, 12.0, -1.0), (120, 20.0, 1.0)].map(|run| (car, run)))
    {
        let mut track = at_rate(flat(ASPHALT), vehicle.clone(), rate).at_speed(speed);
        for (steer, angle, g) in [(side, *angle, *g), (-side, angle / 2.0, g / 5.0)] {
            let run =
                record(&mut track, 2.0, |track| CarControls { steer, drift: true, ..cruising(track, speed) });
            let [before, after] = [run[run.len() - 2], run[run.len() - 1]].map(|body| body.velocity);
            let cornering = (after - before).dot(before.normalize().cross(Vec3::Y)) * rate as f32 / 9.81;
            println!(
                "{rate} Hz, {speed} m/s: {:.1}° and {cornering:.2} g at {:.1} m/s",
                sideslip(&track),
                after.length()
            );
            assert_near(side * sideslip(&track), angle, 1.0);
            assert_near(side * cornering, g, 0.05);
            assert!((after.length() - speed).abs() < 1.0 && run.iter().all(|body| body.up().y > 0.98));
        }
        track.drive(1.2, RELEASED);
        assert!(
            sideslip(&track).abs() < 1.0 && track.body().angular_velocity.length() < 0.05,
            "{:?}",
            track.body()
        );
        track.drive_until(CarControls { drift: true, steer: 1.0, ..PARKED }, Track::is_asleep);
    }
}

#[test]
fn a_jump_reaches_its_height_once_for_each_press() {
    for (rate, height, speed) in [(30, 2.0, 0.0), (60, 0.5, 20.0), (120, 6.0, 0.0), (60, 2.0, 25.0)] {
        let vehicle = arcade(&format!("arcade.jump.height_m = {height}"));
        let mut track = at_rate(flat(ASPHALT), vehicle, rate).at_speed(speed);
        track.drive(1.0, COASTING);
        let start = track.body().position.y;
        let rise = |run: Vec<Body>| run.iter().map(|body| body.position.y - start).fold(0.0, f64::max);
        let once = rise(record(&mut track, 4.0, |_| JUMP));
        assert!(track.read("jumped") == [1.0] && track.body().up().y > 0.99);
        // Three presses in a flight, of which the last is one too many.
        track.step(RELEASED);
        let mut ticks = 0..;
        let mut is_down =
            |_: &Track| ticks.next().is_some_and(|tick| [0, rate / 5, 2 * rate / 5].contains(&tick));
        let twice = rise(record(&mut track, 4.0, |track| CarControls { jump: is_down(track), ..RELEASED }));
        println!("{rate} Hz, {height} m: {once:.2} and {twice:.2}");
        assert_near(once, height, 0.03 + 0.03 * height);
        assert_near(twice, 2.0 * height, 0.03 + 0.06 * height);
        assert_eq!(track.read("jumped"), [3.0]);
    }
}

#[test]
fn in_the_air_it_turns_as_asked_and_then_comes_level() {
    let cases = [
        (CarControls { pitch: 1.0, ..RELEASED }, Vec3::X * 200.0),
        (CarControls { steer: 1.0, ..RELEASED }, Vec3::NEG_Y * 120.0),
        (CarControls { steer: 1.0, handbrake: 1.0, ..RELEASED }, Vec3::NEG_Z * 300.0),
    ];
    for (rate, (controls, asked)) in RATES.into_iter().zip(cases) {
        let mut track = at_rate(flat(ASPHALT), arcade(""), rate);
        track.place(Body::at(DVec3::Y * 100.0, Quat::IDENTITY));
        track.drive(0.6, controls);
        let spin = (track.body().rotation.inverse() * track.body().angular_velocity).map(f32::to_degrees);
        assert!(spin.distance(asked) < 2.0, "{spin}");
        track.drive(1.8, RELEASED);
        assert!(
            track.body().up().y > 0.99 && track.body().angular_velocity.length() < 0.3,
            "{:?}",
            track.body()
        );
    }
}

#[test]
fn it_rights_itself_from_any_fall() {
    let falls = if std::env::var_os("FULLCIRCLE_SWEEP").is_some() { 150 } else { 12 };
    let plain = "without = ['arcade.air_control']";
    let truck = file("extends = 'truck'\nwithout = ['damage']\narcade.self_righting.after_s = 1");
    for vehicle in [arcade(plain), truck] {
        let (mut random, mut overturned, mut slowest) = (Rng::with_seed(20), 0, 0.0_f64);
        for rate in RATES.into_iter().cycle().take(falls) {
            let mut track = at_rate(flat(ASPHALT), vehicle.clone(), rate);
            track.place(Body::at(DVec3::Y * 5.0, any_rotation(&mut random)));
            let mut has_hopped = false;
            let run = record(&mut track, 12.0, |track| {
                has_hopped |= track.read("righting")[0] > 0.0;
                PARKED
            });
            let last_down =
                run.iter().rposition(|body| body.up().y < 0.6).unwrap_or(0) as f64 / f64::from(rate);
            (overturned, slowest) = (overturned + usize::from(has_hopped), slowest.max(last_down));
            assert!(track.body().up().y > 0.99 && track.is_asleep(), "{:?}", track.body());
        }
        println!("{overturned} of {falls} overturned, and the last was up {slowest:.1} s after the drop");
        assert!(overturned >= falls / 4);
    }
}

#[test]
fn a_car_that_is_pinned_on_its_roof_gives_up_and_sleeps() {
    let roof = piece(Shape::Box { size_m: [40.0, 1.0, 40.0] }, [0.0, 1.95, 60.0]);
    let mut track = Track::new(with_piece(roof), arcade(""));
    track.place(Body::at(DVec3::new(0.0, 0.9, 60.0), Quat::from_rotation_z(PI)));
    track.drive_until(PARKED, Track::is_asleep);
    assert!(track.body().up().y < 0.0 && track.read("righting_tries") == [3.0]);
}

/// Flat ground, and a strip between pairs of points.
fn with_strip(edges: impl Iterator<Item = [Vec3; 2]>) -> LevelDef {
    let vertices_m: Vec<[f32; 3]> = edges.flatten().map(Into::into).collect();
    let quad = |at: u32| [[at, at + 1, at + 2], [at + 1, at + 3, at + 2]];
    let triangles = (0..vertices_m.len() as u32 - 2).step_by(2).flat_map(quad).collect();
    def!(LevelDef {
        meshes: vec![def!(MeshDef { vertices_m, triangles, surface: ASPHALT })],
        ..flat(ASPHALT)
    })
}

/// Whether it goes over the top on the road, and comes out at the far side on its wheels.
fn loops(vehicle: Definition, radius: f32, speed: f32, rate: u32) -> bool {
    // The road is 8 m wide, and moves 10 m aside. It is turned so that straight ahead follows it.
    let turned = Quat::from_rotation_y((10.0 / (TAU * radius)).atan());
    let edges = (0..=64_u8).map(|step| {
        let (share, start) = (f32::from(step) / 64.0, Vec3::NEG_Z * 120.0);
        let (sine, cosine) = (TAU * share).sin_cos();
        [-4.0, 4.0].map(|side| {
            start + turned * Vec3::new(10.0 * share + side, radius * (1.0 - cosine), -radius * sine)
        })
    });
    let mut track = at_rate(with_strip(edges), vehicle, rate);
    let seconds = f64::from((160.0 + TAU * radius) / speed) + 3.0;
    // The road keeps one angle to the loop's axis, and so does the driver.
    let slant = |forward: Vec3| forward.dot(turned * Vec3::X);
    let run = record(&mut track, seconds, |track| CarControls {
        steer: 8.0 * (slant(Vec3::NEG_Z) - slant(track.body().forward())),
        ..cruising(track, speed)
    });
    let is_on_top = |body: &Body| body.up().y < -0.98 && body.position.y > f64::from(2.0 * radius - 0.7);
    let slowest = run
        .iter()
        .filter(|body| body.position.y > 1.0)
        .map(|body| body.velocity.length())
        .fold(speed, f32::min);
    let end = track.body();
    println!("{radius} m at {speed} m/s, {rate} Hz: slowest {slowest:.1}, ends at {:.1}", end.position);
    let exit = run.iter().skip_while(|body| !is_on_top(body)).find(|body| body.position.y < 1.0);
    exit.is_some_and(|body| body.position.x > 6.0 && body.up().y > 0.8)
        && end.position.z < -140.0
        && end.up().y > 0.99
}

#[test]
fn it_holds_to_a_loop_that_it_is_too_slow_for() {
    for (radius, speed, rate) in
        [(12.0, 8.0, 30), (12.0, 8.0, 120), (6.0, 7.0, 60), (6.0, 20.0, 60), (12.0, 35.0, 30)]
    {
        assert!(loops(arcade(""), radius, speed, rate));
    }
    assert!(!loops(arcade("without = ['arcade.adhesion']"), 12.0, 8.0, 60));
    assert!(!loops(arcade("arcade.adhesion.steepest_deg = 100"), 12.0, 8.0, 60));
}

/// Drives up a curved foot onto a wall on the right, and then along it for 5 s.
fn on_wall(vehicle: Definition, rate: u32) -> Track {
    let foot = (0..=12_u8).map(|step| (FRAC_PI_2 * f32::from(step) / 12.0).sin_cos());
    let section = foot.map(|(sine, cosine)| [15.0 + 5.0 * sine, 5.0 - 5.0 * cosine]).chain([[20.0, 40.0]]);
    let mut track =
        at_rate(with_strip(section.map(|[x, y]| [-400.0, 20.0].map(|z| Vec3::new(x, y, z)))), vehicle, rate);
    track.place(Body { rotation: Quat::from_rotation_y(-0.5), ..track.body() });
    record(&mut track, 10.0, |track| {
        let body = track.body();
        let steer = if body.position.y > 7.0 { -2.0 * body.forward().y } else { 0.0 };
        CarControls { steer, ..cruising(track, 15.0) }
    });
    track
}

#[test]
fn it_drives_along_a_wall_and_leaves_it_when_it_slows_or_jumps() {
    let is_on_wall = |track: &Track| track.body().up().x < -0.99 && track.body().position.y > 7.0;
    for rate in RATES {
        let mut track = on_wall(arcade(""), rate);
        let before = track.body().position.y;
        record(&mut track, 3.0, |track| cruising(track, 15.0));
        println!("{rate} Hz: from {before:.2} to {:.2} m up", track.body().position.y);
        assert!(is_on_wall(&track) && (track.body().position.y - before).abs() < 0.5, "{:?}", track.body());
        track.drive(8.0, if rate == 60 { JUMP } else { PARKED });
        assert!(track.body().position.y < 3.0, "{:?}", track.body());
    }
    assert!(!is_on_wall(&on_wall(arcade("without = ['arcade.adhesion']"), 60)));
    let mut parked = on_wall(arcade("arcade.adhesion.from_m_s = 0"), 60);
    parked.drive_until(PARKED, Track::is_asleep);
    assert!(is_on_wall(&parked));
}

#[test]
fn all_of_it_replays_exactly_from_the_state() {
    for vehicle in [arcade(""), file("extends = 'electric'"), file(TURBO), file(CVT)] {
        let mut track = Track::on_asphalt(vehicle).at_speed(20.0);
        track
            .world
            .spawn(KindId(0), Body::at(DVec3::new(30.0, 0.9, 0.0), Quat::from_rotation_z(PI)))
            .unwrap();
        for tick in 0..45 {
            let controls = CarControls { steer: 1.0, drift: true, jump: tick == 30, ..FULL_THROTTLE };
            track.world.step_checked(&[(Seat::driver(track.car), controls.into())]).unwrap();
        }
        self_check(&mut track.world, 45, 7).unwrap();
    }
}

#[test]
fn a_car_takes_only_the_controls_that_its_file_uses() {
    for (name, has_them) in [("arcade", true), ("hatchback", false)] {
        let track = Track::on_asphalt(tuned(name, |_| {}));
        for control in ["jump", "drift", "pitch"] {
            assert_eq!(track.world.setting().kinds()[0].control(0, control).is_some(), has_them);
        }
    }
}
