//! Hands Bevy each glTF file as it should be drawn, and in a form that Bevy can read.

use std::path::Path;

use bevy::asset::io::file::FileAssetReader;
use bevy::asset::io::{
    AssetReader, AssetReaderError, AssetSourceBuilder, AssetSourceId, PathStream, Reader, VecReader,
};
use bevy::prelude::*;
use fullcircle_assets::undrawn_nodes;
use gltf::Glb;
use serde_json::Value;

const EXTENSION: &str = "EXT_texture_webp";

struct Files(FileAssetReader);

/// It must come before Bevy's `AssetPlugin`.
pub fn plugin(app: &mut App) {
    let source = AssetSourceBuilder::new(|| Box::new(Files(FileAssetReader::new(""))));
    app.register_asset_source(AssetSourceId::Default, source);
}

impl AssetReader for Files {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        let mut bytes = Vec::new();
        self.0.read(path).await?.read_to_end(&mut bytes).await?;
        Ok(VecReader::new(for_drawing(&bytes).unwrap_or(bytes)))
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        self.0.read_meta(path).await
    }

    async fn read_directory<'a>(&'a self, path: &'a Path) -> Result<Box<PathStream>, AssetReaderError> {
        self.0.read_directory(path).await
    }

    async fn is_directory<'a>(&'a self, path: &'a Path) -> Result<bool, AssetReaderError> {
        self.0.is_directory(path).await
    }
}

/// The file as Bevy should have it, if it is glTF and that is any different.
fn for_drawing(file: &[u8]) -> Option<Vec<u8>> {
    let glb = Glb::from_slice(file).ok();
    let json = glb.as_ref().map_or(file, |glb| &glb.json);
    let written: Value = serde_json::from_slice(json).ok()?;
    let mut document = written.clone();
    for index in undrawn_nodes(json) {
        // The node stays, since its children may be drawn.
        let node = document.get_mut("nodes")?.get_mut(index)?.as_object_mut()?;
        node.retain(|key, _| !["mesh", "skin", "weights"].contains(&key.as_str()));
    }
    write_integers_plainly(&mut document);
    if let Some(plain) = without_webp_extension(document.clone()) {
        document = plain;
    }
    let json = serde_json::to_vec(&Some(document).filter(|document| *document != written)?).ok()?;
    match glb {
        Some(glb) => Glb { json: json.into(), ..glb }.to_vec().ok(),
        None => Some(json),
    }
}

/// glTF lets an index or a count be written as `6.0`, and Bevy does not.
fn write_integers_plainly(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(write_integers_plainly),
        Value::Object(keys) => keys.values_mut().for_each(write_integers_plainly),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&number| f64::from(number as u32) == number) {
                *value = (whole as u32).into();
            }
        }
    }
}

/// Makes WebP images their textures' plain sources. Bevy can decode them, but refuses the extension that names them.
fn without_webp_extension(mut document: Value) -> Option<Value> {
    let required = document.get_mut("extensionsRequired")?.as_array_mut()?;
    required.remove(required.iter().position(|name| name == EXTENSION)?);
    for texture in document.get_mut("textures")?.as_array_mut()? {
        if let Some(source) = texture.pointer(&format!("/extensions/{EXTENSION}/source")).cloned() {
            texture.as_object_mut()?.insert("source".into(), source);
        }
    }
    Some(document)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &[u8] = br#"{"asset": {"version": "2.0"}, "images": [{"uri": "a.png"}, {"uri": "b.webp"}],
        "extensionsRequired": ["EXT_texture_webp"],
        "textures": [{"extensions": {"EXT_texture_webp": {"source": 1}}}, {"source": 0}]}"#;

    #[test]
    fn webp_textures_become_plain_ones_in_text_and_in_binary() {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let binary = Glb { header, json: TEXT.into(), bin: Some(vec![7; 8].into()) }.to_vec().unwrap();
        for (file, blob) in [(TEXT, None), (&binary[..], Some(vec![7; 8]))] {
            assert!(gltf::Gltf::from_slice(file).is_err());
            let read = gltf::Gltf::from_slice(&for_drawing(file).unwrap()).unwrap();
            assert_eq!(read.textures().map(|texture| texture.source().index()).collect::<Vec<_>>(), [1, 0]);
            assert_eq!(read.blob, blob);
        }
    }

    #[test]
    fn collision_shapes_lose_their_meshes_and_decimal_integers_are_read() {
        let file = br#"{"asset": {"version": "2.0"}, "meshes": [{"primitives": []}], "nodes": [
            {"name": "Wall-colonly", "mesh": 0, "children": [1.0]}, {"name": "Sign", "mesh": 0e0}]}"#;
        let read = gltf::Gltf::from_slice_without_validation(&for_drawing(file).unwrap()).unwrap();
        assert_eq!(read.nodes().map(|node| node.mesh().is_some()).collect::<Vec<_>>(), [false, true]);
    }

    #[test]
    fn other_files_are_left_alone() {
        let odd = br#"{"extensionsRequired": ["EXT_texture_webp"], "textures": 3}"#;
        for file in [&b""[..], b"glTF", b"[1]", br#"{"extensionsRequired": []}"#, odd] {
            assert_eq!(for_drawing(file), None);
        }
    }
}
