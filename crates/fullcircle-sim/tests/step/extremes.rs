//! Every model under abuse. A state that is not a number would trip an assertion in the step.

use std::path::Path;

use fastrand::Rng;
use fullcircle_assets::{builtin_level, parse_vehicle, preset_source, presets};
use fullcircle_sim::joint::Anchor;
use fullcircle_sim::level::WaveDef;
use fullcircle_sim::{Body, DVec3, Entity, EntityId, Input, KindId, Setting, SettingDef, Vec3, World, def};

use crate::fleet::*;
use crate::yard::any_rotation;

fn any_inputs(world: &World, seed: u64) -> Vec<(EntityId, Input)> {
    let input = |id: EntityId| {
        let mut random = Rng::with_seed(seed << 40 ^ id.0 << 20 ^ (world.tick() / 30));
        (
            id,
            Input {
                axes: std::array::from_fn(|axis| if axis < 2 || random.bool() { random.u8(..) } else { 0 }),
                buttons: random.u16(..) & random.u16(..),
            },
        )
    };
    world.entities().map(|entity| input(entity.id)).collect()
}

/// Everything at the slipway, joined wherever a coupling can reach.
fn regatta(origin_m: [i32; 3]) -> Fleet {
    let mut fleet = Fleet::on(def!(fullcircle_sim::level::LevelDef { origin_m, ..builtin_level() }), []);
    let [truck, tower, trailer, apc, helicopter, _, boat, ferry] = [
        ("truck", [165.0, 0.0, 505.0]),
        ("offroader", [172.0, 0.0, 513.0]),
        ("trailer", [172.0, 0.0, 518.4]),
        ("apc", [177.0, 0.0, 505.0]),
        ("helicopter", [186.0, 0.0, 503.0]),
        ("plane", [130.0, 0.0, 490.0]),
        ("boat", [170.0, -1.0, 560.0]),
        ("ferry", [170.0, -1.0, 579.0]),
    ]
    .map(|(name, place)| fleet.stand(name, place));
    let aboard =
        [fleet.load("hatchback", truck, [0.0, 0.95, 0.5]), fleet.load("saloon", ferry, [0.0, 1.3, 0.0])];
    fleet.load("crate", ferry, [-2.0, 1.3, 5.0]);
    fleet.wait(0.5);
    let joints = [
        (truck, "lashing 1", aboard[0]),
        (tower, "hitch", trailer),
        (tower, "winch", truck),
        (helicopter, "sling", apc),
        (boat, "rope", ferry),
    ];
    joints.into_iter().for_each(|(holder, coupling, held)| fleet.attach(holder, coupling, held).unwrap());
    fleet
}

#[test]
fn joints_water_and_flight_have_no_memory_and_no_favourite_place() {
    for seed in 0..3 {
        let (mut unbroken, mut far, mut random) =
            (regatta([0; 3]).0, regatta([100_000, -500, 20_000]).0, Rng::with_seed(seed));
        for _ in 0..600 {
            let mut entities: Vec<_> = unbroken.entities().collect();
            random.shuffle(&mut entities);
            let mut rebuilt = rebuilt(&unbroken, entities);
            let inputs = any_inputs(&unbroken, seed);
            [&mut unbroken, &mut rebuilt, &mut far].into_iter().for_each(|world| world.step(&inputs));
            assert_eq!(rebuilt.hash(), unbroken.hash());
        }
        for (near, far) in unbroken.entities().zip(far.entities()) {
            assert_eq!(near.state.values()[3..], far.state.values()[3..]);
        }
    }
}

/// Each number of a preset has a small chance of being multiplied by something.
fn mutated(source: &str, random: &mut Rng) -> String {
    let mut scale = |word: &str| {
        let (number, rest) = word.split_at(word.trim_end_matches([',', ']', ' ', '[', '\n']).len());
        match number.parse::<f64>() {
            Ok(number) if random.u8(..25) == 0 => {
                format!("{}{rest}", number * random.choice([0.0, -1.0, 0.02, 0.2, 5.0, 50.0]).unwrap())
            }
            _ => word.to_owned(),
        }
    };
    source.split_inclusive([' ', '[', '\n']).map(&mut scale).collect()
}

#[test]
fn whatever_definition_is_accepted_can_be_stepped() {
    let (mut random, mut accepted) = (Rng::with_seed(3), 0);
    let waves = [def!(WaveDef { height_m: 1.0, length_m: 8.0, heading_deg: 30.0 })];
    for preset in presets().iter().cycle().take(1100) {
        let source = mutated(preset_source(&preset.name).unwrap(), &mut random);
        let Ok(definition) = parse_vehicle(Path::new("it"), source.as_bytes()) else { continue };
        let setting = def!(SettingDef {
            tick_rate: 30,
            ..SettingDef::new(lake(random.f64() * 6.0 - 3.0, &waves), vec![definition])
        });
        let mut fleet = Fleet(World::new(Setting::new(setting).unwrap()));
        let id = fleet.stand("it", [0.0, 3.0, 0.0]);
        let velocity = Vec3::new(random.f32(), 0.0, random.f32()) * 60.0;
        fleet
            .0
            .set_body(id, Body { velocity, ..Body::at(DVec3::Y * 6.0, any_rotation(&mut random)) })
            .unwrap();
        _ = fleet.0.attach(id, 0, Anchor::Level([0.0, -9.0, 0.0]));
        (0..150).for_each(|_| fleet.0.step(&any_inputs(&fleet.0, accepted)));
        assert!(fleet.body(id).rotation.is_normalized());
        accepted += 1;
    }
    assert!((100..900).contains(&accepted), "{accepted}");
}

#[test]
fn whatever_state_the_wire_can_carry_can_be_stepped() {
    let (mut fleet, mut random) = (Fleet::on(lake(3.0, &[]), []), Rng::with_seed(4));
    let setting = fleet.0.setting().clone();
    for round in 0..300 {
        fleet.0.reset(round);
        for id in 0..3 {
            let kind = KindId(random.u16(..11));
            let schema = setting.kind(kind).unwrap().schema();
            let values = schema.fields().iter().map(|field| match field.name() {
                "position" => random.i64(-400_000..400_000),
                "joint_to" | "carrier" => random.i64(0..5),
                "joint_x" | "joint_y" | "joint_z" if random.u8(..8) > 0 => random.i64(-50_000..50_000),
                _ => random
                    .choice([
                        *field.range().start(),
                        *field.range().end(),
                        field.steps(0.0),
                        Rng::with_seed(round).i64(field.range()),
                    ])
                    .unwrap(),
            });
            fleet
                .0
                .restore(Entity {
                    id: EntityId(id),
                    kind,
                    state: schema.state(&values.collect::<Vec<_>>()).unwrap(),
                })
                .unwrap();
        }
        (0..3).for_each(|_| fleet.0.step(&[]));
        assert!(fleet.0.entities().all(|entity| entity.state.body().rotation.is_normalized()));
    }
}
