//! Hitches, ropes, winches, slings and lashings.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::car::CarControls;
use fullcircle_sim::joint::{Anchor, JointEnd, JointError};
use fullcircle_sim::level::{LevelEdit, PieceDef, PieceId};
use fullcircle_sim::vehicle::Equipment;
use fullcircle_sim::{Body, DVec3, Definition, EntityId, Shape, Vec3, WorldError, def};

use crate::fleet::*;
use crate::track::*;
use crate::yard::cube;

const GENTLY: CarControls = CarControls { throttle: 0.4, ..RELEASED };

fn span(fleet: &Fleet, holder: EntityId) -> f64 {
    let (joint, point) = (fleet.joint(holder).unwrap(), |body: Body, arm: Vec3| {
        body.position + (body.rotation * arm).as_dvec3()
    });
    let JointEnd::Entity(id, arm) = joint.to else { panic!() };
    point(fleet.body(holder), joint.from).distance(point(fleet.body(id), arm))
}

fn weakened(name: &str, coupling: usize, strength_n: f32) -> Definition {
    changed(name, |model| model.body_mut().unwrap().couplings[coupling].strength_n = strength_n)
}

fn roped(mut fleet: Fleet) -> (Fleet, EntityId, EntityId) {
    let (front, back) = (fleet.stand("hatchback", [0.0; 3]), fleet.stand("saloon", [0.0, 0.0, 10.0]));
    fleet.attach(front, "rope", back).unwrap();
    (fleet, front, back)
}

fn hitched(mut fleet: Fleet) -> (Fleet, EntityId, EntityId) {
    let (tower, trailer) = (fleet.stand("offroader", [0.0; 3]), fleet.stand("trailer", [0.3, 0.0, 5.7]));
    fleet.wait(3.0);
    assert!(fleet.is_all_asleep());
    fleet.attach(tower, "hitch", trailer).unwrap();
    (fleet, tower, trailer)
}

#[test]
fn a_rope_does_nothing_until_it_is_tight_and_then_tows() {
    let (mut fleet, front, back) = roped(Fleet::on_asphalt());
    fleet.drive(0.1, back, COASTING);
    fleet.watch(12.0, front, GENTLY, |fleet| {
        assert!(span(fleet, front) < 7.0 * 1.015);
        assert!(fleet.body(front).position.z < -1.3 || fleet.speed(back) < 0.01);
    });
    assert!(fleet.body(back).position.z < -10.0);
}

#[test]
fn a_rope_breaks_when_it_is_snatched_past_its_strength() {
    // The peak is the speed times the root of the stiffness and the reduced mass, and more with damping.
    for tick_rate in [30, 60, 120] {
        for (speed, holds) in [(2.0, true), (9.0, false)] {
            let (mut fleet, front, back) = roped(Fleet::at_rate(flat(ASPHALT), [], tick_rate));
            fleet.drive(0.1, back, COASTING);
            fleet.throw(front, 0.558, Vec3::NEG_Z * speed);
            fleet.drive(3.0, front, COASTING);
            assert_eq!(fleet.joint(front).is_some(), holds, "{speed} m/s at {tick_rate} Hz");
        }
    }
}

#[test]
fn a_hitch_draws_the_trailer_in_latches_and_brakes_it_with_the_tower() {
    let (mut fleet, tower, trailer) = hitched(Fleet::on_asphalt());
    assert!(fleet.joint(tower).unwrap().length > 0.4);
    fleet.drive(2.0, tower, COASTING);
    assert!(fleet.joint(tower).unwrap().length == 0.0 && fleet.state(trailer).carrier() == Some(tower));
    fleet.watch(12.0, tower, CarControls { steer: 0.15, ..FULL_THROTTLE }, |fleet| {
        assert!(span(fleet, tower) < 0.002)
    });
    assert_near(fleet.read(trailer, "wheel_spin") * 0.3, fleet.speed(trailer).into(), 0.5);
    fleet.drive(0.5, tower, CarControls { brake: 0.6, ..COASTING });
    assert!(fleet.read(trailer, "slip_along") < -0.3);
    fleet.drive(15.0, tower, CarControls { brake: 0.6, ..COASTING });
    assert!(fleet.is_all_asleep() && fleet.joint(tower).is_some());

    // A push on the far end wakes the holder through the joint.
    fleet.0.set_body(trailer, Body { velocity: Vec3::Y, ..fleet.body(trailer) }).unwrap();
    fleet.wait(0.05);
    assert!(!fleet.state(tower).is_asleep());
}

