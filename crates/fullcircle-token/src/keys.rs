//! The keys that a server takes tokens from.

use crate::jws::Jws;
use crate::key::PublicKey;
use crate::pem_file::{self, Key};
use crate::{KeyError, TokenError, jwk};

/// The most keys in one text, and the most that one token is tried against.
pub const MAX_KEYS: usize = 32;

/// Public keys, each with its `kid` if it came with one.
///
/// A token with a `kid` is tried against the keys of that id, and then those that have none. A token without is tried
/// against all. To rotate keys, add the new one, sign with it, and take out the old one once its tokens have expired.
///
/// ```
/// use fullcircle_token::{Gate, Issuer, Keys, TokenError};
///
/// let old = Issuer::from_pem(&Issuer::generate_pem()?)?.with_key_id("spring");
/// let new = Issuer::from_pem(&Issuer::generate_pem()?)?.with_key_id("summer");
/// let (token, now) = (old.issue("account 17", None, 1_800_000_060)?, 1_800_000_000);
///
/// let mut both = Keys::parse(&old.public_jwks())?;
/// both.extend(Keys::parse(&new.public_jwks())?);
/// let mut gate = Gate::new(both, None);
/// assert!(gate.check(&token, now).is_ok());
///
/// gate.set_keys(Keys::parse(&new.public_jwks())?);
/// assert_eq!(gate.check(&token, now).err(), Some(TokenError::UnknownKey));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Keys(Vec<Entry>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub id: Option<String>,
    pub key: PublicKey,
}

impl Keys {
    /// Reads one or more keys as PEM, or a JWKS, or one JWK. Of a private key, only the public half is kept.
    ///
    /// A key is for Ed25519, P-256, or RSA of 2,048 to 4,096 bits. As PEM it may be SPKI, PKCS #8, PKCS #1, SEC1 or one
    /// certificate, and any other key is an error. In a JWKS other keys are passed over, so long as one is left.
    pub fn parse(text: &str) -> Result<Self, KeyError> {
        let text = text.trim_start_matches('\u{feff}').trim_start();
        let entries = if text.starts_with('{') { jwk::read(text)? } else { read_pem(text)? };
        match entries.len() {
            0 => Err(KeyError::NotAKey),
            1..=MAX_KEYS => {
                let mut keys = Self::default();
                keys.extend(Self(entries));
                Ok(keys)
            }
            _ => Err(KeyError::TooMany),
        }
    }

    /// Adds those that it lacks. Past [`MAX_KEYS`] in all, only a token's `kid` is sure to find its key.
    pub fn extend(&mut self, other: Self) {
        for entry in other.0 {
            if !self.0.contains(&entry) {
                self.0.push(entry);
            }
        }
    }

    /// How many keys there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn verify(&self, token: &Jws) -> Result<(), TokenError> {
        let (kid, alg) = (&token.header.kid, token.header.alg.as_str());
        let named = self.0.iter().filter(|entry| entry.id.is_some() && (kid.is_none() || entry.id == *kid));
        let mut candidates = named.chain(self.0.iter().filter(|entry| entry.id.is_none())).peekable();
        if kid.is_some() && candidates.peek().is_none() {
            return Err(TokenError::UnknownKey);
        }
        // A key decides its algorithm. The token's `alg` only narrows the search.
        let mut tried = candidates.filter(|entry| entry.key.algorithms().contains(&alg)).take(MAX_KEYS);
        tried
            .any(|entry| entry.key.has_signed(token.signed, &token.signature))
            .then_some(())
            .ok_or(TokenError::Wrong)
    }
}

fn read_pem(text: &str) -> Result<Vec<Entry>, KeyError> {
    let entry = |key| match key {
        Key::Public(key) => Entry { id: None, key },
        Key::Private(key) => Entry { id: None, key: key.public() },
    };
    pem_file::read(text)?.take(MAX_KEYS + 1).map(|key| key.map(entry)).collect()
}
