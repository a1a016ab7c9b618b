//! A game's own model on wheels, from 3 cm across to 6 m.

use fullcircle_sim::model::{
    CustomDef, CustomModel, Fields, Forces, Model, Models, Settings, Setup, TickContext, Wheel, WheelProbe,
};
use fullcircle_sim::vehicle::BodyDef;
use fullcircle_sim::{DefError, GRAVITY, ModelDef, PlacedShape, PropDef, Shape};

use super::*;
use crate::fleet::Fleet;
use crate::track::*;

/// Four wheels on springs, with no grip. Its settings are their radius.
struct Cart {
    wheels: Vec<Wheel>,
    radius: f32,
    carried: f32,
}

impl Model for Cart {
    type State = ();
    type Tick = [Option<f32>; 4];
    type Controls = ();

    fn initial(&self) {}

    fn fields(&self, (): &mut (), _: &mut impl Fields) {}

    fn begin(&self, (): &mut (), (): (), _: &TickContext) -> Self::Tick {
        [None; 4]
    }

    fn substep(&self, (): &mut (), travels: &mut Self::Tick, forces: &mut Forces) {
        let (up, spring) = (forces.rotation() * Vec3::Y, GRAVITY / (0.5 * self.radius));
        for (wheel, last) in self.wheels.iter().zip(travels) {
            let contact = forces.wheel_contact(wheel, Vec3::X, *last);
            *last = contact.map(|contact| contact.travel);
            let Some(contact) = contact else { continue };
            let strut =
                self.carried * (GRAVITY + spring * contact.travel + 0.5 * spring.sqrt() * contact.rate);
            let force = contact.normal * (strut.max(0.0) / contact.normal.dot(up));
            forces.push_at(force, contact.arm);
            forces.push_body(contact.body, -force, contact.offset);
        }
    }

    fn is_settled(&self, (): &(), _: &Self::Tick) -> bool {
        true
    }
}

impl CustomModel for Cart {
    const NAME: &str = "cart";
    const VERSION: u32 = 1;
    type Settings = f32;

    fn new(radius: f32, setup: &mut Setup) -> Result<Self, DefError> {
        let probe = |[x, z]: [f32; 2]| {
            WheelProbe::new(Vec3::new(x, 0.0, z) * radius, radius, radius, [radius / 2.0; 2])
        };
        let corners = [[-2.0, -3.0], [2.0, -3.0], [-2.0, 3.0], [2.0, 3.0]];
        let wheels =
            corners.into_iter().map(|corner| setup.wheel(probe(corner))).collect::<Result<_, _>>()?;
        Ok(Self { wheels, radius, carried: setup.mass() / 4.0 })
    }
}

fn cart(radius: f32) -> Definition {
    let deck = Shape::Box { size_m: [4.0, 0.8, 8.0].map(|size| size * radius) };
    let body = BodyDef::new(
        50.0,
        radius.max(0.05),
        vec![def!(PlacedShape { at_m: [0.0, radius.max(0.05) + 2.0 * radius, 0.0], ..deck.into() })],
    );
    let def = def!(CustomDef { behaviour: "cart".into(), settings: Settings::of(&radius).unwrap(), body });
    Definition::new("cart", ModelDef::Custom(def.into()))
}

/// Rolls a cart at something. Gives how far it gets and the most that it rises, in radii, and the share of its speed
/// that is left.
fn roll(fleet: &mut Fleet, radius: f32) -> [f32; 3] {
    let (id, speed) = (fleet.stand("cart", [0.0; 3]), 2.0 * (GRAVITY * radius).sqrt());
    fleet.throw(id, radius.into(), Vec3::NEG_Z * speed);
    let mut highest = 0.0_f32;
    fleet.watch((30.0 * radius / speed).into(), id, (), |fleet| {
        highest = highest.max(fleet.body(id).position.y as f32)
    });
    [-fleet.body(id).position.z as f32 / radius, highest / radius - 1.0, fleet.speed(id) / speed]
}

#[test]
fn it_rolls_over_what_is_low_and_stops_at_what_is_high_at_every_size() {
    for radius in [0.015, 0.3, 3.0] {
        let (size, length_m) = (0.7 * radius, 9.0 * radius);
        let bar = Shape::Box { size_m: [2.0 * size, length_m, 2.0 * size] };
        let rods =
            [Shape::Capsule { radius_m: size, length_m }, Shape::Cylinder { radius_m: size, length_m }];
        for (shape, height) in
            rods.into_iter().chain([bar]).flat_map(|shape| [(shape.clone(), 0.2), (shape, 1.7)])
        {
            let at_m = [0.0, height * radius - size, -8.0 * radius].map(f64::from);
            let log = def!(fullcircle_sim::level::PieceDef {
                rotation_deg: [0.0, 0.0, 90.0],
                ..piece(shape.clone(), at_m)
            });
            let level = def!(LevelDef { pieces: vec![log], ..road([]) });
            let [ahead, risen, speed] =
                roll(&mut Fleet::with(Models::default().with::<Cart>(), level, vec![cart(radius)]), radius);
            let is_right = match height < 1.0 {
                true => ahead > 20.0 && (0.02..0.2).contains(&risen) && (0.8..1.0).contains(&speed),
                false => ahead < 3.5 && risen < 0.05,
            };
            assert!(is_right, "{radius} m, {shape:?} at {height}: {ahead}, {risen}, {speed}");
        }
    }
}

#[test]
fn it_rolls_over_a_plank_that_is_a_body() {
    let plank = Definition::prop("plank", PropDef::new(Shape::Box { size_m: [3.0, 0.06, 0.6] }, 40.0));
    let mut fleet = Fleet::with(Models::default().with::<Cart>(), road([]), vec![cart(0.3), plank]);
    let plank = fleet.stand("plank", [0.0, 0.0, -2.4]);
    fleet.wait(1.0);
    let [ahead, risen, speed] = roll(&mut fleet, 0.3);
    assert!(ahead > 20.0 && (0.04..0.2).contains(&risen) && speed < 1.0, "{ahead}, {risen}, {speed}");
    assert_near(fleet.body(plank).position.z, -2.4, 0.05);
}

#[test]
fn a_wheel_that_cannot_work_is_refused() {
    let error = cart(4.0).check_with(&Models::default().with::<Cart>()).unwrap_err();
    assert_eq!(error.field, "settings.wheel.radius");
}
