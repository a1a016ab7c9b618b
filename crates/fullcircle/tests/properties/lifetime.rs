//! Late joiners, changes of level, saves and recordings.

use std::collections::BTreeMap;
use std::time::Duration;

use fullcircle::recording::{Playback, Replay};
use fullcircle::save::Save;
use fullcircle::{Audience, ClientEvent, Owner, Server, ViewSource};

use crate::setup::*;

#[test]
fn a_late_joiner_gets_every_sort_of_value() {
    let mut game = Game::of(&[ADA]);
    let car = game.car();
    game.server.set_property(Owner::Match, "open", true).unwrap();
    game.server.set_property(ADA, "score", i64::MIN).unwrap();
    game.server.set_property(ADA, "name", "Åda").unwrap();
    game.server.set_property(car, "best", 61.237).unwrap();
    game.server.set_property(car, "paint", vec![1, 2, 3]).unwrap();
    game.run(5);
    game.join(BEN, 2);
    game.run(1);
    assert_eq!(game.peer(BEN).changes().len(), 5);
    assert!(game.peers[&BEN].client.properties() == game.server.properties());
}

#[test]
fn a_change_of_level_drops_only_the_properties_of_entities() {
    let mut game = Game::of(&[ADA]);
    let car = game.car();
    game.server.set_property(ADA, "points", 25).unwrap();
    game.server.set_property(Owner::Match, "round", 1).unwrap();
    game.server.set_property(car, "lap", 1).unwrap();
    game.server.set_property(car, "best", 60.0).unwrap();
    game.run(1);
    game.peer(ADA).changes();
    game.server.change_level(world(), game.server.next_tick_at()).unwrap();
    assert_eq!((game.car(), game.server.properties().len()), (car, 2));
    game.server.set_property(car, "lap", 1).unwrap();
    game.run(8);
    assert_eq!(game.peer(ADA).changes(), [(car.into(), "lap".into(), Some(1.into()))]);
    let client = &game.peers[&ADA].client;
    assert!(client.id() == Some(ADA) && client.properties() == game.server.properties());
}

#[test]
fn a_save_keeps_values_and_audiences() {
    let mut game = Game::of(&[ADA]);
    let car = game.car();
    game.server.set_property(car, "best", 61.237).unwrap();
    game.server.set_property_for(ADA, "cash", 5, Audience::Owner).unwrap();
    game.server.set_property_for(Owner::Match, "plan", "left", Audience::Only([ADA, BEN].into())).unwrap();
    let save = Save::read(game.server.save().into_bytes().as_slice()).unwrap();
    game.server = Server::from_save(world(), save, config(), Duration::ZERO).unwrap();
    game.join(ADA, 98);
    game.join(BEN, 99);
    game.join(CY, ADA.0);
    game.run(1);
    assert_eq!([ADA, BEN, CY].map(|id| game.peer(id).client.properties().len()), [1, 1, 3]);
    assert_eq!(
        [game.seen(CY, CY, "cash"), game.seen(BEN, car, "best")],
        [Some(5.into()), Some(61.237.into())]
    );
}

#[test]
fn a_recording_from_mid_match_has_the_properties_of_each_tick() {
    let mut game = Game::of(&[ADA]);
    game.server.set_property_for(ADA, "cash", 5, Audience::Owner).unwrap();
    game.run(3);
    game.server.set_property(ADA, "cash", 6).unwrap();
    game.server.start_recording(Duration::from_secs(1));
    let mut expected = vec![game.server.properties().clone()];
    game.server.set_property(ADA, "cash", 5).unwrap();
    for tick in 0..130 {
        game.server.set_property(Owner::Match, "clock", tick / 7).unwrap();
        if tick == 100 {
            game.drop_link(ADA);
        }
        game.run(1);
        expected.push(game.server.properties().clone());
    }
    game.server.set_property(Owner::Match, "winner", "Ada").unwrap();
    expected[130] = game.server.properties().clone();
    let file = game.server.stop_recording();

    let mut replay = Replay::open(file.as_slice(), Default::default()).unwrap();
    let mut played = vec![replay.properties().clone()];
    while replay.step().unwrap() {
        played.push(replay.properties().clone());
    }
    assert!(replay.is_verified() && played == expected);

    // A game that only follows the events has the same, wherever it seeks to.
    let mut playback = Playback::from_bytes(file, Default::default()).unwrap();
    let mut followed = BTreeMap::new();
    for offset in [0, 130, 3, 110, 60, 0] {
        playback.seek(playback.ticks().start() + offset).unwrap();
        while let Some(event) = playback.poll_event() {
            if let ClientEvent::PropertyChanged { owner, name, value, .. } = event {
                assert_ne!(followed.insert((owner, name), value.clone()).flatten(), value);
            }
        }
        let held =
            followed.iter().filter_map(|((owner, name), value)| Some((*owner, &**name, value.as_ref()?)));
        assert!(*playback.properties() == expected[offset as usize] && held.eq(playback.properties().iter()));
    }
}
