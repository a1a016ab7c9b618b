//! The player's side: it answers each input at once, and gives way to the server.

mod config;
mod connection;
mod events;
mod interpolation;
mod level_history;
mod prediction;
mod queries;
mod session;
mod stats;
#[cfg(feature = "tamper")]
mod tamper;
mod time_sync;
mod view;
mod view_source;

use std::collections::VecDeque;
use std::time::Duration;

use fullcircle_sim::{DVec3, Input, KindId, check_platform};

pub use config::ClientConfig;
pub use connection::Cache;
use connection::{Connection, Download, Handshake, NOT_UNDERSTOOD, ReceivedProperties};
pub use events::ClientEvent;
use prediction::Predictor;
use session::{Carried, Session};
pub use stats::{ClientStats, LinkQuality};
#[cfg(feature = "tamper")]
pub use view::Easing;
pub use view::{CameraPose, ChaseCamera, EventId, Tier, View, ViewEntity, ViewEvent};
pub use view_source::ViewSource;

use crate::request::SeatPose;
use crate::text::printable;
use crate::wire::message::{self, ToClient, ToServer};
use crate::{MAX_DATAGRAM_BYTES, Packet, Refusal, Request, RequestId, Seat, SendError};

enum Phase {
    Joining(Handshake),
    Playing(Box<Session>),
    Closed,
}

/// One connection to a server.
///
/// Call these in turn, once a frame and at any frame rate:
/// 1. [`handle`](Self::handle), for each packet that has arrived;
/// 2. [`update`](Self::update), with the player's input;
/// 3. [`poll_transmit`](Self::poll_transmit) and [`poll_event`](Self::poll_event), until they return `None`;
/// 4. [`view`](Self::view), to draw.
///
/// ```
/// use std::time::Duration;
///
/// use fullcircle::sim::Input;
/// use fullcircle::{Client, ClientConfig, ClientEvent, Packet};
/// # let (now, input) = (Duration::ZERO, Input::default());
/// # let (arrived, send) = (Vec::<(Packet, Duration)>::new(), |_: Packet| {});
///
/// let mut client = Client::new(ClientConfig::default().named("Ada"), now);
/// // In each frame, with `arrived` and `send` from a transport:
/// for (packet, time) in arrived {
///     client.handle(packet, time);
/// }
/// client.update(now, input);
/// while let Some(packet) = client.poll_transmit() {
///     send(packet);
/// }
/// while let Some(event) = client.poll_event() {
///     if let ClientEvent::Disconnected { reason, .. } = event {
///         println!("{reason}");
///     }
/// }
/// for entity in client.view().entities() {
///     println!("{} is at {}", entity.id, entity.body.position);
/// }
/// ```
pub struct Client {
    config: ClientConfig,
    phase: Phase,
    connection: Connection,
    download: Download,
    carried: Carried,
    properties: ReceivedProperties,
    /// Where the ground is wanted, and how fast that is moving.
    focus: Option<(DVec3, DVec3)>,
    view: View,
    events: VecDeque<ClientEvent>,
    stats: ClientStats,
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

impl Client {
    /// Starts to join. The level and the definitions will come from the server.
    pub fn new(config: ClientConfig, now: Duration) -> Self {
        // So that a level which comes round again is not downloaded again.
        let cache = config.cache.clone().unwrap_or_else(|| Cache::in_memory_up_to(32 << 20));
        Self {
            phase: Phase::Joining(Handshake::Greeting),
            connection: Connection::new(&config.hello(), now),
            download: Download::new(cache),
            carried: Carried::default(),
            properties: ReceivedProperties::default(),
            focus: None,
            view: View::default(),
            events: check_platform().err().map(ClientEvent::PlatformDiffers).into_iter().collect(),
            stats: ClientStats::default(),
            config,
        }
    }

