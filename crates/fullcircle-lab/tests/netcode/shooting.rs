//! Projectiles that a player fires, and models' events.

use std::time::Duration;

use fullcircle::sim::character::CharacterDef;
use fullcircle::sim::model::{Models, PartDef};
use fullcircle::sim::parts::{Turret, TurretControls, TurretDef};
use fullcircle::sim::projectile::{ProjectileDef, ProjectileSignals};
use fullcircle::sim::{Definition, EntityId, Input, ModelDef, Vec3, def};
use fullcircle::{Tier, ViewEvent};
use fullcircle_lab::{Link, Rig};

use crate::setup::*;

fn gun() -> TurretDef {
    def!(TurretDef {
        at_m: [0.0, 1.0, 0.0],
        traverse_deg_s: 1e4,
        elevate_deg_s: 1e4,
        elevation_deg: [-80.0, 80.0],
        reload_s: 0.5,
        muzzle_m_s: 100.0,
        recoil: 1.0,
        rounds: Some(10),
        shell: def!(ProjectileDef {
            mass_kg: 0.01,
            gravity: 0.0,
            drag_per_m: 0.0,
            life_s: 2.0,
            damage: 10.0,
            blast: None,
            layers: fullcircle::sim::Layers { is_in: 1, meets: 1 },
        }),
    })
}

/// A player on foot with a gun, and a car 120 m to the north.
fn armed(link: Link) -> (Rig, EntityId, EntityId) {
    armed_with_delay(link, Duration::ZERO)
}

fn armed_with_delay(link: Link, input_delay: Duration) -> (Rig, EntityId, EntityId) {
    let mut def = car_park();
    let soldier = def!(CharacterDef { parts: vec![PartDef::new::<Turret>("gun", &gun()).unwrap()] });
    def.definitions.push(Definition::new("soldier", ModelDef::Character(soldier.into())));
    let mut rig = rig_in(def, link, 1);
    rig.client_config.input_delay = input_delay;
    let (soldier, car) = (stand(&mut rig, "soldier", [0.0; 3]), park(&mut rig, 0.0, -120.0));
    board(&mut rig, soldier, 0, |_| Input::default());
    rig.run(4.0).unwrap();
    (rig, soldier, car)
}

/// Holds the trigger for one tick. Returns the events of the next three seconds, and how far north the bullet
/// was drawn in each frame that had it.
fn fire_once(rig: &mut Rig) -> (Vec<ViewEvent>, Vec<f64>) {
    let (setting, next) = (rig.setting(), rig.players[0].client.tick().unwrap() + 1);
    let kind = setting.kind(setting.kind_named("soldier").unwrap()).unwrap();
    let pull = kind.with_part(
        Input::default(),
        "gun",
        TurretControls { fire: true, ..TurretControls::towards(Vec3::NEG_Z) },
    );
    rig.players[0].driver = Box::new(move |tick| pull.filter(|_| tick == next).unwrap_or_default());
    let (mut events, mut path) = (Vec::new(), Vec::new());
    for _ in 0..180 {
        rig.tick().unwrap();
        let view = rig.players[0].client.view();
        events.extend(view.events());
        for bullet in view
            .moving()
            .filter(|drawn| ProjectileSignals::new(setting.kind(drawn.kind).unwrap(), &drawn.state).is_some())
        {
            assert_eq!(bullet.tier, Tier::Predicted);
            path.push(-bullet.body.position.z);
        }
    }
    (events, path)
}

#[test]
fn a_players_own_bullet_flies_at_once_and_stops_at_a_car_that_is_only_watched() {
    let (mut rig, soldier, car) = armed(Link::new(300.0, 0.0, 0.0));
    let (events, path) = fire_once(&mut rig);
    let [ViewEvent::Emitted(_, shot), ViewEvent::Impact(_, hit)] = events[..] else { panic!("{events:?}") };
    assert!(
        (shot.entity, shot.name) == (soldier, "shot")
            && hit.entity == car
            && hit.other.unwrap().maker() == Some(soldier)
    );
    let (last, steps) = (path[path.len() - 1], || path.windows(2).map(|pair| pair[1] - pair[0]));
    assert!(
        path[0] < 2.0 && (117.0..120.0).contains(&last) && steps().all(|step| (-1e-3..1.8).contains(&step)),
        "{path:?}"
    );
    assert_eq!(
        rig.setting().kinds()[0].damage(&rig.server.world().get(car).unwrap().state),
        Some(102.0 / 1024.0)
    );
    let figures = rig.finish().unwrap();
    assert!(figures.exact_share == 1.0 && figures.converged, "{figures:#?}");
}

#[test]
fn with_an_input_delay_a_bullet_is_still_drawn_from_the_muzzle_to_its_target() {
    let (mut rig, ..) = armed_with_delay(Link::new(300.0, 0.0, 0.0), Duration::from_millis(100));
    let (events, path) = fire_once(&mut rig);
    assert!(matches!(events[..], [ViewEvent::Emitted(..), ViewEvent::Impact(..)]), "{events:?}");
    assert!(path[0] < 2.0 && (117.0..120.0).contains(&path[path.len() - 1]), "{path:?}");
}

