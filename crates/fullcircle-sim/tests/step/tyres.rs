//! Load, camber, trail, wetness and wear, and tyres that are given as curves.

use std::path::Path;

use fullcircle_assets::surfaces::{ASPHALT, GRASS};
use fullcircle_assets::{Reach, load_vehicle_within, parse_vehicle_with};
use fullcircle_sim::car::{CamberGripDef, CarControls, TyreDef, TyreRig};
use fullcircle_sim::level::{LevelDef, Spawn};
use fullcircle_sim::model::{CustomTyre, Models, Tyre, TyreContact, TyreForce};
use fullcircle_sim::{Body, DefError, Definition, KindId, Setting, SettingDef, Vec3, World, def, self_check};

use crate::track::*;

const LOAD: f32 = 4000.0;
const BRAKING: CarControls = CarControls { brake: 1.0, ..COASTING };

/// Linear up to its grip, with a share of its load that always pulls right.
struct Bilinear(f32);

impl Tyre for Bilinear {
    fn force(&self, contact: &TyreContact) -> TyreForce {
        let [x, y] = [0, 1].map(|way| contact.slip[way] * contact.stiffness[way] / contact.grip[way]);
        let scale = contact.load / (x * x + y * y).sqrt().max(1.0);
        let across = y * contact.grip[1] * scale + self.0 * contact.load;
        TyreForce { along: x * contact.grip[0] * scale, across, aligning: 0.02 * across }
    }
}

#[derive(serde::Deserialize)]
struct BilinearSettings {
    pull: f32,
}

impl CustomTyre for Bilinear {
    const NAME: &str = "bilinear";
    const VERSION: u32 = 1;
    type Settings = BilinearSettings;

    fn new(BilinearSettings { pull }: BilinearSettings) -> Result<Self, DefError> {
        if pull.abs() <= 1.0 { Ok(Self(pull)) } else { Err(DefError::new("pull", "it is too strong")) }
    }
}

/// Gives whatever the bits of its load suggest.
struct Wild;

impl Tyre for Wild {
    fn force(&self, contact: &TyreContact) -> TyreForce {
        let values = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, f32::NEG_INFINITY];
        let [along, across, aligning] =
            [0, 3, 6].map(|bit| values[(contact.load.to_bits() >> bit) as usize % 5]);
        TyreForce { along, across, aligning }
    }
}

fn models() -> Models {
    Models::default().with_tyre::<Bilinear>().with_tyre_builder("wild", 1, |_| Ok(Wild))
}

/// The hatchback, with these keys for all of its tyres.
fn try_shod(keys: &str) -> Result<Definition, String> {
    let source = format!("extends = 'hatchback'\n[axles.all.tyre]\n{keys}");
    parse_vehicle_with(Path::new("shod.toml"), source.as_bytes(), &models())
        .map_err(|error| error.all().map(|error| format!("{error}\n")).collect())
}

fn shod(keys: &str) -> Definition {
    try_shod(keys).unwrap()
}

fn on_formula() -> Definition {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fullcircle-assets/tests/tyres/hatchback.toml");
    load_vehicle_within(&path, &Reach::around(&path)).unwrap().definition
}

fn on_custom() -> Definition {
    shod("behaviour = 'bilinear'\nsettings.pull = 0.05")
}

fn tyre_of(vehicle: &Definition) -> TyreDef {
    vehicle.model.axles()[0].tyre.clone()
}

fn rig(tyre: &TyreDef) -> TyreRig {
    TyreRig::new(tyre, LOAD, &models()).unwrap()
}

/// The most side force over load, at slip angles to the right.
fn peak(rig: &TyreRig, load: f32, camber_deg: f32) -> f32 {
    let at =
        |step: u8| rig.measure(load, [0.0, 0.004 * f32::from(step)], camber_deg.to_radians(), 50.0).across;
    (0..80).map(at).fold(0.0, f32::max) / load
}

