//! A race on a small oval, with real clients over a bad link.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::time::Duration;

use fullcircle::save::Save;
use fullcircle::sim::level::{LevelDef, Route, TerrainDef};
use fullcircle::sim::{Body, DVec3, EntityId, Input, Setting, SettingDef, World, def};
use fullcircle::transport::{BadLink, Link};
use fullcircle::{Client, ClientConfig, ClientEvent, ClientId, Packet, SeatKey, Server, ServerConfig};
use fullcircle_assets::{preset, surfaces};
use fullcircle_sandbox::race::{Entry, Phase, Race, Settings, Standings, dress};
use fullcircle_sandbox::{Driver, ModeBot};

/// Half the length of a straight, and the radius of a bend. The lap is 357 m, and starts at (-30, -25) towards +X.
const STRAIGHT: f64 = 50.0;
const BEND: f64 = 25.0;

/// A road 14 m wide, in grass.
pub fn oval() -> LevelDef {
    let ground = |x: f64, z: f64| {
        let from_middle = (x.abs() - STRAIGHT).max(0.0).hypot(z) - BEND;
        (0.0, if from_middle.abs() < 7.0 { surfaces::ASPHALT } else { surfaces::GRASS })
    };
    let bend = |side: f64| {
        let angles = (0..=24).map(|step| PI * f64::from(step) / 24.0);
        angles.map(move |angle| [side * (STRAIGHT + BEND * angle.sin()), 0.0, -side * BEND * angle.cos()])
    };
    let points_m = [[-30.0, 0.0, -BEND]].into_iter().chain(bend(1.0)).chain(bend(-1.0)).collect();
    def!(LevelDef {
        name: "oval".into(),
        surfaces: surfaces::all(),
        terrains: vec![TerrainDef::sample([-110.0, 0.0, -60.0], 2.0, [111, 61], ground)],
        routes: vec![def!(Route { points_m, closed: true })],
    })
}

pub fn short(places: u32) -> Settings {
    def!(Settings { laps: 1, places, wait_s: 0.5, countdown_s: 1.0, results_s: 3.0 })
}

pub fn world(settings: &Settings) -> World {
    world_on(oval(), settings)
}

pub fn world_on(level: LevelDef, settings: &Settings) -> World {
    let mut def = SettingDef::new(level, ["arcade", "kart", "boat"].map(|name| preset(name).unwrap()).into());
    dress(&mut def, settings).unwrap();
    let mut world = World::new(Setting::new(def).unwrap());
    world.place_props().unwrap();
    world
}

fn config() -> ServerConfig {
    let mut config = ServerConfig::default();
    config.reconnect_grace = Duration::from_secs(60);
    config
}

pub struct Player {
    pub client: Client,
    pub driver: Box<dyn Driver>,
    lanes: BadLink,
}

pub struct Meeting {
    pub server: Server,
    pub race: Race,
    pub players: BTreeMap<u64, Player>,
    settings: Settings,
}

impl Meeting {
    pub fn new(settings: Settings) -> Self {
        Self::in_world(world(&settings), settings)
    }

    pub fn in_world(world: World, settings: Settings) -> Self {
        let server = Server::new(world, config(), Duration::ZERO).unwrap();
        let mut meeting =
            Self { server, race: Race::new(settings.clone()), players: BTreeMap::new(), settings };
        meeting.tick();
        meeting
    }

    /// One person, who has been given the signal and has not touched the controls.
    pub fn alone() -> (Self, EntityId) {
        let mut meeting = Self::new(def!(Settings { bots: false, ..short(2) }));
        meeting.join(1, "Ada", None);
        meeting.players.get_mut(&1).unwrap().driver = Box::new(|_: u64| Input::default());
        meeting.run_to(Phase::Racing);
        let car = meeting.entry("Ada").car.unwrap();
        (meeting, car)
    }

