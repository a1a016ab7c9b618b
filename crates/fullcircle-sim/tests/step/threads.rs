//! Threads share the work, and change no result.

use std::collections::BTreeSet;
use std::sync::Barrier;

use fullcircle_sim::{EntityId, Threads, World};

use crate::mixed_scene::{any_inputs, mixed_scene};

/// Every sort of entity, and enough of them that each part of the step is shared.
fn crowd(threads: usize) -> World {
    let mut fleet = mixed_scene([0; 3]);
    let names = ["soldier", "crate", "hatchback", "person", "apc", "can", "sled", "proxy"];
    for (index, name) in (0..440).zip(names.into_iter().cycle()) {
        fleet.stand(name, [3.5 * f64::from(index % 21) - 35.0, 12.5, 5.5 * f64::from(index / 21) + 60.0]);
    }
    fleet.0.set_threads(Threads::new(threads).unwrap());
    fleet.0
}

#[test]
fn one_two_and_eight_threads_give_the_same_ticks() {
    let islands = |world: &World| world.islands().map(Vec::from_iter).collect::<BTreeSet<Vec<EntityId>>>();
    let (mut worlds, mut seen) = ([1, 2, 8].map(crowd), [0; 5]);
    for _ in 0..90 {
        let inputs = any_inputs(&worlds[0], 5);
        worlds.iter_mut().for_each(|world| world.step_seats(&inputs));
        let [one, others @ ..] = &worlds;
        for other in others {
            assert_eq!((one.hash(), islands(one)), (other.hash(), islands(other)));
            assert_eq!(
                (one.impacts(), one.events(), one.impulses()),
                (other.impacts(), other.events(), other.impulses())
            );
            assert_eq!(
                (one.made(), one.ended(), one.awake().len()),
                (other.made(), other.ended(), other.awake().len())
            );
        }
        let joined = one.islands().filter(|island| island.len() > 1).count();
        let counts = [one.impacts().len(), one.events().len(), one.made().len(), one.ended().len(), joined];
        seen.iter_mut().zip(counts).for_each(|(seen, count)| *seen += count);
    }
    assert!(seen.iter().all(|&count| count > 10), "{seen:?}");
}

#[test]
fn each_item_is_worked_once_and_every_thread_takes_part() {
    let threads = Threads::new(3).unwrap();
    for count in [0, 1, 2, 1000] {
        let mut items = vec![0; count];
        threads.for_each(&mut items, |item| *item += 1);
        assert_eq!(items, vec![1; count]);
    }
    // None gets past until three are at work.
    let (barrier, mut leaders) = (Barrier::new(3), [false; 3]);
    threads.for_each(&mut leaders, |is_leader| *is_leader = barrier.wait().is_leader());
    assert!(leaders.contains(&true));
}

#[test]
fn a_count_out_of_range_is_refused() {
    for count in [0, 257] {
        assert_eq!(
            Threads::new(count).unwrap_err().to_string(),
            format!("threads: {count} is out of range; use 1 to 256")
        );
    }
}
