//! Parts that read their vehicle, its controls and what is near; a turret beside the driver; and derived states.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::car::CarControls;
use fullcircle_sim::level::ZoneDef;
use fullcircle_sim::model::{
    CustomModel, Event, Field, FieldId, Fields, Model, ModelState, Models, PartDef, Setup, TickContext,
};
use fullcircle_sim::parts::{Turret, TurretControls};
use fullcircle_sim::{
    DefError, Definition, Input, Scales, Setting, SettingDef, Shape, Vec3, World, def, self_check,
};

use crate::fleet::*;
use crate::track::*;
use crate::weapons::*;

#[derive(Default, ModelState)]
#[state(sim = fullcircle_sim)]
struct Readings {
    #[field(range = 0..=1_000_000)]
    tick: i32,
    #[field(unit = "m/s", bits = 12, range = -512.0..=512.0, watched = 4, confirmed)]
    own: f32,
    #[field(bits = 8, range = 0..=1)]
    throttle: f32,
    /// The first three that are near, or 0.
    #[field(range = 0..=1000, watched)]
    ids: [i32; 3],
    #[field(range = 0..=10_000)]
    their_throttles: i32,
    #[field(name = "crate")]
    sees_crate: bool,
    #[field(damage)]
    dents: [f32; 1],
    lamps: [bool; 1],
    ping: Event,
}

/// Notes all that it can read, and cuts the power while the driver steers.
struct Logger(FieldId);

impl Model for Logger {
    type State = Readings;
    type Tick = ();
    type Controls = CarControls;

    fn initial(&self) -> Readings {
        Readings::default()
    }

    fn fields(&self, state: &mut Readings, fields: &mut impl Fields) {
        state.fields(fields);
    }

    fn scales(&self, _: &Readings, controls: CarControls) -> Scales {
        let mut scales = Scales::ONE;
        scales.power = f32::from(controls.steer == 0.0);
        scales
    }

    fn begin(&self, state: &mut Readings, controls: CarControls, context: &TickContext) {
        (state.tick, state.own, state.throttle) =
            (context.tick() as i32, context.field(self.0) as f32, controls.throttle);
        let mut ids = context.nearby().map(|other| other.id.0 as i32 + 1);
        state.ids = [(); 3].map(|()| ids.next().unwrap_or(0));
        state.their_throttles =
            context.nearby().filter_map(|other| other.field("throttle")).sum::<f64>() as i32;
        state.sees_crate = context.nearby().any(|other| other.kind.name() == "crate");
    }

    fn is_settled(&self, _: &Readings, (): &()) -> bool {
        false
    }
}

impl CustomModel for Logger {
    const NAME: &str = "logger";
    const VERSION: u32 = 1;
    type Settings = String;

    fn new(path: String, setup: &mut Setup) -> Result<Self, DefError> {
        setup.reach(10.0)?;
        setup.share_controls()?;
        setup.field(&path).map(Self)
    }
}

fn logged(name: &str, path: &str) -> Definition {
    fitted(name, [PartDef::new::<Logger>("log", &path).unwrap(), fuel(100.0)])
}

fn models() -> Models {
    Models::default().with::<Logger>()
}

fn fleet(path: &str) -> Fleet {
    Fleet::with(models(), flat(ASPHALT), vec![logged("hatchback", path)])
}

#[test]
fn a_part_reads_the_tick_the_drivers_controls_and_its_vehicle_as_the_tick_began() {
    for path in ["velocity[2]", "tank.level", "throttle"] {
        let mut fleet = fleet(path);
        let id = fleet.stand("hatchback", [0.0; 3]);
        fleet.drive(2.0, id, FULL_THROTTLE);
        let before = fleet.value(id, path);
        fleet.0.step(&[(id, CarControls { throttle: 0.25, ..RELEASED }.into())]);
        assert!(before != 0.0 && (fleet.value(id, "log.own") - before).abs() < 2e-4, "{path} {before}");
        assert_eq!(
            [fleet.value(id, "log.tick"), fleet.value(id, "log.throttle")],
            [fleet.0.tick() as f64, 0.25]
        );
    }
}

#[test]
fn a_part_that_shares_controls_takes_no_room_and_scales_by_them() {
    let mut plain = Fleet::on_asphalt();
    let other = plain.stand("hatchback", [0.0; 3]);
    let [straight, steering] = [0.0, 0.02].map(|steer| {
        let mut fleet = fleet("throttle");
        let id = fleet.stand("hatchback", [0.0; 3]);
        assert!(fleet.kind(id).controls(0).all(|control| !control.to_string().starts_with("log.")));
        assert_eq!(fleet.kind(id).safe_input(), plain.kind(other).safe_input());
        fleet.drive(3.0, id, CarControls { steer, ..FULL_THROTTLE });
        fleet.speed(id)
    });
    assert!(straight > 5.0 && steering < 0.5 * straight, "{straight} {steering}");
}

#[test]
fn a_wrong_field_or_the_wrong_sort_of_vehicle_is_refused() {
    let error = logged("hatchback", "tank.levl").check_with(&models()).unwrap_err();
    assert_eq!(error.field, "body.parts.0.behaviour");
    assert!(error.problem.contains("\"tank.levl\"") && error.problem.contains("tank.level"), "{error}");
    let error = logged("helicopter", "tank.level").check_with(&models()).unwrap_err();
    assert!(error.problem.contains("another sort of vehicle"), "{error}");
}

