//! Kinds that are added in play, and entities that become another kind.

use std::time::Duration;

use fullcircle::recording::Replay;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::{Definition, EntityId, KindId};
use fullcircle::{Audience, Client, ClientEvent, ClientId, Packet, Server, ServerError};
use fullcircle_assets::preset;

use crate::setup::*;

const SALOON: KindId = KindId(0);
const CRATE: KindId = KindId(1);

fn tourer() -> Definition {
    let model = saloon("[[body.parts]]\nname = \"tank\"\nbehaviour = \"fuel\"\nsettings.lasts_s = 60");
    Definition::new("tourer", model)
}

fn events(client: &mut Client) -> Vec<ClientEvent> {
    std::iter::from_fn(|| client.poll_event()).collect()
}

/// Their ids count from 1, and each holds the throttle down.
fn drive(server: &mut Server, clients: &mut [Client], ticks: u32) {
    for _ in 0..ticks {
        let now = server.next_tick_at();
        for (client, id) in clients.iter_mut().zip(1..) {
            client.update(now, CarControls { throttle: 0.5, ..Default::default() }.into());
            server.exchange(ClientId(id), client, now);
        }
        run(server, 1);
    }
}

#[test]
fn every_client_numbers_added_kinds_and_their_projectiles_as_the_server_does() {
    let mut server = start(yard());
    let mut early = join(&mut server, ClientId(1), Default::default());
    events(&mut early);
    // This leaves a shell behind, which no later definition brings.
    server.redefine(SALOON, preset("tank").unwrap().model).unwrap();
    server.redefine(SALOON, saloon("")).unwrap();
    let tank = server.add_kind(preset("tank").unwrap()).unwrap();
    let barrel = server.add_kind(block("barrel", 1.0)).unwrap();
    server.redefine(barrel, block("", 2.0).model).unwrap();
    let thing = put_asleep(&mut server, "barrel", at(0.0, 1.0, 0.0));
    let late = join(&mut server, ClientId(2), Default::default());
    let mut clients = [early, late];
    drive(&mut server, &mut clients, 20);
    let kinds = &server.world().setting().def().definitions;
    assert!(tank.0 > 2 && barrel.0 > tank.0 + 1);
    for client in &mut clients {
        assert!(client.setting().unwrap().def().definitions == *kinds);
        assert_eq!((client.view().get(thing).unwrap().kind, client.stats().bad_packets), (barrel, 0));
        let added = events(client).into_iter().filter(|event| matches!(event, ClientEvent::KindAdded(_)));
        assert!(added.eq((2..=barrel.0).map(|id| ClientEvent::KindAdded(KindId(id)))));
    }
}

#[test]
fn a_car_that_changes_kind_keeps_its_driver_and_its_speed_and_is_predicted_exactly_again() {
    let mut server = start(yard());
    let car = park(&mut server, 0.0, 0.0);
    let mut clients = Vec::from([1, 2].map(|id| join(&mut server, ClientId(id), Default::default())));
    server.seat(ClientId(1), Some(car)).unwrap();
    let tourer = server.add_kind(tourer()).unwrap();
    server.start_recording(Duration::from_secs(1));
    drive(&mut server, &mut clients, 90);
    let body = server.world().get(car).unwrap().state.body();
    server.change_kind(car, tourer).unwrap();
    assert!(body.velocity.length() > 0.5 && server.world().get(car).unwrap().state.body() == body);
    server.set_field(car, "tank.level", 0.5).unwrap();
    drive(&mut server, &mut clients, 20);
    let corrections = clients[0].stats().corrections;
    drive(&mut server, &mut clients, 40);
    assert_eq!((clients[0].own(), clients[0].stats().corrections), (Some(car), corrections));
    for client in &mut clients {
        let drawn = client.view().get(car).unwrap();
        assert!(drawn.kind == tourer && drawn.body.position.distance(body.position) > 0.5);
        assert!(events(client).iter().any(|event| matches!(event, ClientEvent::KindChanged { .. })));
        assert_eq!(client.stats().bad_packets, 0);
    }

    server.add_kind(block("barrel", 1.0)).unwrap();
    put_asleep(&mut server, "barrel", at(20.0, 0.5, 0.0));
    server.change_kind(car, CRATE).unwrap();
    drive(&mut server, &mut clients, 20);
    assert_eq!((server.seat_of(ClientId(1)), clients[0].view().get(car).unwrap().kind), (None, CRATE));
    let file = server.stop_recording();
    let mut replay = Replay::open(file.as_slice(), Default::default()).unwrap();
    while replay.step().unwrap() {}
    assert!(replay.is_verified() && replay.world().entities().eq(server.world().entities()));
}

