//! The backend's side.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde::Serialize;

use crate::{KeyError, is_account};

/// What stands before an Ed25519 key's 32 bytes in PKCS #8, by RFC 8410. rcgen writes a later form, which OpenSSL
/// before 3.2 cannot read.
const ED25519_PREFIX: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

/// A private key, which signs tokens.
pub struct Issuer {
    algorithm: Algorithm,
    key: EncodingKey,
    public_pem: String,
}

#[derive(Serialize)]
struct Claims<'a> {
    sub: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    aud: Option<&'a str>,
    exp: u64,
    jti: String,
}

impl Issuer {
    /// A new Ed25519 key. Keep it secret.
    pub fn generate_pem() -> Result<String, KeyError> {
        let body = STANDARD.encode([ED25519_PREFIX, &random::<32>()?].concat());
        Ok(format!("-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----\n"))
    }

    /// Reads a private key.
    pub fn from_pem(pem: &str) -> Result<Self, KeyError> {
        let pair = rcgen::KeyPair::from_pem(pem).map_err(|_| KeyError::NotPrivate)?;
        let (algorithm, key) = match pair.algorithm() {
            found if found == &rcgen::PKCS_ED25519 => {
                (Algorithm::EdDSA, EncodingKey::from_ed_pem(pem.as_bytes()))
            }
            found if found == &rcgen::PKCS_ECDSA_P256_SHA256 => {
                (Algorithm::ES256, EncodingKey::from_ec_pem(pem.as_bytes()))
            }
            _ => (Algorithm::RS256, EncodingKey::from_rsa_pem(pem.as_bytes())),
        };
        Ok(Self { algorithm, key: key.map_err(|_| KeyError::NotPrivate)?, public_pem: pair.public_key_pem() })
    }

    /// All that a server needs. It cannot sign.
    pub fn public_pem(&self) -> &str {
        &self.public_pem
    }

    /// A token that is good until `expires`, in seconds since 1970, and only at servers of that audience.
    /// A [`Gate`](crate::Gate) takes none that has much over a day left.
    pub fn issue(&self, account: &str, audience: Option<&str>, expires: u64) -> Result<String, KeyError> {
        if !is_account(account) {
            return Err(KeyError::BadAccount);
        }
        let claims = Claims { sub: account, aud: audience, exp: expires, jti: hex::encode(random::<12>()?) };
        jsonwebtoken::encode(&Header::new(self.algorithm), &claims, &self.key)
            .map_err(|_| KeyError::NotPrivate)
    }
}

fn random<const N: usize>() -> Result<[u8; N], KeyError> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map(|()| bytes).map_err(|_| KeyError::NoRandomness)
}
