//! Keys as PEM, in each form that OpenSSL writes.

use der::asn1::{AnyRef, BitStringRef, ObjectIdentifier, OctetStringRef, UintRef};
use der::{Decode, Encode};
use pem::{EncodeConfig, LineEnding, Pem};
use pkcs1::{RsaPrivateKeyRef, RsaPublicKeyRef};
use pkcs8::{AlgorithmIdentifierRef, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, Ed25519KeyPair, RsaKeyPair};
use sec1::EcPrivateKey;

use crate::KeyError;
use crate::key::{PrivateKey, PublicKey};

const ED25519: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.101.112");
const P256: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.3.1.7");

/// The curves and algorithms that a key may be made for by mistake.
const OTHER_KINDS: [(&str, &str); 10] = [
    ("1.3.132.0.10", "secp256k1"),
    ("1.3.132.0.33", "P-224"),
    ("1.3.132.0.34", "P-384"),
    ("1.3.132.0.35", "P-521"),
    ("1.3.36.3.3.2.8.1.1.7", "brainpoolP256r1"),
    ("1.3.101.110", "X25519"),
    ("1.3.101.111", "X448"),
    ("1.3.101.113", "Ed448"),
    ("1.2.840.113549.1.1.10", "RSA-PSS"),
    ("1.2.840.10040.4.1", "DSA"),
];

pub(crate) enum Key {
    Public(PublicKey),
    Private(Box<PrivateKey>),
}

enum Kind {
    Ed25519,
    P256,
    Rsa,
}

/// Each key in the text. Anything between the blocks is passed over.
pub(crate) fn read(text: &str) -> Result<impl Iterator<Item = Result<Key, KeyError>>, KeyError> {
    let blocks = pem::parse_many(text).map_err(|_| KeyError::NotAKey)?;
    // The reader stops without a word at a block that has no end.
    if blocks.len() != text.matches("-----BEGIN ").count() {
        return Err(KeyError::NotAKey);
    }
    // An authority's key must not come to sign tokens because it was in the file.
    if blocks.iter().filter(|block| block.tag() == "CERTIFICATE").count() > 1 {
        return Err(KeyError::Unsupported(
            "a chain of certificates; give only the key that signs tokens".into(),
        ));
    }
    // The key that follows its parameters names its curve again.
    Ok(blocks.into_iter().filter(|block| block.tag() != "EC PARAMETERS").map(|block| read_block(&block)))
}

fn read_block(block: &Pem) -> Result<Key, KeyError> {
    if block.tag() == "ENCRYPTED PRIVATE KEY" || block.headers().get("DEK-Info").is_some() {
        return Err(KeyError::Unsupported("a key with a password; `openssl pkey` writes it without".into()));
    }
    let der = block.contents();
    let private = match block.tag() {
        "PUBLIC KEY" => return public(decode(der)?).map(Key::Public),
        "RSA PUBLIC KEY" => return rsa_public(decode(der)?).map(Key::Public),
        "CERTIFICATE" => return public(certified(der).ok_or(KeyError::NotAKey)?).map(Key::Public),
        "PRIVATE KEY" => pkcs8(der),
        "RSA PRIVATE KEY" => rsa_private(der),
        "EC PRIVATE KEY" => {
            let key = EcPrivateKey::from_der(der).ok();
            curve(key.and_then(|key| key.parameters?.named_curve())).and_then(|_| p256_private(der))
        }
        "OPENSSH PRIVATE KEY" => {
            Err(KeyError::Unsupported("a key in OpenSSH's own form, and not PKCS #8".into()))
        }
        _ => Err(KeyError::NotAKey),
    };
    private.map(|key| Key::Private(key.into()))
}

fn decode<'a, T: Decode<'a>>(der: &'a [u8]) -> Result<T, KeyError> {
    T::from_der(der).map_err(|_| KeyError::NotAKey)
}

fn kind(algorithm: AlgorithmIdentifierRef) -> Result<Kind, KeyError> {
    match algorithm.oid {
        ED25519 => Ok(Kind::Ed25519),
        pkcs1::ALGORITHM_OID => Ok(Kind::Rsa),
        sec1::ALGORITHM_OID => curve(algorithm.parameters_oid().ok()),
        other => Err(other_kind(other)),
    }
}

fn curve(name: Option<ObjectIdentifier>) -> Result<Kind, KeyError> {
    match name {
        Some(P256) => Ok(Kind::P256),
        Some(other) => Err(other_kind(other)),
        None => Err(KeyError::other_kind("a curve that it does not name")),
    }
}

