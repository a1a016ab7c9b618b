//! Keys as JSON (RFC 7517): one JWK, or a set of them.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::KeyError;
use crate::key::PublicKey;
use crate::keys::Entry;

/// How many of a set's keys an error explains.
const MAX_REASONS: usize = 8;

#[derive(Deserialize)]
struct Jwk {
    kty: String,
    kid: Option<String>,
    alg: Option<String>,
    r#use: Option<String>,
    key_ops: Option<Vec<String>>,
    #[serde(flatten)]
    numbers: Numbers,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Numbers {
    crv: String,
    x: String,
    y: String,
    n: String,
    e: String,
}

/// A provider publishes its keys for every purpose in one set, so those that are of no use here are passed over.
pub(crate) fn read(text: &str) -> Result<Vec<Entry>, KeyError> {
    let json: Value = serde_json::from_str(text).map_err(|error| KeyError::BadJson(error.to_string()))?;
    let Some(set) = json.get("keys") else { return Ok(vec![read_key(&json)?]) };
    let set = set.as_array().ok_or_else(|| KeyError::BadJson("`keys` is not a list".into()))?;
    let (mut usable, mut reasons) = (Vec::new(), Vec::new());
    for (index, key) in set.iter().enumerate() {
        match read_key(key) {
            Ok(entry) => usable.push(entry),
            Err(error) if reasons.len() < MAX_REASONS => reasons.push(format!("key {}: {error}", index + 1)),
            Err(_) => {}
        }
    }
    match usable.is_empty() {
        true if set.is_empty() => Err(KeyError::NoneUsable("`keys` is empty".into())),
        true => Err(KeyError::NoneUsable(reasons.join("; "))),
        false => Ok(usable),
    }
}

fn read_key(json: &Value) -> Result<Entry, KeyError> {
    let Jwk { kty, kid, alg, r#use, key_ops, numbers } =
        Jwk::deserialize(json).map_err(|error| KeyError::BadJson(error.to_string()))?;
    // The private half of a signing key lists only "sign".
    let signs = |operations: Vec<String>| operations.iter().any(|name| name == "verify" || name == "sign");
    if r#use.is_some_and(|purpose| purpose != "sig") || !key_ops.is_none_or(signs) {
        return Err(KeyError::Unsupported("a key whose `use` or `key_ops` is not for signatures".into()));
    }
    let Numbers { crv, x, y, n, e } = numbers;
    let key = match (kty.as_str(), crv.as_str()) {
        ("OKP", "Ed25519") => PublicKey::ed25519(&bytes(&x)?),
        ("EC", "P-256") => PublicKey::p256(&[vec![4], coordinate(&x)?, coordinate(&y)?].concat()),
        ("RSA", _) => PublicKey::rsa(&bytes(&n)?, &bytes(&e)?),
        ("OKP" | "EC", "") => Err(KeyError::BadJson("missing field `crv`".into())),
        ("OKP" | "EC", curve) => Err(KeyError::other_kind(&printable(curve))),
        ("oct", _) => Err(KeyError::other_kind("a shared secret")),
        (other, _) => Err(KeyError::other_kind(&printable(other))),
    }?;
    match alg.filter(|alg| !key.algorithms().contains(&alg.as_str())) {
        Some(alg) => Err(KeyError::Unsupported(format!(
            "a key for {}, and tokens need EdDSA, ES256 or RS256",
            printable(&alg)
        ))),
        None => Ok(Entry { id: kid, key }),
    }
}

/// Some providers pad it.
fn bytes(base64: &str) -> Result<Vec<u8>, KeyError> {
    URL_SAFE_NO_PAD.decode(base64.trim_end_matches('=')).map_err(|_| KeyError::NotAKey)
}

/// Some libraries leave out its leading zeros.
fn coordinate(base64: &str) -> Result<Vec<u8>, KeyError> {
    let bytes = bytes(base64)?;
    Ok([vec![0; 32_usize.saturating_sub(bytes.len())], bytes].concat())
}

fn printable(name: &str) -> String {
    name.escape_debug().take(40).collect()
}

/// A set of one key.
pub(crate) fn write_set(key: &PublicKey, kid: Option<&str>) -> String {
    let text = |bytes: &[u8]| URL_SAFE_NO_PAD.encode(bytes);
    let mut jwk = match key {
        PublicKey::Ed25519(x) => json!({ "kty": "OKP", "crv": "Ed25519", "x": text(x) }),
        PublicKey::P256(point) => {
            json!({ "kty": "EC", "crv": "P-256", "x": text(&point[1..33]), "y": text(&point[33..]) })
        }
        PublicKey::Rsa { n, e } => json!({ "kty": "RSA", "n": text(n), "e": text(e) }),
    };
    (jwk["use"], jwk["alg"]) = ("sig".into(), key.algorithms()[0].into());
    kid.inspect(|&kid| jwk["kid"] = kid.into());
    format!("{:#}\n", json!({ "keys": [jwk] }))
}
