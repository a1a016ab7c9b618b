//! The runs and their pins. A pin that moves because the step changed calls for a new `PHYSICS_VERSION`.
//!
//! `cargo run -p fullcircle-pinned` prints each run's hash beside its pin.

use fullcircle_assets::{builtin_level, preset, presets, props};
use fullcircle_sim::car::CarControls;
use fullcircle_sim::character::{CharacterControls, CharacterDef};
use fullcircle_sim::helicopter::HelicopterControls;
use fullcircle_sim::joint::{Anchor, CouplingDef};
use fullcircle_sim::level::{LevelEdit, MeshDef, PieceDef, Spawn, TerrainChange};
use fullcircle_sim::model::PartDef;
use fullcircle_sim::mover::{MoverControls, MoverDef, Travel};
use fullcircle_sim::parts::{Turret, TurretControls, TurretDef};
use fullcircle_sim::plane::PlaneControls;
use fullcircle_sim::projectile::ProjectileDef;
use fullcircle_sim::{
    BlastDef, Body, DVec3, Definition, Input, KindId, Locks, ModelDef, PropDef, Quat, Seat, Setting,
    SettingDef, Shape, Threads, Vec3, World, def,
};

use crate::Run;
use crate::classes::{alone, articulated};
use crate::script::{drive, flail, fold, stand, standing};

/// The presets that the runs have. A prop's kind is numbered after them and is hashed, so one more would move pins.
const PRESETS: usize = 11;

/// Every pinned run.
pub const RUNS: &[Run] = &[
    Run { name: "start_up_check", hash: || fullcircle_sim::check_platform().is_ok().into(), pinned: 1 },
    Run { name: "circuit", hash: circuit, pinned: 0x11a6f3fc8e884748 },
    Run { name: "melee", hash: melee, pinned: 0x287388dbb88a5c34 },
    Run { name: "far_melee_30_hz", hash: far_melee_30_hz, pinned: 0xc3833bcd4147541a },
    Run { name: "heap", hash: heap, pinned: 0x41773394982f1dae },
    Run { name: "harbour", hash: harbour, pinned: 0x2788e8433c70b1eb },
    Run { name: "airfield", hash: airfield, pinned: 0x501a003a820bbfb0 },
    Run { name: "on_foot", hash: on_foot, pinned: 0x170d9cc2e09d28f6 },
    Run { name: "gunnery", hash: gunnery, pinned: 0xe164ec8a9bb46fa3 },
    Run { name: "lifts", hash: lifts, pinned: 0x0b6696832706f019 },
    Run { name: "tiles", hash: tiles, pinned: 0x98512ef8e1f6ff83 },
    Run { name: "train", hash: train, pinned: 0x69364642929848c6 },
    Run { name: "kart", hash: || alone("kart"), pinned: 0x7cb3482aa800b906 },
    Run { name: "gt3", hash: || alone("gt3"), pinned: 0x4b1f4383cda8c3bd },
    Run { name: "formula", hash: || alone("formula"), pinned: 0x040c77d2fb3cb0cf },
    Run { name: "electric", hash: || alone("electric"), pinned: 0x9621c113c8a2fed5 },
    Run { name: "motorcycle", hash: || alone("motorcycle"), pinned: 0xe9e5198aa2bd1549 },
    Run { name: "arcade", hash: || alone("arcade"), pinned: 0xaaa635836a08915b },
    Run { name: "light_plane", hash: || alone("light_plane"), pinned: 0xfc82c30650cf84d2 },
    Run { name: "semi", hash: articulated, pinned: 0x55be9fa1f5bb8183 },
    Run { name: "crowd", hash: crowd::<1>, pinned: CROWD },
    Run { name: "crowd_2_threads", hash: crowd::<2>, pinned: CROWD },
    Run { name: "crowd_8_threads", hash: crowd::<8>, pinned: CROWD },
];

const CROWD: u64 = 0x7b7ec8709fb88381;

