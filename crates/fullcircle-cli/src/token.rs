//! `fullcircle token`.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomicwrites::{AtomicFile, DisallowOverwrite};
use fullcircle_host::unix_time;
use fullcircle_token::{Issuer, KeyError};

use crate::Failure;
use crate::args::between;
use crate::output::{log, print};

/// No key is longer.
const KEY_BYTES: u64 = 1 << 16;

#[derive(clap::Args)]
pub struct Token {
    /// The private key, made if there is none. `serve --token-key` takes it, or its public half
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// The player's account
    #[arg(long, value_name = "NAME", required_unless_present = "public")]
    player: Option<String>,
    /// How long the player has to use it
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = between(0_u64, 86_400))]
    expires: u64,
    /// Make it good only at servers with this --token-audience
    #[arg(long, value_name = "NAME")]
    audience: Option<String>,
    /// Print the key's public half, and no token
    #[arg(long, conflicts_with = "player")]
    public: bool,
    /// Print that as a JWKS, and not as PEM
    #[arg(long, requires = "public")]
    jwks: bool,
    /// Name the key, in the token's header or in the JWKS
    #[arg(long, value_name = "NAME")]
    kid: Option<String>,
}

impl Token {
    pub fn run(self) -> Result<(), Failure> {
        let in_key = |problem: &dyn std::fmt::Display| {
            Failure::Usage(format!("--key {}: {problem}", self.key.display()))
        };
        if !self.key.exists() {
            create_key(&self.key).map_err(|error| in_key(&error))?;
        }
        let pem = fs::File::open(&self.key).and_then(|file| io::read_to_string(file.take(KEY_BYTES)));
        let mut issuer =
            Issuer::from_pem(&pem.map_err(|error| in_key(&error))?).map_err(|error| in_key(&error))?;
        if let Some(kid) = &self.kid {
            issuer = issuer.with_key_id(kid);
        }
        let Some(player) = &self.player else {
            return print(
                if self.jwks { issuer.public_jwks() } else { issuer.public_pem().into() }.trim_end(),
            );
        };
        let token = issuer.issue(player, self.audience.as_deref(), unix_time() + self.expires);
        print(token.map_err(|error: KeyError| Failure::Usage(error.to_string()))?)
    }
}

/// If another command got there first, its key stands.
fn create_key(path: &Path) -> io::Result<()> {
    let (pem, mut options) = (Issuer::generate_pem().map_err(io::Error::other)?, OpenOptions::new());
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true);
    let file = AtomicFile::new(path, DisallowOverwrite);
    match file.write_with_options(|file| file.write_all(pem.as_bytes()), options).map_err(io::Error::from) {
        Ok(()) => log(format_args!("made a new key in {}; keep it secret", path.display())),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
        Err(error) => return Err(error),
    }
    Ok(())
}
