//! Closing sockets so that their peers hear of it, even if the process ends next.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use quinn::Endpoint;
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;

/// The longest that a close is given to leave.
const LONGEST: Duration = Duration::from_millis(300);

/// Closes an endpoint's connections now. The future ends once their peers have had a moment to hear of it.
pub(crate) fn start(endpoint: &Endpoint, reason: &str) -> impl Future<Output = ()> + use<> {
    endpoint.close(0_u32.into(), reason.as_bytes());
    let endpoint = endpoint.clone();
    async move { _ = tokio::time::timeout(LONGEST, endpoint.wait_idle()).await }
}

/// A network's client sockets. While one is open the process is not done, so only the last to leave waits, for all.
#[derive(Default)]
pub(crate) struct Clients(Mutex<Sockets>);

#[derive(Default)]
struct Sockets {
    open: usize,
    closing: Vec<JoinHandle<()>>,
}

impl Clients {
    pub fn enter(&self) {
        self.sockets().open += 1;
    }

    pub fn leave(&self, runtime: &Runtime, close: Option<impl Future<Output = ()> + Send + 'static>) {
        let mut sockets = self.sockets();
        sockets.open -= 1;
        sockets.closing.retain(|close| !close.is_finished());
        sockets.closing.extend(close.map(|close| runtime.spawn(close)));
        let awaited = if sockets.open == 0 { std::mem::take(&mut sockets.closing) } else { Vec::new() };
        drop(sockets);
        for close in awaited {
            _ = runtime.block_on(close);
        }
    }

    fn sockets(&self) -> MutexGuard<'_, Sockets> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
