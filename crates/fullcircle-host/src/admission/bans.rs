//! The bans in force, and the file that they follow.

use std::net::SocketAddr;
use std::path::Path;

use tracing::{info, warn};

use super::ban_file::with_ban;
use super::{BANNED, Ban, Banned, Refusal, load_bans, with_reason};
use crate::HostError;
use crate::files::{self, Stamped};

pub struct Bans {
    bans: Vec<Ban>,
    file: Option<Stamped>,
}

impl Bans {
    pub fn open(path: Option<&Path>) -> Result<Self, HostError> {
        Ok(Self { file: path.map(Stamped::new), bans: path.map(load_bans).transpose()?.unwrap_or_default() })
    }

    pub fn count(&self) -> usize {
        self.bans.len()
    }

    pub(super) fn check(&self, account: Option<&str>, address: Option<SocketAddr>) -> Result<(), Refusal> {
        let ban = self.bans.iter().find(|ban| match &ban.who {
            Banned::Account(banned) => Some(banned.as_str()) == account,
            Banned::Address(range) => address.is_some_and(|address| range.contains(address.ip())),
        });
        ban.map_or(Ok(()), |ban| Err(("banned", with_reason(BANNED, &ban.reason))))
    }

    pub fn add(&mut self, ban: Ban) -> Result<(), String> {
        let path =
            &self.file.as_ref().ok_or("the server has no list of bans; start it with --bans FILE")?.path;
        let longer = with_ban(path, &ban).map_err(|error| error.to_string())?;
        files::replace(path, longer.as_bytes()).map_err(|error| format!("{}: {error}", path.display()))?;
        self.bans.push(ban);
        Ok(())
    }

    /// Reads the file again if it has changed, and says whether the list has.
    pub fn reload(&mut self) -> bool {
        let Some(file) = self.file.as_mut().and_then(|file| file.refresh().then_some(file)) else {
            return false;
        };
        if !file.exists() {
            warn!(path = ?file.path, "the list of bans has gone, so the old one stays; empty it to lift them all");
            return false;
        }
        let loaded = load_bans(&file.path).map(|bans| self.bans = bans).map_err(HostError::from);
        match &loaded {
            Ok(()) => info!(bans = self.bans.len(), "the list of bans has changed"),
            Err(error) => warn!(error = error.to_string(), "the old list of bans stays"),
        }
        loaded.is_ok()
    }
}
