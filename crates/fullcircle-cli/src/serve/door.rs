//! Who gets in: tokens and bans.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;

use fullcircle::{ClientId, Server};
use fullcircle_assets::{Ban, Banned, ServerFile, load_bans, with_ban};
use fullcircle_token::{Gate, Pass, Spent, TokenError};
use tracing::{info, warn};

use crate::args::{BANNED, Stamp, stamp};
use crate::token::wall_clock;
use crate::{Failure, files};

/// A word for the metrics, and what the client is told.
pub type Refusal = (&'static str, String);

/// Every such word.
pub const CAUSES: [&str; 6] =
    ["banned", "no_vehicle", "token_missing", "token_wrong", "token_expired", "token_reused"];

pub struct Door {
    pub gate: Option<Gate>,
    /// From a save, for a start that has no key. The next may have one again.
    unused_spent: Spent,
    /// Tokens that are given back unless their players get a seat.
    pledged: BTreeMap<ClientId, Pass>,
    bans: Vec<Ban>,
    /// With how it was when it was last read.
    list: Option<(PathBuf, Stamp)>,
}

impl Door {
    pub fn new(file: &ServerFile) -> Result<Self, Failure> {
        let gate = file.token_key.as_deref().map(|path| {
            let pem = files::read_short(path).map_err(|error| error.to_string());
            let gate = pem.and_then(|pem| {
                Gate::from_pem(&pem, file.token_audience.as_deref()).map_err(|error| error.to_string())
            });
            gate.map_err(|problem| {
                Failure::Usage(format!(
                    "the token key {}: {problem}; `fullcircle token` makes one",
                    path.display()
                ))
            })
        });
        Ok(Self {
            gate: gate.transpose()?,
            unused_spent: Spent::default(),
            pledged: BTreeMap::new(),
            list: file.bans.clone().map(|path| (path.clone(), stamp(&path))),
            bans: file.bans.as_deref().map(load_bans).transpose()?.unwrap_or_default(),
        })
    }

    pub fn remember(&mut self, spent: Spent) {
        match &mut self.gate {
            Some(gate) => gate.remember(spent),
            None => self.unused_spent = spent,
        }
    }

    pub fn spent(&self) -> &Spent {
        self.gate.as_ref().map_or(&self.unused_spent, Gate::spent)
    }

    pub fn ban_count(&self) -> usize {
        self.bans.len()
    }

    /// `known` is the account that the client's seat key has proved. The server itself refuses if it is full.
    pub fn answer(
        &mut self,
        server: &mut Server,
        (client, address): (ClientId, Option<SocketAddr>),
        token: Option<&str>,
        known: Option<&str>,
    ) -> Result<(), Refusal> {
        for (_, pass) in self.pledged.extract_if(.., |&client, _| server.account_of(client).is_none()) {
            self.gate.iter_mut().for_each(|gate| gate.refund(&pass));
        }
        self.check_bans(known, address)?;
        let now = wall_clock();
        let pass = self.gate.as_ref().filter(|_| known.is_none()).map(|gate| {
            let token = token.ok_or(("token_missing", "this server needs a join token".into()))?;
            gate.check(token, now).map_err(|error| match error {
                TokenError::Expired => ("token_expired", error.to_string()),
                TokenError::Reused => ("token_reused", error.to_string()),
                _ => ("token_wrong", error.to_string()),
            })
        });
        let pass = pass.transpose()?;
        let account = known.or(pass.as_ref().map(|pass| pass.account()));
        self.check_bans(account, None)?;
        let outcome = server.accept(client, account);
        if let (Ok(()), Some(gate), Some(pass)) = (outcome, &mut self.gate, pass) {
            gate.spend(&pass, now);
            self.pledged.insert(client, pass);
        }
        Ok(())
    }

    /// Its token is now spent for good.
    pub fn note_seated(&mut self, client: ClientId) {
        self.pledged.remove(&client);
    }

    pub fn check_bans(&self, account: Option<&str>, address: Option<SocketAddr>) -> Result<(), Refusal> {
        let applies = |ban: &&Ban| match &ban.who {
            Banned::Account(banned) => Some(banned.as_str()) == account,
            Banned::Address(network) => address.is_some_and(|address| network.contains(address.ip())),
            _ => false,
        };
        let ban = self.bans.iter().find(applies);
        ban.map_or(Ok(()), |ban| Err(("banned", with_reason(BANNED, &ban.reason))))
    }

    pub fn ban(&mut self, ban: Ban) -> Result<(), String> {
        let (path, _) =
            self.list.as_ref().ok_or("the server has no list of bans; start it with --bans FILE")?;
        let longer = with_ban(path, &ban).map_err(|error| error.to_string())?;
        files::replace(path, longer.as_bytes()).map_err(|error| format!("{}: {error}", path.display()))?;
        self.bans.push(ban);
        Ok(())
    }

    /// Reads the list again if it has changed, and says whether it did.
    pub fn reload(&mut self) -> bool {
        let Some((path, read)) = &mut self.list else { return false };
        if std::mem::replace(read, stamp(path)) == *read {
            return false;
        }
        if read.is_none() {
            warn!(?path, "the list of bans has gone, so the old one stays; empty it to lift them all");
            return false;
        }
        match load_bans(path) {
            Ok(bans) => {
                info!(bans = bans.len(), "the list of bans has changed");
                self.bans = bans;
            }
            Err(error) => warn!(error = Failure::from(error).to_string(), "the old list of bans stays"),
        }
        true
    }
}

pub fn with_reason(what: &str, reason: &str) -> String {
    if reason.is_empty() { what.into() } else { format!("{what}: {reason}") }
}
