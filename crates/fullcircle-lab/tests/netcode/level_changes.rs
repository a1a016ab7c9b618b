//! A new match, with everyone still connected.

use std::time::Duration;

use fullcircle::recording::Replay;
use fullcircle::save::Save;
use fullcircle::sim::level::TerrainDef;
use fullcircle::sim::{Body, DVec3, KindId, Quat, SettingDef, Shape, Volume, World};
use fullcircle::transport::Link;
use fullcircle::{
    Client, ClientConfig, ClientEvent, ClientId, Refusal, Request, Server, ServerConfig, ServerError,
    ServerEvent,
};
use fullcircle_assets::surfaces;
use fullcircle_lab::FRAME_TIME;

use crate::setup::*;
use crate::venue::Venue;

/// A gentle slope of many tiles, at a height of its own.
fn hill(height: f64) -> SettingDef {
    let mut def = car_park();
    let ground = |x: f64, z: f64| (height + 0.01 * x + 0.002 * z, surfaces::ASPHALT);
    def.level.terrains = vec![TerrainDef::sample([-300.0, 0.0, -300.0], 4.0, [151, 151], ground)];
    def
}

fn venue(players: u8) -> Venue {
    Venue::new(world_of(hill(0.0))).with_players(players)
}

#[test]
fn players_keep_who_they_are_and_drive_exactly_with_another_level_tick_rate_and_kinds() {
    let mut venue = venue(2);
    let mut def = hill(20.0);
    def.tick_rate = 30;
    def.definitions.truncate(2);
    def.definitions.reverse();
    venue.change_level(world_of(def));
    assert_eq!((venue.server.players().count(), venue.server.loading().count()), (0, 2));
    assert_eq!(venue.server.name_of(ClientId(1)), Some("player 1"));
    venue.run(0.1);
    assert!(venue.client(0).view().entities().len() == 0 && venue.client(0).setting().is_none());
    venue.run(3.0);
    assert_eq!(venue.story(), ["0 joined again", "1 joined again"]);
    for id in 0..2 {
        venue.assert_drives(id);
        assert_eq!(venue.guests[&id].events, [ClientEvent::LevelChanging, ClientEvent::Joined]);
        assert_eq!(venue.client(id).id(), Some(ClientId(id)));
        assert_eq!(venue.client(id).setting().unwrap().tick_rate(), 30);
    }
}

#[test]
fn a_second_change_at_any_moment_of_a_first_or_of_a_join_leaves_everyone_on_the_last_level() {
    let [first, second, last] = [0.0, 10.0, 20.0].map(|height| world_of(hill(height)));
    for frames in (0..40).step_by(3) {
        let mut venue = Venue::new(first.clone()).with_players(1);
        venue.change_level(second.clone());
        venue.connect(1, 1);
        (0..frames).for_each(|_| venue.frame());
        venue.change_level(last.clone());
        venue.run(2.5);
        (0..2).for_each(|id| venue.assert_drives(id));
        let story = venue.story();
        let count = |line: &str| story.iter().filter(|told| *told == line).count();
        assert_eq!((count("0 joined"), count("1 joined")), (0, 1), "after {frames} frames: {story:?}");
    }
}

#[test]
fn datagrams_of_the_last_match_that_come_late_are_dropped_and_not_counted_as_bad() {
    let mut venue = venue(1);
    venue.link = Link::new(4000.0, 0.0, 0.0);
    venue.run(0.2);
    venue.link = Link::new(20.0, 0.0, 0.0);
    venue.change_level(world_of(hill(10.0)));
    venue.run(3.0);
    venue.assert_drives(0);
}

#[test]
fn a_level_that_comes_round_again_is_not_downloaded_and_each_new_one_is() {
    let mut venue = venue(1);
    let downloads = [0.0, 10.0, 20.0, 10.0].map(|height| {
        let before = venue.client(0).stats().level_bytes;
        venue.change_level(world_of(hill(height)));
        venue.run(2.0);
        venue.assert_drives(0);
        venue.client(0).stats().level_bytes > before
    });
    assert_eq!(downloads, [false, true, true, false]);
}

#[test]
fn messages_cross_a_change_both_ways_and_a_request_is_refused() {
    let mut venue = venue(1);
    venue.client(0).send(b"one").unwrap();
    venue.run(0.07);
    assert!(venue.events.is_empty(), "the first should be waiting for its tick");
    venue.client(0).send(b"two").unwrap();
    let request = venue.client(0).request(Request::Leave).unwrap();
    venue.change_level(world_of(hill(10.0)));
    venue.server.send(ClientId(0), b"a").unwrap();
    venue.server.broadcast(b"b").unwrap();
    venue.run(2.5);
    venue.assert_drives(0);
    assert_eq!(venue.story(), ["0 said one", "0 said two", "0 joined again"]);
    let (answer, rest) = venue.guests[&0].events.split_first().unwrap();
    assert!(
        matches!(answer, &ClientEvent::Answered { request: id, outcome: Err(Refusal::NotJoined), .. } if id == request)
    );
    let [a, b] = [b"a", b"b"].map(|bytes| ClientEvent::Message(bytes.into()));
    assert_eq!(rest, [ClientEvent::LevelChanging, a, b, ClientEvent::Joined]);
    assert_ne!(venue.client(0).request(Request::Leave).unwrap(), request);
}

