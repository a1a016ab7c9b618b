//! Who takes a pickup, what they get, and when it comes back.

use std::collections::BTreeSet;

use fullcircle_assets::preset;
use fullcircle_sim::model::PartDef;
use fullcircle_sim::parts::{Boost, BoostDef};
use fullcircle_sim::pickup::{GiftDef, PickupDef, PickupSignals, Takers};
use fullcircle_sim::{
    Body, DVec3, Definition, EntityId, KindId, ModelDef, PropDef, Quat, Ray, Setting, SettingDef, Shape,
    Vec3, World, def, self_check,
};

use crate::fleet::*;
use crate::track::assert_near;
use crate::walker::person;
use crate::weapons::{blast, fitted};
use crate::zones::{level, send_north};

const CHARGE: &str = "boost.charge";

fn pickup(def: PickupDef) -> Definition {
    Definition::new("pickup", ModelDef::Pickup(def.into()))
}

/// Only the hatchback has a boost.
fn field(def: PickupDef, tick_rate: u32) -> Fleet {
    let boost = PartDef::new::<Boost>("boost", &def!(BoostDef { thrust_n: 1000.0, burn_s: 2.0 })).unwrap();
    let block = Definition::prop("block", PropDef::new(Shape::default(), 20.0));
    let kinds = vec![pickup(def), fitted("hatchback", [boost]), preset("kart").unwrap(), block, person()];
    let def = def!(SettingDef { tick_rate, ..SettingDef::new(level(Vec::new()), kinds) });
    Fleet(World::new(Setting::new(def).unwrap()))
}

fn place(fleet: &mut Fleet, x: f64, z: f64) -> EntityId {
    fleet.0.spawn_asleep(KindId(0), Body::at(DVec3::new(x, 0.5, z), Quat::IDENTITY)).unwrap()
}

fn car(fleet: &mut Fleet, x: f64, z: f64, charge: f64) -> EntityId {
    let car = fleet.stand("hatchback", [x, 0.0, z]);
    fleet.0.set_field(car, CHARGE, charge).map(|()| car).unwrap()
}

fn charge(fleet: &Fleet, car: EntityId) -> f64 {
    fleet.kind(car).value(fleet.state(car), CHARGE).unwrap()
}

fn is_there(fleet: &Fleet, id: EntityId) -> bool {
    PickupSignals::new(fleet.kind(id), fleet.state(id)).unwrap().is_there
}

fn takers(fleet: &mut Fleet, ticks: u32) -> Vec<EntityId> {
    let step = |_| {
        fleet.0.step(&[]);
        let taken = fleet.0.events().iter().filter(|event| event.name == "taken");
        taken.map(|event| event.other.unwrap()).collect::<Vec<_>>()
    };
    (0..ticks).flat_map(step).collect()
}

fn refill() -> PickupDef {
    def!(PickupDef { gives: vec![GiftDef::add(CHARGE, 0.25)] })
}

#[test]
fn a_car_too_fast_to_be_seen_in_it_takes_it_and_is_not_slowed() {
    for ahead in [20.0, 22.5, 25.0, 27.5] {
        let [with, without] = [0.0, 50.0].map(|x| {
            let mut fleet =
                field(def!(PickupDef { shape: Shape::Sphere { radius_m: 0.05 }, ..refill() }), 30);
            let id = car(&mut fleet, 0.0, 0.0, 0.5);
            place(&mut fleet, x, -ahead);
            send_north(&mut fleet, id, 300.0);
            (takers(&mut fleet, 5).len(), charge(&fleet, id), fleet.body(id))
        });
        assert_eq!((with, without.0), ((1, 0.75, without.2), 0));
    }
}

#[test]
fn the_first_in_the_tick_takes_it_and_a_tie_goes_to_the_nearer_and_then_the_lower_id() {
    for (places, winner) in [
        ([(-1.5, 0.0), (1.5, -0.02)], 1),
        ([(-1.5, -0.02), (1.5, 0.0)], 0),
        ([(-1.6, -10.0), (1.5, -10.0)], 1),
        ([(1.5, -10.0), (-1.5, -10.0)], 0),
    ] {
        let mut fleet = field(refill(), 30);
        let cars = places.map(|(x, z)| car(&mut fleet, x, z, 0.0));
        cars.iter().for_each(|&id| send_north(&mut fleet, id, 60.0));
        place(&mut fleet, 0.0, -10.0);
        assert_eq!(takers(&mut fleet, 10), [cars[winner]], "{places:?}");
        assert_eq!([winner, 1 - winner].map(|at| charge(&fleet, cars[at])), [0.25, 0.0]);
    }
}

#[test]
fn it_comes_back_on_time_and_sleeps_or_else_leaves_the_world() {
    for (respawn_s, rate) in [(Some(0.5), 30), (Some(0.5), 120), (None, 30)] {
        let mut fleet = field(def!(PickupDef { respawn_s }), rate);
        let (id, walker) = (place(&mut fleet, 0.0, 0.0), fleet.stand(&person().name, [0.0; 3]));
        assert_eq!(takers(&mut fleet, 1), [walker]);
        fleet.0.remove(walker).unwrap();
        takers(&mut fleet, rate / 2 - 1);
        assert!(!is_there(&fleet, id));
        takers(&mut fleet, 1);
        assert_eq!(is_there(&fleet, id), respawn_s.is_some());
        fleet.wait(0.6);
        assert!(fleet.is_all_asleep() && fleet.0.get(id).is_some() == respawn_s.is_some());
    }
}

