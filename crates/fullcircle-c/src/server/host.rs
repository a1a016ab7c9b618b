//! The dedicated server, with the caller's loop as its rules.

use std::ffi::{CString, c_char};
use std::path::Path;
use std::time::Duration;

use fullcircle::{Client, ClientId, Packet};
use fullcircle_host::{Game, Host, HostConfig, Log, NextLevel};

use super::events::FcServerEvent;
use super::storage::LONGEST_GAME_DATA;
use super::{Backend, FcServer, SERVERS};
use crate::error::{Failure, FcResult, Outcome, guard};
use crate::handles::Registry;
use crate::memory::{
    FcBytes, FcFlag, FcName, List, Out, OutBuffer, Tagged, array, c_text, optional_text, read_tagged, text,
};
use crate::model::{FcModels, intern};
use crate::setting::FcSetting;

/// Each host lives in its server's entry, so that one lock covers both handles.
static HOSTS: Registry<FcServer> = Registry::new("host");

const MOST_LEVELS: usize = 256;

pub struct Hosted {
    pub host: Host,
    /// The file's `[settings]`, as JSON.
    settings: CString,
    game_data: OutBuffer,
    /// Packets that one local client has taken from the host for another.
    outbox: Vec<(ClientId, Packet)>,
    /// After the host, so that it is dropped later and has the host's last lines.
    _log: Option<Log>,
}

impl Hosted {
    pub fn exchange(&mut self, id: ClientId, client: &mut Client, now: Duration) -> Outcome {
        if ClientId::LOCAL.0 - id.0 > u32::MAX.into() {
            return Err(Failure::argument(
                "on a host, the ids of local clients count down from FC_LOCAL_CLIENT",
            ));
        }
        while let Some(packet) = client.poll_transmit() {
            self.host.handle_local(id, packet);
        }
        self.outbox.extend(std::iter::from_fn(|| self.host.poll_local()));
        self.outbox.extract_if(.., |(to, _)| *to == id).for_each(|(_, packet)| client.handle(packet, now));
        Ok(())
    }
}

/// A server with all that its file asks for: a socket, tokens, bans, metrics, admin, saves, a rotation and Agones. Until
/// it is stopping: wait, and then poll its events and tick it in turn until the tick gives `FC_NONE`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcHost {
    pub id: u64,
}

impl FcHost {
    fn server(self) -> Outcome<FcServer> {
        HOSTS.get(self.id).map(|server| *server)
    }

    fn call(self, act: impl FnOnce(&mut Hosted) -> Outcome) -> FcResult {
        guard(|| {
            self.server()?.with_entry(|entry| match &mut entry.server {
                Backend::Hosted(hosted) => act(hosted),
                Backend::Bare(_) => unreachable!("a host's server keeps its host"),
            })
        })
    }
}

pub fn owns(server: FcServer) -> bool {
    HOSTS.any(|owned| owned.id == server.id)
}

/// A game, and the file of the server to run it on. A member that is zero or null takes its default.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcHostConfig {
    pub size: u32,
    /// It writes no log to standard error.
    pub is_quiet: FcFlag,
    /// A server's file, as `fullcircle serve --config` takes. It is needed.
    pub file: *const c_char,
    /// The game's name, of up to 64 bytes, which is written in its saves. It is needed.
    pub game: *const c_char,
    /// The game's own models.
    pub models: FcModels,
    /// A setting whose kinds every match has. The file can add vehicles, so find kinds by name. Default the presets.
    pub kinds: FcSetting,
    /// Up to 256 settings, whose levels the file can ask for by name. The first is the default. Default the built-in level.
    pub levels: *const FcSetting,
    pub level_count: usize,
}

impl Tagged for FcHostConfig {}

