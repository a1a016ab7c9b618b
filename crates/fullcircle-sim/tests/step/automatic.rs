//! Automatic gearboxes on hills and under loads, and pulling away.

use fullcircle_assets::surfaces::{ASPHALT, GRAVEL};
use fullcircle_assets::{preset, presets};
use fullcircle_sim::car::{CarControls, GearboxDef};
use fullcircle_sim::joint::Anchor;
use fullcircle_sim::level::{LevelDef, Spawn, SurfaceId, TerrainDef};
use fullcircle_sim::{Definition, KindId, ModelDef, SettingDef, def};

use crate::fleet::changed;
use crate::track::*;
use crate::walker::RATES;

fn gearbox(vehicle: &mut Definition) -> Option<&mut GearboxDef> {
    match &mut vehicle.model {
        ModelDef::Car(car) => Some(&mut car.gearbox),
        ModelDef::Tracked(tracked) => Some(&mut tracked.gearbox),
        _ => None,
    }
}

fn automatics() -> Vec<Definition> {
    let mut all = presets();
    all.retain_mut(|vehicle| gearbox(vehicle).is_some_and(|gearbox| gearbox.automatic.is_some()));
    assert!(all.len() >= 6);
    all
}

fn laden(vehicle: &Definition, share: f32) -> Definition {
    let mut vehicle = vehicle.clone();
    vehicle.model.body_mut().unwrap().mass_kg *= share;
    vehicle
}

/// It rises ahead, from `level_for` metres on.
fn hill(percent: f64, level_for: f64, surface: SurfaceId) -> LevelDef {
    let height = |z: f64| if level_for > 0.0 { (-z - level_for).max(0.0) } else { -z } * percent / 100.0;
    let ground = TerrainDef::sample([-2e3, 0.0, -5e3], 200.0, [21, 31], |_, z| (height(z), surface));
    def!(LevelDef { terrains: vec![ground], ..bare_level() })
}

/// On its brakes, with its engine running.
fn ready(level: LevelDef, vehicles: Vec<Definition>, tick_rate: u32) -> Track {
    let mut track = Track::in_setting(def!(SettingDef { tick_rate, ..SettingDef::new(level, vehicles) }));
    track.drive(2.0, CarControls { start_engine: true, ..PARKED });
    track
}

#[derive(Debug)]
struct Climb {
    metres: f64,
    /// Each gear that it took, in turn.
    gears: Vec<i32>,
}

impl Climb {
    fn of(mut track: Track, throttle: f32, seconds: f64) -> Self {
        let (start, mut gears) = (track.body().position, Vec::new());
        for _ in 0..track.world.setting().ticks_in(seconds) {
            let steer = -2.0 * track.body().forward().x;
            track.step(CarControls { throttle, steer, ..RELEASED });
            gears.push(track.read("gear")[0] as i32);
        }
        gears.dedup();
        Self { metres: start.z - track.body().position.z, gears }
    }

    /// How often it changed up after changing down, or the other way.
    fn reversals(&self) -> usize {
        self.gears.windows(3).filter(|three| (three[1] > three[0]) != (three[2] > three[1])).count()
    }
}

