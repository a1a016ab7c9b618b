//! Sharing work between threads.

use std::sync::{Arc, Mutex, PoisonError};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::DefError;
use crate::check::in_range;

/// The threads that share a world's work. The default is the caller's alone, and needs no pool.
///
/// Clones share one pool. Two are equal if they have as many threads.
#[derive(Clone, Debug, Default)]
pub struct Threads {
    /// All but the caller's, which works too rather than wait to be woken.
    pool: Option<Arc<ThreadPool>>,
}

impl Threads {
    /// From 1 to 256 threads, counting the caller's. A platform without threads refuses more than 1.
    pub fn new(count: usize) -> Result<Self, DefError> {
        in_range("threads", count, 1..=256)?;
        if count == 1 {
            return Ok(Self::default());
        }
        let pool = ThreadPoolBuilder::new().num_threads(count - 1).thread_name(|n| format!("fullcircle-{n}"));
        match pool.build() {
            Ok(pool) => Ok(Self { pool: Some(Arc::new(pool)) }),
            Err(error) => Err(DefError::new("threads", format_args!("cannot start {count}: {error}; use 1"))),
        }
    }

    /// How many there are, counting the caller's.
    pub fn count(&self) -> usize {
        1 + self.pool.as_ref().map_or(0, |pool| pool.current_num_threads())
    }

    /// Does `work` on each item, in no fixed order, and returns when all are done.
    pub fn for_each<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        let (count, total) = (self.count(), items.len());
        let Some(pool) = self.pool.as_ref().filter(|_| total > 1) else {
            return items.iter_mut().for_each(work);
        };
        let rest = Mutex::new(items);
        // Shares shrink as the work runs out, so that the threads finish together.
        let take = || {
            let mut rest = rest.lock().unwrap_or_else(PoisonError::into_inner);
            let share = rest.len().div_ceil(4 * count).max(1);
            rest.split_off_mut(..share)
        };
        let drain = || std::iter::from_fn(take).flatten().for_each(&work);
        pool.in_place_scope(|scope| {
            (1..count.min(total)).for_each(|_| scope.spawn(|_| drain()));
            drain();
        });
    }
}

impl PartialEq for Threads {
    fn eq(&self, other: &Self) -> bool {
        self.count() == other.count()
    }
}
