//! The server's news, and its ways to its clients.

use bevy::prelude::*;
use fullcircle_lab::Link;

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
