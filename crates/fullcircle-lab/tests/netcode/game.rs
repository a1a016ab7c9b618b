//! What a game does with the server: edits, movers, triggers, audiences, messages, and playing with no socket.

use std::time::Duration;

use fullcircle::sim::mover::{MoverControls, MoverDef, Travel};
use fullcircle::sim::{
    BlastDef, Body, DVec3, Definition, EntityId, Input, KindId, ModelDef, PropDef, Quat, Shape, Vec3, Volume,
    def,
};
use fullcircle::{
    Audience, Client, ClientConfig, ClientId, MAX_GAME_MESSAGE_BYTES, Seat, SendError, Server, ServerConfig,
    ServerError, ServerEvent, TriggerId,
};
use fullcircle_lab::{Link, Rig};

use crate::setup::*;

fn blast() -> BlastDef {
    def!(BlastDef { radius_m: 8.0, impulse_n_s_m2: 1500.0, damage: 30.0 })
}

fn gate(rig: &mut Rig, z: f64) -> TriggerId {
    let volume = Volume::new(&Shape::Box { size_m: [100.0, 10.0, 0.02] }, DVec3::Z * z, Quat::IDENTITY);
    rig.server.add_trigger(volume.unwrap()).unwrap()
}

/// Each is the entity, and whether it came in.
fn crossings(rig: &mut Rig) -> Vec<(EntityId, bool)> {
    let crossing = |event| match event {
        ServerEvent::Entered { entity, .. } => Some((entity, true)),
        ServerEvent::Exited { entity, .. } => Some((entity, false)),
        _ => None,
    };
    rig.events.drain(..).filter_map(crossing).collect()
}

#[test]
fn after_any_edit_the_driver_is_soon_exact_again() {
    type Edit = fn(&mut Server, EntityId, DVec3) -> Result<(), ServerError>;
    let edits: [Edit; 6] = [
        |server, car, place| server.teleport(car, place + DVec3::X * 500.0, Quat::IDENTITY),
        |server, car, place| server.push(car, Vec3::X * 3000.0, Some(place + DVec3::Z)),
        |server, car, _| server.damage(car, 40.0),
        |server, _, place| server.explode(place + DVec3::X * 3.0, &blast()).map(drop),
        |server, car, _| server.repair(car),
        |server, car, _| server.set_field(car, "engine_damage", 0.5),
    ];
    let mut rig = rig(Link::new(150.0, 0.0, 0.0));
    let car = join(&mut rig, weave);
    rig.run(3.0).unwrap();
    for (index, edit) in edits.into_iter().enumerate() {
        let place = body(&rig, car).position;
        edit(&mut rig.server, car, place).unwrap();
        rig.tick().unwrap();
        assert!(!is_exact(&rig), "edit {index} did nothing");
        rig.run(0.4).unwrap();
        assert!(is_exact(&rig), "edit {index}");
    }
}

#[test]
fn a_wreck_stays_and_answers_nothing_until_it_is_repaired() {
    let mut rig = rig(Link::new(100.0, 0.0, 0.0));
    let car = join(&mut rig, flat_out);
    rig.run(3.0).unwrap();
    rig.server.damage(car, 100.0).unwrap();
    rig.run(8.0).unwrap();
    let (setting, drawn) = (rig.setting(), rig.players[0].client.view().own().unwrap());
    assert!(
        setting.kinds()[0].is_wreck(&drawn.state) && drawn.body.velocity.length() < 0.01 && is_exact(&rig)
    );
    rig.server.repair(car).unwrap();
    rig.run(5.0).unwrap();
    assert!(body(&rig, car).velocity.length() > 5.0);
}