/// Datagrams take 4 ticks each way and messages 12, so states of the new kind overtake the news of it.
#[test]
fn kinds_can_change_while_datagrams_overtake_messages() {
    let mut server = start(yard());
    let [own, beside] = [0.0, 3.0].map(|x| park(&mut server, x, 0.0));
    let (id, mut client) = (ClientId(1), Client::new(Default::default(), Duration::ZERO));
    let throttle = CarControls { throttle: 0.3, ..Default::default() }.into();
    let (mut up, mut down, mut settled) = (Vec::new(), Vec::new(), None);
    for tick in 0..360 {
        let now = server.next_tick_at();
        let sent = |packet| (tick + if matches!(packet, Packet::Datagram(_)) { 4 } else { 12 }, packet);
        down.extract_if(.., |(due, _)| *due <= tick).for_each(|(_, packet)| client.handle(packet, now));
        client.update(now, throttle);
        up.extend(std::iter::from_fn(|| client.poll_transmit()).map(sent));
        up.extract_if(.., |(due, _)| *due <= tick).for_each(|(_, packet)| server.handle(id, packet, now));
        match tick {
            100 => server.seat(id, Some(own)).and_then(|()| server.drive(beside, throttle)).unwrap(),
            200 => {
                let tourer = server.add_kind(tourer()).unwrap();
                [own, beside].into_iter().for_each(|car| server.change_kind(car, tourer).unwrap());
            }
            205 => server.change_kind(beside, SALOON).unwrap(),
            260 => settled = Some((client.stats().corrections, client.stats().bad_packets)),
            _ => {}
        }
        run(&mut server, 1);
        down.extend(std::iter::from_fn(|| server.poll_transmit()).map(|(_, packet)| sent(packet)));
    }
    assert_eq!([own, beside].map(|car| client.view().get(car).unwrap().kind), [KindId(2), SALOON]);
    // Those that were several changes ahead were dropped as bad. None is since.
    assert_eq!(Some((client.stats().corrections, client.stats().bad_packets)), settled);
    let drawn = client.view().own().unwrap().body;
    assert!(drawn.velocity.length() > 1.0 && drawn.position.distance(position(&server, own).unwrap()) < 2.0);
}

/// Half a second of client 1 sitting still. Returns the size of each packet that it was sent.
fn overhear(server: &mut Server, client: &mut Client) -> Vec<usize> {
    let mut sizes = Vec::new();
    for _ in 0..30 {
        let now = server.next_tick_at();
        client.update(now, Default::default());
        std::iter::from_fn(|| client.poll_transmit())
            .for_each(|packet| server.handle(ClientId(1), packet, now));
        run(server, 1);
        while let Some((_, packet)) = server.poll_transmit() {
            if let Packet::Datagram(bytes) | Packet::Message(bytes) = &packet {
                sizes.push(bytes.len());
            }
            client.handle(packet, now);
        }
    }
    sizes
}

