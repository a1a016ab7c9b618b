//! What falls out of the level, and what the stock rules does about it.

use std::time::Duration;

use fullcircle::recording::Replay;
use fullcircle::save::Save;
use fullcircle::sim::level::{PropPlace, TerrainDef};
use fullcircle::sim::projectile::ProjectileDef;
use fullcircle::sim::{Body, DVec3, Definition, EntityId, ModelDef, Quat, SettingDef, def};
use fullcircle::{ClientId, Packet, Request, Seat, Server, ServerEvent};
use fullcircle_assets::surfaces;
use fullcircle_lab::{Link, Netcode, Rig, Scenario};
use fullcircle_sandbox::{Command, Sandbox};

use crate::lobby::*;
use crate::setup::*;

const VOID: DVec3 = DVec3::new(0.0, -20.0, -500.0);

/// The lobby's level, cut down to 600 m across.
fn island() -> SettingDef {
    let mut def = lobby_def();
    def.level.terrains =
        vec![TerrainDef::sample([-300.0, 0.0, -300.0], 100.0, [7, 7], |_, _| (0.0, surfaces::ASPHALT))];
    def
}

fn with_crates(places: &[[f64; 3]]) -> SettingDef {
    let mut def = island();
    def.level.props = places.iter().map(|&at_m| def!(PropPlace { kind: "crate".into(), at_m })).collect();
    def
}

fn lobby_on(def: SettingDef) -> Lobby {
    let mut world = world_of(def);
    world.place_props().unwrap();
    Lobby::around(Server::new(world, keeping_seats(), Duration::ZERO).unwrap(), Sandbox::default())
}

fn fell<'a>(events: impl IntoIterator<Item = &'a ServerEvent>) -> Vec<EntityId> {
    let fell = |event: &ServerEvent| match event {
        ServerEvent::Fell { entity, .. } => Some(*entity),
        _ => None,
    };
    events.into_iter().filter_map(fell).collect()
}

fn throw_off(server: &mut Server, id: EntityId, aside: f64) {
    server.teleport(id, VOID + DVec3::X * aside, Quat::IDENTITY).unwrap();
}

fn names(server: &Server) -> Vec<&str> {
    let world = server.world();
    let mut names: Vec<_> =
        world.entities().map(|it| world.setting().kind(it.kind).unwrap().name()).collect();
    names.sort_unstable();
    names
}

fn ask(lobby: &mut Lobby, client: u64, command: &Command) {
    lobby.clients.get_mut(&client).unwrap().send(&command.to_bytes()).unwrap();
    lobby.run(0.5);
}

#[test]
fn what_has_fallen_is_told_of_once_and_costs_no_more_bytes() {
    let mut def = island();
    def.definitions
        .push(Definition::new("shell", ModelDef::Projectile(def!(ProjectileDef { life_s: 100.0 }))));
    let mut rig = rig_in(def, bad_link(), 1);
    let car = park(&mut rig, 0.0, -280.0);
    board(&mut rig, car, 0, on_the_brakes);
    rig.run(5.0).unwrap();
    let bytes_in = |rig: &mut Rig, seconds| {
        let before = rig.players[0].client.stats().bytes_down;
        rig.run(seconds).unwrap();
        rig.players[0].client.stats().bytes_down - before
    };
    let idle = bytes_in(&mut rig, 5.0);
    let thrown = [("crate", 0.0), ("truck", 10.0), ("person", -5.0), ("shell", -10.0)].map(|(name, x)| {
        let kind = rig.setting().kind_named(name).unwrap();
        rig.server.spawn(kind, Body::at(DVec3::new(x, 0.0, -310.0), Quat::IDENTITY)).unwrap()
    });
    assert!(bytes_in(&mut rig, 5.0) > idle * 3 / 2);
    let mut told = fell(&rig.events);
    told.sort_unstable();
    assert_eq!(told, thrown);
    assert!(bytes_in(&mut rig, 5.0) <= idle * 11 / 10);
    assert_eq!(rig.players[0].client.view().entities().len(), 1);
    assert!(rig.finish().unwrap().converged);
}

