//! Seats and joints that players ask for, and vehicles that nobody drives.

use fullcircle::sim::joint::{Anchor, JointError};
use fullcircle::sim::{Body, DVec3, EntityId};
use fullcircle::{Refusal, Request, Seat, Tier};
use fullcircle_lab::{Craft, Goal, Link, Pilot, Rig};

use crate::setup::*;

fn link() -> Link {
    Link::new(150.0, 0.0, 0.0)
}

/// Makes a request, and waits for its answer.
fn ask(rig: &mut Rig, player: usize, request: Request) -> Result<(), Refusal> {
    rig.players[player].answers.clear();
    rig.players[player].client.request(request).unwrap();
    rig.run(0.6).unwrap();
    assert_eq!(rig.players[player].answers.len(), 1);
    rig.players[player].answers[0]
}

fn shows_joint(rig: &Rig, player: usize, holder: EntityId) -> bool {
    let drawn = rig.players[player].client.view().get(holder).unwrap();
    rig.setting().kind(drawn.kind).unwrap().joints(&drawn.state).next().is_some()
}

fn shift(rig: &mut Rig, id: EntityId, by: DVec3) {
    rig.server.set_body(id, Body { position: body(rig, id).position + by, ..body(rig, id) }).unwrap();
}

#[test]
fn of_two_who_ask_for_one_seat_in_one_tick_one_gets_it_and_the_car_does_not_twitch() {
    // The server's path must be just what it is when the loser never asks.
    let run = |askers: &[usize]| {
        let mut rig = rig(link());
        let car = park(&mut rig, 0.0, 0.0);
        board(&mut rig, car, 1, flat_out);
        board(&mut rig, car, 2, weave);
        rig.run(4.0).unwrap();
        let (mut waiting, tick) = (askers.to_vec(), rig.server.world().tick() + 30);
        while !waiting.is_empty() {
            rig.tick().unwrap();
            for player in waiting
                .extract_if(.., |&mut player| rig.players[player].client.tick() == Some(tick))
                .collect::<Vec<_>>()
            {
                rig.players[player].client.request(Request::Sit(Seat::driver(car))).unwrap();
                assert_eq!(rig.players[player].client.seat(), Some(Seat::driver(car)));
            }
            assert!(rig.server.world().tick() < tick);
        }
        rig.run(((tick + 240) - rig.server.world().tick()) as f64 / 60.0 + 0.001).unwrap();
        (rig.server.world().hash(), body(&rig, car), rig)
    };
    let (hash, body, mut rig) = run(&[0, 1]);
    assert_eq!([&rig.players[0].answers[..], &rig.players[1].answers[..]], [[Ok(())], [Err(Refusal::Taken)]]);
    assert_eq!([0, 1].map(|player| rig.players[player].client.seat().unwrap().index), [0, 2]);
    assert!(hash == run(&[0]).0 && body.velocity.length() > 5.0);
    let figures = rig.finish().unwrap();
    assert!(figures.converged && figures.jump_m.max < 0.02, "{figures:#?}");
}

#[test]
fn a_change_of_vehicle_is_predicted_exactly_and_everyone_learns_who_sits_where() {
    let mut rig = rig(link());
    let [first, second] = [0.0, 3.0].map(|x| park(&mut rig, x, 0.0));
    board(&mut rig, first, 0, on_the_brakes);
    rig.run(4.0).unwrap();
    rig.players[0].driver = Box::new(weave);
    assert_eq!(ask(&mut rig, 0, Request::Sit(Seat::driver(second))), Ok(()));
    let watcher = rig.add_player(None, flat_out).unwrap();
    rig.run(3.0).unwrap();
    assert!(body(&rig, second).velocity.length() > 1.0 && body(&rig, first).velocity.length() == 0.0);
    assert_eq!(
        rig.players[watcher].client.seated().collect::<Vec<_>>(),
        [(rig.players[0].id.unwrap(), Seat::driver(second))]
    );
    assert_eq!(rig.players[0].client.stats().corrections.total(), 0);
    assert_eq!(ask(&mut rig, watcher, Request::Sit(Seat::driver(first))), Err(Refusal::OutOfReach));
}

