//! Getting into seats on foot, and out again.

use fullcircle::sim::character::{CharacterControls, CharacterSignals};
use fullcircle::sim::level::{PieceDef, SurfaceId};
use fullcircle::sim::{EntityId, Input, Shape, Vec3, def};
use fullcircle::{Refusal, Request, Seat, ServerEvent};
use fullcircle_lab::{Link, Rig};
use fullcircle_sandbox::Command;

use crate::setup::*;

fn idle(_: u64) -> Input {
    Input::default()
}

/// A player on foot beside a car.
fn beside_car(mut rig: Rig) -> (Rig, EntityId, EntityId) {
    let (car, person) = (stand(&mut rig, "hatchback", [0.0; 3]), stand(&mut rig, "person", [-3.0, 0.0, 0.0]));
    board(&mut rig, person, 0, idle);
    rig.run(3.5).unwrap();
    (rig, car, person)
}

fn ask(rig: &mut Rig, request: Request) -> Result<(), Refusal> {
    rig.players[0].client.request(request).unwrap();
    rig.run(1.0).unwrap();
    rig.players[0].answers.pop().unwrap()
}

/// Runs for a second, and says in how many ticks the first player drew an entity.
fn frames_with(rig: &mut Rig, id: EntityId) -> usize {
    (0..60).filter(|_| rig.tick().is_ok() && rig.players[0].client.view().get(id).is_some()).count()
}

#[test]
fn getting_in_and_out_is_predicted_at_once_and_exactly() {
    let (mut rig, car, person) = beside_car(yard(Link::new(200.0, 0.0, 0.0)));
    rig.server.damage(person, 25.0).unwrap();
    rig.run(1.0).unwrap();
    for _ in 0..2 {
        rig.players[0].client.request(Request::Sit(Seat::driver(car))).unwrap();
        rig.players[0].driver = Box::new(weave);
        assert_eq!(frames_with(&mut rig, person), 0);
        assert!(
            rig.server.world().get(person).is_none()
                && rig.server.seat_of_walker(person) == Some(Seat::driver(car))
        );
        rig.players[0].driver = Box::new(on_the_brakes);
        rig.run(3.0).unwrap();

        rig.players[0].client.request(Request::Leave).unwrap();
        rig.players[0].driver = Box::new(idle);
        assert!(rig.players[0].client.is_on_foot());
        assert_eq!(frames_with(&mut rig, person), 60);
        let (setting, own) = (rig.setting(), rig.players[0].client.view().own().unwrap());
        let signals = CharacterSignals::new(setting.kind(own.kind).unwrap(), &own.state).unwrap();
        assert!(own.id == person && signals.is_grounded && signals.damage == 0.25);
        assert!(own.body.position.distance(body(&rig, car).position) < 2.0);
    }
    assert_eq!(rig.players[0].answers, [Ok(()); 4]);
    let figures = rig.finish().unwrap();
    assert!(
        figures.converged && figures.corrections_per_min < 5.0 && figures.correction_m.max == 0.0,
        "{figures:#?}"
    );
}

#[test]
fn getting_out_before_the_server_has_answered_getting_in_ends_on_foot() {
    for wait in [0, 1, 6, 12, 14] {
        let (mut rig, car, person) = beside_car(yard(Link::new(200.0, 20.0, 0.1)));
        rig.players[0].client.request(Request::Sit(Seat::driver(car))).unwrap();
        (0..wait).for_each(|_| rig.tick().unwrap());
        assert_eq!(ask(&mut rig, Request::Leave), Ok(()));
        assert!(rig.finish().unwrap().converged && rig.players[0].client.own() == Some(person), "{wait}");
    }
}