fn track(level: LevelDef, vehicle: Definition, tick_rate: u32) -> Track {
    let def = def!(SettingDef { tick_rate, ..SettingDef::new(level, vec![vehicle]) });
    let setting = Setting::with_models(def, models()).unwrap();
    let start = setting.level().stand(&setting.kinds()[0], &Spawn { at_m: [0.0; 3], heading_deg: 0.0 });
    let mut world = World::new(setting);
    Track { car: world.spawn(KindId(0), start).unwrap(), world }
}

fn on_asphalt(vehicle: Definition) -> Track {
    track(flat(ASPHALT), vehicle, 60)
}

/// Lets it roll at a speed until its wheels have caught up.
fn rolling(mut track: Track, speed: f32) -> Track {
    let start = Body { velocity: Vec3::NEG_Z * speed, ..track.body() };
    for _ in 0..track.world.setting().ticks_in(1.0) {
        track.place(start);
        track.step(COASTING);
    }
    track
}

fn stopping_distance(track: Track) -> f64 {
    let mut track = rolling(track, 20.0);
    let start = track.body().position;
    track.drive_until(BRAKING, |track| track.speed() < 0.1);
    track.body().position.distance(start)
}

fn yaw_rate(track: Track, speed: f32, steer: f32) -> f32 {
    let mut track = rolling(track, speed);
    track.drive(2.0, CarControls { steer, ..COASTING });
    -track.body().angular_velocity.y
}

#[test]
fn grip_falls_with_load_as_the_definition_says_and_force_never_does() {
    let simple = tyre_of(&shod("grip = [1.2, 1.0]\nload_sensitivity = 0.2"));
    for (load, expected) in [(0.5, 1.1), (1.0, 1.0), (2.0, 0.8), (3.0, 0.6), (6.0, 0.6)] {
        assert_near(peak(&rig(&simple), load * LOAD, 0.0), expected, 0.002);
        assert_near(simple.grip_at(load * LOAD, LOAD)[1], expected, 1e-5);
    }
    let rated = def!(TyreDef { rated_load_n: Some(2.0 * LOAD), ..simple });
    assert_near(peak(&rig(&rated), 2.0 * LOAD, 0.0), 1.0, 0.002);
    let formula = tyre_of(&on_formula());
    assert_near(formula.grip_at(2.0 * LOAD, LOAD)[1], 0.85, 1e-5);
    // Its curve is shifted by 3% of the load.
    assert_near(peak(&rig(&formula), 2.0 * LOAD, 0.0), 0.82, 0.002);
}

#[test]
fn with_load_sensitivity_the_axle_with_the_stiffer_bar_slides_more() {
    let gained_by_rear_bar = |sensitivity: f32| {
        let [front, rear] = [0, 1].map(|stiff| {
            let car = tuned("hatchback", |car| {
                for (index, axle) in car.axles.iter_mut().enumerate() {
                    axle.suspension.anti_roll_n_m = if index == stiff { 10_000.0 } else { 0.0 };
                    axle.tyre.load_sensitivity = sensitivity;
                }
            });
            yaw_rate(on_asphalt(car), 20.0, 0.35)
        });
        rear / front - 1.0
    };
    let (without, with) = (gained_by_rear_bar(0.0), gained_by_rear_bar(0.2));
    assert!(without.abs() < 0.02 && with > 0.08, "{without}, {with}");
}

#[test]
fn a_leaning_tyre_pushes_towards_its_lean_and_grips_best_leaning_into_the_turn() {
    let thrust = |keys: &str, camber: f32| rig(&tyre_of(&shod(keys))).measure(LOAD, [0.0; 2], camber, 20.0);
    assert_eq!(thrust("", 0.1), TyreForce::default());
    for camber in [-0.05, 0.05] {
        let force = thrust("camber_stiffness = 0.8", camber);
        assert_near(force.across / (LOAD * camber), 0.8, 0.002);
        assert_near(force.aligning, 0.0, 0.01);
    }
    assert!(thrust("camber_stiffness = 3\ngrip = [0.5, 0.5]", 1.0).across <= 0.5001 * LOAD);

    let camber_grip = Some(def!(CamberGripDef { best_deg: 3.0, gain: 0.05 }));
    let racing = rig(&def!(TyreDef { camber_grip, grip: [1.0; 2], ..tyre_of(&hatchback()) }));
    for (camber, expected) in [(-3.0, 0.85), (0.0, 1.0), (3.0, 1.05), (6.0, 1.0)] {
        assert_near(peak(&racing, LOAD, camber), expected, 0.002);
    }
}

