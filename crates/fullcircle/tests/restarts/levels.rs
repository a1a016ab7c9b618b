//! A save on a level that has changed.

use std::time::Duration;

use fullcircle::save::SaveError;
use fullcircle::sim::level::{
    InstancesDef, LevelEdit, MeshDef, PieceDef, Placement, SurfaceId, TerrainChange, WaterDef,
};
use fullcircle::sim::mover::MoverDef;
use fullcircle::sim::{DVec3, Definition, EntityId, ModelDef, Quat, Setting, SettingDef, Shape, World, def};
use fullcircle::{ClientId, Server, ServerConfig, ServerError};

use crate::setup::*;

#[test]
fn an_unchanged_level_needs_nothing_done() {
    let mut server = start(yard());
    park(&mut server, 0.0, 0.0);
    let again = restart(&server, yard());
    assert!(is_for(&server, yard()) && again.reconciled().is_empty());
    assert_eq!(again.world().hash(), server.world().hash());
}

#[test]
fn props_come_and_go_with_the_level_and_the_rest_stay_where_play_left_them() {
    let mut server = start(yard_with(|def| def.level.props.push(crate_at(15.0))));
    let [lost, shoved, moved, destroyed] = [1, 2, 3, 4].map(EntityId);
    let (car, on_top) = (park(&mut server, 0.0, 0.0), put_asleep(&mut server, "crate", at(0.0, 1.5, 20.0)));
    let aside = DVec3::new(-20.0, 0.5, -20.0);
    server.teleport(shoved, aside, Quat::IDENTITY).unwrap();
    server.remove(destroyed).unwrap();

    let edited = || yard_with(|def| def.level.props = [25.0, 15.0, 11.0, 5.0].map(crate_at).into());
    assert!(!is_for(&server, edited()));
    let again = restart(&server, edited());
    assert_eq!(
        report(&again),
        ["removed 2 \"crate\" that the level has lost", "placed 2 \"crate\" that the level has gained"]
    );
    assert_eq!(
        [lost, shoved, moved, destroyed].map(|id| position(&again, id)),
        [None, Some(aside), None, None]
    );
    let gained = [7, 8].map(EntityId);
    assert_eq!(gained.map(|id| position(&again, id).unwrap().x), [25.0, 11.0]);
    assert_eq!([gained[0], car, on_top].map(|id| is_asleep(&again, id)), [true, true, false]);
    let indices = [gained[0], destroyed, gained[1], shoved, car].map(|id| again.prop_index(id));
    assert_eq!(indices, [Some(0), Some(1), Some(2), Some(3), None]);

    let third = restart(&again, edited());
    assert!(third.reconciled().is_empty() && third.world().hash() == again.world().hash());
    let fourth = restart(&third, yard_with(|def| def.level.props.clear()));
    assert!(fourth.world().entities().map(|entity| entity.id).eq([car, on_top]));
}

#[test]
fn a_level_can_lose_a_kind_of_prop_and_gain_its_first() {
    let mut server = start(yard());
    let car = put_asleep(&mut server, "saloon", at(0.0, 1.3, 20.0));
    let bare = restart(&server, yard_with(|def| (def.level.props, _) = (Vec::new(), def.definitions.pop())));
    assert!(bare.world().entities().len() == 1 && !is_asleep(&bare, car));
    assert_eq!(restart(&bare, yard()).world().entities().len(), 4);
}

#[test]
fn a_gained_prop_starts_awake_where_play_has_left_a_car_or_a_pit() {
    let mut server = start(yard_with(|def| def.level.props.clear()));
    park(&mut server, 0.0, 20.0);
    let pit = LevelEdit::Terrain { centre_m: [12.0, 20.0], radius_m: 3.0, change: TerrainChange::Lower(2.0) };
    server.edit_level(pit).unwrap();
    let again = restart(&server, yard());
    assert_eq!([2, 3, 4].map(|id| is_asleep(&again, EntityId(id))), [false, true, false]);
}

#[test]
fn a_prop_that_was_put_back_goes_with_the_level_and_one_that_is_sat_in_stays() {
    let mut server = start(yard_with(|def| def.level.props[2].kind = "saloon".into()));
    server.remove(EntityId(1)).unwrap();
    let replacement = put_asleep(&mut server, "crate", at(0.0, 0.5, 20.0));
    server.replace_prop(0, replacement).unwrap();
    assert_eq!(server.replace_prop(3, replacement), Err(ServerError::NoSuchProp(3)));
    let _driver = join(&mut server, ClientId(1), Default::default());
    server.seat(ClientId(1), Some(EntityId(3))).unwrap();
    let again = restart(&server, yard_with(|def| def.level.props.clear()));
    assert!(again.world().entities().map(|entity| entity.id).eq([EntityId(3)]));
}

#[test]
fn a_game_that_does_not_place_the_props_keeps_its_own_and_gets_none() {
    let mut world = World::new(Setting::new(yard()).unwrap());
    let own = world.spawn_asleep(world.setting().kind_named("crate").unwrap(), at(-9.0, 0.5, 0.0)).unwrap();
    let server = Server::new(world, ServerConfig::default(), Duration::ZERO).unwrap();
    let again = restart(&restart(&server, yard()), yard_with(|def| def.level.props[0] = crate_at(30.0)));
    assert!(again.world().entities().map(|entity| entity.id).eq([own]));
}

