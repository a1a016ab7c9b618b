//! Sending less when a link queues or the server falls behind, and more again afterwards.

use std::time::Duration;

use fullcircle::sim::def;
use fullcircle::{Client, ClientConfig, ClientId, ServerConfig, ServerEvent, Tier};
use fullcircle_lab::{Link, Rig};

use crate::setup::*;

/// One player, and cars that the game drives in circles: so many at each of some distances.
fn traffic(link: Link, count: usize, distances: &[f64]) -> Rig {
    let mut rig = rig(link);
    join(&mut rig, weave);
    for (&distance, index) in
        distances.iter().flat_map(|distance| (0..count).map(move |index| (distance, index)))
    {
        let (sine, cosine) = (std::f64::consts::TAU * index as f64 / count as f64).sin_cos();
        let car = park(&mut rig, distance * sine, distance * cosine);
        rig.server
            .drive(
                car,
                fullcircle::sim::car::CarControls { steer: 1.0, throttle: 0.2, ..Default::default() }.into(),
            )
            .unwrap();
    }
    rig
}

/// Runs on, and returns the bytes of state a second.
fn rate_over(rig: &mut Rig, seconds: f64) -> f64 {
    let before = rig.server.stats().state_bits;
    rig.run(seconds).unwrap();
    (rig.server.stats().state_bits - before) as f64 / 8.0 / seconds
}

#[test]
fn a_link_that_queues_gets_less_and_nothing_starves_and_it_recovers() {
    let fast = Link::new(100.0, 10.0, 0.0);
    let mut rig = traffic(fast.clone(), 48, &[140.0, 175.0, 350.0]);
    rig.run(4.0).unwrap();
    let free = rate_over(&mut rig, 2.0);
    rig.set_link(def!(Link { rate_kbit_s: Some(64.0), ..fast.clone() }));
    rig.run(4.0).unwrap();
    let (misses, held) = (rig.server.stats().missed_inputs, rate_over(&mut rig, 8.0));
    assert!(free > 6000.0 && (1200.0..3700.0).contains(&held), "{free} and {held} B/s");
    assert_eq!(rig.server.stats().missed_inputs, misses);
    let (world, client) = (rig.server.world(), &rig.players[0].client);
    assert!(client.approved_tick().unwrap() + 18 > world.tick(), "the queue is long");
    for car in client.view().entities().filter(|drawn| drawn.tier == Tier::Watched) {
        assert!(car.body.position.distance(body(&rig, car.id).position) < 12.0);
    }
    assert_eq!(client.view().entities().len(), 145);
    rig.set_link(fast.clone());
    rig.run(5.0).unwrap();
    // The traffic grows cheaper as the player drives away from it, so compare with the same two seconds.
    let mut never_slowed = traffic(fast, 48, &[140.0, 175.0, 350.0]);
    never_slowed.run(23.0).unwrap();
    let (recovered, free) = (rate_over(&mut rig, 2.0), rate_over(&mut never_slowed, 2.0));
    assert!(recovered > 0.9 * free, "{recovered} against {free} B/s");
}

#[test]
fn on_a_thin_link_every_band_keeps_its_floor() {
    let mut rig =
        traffic(def!(Link { rate_kbit_s: Some(64.0), ..bad_link() }), 48, &[140.0, 350.0, 600.0, 1100.0]);
    rig.run(5.0).unwrap();
    let mut oldest = 0;
    for _ in 0..600 {
        rig.tick().unwrap();
        let (world, client) = (rig.server.world(), &rig.players[0].client);
        let ages = world.entities().map(|car| world.tick() - client.known_tick(car.id).unwrap());
        oldest = ages.fold(oldest, u64::max);
    }
    let figures = rig.finish().unwrap();
    assert!(oldest < 150 && figures.longest_wait_s < 1.0, "{oldest} ticks, {figures:#?}");
}

