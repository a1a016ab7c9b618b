use fullcircle_sim::car::{DownforceDef, FastDampingDef, StopDef};
use fullcircle_sim::level::AIR_DENSITY;

use super::*;

/// The highest and the lowest that the body goes after an upward kick, from where it stood.
fn bounce(vehicle: Definition, speed: f32) -> [f64; 2] {
    let mut track = on_asphalt(vehicle, 120);
    kick(&mut track, Vec3::Y * speed, Vec3::ZERO);
    (0..120).fold([0.0; 2], |[high, low], _| {
        track.step(COASTING);
        let height = track.body().position.y - 0.5;
        [height.max(high), height.min(low)]
    })
}

/// How far a mass on a spring goes when it is kicked to 1 m/s.
fn first_peak(radians_a_second: f64, ratio: f64) -> f64 {
    (-ratio * ratio.acos() / (1.0 - ratio * ratio).sqrt()).exp() / radians_a_second
}

/// How far the body sinks when downforce makes it so many times as heavy.
fn sink(mut vehicle: Definition, weights: f32, tick_rate: u32) -> f64 {
    let ModelDef::Car(car) = &mut vehicle.model else { panic!("it is not a car") };
    let area = (weights - 1.0) * 500.0 * GRAVITY / (0.5 * AIR_DENSITY * 50.0 * 50.0);
    car.downforce = Some(def!(DownforceDef { front_m2: area, rear_m2: area }));
    let mut track = on_asphalt(vehicle, tick_rate);
    (0..3).for_each(|_| launch(&mut track, 50.0));
    0.5 - track.body().position.y
}

#[test]
fn a_frequency_and_a_ratio_give_that_bounce() {
    for (hertz, ratio) in [(1.2, 0.2), (2.5, 0.4)] {
        let vehicle = plain(|axle| {
            let suspension = &mut axle.suspension;
            (suspension.spring_n_m, suspension.damper_n_s_m) = (0.0, 0.0);
            (suspension.frequency_hz, suspension.damping_ratio) = (Some(hertz), Some(ratio));
        });
        let expected = 0.2 * first_peak(std::f64::consts::TAU * f64::from(hertz), ratio.into());
        assert_near(bounce(vehicle, -0.2)[1], -expected, 0.05 * expected);
    }
}

#[test]
fn bump_and_rebound_each_have_their_damper() {
    let vehicle = || {
        plain(|axle| (axle.suspension.damper_n_s_m, axle.suspension.rebound_n_s_m) = (1000.0, Some(3000.0)))
    };
    assert_near(bounce(vehicle(), -0.4)[1], -0.4 * first_peak(10.0, 0.2), 0.001);
    assert_near(bounce(vehicle(), 0.4)[0], 0.4 * first_peak(10.0, 0.6), 0.001);
}

#[test]
fn a_damper_is_softer_only_above_its_knee() {
    let with =
        |fast_damping, speed| bounce(plain(|axle| axle.suspension.fast_damping = fast_damping), speed)[1];
    let knee = Some(def!(FastDampingDef { above_m_s: 0.1, share: 0.25 }));
    assert_near(with(knee, -0.09), with(None, -0.09), 1e-4);
    // Between a damper of a quarter of the rate and one of half.
    assert!((first_peak(10.0, 0.2)..first_peak(10.0, 0.1)).contains(&-with(knee, -1.0)));
}

#[test]
fn a_bump_stop_pushes_with_the_square_of_its_squash() {
    let stop = def!(StopDef { length_m: 0.1, force_n: 10_000.0 });
    for travel in [0.04_f32, 0.1, 0.14] {
        let force = 25_000.0 * travel + 1e6 * (travel - 0.05).max(0.0).powi(2);
        let vehicle = plain(|axle| axle.suspension.bump_stop = Some(stop));
        assert_near(sink(vehicle, 1.0 + force / (250.0 * GRAVITY), 120), travel.into(), 0.002);
    }
}

#[test]
fn a_droop_stop_holds_the_body_down() {
    let stop = def!(StopDef { length_m: 0.14, force_n: 9800.0 });
    let force = 25_000.0 * 0.04 + 5e5 * 0.03 * 0.03;
    let vehicle = plain(|axle| axle.suspension.droop_stop = Some(stop));
    assert_near(sink(vehicle, 1.0 - force / (250.0 * GRAVITY), 120), -0.04, 0.001);
}

