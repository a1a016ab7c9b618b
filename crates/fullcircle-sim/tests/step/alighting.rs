//! Getting out of a seat.

use std::f32::consts::PI;

use fullcircle_assets::presets;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::{Body, Entity, EntityId, Quat, Seat, Vec3, WorldError};

use crate::fleet::*;
use crate::track::*;
use crate::walker::*;

/// The height of the plane's floor.
const HOLD: f32 = 0.85;

fn passenger(fleet: &mut Fleet) -> Entity {
    let id = fleet.stand("person", [500.0, 0.0, 500.0]);
    fleet.0.remove(id).unwrap()
}

fn get_out(fleet: &mut Fleet, entity: EntityId, index: u8) -> Result<EntityId, WorldError> {
    let walker = passenger(fleet);
    fleet.0.alight(&walker, Seat { entity, index }, false).map(|()| walker.id)
}

/// It was put somewhere that it can stay.
#[track_caller]
fn assert_stands(fleet: &mut Fleet, id: EntityId, vehicle: EntityId) {
    let (start, name) = (fleet.place_on(id, vehicle), fleet.kind(vehicle).name().to_owned());
    fleet.wait(1.5);
    let (moved, signals) = (fleet.place_on(id, vehicle).distance(start), fleet.signals(id));
    assert!(
        moved < 0.1 && signals.is_grounded && signals.damage == 0.0,
        "{name}: {start} {moved} {signals:?}"
    );
}

#[test]
fn every_seat_of_a_land_vehicle_lets_out_on_the_ground_at_its_own_side() {
    for name in presets()
        .iter()
        .map(|preset| &preset.name)
        .filter(|name| !["boat", "ferry", "plane"].contains(&name.as_str()))
    {
        let mut fleet = Fleet::on(flat(ASPHALT), [person()]);
        let vehicle = fleet.stand(name, [0.0; 3]);
        fleet.wait(3.0);
        for (index, seat) in (0..).zip(fleet.kind(vehicle).seats().to_vec()) {
            let id = get_out(&mut fleet, vehicle, index).unwrap();
            let place = fleet.place_on(id, vehicle);
            assert!(place.x * seat.x >= 0.0 && place.x.abs() < 2.6, "{name} {index}: {place}");
            // Those in a tank's turret step out onto its deck.
            let floor = if name == "tank" && index > 0 { 1.65 } else { 0.0 };
            assert!((fleet.place(id).y - floor).abs() < 0.01, "{name} {index}: {}", fleet.place(id));
            assert_stands(&mut fleet, id, vehicle);
            fleet.0.remove(id).unwrap();
        }
    }
}

#[test]
fn a_ferry_lets_out_on_its_deck_and_a_small_boat_aboard_or_alongside() {
    let mut fleet = Fleet::on(lake(9.0, &[]), [person()]);
    let (ferry, boat) = (fleet.stand("ferry", [0.0; 3]), fleet.stand("boat", [50.0, 0.0, 0.0]));
    fleet.drive(30.0, ferry, fullcircle_sim::boat::BoatControls { throttle: 1.0, ..Default::default() });
    for index in 0..2 {
        let id = get_out(&mut fleet, ferry, index).unwrap();
        assert_near(fleet.place_on(id, ferry).y, 0.3, 0.03);
        assert_stands(&mut fleet, id, ferry);
    }
    let id = get_out(&mut fleet, boat, 0).unwrap();
    assert!(fleet.place_on(id, boat).length() < 2.5);
    fleet.wait(8.0);
    assert!(
        fleet.body(boat).up().y > 0.9 && (fleet.signals(id).is_grounded || fleet.signals(id).is_swimming)
    );
}

#[test]
fn a_plane_lets_out_beside_its_nose_and_a_car_in_its_hold_lets_out_inside() {
    let mut fleet = Fleet::on(flat(ASPHALT), [person()]);
    let plane = fleet.stand("plane", [0.0; 3]);
    let car = fleet.load("hatchback", plane, [0.0, HOLD, 0.0]);
    fleet.wait(4.0);
    let pilot = get_out(&mut fleet, plane, 0).unwrap();
    assert_stands(&mut fleet, pilot, plane);
    let driver = get_out(&mut fleet, car, 0).unwrap();
    assert_stands(&mut fleet, driver, plane);
    assert_eq!(fleet.state(driver).carrier(), Some(plane));
    assert_near(fleet.place(driver).y, HOLD.into(), 0.15);
}