#[test]
fn a_crew_that_drives_off_the_edge_is_unseated_and_the_recording_holds() {
    let mut rig = rig_in(island(), Link::new(150.0, 0.0, 0.0), 1);
    rig.server.start_recording(Duration::from_secs(2));
    let (car, walker) = (park(&mut rig, 0.0, -270.0), stand(&mut rig, "person", [5.0, 0.0, -270.0]));
    board(&mut rig, car, 0, flat_out);
    board(&mut rig, walker, 0, |_| Default::default());
    rig.run(2.0).unwrap();
    let back_seat = Seat { entity: car, index: 1 };
    rig.server.board(walker, back_seat).unwrap();
    rig.run(1.0).unwrap();
    rig.events.clear();
    let corrections = rig.players[0].client.stats().corrections;
    rig.run(10.0).unwrap();

    assert_eq!(fell(&rig.events), [walker, car]);
    let unseated = rig.events.iter().skip(2).map(|event| match *event {
        ServerEvent::Unseated { client, seat, walker, .. } => (Some(client), seat, walker),
        _ => panic!("{event:?}"),
    });
    assert!(
        unseated
            .eq([(rig.players[0].id, Seat::driver(car), None), (rig.players[1].id, back_seat, Some(walker))])
    );
    assert_eq!(rig.players[0].client.stats().corrections, corrections);
    assert!(rig.players.iter().all(|player| player.client.own().is_none()));
    assert!(names(&rig.server).is_empty() && rig.server.seat_of_walker(walker).is_none());

    let next = park(&mut rig, 0.0, 0.0);
    rig.server.seat(rig.players[0].id.unwrap(), Some(next)).unwrap();
    rig.run(3.0).unwrap();
    assert!(is_exact(&rig));
    let file = rig.server.stop_recording();
    let mut replay = Replay::open(file.as_slice(), Default::default()).unwrap();
    while replay.step().unwrap() {}
    assert!(replay.is_verified() && replay.world().hash() == rig.server.world().hash());
}

#[test]
fn a_player_who_leaves_as_their_vehicle_falls_leaves_no_stale_id() {
    let mut rig = rig_in(island(), Link::default(), 1);
    let car = join(&mut rig, on_the_brakes);
    rig.run(1.0).unwrap();
    let (server, client) = (&mut rig.server, rig.players[0].id.unwrap());
    server.teleport(car, VOID * 10.0, Quat::IDENTITY).unwrap();
    server.handle(client, Packet::Close(String::new()), server.next_tick_at());
    assert!(server.tick(server.next_tick_at()));
    assert!(matches!(server.poll_event(), Some(ServerEvent::Left { entity: None, .. })));
}

#[test]
fn the_sandbox_gives_a_fallen_player_the_same_sort_of_vehicle_and_a_person_again() {
    let mut lobby = lobby_on(island());
    let [_, own] = [1, 2].map(|id| lobby.join(id, id as u8, None).unwrap());
    for command in [Command::Vehicle("offroader".into()), Command::Person, Command::Trailer] {
        ask(&mut lobby, 1, &command);
    }
    let first = lobby.clients[&1].own().unwrap();
    lobby.server.seat_in(ClientId(2), Some(Seat { entity: first, index: 1 })).unwrap();
    throw_off(&mut lobby.server, first, 0.0);
    lobby.run(4.0);
    assert_eq!(fell(&lobby.events).len(), 3);
    assert_eq!(names(&lobby.server), ["offroader", "saloon"]);
    let second = lobby.clients[&1].own().unwrap();
    assert!(second != first && lobby.clients[&2].own() == Some(own));

    // On foot, they go back to the vehicle that they have.
    lobby.clients.get_mut(&1).unwrap().request(Request::Leave).unwrap();
    lobby.run(1.0);
    let walker = lobby.clients[&1].own().unwrap();
    assert_eq!(lobby.server.walker_of(ClientId(1)), Some(walker));
    throw_off(&mut lobby.server, walker, 0.0);
    lobby.run(4.0);
    assert_eq!(lobby.clients[&1].own(), Some(second));
    assert!(lobby.server.walker_of(ClientId(1)).is_some_and(|new| new != walker));
}

#[test]
fn a_player_who_is_away_or_finds_no_free_start_gets_a_vehicle_later() {
    let mut def = island();
    def.level.spawns.truncate(1);
    let mut lobby = lobby_on(def);
    let car = lobby.join(1, 1, None).unwrap();
    let (kind, start) = lobby.server.world().get(car).map(|car| (car.kind, car.state.body())).unwrap();
    throw_off(&mut lobby.server, car, 0.0);
    let in_the_way = lobby.server.spawn(kind, start).unwrap();
    lobby.run(4.0);
    assert_eq!(lobby.clients[&1].own(), None);
    lobby.drop_connection(1);
    lobby.server.remove(in_the_way).unwrap();
    lobby.run(1.0);
    assert!(lobby.join(2, 1, None).is_some_and(|new| new > in_the_way));
    assert_eq!(names(&lobby.server), ["saloon"]);
}

