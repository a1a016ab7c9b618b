//! Things that fly until they hit, and blasts.

use fastrand::Rng;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::level::MeshDef;
use fullcircle_sim::projectile::{ProjectileDef, ProjectileSignals};
use fullcircle_sim::{BlastDef, DVec3, EntityId, Impact, Layers, Vec3, def};

use crate::fleet::*;
use crate::track::*;
use crate::walker::*;
use crate::weapons::*;

fn weightless() -> ProjectileDef {
    def!(ProjectileDef { gravity: 0.0 })
}

/// Steps until it hits something or goes.
fn follow(fleet: &mut Fleet, shell: EntityId) -> Option<Impact> {
    while fleet.0.get(shell).is_some() {
        fleet.0.step(&[]);
        let is_its = |impact: &&Impact| impact.entity == shell || impact.other == Some(shell);
        if let Some(impact) = fleet.0.impacts().iter().find(is_its) {
            return Some(*impact);
        }
    }
    None
}

#[test]
fn it_lands_where_the_parabola_says_then_lingers_and_goes() {
    for rate in RATES {
        let mut fleet = Fleet::at_rate(flat(ASPHALT), [shell(ProjectileDef::default())], rate);
        let id = fleet.launch("shell", [0.0, 0.001, 0.0], Vec3::new(50.0, 20.0, 0.0));
        fleet.wait(1.0);
        assert!(fleet.body(id).forward().dot(fleet.body(id).velocity.normalize()) > 0.9999);
        let impact = follow(&mut fleet, id).unwrap();
        assert_near(impact.point.x, 2.0 * 50.0 * 20.0 / 9.81, 0.2);
        assert!(impact.point.y.abs() < 0.003 && impact.normal == Vec3::Y && impact.other.is_none());
        fleet.wait(0.4);
        assert!(ProjectileSignals::new(fleet.kind(id), fleet.state(id)).unwrap().is_spent);
        assert!(fleet.body(id).position.distance(impact.point) < 0.03);
        fleet.wait(0.2);
        assert!(fleet.0.get(id).is_none());
    }
}

#[test]
fn drag_slows_it_by_distance_and_old_age_takes_it_with_no_blast() {
    for (rate, drag_per_m) in RATES.into_iter().flat_map(|rate| [(rate, 0.002), (rate, 0.05)]) {
        let def = def!(ProjectileDef { drag_per_m, life_s: 1.5, blast: Some(blast()), ..weightless() });
        let mut fleet = Fleet::at_rate(flat(ASPHALT), [shell(def)], rate);
        let id = fleet.launch("shell", [0.0, 5.0, 0.0], Vec3::X * 500.0);
        fleet.wait(1.0);
        let slowing = 1.0 + 500.0 * f64::from(drag_per_m);
        assert_near(fleet.speed(id), 500.0 / slowing, 0.2);
        assert_near(fleet.place(id).x, slowing.ln() / f64::from(drag_per_m), 0.05);
        fleet.wait(0.45);
        assert!(fleet.0.get(id).is_some());
        fleet.watch(0.1, id, (), |fleet| assert_eq!(fleet.count("blast"), 0));
        assert!(fleet.0.get(id).is_none());
    }
}

#[test]
fn it_never_passes_through_a_thin_wall() {
    let sheet = def!(MeshDef {
        vertices_m: vec![[-20.0, 0.0, -90.0], [-20.0, 0.0, 90.0], [-20.0, 90.0, 90.0], [-20.0, 90.0, -90.0]],
        triangles: vec![[0, 1, 2], [0, 2, 3]]
    });
    let mut level = with_blocks([[[20.0, 0.0, -90.0], [20.02, 90.0, 90.0]]]);
    level.meshes.push(sheet);
    let mut random = Rng::with_seed(1);
    for rate in RATES {
        let mut fleet = Fleet::at_rate(level.clone(), [shell(weightless())], rate);
        for shot in 0..400 {
            let side = if random.bool() { 1.0 } else { -1.0 };
            // Half of them end a tick just on the wall.
            let (start, speed) = match shot % 2 {
                0 => (10.0 * random.f64(), 20.0 + 480.0 * random.f32()),
                _ => (f64::from(random.i8(-20..20)) / 65536.0, (rate * random.u32(1..3) * 2) as f32),
            };
            let velocity = Vec3::new(side * speed, 0.0, 20.0 * random.f32());
            let id = fleet.launch("shell", [start, 45.0, 0.0], velocity);
            assert_near(follow(&mut fleet, id).unwrap().point.x, f64::from(side) * 20.0, 0.003);
        }
    }
}

#[test]
fn it_hits_a_fast_car_that_crosses_its_path_and_misses_one_that_has_gone() {
    let mut random = Rng::with_seed(2);
    for rate in RATES {
        let mut fleet = Fleet::at_rate(bare_level(), [shell(ProjectileDef::default())], rate);
        for shot in 0..100 {
            fleet.0.reset(0);
            let (seconds, speed) = (0.1 + 0.1 * random.f32(), 30.0 + 470.0 * random.f32());
            let car = fleet.launch("hatchback", [0.0, 0.0, (80.0 * seconds).into()], Vec3::NEG_Z * 80.0);
            let (behind, hits) = [(2.0, true), (-1.4, true), (5.5, false), (-5.0, false)][shot % 4];
            let id = fleet.launch("shell", [(-0.835 - speed * seconds).into(), 0.0, behind], Vec3::X * speed);
            let struck = follow(&mut fleet, id).map(|impact| impact.entity);
            // A slow shell that is ahead of the car is run into.
            if hits || behind > 0.0 || speed > 60.0 {
                assert_eq!(struck, hits.then_some(car), "{rate} Hz {speed} {behind}");
            }
        }
    }
}

