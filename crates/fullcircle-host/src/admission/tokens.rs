//! Join tokens: the keys that check them, and their way from good to spent.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fullcircle::ClientId;
use fullcircle_token::{Gate, Keys, MAX_KEYS, Pass, Spent, TokenError};
use tracing::{info, warn};

use super::spent::{Outcome, SpentFolder, unwritable};
use super::{Refusal, identity_path, unix_time};
use crate::files::{self, Stamped};
use crate::monitoring::Health;
use crate::{HostConfig, HostError};

pub struct Tokens {
    gate: Gate,
    key_files: Vec<Stamped>,
    folder: SpentFolder,
    /// Tokens that are given back unless their players get a seat.
    pledged: BTreeMap<ClientId, Pledge>,
}

struct Pledge {
    pass: Pass,
    is_on_disk: bool,
}

/// Every key in these files.
pub fn read_keys<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<Keys, HostError> {
    let read = |path: &Path| Ok::<_, Box<dyn std::error::Error>>(Keys::parse(&files::read_short(path)?)?);
    let mut keys = Keys::default();
    for path in paths {
        let mend = "`fullcircle token --key FILE --public` prints one";
        keys.extend(
            read(path)
                .map_err(|error| HostError::in_file("the token key", path, format!("{error}; {mend}")))?,
        );
    }
    match keys.len() > MAX_KEYS {
        true => Err(HostError::Invalid(format!("there are over {MAX_KEYS} token keys; remove the oldest"))),
        false => Ok(keys),
    }
}

fn spent_folder(config: &HostConfig) -> PathBuf {
    let beside = || config.save.clone().unwrap_or_else(|| identity_path(config.identity.as_deref()));
    config.spent_tokens.clone().unwrap_or_else(|| beside().with_added_extension("spent"))
}

/// Sees that it could be made and written to, and leaves nothing behind.
pub fn check_spent_folder(config: &HostConfig) -> Result<(), HostError> {
    let folder = spent_folder(config);
    let nearest = folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
    match config.token_key.is_empty() {
        true => Ok(()),
        false => tempfile::tempfile_in(nearest).map(drop).map_err(|error| unwritable(&folder, &error)),
    }
}

impl Tokens {
    /// `None` if the server has no key.
    pub fn open(config: &HostConfig, spent: Spent, health: Arc<Health>) -> Result<Option<Self>, HostError> {
        if config.token_key.is_empty() {
            return Ok(None);
        }
        let key_files = config.token_key.iter().map(|path| Stamped::new(path)).collect();
        let mut gate = Gate::new(read_keys(&config.token_key)?, config.token_audience.as_deref());
        gate.remember(spent);
        let folder = spent_folder(config);
        Ok(Some(Self {
            gate,
            key_files,
            folder: SpentFolder::open(folder, health)?,
            pledged: BTreeMap::new(),
        }))
    }

    pub fn spent(&self) -> &Spent {
        self.gate.spent()
    }

    pub fn check(&self, token: Option<&str>) -> Result<Pass, Refusal> {
        let token = token.ok_or(("token_missing", "this server needs a join token".into()))?;
        self.gate.check(token, unix_time()).map_err(refusal)
    }

    /// Spends it for now. The client waits until [`poll`](Self::poll) says that a restart would remember that.
    pub fn pledge(&mut self, client: ClientId, pass: Pass) {
        self.gate.spend(&pass, unix_time());
        self.folder.record(client, &pass);
        self.pledged.insert(client, Pledge { pass, is_on_disk: false });
    }

    /// The next client whose wait is over, with its account.
    pub fn poll(&mut self) -> Option<(ClientId, Result<String, Refusal>)> {
        let (client, outcome) = self.folder.poll()?;
        let pledge = self.pledged.get_mut(&client)?;
        let refusal = match outcome {
            Outcome::Recorded => {
                pledge.is_on_disk = true;
                return Some((client, Ok(pledge.pass.account().into())));
            }
            Outcome::AlreadyThere => refusal(TokenError::Reused),
            Outcome::Failed => {
                ("token_unrecorded", "the server cannot record join tokens; try again later".into())
            }
        };
        // The folder has the last word, and another server may yet give the token back.
        self.gate.refund(&pledge.pass);
        self.pledged.remove(&client);
        Some((client, Err(refusal)))
    }

    /// One that is still on its way to the disk is given back when it gets there, and its client is found to be gone.
    pub fn refund(&mut self, client: ClientId) {
        for (_, Pledge { pass, .. }) in
            self.pledged.extract_if(client..=client, |_, pledge| pledge.is_on_disk)
        {
            self.gate.refund(&pass);
            self.folder.erase(&pass);
        }
    }

    pub fn keep_spent(&mut self, client: ClientId) {
        self.pledged.remove(&client);
    }

    pub fn reload(&mut self) {
        if self.key_files.iter_mut().map(Stamped::refresh).filter(|&has_changed| has_changed).count() == 0 {
            return;
        }
        match read_keys(self.key_files.iter().map(|file| &file.path)) {
            Ok(keys) => {
                info!(keys = keys.len(), "the token keys have changed");
                self.gate.set_keys(keys);
            }
            Err(error) => warn!(error = error.to_string(), "the old token keys stay"),
        }
    }
}

fn refusal(error: TokenError) -> Refusal {
    let cause = match error {
        TokenError::Expired => "token_expired",
        TokenError::Reused => "token_reused",
        _ => "token_wrong",
    };
    (cause, error.to_string())
}
