//! Saves and recordings.

use std::time::Duration;

use fullcircle::Server;
use fullcircle::recording::Replay;
use fullcircle::save::Save;
use fullcircle::sim::World;
use fullcircle::tamper::Stored;
use fullcircle_lab::Inspection;

use crate::frames;
use crate::stage::{SETTING, Stage, new_client, server_config};

/// Bytes that start as a file does are taken as they are. Others are its blocks.
fn file_of(sort: Stored, data: &[u8]) -> Vec<u8> {
    if data.starts_with(b"fc") { data.into() } else { sort.seal(frames::split(data)) }
}

fn both_forms(sort: Stored, file: Vec<u8>) -> [Vec<u8>; 2] {
    [frames::join(sort.unseal(&file).iter().map(Vec::as_slice)), file]
}

/// A save, which is loaded, joined and saved again.
pub fn saves(data: &[u8]) -> bool {
    let open = |file: &[u8]| {
        Server::from_save(World::new(SETTING.clone()), Save::read(file)?, server_config(), Duration::ZERO)
    };
    let Ok(server) = open(&file_of(Stored::Save, data)) else { return false };
    let mut stage = Stage::around(server);
    stage.play(&mut new_client(), 10);
    Save::read(stage.server.save().into_bytes().as_slice()).expect("what was just saved can be read");
    true
}

/// A recording, which is played and inspected.
pub fn recordings(data: &[u8]) -> bool {
    let file = file_of(Stored::Recording, data);
    let Ok(mut replay) = Replay::open(file.as_slice(), Default::default()) else { return false };
    let mut inspection = Inspection::new(0..=u64::MAX);
    for _ in 0..120 {
        inspection.observe(&replay);
        if !replay.step().unwrap_or(false) {
            break;
        }
    }
    if !inspection.is_empty() {
        inspection.page(replay.world(), "", &[]);
    }
    replay.is_verified()
}

/// Sound inputs for [`saves`].
pub fn save_seeds() -> Vec<Vec<u8>> {
    let seed = |ticks: u32| {
        let mut stage = Stage::new();
        stage.play(&mut new_client(), ticks);
        both_forms(Stored::Save, stage.server.save().into_bytes())
    };
    [20, 60].into_iter().flat_map(seed).collect()
}

/// Sound inputs for [`recordings`].
pub fn recording_seeds() -> Vec<Vec<u8>> {
    let seed = |ticks: u32| {
        let mut stage = Stage::new();
        stage.server.start_recording(Duration::from_millis(300));
        stage.play(&mut new_client(), ticks);
        both_forms(Stored::Recording, stage.server.stop_recording())
    };
    [28, 80].into_iter().flat_map(seed).collect()
}
