//! Users' models, vehicles and heightmaps. Whatever is read must be sound to the simulation.

use std::path::Path;

use fullcircle::sim::Shape;
use fullcircle::sim::level::Level;
use fullcircle_assets::{load_level, load_vehicle, preset_source, undrawn_nodes};
use serde_json::json;

/// Parts one input into two files. No text has it, and it is rare in samples.
const BREAK: &[u8] = b"\0--\0";
/// With a route and a spawn of its own, a level is spared the search for them, which would take most of the time.
const ROUTED: &str = "routes = [{ points_m = [[0, 0, 0], [9, 0, 0]] }]\nspawns = [{ at_m = [0, 0, 0] }]\n";

fn two_files(data: &[u8]) -> (&[u8], &[u8]) {
    let at = data.windows(BREAK.len()).position(|window| window == BREAK);
    at.map_or((data, &[]), |at| (&data[..at], &data[at + BREAK.len()..]))
}

fn in_folder(files: &[(&str, &[u8])], read: impl FnOnce(&Path) -> bool) -> bool {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    files
        .iter()
        .for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).expect("it has room"));
    read(folder.path())
}

fn is_level(path: &Path) -> bool {
    load_level(path).map(|file| Level::new(&file.level).expect("what is read is sound")).is_ok()
}

/// A glTF or GLB file and its buffer, as a level's mesh, as an instance's hulls and as a vehicle.
pub fn gltf(data: &[u8]) -> bool {
    let (model, buffer) = two_files(data);
    undrawn_nodes(model);
    let mesh = format!("{ROUTED}meshes = [{{ file = 'a.gltf' }}]");
    let instance =
        format!("{ROUTED}instances = [{{ model = 'a.gltf', placements = [{{ at_m = [0, 0, 0] }}] }}]");
    let files = [
        ("a.gltf", model),
        ("a.bin", buffer),
        ("mesh.toml", mesh.as_bytes()),
        ("instance.toml", instance.as_bytes()),
        ("car.toml", b"extends = 'hatchback'\ngltf.file = 'a.gltf'"),
    ];
    in_folder(&files, |folder| {
        is_level(&folder.join("mesh.toml"))
            && is_level(&folder.join("instance.toml")) & load_vehicle(&folder.join("car.toml")).is_ok()
    })
}

/// A vehicle's file, and a second that it may extend as `base.toml` or name as `a.tir`. Either may take its shape from `a.gltf`.
pub fn vehicles(data: &[u8]) -> bool {
    let ((top, base), (model, buffer)) = (two_files(data), car());
    let files = [
        ("top.toml", top),
        ("base.toml", base),
        ("a.tir", base),
        ("a.gltf", &model.to_string().into_bytes()),
        ("a.bin", &buffer),
    ];
    in_folder(&files, |folder| load_vehicle(&folder.join("top.toml")).is_ok())
}

/// The keys of a level's terrain, and then an image, which they can name by any ending.
pub fn heightmaps(data: &[u8]) -> bool {
    let (keys, image) = two_files(data);
    let (level, image) = ([ROUTED.as_bytes(), b"[[terrains]]\n", keys].concat(), with_checksums(image));
    let images = ["a.png", "a.raw", "a.r8", "a.r16", "a.r32"].map(|name| (name, &image[..]));
    in_folder(&[&images[..], &[("level.toml", &level)]].concat(), |folder| {
        is_level(&folder.join("level.toml"))
    })
}

/// If it is a PNG, with the right checksum on each chunk.
fn with_checksums(image: &[u8]) -> Vec<u8> {
    let (mut image, mut at) = (image.to_vec(), 8);
    while let Some(length) =
        image.get(at..).and_then(<[u8]>::first_chunk).filter(|_| image.starts_with(b"\x89PNG"))
    {
        let end = at + 8 + u32::from_be_bytes(*length) as usize;
        let Some((chunk, sum)) = image.get_mut(at + 4..end + 4).and_then(<[u8]>::split_last_chunk_mut) else {
            break;
        };
        *sum = crc32fast::hash(chunk).to_be_bytes();
        at = end + 4;
    }
    image
}

