//! One direction of a bad connection, in memory. It keeps the promises that each sort of [`Packet`] asks for.

use std::collections::VecDeque;
use std::time::Duration;

use fullcircle::Packet;

const DELAY: Duration = Duration::from_millis(60);
const JITTER: Duration = Duration::from_millis(10);
const LOSS: f64 = 0.05;

pub struct Channel {
    random: fastrand::Rng,
    /// Each with the time at which it arrives, the earliest first.
    in_flight: VecDeque<(Packet, Duration)>,
    last_reliable: Duration,
    pub dropped: u32,
    pub resent: u32,
}

impl Channel {
    pub fn new(seed: u64) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        Self { random, in_flight: VecDeque::new(), last_reliable: Duration::ZERO, dropped: 0, resent: 0 }
    }

    pub fn send(&mut self, packet: Packet, now: Duration) {
        let mut arrival = now + DELAY + JITTER.mul_f64(self.random.f64());
        match packet {
            // Never send one again: the next has newer news.
            Packet::Datagram(_) if self.is_lost() => return self.dropped += 1,
            Packet::Datagram(_) => {}
            // Each loss costs a round trip. That holds up later messages, and must not hold up datagrams.
            Packet::Message(_) | Packet::Close(_) => {
                while self.is_lost() {
                    (arrival, self.resent) = (arrival + 2 * DELAY, self.resent + 1);
                }
                arrival = arrival.max(self.last_reliable);
                self.last_reliable = arrival;
            }
        }
        let place = self.in_flight.partition_point(|&(_, other)| other <= arrival);
        self.in_flight.insert(place, (packet, arrival));
    }

    /// The next packet, with the time at which it arrived. The client sets its clock by that, so `now` would not do.
    pub fn receive(&mut self, now: Duration) -> Option<(Packet, Duration)> {
        self.in_flight.pop_front_if(|(_, arrival)| *arrival <= now)
    }

    fn is_lost(&mut self) -> bool {
        self.random.f64() < LOSS
    }
}
