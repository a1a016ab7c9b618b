//! A token's three parts: the compact form of a JSON Web Signature (RFC 7515).

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::KeyError;
use crate::key::PrivateKey;

/// A token that has been taken apart. Nothing in it is to be believed until its signature is verified.
pub(crate) struct Jws<'a> {
    pub header: Header,
    pub payload: Vec<u8>,
    /// The text that the signature covers.
    pub signed: &'a [u8],
    pub signature: Vec<u8>,
}

#[derive(Deserialize)]
pub(crate) struct Header {
    pub alg: String,
    pub kid: Option<String>,
    /// Extensions that a reader must understand. We know of none.
    crit: Option<IgnoredAny>,
}

impl<'a> Jws<'a> {
    pub fn parse(token: &'a str) -> Option<Self> {
        let (signed, signature) = token.rsplit_once('.')?;
        let (header, payload) = signed.split_once('.')?;
        let [header, payload, signature] =
            [header, payload, signature].map(|part| URL_SAFE_NO_PAD.decode(part).ok());
        let header = serde_json::from_slice(&header?).ok().filter(|header: &Header| header.crit.is_none())?;
        Some(Self { header, payload: payload?, signed: signed.as_bytes(), signature: signature? })
    }
}

pub(crate) fn sign(key: &PrivateKey, kid: Option<&str>, payload: &str) -> Result<String, KeyError> {
    let mut header = json!({ "typ": "JWT", "alg": key.public().algorithms()[0] });
    kid.inspect(|&kid| header["kid"] = kid.into());
    let signed = [&header.to_string(), payload].map(|part| URL_SAFE_NO_PAD.encode(part)).join(".");
    Ok(format!("{signed}.{}", URL_SAFE_NO_PAD.encode(key.sign(signed.as_bytes())?)))
}
