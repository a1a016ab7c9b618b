//! A server's recording, on its way to files of bounded size.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use fullcircle::Server;
use tracing::{info, warn};

use crate::{HostError, files};

const BETWEEN_KEYFRAMES: Duration = Duration::from_secs(5);
const USUAL_LIMIT_MB: u32 = 1024;
/// A file is ended at this share of the limit, so that deleting one loses only a part of the past.
const PARTS: u64 = 8;

/// A match's recording, written as its blocks come, so that a crash loses a second or two at most. The default
/// records nothing.
#[derive(Default)]
pub struct Recording(Option<Output>);

struct Output {
    path: PathBuf,
    file: File,
    written: u64,
    /// What the file began with: the level.
    opening: u64,
    /// Packing a large level would hold up the tick. Meanwhile the server keeps what follows.
    packing: Option<JoinHandle<Vec<u8>>>,
    /// Unless one file takes all.
    archive: Option<Archive>,
}

/// Finished files that may be deleted, the oldest first, with their sizes.
struct Archive {
    limit: u64,
    files: VecDeque<(PathBuf, u64)>,
}

impl Recording {
    /// Records one match in one file, in the place of what that holds.
    pub fn start(path: Option<&Path>, server: &mut Server) -> Result<Self, HostError> {
        path.map_or(Ok(Self(None)), |path| Self::begin(path, None, server))
    }

    /// Files of earlier runs are deleted only under a limit that the operator has given.
    pub(crate) fn start_bounded(
        path: &Path,
        limit_mb: Option<u32>,
        server: &mut Server,
    ) -> Result<Self, HostError> {
        // A restart must not write over the recording of the match that crashed.
        set_aside(path).map_err(|error| unwritable(path, &error))?;
        let earlier = files::numbered(path).into_iter().filter(|_| limit_mb.is_some());
        let files =
            earlier.filter_map(|(_, file)| Some((file.clone(), file.metadata().ok()?.len()))).collect();
        let archive = Archive { limit: u64::from(limit_mb.unwrap_or(USUAL_LIMIT_MB)) * 1_000_000, files };
        // A pipe or a device cannot be renamed, and does not fill.
        let is_a_file = path.metadata().map_or(true, |file| file.is_file());
        Self::begin(path, is_a_file.then_some(archive), server)
    }

    /// It waits for the first bytes, so that a file that cannot be written shows at once.
    fn begin(path: &Path, archive: Option<Archive>, server: &mut Server) -> Result<Self, HostError> {
        let mut output = Output::start(path, archive, server)?;
        output.write(&[]).inspect_err(|_| drop(server.stop_recording()))?;
        Ok(Self(Some(output)))
    }

    /// Call after each tick. After an error the recording is over, and what was written before it still plays.
    pub fn keep_up(&mut self, server: &mut Server) -> Result<(), HostError> {
        let Some(output) = self.0.as_mut().filter(|output| output.is_ready()) else { return Ok(()) };
        match output.write(&server.take_recording()) {
            Ok(()) if output.is_full() => self.end_file(server).and_then(|()| self.begin_file(server)),
            Ok(()) => Ok(()),
            Err(error) => {
                (self.0, _) = (None, server.stop_recording());
                Err(error)
            }
        }
    }

    /// Writes the last of it.
    pub fn end_file(&mut self, server: &mut Server) -> Result<(), HostError> {
        let written = self.0.as_mut().map_or(Ok(()), |output| output.write(&server.stop_recording()));
        written.inspect_err(|_| self.0 = None)
    }

    /// After [`end_file`](Self::end_file), carries on in a new one.
    pub(crate) fn begin_file(&mut self, server: &mut Server) -> Result<(), HostError> {
        let Some(Output { path, file, written, mut archive, .. }) = self.0.take() else { return Ok(()) };
        drop(file);
        if archive.is_none() {
            // To open a pipe again would wait for a new reader.
            warn!(?path, "the recording is not to a file, so it ends with its first match");
            return Ok(());
        }
        let finished = set_aside(&path).map_err(|error| unwritable(&path, &error))?;
        archive
            .iter_mut()
            .for_each(|archive| archive.files.extend(finished.clone().map(|file| (file, written))));
        self.0 = Some(Output::start(&path, archive, server)?);
        Ok(())
    }
}

impl Output {
    fn start(path: &Path, archive: Option<Archive>, server: &mut Server) -> Result<Self, HostError> {
        let file = File::create(path).map_err(|error| unwritable(path, &error))?;
        let opening = server.start_recording_unpacked(BETWEEN_KEYFRAMES);
        let thread =
            std::thread::Builder::new().name("fullcircle-record".into()).spawn(|| opening.into_bytes());
        let thread = thread.inspect_err(|_| drop(server.stop_recording()));
        let packing = Some(thread.map_err(|error| HostError::Failed(error.to_string()))?);
        Ok(Self { path: path.into(), file, written: 0, opening: 0, packing, archive })
    }

