//! The parts of glTF's JSON that bear on geometry. All others are skipped unread.

use serde::Deserialize;
use serde_json::Value;

use super::integer::integer;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub asset: Option<Asset>,
    pub extensions_required: Vec<String>,
    #[serde(deserialize_with = "integer")]
    pub scene: Option<usize>,
    pub scenes: Vec<Roots>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub materials: Vec<Material>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer>,
}

#[derive(Deserialize)]
pub struct Asset {
    pub version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Roots {
    #[serde(deserialize_with = "integer")]
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    #[serde(deserialize_with = "integer")]
    pub children: Vec<usize>,
    #[serde(deserialize_with = "integer")]
    pub mesh: Option<usize>,
    #[serde(deserialize_with = "integer")]
    pub skin: Option<usize>,
    pub weights: Option<Vec<f64>>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub extras: Option<Box<Value>>,
    pub extensions: Option<Box<NodeExtensions>>,
}

#[derive(Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: InstanceAttributes,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "UPPERCASE")]
pub struct InstanceAttributes {
    #[serde(deserialize_with = "integer")]
    pub translation: Option<usize>,
    #[serde(deserialize_with = "integer")]
    pub rotation: Option<usize>,
    #[serde(deserialize_with = "integer")]
    pub scale: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub name: Option<String>,
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Skin {
    #[serde(deserialize_with = "integer")]
    pub joints: Vec<usize>,
    #[serde(deserialize_with = "integer")]
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub attributes: Attributes,
    #[serde(deserialize_with = "integer")]
    pub indices: Option<usize>,
    #[serde(deserialize_with = "integer")]
    pub material: Option<usize>,
    #[serde(deserialize_with = "integer")]
    pub mode: Option<u32>,
    pub targets: Vec<Target>,
    pub extensions: Option<PrimitiveExtensions>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "UPPERCASE")]
pub struct Attributes {
    #[serde(deserialize_with = "integer")]
    pub position: Option<usize>,
    #[serde(deserialize_with = "integer")]
    pub joints_0: Option<usize>,
    #[serde(deserialize_with = "integer")]
    pub weights_0: Option<usize>,
    #[serde(deserialize_with = "integer")]
    pub joints_1: Option<usize>,
    #[serde(deserialize_with = "integer")]
    pub weights_1: Option<usize>,
}

impl Attributes {
    /// Each set of four joints, with its weights.
    pub fn influences(&self) -> [[Option<usize>; 2]; 2] {
        [[self.joints_0, self.weights_0], [self.joints_1, self.weights_1]]
    }
}

/// A morph target.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "UPPERCASE")]
pub struct Target {
    #[serde(deserialize_with = "integer")]
    pub position: Option<usize>,
}

#[derive(Deserialize)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "draco"), allow(dead_code, reason = "only the decoder reads it all"))]
pub struct Draco {
    #[serde(deserialize_with = "integer")]
    pub buffer_view: usize,
    pub attributes: Attributes,
}

#[derive(Deserialize)]
pub struct Material {
    pub name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Accessor {
    #[serde(deserialize_with = "integer")]
    pub buffer_view: Option<usize>,
    #[serde(deserialize_with = "integer")]
    pub byte_offset: usize,
    #[serde(deserialize_with = "integer")]
    pub component_type: u32,
    pub normalized: bool,
    #[serde(deserialize_with = "integer")]
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Deserialize)]
pub struct Sparse {
    #[serde(deserialize_with = "integer")]
    pub count: usize,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SparsePart {
    #[serde(deserialize_with = "integer")]
    pub buffer_view: usize,
    #[serde(deserialize_with = "integer")]
    pub byte_offset: usize,
    #[serde(deserialize_with = "integer")]
    pub component_type: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct View {
    #[serde(deserialize_with = "integer")]
    pub buffer: usize,
    #[serde(deserialize_with = "integer")]
    pub byte_offset: usize,
    #[serde(deserialize_with = "integer")]
    pub byte_length: usize,
    #[serde(deserialize_with = "integer")]
    pub byte_stride: usize,
    pub extensions: Option<Box<ViewExtensions>>,
}

#[derive(Deserialize)]
pub struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<Meshopt>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(not(feature = "meshopt"), allow(dead_code, reason = "only the decoder reads it all"))]
pub struct Meshopt {
    #[serde(deserialize_with = "integer")]
    pub buffer: usize,
    #[serde(deserialize_with = "integer")]
    pub byte_offset: usize,
    #[serde(deserialize_with = "integer")]
    pub byte_length: usize,
    #[serde(deserialize_with = "integer")]
    pub byte_stride: usize,
    #[serde(deserialize_with = "integer")]
    pub count: usize,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
pub struct Buffer {
    pub uri: Option<String>,
}