#[test]
fn camber_thrust_turns_a_car_less_when_it_is_at_the_front_and_the_car_leans_out() {
    let with = |axle: Option<usize>| {
        let car = tuned("hatchback", |car| {
            axle.into_iter().for_each(|axle| car.axles[axle].tyre.camber_stiffness = 1.0)
        });
        yaw_rate(on_asphalt(car), 20.0, 0.2)
    };
    let (front, none, rear) = (with(Some(0)), with(None), with(Some(1)));
    assert!(front < 0.95 * none && rear > 1.05 * none, "{front}, {none}, {rear}");
}

#[test]
fn the_aligning_torque_fades_before_the_grip_does_and_turns_the_car_only_if_the_trail_is_named() {
    let plain = rig(&tyre_of(&hatchback()));
    let [small, middling, limit] =
        [0.002, 0.05, 0.145].map(|angle| plain.measure(LOAD, [0.0, angle], 0.0, 20.0));
    assert_near(small.aligning / small.across, 0.0344, 0.0002);
    assert!(middling.aligning > 70.0 && limit.aligning < 1.0 && limit.across > 1.2 * middling.across);

    let [unnamed, none, long] =
        ["", "trail_m = 0", "trail_m = 0.05"].map(|keys| yaw_rate(on_asphalt(shod(keys)), 25.0, 0.2));
    assert!(unnamed == none && long < 0.95 * none, "{unnamed}, {none}, {long}");
}

#[test]
fn wet_ground_leaves_each_sort_of_tyre_its_wet_grip_unless_the_surface_is_sheltered() {
    for vehicle in [hatchback(), on_formula(), on_custom()] {
        let stop = |wetness: f32, own: Option<f32>| {
            let mut level = def!(LevelDef { wetness, ..flat(GRASS) });
            let grass = &mut level.surfaces[usize::from(GRASS.0)];
            (grass.wetness, grass.roughness_m, grass.rolling_resistance) = (own, 0.0, 0.0);
            stopping_distance(track(level, vehicle.clone(), 60))
        };
        let (dry, soaked) = (stop(0.0, None), stop(1.0, None));
        assert_near(dry / soaked, 0.7, 0.04);
        assert_near(dry / stop(0.5, None), 0.85, 0.03);
        assert_eq!([stop(1.0, Some(0.0)), stop(0.0, Some(1.0))], [dry, soaked]);
    }
    let soaked =
        |keys| stopping_distance(track(def!(LevelDef { wetness: 1.0, ..flat(ASPHALT) }), shod(keys), 60));
    assert_near(soaked("wet_grip = 0.3") / soaked("wet_grip = 0.6"), 2.0, 0.1);
    let level = def!(LevelDef { wetness: f32::NAN, ..flat(ASPHALT) });
    assert_eq!(Setting::new(SettingDef::new(level, vec![hatchback()])).unwrap_err().field, "level.wetness");
}

#[test]
fn a_slide_wears_tyres_by_the_energy_that_it_takes_at_any_tick_rate() {
    let car = tuned("hatchback", |car| {
        (car.aids.abs, car.body.drag_area_m2) = (false, 0.0);
        for axle in &mut car.axles {
            (axle.brake_nm, axle.tyre.wear) =
                (1e5, tyre_of(&shod("wear = { life_km = 1, worn_grip = 1 }")).wear);
        }
    });
    for rate in [30, 60, 120] {
        let mut track = rolling(track(flat(ASPHALT), car.clone(), rate), 20.0);
        track.world.repair(track.car).unwrap();
        track.drive_until(BRAKING, Track::is_asleep);
        let standing = [1.5088, 1.5088, 0.8839, 0.8839].map(|arm| 1225.9 * 9.81 * arm / 2.3927 / 2.0);
        let work: f64 =
            track.read("tyre_wear").iter().zip(standing).map(|(wear, load)| wear * 100.0 * load).sum();
        assert_near(work / (0.5 * 1225.9 * 20.0 * 20.0), 1.0, 0.02);
    }
}

