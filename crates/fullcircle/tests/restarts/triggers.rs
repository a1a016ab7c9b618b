//! Triggers across a restart.

use fullcircle::sim::{DVec3, EntityId, Quat, Shape, Volume};
use fullcircle::{ClientId, Server, ServerEvent, TriggerId};

use crate::setup::*;

fn gate(x: f64, z: f64) -> Volume {
    Volume::new(&Shape::Box { size_m: [3.0; 3] }, DVec3::new(x, 1.0, z), Quat::from_rotation_y(0.3)).unwrap()
}

/// Those of the next few ticks, each with whether it is an entry.
fn crossings(server: &mut Server) -> Vec<(bool, TriggerId, EntityId)> {
    let crossing = |event| match event {
        ServerEvent::Entered { trigger, entity, .. } => Some((true, trigger, entity)),
        ServerEvent::Exited { trigger, entity, .. } => Some((false, trigger, entity)),
        _ => None,
    };
    run(server, 3).into_iter().filter_map(crossing).collect()
}

fn put(server: &mut Server, id: EntityId, x: f64, z: f64) {
    server.teleport(id, DVec3::new(x, 0.6, z), Quat::IDENTITY).unwrap();
}

#[test]
fn triggers_keep_their_ids_and_what_is_in_them() {
    let mut server = start(yard());
    let car = park(&mut server, 0.0, 0.0);
    let [pit, finish, gone] = [0.0, 20.0, 30.0].map(|x| server.add_trigger(gate(x, 0.0)).unwrap());
    server.remove_trigger(gone).unwrap();
    assert_eq!(crossings(&mut server), [(true, pit, car)]);

    let mut again = restart(&restart(&server, yard()), yard());
    assert!(again.add_trigger(gate(-20.0, 0.0)).unwrap() > gone);
    assert_eq!(crossings(&mut again), []);
    put(&mut again, car, 20.0, 0.0);
    assert_eq!(crossings(&mut again), [(false, pit, car), (true, finish, car)]);
}

#[test]
fn what_came_or_went_around_the_restart_is_told_once() {
    let mut server = start(yard());
    let [around_prop, empty] = [20.0, 0.0].map(|z| server.add_trigger(gate(0.0, z)).unwrap());
    assert_eq!(crossings(&mut server), [(true, around_prop, EntityId(1))]);
    let car = park(&mut server, 0.0, 0.0);
    let mut again = restart(&server, yard_with(|def| def.level.props.clear()));
    assert_eq!(crossings(&mut again), [(false, around_prop, EntityId(1)), (true, empty, car)]);
}

#[test]
fn a_game_that_adds_its_triggers_at_every_start_sees_what_it_would_if_none_were_kept() {
    let mut server = start(yard());
    let (car, mut last_pickup) = (park(&mut server, 0.0, 0.0), TriggerId(0));
    for round in 0..4 {
        let ids = [0.0, 0.0, 20.0].map(|x| server.add_trigger(gate(x, 0.0)).unwrap());
        assert_eq!(ids, [1, 2, 3].map(TriggerId));
        assert_eq!(crossings(&mut server), [(true, ids[0], car), (true, ids[1], car)]);
        assert!(server.remove_trigger(last_pickup).is_err());
        last_pickup = server.add_trigger(gate(-20.0, f64::from(round))).unwrap();
        server = restart(&server, yard());
    }
}

#[test]
fn one_that_is_added_again_later_is_not_doubled_and_all_can_be_left_out() {
    let mut server = start(yard());
    let (car, finish) = (park(&mut server, 0.0, 0.0), server.add_trigger(gate(20.0, 0.0)).unwrap());
    let (mut again, mut bare) =
        (restart(&server, yard()), open(save_of(&server).without_triggers(), yard()).unwrap());
    run(&mut again, 5);
    assert_eq!(again.add_trigger(gate(20.0, 0.0)), Ok(finish));
    [&mut again, &mut bare].into_iter().for_each(|server| put(server, car, 20.0, 0.0));
    assert_eq!([crossings(&mut again), crossings(&mut bare)], [vec![(true, finish, car)], vec![]]);
}

#[test]
fn a_games_own_state_can_hold_ids() {
    let (ids, mut bytes) = ((TriggerId(7), ClientId::LOCAL, EntityId(9)), Vec::new());
    ciborium::into_writer(&ids, &mut bytes).unwrap();
    assert_eq!(ciborium::from_reader(bytes.as_slice()).ok(), Some(ids));
}
