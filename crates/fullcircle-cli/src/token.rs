//! `fullcircle token`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use fullcircle_token::{Issuer, KeyError};

use crate::args::between;
use crate::output::{log, print};
use crate::{Failure, files};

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
}

/// Seconds since 1970.
pub fn wall_clock() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

impl Token {
    pub fn run(self) -> Result<(), Failure> {
        let in_key = |problem: &dyn std::fmt::Display| {
            Failure::Usage(format!("--key {}: {problem}", self.key.display()))
        };
        if !self.key.exists() {
            create_key(&self.key).map_err(|error| in_key(&error))?;
        }
        let pem = files::read_short(&self.key).map_err(|error| in_key(&error))?;
        let issuer = Issuer::from_pem(&pem).map_err(|error| in_key(&error))?;
        let Some(player) = &self.player else { return print(issuer.public_pem().trim_end()) };
        let token = issuer.issue(player, self.audience.as_deref(), wall_clock() + self.expires);
        print(token.map_err(|error: KeyError| Failure::Usage(error.to_string()))?)
    }
}

/// If another command got there first, its key stands.
fn create_key(path: &Path) -> io::Result<()> {
    // On Unix, a temporary file is made readable by its owner alone.
    let mut file = tempfile::NamedTempFile::new_in(files::folder_of(path))?;
    file.write_all(Issuer::generate_pem().map_err(io::Error::other)?.as_bytes())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Ok(_) => log(format_args!("made a new key in {}; keep it secret", path.display())),
        Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => {}
        Err(failure) => return Err(failure.error),
    }
    Ok(())
}
