//! The durable record of spent tokens: an empty file for each, named by its expiry and its hash.
//!
//! Making a file is atomic, so servers can share a folder with no lock. The disk is slow, so it has a thread.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use fullcircle::ClientId;
use fullcircle_token::Pass;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tracing::error;

use super::unix_time;
use crate::HostError;
use crate::monitoring::{Health, Store};

/// Expired tokens are cleared out at this interval, and only once a clock that is set back could not revive them.
const BETWEEN_SWEEPS: u64 = 60;
const KEPT_PAST_EXPIRY: u64 = 3600;
const ENDING: &str = ".token";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Recorded,
    AlreadyThere,
    Failed,
}

enum Job {
    Record(ClientId, PathBuf),
    Erase(PathBuf),
}

/// Dropping it waits for its last jobs.
pub struct SpentFolder {
    path: PathBuf,
    worker: Option<(mpsc::Sender<Job>, JoinHandle<()>)>,
    outcomes: UnboundedReceiver<(ClientId, Outcome)>,
}

impl SpentFolder {
    pub fn open(path: PathBuf, health: Arc<Health>) -> Result<Self, HostError> {
        fs::create_dir_all(&path).and_then(|()| probe(&path)).map_err(|error| unwritable(&path, &error))?;
        let ((jobs, waiting), (done, outcomes), folder) =
            (mpsc::channel(), unbounded_channel(), path.clone());
        let thread = std::thread::Builder::new().name("fullcircle-tokens".into());
        let thread = thread.spawn(move || work(&folder, &waiting, &done, &health));
        let thread = thread.map_err(|error| HostError::Failed(error.to_string()))?;
        Ok(Self { path, worker: Some((jobs, thread)), outcomes })
    }

    pub fn record(&self, client: ClientId, pass: &Pass) {
        self.send(Job::Record(client, self.file_of(pass)));
    }

    pub fn erase(&self, pass: &Pass) {
        self.send(Job::Erase(self.file_of(pass)));
    }

    pub fn poll(&mut self) -> Option<(ClientId, Outcome)> {
        self.outcomes.try_recv().ok()
    }

    fn file_of(&self, pass: &Pass) -> PathBuf {
        self.path.join(format!("{}-{}{ENDING}", pass.expires(), pass.id()))
    }

    fn send(&self, job: Job) {
        _ = self.worker.as_ref().map(|(jobs, _)| jobs.send(job));
    }
}

impl Drop for SpentFolder {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.worker.take() {
            drop(jobs);
            _ = thread.join();
        }
    }
}

fn work(
    folder: &Path,
    jobs: &mpsc::Receiver<Job>,
    done: &UnboundedSender<(ClientId, Outcome)>,
    health: &Health,
) {
    let mut next_sweep = 0;
    loop {
        if unix_time() >= next_sweep {
            sweep(folder, unix_time());
            // A server that is out of a load balancer for its health gets no token to find that it is well again.
            health.note_write(Store::SpentTokens, probe(folder).is_ok());
            next_sweep = unix_time() + BETWEEN_SWEEPS;
        }
        let first = match jobs.recv_timeout(Duration::from_secs(BETWEEN_SWEEPS)) {
            Ok(job) => job,
            Err(mpsc::RecvTimeoutError::Timeout) => continue,
            Err(mpsc::RecvTimeoutError::Disconnected) => return,
        };
        // A rush of players shares one sync.
        let mut made = Vec::new();
        for job in [first].into_iter().chain(jobs.try_iter().take(256)) {
            match job {
                Job::Record(client, file) => made.push((client, File::create_new(&file).map(drop), file)),
                Job::Erase(file) => _ = fs::remove_file(file),
            }
        }
        let synced = sync(folder);
        for (client, created, file) in made {
            let outcome = match created.as_ref().and(synced.as_ref()) {
                Ok(()) => Outcome::Recorded,
                Err(error) if error.kind() == ErrorKind::AlreadyExists => Outcome::AlreadyThere,
                Err(error) => {
                    error!(?folder, %error, "a token could not be recorded, so its player is turned away");
                    _ = created.is_ok().then(|| fs::remove_file(file));
                    Outcome::Failed
                }
            };
            health.note_write(Store::SpentTokens, outcome != Outcome::Failed);
            _ = done.send((client, outcome));
        }
    }
}

pub fn unwritable(folder: &Path, error: &io::Error) -> HostError {
    let mend = "give --spent-tokens a folder that you can write to";
    HostError::in_file("the folder of spent tokens", folder, format!("{error}; {mend}"))
}

fn probe(folder: &Path) -> io::Result<()> {
    tempfile::tempfile_in(folder).and_then(|_| sync(crate::files::folder_of(folder)))
}

/// Windows cannot open a folder as a file, and its file system journals names by itself.
fn sync(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

fn sweep(folder: &Path, now: u64) {
    let expiry = |name: &str| name.strip_suffix(ENDING)?.split_once('-')?.0.parse::<u64>().ok();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry
            .file_name()
            .to_str()
            .and_then(expiry)
            .is_some_and(|expiry| expiry < now.saturating_sub(KEPT_PAST_EXPIRY))
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_only_tokens_that_expired_long_ago() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["1000-ab.token", "9000-ab.token", "20000-ab.token", "1000-notes.txt"];
        names.iter().for_each(|name| fs::write(folder.path().join(name), "").unwrap());
        sweep(folder.path(), 10_000);
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [false, true, true, true]);
    }
}