#[test]
fn misuse_is_an_error_and_changes_nothing() {
    let mut rig = yard(Link::default());
    let (car, person, stale) = (
        join(&mut rig, on_the_brakes),
        stand(&mut rig, "person", [9.0, 0.0, 0.0]),
        park(&mut rig, 50.0, 0.0),
    );
    rig.server.remove(stale).unwrap();
    rig.run(2.0).unwrap();
    let (server, nobody, player) = (&mut rig.server, ClientId(99), rig.players[0].id.unwrap());
    let hash = server.world().hash();
    let outcomes = [
        server.teleport(stale, DVec3::ZERO, Quat::IDENTITY),
        server.teleport(car, DVec3::NAN, Quat::IDENTITY),
        server.teleport(car, DVec3::ZERO, Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)),
        server.push(stale, Vec3::X, None),
        server.push(car, Vec3::INFINITY, None),
        server.push(car, Vec3::X, Some(DVec3::NAN)),
        server.damage(stale, 1.0),
        server.damage(car, f32::NAN),
        server.damage(car, -1.0),
        server.repair(stale),
        server.explode(DVec3::NAN, &blast()).map(drop),
        server.explode(DVec3::ZERO, &def!(BlastDef { radius_m: f32::INFINITY, ..blast() })).map(drop),
        server.set_field(car, "engine_damage", 1.5),
        server.set_field(car, "engine_damage", f64::NAN),
        server.set_field(car, "position[0]", 1.0),
        server.set_field(car, "warp", 1.0),
        server.mirror(car, Body::default()),
        server.board(person, Seat::driver(car)),
        server.board(person, Seat { entity: car, index: 200 }),
        server.board(person, Seat::driver(person)),
        server.board(car, Seat { entity: car, index: 1 }),
        server.board(stale, Seat { entity: car, index: 1 }),
        server.alight(person),
        server.work_seat(Seat { entity: car, index: 200 }, Input::default()),
        server.set_audience(stale, Audience::Everyone),
        server.remove_trigger(TriggerId(1)),
        server.remove(stale),
        server.send(nobody, b"hello"),
        server.broadcast(&[0; MAX_GAME_MESSAGE_BYTES + 1]),
        server.as_seen_by(nobody).map(drop),
        server.as_seen_by(player).map(drop),
    ];
    assert_eq!(outcomes.iter().position(Result::is_ok), None);
    assert_eq!(server.world().hash(), hash);
}

#[test]
fn a_car_on_a_lift_is_predicted_exactly() {
    for travel in [Travel::Shuttle, Travel::Called] {
        let mut def = car_park();
        let lift = def!(MoverDef {
            travel,
            ..MoverDef::new(Shape::Box { size_m: [6.0, 0.2, 8.0] }, vec![[0.0, 12.0, 0.0]])
        });
        def.definitions.push(Definition::new("lift", ModelDef::Mover(lift.into())));
        let mut rig = rig_in(def, Link::new(150.0, 0.0, 0.0), 1);
        let (lift, car) = (stand(&mut rig, "lift", [0.0; 3]), stand(&mut rig, "hatchback", [0.0, 0.2, 0.0]));
        board(&mut rig, car, 0, on_the_brakes);
        rig.server.drive(lift, MoverControls { call: true, ..Default::default() }.into()).unwrap();
        rig.run(7.5).unwrap();
        assert!(body(&rig, car).position.y > 12.0, "{travel:?}");
        rig.run(6.0).unwrap();
        assert_eq!(rig.finish().unwrap().exact_share, 1.0, "{travel:?}");
    }
}

