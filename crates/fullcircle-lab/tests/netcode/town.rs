//! Bots on a real level, along the route that is found for their vehicle.

use std::path::Path;
use std::time::Duration;

use fullcircle::sim::level::{LevelDef, Route, Spawn, TerrainDef};
use fullcircle::sim::{Body, DVec3, EntityId, KindId, ModelDef, Setting, SettingDef, World, def};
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
        let is_touching = |id: EntityId, other: Body| {
            let (offset, [low, high]) = (
                (body.rotation.inverse() * (other.position - body.position).as_vec3()).abs(),
                kind.corners(),
            );
            id != self.car && offset.cmplt(high - low).all()
        };
        let troubles = [
            (body.up().y < 0.4, "overturned"),
            (world.entities().any(|other| is_touching(other.id, other.state.body())), "ran into another"),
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

fn route(points: &[[f64; 2]], closed: bool) -> Route {
    def!(Route { points_m: points.iter().map(|&[x, z]| [x, 0.0, z]).collect(), closed })
}

/// A square about the origin, with rounded corners. It starts southwards from the middle of its eastern side.
fn square(half: f64, radius: f64) -> Route {
    let point = |step: u8| {
        let (corner, angle) = (usize::from(step / 10), f64::from(step - step / 10) * 10_f64.to_radians());
        let [x, z] =
            [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]][corner].map(|side| side * (half - radius));
        [x + radius * angle.cos(), z + radius * angle.sin()]
    };
    route(&Vec::from_iter([[half, 0.0]].into_iter().chain((0..40).map(point))), true)
}

fn yard(ground: TerrainDef, routes: Vec<Route>, spawns: &[([f64; 2], f32)], vehicle: &str) -> SettingDef {
    let spawns =
        spawns.iter().map(|&([x, z], heading_deg)| Spawn { at_m: [x, 0.0, z], heading_deg }).collect();
    let level = def!(LevelDef {
        name: "yard".into(),
        surfaces: surfaces::all(),
        terrains: vec![ground],
        spawns,
        routes
    });
    SettingDef::new(level, vec![preset(vehicle).unwrap()])
}

/// Roads 5 m wide along the routes, with a drop on each side.
fn causeways(routes: &[Route], height: impl Fn(f64, f64) -> f64) -> TerrainDef {
    let lines: Vec<Line> = routes.iter().map(|route| Line::new(route, DVec3::ZERO)).collect();
    TerrainDef::sample([-25.0, 0.0, -25.0], 0.5, [161, 101], |x, z| {
        let place = DVec3::new(x, 0.0, z);
        let is_road = lines.iter().any(|line| line.point(line.locate(place, None)).distance(place) < 2.5);
        (if is_road { height(x, z) } else { -6.0 }, surfaces::ASPHALT)
    })
}

#[test]
fn a_bot_slows_for_a_bend_on_grass() {
    let ground = TerrainDef::sample([-500.0, 0.0, -500.0], 500.0, [3, 3], |_, _| (0.0, surfaces::GRASS));
    let def = yard(ground, vec![square(100.0, 20.0)], &[([100.0, -70.0], 180.0)], "hatchback");
    assert!(drive(&def, 1, 35, 1).unwrap()[0] > 350.0);
}

#[test]
fn a_bot_turns_round_on_a_causeway_and_keeps_to_it_through_tight_corners() {
    for (vehicle, heading) in [("hatchback", 90.0), ("saloon", -80.0)] {
        let routes = vec![square(20.0, 4.5)];
        let def = yard(causeways(&routes, |_, _| 0.0), routes, &[([20.0, 0.0], heading)], vehicle);
        assert!(drive(&def, 1, 40, 1).unwrap()[0] > 130.0, "{vehicle}");
    }
}

/// A wet lap with a short, steep climb from z = 0 to 6. Hatchbacks start towards it, at each z.
fn hill(starts: &[f64]) -> SettingDef {
    let routes = vec![square(20.0, 4.5)];
    let hill = |x: f64, z: f64| {
        let (up, down) = ((z / 6.0).clamp(0.0, 1.0), (-z / 12.0).clamp(0.0, 1.0));
        if x > 0.0 { 2.4 * up * up * (3.0 - 2.0 * up) } else { 2.4 * (1.0 - down) }
    };
    let spawns = Vec::from_iter(starts.iter().map(|&z| ([20.0, z], 180.0)));
    let mut def = yard(causeways(&routes, hill), routes, &spawns, "hatchback");
    def.level.routes[0].points_m.iter_mut().for_each(|point| point[1] = hill(point[0], point[2]));
    def.level.spawns.iter_mut().for_each(|spawn| spawn.at_m[1] = hill(20.0, spawn.at_m[2]));
    def.level.wetness = 0.5;
    def
}

#[test]
fn a_bot_backs_away_for_a_run_at_a_slope_that_it_cannot_start_on() {
    assert!(drive(&hill(&[3.0]), 1, 20, 1).unwrap()[0] > 40.0);
}

#[test]
fn a_bot_leaves_room_for_the_one_ahead_to_take_a_run_at_a_slope() {
    for start in [-5.0, -9.0, -14.0] {
        let headway = drive(&hill(&[3.0, start]), 2, 20, 1).unwrap();
        assert!(headway.iter().all(|&metres| metres > 40.0), "{start}: {headway:?}");
    }
}

