//! The turret, the boost and the fuel tank, and changing a vehicle's parts.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::boat::BoatControls;
use fullcircle_sim::car::CarControls;
use fullcircle_sim::character::CharacterDef;
use fullcircle_sim::helicopter::HelicopterControls;
use fullcircle_sim::model::PartDef;
use fullcircle_sim::parts::{BoostControls, Turret, TurretControls, TurretDef};
use fullcircle_sim::plane::PlaneControls;
use fullcircle_sim::{Definition, EntityId, Input, ModelDef, Seat, Setting, SettingDef, Vec3, def};

use crate::fleet::*;
use crate::track::*;
use crate::walker::*;
use crate::weapons::*;

fn tank(def: TurretDef) -> (Fleet, EntityId) {
    let mut fleet = Fleet::on(flat(ASPHALT), [fitted("apc", [turret(1, def)])]);
    let id = fleet.stand("apc", [0.0; 3]);
    fleet.wait(4.0);
    assert!(fleet.is_all_asleep());
    (fleet, id)
}

fn work(fleet: &mut Fleet, entity: EntityId, index: u8, controls: TurretControls) {
    fleet.0.step_seats(&[(Seat { entity, index }, controls.into())]);
}

fn barrel(fleet: &Fleet, id: EntityId) -> Vec3 {
    fleet.body(id).rotation * fleet.kind(id).read_part::<Turret>("gun", fleet.state(id)).unwrap().direction()
}

fn fire() -> TurretControls {
    TurretControls { fire: true, ..Default::default() }
}

#[test]
fn a_turret_answers_its_gunner_in_the_same_tick_at_its_rates_and_nobody_else() {
    let (mut fleet, id) = tank(gun());
    let up_and_left = TurretControls::towards(Vec3::new(-1.0, 5.0, 0.0));
    work(&mut fleet, id, 2, up_and_left);
    assert!(fleet.is_all_asleep());
    work(&mut fleet, id, 1, up_and_left);
    assert_near(fleet.value(id, "gun.yaw").to_degrees(), 1.0, 0.001);
    assert_near(fleet.value(id, "gun.pitch").to_degrees(), 0.5, 0.001);
    fleet.wait(4.0);
    assert_near(fleet.value(id, "gun.yaw").to_degrees(), 90.0, 1.5);
    assert_near(fleet.value(id, "gun.pitch").to_degrees(), 45.0, 0.001);
    assert!(fleet.is_all_asleep());
}

#[test]
fn a_turret_holds_its_aim_while_the_hull_turns_right_round() {
    let (mut fleet, id) = tank(gun());
    let aim = Vec3::new(1.0, 0.1, 0.0).normalize();
    work(&mut fleet, id, 1, TurretControls::towards(aim));
    fleet.wait(2.0);
    let (mut turned, mut worst) = (0.0, 0.0_f32);
    fleet.watch(25.0, id, CarControls { steer: 0.4, throttle: 0.6, ..RELEASED }, |fleet| {
        turned += fleet.body(id).angular_velocity.y / 60.0;
        worst = worst.max(barrel(fleet, id).distance(aim));
    });
    assert!(turned.abs() > 6.3 && worst < 1e-4, "{turned} {worst}");
}

#[test]
fn a_shot_leaves_in_the_same_tick_passes_through_its_maker_and_recoils() {
    let (mut fleet, id) = tank(def!(TurretDef { at_m: [0.0, 1.0, 1.0], ..gun() }));
    work(&mut fleet, id, 1, fire());
    let shell = id.made(1).unwrap();
    assert_eq!((fleet.count("shot"), fleet.0.events()[0].part), (1, Some(0)));
    assert_eq!((fleet.0.made()[0].id, shell.origin()), (shell, Some((id, 1))));
    assert_eq!(fleet.kind(shell).name(), "apc/gun/shell");
    assert!(fleet.body(shell).velocity.distance(barrel(&fleet, id) * 200.0) < 0.02);
    assert_near(fleet.body(id).velocity.z * fleet.kind(id).mass(), 2000.0, 10.0);
    work(&mut fleet, id, 1, TurretControls::default());
    fleet.wait(0.2);
    assert!(fleet.place(shell).z < -40.0 && fleet.damage(id) == 0.0);
    assert_eq!(fleet.stand("crate", [9.0, 0.0, 0.0]), EntityId(id.0 + 1));
}

#[test]
fn a_turret_reloads_counts_its_rounds_and_never_reuses_an_id() {
    let (mut fleet, id) = tank(def!(TurretDef { rounds: Some(3), ..gun() }));
    let (start, fresh, mut shots) = (fleet.0.tick(), fleet.state(id).clone(), Vec::new());
    for tick in 0..200 {
        if tick == 150 {
            assert_eq!(fleet.value(id, "gun.rounds"), 0.0);
            fleet.0.set_state(id, fresh.clone()).unwrap();
            fleet.0.set_field(id, "gun.rounds", 1.0).unwrap();
        }
        work(&mut fleet, id, 1, fire());
        shots.extend(
            fleet.0.made().iter().map(|shell| (fleet.0.tick() - start, shell.id.origin().unwrap().1)),
        );
    }
    assert_eq!(shots, [(1, 1), (31, 2), (61, 3), (151, 4)]);
}

