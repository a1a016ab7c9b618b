//! Bots on a real level, along the route that is found for their vehicle.

use std::path::Path;
use std::time::Duration;

use fullcircle::sim::level::{LevelDef, Route, Spawn, TerrainDef};
use fullcircle::sim::{DVec3, EntityId, KindId, Setting, SettingDef, World, def};
use fullcircle::{Client, ClientConfig, ClientId, Server, ServerConfig, ServerEvent};
use fullcircle_assets::{Reach, load_level_within, preset, surfaces};
use fullcircle_sandbox::{Bot, Driver, FRAME_TIME, Line, free_places};

/// A bot is stranded if it stays within so many metres of one place for so many seconds.
const HEADWAY: f64 = 15.0;
const PATIENCE: f64 = 12.0;
/// Or if it is this many metres from every route.
const ASTRAY: f64 = 4.0;

struct Player {
    client: Client,
    bot: Bot,
    car: EntityId,
    /// Where and when it last made headway, and the metres of that in all.
    mark: (DVec3, Duration),
    headway: f64,
}

impl Player {
    /// Nothing here puts a vehicle back, so all that the stock rules would respawn is a stranding.
    fn check(&mut self, world: &World, routes: &[Line], now: Duration) -> Result<(), String> {
        let car = world.get(self.car).ok_or("fell out of the level")?;
        let (body, kind) = (car.state.body(), &world.setting().kinds()[0]);
        if body.position.distance(self.mark.0) >= HEADWAY {
            (self.mark, self.headway) = ((body.position, now), self.headway + HEADWAY);
        }
        let is_on =
            |line: &Line| line.point(line.locate(body.position, None)).distance(body.position) < ASTRAY;
        let troubles = [
            (body.up().y < 0.4, "overturned"),
            (
                kind.is_wreck(&car.state) || kind.value(&car.state, "engine_damage") >= Some(1.0),
                "was wrecked",
            ),
            ((now - self.mark.1).as_secs_f64() > PATIENCE, "made no headway"),
            (world.tick().is_multiple_of(30) && !routes.iter().any(is_on), "left its route"),
        ];
        let trouble = troubles.into_iter().find(|trouble| trouble.0);
        trouble.map_or(Ok(()), |(_, what)| Err(format!("{what} at {:.1} after {now:.0?}", body.position)))
    }
}

/// Each bot's headway in metres, or how one was stranded. The first takes the level's first spawn.
fn drive(def: &SettingDef, bots: u64, seconds: u64, seed: u64) -> Result<Vec<f64>, String> {
    let setting = Setting::new(def!(SettingDef { seed, ..def.clone() })).unwrap();
    let mut random = fastrand::Rng::with_seed(seed);
    let mut server =
        Server::new(World::new(setting.clone()), ServerConfig::default(), Duration::ZERO).unwrap();
    let routes: Vec<Line> = def.level.routes.iter().map(|route| Line::new(route, DVec3::ZERO)).collect();
    let join = |number: u64| {
        let places: Vec<_> = free_places(server.world(), &setting.kinds()[0]).collect();
        let place = places[if number == 0 { 0 } else { random.usize(..places.len()) }];
        Player {
            client: Client::new(ClientConfig::default(), Duration::ZERO),
            bot: Bot::new(random.u64(..)),
            car: server.spawn(KindId(0), place).unwrap(),
            mark: (place.position, Duration::ZERO),
            headway: 0.0,
        }
    };
    let mut players: Vec<Player> = (0..bots).map(join).collect();
    for now in (0..).map(|frame| FRAME_TIME * frame).take_while(|now| now.as_secs() < seconds) {
        while let Some(event) = server.poll_event() {
            if let ServerEvent::Joined { client, .. } = event {
                server.seat(client, Some(players[client.0 as usize].car)).unwrap();
            }
        }
        while server.tick(now) {}
        for (id, player) in (0..).map(ClientId).zip(&mut players) {
            player.bot.look(&mut player.client, now);
            player.client.update_with(now, |tick| player.bot.input(tick));
            server.exchange(id, &mut player.client, now);
            player
                .check(server.world(), &routes, now)
                .map_err(|trouble| format!("bot {} {trouble}", id.0))?;
        }
    }
    Ok(players.iter().map(|player| player.headway).collect())
}