#[test]
fn a_part_sees_what_is_in_reach_by_id_and_not_the_rest_of_its_island() {
    let mut fleet = fleet("throttle");
    // The far car is in the island, by way of the one between.
    let [between, own, far] = [8.0, 0.0, 16.0].map(|x| fleet.stand("hatchback", [x, 0.0, 0.0]));
    let (saloon, cargo) = (fleet.stand("saloon", [-5.0, 0.0, 0.0]), fleet.stand("crate", [0.0, 0.0, 6.0]));
    let pressed = [between, far, saloon].map(|id| (id, Input::from(FULL_THROTTLE)));
    fleet.0.step(&pressed);
    assert_eq!(fleet.0.islands().count(), 1);
    let seen = fleet.kind(own).read::<Logger>(fleet.state(own)).unwrap();
    assert_eq!(seen.ids, [between, saloon, cargo].map(|id| id.0 as i32 + 1));
    assert!(seen.sees_crate && seen.their_throttles == 0);

    let mut without = rebuilt(&fleet.0, fleet.0.entities().filter(|entity| entity.id != far));
    without.step(&[]);
    fleet.0.step(&[]);
    assert_eq!((fleet.value(own, "log.their_throttles"), fleet.0.get(own)), (510.0, without.get(own)));
    self_check(&mut fleet.0, 30, 1).unwrap();
}

#[test]
fn the_derive_declares_what_its_attributes_say() {
    struct List(Vec<Field>);

    impl Fields for List {
        fn real(&mut self, field: Field, _: &mut f32) {
            self.0.push(field);
        }

        fn whole(&mut self, field: Field, _: &mut i32) {
            self.0.push(field);
        }
    }

    let id = |part| Field::whole("ids", "", 0, 1000).watched(0).of_part(part);
    let mut by_hand = List(vec![
        Field::whole("tick", "", 0, 1_000_000),
        Field::real("own", "m/s", 12, -512.0, 512.0).watched(4).shown_once_confirmed(),
        Field::real("throttle", "", 8, 0.0, 1.0),
        id(0),
        id(1),
        id(2),
        Field::whole("their_throttles", "", 0, 10_000),
    ]);
    by_hand.flag("crate", &mut false);
    by_hand.0.extend(
        [Field::damage("dents"), Field::whole("lamps", "", 0, 1).watched(0)].map(|field| field.of_part(0)),
    );
    by_hand.event("ping", &mut Event::default());
    let mut derived = List(Vec::new());
    Readings::default().fields(&mut derived);
    assert_eq!(derived.0, by_hand.0);
}

#[test]
fn a_driver_aims_a_turret_to_twelve_bits() {
    let mut fleet = Fleet::on(flat(ASPHALT), [fitted("hatchback", [turret(0, gun()), boost(100.0)])]);
    let id = fleet.stand("hatchback", [0.0; 3]);
    let feet = CarControls { steer: 0.1, throttle: 0.2, clutch: 0.1, handbrake: 0.02, ..RELEASED };
    for way in [Vec3::new(1.0, 0.3, -0.7), Vec3::new(-0.37, -0.02, 1.0), Vec3::new(-1e-4, 0.6, 1.0)] {
        let (kind, aim) = (fleet.kind(id), TurretControls::towards(way));
        let (input, mut by_name) = (kind.with_part(feet, "gun", aim).unwrap(), Input::from(feet));
        for (name, value) in
            [("gun.elevation", aim.elevation), ("gun.heading", aim.heading), ("gun.aim", 1.0)]
        {
            kind.control(0, name).unwrap().set(&mut by_name, value);
        }
        assert_eq!((by_name, &input.axes[..5]), (input, &Input::from(feet).axes[..5]));
        assert!((kind.control(0, "gun.elevation").unwrap().get(input) - aim.elevation).abs() < 8.2e-4);
        fleet.drive(4.0, id, input);
        let barrel = fleet.kind(id).read::<Turret>(fleet.state(id)).unwrap().direction();
        let miss = (fleet.body(id).rotation * barrel).distance(way.normalize());
        assert!(miss < 1.2e-3 && fleet.speed(id) > 0.5, "{miss} {}", fleet.speed(id));
    }
}

#[test]
fn a_part_can_read_a_zones_field_in_any_level() {
    for path in ["zone.inside", "zone.boost_left", "zone.id[1]"] {
        logged("hatchback", path).check_with(&models()).unwrap();
    }
    let all_over = def!(ZoneDef { name: "pits".into(), shape: Shape::Box { size_m: [20.0; 3] } });
    for (zones, inside) in [(Vec::new(), 0.0), (vec![all_over], 1.0)] {
        let def = SettingDef::new(crate::zones::level(zones), vec![logged("hatchback", "zone.inside")]);
        let mut fleet = Fleet(World::new(Setting::with_models(def, models()).unwrap()));
        let id = fleet.stand("hatchback", [0.0; 3]);
        fleet.drive(0.1, id, FULL_THROTTLE);
        assert_eq!(fleet.value(id, "log.own"), inside);
    }
}
