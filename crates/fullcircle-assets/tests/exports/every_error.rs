//! A file's errors are all found at once, and none is made up.

use fullcircle_assets::{FileError, Reach, load_scenario, preset, preset_source, presets};

use crate::model::{Model, sheet};
use crate::{level, vehicle, with_files};

/// Sees that the errors in the first file are on just the lines that say `# bad`.
#[track_caller]
fn assert_finds<T>(text: &str, result: Result<T, FileError>) {
    let Err(error) = result else { panic!("it was not refused") };
    let bad =
        text.lines().zip(1..).filter(|(line, _)| line.contains("# bad")).map(|(_, number)| Some(number));
    let found: Vec<_> = error.all().map(FileError::line).collect();
    assert_eq!(
        found,
        bad.collect::<Vec<_>>(),
        "{:#?}",
        error.all().map(ToString::to_string).collect::<Vec<_>>()
    );
}

#[track_caller]
fn check_vehicle(text: &str) {
    assert_finds(text, vehicle(&[("a.toml", text.as_bytes())]));
}

#[test]
fn a_vehicle_that_extends_another() {
    check_vehicle(
        "extends = 'truck'
        without = ['turbo'] # bad
        body.mass_kg = -1 # bad
        body.frction = 0.5 # bad
        body.restitution = 7 # bad
        engine.idle_rpm = 'low' # bad
        steering.lock_deg = 30
        axles.0.tyre.radius_m = 50 # bad
        axles.1.suspension.spring_n_m = -5 # bad
        axles.2.differential = 'shut' # bad
        axles.7.track_m = 1 # bad
        [[body.parts]]
        name = 'a'
        behaviour = 'wings' # bad
        [[body.parts]]
        name = 'b'
        behaviour = 'fuel'
        settings.lasts_s = 0 # bad",
    );
    check_vehicle("extends = 'hatchbak' # bad\naxles.0.track_m = 1");
    check_vehicle(
        "extends = 'saloon'\ngltf.file = 'none.glb' # bad\naxles.2.track_m = 1\nbody.friction = 9 # bad",
    );
    check_vehicle(
        "extends = 'saloon'\nbody.mass_kg = 1,5 # bad\nbody.friction = 1\nengine.idle_rpm = low # bad",
    );
}

#[test]
fn a_whole_vehicle_of_any_sort() {
    for preset in presets() {
        let spoil = |line: &str| match line.split_once(" = ").map(|(key, _)| key) {
            Some(key @ ("mass_kg" | "restitution" | "bump_m" | "final_drive")) => {
                format!("{key} = -3 # bad\n")
            }
            Some("drag_area_m2") => format!("{} # bad\n", line.replace("area", "aera")),
            Some(key @ ("free_m_s" | "power_kw")) => format!("{key} = 'much' # bad\n"),
            _ => format!("{line}\n"),
        };
        check_vehicle(&preset_source(&preset.name).unwrap().lines().map(spoil).collect::<String>());
    }
}

#[test]
fn a_level_with_the_files_that_it_names() {
    let text = "[[surfaces]]
        name = 'ice'
        grip = -1 # bad
        [[meshes]]
        file = 'none.glb' # bad
        [[meshes]]
        file = 'a.gltf'
        scael = 2 # bad
        surface = 'ise' # bad
        [[meshes]] # bad
        at_m = [0, 0, 0]
        [[meshes]]
        file = 'a.gltf'
        at_m = [0, 'up', 0] # bad
        scale = 0 # bad
        [[spawns]]
        at_m = [900, 0]
        [[props]]
        kind = 'crates' # bad
        [[props]]
        kind = 'crate'
        placements = [
            { at_m = [1] }, # bad
            { at_m = [0, 0] },
            { at_m = [0, 0], scale = 2 }, # bad
        ]";
    let model = Model::of(&[("Ground", sheet(0.0, 20.0))]).bytes();
    assert_finds(text, level(&[("a.toml", text.as_bytes()), ("a.gltf", &model)]));
    let error = level(&[("a.toml", text.as_bytes()), ("a.gltf", &model)]).unwrap_err();
    assert!(error.all().any(|error| error.to_string().contains("meshes.3.scale")));

    let text = b"meshes = [{ file = 'a.gltf' }, { file = 'b.gltf' }]\nprops = [{ kind = 'can', placements_file = 'a.csv' }]";
    let files =
        [("a.toml", &text[..]), ("a.gltf", &model), ("b.gltf", b"{"), ("a.csv", b"x,z\n1,a\n2,2\nb,3")];
    let error = level(&files).unwrap_err();
    let places: Vec<_> =
        error.all().map(|error| (&error.file()[error.file().len() - 5..], error.line())).collect();
    assert_eq!(places, [(".gltf", None), ("a.csv", Some(2)), ("a.csv", Some(4))]);
}

#[test]
fn a_circuit() {
    let text =
        "x,y,right,left,note\n0,0,5,5\n90,east,5,5,# bad\n90,90,-5,5,# bad\n0,90,5,5\n0,50,5,5,,,# bad";
    assert_finds(text, level(&[("a.csv", text.as_bytes())]));
}

#[test]
fn the_search_stops_at_fifty() {
    let keys: String = (0..200).map(|key| format!("q{key} = 1\n")).collect();
    let rows = format!("x,y,right,left\n{}", "a,0,5,5\n".repeat(200));
    assert_eq!(level(&[("a.toml", keys.as_bytes())]).unwrap_err().all().count(), 50);
    assert_eq!(level(&[("a.csv", rows.as_bytes())]).unwrap_err().all().count(), 50);
    assert_eq!(
        vehicle(&[("a.toml", format!("extends = 'boat'\n{keys}").as_bytes())]).unwrap_err().all().count(),
        50
    );
}

#[test]
fn a_missing_model_excuses_only_the_items_that_it_could_have_had() {
    check_vehicle(
        "extends = 'hatchback'
        gltf.file = 'none.glb' # bad
        axles.7.brake_nm = 1
        axles.16.brake_nm = 1 # bad
        gearbox.ratios.9 = 1 # bad",
    );
}

#[test]
fn an_unknown_vehicle_hides_nothing_about_the_others() {
    let text = "[[vehicles]]
        name = 'a'
        vehicle = 'nope' # bad
        inputs = [{ at_s = 1, collective = 1 }]
        [[vehicles]]
        name = 'b'
        vehicle = 'saloon'
        inputs = [
            { at_s = 1, thrtle = 1 }, # bad
            { at_s = 2, steer = 4 }, # bad
        ]
        [[joints]]
        holder = 'x' # bad
        to = 'b'
        [[joints]]
        holder = 'a'
        coupling = 'sling'
        to = 'b'
        [[joints]]
        holder = 'b'
        coupling = 'hich' # bad
        to_m = [0, 0, 0] # bad";
    let (usual, none) = (preset("hatchback").unwrap(), serde_json::json!({}));
    let read = |path: &std::path::Path| load_scenario(path, &Reach::around(path), &usual, [&none; 2]);
    let error = with_files(&[("a.toml", text.as_bytes())], read).unwrap_err();
    let lines: Vec<_> = error.all().filter_map(FileError::line).collect();
    assert_eq!(lines, [3, 9, 10, 13, 21, 22], "{error:#?}");
}
