//! A client that has joined. Each frame it reconciles, predicts, sends and draws.

use std::sync::Arc;

use fullcircle_sim::level::Level;
use fullcircle_sim::{DVec3, DefError, Entity, EntityId, Impact, Input, KindId, ModelDef, Setting};

use super::connection::{
    Connection, Datagrams, Download, Loaded, MessageLimit, ModelParts, NOT_UNDERSTOOD, STALE, Start,
    Streaming,
};
use super::interpolation::InterpolationBuffer;
use super::level_history::LevelHistory;
use super::prediction::{HORIZON, Predictor};
use super::time_sync::TimeSync;
use super::view::{Sources, View};
use super::{ClientConfig, ClientEvent, ClientStats, LinkQuality};
use crate::correction::ServerChecksum;
use crate::kinds::{Conversion, schema_of};
use crate::timeline::input_delay_ticks;
use crate::wire::Decoded;
use crate::wire::bits::Reader;
use crate::wire::coarse::Codec;
use crate::wire::message::{ToClient, ToServer};
use crate::wire::server_packet::{Item, read_items};
use crate::{ClientId, Packet, SendError};

/// The most impacts kept for one frame, whatever a server sends.
const MOST_IMPACTS: usize = 1024;

/// All that lasts for one match. Times are seconds on the caller's clock, and a `String` error is the reason for
/// giving up.
pub(super) struct Session {
    id: ClientId,
    rewind_ticks: u8,
    /// The ticks by which the picture is behind the inputs. Those ticks are still predicted, so each input goes out with
    /// its checksum, and requests and messages keep their places among the inputs.
    input_delay: u64,
    setting: Arc<Setting>,
    codec: Codec,
    level: LevelHistory,
    streaming: Streaming,
    datagrams: Datagrams,
    message_limit: MessageLimit,
    model_parts: ModelParts,
    time: TimeSync,
    predictor: Predictor,
    interpolation: InterpolationBuffer,
    /// Those that the server has sent since the last frame.
    impacts: Vec<(u64, Impact)>,
}

/// What one match's session hands on to the next.
#[derive(Clone, Copy, Default)]
pub(super) struct Carried {
    downlink_session: Option<u16>,
    /// So that no two requests of one client have the same id.
    last_request: u64,
}

impl Session {
    pub fn new(start: Start, carried: Carried, config: &ClientConfig, now: f64) -> Self {
        let Start { loaded: Loaded { setting, level, streaming }, session, tick, client, rewind_ticks } =
            start;
        let mut predictor = Predictor::new(setting.clone(), config.replay_budget as usize);
        predictor.requests_mut().skip_ids(carried.last_request);
        let mut session = Self {
            id: client,
            rewind_ticks,
            input_delay: input_delay_ticks(&setting, config.input_delay),
            codec: Codec::new(&setting),
            level,
            streaming,
            datagrams: Datagrams::new(session, carried.downlink_session, tick, now),
            message_limit: MessageLimit::default(),
            model_parts: ModelParts::default(),
            time: TimeSync::new(setting.tick_seconds(), tick, now),
            predictor,
            interpolation: InterpolationBuffer::default(),
            impacts: Vec::new(),
            setting,
        };
        session.refresh_setting();
        session
    }

    pub fn carry_over(&self) -> Carried {
        let last_request = self.predictor.requests().last_id();
        Carried { downlink_session: Some(self.datagrams.downlink_session()), last_request }
    }

    /// One frame.
    pub fn update(
        &mut self,
        now: f64,
        input_for: impl FnMut(u64) -> Input,
        connection: &mut Connection,
        view: &mut View,
        stats: &mut ClientStats,
    ) {
        self.refresh_setting();
        let horizon = self.datagrams.server_tick() + self.setting.ticks_in(HORIZON);
        stats.clock_jumps += u64::from(self.time.advance(now, horizon));
        let (clock, groundless_before) = (self.time.position(), self.predictor.groundless_steps());
        self.predictor.reconcile(
            clock.unwrap_or(0.0) as u64,
            &mut self.level,
            &mut self.interpolation,
            stats,
        );
        if let Some(clock) = clock {
            self.predictor.predict(clock as u64, self.time.first_tick_in_time(now), &self.level, input_for);
        }
        self.predictor.verify(stats);
        stats.groundless_steps += self.predictor.groundless_steps() - groundless_before;
        if let Some(packet) = self.datagrams.next_packet(now, &mut self.time, &self.predictor) {
            connection.send(Packet::Datagram(packet.encode()));
        }
        if let Some(clock) = clock {
            self.draw(view, clock, now);
            self.forget();
        }
    }

