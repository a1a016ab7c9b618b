//! Boost pads, slow ground, jump pads, and zones that are only noticed.

use fullcircle_assets::preset;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::level::{
    BoostAlong, Level, LevelDef, MAX_ZONES, TerrainDef, Tiling, ZoneBoost, ZoneDef, ZoneId, ZoneJump,
    ZoneSlow,
};
use fullcircle_sim::model::{CustomModel, Fields, Model, Models, PartDef, Setup, TickContext};
use fullcircle_sim::{
    Body, Conditions, DefError, Definition, EntityId, Layers, PropDef, Scales, Setting, SettingDef, Shape,
    Vec3, World, def, self_check,
};

use crate::fleet::*;
use crate::track::*;
use crate::walker::person;
use crate::weapons::fitted;

/// Across the way north, so long and 10 cm high.
fn pad(ahead: f64, length: f32) -> ZoneDef {
    def!(ZoneDef {
        name: "pad".into(),
        shape: Shape::Box { size_m: [20.0, 0.2, length] },
        at_m: [0.0, 0.0, -ahead]
    })
}

fn boost(lasts_s: f32) -> Option<ZoneBoost> {
    Some(def!(ZoneBoost { acceleration_m_s2: 20.0, speed_m_s: 200.0, lasts_s }))
}

fn jump(velocity_m_s: [f32; 3], exact: bool) -> Option<ZoneJump> {
    Some(def!(ZoneJump { velocity_m_s, exact }))
}

pub fn level(zones: Vec<ZoneDef>) -> LevelDef {
    let ground = TerrainDef::sample([-1000.0, 0.0, -1000.0], 500.0, [5, 5], |_, _| (0.0, ASPHALT));
    def!(LevelDef { zones, terrains: vec![ground], ..bare_level() })
}

fn field(zones: Vec<ZoneDef>, tick_rate: u32) -> Fleet {
    let ball = Definition::prop("ball", PropDef::new(Shape::Sphere { radius_m: 0.5 }, 5.0));
    let kinds = vec![preset("hatchback").unwrap(), ball, person()];
    Fleet(World::new(
        Setting::new(def!(SettingDef { tick_rate, ..SettingDef::new(level(zones), kinds) })).unwrap(),
    ))
}

pub fn send_north(fleet: &mut Fleet, id: EntityId, speed: f32) {
    fleet.0.set_body(id, Body { velocity: Vec3::NEG_Z * speed, ..fleet.body(id) }).unwrap();
}

/// A car's speed after coasting north for a time, and the zones that it was said to enter.
fn coast(zones: Vec<ZoneDef>, tick_rate: u32, speed: f32, seconds: f64) -> (f32, Vec<u16>) {
    let (mut fleet, mut entered) = (field(zones, tick_rate), Vec::new());
    let car = fleet.stand("hatchback", [0.0; 3]);
    send_north(&mut fleet, car, speed);
    fleet.watch(seconds, car, COASTING, |fleet| {
        let events = fleet.0.events().iter().filter(|event| event.name == "zone.entered");
        entered.extend(events.map(|event| event.zone.unwrap().0));
    });
    (fleet.speed(car), entered)
}

#[test]
fn a_thin_pad_gives_a_fast_car_the_same_at_any_tick_rate_wherever_the_ticks_fall() {
    // In the air, so that no tyre takes any of the gain.
    let flown = |zones, rate| {
        let mut fleet = field(zones, rate);
        let car = fleet.stand("hatchback", [0.0; 3]);
        fleet.throw(car, 10.0, Vec3::NEG_Z * 150.0);
        fleet.drive(0.5, car, COASTING);
        -fleet.body(car).velocity.z
    };
    let gains = |lasts_s: f32| {
        let runs = [(30, 20.0), (30, 21.7), (30, 23.4), (60, 20.0), (120, 21.0)];
        runs.map(|(rate, ahead)| {
            // At 30 ticks a second it moves further in a tick than it is long.
            let flat = def!(ZoneDef { boost: boost(lasts_s), ..pad(ahead, 0.05) });
            assert_eq!(coast(vec![flat.clone()], rate, 150.0, 0.3).1, [0], "at {rate} ticks a second");
            let gate = def!(ZoneDef { shape: Shape::Box { size_m: [20.0, 30.0, 0.05] }, ..flat });
            flown(vec![gate], rate) - flown(Vec::new(), rate)
        })
    };
    let [low, high] = field(Vec::new(), 60).0.setting().kinds()[0].corners();
    for lasts_s in [0.0, 0.21] {
        let (gains, expected) = (gains(lasts_s), 20.0 * ((high.z - low.z + 0.05) / 148.0 + lasts_s));
        assert!(gains.iter().all(|gain| (gain / expected - 1.0).abs() < 0.05), "{gains:?} for {expected}");
    }
}

