//! A server's certificate and key.

use std::io::{self, Read, Write};
use std::path::Path;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::tuning::{self, SERVER_NAME};
use crate::{Fingerprint, QuicError};

const MAX_FILE_BYTES: u64 = 1 << 16;

/// What proves to a client that it has reached the server that it meant.
pub struct Identity {
    /// Its own certificate, and then any that lead from that to an authority.
    pub(crate) chain: Vec<CertificateDer<'static>>,
    pub(crate) key: PrivateKeyDer<'static>,
}

impl Identity {
    /// A new identity that lasts as long as this value.
    pub fn generate() -> Result<Self, QuicError> {
        Self::from_pem(new_pem()?.as_bytes())
            .ok_or_else(|| QuicError::setup("the new certificate is unusable"))
    }

    /// Reads an identity, or on first start makes one and saves it where only its owner can read it.
    /// A damaged file is an error, and is left alone. One from an authority holds the chain and the key as PEM.
    pub fn load_or_create(path: &Path) -> Result<Self, QuicError> {
        let failed = |error: io::Error| QuicError::IdentityFile(path.to_owned(), error);
        if !path.try_exists().map_err(failed)? {
            save(path, &new_pem()?).map_err(failed)?;
        }
        let mut pem = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut pem))
            .map_err(failed)?;
        Self::from_pem(&pem).ok_or_else(|| QuicError::BadIdentity(path.to_owned()))
    }

    /// What clients on other machines must be given.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.chain[0])
    }

    fn from_pem(pem: &[u8]) -> Option<Self> {
        let chain = CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>().ok()?;
        Some(Self { chain, key: PrivateKeyDer::from_pem_slice(pem).ok()? })
            .filter(|identity| tuning::server(identity).is_ok())
    }
}

fn new_pem() -> Result<String, QuicError> {
    let made = rcgen::generate_simple_self_signed([SERVER_NAME.to_owned()]).map_err(QuicError::setup)?;
    Ok(made.cert.pem() + &made.signing_key.serialize_pem())
}

/// Appears whole or not at all. If another server got there first, its file stands.
fn save(path: &Path, pem: &str) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    // On Unix, a temporary file is made readable by its owner alone.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(pem.as_bytes())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}