#[test]
fn two_shots_wreck_a_car_which_stays_and_answers_nothing_until_it_is_repaired() {
    let (mut fleet, id) = tank(def!(TurretDef { at_m: [0.0, 0.8, 0.0], ..gun() }));
    let target = fleet.stand("saloon", [0.0, 0.0, -30.0]);
    work(&mut fleet, id, 1, fire());
    fleet.wait(0.7);
    work(&mut fleet, id, 1, TurretControls::default());
    fleet.wait(1.0);
    assert!(fleet.kind(target).is_wreck(fleet.state(target)), "{}", fleet.damage(target));
    fleet.drive(15.0, target, FULL_THROTTLE);
    assert!(fleet.state(target).is_asleep());
    fleet.0.repair(target).unwrap();
    fleet.drive(5.0, target, CarControls { start_engine: true, ..FULL_THROTTLE });
    assert!(fleet.speed(target) > 5.0 && fleet.damage(target) == 0.0);

    fleet.0.damage(id, 1e6).unwrap();
    work(&mut fleet, id, 1, TurretControls { fire: true, ..TurretControls::towards(Vec3::X) });
    assert!(fleet.0.made().is_empty() && fleet.value(id, "gun.yaw") == 0.0);
}

#[test]
fn a_character_fires_a_gun_where_it_aims_while_it_turns() {
    let rifle = def!(TurretDef {
        at_m: [0.0, 1.4, 0.0],
        traverse_deg_s: 1e5,
        elevate_deg_s: 1e5,
        recoil: 0.0,
        ..gun()
    });
    let armed = def!(CharacterDef { parts: vec![turret(0, rifle)] });
    let mut fleet = Fleet::on(flat(ASPHALT), [Definition::new("person", ModelDef::Character(armed.into()))]);
    let id = fleet.stand("person", [0.0; 3]);
    let aim = TurretControls { fire: true, ..TurretControls::towards(Vec3::Z) };
    let feet = fullcircle_sim::character::CharacterControls { face: true, heading: 2.0, ..walk(Vec3::X) };
    fleet.0.step(&[(id, fleet.kind(id).with_part(feet, "gun", aim).unwrap())]);
    assert!(fleet.body(id.made(1).unwrap()).forward().distance(Vec3::Z) < 1e-3);
}

#[test]
fn a_boost_pushes_while_it_has_charge_and_recharges_when_released() {
    let mut fleet = Fleet::on(flat(ASPHALT), [fitted("hatchback", [boost(6000.0)])]);
    let id = fleet.stand("hatchback", [0.0; 3]);
    let held = BoostControls { boost: true, ..Default::default() };
    let input = fleet.kind(id).with_part(COASTING, "rocket", held).unwrap();
    fleet.drive(3.0, id, input);
    assert_near(fleet.speed(id), f64::from(2.0 * 6000.0 / fleet.kind(id).mass()), 1.0);
    assert_eq!(fleet.value(id, "rocket.charge"), 0.0);
    fleet.drive(2.0, id, fleet.kind(id).safe_input());
    assert_near(fleet.value(id, "rocket.charge"), 0.5, 0.001);
    fleet.wait(8.0);
    assert!(fleet.is_all_asleep() && fleet.value(id, "rocket.charge") == 1.0);
}

#[test]
fn parts_share_the_drivers_input_and_change_nothing_while_idle() {
    let mut plain = Fleet::on(flat(ASPHALT), []);
    let mut laden = Fleet::on(flat(ASPHALT), [fitted("hatchback", [boost(6000.0), fuel(1000.0)])]);
    let controls = CarControls { steer: 0.2, ..FULL_THROTTLE };
    let bodies = [&mut plain, &mut laden].map(|fleet| {
        let id = fleet.stand("hatchback", [0.0; 3]);
        fleet.drive(5.0, id, controls);
        fleet.body(id)
    });
    assert_eq!(bodies[0], bodies[1]);

    let mut fleet = Fleet::on(lake(9.0, &[]), [fitted("boat", [boost(900.0), turret(0, gun())])]);
    let id = fleet.stand("boat", [0.0; 3]);
    let (kind, helm) = (fleet.kind(id), BoatControls { throttle: 1.0, ..Default::default() });
    let aim = TurretControls { fire: true, ..TurretControls::towards(Vec3::X) };
    let input = kind.with_part(helm, "gun", aim).unwrap();
    assert_eq!((BoatControls::from(input), kind.with_part(helm, "sail", ())), (helm, None));
    fleet.0.step(&[(id, input)]);
    assert!(fleet.count("shot") == 1 && fleet.value(id, "gun.yaw") < 0.0);
    assert_eq!(fleet.value(id, "rocket.burning"), 0.0);
}