fn furnished(change: fn(&mut SettingDef)) -> SettingDef {
    yard_with(|def| {
        let (level, corners) = (&mut def.level, vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
        level.pieces.push(def!(PieceDef { at_m: [-30.0, 0.0, 0.0] }));
        level.meshes.push(def!(MeshDef {
            at_m: [-30.0, 1.0, 9.0],
            vertices_m: corners,
            triangles: vec![[0, 1, 2]]
        }));
        let placements = vec![Placement { at_m: [-30.0, 0.0, 18.0], rotation_deg: [0.0; 3], scale: 1.0 }];
        let shapes = vec![Shape::default().into()];
        level.instances.push(def!(InstancesDef { name: "post".into(), shapes, placements }));
        level.waters.push(def!(WaterDef { min_m: [30.0, -1.0, 30.0], max_m: [39.0, 0.5, 39.0] }));
        let lift = MoverDef::new(Shape::default(), vec![[0.0, 4.0, 0.0]]);
        def.definitions.push(Definition::new("lift", ModelDef::Mover(lift.into())));
        change(def);
    })
}

#[test]
fn what_has_no_right_answer_is_refused_by_name_unless_it_is_overridden() {
    let mut server = start(furnished(|_| {}));
    put_asleep(&mut server, "lift", at(20.0, 0.0, -20.0));
    let reroute = |def: &mut SettingDef| {
        let ModelDef::Mover(lift) = &mut def.definitions[2].model else { panic!() };
        lift.path_m[0][0] = 3.0;
    };
    let changes: [(_, fn(&mut SettingDef)); 8] = [
        ("the origin", |def| def.level.origin_m[0] = 5),
        ("the terrain's heights", |def| def.level.terrains[0].heights[7] = 1),
        ("the meshes", |def| def.level.meshes[0].vertices_m[1][1] = 0.5),
        ("the pieces", |def| def.level.pieces[0].shape = Shape::Sphere { radius_m: 0.5 }),
        ("the instances", |def| def.level.instances[0].placements[0].scale = 2.0),
        ("the water's extent", |def| def.level.waters[0].max_m[1] = 1.0),
        ("the terrain's holes", |def| def.level.terrains[0].surfaces[7] = SurfaceId::HOLE),
        ("the path of the mover \"lift\"", reroute),
    ];
    for (index, (name, change)) in changes.into_iter().enumerate() {
        assert_eq!(save_of(&server).level_changes(&Setting::new(furnished(change)).unwrap()), [name]);
        assert!(!is_for(&server, furnished(change)), "{name}");
        match open(save_of(&server), furnished(change)).unwrap_err() {
            SaveError::LevelChanged(level) => assert!(index < 6 && level == "yard"),
            error => assert!(index >= 6 && error.to_string().ends_with(name), "{error}"),
        }
        let forced = open(save_of(&server).for_any_level(), furnished(change)).unwrap();
        assert!(report(&forced)[0].ends_with(name), "{:?}", report(&forced));
        assert_eq!(position(&forced, EntityId(1)), position(&server, EntityId(1)));
    }
}

#[test]
fn new_surfaces_currents_air_or_floor_wake_what_play_left_and_a_new_name_changes_nothing() {
    let mut server = start(furnished(|_| {}));
    let car = park(&mut server, 0.0, 0.0);
    let changes: [(_, fn(&mut SettingDef)); 6] = [
        ("the air", |def| def.level.air.altitude_m = 900.0),
        ("the wind", |def| def.level.wind.gust_m_s = 3.0),
        ("the surfaces", |def| def.level.surfaces[0].grip = 0.1),
        ("the waves and currents", |def| def.level.waters[0].current_m_s = [1.0, 0.0]),
        ("the wetness", |def| def.level.wetness = 0.5),
        ("the floor", |def| def.level.floor_m = Some(-3.0)),
    ];
    for (name, change) in changes {
        let again = restart(&server, furnished(change));
        assert_eq!(report(&again), [format!("woke what was asleep, after a change to {name}")]);
        assert_eq!([car, EntityId(1)].map(|id| is_asleep(&again, id)), [false, true]);
    }
    let renamed = |def: &mut SettingDef| def.level.name = "court".into();
    assert!(
        is_for(&server, furnished(renamed)) && restart(&server, furnished(renamed)).reconciled().is_empty()
    );
}

#[test]
fn what_lay_on_a_prop_falls_when_the_props_shape_shrinks() {
    let mut server = start(yard());
    let mut add = |kind: &str, body| put_asleep(&mut server, kind, body);
    let (on_top, shoved, far) = (
        add("saloon", at(0.0, 1.5, 20.0)),
        add("crate", at(-9.0, 0.5, 0.0)),
        add("saloon", at(9.0, 0.5, -9.0)),
    );
    let smaller = || yard_with(|def| def.definitions[1] = block("crate", 0.2));
    let again = restart(&server, smaller());
    assert!(!is_for(&server, smaller()));
    assert_eq!(report(&again), ["took up the changed definition of \"crate\""]);
    assert_eq!([on_top, shoved, far].map(|id| is_asleep(&again, id)), [false, false, true]);
}

#[test]
fn a_level_can_gain_change_and_lose_its_zones() {
    let zoned = |x: f64| {
        let zone = def!(fullcircle::sim::level::ZoneDef { name: "mud".into(), at_m: [x, 0.0, 0.0] });
        yard_with(|def| def.level.zones.push(zone))
    };
    let mut server = start(yard());
    let car = park(&mut server, 0.0, 0.0);
    let gained = restart(&server, zoned(0.0));
    assert!(!is_for(&server, zoned(0.0)) && is_for(&gained, zoned(0.0)));
    assert!(!is_for(&gained, zoned(9.0)) && !is_for(&gained, yard()));
    assert_eq!(position(&restart(&gained, yard()), car), position(&server, car));
}
