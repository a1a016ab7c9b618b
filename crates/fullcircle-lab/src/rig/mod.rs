//! A server and its clients, joined by wires and watched by the meter.

mod serving;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use fullcircle::sim::{EntityId, Input, Setting, World};
use fullcircle::{
    Client, ClientConfig, ClientEvent, ClientId, Seat, Server, ServerConfig, ServerEvent, ServerStats,
};

use crate::baseline::{BaselineClient, BaselineServer};
use crate::link::{Wires, may_have_outages, outage_ends};
use crate::meter::{self, Meter};
use crate::{Driver, FRAME_TIME, Figures, LabError, Link, Netcode, Player, Settling, Transport};

/// With no time between frames, the next tick would never come.
const SHORTEST_FRAME: Duration = Duration::from_micros(100);
/// After a run, the peers get this long to agree, and must then go on agreeing for the second.
const LONGEST_DRAIN: Duration = Duration::from_secs(60);
const AGREEMENT: Duration = Duration::from_secs(2);
/// Vehicles that coast for longer are stopped, as if their drivers had gone. On hills they would roll on for
/// minutes, and whatever they woke would be news that is still on its way.
const COASTING: Duration = Duration::from_secs(5);
/// Other netcode that still disagrees when all has slept for this long never will agree.
const HOPELESS: Duration = Duration::from_secs(5);

/// The real server and real clients in one process. The [crate's example](crate) runs one.
pub struct Rig {
    /// The real thing.
    pub server: Server,
    /// In the order in which they were added.
    pub players: Vec<Player>,
    /// The server does nothing until then.
    pub server_frozen_until: Duration,
    /// For players added from now on. The rig chooses their names.
    pub client_config: ClientConfig,
    /// For players added from now on.
    pub frame_time: Duration,
    /// The server's events, for whoever plays the game's part. The oldest are dropped past 4,096.
    pub events: VecDeque<ServerEvent>,
    netcode: Netcode,
    /// Under other netcode this has the clients, and the server only keeps the world.
    host: Option<BaselineServer>,
    view_distance: f64,
    link: Link,
    wires: Box<dyn Wires>,
    random: Rng,
    pub(crate) meter: Meter,
}

impl Rig {
    /// A server for `world`, with nobody connected.
    pub fn new(world: World, link: Link, transport: Transport, seed: u64) -> Result<Self, LabError> {
        Self::configured(world, ServerConfig::default(), link, transport, seed)
    }

    /// As [`new`](Self::new), with other settings for the server.
    pub fn configured(
        world: World,
        config: ServerConfig,
        link: Link,
        transport: Transport,
        seed: u64,
    ) -> Result<Self, LabError> {
        let (wires, mut meter) = (transport.wires(&link, seed)?, Meter::new(&world));
        meter.has_outages = may_have_outages(&link);
        let view_distance = config.view_distance;
        let server = Server::new(world, config, wires.now())?;
        let random = Rng::with_seed(seed).fork();
        Ok(Self {
            server,
            players: Vec::new(),
            server_frozen_until: Duration::ZERO,
            client_config: ClientConfig::default(),
            frame_time: FRAME_TIME,
            events: VecDeque::new(),
            netcode: Netcode::Fullcircle,
            host: None,
            view_distance,
            link,
            wires,
            random,
            meter,
        })
    }

    /// Puts other netcode in the place of ours, before any player is added. Ours has only its own way to settle.
    pub fn use_netcode(&mut self, netcode: Netcode, settling: Settling) -> Result<(), LabError> {
        let unsuitable = |problem: &str| Err(LabError::Unsuitable(problem.into()));
        match netcode {
            _ if !self.players.is_empty() => {
                return unsuitable("the netcode cannot change once there are players");
            }
            Netcode::Fullcircle | Netcode::WorldRollback if settling != Settling::Ours => {
                return unsuitable(
                    "clients that simulate loose objects exactly cannot settle them another way",
                );
            }
            _ => {}
        }
        self.netcode = netcode;
        self.host = netcode.design().map(|design| BaselineServer::new(design, settling, self.view_distance));
        self.meter.predicts = netcode.predicts();
        Ok(())
    }

    /// The server's counts. Other netcode has only its missed inputs and its bits.
    pub fn stats(&self) -> ServerStats {
        self.host.as_ref().map_or(self.server.stats(), |host| host.stats)
    }

    /// Who is in a seat.
    pub fn occupant(&self, seat: Seat) -> Option<ClientId> {
        self.players.iter().filter_map(|player| player.id).find(|&client| self.seat_of(client) == Some(seat))
    }

