//! What the process does on a signal.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag::register;

use crate::HostError;

/// Takes over Ctrl-C and SIGTERM, so that a program can close its files whole. The default hears nothing.
#[derive(Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Closing its terminal counts too. A program that has none, as under nohup, carries on.
    pub fn listen() -> Result<Self, HostError> {
        let heard = Arc::<AtomicBool>::default();
        let watch =
            |signal, flag| register(signal, flag).map_err(|error| HostError::Failed(error.to_string()));
        watch(SIGINT, heard.clone())?;
        watch(SIGTERM, heard.clone())?;
        #[cfg(unix)]
        watch(
            signal_hook::consts::SIGHUP,
            if std::io::IsTerminal::is_terminal(&std::io::stderr()) { heard.clone() } else { Arc::default() },
        )?;
        Ok(Self(heard))
    }

    /// Whether one has come.
    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Makes a write past the process's limit on file size fail, where it would otherwise kill the process.
/// [`Host::open`](crate::Host::open) calls it.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    {
        static ONCE: std::sync::Once = std::sync::Once::new();
        // It fails only for a signal that cannot be caught.
        ONCE.call_once(|| _ = register(signal_hook::consts::SIGXFSZ, Arc::default()));
    }
}