#[test]
fn a_refused_walker_is_left_standing() {
    let (mut rig, car, person) = beside_car(yard(Link::new(150.0, 0.0, 0.0)));
    let other = stand(&mut rig, "person", [3.0, 0.0, 0.0]);
    assert_eq!(ask(&mut rig, Request::Leave), Err(Refusal::NotAboard));
    assert_eq!(ask(&mut rig, Request::Sit(Seat::driver(other))), Err(Refusal::NoSuchSeat));
    rig.server.board(other, Seat::driver(car)).unwrap();
    assert_eq!(ask(&mut rig, Request::Sit(Seat::driver(car))), Err(Refusal::Taken));
    rig.server.damage(car, 100.0).unwrap();
    assert_eq!(ask(&mut rig, Request::Sit(Seat { entity: car, index: 1 })), Err(Refusal::Destroyed));
    assert!(rig.players[0].client.view().own().is_some_and(|own| own.id == person) && is_exact(&rig));
}

#[test]
fn nobody_gets_out_through_a_wall() {
    let mut def = car_park();
    def.definitions.push(Command::person());
    let walls = [([0.2, 4.0, 6.0], [1.1, 0.0]), ([2.4, 4.0, 0.2], [0.0, 2.4])].into_iter();
    def.level.pieces.extend(walls.flat_map(|(size_m, [x, z])| {
        [1.0, -1.0].map(|side| {
            def!(PieceDef {
                shape: Shape::Box { size_m },
                at_m: [x * side, 2.0, z * side],
                rotation_deg: [0.0; 3],
                surface: SurfaceId(0),
            })
        })
    }));
    let (mut rig, car, person) = beside_car(rig_in(def, Link::new(100.0, 0.0, 0.0), 1));
    rig.server.board(person, Seat::driver(car)).unwrap();
    rig.run(1.0).unwrap();
    if ask(&mut rig, Request::Leave).is_ok() {
        assert!(body(&rig, person).position.x.abs() < 1.0 && body(&rig, person).position.z.abs() < 2.3);
    }
    assert!(rig.finish().unwrap().converged);
}

#[test]
fn a_walker_is_put_out_when_its_vehicle_or_its_player_goes() {
    let (mut rig, car, person) = beside_car(yard(Link::new(100.0, 0.0, 0.0)));
    assert_eq!(ask(&mut rig, Request::Sit(Seat::driver(car))), Ok(()));
    assert_eq!(ask(&mut rig, Request::Sit(Seat { entity: car, index: 1 })), Ok(()));
    assert_eq!(rig.server.seat_of_walker(person), Some(Seat { entity: car, index: 1 }));
    rig.server.remove(car).unwrap();
    rig.run(1.0).unwrap();
    assert!(
        rig.players[0].client.own() == Some(person) && body(&rig, person).position.x > 0.5 && is_exact(&rig)
    );

    let car = stand(&mut rig, "hatchback", [4.0, 0.0, 0.0]);
    rig.server.board(person, Seat::driver(car)).unwrap();
    rig.players[0].client.disconnect("done");
    rig.run(1.0).unwrap();
    assert!(matches!(rig.events.back(), Some(ServerEvent::Left { entity, .. }) if *entity == Some(person)));
    assert!(rig.server.world().get(person).is_some() && rig.server.occupant(Seat::driver(car)).is_none());
}

#[test]
fn a_player_who_is_run_over_is_knocked_down_on_both_screens() {
    let mut rig = yard(Link::new(150.0, 10.0, 0.03));
    let (car, person) =
        (stand(&mut rig, "hatchback", [0.0; 3]), stand(&mut rig, "person", [0.0, 0.0, -60.0]));
    board(&mut rig, car, 0, flat_out);
    board(&mut rig, person, 0, |_| CharacterControls::towards(Vec3::Z).into());
    let (setting, mut seen_down) = (rig.setting(), [false; 2]);
    for _ in 0..500 {
        rig.tick().unwrap();
        for (player, seen) in rig.players.iter().zip(&mut seen_down) {
            let drawn = player.client.view().get(person);
            let signals =
                drawn.and_then(|drawn| CharacterSignals::new(setting.kind(drawn.kind)?, &drawn.state));
            *seen |= signals.is_some_and(|signals| signals.is_down && signals.damage > 0.0);
        }
    }
    assert!(seen_down == [true; 2] && rig.finish().unwrap().converged);
}