#[test]
fn a_proxy_is_drawn_where_its_host_has_it_and_costs_nothing_at_rest() {
    let mut def = car_park();
    def.definitions
        .push(Definition::new("cow", ModelDef::Proxy(PropDef::new(Shape::Box { size_m: [1.0; 3] }, 500.0))));
    let mut rig = rig_in(def, Link::new(100.0, 0.0, 0.0), 1);
    let cow = stand(&mut rig, "cow", [60.0, 0.0, 0.0]);
    join(&mut rig, on_the_brakes);
    let mut bits = 0;
    for tick in 0..600 {
        let place = DVec3::new(60.0, 0.5, f64::from(tick.min(300)) / 30.0);
        let velocity = Vec3::Z * if tick < 300 { 2.0 } else { 0.0 };
        rig.server.mirror(cow, Body { velocity, ..Body::at(place, Quat::IDENTITY) }).unwrap();
        rig.tick().unwrap();
        let drawn = rig.players[0].client.view().get(cow);
        if tick == 200 || tick == 599 {
            let drawn = drawn.unwrap();
            let behind = f64::from(velocity.z) * (rig.server.world().tick() as f64 - drawn.tick) / 60.0;
            let error = drawn.body.position.distance(body(&rig, cow).position - DVec3::Z * behind);
            assert!(behind < 0.6 && error < if tick == 200 { 0.02 } else { 1e-3 }, "{behind} and {error} m");
        }
        bits = if tick == 480 { rig.server.stats().state_bits } else { bits };
    }
    assert_eq!(rig.server.stats().state_bits, bits);
}

#[test]
fn nothing_is_too_fast_for_a_trigger_and_a_dead_heat_is_split() {
    let mut rig = yard(Link::default());
    gate(&mut rig, -100.0);
    let [second, first] = [(0.0, 0.0), (5.0, -0.05)].map(|(x, z)| {
        let can = stand(&mut rig, "can", [x, 3.0, z]);
        let thrown = Body { velocity: Vec3::NEG_Z * 410.0, ..body(&rig, can) };
        rig.server.set_body(can, thrown).map(|()| can).unwrap()
    });
    for _ in 0..24 {
        // An edit that does not move it must not stop the sweep.
        rig.server.push(first, Vec3::ZERO, None).and(rig.server.damage(second, 1.0)).unwrap();
        rig.tick().unwrap();
    }
    assert_eq!(crossings(&mut rig), [(first, true), (second, true), (second, false), (first, false)]);
}

#[test]
fn a_trigger_tells_of_what_sleeps_in_it_what_is_teleported_and_what_is_removed() {
    let mut rig = rig(Link::default());
    let (parked, other) = (park(&mut rig, 0.0, 0.0), park(&mut rig, 10.0, 50.0));
    rig.run(3.0).unwrap();
    let trigger = gate(&mut rig, 0.0);
    rig.server.teleport(other, DVec3::new(10.0, 0.6, -50.0), Quat::IDENTITY).unwrap();
    rig.run(1.0).unwrap();
    assert_eq!(crossings(&mut rig), [(parked, true)]);
    rig.server.teleport(other, DVec3::new(10.0, 0.6, 0.0), Quat::IDENTITY).unwrap();
    rig.server.remove(parked).unwrap();
    rig.run(1.0).unwrap();
    assert_eq!(crossings(&mut rig), [(parked, false), (other, true)]);
    rig.server.remove_trigger(trigger).unwrap();
    rig.server.remove(other).unwrap();
    rig.run(0.1).unwrap();
    assert_eq!(crossings(&mut rig), []);
}

#[test]
fn what_is_hidden_from_a_client_is_neither_drawn_nor_predicted() {
    let mut rig = rig(Link::new(100.0, 10.0, 0.03));
    let [spy, _, _] = [0.0, 8.0, 16.0].map(|x| {
        let car = park(&mut rig, x, 0.0);
        board(&mut rig, car, 0, flat_out);
        car
    });
    let parked = park(&mut rig, -20.0, 0.0);
    rig.run(3.0).unwrap();
    let [_, friend, foe] = [0, 1, 2].map(|player| rig.players[player].id.unwrap());
    let seen = |rig: &mut Rig, id: EntityId| {
        rig.run(1.0).unwrap();
        [0, 1, 2].map(|player| {
            let client = &rig.players[player].client;
            client.view().get(id).is_some()
                || client.predicted(client.tick().unwrap()).any(|entity| entity.id == id)
        })
    };
    for id in [spy, parked] {
        let owner = id == spy;
        for (audience, expected) in [
            (Audience::Only([friend].into()), [owner, true, false]),
            (Audience::Except([friend].into()), [true, false, true]),
            (Audience::Except([foe].into()), [true, true, false]),
            (Audience::Everyone, [true; 3]),
        ] {
            rig.server.set_audience(id, audience.clone()).unwrap();
            assert_eq!(seen(&mut rig, id), expected, "{audience:?}");
        }
    }
}