#[test]
fn stiff_springs_carry_many_times_the_weight_at_every_tick_rate() {
    for tick_rate in [30, 50, 60, 120] {
        for tyre in [None, Some(500_000.0)] {
            let vehicle = plain(|axle| {
                (axle.suspension.spring_n_m, axle.suspension.damper_n_s_m) = (300_000.0, 9000.0);
                (axle.suspension.anti_roll_n_m, axle.tyre.spring_n_m) = (150_000.0, tyre);
            });
            let expected = 9.0 * 250.0 * G * f64::from(1.0 / 300_000.0 + tyre.map_or(0.0, f32::recip));
            assert_near(sink(vehicle, 10.0, tick_rate), expected, 0.02 * expected);
        }
    }
}

#[test]
fn a_file_gives_a_spring_either_way_in_place_of_the_one_that_it_extends() {
    let text = "extends = 'saloon'
        axles.all.suspension = { frequency_hz = 2, damping_ratio = 0.5, rebound_n_s_m = 900 }
        axles.1.suspension = { spring_n_m = 30000, rebound_damping_ratio = 1 }";
    let vehicle = parse(text).unwrap();
    let [front, rear] = [0, 1].map(|axle| car_of(&vehicle).axles[axle].suspension.clone());
    assert_near(front.spring(300.0), 47_374.0, 1.0);
    assert_eq!(
        (front.damper(300.0)[1], rear.spring(300.0), rear.damper(300.0)),
        (900.0, 30_000.0, [3000.0, 6000.0])
    );

    // Three axles share the weight by their springs, which here follow from that weight.
    let mut truck =
        on_asphalt(parse("extends = 'truck'\naxles.all.suspension.frequency_hz = 1.5").unwrap(), 60);
    let start = truck.body();
    truck.drive_until(PARKED, Track::is_asleep);
    assert!(truck.body().position.distance(start.position) < 1e-3);
    assert!(truck.body().rotation.angle_between(start.rotation) < 1e-3);
}

#[test]
fn what_cannot_work_is_refused_by_its_key() {
    for (keys, expected) in [
        ("suspension = { frequency_hz = 2, spring_n_m = 9 }", "frequency_hz: give this or spring_n_m"),
        ("suspension.frequency_hz = 40", "frequency_hz: 40 is out of range; use 0.3 to 15"),
        ("suspension.damping_ratio = nan", "damping_ratio"),
        ("suspension.rebound_n_s_m = -1", "rebound_n_s_m: -1 is out of range"),
        (
            "suspension.bump_stop = { length_m = 1, force_n = 9 }",
            "bump_stop.length_m: 1 is out of range; use 0.001 to 0.08",
        ),
        ("suspension.unsprung_kg = 200", "suspension.unsprung_kg: 200 is out of range"),
        ("suspension.roll_centre_m = 1", "roll_centre_m: 1 is out of range; use -0.44 to 0.44"),
        ("suspension.anti_dive = 3", "anti_dive: 3 is out of range"),
        ("suspension.anti_squat = 0.5", "axles.0.suspension.anti_squat: this axle has no torque"),
        ("suspension.solid.spring_track_m = 2", "solid.spring_track_m: 2 is out of range"),
        ("tyre.spring_n_m = 100", "tyre.spring_n_m: 100 is out of range"),
        ("tyre.damper_n_s_m = 100", "tyre.damper_n_s_m: it needs"),
        ("alignment.camber_deg = 45", "alignment.camber_deg: 45 is out of range; use -20 to 20"),
        ("alignment.caster_deg = 5", "axles.1.alignment.caster_deg: only an axle that steers"),
    ] {
        let problem = parse(&format!("extends = 'roadster'\naxles.all.{keys}")).unwrap_err();
        assert!(problem.contains(expected), "{problem}");
    }
    let undamped = parse("extends = 'apc'\nwithout = ['tracks.suspension.damper_n_s_m']").unwrap_err();
    assert!(undamped.contains("missing field `damper_n_s_m`"), "{undamped}");
    assert!(
        parse("extends = 'apc'\ntracks.suspension.solid.spring_track_m = 1")
            .unwrap_err()
            .contains("only a pair")
    );
}
