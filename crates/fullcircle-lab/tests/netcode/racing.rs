//! The racing driver: alone, in traffic, in trouble, and as a client.

use std::f64::consts::TAU;
use std::sync::Arc;
use std::time::Duration;

use fullcircle::sim::level::{LevelDef, Route};
use fullcircle::sim::{
    Body, DVec3, Definition, EntityId, KindId, ModelDef, Quat, Setting, SettingDef, Vec3, World, def,
};
use fullcircle::{Client, ClientConfig, ClientId, Server, ServerConfig, ServerEvent};
use fullcircle_assets::{load_level, load_vehicle, preset, presets, surfaces};
use fullcircle_sandbox::{Driver, FRAME_TIME, Racer, RacingLine};

/// A circuit 12 m wide, through the points that a function of the angle gives: x, y, height and banking.
fn circuit(point: impl Fn(f64) -> [f64; 4]) -> LevelDef {
    let row = |step: u32| {
        let [x, y, z, bank] = point(TAU * f64::from(step) / 240.0);
        format!("{x},{y},6,6,{z},{bank}\n")
    };
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("circuit.csv");
    std::fs::write(
        &file,
        String::from("x,y,right,left,z,bank_deg\n") + &(0..240).map(row).collect::<String>(),
    )
    .unwrap();
    load_level(&file).unwrap().level
}

/// About 1.1 km, with fast and slow bends both ways.
fn kidney() -> LevelDef {
    circuit(|angle| {
        let radius = 150.0 + 55.0 * (2.0 * angle + 2.0).cos() + 22.0 * (3.0 * angle).sin();
        [radius * angle.cos(), radius * angle.sin(), 0.0, 0.0]
    })
}

/// About 1.3 km: two fast stretches, one with a chicane, into hairpins that tighten under braking.
fn hairpins() -> LevelDef {
    circuit(|angle| {
        let chicane = 14.0 * (-((angle - 1.9) / 0.07).powi(2)).exp();
        [300.0 * angle.cos(), 70.0 * angle.sin() - chicane, 0.0, 0.0]
    })
}

/// Vehicles that are unlike the presets, each in a way that a driver must allow for.
const UNUSUAL: [(&str, &str); 6] = [
    (
        "van that overloads its measured tyres",
        r#"extends = "hatchback"
        aids.abs = false
        body.mass_kg = 2100
        body.centre_of_mass_height_m = 0.8
        body.inertia_kg_m2 = { roll = 900, pitch = 3500, yaw = 3800 }
        axles.all = { tyre.tir = "road.tir", suspension = { frequency_hz = 1.5, damping_ratio = 0.3 } }"#,
    ),
    (
        "pickup that rolls on to its outer front tyre",
        r#"extends = "saloon"
        body = { mass_kg = 1700, centre_of_mass_height_m = 0.7 }
        axles.all = { tyre.tir = "road.tir", suspension = { frequency_hz = 1.4, damping_ratio = 0.3 } }
        axles.1.suspension.solid.spring_track_m = 0.8"#,
    ),
    (
        "three-wheeler that tips as it brakes",
        r#"extends = "saloon"
        without = ["axles.0.track_m", "axles.0.suspension.anti_roll_n_m", "aids"]
        body.centre_of_mass_height_m = 0.55
        axles.0 = { ahead_m = 1.7, single = true, brake_nm = 2800 }
        axles.1 = { ahead_m = -0.85, suspension.frequency_hz = 2 }"#,
    ),
    (
        "car that tips before it slides",
        r#"extends = "saloon"
        axles.all.tyre = { grip = [1.5, 1.45], load_sensitivity = 0.15, camber_stiffness = 1 }"#,
    ),
    ("motorcycle with more lean than grip", "extends = 'motorcycle'\naxles.all.tyre.grip = [0.8, 0.8]"),
    ("motorcycle that is slow to lean", "extends = 'motorcycle'\nrider.lean_rate_deg_s = 30"),
];

/// A preset, or one of [`UNUSUAL`].
fn vehicle(name: &str) -> Definition {
    let Some((_, text)) = UNUSUAL.iter().find(|unusual| unusual.0 == name) else {
        return preset(name).unwrap();
    };
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("unusual.toml");
    std::fs::write(
        folder.path().join("road.tir"),
        include_str!("../../../fullcircle-assets/tests/tyres/road.tir"),
    )
    .unwrap();
    std::fs::write(&file, text).unwrap();
    load_vehicle(&file).unwrap()
}