    fn seat_of(&self, client: ClientId) -> Option<Seat> {
        self.host.as_ref().map_or_else(|| self.server.seat_of(client), |host| host.seat_of(client))
    }

    /// A player's id, if they are in the game and have no seat.
    pub(crate) fn unseated(&self, index: usize) -> Option<ClientId> {
        let player =
            Some(&self.players[index]).filter(|it| it.entity.is_none() && it.disconnected.is_none())?;
        player.id.filter(|&client| self.host.is_some() || self.server.name_of(client).is_some())
    }

    pub(crate) fn reseat(&mut self, client: ClientId, vehicle: EntityId) -> Result<(), LabError> {
        match &mut self.host {
            Some(host) => host.seat(client, Some(Seat::driver(vehicle))),
            None => self.server.seat(client, Some(vehicle))?,
        }
        Ok(())
    }

    /// Whether every player sees their own vehicle.
    pub(crate) fn is_everyone_in(&self) -> bool {
        self.players.iter().all(|player| player.screen().view().own().is_some())
    }

    /// The time on the rig's clock, which is also the server's.
    pub fn now(&self) -> Duration {
        self.wires.now()
    }

    /// The server's setting.
    pub fn setting(&self) -> Arc<Setting> {
        self.server.world().setting().clone()
    }

    /// Changes every player's link, for packets from now on.
    pub fn set_link(&mut self, link: Link) {
        self.meter.has_outages |= may_have_outages(&link);
        self.wires.set_link(&link);
        self.link = link;
    }

    /// Begins a new match in an empty world of the same tick rate. Ticks and entity ids count on from the last, so that
    /// each names one thing in a whole run.
    pub(crate) fn change_level(&mut self, mut world: World) -> Result<(), LabError> {
        world.reset(self.server.world().tick());
        world.skip_ids_to(self.server.world().next_id());
        self.server.change_level(world, self.now())?;
        self.meter.change_level(self.now());
        self.players.iter_mut().for_each(|player| (player.entity, player.seat) = (None, 0));
        Ok(())
    }

    /// Connects a player, who is seated in `entity` on joining. Returns its place in `players`.
    pub fn add_player(
        &mut self,
        entity: Option<EntityId>,
        driver: impl Driver + 'static,
    ) -> Result<usize, LabError> {
        let (index, wire) = (self.players.len(), self.connect()?);
        let config = self.config_for(index);
        // No two machines agree on the time, or draw at the same moment.
        let local = Duration::from_secs_f64(1000.0 * self.random.f64());
        self.players.push(Player {
            predicts: config.replay_budget > 0 && self.netcode.predicts(),
            guest: self.guest_for(index, local),
            is_extra: false,
            client: Client::new(config, local),
            driver: Box::new(driver),
            frame_time: self.frame_time,
            next_frame: self.now() + FRAME_TIME.mul_f64(self.random.f64()),
            clock_rate: 1.0,
            entity,
            seat: 0,
            answers: Vec::new(),
            messages: Vec::new(),
            wire,
            id: None,
            disconnected: None,
            clock: (self.now(), local),
        });
        self.meter.add_player();
        Ok(index)
    }

    /// Gives a player who has left a new client on a new connection, and its seat back when it has joined.
    pub fn reconnect(&mut self, index: usize) -> Result<(), LabError> {
        let (wire, config, now) = (self.connect()?, self.config_for(index), self.now());
        let local = self.players[index].local_time(now);
        let (guest, player) = (self.guest_for(index, local), &mut self.players[index]);
        (player.client, player.guest) = (Client::new(config, local), guest);
        (player.wire, player.id, player.disconnected) = (wire, None, None);
        self.meter.rejoining(index);
        Ok(())
    }

    fn connect(&mut self) -> Result<usize, LabError> {
        self.wires.connect()?;
        Ok(self.players.iter().map(|player| player.wire + 1).max().unwrap_or(0))
    }

    fn guest_for(&self, index: usize, now: Duration) -> Option<BaselineClient> {
        self.netcode.design().map(|design| BaselineClient::new(design, self.setting(), index, now))
    }

    fn config_for(&self, index: usize) -> ClientConfig {
        let mut config = self.client_config.clone();
        config.name = index.to_string();
        config
    }

    /// Marks the end of something that the player could not foresee. The meter times its recovery.
    pub(crate) fn disturbed(&mut self, player: usize, until: Duration) {
        self.meter.players[player].disturbances.push(until);
    }

