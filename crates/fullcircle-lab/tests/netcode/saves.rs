//! A server that stops, and carries on from its save.

use std::time::Duration;

use fullcircle::save::{Save, SaveError};
use fullcircle::sim::level::{LevelEdit, TerrainChange};
use fullcircle::sim::{Body, DVec3, EntityId, Setting, SettingDef, Vec3};
use fullcircle::{ClientId, Server, ServerConfig};
use fullcircle_assets::parse_vehicle;
use fullcircle_sandbox::Command;

use crate::lobby::*;
use crate::setup::*;

/// Cars on the move, one with a trailer and one with a walker in it, a crater, and falling crates.
fn busy() -> (Lobby, [EntityId; 3]) {
    let mut lobby = Lobby::new(keeping_seats());
    let cars = [1, 2, 3].map(|id| lobby.join(id, id as u8, None).unwrap());
    for (id, command) in [(1, Command::Trailer), (2, Command::Person)] {
        lobby.clients.get_mut(&id).unwrap().send(&command.to_bytes()).unwrap();
    }
    let change = TerrainChange::Raise(2.0);
    lobby.server.edit_level(LevelEdit::Terrain { centre_m: [0.0, 0.0], radius_m: 900.0, change }).unwrap();
    lobby.driver = weave;
    lobby.run(4.0);
    let kind = lobby.server.world().setting().kind_named("crate").unwrap();
    for height in 0..20 {
        let position = DVec3::new(-40.0 + 0.1 * f64::from(height), 3.0 + f64::from(height), 0.0);
        lobby.server.spawn(kind, Body { position, angular_velocity: Vec3::X, ..Body::default() }).unwrap();
    }
    lobby.run(1.0);
    (lobby, cars)
}

fn open(def: SettingDef, bytes: &[u8], config: ServerConfig) -> Result<Server, SaveError> {
    Server::from_save(world_of(def), Save::read(bytes)?, config, Duration::ZERO)
}

#[test]
fn a_loaded_world_has_the_same_hash_and_runs_on_to_the_same_hash() {
    let (mut first, cars) = busy();
    let mut second = open(lobby_def(), &first.server.save().into_bytes(), keeping_seats()).unwrap();
    assert!(second.world().awake().len() > 20);
    // A restart ends every connection.
    for id in 1..=3 {
        first.server.handle(ClientId(id), fullcircle::Packet::Close(String::new()), first.now);
    }
    for tick in 0..=1200 {
        assert_eq!(second.world().hash(), first.server.world().hash(), "after {tick} ticks");
        for server in [&mut first.server, &mut second] {
            if tick > 100 {
                server.drive(cars[0], weave(tick)).unwrap();
            }
            if tick == 300 {
                server
                    .spawn(
                        fullcircle::sim::KindId(0),
                        Body { position: DVec3::splat(50.0), ..Body::default() },
                    )
                    .unwrap();
            }
            assert!(server.tick(server.next_tick_at()));
        }
    }
}

#[test]
fn players_have_their_seats_after_a_restart_and_after_a_second() {
    let (mut lobby, cars) = busy();
    let walker = lobby.server.walker_of(ClientId(2));
    for _ in 0..2 {
        let server = open(lobby_def(), &lobby.server.save().into_bytes(), keeping_seats()).unwrap();
        lobby = Lobby::around(server, lobby.sandbox);
    }
    assert!(!cars.contains(&lobby.join(1, 99, None).unwrap()));
    assert_eq!([lobby.join(2, 1, None), lobby.join(3, 2, None)], [Some(cars[0]), Some(cars[1])]);
    assert_eq!(lobby.server.walker_of(ClientId(3)), walker);
    lobby.run(10.0);
    assert_eq!(cars.map(|car| lobby.server.world().get(car).is_some()), [true, true, false]);
}

#[test]
fn a_save_opens_after_a_model_gains_a_field_and_the_kinds_are_reordered() {
    let (lobby, cars) = busy();
    let mut def = lobby_def();
    let source =
        "extends = \"saloon\"\n[[body.parts]]\nname = \"tank\"\nbehaviour = \"fuel\"\nsettings.lasts_s = 60";
    def.definitions[0] = parse_vehicle("saloon.toml".as_ref(), source.as_bytes()).unwrap();
    def.definitions.reverse();
    let save = Save::read(lobby.server.save().into_bytes().as_slice()).unwrap();
    assert!(save.is_for(lobby.server.world().setting()) && save.is_for(&Setting::new(def.clone()).unwrap()));
    let server = open(def, &lobby.server.save().into_bytes(), keeping_seats()).unwrap();
    let fields = |server: &Server| -> Vec<(String, i64)> {
        let car = server.world().get(cars[0]).unwrap();
        let kind = server.world().setting().kind(car.kind).unwrap();
        kind.schema()
            .fields()
            .iter()
            .map(|field| kind.path_of(field))
            .zip(car.state.values().iter().copied())
            .collect()
    };
    let (new, old): (Vec<_>, Vec<_>) =
        fields(&server).into_iter().partition(|(path, _)| path.starts_with("tank."));
    assert_eq!(old, fields(&lobby.server));
    assert!(new.len() == 1 && new[0].1 > 0, "{new:?}");
}

#[test]
fn any_damage_to_a_save_is_found() {
    let bytes = busy().0.server.save().into_bytes();
    assert!(Save::read(bytes.as_slice()).is_ok());
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1 << (place % 8);
        assert!(
            Save::read(damaged.as_slice()).is_err() && Save::read(&bytes[..place]).is_err(),
            "at {place}"
        );
    }
}

#[test]
fn a_save_for_another_setting_is_refused_with_the_reason() {
    let bytes = busy().0.server.save().into_bytes();
    let refusal = |change: fn(&mut SettingDef)| {
        let mut def = lobby_def();
        change(&mut def);
        open(def, &bytes, ServerConfig::default()).err()
    };
    assert!(matches!(refusal(|def| def.level.terrains[0].heights[5] += 1), Some(SaveError::LevelChanged(_))));
    assert!(matches!(refusal(|def| def.tick_rate = 30), Some(SaveError::TickRateChanged(60))));
    let lacking = refusal(|def| def.definitions.retain(|kind| kind.name != "crate"));
    assert!(matches!(lacking, Some(SaveError::UnknownKind(name)) if name == "crate"));
    assert!(refusal(|def| def.level.spawns.truncate(1)).is_none());
}