#[test]
fn messages_arrive_whole_once_and_in_order_over_a_bad_link() {
    let mut rig = rig(Link::new(150.0, 30.0, 0.2));
    join(&mut rig, weave);
    assert_eq!(rig.players[0].client.send(b"early"), Err(SendError::NotJoined));
    rig.run(5.0).unwrap();
    let sent: Vec<Vec<u8>> = (0..40)
        .map(|index| vec![index as u8; if index == 9 { MAX_GAME_MESSAGE_BYTES } else { index }])
        .collect();
    for message in &sent {
        rig.players[0].client.send(message).unwrap();
        rig.server.broadcast(message).unwrap();
        rig.tick().unwrap();
    }
    rig.run(4.0).unwrap();
    let heard = rig
        .events
        .drain(..)
        .filter_map(|event| if let ServerEvent::Message { bytes, .. } = event { Some(bytes) } else { None });
    assert!(heard.eq(sent.iter().cloned()) && rig.players[0].messages == sent);

    let client = &mut rig.players[0].client;
    assert_eq!(client.send(&[0; MAX_GAME_MESSAGE_BYTES + 1]), Err(SendError::TooLong));
    assert_eq!((0..100).filter(|_| client.send(b"spam").is_ok()).count(), 60);
}

#[test]
fn a_client_that_floods_messages_is_dropped() {
    let mut rig = rig(Link::default());
    join(&mut rig, weave);
    rig.run(1.0).unwrap();
    let player = &mut rig.players[0];
    player.client.send(b"again").unwrap();
    let (packet, id, now) = (player.client.poll_transmit().unwrap(), player.id.unwrap(), rig.now());
    (0..3000).for_each(|_| rig.server.handle(id, packet.clone(), now));
    assert_eq!(rig.server.players().count(), 0);
}

#[test]
fn a_listen_server_keeps_its_own_players_packets_from_the_transport() {
    let mut server = bare_server(ServerConfig::default());
    let [mut host, mut guest] = [(); 2].map(|()| Client::new(ClientConfig::default(), Duration::ZERO));
    for now in (0..400).map(|frame| Duration::from_millis(frame * 16)) {
        [&mut host, &mut guest].into_iter().for_each(|client| client.update(now, flat_out(0)));
        server.exchange(ClientId::LOCAL, &mut host, now);
        std::iter::from_fn(|| guest.poll_transmit())
            .for_each(|packet| server.handle(ClientId(0), packet, now));
        while let Some(ServerEvent::Joined { client, .. }) = server.poll_event() {
            let car = server.spawn(
                KindId(0),
                Body::at(DVec3::new(f64::from(client.0 == 0) * 9.0, 0.6, 0.0), Quat::IDENTITY),
            );
            server.seat(client, car.ok()).unwrap();
        }
        while server.tick(now) {}
        while let Some((to, packet)) = server.poll_transmit() {
            assert_eq!(to, ClientId(0));
            guest.handle(packet, now);
        }
    }
    for client in [host, guest] {
        assert!(client.view().moving().filter(|car| car.body.velocity.length() > 10.0).count() == 2);
    }
}

#[test]
fn a_local_player_can_be_dropped_and_join_again_and_one_who_came_and_went_unseen_is_no_news() {
    let mut server = bare_server(ServerConfig::default());
    for _ in 0..2 {
        let mut client = Client::new(ClientConfig::default(), Duration::ZERO);
        (0..20).for_each(|_| server.exchange(ClientId::LOCAL, &mut client, Duration::ZERO));
        assert_eq!(client.id(), Some(ClientId::LOCAL));
        server.disconnect(ClientId::LOCAL, "again");
        assert_eq!(server.poll_event(), None);
    }
}
