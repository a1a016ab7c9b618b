//! How a client decides that a server is the one that it meant, and how the server knows it again.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use fullcircle::SeatKey;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, RootCertStore, SignatureScheme};
use sha2::{Digest, Sha256};

use crate::QuicError;
use crate::tuning::provider;

/// A new key from the operating system's randomness, for [`ClientConfig::seat_key`](fullcircle::ClientConfig::seat_key).
pub fn new_seat_key() -> Result<SeatKey, QuicError> {
    let mut key = SeatKey([0; 16]);
    provider()
        .secure_random
        .fill(&mut key.0)
        .map_err(|_| QuicError::setup("there is no source of randomness"))?;
    Ok(key)
}

/// The SHA-256 of a server's certificate. It prints and parses as hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub(crate) fn of(certificate: &CertificateDer) -> Self {
        Self(Sha256::digest(certificate).into())
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for Fingerprint {
    type Err = QuicError;

    fn from_str(text: &str) -> Result<Self, QuicError> {
        hex::FromHex::from_hex(text.trim().replace(':', "")).map(Self).map_err(|_| QuicError::BadFingerprint)
    }
}

/// Which server a client accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trust {
    /// Any server on this machine. Any other address is an error.
    Loopback,
    /// Only the server with this fingerprint.
    Fingerprint(Fingerprint),
    /// Only a server with a certificate for this host, signed by an authority.
    Authority {
        /// A name or an address, with no port.
        host: String,
        /// The authorities' certificates. `None` is those that this machine trusts. If `SSL_CERT_FILE` or
        /// `SSL_CERT_DIR` is set, it is only those that they name.
        roots_pem: Option<String>,
    },
}

impl Trust {
    pub(crate) fn verifier(&self) -> Result<Arc<dyn ServerCertVerifier>, QuicError> {
        let pinned =
            |wanted| Arc::new(Pinned { wanted, algorithms: provider().signature_verification_algorithms });
        let certificates = match self {
            Self::Loopback => return Ok(pinned(None)),
            Self::Fingerprint(wanted) => return Ok(pinned(Some(*wanted))),
            Self::Authority { roots_pem: None, .. } => rustls_native_certs::load_native_certs().certs,
            Self::Authority { roots_pem: Some(pem), .. } => {
                CertificateDer::pem_slice_iter(pem.as_bytes()).map_while(Result::ok).collect()
            }
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates);
        let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), provider().into()).build();
        Ok(verifier.map_err(|_| QuicError::NoAuthority)?)
    }
}

#[derive(Debug)]
struct Pinned {
    wanted: Option<Fingerprint>,
    algorithms: WebPkiSupportedAlgorithms,
}

type Verdict<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        match (self.wanted, Fingerprint::of(certificate)) {
            (Some(wanted), found) if wanted != found => {
                Err(rustls::Error::General(format!("the server's fingerprint is {found}, not {wanted}")))
            }
            _ => Ok(ServerCertVerified::assertion()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