#[test]
fn a_hitch_tears_off_under_more_than_its_strength() {
    for (strength, holds) in [(200_000.0, true), (3_000.0, false)] {
        let (mut fleet, tower, trailer) =
            hitched(Fleet::on(flat(ASPHALT), [weakened("offroader", 0, strength)]));
        fleet.drive(6.0, tower, GENTLY);
        fleet
            .0
            .set_body(
                trailer,
                Body { velocity: fleet.body(trailer).velocity + Vec3::Z * 3.0, ..fleet.body(trailer) },
            )
            .unwrap();
        fleet.drive(3.0, tower, GENTLY);
        assert_eq!(fleet.joint(tower).is_some(), holds);
    }
}

#[test]
fn a_joint_lets_go_when_its_far_end_is_removed_or_moved_away() {
    let (mut fleet, front, back) = roped(Fleet::on_asphalt());
    fleet.wait(3.0);
    fleet.0.remove(back).unwrap();
    fleet.wait(0.05);
    assert!(fleet.joint(front).is_none());

    let (mut fleet, tower, trailer) = hitched(Fleet::on_asphalt());
    fleet.wait(5.0);
    let far = fleet.body(trailer).position + DVec3::Z * 2.0;
    fleet.0.set_body(trailer, Body { position: far, ..fleet.body(trailer) }).unwrap();
    fleet.watch(1.0, tower, fleet.kind(tower).safe_input(), |fleet| {
        assert!(fleet.joint(tower).is_none() && fleet.speed(tower) < 0.3)
    });
}

#[test]
fn a_winch_pulls_a_car_to_a_tree_stalls_at_its_pull_and_pays_out() {
    let tree = piece(Shape::Cylinder { radius_m: 0.4, length_m: 6.0 }, [0.0, 2.0, -20.0]);
    let mut fleet = Fleet::on(with_piece(tree), [Definition::prop("block", cube(3.0, 50_000.0))]);
    let car = fleet.stand("offroader", [0.0; 3]);
    let reel = |reel_in: bool| CarControls {
        equipment: Equipment { reel_in, reel_out: !reel_in, ..Equipment::default() },
        ..COASTING
    };
    fleet.0.attach(car, 1, Anchor::Level([0.0, 0.8, -20.0])).unwrap();
    assert_near(fleet.joint(car).unwrap().length, 20.0 - 0.4 - 2.15, 0.01);
    fleet.drive(10.0, car, reel(true));
    assert_near(fleet.body(car).position.z, -7.5, 0.4);
    fleet.drive(60.0, car, reel(false));
    assert_eq!(fleet.joint(car).unwrap().length, 25.0);

    // Between two things that it cannot move, it holds the pull that it is rated for.
    let truck = fleet.stand("truck", [50.0, 0.0, 0.0]);
    let block = fleet.stand("block", [50.0, 0.0, 15.0]);
    fleet.attach(truck, "winch", block).unwrap();
    fleet.drive(20.0, truck, CarControls { brake: 1.0, handbrake: 1.0, ..reel(true) });
    let stretch = span(&fleet, truck) / f64::from(fleet.joint(truck).unwrap().length) - 1.0;
    assert_near(stretch / 0.015 * 200_000.0, 50_000.0, 2500.0);
}

