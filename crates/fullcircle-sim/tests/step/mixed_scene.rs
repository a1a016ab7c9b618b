//! Characters, parts, projectiles, movers, proxies and a custom model together: no memory, and an island is enough.

use fastrand::Rng;
use fullcircle_sim::character::CharacterDef;
use fullcircle_sim::level::{LevelDef, WaveDef};
use fullcircle_sim::model::Models;
use fullcircle_sim::mover::Travel;
use fullcircle_sim::parts::TurretDef;
use fullcircle_sim::projectile::ProjectileDef;
use fullcircle_sim::{
    BlastDef, DVec3, Definition, Entity, EntityId, Input, KindId, ModelDef, Seat, Vec3, World, def,
    self_check,
};

use crate::custom_models::*;
use crate::fleet::*;
use crate::proxies::proxy;
use crate::track::ground;
use crate::walker::person;
use crate::weapons::*;

/// A bowl with a pond in it, so that everything keeps meeting.
pub fn mixed_scene(origin_m: [i32; 3]) -> Fleet {
    let blast = Some(def!(BlastDef { radius_m: 4.0, impulse_n_s_m2: 300.0, damage: 2.0 }));
    let shell = def!(ProjectileDef { damage: 2.0, drag_per_m: 0.01, blast });
    let popgun = def!(TurretDef {
        at_m: [0.0, 1.0, 0.0],
        muzzle_m_s: 25.0,
        elevation_deg: [-5.0, 10.0],
        shell,
        ..gun()
    });
    let armed = def!(CharacterDef { parts: vec![turret(0, popgun)] });
    let own = vec![
        person(),
        Definition::new("soldier", ModelDef::Character(armed.into())),
        fitted("apc", [turret(1, popgun), turret_named("rear", popgun), boost(9000.0), fuel(5.0)]),
        platform(Travel::Loop, &[[3.0, 1.0, 0.0], [0.0, 0.5, 3.0]], |def| def.turn_deg_s = 20.0),
        sled("skimmer"),
        proxy(),
    ];
    let bowl = ground(2.0, |x, z| ((x * x + z * z).min(2500.0) / 200.0, Default::default()));
    let mut waters = lake(1.0, &[def!(WaveDef { height_m: 0.3, length_m: 5.0, heading_deg: 20.0 })]).waters;
    (waters[0].min_m[0], waters[0].max_m[1]) = (5.0, 2.0);
    let mut fleet =
        Fleet::with(Models::default().with::<Skimmer>(), def!(LevelDef { origin_m, waters, ..bowl }), own);
    let names = [
        "person",
        "apc",
        "sled",
        "soldier",
        "proxy",
        "crate",
        "soldier",
        "sled",
        "hatchback",
        "person",
        "can",
    ];
    for (index, name) in (0_u8..).zip(names) {
        fleet.stand(name, [5.0 * f64::from(index % 4) - 8.0, 0.5, 7.0 * f64::from(index / 4) - 7.0]);
    }
    fleet.stand("platform", [-16.0, 1.3, 0.0]);
    let above = fleet.0.level().origin() + DVec3::new(-16.0, 2.0, 2.0);
    fleet.launch("person", above.into(), Vec3::ZERO);
    fleet
}

fn turret_named(name: &str, def: TurretDef) -> fullcircle_sim::model::PartDef {
    def!(fullcircle_sim::model::PartDef { name: name.into(), ..turret(2, def) })
}

pub fn any_inputs(world: &World, seed: u64) -> Vec<(Seat, Input)> {
    let input = |seat: Seat| {
        let key = seed << 40 ^ seat.entity.0 << 20 ^ u64::from(seat.index) << 16 ^ (world.tick() / 25);
        let mut random = Rng::with_seed(key);
        (seat, Input { axes: random.u64(..).to_le_bytes(), buttons: random.u16(..) })
    };
    world.entities().flat_map(|entity| (0..3).map(|index| input(Seat { entity: entity.id, index }))).collect()
}