#[test]
fn a_bot_takes_an_approach_to_its_lap_and_shuttles_along_a_street_that_leads_nowhere() {
    let route = |points: &[[f64; 2]], closed| {
        def!(Route { points_m: points.iter().map(|&[x, z]| [x, 0.0, z]).collect(), closed })
    };
    let around = |step: u8| f64::from(step) * std::f64::consts::TAU / 60.0;
    let lap: Vec<_> =
        (0..60).map(around).map(|angle| [100.0 + 40.0 * angle.sin(), -40.0 * angle.cos()]).collect();
    let street = [[0.0, 0.0], [0.0, -20.0], [3.0, -29.0], [11.0, -37.0], [20.0, -40.0], [40.0, -40.0]];
    for (way, headway) in [([&street, &lap[..6]].concat(), 350.0..900.0), (street.into(), 90.0..250.0)] {
        let ground =
            TerrainDef::sample([-500.0, 0.0, -500.0], 500.0, [3, 3], |_, _| (0.0, surfaces::ASPHALT));
        let level = def!(LevelDef {
            name: "yard".into(),
            surfaces: surfaces::all(),
            terrains: vec![ground],
            spawns: vec![Spawn { at_m: [0.0; 3], heading_deg: 0.0 }],
            routes: vec![route(&lap, true), route(&way, false)],
        });
        let driven = drive(&SettingDef::new(level, vec![preset("hatchback").unwrap()]), 1, 40, 1).unwrap();
        assert!(headway.contains(&driven[0]), "{driven:?}");
    }
}

fn chosen<T: std::str::FromStr>(variable: &str, usual: T) -> T {
    std::env::var(variable).map_or(usual, |text| text.parse().ok().expect(variable))
}

/// `FULLCIRCLE_SEED` is the first of `FULLCIRCLE_SEEDS`. `FULLCIRCLE_BOTS` drive the preset `FULLCIRCLE_VEHICLE`.
/// `FULLCIRCLE_START` gives the level a spawn, as `[x, y, z]`.
#[test]
#[ignore = "reads Truck Town"]
fn bots_drive_truck_town_for_five_minutes() {
    let more_keys =
        std::env::var("FULLCIRCLE_START").map_or(String::new(), |at| format!("[[spawns]]\nat_m = {at}"));
    let data = std::env::var("FULLCIRCLE_TEST_DATA").expect("set FULLCIRCLE_TEST_DATA to the data's folder");
    let model = Path::new(&data).join("levels/truck_town/town_model.gltf").canonicalize().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("town.toml");
    std::fs::write(&file, format!("[[meshes]]\nfile = '{}'\n{more_keys}", model.display())).unwrap();
    let vehicles = vec![preset(&chosen("FULLCIRCLE_VEHICLE", "hatchback".to_owned())).unwrap()];
    let reach = Reach::around(&file).allowing(Path::new(&data)).with_vehicles(&vehicles);
    let def = SettingDef::new(load_level_within(&file, &reach).unwrap().level, vehicles);
    let first = chosen("FULLCIRCLE_SEED", 1);
    let is_stranded = |&seed: &u64| {
        let outcome = drive(&def, chosen("FULLCIRCLE_BOTS", 4), 300, seed);
        println!("seed {seed}: {outcome:.0?}");
        outcome.is_err()
    };
    let stranded: Vec<u64> = (first..first + chosen("FULLCIRCLE_SEEDS", 2)).filter(is_stranded).collect();
    assert!(stranded.is_empty(), "on seeds {stranded:?}");
}
