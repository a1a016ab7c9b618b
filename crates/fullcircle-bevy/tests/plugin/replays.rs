//! Playbacks and ghosts.

use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use fullcircle::Value;
use fullcircle::sim::EntityId;
use fullcircle::sim::car::{CarControls, CarSignals};
use fullcircle_bevy::*;

use crate::rules::with_a_zone;
use crate::setup::{Game, stand};

/// Four seconds in which the player drives into a barrel. Their property `lap` comes half way. It is still connected.
fn recorded() -> (Game, GamePlayback, EntityId) {
    let mut game = with_a_zone([50_000, 0, 0]);
    let car = game.client().own().unwrap();
    stand(&mut game.server(), "barrel", [0.0, -10.0]);
    game.server().start_recording(Duration::from_secs(1));
    game.hold(CarControls { throttle: 1.0, ..default() });
    game.run(2.0);
    game.server().set_property(car, "lap", 2).unwrap();
    game.run(2.0);
    let bytes = game.server().stop_recording();
    (game, GamePlayback::open(Cursor::new(bytes), default()).unwrap(), car)
}

fn playback(game: &mut Game) -> Mut<'_, GamePlayback> {
    game.0.world_mut().resource_mut()
}

#[test]
fn a_playback_drives_what_a_client_does() {
    let (mut game, mut opened, car) = recorded();
    let (ticks, end) = (opened.ticks(), game.server().world().get(car).unwrap().state.position());
    opened.follow(Some(car));
    game.0.insert_resource(opened);
    game.run(0.2);
    assert_eq!(playback(&mut game).position(), *ticks.start() as f64, "it waits for the client to go");

    game.0.world_mut().remove_resource::<GameClient>();
    game.0.world_mut().remove_resource::<GameServer>();
    let (mut impacts, mut changes) = (0, 0);
    game.drain::<Impacted>();
    game.record(3.5, |game| {
        impacts += game.drain::<Impacted>().len();
        changes += game.drain::<PropertyChanged>().iter().filter(|change| change.entity.is_some()).count();
    });
    assert!(impacts > 0 && changes == 1, "{impacts}, {changes}");
    assert_eq!((game.count::<Networked>(), game.count::<Zone>()), (2, 1));
    assert!(game.count::<LevelTile>() > 0 && game.get::<Signals<CarSignals>, Own>().throttle == 1.0);
    assert_eq!(game.get::<EntityProperties, Own>()["lap"], Value::Int(2));

    // Paused, the wheels stand still and the camera settles at its usual distance.
    playback(&mut game).set_paused(true);
    let angle = game.get::<Wheels, Own>()[0].angle;
    game.run(1.5);
    assert!(
        game.get::<Drawn, Own>().body.velocity.length() > 5.0 && game.get::<Wheels, Own>()[0].angle == angle
    );
    let chase = game.get::<Chase, Chase>();
    let gap = game.place::<Chase>().distance(game.place::<Own>() + Vec3::Y * chase.height);
    assert!((gap - chase.distance).abs() < 0.05, "{gap}");

    playback(&mut game).seek(*ticks.end()).unwrap();
    game.0.update();
    assert_eq!(game.get::<Drawn, Own>().body.position, end);
    playback(&mut game).seek(*ticks.start()).unwrap();
    game.0.update();
    assert!(game.get::<EntityProperties, Own>().is_empty() && game.place::<Own>().length() < 2.0);

    game.0.world_mut().remove_resource::<GamePlayback>();
    game.0.update();
    assert_eq!([game.count::<Networked>(), game.count::<Zone>(), game.count::<LevelTile>()], [0; 3]);
    assert!(game.view(|source| source.setting().is_none() && source.properties().is_empty()));
}

#[test]
fn a_ghost_drives_its_run_again_beside_a_live_match() {
    let (mut game, mut playback, car) = recorded();
    let ticks = playback.ticks();
    let ghost = Arc::new(playback.ghost(car, ticks).unwrap());
    let start_tick = game.view(|source| source.moment().unwrap());
    game.0.world_mut().spawn(GhostRun { ghost: ghost.clone(), start_tick });
    game.run(3.0);
    let expected = ghost.sample(game.client().setting().unwrap(), 3.0).unwrap().body.position;
    let expected = game.0.world().resource::<FloatingOrigin>().to_local(expected);
    assert!(expected.z < -2.0 && game.place::<GhostRun>().distance(expected) < 0.5, "{expected}");
    let wheels = game.get::<Wheels, GhostRun>();
    assert!(wheels.len() == 4 && wheels.iter().all(|wheel| wheel.is_grounded && wheel.spin > 5.0));

    game.0.world_mut().remove_resource::<GameClient>();
    game.0.update();
    assert_eq!((game.count::<GhostRun>(), game.count::<Drawn>()), (1, 0));
}
