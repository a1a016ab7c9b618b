//! Entities, tiles, inputs and messages.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use fullcircle::sim::car::{CarControls, CarForces, CarSignals};
use fullcircle::sim::level::{LevelEdit, TerrainChange};
use fullcircle::sim::{KindId, ModelDef};
use fullcircle::transport::Link;
use fullcircle::{ClientConfig, ClientEvent};
use fullcircle_bevy::*;

use crate::setup::*;

#[test]
fn entities_come_and_go_with_the_view_and_with_the_client() {
    let mut game = Game::new(60, Link::new(100.0, 0.0, 0.0), 1);
    let load = stand(&mut game.server(), "crate", [20.0, 0.0]);
    game.run(2.0);
    let entity = game.client().entity(load).unwrap();
    assert!(
        game.0.world().get::<Transform>(entity).unwrap().translation.distance(vec3(20.0, 0.4, 0.0)) < 0.02
    );
    assert_eq!(
        [
            game.count::<Networked>(),
            game.count::<Wheels>(),
            game.count::<Signals<CarSignals>>(),
            game.count::<PlayerInput>()
        ],
        [2, 1, 1, 1]
    );
    game.server().remove(load).unwrap();
    game.run(1.0);
    assert!(game.0.world().get_entity(entity).is_err() && game.client().entity(load).is_none());

    let (first, tiles) = (game.get::<Networked, Own>(), game.count::<LevelTile>());
    game.join(Link::default(), 1);
    assert_eq!(
        (game.count::<Networked>(), game.count::<LevelTile>(), game.server().players().count()),
        (1, tiles, 1)
    );
    assert!(game.get::<Networked, Own>().id != first.id && tiles > 0);

    game.0.world_mut().remove_resource::<GameServer>();
    let news: Vec<_> = game.record(0.1, Game::drain::<ClientNews>).into_iter().flatten().collect();
    assert!(matches!(news[..], [.., ClientNews(ClientEvent::Disconnected { .. })]));
    assert_eq!((game.count::<Networked>(), game.count::<LevelTile>()), (0, 0));
}

#[test]
fn a_button_held_for_one_frame_reaches_the_server_at_any_frame_rate() {
    let mut game = Game::new(240, Link::default(), 1);
    let client = game.client().id().unwrap();
    for _ in 0..8 {
        game.hold(CarControls { shift_up: true, ..default() });
        game.0.update();
        game.hold(CarControls::default());
        let held = game.record(0.205, |game| {
            (game.server().world().tick(), game.server().input(client).unwrap().buttons)
        });
        let mut ticks: Vec<_> = held.into_iter().filter(|(_, buttons)| *buttons != 0).collect();
        ticks.dedup();
        assert_eq!(ticks.len(), 1);
    }
}

#[test]
fn a_crash_is_one_message_and_the_wheels_roll_with_the_road() {
    let mut game = Game::new(60, Link::new(200.0, 10.0, 0.03), 1);
    let load = stand(&mut game.server(), "barrel", [0.0, -30.0]);
    game.hold(CarControls { throttle: 0.9, ..default() });
    game.run(3.0);
    let rolled = game.record(0.03, |game| (game.get::<Wheels, Own>()[2].angle, game.place::<Own>()));
    let turn = (rolled[1].0 - rolled[0].0).rem_euclid(std::f32::consts::TAU);
    assert!((turn * 0.344 / rolled[0].1.distance(rolled[1].1) - 1.0).abs() < 0.05);
    let own = game.client().own();
    let hits = game.record(4.0, Game::drain::<Impacted>).into_iter().flatten();
    let first: Vec<_> = hits
        .filter(|hit| [Some(hit.impact.entity), hit.impact.other].contains(&own) && hit.place.z > -31.0)
        .collect();
    assert!(
        first.len() == 1 && first[0].impact.entity.max(first[0].impact.other.unwrap()) == load,
        "{first:?}"
    );
}

#[test]
fn far_from_the_worlds_origin_transforms_stay_small_and_nothing_jumps() {
    let mut game = Game::hosting(server([700_000, 0, -500_000]), 60);
    game.join(Link::default(), 1);
    let post = game.get::<Drawn, Own>().body.position;
    game.0.world_mut().spawn((WorldPosition(post), Name::new("post")));
    game.0.world_mut().resource_mut::<FloatingOrigin>().leash = 50.0;
    game.hold(CarControls { throttle: 1.0, ..default() });
    game.drain::<OriginMoved>();
    let frames = game.record(12.0, |game| {
        (game.place::<Own>(), game.place::<Name>(), game.place::<Chase>(), game.drain::<OriginMoved>())
    });
    for pair in frames.windows(2) {
        let ((car, post, camera, _), (next_car, next_post, next_camera, moves)) = (&pair[0], &pair[1]);
        let shift: Vec3 = moves.iter().map(|moved| moved.0).sum();
        assert!(next_car.length() < 51.0 && (post + shift).distance(*next_post) < 1e-3);
        assert!((car + shift).distance(*next_car) < 0.6 && (camera + shift).distance(*next_camera) < 0.6);
    }
    assert!(frames.iter().filter(|frame| !frame.3.is_empty()).count() >= 2);
}

