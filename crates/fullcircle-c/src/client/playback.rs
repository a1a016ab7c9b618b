//! Watching a recording, through the same functions as a live match.

use std::ffi::c_char;
use std::fs::File;
use std::io::{BufReader, Cursor};

use fullcircle::ClientId;
use fullcircle::recording::Playback;
use fullcircle::sim::{EntityId, Threads};

use super::ghost::FcGhost;
use super::source::{AnyPlayback, Reader, Source};
use super::{CLIENTS, FcClient};
use crate::error::{Failure, FcResult, Outcome, guard};
use crate::handles::Registry;
use crate::memory::{FcBytes, FcName, List, Out, Tagged, array, optional_text, read_tagged};
use crate::model::FcModels;
use crate::numbers::time;

static PLAYBACKS: Registry<FcClient> = Registry::new("playback");

/// A recording that is being watched. Once a frame: update it, poll its client's events, and draw its client.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcPlayback {
    pub id: u64,
}

impl FcPlayback {
    fn call(self, act: impl FnOnce(&mut AnyPlayback) -> Outcome) -> FcResult {
        guard(|| {
            CLIENTS.with(PLAYBACKS.get(self.id)?.id, |entry| match &mut entry.source {
                Source::Recorded(playback) => act(playback),
                Source::Live(_) => unreachable!("a playback makes its own client"),
            })
        })
    }
}

pub(super) fn owns(client: FcClient) -> bool {
    PLAYBACKS.any(|owned| owned.id == client.id)
}

/// A recording, and how to play it. Give `path` or `bytes`. Any other member that is zero takes its default.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcPlaybackConfig {
    pub size: u32,
    /// The threads that step the world, counting the caller's: up to 256. Default 1.
    pub threads: u32,
    /// A file, which is kept open and read as it plays.
    pub path: *const c_char,
    /// A whole recording, of up to 1 GiB. It is copied.
    pub bytes: FcBytes,
    /// Every custom model that the match used.
    pub models: FcModels,
    /// The most ticks that one update steps. A speed that needs more is not reached. Default 16.
    pub tick_budget: u32,
}

impl Tagged for FcPlaybackConfig {}

impl FcPlaybackConfig {
    unsafe fn reader(&self) -> Outcome<Box<dyn Reader>> {
        match (
            optional_text(self.path, "path")?,
            array(self.bytes.data, self.bytes.length, 1 << 30, "bytes")?,
        ) {
            (Some(path), []) => match File::open(path) {
                Ok(file) => Ok(Box::new(BufReader::new(file))),
                Err(error) => Err(Failure::new(FcResult::FcErrorFile, format_args!("{path}: {error}"))),
            },
            (None, bytes @ [_, ..]) => Ok(Box::new(Cursor::new(bytes.to_vec()))),
            _ => Err(Failure::argument("give either `path` or `bytes`")),
        }
    }
}

/// How a playback stands.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcPlaybackStatus {
    pub size: u32,
    /// Of the match. With any other than this library's, only the keyframes are exact.
    pub physics_version: u32,
    pub first_tick: u64,
    pub last_tick: u64,
    /// The moment that is drawn, in ticks.
    pub position: f64,
    pub speed: f64,
    pub is_paused: bool,
    /// It stays there until a seek.
    pub is_at_end: bool,
    /// The file was not cut short.
    pub is_complete: bool,
    /// A tick that it has stepped did not come out as it was recorded.
    pub has_mismatch: bool,
}

impl Tagged for FcPlaybackStatus {}

/// Reads a recording through once, to check it and to find its keyframes. It starts at its first tick, playing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_playback_open(
    config: *const FcPlaybackConfig,
    playback: *mut FcPlayback,
) -> FcResult {
    guard(|| {
        let (config, out) = (read_tagged(config, "config")?, Out::new(playback, "playback")?);
        let mut playback = Playback::open(config.reader()?, config.models.or_built_in()?)?;
        playback.set_threads(Threads::new(config.threads.max(1) as usize).map_err(Failure::argument)?);
        if config.tick_budget != 0 {
            playback.set_tick_budget(config.tick_budget)?;
        }
        out.put(FcPlayback { id: PLAYBACKS.add(FcClient::on(Source::Recorded(Box::new(playback)))) })
    })
}

