//! Saves and recordings. The caller does the reading and writing.

use fullcircle::Server;
use fullcircle::save::Save;

use super::{FcServer, FcServerConfig};
use crate::error::{FcResult, guard};
use crate::memory::{FcBytes, Out, array, read_tagged};
use crate::numbers::time;
use crate::setting::FcSetting;

const LONGEST_SAVE: usize = 1 << 30;
pub(super) const LONGEST_GAME_DATA: usize = LONGEST_SAVE / 2;

/// A whole save, with any bytes of the game's own. It lasts until this server's next save. Write it under another
/// name and then rename it, so that a crash leaves the last one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_save(
    server: FcServer,
    game_data: *const u8,
    length: usize,
    save: *mut FcBytes,
) -> FcResult {
    server.call_entry(|entry| {
        let (game_data, save) =
            (array(game_data, length, LONGEST_GAME_DATA, "game_data")?, Out::new(save, "save")?);
        save.put(entry.save.bytes(entry.server.save().with_game_data(game_data.into()).into_bytes()))
    })
}

/// Makes a server that carries on from a save. `game_data` lasts until that server's first save. Poll its events
/// before handing it any packet: they say that each saved player is away, or has left.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_load(
    setting: FcSetting,
    config: *const FcServerConfig,
    save: FcBytes,
    now: f64,
    server: *mut FcServer,
    game_data: *mut FcBytes,
) -> FcResult {
    guard(|| {
        let (server, game_data) = (Out::new(server, "server")?, Out::new(game_data, "game_data")?);
        let (config, now) = (read_tagged(config, "config")?, time(now, "now")?);
        let world = config.world(setting)?;
        let save = Save::read(array(save.data, save.length, LONGEST_SAVE, "save")?)?;
        let own = save.game_data().to_vec();
        let loaded = FcServer::new(Server::from_save(world, save, config.config()?, now)?);
        super::SERVERS.with(loaded.id, |entry| game_data.put(entry.save.bytes(own)))?;
        server.put(loaded)
    })
}

/// Starts a recording for `fullcircle replay` and `inspect`, with so many seconds between keyframes. 5 suits a match.
/// It takes the place of any that is under way, so stop that first.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_start_recording(server: FcServer, between_keyframes: f64) -> FcResult {
    server.call_bare(|server| {
        time(between_keyframes, "between_keyframes").map(|gap| server.start_recording(gap))
    })
}

/// The bytes that are ready to add to the recording's file, or with `stops`, all the rest. They last until the next
/// such call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_take_recording(
    server: FcServer,
    stops: bool,
    bytes: *mut FcBytes,
) -> FcResult {
    server.call_entry(|entry| {
        let (bytes, server) = (Out::new(bytes, "bytes")?, entry.server.bare()?);
        let ready = if stops { server.stop_recording() } else { server.take_recording() };
        bytes.put(entry.recording.bytes(ready))
    })
}