#[test]
fn an_empty_tank_stops_any_engine_and_a_refill_lets_it_run() {
    let cases: [(&str, Input); 4] = [
        ("hatchback", CarControls { start_engine: true, ..FULL_THROTTLE }.into()),
        ("boat", BoatControls { throttle: 1.0, ..Default::default() }.into()),
        (
            "helicopter",
            HelicopterControls { collective: 0.1, start_engine: true, ..Default::default() }.into(),
        ),
        ("plane", PlaneControls { throttle: 1.0, brake: 0.1, ..Default::default() }.into()),
    ];
    for (name, input) in cases {
        let vehicle = fitted(name, [fuel(5.0)]);
        let mut fleet = Fleet::on(if name == "boat" { lake(9.0, &[]) } else { flat(ASPHALT) }, [vehicle]);
        let id = fleet.stand(name, [0.0; 3]);
        fleet.wait(30.0);
        assert!(fleet.is_all_asleep() && fleet.value(id, "tank.level") > 0.99, "{name}");
        for _ in 0..2 {
            let (start, mut lasted, mut farthest) = (fleet.place(id), 0.0, 0.0_f32);
            fleet.watch(150.0, id, input, |fleet| {
                lasted += f64::from(fleet.value(id, "tank.level") > 0.0) / 60.0;
                farthest = farthest.max(fleet.place(id).distance(start));
            });
            assert!(
                (5.0..8.0).contains(&lasted) && fleet.speed(id) < 1.0,
                "{name} {lasted} {}",
                fleet.speed(id)
            );
            assert!(farthest > 5.0 || name == "helicopter");
            fleet.0.set_field(id, "tank.level", 1.0).unwrap();
        }
    }
}

#[test]
fn redefining_adds_and_removes_parts_and_each_part_keeps_its_own_state() {
    let spare = || def!(PartDef { name: "spare".into(), ..fuel(60.0) });
    let mut fleet = Fleet::on(flat(ASPHALT), [fitted("apc", [spare(), fuel(600.0)])]);
    let id = fleet.stand("apc", [0.0; 3]);
    let kind = fleet.0.get(id).unwrap().kind;
    fleet.0.set_field(id, "tank.level", 0.5).unwrap();
    let refit = |fleet: &mut Fleet, parts: Vec<PartDef>| {
        let body = fleet.body(id);
        fleet.0.redefine(kind, fitted("apc", parts).model).unwrap();
        assert_eq!(fleet.body(id), body);
    };
    refit(&mut fleet, vec![fuel(600.0), turret(1, gun())]);
    assert_eq!(fleet.value(id, "tank.level"), 0.5);
    work(&mut fleet, id, 1, fire());
    let shell = fleet.0.made()[0].id;
    work(&mut fleet, id, 1, TurretControls::default());
    refit(&mut fleet, vec![turret(1, gun()), spare()]);
    assert_eq!(fleet.value(id, "spare.level"), 1.0);
    assert_eq!(fleet.value(id, "gun.shot"), 1.0);
    refit(&mut fleet, vec![]);
    // The shell flies on, though nothing fires its kind now.
    fleet.wait(0.1);
    assert!(fleet.speed(shell) > 190.0);
    refit(&mut fleet, vec![turret(1, gun())]);
    work(&mut fleet, id, 1, fire());
    assert_eq!(fleet.0.entities().len(), 3);
}

#[test]
fn controls_by_name_are_those_of_the_structs() {
    let text = "extends = 'hatchback'\n[[body.parts]]\nname = 'nitro'\nbehaviour = 'boost'\n\
                settings = { thrust_n = 6000, burn_s = 3 }";
    let car = fullcircle_assets::parse_vehicle("car".as_ref(), text.as_bytes()).unwrap();
    let def = SettingDef::new(fullcircle_assets::builtin_level(), vec![car]);
    let setting = Setting::new(def).unwrap();
    let (kind, mut input) = (&setting.kinds()[0], Input::default());
    let presses = [("steer", -7.0), ("brake", 0.5), ("reverse", 1.0), ("shift_up", 1.0), ("shift_up", 0.4)];
    for (name, value) in presses.into_iter().chain([("nitro.boost", 1.0), ("reel_out", 1.0)]) {
        kind.control(0, name).unwrap().set(&mut input, value);
    }
    let mut wanted = CarControls { steer: -1.0, brake: 0.5, reverse: true, ..Default::default() };
    wanted.equipment.reel_out = true;
    assert_eq!(
        Some(input),
        kind.with_part(wanted, "nitro", BoostControls { boost: true, ..Default::default() })
    );
    assert_eq!(kind.control(0, "steer").unwrap().get(input), -1.0);
    assert!(kind.control(0, "boost").is_none() && kind.controls(1).next().is_none());
}
