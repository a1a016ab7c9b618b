//! The time and memory that a GLB level takes to load, at 100,000 and 1,000,000 triangles.

use std::time::Instant;

use fullcircle_assets::load_level;
use fullcircle_sim::level::Level;
use serde_json::json;

const ROUNDS: usize = 5;

/// Rolling ground in cells of 1 m, as one mesh.
fn glb(triangles: usize) -> (Vec<u8>, usize) {
    let side = (triangles as f64 / 2.0).sqrt().round() as u32;
    let point = |index: u32| {
        let [x, z] = [index % (side + 1), index / (side + 1)].map(|along| along as f32);
        [x, (x / 40.0).sin() * (z / 55.0).cos(), z]
    };
    let cell = |index: u32| {
        let near = index / side * (side + 1) + index % side;
        [near, near + side + 1, near + 1, near + 1, near + side + 1, near + side + 2]
    };
    let mut data: Vec<u8> = (0..(side + 1) * (side + 1)).flat_map(point).flat_map(f32::to_le_bytes).collect();
    let split = data.len();
    data.extend((0..side * side).flat_map(cell).flat_map(u32::to_le_bytes));
    let mut text = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": split / 12, "min": [0, -1, 0], "max": [side, 1, side] },
            { "bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": (data.len() - split) / 4 },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": split }, { "buffer": 0, "byteOffset": split, "byteLength": data.len() - split }],
        "buffers": [{ "byteLength": data.len() }],
    })
    .to_string()
    .into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let parts: [&[u8]; 9] = [
        b"glTF",
        &word(2),
        &word(28 + text.len() + data.len()),
        &word(text.len()),
        b"JSON",
        &text,
        &word(data.len()),
        b"BIN\0",
        &data,
    ];
    (parts.concat(), 2 * (side * side) as usize)
}

fn main() {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let [small, large] = [100_000, 1_000_000].map(|wanted| {
        let (file, (bytes, triangles)) = (folder.path().join(format!("{wanted}.glb")), glb(wanted));
        std::fs::write(&file, bytes).expect("the folder can be written to");
        let load = || {
            drop(
                Level::new(&load_level(&file).expect("the file is sound").level).expect("the level is sound"),
            )
        };
        let timed = |_| {
            let started = Instant::now();
            load();
            started.elapsed().as_secs_f64()
        };
        let (seconds, bytes) = (
            (0..ROUNDS).map(timed).fold(f64::INFINITY, f64::min),
            allocation_counter::measure(load).bytes_max as f64,
        );
        println!("{triangles:>9} triangles: {seconds:.3} s, {:.0} MiB at the peak", bytes / 1048576.0);
        [triangles as f64, seconds, bytes]
    });
    let [triangles, time, memory] = [0, 1, 2].map(|figure| large[figure] / small[figure]);
    println!(
        "{triangles:.1} times the triangles take {time:.1} times as long and {memory:.1} times the memory"
    );
}