#[test]
fn a_helicopter_in_the_air_drops_it_clear_at_its_own_speed() {
    let mut fleet = Fleet::on(flat(ASPHALT), [person()]);
    let helicopter = fleet.stand("helicopter", [0.0; 3]);
    fleet.throw(helicopter, 200.0, Vec3::NEG_Z * 30.0);
    let id = get_out(&mut fleet, helicopter, 0).unwrap();
    assert!(fleet.body(id).velocity == Vec3::NEG_Z * 30.0 && fleet.place_on(id, helicopter).length() < 4.0);
    fleet.watch(1.0, id, still(), |fleet| assert!(fleet.0.impacts().is_empty()));
}

#[test]
fn against_a_wall_it_leaves_by_the_other_side_and_never_through_the_wall() {
    let mut fleet = Fleet::on(with_blocks([[[-1.05, 0.0, -9.0], [-1.0, 3.0, 9.0]]]), [person()]);
    let car = fleet.stand("hatchback", [0.0; 3]);
    let id = get_out(&mut fleet, car, 0).unwrap();
    assert!(fleet.place(id).x > 1.0 && fleet.place(id).y.abs() < 0.01, "{}", fleet.place(id));
    assert_stands(&mut fleet, id, car);
}

#[test]
fn boxed_in_it_is_refused_or_forced_onto_the_roof() {
    let sides = [-1.1, 1.0].map(|x| [[x, 0.0, -4.0], [x + 0.1, 4.0, 4.0]]);
    let ends = [-2.1, 2.6].map(|z| [[-2.0, 0.0, z], [2.0, 4.0, z + 0.1]]);
    let mut fleet = Fleet::on(with_blocks(sides.into_iter().chain(ends)), [person()]);
    let car = fleet.stand("hatchback", [0.0; 3]);
    let (walker, hash) = (passenger(&mut fleet), fleet.0.hash());
    assert_eq!(fleet.0.alight(&walker, Seat::driver(car), false), Err(WorldError::NoRoom));
    assert_eq!(fleet.0.hash(), hash);
    fleet.0.alight(&walker, Seat::driver(car), true).unwrap();
    assert_stands(&mut fleet, walker.id, car);
    assert!(fleet.place(walker.id).y > 1.2);
}

#[test]
fn it_gets_out_of_a_car_on_its_roof_its_side_or_a_hillside_upright() {
    for (slope, roll) in [(0.0, PI), (0.0, PI / 2.0), (0.0, -PI / 2.0), (0.35, 0.34), (-0.35, -0.34)] {
        let mut fleet = Fleet::on(ground(2.0, |x, _| (x * slope, ASPHALT)), [person()]);
        let car = fleet.stand("hatchback", [0.0; 3]);
        let rotation = Quat::from_rotation_z(roll);
        fleet.0.set_body(car, Body { rotation, ..crate::yard::at(0.0, 1.0, 0.0) }).unwrap();
        fleet.wait(6.0);
        let id = get_out(&mut fleet, car, 0).unwrap();
        assert!(fleet.body(id).up().y > 0.9999 && fleet.place_on(id, car).length() < 2.2);
        assert_near(fleet.place(id).y, slope * f64::from(fleet.place(id).x), 0.01);
        assert_stands(&mut fleet, id, car);
    }
}

#[test]
fn only_a_walker_that_is_out_of_the_world_can_leave_a_seat_that_exists() {
    let mut fleet = Fleet::on(flat(ASPHALT), [person()]);
    let (car, prop) = (fleet.stand("hatchback", [0.0; 3]), fleet.stand("crate", [9.0, 0.0, 0.0]));
    let (walker, prop) = (passenger(&mut fleet), fleet.0.remove(prop).unwrap());
    let mut alight = |walker, entity, index| fleet.0.alight(walker, Seat { entity, index }, true);
    assert_eq!(alight(&prop, car, 0), Err(WorldError::WrongState(prop.id)));
    assert_eq!(alight(&walker, prop.id, 0), Err(WorldError::NoSuchEntity(prop.id)));
    assert_eq!(alight(&walker, car, 0), Ok(()));
    assert_eq!(alight(&walker, car, 0), Err(WorldError::WrongState(walker.id)));
}