struct Race {
    world: World,
    line: Arc<RacingLine>,
    racers: Vec<(EntityId, Racer)>,
    /// Ticks in which a racer had a wheel off the road, and in which two things struck each other.
    off_road: u32,
    collisions: u32,
    /// The farthest that the first racer has been from its line in a flying lap, in metres.
    strayed: f64,
}

impl Race {
    /// Vehicles and their drivers' skills, from the pole back. The line is for the last.
    fn new(level: LevelDef, field: &[(&str, f32)]) -> Self {
        let mut definitions: Vec<Definition> = field.iter().map(|(name, _)| vehicle(name)).collect();
        (0..).zip(&mut definitions).for_each(|(slot, definition)| definition.name += &format!(" {slot}"));
        let setting = Setting::new(SettingDef::new(level, definitions)).unwrap();
        let line = Arc::new(RacingLine::of_level(&setting, setting.kinds().last().unwrap()).unwrap());
        let mut world = World::new(setting.clone());
        let enter = |(slot, &(_, skill)): (usize, &(&str, f32))| {
            let place = line.grid(setting.level(), &setting.kinds()[slot], slot);
            (world.spawn(KindId(slot as u16), place).unwrap(), Racer::new(skill).along(line.clone()))
        };
        let racers = field.iter().enumerate().map(enter).collect();
        Self { world, line, racers, off_road: 0, collisions: 0, strayed: 0.0 }
    }

    fn tick(&mut self) {
        let inputs: Vec<_> =
            self.racers.iter_mut().map(|(id, racer)| (*id, racer.drive(&self.world, *id))).collect();
        self.world.step(&inputs);
        self.collisions += u32::from(!self.world.impacts().is_empty());
        self.off_road += u32::from(!self.racers.iter().all(|(id, _)| self.is_on_road(*id)));
    }

    fn is_on_road(&self, id: EntityId) -> bool {
        let (body, kind) =
            (self.body(id), self.world.setting().kind(self.world.get(id).unwrap().kind).unwrap());
        let model = &kind.definition().model;
        model.wheels().iter().all(|wheel| {
            let tread = Vec3::new(wheel.right_m, -kind.standing_height(), -model.axles()[wheel.axle].ahead_m);
            let ground = self
                .world
                .level()
                .ground_below(body.position + (body.rotation * tread).as_dvec3() + DVec3::Y, 3.0);
            ground.is_some_and(|ground| ground.surface == surfaces::ASPHALT)
        })
    }

    fn body(&self, id: EntityId) -> Body {
        self.world.get(id).unwrap().state.body()
    }

    fn run(&mut self, seconds: f64) {
        (0..self.world.setting().ticks_in(seconds)).for_each(|_| self.tick());
    }

    /// The seconds that the first racer takes to get so far from the start.
    fn time_to(&mut self, distance: f64) -> f64 {
        let start = self.world.tick();
        while self.racers[0].1.distance() < distance {
            self.tick();
            let (id, racer) = &self.racers[0];
            let nearest = self.line.point(self.line.locate(self.body(*id).position, Some(racer.distance())));
            self.strayed = self.strayed.max((nearest - self.body(*id).position).with_y(0.0).length());
            assert!(self.racers[0].1.seconds_without_headway() < 20.0, "at {}", self.racers[0].1.distance());
        }
        (self.world.tick() - start) as f64 * self.world.setting().tick_seconds()
    }

    /// The first racer's time for a flying lap, and the time that it planned.
    fn lap(&mut self) -> [f64; 2] {
        self.time_to(300.0);
        self.strayed = 0.0;
        let seconds = self.time_to(300.0 + self.line.length());
        assert_eq!((self.off_road, self.collisions), (0, 0), "{}", self.world.setting().kinds()[0].name());
        [seconds, self.racers[0].1.planned_lap_seconds().unwrap()]
    }
}

#[test]
fn every_sort_of_car_laps_on_the_road_and_near_its_plan() {
    // A plan allows no time for changing gear, at which a truck is slow.
    for (name, slack) in [
        ("formula", 1.08),
        ("gt3", 1.08),
        ("roadster", 1.08),
        ("hatchback", 1.08),
        ("kart", 1.12),
        ("electric", 1.08),
        ("motorcycle", 1.15),
        ("truck", 1.3),
    ] {
        let [seconds, planned] = Race::new(kidney(), &[(name, 1.0)]).lap();
        assert!((0.98..slack).contains(&(seconds / planned)), "{name}: {seconds} against {planned}");
    }
}

