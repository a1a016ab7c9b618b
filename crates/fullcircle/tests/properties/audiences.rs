//! Who is sent what.

use fullcircle::{Audience, Owner};

use crate::setup::*;

#[test]
fn a_client_outside_an_audience_is_sent_no_byte_and_one_that_leaves_it_is_told() {
    let mut game = Game::of(&[ADA, BEN]);
    game.run(1);
    let before = game.peer(BEN).sent.len();
    game.server.set_property_for(Owner::Match, "plan", "go left", Audience::Only([ADA].into())).unwrap();
    game.server.set_property_for(ADA, "cash", 5, Audience::Owner).unwrap();
    game.run(1);
    game.server.set_property(Owner::Match, "plan", "go right").unwrap();
    game.server.remove_property(ADA, "cash").unwrap();
    game.run(1);
    assert_eq!((game.peer(ADA).changes().len(), game.peer(BEN).sent.len()), (4, before));

    game.server.set_property_for(Owner::Match, "plan", "go back", Audience::Except([ADA].into())).unwrap();
    game.run(1);
    assert_eq!(game.peer(ADA).changes(), [(Owner::Match, "plan".into(), None)]);
    assert!(game.peer(BEN).was_sent("go back") && !game.peer(ADA).was_sent("go back"));
}

#[test]
fn an_entitys_properties_are_hidden_with_it_and_its_owner_is_whoever_sits_in_it() {
    let mut game = Game::of(&[ADA, BEN, CY]);
    let car = game.car();
    game.server.seat(ADA, Some(car)).unwrap();
    game.server.set_property(car, "lap", 1).unwrap();
    game.server.set_property_for(car, "item", "oil", Audience::Owner).unwrap();
    let counts = |game: &mut Game| {
        game.run(1);
        [ADA, BEN, CY].map(|id| game.peer(id).client.properties().of(car).count())
    };
    assert_eq!(counts(&mut game), [2, 1, 1]);
    game.server.set_audience(car, Audience::Only([BEN].into())).unwrap();
    assert_eq!(counts(&mut game), [2, 1, 0]);
    game.server.seat(ADA, None).unwrap();
    game.server.seat(CY, Some(car)).unwrap();
    assert_eq!(counts(&mut game), [0, 1, 2]);
    game.server.set_audience(car, Audience::Everyone).unwrap();
    assert_eq!(counts(&mut game), [1, 1, 2]);
    game.server.remove(car).unwrap();
    assert_eq!(counts(&mut game), [0, 0, 0]);
    assert!(game.server.properties().is_empty() && !game.peer(BEN).was_sent("oil"));
}

#[test]
fn properties_and_audiences_follow_a_player_who_returns_and_not_their_old_id() {
    let mut game = Game::of(&[ADA, BEN]);
    game.events();
    game.server.set_property(ADA, "score", 7).unwrap();
    game.server.set_property_for(ADA, "cash", "a secret", Audience::Owner).unwrap();
    game.server.set_property_for(Owner::Match, "plan", "a secret", Audience::Only([ADA].into())).unwrap();
    game.run(1);
    game.drop_link(ADA);
    game.join(ADA, 99);
    game.run(1);
    let away = game.server.absent().next().unwrap();
    assert_eq!([away, ADA].map(|id| game.seen(BEN, id, "score")), [Some(7.into()), None]);

    game.join(CY, ADA.0);
    game.run(1);
    assert!(game.peers[&CY].client.properties() == game.server.properties());
    assert_eq!((game.server.properties().len(), game.seen(CY, CY, "cash")), (3, Some("a secret".into())));
    assert!(!game.peer(ADA).was_sent("a secret") && !game.peer(BEN).was_sent("a secret"));

    game.server.disconnect(CY, "goodbye");
    game.run(1);
    assert!(game.peer(BEN).client.properties().is_empty() && game.server.properties().len() == 1);
}
