//! What each class of vehicle costs on the wire, and that it is predicted exactly.

use std::f64::consts::TAU;

use fullcircle::sim::joint::Anchor;
use fullcircle::sim::level::Route;
use fullcircle::sim::{DVec3, KindId, def};
use fullcircle_lab::{Bot, Line, Link, Options};

use crate::setup::*;

const ON_LAND: [&str; 7] = ["kart", "gt3", "formula", "electric", "motorcycle", "semi", "arcade"];
/// Bytes a second for each watched vehicle.
const MOST: f64 = 128.0;

fn at_150_ms(name: &str) -> Options {
    let mut options = options(Link::new(150.0, 0.0, 0.0), 20);
    options.setting.definitions.retain(|preset| preset.name == name);
    options
}

#[test]
fn every_class_is_exact_at_150_ms_and_cheap_to_watch() {
    for name in ON_LAND.into_iter().chain(["light_plane"]) {
        let mut options = at_150_ms(name);
        (options.players, options.seconds) = (Some(3), Some(30.0));
        let figures = sound_run("solo", &options).figures;
        assert!(figures.exact_share == 1.0 && figures.mean_speed_m_s > 8.0, "{name}: {figures:#?}");
        assert!(figures.watched_bytes_per_vehicle_s <= MOST, "{name}: {figures:#?}");
    }
}

#[test]
fn every_class_on_land_is_cheap_to_watch_in_a_convoy() {
    for name in ON_LAND {
        let mut options = at_150_ms(name);
        options.seconds = Some(7.0);
        let figures = sound_run("convoy", &options).figures;
        assert!(figures.watched_bytes_per_vehicle_s <= MOST, "{name}: {figures:#?}");
    }
}

#[test]
fn a_semi_with_its_trailer_is_exact_at_150_ms_and_each_is_cheap_to_watch() {
    let mut rig = rig_in(car_park(), Link::new(150.0, 0.0, 0.0), chosen_seed());
    let trains = [0.0, 100.0].map(|x| {
        let tractor = stand(&mut rig, "semi", [x, 0.0, 0.0]);
        // With its kingpin over the fifth wheel.
        let trailer = stand(&mut rig, "semi_trailer", [x, 0.0, 7.1]);
        rig.server.attach(tractor, 0, Anchor::Entity(trailer)).unwrap();
        let point = |along: f64| [x + 2.5 * (TAU * along / 110.0).sin(), 0.0, -along];
        let points_m = (0..500).map(|step| point(2.0 * f64::from(step))).collect();
        let line = Line::new(&def!(Route { points_m, closed: false }), DVec3::ZERO);
        rig.add_player(Some(tractor), Bot::new(chosen_seed() + x as u64).along(line).at_most(20.0)).unwrap();
        (tractor, trailer)
    });
    rig.run(40.0).unwrap();
    for (tractor, trailer) in trains {
        let state = &rig.server.world().get(trailer).unwrap().state;
        assert!(state.carrier() == Some(tractor) && state.position().z < -300.0, "{state:?}");
    }
    let figures = rig.finish().unwrap();
    // Each of the two counts as a vehicle.
    println!("{:.1} B/s each", figures.watched_bytes_per_vehicle_s);
    assert!(figures.exact_share == 1.0 && figures.converged, "{figures:#?}");
    assert!(figures.watched_bytes_per_vehicle_s <= MOST, "{figures:#?}");
}

/// Those that start on the circuit cross the path of those from the runway, as all climb.
#[test]
fn bots_in_planes_keep_apart() {
    let mut options = at_150_ms("light_plane");
    (options.players, options.seconds, options.seed) = (Some(7), Some(60.0), 1);
    assert_eq!(sound_run("solo", &options).figures.impacts, 0);
}

#[test]
fn a_bot_takes_off_again_after_it_is_put_back_on_the_runway() {
    let mut rig = rig_in(at_150_ms("light_plane").setting, Link::new(150.0, 0.0, 0.0), 1);
    let setting = rig.setting();
    let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.runways[0]);
    let plane = rig.server.spawn(KindId(0), start).unwrap();
    let parked = rig.server.world().get(plane).unwrap().state.clone();
    rig.add_player(Some(plane), Bot::new(1)).unwrap();
    for _ in 0..2 {
        rig.run(40.0).unwrap();
        assert!(body(&rig, plane).position.y > 60.0, "{:?}", body(&rig, plane));
        rig.server.set_state(plane, parked.clone()).unwrap();
    }
    assert_eq!(rig.finish().unwrap().impacts, 0);
}
