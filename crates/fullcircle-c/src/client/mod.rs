//! A client: making one, turning it over, and what it asks of the server.

mod events;
mod ghost;
mod playback;
mod rules;
mod signals;
mod source;
mod status;
mod view;

use std::ffi::c_char;
use std::sync::Mutex;

use fullcircle::sim::Kind;
use fullcircle::{
    Cache, ChaseCamera, Client, ClientConfig, ClientId, MAX_GAME_MESSAGE_BYTES, SeatKey, ViewSource,
};
use fullcircle_assets::FolderStore;
use source::Source;
pub use status::FcCorrections;

use crate::entity::kind_of;
use crate::error::{Failure, FcResult, Outcome, guard};
use crate::handles::Registry;
use crate::input::{self, FcInput};
use crate::level::FcLevel;
use crate::maths::FcPoint;
use crate::memory::{FcFlag, Out, OutBuffer, Tagged, array, optional_text, read, read_tagged, text};
use crate::model::FcModels;
use crate::numbers::{distance, time, unless_zero};
use crate::packet::FcPacket;
use crate::request::FcRequest;
use crate::setting::FcSetting;

static CLIENTS: Registry<Mutex<ClientEntry>> = Registry::new("client");

/// A client, its camera, and the buffers that the caller has pointers into.
struct ClientEntry {
    source: Source,
    camera: ChaseCamera,
    last_frames_buttons: u16,
    /// The buttons that were pressed since the last tick.
    tapped: u16,
    packet: OutBuffer,
    event: OutBuffer,
    correction: OutBuffer,
    properties: OutBuffer,
}

/// One player's connection. Once a frame: hand it packets, update it, send its packets, poll its events, and draw.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcClient {
    pub id: u64,
}

impl FcClient {
    fn on(source: Source) -> Self {
        let (camera, last_frames_buttons, tapped, packet, event, correction, properties) = Default::default();
        let entry = ClientEntry {
            source,
            camera,
            last_frames_buttons,
            tapped,
            packet,
            event,
            correction,
            properties,
        };
        Self { id: CLIENTS.add(Mutex::new(entry)) }
    }

    fn with_view(self, act: impl FnOnce(&mut dyn ViewSource) -> Outcome) -> Outcome {
        CLIENTS.with(self.id, |entry| act(entry.source.shown()))
    }

    /// For what a playback has too.
    fn call_view(self, act: impl FnOnce(&mut dyn ViewSource) -> Outcome) -> FcResult {
        guard(|| self.with_view(act))
    }

    pub fn with(self, act: impl FnOnce(&mut Client) -> Outcome) -> Outcome {
        CLIENTS.with(self.id, |entry| act(entry.source.live()?))
    }

    fn call(self, act: impl FnOnce(&mut Client) -> Outcome) -> FcResult {
        guard(|| self.with(act))
    }

    fn call_entry(self, act: impl FnOnce(&mut ClientEntry) -> Outcome) -> FcResult {
        guard(|| CLIENTS.with(self.id, act))
    }
}

/// A secret by which one server knows a player again, and gives them their seat back. All zeros is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcSeatKey {
    pub bytes: [u8; 16],
}

/// A client's settings. A member that is zero or null takes its default.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcClientConfig {
    pub size: u32,
    /// The most entity steps that one frame's replay may take. Default 1,536.
    pub replay_budget: u32,
    /// What the server's log calls the player. Default `player`.
    pub name: *const c_char,
    /// The vehicle to ask for.
    pub vehicle: *const c_char,
    /// What the game's backend gave this player to join with.
    pub token: *const c_char,
    pub seat_key: FcSeatKey,
    /// The game's own models. It needs every one that the server has, at the same version.
    pub models: FcModels,
    /// Where it keeps the levels that it has had, so that it fetches only what is new.
    pub cache_folder: *const c_char,
    /// A setting whose level the game ships with. A server with the same level sends none of it.
    pub installed: FcSetting,
    /// It gives up after hearing nothing for this long. Default 90 s.
    pub timeout: f64,
    /// In a large level, it has the ground within this distance. Default 500 m.
    pub load_distance: f32,
    /// It predicts nothing. It can still drive, a round trip late.
    pub only_watches: FcFlag,
    /// It drops ground that has been farther away than this for 5 s. Default 1,000 m, and at least 1.5 load distances.
    pub unload_distance: f32,
    /// How long the player's inputs take to show, so that less of the picture is a guess. It counts as at most 0.2 s.
    pub input_delay: f64,
}

