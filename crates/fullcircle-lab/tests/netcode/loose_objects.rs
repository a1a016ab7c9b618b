//! Loose objects with parts, and entities that are always predicted.

use std::time::Duration;

use fullcircle::save::Save;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::model::{Event, Field, Fields, Model, Models, TickContext};
use fullcircle::sim::{
    Body, DVec3, Definition, EntityId, Input, KindId, Quat, Setting, SettingDef, Vec3, World,
};
use fullcircle::{Audience, Server, ServerConfig, ServerError, Tier};
use fullcircle_assets::{parse_vehicle_with, preset, props};
use fullcircle_lab::{Link, Rig, Transport};

use crate::setup::*;

const BALL: KindId = KindId(1);
const BALL_FILE: &str = "model = 'prop'\nmass_kg = 30\nrestitution = 0.6\ndrag_area_m2 = 1.2\n\
    always_predicted = true\nshapes = [{ shape.sphere.radius_m = 0.9 }]";

fn from_file(name: &str, text: &str) -> Definition {
    parse_vehicle_with(name.as_ref(), text.as_bytes(), &models()).unwrap()
}

fn pitch() -> SettingDef {
    let mut def = car_park();
    def.definitions =
        vec![preset("hatchback").unwrap(), from_file("football.toml", BALL_FILE), props().remove(0)];
    def
}

fn at(x: f64, y: f64, z: f64) -> Body {
    Body::at(DVec3::new(x, y, z), Quat::IDENTITY)
}

fn tier(rig: &Rig, player: usize, id: EntityId) -> Option<Tier> {
    rig.players[player].client.view().get(id).map(|drawn| drawn.tier)
}

fn after_a_wait(tick: u64) -> Input {
    if tick < 150 {
        on_the_brakes(tick)
    } else {
        CarControls { throttle: 1.0, ..CarControls::default() }.into()
    }
}

#[test]
fn a_ball_is_predicted_and_drawn_in_the_present_in_every_frame_at_any_distance() {
    let mut rig = rig_in(pitch(), bad_link(), chosen_seed());
    let ball = rig.server.spawn_asleep(BALL, at(0.0, 0.9, -20.0)).unwrap();
    let cars = [0.0, 300.0, 4000.0].map(|x| park(&mut rig, x, 0.0));
    let drivers: [fn(u64) -> Input; 3] = [after_a_wait, weave, on_the_brakes];
    cars.into_iter().zip(drivers).for_each(|(car, driver)| _ = rig.add_player(Some(car), driver).unwrap());
    rig.run(2.0).unwrap();
    let (mut fastest, mut strikers_foreseen) = (0.0_f32, None);
    for _ in 0..480 {
        rig.tick().unwrap();
        for player in &rig.players {
            let (own, drawn) = (player.client.view().own().unwrap(), player.client.view().get(ball).unwrap());
            assert_eq!(drawn.tier, Tier::Predicted, "at {:?}", rig.now());
            assert!((drawn.tick - own.tick).abs() < 1.0, "{} and {}", drawn.tick, own.tick);
        }
        // The striker guesses nobody's inputs, so each touch is exact.
        assert!(is_exact(&rig), "at {:?}", rig.now());
        fastest = fastest.max(body(&rig, ball).velocity.length());
        if fastest > 0.0 {
            strikers_foreseen.get_or_insert([1, 2].map(|player| tier(&rig, player, cars[0])));
        }
    }
    assert!(fastest > 10.0, "{fastest} m/s");
    assert_eq!(strikers_foreseen, Some([Some(Tier::Predicted); 2]));
    assert!(rig.finish().unwrap().converged);
}

#[test]
fn the_server_chooses_for_one_entity_and_an_audience_still_hides_it() {
    let mut rig = rig_in(pitch(), bad_link(), 1);
    join(&mut rig, on_the_brakes);
    let ball = rig.server.spawn_asleep(BALL, at(3000.0, 0.9, 0.0)).unwrap();
    let [lower, upper] = [0.4, 1.2].map(|y| rig.server.spawn_asleep(KindId(2), at(-3000.0, y, 0.0)).unwrap());
    let tiers_become = |rig: &mut Rig, expected: [bool; 3]| {
        rig.run(1.5).unwrap();
        let expected = expected.map(|is_predicted| is_predicted.then_some(Tier::Predicted));
        assert_eq!([ball, lower, upper].map(|id| tier(rig, 0, id)), expected);
    };
    tiers_become(&mut rig, [true, false, false]);
    rig.server.set_always_predicted(ball, false).unwrap();
    rig.server.set_always_predicted(lower, true).unwrap();
    tiers_become(&mut rig, [false, true, true]);
    rig.server.set_audience(lower, Audience::Only([].into())).unwrap();
    tiers_become(&mut rig, [false; 3]);
    rig.server.set_audience(lower, Audience::Everyone).unwrap();
    tiers_become(&mut rig, [false, true, true]);
    rig.server.remove(lower).unwrap();
    tiers_become(&mut rig, [false; 3]);
}

