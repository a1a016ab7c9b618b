//! Why a neighbour's unknown inputs are guessed to be its last known one.

use fullcircle::sim::car::CarControls;
use fullcircle::sim::{Entity, World};
use fullcircle_lab::{Link, Scenario};

use crate::setup::*;

/// A round trip of 200 ms.
const AHEAD: usize = 12;

/// From the inputs so far, the one for so many ticks on.
type Guess = fn(&[CarControls], usize) -> CarControls;

fn blend(from: CarControls, to: CarControls, share: f32) -> CarControls {
    let mix = |from: f32, to: f32| from + (to - from) * share;
    CarControls {
        steer: mix(from.steer, to.steer),
        throttle: mix(from.throttle, to.throttle),
        brake: mix(from.brake, to.brake),
        ..from
    }
}

const GUESSES: [(&str, Guess); 4] = [
    ("hold", |known, _| known[known.len() - 1]),
    ("fade to nothing", |known, ticks| {
        blend(known[known.len() - 1], CarControls::default(), ticks as f32 / 30.0)
    }),
    ("fade to the mean", |known, ticks| {
        let recent = known.iter().rev().take(30).enumerate();
        let mean = recent.fold(CarControls::default(), |mean, (count, &input)| {
            blend(mean, input, 1.0 / (count + 1) as f32)
        });
        blend(known[known.len() - 1], mean, ticks as f32 / 30.0)
    }),
    ("carry the trend on", |known, ticks| {
        blend(known[known.len() - 1], known[known.len() - 4], ticks as f32 / -3.0)
    }),
];

/// Run with `--nocapture` for the table.
#[test]
fn holding_the_last_input_misses_by_little_more_than_the_best_guess() {
    let mut squares = [0.0; GUESSES.len()];
    let mut samples = 0.0;
    for name in ["solo", "abreast", "tbone"] {
        let (mut states, mut setting): (Vec<Entity>, _) = (Vec::new(), None);
        let record = |rig: &fullcircle_lab::Rig, _| {
            states.extend(rig.server.world().entities().next().cloned());
            setting = Some(rig.setting());
        };
        Scenario::named(name).unwrap().run(&options(Link::default(), 1), record).unwrap();
        let setting = setting.unwrap();
        let inputs: Vec<CarControls> =
            states.iter().map(|car| setting.kinds()[0].schema().input(&car.state).into()).collect();
        // The crash itself needs the other car, so only the approach to it is used.
        let end = if name == "tbone" { 300 } else { states.len() };
        for start in (180..end - AHEAD).step_by(5) {
            for ((_, guess), square) in GUESSES.iter().zip(&mut squares) {
                let (mut world, car) = (World::at_tick(setting.clone(), start as u64 + 1), states[start].id);
                world.restore(states[start].clone()).unwrap();
                (1..=AHEAD).for_each(|ticks| world.step(&[(car, guess(&inputs[..=start], ticks).into())]));
                *square += world
                    .get(car)
                    .unwrap()
                    .state
                    .position()
                    .distance_squared(states[start + AHEAD].state.position());
            }
            samples += 1.0;
        }
    }
    let errors = squares.map(|square: f64| (square / samples).sqrt());
    GUESSES.iter().zip(errors).for_each(|((name, _), error)| println!("{name}: {:.1} mm", error * 1e3));
    assert!(errors.iter().all(|&error| errors[0] < 1.1 * error), "{errors:?}");
}