#[test]
fn what_it_hits_wakes_and_takes_its_momentum_and_its_damage_once() {
    let def = def!(ProjectileDef { mass_kg: 5.0, damage: 30.0, ..weightless() });
    let mut fleet = Fleet::on(flat(ASPHALT), [shell(def), person()]);
    let (target, walker) = (fleet.stand("crate", [0.0; 3]), fleet.stand("person", [0.0, 0.0, 9.0]));
    fleet.wait(2.0);
    assert!(fleet.is_all_asleep());
    let id = fleet.launch("shell", [-10.0, 0.4, 0.0], Vec3::X * 60.0);
    assert_eq!(follow(&mut fleet, id).unwrap().entity, target);
    assert_near(fleet.body(target).velocity.x, 60.0 * 5.0 / 30.0, 0.02);
    // Below the capsule that collides, in the legs.
    let id = fleet.launch("shell", [-10.0, 0.2, 9.0], Vec3::X * 60.0);
    assert_eq!(follow(&mut fleet, id).unwrap().entity, walker);
    fleet.wait(2.0);
    assert_near(fleet.damage(walker), 0.3, 0.001);
}

#[test]
fn it_passes_through_other_projectiles_and_layers_that_it_does_not_meet() {
    let def = def!(ProjectileDef { layers: Layers { is_in: 2, meets: 2 }, life_s: 1.0, ..weightless() });
    let mut fleet = Fleet::on(flat(ASPHALT), [shell(def)]);
    fleet.stand("saloon", [0.0; 3]);
    fleet.launch("shell", [10.0, 0.6, 0.0], Vec3::NEG_X * 60.0);
    let id = fleet.launch("shell", [-10.0, 0.6, 0.0], Vec3::X * 60.0);
    assert_eq!(follow(&mut fleet, id), None);
}

#[test]
fn a_blast_fades_with_distance_and_a_wall_shields_from_it() {
    for by_shell in [false, true] {
        let def = def!(ProjectileDef { blast: Some(blast()), ..weightless() });
        let mut fleet = Fleet::on(with_blocks([[[-2.1, 0.0, -5.0], [-2.0, 3.0, 5.0]]]), [shell(def)]);
        let cars = [2.835, 6.835, 9.5, -3.5].map(|x| fleet.stand("hatchback", [x, 0.0, 0.0]));
        fleet.wait(3.0);
        if by_shell {
            let id = fleet.launch("shell", [0.0, 9.0, 0.0], Vec3::NEG_Y * 100.0);
            follow(&mut fleet, id).unwrap();
            fleet.0.step(&[]);
            assert_eq!(fleet.count("blast"), 1);
        } else {
            assert_eq!(fleet.0.explode(DVec3::Y * 0.02, &blast()).unwrap(), cars[..2]);
        }
        let speeds = cars.map(|car| fleet.body(car).velocity.x);
        assert!((5.0..7.0).contains(&speeds[0]) && (1.0..2.0).contains(&speeds[1]), "{speeds:?}");
        assert_eq!(speeds[2..], [0.0; 2]);
        for (car, damage) in cars.into_iter().zip([0.3, 0.1, 0.0, 0.0]) {
            assert_near(fleet.damage(car), damage, 0.003);
        }
    }
}

#[test]
fn a_blast_on_the_ground_or_a_wall_reaches_what_stands_there() {
    let mut fleet = Fleet::on(with_blocks([[[-2.1, 0.0, -5.0], [-2.0, 3.0, 5.0]]]), []);
    let [near, hidden] = [2.0, -4.0].map(|x| fleet.stand("hatchback", [x, 0.0, 0.0]));
    assert_eq!(fleet.0.explode(DVec3::ZERO, &blast()).unwrap(), [near]);
    assert_eq!(fleet.0.explode(DVec3::new(-2.0, 1.0, 0.0), &blast()).unwrap(), [near]);
    assert_eq!(fleet.0.explode(DVec3::new(-2.1, 1.0, 0.0), &blast()).unwrap(), [hidden]);
}

#[test]
fn no_blast_throws_anything_over_30_m_s() {
    let mut fleet = Fleet::on(flat(ASPHALT), [person()]);
    let ids = [("can", 1.0), ("person", -1.0)].map(|(name, x)| fleet.stand(name, [x, 0.0, 0.0]));
    fleet
        .0
        .explode(DVec3::Y * 0.05, &def!(BlastDef { impulse_n_s_m2: 1e7, damage: 1e9, radius_m: 50.0 }))
        .unwrap();
    ids.into_iter().for_each(|id| assert_near(fleet.speed(id), 30.0, 0.01));
    fleet.wait(15.0);
    // It lies on its back or its side, which lifts the point between its feet.
    let is_lying = [0.15, 0.24].iter().any(|height| (fleet.place(ids[1]).y - height).abs() < 0.01);
    assert!(fleet.kind(ids[1]).is_wreck(fleet.state(ids[1])) && is_lying, "{}", fleet.place(ids[1]));
}
