//! Closing sockets so that their peers hear of it, even if the process ends next.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use quinn::Endpoint;
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;

/// The longest that a farewell is given to leave.
const LONGEST: Duration = Duration::from_millis(300);

/// Closes an endpoint's connections now. The future ends once their peers have had a moment to hear of it.
pub(crate) fn bid(endpoint: &Endpoint, reason: &str) -> impl Future<Output = ()> + use<> {
    endpoint.close(0_u32.into(), reason.as_bytes());
    let endpoint = endpoint.clone();
    async move { _ = tokio::time::timeout(LONGEST, endpoint.wait_idle()).await }
}

/// A network's client sockets. While one is open the process is not done, so only the last to leave waits, for all.
#[derive(Default)]
pub(crate) struct Clients(Mutex<Roll>);

#[derive(Default)]
struct Roll {
    open: usize,
    farewells: Vec<JoinHandle<()>>,
}

impl Clients {
    pub fn enter(&self) {
        self.roll().open += 1;
    }

    pub fn leave(&self, runtime: &Runtime, farewell: impl Future<Output = ()> + Send + 'static) {
        let mut roll = self.roll();
        roll.open -= 1;
        roll.farewells.retain(|farewell| !farewell.is_finished());
        roll.farewells.push(runtime.spawn(farewell));
        let awaited = if roll.open == 0 { std::mem::take(&mut roll.farewells) } else { Vec::new() };
        drop(roll);
        for farewell in awaited {
            _ = runtime.block_on(farewell);
        }
    }

    fn roll(&self) -> MutexGuard<'_, Roll> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