#[test]
fn a_slung_load_hangs_level_and_the_rotor_bears_it() {
    let mut fleet = Fleet::on_asphalt();
    let helicopter = fleet.stand("helicopter", [0.0; 3]);
    while fleet.body(helicopter).position.y < 8.0 {
        fleet.drive(0.1, helicopter, lever(0.25));
    }
    fleet.drive(5.0, helicopter, lever(0.0));
    let car = fleet.stand("hatchback", fleet.body(helicopter).position.with_y(0.0).into());
    fleet.attach(helicopter, "sling", car).unwrap();
    fleet.drive(20.0, helicopter, lever(0.2));
    fleet.drive(20.0, helicopter, lever(0.0));
    assert!(fleet.body(car).position.y > 15.0 && fleet.body(car).up().y > 0.995, "{:?}", fleet.body(car));
    assert_near(fleet.read(helicopter, "thrust") / 9.81, 2850.0 + 1225.9, 60.0);
}

#[test]
fn a_joint_that_cannot_be_is_refused_and_changes_nothing() {
    let mut fleet = Fleet::on_asphalt();
    let [tower, far, near, car] = [
        ("offroader", [0.0; 3]),
        ("trailer", [0.0, 0.0, 30.0]),
        ("trailer", [0.0, 0.0, 5.4]),
        ("hatchback", [3.0, 0.0, 0.0]),
    ]
    .map(|(name, place)| fleet.stand(name, place));
    let beside = fleet.stand("crate", [1.5, 0.0, 5.4]);
    fleet.throw(near, 0.6, Vec3::X * 3.0);
    let before = fleet.0.hash();
    let cases = [
        (fleet.attach(tower, "hitch", far), JointError::OutOfReach),
        (fleet.attach(tower, "winch", far), JointError::OutOfReach),
        (fleet.attach(tower, "hitch", near), JointError::TooFast),
        (fleet.attach(tower, "winch", tower), JointError::Unsuitable),
        (fleet.attach(near, "lashing 1", beside), JointError::Unsuitable),
        (fleet.0.attach(tower, 0, Anchor::Level([0.0; 3])), JointError::Unsuitable),
        (fleet.0.attach(tower, 1, Anchor::Level([0.0, 9.0, -9.0])), JointError::OutOfReach),
        (fleet.0.attach(tower, 1, Anchor::Level([f64::NAN; 3])), JointError::OutOfReach),
        (fleet.0.attach(tower, 2, Anchor::Entity(car)), JointError::NoSuchCoupling),
        (fleet.0.detach(tower, 0), JointError::Empty),
    ];
    cases.into_iter().enumerate().for_each(|(case, (outcome, error))| {
        assert_eq!(outcome, Err(WorldError::Joint(error)), "case {case}")
    });
    assert_eq!(fleet.0.hash(), before);
    fleet.attach(tower, "winch", car).unwrap();
    assert_eq!(fleet.attach(tower, "winch", near), Err(JointError::InUse.into()));
}

#[test]
fn a_rope_lets_go_when_the_wall_that_it_is_tied_to_is_destroyed() {
    let wall = def!(PieceDef {
        shape: Shape::Box { size_m: [9.0, 4.0, 1.0] },
        at_m: [0.0, 0.0, -20.0],
        rotation_deg: [0.0, 20.0, 0.0],
        surface: ASPHALT,
    });
    let mut fleet = Fleet::on(with_piece(wall), []);
    let car = fleet.stand("offroader", [0.0; 3]);
    fleet.0.attach(car, 1, Anchor::Level([0.0, 0.8, -20.0])).unwrap();
    fleet.wait(3.0);
    assert!(fleet.is_all_asleep() && fleet.joint(car).is_some());
    fleet.0.edit_level(LevelEdit::RemovePiece(PieceId(0))).unwrap();
    fleet.wait(0.05);
    assert!(fleet.joint(car).is_none());
}
