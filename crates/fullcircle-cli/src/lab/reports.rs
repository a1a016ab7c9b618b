//! Where a report is left, and saying so.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use crate::Failure;
use crate::output::{log, print};

/// Where a command leaves its files.
pub struct Folder(Option<PathBuf>);

impl Folder {
    /// One that `--out` names is made at once, so that a long run does not end in an error.
    pub fn new(out: Option<PathBuf>) -> Result<Self, Failure> {
        let folder = Self(out);
        folder.0.iter().try_for_each(std::fs::create_dir_all).map_err(|error| folder.unwritable(error))?;
        Ok(folder)
    }

    /// With no `--out`, each file gets a new folder of its own among the temporary files.
    pub fn write(&self, name: &str, content: &str) -> Result<PathBuf, Failure> {
        let temporary =
            || tempfile::Builder::new().prefix("fullcircle-").tempdir().map(tempfile::TempDir::keep);
        let file =
            self.0.clone().map_or_else(temporary, Ok).map_err(|error| self.unwritable(error))?.join(name);
        std::fs::write(&file, content).map_err(|error| self.unwritable(error))?;
        Ok(file)
    }

    fn unwritable(&self, error: io::Error) -> Failure {
        let folder = self.0.clone().unwrap_or_else(std::env::temp_dir);
        Failure::Usage(format!("{}: {error}; give --out a folder that you can write to", folder.display()))
    }
}

/// A line for people. It is logged if standard output is to hold only JSON.
pub fn remark(line: impl Display, is_json: bool) -> Result<(), Failure> {
    if !is_json {
        return print(line);
    }
    log(line);
    Ok(())
}
