//! The mode `race`, on the virtual clock.

mod props;
mod resets;
mod setup;

use fullcircle::sim::level::LevelDef;
use fullcircle::sim::{ModelDef, Setting, SettingDef, World, def};
use fullcircle::{ClientId, Packet, Server};
use fullcircle_assets::{builtin_level, load_level, preset, presets};
use fullcircle_sandbox::Mode;
use fullcircle_sandbox::race::{BOOST, PAD, Phase, REFILL, Race, Settings, Standings, dress};
use setup::*;

#[test]
fn everyone_has_the_same_results_and_a_late_joiner_takes_a_bots_place_in_the_next_race() {
    let mut meeting = Meeting::new(def!(Settings { laps: 2, ..short(3) }));
    meeting.run(2.0);
    assert_eq!(meeting.standings().phase, Phase::Waiting);
    assert_eq!(meeting.names(), ["Apex", "Piston", "Camber"]);
    meeting.join(1, "Ada", Some("boat"));
    assert_eq!(meeting.names(), ["Apex", "Piston", "Ada"]);
    let car = meeting.entry("Ada").car.unwrap();
    let grid = meeting.body(car).position;
    meeting.run_to(Phase::Racing);
    assert!(meeting.body(car).position.distance(grid) < 0.1);

    meeting.run(3.0);
    meeting.join(2, "Ben", None);
    assert_eq!(meeting.entry("Ben").position, 4);
    let (mut pads, mut refills) = (0, 0);
    meeting.run_until(70.0, |meeting| {
        let events = meeting.server.world().events();
        pads += events.iter().filter(|event| event.zone.is_some()).count();
        refills += events.iter().filter(|event| event.name == "taken").count();
        meeting.standings().phase == Phase::Results
    });
    assert!(pads > 0 && refills > 0, "{pads} pads, {refills} refills");

    let results = meeting.standings();
    let times: Vec<f64> = results.entries.iter().map(|entry| entry.time_s.unwrap()).collect();
    assert!(times.len() == 4 && times.is_sorted() && times[0] > 20.0, "{results:?}");
    assert!(times.iter().all(|time| (time * 60.0 - (time * 60.0).round()).abs() > 1e-6), "{times:?}");
    assert!(
        results.entries.iter().all(|it| it.laps == 2 && it.best_lap_s < it.time_s && it.resets == 0),
        "{results:?}"
    );
    // Checkpoints move on while the cars slow down, so compare all but those.
    meeting.run(1.5);
    let settled = |mut standings: Standings| {
        standings.entries.iter_mut().for_each(|entry| entry.checkpoint = 0);
        standings
    };
    for Player { client, .. } in meeting.players.values() {
        assert_eq!(Mode::of(client.properties()), Mode::Race);
        assert_eq!(Standings::read(client.properties()).map(settled), Some(settled(results.clone())));
    }

    meeting.run_to(Phase::Countdown);
    assert_eq!((meeting.standings().number, meeting.entry("Ada").laps), (2, 0));
    assert_eq!(meeting.names(), ["Apex", "Ben", "Ada"]);
    assert_eq!(meeting.server.world().entities().filter(|it| it.kind.0 == 0).count(), 3);
}

#[test]
fn a_race_survives_a_lost_link_and_a_restart() {
    let mut meeting = Meeting::new(def!(Settings { finish_s: 20.0, ..short(2) }));
    meeting.join(1, "Ada", Some("kart"));
    meeting.run_to(Phase::Racing);
    meeting.run(4.0);
    let car = meeting.entry("Ada").car;
    assert_eq!(meeting.server.world().get(car.unwrap()).unwrap().kind.0, 1);
    meeting.close(1, Packet::Close("lost".into()));
    meeting.join(2, "Ada", None);
    assert_eq!(meeting.standings().of(ClientId(2)).unwrap().car, car);

    let before = meeting.standings();
    meeting.restart();
    assert_eq!(meeting.standings(), before);
    meeting.join(3, "Ada", None);
    assert_eq!(meeting.standings().of(ClientId(3)).unwrap().car, car);
    meeting.run_to(Phase::Results);
    let results = meeting.standings();
    assert_eq!((results.number, results.start_tick, results.entries.len()), (1, before.start_tick, 2));
    assert!(results.entries.iter().all(|entry| entry.time_s.is_some()), "{results:?}");

    meeting.close(3, Packet::quit("goodbye"));
    assert!(meeting.entry("Ada").time_s.is_some() && meeting.entry("Ada").car.is_none());
}

