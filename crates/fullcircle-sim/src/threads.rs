//! Sharing work between threads.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::DefError;
use crate::check::in_range;

const MOST: usize = 256;

/// The threads that share a world's work. The default is the caller's alone, and needs no pool.
///
/// Clones share one pool. Two are equal if they have as many threads.
#[derive(Clone, Debug, Default)]
pub struct Threads {
    /// All but the caller's, which works too rather than wait to be woken.
    pool: Option<Arc<Pool>>,
}

#[derive(Debug)]
struct Pool {
    threads: ThreadPool,
    /// Dropped after the pool, which tells them to end.
    _handles: JoinHandles,
}

/// They are waited for, so that a host can then unload the code that they run.
#[derive(Debug, Default)]
struct JoinHandles(Vec<JoinHandle<()>>);

impl Drop for JoinHandles {
    fn drop(&mut self) {
        let others = self.0.drain(..).filter(|worker| worker.thread().id() != thread::current().id());
        others.for_each(|worker| _ = worker.join());
    }
}

impl Threads {
    /// From 1 to 256 threads, counting the caller's. A platform without threads refuses more than 1.
    pub fn new(count: usize) -> Result<Self, DefError> {
        in_range("threads", count, 1..=MOST)?;
        if count == 1 {
            return Ok(Self::default());
        }
        let mut workers = JoinHandles::default();
        let pool = ThreadPoolBuilder::new().num_threads(count - 1).spawn_handler(|worker| {
            let named = thread::Builder::new().name(format!("fullcircle-{}", worker.index()));
            named.spawn(|| worker.run()).map(|handle| workers.0.push(handle))
        });
        match pool.build() {
            Ok(threads) => Ok(Self { pool: Some(Arc::new(Pool { threads, _handles: workers })) }),
            Err(error) => Err(DefError::new("threads", format_args!("cannot start {count}: {error}; use 1"))),
        }
    }

    /// One for each core that this process may use.
    pub fn one_per_core() -> Result<Self, DefError> {
        Self::new(thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST)))
    }

    /// How many there are, counting the caller's.
    pub fn count(&self) -> usize {
        1 + self.pool.as_ref().map_or(0, |pool| pool.threads.current_num_threads())
    }

    /// Does `work` on each item, in no fixed order, and returns when all are done.
    pub fn for_each<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        let workers = &mut vec![(); self.worth(items.len(), 1)];
        self.share(workers, items, |_, _| false, |(), share| share.iter_mut().for_each(&work));
    }

    /// How many to use, if waking one for fewer than `least` items would cost more than it saves.
    pub(crate) fn worth(&self, items: usize, least: usize) -> usize {
        (items / least).clamp(1, self.count())
    }

    /// Gives each of the workers a thread, and runs of items until there are none left. No run ends between
    /// items that belong `together`.
    pub(crate) fn share<W: Send, T: Send>(
        &self,
        workers: &mut [W],
        items: &mut [T],
        together: impl Fn(&T, &T) -> bool + Sync,
        work: impl Fn(&mut W, &mut [T]) + Sync,
    ) {
        let count = workers.len();
        let (own, others) = workers.split_first_mut().expect("there is always the caller's thread");
        let Some(pool) = self.pool.as_ref().filter(|_| count > 1) else { return work(own, items) };
        let rest = Mutex::new(items);
        // Runs shrink as the work runs out, so that the threads finish together.
        let take = || {
            let mut rest = rest.lock().unwrap_or_else(PoisonError::into_inner);
            let least = rest.len().div_ceil(4 * count).max(1);
            let end = (least..rest.len()).find(|&end| !together(&rest[end - 1], &rest[end]));
            let end = end.unwrap_or(rest.len());
            rest.split_off_mut(..end).filter(|run| !run.is_empty())
        };
        let drain = &|worker: &mut W| std::iter::from_fn(take).for_each(|run| work(worker, run));
        pool.threads.in_place_scope(|scope| {
            others.iter_mut().for_each(|worker| scope.spawn(move |_| drain(worker)));
            drain(own);
        });
    }
}

impl PartialEq for Threads {
    fn eq(&self, other: &Self) -> bool {
        self.count() == other.count()
    }
}