/// Four cars pull away, weave up through the gears, brake and pull the handbrake.
fn circuit() -> u64 {
    let mut world = World::new(Setting::new(builtin()).unwrap());
    for (index, spawn) in (0..4).zip(world.setting().def().level.spawns.clone()) {
        let kind = KindId(index % 2);
        world.spawn(kind, standing(&world, kind, &spawn)).unwrap();
    }
    drive(&mut world, 15, |tick, car| {
        let weave = (((tick + 30 * car.0) % 120).abs_diff(60) as f32 - 30.0) / 128.0;
        // For the manual gearbox, which starts in neutral.
        let base = CarControls { shift_up: matches!(tick, 5 | 200 | 360), ..CarControls::default() };
        Input::from(match tick {
            ..420 => CarControls { steer: weave / 4.0, throttle: 1.0, ..base },
            420..500 => CarControls { steer: weave, brake: 1.0, shift_down: tick == 480, ..base },
            500..720 => CarControls { steer: weave, throttle: 0.75, ..base },
            720..780 => CarControls { steer: 0.75, handbrake: 1.0, ..base },
            780.. => CarControls { steer: -0.5, throttle: 1.0, ..base },
        })
    })
}

fn melee() -> u64 {
    drive(&mut thrown_cars(builtin()), 10, flail)
}

fn far_melee_30_hz() -> u64 {
    let mut def = def!(SettingDef { tick_rate: 30, ..builtin() });
    def.level.origin_m = [-100_000, 3000, 100_000];
    drive(&mut thrown_cars(def), 10, flail)
}

/// Every sort of loose object in a heap, with cars driving into it and the ground moving under it.
fn heap() -> u64 {
    let mut def = builtin();
    let locked =
        def!(PropDef { locks: Locks::FALL_ONLY, ..PropDef::new(Shape::Box { size_m: [0.7; 3] }, 80.0) });
    def.definitions.extend(props().into_iter().chain([Definition::prop("locked", locked)]));
    let mut world = World::new(Setting::new(def).unwrap());
    let first_prop = PRESETS as u16;
    for index in 0..32_u16 {
        let [x, y, z] = [index % 2, index / 4, index / 2 % 2].map(f64::from);
        let tilt =
            Quat::from_xyzw(f32::from(index % 3) / 4.0, f32::from(index % 5) / 4.0, 0.0, 1.0).normalize();
        let place = Body::at(DVec3::new(0.9 * x + y / 16.0, 0.6 + y, 0.9 * z), tilt);
        world.spawn(KindId(first_prop + (index + index / 8) % 8), place).unwrap();
    }
    for (x, speed) in [(0.0, 18.0), (1.5, -15.0)] {
        let place = Body::at(DVec3::new(x, 0.56, 1.25 * f64::from(speed)), Quat::IDENTITY);
        world.spawn(KindId(0), Body { velocity: Vec3::NEG_Z * speed, ..place }).unwrap();
    }
    [TerrainChange::Lower(1.0), TerrainChange::DigTo(-1.5), TerrainChange::Raise(2.0)].into_iter().fold(
        0,
        |hash, change| {
            let hash = fold(hash, drive(&mut world, 2, |_, _| Input::default()));
            world.edit_level(LevelEdit::Terrain { centre_m: [0.5, 0.5], radius_m: 7.0, change }).unwrap();
            fold(hash, drive(&mut world, 1, flail))
        },
    )
}

