//! A correction to one car among many. We replay its island, and Rapier has to replay its world.

use std::time::Duration;

use cpu_time::ThreadTime;
use fullcircle_sim::{Entity, Input, Seat, World};

use crate::course::{REPLAY, Scene};
use crate::rounds::by_turns;
use crate::row::{Row, Target};
use crate::{ours, rapier};

pub fn rows() -> Vec<Row> {
    let row = |(work, pushers, times_as_fast)| {
        let scene = Scene { cars: 100, pushers, props: 2000 };
        let (mut fleet, mut peer) = (ours::Fleet::new(scene), rapier::Fleet::correcting(scene));
        let mut client = World::new(fleet.world.setting().clone());
        let times = by_turns(21, 1, [&mut || correct(&mut fleet, &mut client), &mut || peer.step()]);
        fleet.check();
        Row::timed(work, times, Target::TimesAsFast(times_as_fast))
    };
    [
        ("Correct 12 ticks of a car, among 100 and 2,000 props", 0, 200.0),
        ("The same while that car pushes three crates", 1, 30.0),
    ]
    .map(row)
    .into()
}

/// Runs the fleet on, then times the replay of the first car's island over those ticks.
fn correct(fleet: &mut ours::Fleet, client: &mut World) -> Duration {
    let (car, first_tick) = (fleet.inputs[0].0.entity, fleet.world.tick());
    // Its crates count even while they are a little ahead of it.
    let position = fleet.world.get(car).expect("it is there").state.position();
    let near = fleet.world.awake().filter(|entity| entity.state.position().distance(position) < 10.0);
    let mut held: Vec<Entity> = near.cloned().collect();
    let inputs: [(Seat, Input); REPLAY] = std::array::from_fn(|_| {
        fleet.step();
        fleet.inputs[0]
    });

    let started = ThreadTime::now();
    // A client fills its world afresh for every tick, and keeps a copy of each result.
    for (tick, input) in (first_tick..).zip(inputs) {
        client.reset(tick);
        client.restore_level(fleet.world.level().clone());
        held.iter().for_each(|entity| client.restore(entity.clone()).expect("it is sound"));
        client.step_seats(&[input]);
        held.iter_mut().for_each(|entity| *entity = client.get(entity.id).expect("it is there").clone());
    }
    let time = started.elapsed();
    assert!(held.iter().all(|entity| fleet.world.get(entity.id) == Some(entity)), "the replay is not exact");
    time
}