/// The farthest that it gets with only its lowest gears, be they one or all.
fn best_with_fewer_gears(vehicle: &Definition, climb: impl Fn(Definition) -> Climb) -> f64 {
    let count = gearbox(&mut vehicle.clone()).unwrap().ratios.len();
    let with_only = |gears: usize| {
        let mut vehicle = vehicle.clone();
        gearbox(&mut vehicle).unwrap().ratios.truncate(gears);
        climb(vehicle).metres
    };
    (1..count).map(with_only).fold(f64::MIN, f64::max)
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

/// Grades in percent, each with a tick rate. With `FULLCIRCLE_SWEEP` set, every grade at every rate.
fn grades() -> Vec<(f64, u32)> {
    match std::env::var_os("FULLCIRCLE_SWEEP") {
        Some(_) => (0..=45).flat_map(|grade| RATES.map(|rate| (grade.into(), rate))).collect(),
        None => (0..=36).step_by(4).map(f64::from).zip(RATES.into_iter().cycle()).collect(),
    }
}

/// Racers and the semi take only every fourth of [`grades`], to keep the tests quick.
fn grades_for(vehicle: &Definition) -> impl Iterator<Item = (f64, u32)> + use<> {
    let is_thinned = ["kart", "gt3", "formula", "motorcycle", "semi"].contains(&&*vehicle.name);
    grades().into_iter().step_by(if is_thinned && std::env::var_os("FULLCIRCLE_SWEEP").is_none() {
        4
    } else {
        1
    })
}

#[test]
fn at_full_throttle_none_hunts_or_climbs_less_than_it_would_with_fewer_gears() {
    let (mut faults, mut climbed) = (Vec::new(), 0);
    for (vehicle, load) in automatics().iter().flat_map(|vehicle| [(vehicle, 1.0), (vehicle, 1.4)]) {
        for (grade, rate) in grades_for(vehicle) {
            let climb = |vehicle| Climb::of(ready(hill(grade, 0.0, ASPHALT), vec![vehicle], rate), 1.0, 40.0);
            let vehicle = laden(vehicle, load);
            let (own, best) = (climb(vehicle.clone()), best_with_fewer_gears(&vehicle, climb));
            climbed += usize::from(best > 20.0);
            if best > 20.0 && (own.reversals() > 0 || own.metres < 0.95 * best) {
                faults
                    .push(format!("{} x{load} on {grade}% at {rate} Hz: {own:?}, not {best}", vehicle.name));
            }
        }
    }
    assert_none(&faults);
    assert!(climbed > 10 * grades().len());
}

#[test]
fn at_part_throttle_and_on_rough_ground_none_hunts() {
    let mut faults = Vec::new();
    for vehicle in automatics() {
        for (throttle, surface) in [(0.25, ASPHALT), (0.5, GRAVEL), (0.75, ASPHALT), (1.0, GRAVEL)] {
            // Steeper gravel is more than some have the grip for.
            let steepest = if vehicle.name == "semi" { 24.0 } else { 36.0 };
            for (grade, rate) in grades_for(&vehicle).filter(|it| surface == ASPHALT || it.0 <= steepest) {
                let level = hill(grade * f64::from(throttle), 0.0, surface);
                let climb = Climb::of(ready(level, vec![vehicle.clone()], rate), throttle, 60.0);
                if climb.reversals() > 0 {
                    faults
                        .push(format!("{} at {throttle}, grade {grade}, {rate} Hz: {climb:?}", vehicle.name));
                }
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn a_trailer_is_part_of_the_load() {
    let mut faults = Vec::new();
    for (name, mass_kg) in [("saloon", 1000.0), ("offroader", 2000.0), ("truck", 12_000.0)] {
        let trailer = changed("trailer", |model| {
            let ModelDef::Trailer(trailer) = model else { panic!() };
            let share = mass_kg / std::mem::replace(&mut trailer.body.mass_kg, mass_kg);
            trailer.body.inertia_kg_m2 = None;
            for axle in &mut trailer.axles {
                axle.suspension.spring_n_m *= share;
                axle.suspension.damper_n_s_m *= share;
                axle.tyre.inertia_kg_m2 *= share;
                axle.brake_nm *= share;
            }
        });
        for (grade, rate) in grades().into_iter().step_by(2) {
            let climb = |mut vehicle: Definition| {
                let hitch = vehicle.model.body_mut().unwrap().couplings[0].at_m[2];
                let level = hill(grade / 2.0, 0.0, ASPHALT);
                let mut track = ready(level, vec![vehicle, trailer.clone()], rate);
                let (setting, back) = (track.world.setting().clone(), f64::from(hitch) + 2.7);
                let spawn = Spawn { at_m: [0.0, -back * grade / 200.0, back], heading_deg: 0.0 };
                let towed = track.world.spawn(KindId(1), setting.level().stand(&setting.kinds()[1], &spawn));
                track.world.attach(track.car, 0, Anchor::Entity(towed.unwrap())).unwrap();
                track.drive(2.0, PARKED);
                Climb::of(track, 1.0, 40.0)
            };
            let vehicle = preset(name).unwrap();
            let (own, best) = (climb(vehicle.clone()), best_with_fewer_gears(&vehicle, climb));
            if own.reversals() > 0
                || own.metres < (0.95 * best).max(20.0)
                || grade == 0.0 && own.gears.len() < 3
            {
                faults.push(format!("{name} on half of {grade}% at {rate} Hz: {own:?}, not {best}"));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn meeting_a_hill_at_speed_it_changes_down_and_stays_there() {
    let mut faults = Vec::new();
    for vehicle in automatics() {
        for (grade, rate) in [(12.0, 30), (18.0, 60), (24.0, 120)] {
            let mut track = ready(hill(grade, 400.0, ASPHALT), vec![vehicle.clone()], rate);
            // The hill starts as a sharp corner. At 220 km/h the steepest is like a fall of 10 m, which throws a rider.
            if matches!(&vehicle.model, ModelDef::Car(car) if car.rider.is_some()) && grade > 20.0 {
                track = track.at_speed(48.0);
                while track.body().position.z >= -400.0 {
                    assert!(track.speed() > 40.0);
                    track.step(CarControls {
                        throttle: (50.0 - track.speed()).clamp(0.0, 1.0),
                        ..FULL_THROTTLE
                    });
                }
            }
            track.drive_until(FULL_THROTTLE, |track| track.body().position.z < -400.0);
            let climb = Climb::of(track, 1.0, 60.0);
            if climb.reversals() > 1 || climb.metres < 120.0 {
                faults.push(format!("{} on {grade}%: {climb:?}", vehicle.name));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn it_changes_up_to_cruise_and_kicks_down_to_pass() {
    for (name, speed) in [("hatchback", 25.0), ("saloon", 25.0), ("offroader", 17.5), ("truck", 15.0)] {
        let mut track = ready(hill(0.0, 0.0, ASPHALT), vec![preset(name).unwrap()], 60).at_speed(speed);
        let pulling = track.read("gear")[0];
        for _ in 0..1200 {
            track.step(CarControls { throttle: 0.3 + 0.5 * (speed - track.speed()), ..RELEASED });
        }
        assert!(track.read("gear")[0] > pulling, "{name} stays in {pulling}");
        track.drive_until(RELEASED, |track| track.speed() < 0.8 * speed);
        let cruising = track.read("gear")[0];
        track.drive(1.0, FULL_THROTTLE);
        assert!(track.read("gear")[0] < cruising, "{name} stays in {cruising}");
    }
}

#[test]
fn any_throttle_pulls_away_both_ways_and_more_goes_farther() {
    let mut faults = Vec::new();
    for vehicle in automatics().into_iter().chain(preset("roadster")) {
        for (rate, reverse) in RATES.into_iter().flat_map(|rate| [(rate, false), (rate, true)]) {
            let metres = [0.005, 0.05, 0.1, 0.15, 0.25, 0.4].map(|throttle| {
                let mut track = ready(hill(0.0, 0.0, ASPHALT), vec![vehicle.clone()], rate);
                track.drive(0.1, CarControls { shift_up: !reverse, shift_down: reverse, reverse, ..PARKED });
                track.drive(10.0, CarControls { throttle, reverse, ..RELEASED });
                track.body().position.z * if reverse { 1.0 } else { -1.0 }
            });
            // The least throttle settles below twice the idle speed, which in a racing car's first gear is brisk.
            let creep = match &*vehicle.name {
                "kart" => 2.0..30.0,
                "gt3" | "formula" | "motorcycle" => 5.0..100.0,
                _ => 5.0..30.0,
            };
            if !(creep.contains(&metres[0]) && metres.is_sorted_by(|less, more| less < more)) {
                faults.push(format!("{} at {rate} Hz, reverse {reverse}: {metres:.1?}", vehicle.name));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn with_no_throttle_it_idles_where_it_stands_and_sleeps() {
    for vehicle in automatics() {
        let mut track = ready(hill(0.0, 0.0, ASPHALT), vec![vehicle.clone()], 60);
        track.drive(3.0, CarControls { throttle: 0.05, ..RELEASED });
        track.drive_until(CarControls { brake: 1.0, ..RELEASED }, |track| track.speed() < 0.01);
        let stopped = track.body().position;
        assert!(track.drive_until(RELEASED, Track::is_asleep) < 5.0, "{}", vehicle.name);
        assert!(track.body().position.distance(stopped) < 0.1 && track.read("engine_running") == [1.0]);
    }
}
