//! Vehicle files that extend others, and that take their shape from a model.

use std::path::Path;

use fullcircle_assets::{
    FileError, FolderStore, Reach, load_vehicle, load_vehicle_within, parse_vehicle, preset, preset_source,
    presets, vehicle_schema,
};
use fullcircle_sim::car::{CarControls, CarDef, Differential};
use fullcircle_sim::level::{Spawn, TileStore};
use fullcircle_sim::{Definition, KindId, ModelDef, Setting, SettingDef, Shape, World};
use serde_json::{Value, json};

fn parse(source: &str) -> Result<Definition, FileError> {
    parse_vehicle(Path::new("mine.toml"), source.as_bytes())
}

fn car(definition: Definition) -> CarDef {
    let ModelDef::Car(car) = definition.model else { panic!("it is not a car") };
    *car
}

fn words(error: &FileError) -> String {
    format!("{error} {}", error.mend().unwrap_or(""))
}

#[test]
fn a_file_that_extends_a_preset_changes_only_what_it_gives() {
    let source = r#"
        format = 1
        Extends = "Roadster"
        without = ["damage", "body.couplings.0"]
        body.MASS_KG = 1200
        body.shapes.1.shape.sphere.radius_m = 0.5
        axles.all.tyre.radius_m = 0.32
        axles.0.tyre.radius_m = 0.31
        axles.1.differential = "OPEN"
        gearbox.ratios = [3, 2, 1]
    "#;
    let mut expected = car(preset("roadster").unwrap());
    (expected.damage, expected.body.couplings, expected.body.mass_kg) = (None, Vec::new(), 1200.0);
    expected.body.shapes[1].shape = Shape::Sphere { radius_m: 0.5 };
    (expected.axles[0].tyre.radius_m, expected.axles[1].tyre.radius_m) = (0.31, 0.32);
    (expected.axles[1].differential, expected.gearbox.ratios) = (Differential::Open, vec![3.0, 2.0, 1.0]);
    assert_eq!(car(parse(source).unwrap()), expected);
    for preset in presets() {
        assert_eq!(parse(&format!("extends = {:?}", preset.name)).unwrap().model, preset.model);
    }
}

#[test]
fn items_that_are_left_out_go_by_their_numbers_in_what_is_extended() {
    let ratios = car(preset("hatchback").unwrap()).gearbox.ratios;
    for [first, second] in [[3, 4], [4, 3]] {
        let without = format!("without = ['gearbox.ratios.{first}', 'gearbox.ratios.{second}']");
        let fewer = car(parse(&format!("extends = 'hatchback'\n{without}")).unwrap());
        assert_eq!(fewer.gearbox.ratios, ratios[..3]);
    }
}

#[test]
fn a_fault_in_an_extending_file_gets_its_line_and_its_mend() {
    let cases = [
        ("format = 2", "it is in format 2, which is newer"),
        ("format = 0", "write `format = 1`"),
        ("body.mas_kg = 1400", "did you mean `mass_kg`?"),
        ("axles.1.tyre.radius = 5", "did you mean `radius_m`?"),
        ("axles.all.tyre.radius_m = 5", "axles.0.tyre.radius_m: 5 is out of range"),
        ("axles.2.track_m = 1", "the list has 2 items"),
        ("fins.0.area_m2 = 1", "there is no such list to change"),
        ("without = [\"turbo\"]", "has no \"turbo\""),
        ("withuot = []", "did you mean `without`?"),
        ("gltf.fiel = \"a.glb\"", "did you mean `file`?"),
        ("gltf.file = \"a.glb\"", "cannot refer to a file"),
        ("body.mass_kg = \"1,5\"", "invalid type"),
    ];
    for (line, expected) in cases {
        let error = parse(&format!("extends = \"hatchback\"\n\n{line}\n")).unwrap_err();
        assert!(error.line() == Some(3) && words(&error).contains(expected), "{}", words(&error));
    }
    assert!(words(&parse("extends = \"hatchbak\"").unwrap_err()).contains("did you mean `hatchback`?"));
    // The preset's own inertia does not suit that mass, and the message says which key that is.
    let error = parse("extends = \"hatchback\"\nbody.mass_kg = 90000").unwrap_err();
    assert!(error.all().any(|error| error.line().is_some() && words(error).contains("body.inertia_kg_m2")));
}

