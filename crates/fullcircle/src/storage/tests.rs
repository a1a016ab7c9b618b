//! The first formats list each edit to the level, and later ones hold their diff.

use std::sync::Arc;
use std::time::Duration;

use ciborium::Value;
use fullcircle_assets::{builtin_level, props};
use fullcircle_sim::level::{Level, LevelEdit, PieceId, TerrainChange};
use fullcircle_sim::{Setting, SettingDef, World};
use serde::Serialize;

use super::blocks::{BlockReader, BlockWriter, Preamble, WORLD_LIMIT};
use super::layouts::{from_cbor, to_cbor};
use crate::recording::Replay;
use crate::save::{Save, SaveError};
use crate::{Server, ServerConfig};

const SAVE: &[u8; 10] = b"fcsaving\r\n";
const EDITS: [LevelEdit; 2] = [
    LevelEdit::Terrain { centre_m: [-300.0; 2], radius_m: 40.0, change: TerrainChange::Lower(2.0) },
    LevelEdit::RemovePiece(PieceId(1)),
];

/// A server whose level has had no edits, and that level after some.
fn unedited() -> (Server, Level) {
    let setting = Setting::new(SettingDef::new(builtin_level(), props())).unwrap();
    let edited = EDITS.iter().fold(setting.level().clone(), |level, &edit| level.edited(edit).unwrap().0);
    (Server::new(World::new(setting), ServerConfig::default(), Duration::ZERO).unwrap(), edited)
}

/// A file in format 1, with a field in the place of its diff.
fn with_field(file: &[u8], magic: &'static [u8; 10], name: &str, value: impl Serialize) -> Vec<u8> {
    let mut reader = BlockReader::open(file, Preamble { magic, version: u16::MAX }).ok().unwrap();
    let mut blocks = std::iter::from_fn(|| reader.next(WORLD_LIMIT, None).ok().unwrap());
    let mut fields = from_cbor::<Value>(&blocks.next().unwrap()).unwrap().into_map().unwrap();
    fields.retain(|(key, _)| key.as_text() != Some("level_diff"));
    fields.push((name.into(), Value::serialized(&value).unwrap()));
    let mut writer = BlockWriter::new(Preamble { magic, version: 1 });
    [to_cbor(&Value::Map(fields))].into_iter().chain(blocks).for_each(|block| writer.add(&block));
    writer.bytes
}

fn open(setting: &Arc<Setting>, file: &[u8]) -> Result<Server, SaveError> {
    Server::from_save(World::new(setting.clone()), Save::read(file)?, ServerConfig::default(), Duration::ZERO)
}

#[test]
fn a_save_that_lists_its_edits_opens_with_them() {
    let (server, edited) = unedited();
    let file = with_field(&server.save().into_bytes(), SAVE, "level_edits", EDITS.map(|edit| (1, edit)));
    assert!(open(server.world().setting(), &file).unwrap().world().level().diff() == edited.diff());
}

#[test]
fn a_save_that_lacks_the_heights_of_an_edited_tile_is_refused() {
    let (server, edited) = unedited();
    let file = with_field(&server.save().into_bytes(), SAVE, "level_diff", edited.diff_index());
    assert!(matches!(open(server.world().setting(), &file), Err(SaveError::Damaged(_))));
}

#[test]
fn a_recording_that_lists_the_edits_before_it_starts_with_them() {
    let (mut server, edited) = unedited();
    server.start_recording(Duration::from_secs(5));
    let file = with_field(&server.stop_recording(), b"fcreplay\r\n", "level_edits", EDITS);
    assert!(
        Replay::open(file.as_slice(), Default::default()).unwrap().world().level().diff() == edited.diff()
    );
}
