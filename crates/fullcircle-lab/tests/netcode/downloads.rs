//! The pace of downloads. Run with `--nocapture` for the figures.

use std::time::Duration;

use fullcircle::sim::{DVec3, Input, SettingDef, def};
use fullcircle::{Client, ClientConfig, ClientId, Server, ServerConfig};
use fullcircle_assets::{builtin_level, presets};
use fullcircle_lab::{BadLink, Link, Relay, open_world};
use fullcircle_quic::{Identity, Network, Trust};

use crate::setup::*;

/// Joins over QUIC, in real time. Returns the level's bytes, the bytes on the wire down and up, and the seconds.
fn join_through_the_relay(link: Link, seed: u64) -> [f64; 4] {
    let (world, network) = (world_of(SettingDef::new(builtin_level(), presets())), Network::new().unwrap());
    let mut server = Server::new(world, ServerConfig::default(), network.now()).unwrap();
    let mut listener =
        network.listen("127.0.0.1:0".parse().unwrap(), &Identity::generate().unwrap()).unwrap();
    let relay = Relay::start(listener.address().port(), link, seed).unwrap();
    let (mut client, began) = (Client::new(ClientConfig::default(), network.now()), network.now());
    let mut socket = network.connect(relay.address(), Trust::Loopback).unwrap();
    while client.id().is_none() {
        assert!(network.now() - began < Duration::from_secs(60), "{:?}", client.poll_event());
        std::iter::from_fn(|| client.poll_transmit()).for_each(|packet| socket.send(packet));
        listener.receive(|from, packet, arrived| server.handle(from, packet, arrived));
        while server.tick(network.now()) {}
        std::iter::from_fn(|| server.poll_transmit()).for_each(|(to, packet)| listener.send(to, packet));
        network.sleep_until(server.next_tick_at());
        std::iter::from_fn(|| socket.receive()).for_each(|(packet, arrived)| client.handle(packet, arrived));
        client.update(network.now(), Input::default());
    }
    let bytes = [client.stats().level_bytes, listener.traffic().sent.bytes, socket.traffic().sent.bytes];
    [bytes[0] as f64, bytes[1] as f64, bytes[2] as f64, (network.now() - began).as_secs_f64()]
}

#[test]
fn at_a_megabit_little_more_than_the_level_crosses_the_wire() {
    for link in [Link::default(), Link::new(100.0, 10.0, 0.0)] {
        let [level, down, up, seconds] =
            join_through_the_relay(def!(Link { rate_kbit_s: Some(1000.0), ..link }), chosen_seed());
        println!("{down} bytes down and {up} up for a level of {level}, in {seconds:.2} s");
        assert!(level > 150_000.0 && down + up <= 1.2 * level);
    }
}

#[test]
fn on_a_fast_link_tiles_stream_at_the_servers_rate() {
    let (mut config, mut wanted) = (ServerConfig::default(), ClientConfig::default());
    (config.download_bytes_per_second, wanted.load_distance) = (1_000_000, 10_000.0);
    let world = world_of(SettingDef::new(open_world(4500.0, 1000, 1), presets()));
    let (mut server, mut client) =
        (Server::new(world, config, Duration::ZERO).unwrap(), Client::new(wanted, Duration::ZERO));
    let (link, mut lanes, mut fetched) = (Link::new(150.0, 0.0, 0.0), BadLink::new(1, 0), Vec::new());
    client.look_from(DVec3::ZERO);
    for now in (0..360).map(|frame| Duration::from_secs(frame) / 60) {
        while let Some((packet, arrived)) = lanes.receive_up(now) {
            server.handle(ClientId(1), packet, arrived);
        }
        while server.tick(now) {}
        std::iter::from_fn(|| server.poll_transmit())
            .for_each(|(_, packet)| lanes.send_down(&link, packet, now));
        while let Some((packet, arrived)) = lanes.receive_down(now) {
            client.handle(packet, arrived);
        }
        client.update(now, Input::default());
        std::iter::from_fn(|| client.poll_transmit()).for_each(|packet| lanes.send_up(&link, packet, now));
        fetched.push(client.stats().level_bytes);
    }
    let each_second =
        Vec::from_iter((1..6).map(|second| fetched[60 * second + 59] - fetched[60 * second - 1]));
    println!("Bytes in each second: {each_second:?}");
    assert!(each_second[1..].iter().all(|&bytes| bytes > 900_000));
}
