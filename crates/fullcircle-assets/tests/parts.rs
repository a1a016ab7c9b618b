//! Files with parts and custom models, files that are not vehicles, and the tank's gun.

use std::path::Path;

use fullcircle_assets::{
    FileError, Reach, builtin_level, load_scenario, load_vehicle_within, parse_vehicle_with, preset,
};
use fullcircle_sim::car::CarControls;
use fullcircle_sim::level::Spawn;
use fullcircle_sim::model::{CustomModel, Fields, Model, Models, PartDef, Setup, TickContext};
use fullcircle_sim::parts::{TurretControls, TurretDef};
use fullcircle_sim::{
    DefError, Definition, EntityId, KindId, ModelDef, Seat, Setting, SettingDef, Vec3, World,
};
use serde_json::{Value, json};

/// A game's own model, which takes any settings at all.
struct Ballast;

impl Model for Ballast {
    type State = ();
    type Tick = ();
    type Controls = ();

    fn initial(&self) {}
    fn fields(&self, (): &mut (), _: &mut impl Fields) {}
    fn begin(&self, (): &mut (), (): (), _: &TickContext) {}
    fn is_settled(&self, (): &(), (): &()) -> bool {
        true
    }
}

impl CustomModel for Ballast {
    const NAME: &str = "Ballast";
    const VERSION: u32 = 1;
    type Settings = Value;

    fn new(_: Value, _: &mut Setup) -> Result<Self, DefError> {
        Ok(Self)
    }
}

fn parse(source: &str) -> Result<Definition, FileError> {
    parse_vehicle_with(Path::new("mine.toml"), source.as_bytes(), &Models::default().with::<Ballast>())
}

fn parts(source: &str) -> Vec<PartDef> {
    parse(source).unwrap().model.body().unwrap().parts.clone()
}

const TANK_WITH_BOOST: &str = r#"extends = "tank"
[[body.parts]]
name = "rocket"
behaviour = "boost"
settings.thrust_n = 90000
settings.burn_s = 3
[[body.parts]]
name = "gun"
settings.shell.damage = 7
"#;

#[test]
fn a_listed_part_changes_its_namesake_or_else_is_added() {
    let [gun, rocket] = &parts(TANK_WITH_BOOST)[..] else { panic!("it should have two parts") };
    let turret: TurretDef = gun.settings.read().unwrap();
    assert_eq!((gun.seat, turret.shell.damage, turret.reload_s, &*rocket.name), (1, 7.0, 2.0, "rocket"));
    assert_eq!(parts("extends = \"tank\"\nbody.parts = []"), []);
    assert_eq!(parts("extends = \"tank\"\nbody.parts.0.seat = 2")[0].seat, 2);
    let swapped = parts("extends = \"tank\"\nbody.parts.0 = { behaviour = \"fuel\", settings.lasts_s = 9 }");
    assert_eq!(swapped[0].settings.read::<Value>().unwrap(), json!({ "lasts_s": 9 }));
}

#[test]
fn a_fault_in_a_part_gets_its_line_and_its_mend() {
    let cases = [
        ("burn_s = 3", "burn_s = 0", 6, "body.parts.1.settings.burn_s: 0 is out of range"),
        ("burn_s = 3", "burn = 3", 6, "did you mean `burn_s`?"),
        ("burn_s = 3", "burn_s = \"3\"", 6, "invalid type"),
        ("burn_s = 3", "burn_s = nan", 6, "cannot be nan"),
        ("burn_s = 3", "burn_s = 3\nsettings.recharge_s = nan", 7, "cannot be nan"),
        ("settings.burn_s = 3", "", 5, "missing field `burn_s`"),
        ("damage = 7", "damage = -7", 9, "body.parts.0.settings.shell.damage: -7 is out of range"),
        ("settings.shell.damage = 7", "seat = 3", 9, "3 is out of range; use 0 to 2"),
        ("\"boost\"", "\"bost\"", 4, "did you mean `boost`?"),
        ("\"boost\"", "\"wings\"", 4, "`load_vehicle_with`"),
        ("name = \"rocket\"", "", 2, "missing field `name`"),
        ("name = \"gun\"", "name = \"rocket\"\nbehaviour = \"fuel\"", 8, "it is taken"),
    ];
    for (good, bad, line, expected) in cases {
        let error = parse(&TANK_WITH_BOOST.replace(good, bad)).unwrap_err();
        let words = format!("{error} {}", error.mend().unwrap_or(""));
        assert!(error.line() == Some(line) && words.contains(expected), "{bad}: {words}");
    }
}

