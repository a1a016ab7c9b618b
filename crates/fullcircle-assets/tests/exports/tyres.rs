//! Tyre property files, as labs and fitting tools save them.

use fullcircle_assets::{FileError, parse_vehicle};
use fullcircle_sim::car::{CarControls, TyreDef, TyreRig};
use fullcircle_sim::level::{LevelDef, Spawn, SurfaceId, TerrainDef};
use fullcircle_sim::model::{Models, TyreForce};
use fullcircle_sim::{Body, GRAVITY, KindId, Setting, SettingDef, Vec3, World, def};

use crate::{assert_says, level, vehicle};

const ROAD: &str = include_str!("../tyres/road.tir");
const CAR: &str = "extends = 'hatchback'\n[axles.all.tyre]\ntir = 'road.tir'\n";

fn tyre_with(keys: &str, tir: &[u8]) -> Result<TyreDef, FileError> {
    let file = vehicle(&[("car.toml", format!("{CAR}{keys}").as_bytes()), ("road.tir", tir)])?;
    Ok(file.definition.model.axles()[0].tyre.clone())
}

fn tyre(tir: &str) -> Result<TyreDef, FileError> {
    tyre_with("", tir.as_bytes())
}

/// The file with these lines in the place of those that have their names. A name alone is left out.
fn changed(lines: &[&str]) -> String {
    let name = |line: &str| line.split([' ', ':']).next().unwrap_or("").to_owned();
    let new = |old: &'static str| lines.iter().copied().find(|line| name(line) == name(old)).unwrap_or(old);
    let added = lines.iter().copied().filter(|line| ROAD.lines().all(|old| name(old) != name(line)));
    let is_left_out = |line: &&str| lines.contains(line) && name(line) == *line;
    ROAD.lines().map(new).chain(added).filter(|line| !is_left_out(line)).collect::<Vec<_>>().join("\n")
}

fn measure(tyre: &TyreDef, load: f32, slip: [f32; 2], camber: f32) -> TyreForce {
    TyreRig::new(tyre, 4000.0, &Models::default()).unwrap().measure(load, slip, camber, 16.7)
}

#[track_caller]
fn assert_alike(found: TyreForce, expected: TyreForce) {
    let errors =
        [found.along - expected.along, found.across - expected.across, found.aligning - expected.aligning];
    assert!(errors.iter().all(|error| error.abs() < 0.2), "{found:?} against {expected:?}");
}

#[test]
fn a_file_replaces_the_curves_of_what_the_vehicle_extends_and_is_watched() {
    let file = vehicle(&[("car.toml", CAR.as_bytes()), ("road.tir", ROAD.as_bytes())]).unwrap();
    assert!(file.sources.len() == 2 && file.sources[1].ends_with("road.tir"));
    let tyre = &file.definition.model.axles()[1].tyre;
    assert_eq!((tyre.grip, tyre.relaxation_m), ([1.2, 1.0], Some([0.4, 0.512])));
    assert_eq!((tyre.radius_m, tyre.rolling_resistance, tyre.sliding_grip), (0.344, 0.01, 0.0));
    assert!((tyre.stiffness[0] - 20.0).abs() + (tyre.stiffness[1] - 16.0).abs() < 1e-4);

    let keys = "without = ['axles.0.tyre.radius_m']\n".to_owned() + CAR;
    let bare = vehicle(&[("car.toml", keys.as_bytes()), ("road.tir", ROAD.as_bytes())]).unwrap();
    assert_eq!(bare.definition.model.axles()[0].tyre.radius_m, 0.32);
    let sprung = tyre_with("[axles.0.suspension]\nunsprung_kg = 30", ROAD.as_bytes()).unwrap();
    assert_eq!((tyre.spring_n_m, sprung.spring_n_m, sprung.width_m), (None, Some(2e5), Some(0.2)));
}

