//! Users' files as definitions and levels, and the vehicles and level that are built in.
//!
//! No file makes this crate panic or work without bound. A [`FileError`] names the file, the place
//! and the mend.

mod builtin;
mod circuit;
mod error;
mod lowlands;
mod props;
mod reach;
mod road;
mod scene;
mod table;
mod text;
mod toml_file;
mod trace;
mod vehicle;

use std::path::Path;

use fullcircle_sim::level::LevelDef;

pub use builtin::builtin_level;
pub use error::FileError;
pub use props::props;
pub use reach::Reach;
pub use road::surfaces;
pub use scene::{MeshFacts, measure_mesh};
pub use trace::load_link_trace;
pub use vehicle::{load_vehicle, parse_vehicle, preset, preset_source, presets};

/// Reads a level from a circuit's centre line, as CSV.
pub fn load_level(path: &Path) -> Result<LevelDef, FileError> {
    if !is_level(path) {
        return Err(FileError::new(path, "this is not a kind of level file that can be read")
            .help("give a circuit's centre line in a file that ends in .csv, .tsv or .txt"));
    }
    circuit::parse(&text::Text::read(path, circuit::MAX_BYTES)?)
}

/// Whether a file's name marks it as a level.
pub fn is_level(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["csv", "tsv", "txt"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
}
