//! What cannot work is refused, by name.

use fullcircle_assets::presets;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::car::{CarControls, CarDef};
use fullcircle_sim::level::{Level, LevelDef, MeshDef, PropPlace, SurfaceId};
use fullcircle_sim::{
    Body, DVec3, EntityId, KindId, Quat, Setting, SettingDef, Shape, Vec3, World, WorldError, def,
};

use crate::fleet::Fleet;
use crate::track::*;

#[test]
fn a_car_that_cannot_work_is_refused_with_its_field() {
    type Spoil = fn(&mut CarDef);
    let cases: [(&str, Spoil); 9] = [
        ("body.mass_kg", |car| car.body.mass_kg = 0.0),
        ("body.friction", |car| car.body.friction = f32::NAN),
        ("body.shapes", |car| car.body.shapes.clear()),
        ("body.shapes.1.shape.sphere.radius_m", |car| {
            car.body.shapes[1].shape = Shape::Sphere { radius_m: -1.0 }
        }),
        ("engine.torque_curve_rpm_nm", |car| car.engine.torque_curve_rpm_nm.reverse()),
        ("gearbox.ratios", |car| car.gearbox.ratios.reverse()),
        ("gearbox.automatic.up_rpm", |car| car.engine.limit_rpm = 5000.0),
        ("axles.1.suspension.spring_n_m", |car| car.axles[1].suspension.spring_n_m = 1e9),
        ("axles", |car| car.axles[1].ahead_m = 0.3),
    ];
    for (field, spoil) in cases {
        assert_eq!(tuned("hatchback", spoil).check().unwrap_err().field, field);
    }
}

#[test]
fn a_level_that_cannot_work_is_refused_with_its_field() {
    type Spoil = fn(&mut LevelDef);
    let cases: [(&str, Spoil); 6] = [
        ("surfaces", |level| level.surfaces.clear()),
        ("terrains.0.heights", |level| level.terrains[0].heights.truncate(300)),
        ("terrains.0.surfaces", |level| level.terrains[0].surfaces[9] = SurfaceId(200)),
        ("terrains.0.cell_m", |level| level.terrains[0].cell_m = f32::NAN),
        ("meshes.0.triangles", |level| level.meshes.push(def!(MeshDef { triangles: vec![[0, 1, 2]] }))),
        ("pieces.0.shape.hull.points_m", |level| {
            let shape =
                Shape::Hull { points_m: vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0]] };
            level.pieces.push(piece(shape, [0.0; 3]));
        }),
    ];
    for (field, spoil) in cases {
        let mut level = flat(ASPHALT);
        spoil(&mut level);
        assert_eq!(Level::new(&level).err().unwrap().field, field);
    }
}

#[test]
fn a_bad_body_or_a_stale_id_is_an_error_and_changes_nothing() {
    let Track { mut world, car } = Track::on_asphalt(hatchback());
    let (hash, good) = (world.hash(), Body::default());
    let bad = [
        Body { position: DVec3::NAN, ..good },
        Body { position: DVec3::X * 2e6, ..good },
        Body { velocity: Vec3::INFINITY, ..good },
        Body { angular_velocity: Vec3::Y * 100.0, ..good },
        Body { rotation: Quat::NAN, ..good },
        Body { rotation: Quat::IDENTITY * 2.0, ..good },
    ];
    for body in bad {
        assert!(world.spawn(KindId(0), body).is_err() && world.set_body(car, body).is_err(), "{body:?}");
    }
    assert_eq!(world.spawn(KindId(9), good), Err(WorldError::NoSuchKind(KindId(9))));
    assert_eq!(world.hash(), hash);
    world.remove(car).unwrap();
    assert_eq!(world.spawn(KindId(0), good), Ok(EntityId(2)));
    assert_eq!(world.set_body(car, good), Err(WorldError::NoSuchEntity(car)));
}

#[test]
fn one_bad_prop_leaves_all_of_them_unplaced() {
    let prop = |kind: &str, x: f64| def!(PropPlace { kind: kind.into(), at_m: [x, 1.0, 0.0] });
    for bad in [prop("unicorn", 5.0), prop("crate", f64::NAN)] {
        let level = def!(LevelDef { props: vec![prop("crate", 0.0), bad], ..flat(ASPHALT) });
        let Fleet(mut world) = Fleet::on(level, []);
        assert!(world.place_props().is_err());
        assert_eq!(world.entities().len(), 0);
    }
}

#[test]
fn a_state_of_another_kind_holds_no_joints() {
    let mut fleet = Fleet::on_asphalt();
    let (truck, prop) = (fleet.stand("truck", [0.0; 3]), fleet.stand("crate", [9.0, 0.0, 0.0]));
    assert_eq!(fleet.kind(truck).joints(fleet.state(prop)).count(), 0);
}

fn one_car() -> (World, EntityId) {
    let mut world = World::new(Setting::new(SettingDef::new(flat(ASPHALT), presets())).unwrap());
    let car = world.spawn(KindId(0), Body::at(DVec3::Y, Quat::IDENTITY)).unwrap();
    (world, car)
}

#[test]
fn a_spawn_never_takes_the_place_of_another_entity() {
    let (mut world, car) = one_car();
    let mut last = world.get(car).unwrap().clone();
    last.id = EntityId(u64::MAX);
    world.restore(last).unwrap();
    assert!(matches!(world.spawn(KindId(0), Body::at(DVec3::Y, Quat::IDENTITY)), Err(WorldError::OutOfIds)));
}

#[test]
fn of_two_inputs_for_one_seat_the_later_counts_even_if_it_is_the_one_held() {
    let (mut once, car) = one_car();
    let [gentle, hard] = [0.2, 1.0].map(|throttle| CarControls { throttle, ..Default::default() }.into());
    once.step(&[(car, gentle)]);
    let mut twice = once.clone();
    once.step(&[(car, gentle)]);
    twice.step(&[(car, hard), (car, gentle)]);
    assert_eq!(twice.hash(), once.hash());
}