#[test]
fn files_extend_files_within_their_own_folder_tree_and_not_in_a_circle() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let file = folder.path().join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, text).map(|()| file).unwrap()
    };
    let base = write("common/base.toml", "extends = \"saloon\"\nbody.mass_kg = 1300");
    let inside = write("a.toml", "extends = \"common/base.toml\"\nbody.drag_area_m2 = 1");
    let body = car(load_vehicle(&inside).unwrap()).body;
    assert_eq!((body.mass_kg, body.drag_area_m2), (1300.0, 1.0));

    let outside = write("cars/b.toml", "extends = \"../common/base.toml\"");
    assert!(words(&load_vehicle(&outside).unwrap_err()).contains("outside its folder tree"));
    assert_eq!(load_vehicle_within(&outside, &Reach::around(&inside)).unwrap().sources.len(), 2);
    assert!(
        words(&load_vehicle(&write("c.toml", "extends = \"c.toml\"")).unwrap_err()).contains("over 8 files")
    );

    std::fs::write(&base, "extends = \"saloon\"\n\nbody.mass_kg = -1").unwrap();
    assert!(load_vehicle(&inside).unwrap_err().to_string().contains("base.toml:3:"));
}

/// A glTF in which each node is a box: its name, its middle and its size.
fn boxes(parts: &[(&str, [f32; 3], [f32; 3])]) -> String {
    use base64::Engine;
    let corners =
        (0..8).flat_map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -0.5_f32 } else { 0.5 }));
    let faces = [0_u8, 1, 2, 1, 3, 2, 4, 6, 5, 5, 6, 7];
    let data: Vec<u8> = corners.flat_map(f32::to_le_bytes).chain(faces).collect();
    let nodes = parts
        .iter()
        .map(|(name, middle, size)| json!({ "name": name, "mesh": 0, "translation": middle, "scale": size }));
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": (0..parts.len()).collect::<Vec<_>>() }],
        "nodes": nodes.collect::<Vec<_>>(),
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 8 },
            { "bufferView": 0, "byteOffset": 96, "componentType": 5121, "type": "SCALAR", "count": 12 },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": data.len() }],
        "buffers": [{ "byteLength": data.len(), "uri": format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&data)) }],
    })
    .to_string()
}

/// Drives off for ten seconds, and gives the speed and how far the height is from the defined one.
fn drive(vehicle: Definition) -> (f32, f64) {
    let setting = Setting::new(SettingDef::new(fullcircle_assets::builtin_level(), vec![vehicle])).unwrap();
    let (mut world, start) =
        (World::new(setting.clone()), Spawn { at_m: [-300.0, 0.0, 850.0], heading_deg: -90.0 });
    let id = world.spawn(KindId(0), setting.level().stand(&setting.kinds()[0], &start)).unwrap();
    for _ in 0..600 {
        world.step(&[(id, CarControls { throttle: 1.0, ..CarControls::default() }.into())]);
        assert!(world.impacts().is_empty());
    }
    let body = world.get(id).unwrap().state.body();
    (body.velocity.x, body.position.y - f64::from(setting.kinds()[0].standing_height()))
}

#[test]
fn a_custom_vehicle_needs_no_wheels_in_its_model() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sled.gltf"), boxes(&[("Hull", [0.0; 3], [2.0, 1.0, 4.0])])).unwrap();
    let source = "model = 'custom'\nbehaviour = 'sled'\nbody = { mass_kg = 90, drag_area_m2 = 1, friction = 0.5, restitution = 0.2 }\ngltf.file = 'sled.gltf'";
    std::fs::write(folder.path().join("sled.toml"), source).unwrap();
    // It gets as far as asking for the game's own code.
    let message = words(&load_vehicle(&folder.path().join("sled.toml")).unwrap_err());
    assert!(message.contains("\"sled\"") && !message.contains("wheel"), "{message}");
}

#[test]
fn a_model_gives_the_shape_the_wheels_and_the_places_of_the_fittings() {
    let folder = tempfile::tempdir().unwrap();
    // It faces +X, is in units of half a metre, and stands 3 above its origin.
    let wheel = |name, x, z| (name, [x, 3.8, z], [1.6, 1.6, 0.5]);
    let parts = [
        ("Hull", [0.0, 5.0, 0.0], [10.0, 2.4, 4.0]),
        ("Steering Wheel", [2.0, 6.0, 0.0], [0.1, 0.6, 0.6]),
        wheel("Wheel.RR", -3.0, 1.8),
        wheel("Wheel.FL", 3.0, -1.8),
        wheel("Wheel.ML", -1.0, -1.8),
        wheel("Wheel.FR", 3.0, 1.8),
        wheel("Wheel.MR", -1.0, 1.8),
        wheel("Wheel.RL", -3.0, -1.8),
    ];
    std::fs::write(folder.path().join("van.gltf"), boxes(&parts)).unwrap();
    let load = |more: &str| {
        let file = folder.path().join("van.toml");
        std::fs::write(
            &file,
            format!("extends = \"offroader\"\n[gltf]\nfile = \"van.gltf\"\nlength_m = 5\n{more}"),
        )
        .unwrap();
        load_vehicle(&file)
    };
    let van = load("forward = \"+X\"\n[axles.2]\ntrack_m = 2").unwrap();
    let (CarDef { body, axles, .. }, look) =
        (car(van.clone()), van.model.body().unwrap().look.clone().unwrap());
    assert_eq!(
        axles.iter().map(|axle| (axle.track_m, axle.tyre.radius_m, axle.steer)).collect::<Vec<_>>(),
        [(1.8, 0.4, 1.0), (1.8, 0.4, 0.0), (2.0, 0.4, 0.0)]
    );
    assert!((axles[0].ahead_m - axles[2].ahead_m - 3.0).abs() < 1e-3 && body.shapes.len() == 1);
    assert_eq!(
        (look.wheels.join(" "), look.scale, look.heading_deg, look.at_m[1]),
        ("Wheel.FL Wheel.FR Wheel.ML Wheel.MR Wheel.RL Wheel.RR".into(), 0.5, 90.0, -1.5)
    );
    assert!((body.tow_eyes_m[1][2] - body.tow_eyes_m[0][2] - 5.0).abs() < 1e-3);
    let (speed, sag) = drive(van);
    assert!(speed > 15.0 && sag.abs() < 0.03, "{speed}, {sag}");

    assert!(words(&load("").unwrap_err()).contains("gltf.forward"));
    assert!(words(&load("wheels = [\"Whel.FL\"]").unwrap_err()).contains("did you mean \"Wheel.FL\"?"));
}

