//! A character that crouches, falls dead, and gets up again.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::character::{CharacterControls, CharacterDef};
use fullcircle_sim::{Body, DVec3, Definition, EntityId, ModelDef, Quat, Ray, Seat, Vec3, def};

use crate::fleet::{Fleet, lake, rebuilt};
use crate::track::{assert_near, flat};
use crate::walker::*;

fn crouched(controls: CharacterControls) -> CharacterControls {
    CharacterControls { crouch: true, ..controls }
}

/// The height of its top at a place, as a ray finds it.
fn top(fleet: &Fleet, at: Vec3) -> f32 {
    let ray = Ray::new(at.as_dvec3().with_y(3.0), Vec3::NEG_Y, 9.0).unwrap();
    3.0 - fleet.0.cast_ray(&ray, |_| true).unwrap().distance
}

fn middle(fleet: &Fleet, id: EntityId) -> Vec3 {
    fleet.place(id) + fleet.body(id).up() * 0.9
}

fn overlap(fleet: &Fleet, id: EntityId) -> f32 {
    let (kind, body) = (fleet.kind(id).in_posture(fleet.state(id)), fleet.body(id));
    fleet.0.level().deepest_overlap(kind, body.position, body.rotation).map_or(0.0, Vec3::length)
}

fn kill(fleet: &mut Fleet, id: EntityId, velocity: Vec3) {
    fleet.0.push(id, velocity * 80.0, None).and(fleet.0.damage(id, 1e3)).unwrap();
}

fn assert_gets_up(fleet: &mut Fleet, id: EntityId) {
    let lay = middle(fleet, id);
    fleet.0.repair(id).unwrap();
    fleet.watch(1.0, id, still(), |fleet| assert!(overlap(fleet, id) < 0.011));
    let (signals, feet) = (fleet.signals(id), fleet.place(id));
    assert!(signals.is_grounded && !(signals.is_down || signals.is_crouching), "{signals:?}");
    assert!(
        fleet.body(id).up().y > 0.9999 && feet.y.abs() < 0.01 && feet.distance(lay) < 0.6,
        "{feet} {lay}"
    );
}

#[test]
fn it_crouches_under_a_roof_and_stays_down_until_there_is_room() {
    for (mut fleet, id) in on_foot(with_blocks([[[1.0, 1.3, -5.0], [3.0, 1.5, 5.0]]]), [0.0; 3]) {
        assert_near(top(&fleet, Vec3::ZERO), 1.8, 0.01);
        fleet.drive(0.1, id, crouched(still()));
        assert_near(top(&fleet, Vec3::ZERO), 1.2, 0.01);
        fleet.drive(1.0, id, walk(Vec3::X));
        assert_near(fleet.place(id).x, 0.7, 0.02);
        fleet.drive(1.2, id, crouched(run(Vec3::X)));
        assert_near(fleet.speed(id), 1.0, 0.01);
        fleet.drive(1.5, id, still());
        assert!(fleet.signals(id).is_crouching && fleet.is_all_asleep());
        fleet.watch(2.0, id, walk(Vec3::X), |fleet| {
            assert!(fleet.signals(id).is_crouching || fleet.place(id).x > 3.2);
            assert!(overlap(fleet, id) < 0.011);
        });
        assert!(!fleet.signals(id).is_crouching && fleet.speed(id) > 1.99);
    }
}

#[test]
fn the_dead_fall_the_way_that_they_were_hit_and_sleep_and_get_up_when_repaired() {
    for (blow, way) in [(Vec3::ZERO, Vec3::Z), (Vec3::X * 0.1, Vec3::X), (Vec3::NEG_Z * 2.0, Vec3::NEG_Z)] {
        for (mut fleet, id) in on_foot(flat(ASPHALT), [0.0; 3]) {
            fleet.wait(1.0);
            kill(&mut fleet, id, blow);
            let mut was = fleet.place(id);
            fleet.watch(3.5, id, run(Vec3::NEG_X), |fleet| {
                assert!(std::mem::replace(&mut was, fleet.place(id)).distance(was) < 0.15);
            });
            let head = fleet.body(id).up();
            assert!(head.dot(way) > 0.95 && head.y.abs() < 0.01, "{} Hz {blow} {head}", fleet.rate());
            assert!(fleet.is_all_asleep() && fleet.signals(id).is_fallen, "{} Hz {blow}", fleet.rate());
            assert!((0.29..0.49).contains(&top(&fleet, middle(&fleet, id))));
            assert_gets_up(&mut fleet, id);
        }
    }
}