impl Tagged for FcClientConfig {}

impl FcClientConfig {
    unsafe fn config(&self) -> Outcome<ClientConfig> {
        let mut config = ClientConfig::default().with_models(self.models.or_built_in()?);
        unless_zero(&mut config.name, optional_text(self.name, "name")?.unwrap_or_default().into());
        config.vehicle = optional_text(self.vehicle, "vehicle")?.map(Into::into);
        config.token = optional_text(self.token, "token")?.map(Into::into);
        config.seat_key = (self.seat_key.bytes != [0; 16]).then_some(SeatKey(self.seat_key.bytes));
        unless_zero(&mut config.replay_budget, self.replay_budget);
        unless_zero(&mut config.timeout, time(self.timeout, "timeout")?);
        unless_zero(&mut config.load_distance, distance(self.load_distance, "load_distance")?);
        unless_zero(&mut config.unload_distance, distance(self.unload_distance, "unload_distance")?);
        config.input_delay = time(self.input_delay, "input_delay")?;
        if self.only_watches != 0 {
            config.replay_budget = 0;
        }
        if let Some(folder) = optional_text(self.cache_folder, "cache_folder")? {
            let unusable = |error| Failure::new(FcResult::FcErrorFile, format_args!("{folder}: {error}"));
            config.cache = Some(Cache::new(FolderStore::new(folder).map_err(unusable)?));
        }
        if self.installed.id != 0 {
            config.cache.get_or_insert_with(Cache::in_memory).install(&self.installed.get()?.def().level)?;
        }
        Ok(config)
    }
}

/// Starts to join. The level and the kinds will come from the server.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_create(
    config: *const FcClientConfig,
    now: f64,
    client: *mut FcClient,
) -> FcResult {
    guard(|| {
        let (out, now) = (Out::new(client, "client")?, time(now, "now")?);
        let client = Client::new(read_tagged(config, "config")?.config()?, now);
        out.put(FcClient::on(Source::Live(Box::new(client))))
    })
}

/// Ends a client.
#[unsafe(no_mangle)]
pub extern "C" fn fc_client_destroy(client: FcClient) -> FcResult {
    guard(|| match playback::owns(client) {
        true => Err(Source::belongs_to_playback()),
        false => CLIENTS.remove(client.id),
    })
}

/// Takes a packet from a transport of your own, stamped with when it reached this machine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_handle(
    client: FcClient,
    packet: *const FcPacket,
    arrived: f64,
) -> FcResult {
    client.call(|client| {
        client.handle(read_tagged(packet, "packet")?.packet()?, time(arrived, "arrived")?);
        Ok(())
    })
}

/// The next packet for a transport of your own to send, or `FC_NONE`. Its bytes last until the next such call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_poll_packet(client: FcClient, packet: *mut FcPacket) -> FcResult {
    client.call_entry(|entry| {
        let out = Out::tagged(packet, "packet")?;
        let packet = entry.source.live()?.poll_transmit().ok_or(Failure::NONE)?;
        out.put(FcPacket::export(ClientId(0), packet, &mut entry.packet))
    })
}

/// As `fc_input_set`, for the seat that the client has now, or `FC_NONE` if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_set_control(
    client: FcClient,
    name: *const c_char,
    value: f32,
    input: *mut FcInput,
) -> FcResult {
    client.call(|client| {
        // So that a bad pointer does not wait for a seat to show.
        let _ = (text(name, "name")?, read(input, "input")?);
        let (kind, seat) = own_seat(client)?;
        input::set(kind, seat, name, value, input)
    })
}

