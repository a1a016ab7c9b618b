//! The setting as clients fetch it: the rules, the level's index, and its tiles, each checked by a hash.

use fullcircle_sim::level::{LevelDef, Manifest, Tiling};
use fullcircle_sim::{DefError, Definition};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Decoded, Malformed, message};

pub type Hash = [u8; 32];

pub const CHUNK_BYTES: usize = 16 * 1024;
/// The most chunks that a client asks for at once. They carry 8 MB/s over a round trip of 250 ms.
pub const MAX_FETCHES: usize = 128;
/// The largest blob that a server sends or a client accepts, packed or not, and the most in all, unpacked.
pub const MAX_BLOB_BYTES: usize = 32 << 20;
pub const MAX_TOTAL_BYTES: u64 = 2 << 30;

/// A level of up to this many bytes is fetched whole before play. Of a larger one, a client has only what it is near.
pub const SMALL_LEVEL: u64 = 1_000_000;

/// The blobs' numbers.
pub const RULES: usize = 0;
pub const INDEX: usize = 1;
pub const FIRST_TILE: usize = 2;

/// All of a setting but its level.
#[derive(Serialize, Deserialize)]
pub struct Rules {
    pub tick_rate: u32,
    pub seed: u64,
    pub definitions: Vec<Definition>,
    /// A hash of each kind's fields. It finds a custom model that was changed and kept its version.
    pub layouts: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Index {
    pub manifest: Manifest,
    pub tiles: Vec<Hash>,
}

pub struct Blob {
    /// Of the unpacked bytes, so that it does not depend on who packed them.
    pub hash: Hash,
    pub packed: Vec<u8>,
    pub size: usize,
}

impl Blob {
    pub fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&message::encode(value))
    }

    pub fn of_bytes(plain: &[u8]) -> Self {
        let mut packed = miniz_oxide::deflate::compress_to_vec(plain, 4);
        packed.shrink_to_fit();
        Self { hash: Sha256::digest(plain).into(), packed, size: plain.len() }
    }

    /// A level's index, and then its tiles.
    pub fn of_level(level: &LevelDef) -> Result<Vec<Self>, DefError> {
        let tiling = Tiling::new(level)?;
        let mut blobs: Vec<Self> = tiling.tiles().map(|tile| Self::of(&tile)).collect();
        let index = Index {
            manifest: tiling.manifest().clone(),
            tiles: blobs.iter().map(|blob| blob.hash).collect(),
        };
        blobs.insert(0, Self::of(&index));
        Ok(blobs)
    }
}

/// The value, and its unpacked size.
pub fn open<T: DeserializeOwned>(packed: &[u8], hash: &Hash) -> Decoded<(T, usize)> {
    let plain =
        miniz_oxide::inflate::decompress_to_vec_with_limit(packed, MAX_BLOB_BYTES).map_err(|_| Malformed)?;
    if Sha256::digest(&plain)[..] != hash[..] {
        return Err(Malformed);
    }
    Ok((message::decode(&plain)?, plain.len()))
}