#[test]
fn it_holds_its_line_into_hairpins_in_vehicles_that_are_unlike_the_presets() {
    for name in UNUSUAL.map(|unusual| unusual.0).into_iter().chain(["saloon", "roadster", "motorcycle"]) {
        println!("{name}");
        let mut race = Race::new(hairpins(), &[(name, 1.0)]);
        let [seconds, planned] = race.lap();
        println!("  {seconds:.1} s, planned {planned:.1}, and at most {:.2} m off its line", race.strayed);
        assert!(race.strayed < 1.0 && seconds < 1.08 * planned, "{name}");
    }
}

#[test]
fn less_skill_and_rain_each_make_a_slower_lap() {
    let lap = |level, skill| Race::new(level, &[("gt3", skill)]).lap()[0];
    let [best, middling, worst] = [1.0, 0.5, 0.0].map(|skill| lap(kidney(), skill));
    assert!(1.05 * best < middling && 1.05 * middling < worst, "{best}, {middling}, {worst}");
    assert!(lap(def!(LevelDef { wetness: 1.0, ..kidney() }), 1.0) > 1.25 * best);
}

#[test]
fn banking_is_used_and_hills_are_allowed_for() {
    let ring = |hills: f64, bank: f64| {
        let level = circuit(|angle| {
            [70.0 * angle.cos(), 70.0 * angle.sin(), 5.0 + hills * (2.0 * angle).sin(), bank]
        });
        Race::new(level, &[("gt3", 1.0)]).lap()[0]
    };
    let [flat, banked, hilly] = [ring(0.0, 0.0), ring(0.0, 15.0), ring(4.0, 0.0)];
    assert!(banked < 0.85 * flat && hilly > flat, "{flat}, {banked}, {hilly}");
}

#[test]
fn a_given_line_is_followed_and_is_slower_if_it_keeps_to_the_middle() {
    let [found, _] = Race::new(kidney(), &[("gt3", 1.0)]).lap();
    let mut race = Race::new(kidney(), &[("gt3", 1.0)]);
    let setting = race.world.setting().clone();
    let middle = &setting.def().level.routes[0];
    race.line = Arc::new(RacingLine::given(&setting, &setting.kinds()[0], middle).unwrap());
    race.racers[0].1 = Racer::new(1.0).along(race.line.clone());
    assert!((race.line.length() - middle.length()).abs() < 1.0 && race.lap()[0] > 1.01 * found);
}

#[test]
fn a_reversed_grid_waits_for_the_start_and_sorts_itself_out_without_contact() {
    let mut race = Race::new(
        kidney(),
        &[("hatchback", 0.3), ("roadster", 0.9), ("gt3", 0.4), ("gt3", 1.0), ("formula", 1.0)],
    );
    race.racers.iter_mut().for_each(|(_, racer)| racer.hold_until(120));
    race.run(2.0);
    assert!(
        race.racers
            .iter()
            .all(|(id, racer)| racer.distance() < 0.0 && race.body(*id).velocity.length() < 0.1)
    );
    race.run(120.0);
    let distances: Vec<f64> = race.racers.iter().map(|(_, racer)| racer.distance()).collect();
    assert!(distances.is_sorted() && race.collisions == 0, "{distances:?}, {}", race.collisions);
}

#[test]
fn it_passes_a_car_that_stands_on_its_line_and_stops_for_a_road_that_is_blocked() {
    for (offsets, can_pass) in [(&[0.0][..], true), (&[-9.0, -6.0, -3.0, 0.0, 3.0, 6.0, 9.0], false)] {
        let mut race = Race::new(kidney(), &[("gt3", 1.0)]);
        let (place, way) =
            (race.line.point(400.0), (race.line.point(401.0) - race.line.point(400.0)).normalize());
        for offset in offsets {
            let rotation = Quat::from_rotation_arc(Vec3::NEG_Z, way.as_vec3());
            let position = place + way.cross(DVec3::Y) * *offset + DVec3::Y * 0.4;
            race.world.spawn(KindId(0), Body::at(position, rotation)).unwrap();
        }
        race.run(30.0);
        assert_eq!((race.racers[0].1.distance() > 400.0, race.collisions), (can_pass, 0));
    }
}

#[test]
fn it_races_on_after_a_spin_wherever_that_comes() {
    for (name, along, spin) in
        [("gt3", 150.0, 6.0), ("gt3", 420.0, -5.0), ("roadster", 300.0, 4.0), ("formula", 600.0, 9.0)]
    {
        let mut race = Race::new(kidney(), &[(name, 1.0)]);
        race.time_to(along);
        let id = race.racers[0].0;
        race.world.set_body(id, Body { angular_velocity: Vec3::Y * spin, ..race.body(id) }).unwrap();
        race.run(1.0);
        assert!(race.racers[0].1.is_recovering(), "{name} at {along} did not spin");
        let seconds = race.time_to(along + 300.0);
        assert!(seconds < 40.0 && race.is_on_road(id), "{name} at {along}: {seconds}");
    }
}

