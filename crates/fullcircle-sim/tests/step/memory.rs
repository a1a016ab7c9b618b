//! The step has no memory, and an island is enough.

use fastrand::Rng;
use fullcircle_assets::{builtin_level, presets};
use fullcircle_sim::level::Spawn;
use fullcircle_sim::{Body, EntityId, Input, KindId, Quat, Setting, SettingDef, Vec3, World};

use crate::fleet::rebuilt;
use crate::track::*;

/// Cars thrown about the infield's ramps, rocks and each other.
fn melee(def: SettingDef, seed: u64) -> World {
    let (mut world, mut random) = (World::new(Setting::new(def).unwrap()), Rng::with_seed(seed));
    for index in 0..12_u16 {
        let (kind, centre) = (KindId(index % 2), [-125.0, -22.0][usize::from(index) / 6]);
        let at_m = [centre + 5.0 * f64::from(index % 3), 0.0, -20.0 + 6.0 * f64::from(index % 6 / 3)];
        let place = world
            .level()
            .stand(world.setting().kind(kind).unwrap(), &Spawn { at_m, heading_deg: 360.0 * random.f32() });
        let mut vector = |size: f32| Vec3::from([(); 3].map(|()| size * (2.0 * random.f32() - 1.0)));
        world.spawn(kind, Body { velocity: vector(12.0), angular_velocity: vector(4.0), ..place }).unwrap();
    }
    world
}

fn builtin() -> SettingDef {
    SettingDef::new(builtin_level(), presets())
}

/// Any bits at all, held for a third of a second.
fn inputs(world: &World, seed: u64) -> Vec<(EntityId, Input)> {
    let input = |id: EntityId| {
        let mut random = Rng::with_seed(seed << 40 ^ id.0 << 20 ^ (world.tick() / 20));
        let pedal = |random: &mut Rng| if random.u8(..4) == 0 { random.u8(..) } else { 0 };
        let axes = std::array::from_fn(|axis| if axis < 2 { random.u8(..) } else { pedal(&mut random) });
        (id, Input { axes, buttons: random.u16(..) & random.u16(..) & random.u16(..) })
    };
    world.entities().map(|entity| input(entity.id)).collect()
}

#[test]
fn a_world_rebuilt_every_tick_in_any_order_keeps_the_same_hash() {
    let mut crashes = 0;
    for seed in 0..4 {
        let (mut unbroken, mut random) = (melee(builtin(), seed), Rng::with_seed(seed));
        for _ in 0..400 {
            let mut entities: Vec<_> = unbroken.entities().collect();
            random.shuffle(&mut entities);
            let mut rebuilt = rebuilt(&unbroken, entities);
            let mut inputs = inputs(&unbroken, seed);
            unbroken.step(&inputs);
            random.shuffle(&mut inputs);
            rebuilt.step(&inputs);
            assert_eq!((rebuilt.hash(), rebuilt.impacts()), (unbroken.hash(), unbroken.impacts()));
            crashes += unbroken.impacts().iter().filter(|impact| impact.other.is_some()).count();
        }
    }
    assert!(crashes > 5, "{crashes}");
}

#[test]
fn a_part_of_the_world_steps_as_the_whole_does() {
    let mut whole = melee(builtin(), 7);
    let mut part = World::new(whole.setting().clone());
    whole.entities().skip(6).for_each(|entity| part.restore(entity.clone()).unwrap());
    for _ in 0..300 {
        let inputs = inputs(&whole, 7);
        whole.step(&inputs);
        part.step(&inputs);
    }
    assert!(part.entities().eq(whole.entities().skip(6)));
}

#[test]
fn a_car_within_bounds_that_touches_nothing_changes_no_bits() {
    let (mut alone, mut crowded) = (Track::on_asphalt(hatchback()), Track::on_asphalt(hatchback()));
    let turned = Body { rotation: Quat::from_rotation_y(0.8), ..alone.body() };
    [&mut alone, &mut crowded].into_iter().for_each(|track| track.place(turned));
    // On its roof it needs more substeps, which must not spread to its neighbour.
    let position = turned.position + (turned.rotation * Vec3::new(1.9, 0.3, 0.0)).as_dvec3();
    let rotation = turned.rotation * Quat::from_rotation_z(std::f32::consts::PI);
    let neighbour = crowded.world.spawn(KindId(0), Body::at(position, rotation)).unwrap();
    let bounds = |id| crowded.world.get(id).unwrap().bounds(crowded.world.setting());
    assert!(bounds(neighbour).overlaps(&bounds(crowded.car)));
    [&mut alone, &mut crowded].into_iter().for_each(|track| track.drive(3.0, FULL_THROTTLE));
    assert_eq!(alone.world.get(alone.car), crowded.world.get(crowded.car));
}

#[test]
fn the_same_run_far_from_the_origin_is_the_same_run() {
    let run = |origin_m: [i32; 3]| {
        let mut def = builtin();
        def.level.origin_m = origin_m;
        let mut world = melee(def, 3);
        (0..600).for_each(|_| world.step(&inputs(&world, 3)));
        let relative = |body: Body| Body { position: body.position - world.level().origin(), ..body };
        world.entities().map(|entity| relative(entity.state.body())).collect::<Vec<_>>()
    };
    let at_the_origin = run([0; 3]);
    assert_eq!(run([20_000, 0, -20_000]), at_the_origin);
    assert_eq!(run([-100_000, 3000, 100_000]), at_the_origin);
}

/// Rounding a value that is not finite fails an assertion in a debug build.
#[test]
fn no_state_and_no_input_makes_a_value_that_is_not_finite() {
    let (mut world, mut random) = (melee(builtin(), 11), Rng::with_seed(11));
    let setting = world.setting().clone();
    for _ in 0..150 {
        for mut entity in world.entities().cloned().collect::<Vec<_>>() {
            let schema = setting.kind(entity.kind).unwrap().schema();
            let values =
                schema.fields().iter().zip(entity.state.values()).map(|(field, &value)| {
                    match random.u8(..8) {
                        _ if field.name() == "position" => value % (100 << 16) / 2,
                        0 => *field.range().start(),
                        1 => *field.range().end(),
                        2 => random.i64(field.range()),
                        3 => field.steps(0.0),
                        _ => value,
                    }
                });
            entity.state = schema.state(&values.collect::<Vec<_>>()).unwrap();
            world.restore(entity).unwrap();
        }
        (0..3).for_each(|_| world.step(&inputs(&world, random.u64(..1000))));
        assert!(world.entities().all(|entity| entity.state.body().rotation.is_normalized()));
    }
}

#[test]
fn a_steady_tick_allocates_nothing() {
    let setting = Setting::new(builtin()).unwrap();
    let mut world = World::new(setting.clone());
    let spawn = |spawn| world.spawn(KindId(0), setting.level().stand(&setting.kinds()[0], spawn)).unwrap();
    let cars: Vec<EntityId> = setting.def().level.spawns.iter().take(16).map(spawn).collect();
    let inputs = |throttle: u8| {
        cars.iter().map(|&car| (car, Input { axes: [0, throttle, 0, 0, 0, 0, 0, 0], buttons: 0 })).collect()
    };
    let inputs: [Vec<_>; 2] = [inputs(120), inputs(140)];
    let mut drive = |ticks: usize| (0..ticks).for_each(|tick| world.step(&inputs[tick % 2]));
    drive(240);
    assert_eq!(allocation_counter::measure(|| drive(90)).count_total, 0);
    assert!(world.entities().all(|car| car.state.body().velocity.length() > 3.0));
}
