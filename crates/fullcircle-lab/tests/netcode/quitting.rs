//! Leaving on purpose, and losing a link.

use std::time::Duration;

use fullcircle::{ClientConfig, ClientId, Packet, Server, ServerEvent};

use crate::setup::*;
use crate::venue::Venue;

fn room_for_one() -> Venue {
    let mut config = Venue::config();
    config.max_clients = 1;
    Venue::around(Server::new(world_of(car_park()), config, Duration::ZERO).unwrap())
}

#[test]
fn a_player_who_quits_frees_their_place_at_once() {
    type Quit = fn(&mut Venue);
    let quits: [Quit; 2] = [
        |venue| venue.client(0).disconnect("bored"),
        |venue| venue.server.handle(ClientId(0), Packet::quit(""), venue.now),
    ];
    for (quit, given) in quits.into_iter().zip(["bored", "the client left"]) {
        let mut venue = room_for_one().with_players(1);
        quit(&mut venue);
        venue.connect(1, 1);
        venue.run(1.0);
        assert_eq!(venue.story(), ["0 left a car", "1 joined"]);
        assert!(matches!(&venue.events[0], ServerEvent::Left { reason, .. } if reason == given));
    }
}

#[test]
fn a_client_that_means_to_come_back_keeps_its_seat() {
    let mut venue = room_for_one().with_players(1);
    let car = venue.client(0).own();
    venue.client(0).disconnect_keeping_seat("changing networks");
    venue.connect(1, 1);
    venue.run(0.5);
    venue.connect(2, 0);
    venue.run(1.5);
    assert_eq!(venue.story(), ["0 away", "1 full", "2 returned"]);
    assert_eq!(venue.client(2).own(), car);
}

#[test]
fn a_client_that_gives_up_on_a_silent_server_has_not_quit() {
    let (mut venue, mut config) = (room_for_one(), ClientConfig::default());
    config.timeout = Duration::from_secs(1);
    venue.connect_as(0, 0, config);
    venue.run(1.0);
    (0..90).for_each(|_| venue.exchange());
    venue.take_events();
    assert_eq!(venue.story(), ["0 joined", "0 away"]);
}
