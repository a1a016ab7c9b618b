//! The level holds, whatever presses something against it or has left something across it.

use fullcircle_sim::mover::Travel;
use fullcircle_sim::{Body, DVec3, EntityId, Quat, Vec3};

use crate::fleet::*;
use crate::paving::*;
use crate::throws::fitted_models;
use crate::track::*;
use crate::walker::{RATES, person};
use crate::weapons::platform;

const THIN: [Paving; 4] = [Paving::Sheet, Paving::TJoined, Paving::Boxes, Paving::Pieces];

fn thin_floor(paving: Paving) -> Face {
    Face { thickness_m: 0.02, ..Face::floor(paving) }
}

fn each_way(mut test: impl FnMut(Paving, u32)) {
    THIN.into_iter().for_each(|paving| RATES.into_iter().for_each(|rate| test(paving, rate)));
}

fn depth(fleet: &Fleet, id: EntityId) -> f32 {
    let (body, kind) = (fleet.body(id), fleet.kind(id).in_posture(fleet.state(id)));
    fleet.0.level().deepest_overlap(kind, body.position, body.rotation).map_or(0.0, Vec3::length)
}

#[test]
fn what_a_vehicle_lands_on_stays_above_the_floor() {
    each_way(|paving, rate| {
        let mut fleet = Fleet::at_rate(paved(&[thin_floor(paving)], 1), [], rate);
        for (vehicle, prop, speed) in [
            ("hatchback", "can", 7.0),
            ("saloon", "can", 30.0),
            ("tank", "crate", 10.0),
            ("apc", "ball", 15.0),
        ] {
            fleet.0.reset(0);
            let (below, above) = (fleet.stand(prop, [0.2, 0.0, 0.1]), fleet.stand(vehicle, [0.0; 3]));
            fleet.throw(above, 3.0, Vec3::NEG_Y * speed);
            let mut met = false;
            fleet.watch(1.5, above, PARKED, |fleet| {
                met |= fleet.0.impacts().iter().any(|impact| impact.other.is_some());
                let (height, depth) = (fleet.body(below).position.y, depth(fleet, below));
                assert!(height > 0.0 && depth < 0.1, "{prop} on {paving:?} at {rate} Hz: {height}, {depth}");
            });
            assert!(met, "the {vehicle} missed the {prop}");
        }
    });
}

#[test]
fn what_a_truck_rams_against_a_wall_stays_on_its_side() {
    each_way(|paving, rate| {
        let mut fleet =
            Fleet::at_rate(paved(&[Face::floor(Paving::Sheet), Face::wall(paving)], 1), [person()], rate);
        for (name, speed, gap) in
            [("barrel", 20.0, 0.35), ("barrel", 40.0, 1.0), ("crate", 30.0, 2.0), ("person", 20.0, 0.5)]
        {
            fleet.0.reset(0);
            let (rammed, truck) = (fleet.stand(name, [0.1, 0.0, gap]), fleet.stand("truck", [0.0, 0.0, 8.0]));
            fleet.throw(truck, fleet.body(truck).position.y, Vec3::NEG_Z * speed);
            fleet.watch(1.5, truck, COASTING, |fleet| {
                let place = fleet.body(rammed).position;
                assert!(place.z > 0.0 && place.y > -0.5, "{name} on {paving:?} at {rate} Hz: {place}");
            });
            assert!(fleet.speed(truck) < 5.0 && fleet.body(truck).position.z > 3.5);
        }
    });
}

#[test]
fn what_is_under_a_lift_is_standing_there_when_the_lift_has_gone() {
    each_way(|paving, rate| {
        for speed in [1.0, 10.0] {
            let lift = platform(Travel::Shuttle, &[[0.0, -2.9, 0.0]], |def| {
                (def.speed_m_s, def.acceleration_m_s2, def.pause_s) = (speed, 30.0, 0.3);
            });
            let mut fleet = Fleet::at_rate(paved(&[thin_floor(paving)], 1), [lift, person()], rate);
            let lift = fleet.launch("platform", [0.0, 3.0, 0.0], Vec3::ZERO);
            let under = [("barrel", -3.0), ("person", 0.0), ("can", 2.0), ("hatchback", 4.5)]
                .map(|(name, x)| fleet.stand(name, [x, 0.0, 0.3]));
            let mut lowest = f64::MAX;
            fleet.watch(3.5, lift, (), |fleet| lowest = lowest.min(fleet.body(lift).position.y));
            fleet.0.remove(lift).unwrap();
            fleet.wait(3.0);
            assert!(lowest < 0.11);
            for id in under {
                let (name, body) = (fleet.kind(id).name(), fleet.body(id));
                let is_sound =
                    body.position.y > -0.01 && depth(&fleet, id) < 0.01 && body.position.length() < 30.0;
                assert!(is_sound, "{name} on {paving:?} at {rate} Hz and {speed} m/s: {body:?}");
            }
        }
    });
}

#[test]
fn a_hull_lands_on_either_side_of_a_mesh_and_stands_at_its_height() {
    let own: [_; 3] = fitted_models().try_into().unwrap();
    let names: Vec<_> = own.iter().map(|own| own.name.clone()).chain(["apc".into(), "tank".into()]).collect();
    for (tilt, rate) in [0.0, 180.0].into_iter().flat_map(|tilt| RATES.map(|rate| (tilt, rate))) {
        let floor = Face { tilt_deg: [tilt, 0.0], ..Face::floor(Paving::Grid) };
        let mut fleet = Fleet::at_rate(paved(&[floor], 1), own.clone(), rate);
        for name in &names {
            fleet.0.reset(0);
            let id = fleet.stand(name, [0.3, 0.0, 0.2]);
            let height = fleet.body(id).position.y;
            fleet.throw(id, height + 5.0, Vec3::ZERO);
            fleet.wait(6.0);
            assert_near(fleet.body(id).position.y, height, 0.03);
        }
    }
}

#[test]
fn a_body_that_is_put_across_a_sheet_comes_out_on_the_side_of_its_bulk() {
    let mut fleet = Fleet::on(paved(&[Face::floor(Paving::Grid)], 1), []);
    for (name, height, roll) in
        [("bench", 0.1, 0.0), ("hatchback", 0.3, 3.1), ("trailer", 0.1, 3.1), ("tank", 0.5, 3.1)]
    {
        fleet.0.reset(0);
        let id = fleet.stand(name, [0.0; 3]);
        fleet.0.set_body(id, Body::at(DVec3::new(0.3, height, 0.2), Quat::from_rotation_z(roll))).unwrap();
        assert!(depth(&fleet, id) > 0.05, "{name}");
        fleet.wait(4.0);
        assert!(
            depth(&fleet, id) < 0.01 && fleet.body(id).position.y > height,
            "{name}: {:?}",
            fleet.body(id)
        );
    }
}
