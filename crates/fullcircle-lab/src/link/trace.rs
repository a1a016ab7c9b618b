//! Recorded links, from files.

use std::path::{Path, PathBuf};

use fullcircle::transport;
use fullcircle_assets::{FileError, load_link_trace};

/// One direction of a recorded link.
#[derive(Clone, Debug)]
pub struct Trace(transport::Trace);

impl AsRef<transport::Trace> for Trace {
    fn as_ref(&self) -> &transport::Trace {
        &self.0
    }
}

impl From<transport::Trace> for Trace {
    fn from(trace: transport::Trace) -> Self {
        Self(trace)
    }
}

impl Trace {
    /// Reads a file with one millisecond on each line, at which 1,500 bytes can pass.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let times = load_link_trace(path)?;
        Ok(Self(transport::Trace::new(times).expect("loading checks the order and the length")))
    }

    /// Reads the one that goes up, and the one that comes down.
    pub fn load_pair([up, down]: &[PathBuf; 2]) -> Result<[Self; 2], FileError> {
        Ok([Self::load(up)?, Self::load(down)?])
    }
}