/// A car of boxes that uses most of what is read, and its buffer.
fn car() -> (serde_json::Value, Vec<u8>) {
    let corners = Shape::Box { size_m: [1.0; 3] }.triangles();
    let positions =
        corners.as_flattened().iter().flat_map(|corner| corner.to_array()).flat_map(f32::to_le_bytes);
    let identity = (0..16).flat_map(|at| f32::from(at % 5 == 0).to_le_bytes());
    let buffer: Vec<u8> =
        positions.chain(identity).chain([0; 144]).chain([255, 0, 0, 0].repeat(36)).chain(0..36).collect();
    let wheel =
        |name, x, z| json!({ "name": name, "mesh": 0, "translation": [x, 0.3, z], "scale": [0.2, 0.6, 0.6] });
    let accessor = |offset, component, shape, count| json!({ "bufferView": 0, "byteOffset": offset, "componentType": component, "type": shape, "count": count });
    let model = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 2, 3, 4, 5, 7] }],
        "nodes": [
            { "name": "Root", "children": [1, 6], "translation": [0, 0.9, 0], "scale": [1.4, 1, 4] },
            { "name": "Body", "mesh": 1, "skin": 0, "weights": [0.1] },
            wheel("wheel_f", 0.0, 1.3), wheel("wheel_l", 0.8, -1.3), wheel("wheel_r", -0.8, -1.3),
            { "name": "Beam-nocol", "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": 0 } } } },
            { "name": "UCX_Body_01", "mesh": 0, "rotation": [0, 0, 0, 1] },
            { "name": "Spawn", "extras": { "fc_collision": false, "fc_surface": "grass" } },
        ],
        "skins": [{ "joints": [0], "inverseBindMatrices": 1 }],
        "meshes": [
            { "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 4, "mode": 4 }] },
            { "primitives": [{ "attributes": { "POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3 }, "targets": [{ "POSITION": 5 }] }] },
        ],
        "accessors": [
            accessor(0, 5126, "VEC3", 36), accessor(432, 5126, "MAT4", 1), accessor(496, 5121, "VEC4", 36),
            accessor(640, 5121, "VEC4", 36), accessor(784, 5121, "SCALAR", 36),
            { "componentType": 5126, "type": "VEC3", "count": 36, "sparse": {
                "count": 2, "indices": { "bufferView": 0, "byteOffset": 784, "componentType": 5121 }, "values": { "bufferView": 0 },
            } },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
        "buffers": [{ "uri": "a.bin" }],
    });
    (model, buffer)
}

/// Sound inputs for [`gltf`].
pub fn gltf_seeds() -> Vec<Vec<u8>> {
    let (mut model, buffer) = car();
    let separate = [model.to_string().as_bytes(), BREAK, &buffer].concat();
    model["buffers"] = json!([{}]);
    let (text, word) = (model.to_string().into_bytes(), |value: usize| (value as u32).to_le_bytes());
    let head = [*b"glTF", word(2), word(28 + text.len() + buffer.len()), word(text.len()), *b"JSON"];
    vec![separate, [head.as_flattened(), &text, &word(buffer.len()), b"BIN\0", &buffer].concat()]
}

/// Sound inputs for [`vehicles`].
pub fn vehicle_seeds() -> Vec<Vec<u8>> {
    let seeds = [
        (
            "extends = 'base.toml'\nwithout = ['damage', 'body.seats.1']\naxles.all.tyre.radius_m = 0.3",
            preset_source("saloon"),
        ),
        (
            "extends = 'base.toml'\n[[body.parts]]\nname = 'gun'\nsettings.shell.damage = 7",
            Some("format = 1\nextends = 'tank'"),
        ),
        (
            "extends = 'base.toml'\naxles.1.differential = 'Open'",
            Some("extends = 'roadster'\n[gltf]\nfile = 'a.gltf'\nlength_m = 4"),
        ),
        (
            "extends = 'apc'\ngltf = { file = 'a.gltf', wheels = [], forward = '-z' }\ntracks.gauge_m = 2",
            None,
        ),
        (
            "extends = 'hatchback'\naxles.all.tyre.tir = 'a.tir'",
            Some(include_str!("../../crates/fullcircle-assets/tests/tyres/road.tir")),
        ),
        ("model = 'character'\nparts = [{ name = 'a', behaviour = 'fuel', settings.lasts_s = 9 }]", None),
    ];
    seeds.map(|(top, base)| [top.as_bytes(), BREAK, base.unwrap_or_default().as_bytes()].concat()).into()
}

/// Sound inputs for [`heightmaps`].
pub fn heightmap_seeds() -> Vec<Vec<u8>> {
    let (grey, mut png): (Vec<u8>, _) = ((0..32).map(|sample| 8 * sample).collect(), Vec::new());
    let mut encoder = png::Encoder::new(&mut png, 4, 4);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&grey)).expect("it is in memory");
    let floats: Vec<u8> = (0..9_u8).flat_map(|sample| (f32::from(sample) * 1.5).to_le_bytes()).collect();
    let seeds = [
        ("file = 'a.png'\nsize_m = 90\nheight_m = [0, 9]\nhole_mask = 'a.png'", &png),
        ("file = 'a.raw'\nbits = 16\ncolumns = 8\nbyte_order = 'big'\nflip_rows = true", &grey),
        ("tiles = [['a.r32', 'a.r32']]\ncell_m = 2\nholes = [{ min_m = [0, -2], max_m = [2, 0] }]", &floats),
    ];
    seeds.map(|(keys, image)| [keys.as_bytes(), BREAK, image].concat()).into()
}