#[test]
fn a_wait_is_as_long_as_the_outage_that_causes_it() {
    let mut rig = traffic(Link::new(100.0, 0.0, 0.0), 1, &[140.0]);
    rig.run(5.0).unwrap();
    rig.set_link(Link::new(100.0, 0.0, 1.0));
    rig.run(2.0).unwrap();
    rig.set_link(Link::new(100.0, 0.0, 0.0));
    rig.run(2.0).unwrap();
    let wait = rig.finish().unwrap().longest_wait_s;
    assert!((1.9..2.4).contains(&wait), "{wait}");
}

#[test]
fn a_lone_player_is_sent_one_datagram_in_a_send_interval() {
    let mut rig = traffic(bad_link(), 0, &[]);
    rig.run(13.0).unwrap();
    let figures = rig.finish().unwrap();
    // A header alone is at least 11 bytes.
    assert!((220.0..400.0).contains(&figures.down_bytes_per_s) && figures.exact_share == 1.0, "{figures:#?}");
}

#[test]
fn a_slow_frame_rate_is_not_taken_for_a_queue() {
    let [quick, slow] = [16_667, 51_000].map(|micros| {
        let mut rig = traffic(bad_link(), 48, &[140.0, 175.0, 350.0]);
        rig.players[0].frame_time = Duration::from_micros(micros);
        rig.run(4.0).unwrap();
        rate_over(&mut rig, 6.0)
    });
    assert!(quick > 5000.0 && slow > 0.93 * quick, "{slow} against {quick} B/s");
}

#[test]
fn a_path_that_only_gets_longer_is_not_held_back_for_long() {
    let mut rig = traffic(Link::new(50.0, 0.0, 0.0), 40, &[150.0]);
    rig.run(4.0).unwrap();
    let before = rate_over(&mut rig, 2.0);
    rig.set_link(Link::new(250.0, 0.0, 0.0));
    rig.run(6.0).unwrap();
    let after = rate_over(&mut rig, 2.0);
    assert!(before > 2400.0 && after > before, "{before} and {after} B/s");
}

#[test]
fn a_server_that_is_late_says_so_and_sheds_what_is_far_first() {
    let rates = [100.0, 1200.0].map(|distance| {
        let mut rig = traffic(Link::default(), 12, &[distance]);
        rig.run(4.0).unwrap();
        let mut window = |late: bool| {
            let before = rig.server.stats().state_bits;
            for _ in 0..180 {
                rig.server_frozen_until =
                    rig.server.next_tick_at() + Duration::from_millis(if late { 100 } else { 0 });
                rig.tick().unwrap();
            }
            (rig.server.stats().state_bits - before) as f64
        };
        let (usual, _, late) = (window(false), window(true), window(true));
        rig.run(10.0).unwrap();
        let said = rig.events.iter().filter_map(|event| {
            if let ServerEvent::Overloaded { shedding, .. } = event { Some(*shedding) } else { None }
        });
        assert!(said.eq([1, 2, 3, 2, 1, 0]));
        late / usual
    });
    assert!(rates[0] > 0.9 && rates[1] < 0.5, "{rates:?}");
}

#[test]
fn datagrams_that_nobody_takes_do_not_pile_up() {
    let mut server = bare_server(ServerConfig::default());
    let mut client = Client::new(ClientConfig::default(), Duration::ZERO);
    for _ in 0..20 {
        std::iter::from_fn(|| client.poll_transmit())
            .for_each(|packet| server.handle(ClientId(1), packet, Duration::ZERO));
        std::iter::from_fn(|| server.poll_transmit())
            .for_each(|(_, packet)| client.handle(packet, Duration::ZERO));
    }
    (1..4800).for_each(|tick| _ = server.tick(Duration::from_secs(tick) / 60));
    assert!(
        std::iter::from_fn(|| server.poll_transmit()).count() <= 302 && server.stats().unsent_datagrams > 500
    );
}