#[test]
fn it_is_left_by_those_whom_it_does_not_suit() {
    for (rule, expected) in [
        (Takers::Anyone, [true, true, true, false, false]),
        (Takers::WithField, [true, true, false, false, false]),
        (Takers::WithRoom, [true, false, false, false, false]),
    ] {
        let mut fleet = field(def!(PickupDef { takers: rule, ..refill() }), 60);
        let all = [
            car(&mut fleet, 0.0, 0.0, 0.9),
            car(&mut fleet, 10.0, 0.0, 1.0),
            fleet.stand("kart", [20.0, 0.0, 0.0]),
            fleet.stand("block", [30.0, 0.0, 0.0]),
            car(&mut fleet, 40.0, 0.0, 0.0),
        ];
        fleet.0.damage(all[4], 1e9).unwrap();
        (0..5).for_each(|at| _ = place(&mut fleet, 10.0 * f64::from(at), 0.0));
        let takers = takers(&mut fleet, 3);
        assert_eq!((all.map(|id| takers.contains(&id)), charge(&fleet, all[0])), (expected, 1.0), "{rule:?}");
    }
}

#[test]
fn an_empty_slot_gets_one_item_at_random_though_it_meets_two_boxes() {
    let gives = vec![GiftDef::one_of(CHARGE, &[0.25, 0.5, 0.75])];
    let mut fleet = field(def!(PickupDef { gives, takers: Takers::WithRoom }), 60);
    let mut items = BTreeSet::new();
    for x in (0..20).map(|at| 10.0 * f64::from(at)) {
        let (id, boxes) =
            (car(&mut fleet, x, 0.0, 0.0), [-1.0, 1.0].map(|side| place(&mut fleet, x + side, 0.0)));
        assert_eq!((takers(&mut fleet, 1), boxes.map(|it| is_there(&fleet, it))), (vec![id], [false, true]));
        items.insert((charge(&fleet, id) * 4.0) as u32);
        fleet.0.remove(id).unwrap();
    }
    assert_eq!(items, [1, 2, 3].into());
}

#[test]
fn gifts_are_applied_in_their_order_and_leave_no_memory() {
    let gives =
        vec![GiftDef::set(CHARGE, 0.5), GiftDef::add(CHARGE, -0.125), GiftDef::add("tuning.power", 0.5)];
    let mut fleet = field(def!(PickupDef { gives, respawn_s: Some(0.1) }), 60);
    let (id, _) = (car(&mut fleet, 0.0, 0.0, 1.0), place(&mut fleet, 0.0, 0.0));
    fleet.0.step(&[]);
    assert_eq!((charge(&fleet, id), fleet.read(id, "tuning.power")), (0.375, 1.5));
    self_check(&mut fleet.0, 20, 1).unwrap();
    assert_eq!(fleet.read(id, "tuning.power"), 2.5);
}

#[test]
fn nothing_hits_it_or_moves_it() {
    let mut fleet = field(refill(), 60);
    let (id, block) = (place(&mut fleet, 0.0, 0.0), fleet.stand("block", [0.0; 3]));
    let down = Ray::new(DVec3::Y * 9.0, Vec3::NEG_Y, 20.0).unwrap();
    assert_eq!(fleet.0.cast_ray(&down, |_| true).unwrap().entity, Some(block));
    assert_eq!(fleet.0.explode(DVec3::new(2.0, 1.0, 0.0), &blast()).unwrap(), [block]);
    fleet.throw(block, 3.0, Vec3::ZERO);
    fleet.wait(2.5);
    assert_near(fleet.body(block).position.y, 0.5, 0.02);
    assert!(fleet.is_all_asleep() && fleet.body(id).position == DVec3::Y * 0.5);
}

#[test]
fn a_pickup_that_cannot_work_is_refused_by_its_field() {
    let giving = |gift| def!(PickupDef { gives: vec![gift] });
    for (def, field) in [
        (giving(def!(GiftDef { field: CHARGE.into() })), "gives.0.field"),
        (giving(GiftDef::add(CHARGE, f64::NAN)), "gives.0.add"),
        (giving(GiftDef::one_of(CHARGE, &[1.0; 257])), "gives.0.one_of"),
        (def!(PickupDef { takers: Takers::WithRoom }), "takers"),
        (def!(PickupDef { respawn_s: Some(0.0) }), "respawn_s"),
    ] {
        assert_eq!(pickup(def).check().unwrap_err().field, field);
    }
}

#[test]
fn a_gift_whose_field_nobody_can_be_given_is_reported() {
    let gives = [CHARGE, "boost.chrage", "velocity[0]", "there"].map(|field| GiftDef::add(field, 1.0)).into();
    let strays = field(def!(PickupDef { gives }), 60).0.setting().stray_gifts();
    assert!(strays.iter().map(|stray| &stray.field).eq(["gives.1.field", "gives.2.field", "gives.3.field"]));
    assert!(strays[0].problem.contains("boost.chrage"));
}