#[test]
fn a_hidden_entitys_change_of_kind_sends_nothing_until_it_is_shown() {
    let play = |x: f64, changes: bool| {
        let mut server = start(yard());
        let [own, hidden, _] = [0.0, x, 30.0].map(|x| park(&mut server, x, 0.0));
        let mut client = Client::new(Default::default(), Duration::ZERO);
        overhear(&mut server, &mut client);
        server.seat(ClientId(1), Some(own)).unwrap();
        overhear(&mut server, &mut client);
        assert!(!events(&mut client).is_empty() && client.view().get(hidden).is_some());
        server.set_audience(hidden, Audience::Owner).unwrap();
        overhear(&mut server, &mut client);
        if changes {
            server.change_kind(hidden, CRATE).unwrap();
        }
        let sizes = overhear(&mut server, &mut client);
        assert!(!sizes.is_empty() && events(&mut client).is_empty() && client.view().get(hidden).is_none());
        (sizes, server, client, hidden)
    };
    // The first is predicted, and the second is not.
    for x in [4.0, 20.0] {
        let (sizes, mut server, mut client, hidden) = play(x, true);
        assert_eq!(sizes, play(x, false).0);
        server.add_kind(tourer()).unwrap();
        server.set_audience(hidden, Audience::Everyone).unwrap();
        overhear(&mut server, &mut client);
        assert_eq!(client.view().get(hidden).unwrap().kind, CRATE);

        // Shown again before the client has heard that it was hidden.
        server.set_audience(hidden, Audience::Owner).unwrap();
        server.change_kind(hidden, SALOON).unwrap();
        server.set_audience(hidden, Audience::Everyone).unwrap();
        overhear(&mut server, &mut client);
        assert_eq!((client.view().get(hidden).unwrap().kind, client.stats().bad_packets), (SALOON, 0));

        // Changed in the very tick in which it is hidden.
        events(&mut client);
        server
            .set_audience(hidden, Audience::Owner)
            .and_then(|()| server.change_kind(hidden, CRATE))
            .unwrap();
        overhear(&mut server, &mut client);
        assert!(events(&mut client).is_empty() && client.view().get(hidden).is_none());
        assert_eq!(client.stats().bad_packets, 0);
    }
}

#[test]
fn a_client_that_joins_after_a_change_of_kind_sees_it() {
    let mut server = start(yard());
    let car = park(&mut server, 0.0, 0.0);
    run(&mut server, 1);
    server.change_kind(car, CRATE).unwrap();
    let mut clients = [join(&mut server, ClientId(1), Default::default())];
    drive(&mut server, &mut clients, 20);
    assert_eq!(clients[0].view().get(car).unwrap().kind, CRATE);
}

#[test]
fn an_added_kind_outlasts_restarts_until_the_game_loads_its_own() {
    let mut server = start(yard());
    let (car, kind) = (park(&mut server, 0.0, 0.0), server.add_kind(tourer()).unwrap());
    server.change_kind(car, kind).unwrap();
    let mut again = restart(&restart(&server, yard()), yard());
    assert!(again.reconciled().is_empty() && again.world().hash() == server.world().hash());
    assert_eq!(again.add_kind(tourer()), Ok(kind));
    let loaded = Definition::new("tourer", saloon(""));
    let again = restart(&server, yard_with(|def| def.definitions.push(loaded.clone())));
    assert_eq!(again.world().setting().def().definitions[2..], [loaded]);
}

#[test]
fn a_kind_that_cannot_work_changes_nothing() {
    let mut server = start(yard());
    let car = park(&mut server, 0.0, 0.0);
    let hash = server.world().hash();
    assert!(server.add_kind(block("crate", 2.0)).unwrap_err().to_string().contains("is taken"));
    assert!(matches!(server.add_kind(block("flat", -1.0)), Err(ServerError::World(_))));
    assert_eq!(server.add_kind(block(&"x".repeat(1 << 19), 1.0)), Err(ServerError::AddedKindsTooLarge));
    assert!(server.change_kind(car, KindId(2)).is_err() && server.change_kind(EntityId(99), CRATE).is_err());
    assert_eq!((server.world().setting().kinds().len(), server.world().hash()), (2, hash));
}
