//! Checkpoints, and being put back on the track. The start is at x = -30, and the next checkpoint near x = 20.

use fullcircle::sim::car::CarControls;
use fullcircle::sim::{Body, DVec3, Input, KindId, Quat, Tuning, def};
use fullcircle_sandbox::Command;

use crate::setup::*;

#[test]
fn a_checkpoint_counts_only_forwards_and_on_the_road() {
    let (mut meeting, car) = Meeting::alone();
    // Round the start over the grass, and then backwards through it.
    for place in [[-36.0, -45.0], [-24.0, -45.0], [-24.0, -25.0], [-36.0, -25.0]] {
        meeting.carry(car, place);
    }
    assert_eq!(meeting.entry("Ada").checkpoint, 0);
    for place in [[-24.0, -25.0], [-36.0, -25.0], [-24.0, -25.0]] {
        meeting.carry(car, place);
    }
    assert_eq!((meeting.entry("Ada").checkpoint, meeting.entry("Ada").laps), (1, 0));

    let next = meeting.standings().checkpoints[1].x;
    for place in [[next - 8.0, -25.0], [next - 8.0, -45.0], [next + 8.0, -45.0], [next + 8.0, -25.0]] {
        meeting.carry(car, place);
    }
    assert_eq!(meeting.entry("Ada").resets, 0);
    meeting.carry(car, [next + 19.0, -25.0]);
    meeting.server.teleport(car, meeting.body(car).position + DVec3::X * 4.0, Quat::IDENTITY).unwrap();
    meeting.tick();
    assert_eq!((meeting.entry("Ada").checkpoint, meeting.entry("Ada").resets), (1, 1));
    assert!(meeting.body(car).position.x < next);
}

#[test]
fn a_car_in_trouble_is_put_back_no_further_on() {
    let (mut meeting, car) = Meeting::alone();
    meeting.carry(car, [-10.0, -25.0]);
    let expect_reset = |meeting: &mut Meeting, seconds: f64, behind: f64| {
        let resets = meeting.entry("Ada").resets;
        meeting.run_until(seconds, |meeting| meeting.entry("Ada").resets > resets);
        let body = meeting.body(car);
        assert!(
            body.up().y > 0.99 && body.forward().x > 0.9 && (body.position.z + 25.0).abs() < 7.0,
            "{body:?}"
        );
        // The line is not quite parallel to the straight.
        assert!((behind - 8.0..behind + 1.0).contains(&body.position.x), "{body:?}");
        body.position.x
    };
    meeting.carry(car, [-10.0, -48.0]);
    meeting.carry(car, [10.0, -48.0]);
    let x = expect_reset(&mut meeting, 3.5, -10.0);

    let floor = meeting.server.world().level().floor().unwrap();
    meeting.server.teleport(car, DVec3::new(x, floor + 0.01, -70.0), Quat::IDENTITY).unwrap();
    let x = expect_reset(&mut meeting, 0.5, x);

    meeting.server.set_tuning(car, &def!(Tuning { power: 0.0 })).unwrap();
    let flat_out = |_: u64| Input::from(CarControls { throttle: 1.0, ..Default::default() });
    meeting.players.get_mut(&1).unwrap().driver = Box::new(flat_out);
    expect_reset(&mut meeting, 4.0, x);

    meeting.server.remove(car).unwrap();
    meeting.run(0.5);
    let ada = meeting.entry("Ada");
    assert!(ada.resets == 4 && ada.car.is_some() && ada.car == meeting.players[&1].client.own(), "{ada:?}");
}

#[test]
fn an_overturned_car_is_righted() {
    let mut meeting = Meeting::new(def!(fullcircle_sandbox::race::Settings { bots: false, ..short(1) }));
    meeting.join(1, "Ada", Some("kart"));
    meeting.players.get_mut(&1).unwrap().driver = Box::new(|_: u64| Input::default());
    meeting.run_to(fullcircle_sandbox::race::Phase::Racing);
    let car = meeting.entry("Ada").car.unwrap();
    meeting
        .server
        .teleport(car, meeting.body(car).position.with_y(0.6), Quat::from_xyzw(1.0, 0.0, 0.0, 0.0))
        .unwrap();
    meeting.run_until(5.0, |meeting| meeting.entry("Ada").resets == 1);
    assert!(meeting.body(car).up().y > 0.99);
}

#[test]
fn a_reset_that_is_asked_for_keeps_clear_of_other_cars_and_refills_nothing() {
    let (mut meeting, car) = Meeting::alone();
    meeting.carry(car, [-10.0, -25.0]);
    meeting.server.set_field(car, "boost.charge", 0.25).unwrap();
    meeting.run(1.0);
    let ask = |meeting: &mut Meeting| {
        meeting.players.get_mut(&1).unwrap().client.send(&Command::Reset.to_bytes()).unwrap();
        meeting.run(0.7);
        meeting.entry("Ada").resets
    };
    assert_eq!((ask(&mut meeting), ask(&mut meeting)), (1, 1));

    let first = meeting.body(car);
    meeting.carry(car, [first.position.x, -25.0]);
    meeting.server.spawn(KindId(0), Body::at(first.position, first.rotation)).unwrap();
    meeting.run(1.0);
    assert_eq!(ask(&mut meeting), 2);
    assert!(meeting.body(car).position.distance(first.position) > 3.0);
    let world = meeting.server.world();
    assert_eq!(world.setting().kinds()[0].value(&world.get(car).unwrap().state, "boost.charge"), Some(0.25));
}