    /// Those with the same name are the same player.
    pub fn join(&mut self, id: u64, name: &str, vehicle: Option<&str>) {
        let mut config = ClientConfig::default().named(name);
        (config.seat_key, config.vehicle) =
            (Some(SeatKey([name.as_bytes()[0]; 16])), vehicle.map(Into::into));
        let client = Client::new(config, self.server.next_tick_at());
        let (driver, lanes) = (Box::new(ModeBot::new(id)), BadLink::new(7, id as usize));
        self.players.insert(id, Player { client, driver, lanes });
        self.run_until(5.0, |meeting| meeting.server.players().any(|(client, _)| client == ClientId(id)));
    }

    pub fn close(&mut self, id: u64, packet: Packet) {
        self.players.remove(&id);
        self.server.handle(ClientId(id), packet, self.server.next_tick_at());
        self.tick();
    }

    pub fn restart(&mut self) {
        let mut rules = Vec::new();
        ciborium::into_writer(&self.race, &mut rules).unwrap();
        let save = Save::read(&self.server.save().with_game_data(rules).into_bytes()[..]).unwrap();
        self.race = ciborium::from_reader(save.game_data()).unwrap();
        self.server = Server::from_save(world(&self.settings), save, config(), Duration::ZERO).unwrap();
        self.players.clear();
    }

    pub fn tick(&mut self) {
        let (now, link) = (self.server.next_tick_at(), Link::new(150.0, 10.0, 0.03));
        for (&id, Player { client, driver, lanes }) in &mut self.players {
            while let Some((packet, at)) = lanes.receive_down(now) {
                client.handle(packet, at);
            }
            driver.look(client, now);
            client.update_with(now, |tick| driver.input(tick));
            while let Some(packet) = client.poll_transmit() {
                lanes.send_up(&link, packet, now);
            }
            while let Some((packet, at)) = lanes.receive_up(now) {
                self.server.handle(ClientId(id), packet, at);
            }
            while let Some(event) = client.poll_event() {
                assert!(!matches!(event, ClientEvent::Disconnected { .. }), "{event:?}");
            }
        }
        assert!(self.server.tick(now));
        while let Some(event) = self.server.poll_event() {
            self.race.on_event(&mut self.server, event).unwrap();
        }
        self.race.on_tick(&mut self.server).unwrap();
        while let Some((id, packet)) = self.server.poll_transmit() {
            if let Some(player) = self.players.get_mut(&id.0) {
                player.lanes.send_down(&link, packet, now);
            }
        }
    }

    pub fn run(&mut self, seconds: f64) {
        (0..(seconds * 60.0) as u32).for_each(|_| self.tick());
    }

    #[track_caller]
    pub fn run_until(&mut self, seconds: f64, mut is_done: impl FnMut(&Self) -> bool) {
        let is_in_time = (0..(seconds * 60.0) as u32).any(|_| {
            self.tick();
            is_done(self)
        });
        assert!(is_in_time, "{:?}", self.standings());
    }

    #[track_caller]
    pub fn run_to(&mut self, phase: Phase) {
        self.run_until(70.0, |meeting| meeting.standings().phase == phase);
    }

    pub fn standings(&self) -> Standings {
        Standings::read(self.server.properties()).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        self.standings().entries.into_iter().map(|entry| entry.name).collect()
    }

    pub fn entry(&self, name: &str) -> Entry {
        self.standings().entries.into_iter().find(|entry| entry.name == name).unwrap()
    }

    pub fn body(&self, car: EntityId) -> Body {
        self.server.world().get(car).unwrap().state.body()
    }

    /// Moves a car over the ground, by no more than a metre in a tick.
    pub fn carry(&mut self, car: EntityId, [x, z]: [f64; 2]) {
        let from = self.body(car);
        let to = DVec3::new(x, from.position.y, z);
        let steps = from.position.distance(to).ceil();
        for step in 1..=steps as u32 {
            let place = from.position.lerp(to, f64::from(step) / steps);
            self.server.teleport(car, place, from.rotation).unwrap();
            self.tick();
        }
    }
}