/// Props and vehicles, thrown at a floor of sheets and blocks that are flush, and at a wall.
fn tiles() -> u64 {
    let mut def = builtin();
    def.definitions.extend(props());
    let sheet = |vertices_m: [[f32; 3]; 4]| {
        def!(MeshDef { vertices_m: vertices_m.into(), triangles: vec![[0, 1, 2], [1, 3, 2]] })
    };
    for (x, z) in (-4..4_i8).flat_map(|x| (-4..4_i8).map(move |z| (x, z))) {
        let [west, north] = [4.0 * f32::from(x) + f32::from(z % 2), 4.0 * f32::from(z)];
        if (x + z) % 2 == 0 {
            let corners = [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0], [4.0, 4.0]];
            def.level.meshes.push(sheet(corners.map(|[x, z]| [west + x, 50.0, north + z])));
        } else {
            let at_m = [west + 2.0, 49.75, north + 2.0].map(f64::from);
            def.level.pieces.push(def!(PieceDef { shape: Shape::Box { size_m: [4.0, 0.5, 4.0] }, at_m }));
        }
    }
    def.level.meshes.push(sheet([
        [-20.0, 50.0, -14.0],
        [20.0, 50.0, -12.0],
        [-20.0, 70.0, -14.0],
        [20.0, 70.0, -12.0],
    ]));
    let mut world = World::new(Setting::new(def).unwrap());
    for (index, name) in
        (0..).zip(["crate", "barrel", "can", "ball", "log", "rock", "bench", "apc", "hatchback"])
    {
        let tilt = Quat::from_xyzw(f32::from(index % 3_u8) / 4.0, 0.25, 0.0, 1.0).normalize();
        let place = Body::at(DVec3::new(3.0 * f64::from(index) - 12.0, 53.0, 8.0), tilt);
        let velocity = Vec3::new(0.0, -8.0, -10.0 - 4.0 * f32::from(index));
        world.spawn(world.setting().kind_named(name).unwrap(), Body { velocity, ..place }).unwrap();
    }
    drive(&mut world, 4, |_, _| Input::default())
}

/// A truck tows four trailers in a row.
fn train() -> u64 {
    let mut trailer = preset("trailer").unwrap();
    let hitch =
        def!(CouplingDef { name: "hitch".into(), at_m: [0.0, 0.5, 1.7], reach_m: 0.8, strength_n: 2e5 });
    trailer.model.body_mut().unwrap().couplings = vec![hitch];
    let mut world = World::new(
        Setting::new(SettingDef::new(builtin_level(), vec![preset("truck").unwrap(), trailer])).unwrap(),
    );
    let mut tower = stand(&mut world, "truck", [0.0; 3]);
    for place in 0..4 {
        let towed = stand(&mut world, "trailer", [0.0, 0.0, 7.2 + 4.4 * f64::from(place)]);
        world.attach(std::mem::replace(&mut tower, towed), 0, Anchor::Entity(towed)).unwrap();
    }
    drive(&mut world, 5, |_, _| CarControls { steer: 0.25, throttle: 1.0, ..CarControls::default() }.into())
}

/// Boats, tracks, cargo and every sort of joint, at the slipway.
fn harbour() -> u64 {
    let mut def = builtin();
    def.definitions.extend(props());
    let mut world = World::new(Setting::new(def).unwrap());
    let [truck, tower, trailer, apc, helicopter, boat, ferry, cargo, ..] = [
        ("truck", [165.0, 0.0, 505.0]),
        ("offroader", [172.0, 0.0, 513.0]),
        ("trailer", [172.0, 0.0, 518.4]),
        ("apc", [177.0, 0.0, 505.0]),
        ("helicopter", [186.0, 0.0, 503.0]),
        ("boat", [170.0, -1.0, 560.0]),
        ("ferry", [170.0, -1.0, 579.0]),
        ("saloon", [165.0, 0.0, 505.5]),
        ("hatchback", [166.0, -2.0, 540.0]),
        ("barrel", [160.0, -1.0, 560.0]),
        ("ball", [158.0, -1.0, 560.0]),
        ("log", [156.0, -1.0, 560.0]),
    ]
    .map(|(name, at_m)| stand(&mut world, name, at_m));
    let below = world.get(cargo).unwrap().state.body();
    world.set_body(cargo, Body { position: below.position + DVec3::Y, ..below }).unwrap();
    (0..30).for_each(|_| world.step(&[]));
    for (holder, coupling, held) in
        [(truck, 2, cargo), (tower, 0, trailer), (tower, 1, truck), (helicopter, 0, apc), (boat, 0, ferry)]
    {
        world.attach(holder, coupling, Anchor::Entity(held)).unwrap();
    }
    drive(&mut world, 10, flail)
}

