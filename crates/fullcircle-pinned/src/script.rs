//! Placing and driving the runs' vehicles.
//!
//! Scripts keep to whole numbers and exact float operations: `std`'s trigonometry differs by platform.

use fullcircle_sim::level::Spawn;
use fullcircle_sim::{Body, EntityId, Input, KindId, World};

pub fn stand(world: &mut World, name: &str, at_m: [f64; 3]) -> EntityId {
    let kind = world.setting().kind_named(name).unwrap();
    world.spawn(kind, standing(world, kind, &Spawn { at_m, heading_deg: 0.0 })).unwrap()
}

pub fn standing(world: &World, kind: KindId, spawn: &Spawn) -> Body {
    world.level().stand(world.setting().kind(kind).unwrap(), spawn)
}

/// Any steering and throttle, and now and then any pedal or button, held for 20 ticks.
pub fn flail(tick: u64, car: EntityId) -> Input {
    let random = |stream: u64| [car.0, tick / 20].into_iter().fold(stream, fold);
    let (levels, odds) = (random(1 << 32).to_le_bytes(), random(2 << 32).to_le_bytes());
    let axes = std::array::from_fn(|axis| if axis < 2 || odds[axis] < 64 { levels[axis] } else { 0 });
    Input { axes, buttons: (random(3 << 32) & random(4 << 32) & random(5 << 32)) as u16 }
}

/// Folds in every tick's hash, so that a difference counts even if it later dies away.
pub fn drive(world: &mut World, seconds: u32, script: fn(u64, EntityId) -> Input) -> u64 {
    (0..seconds * world.setting().def().tick_rate).fold(world.hash(), |hash, _| {
        let inputs: Vec<_> = world.entities().map(|car| (car.id, script(world.tick(), car.id))).collect();
        world.step(&inputs);
        fold(hash, world.hash())
    })
}

/// One-to-one in each argument. The constants are SplitMix64's, so it serves for scripts' randomness too.
pub fn fold(hash: u64, value: u64) -> u64 {
    let mixed = (hash ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}
