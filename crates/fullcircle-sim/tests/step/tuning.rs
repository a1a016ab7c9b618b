//! Tuning, parts that scale, and the conditions.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_assets::{preset, presets};
use fullcircle_sim::car::CarControls;
use fullcircle_sim::level::WindDef;
use fullcircle_sim::model::{CustomModel, Fields, Model, Models, PartDef, Setup, TickContext};
use fullcircle_sim::{
    Body, Condition, DefError, EntityId, FieldChange, Input, ModelDef, Scales, Tuning, Vec3, WorldError,
    controls, def,
};

use crate::fleet::Fleet;
use crate::track::flat;

const FLAT_OUT: CarControls = CarControls { throttle: 1.0, ..CarControls::RELEASED };

fn change(fleet: &mut Fleet, change: Condition) {
    let mut conditions = *fleet.0.conditions();
    conditions.apply(change);
    fleet.0.set_conditions(conditions).unwrap();
}

fn drive(fleet: &mut Fleet, id: EntityId, input: impl Into<Input>, ticks: u32) -> Body {
    let inputs = [(id, input.into())];
    (0..ticks).for_each(|_| fleet.0.step(&inputs));
    fleet.body(id)
}

/// How a saloon's velocity changes in a second from a speed, after something has been done to it.
fn gain(speed: f32, controls: CarControls, prepare: impl Fn(&mut Fleet, EntityId)) -> Vec3 {
    let mut fleet = Fleet::on_asphalt();
    let car = fleet.stand("saloon", [0.0; 3]);
    let body = Body { velocity: Vec3::NEG_Z * speed, ..fleet.body(car) };
    fleet.0.set_body(car, body).unwrap();
    drive(&mut fleet, car, CarControls { clutch: 1.0, ..CarControls::RELEASED }, 60);
    prepare(&mut fleet, car);
    let before = fleet.body(car).velocity;
    drive(&mut fleet, car, controls, 60).velocity - before
}

#[test]
fn each_part_of_a_tuning_changes_what_it_names_by_about_that_much() {
    let coast = CarControls { clutch: 1.0, ..CarControls::RELEASED };
    let (gentle, hard) = (CarControls { brake: 0.2, ..coast }, CarControls { brake: 1.0, ..coast });
    let mass = preset("saloon").unwrap().model.body().unwrap().mass_kg;
    let cases = [
        ("power", 0.0, FLAT_OUT, def!(Tuning { power: 0.5 }), 0.25..0.6),
        ("grip", 30.0, hard, def!(Tuning { grip: 0.5 }), 0.45..0.62),
        ("drag", 60.0, coast, def!(Tuning { drag: 2.0 }), 1.7..2.0),
        ("steering", 10.0, CarControls { steer: 0.2, ..coast }, def!(Tuning { steering: 0.5 }), 0.45..0.55),
        ("braking", 20.0, gentle, def!(Tuning { braking: 2.0 }), 1.7..2.0),
        ("ballast", 20.0, gentle, def!(Tuning { ballast_kg: mass }), 0.5..0.6),
    ];
    for (name, speed, controls, tuning, expected) in cases {
        let tuned = gain(speed, controls, |fleet, car| fleet.0.set_tuning(car, &tuning).unwrap());
        let ratio = tuned.length() / gain(speed, controls, |_, _| {}).length();
        assert!(expected.contains(&ratio), "{name}: {ratio}");
    }
    let ratio = |controls, prepare: &dyn Fn(&mut Fleet, EntityId)| {
        gain(60.0, controls, prepare).length() / gain(60.0, controls, |_, _| {}).length()
    };
    let drafting = ratio(coast, &|fleet, car| fleet.0.set_field(car, Tuning::SLIPSTREAM, 0.5).unwrap());
    let wet = ratio(hard, &|fleet, _| change(fleet, Condition::Wetness(1.0)));
    let gale = def!(WindDef { speed_m_s: 30.0 });
    let blown = ratio(coast, &|fleet, _| change(fleet, Condition::Wind(gale)));
    assert!((0.5..0.65).contains(&drafting) && wet < 0.9 && blown < 0.45, "{drafting} {wet} {blown}");
}

