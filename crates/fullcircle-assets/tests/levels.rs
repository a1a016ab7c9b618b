//! Level files, made here as exporters and people make them.

use std::path::Path;

use fastrand::Rng;
use fullcircle_assets::{
    BareMesh, FileError, LevelFile, Reach, level_schema, load_level, load_level_within, surfaces,
};
use fullcircle_sim::level::{Level, SurfaceId};
use fullcircle_sim::{ModelDef, Setting, SettingDef, Shape, World};
use serde_json::{Value, json};

/// A level square, 2 m across, as a strip.
fn glb(nodes: Value, change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let corners = [[-1.0_f32, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0]];
    let binary: Vec<u8> = corners.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
    let mut document = json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["KHR_texture_basisu"],
        "nodes": nodes,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "buffers": [{}],
    });
    change(&mut document);
    let (text, word) = (document.to_string().into_bytes(), |value: usize| (value as u32).to_le_bytes());
    let head = [*b"glTF", word(2), word(76 + text.len()), word(text.len()), *b"JSON"];
    [head.as_flattened(), &text, &word(48), b"BIN\0", &binary].concat()
}

/// The square with one corner raised, so that it has a volume.
fn wedge() -> Vec<u8> {
    let mut bytes = glb(json!([{ "mesh": 0 }]), |_| ());
    let last_height = bytes.len() - 8;
    bytes[last_height..][..4].copy_from_slice(&1.0_f32.to_le_bytes());
    bytes
}

fn png(side: u32, samples: &[u16]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_depth(png::BitDepth::Sixteen);
    let data: Vec<u8> = samples.iter().flat_map(|sample| sample.to_be_bytes()).collect();
    encoder.write_header().unwrap().write_image_data(&data).unwrap();
    bytes
}

/// Loads the first of some files.
fn load(files: &[(&str, &[u8])]) -> Result<LevelFile, FileError> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    load_level(&folder.path().join(files[0].0))
}

const SLOPE: [u16; 4] = [0, 65_535, 0, 65_535];
const COMPOSED: &str = r#"format = 1
[[terrains]]
file = "a.png"
size_m = 100
height_m = [0, 10]
[[spawns]]
at_m = [25, 0]
[[props]]
kind = "crate"
placements = [{ at_m = [0, 0] }]
[[instances]]
shapes = [{ shape.sphere.radius_m = 1 }]
placements_file = "a.csv"
[[routes]]
points_m = [[0, 0], [40, 0], [40, 40]]
"#;

fn composed(level: &[u8], table: &[u8]) -> Result<LevelFile, FileError> {
    load(&[("a.toml", level), ("a.png", &png(2, &SLOPE)), ("a.csv", table)])
}

#[test]
fn names_and_extras_mark_starts_props_surfaces_and_ghosts() {
    let nodes = json!([
        { "name": "Yard-gravel.001", "mesh": 0, "scale": [-80, 1, 80] },
        { "name": "Sky-nocol", "mesh": 0 },
        { "mesh": 0, "extras": { "fc_collision": false } },
        { "name": "Spawn.002", "translation": [3, 0, 4], "rotation": [0, 1, 0, 1] },
        { "name": "prop_crate.001", "mesh": 0, "translation": [9, 0, 9] },
    ]);
    let LevelFile { level, definitions, models, .. } = load(&[("a.glb", &glb(nodes, |_| ()))]).unwrap();
    assert!(models.placed[0].file.ends_with("a.glb") && models.mesh_count == 1);
    assert_eq!(models.placed[0].markers, ["Spawn.002", "prop_crate.001"]);
    assert_eq!((level.meshes.len(), level.meshes[0].triangles.len()), (1, 2));
    assert_eq!(level.meshes[0].surface, surfaces::GRAVEL);
    assert_eq!((level.spawns[0].at_m, level.spawns[0].heading_deg), ([3.0, 0.0, 4.0], 90.0));
    assert_eq!((level.props[0].kind.as_str(), definitions[0].name.as_str()), ("crate", "crate"));
    assert!(level.routes[0].closed && level.spawns.len() >= 16);
    assert!(level.routes[0].points_m.as_flattened().iter().all(|along| along.abs() < 78.0));
    Level::new(&level).unwrap();
}

