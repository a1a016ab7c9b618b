//! Whether the server ticks, and whether it can keep what it must.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// With no tick for this long, it has stalled.
const LONGEST_SILENCE: Duration = Duration::from_secs(5);

/// Something that is written to disk.
#[derive(Clone, Copy)]
pub enum Store {
    Saves,
    SpentTokens,
}

const FAILURES: [&str; 2] = ["saves are failing", "spent tokens cannot be recorded"];

#[derive(Default)]
pub struct Health {
    last_tick: Mutex<Option<Instant>>,
    /// For each store, whether its last write failed.
    is_failing: [AtomicBool; 2],
}

impl Health {
    pub fn note_tick(&self) {
        *self.last_tick.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    pub fn note_write(&self, store: Store, has_worked: bool) {
        self.is_failing[store as usize].store(!has_worked, Ordering::Relaxed);
    }

    pub fn is_ticking(&self) -> bool {
        let last_tick = *self.last_tick.lock().unwrap_or_else(PoisonError::into_inner);
        last_tick.is_some_and(|then| then.elapsed() < LONGEST_SILENCE)
    }

    pub fn stall(&self) -> Option<&'static str> {
        (!self.is_ticking()).then_some("not ticking")
    }

    pub fn troubles(&self) -> Vec<&'static str> {
        let failing = FAILURES.into_iter().zip(&self.is_failing).filter(|(_, is)| is.load(Ordering::Relaxed));
        self.stall().into_iter().chain(failing.map(|(words, _)| words)).collect()
    }
}