#[test]
fn every_car_waits_for_the_signal_at_full_throttle_and_then_goes_with_no_new_input() {
    let is_driven = |model: &ModelDef| matches!(model, ModelDef::Car(_) | ModelDef::Tracked(_));
    for car in presets().into_iter().filter(|preset| is_driven(&preset.model)) {
        let mut fleet = Fleet::on_asphalt();
        let id = fleet.stand(&car.name, [0.0; 3]);
        let start = fleet.body(id).position;
        change(&mut fleet, Condition::Hold(true));
        // A manual gearbox is put in gear on the grid.
        drive(&mut fleet, id, CarControls { shift_up: true, ..FLAT_OUT }, 1);
        let held = drive(&mut fleet, id, FLAT_OUT, 150).position.distance(start);
        change(&mut fleet, Condition::Hold(false));
        (0..150).for_each(|_| fleet.0.step(&[]));
        let gone = fleet.body(id).position.distance(start);
        assert!(held < 0.05 && gone > 1.0, "{}: {held} and {gone}", car.name);
    }
}

controls! {
    struct FlapControls {}
    buttons { open, }
}

/// It halves the drag while its button is held, and otherwise asks for nonsense.
struct Flap;

impl Model for Flap {
    type State = ();
    type Tick = ();
    type Controls = FlapControls;

    fn initial(&self) {}

    fn fields(&self, (): &mut (), _: &mut impl Fields) {}

    fn scales(&self, (): &(), controls: FlapControls) -> Scales {
        def!(Scales { drag: if controls.open { 0.5 } else { f32::NAN }, grip: -1.0 })
    }

    fn begin(&self, (): &mut (), controls: FlapControls, context: &TickContext) {
        let drag = if controls.open { 1.5 } else { 1.0 };
        assert_eq!((context.scales().drag, context.scales().grip, context.value(3)), (drag, 1.0 / 64.0, 7.0));
    }

    fn is_settled(&self, (): &(), (): &()) -> bool {
        false
    }
}

impl CustomModel for Flap {
    const NAME: &str = "flap";
    const VERSION: u32 = 1;
    type Settings = ();

    fn new((): (), _: &mut Setup) -> Result<Self, DefError> {
        Ok(Self)
    }
}

#[test]
fn a_part_scales_its_vehicle_in_the_tick_of_its_input_and_within_the_ranges() {
    let mut saloon = preset("saloon").unwrap();
    saloon
        .model
        .body_mut()
        .unwrap()
        .parts
        .push(def!(PartDef { name: "flap".into(), behaviour: "flap".into() }));
    let mut fleet = Fleet::with(Models::default().with::<Flap>(), flat(ASPHALT), vec![saloon]);
    let car = fleet.stand("saloon", [0.0; 3]);
    fleet.0.set_tuning(car, &def!(Tuning { drag: 3.0 })).unwrap();
    change(&mut fleet, Condition::Value(3, 7.0));
    for open in [false, true, false] {
        let input = fleet.kind(car).with_part(FLAT_OUT, "flap", FlapControls { open, ..Default::default() });
        drive(&mut fleet, car, input.unwrap(), 1);
    }
    // With next to no grip, it has gone nowhere.
    assert!(drive(&mut fleet, car, FLAT_OUT, 90).velocity.length() < 0.3);
}

#[test]
fn bad_values_are_refused_and_change_nothing() {
    let mut fleet = Fleet::on_asphalt();
    let (car, prop) = (fleet.stand("saloon", [0.0; 3]), fleet.stand("crate", [9.0, 0.0, 0.0]));
    let (hash, mut conditions) = (fleet.0.hash(), *fleet.0.conditions());
    let error = fleet.0.set_tuning(car, &def!(Tuning { power: 2.0, braking: f32::NAN })).unwrap_err();
    assert_eq!(error.to_string(), "tuning.braking must be from 0 to 4");
    assert!(matches!(fleet.0.set_tuning(prop, &Tuning::default()), Err(WorldError::NoSuchField(_))));
    assert!(fleet.0.set_field(car, "tuning.occupants", 1.0).is_err());
    assert!([0, 9999].iter().all(|&field| fleet.0.feed(car, FieldChange { field, steps: 0 }).is_err()));
    conditions.wetness = 2.0;
    assert_eq!(fleet.0.set_conditions(conditions).unwrap_err().field, "wetness");
    assert_eq!((fleet.0.hash(), fleet.0.conditions().wetness), (hash, 0.0));
}
