//! A player's own level and vehicle.

use bevy::prelude::*;
use fullcircle_bevy::{Own, Wheels};

use crate::fleet::portrait;
use crate::stage::{folder, play};

/// A glTF file of boxes in one colour. Each has a name, a middle and a size.
fn write_boxes(name: &str, colour: [u8; 3], boxes: &[(&str, [f32; 3], [f32; 3])]) {
    let corners = fullcircle::sim::Shape::Box { size_m: [1.0; 3] }.triangles();
    let bytes: Vec<u8> = corners
        .as_flattened()
        .iter()
        .flat_map(|corner| corner.to_array())
        .flat_map(f32::to_le_bytes)
        .collect();
    std::fs::write(folder().join("cube.bin"), &bytes).unwrap();
    let node = |(name, at, size): &(&str, _, _)| {
        format!(r#"{{"name":"{name}","mesh":0,"translation":{at:?},"scale":{size:?}}}"#)
    };
    let (nodes, all) =
        (boxes.iter().map(node).collect::<Vec<_>>().join(","), (0..boxes.len()).collect::<Vec<_>>());
    let ([red, green, blue], length) = (colour, bytes.len());
    let document = format!(
        r#"{{"asset":{{"version":"2.0"}},"scene":0,"scenes":[{{"nodes":{all:?}}}],"nodes":[{nodes}],
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"material":0}}]}}],
        "materials":[{{"pbrMetallicRoughness":{{"baseColorFactor":[{red},{green},{blue},1],"metallicFactor":0}}}}],
        "accessors":[{{"bufferView":0,"componentType":5126,"count":36,"type":"VEC3","min":[-0.5,-0.5,-0.5],"max":[0.5,0.5,0.5]}}],
        "bufferViews":[{{"buffer":0,"byteLength":{length}}}],"buffers":[{{"uri":"cube.bin","byteLength":{length}}}]}}"#
    );
    std::fs::write(folder().join(name), document).unwrap();
}

pub fn own_models() {
    let wheel = |name, x, z| (name, [x, 0.35, z], [0.25, 0.7, 0.7]);
    let body = ("body", [0.0, 0.85, 0.0], [1.4, 0.9, 4.0]);
    write_boxes("yard.gltf", [0, 0, 1], &[("floor", [0.0, -0.5, 0.0], [400.0, 1.0, 400.0])]);
    write_boxes(
        "cart.gltf",
        [1, 0, 0],
        &[
            body,
            wheel("wheel a", -0.85, 1.3),
            wheel("wheel b", 0.85, 1.3),
            wheel("wheel c", -0.85, -1.3),
            wheel("wheel d", 0.85, -1.3),
        ],
    );
    let (level, vehicle, source) = (
        folder().join("yard.gltf"),
        folder().join("cart.toml"),
        "extends = 'hatchback'\n[gltf]\nfile = 'cart.gltf'\n",
    );
    std::fs::write(&vehicle, source).unwrap();
    let file = vehicle.clone();
    play(
        &[
            "--level",
            level.to_str().unwrap(),
            "--vehicle",
            vehicle.to_str().unwrap(),
            "--bots",
            "0",
            "--props",
            "0",
        ],
        move |stage| {
            stage.until(6000, |stage| {
                stage.kind() == "cart" && stage.shows("floor") && stage.shows("wheel a")
            });
            let pixels = portrait(stage, "own models", 2.3);
            let share = |main: usize| {
                let is_mostly = |pixel: &&[u8; 3]| {
                    (0..3).all(|other| other == main || u16::from(pixel[main]) > u16::from(pixel[other]) + 60)
                };
                pixels.iter().filter(is_mostly).count() as f32 / pixels.len() as f32
            };
            assert!(share(0) > 0.1 && share(2) > 0.1, "{} red and {} blue", share(0), share(2));

            let upright = || {
                stage.with(|world| {
                    world
                        .query::<(&Name, &GlobalTransform)>()
                        .iter(world)
                        .find(|(name, _)| name.as_str() == "wheel a")
                        .unwrap()
                        .1
                        .up()
                        .y
                })
            };
            stage.press("w");
            stage.until(120, |_| upright() < 0.0);
            let half_track = || stage.read::<Wheels, With<Own>>().unwrap()[0].hub.x.abs();
            let before = half_track();
            std::fs::write(&file, format!("{source}length_m = 6\n")).unwrap();
            stage.until(90, |stage| stage.words().contains("was reloaded"));
            stage.frames(20);
            assert!(
                half_track() > 1.4 * before && stage.body().velocity.length() > 1.0 && stage.shows("wheel a")
            );
            std::fs::write(&file, "extends = ").unwrap();
            stage.until(90, |stage| stage.words().contains("has an error"));
        },
    );
}