#[test]
fn a_straggler_runs_out_of_time_and_one_who_had_to_watch_races_next() {
    let mut meeting = Meeting::new(def!(Settings { finish_s: 1.0, late_start: false, ..short(2) }));
    meeting.join(1, "Ada", None);
    meeting.players.get_mut(&1).unwrap().driver = Box::new(|_: u64| fullcircle::sim::Input::default());
    meeting.run_to(Phase::Racing);
    meeting.join(2, "Ben", None);
    meeting.join(3, "Cy", None);
    assert_eq!(meeting.server.seat_of(ClientId(2)), None);
    meeting.run_to(Phase::Results);
    let (ada, results) = (meeting.entry("Ada"), meeting.standings());
    assert_eq!((ada.position, ada.time_s, ada.resets), (2, None, 0));
    let since_start = (meeting.server.world().tick() - results.start_tick.unwrap()) as f64 / 60.0;
    assert!((1.0..1.02).contains(&(since_start - results.entries[0].time_s.unwrap())));
    assert!(meeting.players[&2].client.view().entities().any(|it| Some(it.id) == results.entries[0].car));

    meeting.run_to(Phase::Waiting);
    assert_eq!(meeting.names(), ["Cy", "Ben"]);
    meeting.close(3, Packet::quit("goodbye"));
    assert_eq!(meeting.names(), ["Ada", "Ben"]);
}

#[test]
fn players_are_on_the_grid_after_a_change_of_level() {
    let (mut meeting, _) = Meeting::alone();
    meeting.server.change_level(world(&short(2)), meeting.server.next_tick_at()).unwrap();
    meeting.race.start(&mut meeting.server).unwrap();
    assert_eq!((meeting.standings().phase, meeting.standings().start_tick), (Phase::Waiting, None));
    meeting.run_to(Phase::Racing);
    assert_eq!(meeting.players[&1].client.own(), Some(meeting.entry("Ada").car.unwrap()));
}

#[test]
fn dressing_fits_every_preset_and_adds_only_what_is_missing() {
    let mut def = SettingDef::new(oval(), presets());
    let plain = def.clone();
    dress(&mut def, &def!(Settings { boost: false })).unwrap();
    assert!(def == plain);
    dress(&mut def, &Settings::default()).unwrap();
    assert!(def.level.zones.iter().any(|zone| zone.name == PAD));
    assert!(def.level.props.iter().any(|prop| prop.kind == REFILL));
    let once = def.clone();
    dress(&mut def, &Settings::default()).unwrap();
    assert!(def == once);
    for kind in Setting::new(def).unwrap().kinds() {
        let is_car = matches!(kind.definition().model, ModelDef::Car(_));
        assert_eq!(kind.control(0, &format!("{BOOST}.boost")).is_some(), is_car, "{}", kind.name());
    }
}

#[test]
fn what_cannot_be_raced_is_refused_in_words() {
    let refusal = |level, vehicle: &str, settings| {
        let world = World::new(Setting::new(SettingDef::new(level, vec![preset(vehicle).unwrap()])).unwrap());
        let mut server = Server::new(world, Default::default(), Default::default()).unwrap();
        let error = Race::new(settings).start(&mut server).unwrap_err().to_string();
        assert!(server.properties().is_empty() && server.world().entities().len() == 0);
        error
    };
    let mut open = oval();
    open.routes[0].closed = false;
    for (error, words) in [
        (refusal(open, "kart", short(2)), "\"oval\" has no lap"),
        (refusal(oval(), "tank", short(2)), "only a \"car\" can race"),
        (refusal(oval(), "kart", short(64)), "has room for a grid of"),
        (refusal(oval(), "kart", short(0)), "settings.places"),
        (refusal(oval(), "kart", def!(Settings { countdown_s: f64::NAN })), "settings.countdown_s"),
    ] {
        assert!(error.contains(words), "{error}");
    }
}

fn bots_finish_unaided(level: LevelDef) {
    let settings = def!(Settings { min_players: 0, finish_s: 90.0, ..short(4) });
    let mut meeting = Meeting::in_world(world_on(level, &settings), settings);
    let pads = meeting.server.world().level().zones().count();
    meeting.run_until(300.0, |meeting| meeting.standings().phase == Phase::Results);
    let entries = meeting.standings().entries;
    assert!(
        pads > 0 && entries.iter().all(|it| it.time_s.is_some() && it.resets == 0),
        "{pads}, {entries:?}"
    );
}

#[test]
fn bots_race_by_themselves_on_the_built_in_level() {
    bots_finish_unaided(builtin_level());
}

#[test]
#[ignore = "needs the circuits in FULLCIRCLE_TEST_DATA"]
fn bots_race_by_themselves_on_a_real_circuit() {
    let data = std::path::PathBuf::from(std::env::var_os("FULLCIRCLE_TEST_DATA").unwrap());
    bots_finish_unaided(load_level(&data.join("circuits/BrandsHatch.csv")).unwrap().level);
}
