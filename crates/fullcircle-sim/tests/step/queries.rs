//! Rays and volumes, near the origin and far from it.

use fullcircle_sim::level::{LevelDef, PieceId};
use fullcircle_sim::projectile::ProjectileDef;
use fullcircle_sim::{Body, DVec3, EntityId, Quat, Ray, Shape, Vec3, Volume, def};

use crate::fleet::*;
use crate::track::*;
use crate::walker::*;
use crate::weapons::*;

/// Along X from the level's origin: a crate at 10, a person at 20 and a wall at 30. Awake, and then asleep.
fn each_range(check: impl Fn(&Fleet, DVec3, [EntityId; 2])) {
    for origin_m in [[0; 3], [100_000, -2000, -100_000]] {
        let level = def!(LevelDef { origin_m, ..with_blocks([[[30.0, 0.0, -5.0], [31.0, 3.0, 5.0]]]) });
        let mut fleet = Fleet::on(level, [person(), shell(ProjectileDef::default())]);
        let ids = [("crate", 10.0), ("person", 20.0)].map(|(name, x)| fleet.stand(name, [x, 0.0, 0.0]));
        for _ in 0..2 {
            check(&fleet, fleet.0.level().origin(), ids);
            fleet.wait(2.0);
            assert!(fleet.is_all_asleep());
        }
    }
}

#[test]
fn a_ray_meets_the_first_thing_that_it_accepts_within_its_length() {
    each_range(|fleet, origin, [first, second]| {
        let ray = |x: f64, length| Ray::new(origin + DVec3::new(x, 0.5, 0.0), Vec3::X * 3.0, length).unwrap();
        let hit = fleet.0.cast_ray(&ray(0.0, 50.0), |_| true).unwrap();
        assert!(hit.entity == Some(first) && hit.normal.distance(Vec3::NEG_X) < 1e-3);
        assert_near(hit.distance, 9.6, 0.001);
        assert_near(hit.point.x - origin.x, 9.6, 0.001);
        assert_eq!(fleet.0.cast_ray(&ray(0.0, 9.59), |_| true), None);
        assert_eq!(fleet.0.cast_ray(&ray(0.0, 0.0), |_| true), None);
        let from_inside = fleet.0.cast_ray(&ray(10.0, 50.0), |_| true).unwrap();
        assert_eq!(from_inside.entity, Some(second));
        assert_near(from_inside.distance, 9.7, 0.001);
        let wall = fleet.0.cast_ray(&ray(0.0, 50.0), |_| false).unwrap();
        assert_eq!((wall.entity, wall.piece), (None, Some(PieceId(0))));
        assert_near(wall.distance, 30.0, 0.001);
        assert_eq!(fleet.0.cast_ray(&ray(25.0, 50.0), |_| true).unwrap().entity, None);
        assert_near(
            fleet.0.cast_ray(&ray(-9000.0, Ray::LONGEST), |_| true).unwrap().point.x - origin.x,
            9.6,
            0.002,
        );
    });
}

#[test]
fn a_ray_grazes_an_edge_to_the_millimetre_and_meets_the_ground_at_any_slant() {
    each_range(|fleet, origin, [first, _]| {
        let beside = |z: f64| Ray::new(origin + DVec3::new(-3000.0, 0.5, z), Vec3::X, 3015.0).unwrap();
        assert_eq!(fleet.0.cast_ray(&beside(0.398), |_| true).unwrap().entity, Some(first));
        assert_eq!(fleet.0.cast_ray(&beside(0.402), |_| true), None);
        for reach in [0.0, 8.0, 100.0, 5000.0] {
            let ray = Ray::new(origin + DVec3::Y * 8.0, Vec3::new(-reach, -8.0, reach), 9000.0).unwrap();
            let hit = fleet.0.cast_ray(&ray, |_| true).unwrap();
            assert_near(hit.point.y, origin.y, 0.001);
        }
    });
}

#[test]
fn a_ray_meets_an_entity_where_it_is_posed() {
    let mut fleet = Fleet::on_asphalt();
    let car = fleet.stand("saloon", [50.0, 0.0, 0.0]);
    let ray = Ray::new(DVec3::Y * 0.6, Vec3::NEG_Z, 40.0).unwrap();
    let earlier = Body { position: fleet.body(car).position.with_x(0.0).with_z(-20.0), ..fleet.body(car) };
    assert_eq!(fleet.0.cast_ray(&ray, |_| true), None);
    assert_eq!(fleet.0.cast_ray_posed(&ray, |_| Some(earlier)).unwrap().entity, Some(car));
}

#[test]
fn a_volume_holds_whatever_reaches_into_it() {
    each_range(|fleet, origin, ids| {
        let within = |shape: Shape, rotation| {
            fleet.0.overlapping(&Volume::new(&shape, origin + DVec3::new(15.0, 0.5, 0.0), rotation).unwrap())
        };
        for (radius_m, count) in [(4.59, 0), (4.61, 1), (4.69, 1), (4.71, 2)] {
            assert_eq!(within(Shape::Sphere { radius_m }, Quat::IDENTITY), ids[..count]);
        }
        let beam = || Shape::Box { size_m: [0.1, 0.1, 12.0] };
        assert_eq!(within(beam(), Quat::IDENTITY), []);
        assert_eq!(within(beam(), Quat::from_rotation_y(std::f32::consts::FRAC_PI_2)), ids);
    });
}

#[test]
fn a_volume_tells_when_in_a_tick_something_crossed_into_it() {
    each_range(|fleet, origin, [id, _]| {
        let line =
            Volume::new(&Shape::Box { size_m: [0.2, 4.0, 9.0] }, origin + DVec3::X * 5.0, Quat::IDENTITY);
        let entry = |from: f64| {
            let from = fleet.body(id).position.with_x(origin.x + from);
            line.as_ref().unwrap().entry(fleet.0.setting(), fleet.0.get(id).unwrap(), from)
        };
        assert_near(entry(0.0).unwrap(), 0.45, 0.001);
        assert_eq!([entry(5.0), entry(7.0)], [None; 2]);
    });
}

#[test]
fn ground_is_found_below_at_a_depth_with_no_limit() {
    each_range(|fleet, origin, _| {
        for (x, height) in [(0.0, 0.0), (30.5, 3.0)] {
            let ground = fleet.0.level().ground_below(origin + DVec3::new(x, 9.0, 0.0), f32::INFINITY);
            assert_near(ground.unwrap().position.y - origin.y, height, 0.001);
        }
    });
}
