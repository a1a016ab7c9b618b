//! Watched vehicles that are drawn past their newest update.

use fullcircle::Tier;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::{Body, DVec3, EntityId, Input, Quat, Vec3};
use fullcircle_lab::{Link, Rig};

use crate::setup::*;

/// Two cars side by side and so far apart, on the same swerving course.
fn pair(link: Link, apart: f64) -> (Rig, EntityId) {
    fn swerving(tick: u64) -> Input {
        let throttle = if tick < 60 { 0.0 } else { 0.6 };
        CarControls { throttle, steer: 0.12 * (tick as f32 / 25.0).cos(), ..Default::default() }.into()
    }
    let mut rig = rig_in(car_park(), link, chosen_seed());
    let [own, other] = [0.0, apart].map(|x| park(&mut rig, x, 400.0));
    [own, other].into_iter().for_each(|car| _ = board(&mut rig, car, 0, swerving));
    (rig, other)
}

/// The ticks by which a car is drawn behind the player's own.
fn lateness(rig: &Rig, other: EntityId) -> f64 {
    let view = rig.players[0].client.view();
    assert_eq!(view.get(other).unwrap().tier, Tier::Watched);
    view.own().unwrap().tick - view.get(other).unwrap().tick
}

#[test]
fn a_rival_beyond_the_predicted_range_is_drawn_where_it_is_now() {
    let (mut rig, other) = pair(bad_link(), 70.0);
    rig.run(15.0).unwrap();
    assert!(lateness(&rig, other).abs() < 0.01 && body(&rig, other).velocity.length() > 15.0);
    let errors = rig.finish().unwrap().rival_error_m;
    assert!(errors.count > 1000 && errors.p99 < 0.3, "{errors:?}");
}

#[test]
fn a_distant_vehicle_is_still_drawn_between_its_updates() {
    let (mut rig, other) = pair(bad_link(), 300.0);
    rig.run(15.0).unwrap();
    assert!(lateness(&rig, other) > 20.0);
    assert!(rig.finish().unwrap().watched_error_m.p99 < 0.03);
}

#[test]
fn a_client_that_predicts_nothing_draws_rivals_as_late_as_itself() {
    let mut rig = rig(bad_link());
    rig.client_config.replay_budget = 0;
    let [own, other] = [0.0, 70.0].map(|x| park(&mut rig, x, 400.0));
    [own, other].into_iter().for_each(|car| _ = board(&mut rig, car, 0, flat_out));
    rig.run(8.0).unwrap();
    assert!(lateness(&rig, other).abs() < 1.0);
}

#[test]
fn a_vehicle_that_changes_its_rate_under_loss_never_stands_still() {
    for (seed, (from, heading)) in
        (chosen_seed()..).zip([(-380.0, 0.0), (-730.0, 0.0), (-530.0, 180.0)].repeat(3))
    {
        let mut rig = rig_in(car_park(), Link::new(150.0, 10.0, 0.25), seed);
        let own = park(&mut rig, 0.0, 400.0);
        board(&mut rig, own, 0, on_the_brakes);
        rig.run(3.0).unwrap();
        let (other, turn) = (park(&mut rig, 0.0, 0.0), Quat::from_rotation_y(f32::to_radians(heading)));
        let start = Body::at(DVec3::new(0.0, body(&rig, other).position.y, 400.0 + from), turn);
        rig.server.set_body(other, Body { velocity: turn * Vec3::NEG_Z * 20.0, ..start }).unwrap();
        rig.server.drive(other, CarControls { throttle: 0.2, ..Default::default() }.into()).unwrap();
        rig.run(2.0).unwrap();
        let drawn = |rig: &Rig| rig.players[0].client.view().get(other).unwrap().body.position;
        for _ in 0..50 {
            let was = drawn(&rig);
            rig.run(0.1).unwrap();
            let share = drawn(&rig).distance(was) / f64::from(0.1 * body(&rig, other).velocity.length());
            assert!((0.55..1.6).contains(&share), "{share} of its speed, from {from} m on seed {seed}");
        }
    }
}
