//! The server's news, and its ways to its clients.

use std::time::Duration;

use bevy::prelude::*;
use fullcircle::sim::Input;
use fullcircle::transport::Link;
use fullcircle::{Client, ClientConfig, ClientId, Packet, SeatKey, Server, ServerConfig};
use fullcircle_bevy::{GameClient, GameServer, Listener};

use crate::setup::*;

#[test]
fn the_rules_hear_of_every_arrival_and_departure_however_many_frames_a_tick_has() {
    let mut game = Game::hosting(server([0; 3]), 240);
    // Bevy keeps a message for two fixed steps.
    game.0.insert_resource(Time::<Fixed>::from_hz(240.0));
    for _ in 0..4 {
        game.join(Link::default(), 1);
        assert!(game.client().own().is_some());
        assert_eq!(game.server().world().entities().count(), 1);
    }
}

/// A listener with one client, who always has the same id.
struct Guest(Client);

impl Listener for Guest {
    fn send(&mut self, _: ClientId, packet: Packet, now: Duration) {
        self.0.handle(packet, now);
    }

    fn receive(&mut self, now: Duration, handle: &mut dyn FnMut(ClientId, Packet, Duration)) {
        self.0.update(now, Input::default());
        while let Some(packet) = self.0.poll_transmit() {
            handle(ClientId(1), packet, now);
        }
    }
}

#[test]
fn a_new_listeners_client_is_not_taken_for_the_old_ones() {
    let mut game = Game::hosting(server([0; 3]), 60);
    let [first, second] = [(); 2].map(|()| {
        let guest = Guest(Client::new(ClientConfig::default(), game.now()));
        game.server().listen(guest);
        game.run(5.0);
        game.server().players().collect::<Vec<_>>()
    });
    assert!(matches!((&first[..], &second[..]), ([(_, Some(old))], [(_, Some(new))]) if old != new));
}

#[test]
fn removing_a_client_frees_its_seat_unless_it_means_to_come_back() {
    for comes_back in [false, true] {
        let (mut server_config, mut config) = (ServerConfig::default(), ClientConfig::default());
        (server_config.reconnect_grace, config.seat_key) = (Duration::from_secs(60), Some(SeatKey([1; 16])));
        let server = Server::new(world(plain("plain", [0; 3], 61)), server_config, Duration::ZERO).unwrap();
        let mut game = Game::hosting(GameServer::new(server), 60);
        let transport = game.server().connect();
        game.0.insert_resource(GameClient::new(config, transport, Duration::ZERO));
        game.run(1.0);
        let mut client = game.0.world_mut().remove_resource::<GameClient>().unwrap();
        assert!(client.own().is_some());
        if comes_back {
            client.disconnect_keeping_seat("changing networks");
        }
        drop(client);
        game.run(0.1);
        let server = game.server();
        assert_eq!((server.players().count(), server.absent().count()), (0, comes_back.into()));
    }
}
