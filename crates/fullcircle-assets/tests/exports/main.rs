//! Files as studios' tools export them.

mod circuits;
mod collision_names;
mod every_error;
mod float_heightmaps;
mod gltf_specification;
mod indoors;
mod model;
mod routes;
mod tyres;
mod wheels;

use std::path::Path;

use fullcircle_assets::{FileError, LevelFile, Reach, VehicleFile, load_level, load_vehicle_within};

/// Reads the first of some files.
fn with_files<T>(files: &[(&str, &[u8])], read: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    read(&folder.path().join(files[0].0))
}

fn level(files: &[(&str, &[u8])]) -> Result<LevelFile, FileError> {
    with_files(files, load_level)
}

fn vehicle(files: &[(&str, &[u8])]) -> Result<VehicleFile, FileError> {
    with_files(files, |path| load_vehicle_within(path, &Reach::around(path)))
}

#[track_caller]
fn assert_says<T>(result: Result<T, FileError>, words: &[&str]) {
    let Err(error) = result else { panic!("it was not refused") };
    let said = format!("{error} {}", error.mend().unwrap_or_default());
    assert!(words.iter().all(|words| said.contains(words)), "{said}");
}