impl FcHostConfig {
    unsafe fn game(&self) -> Outcome<Game> {
        // Only the commands read a version.
        let mut game =
            Game::new(intern(text(self.game, "game")?)?, "").with_models(self.models.or_built_in()?);
        if self.kinds.id != 0 {
            let setting = self.kinds.get()?;
            let has_seats = |name: &str| {
                setting
                    .kind_named(name)
                    .and_then(|id| setting.kind(id))
                    .is_some_and(|kind| !kind.seats().is_empty())
            };
            let (vehicles, others) =
                setting.def().definitions.iter().cloned().partition(|definition| has_seats(&definition.name));
            game = game.with_vehicles(vehicles).with_kinds(others);
        }
        let levels = array(self.levels, self.level_count, MOST_LEVELS, "levels")?;
        if !levels.is_empty() {
            let levels = levels.iter().map(|setting| Ok(setting.get()?.def().level.clone()));
            game = game.with_levels(levels.collect::<Outcome<_>>()?);
        }
        Ok(game)
    }
}

/// How a host stands.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcHostStatus {
    pub size: u32,
    /// A signal, `fc_host_stop` or a long time with no players has ended it. Set the game's data, and close it.
    pub is_stopping: bool,
    /// The next call of `fc_host_tick` saves, so this is the time to set the game's data.
    pub is_save_due: bool,
    /// Since this match began.
    pub match_seconds: f64,
    /// The level that is being played, as `fc_host_levels` names it.
    pub level: FcName,
}

impl Tagged for FcHostStatus {}

/// Reads the file, loads its levels and its save, and starts to listen. The first event is `FC_SERVER_MATCH_STARTED`.
/// On Unix it installs a handler for SIGXFSZ, so that a limit on file size fails a save and does not end the process.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_host_open(config: *const FcHostConfig, host: *mut FcHost) -> FcResult {
    guard(|| {
        let (config, out) = (read_tagged(config, "config")?, Out::new(host, "host")?);
        let (game, file) = (config.game()?, HostConfig::load(Path::new(text(config.file, "file")?))?);
        let settings = c_text(&file.settings::<serde_json::Value>()?.to_string());
        let _log = (config.is_quiet == 0).then(|| Log::start(&file));
        let hosted = Hosted {
            host: Host::open(file, &game)?,
            settings,
            game_data: OutBuffer::default(),
            outbox: Vec::new(),
            _log,
        };
        out.put(FcHost { id: HOSTS.add(FcServer::on(Backend::Hosted(Box::new(hosted)))) })
    })
}

/// Saves, tells the players and Agones, and waits for its threads. That ends its handle and its server's, even if the
/// last save fails and gives an error.
#[unsafe(no_mangle)]
pub extern "C" fn fc_host_close(host: FcHost) -> FcResult {
    guard(|| {
        let entry = SERVERS.take(host.server()?.id)?;
        HOSTS.remove(host.id)?;
        match entry.map(|entry| entry.server) {
            Some(Backend::Hosted(hosted)) => Ok(hosted.host.close().map(drop)?),
            _ => Ok(()),
        }
    })
}

/// Its server, for the `fc_server` functions. The handle lasts through every match, and ends with the host. The host
/// ticks it, carries its packets, records it and changes its level, so the functions for those give `FC_ERROR_REFUSED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_host_server(host: FcHost, server: *mut FcServer) -> FcResult {
    guard(|| {
        let found = host.server()?;
        Out::new(server, "server")?.put(found)
    })
}

/// Blocks until the next tick is due. An engine that has its own frames need not call it.
#[unsafe(no_mangle)]
pub extern "C" fn fc_host_wait(host: FcHost) -> FcResult {
    host.call(|Hosted { host, .. }| {
        host.wait();
        Ok(())
    })
}

/// Sends, saves if that is due, receives, and steps one tick. It gives `FC_NONE` if no tick is due, or if it is
/// stopping. Answer its events before each call. It does not block.
#[unsafe(no_mangle)]
pub extern "C" fn fc_host_tick(host: FcHost) -> FcResult {
    host.call(|Hosted { host, .. }| {
        host.send();
        host.receive();
        // Or a server that cannot keep up would never leave its caller's loop.
        if !host.is_stopping() && host.tick() { Ok(()) } else { Err(Failure::NONE) }
    })
}

