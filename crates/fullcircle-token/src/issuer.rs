//! The backend's side.

use ring::rand::{SecureRandom, SystemRandom};
use serde_json::json;

use crate::key::PrivateKey;
use crate::pem_file::{self, Key};
use crate::{KeyError, is_account, jwk, jws};

/// A private key, which signs tokens.
pub struct Issuer {
    key: Box<PrivateKey>,
    key_id: Option<String>,
    public_pem: String,
}

impl Issuer {
    /// A new Ed25519 key. Keep it secret.
    pub fn generate_pem() -> Result<String, KeyError> {
        pem_file::write_ed25519_private(&random()?).map_err(|_| KeyError::NotAKey)
    }

    /// Reads the first private key in the text: PKCS #8, PKCS #1 or SEC1, with no password.
    pub fn from_pem(pem: &str) -> Result<Self, KeyError> {
        let found = pem_file::read(pem).into_iter().flatten().find(|key| !matches!(key, Ok(Key::Public(_))));
        match found {
            Some(Ok(Key::Private(key))) => {
                let public_pem = pem_file::write_public(&key.public()).map_err(|_| KeyError::NotPrivate)?;
                Ok(Self { key, key_id: None, public_pem })
            }
            Some(Err(error)) if error != KeyError::NotAKey => Err(error),
            _ => Err(KeyError::NotPrivate),
        }
    }

    /// Names the key: its tokens and its [JWKS](Self::public_jwks) get this `kid`.
    #[must_use]
    pub fn with_key_id(self, kid: &str) -> Self {
        Self { key_id: Some(kid.to_owned()), ..self }
    }

    /// All that a server needs. It cannot sign.
    pub fn public_pem(&self) -> &str {
        &self.public_pem
    }

    /// The same as the text of a JWKS, with the key's id if it has one.
    pub fn public_jwks(&self) -> String {
        jwk::write_set(&self.key.public(), self.key_id.as_deref())
    }

    /// A token that is good until `expires`, in seconds since 1970, and only at servers of that audience.
    /// A [`Gate`](crate::Gate) takes none that has much over a day left.
    pub fn issue(&self, account: &str, audience: Option<&str>, expires: u64) -> Result<String, KeyError> {
        if !is_account(account) {
            return Err(KeyError::BadAccount);
        }
        let mut claims = json!({ "sub": account, "exp": expires, "jti": hex::encode(random::<12>()?) });
        audience.inspect(|&audience| claims["aud"] = audience.into());
        jws::sign(&self.key, self.key_id.as_deref(), &claims.to_string())
    }
}

fn random<const N: usize>() -> Result<[u8; N], KeyError> {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).map(|()| bytes).map_err(|_| KeyError::NoRandomness)
}