#[test]
fn settings_reach_their_model_as_they_were_written() {
    let base = r#"
        model = "Custom"
        behaviour = "Ballast"
        [Settings]
        model = "MkII"
        shape = { Kept = 1, Dropped = 2 }
        all = true
        0 = "Zero"
        Gain = 1
        gain = 2
        parts = [{ name = "A" }]
        [body]
        mass_kg = 100
        centre_of_mass_height_m = 0.5
        drag_area_m2 = 0
        friction = 0.5
        restitution = 0
        shapes = [{ shape.sphere.radius_m = 0.5 }]
    "#;
    let over = r#"
        extends = "base.toml"
        without = ["SETTINGS.shape.Dropped"]
        settings = { shape.all = 3, 1.behaviour = "One", parts = [{ name = "B" }] }
    "#;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("over.toml");
    std::fs::write(folder.path().join("base.toml"), base).and(std::fs::write(&file, over)).unwrap();
    let (reach, models) = (Reach::around(&file), Models::default().with::<Ballast>());
    let loaded = fullcircle_assets::load_vehicle_with(&file, &reach, &models).unwrap();
    let ModelDef::Custom(def) = loaded.definition.model else { panic!("it is not custom") };
    let expected = json!({
        "model": "MkII", "shape": { "Kept": 1, "all": 3 }, "all": true, "0": "Zero", "1": { "behaviour": "One" },
        "Gain": 1, "gain": 2, "parts": [{ "name": "B" }],
    });
    assert_eq!(def.settings.read::<Value>().unwrap(), expected);
    assert!(fullcircle_assets::load_vehicle(&file).unwrap_err().to_string().contains("base.toml:3:"));
}

#[test]
fn every_loader_that_can_meet_a_vehicle_takes_the_games_models() {
    let folder = tempfile::tempdir().unwrap();
    let [vehicle, scenario] = ["heavy.toml", "run.toml"].map(|name| folder.path().join(name));
    std::fs::write(&vehicle, "extends = 'truck'\nbody.parts = [{ name = 'lead', behaviour = 'Ballast' }]")
        .unwrap();
    std::fs::write(&scenario, "vehicles = [{ vehicle = 'heavy.toml' }, {}]").unwrap();
    let reach = Reach::around(&vehicle).with_models(Models::default().with::<Ballast>());
    let heavy = load_vehicle_within(&vehicle, &reach).unwrap().definition;
    assert_eq!(heavy.model.body().unwrap().parts[0].behaviour, "Ballast");

    let load = |reach: &Reach| load_scenario(&scenario, reach, &heavy, [&Value::Null; 2]);
    assert_eq!(load(&reach).unwrap().definitions, [heavy.clone(), heavy.clone()]);
    assert!(load(&Reach::around(&vehicle)).unwrap_err().to_string().contains("no model \"Ballast\""));
}

#[test]
fn files_describe_what_is_not_a_vehicle_too() {
    let solid = "friction = 0.8\nshapes = [{ shape.box.size_m = [4, 0.2, 4] }]";
    let course =
        "path_m = [[0, 9, 0]]\ntravel = \"Called\"\nacceleration_m_s2 = 2\npause_s = 0\nturn_deg_s = 0";
    let cases = [
        ("character", "jump_m", String::new()),
        ("projectile", "life_s", String::new()),
        ("mover", "speed_m_s", format!("{solid}\n{course}\nlayers = {{ is_in = 1, meets = 1 }}")),
        ("proxy", "mass_kg", format!("{solid}\nrestitution = 0\nrolling_resistance = 0")),
    ];
    for (model, key, rest) in cases {
        let with = |line: &str| parse(&format!("model = {model:?}\n{line}\n{rest}"));
        assert_eq!(with(&format!("{key} = 2")).unwrap().model.name(), model);
        assert_eq!(with(&format!("{key} = -2")).unwrap_err().line(), Some(2), "{model}");
        assert!(with("gltf.file = \"a.glb\"").unwrap_err().to_string().contains("only a vehicle"));
    }
}