    fn draw(&mut self, view: &mut View, clock: f64, now: f64) {
        let (updated, impacts) = (self.interpolation.take_updated(), std::mem::take(&mut self.impacts));
        let (buffer, delay) = (self.predictor.buffer(), self.input_delay);
        let clock = (clock - delay as f64).max(0.0);
        // Nothing later than this tick may show yet.
        let latest = if delay == 0 { u64::MAX } else { clock as u64 };
        let shown = latest.max(self.predictor.snapshot_tick());
        let seat = self.predictor.requests().seat_at(shown);
        let sources = Sources {
            setting: &self.setting,
            level: self.level.newest(),
            prediction: buffer,
            present: buffer.frame(shown).or(buffer.present()),
            interpolation: &self.interpolation,
            own: seat.map(|seat| seat.entity),
            seat,
            known_through: self.predictor.known_through(),
            restless: self.predictor.restless().collect(),
            approved: self.predictor.own_approved().filter(|_| seat == self.predictor.seat()),
            clock,
            server_tick: self.datagrams.server_tick().min(latest),
            // The delay uses up some of the rewind. Zero would say that there is none.
            rewind_ticks: self.rewind_ticks.saturating_sub(delay as u8).max(self.rewind_ticks.min(1)),
            endings: buffer.endings().filter(|&(_, tick)| tick <= shown).collect(),
        };
        view.update(&sources, updated, &impacts, now);
    }

    /// Drops what no packet can ask about any more.
    fn forget(&mut self) {
        let server_tick = self.datagrams.server_tick();
        self.level.forget_before(self.predictor.forget(server_tick));
        let buffer = self.predictor.buffer();
        let frames = [buffer.present(), buffer.confirmed().map(|(_, frame)| frame)];
        let is_predicted = |id| frames.iter().flatten().any(|frame| frame.get(id).is_some());
        let stale = server_tick.saturating_sub(self.setting.ticks_in(STALE) + 1);
        self.interpolation.forget_departures_before(stale, is_predicted);
    }

    /// Fetches the ground within `range` of a place that moves at a velocity.
    pub fn stream(
        &mut self,
        focus: (DVec3, DVec3),
        range: f64,
        download: &mut Download,
        connection: &mut Connection,
    ) -> Result<(), String> {
        let window = self.streaming.want_near(focus, range, download, &mut self.level)?;
        download.ask(window, connection);
        self.streaming.ask_for_diffs(window, connection);
        Ok(())
    }

    /// Drops the ground that has stayed out of `range`, and returns the numbers of its tiles.
    pub fn unload_far(&mut self, focus: (DVec3, DVec3), range: f64, now: f64) -> Vec<usize> {
        self.streaming.unload_far(focus, range, now, &mut self.level)
    }

    /// A game may query the setting's own level, so that has the same tiles.
    fn refresh_setting(&mut self) {
        if let Some(setting) =
            self.level.take_unedited().and_then(|level| self.setting.with_level(level).ok())
        {
            self.setting = setting;
        }
    }

    pub fn send_game_message(&mut self, bytes: &[u8], connection: &mut Connection) -> Result<(), SendError> {
        let tick = self.next_tick();
        self.message_limit.admit(bytes.len(), tick, self.setting.ticks_in(1.0))?;
        connection.send_message(&ToServer::Game { tick, bytes: bytes.to_vec() });
        Ok(())
    }

    #[cfg(feature = "tamper")]
    pub fn forge(&mut self, now: f64, tick: u64, inputs: Vec<Input>) -> Packet {
        let mut packet = self.datagrams.empty_packet(now, &mut self.time);
        (packet.tick, packet.inputs) = (tick, inputs);
        Packet::Datagram(packet.encode())
    }
}

/// What the server sends.
impl Session {
    pub fn handle_datagram(&mut self, bytes: &[u8], arrived: f64) -> Decoded<()> {
        let mut from = Reader::new(bytes);
        let Some(header) = self.datagrams.read_header(&mut from, &self.setting)? else { return Ok(()) };
        let (tick, known) = (header.tick, |id, then| self.interpolation.at(id, then));
        for item in read_items(from, (&self.setting, &self.codec), tick, known)? {
            match item {
                Item::Fragment { index, count, bytes } => {
                    self.predictor.add_fragment(tick, (index, count), bytes)?
                }
                Item::EntityUpdates(updates) => {
                    updates
                        .into_iter()
                        .for_each(|update| self.interpolation.apply(&self.setting, tick, update));
                }
                Item::Relays(relays) => relays.iter().for_each(|relay| self.predictor.add_relay(tick, relay)),
                Item::Check { hash, follows_snapshot } => {
                    self.predictor.add_checksum(ServerChecksum { tick, hash, follows_snapshot });
                }
                Item::Impact { age, impact } if self.impacts.len() < MOST_IMPACTS => {
                    self.impacts.push((tick.saturating_sub(age), impact));
                }
                Item::Impact { .. } => {}
            }
        }
        self.datagrams.acknowledge(&header, arrived);
        self.predictor.note_server_tick(tick);
        self.time.note_report(&header, arrived);
        self.predictor.add_approval(header.approved_ago.and_then(|ago| tick.checked_sub(ago)));
        Ok(())
    }