#[test]
fn a_player_can_get_out_and_back_in_only_while_the_car_is_near() {
    let mut rig = rig(link());
    let car = join(&mut rig, on_the_brakes);
    rig.run(2.0).unwrap();
    assert_eq!(ask(&mut rig, 0, Request::Leave), Ok(()));
    assert!(rig.players[0].client.view().own().is_none() && rig.players[0].client.seated().count() == 0);
    assert_eq!(ask(&mut rig, 0, Request::Sit(Seat { entity: car, index: 4 })), Err(Refusal::NoSuchSeat));
    assert_eq!(ask(&mut rig, 0, Request::Sit(Seat::driver(EntityId(99)))), Err(Refusal::NoSuchEntity));
    rig.server.set_locked(car, true).unwrap();
    assert_eq!(ask(&mut rig, 0, Request::Sit(Seat::driver(car))), Err(Refusal::Locked));
    rig.server.set_locked(car, false).unwrap();
    assert_eq!(ask(&mut rig, 0, Request::Sit(Seat::driver(car))), Ok(()));

    rig.players[0].driver = Box::new(flat_out);
    rig.run(6.0).unwrap();
    assert_eq!(ask(&mut rig, 0, Request::Leave), Ok(()));
    assert!(body(&rig, car).velocity.length() > 10.0);
    assert_eq!(ask(&mut rig, 0, Request::Sit(Seat::driver(car))), Err(Refusal::OutOfReach));
    rig.run(8.0).unwrap();
    assert!(rig.server.world().get(car).unwrap().state.is_asleep());
}

#[test]
fn a_seat_that_turns_out_to_be_out_of_reach_is_given_back() {
    let mut rig = rig(link());
    let [own, other] = [0.0, 3.0].map(|x| park(&mut rig, x, 0.0));
    board(&mut rig, own, 0, on_the_brakes);
    rig.run(3.0).unwrap();
    shift(&mut rig, other, DVec3::X * 10.0);
    rig.players[0].client.request(Request::Sit(Seat::driver(other))).unwrap();
    rig.run(0.05).unwrap();
    assert_eq!(rig.players[0].client.view().own().unwrap().id, other);
    rig.run(0.6).unwrap();
    assert_eq!(
        (&rig.players[0].answers[..], rig.players[0].client.view().own().unwrap().id),
        (&[Err(Refusal::OutOfReach)][..], own)
    );
    assert!(is_exact(&rig) && rig.finish().unwrap().converged);
}

#[test]
fn a_joint_shows_at_once_and_is_undone_if_the_server_refuses() {
    type Spoil = fn(&mut Rig, EntityId);
    let spoilers: [(Spoil, _); 3] = [
        (|_, _| {}, Ok(())),
        (|rig, trailer| shift(rig, trailer, DVec3::Z * 2.0), Err(Refusal::Joint(JointError::OutOfReach))),
        (|rig, trailer| rig.server.set_locked(trailer, true).unwrap(), Err(Refusal::Locked)),
    ];
    for (spoil, outcome) in spoilers {
        let mut rig = rig(link());
        let (holder, trailer) =
            (stand(&mut rig, "saloon", [0.0; 3]), stand(&mut rig, "trailer", [0.0, 0.0, 5.6]));
        board(&mut rig, holder, 0, on_the_brakes);
        rig.run(4.0).unwrap();
        spoil(&mut rig, trailer);
        rig.players[0]
            .client
            .request(Request::Attach { holder, coupling: 0, to: Anchor::Entity(trailer) })
            .unwrap();
        rig.run(0.06).unwrap();
        assert!(shows_joint(&rig, 0, holder));
        rig.run(0.6).unwrap();
        assert_eq!(
            (&rig.players[0].answers[..], shows_joint(&rig, 0, holder)),
            (&[outcome][..], outcome.is_ok())
        );
        assert!(
            is_exact(&rig) && (outcome.is_err() || rig.players[0].client.stats().corrections.total() == 0)
        );
        assert!(rig.finish().unwrap().converged);
    }
}

#[test]
fn only_a_player_at_one_of_its_ends_can_make_or_release_a_joint() {
    let mut rig = rig(Link::new(150.0, 10.0, 0.2));
    let [holder, towed, _] = [0.0, 8.0, -8.0].map(|z| {
        let car = park(&mut rig, 0.0, z);
        board(&mut rig, car, 1, on_the_brakes);
        car
    });
    rig.run(6.0).unwrap();
    let (attach, detach) = (
        Request::Attach { holder, coupling: 0, to: Anchor::Entity(towed) },
        Request::Detach { holder, coupling: 0 },
    );
    for (player, request, is_tied) in
        [(2, attach, false), (1, attach, true), (2, detach, true), (1, detach, false)]
    {
        rig.players[player].client.request(request).unwrap();
        rig.run(3.0).unwrap();
        assert_eq!(
            rig.players[player].answers.pop(),
            Some(if player == 2 { Err(Refusal::NotAboard) } else { Ok(()) })
        );
        assert!((0..3).all(|player| shows_joint(&rig, player, holder) == is_tied));
    }
}

