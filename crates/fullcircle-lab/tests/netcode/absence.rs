//! Seats that are kept for their players, and from everyone else.

use fullcircle::sim::joint::Anchor;
use fullcircle::{ClientId, Refusal, Request, Seat, ServerEvent};
use fullcircle_sandbox::Command;

use crate::lobby::*;
use crate::setup::*;

#[test]
fn a_player_who_returns_in_time_has_their_seat_and_is_exact_in_it() {
    let mut lobby = Lobby::new(keeping_seats());
    lobby.driver = weave;
    let car = lobby.join(1, 7, None).unwrap();
    lobby.drop_connection(1);
    lobby.run(8.0);
    assert_eq!((lobby.server.players().count(), lobby.server.absent().count()), (0, 1));
    assert_eq!(lobby.join(2, 7, None), Some(car));
    assert!(matches!(lobby.events.last(), Some(ServerEvent::Returned { client: ClientId(2), .. })));
    let corrections = lobby.clients[&2].stats().corrections;
    lobby.run(15.0);
    assert_eq!(lobby.clients[&2].stats().corrections, corrections);
    assert!(lobby.server.world().get(car).unwrap().state.body().velocity.length() > 3.0);
}

#[test]
fn a_player_who_returns_too_late_starts_anew() {
    let mut lobby = Lobby::new(keeping_seats());
    let car = lobby.join(1, 7, None).unwrap();
    lobby.drop_connection(1);
    lobby.run(10.5);
    assert!(lobby.server.world().get(car).is_none() && lobby.server.absent().next().is_none());
    assert_ne!(lobby.join(2, 7, None).unwrap(), car);
}

#[test]
fn a_stranger_with_the_same_name_and_connection_id_cannot_have_a_kept_seat() {
    let mut lobby = Lobby::new(keeping_seats());
    let car = lobby.join(1, 7, None).unwrap();
    lobby.drop_connection(1);
    let other = lobby.join(1, 8, None).unwrap();
    assert_ne!(other, car);
    lobby.put_beside(other, car);
    lobby.clients.get_mut(&1).unwrap().request(Request::Sit(Seat::driver(car))).unwrap();
    lobby.run(0.5);
    assert_eq!(lobby.answers, [Err(Refusal::Taken)]);
    assert!(lobby.server.seat(ClientId(1), Some(car)).is_err());
    assert_eq!((lobby.join(2, 7, None), lobby.clients[&1].own()), (Some(car), Some(other)));
}

#[test]
fn an_account_has_one_seat_and_a_key_opens_no_other_accounts() {
    let mut lobby = Lobby::new(keeping_seats());
    let car = lobby.join(1, 7, Some("first"));
    // From another machine, before the server has noticed that the first is gone.
    assert_eq!(lobby.join(2, 8, Some("first")), car);
    assert!(lobby.farewells[&1].contains("joined again"));
    lobby.drop_connection(2);
    assert_ne!(lobby.join(3, 8, Some("second")), car);
    assert_ne!(lobby.join(4, 7, None), car);
    assert_eq!(lobby.join(5, 9, Some("first")), car);
}

#[test]
fn a_player_on_foot_in_a_car_returns_to_both() {
    let mut lobby = Lobby::new(keeping_seats());
    let car = lobby.join(1, 7, None);
    lobby.clients.get_mut(&1).unwrap().send(&Command::Person.to_bytes()).unwrap();
    lobby.run(1.0);
    let walker = lobby.server.walker_of(ClientId(1)).unwrap();
    lobby.drop_connection(1);
    assert_eq!(lobby.join(2, 7, None), car);
    lobby.clients.get_mut(&2).unwrap().request(Request::Leave).unwrap();
    lobby.run(1.0);
    assert_eq!(lobby.clients[&2].own(), Some(walker));
}

#[test]
fn a_kept_seat_counts_towards_the_limit_and_a_kick_gives_it_up() {
    let mut config = keeping_seats();
    config.max_clients = 1;
    let mut lobby = Lobby::new(config);
    let car = lobby.join(1, 7, None);
    lobby.drop_connection(1);
    assert_eq!(lobby.join(2, 8, None), None);
    assert!(lobby.farewells[&2].contains("full"));
    assert_eq!(lobby.join(3, 7, None), car);
    lobby.server.disconnect(ClientId(3), "no ramming");
    lobby.run(0.1);
    assert_eq!(lobby.farewells[&3], "no ramming");
    assert!(lobby.join(4, 8, None).is_some_and(|new| Some(new) != car));
}

#[test]
fn nothing_that_one_client_sends_drives_unseats_or_detaches_anothers() {
    // The victim's path must be just what it is when the other sends nothing.
    let run = |meddles: bool| {
        let mut lobby = Lobby::new(keeping_seats());
        let [car, other] = [1, 2].map(|id| lobby.join(id, id as u8, None).unwrap());
        lobby.put_beside(other, car);
        lobby.clients.get_mut(&1).unwrap().send(&Command::Trailer.to_bytes()).unwrap();
        lobby.run(1.0);
        assert_eq!(lobby.server.world().entities().len(), 3);
        let holder = car;
        let requests = [
            Request::Sit(Seat::driver(car)),
            Request::Detach { holder, coupling: 0 },
            Request::Attach {
                holder,
                coupling: 0,
                to: Anchor::Entity(lobby.server.world().entities().last().unwrap().id),
            },
        ];
        for request in requests {
            let tick = lobby.server.world().tick();
            let victim = lobby.clients.get_mut(&1).unwrap();
            // These are as the victim's own client would make them, but they come on the other's connection.
            victim.forge_inputs(lobby.now, tick + 60, &[flat_out(0); 50]);
            let forged: Vec<_> = std::iter::from_fn(|| victim.poll_transmit()).collect();
            if meddles {
                forged.into_iter().for_each(|packet| lobby.server.handle(ClientId(2), packet, lobby.now));
                lobby.clients.get_mut(&2).unwrap().request(request).unwrap();
            }
            lobby.run(1.5);
        }
        let refusals = [Refusal::Taken, Refusal::NotAboard, Refusal::NotAboard].map(Err);
        assert!(!meddles || lobby.answers == refusals, "{:?}", lobby.answers);
        assert!(!lobby.events.iter().any(|event| matches!(event, ServerEvent::Granted { .. })));
        assert_eq!((lobby.server.stats().bad_packets >= 3, lobby.farewells.len()), (meddles, 0));
        (lobby.server.world().hash(), lobby.server.occupant(Seat::driver(car)))
    };
    assert_eq!(run(true), (run(false).0, Some(ClientId(1))));
}
