//! One key of each of the three kinds, and its signatures.

use ring::agreement::{self, ECDH_P256, EphemeralPrivateKey};
use ring::rand::SystemRandom;
use ring::signature::{
    ECDSA_P256_SHA256_FIXED, ED25519, EcdsaKeyPair, Ed25519KeyPair, KeyPair, RSA_PKCS1_2048_8192_SHA256,
    RSA_PKCS1_SHA256, RsaKeyPair, RsaPublicKeyComponents, UnparsedPublicKey,
};

use crate::KeyError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PublicKey {
    Ed25519(Vec<u8>),
    /// The byte 4, and then both coordinates.
    P256(Vec<u8>),
    /// Big-endian, with no leading zeros.
    Rsa {
        n: Vec<u8>,
        e: Vec<u8>,
    },
}

impl PublicKey {
    pub fn ed25519(bytes: &[u8]) -> Result<Self, KeyError> {
        (bytes.len() == 32).then(|| Self::Ed25519(bytes.into())).ok_or(KeyError::NotAKey)
    }

    pub fn p256(point: &[u8]) -> Result<Self, KeyError> {
        if matches!(point.first(), Some(2 | 3)) {
            let advice = "a compressed P-256 key; `openssl ec -conv_form uncompressed` converts it";
            return Err(KeyError::Unsupported(advice.into()));
        }
        // ring checks that a point is on the curve only when it is used, and an agreement is a use that says so.
        let ours = EphemeralPrivateKey::generate(&ECDH_P256, &SystemRandom::new())
            .map_err(|_| KeyError::NoRandomness)?;
        let theirs = agreement::UnparsedPublicKey::new(&ECDH_P256, point);
        agreement::agree_ephemeral(ours, &theirs, |_| Self::P256(point.into())).map_err(|_| KeyError::NotAKey)
    }

    pub fn rsa(n: &[u8], e: &[u8]) -> Result<Self, KeyError> {
        let [n, e] =
            [n, e].map(|number| Vec::from_iter(number.iter().copied().skip_while(|&byte| byte == 0)));
        if !(256..=512).contains(&n.len()) {
            let bits = 8 * n.len();
            return Err(KeyError::Unsupported(format!(
                "an RSA key of {bits} bits, and tokens need 2048 to 4096"
            )));
        }
        let is_odd = |number: &[u8]| number.last().is_some_and(|byte| byte % 2 == 1);
        let is_sound = is_odd(&n) && is_odd(&e) && e != [1] && e.len() <= 4;
        is_sound.then_some(Self::Rsa { n, e }).ok_or(KeyError::NotAKey)
    }

    /// What `alg` may call its algorithm. We write the first, which more libraries know than RFC 9864's `Ed25519`.
    pub fn algorithms(&self) -> &'static [&'static str] {
        match self {
            Self::Ed25519(_) => &["EdDSA", "Ed25519"],
            Self::P256(_) => &["ES256"],
            Self::Rsa { .. } => &["RS256"],
        }
    }

    pub fn has_signed(&self, message: &[u8], signature: &[u8]) -> bool {
        let verdict = match self {
            Self::Ed25519(key) => UnparsedPublicKey::new(&ED25519, key).verify(message, signature),
            Self::P256(key) => {
                UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, key).verify(message, signature)
            }
            Self::Rsa { n, e } => {
                RsaPublicKeyComponents { n, e }.verify(&RSA_PKCS1_2048_8192_SHA256, message, signature)
            }
        };
        verdict.is_ok()
    }
}

pub(crate) enum PrivateKey {
    Ed25519(Ed25519KeyPair),
    P256(EcdsaKeyPair),
    Rsa(RsaKeyPair),
}

impl PrivateKey {
    pub fn public(&self) -> PublicKey {
        match self {
            Self::Ed25519(pair) => PublicKey::Ed25519(pair.public_key().as_ref().into()),
            Self::P256(pair) => PublicKey::P256(pair.public_key().as_ref().into()),
            Self::Rsa(pair) => {
                let RsaPublicKeyComponents { n, e } = pair.public().into();
                PublicKey::Rsa { n, e }
            }
        }
    }

    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>, KeyError> {
        let random = SystemRandom::new();
        match self {
            Self::Ed25519(pair) => Ok(pair.sign(message).as_ref().into()),
            Self::P256(pair) => {
                Ok(pair.sign(&random, message).map_err(|_| KeyError::NoRandomness)?.as_ref().into())
            }
            Self::Rsa(pair) => {
                let mut signature = vec![0; pair.public().modulus_len()];
                pair.sign(&RSA_PKCS1_SHA256, &random, message, &mut signature)
                    .map_err(|_| KeyError::NotPrivate)?;
                Ok(signature)
            }
        }
    }
}
