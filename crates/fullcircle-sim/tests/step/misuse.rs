//! A custom model or a definition that is wrong is refused or clamped, and never panics.

use fastrand::Rng;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::character::CharacterDef;
use fullcircle_sim::model::{
    Controls, CustomModel, Effects, Event, Field, Fields, Forces, Hit, Model, Models, PartDef, ProbeId,
    Product, Settings, Setup, TickContext,
};
use fullcircle_sim::mover::Travel;
use fullcircle_sim::parts::TurretDef;
use fullcircle_sim::projectile::ProjectileDef;
use fullcircle_sim::{
    DefError, Definition, Input, ModelDef, Setting, SettingDef, Vec3, World, controls, def, self_check,
};

use crate::custom_models::*;
use crate::fleet::*;
use crate::track::{flat, ground};
use crate::weapons::*;

const WILD: [f32; 8] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e20, 1e-40, 0.0, -3.0];

/// Hands wild numbers to everything that takes one, and visits other fields as it goes.
struct Vandal(ProbeId, Product);

struct Spree(Rng, Option<Hit>);

impl Spree {
    fn number(&mut self) -> f32 {
        self.0.choice(WILD).unwrap()
    }

    fn vector(&mut self) -> Vec3 {
        let tame = self.0.bool();
        Vec3::from(
            [(); 3].map(|()| {
                if tame { self.0.choice([0.0, 1.0, -1e9, f32::MAX]).unwrap() } else { self.number() }
            }),
        )
    }
}

impl Model for Vandal {
    type State = (f32, i32, Event);
    type Tick = Spree;
    type Controls = ();

    fn initial(&self) -> Self::State {
        (f32::NAN, i32::MIN, Event::default())
    }

    fn fields(&self, (real, whole, event): &mut Self::State, fields: &mut impl Fields) {
        fields.whole(Field::whole("whole", "", -5, 5), whole);
        if *whole % 2 == 0 {
            fields.real(Field::real("real", "", 8, 1.0, 2.0), real);
            fields.event("event", event);
        } else {
            (0..*whole % 9).for_each(|_| fields.real(Field::real("other", "", 200, 9.0, -9.0), real));
        }
    }

    fn begin(&self, (real, whole, _): &mut Self::State, (): (), context: &TickContext) -> Spree {
        let mut spree = Spree(Rng::with_seed(context.random(0).to_bits().into()), context.probe(self.0));
        (*real, *whole) = (spree.number(), spree.0.i32(..));
        context.water(spree.vector());
        spree.1 = context.cast_ray(spree.vector(), spree.vector(), spree.number()).or(spree.1);
        spree.1 = context.cast_ray(Vec3::ZERO, spree.vector(), spree.number()).or(spree.1);
        spree
    }

    fn substep(&self, _: &mut Self::State, spree: &mut Spree, forces: &mut Forces) {
        forces.push_at(spree.vector(), spree.vector());
        forces.twist(spree.vector());
        spree.1.inspect(|hit| forces.push_on(hit, spree.vector()));
    }

    fn end(&self, _: &mut Self::State, spree: &mut Spree, effects: &mut Effects) {
        effects.kick_at(spree.vector(), spree.vector());
        (0..20).for_each(|_| effects.make(self.1, spree.vector(), spree.vector(), spree.number()));
        if let Some(hit) = spree.1 {
            effects.kick(&hit, spree.vector());
            effects.harm(&hit, spree.number());
        }
    }

    fn is_settled(&self, _: &Self::State, _: &Spree) -> bool {
        false
    }

    fn effort(&self, state: &Self::State, (): ()) -> f32 {
        state.0
    }

    fn engine_share(&self, state: &Self::State) -> f32 {
        WILD[state.1.unsigned_abs() as usize % WILD.len()]
    }
}

impl CustomModel for Vandal {
    const NAME: &str = "vandal";
    const VERSION: u32 = 1;
    type Settings = NoSettings;

    fn new(_: NoSettings, setup: &mut Setup) -> Result<Self, DefError> {
        setup.reach(20.0)?;
        let shell = def!(ProjectileDef { life_s: 0.05, blast: Some(blast()) });
        Ok(Self(setup.probe(Vec3::ZERO, 50.0)?, setup.projectile("shell", shell)?))
    }
}

