//! What edits have done to the level, for a client that was not there to see them.
//!
//! A diff is not a blob. It changes with every edit, so it has no hash and is not cached, and all of its parts are sent
//! at once: it is then right for its place among the messages that carry edits.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::blob::{CHUNK_BYTES, MAX_BLOB_BYTES};
use super::message::{self, ToClient};
use super::{Decoded, Malformed};
use crate::Packet;

/// The most that a client may have asked for and not been sent.
pub const MAX_DIFFS_ASKED: usize = 16;

/// Of a tile's diff or of the index, packed or not. A tile has 16,641 heights, and each takes at most 5 bytes.
pub fn max_bytes(tile: Option<usize>) -> usize {
    if tile.is_some() { 96 << 10 } else { MAX_BLOB_BYTES }
}

pub fn pack(diff: &impl Serialize) -> Box<[u8]> {
    miniz_oxide::deflate::compress_to_vec(&message::encode(diff), 4).into()
}

pub fn messages(tile: Option<usize>, packed: &[u8]) -> impl Iterator<Item = Packet> {
    packed.chunks(CHUNK_BYTES).enumerate().map(move |(index, part)| {
        let is_last = (index + 1) * CHUNK_BYTES >= packed.len();
        message::packet(&ToClient::Diff(DiffPart { tile, bytes: part.into(), is_last }))
    })
}

pub fn unpack<T: DeserializeOwned>(tile: Option<usize>, packed: &[u8]) -> Decoded<T> {
    let plain = miniz_oxide::inflate::decompress_to_vec_with_limit(packed, max_bytes(tile));
    message::decode(&plain.map_err(|_| Malformed)?)
}

/// Part of a tile's diff or, with no tile, of the index of all edits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffPart {
    pub tile: Option<usize>,
    pub bytes: Vec<u8>,
    pub is_last: bool,
}
