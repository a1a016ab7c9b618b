//! A small yard with three crates in it.

use std::time::Duration;

use fullcircle::save::{Save, SaveError};
use fullcircle::sim::level::{LevelDef, PropPlace, Spawn, Surface, SurfaceId, TerrainDef};
use fullcircle::sim::{
    Body, DVec3, Definition, EntityId, ModelDef, PropDef, Quat, Setting, SettingDef, Shape, World, def,
};
use fullcircle::{Client, ClientConfig, ClientId, Server, ServerConfig, ServerEvent};
use fullcircle_assets::{parse_vehicle, preset};

pub fn block(name: &str, size: f32) -> Definition {
    Definition::prop(name, PropDef::new(Shape::Box { size_m: [size; 3] }, 20.0))
}

pub fn crate_at(x: f64) -> PropPlace {
    def!(PropPlace { kind: "crate".into(), at_m: [x, 0.5, 20.0] })
}

/// A saloon that is changed by some lines of a vehicle's file.
pub fn saloon(lines: &str) -> ModelDef {
    parse_vehicle("saloon.toml".as_ref(), format!("extends = \"saloon\"\n{lines}").as_bytes()).unwrap().model
}

pub fn yard() -> SettingDef {
    let ground = TerrainDef::sample([-40.0, 0.0, -40.0], 4.0, [21, 21], |_, _| (0.0, SurfaceId(0)));
    let level = def!(LevelDef {
        name: "yard".into(),
        surfaces: vec![Surface::asphalt()],
        terrains: vec![ground],
        props: [0.0, 5.0, 10.0].map(crate_at).into(),
    });
    SettingDef::new(level, vec![preset("saloon").unwrap(), block("crate", 1.0)])
}

pub fn yard_with(change: impl FnOnce(&mut SettingDef)) -> SettingDef {
    let mut def = yard();
    change(&mut def);
    def
}

pub fn start(def: SettingDef) -> Server {
    let mut world = World::new(Setting::new(def).unwrap());
    world.place_props().unwrap();
    Server::new(world, ServerConfig::default(), Duration::ZERO).unwrap()
}

pub fn save_of(server: &Server) -> Save {
    Save::read(server.save().into_bytes().as_slice()).unwrap()
}

pub fn open(save: Save, def: SettingDef) -> Result<Server, SaveError> {
    Server::from_save(World::new(Setting::new(def).unwrap()), save, ServerConfig::default(), Duration::ZERO)
}

pub fn restart(server: &Server, def: SettingDef) -> Server {
    open(save_of(server), def).unwrap()
}

pub fn is_for(server: &Server, def: SettingDef) -> bool {
    save_of(server).is_for(&Setting::new(def).unwrap())
}

pub fn report(server: &Server) -> Vec<String> {
    server.reconciled().iter().map(ToString::to_string).collect()
}

pub fn at(x: f64, y: f64, z: f64) -> Body {
    Body::at(DVec3::new(x, y, z), Quat::IDENTITY)
}

pub fn put_asleep(server: &mut Server, kind: &str, body: Body) -> EntityId {
    server.spawn_asleep(server.world().setting().kind_named(kind).unwrap(), body).unwrap()
}

/// Stands the first kind on the ground.
pub fn park(server: &mut Server, x: f64, z: f64) -> EntityId {
    let setting = server.world().setting().clone();
    let place = setting.level().stand(&setting.kinds()[0], &Spawn { at_m: [x, 0.0, z], heading_deg: 0.0 });
    put_asleep(server, setting.kinds()[0].name(), place)
}

pub fn run(server: &mut Server, ticks: u32) -> Vec<ServerEvent> {
    (0..ticks).for_each(|_| assert!(server.tick(server.next_tick_at())));
    std::iter::from_fn(|| server.poll_event()).collect()
}

/// One tick, with a client in this process.
pub fn frame(server: &mut Server, id: ClientId, client: &mut Client, input: fullcircle::sim::Input) {
    let now = server.next_tick_at();
    client.update(now, input);
    server.exchange(id, client, now);
    run(server, 1);
}

pub fn join(server: &mut Server, id: ClientId, config: ClientConfig) -> Client {
    let mut client = Client::new(config, server.next_tick_at());
    (0..20).for_each(|_| frame(server, id, &mut client, Default::default()));
    assert_eq!(client.id(), Some(id));
    client
}

pub fn position(server: &Server, id: EntityId) -> Option<DVec3> {
    server.world().get(id).map(|entity| entity.state.position())
}

pub fn is_asleep(server: &Server, id: EntityId) -> bool {
    server.world().get(id).unwrap().state.is_asleep()
}
