//! The server's whole tick: packets in, physics, encoding and packets out, with no transport.

use crate::puppets::Match;
use crate::rapier;
use crate::rounds::by_turns;
use crate::row::{Row, Target};

const ROUNDS: usize = 11;
/// A whole second, so that each round has as much of whatever is not done in every tick.
const TICKS: u32 = 60;

pub fn rows() -> Vec<Row> {
    let (mut one, mut two) = (Match::new(1000, 0, 1), Match::new(1000, 0, 2));
    let by_the_clock = by_turns(ROUNDS, TICKS, [&mut || two.tick().clock, &mut || one.tick().clock]);
    assert_eq!(one.check(), two.check(), "threads changed the world");
    drop(two);

    let mut matches = [one, Match::new(100, 0, 1), Match::new(1000, 10_000, 1)];
    let mut peer = rapier::Fleet::driving(1000);
    let [mut a, mut b, mut c] = matches.each_mut().map(|game| || game.tick().processor);
    let [one, hundred, cluttered, peer] =
        by_turns(ROUNDS, TICKS, [&mut a, &mut b, &mut c, &mut || peer.step()]);
    matches.iter_mut().for_each(|game| _ = game.check());
    vec![
        Row::timed(
            "Server tick, 1000 players; Rapier's physics alone",
            [one, peer],
            Target::TimesTheCost(3.0),
        ),
        Row::timed("Server tick on two threads; on one", by_the_clock, Target::TimesAsFast(1.6)),
        Row::timed("Server tick, 1000 players; 100", [one, hundred], Target::TimesTheCost(12.0)),
        Row::timed(
            "Server tick with 10000 sleeping props; without",
            [cluttered, one],
            Target::TimesTheCost(1.05),
        ),
    ]
}
