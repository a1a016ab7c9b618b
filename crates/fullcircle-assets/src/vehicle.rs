//! Vehicle files, and the presets.

use std::ops::Range;
use std::path::Path;

use fullcircle_sim::car::CarDef;
use fullcircle_sim::{Definition, ModelDef};
use toml::de::{DeTable, DeValue};

use crate::FileError;
use crate::text::Text;

const MAX_BYTES: usize = 1 << 20;
const EXAMPLE: &str =
    "docs/vehicles.md lists every key, and `fullcircle preset hatchback` prints a whole file";

const PRESETS: [(&str, &str); 2] = [
    ("hatchback", include_str!("../presets/hatchback.toml")),
    ("roadster", include_str!("../presets/roadster.toml")),
];

/// The built-in vehicles. The first is the default.
pub fn presets() -> Vec<Definition> {
    let parse = |(name, source): (&str, &str)| parse_vehicle(Path::new(name), source.as_bytes());
    PRESETS.into_iter().map(|preset| parse(preset).expect("the presets are checked by a test")).collect()
}

/// The file that a built-in vehicle is made from, to start a new one with.
pub fn preset_source(name: &str) -> Option<&'static str> {
    PRESETS.into_iter().find(|preset| preset.0.eq_ignore_ascii_case(name)).map(|(_, source)| source)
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
    let car: CarDef = toml::from_str(&text.content).map_err(|error| {
        let message = error.message().trim();
        let located = error.span().map_or_else(|| text.error(message), |span| text.error_at(span, message));
        match suggestion(message) {
            Some(known) => located.help(format_args!("did you mean `{known}`?")),
            None => located.help(EXAMPLE),
        }
    })?;
    let definition = Definition { name: text.stem(), model: ModelDef::Car(Box::new(car)) };
    match definition.check() {
        Ok(()) => Ok(definition),
        Err(error) => Err(text.error_at(locate(&text.content, &error.field).unwrap_or(0..0), error)),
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