#[test]
fn only_a_tyre_that_wears_has_the_field_and_it_grips_less_until_a_repair() {
    assert!(on_asphalt(hatchback()).read("tyre_wear").is_empty());
    let worn = |wear: f64, is_repaired: bool| {
        let mut track = on_asphalt(shod("grip = [0.7, 0.7]\nwear = { life_km = 1000, worn_grip = 0.5 }"));
        (0..4).for_each(|wheel| {
            track.world.set_field(track.car, &format!("tyre_wear[{wheel}]"), wear).unwrap()
        });
        if is_repaired {
            track.world.repair(track.car).unwrap();
        }
        stopping_distance(track)
    };
    assert_near(worn(0.0, false) / worn(1.0, false), 0.5, 0.03);
    assert_near(worn(0.0, false) / worn(0.5, false), 0.875, 0.02);
    assert_eq!(worn(1.0, true), worn(0.0, false));

    // Even the longest life is used up by a gentle bend.
    let mut gentle = rolling(on_asphalt(shod("wear = { life_km = 1000, worn_grip = 0.5 }")), 20.0);
    gentle.world.repair(gentle.car).unwrap();
    gentle.drive(2.0, CarControls { steer: 0.2, ..COASTING });
    assert!(
        gentle.read("tyre_wear").iter().all(|wear| (1e-8..1e-5).contains(wear)),
        "{:?}",
        gentle.read("tyre_wear")
    );
}

#[test]
fn soft_tyres_and_those_that_are_curves_hold_still_on_a_slope_and_sleep() {
    let revving = CarControls { throttle: 0.3, ..PARKED };
    for (rate, [along_x, along_z]) in [(30, [0.3, 0.0]), (60, [0.0, 0.3]), (120, [0.2, -0.2])] {
        for vehicle in [on_formula(), on_custom(), shod("relaxation_m = [1, 1]")] {
            let mut track = track(ground(10.0, |x, z| (along_x * x + along_z * z, ASPHALT)), vehicle, rate);
            track.drive(12.0, revving);
            let settled = track.body().position;
            track.drive(30.0, revving);
            assert!(!track.is_asleep());
            assert_near(track.body().position.distance(settled), 0.0, 0.002);
            track.drive_until(PARKED, Track::is_asleep);
        }
    }
    let mut unbraked = on_asphalt(on_formula());
    assert!(unbraked.drive_until(RELEASED, Track::is_asleep) < 1.0);
    assert_near(unbraked.body().position.with_y(0.0).length(), 0.0, 1e-4);
}

#[test]
fn a_car_with_light_wheels_stops_rocking_on_its_brakes() {
    for (rate, inertia, speed) in [(30, 1.2, 12.0), (60, 1.2, 12.0), (60, 0.6, 9.0), (120, 0.3, 15.0)] {
        let car =
            tuned("arcade", |car| car.axles.iter_mut().for_each(|axle| axle.tyre.inertia_kg_m2 = inertia));
        let mut track = track(flat(ASPHALT), car, rate).at_speed(speed);
        track.drive(8.0, CarControls { steer: 1.0, brake: 1.0, handbrake: 1.0, ..RELEASED });
        assert!(track.body().velocity.length() < 0.01, "{rate}, {inertia}: {}", track.body().velocity);
    }
}

#[test]
fn tyres_that_pull_are_mirrored_so_a_car_runs_straight_and_turns_alike_both_ways() {
    for vehicle in [on_formula(), on_custom()] {
        assert!(rig(&tyre_of(&vehicle)).measure(LOAD, [0.0; 2], 0.0, 20.0).across > 0.01 * LOAD);
        for speed in [20.0, -5.0] {
            let turn = |steer| yaw_rate(on_asphalt(vehicle.clone()), speed, steer);
            assert_near(turn(0.0), 0.0, 1e-3);
            assert_near(turn(0.2) / turn(-0.2), -1.0, 0.01);
            assert_near(turn(0.2) / yaw_rate(on_asphalt(hatchback()), speed, 0.2), 0.85, 0.2);
        }
    }
}