#[test]
fn on_its_wheels_too_a_car_gains_the_same_at_any_tick_rate() {
    for (speed, height) in [(40.0, 0.2), (150.0, 2.0)] {
        let gains = [(30, 20.0), (30, 21.7), (30, 23.4), (120, 21.0)].map(|(rate, ahead)| {
            let shape = Shape::Box { size_m: [20.0, height, 0.05] };
            let zone = def!(ZoneDef { boost: boost(0.0), shape, ..pad(ahead, 1.0) });
            let speed_with = |zones| coast(zones, rate, speed, 40.0 / f64::from(speed)).0;
            speed_with(vec![zone]) - speed_with(Vec::new())
        });
        assert!(gains.iter().all(|gain| (gain / gains[0] - 1.0).abs() < 0.03), "{gains:?} at {speed} m/s");
    }
}

#[test]
fn a_boost_stops_at_its_speed_and_goes_the_zones_way_or_the_vehicles() {
    let velocity = |along| {
        let boost = Some(def!(ZoneBoost { acceleration_m_s2: 100.0, speed_m_s: 12.0, along }));
        let mut fleet =
            field(vec![def!(ZoneDef { boost, rotation_deg: [0.0, 180.0, 0.0], ..pad(0.0, 100.0) })], 60);
        let (car, ball) = (fleet.stand("hatchback", [0.0; 3]), fleet.stand("ball", [5.0, 0.0, 0.0]));
        send_north(&mut fleet, ball, 1.0);
        fleet.drive(1.0, car, COASTING);
        [car, ball].map(|id| fleet.body(id).velocity.z.round())
    };
    assert_eq!([BoostAlong::Zone, BoostAlong::Vehicle].map(velocity), [[12.0; 2], [-12.0; 2]]);
}

#[test]
fn slow_ground_drags_speed_down_and_scales_what_is_on_it() {
    let slow = Some(def!(ZoneSlow { deceleration_m_s2: 30.0, speed_m_s: 8.0 }));
    for rate in [30, 120] {
        assert_near(coast(vec![def!(ZoneDef { slow, ..pad(0.0, 200.0) })], rate, 30.0, 1.0).0, 7.9, 0.15);
    }
    let braked = |scales| {
        let mut fleet = field(vec![def!(ZoneDef { scales, ..pad(0.0, 200.0) })], 60);
        let car = fleet.stand("hatchback", [0.0; 3]);
        send_north(&mut fleet, car, 20.0);
        fleet.drive(1.0, car, PARKED);
        20.0 - fleet.speed(car)
    };
    assert_near(braked(Some(def!(Scales { grip: 0.25 }))) / braked(None), 0.27, 0.08);
}

#[test]
fn a_jump_pad_launches_anything_once_and_as_high_at_any_tick_rate() {
    for (name, rate) in
        [("hatchback", 30), ("hatchback", 120), ("ball", 30), ("ball", 120), (&person().name, 60)]
    {
        let tall = Shape::Box { size_m: [20.0, 6.0, 20.0] };
        let mut fleet = field(
            vec![def!(ZoneDef { jump: jump([0.0, 10.0, 0.0], false), shape: tall, ..pad(0.0, 1.0) })],
            rate,
        );
        let id = fleet.stand(name, [0.0; 3]);
        let (start, mut top) = (fleet.body(id).position.y, 0.0_f64);
        fleet.watch(1.2, id, fleet.kind(id).safe_input(), |fleet| top = top.max(fleet.body(id).position.y));
        assert!((top - start - 5.1).abs() < 0.25, "{name} at {rate} rose by {}", top - start);
    }
    let across = |exact| {
        coast(vec![def!(ZoneDef { jump: jump([0.0, 3.0, 0.0], exact), ..pad(3.0, 1.0) })], 60, 20.0, 0.2).0
    };
    assert!(across(false) > 19.0 && across(true) < 3.0);
}

#[test]
fn a_zone_keeps_to_its_layers_and_its_value_and_what_waits_on_it_stays_awake() {
    let switched =
        def!(ZoneDef { jump: jump([0.0, 5.0, 0.0], false), while_value: Some(3), ..pad(0.0, 5.0) });
    let for_others =
        def!(ZoneDef { while_value: None, layers: Layers { is_in: 1, meets: 2 }, ..switched.clone() });
    let mut fleet = field(vec![switched, for_others], 60);
    let (ball, far) = (fleet.stand("ball", [0.0; 3]), fleet.stand("ball", [0.0, 0.0, 50.0]));
    fleet.wait(1.5);
    assert!(fleet.speed(ball) < 0.01 && fleet.state(far).is_asleep());
    let mut conditions: Conditions = *fleet.0.conditions();
    conditions.values[3] = 1.0;
    fleet.0.set_conditions(conditions).unwrap();
    fleet.0.step(&[]);
    assert_near(fleet.body(ball).velocity.y, 5.0, 0.01);
    assert!(fleet.kind(ball).zones(fleet.state(ball)).eq([ZoneId(0)]) && fleet.0.events().is_empty());
}

#[test]
fn each_of_up_to_four_overlapping_zones_is_entered_once() {
    let zones = vec![pad(10.0, 1.0), pad(10.0, 1.0), pad(0.0, 100.0), pad(20.0, 1.0)];
    assert_eq!(coast(zones, 60, 20.0, 1.5).1, [2, 0, 1, 3]);
    assert_eq!(coast(vec![pad(0.0, 100.0); 9], 60, 20.0, 0.1).1, [0, 1, 2, 3]);
}