    /// Returns what the game should be told of it.
    pub fn handle_message(
        &mut self,
        message: ToClient,
        download: &mut Download,
        view: &mut View,
    ) -> Result<Option<ClientEvent>, String> {
        let requests = self.predictor.requests_mut();
        match message {
            ToClient::Edits(edits) => {
                edits.into_iter().try_for_each(|(tick, edit)| self.level.add(tick, edit))?
            }
            ToClient::Answer(request, outcome) if requests.answer(request, outcome) => {
                return Ok(Some(ClientEvent::Answered { request, outcome: outcome.map(drop) }));
            }
            ToClient::ScheduledConditions(changes) => {
                self.predictor.scheduled_mut().add_conditions(changes)?
            }
            ToClient::ScheduledFields(base, changes) => {
                self.predictor.scheduled_mut().add_fields(base, changes)?
            }
            ToClient::Seats(seats) => {
                seats.into_iter().for_each(|(client, seat)| requests.reseat(client, seat))
            }
            ToClient::Chunk(count, chunk) => {
                if let Some(arrival) = download.take_chunk(count, &chunk)? {
                    self.streaming.take(arrival, download, &mut self.level)?;
                }
            }
            ToClient::Diff(part) if part.tile.is_some() => {
                self.streaming.take_diff(part, download, &mut self.level)?;
            }
            ToClient::Redefine { kind, part, count } => {
                self.model_parts.add(&part)?;
                let Some(count) = count else { return Ok(None) };
                let model = self.model_parts.finish()?;
                let changed = self.redefine(KindId(kind), model, count, view);
                changed.map_err(|error| format!("the server's new definition cannot work: {error}"))?;
                return Ok(Some(ClientEvent::Redefined(KindId(kind))));
            }
            ToClient::AddKinds { part, count } => {
                self.model_parts.add(&part)?;
                let Some(count) = count else { return Ok(None) };
                let setting = self.setting.extended(self.model_parts.finish()?);
                self.setting =
                    setting.map_err(|error| format!("the server's new kind cannot work: {error}"))?;
                self.convert(count, view, |_, _| None);
            }
            ToClient::ChangeKind { entity, kind, count } => {
                let setting = self.setting.clone();
                let new = setting.kind(kind).ok_or(NOT_UNDERSTOOD)?.schema();
                self.convert(count, view, |id, was| {
                    (id == entity).then(|| (schema_of(&setting, was), kind, new))
                });
                return Ok(Some(ClientEvent::KindChanged { entity, kind }));
            }
            ToClient::DefinitionCount(count) => self.datagrams.set_redefinitions(count),
            ToClient::Stowed(stowed) => {
                let walker = stowed.map(|(id, kind, values)| {
                    let state = self.setting.kind(KindId(kind)).and_then(|kind| kind.schema().state(&values));
                    state.map(|state| Entity { id, kind: KindId(kind), state }).ok_or(NOT_UNDERSTOOD)
                });
                requests.stow(walker.transpose()?);
            }
            _ => return Err(NOT_UNDERSTOOD.into()),
        }
        Ok(None)
    }

    /// Takes up a changed definition, which is the server's `count`th.
    fn redefine(
        &mut self,
        kind: KindId,
        model: ModelDef,
        count: u16,
        view: &mut View,
    ) -> Result<(), DefError> {
        let setting = self.setting.redefined(kind, model)?;
        let old = std::mem::replace(&mut self.setting, setting.clone());
        let conversion = (schema_of(&old, kind), kind, schema_of(&setting, kind));
        self.convert(count, view, |_, was| (was == kind).then_some(conversion));
        Ok(())
    }

    /// Brings all that it holds into line with the setting, after the server's `count`th change of definition.
    fn convert<'a>(
        &mut self,
        count: u16,
        view: &mut View,
        conversion: impl Fn(EntityId, KindId) -> Option<Conversion<'a>>,
    ) {
        self.interpolation.convert(&conversion);
        view.convert(&conversion);
        self.predictor.redefine(self.setting.clone(), &conversion);
        self.codec = Codec::new(&self.setting);
        self.datagrams.set_redefinitions(count);
    }
}

/// What the game reads.
impl Session {
    pub fn id(&self) -> ClientId {
        self.id
    }

    pub fn setting(&self) -> &Arc<Setting> {
        &self.setting
    }

    pub fn level(&self) -> &Level {
        self.level.newest()
    }

    pub fn link(&self) -> LinkQuality {
        self.time.quality()
    }

    /// The tick that the player's next input is for.
    pub fn next_tick(&self) -> u64 {
        self.predictor.newest_input().unwrap_or(self.datagrams.server_tick()) + 1
    }

    /// The tick that is drawn: the newest that is predicted, or else the server's, less the input delay.
    pub fn present(&self) -> u64 {
        (self.next_tick() - 1).saturating_sub(self.input_delay)
    }

    pub fn input_delay(&self) -> u64 {
        self.input_delay
    }

    pub fn interpolation(&self) -> &InterpolationBuffer {
        &self.interpolation
    }

    pub fn predictor(&self) -> &Predictor {
        &self.predictor
    }

    pub fn predictor_mut(&mut self) -> &mut Predictor {
        &mut self.predictor
    }
}
