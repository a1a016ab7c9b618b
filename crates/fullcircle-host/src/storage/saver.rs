//! The world on its way to the save's file.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use fullcircle::Server;
use tracing::{debug, error, warn};

use super::HostData;
use crate::monitoring::{Health, Metrics, Store};
use crate::{HostError, files};

pub struct Saver {
    path: PathBuf,
    /// Unfinished files are kept here, so that what a crash leaves can be cleared.
    staging: PathBuf,
    every: Duration,
    next: Duration,
    is_due: bool,
    writing: Option<JoinHandle<io::Result<()>>>,
    monitors: (Arc<Metrics>, Arc<Health>),
    /// Two servers on one file would each undo the other's world.
    _lock: File,
}

impl Saver {
    /// Call it before the save is read.
    pub fn claim(
        path: &Path,
        every_s: Option<f64>,
        monitors: (Arc<Metrics>, Arc<Health>),
    ) -> Result<Self, HostError> {
        let unwritable = |error| {
            HostError::in_file(
                "the save",
                path,
                format!("{error}; give a file in a folder that you can write to"),
            )
        };
        let real = files::real(path);
        let lock = File::create(real.with_added_extension("lock")).map_err(unwritable)?;
        // Some network file systems have no locks.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(HostError::in_file("the save", path, "another server is using it"));
        }
        let staging = real.with_added_extension("staging");
        _ = fs::remove_dir_all(&staging);
        fs::create_dir(&staging).map_err(unwritable)?;
        let every = Duration::from_secs_f64(every_s.unwrap_or(60.0));
        Ok(Self {
            path: real,
            staging,
            every,
            next: Duration::ZERO,
            is_due: true,
            writing: None,
            monitors,
            _lock: lock,
        })
    }

    /// For when the next save would lose something that this one has.
    pub fn keep_a_copy(&self, reason: &str) -> Result<(), HostError> {
        let copy = files::next_numbered(&self.path);
        fs::read(&self.path).and_then(|bytes| files::replace_through(&self.staging, &copy, &bytes)).map_err(
            |error| HostError::Failed(format!("cannot copy the save to {}: {error}", copy.display())),
        )?;
        warn!(?copy, reason, "a copy of the save is kept");
        Ok(())
    }

    /// The first is due at once, so that a disk that cannot take one shows while the operator is looking.
    pub fn is_due(&self) -> bool {
        self.is_due
    }

    pub fn look_at_clock(&mut self, now: Duration) {
        self.is_due = now >= self.next && self.writing.as_ref().is_none_or(JoinHandle::is_finished);
    }

    pub fn make_due(&mut self) {
        self.next = Duration::ZERO;
    }

    /// Only the copy is made on this thread.
    pub fn start(&mut self, server: &Server, data: io::Result<HostData>, now: Duration) {
        let (copy, tick) = (server.save(), server.world().tick());
        let (path, staging, (metrics, health)) =
            (self.path.clone(), self.staging.clone(), self.monitors.clone());
        let write = move || {
            let started = Instant::now();
            let written = data.and_then(|data| {
                let bytes = copy.with_game_data(data.to_bytes()?).into_bytes();
                files::replace_through(&staging, &path, &bytes).map(|()| bytes.len())
            });
            health.note_write(Store::Saves, written.is_ok());
            metrics.note_save(written.is_ok());
            match &written {
                Ok(bytes) => debug!(tick, bytes, ms = started.elapsed().as_millis() as u64, "saved"),
                Err(error) => error!(?path, %error, "the world was not saved, and the last good save stays"),
            }
            written.map(drop)
        };
        let thread = std::thread::Builder::new().name("fullcircle-save".into()).spawn(write);
        let unsaved = |error: &io::Error| {
            self.monitors.1.note_write(Store::Saves, false);
            error!(%error, "the world was not saved");
        };
        self.writing = thread.inspect_err(unsaved).ok();
        self.next = now + self.every;
    }

    /// Saves a last time, and waits for it.
    pub fn finish(mut self, server: &Server, data: io::Result<HostData>) -> Result<(), HostError> {
        _ = self.writing.take().map(JoinHandle::join);
        self.start(server, data, Duration::ZERO);
        let outcome = self.writing.take().and_then(|writing| writing.join().ok());
        outcome.unwrap_or_else(|| Err(io::Error::other("its thread failed"))).map_err(|error| {
            HostError::Failed(format!(
                "the world was not saved to {}: {error}; the last good save stays",
                self.path.display()
            ))
        })
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        _ = self.writing.take().map(JoinHandle::join);
        _ = fs::remove_dir(&self.staging);
    }
}
