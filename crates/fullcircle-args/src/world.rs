//! The flags that choose the level, the vehicle and the tick rate.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use fullcircle::sim::{Definition, Setting, SettingDef, World, def};
use fullcircle_assets::{
    LevelFile, LevelModels, Reach, ScenarioFile, ServerFile, builtin_level, load_level_within,
    load_vehicle_within, preset, preset_source, presets, props,
};
use fullcircle_sandbox::{Command};

use crate::watch::{Stamp, stamped};
use crate::{Failure, between};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "World")]
pub struct WorldArgs {
    /// A level (.toml), a mesh (.gltf, .glb), a heightmap (.png, .raw) or a circuit (.csv) [default: the built-in level]
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// A preset's name or a vehicle file [default: hatchback]
    #[arg(long, value_name = "NAME|FILE")]
    vehicle: Option<PathBuf>,
    /// Ticks a second, from 30 to 120 [default: 60]
    #[arg(long, value_name = "HZ", value_parser = between(30_u32, 120))]
    tick_rate: Option<u32>,
    #[command(flatten)]
    pub reach: ReachArgs,
    #[arg(skip)]
    loaded: OnceLock<Loaded>,
}

/// The `--vehicle`, which is read once however many ask for it.
pub(crate) struct Loaded {
    definition: Definition,
    /// Each as it was then. A preset has none.
    pub sources: Vec<(PathBuf, Stamp)>,
}

#[derive(clap::Args, Clone, Default)]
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
    /// With what a server's file says, where no flag does.
    pub fn over(mut self, file: &ServerFile) -> Self {
        self.reach.allow_folder.extend_from_slice(&file.allow_folders);
        Self {
            level: self.level.or(file.level.clone()),
            vehicle: self.vehicle.or(file.vehicle.clone()),
            tick_rate: self.tick_rate.or(file.tick_rate),
            reach: self.reach,
            loaded: OnceLock::new(),
        }
    }

    /// The chosen vehicle's file and what it may refer to, unless it is a preset.
    pub fn vehicle_file(&self) -> Option<(&Path, Reach)> {
        let file = self.vehicle.as_deref().filter(|name| name.to_str().and_then(preset_source).is_none())?;
        Some((file, self.reach.around(file)))
    }

    /// The chosen vehicle comes first, then the other presets, and then the level's props.
    pub fn setting(&self) -> Result<SettingDef, Failure> {
        self.setting_and_models(None).map(|(setting, _)| setting)
    }

    /// The same, with a scenario's level and tick rate where no flag gives them.
    pub fn setting_for(&self, scenario: &ScenarioFile) -> Result<SettingDef, Failure> {
        self.setting_and_models(Some(scenario)).map(|(setting, _)| setting)
    }

    /// The chosen vehicle, or else the first preset.
    pub fn chosen_vehicle(&self) -> Result<Definition, Failure> {
        Ok(self.loaded()?.map_or_else(|| presets().swap_remove(0), |loaded| loaded.definition.clone()))
    }

    pub(crate) fn loaded(&self) -> Result<Option<&Loaded>, Failure> {
        if let (Some(name), None) = (&self.vehicle, self.loaded.get()) {
            _ = self.loaded.set(load(name, &self.reach)?);
        }
        Ok(self.loaded.get())
    }

    /// The name that a server would give the chosen vehicle.
    pub fn vehicle_name(&self) -> Result<Option<String>, Failure> {
        let Some(name) = self.vehicle.as_deref() else { return Ok(None) };
        match name.extension() {
            None => Ok(Some(name.to_string_lossy().into())),
            Some(_) => Ok(Some(self.chosen_vehicle()?.name)),
        }
    }

    /// For a [`Sandbox`](fullcircle_sandbox::Sandbox)'s game: with a person, the level's own loose objects in place, and
    /// the built-in kinds of those if `has_props`.
    pub fn world(&self, has_props: bool) -> Result<(World, LevelModels), Failure> {
        let (mut def, models) = self.setting_and_models(None)?;
        let extras = props().into_iter().filter(|_| has_props).chain([Command::person()]);
        let is_new = |extra: &Definition| def.definitions.iter().all(|known| known.name != extra.name);
        let extras: Vec<_> = extras.filter(is_new).collect();
        def.definitions.extend(extras);
        let mut world = World::new(Setting::new(def)?);
        if let Some(kind) = world.setting().kinds().first().filter(|kind| kind.seats().is_empty()) {
            let name = kind.name();
            return Err(Failure::Usage(format!(
                "--vehicle {name:?} has no seat, so nobody can drive it; give one that has"
            )));
        }
        world.place_props().map_err(|error| Failure::Usage(format!("the level's props: {error}")))?;
        Ok((world, models))
    }

    pub fn has_builtin_level(&self) -> bool {
        self.level.is_none()
    }

    pub fn level_file(&self) -> Result<Option<LevelFile>, Failure> {
        Ok(self.level.as_deref().map(|path| load_level_within(path, &self.reach.around(path))).transpose()?)
    }

    fn setting_and_models(
        &self,
        scenario: Option<&ScenarioFile>,
    ) -> Result<(SettingDef, LevelModels), Failure> {
        let mut definitions = presets();
        if let Some(chosen) = self.loaded()?.map(|loaded| loaded.definition.clone()) {
            definitions.retain(|preset| !preset.name.eq_ignore_ascii_case(&chosen.name));
            definitions.insert(0, chosen);
        }
        let (level, models) = match self.level_file()?.or_else(|| scenario?.level.clone()) {
            None => (builtin_level(), LevelModels::default()),
            Some(file) => {
                definitions.extend(file.definitions);
                (file.level, file.models)
            }
        };
        let usual = SettingDef::new(level, definitions);
        let tick_rate =
            self.tick_rate.or(scenario.map(|scenario| scenario.tick_rate)).unwrap_or(usual.tick_rate);
        Ok((def!(SettingDef { tick_rate, ..usual }), models))
    }
}

pub fn preset_names() -> String {
    presets().into_iter().map(|preset| preset.name).collect::<Vec<_>>().join(", ")
}

pub fn vehicle(name_or_file: &Path, reach: &ReachArgs) -> Result<Definition, Failure> {
    load(name_or_file, reach).map(|loaded| loaded.definition)
}

fn load(name_or_file: &Path, reach: &ReachArgs) -> Result<Loaded, Failure> {
    if let Some(definition) = name_or_file.to_str().and_then(preset) {
        return Ok(Loaded { definition, sources: Vec::new() });
    }
    if name_or_file.extension().is_none() && !name_or_file.exists() {
        let names = preset_names();
        return Err(Failure::Usage(format!(
            "the vehicle {name_or_file:?} is no preset and no file; give a .toml file or one of: {names}"
        )));
    }
    let file = load_vehicle_within(name_or_file, &reach.around(name_or_file))?;
    Ok(Loaded { definition: file.definition, sources: stamped(file.sources) })
}
