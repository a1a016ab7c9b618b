//! Nothing that a client says about position or time is believed.

use std::time::Duration;

use fastrand::Rng;
use fullcircle::sim::Input;
use fullcircle::{Client, ClientConfig, ClientId, Packet, ServerEvent};
use fullcircle_lab::{Driver, Link, Rig, Screen};

use crate::setup::*;

/// Sends extra inputs: for ticks that run at its own rate, for ticks already sent, and for the far future.
struct Hasty {
    rate: f64,
    frames: u64,
    sent: u64,
}

impl Driver for Hasty {
    fn look(&mut self, client: &mut dyn Screen, now: Duration) {
        let Some((tick, client)) = client.tick().zip(client.client()) else { return };
        self.frames += 1;
        while (self.sent as f64) < self.frames as f64 * self.rate {
            self.sent += 1;
            let claimed =
                [tick + self.sent - self.frames.min(self.sent), tick, tick + 30_000][self.sent as usize % 3];
            client.forge_inputs(now, claimed, &[from_the_flag(claimed)]);
        }
    }

    fn input(&mut self, tick: u64) -> Input {
        from_the_flag(tick)
    }
}

/// Everyone starts in the same tick, however soon they joined.
fn from_the_flag(tick: u64) -> Input {
    if tick < 90 {
        fullcircle::sim::car::CarControls { brake: 0.5, clutch: 1.0, ..Default::default() }.into()
    } else {
        flat_out(tick)
    }
}

fn race(driver: impl Driver + 'static, clock_rate: f64) -> Rig {
    let mut rig = rig(Link::new(60.0, 0.0, 0.0));
    let car = park(&mut rig, 0.0, 0.0);
    rig.add_player(Some(car), driver).unwrap();
    rig.run(2.0).unwrap();
    rig.players[0].clock_rate = clock_rate;

    rig.run(20.0).unwrap();
    rig
}

#[test]
fn a_client_that_sends_faster_drives_exactly_as_far() {
    let distance = |rig: Rig| body(&rig, rig.players[0].entity.unwrap()).position;
    let honest = distance(race(from_the_flag, 1.0));
    assert!(honest.z < -400.0);
    for rate in [1.05, 2.0, 20.0] {
        assert_eq!(
            distance(race(Hasty { rate, frames: 0, sent: 0 }, 1.0)),
            honest,
            "{rate} times the packets"
        );
    }
    for rate in [1.05, 2.0] {
        assert_eq!(distance(race(from_the_flag, rate)), honest, "a clock {rate} times as fast");
    }
    // A clock this wild takes the link for stalled, and loses some of its own inputs.
    assert!(distance(race(from_the_flag, 20.0)).z >= honest.z);
}

/// The two ends, with the packets in the test's hands.
struct Pair {
    rig: Rig,
    client: Client,
    now: Duration,
}

const SLOT: ClientId = ClientId(0);

impl Pair {
    fn new() -> Self {
        let mut pair = Self {
            rig: rig(Link::default()),
            client: Client::new(ClientConfig::default(), Duration::ZERO),
            now: Duration::ZERO,
        };
        (0..60).for_each(|_| drop(pair.frame(flat_out(0))));
        pair
    }

    /// Returns the datagrams that went up and down.
    fn frame(&mut self, input: Input) -> [Vec<Packet>; 2] {
        self.now += Duration::from_micros(16_667);
        self.client.update(self.now, input);
        let up: Vec<_> = std::iter::from_fn(|| self.client.poll_transmit()).collect();
        up.iter().for_each(|packet| self.rig.server.handle(SLOT, packet.clone(), self.now));
        while let Some(event) = self.rig.server.poll_event() {
            if matches!(event, ServerEvent::Joined { .. }) {
                let x = 10.0 * self.rig.server.world().entities().len() as f64;
                let car = park(&mut self.rig, x, 0.0);
                self.rig.server.seat(SLOT, Some(car)).unwrap();
            }
        }
        while self.rig.server.tick(self.now) {}
        let down: Vec<_> =
            std::iter::from_fn(|| self.rig.server.poll_transmit()).map(|(_, packet)| packet).collect();
        down.iter().for_each(|packet| self.client.handle(packet.clone(), self.now));
        [up, down]
    }
}