/// A helicopter and a plane take off, and are then thrown about.
fn airfield() -> u64 {
    let mut world = World::new(Setting::new(builtin()).unwrap());
    stand(&mut world, "helicopter", [-150.0, 0.0, 780.0]);
    let runway = world.setting().def().level.runways[0];
    let kind = world.setting().kind_named("plane").unwrap();
    world.spawn(kind, standing(&world, kind, &runway)).unwrap();
    drive(&mut world, 24, |tick, id| match (tick, id.0) {
        (1000.., _) => flail(tick, id),
        (_, 1) => HelicopterControls { collective: 1.0, pitch: 0.5, ..HelicopterControls::default() }.into(),
        _ => PlaneControls { throttle: 1.0, flaps: 0.75, pitch: -0.5, ..PlaneControls::default() }.into(),
    })
}

/// People run, jump and jostle at the slipway, in the water and on a ferry under way.
fn on_foot() -> u64 {
    let mut world = with_props([]);
    let ferry = stand(&mut world, "ferry", [170.0, -1.0, 579.0]);
    let deck = world.get(ferry).unwrap().state.position() + DVec3::Y / 2.0;
    for index in 0..4 {
        let aside = f64::from(index);
        put(&mut world, "walker", deck + DVec3::new(aside - 2.0, 0.0, -aside));
        stand(&mut world, "walker", [168.0 + aside, 0.0, 520.0 + 4.0 * aside]);
        stand(&mut world, "crate", [168.5 + aside, 0.0, 522.0 + 4.0 * aside]);
        stand(&mut world, "walker", [160.0 + aside, -2.0, 545.0]);
    }
    drive(&mut world, 15, |tick, id| match (id.0, tick / 100 % 3) {
        (1, _) => flail(0, id),
        (_, 0) => CharacterControls { run: true, ..CharacterControls::towards(Vec3::Z) }.into(),
        (_, 1) => Input { buttons: flail(tick, id).buttons << 2, ..flail(tick, id) },
        _ => Input::default(),
    })
}

/// A gunner sweeps shells across cars, crates and people, from a vehicle that moves.
fn gunnery() -> u64 {
    let blast = Some(def!(BlastDef { radius_m: 7.0, impulse_n_s_m2: 900.0, damage: 20.0 }));
    let gun = def!(TurretDef {
        at_m: [0.0, 2.2, 0.0],
        traverse_deg_s: 60.0,
        elevate_deg_s: 30.0,
        elevation_deg: [-10.0, 45.0],
        reload_s: 0.4,
        muzzle_m_s: 120.0,
        recoil: 1.0,
        rounds: Some(24),
        shell: def!(ProjectileDef { mass_kg: 8.0, drag_per_m: 0.002, damage: 30.0, blast }),
    });
    let mut armed = def!(Definition { name: "armed".into(), ..preset("apc").unwrap() });
    armed.model.body_mut().unwrap().parts =
        vec![def!(PartDef { seat: 1, ..PartDef::new::<Turret>("gun", &gun).unwrap() })];
    let mut world = with_props([armed]);
    let gunner = Seat { entity: stand(&mut world, "armed", [0.0, 0.0, 25.0]), index: 1 };
    for (index, name) in (0..12).zip(["saloon", "crate", "walker", "barrel"].into_iter().cycle()) {
        stand(&mut world, name, [f64::from(3 * index - 16), 0.0, 0.0]);
    }
    let hash = (0..720_u16).fold(0, |hash, tick| {
        let heading = (f32::from((tick % 360).abs_diff(180)) - 90.0) / 160.0;
        let aim = TurretControls { heading, elevation: -0.0625, aim: true, fire: true, ..Default::default() };
        let driving = CarControls { throttle: 0.25, steer: 0.5, ..CarControls::default() };
        world.step_seats(&[(gunner, aim.into()), (Seat::driver(gunner.entity), driving.into())]);
        fold(hash, world.hash())
    });
    assert!(world.entities().any(|it| world.setting().kind(it.kind).unwrap().is_wreck(&it.state)));
    hash
}

