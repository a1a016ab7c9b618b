//! Bodies that another physics engine moves.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::{Body, DVec3, Definition, Impulse, ModelDef, Quat, Seat, Vec3, WorldError, def};

use crate::fleet::*;
use crate::track::*;
use crate::weapons::*;
use crate::yard::{at, cube};

pub fn proxy() -> Definition {
    Definition::new("proxy", ModelDef::Proxy(cube(1.0, 80.0)))
}

#[test]
fn a_proxy_is_told_of_all_the_momentum_that_it_took() {
    let mut fleet = Fleet::on(bare_level(), [proxy()]);
    let id = fleet.launch("proxy", [0.0; 3], Vec3::ZERO);
    let thrown = fleet.launch("crate", [-1.5, 0.0, 0.6], Vec3::X * 12.0);
    let (mut linear, mut angular) = (Vec3::ZERO, Vec3::ZERO);
    fleet.watch(0.5, id, (), |fleet| {
        fleet
            .0
            .impulses()
            .iter()
            .for_each(|taken| (linear, angular) = (linear + taken.linear, angular + taken.angular));
    });
    assert!(linear.x > 100.0 && angular.y > 10.0, "{linear} {angular}");
    assert!(
        (linear + fleet.body(thrown).velocity * 25.0).distance(Vec3::new(12.0, -9.81 * 0.5, 0.0) * 25.0)
            < 0.2
    );
    assert!(linear.distance(fleet.body(id).velocity * 80.0) < 0.1);
    assert!(angular.distance(fleet.body(id).angular_velocity * 80.0 / 6.0) < 0.1);
}

#[test]
fn a_still_proxy_sleeps_in_the_air_or_the_ground_until_its_host_moves_it() {
    let mut fleet = Fleet::on(flat(ASPHALT), [proxy()]);
    let places = [at(0.0, 0.1, 0.0), Body { rotation: Quat::from_rotation_y(0.7), ..at(0.2, 0.8, 0.0) }];
    let ids = places.map(|place| fleet.launch("proxy", place.position.into(), Vec3::ZERO));
    for tick in 0..60 {
        let changed = [0, 1].map(|index| fleet.0.mirror(ids[index], places[index]).unwrap());
        assert_eq!(changed, [false, tick == 0]);
        fleet.0.step(&[]);
        assert!(fleet.0.impulses().is_empty());
    }
    assert!(fleet.is_all_asleep());
    assert_eq!(fleet.0.mirror(ids[0], at(0.0, 0.11, 0.0)), Ok(true));
    assert_eq!(fleet.0.awake().len(), 1);
    let car = fleet.stand("saloon", [9.0, 0.0, 0.0]);
    assert_eq!(fleet.0.mirror(car, places[0]), Err(WorldError::NotAProxy(car)));
}

#[test]
fn a_proxy_that_its_host_walks_shoves_a_crate_and_feels_its_friction() {
    let mut fleet = Fleet::on(flat(ASPHALT), [proxy()]);
    let (id, load) = (fleet.launch("proxy", [0.0; 3], Vec3::ZERO), fleet.stand("crate", [1.0, 0.0, 0.0]));
    let mut felt = 0.0;
    for tick in 0..180 {
        fleet.0.mirror(id, Body { velocity: Vec3::X, ..at(f64::from(tick) / 60.0, 0.5, 0.0) }).unwrap();
        fleet.0.step(&[]);
        felt += fleet.0.impulses().iter().filter(|_| tick >= 120).map(|taken| taken.linear.x).sum::<f32>();
    }
    assert_near(fleet.body(load).position.x, 3.9, 0.03);
    assert_near(felt, -0.6 * 25.0 * 9.81, 30.0);
}

#[test]
fn a_push_or_a_blast_is_left_to_the_host_and_reported_once() {
    let mut fleet = Fleet::on(flat(ASPHALT), [proxy()]);
    let id = fleet.launch("proxy", [0.0, 1.0, 0.0], Vec3::ZERO);
    fleet.0.push(id, Vec3::X * 5.0, Some(DVec3::new(0.0, 1.0, 2.0))).unwrap();
    fleet.0.explode(DVec3::new(0.0, 1.0, -4.5), &blast()).unwrap();
    fleet.0.step(&[]);
    let [push, blast] = fleet.0.impulses() else { panic!("{:?}", fleet.0.impulses()) };
    assert_eq!(*push, def!(Impulse { entity: id, linear: Vec3::X * 5.0, angular: Vec3::Y * 10.0 }));
    assert_near(blast.linear.z, 750.0, 1.0);
    fleet.0.step(&[]);
    assert!(fleet.0.impulses().is_empty() && fleet.speed(id) == 0.0);
}

#[test]
fn a_reset_forgets_the_pushes_that_were_left_to_the_host() {
    let mut fleet = Fleet::on(flat(ASPHALT), [proxy()]);
    let id = fleet.launch("proxy", [0.0, 1.0, 0.0], Vec3::ZERO);
    fleet.0.push(id, Vec3::X, None).unwrap();
    fleet.0.reset(0);
    fleet.0.step(&[]);
    assert!(fleet.0.impulses().is_empty());
}

#[test]
fn a_proxy_gets_out_of_a_seat_onto_the_ground() {
    let mut fleet = Fleet::on(flat(ASPHALT), [proxy()]);
    let (car, id) = (fleet.stand("saloon", [0.0; 3]), fleet.launch("proxy", [9.0; 3], Vec3::ZERO));
    let walker = fleet.0.remove(id).unwrap();
    fleet.0.alight(&walker, Seat::driver(car), false).unwrap();
    assert_near(fleet.place(id).y, 0.5, 0.001);
    assert_near(fleet.place(id).x, -1.5, 0.2);
}
