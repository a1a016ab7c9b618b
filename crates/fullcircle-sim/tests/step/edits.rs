//! What a game does to entities between ticks.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::car::CarControls;
use fullcircle_sim::vehicle::Equipment;
use fullcircle_sim::{BlastDef, Body, DVec3, EntityId, Quat, Ray, Shape, Vec3, Volume, WorldError, def};

use crate::fleet::*;
use crate::track::*;
use crate::walker::*;
use crate::weapons::*;

#[test]
fn a_teleport_takes_trailer_cargo_and_riders_along_and_leaves_the_rest() {
    let mut fleet = Fleet::on(flat(ASPHALT), [person()]);
    let (car, trailer) = (fleet.stand("offroader", [0.0; 3]), fleet.stand("trailer", [0.0, 0.0, 5.4]));
    fleet.wait(0.5);
    fleet.attach(car, "hitch", trailer).unwrap();
    fleet.wait(2.0);
    let (cargo, rider) =
        (fleet.load("crate", trailer, [0.0, 1.2, 0.0]), fleet.load("person", car, [0.0, 2.1, 0.5]));
    let bystander = fleet.stand("crate", [2.0, 0.0, 0.0]);
    fleet.wait(8.0);
    let (train, left) = ([car, trailer, cargo, rider], fleet.state(bystander).clone());
    let before = train.map(|id| fleet.place_on(id, car));
    let (to, turn) = (fleet.body(car).position + DVec3::new(900.0, 0.0, -40.0), Quat::from_rotation_y(2.0));
    assert_eq!(fleet.0.teleport(car, to, turn * fleet.body(car).rotation).unwrap(), train);
    fleet.wait(3.0);
    assert!(fleet.body(car).position.distance(to) < 0.02 && fleet.joint(car).is_some());
    train.into_iter().zip(before).for_each(|(id, was)| assert!(fleet.place_on(id, car).distance(was) < 0.02));
    assert_eq!(*fleet.state(bystander), left);
}

#[test]
fn a_push_changes_speed_and_spin_by_mass_and_arm_up_to_what_a_state_holds() {
    let mut fleet = Fleet::on_asphalt();
    let id = fleet.stand("crate", [0.0; 3]);
    fleet.wait(2.0);
    fleet.0.push(id, Vec3::X * 50.0, Some(fleet.body(id).position + DVec3::Z * 0.4)).unwrap();
    assert_near(fleet.body(id).velocity.x, 2.0, 0.001);
    assert_near(fleet.body(id).angular_velocity.y, 50.0 * 0.4 / (25.0 * 0.64 / 6.0), 0.001);
    assert!(!fleet.is_all_asleep());
    let can = fleet.stand("can", [9.0, 0.0, 0.0]);
    fleet.0.push(can, Vec3::splat(1e12), Some(DVec3::X * 900.0)).unwrap();
    assert_near(fleet.speed(can), Body::MAX_SPEED.into(), 0.01);
    assert_near(fleet.body(can).angular_velocity.length(), Body::MAX_SPIN.into(), 0.01);
}

#[test]
fn a_push_throws_a_character_off_its_feet() {
    for (mut fleet, id) in on_foot(flat(ASPHALT), [0.0; 3]) {
        fleet.wait(1.0);
        fleet.0.push(id, Vec3::Y * 80.0 * 6.0, Some(DVec3::X)).unwrap();
        fleet.wait(0.6);
        assert_near(fleet.place(id).y, 36.0 / 2.0 / 9.81, 0.03);
        assert_eq!(fleet.body(id).rotation, Quat::IDENTITY);
    }
}

#[test]
fn damage_adds_up_in_hit_points_to_a_wreck_of_any_vehicle() {
    let mut fleet = Fleet::on(flat(ASPHALT), [person()]);
    for name in ["hatchback", "apc", "helicopter", "plane", "boat", "trailer", "person"] {
        let id = fleet.stand(name, [0.0; 3]);
        for (points, damage) in [(0.0, 0.0), (1e-9, 0.001), (50.0, 0.501), (f32::MAX, 1.0)] {
            fleet.0.damage(id, points).unwrap();
            assert_near(fleet.damage(id), damage, 1e-4);
        }
        fleet.0.repair(id).unwrap();
        assert_eq!(fleet.damage(id), 0.0);
    }
}

#[test]
fn a_wreck_does_not_work_its_ramp() {
    let mut fleet = Fleet::on_asphalt();
    let id = fleet.stand("truck", [0.0; 3]);
    let equipment = Equipment { lower_ramp: true, ..Equipment::default() };
    let mut opened = |points: f32| {
        fleet.0.repair(id).and(fleet.0.damage(id, points)).unwrap();
        fleet.drive(1.0, id, CarControls { equipment, ..RELEASED });
        fleet.kind(id).ramp_open(fleet.state(id)).unwrap()
    };
    assert!(opened(100.0) == 0.0 && opened(99.0) > 0.0);
}

#[test]
fn a_bad_edit_or_query_is_an_error_and_changes_nothing() {
    let mut fleet = Fleet::on(flat(ASPHALT), [fitted("apc", [fuel(60.0), turret(1, gun())])]);
    let (id, gone) = (fleet.stand("apc", [0.0; 3]), fleet.stand("crate", [9.0, 0.0, 0.0]));
    let Fleet(mut world) = fleet;
    let state = world.remove(gone).unwrap().state;
    let (hash, upright) = (world.hash(), Quat::IDENTITY);
    for stale in [gone, EntityId(u64::MAX), id.made(1).unwrap()] {
        let results = [
            world.teleport(stale, DVec3::ZERO, upright).map(drop),
            world.push(stale, Vec3::X, None),
            world.damage(stale, 1.0),
            world.repair(stale),
            world.set_field(stale, "tank.level", 1.0),
            world.set_state(stale, state.clone()),
            world.mirror(stale, Body::default()).map(drop),
        ];
        assert!(results.into_iter().all(|result| result == Err(WorldError::NoSuchEntity(stale))));
    }
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        let (vector, place) = (Vec3::X * bad, DVec3::X * f64::from(bad));
        let results = [
            world.teleport(id, place, upright).map(drop),
            world.teleport(id, DVec3::ZERO, upright * bad).map(drop),
            world.push(id, vector, None),
            world.push(id, Vec3::X, Some(place)),
            world.damage(id, bad),
            world.set_field(id, "tank.level", bad.into()),
            world.explode(place, &blast()).map(drop),
            world.explode(DVec3::ZERO, &def!(BlastDef { radius_m: bad, ..blast() })).map(drop),
            Ray::new(place, Vec3::X, 1.0).map(drop),
            Ray::new(DVec3::ZERO, Vec3::ZERO * bad, 1.0).map(drop),
            Ray::new(DVec3::ZERO, Vec3::X, bad).map(drop),
            Volume::new(&Shape::Sphere { radius_m: bad }, DVec3::ZERO, upright).map(drop),
        ];
        assert!(results.iter().all(Result::is_err), "{results:?}");
    }
    for path in ["", "level", "tank.", "position[0]", "asleep", "gun.shot", "gun.heading[0]", "made"] {
        assert_eq!(world.set_field(id, path, 0.0), Err(WorldError::NoSuchField(path.into())));
    }
    assert_eq!(world.set_state(id, state), Err(WorldError::WrongState(id)));
    assert_eq!(world.hash(), hash);
}
