//! What a host adds to a save.

use fullcircle_token::Spent;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::worlds::Bookmark;

/// The game that wrote every save of format 1 that has a host's data.
const STOCK_GAME: &str = "fullcircle";
/// CBOR follows. A save without it is a game's that has no host, or is `serve`'s of format 1.
const PREAMBLE: &[u8] = b"fchost\x01";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HostData {
    pub game: String,
    /// `None` is the game's default.
    pub mode: Option<String>,
    pub level: Option<Bookmark>,
    pub match_start_tick: u64,
    /// The server was set up to rotate, so its world was not meant to last.
    pub rotates: bool,
    /// The game had not yet heard that this match had begun.
    pub is_unstarted: bool,
    pub spent_tokens: Spent,
    #[serde(with = "serde_bytes")]
    pub game_data: Vec<u8>,
    /// In the place of `game_data`, in a save of format 1.
    #[serde(skip)]
    pub json_rules: Option<Value>,
}

#[derive(Deserialize)]
struct FirstFormat {
    #[serde(rename = "marshal")]
    rules: Value,
    #[serde(default)]
    spent_tokens: Spent,
}

impl HostData {
    /// `None` if no host wrote these bytes.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        if let Some(cbor) = bytes.strip_prefix(PREAMBLE) {
            return ciborium::from_reader(cbor).ok();
        }
        let FirstFormat { rules, spent_tokens } = serde_json::from_slice(bytes).ok()?;
        Some(Self { game: STOCK_GAME.into(), spent_tokens, json_rules: Some(rules), ..Self::default() })
    }

    pub fn to_bytes(&self) -> std::io::Result<Vec<u8>> {
        let mut bytes = PREAMBLE.to_vec();
        ciborium::into_writer(self, &mut bytes).map_err(std::io::Error::other)?;
        Ok(bytes)
    }
}
