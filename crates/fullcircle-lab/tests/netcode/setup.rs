//! A rig on an endless car park, and scenarios with their options.

use std::time::Duration;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::{LevelDef, Spawn, TerrainDef};
use fullcircle::sim::{Body, EntityId, Input, KindId, Setting, SettingDef, World, def};
use fullcircle::{Server, ServerConfig};
use fullcircle_assets::{builtin_level, presets, props, surfaces};
use fullcircle_lab::{Link, Options, Report, Rig, Scenario, Transport};
use fullcircle_sandbox::Command;

pub fn car_park() -> SettingDef {
    let ground =
        TerrainDef::sample([-10_000.0, 0.0, -10_000.0], 500.0, [41, 41], |_, _| (0.0, surfaces::ASPHALT));
    let level = def!(LevelDef { name: "car park".into(), surfaces: surfaces::all(), terrains: vec![ground] });
    SettingDef::new(level, presets())
}

pub fn world_of(def: SettingDef) -> World {
    World::new(Setting::new(def).unwrap())
}

/// On the car park, with no rig around it.
pub fn bare_server(config: ServerConfig) -> Server {
    Server::new(world_of(car_park()), config, Duration::ZERO).unwrap()
}

pub fn bad_link() -> Link {
    Link::new(150.0, 10.0, 0.03)
}

/// For tests whose figures are published, so that anyone can try another.
pub fn chosen_seed() -> u64 {
    std::env::var("FULLCIRCLE_SEED").map_or(1, |seed| seed.parse().unwrap())
}

pub fn rig_in(def: SettingDef, link: Link, seed: u64) -> Rig {
    Rig::new(world_of(def), link, Transport::Virtual, seed).unwrap()
}

pub fn rig(link: Link) -> Rig {
    rig_in(car_park(), link, 1)
}

pub fn park(rig: &mut Rig, x: f64, z: f64) -> EntityId {
    let setting = rig.setting();
    let place = setting.level().stand(&setting.kinds()[0], &Spawn { at_m: [x, 0.0, z], heading_deg: 0.0 });
    rig.server.spawn(KindId(0), place).unwrap()
}

/// Drives in wide circles, with another input in every tick, so that any miss shows.
pub fn weave(tick: u64) -> Input {
    CarControls { steer: 0.2 + 0.02 * (tick % 7) as f32, throttle: 0.4, ..CarControls::default() }.into()
}

pub fn flat_out(_: u64) -> Input {
    CarControls { throttle: 1.0, ..CarControls::default() }.into()
}

/// Adds a player in a new car.
pub fn join(rig: &mut Rig, driver: fn(u64) -> Input) -> EntityId {
    let car = park(rig, 300.0 * rig.players.len() as f64, 0.0);
    rig.add_player(Some(car), driver).unwrap();
    car
}

pub fn body(rig: &Rig, id: EntityId) -> Body {
    rig.server.world().get(id).unwrap().state.body()
}

/// Runs on, and returns how many inputs missed their ticks meanwhile.
pub fn misses_in(rig: &mut Rig, seconds: f64) -> u64 {
    let before = rig.server.stats().missed_inputs;
    rig.run(seconds).unwrap();
    rig.server.stats().missed_inputs - before
}

/// Whether the first player has predicted the server's present tick exactly.
pub fn is_exact(rig: &Rig) -> bool {
    let world = rig.server.world();
    let mut predicted = rig.players[0].client.predicted(world.tick()).peekable();
    predicted.peek().is_some() && predicted.all(|entity| world.get(entity.id) == Some(entity))
}

pub fn options(link: Link, seed: u64) -> Options {
    let mut options = Options::new(SettingDef::new(builtin_level(), presets()));
    (options.link, options.seed) = (link, seed);
    options
}

/// Runs a scenario that must happen, converge and keep its players.
pub fn sound_run(name: &str, options: &Options) -> Report {
    let report = Scenario::named(name).unwrap().run(options, |_, _| {}).unwrap();
    let figures = &report.figures;
    assert!(report.failures.is_empty() && figures.converged && figures.disconnects == 0, "{report:#?}");
    assert!(figures.max_datagram_bytes <= fullcircle::MAX_DATAGRAM_BYTES);
    report
}

/// A rig that knows the loose objects and a person too.
pub fn yard(link: Link) -> Rig {
    let mut def = car_park();
    def.definitions.extend(props());
    def.definitions.push(Command::person());
    rig_in(def, link, 1)
}

/// Stands a built-in kind on the ground, or on something that is so high.
pub fn stand(rig: &mut Rig, name: &str, at_m: [f64; 3]) -> EntityId {
    let setting = rig.setting();
    let kind = setting.kind_named(name).unwrap();
    let place = setting
        .level()
        .stand(setting.kind(kind).unwrap(), &Spawn { at_m: [at_m[0], 0.0, at_m[2]], heading_deg: 0.0 });
    rig.server
        .spawn(kind, Body { position: place.position + fullcircle::sim::DVec3::Y * at_m[1], ..place })
        .unwrap()
}

/// Adds a player in one of a vehicle's seats.
pub fn board(rig: &mut Rig, vehicle: EntityId, seat: u8, driver: fn(u64) -> Input) -> usize {
    let player = rig.add_player(Some(vehicle), driver).unwrap();
    rig.players[player].seat = seat;
    player
}

pub fn on_the_brakes(_: u64) -> Input {
    CarControls { brake: 1.0, ..CarControls::default() }.into()
}
