//! Telling Agones's sidecar that the server is ready, alive and done.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use tracing::{info, warn};

use super::metrics::Metrics;
use crate::Failure;

const PORT: &str = "AGONES_SDK_HTTP_PORT";
/// Well within the 5 s that Agones allows by default.
const BETWEEN_REPORTS: Duration = Duration::from_secs(1);

/// Dropping it reports the shutdown.
pub struct Sidecar(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl Sidecar {
    /// It does nothing unless Agones has set its variable. It reports only while ticks go on, so a server that hangs
    /// is replaced.
    pub fn find(metrics: Arc<Metrics>) -> Result<Self, Failure> {
        let Some(port) = std::env::var(PORT).ok().filter(|port| !port.is_empty()) else {
            return Ok(Self(None));
        };
        let port: u16 =
            port.parse().map_err(|_| Failure::Usage(format!("{PORT} is {port:?}, which is no port")))?;
        let (stop, stopped) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let (mut is_ready, mut was_heard, mut wait) = (false, true, BETWEEN_REPORTS / 10);
            while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                if metrics.is_healthy() {
                    // The sidecar may start after the server does.
                    let outcome = if is_ready {
                        Ok(())
                    } else {
                        post(port, "ready").inspect(|()| info!("Agones knows that the server is ready"))
                    };
                    is_ready = outcome.is_ok();
                    let outcome = outcome.and_then(|()| post(port, "health"));
                    if let (true, Err(error)) = (std::mem::replace(&mut was_heard, outcome.is_ok()), outcome)
                    {
                        warn!(error, "Agones's sidecar does not answer, and will be tried again");
                    }
                    wait = BETWEEN_REPORTS;
                }
            }
            post(port, "shutdown")
                .unwrap_or_else(|error| warn!(error, "Agones was not told of the shutdown"));
        });
        Ok(Self(Some((stop, thread))))
    }
}

impl Drop for Sidecar {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

fn post(port: u16, path: &str) -> Result<(), String> {
    let request = minreq::post(format!("http://localhost:{port}/{path}"))
        .with_header("Content-Type", "application/json");
    match request.with_body("{}").with_follow_redirects(false).with_timeout(2).send() {
        Ok(response) if (200..300).contains(&response.status_code) => Ok(()),
        Ok(response) => Err(format!("it answered /{path} with status {}", response.status_code)),
        Err(error) => Err(error.to_string()),
    }
}