#[test]
fn it_replays_from_states_alone_in_any_order_and_anywhere() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..3 {
        let (mut unbroken, mut far) = (mixed_scene([0; 3]).0, mixed_scene([100_000, -500, 20_000]).0);
        let mut random = Rng::with_seed(seed);
        for _ in 0..600 {
            let (mut entities, mut inputs): (Vec<_>, _) =
                (unbroken.entities().collect(), any_inputs(&unbroken, seed));
            random.shuffle(&mut entities);
            let mut replay = rebuilt(&unbroken, entities);
            [&mut unbroken, &mut far].into_iter().for_each(|world| world.step_seats(&inputs));
            random.shuffle(&mut inputs);
            replay.step_seats(&inputs);
            assert_eq!(
                (replay.hash(), replay.impacts(), replay.events(), replay.impulses()),
                (unbroken.hash(), unbroken.impacts(), unbroken.events(), unbroken.impulses())
            );
            seen.extend(unbroken.events().iter().map(|event| event.name));
        }
        let placeless =
            |world: &World| world.entities().map(|it| it.state.values()[3..].to_vec()).collect::<Vec<_>>();
        assert_eq!(placeless(&unbroken), placeless(&far));
    }
    assert_eq!(Vec::from_iter(seen), ["blast", "jumped", "landed", "shot", "zapped"]);
}

/// The entities in sets that no bounds link.
fn clusters(world: &World) -> Vec<Vec<&Entity>> {
    let mut clusters: Vec<Vec<&Entity>> = Vec::new();
    for entity in world.entities() {
        let bounds = entity.bounds(world.setting());
        let is_near = |cluster: &mut Vec<&Entity>| {
            cluster.iter().any(|it| it.bounds(world.setting()).overlaps(&bounds))
        };
        let merged = clusters.extract_if(.., is_near).flatten().chain([entity]).collect();
        clusters.push(merged);
    }
    clusters
}

#[test]
fn each_cluster_steps_alone_as_it_does_in_the_world() {
    let mut splits = 0;
    for seed in 3..6 {
        let mut world = mixed_scene([0; 3]).0;
        for _ in 0..600 {
            let (inputs, mut pieced) = (any_inputs(&world, seed), Vec::new());
            for cluster in clusters(&world) {
                let mut alone = rebuilt(&world, cluster);
                alone.step_seats(&inputs);
                pieced.extend(alone.entities().cloned());
                splits += 1;
            }
            world.step_seats(&inputs);
            pieced.sort_by_key(|entity| entity.id);
            assert!(world.entities().eq(&pieced), "tick {}", world.tick());
        }
    }
    assert!(splits > 3 * 600 * 4, "{splits}");
}

#[test]
fn every_built_in_kind_passes_the_self_check() {
    let mut fleet = mixed_scene([0; 3]);
    for (index, definition) in (0_u8..).zip(fullcircle_assets::presets()) {
        fleet.stand(&definition.name, [40.0 * f64::from(index) - 190.0, 12.5, 100.0]);
    }
    let before = fleet.0.entities().len();
    self_check(&mut fleet.0, 120, 1).unwrap();
    assert!(fleet.0.tick() == 120 && fleet.0.entities().len() > before);
}

#[test]
fn whatever_state_the_wire_can_carry_can_be_stepped() {
    let (Fleet(mut world), mut random) = (mixed_scene([0; 3]), Rng::with_seed(4));
    let setting = world.setting().clone();
    let first = setting.kind_named("person").unwrap().0;
    for round in 0..1500 {
        world.reset(round);
        for id in [0, 1, 2, EntityId(1).made(1).unwrap().0, u64::MAX] {
            let kind = KindId(random.u16(first..setting.kinds().len() as u16));
            let schema = setting.kind(kind).unwrap().schema();
            let values = schema.fields().iter().map(|field| match (field.name(), random.u8(..5)) {
                ("position", _) if round % 10 > 0 => random.i64(-150_000..150_000),
                ("carrier" | "spent", 0..3) => random.i64(0..3),
                (_, 0) => *field.range().start(),
                (_, 1) => *field.range().end(),
                (_, 2) => random.i64(field.range()),
                _ => field.steps(0.0),
            });
            let state = schema.state(&values.collect::<Vec<_>>()).unwrap();
            world.restore(Entity { id: EntityId(id), kind, state }).unwrap();
        }
        if let Some(entity) = world.get(EntityId(round % 8)).cloned() {
            world.restore_kinematic(entity).unwrap();
        }
        world.step(&[]);
        (0..2).for_each(|_| world.step_seats(&any_inputs(&world, round)));
        assert!(world.entities().all(|entity| {
            setting.kinds()[usize::from(entity.kind.0)].schema().state(entity.state.values()).is_some()
        }));
    }
}
