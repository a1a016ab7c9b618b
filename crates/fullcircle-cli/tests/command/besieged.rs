//! A server among vandals, over real QUIC on loopback.

use std::net::UdpSocket;
use std::process::Stdio;
use std::time::Duration;

use fullcircle::Packet;
use fullcircle::tamper::Puppet;
use fullcircle_lab::{Link, Relay};
use fullcircle_quic::{Network, Trust};

use crate::guest::Guest;
use crate::running::*;
use crate::serving::Serving;

#[test]
fn a_bot_stays_exact_beside_a_flood_and_200_connections_that_never_finish_joining() {
    let seed = std::env::var("FULLCIRCLE_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
    let server = Serving::start(folder.path(), "--poses server.csv --threads 1");
    let relay = Relay::start(server.port, Link::new(100.0, 10.0, 0.03), seed).unwrap();
    let mut bots =
        command(folder.path(), &format!("bots {} --seconds 24 --threads 1 --poses bot.csv", relay.address()));
    let mut bots = bots.stdout(Stdio::null()).spawn().unwrap();
    server.wait_until("players{state=\"here\"}", 1.0);

    let (address, network) = (([127, 0, 0, 1], server.port).into(), Network::new().unwrap());
    // Half say hello, and half say nothing at all.
    let stalled = (0..200).map(|number| {
        let mut socket = network.connect(address, Trust::Loopback).unwrap();
        Puppet::greeting().into_iter().take(number % 2).for_each(|hello| socket.send(hello));
        socket
    });
    let _stalled: Vec<_> = stalled.collect();
    server.wait_until("connections", 201.0);

    let (bare, mut memory, mut old) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Vec::new(), Vec::new());
    let mut vandal = Guest::join(server.port, 1, None).unwrap();
    while bots.try_wait().unwrap().is_none() {
        // It sits on its brakes, so that the bot has no crash to mispredict.
        for _ in 0..50 {
            while let Some((packet, arrived)) = vandal.socket.receive() {
                vandal.client.handle(packet, arrived);
            }
            vandal.client.update(vandal.network.now(), Default::default());
            old.extend(vandal.client.poll_transmit());
            for _ in 0..10 {
                let mut noise = vec![0; random.usize(1..1160)];
                random.fill(&mut noise);
                bare.send_to(&noise, address).unwrap();
                random.choice(&old).inspect(|&replayed| vandal.socket.send(replayed.clone()));
                vandal.socket.send(if random.u8(..10) == 0 {
                    Packet::Message(noise)
                } else {
                    Packet::Datagram(noise)
                });
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        memory.push(server.metric("resident_memory_bytes") as u64 >> 20);
        if vandal.client.tick().is_none() {
            vandal = Guest::join(server.port, 1, None).unwrap();
        }
    }
    let dropped = ["malformed", "connection_limit"]
        .map(|cause| server.metric(&format!("dropped_packets_total{{cause=\"{cause}\"}}")));
    let (truth, foreseen) =
        (crate::poses(&folder.path().join("server.csv")), crate::poses(&folder.path().join("bot.csv")));
    let exact =
        foreseen.iter().filter(|(key, (place, _))| truth.get(*key).is_some_and(|real| real.0 == *place));
    let share = exact.count() as f64 / foreseen.len() as f64;
    println!("{share} of {} ticks were exact; dropped {dropped:?}; MiB {memory:?}", foreseen.len());
    assert!(bots.wait().unwrap().success() && dropped.iter().all(|&count| count > 1000.0));
    // A busy machine makes inputs late. The same siege on the virtual clock asks for 0.98.
    assert!(foreseen.len() > 600 && share > 0.8);
    assert!(memory[memory.len() - 1] < memory[memory.len() / 2] + 16);
}
