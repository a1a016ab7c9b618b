//! When a command that runs in real time should end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::Failure;

pub struct Stop {
    deadline: Option<Duration>,
    interrupted: Arc<AtomicBool>,
}

impl Stop {
    /// Ends at `seconds` on the caller's clock, or on Ctrl-C or SIGTERM, so that files are closed whole.
    pub fn new(seconds: Option<f64>) -> Result<Self, Failure> {
        let interrupted = Arc::<AtomicBool>::default();
        let watch = |signal, flag| {
            signal_hook::flag::register(signal, flag).map_err(|error| Failure::Other(error.to_string()))
        };
        watch(SIGINT, interrupted.clone())?;
        watch(SIGTERM, interrupted.clone())?;
        // Closing its terminal ends it. One that has none, as under nohup, carries on.
        #[cfg(unix)]
        watch(
            signal_hook::consts::SIGHUP,
            if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
                interrupted.clone()
            } else {
                Arc::default()
            },
        )?;
        Ok(Self { deadline: seconds.map(Duration::from_secs_f64), interrupted })
    }

    pub fn is_due(&self, now: Duration) -> bool {
        self.interrupted.load(Ordering::Relaxed) || self.deadline.is_some_and(|deadline| now >= deadline)
    }
}