#[test]
fn a_vehicles_own_keys_scale_the_formula_as_its_scaling_factors_do() {
    let scaled = tyre(&changed(&["LMUY = 0.5", "LKX = 1.5"])).unwrap();
    let with = |keys| tyre_with(keys, ROAD.as_bytes()).unwrap();
    assert_eq!(with("formula = { LMUY = 0.5, lkx = 1.5 }"), scaled);
    let (tuned, slip) = (with("grip = [1.2, 0.5]\nstiffness = [30, 16]"), [-0.03, 0.06]);
    assert_alike(measure(&tuned, 5000.0, slip, 0.05), measure(&scaled, 5000.0, slip, 0.05));
    assert_eq!(with("rolling_resistance = 0.02").rolling_resistance, 0.02);
    let later = "extends = 'car.toml'\naxles.0.tyre.formula.lmuy = 0.5";
    let files = [("later.toml", later), ("car.toml", CAR), ("road.tir", ROAD)]
        .map(|(name, text)| (name, text.as_bytes()));
    assert_eq!(vehicle(&files).unwrap().definition.model.axles()[0].tyre.grip, [1.2, 0.5]);
}

#[test]
fn the_formula_gives_what_its_equation_does_in_pure_slip() {
    let curve = |slip: f32, [stiffness, shape, peak, bend]: [f32; 4]| {
        let x = slip * stiffness / (shape * peak);
        4000.0 * peak * (shape * (x - bend * (x - x.atan())).atan()).sin()
    };
    let road = tyre(ROAD).unwrap();
    for slip in [-1.0_f32, -0.3, -0.18, -0.05, 0.0, 0.01, 0.175, 0.19, 0.6] {
        let along = measure(&road, 4000.0, [slip, 0.0], 0.0).along;
        assert!((along - curve(slip + 0.002, [20.0, 1.6, 1.2, 0.3])).abs() < 0.5, "{slip}: {along}");
        let across = measure(&road, 4000.0, [0.0, slip], 0.0).across;
        assert!(
            (across - curve(slip.tan() + 0.003, [16.0, 1.4, 1.0, 0.0]) + 120.0).abs() < 0.5,
            "{slip}: {across}"
        );
    }
}

#[test]
fn version_6_has_camber_stiffness_and_pressure() {
    let lines =
        ["FITTYP = 61", "PKY6 = -0.9", "PHY1", "PVY1", "NOMPRES = 200000", "PPY3 = -0.2", "PPX1 = 0.5"];
    let six = |more: &[&str]| tyre(&changed(&[&lines, more].concat())).unwrap();
    let thrust = measure(&six(&["INFLPRES =   $not measured"]), 4000.0, [-0.002, 0.0], 0.02).across;
    assert!((thrust / (4000.0 * 0.02) - 0.9).abs() < 0.005, "{thrust}");
    let hard = six(&["INFLPRES = 300000", "LONGITUDINAL_STIFFNESS = 400000", "LATERAL_STIFFNESS = 128000"]);
    let found =
        [hard.grip[1], hard.stiffness[0], hard.relaxation_m.unwrap()[0], hard.relaxation_m.unwrap()[1]];
    assert!(
        found.iter().zip([0.9, 25.0, 0.25, 0.5]).all(|(found, right)| (found - right).abs() < 1e-4),
        "{found:?}"
    );
}

#[test]
fn a_right_tyres_file_is_mirrored() {
    let left = measure(&tyre(ROAD).unwrap(), 3000.0, [0.04, 0.05], 0.1);
    for line in ["TYRESIDE = 'Right'", "USE_MODE = -4"] {
        let right = measure(&tyre(&changed(&[line])).unwrap(), 3000.0, [0.04, -0.05], -0.1);
        assert_alike(
            TyreForce { along: right.along, across: -right.across, aligning: -right.aligning },
            left,
        );
    }
}

