//! Large levels, fetched tile by tile.

use fullcircle::sim::level::{LevelDef, LevelEdit, PieceId, TerrainChange, TileStore};
use fullcircle::sim::{Body, DVec3, KindId, SettingDef};
use fullcircle::{Cache, ClientStats};
use fullcircle_assets::preset;
use fullcircle_lab::{Bot, Link, Rig, open_world};

use crate::setup::*;

/// About 3 MB as sent.
fn country() -> LevelDef {
    open_world(3000.0, 20_000, 1)
}

fn drive_in(level: LevelDef, link: Link, cache: Option<Cache>) -> Rig {
    let mut rig = rig_in(SettingDef::new(level, vec![preset("roadster").unwrap()]), link, 1);
    let setting = rig.setting();
    let car = rig
        .server
        .spawn(KindId(0), setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]))
        .unwrap();
    rig.client_config.cache = cache;
    rig.add_player(Some(car), Bot::new(1)).unwrap();
    rig
}

fn stats(rig: &Rig) -> ClientStats {
    rig.players[0].client.stats()
}

fn missing(rig: &Rig) -> Vec<f32> {
    let client = &rig.players[0].client;
    client
        .level()
        .unwrap()
        .missing_tiles(client.view().own().unwrap().body.position)
        .map(|(_, distance)| distance)
        .collect()
}

#[test]
fn ground_comes_nearest_first_and_stays_ahead_of_a_fast_car() {
    let mut rig = drive_in(country(), Link::new(150.0, 0.0, 0.0), None);
    while rig.players[0].client.view().own().is_none()
        || missing(&rig).iter().any(|&distance| distance < 30.0)
    {
        rig.tick().unwrap();
    }
    assert!(
        stats(&rig).level_bytes < 500_000 && missing(&rig).iter().any(|&distance| distance < 450.0),
        "{:?}",
        stats(&rig)
    );
    rig.run(2.0).unwrap();
    let early = stats(&rig);
    rig.run(60.0).unwrap();
    assert!(
        stats(&rig).level_bytes > early.level_bytes && stats(&rig).groundless_steps == early.groundless_steps
    );
    assert!(missing(&rig).len() > 50 && missing(&rig).iter().all(|&distance| distance > 400.0));
    let figures = rig.finish().unwrap();
    assert!(figures.exact_share == 1.0 && figures.distance_m > 2000.0 && figures.converged, "{figures:#?}");
}

#[test]
fn a_car_that_is_moved_to_ground_that_has_not_come_is_not_simulated_until_it_has() {
    let mut link = Link::new(150.0, 0.0, 0.0);
    link.rate_kbit_s = Some(2000.0);
    let mut rig = drive_in(country(), link, None);
    rig.players[0].driver = Box::new(weave);
    rig.run(20.0).unwrap();
    let (setting, car, before) = (rig.setting(), rig.players[0].entity.unwrap(), stats(&rig));
    let far = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[1]);
    rig.server.set_body(car, far).unwrap();
    for _ in 0..600 {
        rig.tick().unwrap();
        let client = &rig.players[0].client;
        for body in [
            client.view().own().unwrap().body,
            client.predicted_own(client.tick().unwrap()).unwrap().state.body(),
        ] {
            assert!(
                setting.level().ground_below(body.position - DVec3::Y * 0.3, 1.0).is_some(),
                "it sank at {:?}",
                rig.now()
            );
        }
    }
    assert!(stats(&rig).groundless_steps > before.groundless_steps + 10 && is_exact(&rig));
}

#[test]
fn an_installed_level_is_not_sent_and_of_an_edited_one_only_what_differs() {
    let fetched = |level: LevelDef, cache: &Cache| {
        let mut rig = drive_in(level, Link::new(50.0, 0.0, 0.0), Some(cache.clone()));
        rig.players[0].driver = Box::new(on_the_brakes);
        rig.run(6.0).unwrap();
        assert!(is_exact(&rig) && missing(&rig).iter().all(|&distance| distance > 400.0));
        stats(&rig).level_bytes
    };
    let (installed, empty) = (Cache::in_memory(), Cache::in_memory());
    installed.install(&country()).unwrap();
    assert_eq!(fetched(country(), &installed), 0);
    let whole = fetched(country(), &empty);
    assert!(whole > 300_000 && fetched(country(), &empty) == 0);

    let mut edited = country();
    edited.terrains[0].heights[750 * 1501 + 1200] += 100;
    assert!((1..whole / 8).contains(&fetched(edited, &installed)));
}

#[test]
fn a_cache_that_returns_rubbish_is_not_believed() {
    struct Rotten;
    impl TileStore for Rotten {
        fn get(&self, hash: &[u8; 32]) -> Option<Vec<u8>> {
            Some(hash.to_vec())
        }

        fn put(&self, _: &[u8; 32], _: &[u8]) {}
    }
    let mut rig = drive_in(open_world(400.0, 100, 1), Link::default(), Some(Cache::new(Rotten)));
    rig.run(3.0).unwrap();
    assert!(is_exact(&rig) && stats(&rig).level_bytes > 0);
}

#[test]
fn edits_made_before_a_tile_has_come_are_on_it_when_it_does() {
    let mut rig = drive_in(country(), Link::new(100.0, 0.0, 0.0), None);
    rig.players[0].driver = Box::new(on_the_brakes);
    let (setting, car) = (rig.setting(), rig.players[0].entity.unwrap());
    let (spawn, tree) = (setting.def().level.spawns[1], setting.def().level.instances[0].placements[0]);
    let mound = |metres| LevelEdit::Terrain {
        centre_m: [spawn.at_m[0], spawn.at_m[2]],
        radius_m: 200.0,
        change: TerrainChange::Raise(metres),
    };
    rig.server.edit_level(mound(3.0)).unwrap();
    rig.run(4.0).unwrap();
    [mound(2.0), LevelEdit::RemovePiece(PieceId(0))]
        .into_iter()
        .for_each(|edit| rig.server.edit_level(edit).unwrap());
    rig.run(1.0).unwrap();
    for place in [DVec3::from(spawn.at_m), tree.at_m.into()] {
        let ground = rig.server.world().level().ground_below(place + DVec3::Y * 20.0, 40.0).unwrap();
        rig.server.set_body(car, Body { position: ground.position + DVec3::Y, ..body(&rig, car) }).unwrap();
        rig.run(5.0).unwrap();
        for step in -20..20 {
            let above = place + DVec3::new(10.0 * f64::from(step), 40.0, 7.0 * f64::from(step));
            assert_eq!(
                rig.players[0].client.level().unwrap().ground_below(above, 90.0),
                rig.server.world().level().ground_below(above, 90.0)
            );
        }
        assert!(is_exact(&rig));
    }
}
