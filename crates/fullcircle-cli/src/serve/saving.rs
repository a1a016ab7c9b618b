//! `--save`: the world on its way to a file, and back.

use std::fs::{File, TryLockError};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use fullcircle::Server;
use fullcircle::save::{Save, SaveError};
use fullcircle_sandbox::{Sandbox, scatter};
use fullcircle_token::Spent;
use serde::{Deserialize, Serialize};
use tracing::{debug, error, warn};

use super::metrics::Metrics;
use super::settings::Settings;
use crate::{Failure, files};

/// What `serve` adds to a save, as JSON.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub marshal: Sandbox,
    pub spent_tokens: Spent,
    /// Whether the save was made by another game, or for another level or other fields. Such a one is kept.
    #[serde(skip)]
    pub is_translated: bool,
}

/// From the save if there is one, and otherwise new.
pub fn open_server(settings: &Settings, now: impl Fn() -> Duration) -> Result<(Server, Memory), Failure> {
    let (world, config) = (settings.new_world()?, settings.server_config());
    // A link that leads nowhere is a volume that is not mounted, and no reason to start anew.
    let is_there =
        |path: &&Path| !path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound);
    let Some(path) = settings.file.save.as_deref().filter(is_there) else {
        let mut server = Server::new(world, config, now())?;
        return Ok(scatter(&mut server, settings.props(), 0).map(|()| (server, Memory::default()))?);
    };
    let loaded = read(path).and_then(|save| {
        let ours = serde_json::from_slice(save.game_data());
        let is_foreign = ours.is_err() && !save.game_data().is_empty();
        if is_foreign {
            warn!("another game wrote this save, so no token counts as spent");
        }
        let is_translated = is_foreign || !save.is_for(world.setting());
        let memory = Memory { is_translated, ..ours.unwrap_or_default() };
        let save = if settings.accepts_changed_level { save.for_any_level() } else { save };
        Ok((Server::from_save(world, save, config, now())?, memory))
    });
    loaded.map_err(|error| refuse(path, &error))
}

pub fn read(path: &Path) -> Result<Save, SaveError> {
    Save::read(BufReader::new(File::open(path).map_err(SaveError::Read)?))
}

pub fn refuse(path: &Path, error: &SaveError) -> Failure {
    let mend = match error {
        SaveError::LevelChanged(_) => "give that level, or --accept-changed-level",
        SaveError::TickRateChanged(_) => "give that --tick-rate",
        SaveError::UnknownKind(_) => "give the --vehicle and the --level that it was made with",
        _ => "restore it from a backup, or move it away to start a new world",
    };
    Failure::Usage(format!("{}: {error}; {mend}. The file has not been changed", path.display()))
}

pub struct Saver {
    path: PathBuf,
    every: Duration,
    next: Duration,
    writing: Option<JoinHandle<io::Result<()>>>,
    metrics: Arc<Metrics>,
    /// Two servers on one file would each undo the other's world.
    _lock: File,
}

impl Saver {
    /// Call it before the save is read.
    pub fn claim(path: &Path, every_s: Option<f64>, metrics: Arc<Metrics>) -> Result<Self, Failure> {
        let failed = |problem: String| Failure::Usage(format!("the save {}: {problem}", path.display()));
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        let lock = File::create(real.with_added_extension("lock"))
            .map_err(|error| failed(format!("{error}; give a file in a folder that you can write to")))?;
        // Some network file systems have no locks.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(failed("another server is using it".into()));
        }
        let every = Duration::from_secs_f64(every_s.unwrap_or(60.0));
        Ok(Self { path: real, every, next: Duration::ZERO, writing: None, metrics, _lock: lock })
    }

    /// For when the next save would lose something that this one has.
    pub fn keep_a_copy(&self) -> Result<(), Failure> {
        let copy = files::numbered(&self.path);
        std::fs::read(&self.path).and_then(|bytes| files::replace(&copy, &bytes)).map_err(|error| {
            Failure::Other(format!("cannot copy the save to {}: {error}", copy.display()))
        })?;
        warn!(
            ?copy,
            "the level or a definition has changed since the save was made, so a copy of it is kept"
        );
        Ok(())
    }

    /// The first is due at once, so that a disk that cannot take one shows while the operator is looking.
    pub fn is_due(&self, now: Duration) -> bool {
        now >= self.next && self.writing.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Only the copy is made on this thread.
    pub fn start(&mut self, server: &Server, memory: Memory, now: Duration) {
        let (copy, tick, path, metrics) =
            (server.save(), server.world().tick(), self.path.clone(), self.metrics.clone());
        let write = move || {
            let started = Instant::now();
            let bytes = copy.with_game_data(serde_json::to_vec(&memory)?).into_bytes();
            let outcome = files::replace(&path, &bytes);
            metrics.note_save(outcome.is_ok());
            match &outcome {
                Ok(()) => {
                    debug!(tick, bytes = bytes.len(), ms = started.elapsed().as_millis() as u64, "saved")
                }
                Err(error) => error!(?path, %error, "the world was not saved, and the last good save stays"),
            }
            outcome
        };
        let thread = std::thread::Builder::new().name("fullcircle-save".into()).spawn(write);
        self.writing = thread.inspect_err(|error| error!(%error, "the world was not saved")).ok();
        self.next = now + self.every;
    }

    /// Saves a last time, and waits for it.
    pub fn finish(mut self, server: &Server, memory: Memory) -> Result<(), Failure> {
        _ = self.writing.take().map(JoinHandle::join);
        self.start(server, memory, Duration::ZERO);
        let outcome = self.writing.and_then(|writing| writing.join().ok());
        outcome.unwrap_or_else(|| Err(io::Error::other("its thread failed"))).map_err(|error| {
            Failure::Other(format!(
                "the world was not saved to {}: {error}; the last good save stays",
                self.path.display()
            ))
        })
    }
}
