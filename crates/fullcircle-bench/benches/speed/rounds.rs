//! Timing by turns, so that a busy machine slows every side alike.

use std::time::Duration;

/// Each side does its work once a call, and returns the part of the time that counts.
/// Gives the seconds that a call took in each side's median round.
pub fn by_turns<const N: usize>(
    rounds: usize,
    calls_a_round: u32,
    mut sides: [&mut dyn FnMut() -> Duration; N],
) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (side, times) in sides.iter_mut().zip(&mut times) {
            times.push((0..calls_a_round).map(|_| side()).sum::<Duration>());
        }
    }
    times.map(|mut times| {
        times.sort();
        times[rounds / 2].as_secs_f64() / f64::from(calls_a_round)
    })
}
