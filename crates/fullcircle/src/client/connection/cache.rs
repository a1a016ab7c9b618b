//! Where a client keeps the levels that it has had, or has installed.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use fullcircle_sim::DefError;
use fullcircle_sim::level::{LevelDef, TileStore};

use crate::wire::blob::Blob;

/// Tiles by their hashes. A client downloads only what its cache lacks. Clones share one store.
///
/// ```
/// use fullcircle::{Cache, ClientConfig};
/// # use fullcircle_assets::builtin_level;
///
/// let cache = Cache::in_memory();
/// cache.install(&builtin_level())?;
/// let mut config = ClientConfig::default();
/// config.cache = Some(cache);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Cache(pub(crate) Arc<dyn TileStore>);

#[derive(Default)]
struct Memory(Mutex<BTreeMap<[u8; 32], Vec<u8>>>);

impl TileStore for Memory {
    fn get(&self, hash: &[u8; 32]) -> Option<Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(hash).cloned()
    }

    fn put(&self, hash: &[u8; 32], bytes: &[u8]) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(*hash, bytes.to_vec());
    }
}

impl Cache {
    /// One that lasts as long as its clones do.
    pub fn in_memory() -> Self {
        Self::new(Memory::default())
    }

    /// One in a store of your own, or in the `FolderStore` of `fullcircle-assets`.
    pub fn new(store: impl TileStore + 'static) -> Self {
        Self(Arc::new(store))
    }

    /// Adds a level that the game ships with. A server with the same level then sends none of it, and
    /// one with an edited copy sends only the tiles that differ.
    pub fn install(&self, level: &LevelDef) -> Result<(), DefError> {
        Blob::of_level(level)?.iter().for_each(|blob| self.0.put(&blob.hash, &blob.packed));
        Ok(())
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Cache")
    }
}

impl PartialEq for Cache {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