#[test]
fn one_who_dies_against_a_wall_still_ends_on_the_ground_and_gets_up_clear_of_it() {
    for (mut fleet, id) in on_foot(with_blocks([[[0.31, -1.0, -9.0], [0.4, 4.0, 9.0]]]), [0.0; 3]) {
        kill(&mut fleet, id, Vec3::X);
        fleet.wait(5.0);
        assert!(fleet.is_all_asleep() && middle(&fleet, id).y < 0.3, "{}", middle(&fleet, id));
        // Lying along the wall, there is no room to stand on the spot.
        let along = Body::at(DVec3::new(0.06, 0.15, 0.0), Quat::from_xyzw(1.0, 0.0, 0.0, 1.0).normalize());
        fleet.0.set_body(id, along).unwrap();
        assert_gets_up(&mut fleet, id);
        assert!(fleet.place(id).x < 0.02);
    }
}

#[test]
fn one_who_dies_under_a_low_roof_stays_under_it() {
    for (mut fleet, id) in on_foot(with_blocks([[[1.0, 1.3, -5.0], [9.0, 1.4, 5.0]]]), [0.0; 3]) {
        fleet.drive(3.0, id, crouched(walk(Vec3::X)));
        kill(&mut fleet, id, Vec3::ZERO);
        fleet.watch(3.0, id, still(), |fleet| assert!(overlap(fleet, id) < 0.03));
        assert!(fleet.is_all_asleep() && fleet.body(id).up().y.abs() < 0.01);
        fleet.0.repair(id).unwrap();
        fleet.wait(0.5);
        assert!(
            fleet.signals(id).is_crouching && fleet.signals(id).is_grounded && overlap(&fleet, id) == 0.0
        );
    }
}

#[test]
fn the_living_walk_over_the_dead() {
    for (mut fleet, id) in on_foot(flat(ASPHALT), [-2.0, 0.0, 0.3]) {
        let dead = fleet.stand("person", [0.0; 3]);
        kill(&mut fleet, dead, Vec3::ZERO);
        fleet.wait(3.0);
        let lay = middle(&fleet, dead);
        fleet.drive(2.5, id, walk(Vec3::X));
        assert!(fleet.place(id).x > 2.5 && middle(&fleet, dead).distance(lay) < 0.1);
    }
}

#[test]
fn the_dead_float_and_swim_again_when_repaired() {
    let mut fleet = Fleet::on(lake(20.0, &[]), [person()]);
    let id = fleet.stand("person", [0.0, -1.3, 0.0]);
    kill(&mut fleet, id, Vec3::ZERO);
    fleet.wait(10.0);
    assert!(middle(&fleet, id).y.abs() < 0.3, "{}", middle(&fleet, id));
    fleet.0.repair(id).unwrap();
    fleet.wait(3.0);
    assert!(fleet.signals(id).is_swimming && !fleet.signals(id).is_crouching);
}

#[test]
fn a_fall_needs_nothing_but_the_state() {
    let mut fleet = Fleet::on(flat(ASPHALT), [person()]);
    let id = fleet.stand("person", [0.0; 3]);
    kill(&mut fleet, id, Vec3::new(3.0, 2.0, 1.0));
    for tick in 0..150 {
        if tick == 100 {
            fleet.0.repair(id).unwrap();
        }
        let mut copy = rebuilt(&fleet.0, fleet.0.entities());
        copy.step(&[]);
        fleet.0.step(&[]);
        assert_eq!(copy.get(id), fleet.0.get(id));
    }
}

#[test]
fn one_who_got_in_crouching_gets_out_standing() {
    let mut fleet = Fleet::on(flat(ASPHALT), [person()]);
    let (id, car) = (fleet.stand("person", [9.0, 0.0, 0.0]), fleet.stand("hatchback", [0.0; 3]));
    fleet.drive(0.1, id, crouched(still()));
    let walker = fleet.0.remove(id).unwrap();
    fleet.0.alight(&walker, Seat::driver(car), false).unwrap();
    assert!(!fleet.signals(id).is_crouching);
}

#[test]
fn the_defaults_suit_any_size_and_a_crouch_that_cannot_work_is_refused() {
    let check = |def: CharacterDef| Definition::new("it", ModelDef::Character(def.into())).check();
    for (height_m, radius_m, step_m) in
        [(0.3, 0.05, 0.025), (0.3, 0.1, 0.1), (20.0, 6.6, 6.6), (20.0, 0.05, 0.1)]
    {
        check(def!(CharacterDef { height_m, radius_m, step_m })).unwrap();
    }
    for height in [0.9, 1.9, f32::NAN] {
        assert_eq!(
            check(def!(CharacterDef { crouch_height_m: Some(height) })).unwrap_err().field,
            "crouch_height_m"
        );
    }
}
