//! What a returning player is recognised by.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::SeatKey;

/// A seat key, an account, both or neither.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Credentials {
    /// Only its hash, so that a save gives nobody a seat.
    seat_key_hash: Option<[u8; 32]>,
    pub account: Option<String>,
}

impl Credentials {
    pub fn new(key: Option<SeatKey>) -> Self {
        Self { seat_key_hash: key.map(|key| Sha256::digest(key.0).into()), account: None }
    }

    pub fn are_any(&self) -> bool {
        self.seat_key_hash.is_some() || self.account.is_some()
    }

    /// A key does not open the seat of another account.
    pub fn are_matched_by(&self, newcomer: &Self) -> bool {
        if self.account.is_some() { self.account == newcomer.account } else { self.share_key(newcomer) }
    }

    pub fn share_key(&self, other: &Self) -> bool {
        self.seat_key_hash.is_some() && self.seat_key_hash == other.seat_key_hash
    }
}