fn crate_places(server: &Server) -> Vec<DVec3> {
    let world = server.world();
    let crates = world.entities().filter(|it| Some(it.kind) == world.setting().kind_named("crate"));
    crates.map(|it| it.state.position()).collect()
}

fn crate_height() -> f64 {
    let world = world_of(island());
    world.setting().kind(world.setting().kind_named("crate").unwrap()).unwrap().standing_height().into()
}

#[test]
fn the_levels_own_props_come_back_each_time_and_others_do_not() {
    let home = [0.0, crate_height(), 50.0];
    let mut lobby = lobby_on(with_crates(&[home]));
    let kind = lobby.server.world().setting().kind_named("crate").unwrap();
    lobby.server.spawn(kind, Body::at(VOID, Quat::IDENTITY)).unwrap();
    for round in 0..3 {
        let prop = lobby.server.world().entities().find(|it| it.state.is_asleep()).unwrap().id;
        throw_off(&mut lobby.server, prop, 10.0);
        lobby.run(1.0);
        if round == 1 {
            let sandbox = serde_json::from_str(&serde_json::to_string(&lobby.sandbox).unwrap()).unwrap();
            let save = Save::read(lobby.server.save().into_bytes().as_slice()).unwrap();
            let server =
                Server::from_save(world_of(with_crates(&[home])), save, keeping_seats(), Duration::ZERO);
            lobby = Lobby::around(server.unwrap(), sandbox);
        }
        lobby.run(3.0);
        let [place] = crate_places(&lobby.server)[..] else { panic!("round {round}") };
        assert!(place.distance(home.into()) < 1e-3 && lobby.server.world().awake().len() == 0);
    }
}

#[test]
fn a_prop_waits_for_a_vehicle_and_goes_on_top_of_a_prop_and_never_hangs_or_falls_for_ever() {
    let half = crate_height();
    let stack = |x: f64| [[x, half, 50.0], [x, 3.0 * half, 50.0]];
    let others = [[40.0, half, 50.0], [0.0, 5.0, -400.0]];
    let mut lobby = lobby_on(with_crates(&[stack(0.0), stack(20.0), others].concat()));
    let car = lobby.join(1, 1, None).unwrap();
    // The bottom of one stack, the top of another whose bottom is moved, one that is parked on, and one over nothing.
    for id in [1, 4, 5, 6] {
        throw_off(&mut lobby.server, EntityId(id), 5.0 * id as f64);
    }
    lobby.server.teleport(EntityId(3), DVec3::new(25.0, half, 50.0), Quat::IDENTITY).unwrap();
    lobby.server.teleport(car, DVec3::new(40.0, 0.6, 50.0), Quat::IDENTITY).unwrap();
    lobby.run(12.0);
    let heights_at = |lobby: &Lobby, x: f64, z: f64| -> Vec<i64> {
        let near = crate_places(&lobby.server).into_iter().filter(|at| (at.x - x).hypot(at.z - z) < 0.5);
        near.map(|at| (at.y / half).round() as i64).collect()
    };
    assert_eq!([0.0, 20.0, 40.0].map(|x| heights_at(&lobby, x, 50.0)), [vec![1, 3], vec![1], vec![]]);
    assert_eq!((heights_at(&lobby, 0.0, -400.0).len(), lobby.server.world().awake().len()), (1, 0));
    lobby.server.teleport(car, DVec3::new(40.0, 0.6, 80.0), Quat::IDENTITY).unwrap();
    lobby.run(0.5);
    assert_eq!(heights_at(&lobby, 40.0, 50.0), [1]);
}

#[test]
fn a_lapping_bot_that_falls_starts_again_under_any_netcode() {
    for &netcode in Netcode::ALL {
        let mut options = options(Link::new(100.0, 0.0, 0.0), 1);
        (options.netcode, options.seconds) = (netcode, Some(12.0));
        let mut run = Scenario::named("solo").unwrap().start(&options).unwrap();
        let car = run.rig.players[0].entity.unwrap();
        while run.step().unwrap() {
            if run.rig.server.world().tick() == 240 {
                run.rig.server.teleport(car, DVec3::new(0.0, -5e3, 5e4), Quat::IDENTITY).unwrap();
            }
        }
        assert_eq!(fell(&run.rig.events), [car], "{netcode:?}");
        let next = run.rig.players[0].entity.unwrap();
        assert!(next != car && body(&run.rig, next).velocity.length() > 3.0, "{netcode:?}");
    }
}