/// Ends a playback, and its client.
#[unsafe(no_mangle)]
pub extern "C" fn fc_playback_close(playback: FcPlayback) -> FcResult {
    guard(|| {
        let client = PLAYBACKS.get(playback.id)?;
        CLIENTS.take(client.id).and_then(|_| PLAYBACKS.remove(playback.id))
    })
}

/// The client to draw it through. That works with the `fc_view` and `fc_ghost` functions, and gives the setting, the
/// level, events, properties, conditions, seats and forces. Whatever needs a connection gives `FC_ERROR_REFUSED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_playback_client(playback: FcPlayback, client: *mut FcClient) -> FcResult {
    guard(|| Out::new(client, "client")?.put(*PLAYBACKS.get(playback.id)?))
}

/// Plays on by the time since the last update. Call it in every frame, even while it is paused. If the file can no
/// longer be read, it gives `FC_ERROR_FILE` and pauses.
#[unsafe(no_mangle)]
pub extern "C" fn fc_playback_update(playback: FcPlayback, now: f64) -> FcResult {
    playback.call(|playback| Ok(playback.update(time(now, "now")?).map(drop)?))
}

/// Holds the picture, or lets it go on.
#[unsafe(no_mangle)]
pub extern "C" fn fc_playback_set_paused(playback: FcPlayback, is_paused: bool) -> FcResult {
    playback.call(|playback| {
        playback.set_paused(is_paused);
        Ok(())
    })
}

/// Plays at a multiple of real time, from 0 to 64.
#[unsafe(no_mangle)]
pub extern "C" fn fc_playback_set_speed(playback: FcPlayback, speed: f64) -> FcResult {
    playback.call(|playback| Ok(playback.set_speed(speed)?))
}

/// Jumps to a tick, by stepping from the keyframe before it. It fires no happenings, so clear your marks and sounds.
#[unsafe(no_mangle)]
pub extern "C" fn fc_playback_seek(playback: FcPlayback, tick: u64) -> FcResult {
    playback.call(|playback| Ok(playback.seek(tick).map(drop)?))
}

/// Chooses the entity that `fc_view_own` gives whenever it exists, or with 0, none.
#[unsafe(no_mangle)]
pub extern "C" fn fc_playback_follow(playback: FcPlayback, entity: u64) -> FcResult {
    playback.call(|playback| {
        playback.follow((entity != 0).then_some(EntityId(entity)));
        Ok(())
    })
}

/// How it stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_playback_status(playback: FcPlayback, status: *mut FcPlaybackStatus) -> FcResult {
    playback.call(|playback| {
        let (first_tick, last_tick) = playback.ticks().into_inner();
        Out::tagged(status, "status")?.put(FcPlaybackStatus {
            size: 0,
            physics_version: playback.physics_version().into(),
            first_tick,
            last_tick,
            position: playback.position(),
            speed: playback.speed(),
            is_paused: playback.is_paused(),
            is_at_end: playback.is_at_end(),
            is_complete: playback.is_complete(),
            has_mismatch: playback.mismatch().is_some(),
        })
    })
}

/// Lists the ticks that a seek reaches without stepping. Snap to these while a slider is being dragged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_playback_keyframes(
    playback: FcPlayback,
    items: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    playback.call(|playback| List::new(items, capacity, count)?.fill(playback.keyframes().iter().copied()))
}

/// What a player called themselves, or `FC_NONE` if they have not joined by about this tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_playback_player_name(
    playback: FcPlayback,
    client: u64,
    name: *mut FcName,
) -> FcResult {
    playback.call(|playback| {
        Out::new(name, "name")?.put(playback.name_of(ClientId(client)).ok_or(Failure::NONE)?.into())
    })
}

/// As `fc_server_hash`, for the first whole tick that is not before the picture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_playback_hash(playback: FcPlayback, hash: *mut u64) -> FcResult {
    playback.call(|playback| Out::new(hash, "hash")?.put(playback.world().hash()))
}

/// Makes a ghost of one entity's run, by stepping all its ticks. The playback stays where it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_playback_ghost(
    playback: FcPlayback,
    entity: u64,
    first_tick: u64,
    last_tick: u64,
    ghost: *mut FcGhost,
) -> FcResult {
    playback.call(|playback| {
        Out::new(ghost, "ghost")?.put(FcGhost::new(playback.ghost(EntityId(entity), first_tick..=last_tick)?))
    })
}