#[test]
fn on_the_magic_formula_a_car_thrown_any_way_only_slows_and_comes_to_rest() {
    for (rate, heading) in [30, 60, 120].into_iter().cycle().zip((0..12).map(|step| step as f32 * 0.55)) {
        let mut track = track(flat(GRASS), on_formula(), rate);
        let velocity = Vec3::new(heading.sin(), 0.0, heading.cos()) * 15.0;
        track.place(Body { velocity, angular_velocity: Vec3::Y * 2.0, ..track.body() });
        for _ in 0..3 * rate {
            track.step(COASTING);
            assert!(track.body().velocity.length() < 15.1, "{heading}");
            assert!(track.read("wheel_spin").iter().all(|spin| spin.abs() * 0.344 < 17.0), "{heading}");
        }
        assert!(track.drive_until(PARKED, Track::is_asleep) < 8.0, "{heading}");
    }
}

#[test]
fn every_sort_of_tyre_is_predicted_exactly_and_a_wild_one_breaks_nothing() {
    let everything = "load_sensitivity = 0.1\ncamber_stiffness = 1\ntrail_m = 0.03\nwear = { life_km = 0.01, worn_grip = 0.5 }";
    let wild = shod("behaviour = 'wild'\nwear = { life_km = 0.01, worn_grip = 0.1 }");
    for vehicle in [shod(everything), on_formula(), on_custom(), wild] {
        let level = def!(LevelDef { wetness: 0.4, ..flat(GRASS) });
        let mut track = rolling(track(level, vehicle, 60), 15.0);
        self_check(&mut track.world, 120, 7).unwrap();
        assert!(track.body().position.length() < 1000.0);
    }
}

#[test]
fn a_custom_tyre_is_one_of_its_kinds_models() {
    let names = |vehicle| on_asphalt(vehicle).world.setting().kinds()[0].custom_models().collect::<Vec<_>>();
    assert_eq!((names(on_custom()), names(on_formula())), (vec!["bilinear"], vec![]));
    assert_eq!(on_custom().check().unwrap_err().field, "axles.0.tyre.behaviour");
}

#[test]
fn a_tyre_that_cannot_work_is_refused_by_its_key() {
    for (keys, words) in [
        ("load_sensitivity = 0.6", "tyre.load_sensitivity: 0.6 is out of range; use 0 to 0.5"),
        ("rated_load_n = 0", "tyre.rated_load_n: 0 is out of range"),
        ("camber_stiffness = -1", "tyre.camber_stiffness: -1 is out of range"),
        ("camber_grip = { best_deg = 0, gain = 0.1 }", "tyre.camber_grip.best_deg: 0 is out of range"),
        ("trail_m = nan", "tyre.trail_m: NaN is out of range"),
        ("relaxation_m = [0.2, 0]", "tyre.relaxation_m: 0 is out of range"),
        ("wet_grip = 0", "tyre.wet_grip: 0 is out of range"),
        ("wear = { life_km = 0, worn_grip = 1 }", "tyre.wear.life_km: 0 is out of range"),
        ("settings.pull = 1", "tyre.settings: only a tyre with a `behaviour`"),
        ("behaviour = 'boost'", "tyre.behaviour: this program has no tyre \"boost\"; it has bilinear, wild"),
        ("behaviour = 'bilinear'\nsettings.pull = 2", "4:17: axles.0.tyre.settings.pull: it is too strong"),
        ("behaviour = 'wild'\ntrail_m = 0.1", "tyre.trail_m: only the simple tyre has this"),
        ("formula.pcx1 = 1.5", "tyre.formula.fittyp: it is missing"),
        ("formula.pcx9 = 1.5", "tyre.formula.pcx9: the formula has no such coefficient"),
    ] {
        let error = try_shod(keys).unwrap_err();
        assert!(error.contains(words) && !error.contains("sliding_grip"), "{error}");
    }
}