    /// A level that is larger than a part must not start a new file in every tick.
    fn is_full(&self) -> bool {
        self.archive
            .as_ref()
            .is_some_and(|archive| self.written >= (archive.limit / PARTS).max(2 * self.opening))
    }

    fn is_ready(&self) -> bool {
        self.packing.as_ref().is_none_or(JoinHandle::is_finished)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), HostError> {
        if let Some(packing) = self.packing.take() {
            let opening =
                packing.join().map_err(|_| HostError::Failed("the recording could not begin".into()))?;
            self.opening = opening.len() as u64;
            self.write(&opening)?;
        }
        self.written += bytes.len() as u64;
        if let Some(archive) = self.archive.as_mut().filter(|_| !bytes.is_empty()) {
            archive.make_room(self.written);
        }
        self.file.write_all(bytes).map_err(|error| {
            HostError::Failed(format!("the recording in {} ends here: {error}", self.path.display()))
        })
    }
}

impl Archive {
    fn make_room(&mut self, needed: u64) {
        let mut total = needed + self.files.iter().map(|file| file.1).sum::<u64>();
        while let Some((oldest, size)) = self.files.pop_front_if(|_| total > self.limit) {
            total -= size;
            if fs::remove_file(&oldest).is_ok() {
                info!(?oldest, "the oldest recording was deleted, to keep within the limit");
            }
        }
    }
}

/// Returns its new name, if there was anything in it.
fn set_aside(path: &Path) -> io::Result<Option<PathBuf>> {
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(None);
    }
    let earlier = files::next_numbered(path);
    fs::rename(path, &earlier)?;
    info!(?earlier, "the file that was in the recording's place has been renamed");
    Ok(Some(earlier))
}

fn unwritable(path: &Path, error: &io::Error) -> HostError {
    HostError::in_file("--record", path, format!("{error}; give a file that you can write"))
}

#[cfg(test)]
mod tests {
    use fullcircle::ServerConfig;
    use fullcircle::recording::Replay;
    use fullcircle::sim::car::CarControls;
    use fullcircle::sim::level::{LevelDef, Surface};
    use fullcircle::sim::{Body, DVec3, KindId, Quat, Setting, SettingDef, World, def};

    use super::*;

    #[test]
    fn the_files_keep_within_the_limit_and_each_plays_by_itself() {
        let level = def!(LevelDef { name: "sky".into(), surfaces: vec![Surface::asphalt()] });
        let setting = Setting::new(SettingDef::new(level, fullcircle_assets::presets()[..1].into())).unwrap();
        let mut server = Server::new(World::new(setting), ServerConfig::default(), Duration::ZERO).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("match");
        fs::write(&path, "an earlier run's").unwrap();
        let mut recording = Recording::start_bounded(&path, None, &mut server).unwrap();
        let limit = 80_000;
        recording.0.as_mut().unwrap().archive.as_mut().unwrap().limit = limit;

        let size = || {
            folder.path().read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>()
        };
        let mut cars = VecDeque::new();
        for tick in 0..6000_u32 {
            let place = DVec3::new(f64::from(tick % 50) * 10.0, f64::from(tick).sqrt(), 0.0);
            cars.push_back(
                server.spawn(KindId(0), Body::at(place, Quat::from_rotation_y(tick as f32))).unwrap(),
            );
            server
                .drive(cars[0], CarControls { steer: (tick as f32).sin(), ..Default::default() }.into())
                .unwrap();
            _ = (cars.len() > 2).then(|| server.remove(cars.pop_front().unwrap()));
            server.tick(server.next_tick_at());
            while !recording.0.as_ref().unwrap().is_ready() {
                std::thread::yield_now();
            }
            recording.keep_up(&mut server).unwrap();
            assert!(tick % 20 > 0 || size() <= limit + 100, "{} at {tick}", size());
        }
        recording.end_file(&mut server).unwrap();

        let kept = files::numbered(&path);
        assert!(kept[0].0 == 1 && kept[1].0 > 2 && kept.len() > 3, "{kept:?}");
        let mut ended_at = None;
        for file in kept[1..].iter().map(|(_, file)| file).chain([&path]) {
            let mut replay = Replay::open(File::open(file).unwrap(), Default::default()).unwrap();
            assert!(ended_at.is_none_or(|tick| tick == replay.world().tick()));
            while replay.step().unwrap() {}
            assert!(replay.is_complete() && replay.mismatch().is_none());
            ended_at = Some(replay.world().tick());
        }
        assert_eq!(ended_at, Some(6000));
    }
}