#[test]
fn as_a_client_it_finds_its_own_line_and_is_as_fast_as_on_the_server() {
    let mut race = Race::new(kidney(), &[("gt3", 1.0)]);
    let (setting, car) = (race.world.setting().clone(), race.racers[0].0);
    let mut server = Server::new(World::new(setting), ServerConfig::default(), Duration::ZERO).unwrap();
    let car = server.spawn(KindId(0), race.body(car)).unwrap();
    let (mut client, mut racer) = (Client::new(ClientConfig::default(), Duration::ZERO), Racer::new(1.0));
    [&mut racer, &mut race.racers[0].1].into_iter().for_each(|racer| racer.hold_until(180));
    for now in (0..1800).map(|frame| FRAME_TIME * frame) {
        racer.look(&mut client, now);
        client.update_with(now, |tick| racer.input(tick));
        server.exchange(ClientId(1), &mut client, now);
        while server.tick(now) {}
        if let Some(ServerEvent::Joined { client, .. }) = server.poll_event() {
            server.seat(client, Some(car)).unwrap();
        }
    }
    race.run(30.0);
    let ratio = racer.distance() / race.racers[0].1.distance();
    assert!((0.97..1.03).contains(&ratio), "{ratio}");
}

#[test]
fn what_cannot_race_is_refused_and_an_absurd_route_does_no_harm() {
    let setting =
        Setting::new(SettingDef::new(kidney(), ["gt3", "boat"].map(|name| preset(name).unwrap()).into()))
            .unwrap();
    let line = |kind: usize, points_m: &[[f64; 3]], closed| {
        RacingLine::new(&setting, &setting.kinds()[kind], &def!(Route { points_m: points_m.into(), closed }))
    };
    let there_and_back = [[0.0; 3], [0.0; 3], [90.0, 0.0, 0.0]];
    assert_eq!(line(1, &there_and_back, true).err().unwrap().field, "model");
    assert!(line(0, &there_and_back, false).is_err() && line(0, &[[0.0; 3], [f64::NAN; 3]], true).is_err());
    for points in [&there_and_back[..], &[[0.0; 3], [0.0, 90.0, 0.0]]] {
        let line = Arc::new(line(0, points, true).unwrap());
        let mut world = World::new(setting.clone());
        let car = world.spawn(KindId(0), line.grid(setting.level(), &setting.kinds()[0], 0)).unwrap();
        let mut racer = Racer::new(f32::NAN).along(line);
        for _ in 0..60 {
            let input = racer.drive(&world, car);
            world.step(&[(car, input)]);
        }
        assert!(racer.distance().is_finite() && racer.planned_lap_seconds().is_some_and(f64::is_finite));
    }
}

/// The times are those of TUM's quasi-steady lap simulator, for the car that the preset is made from.
#[test]
#[ignore = "reads the circuits"]
fn the_formula_car_laps_monza_and_spa_as_the_reference_does() {
    let data = std::env::var("FULLCIRCLE_TEST_DATA").expect("set FULLCIRCLE_TEST_DATA to the data's folder");
    for (name, reference) in [("Monza", 88.122), ("Spa", 110.729)] {
        let level = load_level(format!("{data}/circuits/{name}.csv").as_ref()).unwrap().level;
        let [seconds, planned] = Race::new(level, &[("formula", 1.0)]).lap();
        println!("{name}: {seconds:.2} s, planned {planned:.2}, against {reference}");
        assert!((seconds / reference - 1.0).abs() < 0.08);
    }
}

#[test]
#[ignore = "reads the circuits"]
fn every_car_laps_four_real_circuits_on_the_road() {
    let data = std::env::var("FULLCIRCLE_TEST_DATA").expect("set FULLCIRCLE_TEST_DATA to the data's folder");
    let cars = presets().into_iter().filter(|preset| matches!(preset.model, ModelDef::Car(_)));
    let names: Vec<String> =
        cars.map(|car| car.name).chain(UNUSUAL.map(|unusual| unusual.0.into())).collect();
    for circuit in ["BrandsHatch", "IMS", "Monza", "Spa"] {
        let level = load_level(format!("{data}/circuits/{circuit}.csv").as_ref()).unwrap().level;
        for name in &names {
            let mut race = Race::new(level.clone(), &[(name, 1.0)]);
            let [seconds, planned] = race.lap();
            println!(
                "{circuit}, {name}: {seconds:.1} s, planned {planned:.1}, {:.2} m off its line",
                race.strayed
            );
        }
    }
}
