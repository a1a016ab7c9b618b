//! A headless app with both plugins, on a stepped clock and a virtual link.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::{LevelDef, Spawn, TerrainDef};
use fullcircle::sim::{self, EntityId, Setting, SettingDef, def};
use fullcircle::transport::{BadLink, Link};
use fullcircle::{ClientConfig, Packet, Server, ServerConfig, ServerEvent};
use fullcircle_assets::{presets, props, surfaces};
use fullcircle_bevy::*;

struct Delayed(LocalTransport, Link, BadLink);

impl Transport for Delayed {
    fn send(&mut self, packet: Packet, now: Duration) {
        self.2.send_up(&self.1, packet, now);
    }

    fn receive(&mut self, now: Duration) -> Option<(Packet, Duration)> {
        while let Some((packet, arrived)) = self.2.receive_up(now) {
            self.0.send(packet, arrived);
        }
        while let Some((packet, sent)) = self.0.receive(now) {
            self.2.send_down(&self.1, packet, sent);
        }
        self.2.receive_down(now)
    }
}

#[derive(Resource, Default)]
pub struct Hands(pub CarControls);

pub struct Game(pub App);

/// A flat 6 km square, with its middle at `origin_m` and so many heights along each side.
pub fn plain(name: &str, origin_m: [i32; 3], side: u32) -> LevelDef {
    let cell = 6000.0 / (side - 1) as f32;
    let ground =
        TerrainDef::sample([-3000.0, 0.0, -3000.0], cell, [side; 2], |_, _| (0.0, surfaces::ASPHALT));
    def!(LevelDef { name: name.into(), origin_m, surfaces: surfaces::all(), terrains: vec![ground] })
}

pub fn world(level: LevelDef) -> sim::World {
    sim::World::new(
        Setting::new(SettingDef::new(level, presets().into_iter().chain(props()).collect())).unwrap(),
    )
}

pub fn server(origin_m: [i32; 3]) -> GameServer {
    GameServer::new(
        Server::new(world(plain("plain", origin_m, 501)), ServerConfig::default(), Duration::ZERO).unwrap(),
    )
}

pub fn stand(server: &mut GameServer, name: &str, [x, z]: [f64; 2]) -> EntityId {
    let setting = server.world().setting().clone();
    let kind = setting.kind_named(name).unwrap();
    server
        .spawn(
            kind,
            setting
                .level()
                .stand(setting.kind(kind).unwrap(), &Spawn { at_m: [x, 0.0, z], heading_deg: 0.0 }),
        )
        .unwrap()
}

fn welcome(mut news: MessageReader<ServerNews>, mut server: ResMut<GameServer>) {
    for ServerNews(event) in news.read() {
        match *event {
            ServerEvent::Joined { client, .. } => {
                let car = stand(&mut server, "hatchback", [0.0; 2]);
                server.seat(client, Some(car)).unwrap();
            }
            ServerEvent::Left { entity: Some(car), .. } => server.remove(car).unwrap(),
            _ => {}
        }
    }
}

impl Game {
    /// With no client yet.
    pub fn hosting(server: GameServer, frames_a_second: u32) -> Self {
        let mut app = App::new();
        let steer = |hands: Res<Hands>, mut input: Single<&mut PlayerInput>| input.0 = hands.0.into();
        app.add_plugins((MinimalPlugins, TransformPlugin, FullcircleClientPlugin, FullcircleServerPlugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / frames_a_second))
            .insert_resource(server)
            .init_resource::<Hands>()
            .add_systems(ServerTick, welcome)
            .add_systems(PreUpdate, steer.in_set(FullcircleSystems::Input));
        app.world_mut().spawn(Chase::default());
        Self(app)
    }

    pub fn new(frames_a_second: u32, link: Link, seed: u64) -> Self {
        let mut game = Self::hosting(server([0; 3]), frames_a_second);
        game.join(link, seed);
        game
    }

    /// And runs until it is well in the game.
    pub fn join(&mut self, link: Link, seed: u64) {
        let transport = Delayed(self.server().connect(), link, BadLink::new(seed, 0));
        self.0.insert_resource(GameClient::new(ClientConfig::default(), transport, self.now()));
        self.run(5.0);
    }

    pub fn now(&self) -> Duration {
        self.0.world().resource::<Time<Real>>().elapsed()
    }

    pub fn run(&mut self, seconds: f64) {
        self.record(seconds, |_| ());
    }

    /// What `read` finds after each frame.
    pub fn record<T>(&mut self, seconds: f64, mut read: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let end = self.now() + Duration::from_secs_f64(seconds);
        std::iter::from_fn(|| (self.now() < end).then(|| (self.0.update(), read(self)).1)).collect()
    }

    pub fn server(&mut self) -> Mut<'_, GameServer> {
        self.0.world_mut().resource_mut()
    }

    pub fn client(&self) -> &GameClient {
        self.0.world().resource()
    }

    pub fn hold(&mut self, controls: CarControls) {
        self.0.insert_resource(Hands(controls));
    }

    /// Of the one entity that has a `Marker`.
    pub fn get<C: Component + Clone, Marker: Component>(&mut self) -> C {
        self.0.world_mut().query_filtered::<&C, With<Marker>>().single(self.0.world()).unwrap().clone()
    }

    pub fn place<Marker: Component>(&mut self) -> Vec3 {
        self.get::<Transform, Marker>().translation
    }

    pub fn drain<M: Message>(&mut self) -> Vec<M> {
        self.0.world_mut().resource_mut::<Messages<M>>().drain().collect()
    }

    pub fn count<C: Component>(&mut self) -> usize {
        self.0.world_mut().query::<&C>().iter(self.0.world()).count()
    }

    /// Moves the player's car on the server, and leaves its velocity as it is.
    pub fn displace(&mut self, by: Vec3) {
        let (own, mut server) = (self.client().own().unwrap(), self.server());
        let mut body = server.world().get(own).unwrap().state.body();
        body.position += by.to_sim().as_dvec3();
        server.set_body(own, body).unwrap();
    }
}