#[test]
#[ignore = "reads Kenney's truck"]
fn kenneys_truck_drives_from_four_lines() {
    let (data, folder) = (std::env::var("FULLCIRCLE_TEST_DATA").unwrap(), tempfile::tempdir().unwrap());
    std::fs::copy(format!("{data}/levels/kenney/vehicle-truck-red.glb"), folder.path().join("truck.glb"))
        .unwrap();
    let file = folder.path().join("pickup.toml");
    std::fs::write(&file, "extends = \"offroader\"\n[gltf]\nfile = \"truck.glb\"\nlength_m = 4.5\n").unwrap();
    let truck = load_vehicle(&file).unwrap();
    assert_eq!(
        truck.model.body().unwrap().look.as_ref().unwrap().wheels[..2],
        ["wheel-front-left", "wheel-front-right"]
    );
    let (speed, sag) = drive(truck);
    assert!(speed > 15.0 && sag.abs() < 0.03, "{speed}, {sag}");
}

/// Whether a schema has a place for every key in a value.
fn admits(root: &Value, schema: &Value, value: &Value) -> bool {
    if let Some(target) = schema["$ref"].as_str() {
        return admits(root, root.pointer(&target[1..]).unwrap(), value);
    }
    if let Some(choices) = schema["anyOf"].as_array().or(schema["allOf"].as_array()) {
        return choices.iter().any(|choice| admits(root, choice, value));
    }
    match value {
        Value::Object(_) if schema["additionalProperties"] == true => true,
        Value::Object(keys) => keys.iter().all(|(key, inner)| {
            schema["properties"].get(key).is_some_and(|place| admits(root, place, inner))
        }),
        Value::Array(items) => {
            schema.get("items").is_some_and(|item| items.iter().all(|inner| admits(root, item, inner)))
        }
        _ => schema.get("const").is_none_or(|only| only == value) && schema["type"] != "null",
    }
}

#[test]
fn the_schema_knows_every_key_of_every_preset_and_no_other() {
    let schema = vehicle_schema();
    for name in presets().iter().map(|preset| &preset.name) {
        let mut file: Value = toml::from_str(preset_source(name).unwrap()).unwrap();
        assert!(admits(&schema, &schema, &file), "{name}");
        file["body"]["colour"] = "red".into();
        assert!(!admits(&schema, &schema, &file));
    }
    let others = [
        json!({ "model": "custom", "behaviour": "sled", "settings": { "Any": 1 } }),
        json!({ "model": "character", "jump_m": 1 }),
        json!({ "model": "mover", "pause_s": 1 }),
        json!({ "model": "projectile", "blast": { "radius_m": 1 } }),
        json!({ "model": "proxy", "rolling_resistance": 1 }),
    ];
    for mut file in others {
        assert!(admits(&schema, &schema, &file), "{file}");
        file["model"] = "boat".into();
        assert!(!admits(&schema, &schema, &file), "{file}");
    }
    assert!(
        schema["definitions"]["BodyDef"]["properties"]["mass_kg"]["description"]
            .as_str()
            .unwrap()
            .contains("whole vehicle")
    );
}

#[test]
fn a_folder_keeps_tiles_for_the_next_run() {
    let folder = tempfile::tempdir().unwrap();
    let open = || FolderStore::new(folder.path().join("tiles")).unwrap();
    open().put(&[7; 32], b"ground");
    assert_eq!((open().get(&[7; 32]), open().get(&[8; 32])), (Some(b"ground".to_vec()), None));
}
