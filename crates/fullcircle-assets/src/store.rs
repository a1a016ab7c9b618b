//! Keeping a client's tiles on disk.

use std::fs;
use std::path::PathBuf;

use fullcircle_sim::level::TileStore;

use crate::reading::text::read_bytes;

const MAX_BYTES: usize = 32 << 20;

/// A folder with one file for each tile, named by its hash. It only grows, and any of it may be deleted at any time.
///
/// A client uses it through `fullcircle::Cache::new(FolderStore::new("tiles")?)`.
#[derive(Clone, Debug)]
pub struct FolderStore(PathBuf);

impl FolderStore {
    /// Makes the folder if it is not there.
    pub fn new(folder: impl Into<PathBuf>) -> std::io::Result<Self> {
        let folder = folder.into();
        fs::create_dir_all(&folder).map(|()| Self(folder))
    }
}

impl TileStore for FolderStore {
    fn get(&self, hash: &[u8; 32]) -> Option<Vec<u8>> {
        read_bytes(&self.0.join(hex::encode(hash)), MAX_BYTES).ok()
    }

    /// A file that is cut short fails its hash when it is read, and is then fetched and written again.
    fn put(&self, hash: &[u8; 32], bytes: &[u8]) {
        _ = fs::write(self.0.join(hex::encode(hash)), bytes);
    }
}
