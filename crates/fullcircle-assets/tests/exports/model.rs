//! Writing glTF files.

use base64::Engine;
use fullcircle_sim::Shape;
use serde_json::{Value, json};

pub type Point = [f32; 3];

/// The corners of a box's triangles, wound to face outwards.
pub fn cuboid(middle: Point, size_m: Point) -> Vec<Point> {
    let triangles = Shape::Box { size_m }.triangles();
    triangles
        .as_flattened()
        .iter()
        .map(|&corner| (corner + fullcircle_sim::Vec3::from(middle)).into())
        .collect()
}

/// A level square that faces upwards.
pub fn sheet(height: f32, half: f32) -> Vec<Point> {
    [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [1.0, -1.0]]
        .map(|[x, z]| [x * half, height, z * half])
        .into()
}

#[derive(Clone)]
pub struct Model {
    pub json: Value,
    data: Vec<u8>,
}

impl Model {
    /// With a node and a mesh for each list of triangles' corners.
    pub fn of(parts: &[(&str, Vec<Point>)]) -> Self {
        let json = json!({ "asset": { "version": "2.0" }, "nodes": [], "meshes": [], "accessors": [] });
        let mut model = Self { json, data: Vec::new() };
        for (name, corners) in parts {
            let position = model.accessor(corners);
            let mesh =
                model.add("meshes", json!({ "primitives": [{ "attributes": { "POSITION": position } }] }));
            model.add("nodes", json!({ "name": name, "mesh": mesh }));
        }
        model
    }

    pub fn add(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    pub fn accessor<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let shape = if N == 16 { "MAT4".into() } else { format!("VEC{N}") };
        self.store(
            elements.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect(),
            5126,
            &shape,
            elements.len(),
        )
    }

    fn store(&mut self, bytes: Vec<u8>, component: u32, shape: &str, count: usize) -> usize {
        let offset = self.data.len();
        self.data.extend(bytes);
        self.add("accessors", json!({ "bufferView": 0, "byteOffset": offset, "componentType": component, "type": shape, "count": count }))
    }

    /// Gives the first node a skin. Its mesh has four joints and their weights for each vertex.
    pub fn skin(
        &mut self,
        joints: &[usize],
        inverse_binds: &[[f32; 16]],
        influences: &[([u8; 4], [f32; 4])],
    ) {
        let (indices, weights): (Vec<_>, Vec<_>) = influences.iter().copied().unzip();
        let indices = self.store(indices.into_flattened(), 5121, "VEC4", influences.len());
        let (weights, matrices) = (self.accessor(&weights), self.accessor(inverse_binds));
        let attributes = &mut self.json["meshes"][0]["primitives"][0]["attributes"];
        (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (indices.into(), weights.into());
        self.json["skins"] = json!([{ "joints": joints, "inverseBindMatrices": matrices }]);
        self.json["nodes"][0]["skin"] = 0.into();
    }

    pub fn bytes(&self) -> Vec<u8> {
        let (mut json, data) = (self.json.clone(), base64::prelude::BASE64_STANDARD.encode(&self.data));
        json["bufferViews"] = json!([{ "buffer": 0, "byteLength": self.data.len() }]);
        json["buffers"] = json!([{ "uri": format!("data:application/octet-stream;base64,{data}") }]);
        json.to_string().into_bytes()
    }
}

/// Scales, and then moves.
pub fn matrix(scale: f32, [x, y, z]: Point) -> [f32; 16] {
    [scale, 0.0, 0.0, 0.0, 0.0, scale, 0.0, 0.0, 0.0, 0.0, scale, 0.0, x, y, z, 1.0]
}
