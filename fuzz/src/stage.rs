//! A small match that has one of everything.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::{
    InstancesDef, LevelDef, LevelEdit, Placement, Spawn, TerrainChange, TerrainDef,
};
use fullcircle::sim::{Body, DVec3, Input, KindId, Setting, SettingDef, Shape, World, def};
use fullcircle::{Client, ClientConfig, ClientId, Packet, Request, SeatKey, Server, ServerConfig};
use fullcircle_assets::{builtin_level, preset, props, surfaces};
use fullcircle_lab::FRAME_TIME;
use fullcircle_sandbox::{Command, Sandbox};

pub const PLAYER: ClientId = ClientId(1);

pub static SETTING: LazyLock<Arc<Setting>> = LazyLock::new(|| {
    let large = builtin_level();
    let post = Placement { at_m: [3.0, 0.5, -6.0], rotation_deg: [0.0; 3], scale: 1.0 };
    let level = def!(LevelDef {
        name: "stage".into(),
        surfaces: surfaces::all(),
        terrains: vec![TerrainDef::sample([-40.0, 0.0, -40.0], 10.0, [9, 9], |_, _| {
            (0.0, surfaces::ASPHALT)
        })],
        meshes: large.meshes[..1].into(),
        pieces: large.pieces[..2].into(),
        instances: vec![def!(InstancesDef {
            name: "posts".into(),
            shapes: vec![Shape::Box { size_m: [1.0; 3] }.into()],
            placements: vec![post],
            surface: surfaces::ASPHALT,
        })],
        waters: large.waters[..1].into(),
        spawns: [0.0, 4.0, 8.0].map(|x| Spawn { at_m: [x, 0.0, 0.0], heading_deg: 0.0 }).into(),
    });
    let vehicles =
        ["hatchback", "trailer", "helicopter", "boat"].map(|name| preset(name).expect("it is built in"));
    let definitions = vehicles.into_iter().chain([Command::person()]).chain(props().into_iter().take(1));
    Setting::new(SettingDef::new(level, definitions.collect())).expect("the stage is sound")
});

pub fn server_config() -> ServerConfig {
    let mut config = ServerConfig::default();
    config.reconnect_grace = Duration::from_secs(1);
    config
}

pub fn new_client() -> Client {
    let mut config = ClientConfig::default();
    config.seat_key = Some(SeatKey([7; 16]));
    Client::new(config, Duration::ZERO)
}

pub fn weave(tick: u64) -> Input {
    CarControls { steer: 0.1 * (tick % 5) as f32, throttle: 1.0, ..CarControls::default() }.into()
}

pub struct Stage {
    pub server: Server,
    sandbox: Sandbox,
}

impl Stage {
    pub fn new() -> Self {
        let mut server =
            Server::new(World::new(SETTING.clone()), server_config(), Duration::ZERO).expect("it is small");
        for (kind, place) in [(5, [0.0, 1.0, -4.0]), (2, [-30.0, 2.0, 30.0])] {
            _ = server.spawn(KindId(kind), Body { position: DVec3::from(place), ..Body::default() });
        }
        Self::around(server)
    }

    pub fn around(server: Server) -> Self {
        Self { server, sandbox: Sandbox::default() }
    }

    pub fn now(&self) -> Duration {
        self.server.next_tick_at()
    }

    /// Returns what the server sends to the player.
    pub fn tick(&mut self) -> Vec<Packet> {
        while let Some(event) = self.server.poll_event() {
            _ = self.sandbox.on_event(&mut self.server, event);
        }
        self.server.tick(self.now());
        _ = self.sandbox.on_tick(&mut self.server);
        let sent = std::iter::from_fn(|| self.server.poll_transmit());
        sent.filter_map(|(client, packet)| (client == PLAYER).then_some(packet)).collect()
    }

    /// The player and the game each do a little of everything. Returns the packets of each tick, up and down.
    pub fn play(&mut self, client: &mut Client, ticks: u32) -> Vec<[Vec<Packet>; 2]> {
        let frame = |tick: u32| {
            let crater = LevelEdit::Terrain {
                centre_m: [9.0, 9.0],
                radius_m: 15.0,
                change: TerrainChange::Raise(0.1),
            };
            match tick {
                12 => _ = client.send(&Command::Trailer.to_bytes()),
                25 => _ = self.server.edit_level(crater),
                30 => _ = self.server.broadcast(b"go"),
                45 => _ = client.send(&Command::Person.to_bytes()),
                70 => _ = client.request(Request::Leave),
                _ => {}
            }
            client.update_with(FRAME_TIME * tick, weave);
            let up: Vec<_> = std::iter::from_fn(|| client.poll_transmit()).collect();
            up.iter().for_each(|packet| self.server.handle(PLAYER, packet.clone(), self.now()));
            let down = self.tick();
            down.iter().for_each(|packet| client.handle(packet.clone(), FRAME_TIME * tick));
            [up, down]
        };
        (0..ticks).map(frame).collect()
    }
}