/// As `fc_input_set_steering`, for the seat that it is in. It gives `FC_NONE` while it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_set_steering(
    client: FcClient,
    steer: f32,
    input: *mut FcInput,
) -> FcResult {
    client.call(|client| {
        read(input, "input")?;
        let (kind, seat) = own_seat(client)?;
        input::set_steering(kind, seat, steer, input)
    })
}

fn own_seat(client: &Client) -> Outcome<(&Kind, u8)> {
    let (seat, setting) = client.seat().zip(client.setting()).ok_or(Failure::NONE)?;
    let own = client.view().get(seat.entity).ok_or(Failure::NONE)?;
    Ok((kind_of(setting, own.kind.0)?, seat.index))
}

/// Replays whatever the server has corrected, predicts every tick that is due with `input`, and moves the view to
/// `now`. A button that is pressed in a frame with no tick counts in the next tick.
#[unsafe(no_mangle)]
pub extern "C" fn fc_client_update(client: FcClient, now: f64, input: FcInput) -> FcResult {
    client.call_entry(|ClientEntry { source, last_frames_buttons, tapped, .. }| {
        let (client, now) = (source.live()?, time(now, "now")?);
        let pressed = input.buttons & !std::mem::replace(last_frames_buttons, input.buttons);
        *tapped = if client.seat().is_some() { *tapped | pressed } else { 0 };
        client.update_with(now, |_| {
            FcInput { buttons: input.buttons | std::mem::take(tapped), ..input }.into()
        });
        Ok(())
    })
}

/// Asks for a seat or a joint, and predicts it if it should be granted. `FC_CLIENT_ANSWERED` follows, with this `id`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_request(
    client: FcClient,
    request: *const FcRequest,
    id: *mut u64,
) -> FcResult {
    client.call(|client| {
        let (request, id) = (read(request, "request")?.request()?, Out::new(id, "id")?);
        id.put(client.request(request)?.0)
    })
}

/// Sends up to 16,000 bytes to the server's game: up to 60 messages and 32,000 bytes a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_send(client: FcClient, data: *const u8, length: usize) -> FcResult {
    client.call(|client| Ok(client.send(array(data, length, MAX_GAME_MESSAGE_BYTES, "data")?)?))
}

/// Says where a client with no seat is looking from, so that it fetches the ground there.
#[unsafe(no_mangle)]
pub extern "C" fn fc_client_look_from(client: FcClient, place: FcPoint) -> FcResult {
    client.call(|client| place.checked().map(|place| client.look_from(place)))
}

/// Quits, with a reason for the server's log. That frees the player's seat at once. Send its packets once more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_disconnect(client: FcClient, reason: *const c_char) -> FcResult {
    client.call(|client| text(reason, "reason").map(|reason| client.disconnect(reason)))
}

/// The same for a player who means to connect again. A server with a `reconnect_grace` keeps their seat meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_disconnect_keeping_seat(
    client: FcClient,
    reason: *const c_char,
) -> FcResult {
    client.call(|client| text(reason, "reason").map(|reason| client.disconnect_keeping_seat(reason)))
}

/// A new handle to the server's setting. Ask again after `FC_CLIENT_REDEFINED`, `FC_CLIENT_KIND_ADDED` and each
/// `FC_CLIENT_JOINED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_setting(client: FcClient, setting: *mut FcSetting) -> FcResult {
    client.call_view(|client| {
        Out::new(setting, "setting")?
            .put(FcSetting::new(client.setting().ok_or_else(Failure::not_joined)?.clone()))
    })
}

/// A new handle to the level, with every edit so far. A large one has only the tiles that the client is near.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_level(client: FcClient, level: *mut FcLevel) -> FcResult {
    client.call_view(|client| {
        Out::new(level, "level")?.put(FcLevel::new(client.level().ok_or_else(Failure::not_joined)?))
    })
}
