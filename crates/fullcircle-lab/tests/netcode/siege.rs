//! Clients that mean harm, beside one that does not.

use fastrand::Rng;
use fullcircle::sim::EntityId;
use fullcircle::tamper::{self, Puppet};
use fullcircle::{
    Client, ClientConfig, ClientId, Packet, Rejection, Request, Seat, Server, ServerConfig, ServerEvent,
};
use fullcircle_lab::{Link, Rig, Transport};

use crate::lobby::*;
use crate::setup::*;

const VANDAL: ClientId = ClientId(999);
const STALLED: std::ops::Range<u64> = 1000..1200;

/// Joins in earnest, so that its traffic gets past the first checks, and joins again whenever it is thrown out.
struct Vandal {
    client: Client,
    car: EntityId,
    random: Rng,
    old: Vec<Packet>,
    joins: u64,
}

impl Vandal {
    fn frame(&mut self, rig: &mut Rig) {
        let (now, server, random) = (rig.now(), &mut rig.server, &mut self.random);
        self.client.update(now, on_the_brakes(0));
        if self.client.id().is_some() && server.name_of(VANDAL).is_some() {
            if server.seat_of(VANDAL).is_none() {
                self.joins += 1;
                server.seat(VANDAL, Some(self.car)).unwrap();
            }
            let sound: Vec<_> = std::iter::from_fn(|| self.client.poll_transmit()).collect();
            self.old.extend(sound.iter().take(200 - self.old.len()).cloned());
            let abuse = (0..100).map(|_| abuse(random, &self.old, server.world().tick(), self.car));
            sound
                .into_iter()
                .chain(abuse.collect::<Vec<_>>())
                .for_each(|packet| server.handle(VANDAL, packet, now));
        }
        server.exchange(VANDAL, &mut self.client, now);
        if self
            .client
            .poll_event()
            .is_some_and(|event| matches!(event, fullcircle::ClientEvent::Disconnected { .. }))
        {
            server.handle(VANDAL, Packet::Close(String::new()), now);
            self.client = Client::new(ClientConfig::default(), now);
        }
    }
}

fn abuse(random: &mut Rng, old: &[Packet], tick: u64, car: EntityId) -> Packet {
    let mut noise = vec![0; random.usize(..1100)];
    random.fill(&mut noise);
    match (random.u32(..50_000), random.choice(old).cloned()) {
        (0, _) => Packet::Message(vec![0; 70_000]),
        (1..2995, _) => Packet::Message(noise),
        (2995..3000, _) => tamper::request(tick + random.u64(..1000), Request::Sit(Seat::driver(car))),
        (3000..5000, _) => Packet::Datagram(vec![0xff; 60_000]),
        (5000..20_000, Some(replayed)) => replayed,
        (20_000..35_000, Some(Packet::Datagram(mut bytes))) => {
            let place = random.usize(..bytes.len());
            bytes[place] ^= 1 << random.u8(..8);
            Packet::Datagram(bytes)
        }
        _ => Packet::Datagram(noise),
    }
}

fn stall(server: &mut Server, now: std::time::Duration) {
    let [hello, _] = Puppet::greeting();
    for id in STALLED {
        server.handle(ClientId(id), Packet::Close(String::new()), now);
        server.handle(ClientId(id), hello.clone(), now);
    }
}

#[test]
fn an_honest_player_stays_exact_beside_a_vandal_and_200_who_never_finish_joining() {
    let seed = chosen_seed();
    let run = |is_besieged: bool| {
        let world = world_of(car_park());
        let mut rig = Rig::new(world, Link::new(100.0, 10.0, 0.03), Transport::Virtual, seed).unwrap();
        let (client, car) = (Client::new(ClientConfig::default(), rig.now()), park(&mut rig, 400.0, 0.0));
        let mut vandal = Vandal { client, car, random: Rng::with_seed(seed), old: Vec::new(), joins: 0 };
        join(&mut rig, weave);
        let mut play = |seconds: u64| {
            for tick in 0..seconds * 60 {
                if is_besieged {
                    if tick % 300 == 0 {
                        stall(&mut rig.server, rig.players[0].next_frame);
                    }
                    vandal.frame(&mut rig);
                }
                rig.tick().unwrap();
                rig.events.clear();
            }
        };
        play(15);
        let memory = allocation_counter::measure(|| play(45));
        (rig.stats(), rig.finish().unwrap(), memory, vandal.joins)
    };
    let ((stats, figures, memory, joins), (_, _, quiet, _)) = (run(true), run(false));
    let (growth, peak) = (memory.bytes_current - quiet.bytes_current, memory.bytes_max - quiet.bytes_max);
    println!(
        "exact_share {}, growth {growth} B, peak {peak} B, {joins} joins, {stats:?}",
        figures.exact_share
    );
    assert!(joins > 3 && stats.bad_packets > 5000 && stats.excess_packets > 100_000);
    assert!(figures.exact_share >= 0.98 && figures.converged && figures.disconnects == 0);
    assert!(growth < 1 << 20 && peak < 8 << 20);
}

#[test]
fn those_who_stall_make_room_for_those_who_join_and_are_dropped_in_the_end() {
    let mut config = ServerConfig::default();
    config.max_joining = 150;
    let mut lobby = Lobby::new(config);
    let stalled = |lobby: &Lobby| {
        lobby
            .events
            .iter()
            .filter(|event| matches!(event, ServerEvent::Refused { rejection: Rejection::Stalled, .. }))
            .count()
    };
    stall(&mut lobby.server, lobby.now);
    assert!(lobby.join(1, 1, None).is_some());
    assert_eq!(stalled(&lobby), 51);
    lobby.run(90.0);
    assert_eq!((stalled(&lobby), lobby.server.players().count()), (200, 1));
}

#[test]
fn a_flood_of_messages_ends_only_its_own_connection() {
    let mut lobby = Lobby::new(ServerConfig::default());
    let cars = [1, 2].map(|id| lobby.join(id, id as u8, None).unwrap());
    for _ in 0..10_000 {
        lobby.server.handle(ClientId(2), tamper::request(0, Request::Sit(Seat::driver(cars[0]))), lobby.now);
    }
    lobby.run(0.2);
    let is_why = |event: &ServerEvent| matches!(event, ServerEvent::Left { reason, .. } if reason.contains("too many messages"));
    assert!(lobby.events.iter().any(is_why));
    assert_eq!(lobby.server.players().collect::<Vec<_>>(), [(ClientId(1), Some(cars[0]))]);
}

#[test]
fn a_download_keeps_to_its_pace() {
    let fetched_in_three_seconds = |bytes_per_second: u32| {
        let mut config = ServerConfig::default();
        config.download_bytes_per_second = bytes_per_second;
        let world = world_of(options(Link::default(), 1).setting);
        let mut lobby =
            Lobby::around(Server::new(world, config, Default::default()).unwrap(), Default::default());
        lobby.join(1, 1, None);
        lobby.run(2.0);
        lobby.clients[&1].stats().level_bytes
    };
    let (slow, fast) = (fetched_in_three_seconds(20_000), fetched_in_three_seconds(8_000_000));
    assert!((20_000..=80_000).contains(&slow) && fast > 100_000, "{slow} and {fast}");
}