#[test]
fn a_shot_that_the_server_never_fired_is_withdrawn_with_its_bullet() {
    let (mut rig, soldier, _) = armed(Link::new(300.0, 0.0, 0.0));
    rig.server.set_field(soldier, "gun.rounds", 0.0).unwrap();
    let (events, path) = fire_once(&mut rig);
    assert!(
        matches!(events[..], [ViewEvent::Emitted(fired, _), ViewEvent::Withdrawn(taken)] if fired == taken),
        "{events:?}"
    );
    assert!((1..15).contains(&path.len()), "{path:?}");

    // The next real shot has the same id, and is shown.
    rig.server.set_field(soldier, "gun.rounds", 1.0).unwrap();
    rig.run(1.0).unwrap();
    assert!(matches!(fire_once(&mut rig).0[..], [ViewEvent::Emitted(..), ViewEvent::Impact(..)]));
}

#[test]
fn a_model_that_was_changed_and_kept_its_version_is_named() {
    use fullcircle::sim::DefError;
    use fullcircle::sim::model::{CustomModel, Fields, Model, Settings, Setup, TickContext};

    struct Impostor;
    impl Model for Impostor {
        type State = ();
        type Tick = ();
        type Controls = ();
        fn initial(&self) {}
        fn fields(&self, _: &mut (), _: &mut impl Fields) {}
        fn begin(&self, _: &mut (), _: (), _: &TickContext) {}
        fn is_settled(&self, _: &(), _: &()) -> bool {
            true
        }
    }
    impl CustomModel for Impostor {
        const NAME: &str = Turret::NAME;
        const VERSION: u32 = Turret::VERSION;
        type Settings = Settings;
        fn new(_: Settings, _: &mut Setup) -> Result<Self, DefError> {
            Ok(Self)
        }
    }
    let mut rig = rig(Link::default());
    rig.client_config.models = Models::default().with::<Impostor>();
    join(&mut rig, weave);
    rig.run(1.0).unwrap();
    assert!(rig.players[0].disconnected.as_ref().is_some_and(|reason| reason.contains("\"turret\"")));
}

#[test]
fn a_gunner_whose_shot_was_lost_on_the_way_gets_the_round_back() {
    let mut rig = rig(Link::new(100.0, 0.0, 0.0));
    let tank = stand(&mut rig, "tank", [0.0; 3]);
    board(&mut rig, tank, 1, |_| Input::default());
    rig.run(5.0).unwrap();
    assert!(rig.server.world().get(tank).unwrap().state.is_asleep());
    rig.set_link(Link::new(100.0, 0.0, 1.0));
    rig.players[0].driver =
        Box::new(|_| TurretControls { fire: true, ..TurretControls::towards(Vec3::X) }.into());
    rig.run(0.05).unwrap();
    rig.players[0].driver = Box::new(|_| Input::default());
    rig.run(0.2).unwrap();
    rig.set_link(Link::new(100.0, 0.0, 0.0));
    rig.run(0.8).unwrap();
    assert!(is_exact(&rig));
}

#[test]
fn a_driver_who_also_aims_is_exact_and_a_neighbour_derives_the_same_turret() {
    let mut def = car_park();
    def.definitions[0].model.body_mut().unwrap().parts.push(PartDef::new::<Turret>("gun", &gun()).unwrap());
    let mut rig = rig_in(def, bad_link(), chosen_seed());
    let (setting, cars) = (rig.setting(), [0.0, 25.0].map(|x| park(&mut rig, x, 0.0)));
    let driver = move |tick: u64| {
        let (heading, fire) = (0.013 * tick as f32, tick > 200);
        let aim = TurretControls { heading, elevation: 0.6, aim: true, fire, ..TurretControls::default() };
        setting.kinds()[0].with_part(weave(tick), "gun", aim).unwrap()
    };
    rig.add_player(Some(cars[0]), driver).unwrap();
    board(&mut rig, cars[1], 0, on_the_brakes);
    rig.run(3.0).unwrap();
    for _ in 0..180 {
        rig.tick().unwrap();
        assert!(is_exact(&rig), "at {:?}", rig.now());
    }
    let (setting, seen) = (rig.setting(), rig.players[1].client.view().get(cars[0]).unwrap());
    let turret = |state| setting.kinds()[0].read::<Turret>(state).unwrap();
    let (theirs, truth) = (turret(&seen.state), turret(&rig.server.world().get(cars[0]).unwrap().state));
    assert!(truth.rounds <= 5 && body(&rig, cars[0]).velocity.length() > 3.0, "{truth:?}");
    assert!(
        seen.tier == Tier::Predicted && theirs.direction().distance(truth.direction()) < 0.3,
        "{theirs:?} {truth:?}"
    );
}
