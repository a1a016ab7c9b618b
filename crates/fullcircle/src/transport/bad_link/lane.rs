//! One direction of one link: the fate of each packet.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;

use super::trace::Cursor;
use super::{LinkWith, Trace};

/// A rate limit drops what would wait longer than this.
const LONGEST_QUEUE: Duration = Duration::from_secs(1);
/// A day, in seconds. It stands for any longer wait, such as at a rate of zero.
const LONGEST_WAIT: f64 = 86_400.0;

/// Which way a packet travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// To the server.
    Up,
    /// To the client.
    Down,
}

/// One direction of a bad link, for packets of any type, such as a UDP relay's. It holds them until they arrive.
pub struct Lane<T> {
    direction: Direction,
    random: Rng,
    lost_last: bool,
    cursor: Cursor,
    busy_until: Duration,
    last_reliable: Duration,
    in_flight: BTreeMap<(Duration, u64), T>,
    sent: u64,
}

impl<T: Clone> Lane<T> {
    /// Up, then down. Each player's packets have a fate of their own under one seed.
    pub fn pair(seed: u64, player: usize) -> [Self; 2] {
        let mut random = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ player as u64);
        [Direction::Up, Direction::Down].map(|direction| Self {
            direction,
            random: random.fork(),
            lost_last: false,
            cursor: Cursor::default(),
            busy_until: Duration::ZERO,
            last_reliable: Duration::ZERO,
            in_flight: BTreeMap::new(),
            sent: 0,
        })
    }

    /// Sends a packet that may be lost, repeated or reordered. `bytes` is its size on the wire, headers included.
    pub fn send(&mut self, link: &LinkWith<impl AsRef<Trace>>, now: Duration, packet: T, bytes: usize) {
        if self.is_lost(link, now) || self.busy_until > now + LONGEST_QUEUE {
            return;
        }
        let left = self.queue(link, now, bytes);
        if self.random.f64() < link.duplication {
            let arrival = left + self.delay(link);
            self.schedule(arrival, packet.clone());
        }
        let arrival = left + self.delay(link);
        self.schedule(arrival, packet);
    }

    /// Sends a packet that arrives once and in order. `segments` are its sizes on the wire, and each loss of one costs
    /// a round trip.
    pub fn send_reliably(
        &mut self,
        link: &LinkWith<impl AsRef<Trace>>,
        now: Duration,
        packet: T,
        segments: impl Iterator<Item = usize>,
    ) {
        const MOST_TRIES: usize = 30;
        let retry = wait((link.rtt_ms + 2.0 * link.jitter_ms + 10.0) / 1e3);
        let blackout = link.blackouts.iter().find(|blackout| blackout.contains(&now));
        for bytes in segments {
            let losses = (0..MOST_TRIES).take_while(|_| self.random.f64() < link.loss).count() as u32;
            let left = self.queue(link, now, bytes).max(blackout.map_or(now, |blackout| blackout.end));
            let arrival = left.saturating_add(retry * losses + self.delay(link));
            self.last_reliable = self.last_reliable.max(arrival);
        }
        self.schedule(self.last_reliable, packet);
    }

    /// When the next packet arrives.
    pub fn next_arrival(&self) -> Option<Duration> {
        self.in_flight.keys().next().map(|&(arrival, _)| arrival)
    }

    /// The next packet that has arrived by `now`, and when it did.
    pub fn receive(&mut self, now: Duration) -> Option<(T, Duration)> {
        let ((arrival, _), packet) =
            self.in_flight.first_entry().filter(|first| first.key().0 <= now)?.remove_entry();
        Some((packet, arrival))
    }

    fn schedule(&mut self, arrival: Duration, packet: T) {
        self.sent += 1;
        self.in_flight.insert((arrival, self.sent), packet);
    }

    /// Bursts are a chain of two states, tuned to keep the share of packets lost.
    fn is_lost(&mut self, link: &LinkWith<impl AsRef<Trace>>, now: Duration) -> bool {
        let chance = match self.lost_last {
            _ if link.burst <= 1.0 || link.loss >= 1.0 => link.loss,
            true => 1.0 - 1.0 / link.burst,
            false => link.loss / (1.0 - link.loss) / link.burst,
        };
        self.lost_last = self.random.f64() < chance;
        self.lost_last || link.blackouts.iter().any(|blackout| blackout.contains(&now))
    }

    fn queue(&mut self, link: &LinkWith<impl AsRef<Trace>>, now: Duration, bytes: usize) -> Duration {
        let mut left = now;
        if let Some(rate) = link.rate_kbit_s {
            self.busy_until = self.busy_until.max(now) + wait(bytes as f64 * 8.0 / (rate * 1e3));
            left = self.busy_until;
        }
        match &link.traces {
            Some(traces) => traces[self.direction as usize].as_ref().pass(&mut self.cursor, left, bytes),
            None => left,
        }
    }

    fn delay(&mut self, link: &LinkWith<impl AsRef<Trace>>) -> Duration {
        let jitter = link.jitter_ms * (2.0 * self.random.f64() - 1.0);
        let held = if self.random.f64() < link.reordering { 20.0 + 40.0 * self.random.f64() } else { 0.0 };
        wait((link.rtt_ms / 2.0 + jitter + held) / 1e3)
    }
}

