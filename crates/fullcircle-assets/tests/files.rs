//! Files as people save them give the clean file's result, or a message with the place and the mend.

use std::path::Path;

use fastrand::Rng;
use fullcircle_assets::{
    FileError, FileSort, LevelSort, SettingsFile, builtin_level, load_level, load_link_trace, parse_vehicle,
    preset_source, presets,
};
use fullcircle_sim::level::{Level, LevelDef};
use fullcircle_sim::{Definition, ModelDef, Setting, SettingDef};

const SQUARE: &str =
    "# x_m,y_m,w_tr_right_m,w_tr_left_m\n0.5,0,5,6.5\n1200.5,0,5,6.5\n1200.5,100,5,6.5\n0.5,100,5,6.5\n";

fn with_file<T>(name: &str, bytes: impl AsRef<[u8]>, load: impl Fn(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    load(&folder.path().join(name))
}

fn circuit(bytes: impl AsRef<[u8]>) -> Result<LevelDef, FileError> {
    with_file("square.csv", bytes, load_level).map(|file| file.level)
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn everything_built_in_is_sound() {
    assert!(presets().iter().all(|preset| preset.check().is_ok()));
    let level = builtin_level();
    let built = Level::new(&level).unwrap();
    assert!((level.routes[0].length() - 1800.0).abs() < 50.0, "{}", level.routes[0].length());
    for &point in &level.routes[0].points_m {
        let ground =
            built.ground_below(fullcircle_sim::DVec3::from(point) + fullcircle_sim::DVec3::Y, 2.0).unwrap();
        assert!(
            (ground.position.y - point[1]).abs() < 0.03 && ground.normal.y > 0.98,
            "the road is buried at {point:?}"
        );
    }
}

#[test]
fn a_character_takes_input_but_is_no_vehicle() {
    let mut definitions = presets();
    definitions.push(Definition::new("person", ModelDef::Character(Box::default())));
    let setting = Setting::new(SettingDef::new(builtin_level(), definitions)).unwrap();
    let sorts = ["hatchback", "trailer", "person"].map(|name| {
        let kind = setting.kind(setting.kind_named(name).unwrap()).unwrap();
        (kind.is_driven(), kind.is_vehicle())
    });
    assert_eq!(sorts, [(true, true), (true, true), (true, false)]);
}

#[test]
fn a_circuit_has_its_length_and_each_width_on_its_own_side() {
    let level = circuit("x,y,right,left\n0,0,2,7\n50,0,2,7\n100,0,2,7\n100,100,2,7\n0,100,2,7\n").unwrap();
    assert_eq!(level.routes[0].length(), 400.0);
    // Heading east, the right is south, which is +Z.
    let built = Level::new(&level).unwrap();
    let is_road = |z: f64| built.ground_below([50.0, 1.0, z].into(), 2.0).unwrap().position.y > 0.01;
    assert_eq!([2.5, 1.5, -6.5, -7.5].map(is_road), [false, true, true, false]);
}

#[test]
fn a_circuit_reads_the_same_however_it_was_saved() {
    let rows = SQUARE.split_once('\n').unwrap().1;
    let european = SQUARE.replace(',', ";").replace('.', ",");
    let variants = [
        format!("\u{feff}{}", SQUARE.replace('\n', "\r\n")).into_bytes(),
        SQUARE.replace('\n', "\r").into_bytes(),
        utf16(&format!("\u{feff}{SQUARE}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{SQUARE}"), u16::to_be_bytes),
        european.replace("1200", "1.200").into_bytes(),
        european.into_bytes(),
        SQUARE.replace(',', "\t").into_bytes(),
        SQUARE.replace(',', "   ").into_bytes(),
        SQUARE.replace(',', " , ").into_bytes(),
        SQUARE.replace("1200.5", "\"1,200.5\"").into_bytes(),
        [b"Circuit de l'\xe9t\xe9, 2026\n,,,\n\n", SQUARE.to_uppercase().replace('\n', ",,\n,,,\n").as_bytes()].concat(),
        rows.into(),
        [b"x,y,right,left,H\xf6he \xb0,note\n", rows.replacen('\n', ",1,\"stray\n", 1).as_bytes()].concat(),
        format!("{SQUARE}# A note, and more\n#1,2,3,4\n").into_bytes(),
        format!("{SQUARE}0.5,100,5,6.5\n0.5,0,5,6.5\n").into_bytes(),
        "Left (m),note,Y (m),X (m),Right (m)\n6.5,\"a, b\",0,0.5,5\n6.5,,0,1200.5,5\n6.5,,100,1200.5,5\n6.5,,100,0.5,5".into(),
    ];
    let clean = circuit(SQUARE).unwrap();
    for bytes in variants {
        assert_eq!(
            circuit(&bytes).as_ref().map_err(FileError::to_string),
            Ok(&clean),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_bad_circuit_names_its_line_and_its_mend() {
    let cases = [
        (SQUARE.replace("1200.5,0,", "east,0,"), Some(3), "x_m is \"east\""),
        (SQUARE.replace("1200.5,0,", "#N/A,0,"), Some(3), "x_m is \"#N/A\""),
        (SQUARE.replace("1200.5,0,5", "1200.5,0,NaN"), Some(3), "not a number"),
        (SQUARE.replace("\n0.5,100,5", "\n0.5,100,-5"), Some(5), "w_tr_right_m is -5"),
        (SQUARE.replace("1200.5,0,", "1e9,0,"), Some(3), "50 km"),
        (SQUARE.replace('.', ","), Some(2), "6 cells"),
        (SQUARE.replace("1200.5,0,", "\"1,200\",0,"), Some(3), "decimal mark"),
        (SQUARE.replace("w_tr_left_m", "lft"), Some(1), "0 columns for w_tr_left_m"),
        ((0..100).map(|x| format!("{},0,5,5\n", 5 * x)).collect(), Some(100), "495 m from the first"),
        ("x,y,right,left\n0,0,5,5\n".into(), None, "1 different points"),
        ("O,O,5,5\n300,0,5,5\n300,300,5,5\n0,300,5,5".into(), Some(1), "x_m is \"O\""),
        (String::new(), None, "no header"),
        ("0,0,5,5\n\"1,200\",0,5,5\n0,900,5,5".into(), Some(2), "may group thousands"),
        ("0;0;5;5\n1.200;0;5;5\n0;900;5;5".into(), Some(2), "may group thousands"),
        (format!("{SQUARE}{}", ",".repeat(2 << 20)), Some(6), "longer than the limit"),
    ];
    for (text, line, words) in cases {
        let error = circuit(text).unwrap_err();
        assert!(
            error.line() == line && error.to_string().contains(words) && error.mend().is_some(),
            "{error}"
        );
    }
}

#[test]
fn a_vehicle_reads_the_same_however_it_was_saved() {
    let source = preset_source("hatchback").unwrap();
    for bytes in [
        format!("\u{feff}{}", source.replace('\n', "\r\n")).into_bytes(),
        utf16(&format!("\u{feff}{source}"), u16::to_le_bytes),
        [b"# Citro\xebn, 30\xb0\n", source.as_bytes(), b"# \xe9"].concat(),
    ] {
        assert_eq!(parse_vehicle(Path::new("hatchback.toml"), &bytes).unwrap(), presets()[0]);
    }
}

#[test]
fn text_that_has_a_meaning_and_is_not_utf_8_is_refused_with_the_cause() {
    let vehicle = |bytes: &[u8]| parse_vehicle(Path::new("a.toml"), bytes).unwrap_err();
    let level = |name: &str, bytes: &[u8]| with_file(name, bytes, load_level).unwrap_err();
    let cases = [
        (vehicle(b"extends = 'truck'\nbody.couplings.0.name = 'c\xe2ble'"), Some(2), "not UTF-8"),
        (vehicle(b"extends = 'truck'\n'm\xe9' = 1"), Some(2), "not UTF-8"),
        (vehicle(b"extends = 'truck'\n\xa0body.mass_kg = 9000"), Some(2), "not UTF-8"),
        (vehicle(&utf16("extends = 'truck'", u16::to_le_bytes)), None, "UTF-16 with no byte-order mark"),
        (level("a.csv", b"1\xa0200;0\xa0;5\xa0;5\n0;0;5;5\n0;900;5;5\n900;900;5;5"), Some(1), "not UTF-8"),
        (level("a.gltf", b"{\"materials\": [{\"name\": \"b\xe9ton\"}]}"), None, "not UTF-8"),
        (with_file("a.up", b"1\n2\xa0", load_link_trace).unwrap_err(), Some(2), "not UTF-8"),
    ];
    for (error, line, words) in cases {
        assert!(
            error.line() == line && error.to_string().contains(words) && error.mend().is_some(),
            "{error}"
        );
    }
}

#[test]
fn another_crates_file_keeps_to_the_same_encodings_and_can_be_added_to() {
    const FILE: SettingsFile = SettingsFile { format: 1, max_bytes: 1 << 20, help: "" };
    let read = |bytes: &[u8]| with_file("a.toml", bytes, |path| FILE.read_text(path));
    assert_eq!(read(b"# Jos\xe9\r\nname = 'a'").unwrap(), "# Jos\u{fffd}\nname = 'a'");
    assert!(read(b"name = 'Jos\xe9'").unwrap_err().to_string().contains("not UTF-8"));
    let starts = ["bans = []", "# []\nBans = [{ a = 1 }]", "[[bans]]", ""]
        .map(|text| FILE.start_of_list(text, "bans"));
    assert_eq!(starts, [Some(7), Some(12), None, None]);
}

#[test]
fn a_bad_vehicle_names_its_line_and_its_mend() {
    let source = preset_source("hatchback").unwrap();
    let cases = [
        ("mass_kg = 1225.9", "mass_kg = -1", "use 1 to 5000000"),
        ("mass_kg = 1225.9", "mass_kg = nan", "NaN is out of range"),
        ("mass_kg = 1225.9", "mas_kg = 1226", "did you mean `mass_kg`?"),
        ("mass_kg = 1225.9", "mass_kg = \"heavy\"", "expected"),
        ("mass_kg = 1225.9", "mass_kg = 1,226", "docs/vehicles.md"),
        ("droop_m = 0.16", "droop_m = 12", "axles.1.suspension.droop_m: 12 is out of range"),
        ("[1.36, 0.5, 2.1]", "[1.36, 0, 2.1]", "body.shapes.1.shape.box.size_m"),
        ("\"open\"", "\"Opne\"", "did you mean `open`?"),
    ];
    for (good, bad, words) in cases {
        let error = parse_vehicle(Path::new("mine.toml"), source.replace(good, bad).as_bytes()).unwrap_err();
        let (message, line) = (
            format!("{error} {}", error.mend().unwrap_or("")),
            source.lines().position(|line| line.contains(good)),
        );
        assert!(
            message.starts_with(&format!("mine.toml:{}:", line.unwrap() + 1)) && message.contains(words),
            "{message}"
        );
    }
}

#[test]
fn every_model_names_the_line_and_the_range_of_a_bad_value() {
    let cases = [
        ("truck", "ratios = [6.0, 3.5,", "ratios = [3.5, 6.0,", "gearbox.ratios: each must be lower"),
        (
            "truck",
            "open_deg = -12.5",
            "open_deg = 100",
            "body.ramp.open_deg: 100 is out of range; use -90 to 90",
        ),
        (
            "trailer",
            "spring_n_m = 38000",
            "spring_n_m = 9e6",
            "axles.0.suspension.spring_n_m: 9000000 is out of range; use 1 to 3000000",
        ),
        ("trailer", "model = \"trailer\"", "model = \"trailor\"", "did you mean `trailer`?"),
        ("apc", "radius_m = 0.305", "radius_m = 0", "tracks.tread.radius_m: 0 is out of range"),
        ("apc", "gauge_m = 2.16", "gauge_m = 0", "tracks.gauge_m: 0 is out of range"),
        ("apc", "wheels_m = [[2.0,", "wheels_m = [[-2.0,", "tracks.wheels_m: list them from front to back"),
        ("helicopter", "rpm = 324", "rpm = 3240", "rotor.rpm: 3240 is out of range; use 65 to 392"),
        (
            "helicopter",
            "reach_m = 16",
            "reach_m = 30",
            "body.couplings.0.reach_m: 30 is out of range; use 0.01 to 20",
        ),
        ("boat", "mass_kg = 1150", "mass_kg = 0", "body.mass_kg: 0 is out of range"),
        ("boat", "mass_kg = 1150", "mass_kg = 9000", "body.mass_kg: it would sink; use under"),
        ("helicopter", "mass_kg = 2850", "mass_kg = 9000", "body.mass_kg: the rotor lifts"),
        ("boat", "swivel_deg = 30", "swivle_deg = 30", "did you mean `swivel_deg`?"),
        ("arcade", "air_jumps = 1", "air_jumps = -1", "it cannot be negative; use a whole number from 0"),
        ("plane", "area_m2 = 21", "area_m2 = -1", "wings.2.area_m2: -1 is out of range"),
    ];
    for (preset, good, bad, words) in cases {
        let source = preset_source(preset).unwrap();
        let error = parse_vehicle(Path::new("mine.toml"), source.replace(good, bad).as_bytes()).unwrap_err();
        let message = format!("{error} {}", error.mend().unwrap_or(""));
        assert!(message.contains(words), "{message}");
        assert_eq!(
            error.line(),
            source.lines().position(|line| line.contains(good)).map(|line| line + 1),
            "{message}"
        );
    }
}

#[test]
fn a_file_is_known_by_its_keys_or_else_by_its_ending() {
    for (name, text, sort) in [
        ("a.toml", "extends = 'tank'", Ok(FileSort::Vehicle)),
        ("a.toml", "level = 'b.toml'\n[[vehicles]]", Ok(FileSort::Scenario)),
        ("a.toml", "gltf.file = 'a.glb'", Ok(FileSort::Vehicle)),
        ("a.toml", "[[bans]]", Ok(FileSort::Bans)),
        ("a.txt", "bans = 'b.toml'", Ok(FileSort::Server)),
        ("a.toml", "format = 1\n[[props]]", Ok(FileSort::Level(LevelSort::Composed))),
        ("a.txt", SQUARE, Ok(FileSort::Level(LevelSort::Circuit))),
        ("a.toml", "format = 1\nlisten = here", Err(Some(2))),
    ] {
        assert_eq!(with_file(name, text, FileSort::of).map_err(|error| error.line()), sort, "{text}");
    }
}

#[test]
fn a_trace_is_read_or_its_bad_line_named() {
    let trace = |text: &str| with_file("link.up", text, load_link_trace).map_err(|error| error.line());
    assert_eq!(trace("\u{feff}0\r\n\r\n5 \r\n5\r\n"), Ok(vec![0, 5, 5]));
    assert_eq!(
        ["5\n4\n", "1\nx\n", "0\n", ""].map(trace),
        [Err(Some(2)), Err(Some(2)), Err(None), Err(None)]
    );
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let mut random = Rng::with_seed(1);
    let mut damaged = |source: &str| {
        let mut bytes = source.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            let scraps: [&[u8]; 12] =
                [b"\"", b"\n", b",", b"-", b"e99", b"[[", b"\xff", b"\xe2\x80\x94", b"\0", b"", b"0", b";"];
            bytes.splice(
                at..(at + random.usize(..3)).min(bytes.len()),
                random.choice(scraps).unwrap().iter().copied(),
            );
        }
        bytes
    };
    let mut refused = 0;
    for _ in 0..1500 {
        refused +=
            usize::from(parse_vehicle(Path::new("a"), &damaged(preset_source("roadster").unwrap())).is_err());
        refused += usize::from(
            circuit(damaged(SQUARE)).inspect(|level| assert!(Level::new(level).is_ok())).is_err(),
        );
    }
    assert!((1000..2900).contains(&refused), "{refused}");
}
