//! The `--poses` files, which say where things were in each tick.
//!
//! Rust prints the fewest digits that read back as the same number, so the rows are exact.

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
    /// For a run in real time, whose rows come from [`write`](Self::write).
    pub fn create(path: Option<&Path>) -> Result<Self, Failure> {
        Self::with_header(path, "tick,entity,x,y,z,unix_us")
    }

    /// For a run in the lab, whose rows come from [`write_world`](Self::write_world).
    #[cfg(feature = "lab")]
    pub fn create_for_worlds(path: Option<&Path>) -> Result<Self, Failure> {
        Self::with_header(path, "tick,entity,x,y,z,qx,qy,qz,qw")
    }

    fn with_header(path: Option<&Path>, header: &str) -> Result<Self, Failure> {
        let open = |path: &Path| match File::create(path) {
            Ok(file) => Ok((path.to_owned(), BufWriter::new(file))),
            Err(error) => Err(Failure::Usage(format!(
                "--poses {}: {error}; give a file in a folder that you can write to",
                path.display()
            ))),
        };
        let mut poses = Self(path.map(open).transpose()?);
        poses.with_file(|file| writeln!(file, "{header}"))?;
        Ok(poses)
    }

    /// One vehicle's position, and the time on the wall clock.
    pub fn write(&mut self, tick: u64, entity: &Entity) -> Result<(), Failure> {
        self.with_file(|file| {
            let DVec3 { x, y, z } = entity.state.position();
            let unix_us = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
            writeln!(file, "{tick},{},{x},{y},{z},{unix_us}", entity.id)
        })
    }

    /// Every entity's position and rotation, in the order of their ids.
    #[cfg(feature = "lab")]
    pub fn write_world(&mut self, world: &fullcircle::sim::World) -> Result<(), Failure> {
        self.with_file(|file| {
            let mut entities: Vec<&Entity> = world.entities().collect();
            entities.sort_unstable_by_key(|entity| entity.id);
            entities.into_iter().try_for_each(|entity| {
                let body = entity.state.body();
                let (DVec3 { x, y, z }, [qx, qy, qz, qw]) = (body.position, body.rotation.to_array());
                // As a plain number: a spreadsheet would take a shell's `5/1` for a date.
                writeln!(file, "{},{},{x},{y},{z},{qx},{qy},{qz},{qw}", world.tick(), entity.id.0)
            })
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