#[test]
fn wild_numbers_and_fields_that_change_leave_every_state_valid() {
    let unruly = def!(CharacterDef { parts: vec![part("vandal")] });
    let names = ["sled", "hatchback", "helicopter", "boat", "plane", "apc"];
    let mut own: Vec<_> = names[1..].iter().map(|name| fitted(name, [part("vandal"), fuel(9.0)])).collect();
    own.extend([sled("vandal"), Definition::new("person", ModelDef::Character(unruly.into()))]);
    let mut fleet = Fleet::with(Models::default().with::<Vandal>(), lake(0.3, &[]), own);
    for round in 0..30 {
        fleet.0.reset(round * 10);
        let vandals = [names[round as usize % 6], "person"].map(|name| fleet.stand(name, [0.0; 3]));
        fleet.stand("crate", [3.0, 0.0, 0.0]);
        for _ in 0..6 {
            fleet.0.step(&[(vandals[0], Input { axes: [99; 8], buttons: 0 })]);
            assert_eq!(fleet.0.made().len(), 2 * 16);
            for entity in fleet.0.entities() {
                assert!(fleet.kind(entity.id).schema().state(entity.state.values()).is_some());
            }
        }
    }
}

/// Declares whatever its settings' `case` says.
struct Declarer<C>(usize, std::marker::PhantomData<fn(C)>);

const BAD_FIELDS: [Field; 8] = [
    Field::real("fine", "", 31, 0.0, 1.0),
    Field::real("fine", "", 200, 0.0, 1.0),
    Field::real("backwards", "", 4, 1.0, -1.0),
    Field::real("vast", "", 8, 0.0, f64::INFINITY),
    Field::whole("blurred", "", 0, 9).watched(70),
    Field::whole("a.b", "", 0, 1),
    Field::whole("first", "", 0, 1),
    Field::whole("asleep", "", 0, 1),
];

impl<C: Controls + 'static> Model for Declarer<C> {
    type State = i32;
    type Tick = ();
    type Controls = C;

    fn initial(&self) -> i32 {
        0
    }

    fn fields(&self, state: &mut i32, fields: &mut impl Fields) {
        fields.whole(Field::whole("first", "", 0, 1), state);
        BAD_FIELDS.get(self.0).into_iter().for_each(|&field| fields.real(field, &mut 1.0));
        if self.0 == BAD_FIELDS.len() {
            (0..96).for_each(|index| fields.whole(Field::whole("many", "", 0, 1).of_part(index), state));
        }
    }

    fn begin(&self, _: &mut i32, _: C, _: &TickContext) {}

    fn is_settled(&self, _: &i32, (): &()) -> bool {
        true
    }
}

impl<C: Controls + 'static> CustomModel for Declarer<C> {
    const NAME: &str = "declarer";
    const VERSION: u32 = 1;
    type Settings = usize;

    fn new(case: usize, setup: &mut Setup) -> Result<Self, DefError> {
        match case {
            20 => setup.reach(f32::NAN)?,
            21 => _ = setup.probe(Vec3::NAN, 1.0)?,
            22 => (0..65).try_for_each(|_| setup.probe(Vec3::ZERO, 1.0).map(drop))?,
            23 => _ = setup.product("unicorn")?,
            _ => {}
        }
        Ok(Self(case, Default::default()))
    }
}

fn declaring<C: Controls + 'static>(case: usize) -> Result<(), DefError> {
    let mut definition = sled("declarer");
    if let ModelDef::Custom(def) = &mut definition.model {
        def.settings = Settings::of(&case)?;
    }
    let def = SettingDef::new(flat(ASPHALT), vec![definition]);
    Setting::with_models(def, Models::default().with::<Declarer<C>>()).map(drop)
}

#[test]
fn a_declaration_that_cannot_be_held_is_refused() {
    declaring::<()>(99).unwrap();
    for case in 0..=BAD_FIELDS.len() {
        assert_eq!(declaring::<()>(case).unwrap_err().field, "definitions.0.behaviour", "{case}");
    }
    for (case, field) in (20..).zip(["settings.reach", "settings.probes.arm", "settings.probes", "products"])
    {
        assert_eq!(declaring::<()>(case).unwrap_err().field, format!("definitions.0.{field}"));
    }
}

controls! {
    struct Full { a: Angle, b: Angle, c: Angle, d: Stick, e: Lever, }
    buttons { f, g, h, i, j, k, l, m, n, o, p, q, }
}

controls! {
    struct NineAxes { a: Angle, b: Angle, c: Angle, d: Stick, e: Angle, }
    buttons {}
}

controls! {
    struct ThirteenButtons {}
    buttons { f, g, h, i, j, k, l, m, n, o, p, q, r, }
}

