//! Telling Agones's sidecar that the server is ready, alive and done, and learning that it has been allocated.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use serde_json::Value;
use tracing::{info, warn};

use crate::HostError;
use crate::monitoring::Health;

const PORT: &str = "AGONES_SDK_HTTP_PORT";
/// Well within the 5 s that Agones allows by default.
const BETWEEN_REPORTS: Duration = Duration::from_secs(1);
/// To say "ready" in one of these states would hand a server that is taken to another match.
const PAST_READY: [&str; 5] = ["RequestReady", "Ready", "Reserved", "Allocated", "Shutdown"];

/// Dropping it reports the shutdown.
#[derive(Default)]
pub struct Agones {
    thread: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
    is_allocated: Arc<AtomicBool>,
}

impl Agones {
    /// It does nothing unless Agones has set its variable. It reports only while ticks go on, so a server that hangs
    /// is replaced.
    pub fn find(health: Arc<Health>) -> Result<Self, HostError> {
        let Some(port) = std::env::var(PORT).ok().filter(|port| !port.is_empty()) else {
            return Ok(Self::default());
        };
        let port =
            port.parse().map_err(|_| HostError::Invalid(format!("{PORT} is {port:?}, which is no port")))?;
        let (is_allocated, (stop, stopped)) = (Arc::<AtomicBool>::default(), mpsc::channel());
        let mut sidecar = Sidecar { port, is_ready: false, is_allocated: is_allocated.clone() };
        let thread = std::thread::spawn(move || {
            let (mut was_heard, mut wait) = (true, BETWEEN_REPORTS / 10);
            while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                if health.is_ticking() {
                    let outcome = sidecar.report();
                    // The sidecar may start after the server does.
                    if let (true, Err(error)) = (std::mem::replace(&mut was_heard, outcome.is_ok()), outcome)
                    {
                        warn!(error, "Agones's sidecar does not answer, and will be tried again");
                    }
                    wait = BETWEEN_REPORTS;
                }
            }
            sidecar
                .post("shutdown")
                .unwrap_or_else(|error| warn!(error, "Agones was not told of the shutdown"));
        });
        Ok(Self { thread: Some((stop, thread)), is_allocated })
    }

    pub fn is_allocated(&self) -> bool {
        self.is_allocated.load(Ordering::Relaxed)
    }
}

impl Drop for Agones {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

struct Sidecar {
    port: u16,
    is_ready: bool,
    is_allocated: Arc<AtomicBool>,
}

impl Sidecar {
    fn report(&mut self) -> Result<(), String> {
        let followed = self.follow_state();
        if self.is_ready { self.post("health").and(followed) } else { followed }
    }

    /// The state is read first, since a "ready" whose answer was lost may still have been taken.
    fn follow_state(&mut self) -> Result<(), String> {
        if self.is_allocated.load(Ordering::Relaxed) {
            return Ok(());
        }
        let answer = self.send(minreq::get(self.url("gameserver")))?;
        let described: Value = serde_json::from_slice(answer.as_bytes()).unwrap_or_default();
        let state = described["status"]["state"].as_str().unwrap_or_default();
        if state == "Allocated" {
            info!("Agones has allocated the server");
            self.is_allocated.store(true, Ordering::Relaxed);
        }
        if !self.is_ready && !PAST_READY.contains(&state) {
            self.post("ready")?;
            info!("Agones knows that the server is ready");
        }
        self.is_ready = true;
        Ok(())
    }

    fn url(&self, path: &str) -> String {
        format!("http://localhost:{}/{path}", self.port)
    }

    fn post(&self, path: &str) -> Result<(), String> {
        self.send(
            minreq::post(self.url(path)).with_header("Content-Type", "application/json").with_body("{}"),
        )
        .map(drop)
    }

    fn send(&self, request: minreq::Request) -> Result<minreq::Response, String> {
        match request.with_follow_redirects(false).with_timeout(2).send() {
            Ok(answer) if (200..300).contains(&answer.status_code) => Ok(answer),
            Ok(answer) => Err(format!("it answered {} with status {}", answer.url, answer.status_code)),
            Err(error) => Err(error.to_string()),
        }
    }
}
