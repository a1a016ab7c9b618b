//! Why a restless driver's steering is guessed to fade, and a steady one's to hold. Run with `--nocapture` for the tables.

use fullcircle::sim::car::CarControls;
use fullcircle::sim::{Entity, World};
use fullcircle_assets::load_drivers;
use fullcircle_lab::{Link, Options, Rig, Scenario};

use crate::recorded::data;
use crate::setup::*;

/// What a round trip of 200 ms leaves to be guessed.
const AHEAD: usize = 13;

/// The times are in ticks.
#[derive(Clone, Copy, Debug)]
enum Guess {
    Hold,
    /// Let go, with this time constant.
    Fade(f32),
    /// Go to the mean of the last half second.
    Mean(f32),
    /// Go on changing as over the last four ticks, ever more slowly.
    Trend(f32),
}

/// The first two are the client's.
const GUESSES: [Guess; 5] =
    [Guess::Hold, Guess::Fade(18.0), Guess::Fade(6.0), Guess::Mean(18.0), Guess::Trend(2.0)];

impl Guess {
    /// From the inputs so far, the one for so many ticks on. The steering is what moves a car most.
    fn after(self, known: &[CarControls], ticks: usize) -> CarControls {
        let (last, share) = (known[known.len() - 1], |time: f32| 1.0 - (-(ticks as f32) / time).exp());
        let change = match self {
            Self::Hold => 0.0,
            Self::Fade(time) => -last.steer * share(time),
            Self::Mean(time) => {
                (known.iter().rev().take(30).map(|input| input.steer).sum::<f32>() / 30.0 - last.steer)
                    * share(time)
            }
            Self::Trend(time) => (last.steer - known[known.len() - 5].steer) / 4.0 * time * share(time),
        };
        CarControls { steer: (last.steer + change).clamp(-1.0, 1.0), ..last }
    }
}

/// For each guess, how far it leaves a car from its true place, starting from true states in the first `seconds` of a
/// run: the root mean square and the 95th percentile, in millimetres.
fn misses(scenario: &str, options: &Options, seconds: f64) -> [[f64; 2]; GUESSES.len()] {
    let mut run = Scenario::named(scenario).unwrap().start(options).unwrap();
    let (setting, mut cars) = (run.rig.setting(), vec![Vec::new(); run.rig.players.len()]);
    let states = |rig: &Rig| rig.server.world().entities().cloned().collect::<Vec<Entity>>();
    for _ in 0..setting.ticks_in(seconds) {
        run.step().unwrap();
        cars.iter_mut().zip(states(&run.rig)).for_each(|(car, state)| car.push(state));
    }
    GUESSES.map(|guess| {
        let mut errors = Vec::new();
        for states in &cars {
            let inputs: Vec<CarControls> =
                states.iter().map(|car| setting.kinds()[0].schema().input(&car.state).into()).collect();
            for start in (180..states.len() - AHEAD).step_by(7) {
                let (mut world, car) = (World::at_tick(setting.clone(), start as u64 + 1), states[start].id);
                world.restore(states[start].clone()).unwrap();
                (1..=AHEAD)
                    .for_each(|ticks| world.step(&[(car, guess.after(&inputs[..=start], ticks).into())]));
                let place = world.get(car).unwrap().state.position();
                errors.push(1e3 * place.distance(states[start + AHEAD].state.position()));
            }
        }
        errors.sort_by(f64::total_cmp);
        let mean_square = errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64;
        let found = [mean_square.sqrt(), errors[errors.len() * 95 / 100]];
        println!("{guess:?}: {found:.1?}");
        found
    })
}

fn assert_fading_is_near_the_best(misses: &[[f64; 2]]) {
    let [hold, fade] = [misses[0][0], misses[1][0]];
    assert!(10.0 < fade && fade < hold && misses.iter().all(|other| fade < 1.1 * other[0]), "{misses:?}");
}

#[test]
fn fading_beats_holding_for_keyboard_bots() {
    let mut options = options(Link::default(), 1);
    options.players = Some(4);
    // They touch in the second half.
    assert_fading_is_near_the_best(&misses("rivals", &options, 30.0));
}

#[test]
#[ignore = "needs FULLCIRCLE_TEST_DATA"]
fn fading_beats_holding_for_recorded_players_except_on_a_wheel() {
    let [pads, wheel] = ["rocket-league", "iracing-wheel"]
        .map(|name| load_drivers(&data(&format!("drivers/{name}.csv"))).unwrap());
    for (seed, drivers) in [(1, &pads[..12]), (2, &pads[12..]), (3, &wheel)] {
        let mut options = options(Link::default(), seed);
        (options.drivers, options.players) = (drivers.to_vec(), Some(drivers.len()));
        println!("{} drivers, seed {seed}", drivers.len());
        let misses = misses("solo", &options, 60.0);
        // A wheel moves smoothly.
        match drivers.len() {
            1 => assert!(misses[0][1] < misses[1][1], "{misses:?}"),
            _ => assert_fading_is_near_the_best(&misses),
        }
    }
}
