//! A server under the stock rules, whose clients come and go as a test says.

use std::collections::BTreeMap;
use std::time::Duration;

use fullcircle::sim::level::Spawn;
use fullcircle::sim::{DVec3, EntityId, Input, SettingDef};
use fullcircle::{
    Client, ClientConfig, ClientEvent, ClientId, Packet, Refusal, SeatKey, Server, ServerConfig, ServerEvent,
};
use fullcircle_assets::props;
use fullcircle_lab::FRAME_TIME;
use fullcircle_sandbox::{Command, Sandbox};

use crate::setup::*;

/// It takes each token for the name of an account.
pub struct Lobby {
    pub server: Server,
    pub sandbox: Sandbox,
    pub clients: BTreeMap<u64, Client>,
    /// Why each client that is out of the game is.
    pub farewells: BTreeMap<u64, String>,
    pub answers: Vec<Result<(), Refusal>>,
    pub events: Vec<ServerEvent>,
    pub driver: fn(u64) -> Input,
    pub now: Duration,
}

pub fn lobby_def() -> SettingDef {
    let mut def = car_park();
    // Players get the first, and it needs a hitch.
    def.definitions.sort_by_key(|definition| definition.name != "saloon");
    def.definitions.extend(props().into_iter().chain([Command::person()]));
    def.level.spawns =
        (0..30).map(|place| Spawn { at_m: [8.0 * f64::from(place), 0.0, 0.0], heading_deg: 0.0 }).collect();
    def
}

pub fn keeping_seats() -> ServerConfig {
    let mut config = ServerConfig::default();
    (config.reconnect_grace, config.vets_newcomers) = (Duration::from_secs(10), true);
    config
}

impl Lobby {
    pub fn new(config: ServerConfig) -> Self {
        let world = world_of(lobby_def());
        Self::around(Server::new(world, config, Duration::ZERO).unwrap(), Sandbox::default())
    }

    pub fn around(server: Server, sandbox: Sandbox) -> Self {
        let mut lobby = Self {
            server,
            sandbox,
            clients: BTreeMap::new(),
            farewells: BTreeMap::new(),
            answers: Vec::new(),
            events: Vec::new(),
            driver: on_the_brakes,
            now: Duration::ZERO,
        };
        lobby.take_events();
        lobby
    }

    /// Joins with a seat key and a token, and returns what the client then drives.
    pub fn join(&mut self, id: u64, key: u8, token: Option<&str>) -> Option<EntityId> {
        let mut config = ClientConfig::default();
        (config.seat_key, config.token) = (Some(SeatKey([key; 16])), token.map(Into::into));
        self.farewells.remove(&id);
        self.clients.insert(id, Client::new(config, self.now));
        self.run(1.0);
        self.clients.get(&id)?.own()
    }

    /// Parks one car within reach of another's seats.
    pub fn put_beside(&mut self, car: EntityId, other: EntityId) {
        let place = self.server.world().get(other).unwrap().state.body();
        self.server.teleport(car, place.position + DVec3::X * 2.5, place.rotation).unwrap();
        self.run(0.5);
    }

    pub fn drop_connection(&mut self, id: u64) {
        self.clients.remove(&id);
        self.server.handle(ClientId(id), Packet::Close("the connection was lost".into()), self.now);
        self.run(0.1);
    }

    pub fn run(&mut self, seconds: f64) {
        for _ in 0..(seconds * 60.0) as u64 {
            self.now += FRAME_TIME;
            self.clients.retain(|&id, client| {
                client.update_with(self.now, self.driver);
                self.server.exchange(ClientId(id), client, self.now);
                while let Some(event) = client.poll_event() {
                    match event {
                        ClientEvent::Disconnected { reason, .. } => _ = self.farewells.insert(id, reason),
                        ClientEvent::Answered { outcome, .. } => self.answers.push(outcome),
                        _ => {}
                    }
                }
                !self.farewells.contains_key(&id)
            });
            self.take_events();
            while self.server.tick(self.now) {
                self.sandbox.on_tick(&mut self.server).unwrap();
            }
            self.take_events();
        }
    }

    fn take_events(&mut self) {
        while let Some(event) = self.server.poll_event() {
            if let ServerEvent::Knocked { client, token, account, .. } = &event {
                _ = self.server.accept(*client, token.as_deref().or(account.as_deref()));
            }
            self.events.push(event.clone());
            self.sandbox.on_event(&mut self.server, event).unwrap();
        }
    }
}
