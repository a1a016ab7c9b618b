//! A running server's turn: packets in, events, the tick, packets out.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use fullcircle::{ClientId, Server, ServerEvent};
use fullcircle_sandbox::{Sandbox};
use fullcircle_quic::{Network, ServerSocket};
use tracing::{error, info, warn};

use super::door::{Door, Refusal};
use super::http::Pending;
use super::logging::{self, Log};
use super::metrics::Metrics;
use super::orders::{enforce_bans, obey};
use super::saving::{Memory, Saver};
use super::summary::Totals;
use crate::Failure;
use crate::args::Watch;
use crate::poses::Poses;
use crate::record::Recording;

/// Metrics are refreshed and bans read again at this interval.
const BETWEEN_CHORES: Duration = Duration::from_millis(250);

pub struct Host<'a> {
    pub network: Network,
    pub socket: ServerSocket,
    pub server: Server,
    pub marshal: Sandbox,
    pub door: Door,
    pub log: &'a mut Log,
    pub metrics: Arc<Metrics>,
    pub totals: Totals,
    pub orders: Option<mpsc::Receiver<Pending>>,
    pub saver: Option<Saver>,
    pub watch: Option<Watch>,
    pub poses: Poses,
    pub recording: Recording,
    pub next_chores: Duration,
}

impl Host<'_> {
    /// Nothing that goes wrong here is a reason to end everyone's match.
    pub fn turn(&mut self) {
        self.network.sleep_until(self.server.next_tick_at());
        let started = self.network.now();
        self.socket.receive(|client, packet, arrived| self.server.handle(client, packet, arrived));
        self.take_events();
        self.reload_vehicle();
        if self.server.tick(self.network.now()) {
            self.write_poses().unwrap_or_else(|failure| {
                self.poses = Poses::default();
                error!(error = failure.to_string(), "no more poses are written");
            });
            self.marshal
                .on_tick(&mut self.server)
                .unwrap_or_else(|error| error!(%error, "a rule could not be applied"));
        }
        self.do_chores(started);
        self.take_events();
        while let Some((client, packet)) = self.server.poll_transmit() {
            self.socket.send(client, packet);
        }
        self.recording.keep_up(&mut self.server).unwrap_or_else(|failure| error!("{failure}"));
        // Only with every event taken do the marshal and the server agree on who is who.
        if let Some(mut saver) = self.saver.take_if(|saver| saver.is_due(started)) {
            saver.start(&self.server, self.memory(), started);
            self.saver = Some(saver);
        }
        let now = self.network.now();
        self.metrics.note_tick(now - started, now > self.server.next_tick_at());
        self.totals.note_tick(&self.server, started..now);
    }

    pub fn memory(&self) -> Memory {
        Memory {
            marshal: self.marshal.clone(),
            spent_tokens: self.door.spent().clone(),
            is_translated: false,
        }
    }

    pub fn take_events(&mut self) {
        while let Some(event) = self.server.poll_event() {
            logging::note(&self.server, &event, |client| self.socket.address_of(client));
            match event {
                ServerEvent::Knocked { client, ref token, ref account, .. } => {
                    let knocker = (client, self.socket.address_of(client));
                    let answer =
                        self.door.answer(&mut self.server, knocker, token.as_deref(), account.as_deref());
                    answer.unwrap_or_else(|refusal| self.turn_away(client, refusal));
                }
                ServerEvent::Refused { client, rejection, ref reason, .. } => {
                    self.note_refusal(client, rejection.key(), reason)
                }
                ServerEvent::Joined { client, .. } | ServerEvent::Returned { client, .. } => {
                    self.totals.joining += self.socket.traffic_of(client);
                }
                _ => {}
            }
            let is_back = matches!(event, ServerEvent::Returned { .. });
            let newcomer = match event {
                ServerEvent::Joined { client, .. } | ServerEvent::Returned { client, .. } => Some(client),
                _ => None,
            };
            _ = self
                .marshal
                .on_event(&mut self.server, event)
                .inspect_err(|error| error!(%error, "a rule could not be applied"));
            if let Some(client) = newcomer {
                self.see_in(client, is_back);
            }
        }
    }

    /// After the marshal has seated a newcomer, or turned it away.
    fn see_in(&mut self, client: ClientId, is_back: bool) {
        if !is_back && self.server.name_of(client).is_none() {
            return self.metrics.note_refusal("no_vehicle");
        }
        self.door.note_seated(client);
        // It may have been banned since it knocked.
        if let Err(refusal) =
            self.door.check_bans(self.server.account_of(client), self.socket.address_of(client))
        {
            self.turn_away(client, refusal);
        }
    }

    fn turn_away(&mut self, client: ClientId, (cause, reason): Refusal) {
        self.note_refusal(client, cause, &reason);
        self.server.disconnect(client, &reason);
    }

    fn note_refusal(&mut self, client: ClientId, cause: &'static str, reason: &str) {
        self.metrics.note_refusal(cause);
        self.log.refusal(client, self.socket.address_of(client), (cause, reason), self.network.now());
    }

    fn reload_vehicle(&mut self) {
        match self.watch.as_mut().and_then(|watch| watch.look(&mut self.server, self.network.now())) {
            Some(Ok(line)) => info!("{line}"),
            Some(Err(failure)) => warn!(
                error = failure.to_string(),
                "the vehicle file has an error, so the old definition stays"
            ),
            None => {}
        }
    }

    fn write_poses(&mut self) -> Result<(), Failure> {
        let world = self.server.world();
        let mut driven = self.server.players().filter_map(|(_, entity)| world.get(entity?));
        driven.try_for_each(|vehicle| self.poses.write(world.tick(), vehicle))?;
        self.poses.flush()
    }

    fn do_chores(&mut self, now: Duration) {
        if let Some((order, answer)) = self.orders.as_ref().and_then(|orders| orders.try_recv().ok()) {
            _ = answer.send(obey(order, &mut self.server, &self.socket, &mut self.door));
        }
        if now >= self.next_chores {
            self.next_chores = now + BETWEEN_CHORES;
            self.metrics.refresh(&self.server, &self.socket);
            if self.door.reload() {
                enforce_bans(&mut self.server, &self.socket, &self.door);
            }
        }
    }
}