#[test]
fn gpu_instances_are_counted() {
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.glb");
    std::fs::write(&path, glb(json!([{ "mesh": 0, "extensions": instancing }]), |_| ())).unwrap();
    let facts = BareMesh::read(&path, &Reach::around(&path)).unwrap().facts();
    assert_eq!((facts.triangles, facts.area_m2), (8, 16.0));
    assert_eq!(facts.bounds_m, Some([[-2.0, 0.0, -2.0], [2.0, 0.0, 2.0]]));
}

#[test]
fn impossible_models_are_refused_in_words() {
    for (pointer, value, words) in [
        ("/meshes/0/primitives/0/mode", json!(1), "no triangles"),
        ("/accessors/0/count", json!(u64::MAX), "4000000 triangles"),
        ("/nodes", json!([{ "children": [1] }, { "children": [1] }]), "cycle"),
        ("/bufferViews/0/byteLength", json!(49), "cut short"),
        ("/buffers/0", json!({ "uri": "file:///a.bin" }), "URL"),
    ] {
        let bytes = glb(json!([{ "mesh": 0 }]), |document| *document.pointer_mut(pointer).unwrap() = value);
        let error = load(&[("a.glb", &bytes)]).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn references_stay_in_their_folder_unless_allowed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("inner/a.toml");
    std::fs::create_dir(path.parent().unwrap()).unwrap();
    std::fs::write(folder.path().join("a.png"), png(2, &SLOPE)).unwrap();
    std::fs::write(&path, "[[terrains]]\nfile = '..\\a.png'").unwrap();
    let error = load_level(&path).unwrap_err();
    assert!(error.to_string().contains("--allow-folder DIR") && error.line() == Some(2), "{error}");
    load_level_within(&path, &Reach::around(&path).allowing(folder.path())).unwrap();
    assert!(load_level_within(&path, &Reach::around(&path).allowing(Path::new("missing"))).is_err());
}

#[test]
#[cfg(unix)]
fn a_link_does_not_lead_out_of_the_folder() {
    let [inside, outside] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (path, image) = (inside.path().join("a.toml"), outside.path().join("a.png"));
    std::fs::write(&image, png(2, &SLOPE)).unwrap();
    std::os::unix::fs::symlink(&image, inside.path().join("a.png")).unwrap();
    std::fs::write(&path, "[[terrains]]\nfile = 'a.png'").unwrap();
    assert!(load_level(&path).unwrap_err().to_string().contains("--allow-folder DIR"));
}

#[test]
fn a_level_has_a_draped_circuit_water_masked_holes_and_props_from_a_model() {
    let level = r#"
        circuit = "lap.csv"
        terrains = [{ file = "a.png", size_m = 1000, height_m = [0, 10] }, { file = "flat.png", hole_mask = "mask.png", at_m = [0, -50, 0] }]
        waters = [{ min_m = [-500, -5, -500], max_m = [-400, 2, 500], waves = [{ height_m = 0.2, length_m = 9, heading_deg = 0 }] }]
        berths = [{ at_m = [-450, 0] }]
        prop_kinds = [{ name = "wedge", mass_kg = 30, model = "wedge.glb" }]
        props = [{ kind = "wedge", placements = [{ at_m = [-100, 0] }] }]
    "#;
    let LevelFile { level, definitions, .. } = load(&[
        ("a.toml", level.as_bytes()),
        ("a.png", &png(2, &SLOPE)),
        ("flat.png", &png(3, &[0; 9])),
        ("mask.png", &png(2, &[0, 65_535, 65_535, 65_535])),
        ("wedge.glb", &wedge()),
        ("lap.csv", b"0,0,6,6\n300,0,6,6\n300,400,6,6"),
    ])
    .unwrap();
    let above_slope = |&[x, y, _]: &[f64; 3]| y - (5.0 + x / 100.0);
    assert!(level.routes[0].points_m.iter().all(|point| (-0.01..0.3).contains(&above_slope(point))));
    assert_eq!((level.waters[0].waves.len(), level.berths[0].at_m), (1, [-450.0, 2.0, 0.0]));
    let holes = level.terrains[1].surfaces.iter().enumerate().filter(|&(_, &at)| at == SurfaceId::HOLE);
    assert_eq!(holes.map(|(cell, _)| cell).collect::<Vec<_>>(), [0]);
    let ModelDef::Prop(prop) = &definitions[0].model else { panic!("it is not a prop") };
    assert!(matches!(&prop.shapes[0].shape, Shape::Hull { points_m } if points_m.len() == 4));
    let mut world = World::new(Setting::new(SettingDef::new(level, definitions)).unwrap());
    world.place_props().unwrap();
    (0..300).for_each(|_| world.step(&[]));
    let place = world.entities().next().unwrap().state.position();
    assert!(place.distance([-100.0, 4.0, 0.0].into()) < 1.5, "{place}");
}

#[test]
fn instances_that_stand_nowhere_leave_the_others_their_own_models() {
    let level = br#"
        terrains = [{ file = "a.png" }]
        instances = [{ shapes = [{ shape.sphere.radius_m = 1 }] }, { model = "wedge.glb", placements = [{ at_m = [0, 0] }] }]
    "#;
    let file = load(&[("a.toml", level), ("a.png", &png(2, &SLOPE)), ("wedge.glb", &wedge())]).unwrap();
    assert_eq!(file.level.instances.len(), 1);
    assert!(matches!(&file.models.instances[..], [Some(model)] if model.ends_with("wedge.glb")));
}

#[test]
fn a_level_can_set_its_air_and_wind() {
    let read = |lines: &str| composed(format!("{lines}\n{COMPOSED}").as_bytes(), b"x,z\n10,10\n");
    let level = read("air.altitude_m = 1500\nwind = { speed_m_s = 8, gust_m_s = 3 }").unwrap().level;
    assert_eq!((level.air.altitude_m, level.wind.speed_m_s, level.wind.gust_length_m), (1500.0, 8.0, 60.0));
    let error = read("wind.speed_m_s = 200").map(drop).unwrap_err().to_string();
    assert!(error.contains("wind.speed_m_s") && error.contains("0 to 100"), "{error}");
}

#[test]
fn a_level_can_set_its_floor_or_have_none() {
    let floor = |line: &str| {
        let file = composed(format!("{line}\n{COMPOSED}").as_bytes(), b"x,z\n10,10\n");
        file.map(|file| Level::new(&file.level).unwrap().floor()).map_err(|error| error.to_string())
    };
    assert_eq!(floor(""), Ok(Some(-50.0)));
    assert_eq!(floor("floor_m = -8"), Ok(Some(-8.0)));
    assert_eq!(floor("floor_m = -inf"), Ok(None));
    assert!(floor("floor_m = nan").is_err_and(|error| error.contains("floor_m")));
}

#[test]
fn raw_and_png_give_the_same_terrain() {
    let terrain = |name, bytes: &[u8]| load(&[(name, bytes)]).unwrap().level.terrains;
    let clean = terrain("a.png", &png(2, &SLOPE));
    assert_eq!(terrain("a.raw", &[0, 255, 0, 255]), clean);
    assert_eq!(terrain("a.RAW", SLOPE.map(u16::to_le_bytes).as_flattened()), clean);
}

#[test]
fn tiles_share_their_edges_and_holes_are_cut() {
    let level = b"[[terrains]]\ntiles = [['a.r8', 'a.r8']]\nholes = [{ min_m = [0, -4], max_m = [4, 0] }]";
    let terrain = load(&[("a.toml", level), ("a.r8", &[0; 9])]).unwrap().level.terrains.remove(0);
    assert_eq!((terrain.columns, terrain.heights.len()), (5, 15));
    assert_eq!((0..15).filter(|&cell| terrain.surfaces[cell] == SurfaceId::HOLE).collect::<Vec<_>>(), [2]);
}

#[test]
fn heights_are_found_however_the_files_were_saved() {
    let clean = composed(COMPOSED.as_bytes(), b"x,z,scale\n-25,0,1.5\n").unwrap();
    assert_eq!(clean.level.spawns[0].at_m, [25.0, 7.5, 0.0]);
    let placed = clean.level.instances[0].placements[0];
    assert_eq!((placed.at_m, placed.scale), ([-25.0, 2.5, 0.0], 1.5));
    let untidy = format!("\u{feff}{}", COMPOSED.replace("size_m", "Size_M").replace('\n', "\r\n"));
    let utf16: Vec<u8> = untidy.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(composed(&utf16, b"Rocks by x and z\r\n\r\nScale;Z;Y;X\r\n1,5;0;;-25\r\n").unwrap(), clean);
}

#[test]
fn mistakes_get_their_line_and_a_mend() {
    for (right, wrong, line, words) in [
        ("size_m", "sise_m", 4, "did you mean `size_m`"),
        ("format = 1", "format = 2", 1, "newer"),
        ("= 100", "= nan", 4, "0.25 to 1000"),
        ("[25, 0]", "[250, 0]", 7, "no ground"),
        ("crate", "crates", 9, "did you mean \"crate\""),
        ("radius_m = 1", "radius_m = 0", 12, "out of range"),
    ] {
        let error = composed(COMPOSED.replace(right, wrong).as_bytes(), b"x,z\n0,0").unwrap_err();
        let said = format!("{error} {}", error.mend().unwrap_or_default());
        assert!(said.contains(words) && error.line() == Some(line), "{said}");
    }
    assert!(level_schema()["properties"]["terrains"].is_object());
}

#[test]
fn damaged_files_are_refused_or_give_a_valid_level() {
    let (mut random, image) = (Rng::with_seed(5), png(2, &SLOPE));
    let model = glb(json!([{ "mesh": 0, "scale": [12, 1, 12] }]), |_| ());
    for (name, clean) in [("b.glb", &model[..]), ("b.png", &image), ("b.toml", COMPOSED.as_bytes())] {
        let load = |bytes: &[u8]| load(&[(name, bytes), ("a.png", &image), ("a.csv", b"x,z\n0,0")]);
        let (undamaged, mut changed, mut refused) = (load(clean).unwrap().level, 0, 0);
        for _ in 0..200 {
            let mut bytes = clean.to_vec();
            for _ in 0..random.usize(1..4) {
                let byte = if random.bool() { random.u8(..) } else { random.u8(b'0'..=b'9') };
                bytes[random.usize(..clean.len())] = byte;
            }
            match load(&bytes) {
                Ok(file) => {
                    Level::new(&file.level).unwrap();
                    changed += usize::from(file.level != undamaged);
                }
                Err(_) => refused += 1,
            }
        }
        // A PNG has checksums, so no damage to it gives another level.
        assert!(
            refused > 50 && (changed == 0) == (name == "b.png"),
            "{name}: {changed} changed, {refused} refused"
        );
    }
}

const ZONED: &str = r#"
[[zones]]
name = "pad"
shape.box.size_m = [4, 1, 6]
at_m = [0, 0]
boost = { acceleration_m_s2 = 30, speed_m_s = 50, along = "vehicle" }
scales.grip = 2
[[pickup_kinds]]
name = "item"
gives = [{ field = "items.slot", one_of = [1, 2, 3] }]
takers = "with_room"
[[props]]
kind = "item"
placements = [{ at_m = [10, 0] }]
"#;

#[test]
fn zones_and_pickups_stand_on_the_ground_and_their_faults_are_named() {
    let with = |old: &str, new: &str| {
        composed((COMPOSED.to_owned() + &ZONED.replace(old, new)).as_bytes(), b"x,z\n1,1")
    };
    let LevelFile { level, definitions, .. } = with("", "").unwrap();
    let (pad, up) = (&level.zones[0], level.zones[0].rotation() * fullcircle_sim::Vec3::Y);
    assert!((pad.at_m[1] - 5.0).abs() < 0.01 && (up.x / up.y + 0.1).abs() < 1e-3, "{pad:?}");
    assert!(pad.boost.is_some() && pad.scales.is_some_and(|scales| (scales.grip, scales.drag) == (2.0, 1.0)));
    let mut world = World::new(Setting::new(SettingDef::new(level, definitions)).unwrap());
    world.place_props().unwrap();
    let item = world.entities().last().unwrap();
    assert!(
        world.setting().kind(item.kind).unwrap().is_sensor() && (item.state.position().y - 7.0).abs() < 0.05
    );

    for (old, new, field) in [
        ("= 30", "= -30", "zones.0.boost.acceleration_m_s2"),
        ("grip = 2", "grip = 20", "zones.0.scales.grip"),
        ("at_m = [0, 0]", "at_m = [900, 0]", "zones.0.at_m"),
        ("one_of =", "add = 1, one_of =", "pickup_kinds.0.gives.0.field"),
    ] {
        let error = with(old, new).unwrap_err().to_string();
        assert!(error.contains(field), "{error}");
    }
}
