//! The `--poses` file: where each vehicle was in each tick, and when that tick was stepped.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use fullcircle::sim::{DVec3, Entity};

use crate::Failure;

/// Writes nothing if no file was asked for.
#[derive(Default)]
pub struct Poses(Option<(PathBuf, BufWriter<File>)>);

impl Poses {
    pub fn create(path: Option<&Path>) -> Result<Self, Failure> {
        let open = |path: &Path| match File::create(path) {
            Ok(file) => Ok((path.to_owned(), BufWriter::new(file))),
            Err(error) => Err(Failure::Usage(format!(
                "--poses {}: {error}; give a file in a folder that you can write to",
                path.display()
            ))),
        };
        let mut poses = Self(path.map(open).transpose()?);
        poses.with_file(|file| writeln!(file, "tick,entity,x,y,z,unix_us"))?;
        Ok(poses)
    }

    /// Rust prints the fewest digits that read back as the same number.
    pub fn write(&mut self, tick: u64, entity: &Entity) -> Result<(), Failure> {
        self.with_file(|file| {
            let DVec3 { x, y, z } = entity.state.position();
            let unix_us = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
            writeln!(file, "{tick},{},{x},{y},{z},{unix_us}", entity.id)
        })
    }

    /// Call after each batch of rows, so that a process that is killed leaves only whole lines.
    pub fn flush(&mut self) -> Result<(), Failure> {
        self.with_file(BufWriter::flush)
    }

    fn with_file(
        &mut self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let Some((path, file)) = &mut self.0 else { return Ok(()) };
        write(file).map_err(|error| Failure::Other(format!("cannot write {}: {error}", path.display())))
    }
}
