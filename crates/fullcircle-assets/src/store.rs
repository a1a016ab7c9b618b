//! Keeping a client's tiles on disk.

use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use fullcircle_sim::level::TileStore;

use crate::reading::text::read_bytes;

const MAX_BYTES: usize = 32 << 20;
/// A file is counted in whole blocks, as a disk stores it.
const BLOCK: u64 = 4096;
const CACHED: &str = ".tile";
const INSTALLED: &str = ".installed";

/// A folder with one file for each tile, named by its hash. Any of it may be deleted at any time.
///
/// Past its limit, it deletes the tiles that were used longest ago. Those of an installed level end in `.installed`, and
/// are neither counted nor deleted. Other files in the folder are left alone, and several programs may share it.
///
/// A client uses it through `fullcircle::Cache::new(FolderStore::new("tiles")?)`.
#[derive(Clone, Debug)]
pub struct FolderStore {
    folder: PathBuf,
    limit: u64,
    /// How much may be written before the folder is measured again.
    headroom: Arc<Mutex<u64>>,
}

impl FolderStore {
    /// One with a limit of 1 GiB. Makes the folder if it is not there.
    pub fn new(folder: impl Into<PathBuf>) -> io::Result<Self> {
        Self::with_limit(folder, 1 << 30)
    }

    /// One that keeps up to so many bytes. Each further program that writes to the folder at the same time can take it
    /// over that by a tenth.
    pub fn with_limit(folder: impl Into<PathBuf>, bytes: u64) -> io::Result<Self> {
        let store = Self { folder: folder.into(), limit: bytes, headroom: Arc::default() };
        fs::create_dir_all(&store.folder).map(|()| store)
    }

    fn path(&self, hash: &[u8; 32], ending: &str) -> PathBuf {
        self.folder.join(hex::encode(hash) + ending)
    }

    /// A reader never sees half of a file. One that a crash leaves behind is named as a cached tile, and is evicted as one.
    fn write(&self, hash: &[u8; 32], ending: &str, bytes: &[u8]) -> io::Result<()> {
        let mut file = tempfile::Builder::new()
            .prefix(&(hex::encode(hash) + "."))
            .suffix(CACHED)
            .make_in(&self.folder, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        file.persist(self.path(hash, ending))?.set_modified(SystemTime::now())
    }

    /// Deletes the least recently used tiles until so many bytes are free.
    fn evict(&self, room: u64) -> io::Result<()> {
        let mut tiles: Vec<_> = fs::read_dir(&self.folder)?.filter_map(|it| cached_tile(&it.ok()?)).collect();
        let mut total: u64 = tiles.iter().map(|&(_, size, _)| size).sum();
        tiles.sort_unstable();
        for (_, size, path) in tiles {
            if total <= self.limit - room {
                break;
            }
            // Another program may have got there first.
            _ = fs::remove_file(path);
            total -= size;
        }
        Ok(())
    }
}

/// When it was last used, its size and its path, if the store made it.
fn cached_tile(entry: &DirEntry) -> Option<(SystemTime, u64, PathBuf)> {
    let name = entry.file_name();
    let hash = name.to_str()?.strip_suffix(CACHED)?.split('.').next()?;
    hex::decode_to_slice(hash, &mut [0; 32]).ok()?;
    let file = entry.metadata().ok().filter(fs::Metadata::is_file)?;
    Some((file.modified().ok()?, on_disk(file.len()), entry.path()))
}

fn on_disk(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of(BLOCK)
}

impl TileStore for FolderStore {
    fn get(&self, hash: &[u8; 32]) -> Option<Vec<u8>> {
        let cached = self.path(hash, CACHED);
        // The first release gave its files no ending.
        let paths = [&cached, &self.path(hash, INSTALLED), &self.path(hash, "")];
        let bytes = paths.into_iter().find_map(|path| read_bytes(path, MAX_BYTES).ok())?;
        _ = File::options().write(true).open(&cached).and_then(|file| file.set_modified(SystemTime::now()));
        Some(bytes)
    }

    fn put(&self, hash: &[u8; 32], bytes: &[u8]) {
        let size = on_disk(bytes.len() as u64);
        let mut headroom = self.headroom.lock().unwrap_or_else(PoisonError::into_inner);
        if size > *headroom {
            let room = size.max(self.limit / 10);
            if room > self.limit || self.evict(room).is_err() {
                return;
            }
            *headroom = room;
        }
        *headroom -= size;
        _ = self.write(hash, CACHED, bytes);
    }

    fn pin(&self, hash: &[u8; 32], bytes: &[u8]) {
        // A game installs its levels at every start.
        let is_there = read_bytes(&self.path(hash, INSTALLED), MAX_BYTES).is_ok_and(|found| found == bytes);
        if is_there || self.write(hash, INSTALLED, bytes).is_ok() {
            _ = fs::remove_file(self.path(hash, CACHED));
        }
    }
}