/// A mover of each travel, one of them turning, with a car, a crate and someone on it.
fn lifts() -> u64 {
    let movers =
        [("shuttle", Travel::Shuttle, 0.0), ("loop", Travel::Loop, 25.0), ("called", Travel::Called, 0.0)];
    let mut world = with_props(movers.map(|(name, travel, turn_deg_s)| {
        let slab =
            MoverDef::new(Shape::Box { size_m: [9.0, 0.2, 9.0] }, vec![[0.0, 3.0, 0.0], [2.5, 3.3, -1.7]]);
        Definition::new(
            name,
            ModelDef::Mover(def!(MoverDef { travel, turn_deg_s, pause_s: 0.5, ..slab }).into()),
        )
    }));
    for ((name, ..), x) in movers.into_iter().zip([-20.0, 0.0, 20.0]) {
        let load = [
            (name, [0.0; 3]),
            ("hatchback", [-2.0, 0.7, 0.0]),
            ("crate", [2.0, 0.5, 2.0]),
            ("walker", [2.0, 0.1, -2.0]),
        ];
        load.into_iter()
            .for_each(|(name, place)| put(&mut world, name, DVec3::new(x, 5.0, 0.0) + DVec3::from(place)));
    }
    drive(&mut world, 15, |tick, id| match id.0 % 4 {
        1 => MoverControls { call: tick % 400 < 250, ..MoverControls::default() }.into(),
        2 => CarControls { brake: 1.0, clutch: 1.0, ..CarControls::default() }.into(),
        _ => CharacterControls { jump: tick % 200 == 199, ..CharacterControls::default() }.into(),
    })
}

/// Enough cars and crates, near enough together, that every part of the step is shared between threads.
fn crowd<const THREADS: usize>() -> u64 {
    let mut world = with_props([]);
    world.set_threads(Threads::new(if cfg!(target_family = "wasm") { 1 } else { THREADS }).unwrap());
    for index in 0..220 {
        let [x, z] = [4.0 * f64::from(index % 20) - 40.0, 8.0 * f64::from(index / 20) - 40.0];
        let car = stand(&mut world, "hatchback", [x, 0.0, z]);
        world
            .set_body(car, Body { velocity: Vec3::NEG_Z * 5.0, ..world.get(car).unwrap().state.body() })
            .unwrap();
        stand(&mut world, "crate", [x, 0.0, z - 2.5]);
    }
    drive(&mut world, 1, flail)
}

/// The presets, the props, someone called `walker`, and more.
fn with_props<const N: usize>(more: [Definition; N]) -> World {
    let (mut def, walker) = (builtin(), ModelDef::Character(CharacterDef::default().into()));
    def.definitions.extend(props().into_iter().chain([Definition::new("walker", walker)]).chain(more));
    World::new(Setting::new(def).unwrap())
}

fn put(world: &mut World, name: &str, position: DVec3) {
    world.spawn(world.setting().kind_named(name).unwrap(), Body::at(position, Quat::IDENTITY)).unwrap();
}

fn builtin() -> SettingDef {
    SettingDef::new(builtin_level(), presets()[..PRESETS].to_vec())
}

/// Cars thrown about the infield's rocks, its ramps and each other.
fn thrown_cars(def: SettingDef) -> World {
    let (mut world, mut random) = (World::new(Setting::new(def).unwrap()), 0);
    // From -1 to 1, in steps that a float holds exactly.
    let mut share = || {
        random = fold(random, 1);
        f32::from(random as i16) / 32768.0
    };
    for index in 0..18_u16 {
        let (kind, west) = (KindId(index % 2), [-125.0, -35.0, -20.0][usize::from(index / 6)]);
        let at_m = [west + 5.0 * f64::from(index % 3), 0.0, -20.0 + 6.0 * f64::from(index % 6 / 3)];
        let spawn = Spawn { at_m, heading_deg: 180.0 * share() };
        let place = standing(&world, kind, &spawn);
        let mut vector = |size: f32| Vec3::from([(); 3].map(|()| size * share()));
        // Northwards on the whole, which is where the ramps are.
        let velocity = vector(8.0) - 8.0 * Vec3::Z;
        world.spawn(kind, Body { velocity, angular_velocity: vector(4.0), ..place }).unwrap();
    }
    world
}
