//! Join tokens: a game's backend signs one for a player, and a server takes it once.
//!
//! A token is a JSON Web Token (RFC 7519), so a backend in any language can make one. It is signed with EdDSA, ES256 or
//! RS256, as the key decides. It needs `sub`, the player's account, and `exp`. It may have `nbf`, and `aud` to name one
//! server. A `jti` keeps two for the same player apart. A server may hold several [`Keys`], so that they can be rotated.
//! This crate touches no file and no clock.
//!
//! ```
//! use fullcircle_token::{Gate, Issuer, TokenError};
//!
//! let issuer = Issuer::from_pem(&Issuer::generate_pem()?)?;
//! let (mut gate, now) = (Gate::from_pem(issuer.public_pem(), None)?, 1_800_000_000);
//! let token = issuer.issue("account 17", None, now + 60)?;
//!
//! let pass = gate.check(&token, now)?;
//! assert_eq!(pass.account(), "account 17");
//! gate.spend(&pass, now);
//! assert_eq!(gate.check(&token, now).err(), Some(TokenError::Reused));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod gate;
mod issuer;
mod jwk;
mod jws;
mod key;
mod keys;
mod pem_file;

pub use gate::{Gate, Pass, Spent, TokenError};
pub use issuer::Issuer;
pub use keys::{Keys, MAX_KEYS};

/// The longest account, in bytes.
pub const MAX_ACCOUNT_BYTES: usize = 256;

/// A key that cannot be made or used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// It is something else.
    #[error("it is not an Ed25519, P-256 or RSA key as PEM or JWK")]
    NotAKey,
    /// It is a key that cannot be used for tokens, such as one on another curve. The text says what it is.
    #[error("it is {0}")]
    Unsupported(String),
    /// It is JSON, but no JWK or set of them.
    #[error("it is not a JWK or a JWKS: {0}")]
    BadJson(String),
    /// It is a JWKS with no key that can be used. The text says what is wrong with each.
    #[error("it holds no key that can check a token: {0}")]
    NoneUsable(String),
    /// There are more than [`MAX_KEYS`].
    #[error("it holds more than {MAX_KEYS} keys")]
    TooMany,
    /// Only a private key can sign.
    #[error("it is not a private key as PEM, of Ed25519, P-256 or RSA")]
    NotPrivate,
    /// No server would take a token for it.
    #[error("a player's name takes 1 to {MAX_ACCOUNT_BYTES} bytes, with no control characters")]
    BadAccount,
    /// The operating system refused.
    #[error("there is no source of randomness")]
    NoRandomness,
}

impl KeyError {
    /// For a key of another algorithm or curve.
    fn other_kind(name: &str) -> Self {
        Self::Unsupported(format!("a key for {name}, and tokens need Ed25519, P-256 or RSA"))
    }
}

fn is_account(name: &str) -> bool {
    (1..=MAX_ACCOUNT_BYTES).contains(&name.len()) && !name.contains(char::is_control)
}