#[test]
fn with_no_combined_coefficients_both_forces_share_one_grip() {
    let road = tyre(ROAD).unwrap();
    for lines in [&["RBX1", "RBY1"][..], &["FE_METHOD = 'YES'"]] {
        let pure = tyre(&changed(lines)).unwrap();
        let cornering = |tyre| measure(tyre, 4000.0, [-0.002, 0.1], 0.0).across;
        assert!((cornering(&pure) - cornering(&road)).abs() < 1.0);
        let [both, locked] = [-0.1, -1.0].map(|ratio| measure(&pure, 4000.0, [ratio, 0.1], 0.0));
        assert!(((both.along / 4800.0).hypot((both.across + 120.0) / 4000.0) - 1.0).abs() < 0.02, "{both:?}");
        assert!(locked.across.abs() < 300.0 && locked.along < -3000.0, "{locked:?}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let road = tyre(ROAD).unwrap();
    let utf_16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(ROAD.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let latin_1 = [b"! Gepr\xfcft bei 20 \xb0C\n", ROAD.as_bytes(), b"\x1a"].concat();
    let texts = [
        ROAD.replace('\n', "\r\n"),
        ROAD.to_lowercase().replace('\'', "\""),
        ROAD.replace(' ', "\t"),
        ROAD.replace(' ', ""),
        format!(
            "\u{feff}{ROAD}[MAKER]\nNOTE = it's fine\nMASS = 9\nLENGTH = 3\nPDY1 = 1.00\n(COMMENTS)\n'a = b'"
        ),
        changed(&["FNOMIN = 4.0D+003 ! N", "PKY1 = \u{2212}2e1", "PKY2 = '+2.'", "FITTYP = 6.0"]),
    ];
    for bytes in texts.into_iter().map(String::into_bytes).chain([utf_16, latin_1]) {
        assert_eq!(tyre_with("", &bytes).unwrap(), road, "{}", String::from_utf8_lossy(&bytes));
    }
    let other_units = changed(&[
        "LENGTH = 'mm'",
        "FORCE = 'kN'",
        "ANGLE = 'degrees'",
        "UNLOADED_RADIUS = 320",
        "WIDTH = 200",
        "FNOMIN = 4",
        "CAMMIN = -14.323945",
        "CAMMAX = 14.323945",
    ]);
    assert_eq!(tyre(&other_units).unwrap(), road);
}

#[test]
fn what_cannot_be_read_is_refused_at_its_line() {
    for (line, words) in [
        ("PROPERTY_FILE_FORMAT = 'PAC89'", &["road.tir:13:", "PAC89 is not supported", "FITTYP = 61"][..]),
        ("FITTYP = 70", &["FITTYP: the tyre model 70 is not supported"]),
        ("PROPERTY_FILE_FORMAT", &["it has no FITTYP"]),
        ("USE_MODE = 2", &["road.tir:14:", "USE_MODE = 4"]),
        ("TYRESIDE = 'TOP'", &["road.tir:15:", "'LEFT'"]),
        ("LENGTH = 'cubit'", &["road.tir:7:", "LENGTH", "millimeter"]),
        ("PCX1 = 1,6", &["road.tir:32:", "PCX1: \"1,6\" is not a number"]),
        ("PDX2 = nan", &["PDX2: \"nan\" is not a number"]),
        ("PDX2: -0.1", &["PDX2: it has no `=`"]),
        ("pdx1 = 1.3", &["PDX1: it is given twice"]),
        ("PCY1", &["road.tir: PCY1: it is missing"]),
        ("PKY1 = 20", &["road.tir:46:", "PKY1 negative"]),
        ("PKY2 = 0", &["PKY1"]),
        ("PDY1 = 9", &["PDY1: it gives a grip of 9", "0.1 to 4"]),
        ("FNOMIN = 0", &["FNOMIN: 0 is out of range"]),
    ] {
        let result = tyre(&changed(&[line]));
        assert_eq!(result.as_ref().err().map(|error| error.all().count()), Some(1), "{line}");
        assert_says(result, words);
    }
    assert_eq!(tyre(&changed(&["PCX1 = x", "PCY1 = y"])).unwrap_err().all().count(), 2);
    assert_says(tyre_with("sliding_grip = 0.8", ROAD.as_bytes()), &["car.toml:4:", "only the simple tyre"]);
    assert_says(level(&[("rain.toml", b"wetness = 2")]), &["rain.toml:1:", "use 0 to 1"]);
}

#[test]
fn a_tyre_file_must_be_within_reach() {
    let elsewhere = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&elsewhere, ROAD).unwrap();
    let naming = |value: &str| vehicle(&[("car.toml", CAR.replace("'road.tir'", value).as_bytes())]);
    assert_says(
        naming(&format!("'{}'", elsewhere.path().display())),
        &["car.toml:3:", "outside its folder tree"],
    );
    assert_says(naming("'lost.tir'"), &["car.toml:3:", "cannot be opened"]);
    assert_says(naming("5"), &["car.toml:3:", "give the path"]);
    assert_says(parse_vehicle("car.toml".as_ref(), CAR.as_bytes()), &["cannot refer to a file"]);
}

#[test]
fn no_coefficients_that_are_accepted_give_a_force_that_is_not_finite() {
    let (road, mut random, mut accepted) = (tyre(ROAD).unwrap(), fastrand::Rng::with_seed(20), 0);
    for _ in 0..300 {
        let mut tyre = road.clone();
        let formula = &mut tyre.formula.as_mut().unwrap().0;
        formula.insert("fittyp".into(), if random.bool() { 6.0 } else { 61.0 });
        for _ in 0..4 {
            let name = random.choice(fullcircle_sim::car::MagicFormula::NAMES).unwrap();
            formula.insert((*name).into(), random.choice([0.0, -1.0, 1.0, 1e-30, 1e8, -1e8]).unwrap());
        }
        let Ok(rig) = TyreRig::new(&tyre, 4000.0, &Models::default()) else { continue };
        let force = rig.measure(1e4 * random.f32(), [random.f32() - 0.5, random.f32()], random.f32(), 100.0);
        assert!(force.along.abs() + force.across.abs() + force.aligning.abs() < 1e6, "{tyre:?}");
        accepted += 1;
    }
    assert!(accepted > 100, "{accepted}");
}

/// The load, slip ratio, slip angle and camber, and then the forces.
type Row = ([f32; 4], [f32; 3]);

/// The reference tyre's file, and its table.
fn reference() -> (Vec<u8>, Vec<Row>) {
    let folder =
        std::env::var("FULLCIRCLE_TEST_DATA").expect("set FULLCIRCLE_TEST_DATA to the data's folder");
    let read = |ending: &str| std::fs::read(format!("{folder}/tyres/mf_185_80R14{ending}")).unwrap();
    let row = |line: &str| {
        let cells: Vec<f32> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        // ISO's Y is to the left.
        ([cells[0], cells[1], cells[2].to_radians(), cells[3].to_radians()], [cells[4], -cells[5], cells[6]])
    };
    (read(".tir"), String::from_utf8(read("-forces.csv")).unwrap().lines().skip(1).map(row).collect())
}

/// The largest of each force in the table, at one load.
fn peaks(rows: &[([f32; 4], [f32; 3])], load: f32) -> [f32; 3] {
    [0, 1, 2]
        .map(|way| rows.iter().filter(|row| row.0[0] == load).map(|row| row.1[way].abs()).fold(0.0, f32::max))
}

fn parts(force: TyreForce) -> [f32; 3] {
    [force.along, force.across, force.aligning]
}

#[test]
#[ignore = "reads the reference tyre"]
fn the_reference_tyre_gives_the_references_forces() {
    let (file, rows) = reference();
    let (tyre, mut worst) = (tyre_with("", &file).unwrap(), [0.0_f32; 3]);
    for &([load, ratio, angle, camber], expected) in &rows {
        let (found, peaks) = (parts(measure(&tyre, load, [ratio, angle], camber)), peaks(&rows, load));
        worst = [0, 1, 2].map(|way| worst[way].max(100.0 * (found[way] - expected[way]).abs() / peaks[way]));
    }
    println!(
        "worst errors along, across and aligning in {} rows, in percent of the peak: {worst:.3?}",
        rows.len()
    );
    assert!(rows.len() == 340 && worst[0] <= 1.0 && worst[1] <= 1.0 && worst[2] <= 5.0);
}

/// Holds a car with the same load on each wheel at a slip, and returns the force and torque that change its motion.
fn pushed(file: &[u8], load: f32, [ratio, angle]: [f32; 2]) -> [f32; 3] {
    // So fast that the slip hardly changes within a tick, and so low that no load is shifted.
    const SPEED: f32 = 200.0;
    let mass = 4.0 * load / GRAVITY;
    let (yaw, spinning) = (0.5 * mass, 0.025 * mass);
    let keys = format!(
        "{CAR}rolling_resistance = 0\ninertia_kg_m2 = {spinning}\n\
         [axles.0]\nahead_m = 1.2\ntrack_m = 1.4\nsuspension.damper_n_s_m = 0\n\
         [axles.1]\nahead_m = -1.2\ntrack_m = 1.4\nsuspension.damper_n_s_m = 0\n\
         [body]\nmass_kg = {mass}\ncentre_of_mass_height_m = 0.05\ndrag_area_m2 = 0\n\
         inertia_kg_m2 = {{ roll = {yaw}, pitch = {yaw}, yaw = {yaw} }}"
    );
    let car = vehicle(&[("car.toml", keys.as_bytes()), ("road.tir", file)]).unwrap().definition;
    let ground = TerrainDef::sample([-50.0, 0.0, -50.0], 100.0, [2, 2], |_, _| (0.0, SurfaceId(0)));
    let level =
        def!(LevelDef { name: "rig".into(), surfaces: vec![Default::default()], terrains: vec![ground] });
    let setting =
        Setting::new(def!(SettingDef { tick_rate: 120, ..SettingDef::new(level, vec![car]) })).unwrap();
    let start = setting.level().stand(&setting.kinds()[0], &Spawn { at_m: [0.0; 3], heading_deg: 0.0 });
    let mut world = World::new(setting);
    let id = world.spawn(KindId(0), start).unwrap();
    let velocity = Vec3::new(-angle.tan(), 0.0, -1.0) * SPEED;
    for _ in 0..40 {
        world.set_body(id, Body { velocity, ..start }).unwrap();
        let spin = f64::from((1.0 + ratio) * SPEED / 0.344);
        (0..4).for_each(|wheel| world.set_field(id, &format!("wheel_spin[{wheel}]"), spin).unwrap());
        world.step(&[(id, CarControls { clutch: 1.0, ..CarControls::RELEASED }.into())]);
    }
    let end = world.get(id).unwrap().state.body();
    [(velocity.z - end.velocity.z) * mass, (end.velocity.x - velocity.x) * mass, end.angular_velocity.y * yaw]
        .map(|gain| gain * 120.0)
}

#[test]
#[ignore = "reads the reference tyre"]
fn a_car_on_the_reference_tyre_is_pushed_by_the_references_forces() {
    let (file, rows) = reference();
    let (tyre, mut worst, mut count) = (tyre_with("", &file).unwrap(), [0.0_f32; 3], 0);
    for &([load, ratio, angle, _], left) in rows.iter().filter(|row| row.0[3] == 0.0) {
        // The table lacks the mirror image of most rows, which is what the right wheels have.
        let (right, peaks) = (parts(measure(&tyre, load, [ratio, -angle], 0.0)), peaks(&rows, load));
        let expected =
            [left[0] + right[0], left[1] - right[1], left[2] - right[2] + 0.7 * (right[0] - left[0])];
        let found = pushed(&file, load, [ratio, angle]);
        worst = [0, 1, 2]
            .map(|way| worst[way].max(100.0 * (found[way] / 4.0 - expected[way] / 2.0).abs() / peaks[way]));
        count += 1;
    }
    println!("worst errors along, across and aligning in {count} steps, in percent of the peak: {worst:.3?}");
    assert!(count > 100 && worst[0] <= 1.0 && worst[1] <= 1.0 && worst[2] <= 5.0);
}
