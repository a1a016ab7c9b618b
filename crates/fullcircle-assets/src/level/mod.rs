//! Level files of every sort, as a [`LevelDef`].

mod compose;
mod draft;
mod file;
mod heightmap;
mod hulls;
mod marks;
mod meshes;
mod objects;
mod placements;
mod spot;
mod terrain;
mod turn;

use std::path::{Path, PathBuf};

use fullcircle_sim::Definition;
use fullcircle_sim::level::LevelDef;

use crate::text::{Text, ending};
use crate::{FileError, Reach, circuit};
use draft::Draft;

/// A level, and what its setting needs beside it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelFile {
    /// The static world.
    pub level: LevelDef,
    /// The kinds of loose object that the level uses or defines. Add them to the setting.
    pub definitions: Vec<Definition>,
    /// The glTF files that it was made from, for a game to draw.
    pub models: LevelModels,
}

/// The glTF files behind a level.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LevelModels {
    /// Those that are driven on.
    pub placed: Vec<PlacedModel>,
    /// How many of the level's meshes, from the first, were made of those.
    pub mesh_count: usize,
    /// For each set of instances, its model if it has one.
    pub instances: Vec<Option<PathBuf>>,
    /// By the name of a kind of loose object. Each is measured as that kind's shapes are.
    pub props: Vec<(String, PathBuf)>,
}

/// A glTF file's default scene, somewhere in a level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedModel {
    /// The file.
    pub file: PathBuf,
    /// To the level's own coordinates, column by column.
    pub transform: [f64; 16],
    /// The nodes that only mark a start or a loose object.
    pub markers: Vec<String>,
}

/// The sorts of file that a level can come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LevelSort {
    /// A TOML file that puts the others together.
    Composed,
    /// glTF or GLB.
    Mesh,
    /// PNG or RAW.
    Heightmap,
    /// A centre line, as CSV.
    Circuit,
}

impl LevelSort {
    /// By the file's ending. A TOML file is also read, since it may be a vehicle and no level at all.
    pub fn of(path: &Path) -> Option<Self> {
        let is_level = || Text::read(path, file::MAX_BYTES).is_ok_and(|text| file::is_level(&text));
        Self::by_ending(path).filter(|&sort| sort != Self::Composed || is_level())
    }

    fn by_ending(path: &Path) -> Option<Self> {
        match ending(path).as_str() {
            "toml" => Some(Self::Composed),
            "gltf" | "glb" => Some(Self::Mesh),
            "png" | "raw" | "r16" | "r8" => Some(Self::Heightmap),
            "csv" | "tsv" | "txt" => Some(Self::Circuit),
            _ => None,
        }
    }
}

/// Reads a level of any [`LevelSort`]. What it refers to must lie in its own folder tree.
///
/// A level that has no route is given one where there is room to drive, with spawns along it.
pub fn load_level(path: &Path) -> Result<LevelFile, FileError> {
    load_level_within(path, &Reach::around(path))
}

/// As [`load_level`], for a file whose references may lead anywhere in `reach`.
pub fn load_level_within(path: &Path, reach: &Reach) -> Result<LevelFile, FileError> {
    let mut draft = Draft::new(path, reach);
    match LevelSort::by_ending(path) {
        Some(LevelSort::Composed) => compose::read(draft),
        Some(LevelSort::Mesh) => {
            draft.add_mesh(path, &meshes::Options::default())?;
            draft.close_meshes();
            Ok(draft.finish_bare_mesh())
        }
        Some(LevelSort::Heightmap) => {
            draft.level.terrains.push(terrain::bare(path)?);
            Ok(draft.finish())
        }
        Some(LevelSort::Circuit) => {
            circuit::lay(&mut draft.level, &Text::read(path, circuit::MAX_BYTES)?)?;
            Ok(draft.finish())
        }
        None => Err(FileError::new(path, "this is not a kind of level file that can be read").help(
            "give a level (.toml), a mesh (.gltf, .glb), a heightmap (.png, .raw, .r16, .r8) or a circuit (.csv)",
        )),
    }
}

/// The JSON Schema of a level's TOML file, for completion in editors.
pub fn level_schema() -> serde_json::Value {
    schemars::schema_for!(file::Level).to_value()
}
