//! Vehicle files. Each is a layer of keys over the preset or file that it extends.

mod fitting;
mod heading;
mod merge;
mod parts;
mod presets;
mod schema;
mod survey;

use std::path::{Path, PathBuf};

use fullcircle_sim::model::Models;
use fullcircle_sim::{DefError, Definition, ModelDef};
use heading::{FORMAT, Heading, Model};
pub use presets::{preset, preset_source, presets};
pub use schema::vehicle_schema;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::text::Text;
use crate::{FileError, Reach, toml_file};

const MAX_BYTES: usize = 1 << 20;
/// The most files in a chain, each of which extends the next.
const MAX_LAYERS: usize = 8;
const EXAMPLE: &str =
    "docs/vehicles.md lists every key, and `fullcircle preset hatchback` prints a whole file";
const OWN_MODELS: &str =
    "only a program that has a model can read its files; give yours to `load_vehicle_with`";

/// A vehicle, and where it came from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VehicleFile {
    /// Named after the file.
    pub definition: Definition,
    /// That file, those that it extends, and its glTF models: what to watch for changes.
    pub sources: Vec<PathBuf>,
}

/// Reads and checks a vehicle file of up to 1 MiB. The vehicle is named after the file.
pub fn load_vehicle(path: &Path) -> Result<Definition, FileError> {
    load_vehicle_within(path, &Reach::around(path)).map(|file| file.definition)
}

/// As [`load_vehicle`], with a say in which other files it may refer to.
pub fn load_vehicle_within(path: &Path, reach: &Reach) -> Result<VehicleFile, FileError> {
    load_vehicle_with(path, reach, &Models::default())
}

/// As [`load_vehicle_within`], for a file that names the game's own models.
pub fn load_vehicle_with(path: &Path, reach: &Reach, models: &Models) -> Result<VehicleFile, FileError> {
    Stack::new(Some(reach)).build(Text::read(path, MAX_BYTES)?, models)
}

/// As [`load_vehicle`], for a file that is already in memory. `path` only names it, so it can extend a
/// preset and can refer to no other file.
pub fn parse_vehicle(path: &Path, bytes: &[u8]) -> Result<Definition, FileError> {
    parse_vehicle_with(path, bytes, &Models::default())
}

/// As [`parse_vehicle`], for a file that names the game's own models.
pub fn parse_vehicle_with(path: &Path, bytes: &[u8], models: &Models) -> Result<Definition, FileError> {
    Stack::new(None).build(Text::decode(path, bytes, MAX_BYTES)?, models).map(|file| file.definition)
}

struct Stack<'a> {
    reach: Option<&'a Reach>,
    /// Each file with its own keys, the deepest first.
    layers: Vec<(Text, Table)>,
    sources: Vec<PathBuf>,
    model: Model,
    /// The keys of all the layers together.
    merged: Table,
}

impl<'a> Stack<'a> {
    fn new(reach: Option<&'a Reach>) -> Self {
        Self { reach, layers: Vec::new(), sources: Vec::new(), model: Model::Car, merged: Table::new() }
    }

    fn build(mut self, text: Text, models: &Models) -> Result<VehicleFile, FileError> {
        let name = text.stem();
        self.sources.push(text.path.clone());
        self.merged = self.lay(text, 1)?;
        let model = match self.model {
            Model::Car => ModelDef::Car(self.read()?),
            Model::Trailer => ModelDef::Trailer(self.read()?),
            Model::Tracked => ModelDef::Tracked(self.read()?),
            Model::Helicopter => ModelDef::Helicopter(self.read()?),
            Model::Plane => ModelDef::Plane(self.read()?),
            Model::Boat => ModelDef::Boat(self.read()?),
            Model::Custom => ModelDef::Custom(self.read()?),
            Model::Character => ModelDef::Character(self.read()?),
            Model::Mover => ModelDef::Mover(self.read()?),
            Model::Projectile => ModelDef::Projectile(self.read()?),
            Model::Proxy => ModelDef::Proxy(self.read()?),
        };
        let definition = Definition::new(&name, model);
        definition.check_with(models).map_err(|error| self.refusal(&error, models))?;
        Ok(VehicleFile { definition, sources: self.sources })
    }

