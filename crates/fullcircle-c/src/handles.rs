//! The objects that C knows by number.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock, TryLockError};

use crate::error::{Failure, FcResult, Outcome};

/// One count for every sort, so that a handle of another sort finds nothing.
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

pub struct Registry<T> {
    sort: &'static str,
    entries: RwLock<BTreeMap<u64, Arc<T>>>,
}

impl<T> Registry<T> {
    pub const fn new(sort: &'static str) -> Self {
        Self { sort, entries: RwLock::new(BTreeMap::new()) }
    }

    pub fn add(&self, entry: T) -> u64 {
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        self.entries.write().unwrap_or_else(PoisonError::into_inner).insert(id, Arc::new(entry));
        id
    }

    pub fn get(&self, id: u64) -> Outcome<Arc<T>> {
        let entry = self.entries.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned();
        entry.ok_or_else(|| self.stale(id))
    }

    pub fn any(&self, is_wanted: impl Fn(&T) -> bool) -> bool {
        self.entries.read().unwrap_or_else(PoisonError::into_inner).values().any(|entry| is_wanted(entry))
    }

    /// A call that is still using the entry keeps it alive until it returns.
    pub fn remove(&self, id: u64) -> Outcome {
        let entry = self.entries.write().unwrap_or_else(PoisonError::into_inner).remove(&id);
        entry.map(drop).ok_or_else(|| self.stale(id))
    }

    fn busy(&self) -> Failure {
        Failure::new(FcResult::FcErrorBusy, format_args!("another call is using this {}", self.sort))
    }

    fn stale(&self, id: u64) -> Failure {
        let message = format_args!("handle {id} is no {}, or has been destroyed", self.sort);
        Failure::new(FcResult::FcErrorHandle, message)
    }
}

impl<T> Registry<Mutex<T>> {
    /// It never waits, since a model's callback that waited for its own server would wait for ever.
    pub fn with<R>(&self, id: u64, act: impl FnOnce(&mut T) -> Outcome<R>) -> Outcome<R> {
        let (entry, sort) = (self.get(id)?, self.sort);
        let mut locked = entry.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => self.busy(),
            TryLockError::Poisoned(_) => {
                Failure::new(FcResult::FcErrorPanic, format_args!("a bug has spoilt this {sort}; destroy it"))
            }
        })?;
        act(&mut locked)
    }

    /// Removes an entry that no call is using. It gives `None` for one that a panic has spoilt.
    pub fn take(&self, id: u64) -> Outcome<Option<T>> {
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        match Arc::try_unwrap(entries.remove(&id).ok_or_else(|| self.stale(id))?) {
            Ok(entry) => {
                drop(entries);
                Ok(entry.into_inner().ok())
            }
            Err(shared) => {
                entries.insert(id, shared);
                Err(self.busy())
            }
        }
    }
}