    /// Runs every frame that comes before the server's next tick, and then that tick.
    pub fn tick(&mut self) -> Result<(), LabError> {
        let due = self.server.next_tick_at().max(self.server_frozen_until);
        let frames =
            self.players.iter().enumerate().map(|(index, player)| Reverse((player.next_frame, index)));
        let mut frames: BinaryHeap<_> = frames.collect();
        while let Some(Reverse((at, index))) = frames.pop().filter(|Reverse((at, _))| *at < due) {
            self.wires.wait_until(at);
            self.frame(index);
            frames.push(Reverse((self.players[index].next_frame, index)));
        }
        self.wires.wait_until(due);
        self.serve()
    }

    /// Ticks until so many more seconds have passed.
    pub fn run(&mut self, seconds: f64) -> Result<(), LabError> {
        let end = Duration::try_from_secs_f64(seconds).ok().and_then(|length| self.now().checked_add(length));
        let end =
            end.ok_or_else(|| LabError::Unsuitable(format!("a rig cannot run for {seconds} seconds")))?;
        while self.server.next_tick_at() <= end {
            self.tick()?;
        }
        Ok(())
    }

    /// Ends the run: releases every input, lets the link drain, and works out the figures.
    pub fn finish(&mut self) -> Result<Figures, LabError> {
        let end = self.now();
        self.meter.stop(self.server.world(), &outage_ends(&self.link, end), end);
        self.set_link(Link::new(self.link.rtt_ms, 0.0, 0.0));
        self.server_frozen_until = end;
        for player in &mut self.players {
            (player.driver, player.clock_rate) = (Box::new(|_| Input::default()), 1.0);
        }
        let (mut agreed_since, mut stirred_at, mut dissenter, mut is_stopping) = (end, end, 0, false);
        while self.now() < (agreed_since + AGREEMENT).min(end + LONGEST_DRAIN).min(stirred_at + HOPELESS) {
            if self.host.is_none() || self.server.world().awake().len() > 0 {
                stirred_at = self.now();
            }
            if !is_stopping && self.now() > end + COASTING {
                is_stopping = true;
                self.stop_vehicles();
            }
            self.tick()?;
            // Whoever disagreed last is the likeliest to do so again.
            if let Some(index) =
                meter::dissenter(self.server.world(), self.view_distance, &self.players, dissenter)
            {
                dissenter = index;
                agreed_since = self.now();
            }
        }
        let disconnects = self.players.iter().filter(|player| self.is_out(player)).count();
        let is_everyone_there = disconnects == 0 && !self.players.is_empty();
        let converged = is_everyone_there && self.now() >= agreed_since + AGREEMENT;
        Ok(self.meter.figures(converged, disconnects, self.now()))
    }

    /// A client that has frozen, or hears nothing, does not know that the server has dropped it.
    fn is_out(&self, player: &Player) -> bool {
        let is_served = |id| self.host.is_some() || self.server.players().any(|(client, _)| client == id);
        player.disconnected.is_some() || !player.id.is_some_and(is_served)
    }

    pub(crate) fn stop_vehicles(&mut self) {
        let world = self.server.world();
        for player in &mut self.players {
            let kind = player.entity.and_then(|id| world.setting().kind(world.get(id)?.kind));
            let safe = kind.map(|kind| kind.safe_input_at(player.seat)).unwrap_or_default();
            player.driver = Box::new(move |_| safe);
        }
    }

    fn frame(&mut self, index: usize) {
        let (now, player) = (self.wires.now(), &mut self.players[index]);
        let local = player.local_time(now);
        player.look(local);
        let (before, started) = (self.meter.before_frame(player.screen()), Instant::now());
        while let Some((packet, arrived)) = self.wires.receive_down(player.wire) {
            player.handle(packet, arrived);
        }
        let inputs = player.update(local);
        let took = started.elapsed();
        while let Some(packet) = player.poll_transmit() {
            self.meter.sent_up(index, &packet, now);
            self.wires.send_up(player.wire, packet);
        }
        if let Some((client, correction)) = player.id.zip(player.client.correction()) {
            match self.meter.counts(index, now) {
                true => self.server.record_correction(client, correction),
                false => self.server.record_uncounted_correction(client, correction),
            }
        }
        while let Some(event) = player.poll_event() {
            match event {
                ClientEvent::Joined if !player.is_extra => self.meter.joined(index, now),
                ClientEvent::Answered { outcome, .. } => player.answers.push(outcome),
                ClientEvent::Message(bytes) => player.messages.push(bytes),
                ClientEvent::Disconnected { reason, .. } => player.disconnected = Some(reason),
                _ => {}
            }
        }
        self.meter.after_frame(index, player, before, &inputs, took, now);
        self.meter.observe_others(index, player.screen(), self.server.world(), now);
        player.clock = (now, local);
        let frame_time = player.frame_time.max(SHORTEST_FRAME);
        player.next_frame = (player.next_frame + frame_time).max(now + frame_time / 4);
    }
}