#[test]
fn what_is_pinned_during_a_frame_is_drawn_in_its_place_in_that_frame() {
    let mut game = Game::hosting(server([0; 3]), 60);
    let place = vec3(1.0, 2.0, 3.0);
    let pin = move |mut commands: Commands| {
        commands.spawn((WorldPosition(place.as_dvec3().to_sim()), Name::new("post")));
    };
    game.0.add_systems(Update, pin).update();
    assert_eq!(game.get::<GlobalTransform, Name>().translation(), place);
}

#[test]
fn a_client_that_has_left_names_no_entities() {
    let mut game = Game::new(60, Link::default(), 1);
    let own = game.client().own().unwrap();
    game.0.world_mut().resource_mut::<GameClient>().disconnect("bored");
    game.0.update();
    assert_eq!(game.client().entity(own), None);
}

#[test]
fn edits_change_the_tiles_and_the_entities_that_they_touch_and_no_others() {
    #[derive(Resource, Default)]
    struct Changes([usize; 2]);

    let mut game = Game::new(60, Link::default(), 1);
    stand(&mut game.server(), "crate", [20.0, 0.0]);
    game.run(2.0);
    let count = |mut changes: ResMut<Changes>,
                 tiles: Query<(), Changed<LevelTile>>,
                 entities: Query<(), Changed<Networked>>| {
        changes.0 = [changes.0[0] + tiles.count(), changes.0[1] + entities.count()];
    };
    game.0.init_resource::<Changes>().add_systems(Update, count).update();
    game.0.insert_resource(Changes::default());
    let edit =
        LevelEdit::Terrain { centre_m: [-300.0, -300.0], radius_m: 40.0, change: TerrainChange::Lower(3.0) };
    game.server().edit_level(edit).unwrap();
    let mut model: ModelDef = game.server().world().setting().kinds()[0].definition().model.clone();
    model.body_mut().unwrap().mass_kg += 100.0;
    game.server().redefine(KindId(0), model).unwrap();
    game.run(1.0);
    assert_eq!(game.0.world().resource::<Changes>().0, [1, 1]);
    let mut tiles = game.0.world_mut().query::<&LevelTile>();
    let lowest = tiles
        .iter(game.0.world())
        .flat_map(|tile| &tile.ground.as_ref().unwrap().heights_m)
        .copied()
        .fold(0.0, f32::min);
    assert!((lowest + 3.0).abs() < 0.01, "{lowest}");
}

#[test]
fn a_client_drives_over_quic_on_loopback() {
    use fullcircle_quic::{Identity, Trust};

    let mut game = Game::hosting(server([0; 3]), 60);
    let listener =
        QuicListener::bind("127.0.0.1:0".parse().unwrap(), &Identity::generate().unwrap()).unwrap();
    let transport = QuicTransport::connect(listener.address(), Trust::Loopback).unwrap();
    game.server().listen(listener);
    game.0.insert_resource(TimeUpdateStrategy::Automatic).insert_resource(GameClient::new(
        ClientConfig::default(),
        transport,
        Duration::ZERO,
    ));
    game.hold(CarControls { throttle: 1.0, ..default() });
    assert!((0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(5));
        game.0.update();
        game.server().world().entities().any(|car| car.state.body().velocity.length() > 2.0)
    }));
}

#[test]
fn a_marked_car_has_the_forces_that_the_server_applies() {
    let mut game = Game::new(60, Link::new(100.0, 0.0, 0.0), 1);
    game.hold(CarControls { throttle: 0.6, steer: 0.3, ..default() });
    game.run(1.0);
    assert_eq!(game.count::<Signals<CarForces>>(), 0);

    let own = game.client().own().unwrap();
    let entity = game.client().entity(own).unwrap();
    game.0.world_mut().entity_mut(entity).insert(WantsTelemetry);
    game.server().request_telemetry(own, true);
    game.run(1.0);
    let tick = game.get::<Drawn, Own>().telemetry.unwrap().tick();
    let (predicted, applied) = (game.get::<Signals<CarForces>, Own>().0, |game: &mut Game| {
        game.server().world().telemetry(own).filter(|it| it.tick() == tick)?.get::<CarForces>().cloned()
    });
    assert!(predicted.steering_torque < 0.0 && predicted.wheels[0].load > predicted.wheels[1].load);
    assert_eq!(game.record(0.5, applied).into_iter().flatten().next(), Some(predicted));

    game.0.world_mut().entity_mut(entity).remove::<WantsTelemetry>();
    game.run(0.1);
    assert_eq!(game.count::<Signals<CarForces>>(), 0);
}
