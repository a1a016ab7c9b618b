//! Where a client keeps the levels that it has had, or has installed.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fullcircle_sim::DefError;
use fullcircle_sim::level::{LevelDef, TileStore};

use crate::wire::blob::{Blob, Hash};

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

/// What a tile costs in memory besides its bytes.
const OVERHEAD: usize = 200;

struct Memory(Mutex<Lru>);

#[derive(Default)]
struct Lru {
    limit: usize,
    size: usize,
    installed: BTreeMap<Hash, Vec<u8>>,
    /// Each with the number of its last use.
    tiles: BTreeMap<Hash, (u64, Vec<u8>)>,
    by_use: BTreeMap<u64, Hash>,
}

impl Lru {
    fn remove(&mut self, hash: &Hash) -> Option<Vec<u8>> {
        let (used, bytes) = self.tiles.remove(hash)?;
        self.by_use.remove(&used);
        self.size -= bytes.len() + OVERHEAD;
        Some(bytes)
    }

    fn insert(&mut self, hash: &Hash, bytes: Vec<u8>) {
        self.remove(hash);
        let Some(room) = self.limit.checked_sub(bytes.len() + OVERHEAD) else { return };
        while let Some(&oldest) = self.by_use.values().next().filter(|_| self.size > room) {
            self.remove(&oldest);
        }
        let used = self.by_use.keys().next_back().map_or(0, |last| last + 1);
        self.size += bytes.len() + OVERHEAD;
        self.by_use.insert(used, *hash);
        self.tiles.insert(*hash, (used, bytes));
    }
}

impl Memory {
    fn lock(&self) -> MutexGuard<'_, Lru> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl TileStore for Memory {
    fn get(&self, hash: &Hash) -> Option<Vec<u8>> {
        let mut lru = self.lock();
        let cached = lru.remove(hash).inspect(|bytes| lru.insert(hash, bytes.clone()));
        cached.or_else(|| lru.installed.get(hash).cloned())
    }

    fn put(&self, hash: &Hash, bytes: &[u8]) {
        self.lock().insert(hash, bytes.to_vec());
    }

    fn pin(&self, hash: &Hash, bytes: &[u8]) {
        let mut lru = self.lock();
        lru.remove(hash);
        lru.installed.insert(*hash, bytes.to_vec());
    }
}

impl Cache {
    /// One that lasts as long as its clones do, and holds up to 128 MiB besides the levels that are installed.
    pub fn in_memory() -> Self {
        Self::in_memory_up_to(128 << 20)
    }

    /// As [`in_memory`](Self::in_memory), with another limit. Past it, the tiles that were used longest ago are dropped.
    pub fn in_memory_up_to(bytes: usize) -> Self {
        Self::new(Memory(Mutex::new(Lru { limit: bytes, ..Lru::default() })))
    }

    /// One in a store of your own, or in the `FolderStore` of `fullcircle-assets`.
    pub fn new(store: impl TileStore + 'static) -> Self {
        Self(Arc::new(store))
    }

    /// Adds a level that the game ships with. A server with the same level then sends none of it, and
    /// one with an edited copy sends only the tiles that differ. It is never evicted.
    pub fn install(&self, level: &LevelDef) -> Result<(), DefError> {
        Blob::of_level(level)?.iter().for_each(|blob| self.0.pin(&blob.hash, &blob.packed));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_tiles_go_and_installed_ones_stay() {
        let (limit, tile) = (20 * (1000 + OVERHEAD), [1; 1000]);
        let store = Cache::in_memory_up_to(limit).0;
        store.pin(&[200; 32], &tile);
        let held = allocation_counter::measure(|| {
            for number in 0..100 {
                store.put(&[number; 32], &tile);
                store.get(&[0; 32]);
            }
            store.put(&[201; 32], &[0; 30_000]);
        });
        assert!((20_000..=limit as i64).contains(&held.bytes_current), "{held:?}");
        let kept = (0..=201).filter(|&number| store.get(&[number; 32]).is_some());
        assert!(kept.eq([0].into_iter().chain(81..100).chain([200])));
    }
}
