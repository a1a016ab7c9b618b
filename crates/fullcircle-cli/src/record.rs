//! `--record`: a server's recording, on its way to a file.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use fullcircle::Server;

use crate::Failure;

const BETWEEN_KEYFRAMES: Duration = Duration::from_secs(5);

/// It does nothing if there is no file. Blocks are written as they come, so a crash loses a second or two at most.
pub struct Recording(Option<(PathBuf, File)>);

impl Recording {
    pub fn start(path: Option<&Path>, server: &mut Server) -> Result<Self, Failure> {
        let Some(path) = path else { return Ok(Self(None)) };
        let file = File::create(path).map_err(|error| {
            Failure::Usage(format!("--record {}: {error}; give a file that you can write", path.display()))
        })?;
        server.start_recording(BETWEEN_KEYFRAMES);
        let mut recording = Self(Some((path.into(), file)));
        recording.keep_up(server).map(|()| recording)
    }

    /// After an error the recording is over, and what was written before it still plays.
    pub fn keep_up(&mut self, server: &mut Server) -> Result<(), Failure> {
        self.write(&server.take_recording()).inspect_err(|_| drop(server.stop_recording()))
    }

    pub fn stop(mut self, server: &mut Server) -> Result<(), Failure> {
        self.write(&server.stop_recording())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        let Some((path, file)) = &mut self.0 else { return Ok(()) };
        file.write_all(bytes).map_err(|error: io::Error| {
            Failure::Other(format!("the recording in {} ends here: {error}", path.display()))
        })
    }
}