#[test]
fn nothing_of_the_last_world_is_left_in_events_or_triggers() {
    let mut venue = venue(2);
    let everywhere = || Volume::new(&Shape::Sphere { radius_m: 100.0 }, DVec3::ZERO, Quat::IDENTITY).unwrap();
    let trigger = venue.server.add_trigger(everywhere()).unwrap();
    venue.client(1).disconnect("bye");
    for _ in 0..10 {
        venue.exchange();
        while venue.server.tick(venue.now) {}
    }
    venue.change_level(world_of(hill(10.0)));
    venue.run(2.0);
    assert_eq!(venue.story(), ["1 left", "0 joined again"]);
    assert_eq!(venue.server.remove_trigger(trigger), Err(ServerError::NoSuchTrigger(trigger)));
    assert_ne!(venue.server.add_trigger(everywhere()).unwrap(), trigger);
}

#[test]
fn a_join_that_the_game_has_not_heard_of_is_told_once_in_the_new_match() {
    let mut venue = Venue::new(world_of(hill(0.0)));
    (0..2).for_each(|id| venue.connect(id, id as u8));
    (0..60).for_each(|_| venue.exchange());
    assert_eq!(venue.server.players().count(), 2);
    venue.change_level(world_of(hill(10.0)));
    venue.lose_link(1);
    venue.run(2.5);
    assert_eq!(venue.story(), ["0 joined"]);
    venue.assert_drives(0);
}

#[test]
fn a_player_who_is_away_or_drops_while_loading_returns_and_then_joins() {
    let mut venue = venue(3);
    venue.lose_link(0);
    venue.change_level(world_of(hill(10.0)));
    venue.lose_link(1);
    venue.client(2).disconnect("bye");
    venue.run(0.5);
    venue.connect(3, 0);
    venue.connect(4, 1);
    venue.run(2.5);
    let story =
        ["0 away", "1 away", "2 left", "3 returned", "3 joined again", "4 returned", "4 joined again"];
    assert_eq!(venue.story(), story);
    (3..5).for_each(|id| venue.assert_drives(id));
}

#[test]
fn a_loading_player_holds_a_place_can_be_seated_and_times_out() {
    let mut config = ServerConfig::default();
    (config.max_clients, config.timeout) = (2, Duration::from_secs(2));
    let mut venue =
        Venue::around(Server::new(world_of(hill(0.0)), config, Duration::ZERO).unwrap()).with_players(2);
    venue.guests.remove(&1);
    venue.change_level(world_of(hill(10.0)));
    let car = venue.server.spawn(KindId(0), Body::at(DVec3::Y * 11.0, Quat::IDENTITY)).unwrap();
    venue.server.seat(ClientId(0), Some(car)).unwrap();
    venue.connect(2, 2);
    venue.run(3.0);
    assert_eq!(venue.story(), ["2 full", "0 joined again", "1 left"]);
    assert_eq!(venue.client(0).own(), Some(car));
    venue.assert_drives(0);
}

#[test]
fn a_save_made_while_players_load_gives_them_a_start_when_they_return() {
    let (mut venue, next) = (venue(1), world_of(hill(10.0)));
    venue.change_level(next.clone());
    let save = Save::read(&venue.server.save().into_bytes()[..]).unwrap();
    let mut venue = Venue::around(Server::from_save(next, save, Venue::config(), Duration::ZERO).unwrap());
    venue.take_events();
    venue.connect(5, 0);
    venue.run(2.5);
    assert_eq!(venue.story(), ["0 away", "5 returned", "5 joined again"]);
    venue.assert_drives(5);
}

#[test]
fn a_change_ends_a_recording_whole() {
    let mut venue = venue(1);
    venue.server.start_recording(Duration::from_secs(5));
    venue.run(0.5);
    let (mut bytes, hash) = (venue.server.take_recording(), venue.server.world().hash());
    venue.change_level(world_of(hill(10.0)));
    venue.run(0.5);
    bytes.extend(venue.server.stop_recording());
    let mut replay = Replay::open(&bytes[..], Default::default()).unwrap();
    while replay.step().unwrap() {}
    assert_eq!((replay.world().hash(), replay.is_complete(), replay.is_verified()), (hash, true, true));
    assert!(venue.server.take_recording().is_empty());
}

#[test]
fn a_world_that_is_refused_changes_nothing() {
    let (mut venue, mut world) = (venue(1), world_of(hill(10.0)));
    world.reset(1 << 41);
    assert_eq!(venue.server.change_level(world, venue.now), Err(ServerError::TickTooLarge));
    venue.run(1.0);
    venue.assert_drives(0);
    assert!(venue.events.is_empty() && venue.guests[&0].events.is_empty());
}

#[test]
fn a_local_client_follows_a_change() {
    let (mut server, mut now) = (bare_server(ServerConfig::default()), Duration::ZERO);
    let mut client = Client::new(ClientConfig::default(), now);
    let mut joins = Vec::new();
    for frame in 0..120 {
        now += FRAME_TIME;
        if frame == 60 {
            server.change_level(World::new(server.world().setting().clone()), now).unwrap();
        }
        assert_eq!(server.poll_transmit(), None);
        client.update_with(now, weave);
        server.exchange(ClientId::LOCAL, &mut client, now);
        while let Some(event) = server.poll_event() {
            if let ServerEvent::Joined { again, .. } = event {
                joins.push(again);
            }
        }
        while server.tick(now) {}
    }
    assert_eq!((joins, client.id()), (vec![false, true], Some(ClientId::LOCAL)));
}
