//! Lets Bevy read a glTF file with WebP textures. It can decode them, but refuses the extension that names them.

use std::path::Path;

use bevy::asset::io::file::FileAssetReader;
use bevy::asset::io::{
    AssetReader, AssetReaderError, AssetSourceBuilder, AssetSourceId, PathStream, Reader, VecReader,
};
use bevy::prelude::*;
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
        Ok(VecReader::new(without_extension(&bytes).unwrap_or(bytes)))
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

/// The same file with its WebP images as its textures' plain sources, if it is one that requires the extension.
fn without_extension(file: &[u8]) -> Option<Vec<u8>> {
    let glb = Glb::from_slice(file).ok();
    let mut document: Value = serde_json::from_slice(glb.as_ref().map_or(file, |glb| &glb.json)).ok()?;
    let required = document.get_mut("extensionsRequired")?.as_array_mut()?;
    required.remove(required.iter().position(|name| name == EXTENSION)?);
    for texture in document.get_mut("textures")?.as_array_mut()? {
        if let Some(source) = texture.pointer(&format!("/extensions/{EXTENSION}/source")).cloned() {
            texture.as_object_mut()?.insert("source".into(), source);
        }
    }
    let json = serde_json::to_vec(&document).ok()?;
    match glb {
        Some(glb) => Glb { json: json.into(), ..glb }.to_vec().ok(),
        None => Some(json),
    }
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
            let read = gltf::Gltf::from_slice(&without_extension(file).unwrap()).unwrap();
            assert_eq!(read.textures().map(|texture| texture.source().index()).collect::<Vec<_>>(), [1, 0]);
            assert_eq!(read.blob, blob);
        }
    }

    #[test]
    fn other_files_are_left_alone() {
        let odd = br#"{"extensionsRequired": ["EXT_texture_webp"], "textures": 3}"#;
        for file in [&b""[..], b"glTF", b"[1]", br#"{"extensionsRequired": []}"#, odd] {
            assert_eq!(without_extension(file), None);
        }
    }
}
