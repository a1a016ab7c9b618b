//! Joining, being refused, and leaving.

use std::time::Duration;

use fullcircle::sim::{PHYSICS_VERSION, def};
use fullcircle::{
    Client, ClientConfig, ClientEvent, ClientId, PROTOCOL_VERSION, Packet, Server, ServerConfig, ServerError,
    tamper,
};
use fullcircle_lab::Link;

use crate::setup::*;

fn answer(server: &mut Server, client: u64, packet: Packet) -> Packet {
    server.handle(ClientId(client), packet, Duration::ZERO);
    server.poll_transmit().unwrap().1
}

#[test]
fn another_version_is_refused_in_words_that_name_both() {
    let mut server = bare_server(ServerConfig::default());
    let cases = [
        (
            tamper::hello(900, PHYSICS_VERSION),
            format!(
                "protocol version {PROTOCOL_VERSION} and the client has protocol version 900; update the server"
            ),
        ),
        (
            tamper::hello(PROTOCOL_VERSION, 0),
            format!(
                "physics version {PHYSICS_VERSION} and the client has physics version 0; update the client"
            ),
        ),
    ];
    for (hello, words) in cases {
        assert_eq!(answer(&mut server, 1, hello), Packet::Close(format!("the server has {words}")));
    }
    assert_eq!(server.stats().refusals, 2);
}

#[test]
fn a_full_server_says_so_and_those_who_have_yet_to_join_do_not_fill_it() {
    let mut config = ServerConfig::default();
    config.max_clients = 1;
    let (mut server, [hello, ready]) = (bare_server(config), tamper::Puppet::greeting());
    for client in [1, 2] {
        assert!(matches!(answer(&mut server, client, hello.clone()), Packet::Message(_)));
    }
    assert!(matches!(answer(&mut server, 2, ready.clone()), Packet::Message(_)));
    while server.poll_transmit().is_some() {}
    for (client, packet) in [(1, ready), (3, hello)] {
        assert!(
            matches!(answer(&mut server, client, packet), Packet::Close(reason) if reason.contains("full"))
        );
    }
}

#[test]
fn a_level_that_does_not_match_its_hash_is_refused() {
    let (mut server, mut client) =
        (bare_server(ServerConfig::default()), Client::new(ClientConfig::default(), Duration::ZERO));
    client.handle(
        answer(&mut server, 1, client_says(&mut Client::new(ClientConfig::default(), Duration::ZERO))),
        Duration::ZERO,
    );
    client_says(&mut client);
    let Packet::Message(mut chunk) = answer(&mut server, 1, client_says(&mut client)) else {
        panic!("no chunk")
    };
    chunk[100] ^= 1;
    client.handle(Packet::Message(chunk), Duration::ZERO);
    assert!(
        matches!(client.poll_event(), Some(ClientEvent::Disconnected { reason, .. }) if reason.contains("hash"))
    );
}

fn client_says(client: &mut Client) -> Packet {
    client.poll_transmit().unwrap()
}

#[test]
fn a_client_gets_the_setting_over_a_bad_link_with_only_the_address() {
    let link = def!(Link {
        burst: 3.0,
        duplication: 0.1,
        reordering: 0.1,
        rate_kbit_s: Some(1000.0),
        ..Link::new(200.0, 30.0, 0.1)
    });
    let def = options(link.clone(), 1).setting;
    let mut rig = rig_in(def.clone(), link, 1);
    rig.add_player(None, weave).unwrap();
    rig.run(8.0).unwrap();
    let setting = rig.players[0].client.setting().unwrap();
    assert_eq!(
        (&setting.def().definitions, &setting.def().level.routes),
        (&rig.setting().def().definitions, &def.level.routes)
    );
    assert_eq!(
        (setting.level().tile_count(), setting.level().missing_tiles(Default::default()).count()),
        (rig.setting().level().tile_count(), 0)
    );
}

#[test]
fn a_peers_words_cannot_steer_a_terminal() {
    let mut client = Client::new(ClientConfig::default(), Duration::ZERO);
    client.handle(Packet::Close(format!("a\u{1b}[2J\nb{}", "c".repeat(5000))), Duration::ZERO);
    let Some(ClientEvent::Disconnected { reason, .. }) = client.poll_event() else {
        panic!("still connected")
    };
    assert!(!reason.chars().any(char::is_control) && reason.chars().count() == 400);
}

#[test]
fn a_vehicle_outlives_its_driver_and_takes_another() {
    let mut rig = rig(Link::new(100.0, 0.0, 0.0));
    let car = join(&mut rig, flat_out);
    rig.add_player(None, weave).unwrap();
    rig.run(6.0).unwrap();
    let second = rig.players[1].id.unwrap();
    assert_eq!(rig.server.seat(second, Some(car)), Err(ServerError::NoFreeSeat(car)));

    rig.players[0].client.disconnect("enough");
    rig.run(8.0).unwrap();
    assert!(rig.server.world().get(car).unwrap().state.is_asleep());
    rig.server.seat(second, Some(car)).unwrap();
    rig.run(4.0).unwrap();
    assert!(rig.players[1].client.view().own().unwrap().body.velocity.length() > 3.0);

    rig.server.remove(car).unwrap();
    rig.run(1.0).unwrap();
    assert_eq!((rig.players[1].client.own(), rig.players[1].client.view().entities().len()), (None, 0));
}

#[test]
fn both_sides_give_up_on_a_dead_link() {
    let mut rig = rig(Link::default());
    join(&mut rig, weave);
    rig.run(1.0).unwrap();
    rig.set_link(def!(Link { blackouts: vec![Duration::ZERO..Duration::from_secs(1000)] }));
    rig.run(89.0).unwrap();
    assert!(rig.players[0].disconnected.is_none() && rig.server.players().count() == 1);
    rig.run(2.0).unwrap();
    assert!(rig.players[0].disconnected.is_some() && rig.server.players().count() == 0);
}

#[test]
fn a_newcomer_is_exact_from_its_first_tick() {
    // A lossy link can make any input late, so it may do that to one newcomer.
    for (loss, most) in [(0.0, 0), (0.03, 1), (0.1, 1)] {
        let is_corrected = |seed: &u64| {
            let mut rig = rig_in(car_park(), Link::new(100.0, 10.0, loss), *seed);
            join(&mut rig, weave);
            rig.run(3.0).unwrap();
            assert!(rig.players[0].client.approved_tick().is_some());
            rig.players[0].client.stats().corrections.total() > 0
        };
        let corrected: Vec<_> = (0..40).map(|run| 1000 * chosen_seed() + run).filter(is_corrected).collect();
        println!("At {loss} loss, these of 40 seeds had a correction: {corrected:?}");
        assert!(corrected.len() <= most);
    }
}