/// A link's numbers are anyone's to set, so what is negative or not a number is no wait at all.
fn wait(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.clamp(0.0, LONGEST_WAIT)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transport::Link;

    /// Sends 20,000 packets of 100 bytes, one a millisecond, and returns them as they arrive.
    fn through(link: &Link) -> Vec<(u64, Duration)> {
        let [mut lane, _] = Lane::pair(1, 0);
        (0..20_000).for_each(|sent| lane.send(link, Duration::from_millis(sent), sent, 100));
        std::iter::from_fn(|| lane.receive(Duration::MAX)).collect()
    }

    fn delays_ms(arrivals: &[(u64, Duration)]) -> (f64, f64) {
        let delays = arrivals.iter().map(|(sent, at)| at.as_secs_f64() * 1e3 - *sent as f64);
        (delays.clone().fold(f64::MAX, f64::min), delays.fold(0.0, f64::max))
    }

    #[test]
    fn jitter_spreads_the_delay_both_ways_and_reorders() {
        let arrivals = through(&Link::new(100.0, 10.0, 0.0));
        let (least, most) = delays_ms(&arrivals);
        assert!((least - 40.0).abs() < 0.1 && (most - 60.0).abs() < 0.1, "{least} to {most}");
        assert!(!arrivals.is_sorted_by_key(|arrival| arrival.0));
    }

    #[test]
    fn bursts_keep_the_loss_rate_and_have_the_length_asked_for() {
        for (burst, length) in [(0.0, 1.0 / 0.9), (5.0, 5.0)] {
            let arrivals = through(&Link { burst, ..Link::new(0.0, 0.0, 0.1) });
            let lost = (20_000 - arrivals.len()) as f64;
            let runs = arrivals.windows(2).filter(|pair| pair[1].0 - pair[0].0 > 1).count() as f64;
            assert!((lost / 2000.0 - 1.0).abs() < 0.15, "{lost} lost");
            assert!((lost / runs / length - 1.0).abs() < 0.15, "runs of {}", lost / runs);
        }
    }

    #[test]
    fn duplication_and_reordering_touch_their_share() {
        let doubled = through(&Link { duplication: 0.1, ..Link::default() }).len();
        assert!((21_800..22_200).contains(&doubled), "{doubled}");
        let arrivals = through(&Link { reordering: 0.1, ..Link::default() });
        let held = arrivals.iter().filter(|(sent, at)| at.as_millis() as u64 >= sent + 20).count();
        assert!((1800..2200).contains(&held), "{held}");
    }

    #[test]
    fn no_number_in_a_link_is_too_wild() {
        for wild in [0.0, -1e3, 1e300, f64::INFINITY, f64::NAN] {
            let links = [
                Link::new(wild, 0.0, 0.5),
                Link::new(100.0, wild, 0.5),
                Link { burst: wild, ..Link::new(100.0, 0.0, wild) },
                Link { rate_kbit_s: Some(wild), ..Link::default() },
            ];
            for link in links {
                let [mut lane, _] = Lane::pair(1, 0);
                lane.send(&link, Duration::ZERO, "datagram", 100);
                lane.send_reliably(&link, Duration::ZERO, "message", [100].into_iter());
                let mut arrivals = std::iter::from_fn(|| lane.receive(Duration::MAX));
                assert!(arrivals.any(|(packet, _)| packet == "message"), "{link:?}");
            }
        }
    }

    #[test]
    fn a_blackout_may_last_for_ever() {
        let (never, minute) = (Duration::MAX, Duration::from_secs(60));
        let link =
            Link { blackouts: vec![Duration::ZERO..never, minute..never], ..Link::new(100.0, 0.0, 0.0) };
        let [mut lane, _] = Lane::pair(1, 0);
        lane.send_reliably(&link, minute, (), [100].into_iter());
        assert_eq!(lane.next_arrival(), Some(never));
    }

    #[test]
    fn a_rate_limit_queues_for_a_second_and_drops_the_rest() {
        let arrivals = through(&Link { rate_kbit_s: Some(400.0), ..Link::default() });
        assert!((10_490..10_510).contains(&arrivals.len()), "{}", arrivals.len());
        assert!((delays_ms(&arrivals).1 - 1002.0).abs() < 2.0);
    }
}