#[test]
fn a_seat_holds_eight_axes_and_twelve_buttons_and_no_more() {
    declaring::<Full>(99).unwrap();
    assert!(declaring::<NineAxes>(99).unwrap_err().problem.contains("9 axes"));
    assert!(declaring::<ThirteenButtons>(99).unwrap_err().problem.contains("13 buttons"));
    let wild = Full { a: f32::NAN, b: 7.0, c: 0.0, d: -9.0, e: f32::NAN, q: true, ..Full::default() };
    let read = Full::from(Input::from(wild));
    assert_eq!(Full { b: 0.0, ..read }, Full { d: -1.0, q: true, ..Full::default() });
    assert!((read.b - (7.0 - std::f32::consts::TAU)).abs() < 1e-4);
    assert!(!ThirteenButtons::from(Input::from(ThirteenButtons { r: true, ..Default::default() })).r);
    assert_eq!(NineAxes::from(Input::from(NineAxes { d: 1.0, ..Default::default() })).d, 1.0);
}

#[test]
fn a_definition_that_cannot_work_is_refused_with_its_field() {
    let person = |def: CharacterDef| Definition::new("person", ModelDef::Character(def.into()));
    let shot = def!(ProjectileDef { mass_kg: -1.0 });
    let cases = [
        ("behaviour", sled("hovercraft")),
        ("body.parts.0.behaviour", fitted("apc", [part("wings")])),
        ("body.parts.0.settings", fitted("apc", [part("fuel")])),
        ("body.parts.0.settings.lasts_s", fitted("apc", [fuel(0.0)])),
        ("body.parts.0.settings.lasts_s", fitted("apc", [fuel(f32::NAN)])),
        ("body.parts.1.name", fitted("apc", [fuel(9.0), fuel(9.0)])),
        ("body.parts.0.seat", fitted("apc", [turret(200, gun())])),
        (
            "body.parts.1.seat",
            fitted("apc", [turret(0, gun()), def!(PartDef { name: "twin".into(), ..turret(0, gun()) })]),
        ),
        (
            "body.parts.0.settings.shell.mass_kg",
            fitted("apc", [turret(1, def!(TurretDef { shell: shot, ..gun() }))]),
        ),
        (
            "body.parts",
            fitted("apc", (0..17).map(|index| def!(PartDef { name: index.to_string(), ..fuel(9.0) }))),
        ),
        ("mass_kg", shell(shot)),
        ("step_m", person(def!(CharacterDef { step_m: 1.0 }))),
        ("run_m_s", person(def!(CharacterDef { run_m_s: f32::NAN }))),
        ("path_m", platform(Travel::Loop, &[[f32::NAN; 3]], |_| {})),
        ("path_m", platform(Travel::Loop, &[[2e4; 3], [-2e4; 3]], |_| {})),
        ("speed_m_s", platform(Travel::Called, &[], |def| def.speed_m_s = 0.0)),
    ];
    for (field, definition) in cases {
        assert_eq!(definition.check().unwrap_err().field, field);
    }
}

#[test]
fn the_smallest_and_largest_characters_and_movers_can_be_stepped() {
    let mut random = Rng::with_seed(1);
    let mut either = |low: f32, high: f32| if random.bool() { low } else { high };
    for seed in 0..40 {
        let height_m = either(0.3, 20.0);
        let radius_m = either(0.05, height_m / 3.0);
        let def = def!(CharacterDef {
            mass_kg: either(1.0, 50_000.0),
            height_m,
            radius_m,
            step_m: either(radius_m / 2.0, height_m / 3.0),
            slope_deg: either(5.0, 60.0),
            run_m_s: either(2.0, 30.0),
            swim_m_s: either(0.0, 30.0),
            jump_m: either(0.0, 20.0),
            acceleration_m_s2: either(1.0, 200.0)
        });
        let path = [[0.0; 3], [either(0.0011, 9.0), 0.0, 0.0]];
        let mover = platform(
            [Travel::Loop, Travel::Shuttle, Travel::Called][seed % 3],
            &path[..seed % 4 % 3],
            |def| {
                (def.speed_m_s, def.acceleration_m_s2) = (either(0.05, 50.0), either(0.1, 30.0));
                (def.pause_s, def.turn_deg_s) = (either(0.0, 3600.0), either(0.0, 720.0));
            },
        );
        let kinds = vec![Definition::new("person", ModelDef::Character(def.into())), mover];
        let level = ground(3.0, |x, z| ((x * z / 50.0).sin() - 1.0, ASPHALT));
        let mut fleet = Fleet(World::new(Setting::new(SettingDef::new(level, kinds)).unwrap()));
        let id = fleet.launch("person", [1.0, 0.2, 0.0], Vec3::ZERO);
        fleet.launch("platform", [0.0; 3], Vec3::ZERO);
        self_check(&mut fleet.0, 120, seed as u64).unwrap();
        assert!(fleet.place(id).y > -2.5 - height_m / 3.0, "{:?}", fleet.kind(id).definition());
    }
}