/// Notes whether its vehicle is in the pit lane.
struct Limiter;

impl Model for Limiter {
    type State = bool;
    type Tick = ();
    type Controls = ();

    fn initial(&self) -> bool {
        false
    }

    fn fields(&self, is_on: &mut bool, fields: &mut impl Fields) {
        fields.flag("on", is_on);
    }

    fn begin(&self, is_on: &mut bool, (): (), context: &TickContext) {
        *is_on = context.is_in_zone("pits");
    }

    fn is_settled(&self, _: &bool, (): &()) -> bool {
        true
    }
}

impl CustomModel for Limiter {
    const NAME: &str = "limiter";
    const VERSION: u32 = 1;
    type Settings = ();

    fn new((): (), _: &mut Setup) -> Result<Self, DefError> {
        Ok(Self)
    }
}

#[test]
fn a_part_knows_the_zones_of_its_own_vehicle() {
    let zones = vec![def!(ZoneDef { name: "pits".into(), ..pad(0.0, 1.0) }), pad(20.0, 1.0)];
    let car = fitted("hatchback", [PartDef::new::<Limiter>("limiter", &()).unwrap()]);
    let setting =
        Setting::with_models(SettingDef::new(level(zones), vec![car]), Models::default().with::<Limiter>());
    let mut fleet = Fleet(World::new(setting.unwrap()));
    let cars = [0.0, -20.0].map(|z| fleet.stand("hatchback", [0.0, 0.0, z]));
    fleet.0.step(&[]);
    assert_eq!(cars.map(|car| fleet.read(car, "on")), [1.0, 0.0]);
}

#[test]
fn zones_leave_no_memory_and_join_no_islands() {
    let zones = vec![
        def!(ZoneDef { boost: boost(0.3), ..pad(0.0, 2.0) }),
        def!(ZoneDef { jump: jump([0.0, 2.0, 0.0], false), ..pad(5.0, 1.0) }),
    ];
    let mut fleet = field(zones, 60);
    for (name, x) in [("hatchback", -6.0), ("ball", 0.0), ("hatchback", 6.0)] {
        fleet.stand(name, [x, 0.0, 0.0]);
    }
    self_check(&mut fleet.0, 50, 1).unwrap();
    assert!(fleet.0.islands().count() == 3 && fleet.0.entities().all(|it| it.state.position().z < -2.0));
}

#[test]
fn only_a_level_with_zones_gives_states_their_fields_and_its_manifest_has_them() {
    let has_fields =
        |zones| field(zones, 60).0.setting().kinds()[0].events().any(|event| event.2 == "zone.entered");
    assert!(has_fields(vec![pad(0.0, 1.0)]) && !has_fields(Vec::new()));
    let def = level(vec![pad(3.0, 1.0)]);
    let streamed = Level::from_manifest(Tiling::new(&def).unwrap().manifest()).unwrap();
    assert!(streamed.zones().eq([(ZoneId(0), &def.zones[0])]));
}

#[test]
fn a_zone_that_cannot_work_is_refused_by_its_field() {
    let good = || pad(0.0, 1.0);
    for (zones, field) in [
        (vec![good(); MAX_ZONES + 1], "zones"),
        (vec![good(), pad(f64::NAN, 1.0)], "zones.1.at_m"),
        (vec![pad(0.0, 0.0)], "zones.0.shape.box.size_m"),
        (vec![def!(ZoneDef { while_value: Some(16), ..good() })], "zones.0.while_value"),
        (vec![def!(ZoneDef { boost: boost(61.0), ..good() })], "zones.0.boost.lasts_s"),
        (vec![def!(ZoneDef { jump: jump([0.0; 3], true), ..good() })], "zones.0.jump.velocity_m_s"),
        (vec![def!(ZoneDef { slow: Some(ZoneSlow::default()), ..good() })], "zones.0.slow.deceleration_m_s2"),
    ] {
        assert_eq!(Level::new(&level(zones)).err().unwrap().field, field);
    }
}

#[test]
fn a_lasting_boost_ends_with_a_teleport_or_a_new_state() {
    for is_teleported in [true, false] {
        let mut fleet = field(vec![def!(ZoneDef { boost: boost(5.0), ..pad(0.0, 2.0) })], 60);
        let car = fleet.stand("hatchback", [0.0; 3]);
        let far = Body::at(fleet.body(car).position.with_x(100.0), fleet.body(car).rotation);
        fleet.drive(1.0, car, COASTING);
        assert!(fleet.kind(car).boosted_by(fleet.state(car)).is_some());
        if is_teleported {
            fleet.0.teleport(car, far.position, far.rotation).unwrap();
        } else {
            fleet.0.set_state(car, fleet.kind(car).state_at(far).unwrap()).unwrap();
        }
        assert_eq!(fleet.kind(car).boosted_by(fleet.state(car)), None);
        fleet.drive(0.5, car, COASTING);
        // The wheels still spin, and give it a little. The boost would give 10 m/s.
        assert!(fleet.speed(car) < 3.0, "{}", fleet.speed(car));
    }
}