#[test]
fn a_ball_keeps_its_place_when_the_predicted_set_is_full() {
    let mut rig = rig_in(pitch(), Link::new(100.0, 0.0, 0.0), 1);
    rig.client_config.replay_budget = 40;
    join(&mut rig, on_the_brakes);
    let others: Vec<_> = (1..6).map(|place| park(&mut rig, 4.0 * f64::from(place), 0.0)).collect();
    let ball = rig.server.spawn(BALL, at(500.0, 200.0, 0.0)).unwrap();
    for _ in 0..120 {
        others.iter().for_each(|&car| rig.server.push(car, Vec3::NEG_Z * 50.0, None).unwrap());
        rig.tick().unwrap();
    }
    assert_eq!([ball, others[4]].map(|id| tier(&rig, 0, id)), [Some(Tier::Predicted), Some(Tier::Watched)]);
}

#[test]
fn only_eight_are_always_predicted_and_a_save_keeps_which() {
    let mut server = Server::new(world_of(pitch()), ServerConfig::default(), Duration::ZERO).unwrap();
    let mut row = |kind: KindId, z: f64| -> Vec<_> {
        (0..9).map(|x| server.spawn_asleep(kind, at(10.0 * f64::from(x), 1.0, z)).unwrap()).collect()
    };
    let (balls, crates) = (row(BALL, 0.0), row(KindId(2), 50.0));
    let chosen = |server: &mut Server| {
        server.tick(server.next_tick_at());
        server.always_predicted().collect::<Vec<_>>()
    };
    assert_eq!(chosen(&mut server), balls[..8]);
    crates[..8].iter().for_each(|&id| server.set_always_predicted(id, true).unwrap());
    assert_eq!(server.set_always_predicted(crates[8], true), Err(ServerError::TooManyAlwaysPredicted));
    assert_eq!(chosen(&mut server), crates[..8]);

    server.remove(crates[0]).unwrap();
    server.set_always_predicted(balls[0], false).unwrap();
    let save = Save::read(server.save().into_bytes().as_slice()).unwrap();
    let mut server =
        Server::from_save(world_of(pitch()), save, ServerConfig::default(), Duration::ZERO).unwrap();
    assert_eq!(chosen(&mut server), [&crates[1..8], &balls[1..2]].concat());
}

/// Counts seconds, and never lets its body sleep.
struct Beacon;

impl Model for Beacon {
    type State = (i32, i32, Event);
    type Tick = ();
    type Controls = ();

    fn initial(&self) -> Self::State {
        Default::default()
    }

    fn fields(&self, (ticks, seconds, flash): &mut Self::State, fields: &mut impl Fields) {
        fields.whole(Field::whole("ticks", "", 0, 60), ticks);
        fields.whole(Field::whole("seconds", "s", 0, 1000).watched(0), seconds);
        fields.event("flash", flash);
    }

    fn begin(&self, (ticks, seconds, flash): &mut Self::State, (): (), _: &TickContext) {
        *ticks = (*ticks + 1) % 60;
        if *ticks == 0 {
            *seconds += 1;
            flash.emit();
        }
    }

    fn is_settled(&self, _: &Self::State, (): &()) -> bool {
        false
    }
}

fn models() -> Models {
    Models::default().with_builder("beacon", 1, |_, _| Ok(Beacon))
}

#[test]
fn watchers_see_the_fields_of_an_object_that_does_not_move() {
    let mut def = pitch();
    def.definitions[1] = from_file(
        "buoy.toml",
        "model = 'prop'\nmass_kg = 30\nshapes = [{ shape.box.size_m = [1, 1, 1] }]\n\
         parts = [{ name = 'lamp', behaviour = 'beacon' }]",
    );
    let world = World::new(Setting::with_models(def, models()).unwrap());
    let mut rig = Rig::new(world, bad_link(), Transport::Virtual, 1).unwrap();
    rig.client_config.models = models();
    join(&mut rig, on_the_brakes);
    let buoy = rig.server.spawn(KindId(1), at(60.0, 0.5, 0.0)).unwrap();
    rig.run(1.8).unwrap();
    for second in 2..5 {
        rig.run(1.0).unwrap();
        let (setting, drawn) = (rig.setting(), rig.players[0].client.view().get(buoy).unwrap());
        let seen = ["lamp.seconds", "lamp.flash"].map(|path| setting.kinds()[1].value(&drawn.state, path));
        assert_eq!((drawn.tier, seen), (Tier::Watched, [Some(second.into()); 2]));
    }
}
