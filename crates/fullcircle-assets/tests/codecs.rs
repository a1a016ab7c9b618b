//! A build that lacks a codec says so of a file that needs it. `.ci/run` runs these with no default features.
#![cfg(not(any(feature = "draco", feature = "meshopt")))]

use serde_json::{Value, json};

/// The error for one triangle, with these extensions on its primitive and on its buffer view.
fn refusal(primitive: Value, view: Value) -> String {
    let model = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "extensions": primitive }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36, "extensions": view }],
        "buffers": [{ "byteLength": 3, "uri": "data:application/octet-stream;base64,AAAA" }],
    });
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.gltf");
    std::fs::write(&path, model.to_string()).unwrap();
    fullcircle_assets::load_level(&path).unwrap_err().to_string()
}

#[test]
fn a_draco_mesh_names_its_feature() {
    let draco = json!({ "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": { "POSITION": 0 } } });
    let error = refusal(draco, json!({}));
    assert!(error.ends_with("with Draco, and this program was built without the feature `draco`"), "{error}");
}

#[test]
fn a_meshopt_view_names_its_feature() {
    let packed = json!({ "buffer": 0, "byteLength": 3, "byteStride": 12, "count": 3, "mode": "ATTRIBUTES" });
    let error = refusal(json!({}), json!({ "EXT_meshopt_compression": packed }));
    assert!(error.ends_with("and this program was built without the feature `meshopt`"), "{error}");
}