#[test]
fn a_flood_of_requests_is_cut_to_the_limit() {
    let mut rig = rig(Link::default());
    let car = join(&mut rig, on_the_brakes);
    rig.run(2.0).unwrap();
    for count in 0..120 {
        (0..20).for_each(|_| {
            _ = rig.players[0].client.request(Request::Sit(Seat { entity: car, index: count % 2 }))
        });
        rig.tick().unwrap();
    }
    rig.run(1.0).unwrap();
    let answers = &rig.players[0].answers;
    assert!(
        answers.iter().filter(|answer| answer.is_ok()).count() <= 2 * 16
            && answers.contains(&Err(Refusal::TooMany))
    );
    assert_eq!(rig.players[0].client.seat(), rig.server.seat_of(rig.players[0].id.unwrap()));
}

#[test]
fn the_servers_own_ai_drives_through_the_same_inputs_until_a_player_takes_the_wheel() {
    let mut rig = rig(Link::new(150.0, 10.0, 0.03));
    let (car, setting, mut pilot) = (park(&mut rig, 0.0, 0.0), rig.setting(), Pilot::default());
    board(&mut rig, car, 1, on_the_brakes);
    let goal = Goal::new(DVec3::new(-2000.0, 0.0, 0.0), 20.0);
    let mut drive = |rig: &mut Rig, ticks: usize| {
        for _ in 0..ticks {
            let state = &rig.server.world().get(car).unwrap().state;
            let input = pilot.steer(Craft::new(&setting.kinds()[0], state), goal, 1.0 / 60.0);
            rig.server.drive(car, input).unwrap();
            rig.tick().unwrap();
        }
    };
    drive(&mut rig, 900);
    assert!(
        body(&rig, car).velocity.x < -19.0
            && rig.players[0].client.view().own().unwrap().tier == Tier::Predicted
    );
    rig.players[0].client.request(Request::Sit(Seat::driver(car))).unwrap();
    drive(&mut rig, 300);
    assert!(body(&rig, car).velocity.length() < 0.1);
    let figures = rig.finish().unwrap();
    assert!(figures.converged && figures.correction_m.max < 0.05, "{figures:#?}");
}

#[test]
fn a_seat_that_the_game_takes_back_at_once_does_not_stick() {
    let mut rig = rig(link());
    let car = park(&mut rig, 0.0, 0.0);
    rig.add_player(None, flat_out).unwrap();
    rig.run(2.0).unwrap();
    let client = rig.players[0].id.unwrap();
    rig.server.set_place(client, DVec3::X * 3.0).unwrap();
    rig.players[0].client.request(Request::Sit(Seat::driver(car))).unwrap();
    rig.players[0].client.request(Request::Leave).unwrap();
    rig.players[0].client.request(Request::Sit(Seat::driver(car))).unwrap();
    while rig.server.seat_of(client).is_none() {
        rig.tick().unwrap();
    }
    rig.server.seat(client, None).unwrap();
    rig.run(1.0).unwrap();
    assert_eq!((&rig.players[0].answers[..], rig.players[0].client.seat()), (&[Ok(()); 3][..], None));
}

#[test]
fn the_sandbox_keeps_a_ferry_whose_skipper_has_left_until_its_passengers_are_off() {
    let mut sandbox = fullcircle_sandbox::Sandbox::default();
    let mut def = car_park();
    def.level.spawns = vec![fullcircle::sim::level::Spawn { at_m: [0.0; 3], heading_deg: 0.0 }];
    def.level.berths = def.level.spawns.clone();
    let mut rig = rig_in(def, Link::default(), 1);
    rig.add_player(None, flat_out).unwrap();
    rig.run(1.0).unwrap();
    let client = rig.players[0].id.unwrap();
    let joined = fullcircle::ServerEvent::joined(client, "skipper", Some("ferry"));
    sandbox.on_event(&mut rig.server, joined).unwrap();
    let (ferry, car) =
        (rig.server.seat_of(client).unwrap().entity, stand(&mut rig, "hatchback", [0.0, 1.3, 0.0]));
    board(&mut rig, car, 0, on_the_brakes);
    rig.run(1.0).unwrap();
    rig.server.disconnect(client, "gone");
    let left = rig.server.poll_event().unwrap();
    sandbox.on_event(&mut rig.server, left).unwrap();
    sandbox.on_tick(&mut rig.server).unwrap();
    assert!(rig.server.world().get(ferry).is_some());
    shift(&mut rig, car, DVec3::X * 30.0);
    rig.run(0.5).unwrap();
    sandbox.on_tick(&mut rig.server).unwrap();
    assert!(rig.server.world().get(ferry).is_none());
}
