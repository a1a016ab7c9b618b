//! The server's side.

use std::collections::BTreeSet;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Issuer, KeyError, MAX_ACCOUNT_BYTES, is_account};

const MAX_TOKEN_BYTES: usize = 4096;
/// A spent token is remembered until it expires, so only one of at most a day is taken, with a margin for clocks.
const LONGEST_LIFE: f64 = 25.0 * 3600.0;

/// Why a token was not taken. Each is fit to show to the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TokenError {
    /// It is no JWT, or the key did not sign it.
    #[error("the join token is not valid for this server")]
    Wrong,
    /// It is signed, but its `sub` or `exp` is missing or out of range.
    #[error("the join token needs a `sub` of up to {MAX_ACCOUNT_BYTES} bytes, and an `exp` within a day")]
    BadClaims,
    /// Its `aud` is not this server's.
    #[error("the join token is for another server")]
    OtherAudience,
    /// Its `exp` has passed.
    #[error("the join token has expired")]
    Expired,
    /// Its `nbf` has not.
    #[error("the join token is not valid yet")]
    Early,
    /// It has been spent.
    #[error("the join token has already been used")]
    Reused,
}

/// A token that has been checked.
pub struct Pass {
    account: String,
    mark: Mark,
}

impl Pass {
    /// Its `sub`.
    pub fn account(&self) -> &str {
        &self.account
    }
}

/// When a token expires, and a hash of what was signed. The signature is left out, since ES256 has two for each.
type Mark = (u64, [u8; 16]);

/// The tokens that have been used and have yet to expire. Keep it across a restart, or they can be used again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spent(BTreeSet<Mark>);

#[derive(Deserialize)]
struct Claims {
    sub: Option<String>,
    exp: Option<f64>,
    nbf: Option<f64>,
}

/// A public key, and a memory of the tokens that it has let through. Times are in seconds since 1970.
pub struct Gate {
    key: DecodingKey,
    validation: Validation,
    spent: Spent,
}

impl Gate {
    /// From a public key, or the public half of a private one. With an audience, tokens must name it; without, they
    /// must name none.
    pub fn from_pem(pem: &str, audience: Option<&str>) -> Result<Self, KeyError> {
        let issuer = Issuer::from_pem(pem).ok();
        let public = issuer.as_ref().map_or(pem, Issuer::public_pem);
        let (algorithm, key) = read_public(public).ok_or(KeyError::NotAKey)?;
        let mut validation = Validation::new(algorithm);
        validation.validate_exp = false;
        validation.set_required_spec_claims(audience.map(|_| "aud").as_slice());
        audience.inspect(|audience| validation.set_audience(&[audience]));
        Ok(Self { key, validation, spent: Spent::default() })
    }

    /// Checks a token. It stays good until it is [spent](Self::spend), so a player who is turned away for another
    /// reason keeps it.
    pub fn check(&self, token: &str, now: u64) -> Result<Pass, TokenError> {
        let token =
            Some(token.trim()).filter(|token| token.len() <= MAX_TOKEN_BYTES).ok_or(TokenError::Wrong)?;
        let decoded =
            jsonwebtoken::decode(token, &self.key, &self.validation).map_err(|error| match error.kind() {
                ErrorKind::InvalidAudience | ErrorKind::MissingRequiredClaim(_) => TokenError::OtherAudience,
                _ => TokenError::Wrong,
            })?;
        let (Claims { sub, exp, nbf }, now) = (decoded.claims, now as f64);
        let sound = sub.filter(|sub| is_account(sub)).zip(exp.filter(|&exp| exp <= now + LONGEST_LIFE));
        let (account, expires) = sound.ok_or(TokenError::BadClaims)?;
        let (signed, _) = token.rsplit_once('.').ok_or(TokenError::Wrong)?;
        let mark = (expires.ceil() as u64, Sha256::digest(signed).as_chunks().0[0]);
        match nbf {
            _ if expires <= now => Err(TokenError::Expired),
            Some(starts) if starts > now => Err(TokenError::Early),
            _ if self.spent.0.contains(&mark) => Err(TokenError::Reused),
            _ => Ok(Pass { account, mark }),
        }
    }

    /// Call once its player has been let in.
    pub fn spend(&mut self, pass: &Pass, now: u64) {
        self.spent.0 = self.spent.0.split_off(&(now, [0; 16]));
        self.spent.0.insert(pass.mark);
    }

    /// Undoes [`spend`](Self::spend), for a player who did not get as far as playing.
    pub fn refund(&mut self, pass: &Pass) {
        self.spent.0.remove(&pass.mark);
    }

    /// What to keep across a restart.
    pub fn spent(&self) -> &Spent {
        &self.spent
    }

    /// Takes back what was kept.
    pub fn remember(&mut self, spent: Spent) {
        self.spent.0.extend(spent.0);
    }
}

/// jsonwebtoken would take a private key for a public one, and would panic later on one that is too short.
fn read_public(pem: &str) -> Option<(Algorithm, DecodingKey)> {
    let pem = Some(pem.as_bytes()).filter(|_| !pem.contains("PRIVATE KEY"))?;
    let sized = |key: DecodingKey, sizes: std::ops::RangeInclusive<usize>| {
        key.try_get_as_bytes().is_ok_and(|bytes| sizes.contains(&bytes.len())).then_some(key)
    };
    match (DecodingKey::from_ed_pem(pem), DecodingKey::from_ec_pem(pem), DecodingKey::from_rsa_pem(pem)) {
        (Ok(key), ..) => Some((Algorithm::EdDSA, sized(key, 32..=32)?)),
        (_, Ok(key), _) => Some((Algorithm::ES256, sized(key, 65..=65)?)),
        // From 2,048 bits to 4,096.
        (.., key) => Some((Algorithm::RS256, sized(key.ok()?, 268..=530)?)),
    }
}
