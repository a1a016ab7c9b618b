//! A character in a seat is out of the world, and keeps all that the rules have said of it.

use std::time::Duration;

use fullcircle::save::Save;
use fullcircle::sim::{Body, DVec3, EntityId, KindId, Quat, Tuning, def};
use fullcircle::{Audience, Scheduled, Seat, Server, ServerError};

use crate::setup::*;

fn person(game: &mut Game) -> EntityId {
    game.server.spawn_asleep(KindId(1), Body::at(DVec3::Z * 10.0, Quat::IDENTITY)).unwrap()
}

fn restart(game: &mut Game) {
    let save = Save::read(game.server.save().into_bytes().as_slice()).unwrap();
    game.server = Server::from_save(world(), save, config(), Duration::ZERO).unwrap();
}

#[test]
fn a_hidden_one_is_still_hidden_and_always_predicted_after_a_restart() {
    let mut game = Game::of(&[]);
    let (car, spy) = (game.car(), person(&mut game));
    game.server.set_property(spy, "cover", "a secret").unwrap();
    game.server.set_audience(spy, Audience::Owner).unwrap();
    game.server.set_always_predicted(spy, true).unwrap();
    game.server.board(spy, Seat::driver(car)).unwrap();
    restart(&mut game);
    game.join(BEN, 2);
    game.run(2);
    game.server.remove(car).unwrap();
    game.run(2);
    assert!(game.server.property(spy, "cover").is_some() && !game.peer(BEN).was_sent("a secret"));
    assert!(game.server.always_predicted().eq([spy]));
}

#[test]
fn it_gets_what_is_scheduled_for_it_through_a_new_kind_and_a_restart() {
    let mut game = Game::of(&[]);
    let (car, runner) = (game.car(), person(&mut game));
    game.server.set_field(runner, Tuning::HELD, 1.0).unwrap();
    game.server.schedule(3, Scheduled::HoldEntity(runner, false)).unwrap();
    game.server.board(runner, Seat::driver(car)).unwrap();
    game.server.schedule(4, Scheduled::Tuning(runner, def!(Tuning { power: 2.0 }))).unwrap();
    game.server.schedule(8, Scheduled::Field(runner, "tuning.grip".into(), 0.5)).unwrap();
    game.server.add_kind(fullcircle_assets::preset("kart").unwrap()).unwrap();
    restart(&mut game);
    game.run(5);
    game.server.remove(car).unwrap();
    let values = |game: &Game| {
        let world = game.server.world();
        let (kind, state) = (&world.setting().kinds()[1], &world.get(runner).unwrap().state);
        [Tuning::HELD, "tuning.power", "tuning.grip"].map(|path| kind.value(state, path).unwrap())
    };
    assert_eq!(values(&game), [0.0, 2.0, 1.0]);
    game.run(3);
    assert_eq!(values(&game), [0.0, 2.0, 0.5]);
}

#[test]
fn what_was_scheduled_for_those_that_have_gone_leaves_room_for_more() {
    let mut game = Game::of(&[]);
    let fill = |game: &mut Game, id| {
        (1..=128).try_for_each(|tick| game.server.schedule(tick, Scheduled::HoldEntity(id, true)))
    };
    let crowd: Vec<_> = (0..1024).map(|_| person(&mut game)).collect();
    crowd.iter().for_each(|&id| fill(&mut game, id).unwrap());
    let newcomer = person(&mut game);
    assert_eq!(fill(&mut game, newcomer), Err(ServerError::TooManyScheduled));
    game.server.remove(crowd[0]).unwrap();
    assert_eq!(fill(&mut game, newcomer), Ok(()));
}
