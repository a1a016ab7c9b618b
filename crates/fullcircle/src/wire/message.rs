//! The reliable messages: joining, the setting that a client downloads, edits to the level, and seats and requests.

use fullcircle_sim::level::LevelEdit;
use fullcircle_sim::{PHYSICS_VERSION, SettingDef};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Decoded, Malformed};
use crate::{ClientId, PROTOCOL_VERSION, Refusal, Request, RequestId, Seat};

pub const CHUNK_BYTES: usize = 16 * 1024;
/// The largest setting that a server sends or a client accepts, packed and unpacked.
pub const MAX_PACKED_BYTES: usize = 64 << 20;
pub const MAX_UNPACKED_BYTES: usize = 256 << 20;

/// The most edits that a level takes in one match, and the most in one message.
pub const MAX_EDITS: usize = 16_384;
pub const EDITS_A_MESSAGE: usize = 400;
pub const SEATS_A_MESSAGE: usize = 600;

const MAGIC: &[u8; 10] = b"fullcircle";

/// Starts a client's first message. Its layout never changes, so any two releases can name each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    pub protocol: u16,
    pub physics: u16,
}

impl Versions {
    pub const OURS: Self = Self { protocol: PROTOCOL_VERSION, physics: PHYSICS_VERSION };

    pub fn before(self, hello: &Hello) -> Vec<u8> {
        [&MAGIC[..], &self.protocol.to_le_bytes(), &self.physics.to_le_bytes(), &encode(hello)].concat()
    }

    /// Also returns the bytes that follow, which only the same protocol can read.
    pub fn split(bytes: &[u8]) -> Decoded<(Self, &[u8])> {
        let (&[a, b, c, d], rest) =
            bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or(Malformed)?;
        Ok((Self { protocol: u16::from_le_bytes([a, b]), physics: u16::from_le_bytes([c, d]) }, rest))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub name: String,
    pub vehicle: Option<String>,
    pub replay_budget: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToServer {
    /// Asks for the next chunk of the setting.
    Fetch,
    Ready,
    /// To be decided just before `tick` is stepped, or as soon as can be after that.
    Request {
        id: RequestId,
        tick: u64,
        request: Request,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToClient {
    Welcome {
        setting_hash: [u8; 32],
        setting_bytes: usize,
    },
    Chunk(Vec<u8>),
    /// Datagrams follow. Both sides number theirs from just after `tick`.
    Start {
        session: u16,
        tick: u64,
        client: ClientId,
    },
    /// Changes to the level, in order, each with the first tick that is stepped on it.
    Edits(Vec<(u64, LevelEdit)>),
    /// The first tick that was stepped with the request granted, or why it was not.
    Answer(RequestId, Result<u64, Refusal>),
    /// Where these players now sit.
    Seats(Vec<(ClientId, Option<Seat>)>),
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    // Writing to a vector fails only for shapes of data that these types do not have.
    postcard::to_stdvec(message).unwrap_or_default()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Decoded<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((message, [])) => Ok(message),
        _ => Err(Malformed),
    }
}

pub fn hash(packed: &[u8]) -> [u8; 32] {
    Sha256::digest(packed).into()
}

/// `None` if it is past either limit.
pub fn pack(def: &SettingDef) -> Option<Vec<u8>> {
    let plain = Some(encode(def)).filter(|plain| plain.len() <= MAX_UNPACKED_BYTES)?;
    Some(miniz_oxide::deflate::compress_to_vec(&plain, 4)).filter(|packed| packed.len() <= MAX_PACKED_BYTES)
}

pub fn unpack(packed: &[u8]) -> Decoded<SettingDef> {
    decode(
        &miniz_oxide::inflate::decompress_to_vec_with_limit(packed, MAX_UNPACKED_BYTES)
            .map_err(|_| Malformed)?,
    )
}
