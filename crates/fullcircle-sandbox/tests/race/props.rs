//! A level's own props and pickups, from one race to the next.

use fullcircle::sim::level::PropPlace;
use fullcircle::sim::pickup::PickupDef;
use fullcircle::sim::{Body, DVec3, Definition, EntityId, ModelDef, PropDef, Quat, Setting, SettingDef};
use fullcircle::sim::{Shape, World, def};
use fullcircle_assets::preset;
use fullcircle_sandbox::race::{Phase, Settings};

use crate::setup::*;

#[test]
fn the_next_race_has_the_coin_that_was_taken_and_the_box_that_was_moved() {
    let places = [("coin", [0.0, 1.0, -25.0]), ("box", [0.0, 0.5, 0.0]), ("box", [5.0, 0.5, 0.0])];
    let mut level = oval();
    level.props = places.map(|(kind, at_m)| def!(PropPlace { kind: kind.into(), at_m })).into();
    let coin = def!(PickupDef { shape: Shape::Sphere { radius_m: 8.0 } });
    let kinds = vec![
        preset("arcade").unwrap(),
        Definition::new("coin", ModelDef::Pickup(coin.into())),
        Definition::prop("box", PropDef::new(Shape::Box { size_m: [1.0; 3] }, 20.0)),
    ];
    let mut world = World::new(Setting::new(SettingDef::new(level, kinds)).unwrap());
    world.place_props().unwrap();
    let mut meeting = Meeting::in_world(world, def!(Settings { min_players: 0, ..short(1) }));
    let props = |meeting: &Meeting| {
        let server = &meeting.server;
        let all = server.world().entities().filter_map(|it| Some((server.prop_index(it.id)?, it)));
        let mut all: Vec<_> = all.map(|(index, it)| (index, it.kind, it.state.clone())).collect();
        all.sort_by_key(|prop| prop.0);
        all
    };
    let first = props(&meeting);
    meeting.server.set_body(EntityId(2), Body::at(DVec3::new(-9.0, 0.5, 0.0), Quat::IDENTITY)).unwrap();
    meeting.run_to(Phase::Results);
    assert_eq!((first.len(), props(&meeting).len()), (3, 2));
    meeting.run_to(Phase::Countdown);
    assert!(props(&meeting) == first);
    assert_eq!(meeting.server.prop_index(EntityId(3)), Some(2));
}
