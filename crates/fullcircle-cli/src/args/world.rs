//! The flags that choose the level, the vehicles and the tick rate.

use std::path::{Path, PathBuf};

use fullcircle_assets::Reach;
use fullcircle_host::{Game, WorldFiles};

use super::between;
use crate::Failure;

/// `--level`, `--vehicle`, `--tick-rate` and `--allow-folder`.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "World", about = None, long_about = None)]
pub struct WorldArgs {
    /// A level (.toml), a mesh (.gltf, .glb), a heightmap (.png, .raw) or a circuit (.csv) [default: the built-in level]
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// A built-in vehicle's name or a vehicle file. It can be repeated, and the first is the default
    #[arg(long, value_name = "NAME|FILE")]
    vehicle: Vec<PathBuf>,
    /// Ticks a second, from 30 to 120 [default: 60]
    #[arg(long, value_name = "HZ", value_parser = between(30_u32, 120))]
    tick_rate: Option<u32>,
    #[command(flatten)]
    reach: ReachArgs,
}

/// `--allow-folder`.
#[derive(clap::Args, Clone, Default)]
#[command(about = None, long_about = None)]
pub struct ReachArgs {
    /// Let files refer into this folder as well as their own. It can be repeated
    #[arg(long, value_name = "DIR", value_parser = folder)]
    allow_folder: Vec<PathBuf>,
}

impl ReachArgs {
    /// With nothing else chosen.
    pub fn files(&self) -> WorldFiles {
        let mut files = WorldFiles::default();
        files.allow_folders.clone_from(&self.allow_folder);
        files
    }

    /// What a file may refer to.
    pub fn around(&self, file: &Path, game: &Game) -> Reach {
        self.files().reach(file, game)
    }
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

impl WorldArgs {
    /// What they chose.
    pub fn files(&self) -> WorldFiles {
        let mut files = self.reach.files();
        (files.level, files.vehicles, files.tick_rate) =
            (self.level.clone(), self.vehicle.clone(), self.tick_rate);
        files
    }

    /// The name that a server would give the first vehicle, for a client to ask for.
    pub fn vehicle_name(&self, game: &Game) -> Result<Option<String>, Failure> {
        let Some(name) = self.vehicle.first() else { return Ok(None) };
        match name.extension() {
            None => Ok(Some(name.to_string_lossy().into())),
            Some(_) => Ok(Some(self.files().vehicle(name, game)?.name)),
        }
    }
}