    /// Takes a packet, stamped with when it reached this machine rather than when it was read.
    pub fn handle(&mut self, packet: Packet, arrived: Duration) {
        self.stats.bytes_down += packet.size() as u64;
        self.download.window.note_time(arrived);
        let seconds = arrived.as_secs_f64();
        match (packet, &mut self.phase) {
            // A datagram can overtake the message that says start.
            (_, Phase::Closed) | (Packet::Datagram(_), Phase::Joining(_)) => return,
            (Packet::Close(reason), _) => self.end(printable(&reason)),
            // A message cannot be skipped as a datagram can: the client would be on other ground for good.
            (Packet::Message(bytes), _) => {
                self.handle_message(&bytes, seconds)
                    .unwrap_or_else(|reason| self.disconnect_keeping_seat(&printable(&reason)));
            }
            (Packet::Datagram(bytes), Phase::Playing(session)) => {
                if bytes.len() > MAX_DATAGRAM_BYTES || session.handle_datagram(&bytes, seconds).is_err() {
                    self.stats.bad_packets += 1;
                    return;
                }
            }
        }
        self.connection.note_heard(arrived);
    }

    /// An error is the reason for giving up.
    fn handle_message(&mut self, bytes: &[u8], arrived: f64) -> Result<(), String> {
        match (message::decode(bytes).map_err(|_| NOT_UNDERSTOOD)?, &mut self.phase) {
            (_, Phase::Closed) => {}
            (ToClient::ChangeLevel, _) => self.change_level(),
            (ToClient::Game(bytes), _) => self.events.push_back(ClientEvent::Message(bytes)),
            (ToClient::Properties(updates), _) => {
                for update in updates {
                    self.events.extend(self.properties.apply(update)?);
                }
                self.properties.acknowledge(bytes.len(), &mut self.connection);
            }
            (message, Phase::Joining(handshake)) => {
                let models = &self.config.models;
                if let Some(start) =
                    handshake.handle(message, models, &mut self.download, &mut self.connection)?
                {
                    let session = Session::new(start, self.carried, &self.config, arrived);
                    self.phase = Phase::Playing(Box::new(session));
                    self.events.push_back(ClientEvent::Joined);
                }
            }
            (message, Phase::Playing(session)) => {
                let known = session.setting().kinds().len();
                self.events.extend(session.handle_message(message, &mut self.download, &mut self.view)?);
                let added = known..session.setting().kinds().len();
                self.events.extend(added.map(|index| ClientEvent::KindAdded(KindId(index as u16))));
            }
        }
        Ok(())
    }

    /// Drops the match, or the download of it, and waits for a welcome to the next.
    fn change_level(&mut self) {
        if let Phase::Playing(session) =
            std::mem::replace(&mut self.phase, Phase::Joining(Handshake::Greeting))
        {
            let refuse = |request| ClientEvent::Answered { request, outcome: Err(Refusal::NotJoined) };
            self.events.extend(session.predictor().requests().unanswered().map(refuse));
            self.events.push_back(ClientEvent::LevelChanging);
            (self.carried, self.focus) = (session.carry_over(), None);
            self.view.clear();
        }
        self.properties.forget_entities();
        self.download.restart();
        self.connection.send_message(&ToServer::ChangingLevel);
    }

    /// Replays whatever the server has corrected, predicts every tick that is due with `input`, and
    /// moves the view to `now`.
    ///
    /// A frame may hold no tick, so hold a button until [`fresh_ticks`](Self::fresh_ticks) is not empty.
    pub fn update(&mut self, now: Duration, input: Input) {
        self.update_with(now, |_| input);
    }

    /// As [`update`](Self::update), with an input for each tick. It asks once for each, in order.
    pub fn update_with(&mut self, now: Duration, input_for: impl FnMut(u64) -> Input) {
        self.connection.note_update(now);
        self.download.window.note_time(now);
        if self.connection.silence() > self.config.timeout {
            self.disconnect_keeping_seat("the client heard nothing from the server for too long");
        }
        self.stream(now).unwrap_or_else(|reason| self.disconnect_keeping_seat(&printable(&reason)));
        if let Phase::Playing(session) = &mut self.phase {
            session.update(
                now.as_secs_f64(),
                input_for,
                &mut self.connection,
                &mut self.view,
                &mut self.stats,
            );
        }
    }

    /// Fetches the ground around the own vehicle, or around where it last was, and drops what is far from there.
    fn stream(&mut self, now: Duration) -> Result<(), String> {
        let Phase::Playing(session) = &mut self.phase else { return Ok(()) };
        if let Some(own) = self.view.own() {
            self.focus = Some((own.body.position, own.body.velocity.as_dvec3()));
        }
        let Some(focus) = self.focus else { return Ok(()) };
        let kept = self.config.unload_distance.max(1.5 * self.config.load_distance);
        self.events.extend(
            session.unload_far(focus, kept, now.as_secs_f64()).into_iter().map(ClientEvent::TileUnloaded),
        );
        session.stream(focus, self.config.load_distance, &mut self.download, &mut self.connection)
    }

