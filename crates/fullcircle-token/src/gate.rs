//! The server's side.

use std::collections::BTreeSet;

use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use crate::jws::Jws;
use crate::{KeyError, Keys, MAX_ACCOUNT_BYTES, is_account};

const MAX_TOKEN_BYTES: usize = 4096;
/// A spent token is remembered until it expires, so only one of at most a day is taken, with a margin for clocks.
const LONGEST_LIFE: f64 = 25.0 * 3600.0;

/// Why a token was not taken. Each is fit to show to the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TokenError {
    /// It is no JWT, or none of the keys signed it.
    #[error("the join token is not valid for this server")]
    Wrong,
    /// No key has its `kid`.
    #[error("the join token names a key that this server does not have")]
    UnknownKey,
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

    /// 32 hexadecimal digits that name this token and no other, however its signature is written. They are no secret.
    ///
    /// To refuse it even after a crash, store this before its player gets a seat, until it [expires](Self::expires).
    pub fn id(&self) -> String {
        hex::encode(self.mark.1)
    }

    /// Its `exp`, rounded up to a whole second.
    pub fn expires(&self) -> u64 {
        self.mark.0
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
    aud: Option<Audience>,
    exp: Option<f64>,
    nbf: Option<f64>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Audience {
    One(String),
    Several(Vec<String>),
}

/// Public keys, and a memory of the tokens that they have let through. Times are in whole seconds since 1970.
pub struct Gate {
    keys: Keys,
    audience: Option<String>,
    spent: Spent,
}

impl Gate {
    /// With an audience, tokens must name it; without, they must name none. With no keys, no token is taken.
    pub fn new(keys: Keys, audience: Option<&str>) -> Self {
        Self { keys, audience: audience.map(str::to_owned), spent: Spent::default() }
    }

    /// [`Keys::parse`], and then [`new`](Self::new).
    pub fn from_pem(pem: &str, audience: Option<&str>) -> Result<Self, KeyError> {
        Ok(Self::new(Keys::parse(pem)?, audience))
    }

    /// Replaces the keys. What has been spent stays spent.
    pub fn set_keys(&mut self, keys: Keys) {
        self.keys = keys;
    }

    /// Checks a token. It stays good until it is [spent](Self::spend), so a player who is turned away for another
    /// reason keeps it.
    pub fn check(&self, token: &str, now: u64) -> Result<Pass, TokenError> {
        let token = Some(token.trim()).filter(|token| token.len() <= MAX_TOKEN_BYTES);
        let token = token.and_then(Jws::parse).ok_or(TokenError::Wrong)?;
        self.keys.verify(&token)?;
        let Claims { sub, aud, exp, nbf } =
            serde_json::from_slice(&token.payload).map_err(|_| TokenError::BadClaims)?;
        if !self.is_addressed_by(aud) {
            return Err(TokenError::OtherAudience);
        }
        let now = now as f64;
        let sound = sub.filter(|sub| is_account(sub)).zip(exp.filter(|&exp| exp <= now + LONGEST_LIFE));
        let (account, expires) = sound.ok_or(TokenError::BadClaims)?;
        let mark = (expires.ceil() as u64, digest(&SHA256, token.signed).as_ref().as_chunks().0[0]);
        match nbf {
            _ if expires <= now => Err(TokenError::Expired),
            // `now` has lost its fraction, so a token from earlier in this second would seem to be from the future.
            Some(starts) if starts.floor() > now => Err(TokenError::Early),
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

    fn is_addressed_by(&self, claim: Option<Audience>) -> bool {
        match (&self.audience, claim) {
            (Some(ours), Some(Audience::One(named))) => *ours == named,
            (Some(ours), Some(Audience::Several(named))) => named.contains(ours),
            (ours, claim) => ours.is_none() && claim.is_none(),
        }
    }
}