#[test]
fn a_bot_does_not_take_a_slow_starter_for_being_stuck() {
    let routes = vec![square(20.0, 4.5)];
    let mut def = yard(causeways(&routes, |_, _| 0.0), routes, &[([20.0, 0.0], 180.0)], "hatchback");
    let ModelDef::Car(car) = &mut def.definitions[0].model else { panic!("not a car") };
    car.engine.start_s = [2.0, 2.0];
    assert!(drive(&def, 1, 7, 1).unwrap()[0] >= HEADWAY);
}

#[test]
fn a_bot_that_has_backed_away_goes_forward_again() {
    for vehicle in ["kart", "hatchback"] {
        let ground =
            TerrainDef::sample([-500.0, 0.0, -500.0], 500.0, [3, 3], |_, _| (0.0, surfaces::ASPHALT));
        let mut def = yard(ground, vec![square(200.0, 60.0)], &[([200.0, 0.0], 180.0)], vehicle);
        let ModelDef::Car(car) = &mut def.definitions[0].model else { panic!("not a car") };
        car.engine.start_s = [3.0, 3.0];
        assert!(drive(&def, 1, 16, 1).unwrap()[0] >= 50.0, "{vehicle}");
    }
}

#[test]
fn bots_take_turns_where_a_causeway_joins_their_lap() {
    let routes = vec![square(20.0, 4.5), route(&[[45.0, 20.0], [-5.0, 20.0]], false)];
    let ground = causeways(&routes, |_, _| 0.0);
    for start in [-12.0, -8.0, -4.0, 0.0, 4.0] {
        let def = yard(
            ground.clone(),
            routes.clone(),
            &[([45.0, 20.0], 90.0), ([20.0, start], 180.0)],
            "hatchback",
        );
        assert!(drive(&def, 2, 16, 1).unwrap().iter().all(|&headway| headway > 40.0), "{start}");
    }
}

#[test]
fn a_bot_takes_an_approach_to_its_lap_and_shuttles_along_a_street_that_leads_nowhere() {
    let around = |step: u8| f64::from(step) * std::f64::consts::TAU / 60.0;
    let lap: Vec<_> =
        (0..60).map(around).map(|angle| [100.0 + 40.0 * angle.sin(), -40.0 * angle.cos()]).collect();
    let street = [[0.0, 0.0], [0.0, -20.0], [3.0, -29.0], [11.0, -37.0], [20.0, -40.0], [40.0, -40.0]];
    for (way, headway) in [([&street, &lap[..6]].concat(), 350.0..900.0), (street.into(), 90.0..250.0)] {
        let ground =
            TerrainDef::sample([-500.0, 0.0, -500.0], 500.0, [3, 3], |_, _| (0.0, surfaces::ASPHALT));
        let routes = vec![route(&lap, true), route(&way, false)];
        let driven = drive(&yard(ground, routes, &[([0.0; 2], 0.0)], "hatchback"), 1, 40, 1).unwrap();
        assert!(headway.contains(&driven[0]), "{driven:?}");
    }
}

/// What an environment variable says, or else the usual cases.
fn chosen<T: std::str::FromStr + Clone>(variable: &str, usual: &[T]) -> Vec<T> {
    std::env::var(variable).map_or(usual.to_vec(), |text| vec![text.parse().ok().expect(variable)])
}

/// With its own start.
fn truck_town(vehicle: &str) -> SettingDef {
    let start = &chosen("FULLCIRCLE_START", &["[35.48, 8.72, 14.335]".to_owned()])[0];
    let data = std::env::var("FULLCIRCLE_TEST_DATA").expect("set FULLCIRCLE_TEST_DATA to the data's folder");
    let model = Path::new(&data).join("levels/truck_town/town_model.gltf").canonicalize().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("town.toml");
    std::fs::write(&file, format!("[[meshes]]\nfile = '{}'\n[[spawns]]\nat_m = {start}", model.display()))
        .unwrap();
    let vehicles = vec![preset(vehicle).unwrap()];
    let reach = Reach::around(&file).allowing(Path::new(&data)).with_vehicles(&vehicles);
    SettingDef::new(load_level_within(&file, &reach).unwrap().level, vehicles)
}

/// `FULLCIRCLE_SEED` is the first of `FULLCIRCLE_SEEDS`. `FULLCIRCLE_BOTS` drive the preset `FULLCIRCLE_VEHICLE`.
/// `FULLCIRCLE_START` moves the level's spawn, as `[x, y, z]`.
#[test]
#[ignore = "reads Truck Town"]
fn bots_drive_truck_town_for_five_minutes() {
    let (first, mut stranded) = (chosen("FULLCIRCLE_SEED", &[1])[0], Vec::new());
    for vehicle in chosen("FULLCIRCLE_VEHICLE", &["hatchback", "arcade"].map(String::from)) {
        let def = truck_town(&vehicle);
        let lap = &def.level.routes[0];
        let is_in_town = lap.points_m.iter().all(|&[x, y, z]| x.abs() < 55.0 && z.abs() < 45.0 && y > 3.0);
        println!("{vehicle}: routes of {:.0?} m", Vec::from_iter(def.level.routes.iter().map(Route::length)));
        // The others cannot get round the town, so the first bot has a street, and the rest a lap of the plain.
        assert!(is_in_town && lap.length() > 150.0 || !["hatchback", "arcade"].contains(&&*vehicle));
        for bots in chosen("FULLCIRCLE_BOTS", &[1, 4]) {
            for seed in first..first + chosen("FULLCIRCLE_SEEDS", &[2])[0] {
                let outcome = drive(&def, bots, 300, seed);
                println!("{vehicle}, {bots} bots, seed {seed}: {outcome:.0?}");
                stranded.extend(outcome.err());
            }
        }
    }
    assert!(stranded.is_empty(), "{stranded:?}");
}