/// As `fc_server_poll_event`. The host answers `FC_SERVER_KNOCKED` itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_host_poll_event(host: FcHost, event: *mut FcServerEvent) -> FcResult {
    guard(|| host.server()?.with_entry(|entry| entry.poll_event(Out::tagged(event, "event")?)))
}

/// How it stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_host_status(host: FcHost, status: *mut FcHostStatus) -> FcResult {
    host.call(|Hosted { host, .. }| {
        Out::tagged(status, "status")?.put(FcHostStatus {
            size: 0,
            is_stopping: host.is_stopping(),
            is_save_due: host.is_save_due(),
            match_seconds: host.match_seconds(),
            level: host.level().into(),
        })
    })
}

/// What clients connect to, as `fc_listener_join_address` gives it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_host_join_address(host: FcHost, address: *mut FcName) -> FcResult {
    host.call(|Hosted { host, .. }| {
        Out::new(address, "address")?.put(host.join_address().to_string().as_str().into())
    })
}

/// The `HOST:PORT` of its metrics, or `FC_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_host_metrics_address(host: FcHost, address: *mut FcName) -> FcResult {
    host.call(|Hosted { host, .. }| {
        Out::new(address, "address")?
            .put(host.metrics_address().ok_or(Failure::NONE)?.to_string().as_str().into())
    })
}

/// The file's `[settings]`, which are for the game's own rules, as a JSON object. It lasts as long as the host.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_host_settings(host: FcHost, json: *mut *const c_char) -> FcResult {
    host.call(|hosted| Out::new(json, "json")?.put(hosted.settings.as_ptr()))
}

/// Lists the names of the levels that it can change to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_host_levels(
    host: FcHost,
    items: *mut FcName,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    host.call(|Hosted { host, .. }| List::new(items, capacity, count)?.fill_names(host.levels()))
}

/// Begins a new match on the level with that name, which may be the present one, or if `level` is null on the next of
/// the rotation. It loads on another thread, and `FC_SERVER_MATCH_STARTED` follows. Nobody is disconnected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_host_change_level(host: FcHost, level: *const c_char) -> FcResult {
    host.call(|Hosted { host, .. }| {
        let next =
            optional_text(level, "level")?.map_or(NextLevel::Next, |name| NextLevel::Named(name.into()));
        host.change_level(next).map_err(|error| Failure::new(FcResult::FcErrorRefused, error))
    })
}

/// The game's own bytes: those that were set last, or else those in the save. They last until the next such call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_host_game_data(host: FcHost, data: *mut FcBytes) -> FcResult {
    host.call(|Hosted { host, game_data, .. }| {
        Out::new(data, "data")?.put(game_data.bytes(host.game_data().into()))
    })
}

/// Copies up to 512 MiB of the game's own, such as its scores, to keep in each save from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_host_set_game_data(host: FcHost, data: *const u8, length: usize) -> FcResult {
    host.call(|Hosted { host, .. }| {
        array(data, length, LONGEST_GAME_DATA, "data").map(|data| host.set_game_data(data.into()))
    })
}

/// Has SIGTERM and Ctrl-C set `is_stopping`, where they would end the process. The handlers are for the whole process
/// and stay installed, so do not call this in an engine's editor, or unload the library after it.
#[unsafe(no_mangle)]
pub extern "C" fn fc_host_stop_on_signals(host: FcHost) -> FcResult {
    host.call(|Hosted { host, .. }| Ok(host.stop_on_signals()?))
}

/// Sets `is_stopping`.
#[unsafe(no_mangle)]
pub extern "C" fn fc_host_stop(host: FcHost) -> FcResult {
    host.call(|Hosted { host, .. }| {
        host.stop();
        Ok(())
    })
}
