//! The step alone, on one thread.

use crate::course::Scene;
use crate::rounds::by_turns;
use crate::row::{Row, Target};
use crate::{ours, rapier};

pub fn driving() -> Vec<Row> {
    let row = |cars| {
        let times = beside(rapier::Fleet::driving(cars), Scene { cars, pushers: 0, props: 0 }, 20);
        Row::timed(format!("Step {cars} driving cars"), times, Target::TimesAsFast(1.5))
    };
    [100, 1000].map(row).into()
}

pub fn pushing() -> Vec<Row> {
    let scene = Scene { cars: 100, pushers: 100, props: 0 };
    let times = beside(rapier::Fleet::new(scene), scene, 9);
    vec![Row::timed("Step 100 cars that each push three crates", times, Target::TimesTheCost(1.5))]
}

pub fn sleeping() -> Vec<Row> {
    let row = |cars| {
        let [mut with, mut without] =
            [10_000, 0].map(|props| ours::Fleet::new(Scene { cars, pushers: 0, props }));
        let times = by_turns(100, 6, [&mut || with.step(), &mut || without.step()]);
        with.check();
        Row::timed(
            format!("Step {cars} cars among 10,000 sleeping props, and none"),
            times,
            Target::TimesTheCost(1.05),
        )
    };
    [100, 1000].map(row).into()
}

fn beside(mut peer: rapier::Fleet, scene: Scene, rounds: usize) -> [f64; 2] {
    let mut ours = ours::Fleet::new(scene);
    let times = by_turns(rounds, 30, [&mut || ours.step(), &mut || peer.step()]);
    ours.check();
    times
}