fn other_kind(id: ObjectIdentifier) -> KeyError {
    let id = id.to_string();
    KeyError::other_kind(OTHER_KINDS.iter().find(|(known, _)| *known == id).map_or(&id, |(_, name)| name))
}

fn public(info: SubjectPublicKeyInfoRef) -> Result<PublicKey, KeyError> {
    let bytes = info.subject_public_key.raw_bytes();
    match kind(info.algorithm)? {
        Kind::Ed25519 => PublicKey::ed25519(bytes),
        Kind::P256 => PublicKey::p256(bytes),
        Kind::Rsa => rsa_public(decode(bytes)?),
    }
}

fn rsa_public(key: RsaPublicKeyRef) -> Result<PublicKey, KeyError> {
    PublicKey::rsa(key.modulus.as_bytes(), key.public_exponent.as_bytes())
}

/// The key in an X.509 certificate. Its names, dates and signature play no part.
fn certified(der: &[u8]) -> Option<SubjectPublicKeyInfoRef<'_>> {
    let fields: Vec<AnyRef> = Vec::<AnyRef>::from_der(der).ok()?.first()?.decode_as().ok()?;
    fields.into_iter().find_map(|field| field.decode_as().ok())
}

fn pkcs8(der: &[u8]) -> Result<PrivateKey, KeyError> {
    let info: PrivateKeyInfoRef = decode(der)?;
    let inner = info.private_key.as_bytes();
    match kind(info.algorithm)? {
        Kind::Ed25519 => {
            let pair = Ed25519KeyPair::from_seed_unchecked(decode::<&OctetStringRef>(inner)?.as_bytes());
            pair.map(PrivateKey::Ed25519).map_err(|_| KeyError::NotAKey)
        }
        Kind::P256 => p256_private(inner),
        Kind::Rsa => rsa_private(inner),
    }
}

fn p256_private(der: &[u8]) -> Result<PrivateKey, KeyError> {
    let key: EcPrivateKey = decode(der)?;
    let advice = "a P-256 private key that lacks its public half, which `openssl pkey -pubout` writes";
    let point = key.public_key.ok_or_else(|| KeyError::Unsupported(advice.into()))?;
    PublicKey::p256(point)?;
    let (algorithm, random) = (&ECDSA_P256_SHA256_FIXED_SIGNING, SystemRandom::new());
    let pair = EcdsaKeyPair::from_private_key_and_public_key(algorithm, key.private_key, point, &random);
    pair.map(PrivateKey::P256).map_err(|_| KeyError::NotAKey)
}

fn rsa_private(der: &[u8]) -> Result<PrivateKey, KeyError> {
    rsa_public(decode::<RsaPrivateKeyRef>(der)?.public_key())?;
    let pair = RsaKeyPair::from_der(der).map(PrivateKey::Rsa);
    pair.map_err(|why| KeyError::Unsupported(format!("an RSA private key that cannot sign here ({why})")))
}

/// As `openssl pkey -pubout` writes it.
pub(crate) fn write_public(key: &PublicKey) -> der::Result<String> {
    let (algorithm, bytes) = match key {
        PublicKey::Ed25519(bytes) => {
            (AlgorithmIdentifierRef { oid: ED25519, parameters: None }, bytes.clone())
        }
        PublicKey::P256(point) => (
            AlgorithmIdentifierRef { oid: sec1::ALGORITHM_OID, parameters: Some((&P256).into()) },
            point.clone(),
        ),
        PublicKey::Rsa { n, e } => {
            let key = RsaPublicKeyRef { modulus: UintRef::new(n)?, public_exponent: UintRef::new(e)? };
            (pkcs1::ALGORITHM_ID, key.to_der()?)
        }
    };
    let info = SubjectPublicKeyInfoRef { algorithm, subject_public_key: BitStringRef::from_bytes(&bytes)? };
    Ok(write("PUBLIC KEY", info.to_der()?))
}

/// As the first version of PKCS #8. OpenSSL before 3.2 cannot read the second, which ring writes.
pub(crate) fn write_ed25519_private(seed: &[u8; 32]) -> der::Result<String> {
    let (algorithm, inner) =
        (AlgorithmIdentifierRef { oid: ED25519, parameters: None }, OctetStringRef::new(seed)?.to_der()?);
    Ok(write("PRIVATE KEY", PrivateKeyInfoRef::new(algorithm, OctetStringRef::new(&inner)?).to_der()?))
}

fn write(label: &str, der: Vec<u8>) -> String {
    pem::encode_config(&Pem::new(label, der), EncodeConfig::new().set_line_ending(LineEnding::LF))
}