    /// Says where a client with no seat is looking from, so that it fetches the ground there. Say it again after
    /// each [`Joined`](ClientEvent::Joined), since a change of level forgets it.
    pub fn look_from(&mut self, place: DVec3) {
        self.focus = Some((place, DVec3::ZERO));
    }

    /// Sends a message to the server's game. It arrives whole, once and in order. The server hands it over when
    /// it reaches the tick that the client's inputs have reached now, so it can be [about what is on the
    /// screen](crate::Server::as_seen_by).
    pub fn send(&mut self, bytes: &[u8]) -> Result<(), SendError> {
        let Phase::Playing(session) = &mut self.phase else { return Err(SendError::NotJoined) };
        session.send_game_message(bytes, &mut self.connection)
    }

    /// Asks for a seat or a joint, from the next tick. If the client expects the server to grant it, it
    /// predicts that at once. [`ClientEvent::Answered`] follows either way.
    pub fn request(&mut self, request: Request) -> Result<RequestId, Refusal> {
        let is_expected = if let Request::Sit(seat) = request { self.expects(seat) } else { true };
        let on_foot = self.own().filter(|_| self.is_on_foot());
        let Phase::Playing(session) = &mut self.phase else { return Err(Refusal::NotJoined) };
        let tick = session.next_tick();
        let id = session.predictor_mut().requests_mut().add(tick, request, is_expected, on_foot)?;
        self.connection.send_message(&ToServer::Request { id, tick, request });
        Ok(id)
    }

    /// Whether a seat is free and within reach, as things are drawn.
    fn expects(&self, wanted: Seat) -> bool {
        let pose = |seat: Seat| {
            let drawn = self.view.get(seat.entity)?;
            SeatPose::new(self.setting()?.kind(drawn.kind)?, drawn.body, seat).ok()
        };
        let is_free = self.seated().all(|(client, seat)| seat != wanted || Some(client) == self.id());
        is_free
            && pose(wanted)
                .zip(self.seat().and_then(pose))
                .is_some_and(|(wanted, present)| !wanted.is_walker() && present.reaches(&wanted))
    }

    /// Whether its [`seat`](Self::seat) is that of a character or a proxy.
    pub fn is_on_foot(&self) -> bool {
        let Some((session, own)) = self.session().zip(self.own()) else { return false };
        let kind = self.view.get(own).and_then(|drawn| session.setting().kind(drawn.kind));
        kind.map_or(session.predictor().requests().stowed() == Some(own), |kind| kind.is_walker())
    }

    /// The next packet to send.
    pub fn poll_transmit(&mut self) -> Option<Packet> {
        self.connection.poll_transmit().inspect(|packet| self.stats.bytes_up += packet.size() as u64)
    }

    /// The next thing that the game should know.
    pub fn poll_event(&mut self) -> Option<ClientEvent> {
        self.events.pop_front()
    }

    /// What to draw.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// Quits, with a reason for the server's log. The server frees the player's place at once.
    pub fn disconnect(&mut self, reason: &str) {
        self.close(Packet::quit(reason), reason);
    }

    /// Ends the connection as if it had been lost, so that the server [keeps the
    /// seat](crate::ServerConfig::reconnect_grace) for a new client with the same seat key or account.
    pub fn disconnect_keeping_seat(&mut self, reason: &str) {
        self.close(Packet::Close(reason.to_owned()), reason);
    }

    fn close(&mut self, packet: Packet, reason: &str) {
        if !matches!(self.phase, Phase::Closed) {
            self.connection.send(packet);
            self.end(reason.to_owned());
        }
    }

    fn session(&self) -> Option<&Session> {
        if let Phase::Playing(session) = &self.phase { Some(session) } else { None }
    }

    fn predictor(&self) -> Option<&Predictor> {
        self.session().map(Session::predictor)
    }

    fn end(&mut self, reason: String) {
        self.phase = Phase::Closed;
        self.view.clear_events();
        self.events.push_back(ClientEvent::Disconnected { reason });
    }
}
