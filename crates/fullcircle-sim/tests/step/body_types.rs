//! A custom model can choose any type of body, and wild numbers do no harm in any.

use fastrand::Rng;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::model::{
    BodyId, BodyType, Effects, Fields, Forces, Model, Models, PartDef, PathHit, Shock, TickContext,
};
use fullcircle_sim::{BlastDef, Body, Definition, EntityId, Quat, Vec3, def, self_check};

use crate::custom_models::sled;
use crate::fleet::Fleet;
use crate::track::{assert_near, flat};

const TYPES: [BodyType; 5] = [
    BodyType::Dynamic,
    BodyType::Character,
    BodyType::Kinematic { spin: Vec3::ZERO },
    BodyType::Proxy,
    BodyType::Projectile,
];

/// Asks to rise at 1 m/s, and twists itself. It stays awake.
struct Riser;

impl Model for Riser {
    type State = ();
    type Tick = ();
    type Controls = ();

    fn initial(&self) {}

    fn fields(&self, (): &mut (), _: &mut impl Fields) {}

    fn begin(&self, (): &mut (), (): (), _: &TickContext) {}

    fn substep(&self, (): &mut (), (): &mut (), forces: &mut Forces) {
        forces.set_velocity(Vec3::Y);
        forces.push_in(&forces.frame(), Vec3::ZERO, Vec3::Y * 10.0);
    }

    fn is_settled(&self, (): &(), (): &()) -> bool {
        false
    }
}

/// Hands wild numbers to all that moves a body directly.
struct Wild;

fn wild_number(random: &mut Rng) -> f32 {
    random.choice([f32::NAN, f32::INFINITY, f32::MAX, -1e20, 1e-40, 0.0, -3.0, 5.0]).unwrap()
}

fn wild_vector(random: &mut Rng) -> Vec3 {
    [(); 3].map(|()| wild_number(random)).into()
}

impl Model for Wild {
    type State = ();
    type Tick = (Rng, Vec<BodyId>, Option<PathHit>);
    type Controls = ();

    fn initial(&self) {}

    fn fields(&self, (): &mut (), _: &mut impl Fields) {}

    fn begin(&self, (): &mut (), (): (), context: &TickContext) -> Self::Tick {
        let mut random = Rng::with_seed(context.seed());
        assert_eq!(context.blast(&def!(BlastDef { radius_m: f32::NAN })).count(), 0);
        let near =
            context.blast(&def!(BlastDef { radius_m: 20.0 })).map(|(body, _)| body).collect::<Vec<_>>();
        context.water_at(wild_vector(&mut random));
        let hit = context.cast_path(wild_vector(&mut random)).or(context.cast_path(Vec3::NEG_Y * 10.0));
        (random, [near, vec![BodyId::LEVEL, context.own()]].concat(), hit)
    }

    fn substep(&self, (): &mut (), (random, bodies, _): &mut Self::Tick, forces: &mut Forces) {
        for &body in bodies.iter() {
            forces.apply_impulse(body, wild_vector(random), wild_vector(random));
            forces.push_body(body, wild_vector(random), wild_vector(random));
        }
        forces.push_in(&forces.frame(), wild_vector(random), wild_vector(random));
        forces.set_velocity(wild_vector(random));
    }

    fn end(&self, (): &mut (), (random, bodies, hit): &mut Self::Tick, effects: &mut Effects) {
        for &body in bodies.iter() {
            let (impulse, offset, points) = (wild_vector(random), wild_vector(random), wild_number(random));
            effects.shock(body, Shock { impulse, offset, points });
        }
        for hit in [*hit; 3].iter().flatten() {
            effects.report(hit, wild_number(random), wild_number(random));
        }
        effects.set_rotation(Quat::from_vec4(wild_vector(random).extend(0.0)));
        effects.set_displacement(wild_vector(random));
        effects.set_velocity(wild_vector(random), wild_vector(random));
    }

    fn travel(&self, (): &(), velocity: Vec3, _: f32) -> Option<Vec3> {
        Some(wild_vector(&mut Rng::with_seed(velocity.x.to_bits().into())))
    }

    fn blast_radius(&self, (): &()) -> f32 {
        f32::INFINITY
    }

    fn is_settled(&self, (): &(), _: &Self::Tick) -> bool {
        false
    }
}

fn models(body_type: BodyType) -> Models {
    Models::default()
        .with_builder("riser", 1, move |_, setup| setup.body_type(body_type).map(|()| Riser))
        .with_builder("wild", 1, move |_, setup| {
            setup.reach(20.0).and(setup.body_type(body_type)).map(|()| Wild)
        })
}

fn standing(behaviour: &str, body_type: BodyType) -> (Fleet, EntityId) {
    let mut fleet = Fleet::with(models(body_type), flat(ASPHALT), vec![sled(behaviour)]);
    let id = fleet.stand("sled", [0.0; 3]);
    (fleet, id)
}

#[test]
fn each_type_moves_as_it_says() {
    let fall = -9.81 / 2.0;
    let expected = [(fall, true), (fall, false), (1.0, false), (0.0, true), (1.0, false)];
    for (body_type, (rise, turns)) in TYPES.into_iter().zip(expected) {
        let (mut fleet, id) = standing("riser", body_type);
        fleet.0.set_body(id, Body::at([0.0, 100.0, 0.0].into(), Quat::IDENTITY)).unwrap();
        fleet.wait(1.0);
        assert_near(fleet.body(id).position.y as f32 - 100.0, rise, 0.1);
        assert_eq!(fleet.body(id).angular_velocity.y > 0.0, turns, "{body_type:?}");
    }
}

#[test]
fn wild_numbers_are_clamped_in_every_type() {
    for body_type in TYPES {
        let mut impacts = 0;
        for gap in [2.5, 4.0, 8.0] {
            let (mut fleet, id) = standing("wild", body_type);
            fleet.stand("crate", [gap, 0.0, 0.0]);
            for seed in 0..20 {
                self_check(&mut fleet.0, 1, seed).unwrap();
                let reports =
                    fleet.0.impacts().iter().filter(|impact| impact.entity == id && impact.other.is_none());
                // One from the solver, and one from the model.
                assert!(reports.clone().count() <= 2, "{body_type:?}");
                assert!(
                    reports.clone().all(|impact| (impact.speed + impact.impulse).is_finite()),
                    "{body_type:?}"
                );
                impacts += reports.count();
            }
        }
        assert!(impacts > 0, "{body_type:?}");
    }
}

#[test]
fn a_type_that_cannot_work_is_refused() {
    let field =
        |definition: &Definition, body_type| definition.check_with(&models(body_type)).unwrap_err().field;
    assert_eq!(field(&sled("riser"), BodyType::Kinematic { spin: Vec3::NAN }), "settings.body_type.spin");

    let mut seatless = sled("riser");
    seatless.model.body_mut().unwrap().seats.clear();
    assert_eq!(field(&seatless, BodyType::Character), "settings.body_type");

    let mut saloon = fullcircle_assets::preset("saloon").unwrap();
    saloon
        .model
        .body_mut()
        .unwrap()
        .parts
        .push(def!(PartDef { name: "jack".into(), behaviour: "riser".into() }));
    assert_eq!(field(&saloon, BodyType::Dynamic), "body.parts.0.settings.body_type");
}
