//! The vehicles that are built in.

use std::path::Path;

use fullcircle_sim::Definition;

use super::parse_vehicle;

macro_rules! preset_files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../presets/", $name, ".toml")))),*] };
}

pub(super) const PRESETS: &[(&str, &str)] = preset_files![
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
    "plane",
    "tank",
    "kart",
    "gt3",
    "formula",
    "motorcycle",
    "semi",
    "semi_trailer",
    "light_plane",
    "electric",
    "arcade"
];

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
