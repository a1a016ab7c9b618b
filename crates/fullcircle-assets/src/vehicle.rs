//! Vehicle files, and the presets.

use std::ops::Range;
use std::path::Path;

use fullcircle_sim::{Definition, ModelDef};
use serde::Deserialize;
use toml::de::{DeTable, DeValue, Deserializer};

use crate::FileError;
use crate::text::Text;

const MAX_BYTES: usize = 1 << 20;
const EXAMPLE: &str =
    "docs/vehicles.md lists every key, and `fullcircle preset hatchback` prints a whole file";

macro_rules! preset_files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../presets/", $name, ".toml")))),*] };
}

const PRESETS: &[(&str, &str)] = preset_files![
    "hatchback",
    "roadster",
    "saloon",
    "offroader",
    "truck",
    "trailer",
    "apc",
    "helicopter",
    "boat",
    "ferry",
    "plane"
];

/// The key that chooses among the models. It is read first, since it decides what the other keys mean.
#[derive(Deserialize)]
struct Heading {
    #[serde(default)]
    model: Model,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Model {
    #[default]
    Car,
    Trailer,
    Tracked,
    Helicopter,
    Plane,
    Boat,
}

/// The built-in vehicles. The first is the default.
pub fn presets() -> Vec<Definition> {
    PRESETS.iter().filter_map(|(name, _)| preset(name)).collect()
}

/// The built-in vehicle with this name.
pub fn preset(name: &str) -> Option<Definition> {
    let (name, source) = find(name)?;
    Some(parse_vehicle(Path::new(name), source.as_bytes()).expect("the presets are checked by a test"))
}

/// The file that a built-in vehicle is made from, to start a new one with.
pub fn preset_source(name: &str) -> Option<&'static str> {
    find(name).map(|(_, source)| source)
}

fn find(name: &str) -> Option<(&'static str, &'static str)> {
    PRESETS.iter().copied().find(|preset| preset.0.eq_ignore_ascii_case(name))
}

/// Reads and checks a vehicle file of up to 1 MiB. The vehicle is named after the file.
pub fn load_vehicle(path: &Path) -> Result<Definition, FileError> {
    parse(&Text::read(path, MAX_BYTES)?)
}

/// As [`load_vehicle`], for a file that is already in memory. `path` only names it.
pub fn parse_vehicle(path: &Path, bytes: &[u8]) -> Result<Definition, FileError> {
    parse(&Text::decode(path, bytes, MAX_BYTES)?)
}

fn parse(text: &Text) -> Result<Definition, FileError> {
    let model = read_model(&text.content).map_err(|error| {
        let message = error.message().trim();
        let located = error.span().map_or_else(|| text.error(message), |span| text.error_at(span, message));
        match suggestion(message) {
            Some(known) => located.help(format_args!("did you mean `{known}`?")),
            None => located.help(EXAMPLE),
        }
    })?;
    let definition = Definition { name: text.stem(), model };
    match definition.check() {
        Ok(()) => Ok(definition),
        Err(error) => Err(text.error_at(locate(&text.content, &error.field).unwrap_or(0..0), error)),
    }
}

fn read_model(source: &str) -> Result<ModelDef, toml::de::Error> {
    let mut table = DeTable::parse(source)?;
    let Heading { model } = Heading::deserialize(Deserializer::from(table.clone()))?;
    table.get_mut().remove("model");
    let rest = Deserializer::from(table);
    match model {
        Model::Car => Box::deserialize(rest).map(ModelDef::Car),
        Model::Trailer => Box::deserialize(rest).map(ModelDef::Trailer),
        Model::Tracked => Box::deserialize(rest).map(ModelDef::Tracked),
        Model::Helicopter => Box::deserialize(rest).map(ModelDef::Helicopter),
        Model::Plane => Box::deserialize(rest).map(ModelDef::Plane),
        Model::Boat => Box::deserialize(rest).map(ModelDef::Boat),
    }
}

/// The known name nearest to an unknown one. serde gives both only as words between backticks.
fn suggestion(message: &str) -> Option<&str> {
    let mut names = message.strip_prefix("unknown ")?.split('`').skip(1).step_by(2);
    let unknown = names.next().filter(|name| name.len() < 100)?.to_lowercase();
    let scored = names.map(|known| (strsim::jaro_winkler(&unknown, known), known));
    scored.filter(|&(likeness, _)| likeness > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, known)| known)
}

/// Where a field such as `axles.1.track_m` is written, or else the nearest table that would hold it.
fn locate(source: &str, field: &str) -> Option<Range<usize>> {
    let root = DeValue::Table(DeTable::parse(source).ok()?.into_inner());
    let (mut value, mut span) = (&root, None);
    for step in field.split('.') {
        let inner = step.parse::<usize>().map_or_else(|_| value.get(step), |index| value.get(index));
        let Some(inner) = inner else { break };
        (value, span) = (inner.get_ref(), Some(inner.span()));
    }
    span
}
