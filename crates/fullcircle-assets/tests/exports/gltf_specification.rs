//! Skins, morph targets and integers, as glTF's specification has them.

use fullcircle_assets::{BareMesh, FileError, Reach};
use serde_json::json;

use crate::model::{Model, cuboid, matrix, sheet};
use crate::{assert_says, with_files};

fn bounds(bytes: &[u8]) -> Result<[[f64; 3]; 2], FileError> {
    let facts = with_files(&[("a.gltf", bytes)], |path| {
        BareMesh::read(path, &Reach::around(path)).map(|mesh| mesh.facts())
    })?;
    Ok(facts.bounds_m.unwrap().map(|corner| corner.map(|along| (along * 1e3).round() / 1e3)))
}

#[test]
fn a_skinned_mesh_is_placed_by_its_joints_and_not_by_its_node() {
    // As from an FBX file: in metres, under an armature in centimetres.
    let mut model = Model::of(&[("Body", cuboid([0.0, 0.5, 0.0], [2.0, 1.0, 4.0]))]);
    model.json["nodes"][0]["translation"] = json!([900, 0, 0]);
    let joints = [0, 1].map(|_| model.add("nodes", json!({})));
    model.add("nodes", json!({ "children": [0, 1, 2], "scale": [0.01, 0.01, 0.01] }));
    model.skin(&joints, &[matrix(100.0, [0.0; 3]); 2], &[([0, 1, 0, 0], [0.75, 0.25, 0.0, 0.0]); 36]);
    assert_eq!(bounds(&model.bytes()).unwrap(), [[-1.0, 0.0, -2.0], [1.0, 1.0, 2.0]]);

    model.json["nodes"][2]["translation"] = json!([0, 800, 0]);
    assert_eq!(bounds(&model.bytes()).unwrap(), [[-1.0, 2.0, -2.0], [1.0, 3.0, 2.0]]);

    model.json["skins"][0]["joints"] = json!([1]);
    assert_says(bounds(&model.bytes()), &["a joint that its skin lacks"]);
    model.json["skins"][0]["joints"] = json!([1, 9]);
    assert_says(bounds(&model.bytes()), &["not in the default scene"]);
}

#[test]
fn a_nodes_morph_weights_take_the_place_of_its_meshs() {
    let mut model = Model::of(&[("Ground", sheet(0.0, 1.0))]);
    let targets =
        [[0.0, 5.0, 0.0], [8.0, 0.0, 0.0]].map(|by| json!({ "POSITION": model.accessor(&[by; 6]) }));
    let zeros = model.add("accessors", json!({ "componentType": 5126, "type": "VEC3", "count": 6 }));
    model.json["meshes"][0]["primitives"][0]["targets"] =
        json!([targets[0], targets[1], { "POSITION": zeros }]);
    assert_eq!(bounds(&model.bytes()).unwrap()[1], [1.0, 0.0, 1.0]);
    model.json["meshes"][0]["weights"] = json!([1, 0.5, 1]);
    assert_eq!(bounds(&model.bytes()).unwrap()[1], [5.0, 5.0, 1.0]);
    model.add("nodes", json!({ "mesh": 0, "weights": [-1, 0, 0] }));
    assert_eq!(bounds(&model.bytes()).unwrap(), [[-1.0, -5.0, -1.0], [5.0, 5.0, 1.0]]);
}

#[test]
fn every_integer_may_be_written_as_a_decimal() {
    fn with_points(value: &mut serde_json::Value) {
        match value {
            serde_json::Value::Array(items) => items.iter_mut().for_each(with_points),
            serde_json::Value::Object(keys) => keys.values_mut().for_each(with_points),
            _ => *value = value.as_f64().map_or(value.clone(), Into::into),
        }
    }
    let mut model = Model::of(&[("Ground", sheet(2.0, 3.0))]);
    model.add("nodes", json!({ "children": [0] }));
    (model.json["scene"], model.json["scenes"]) = (0.into(), json!([{ "nodes": [1] }]));
    model.json["meshes"][0]["primitives"][0]["mode"] = 4.into();
    let mut json = serde_json::from_slice(&model.bytes()).unwrap();
    with_points(&mut json);
    let text = json.to_string();
    assert!(text.contains("\"count\":6.0"));
    for text in [text.clone(), text.replace("6.0", "6e0"), text.replace("5126.0", "5.126E3")] {
        assert_eq!(bounds(text.as_bytes()).unwrap(), [[-3.0, 2.0, -3.0], [3.0, 2.0, 3.0]]);
    }
    assert_says(
        bounds(text.replace(":6.0", ":6.5").as_bytes()),
        &["6.5 stands where an index or a count must"],
    );
}
