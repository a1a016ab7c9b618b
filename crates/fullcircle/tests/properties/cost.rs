//! The bytes that properties take, and their limits.

use fullcircle::sim::EntityId;
use fullcircle::{Audience, ClientId, MAX_PROPERTIES, Owner, PropertyError, ServerError, Value};

use crate::setup::*;

#[test]
fn a_ticks_changes_are_sent_as_their_sum_and_without_names() {
    let mut game = Game::of(&[ADA]);
    game.server.set_property(ADA, "a rather long name", 0).unwrap();
    game.run(1);
    game.peer(ADA).changes();
    (1..=50).for_each(|score| game.server.set_property(ADA, "a rather long name", score).unwrap());
    assert_eq!(game.run(2), 6);
    assert_eq!(game.peer(ADA).changes(), [(ADA.into(), "a rather long name".into(), Some(50.into()))]);

    game.server.remove_property(ADA, "a rather long name").unwrap();
    game.server.set_property(ADA, "a rather long name", 50).unwrap();
    game.server.set_property(ADA, "fleeting", true).unwrap();
    game.server.remove_property(ADA, "fleeting").unwrap();
    assert_eq!(game.run(2), 0);
}

/// Each has one property for all, one for their team of four, and eight for themselves.
#[test]
fn a_thousand_players_are_sent_nothing_that_is_unchanged_or_outside_their_audience() {
    let ids: Vec<_> = (0..1000).map(ClientId).collect();
    let mut game = Game::of(&ids);
    let team = |id: ClientId| (0..4).map(move |place| ClientId(id.0 / 4 * 4 + place));
    let set_all = |game: &mut Game| {
        for &id in &ids {
            game.server.set_property(id, "score", id.0 as i64).unwrap();
            let (plan, team) = (format!("<plan {}>", id.0), Audience::Only(team(id).collect()));
            game.server.set_property_for(id, "plan", plan, team).unwrap();
            for slot in 0..8 {
                let item = format!("<item {}>", id.0);
                game.server.set_property_for(id, &format!("item{slot}"), item, Audience::Owner).unwrap();
            }
        }
    };
    game.peers.values_mut().for_each(|peer| peer.sent.clear());
    set_all(&mut game);
    while game.run(2) > 0 {
        game.peers.values_mut().for_each(|peer| _ = peer.changes());
    }
    assert_eq!(game.server.properties().len(), 10_000);
    for (&id, peer) in &game.peers {
        assert_eq!(peer.client.properties().len(), 1000 + 4 + 8);
        let sent = String::from_utf8_lossy(&peer.sent);
        let owners = |mark| -> Vec<ClientId> {
            let owner = |rest: &str| ClientId(rest.split_once('>').unwrap().0.parse().unwrap());
            sent.split(mark).skip(1).map(owner).collect()
        };
        assert_eq!((owners("<plan "), owners("<item ")), (team(id).collect(), vec![id; 8]));
    }

    set_all(&mut game);
    assert_eq!(game.run(30), 0);
    game.server.set_property(ids[0], "score", 1).unwrap();
    assert_eq!(game.run(2), 1000 * 6);
}

#[test]
fn a_burst_is_paced_and_a_stalled_client_gets_only_the_newest_values() {
    let mut game = Game::of(&[ADA, BEN]);
    game.peer(BEN).stalled = Some(Vec::new());
    let fill = |game: &mut Game, round: u8| {
        (0..100)
            .for_each(|n| game.server.set_property(Owner::Match, &n.to_string(), vec![round; 1000]).unwrap());
    };
    for round in 0..12 {
        fill(&mut game, round);
        game.run(10);
    }
    assert!((128_000..160_000).contains(&game.peer(ADA).sent.len()), "{}", game.peer(ADA).sent.len());
    assert!((64_000..80_000).contains(&game.peer(BEN).sent.len()), "{}", game.peer(BEN).sent.len());

    // Slots are freed and reused while it is behind.
    for n in 0..50 {
        game.server.remove_property(Owner::Match, &n.to_string()).unwrap();
        game.server.set_property(ADA, &n.to_string(), n).unwrap();
    }
    game.run(1);
    let now = game.server.next_tick_at();
    let ben = game.peer(BEN);
    ben.stalled.take().unwrap().into_iter().for_each(|packet| ben.client.handle(packet, now));
    game.run(90);
    assert!(game.peers.values().all(|peer| peer.client.properties() == game.server.properties()));
    assert_eq!(game.server.stats().bad_packets, 0);
}

#[test]
fn what_is_past_a_limit_is_refused_and_changes_nothing() {
    let mut game = Game::of(&[ADA]);
    let server = &mut game.server;
    server.set_property(ADA, &"n".repeat(64), vec![0; 1024]).unwrap();
    server.set_property(ADA, "score", 1).unwrap();
    let before = server.properties().clone();
    let refused: [(&str, Value, _); 5] = [
        ("", 1.into(), PropertyError::BadName),
        (&"n".repeat(65), 1.into(), PropertyError::BadName),
        ("two\nlines", 1.into(), PropertyError::BadName),
        ("score", "x".repeat(1025).into(), PropertyError::TooLarge(1025)),
        ("score", f64::NAN.into(), PropertyError::NotFinite),
    ];
    for (name, value, error) in refused {
        assert_eq!(server.set_property_for(ADA, name, value, Audience::Only([].into())), Err(error.into()));
    }
    assert_eq!(server.set_property(BEN, "score", 1), Err(ServerError::NoSuchClient(BEN)));
    assert!(matches!(server.set_property(EntityId(9), "score", 1), Err(ServerError::World(_))));
    game.run(1);
    assert!(*game.server.properties() == before && *game.peer(ADA).client.properties() == before);

    (2..MAX_PROPERTIES).for_each(|n| game.server.set_property(Owner::Match, &n.to_string(), true).unwrap());
    assert_eq!(game.server.set_property(ADA, "lap", 1), Err(PropertyError::TooMany.into()));
    game.server.set_property(ADA, "score", 2).unwrap();
}

#[test]
fn a_client_gives_up_on_a_server_that_sends_a_value_past_the_limit() {
    let mut game = Game::of(&[ADA]);
    game.run(1);
    game.peer(ADA).sent.clear();
    game.server.set_property(Owner::Match, "blob", vec![7; 1024]).unwrap();
    game.run(1);
    // The message ends with the value's length and its bytes.
    let mut longer = game.peer(ADA).sent.clone();
    let length_at = longer.len() - 1026;
    longer[length_at] += 1;
    longer.push(7);
    let mut other = Game::of(&[ADA]);
    let client = &mut other.peer(ADA).client;
    client.handle(fullcircle::Packet::Message(longer), Default::default());
    assert!(client.id().is_none() && client.properties().is_empty());
}
