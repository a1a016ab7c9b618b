//! Properties, conditions, zones, pickups and kinds.

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use fullcircle::sim::level::ZoneDef;
use fullcircle::sim::pickup::{PickupDef, PickupSignals};
use fullcircle::sim::{Condition, Definition, ModelDef, Shape, def};
use fullcircle::transport::Link;
use fullcircle::{ClientEvent, Owner, Scheduled, Server, ServerConfig, Value};
use fullcircle_bevy::*;

use crate::setup::{Game, plain, stand, world};

/// On a small level with one zone, which the game's value 2 switches.
pub fn with_a_zone(origin_m: [i32; 3]) -> Game {
    let mut level = plain("plain", origin_m, 31);
    level.zones.push(def!(ZoneDef {
        name: "gate".into(),
        shape: Shape::Box { size_m: [4.0, 2.0, 6.0] },
        at_m: [10.0, 1.0, -30.0],
        rotation_deg: [0.0, 90.0, 0.0],
        while_value: Some(2),
    }));
    let server = Server::new(world(level), ServerConfig::default(), Duration::ZERO).unwrap();
    let mut game = Game::hosting(GameServer::new(server), 30);
    game.join(Link::default(), 1);
    game
}

impl Game {
    pub fn view<T: 'static>(&mut self, read: fn(&GameView) -> T) -> T {
        self.0.world_mut().run_system_once(move |source: GameView| read(&source)).unwrap()
    }

    /// Those that are written in so many seconds.
    pub fn messages<M: Message>(&mut self, seconds: f64) -> Vec<M> {
        self.drain::<M>();
        self.record(seconds, Self::drain).into_iter().flatten().collect()
    }
}

#[test]
fn properties_are_components_and_messages() {
    let mut game = with_a_zone([0; 3]);
    let (car, player) = (game.client().own().unwrap(), game.client().id().unwrap());
    let far = stand(&mut game.server(), "hatchback", [2900.0, 2900.0]);
    for (owner, value) in [(Owner::Match, 1), (player.into(), 2), (car.into(), 3), (far.into(), 4)] {
        game.server().set_property(owner, "score", value).unwrap();
    }
    let changes = game.messages::<PropertyChanged>(0.5);
    let entity_of = |owner: Owner| changes.iter().find(|change| change.owner == owner).unwrap().entity;
    assert_eq!((changes.len(), entity_of(Owner::Match), entity_of(far.into())), (4, None, None));
    assert_eq!(entity_of(car.into()), game.client().entity(car));
    assert_eq!(game.get::<EntityProperties, Own>()["score"], Value::Int(3));
    assert_eq!(game.view(|source| source.properties().named("score").count()), 4);

    // One that comes into view has what was sent before, and nobody else's component is touched.
    let since = game.0.world_mut().change_tick();
    let mut body = game.server().world().get(car).unwrap().state.body();
    body.position.x += 20.0;
    game.server().set_body(far, body).unwrap();
    game.run(2.0);
    let of =
        |id| game.0.world().entity(game.client().entity(id).unwrap()).get_ref::<EntityProperties>().unwrap();
    assert_eq!(of(far)["score"], Value::Int(4));
    assert!(of(car).last_changed().get() < since.get());

    game.server().remove_property(car, "score");
    assert!(matches!(game.messages(0.5)[..], [PropertyChanged { value: None, .. }]));
    assert!(game.get::<EntityProperties, Own>().is_empty());
}

#[test]
fn a_zone_follows_the_origin_and_its_scheduled_value() {
    let mut game = with_a_zone([50_000, 0, 0]);
    let (pose, own) = (game.get::<Transform, Zone>(), game.place::<Own>());
    assert!(
        own.length() < 2.0 && (pose.translation - own).xz().distance(vec2(10.0, -30.0)) < 0.5,
        "{pose:?}"
    );
    assert!(pose.forward().distance(Vec3::NEG_X) < 0.001);
    game.displace(Vec3::X * 2000.0);
    game.run(1.5);
    assert!((game.place::<Zone>().x + 1990.0).abs() < 1.0);

    let tick = game.server().world().tick() + 60;
    game.server().schedule(tick, Scheduled::Value(2, 1.0)).unwrap();
    game.run(0.5);
    let coming = game.view(|source| source.coming().collect::<Vec<_>>());
    assert!(matches!(coming[..], [(0.2..0.55, Condition::Value(2, 1.0))]), "{coming:?}");
    assert!(!game.get::<Zone, Zone>().is_on);
    game.run(0.6);
    assert!(
        game.get::<Zone, Zone>().is_on && game.view(|source| source.conditions().unwrap().values[2] == 1.0)
    );

    let now = game.now();
    game.server().change_level(world(plain("bare", [0; 3], 31)), now).unwrap();
    game.run(1.0);
    assert!(game.client().level().is_some() && game.count::<Zone>() == 0);
}

#[test]
fn a_pickup_of_a_new_kind_shows_whether_it_is_there() {
    let mut game = with_a_zone([0; 3]);
    let coin = Definition::new("coin", ModelDef::Pickup(def!(PickupDef { respawn_s: Some(30.0) }).into()));
    let (car, kind) = (game.client().own().unwrap(), game.server().add_kind(coin).unwrap());
    let mut body = game.server().world().get(car).unwrap().state.body();
    body.position.x += 10.0;
    game.server().spawn_asleep(kind, body).unwrap();
    assert!(game.messages::<ClientNews>(1.0).iter().any(|news| news.0 == ClientEvent::KindAdded(kind)));
    let is_there = |game: &mut Game| game.get::<Signals<PickupSignals>, Signals<PickupSignals>>().is_there;
    assert!(is_there(&mut game));
    game.displace(Vec3::X * 10.0);
    game.run(1.0);
    assert!(!is_there(&mut game));
}

#[test]
fn an_entity_that_changes_kind_keeps_its_bevy_entity() {
    let mut game = with_a_zone([0; 3]);
    let (car, near) = (game.client().own().unwrap(), game.get::<Chase, Chase>().distance);
    let (entity, truck) =
        (game.client().entity(car), game.client().setting().unwrap().kind_named("truck").unwrap());
    game.server().change_kind(car, truck).unwrap();
    game.run(1.0);
    assert_eq!((game.client().entity(car), game.get::<Networked, Own>().kind), (entity, truck));
    assert!(game.get::<Drawn, Own>().kind == truck && game.get::<Chase, Chase>().distance > near + 1.0);
}