/// Two tanks at rest on the runway, 60 m apart and facing +X.
fn tanks() -> (World, [EntityId; 2]) {
    let setting = Setting::new(SettingDef::new(builtin_level(), vec![preset("tank").unwrap()])).unwrap();
    let mut world = World::new(setting.clone());
    let ids = [-300.0, -240.0].map(|x| {
        let spawn = Spawn { at_m: [x, 0.0, 850.0], heading_deg: -90.0 };
        world.spawn(KindId(0), setting.level().stand(&setting.kinds()[0], &spawn)).unwrap()
    });
    (0..60).for_each(|_| world.step(&[]));
    (world, ids)
}

#[test]
fn a_tank_rocks_as_it_fires_and_its_third_shell_wrecks_another() {
    let (mut world, [tank, target]) = tanks();
    let gunner = TurretControls { fire: true, ..TurretControls::towards(Vec3::X) };
    let (mut shots, mut pitch) = (0, 0.0_f32);
    while !world.setting().kinds()[0].is_wreck(&world.get(target).unwrap().state) && shots < 9 {
        world.step_seats(&[(Seat { entity: tank, index: 1 }, gunner.into())]);
        shots += world.made().len();
        pitch = pitch.max(world.get(tank).unwrap().state.body().forward().y.asin().to_degrees());
    }
    assert!(shots == 3 && (0.7..4.0).contains(&pitch), "{shots} shots, {pitch} degrees");
}

#[test]
fn a_tank_turns_on_the_spot() {
    let (mut world, [tank, _]) = tanks();
    let start = world.get(tank).unwrap().state.position();
    let controls = CarControls { steer: 1.0, start_engine: true, ..CarControls::default() };
    (0..480).for_each(|_| world.step(&[(tank, controls.into())]));
    let body = world.get(tank).unwrap().state.body();
    assert!(body.angular_velocity.y < -0.3 && body.position.distance(start) < 1.0, "{body:?}");
}

#[test]
fn a_prop_with_parts_comes_from_its_own_file_and_a_level_can_name_that() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &[u8]| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let ball = write(
        "football.toml",
        b"model = 'prop'\nmass_kg = 30\ndrag_area_m2 = 1\nshapes = [{ shape.sphere.radius_m = 0.9 }]\n\
          parts = [{ name = 'lead', behaviour = 'Ballast' }]",
    );
    write("car.toml", b"extends = 'hatchback'");
    write("flat.r16", &[0; 2 * 17 * 17]);
    let reach = Reach::around(&ball).with_models(Models::default().with::<Ballast>());
    let level = |keys: &str| {
        let ground = "terrains = [{ file = 'flat.r16', cell_m = 20, height_m = [0, 1] }]";
        let props = "props = [{ kind = 'football', placements = [{ at_m = [0, 0] }] }]";
        let text = format!("{ground}\nprop_kinds = [{{ name = 'football', {keys} }}]\n{props}");
        fullcircle_assets::load_level_within(&write("pitch.toml", text.as_bytes()), &reach)
    };
    let alone = load_vehicle_within(&ball, &reach).unwrap().definition;
    assert!(matches!(&alone.model, ModelDef::Prop(def) if (def.friction, def.parts.len()) == (0.6, 1)));
    assert_eq!(level("file = 'football.toml'").unwrap().definitions, [alone]);
    for (keys, problem) in [
        ("file = 'car.toml'", "it is a car"),
        ("file = 'football.toml', mass_kg = 1", "only `name`"),
        ("friction = 1", "give `mass_kg`, or a `file`"),
    ] {
        let error = level(keys).map(drop).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}