    /// A file's keys over those of all that it extends.
    fn lay(&mut self, text: Text, depth: usize) -> Result<Table, FileError> {
        let parsed = toml_file::parse(&text, EXAMPLE)?;
        toml_file::check_format(&text, parsed.get_ref(), FORMAT)?;
        let mut own: Table = toml_file::deserialize(&text, parsed, EXAMPLE)?;
        merge::lower_variants(&mut own);
        let at = |field: &str, problem: &dyn std::fmt::Display| {
            toml_file::point(&text, field, text.error(problem))
        };
        if let Some(field) = parts::unusable_setting(&own) {
            return Err(at(&field, &format_args!("{field}: a setting cannot be nan, inf or a date")));
        }
        let heading: Heading = read(Heading::take_from(&mut own))
            .map_err(|(field, message)| advise(at(&field, &message), &message))?;

        let mut table = match &heading.extends {
            None => Table::new(),
            Some(_) if depth == MAX_LAYERS => {
                return Err(at("extends", &format_args!("over {MAX_LAYERS} files extend one another"))
                    .help("see that none of them extends itself"));
            }
            Some(base) => self.base(&text, base).and_then(|base| self.lay(base, depth + 1))?,
        };
        self.model = heading.model.unwrap_or(self.model);
        if let Err(missing) = merge::remove_all(&mut table, &heading.without) {
            return Err(at("without", &format_args!("what it extends has no {missing:?}"))
                .help("give a key's whole path, such as \"gearbox.automatic\""));
        }
        let mut survey = None;
        if let Some(gltf) = &heading.gltf {
            if !self.model.is_vehicle() {
                return Err(at("gltf", &"only a vehicle takes its shape from a glTF model"));
            }
            let (reach, file) = self.resolve(&text, "gltf.file", &gltf.file)?;
            let measured = survey::Survey::new(&crate::scene::load(&file, reach)?, gltf, self.model);
            // First, so that the file can change an axle that only the model has.
            fitting::count_axles(
                &mut table,
                survey.insert(measured.map_err(|(field, problem)| at(field, &problem))?),
            );
        }
        merge::overlay(&mut table, own.clone(), "").map_err(|(field, problem)| at(&field, &problem))?;
        survey.inspect(|survey| fitting::fit(&mut table, &own, survey, self.model));
        self.layers.push((text, own));
        Ok(table)
    }

    fn base(&mut self, from: &Text, name: &str) -> Result<Text, FileError> {
        if let Some(source) = preset_source(name) {
            return Text::decode(Path::new(name), source.as_bytes(), MAX_BYTES);
        }
        if Path::new(name).extension().is_none() {
            let names = || presets::PRESETS.iter().map(|preset| preset.0);
            let help = toml_file::nearest(name, names()).map_or_else(
                || format!("give a .toml file, or one of: {}", names().collect::<Vec<_>>().join(", ")),
                |known| format!("did you mean `{known}`?"),
            );
            let error = from.error(format_args!("there is no preset {name:?}")).help(help);
            return Err(toml_file::point(from, "extends", error));
        }
        Text::read(&self.resolve(from, "extends", name)?.1, MAX_BYTES)
    }

    fn resolve(
        &mut self,
        from: &Text,
        field: &str,
        reference: &str,
    ) -> Result<(&'a Reach, PathBuf), FileError> {
        let here = |error: FileError| toml_file::point(from, field, error);
        let reach = self
            .reach
            .ok_or_else(|| here(from.error("a vehicle that is read from memory cannot refer to a file")))?;
        let file = reach.resolve(&from.path, reference).map_err(here)?;
        self.sources.push(file.clone());
        Ok((reach, file))
    }

    fn read<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        read(self.merged.clone()).map_err(|(field, message)| advise(self.blame(&field, &message), &message))
    }

    fn refusal(&self, error: &DefError, models: &Models) -> FileError {
        let (placed, known) = (self.blame(&error.field, error), || models.versions().map(|(name, _)| name));
        let unknown_model = merge::get(&self.merged, &error.field)
            .and_then(Value::as_str)
            .filter(|_| error.field.ends_with("behaviour") && !error.field.contains(toml_file::SETTINGS))
            .filter(|&name| known().all(|known| known != name));
        let meant = unknown_model.and_then(|name| toml_file::nearest(name, known()));
        match meant.or_else(|| toml_file::suggestion(&error.problem)) {
            Some(meant) => placed.help(format_args!("did you mean `{meant}`?")),
            None if unknown_model.is_some() => placed.help(OWN_MODELS),
            None => placed,
        }
    }

    /// An error at the topmost of the user's files that sets a field. If only a preset or a model does,
    /// it is at the nearest thing to it in the topmost file.
    fn blame(&self, field: &str, problem: &dyn std::fmt::Display) -> FileError {
        let in_layer = |own: &Table| parts::as_written(field, &self.merged, own);
        let sets = |own: &Table| in_layer(own).is_some_and(|field| merge::get(own, &field).is_some());
        let mut files = self.layers.iter().rev().filter(|(text, _)| self.sources.contains(&text.path));
        let Some((text, own)) = files.find(|(_, own)| sets(own)).or(self.layers.last()) else {
            return FileError::new(&self.sources[0], problem);
        };
        let places =
            [in_layer(own).unwrap_or_default(), merge::for_all(field), "gltf".into(), "extends".into()];
        let exact = places[..2].iter().find(|place| merge::get(own, place).is_some());
        let span = exact.into_iter().chain(&places).find_map(|place| toml_file::locate(&text.content, place));
        text.error_at(span.unwrap_or(0..0), problem)
    }
}

/// An error is a field's path, and what is wrong there.
fn read<T: DeserializeOwned>(table: Table) -> Result<T, (String, String)> {
    serde_path_to_error::deserialize(table).map_err(|error| {
        let field = error.path().to_string().replace('[', ".").replace(']', "");
        (field, error.inner().message().trim().to_owned())
    })
}

fn advise(error: FileError, message: &str) -> FileError {
    let known = toml_file::suggestion(message).or_else(|| {
        let unknown = message.strip_prefix("unknown field `")?.split('`').next()?;
        toml_file::nearest(unknown, Heading::KEYS.into_iter())
    });
    match known {
        Some(known) => error.help(format_args!("did you mean `{known}`?")),
        None => error.help(EXAMPLE),
    }
}
