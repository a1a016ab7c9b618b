//! The flags that choose the level, the vehicle and the tick rate.

use std::path::{Path, PathBuf};

use fullcircle::sim::{Definition, SettingDef};
use fullcircle_assets::{Reach, builtin_level, load_level_within, load_vehicle_within, preset, presets};

use super::between;
use crate::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "World")]
pub struct WorldArgs {
    /// A level (.toml), a mesh (.gltf, .glb), a heightmap (.png, .raw) or a circuit (.csv) [default: the built-in level]
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// A preset's name or a vehicle file [default: hatchback]
    #[arg(long, value_name = "NAME|FILE")]
    vehicle: Option<PathBuf>,
    /// Ticks a second, from 30 to 120
    #[arg(long, value_name = "HZ", default_value_t = 60, value_parser = between(30_u32, 120))]
    tick_rate: u32,
    #[command(flatten)]
    reach: ReachArgs,
}

#[derive(clap::Args)]
pub struct ReachArgs {
    /// Let files refer into this folder as well as their own. It can be repeated
    #[arg(long, value_name = "DIR", value_parser = folder)]
    allow_folder: Vec<PathBuf>,
}

impl ReachArgs {
    pub fn around(&self, file: &Path) -> Reach {
        self.allow_folder.iter().fold(Reach::around(file), |reach, folder| reach.allowing(folder))
    }
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

impl WorldArgs {
    /// The chosen vehicle's file and what it may refer to, unless it is a preset.
    pub fn vehicle_file(&self) -> Option<(&Path, Reach)> {
        let file = self.vehicle.as_deref().filter(|name| name.to_str().and_then(preset).is_none())?;
        Some((file, self.reach.around(file)))
    }

    /// The chosen vehicle comes first, then the other presets, and then the level's props.
    pub fn setting(&self) -> Result<SettingDef, Failure> {
        let mut definitions = presets();
        if let Some(chosen) = self.vehicle.as_deref().map(|name| vehicle(name, &self.reach)).transpose()? {
            definitions.retain(|preset| !preset.name.eq_ignore_ascii_case(&chosen.name));
            definitions.insert(0, chosen);
        }
        let level = match &self.level {
            None => builtin_level(),
            Some(path) => {
                let file = load_level_within(path, &self.reach.around(path))?;
                definitions.extend(file.definitions);
                file.level
            }
        };
        Ok(SettingDef { tick_rate: self.tick_rate, ..SettingDef::new(level, definitions) })
    }
}

pub fn preset_names() -> String {
    presets().into_iter().map(|preset| preset.name).collect::<Vec<_>>().join(", ")
}

pub fn vehicle(name_or_file: &Path, reach: &ReachArgs) -> Result<Definition, Failure> {
    if let Some(preset) = name_or_file.to_str().and_then(preset) {
        return Ok(preset);
    }
    if name_or_file.extension().is_none() && !name_or_file.exists() {
        let names = preset_names();
        return Err(Failure::Usage(format!(
            "the vehicle {name_or_file:?} is no preset and no file; give a .toml file or one of: {names}"
        )));
    }
    Ok(load_vehicle_within(name_or_file, &reach.around(name_or_file))?.definition)
}