#[test]
fn a_flood_of_far_future_ticks_leaves_memory_flat() {
    let mut pair = Pair::new();
    let mut flood = |frames: u64| {
        for _ in 0..frames {
            let tick = pair.rig.server.world().tick();
            (0..20).for_each(|step| {
                pair.client.forge_inputs(pair.now, tick + step * step * 70, &[flat_out(0); 64])
            });
            pair.frame(flat_out(0));
        }
    };
    flood(600);
    let growth = allocation_counter::measure(|| flood(3000)).bytes_current;
    assert!(growth < 20_000, "it grew by {growth} bytes");
}

#[test]
fn packets_from_a_slots_last_holder_are_not_applied() {
    let mut pair = Pair::new();
    // These name ticks that will still be in the future when they arrive, two seconds late.
    let tick = pair.rig.server.world().tick();
    (0..5).for_each(|step| pair.client.forge_inputs(pair.now, tick + 150 + 60 * step, &[flat_out(0); 64]));
    let mut old_up: Vec<_> = std::iter::from_fn(|| pair.client.poll_transmit()).collect();
    let [up, old_down] = pair.frame(flat_out(0));
    old_up.extend(up);

    pair.rig.server.handle(SLOT, Packet::Close("gone".into()), pair.now);
    pair.client = Client::new(ClientConfig::default(), pair.now);
    (0..120).for_each(|_| drop(pair.frame(Input::default())));
    let (bad_up, bad_down) = (pair.rig.server.stats().bad_packets, pair.client.stats().bad_packets);
    old_up.iter().for_each(|packet| pair.rig.server.handle(SLOT, packet.clone(), pair.now));
    old_down.iter().for_each(|packet| pair.client.handle(packet.clone(), pair.now));
    (0..360).for_each(|_| drop(pair.frame(Input::default())));

    assert_eq!(pair.rig.server.stats().bad_packets - bad_up, old_up.len() as u64);
    assert_eq!(pair.client.stats().bad_packets - bad_down, old_down.len() as u64);
    assert!(body(&pair.rig, pair.client.own().unwrap()).position.z.abs() < 0.01);
}

#[test]
fn noise_is_dropped_and_counted_and_the_game_goes_on() {
    let (mut pair, mut random) = (Pair::new(), Rng::with_seed(1));
    for _ in 0..1000 {
        let noise = Packet::Datagram((0..random.usize(..1500)).map(|_| random.u8(..)).collect());
        pair.rig.server.handle(SLOT, noise.clone(), pair.now);
        pair.client.handle(noise, pair.now);
        pair.frame(flat_out(0));
    }
    assert_eq!((pair.rig.server.stats().bad_packets, pair.client.stats().bad_packets), (1000, 1000));
    // An approval waits for the send tick.
    assert!(pair.client.approved_tick().unwrap() + 3 > pair.rig.server.world().tick());
}

#[test]
fn damaged_packets_that_still_decode_panic_neither_side() {
    for seed in 0..30 {
        let (mut pair, mut random) = (Pair::new(), Rng::with_seed(seed));
        let other = park(&mut pair.rig, 3.0, -10.0);
        for frame in 0..600 {
            if frame % 40 == 0 {
                let own = pair
                    .client
                    .own()
                    .filter(|&own| pair.rig.server.world().get(own).is_some())
                    .unwrap_or(other);
                let pushed =
                    fullcircle::sim::Body { velocity: fullcircle::sim::Vec3::X, ..body(&pair.rig, own) };
                pair.rig.server.set_body(own, pushed).unwrap();
            }
            for (is_down, packets) in [false, true].into_iter().zip(pair.frame(weave(frame))) {
                let Some(Packet::Datagram(mut bytes)) = packets.into_iter().next() else { continue };
                // A new number, so that it is not dropped as a repeat.
                bytes[2] = bytes[2].wrapping_add(1);
                let at = random.usize(2..bytes.len());
                bytes[at] ^= 1 << random.u8(..8);
                match is_down {
                    true if seed % 2 == 0 => pair.client.handle(Packet::Datagram(bytes), pair.now),
                    true => {}
                    false => pair.rig.server.handle(SLOT, Packet::Datagram(bytes), pair.now),
                }
            }
        }
        assert!(pair.rig.server.world().tick() > 600 && pair.rig.server.stats().bad_packets > 0);
    }
}
