//! A server and its clients, joined by wires and watched by the meter.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use fullcircle::sim::{EntityId, Input, Setting, World};
use fullcircle::{Client, ClientConfig, ClientEvent, ClientId, Seat, Server, ServerConfig, ServerEvent};

use crate::link::Wires;
use crate::meter::{self, Meter};
use crate::{Driver, Figures, LabError, Link, Player, Transport};

/// Sixty frames a second, which is what bots draw at unless told otherwise.
pub const FRAME_TIME: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// After a run, the peers get this long to agree, and must then go on agreeing for the second.
const LONGEST_DRAIN: Duration = Duration::from_secs(60);
const AGREEMENT: Duration = Duration::from_secs(2);
/// Vehicles that coast for longer are stopped, as if their drivers had gone. On hills they would roll on for
/// minutes, and whatever they woke would be news that is still on its way.
const COASTING: Duration = Duration::from_secs(5);

const EVENTS_KEPT: usize = 4096;

/// The real server and real clients in one process.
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
        meter.has_outages = link.may_have_outages();
        let server = Server::new(world, config, wires.now())?;
        let random = Rng::with_seed(seed).fork();
        Ok(Self {
            server,
            players: Vec::new(),
            server_frozen_until: Duration::ZERO,
            client_config: ClientConfig::default(),
            frame_time: FRAME_TIME,
            events: VecDeque::new(),
            link,
            wires,
            random,
            meter,
        })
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
        self.meter.has_outages |= link.may_have_outages();
        self.wires.set_link(&link);
        self.link = link;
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
            predicts: config.replay_budget > 0,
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
        let player = &mut self.players[index];
        player.client = Client::new(config, player.local_time(now));
        (player.wire, player.id, player.disconnected) = (wire, None, None);
        self.meter.rejoining(index);
        Ok(())
    }

    fn connect(&mut self) -> Result<usize, LabError> {
        self.wires.connect()?;
        Ok(self.players.iter().map(|player| player.wire + 1).max().unwrap_or(0))
    }

    fn config_for(&self, index: usize) -> ClientConfig {
        let mut config = self.client_config.clone();
        config.name = index.to_string();
        config
    }

    /// Marks the end of something that the player could not foresee. The meter times its recovery.
    pub fn disturbed(&mut self, player: usize, until: Duration) {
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
        let end = self.now() + Duration::from_secs_f64(seconds);
        while self.server.next_tick_at() <= end {
            self.tick()?;
        }
        Ok(())
    }

    /// Ends the run: releases every input, lets the link drain, and works out the figures.
    pub fn finish(&mut self) -> Result<Figures, LabError> {
        let end = self.now();
        self.meter.stop(self.server.world(), &self.link.outage_ends(end), end);
        self.set_link(Link::new(self.link.rtt_ms, 0.0, 0.0));
        self.server_frozen_until = end;
        for player in &mut self.players {
            (player.driver, player.clock_rate) = (Box::new(|_| Input::default()), 1.0);
        }
        let (mut agreed_since, mut dissenter, mut is_stopping) = (end, 0, false);
        while self.now() < (agreed_since + AGREEMENT).min(end + LONGEST_DRAIN) {
            if !is_stopping && self.now() > end + COASTING {
                is_stopping = true;
                self.stop_vehicles();
            }
            self.tick()?;
            // Whoever disagreed last is the likeliest to do so again.
            if let Some(index) = meter::dissenter(self.server.world(), &self.players, dissenter) {
                dissenter = index;
                agreed_since = self.now();
            }
        }
        let disconnects = self.players.iter().filter(|player| player.disconnected.is_some()).count();
        Ok(self.meter.figures(self.now() >= agreed_since + AGREEMENT, disconnects, self.now()))
    }

    fn stop_vehicles(&mut self) {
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
        player.driver.look(&mut player.client, local);
        let before = self.meter.before_frame(&player.client);

        let (started, mut inputs) = (Instant::now(), Vec::new());
        while let Some((packet, arrived)) = self.wires.receive_down(player.wire) {
            player.client.handle(packet, player.local_time(arrived));
        }
        player.client.update_with(local, |tick| {
            let input = player.driver.input(tick);
            inputs.push((tick, input));
            input
        });
        let took = started.elapsed();

        while let Some(packet) = player.client.poll_transmit() {
            self.meter.sent_up(index, &packet, now);
            self.wires.send_up(player.wire, packet);
        }
        while let Some(event) = player.client.poll_event() {
            match event {
                ClientEvent::Joined if !player.is_extra => self.meter.joined(index, now),
                ClientEvent::Answered { outcome, .. } => player.answers.push(outcome),
                ClientEvent::Message(bytes) => player.messages.push(bytes),
                ClientEvent::Disconnected { reason } => player.disconnected = Some(reason),
                _ => {}
            }
        }
        self.meter.after_frame(index, &player.client, before, &inputs, took, now);
        player.clock = (now, local);
        player.next_frame = (player.next_frame + player.frame_time).max(now + player.frame_time / 4);
    }

    fn serve(&mut self) -> Result<(), LabError> {
        let Self { server, players, wires, meter, events, .. } = self;
        let mut index_of: BTreeMap<ClientId, usize> =
            players.iter().enumerate().filter_map(|(index, player)| Some((player.id?, index))).collect();
        wires.receive_up(&mut |client, packet, arrived| {
            index_of
                .get(&client)
                .inspect(|&&index| meter.arrived(index, &packet, arrived, server.world().tick()));
            server.handle(client, packet, arrived);
        });
        while let Some(event) = server.poll_event() {
            if let ServerEvent::Joined { client, ref name, .. } = event
                && let Ok(index) = name.parse::<usize>()
                && let Some(player) = players.get_mut(index)
            {
                index_of.insert(client, index);
                player.id = Some(client);
                server.seat_in(client, player.entity.map(|entity| Seat { entity, index: player.seat }))?;
            }
            events.push_back(event);
        }
        let (now, started) = (wires.now(), Instant::now());
        if server.tick(now) {
            let took = started.elapsed();
            for player in players.iter_mut().filter(|player| player.disconnected.is_none()) {
                if let Some(seat) = player.id.map(|client| server.seat_of(client)) {
                    (player.entity, player.seat) =
                        (seat.map(|seat| seat.entity), seat.map_or(0, |seat| seat.index));
                }
            }
            meter.after_tick(server, players, took, now);
        }
        // Nobody joins in a tick, so these need no answer.
        events.extend(std::iter::from_fn(|| server.poll_event()));
        events.drain(..events.len().saturating_sub(EVENTS_KEPT));
        while let Some((client, packet)) = server.poll_transmit() {
            index_of.get(&client).inspect(|&&index| meter.sent_down(index, &packet, now));
            wires.send_down(client, packet);
        }
        Ok(())
    }
}
