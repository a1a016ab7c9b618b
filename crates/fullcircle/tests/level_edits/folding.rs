//! Any number of edits, at a cost that follows the level.

use std::time::Duration;

use fullcircle::recording::Replay;
use fullcircle::save::Save;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::{LevelEdit, Spawn, TerrainChange};
use fullcircle::sim::{DVec3, KindId, World};
use fullcircle::transport::Link;
use fullcircle::{Cache, ClientConfig, ClientId, Server, ServerConfig, ServerError};

use crate::game::*;

const AREA: [f64; 2] = [256.0; 2];

/// In bytes, after so many edits.
fn costs(edits: usize, seed: u64) -> [(&'static str, u64); 6] {
    let setting = setting([256; 2], 0.1, 10_000);
    let mut game = Game::new(&setting, seed);
    let stayer = game.connect(ClientConfig::default());
    game.run(2);
    game.bombard(AREA, edits);
    let joiner = game.connect(ClientConfig::default());
    game.run(4);
    [stayer, joiner].into_iter().for_each(|peer| game.assert_same(game.level_of(peer)));

    let save = game.server.save().into_bytes();
    game.server.start_recording(Duration::from_secs(5));
    let recording = game.server.stop_recording();
    let [stayer, joiner] = <[Peer; 2]>::try_from(game.peers).ok().unwrap().map(|peer| peer.client);
    [
        ("a late joiner's download", joiner.stats().bytes_down),
        ("a save", save.len() as u64),
        ("the start of a recording", recording.len() as u64),
        ("the server's memory", memory_of(game.server)),
        ("the memory of a client that stayed", memory_of(stayer)),
        ("a late joiner's memory", memory_of(joiner)),
    ]
}

/// A list of 100,000 edits takes 2.5 MB as sent and 4 MB in memory. The heights take 266 kB.
#[test]
fn what_100_000_edits_cost_is_bounded_by_the_level() {
    let heights = 4 * 4 * 129 * 129;
    let [none, some, many] = [0, 10_000, 100_000].map(|edits| costs(edits, 41));
    for (((what, none), (_, some)), (_, many)) in none.into_iter().zip(some).zip(many) {
        println!("{what}: {none} bytes with no edits, {some} after 10,000 and {many} after 100,000");
        // The server also keeps the diffs that it has packed.
        let copies = if what.contains("memory") { 2 } else { 1 };
        assert!(many < none + copies * heights && many < some + heights / 8, "{what}");
    }
}

#[test]
fn a_client_that_joins_under_bombardment_has_the_whole_level_from_its_first_frame() {
    let (setting, installed) = (setting([512; 2], 0.1, 1000), Cache::in_memory());
    installed.install(&setting.def().level).unwrap();
    let mut game = Game::new(&setting, 2);
    game.link.rate_kbit_s = Some(4000.0);
    game.bombard([512.0; 2], 2000);
    for cache in [None, Some(installed)] {
        let mut config = ClientConfig::default();
        config.cache = cache;
        let peer = game.connect(config);
        game.await_join(peer, |game| (0..10).for_each(|_| game.shell([512.0; 2])));
        assert!(game.level_of(peer).is_whole());
        game.run(1);
        game.assert_same(game.level_of(peer));
        // The setting's own level stays as it was.
        let own = game.peers[peer].client.setting().unwrap().level();
        assert!(own.is_whole() && own.scenery(5) == setting.level().scenery(5));
    }
    let [fetched, had] = [0, 1].map(|peer| game.peers[peer].client.stats().level_bytes);
    assert!(had + 200_000 < fetched, "{had} and {fetched}");
}

#[test]
fn a_new_match_has_only_its_own_edits_wherever_a_download_had_got_to() {
    let setting = setting([256; 2], 0.0, 0);
    let mut game = Game::new(&setting, 9);
    let peer = game.connect(ClientConfig::default());
    for ticks in (3..60).step_by(3) {
        game.server.change_level(World::new(setting.clone()), game.now).unwrap();
        (0..20).for_each(|_| game.shell(AREA));
        (0..ticks).for_each(|_| game.tick());
    }
    game.run(2);
    assert_eq!(game.level_of(peer).revision(), 20);
    game.assert_same(game.level_of(peer));
}

#[test]
fn a_late_joiner_predicts_exactly_over_old_edits_and_replays_across_new_ones() {
    let setting = setting([256; 2], 0.0, 0);
    let mut game = Game::new(&setting, 3);
    game.link = Link::new(100.0, 0.0, 0.0);
    let bump =
        |x, z| LevelEdit::Terrain { centre_m: [x, z], radius_m: 6.0, change: TerrainChange::Raise(0.05) };
    (0..20_000).for_each(|at| game.server.edit_level(bump(f64::from(at % 200), f64::from(at / 80))).unwrap());
    game.tick();
    let peer = game.connect(ClientConfig::default());
    game.await_join(peer, |_| {});
    let start =
        game.server.world().level().ground_below(DVec3::new(100.0, 50.0, 200.0), 99.0).unwrap().position;
    let start = game.server.world().level().stand(&setting.kinds()[0], &Spawn::facing(start, DVec3::NEG_Z));
    let car = game.server.spawn(KindId(0), start).unwrap();
    game.server.seat(ClientId(0), Some(car)).unwrap();
    game.peers[peer].input = CarControls { throttle: 0.5, ..Default::default() }.into();
    game.run(3);

    let corrections = |game: &Game| game.peers[peer].client.stats().corrections.total();
    let before = corrections(&game);
    for count in 0..300 {
        let place = game.server.world().get(car).unwrap().state.position();
        if count % 60 == 30 {
            game.server.edit_level(bump(place.x, place.z)).unwrap();
        }
        game.tick();
        // An edit is 4 ticks on its way. Once it has come, the ticks that were predicted without it are right too.
        if !(30..35).contains(&(count % 60)) {
            let world = game.server.world();
            assert_eq!(game.peers[peer].client.predicted_own(world.tick()), world.get(car), "at {count}");
        }
    }
    assert_eq!(corrections(&game) - before, 5);
}

#[test]
fn a_save_and_a_late_recording_carry_on_from_the_folded_level() {
    let setting = setting([256; 2], 0.1, 4000);
    let mut game = Game::new(&setting, 4);
    let pit = |change| LevelEdit::Terrain { centre_m: [50.0; 2], radius_m: 0.5, change };
    for change in [TerrainChange::DigTo(-80.0), TerrainChange::Raise(80.0)] {
        game.server.edit_level(pit(change)).unwrap();
    }
    game.bombard(AREA, 17_000);
    game.server.start_recording(Duration::from_secs(1));
    let start =
        setting.level().stand(&setting.kinds()[0], &Spawn { at_m: [99.0, 9.0, 99.0], heading_deg: 0.0 });
    game.server.spawn(KindId(0), start).unwrap();
    game.bombard(AREA, 17_000);

    let recording = game.server.stop_recording();
    let mut replay = Replay::open(recording.as_slice(), Default::default()).unwrap();
    while replay.step().unwrap() {}
    assert!(replay.is_verified() && replay.world().hash() == game.server.world().hash());
    game.assert_same(replay.world().level());

    let save = Save::read(game.server.save().into_bytes().as_slice()).unwrap();
    let loaded =
        Server::from_save(World::new(setting), save, ServerConfig::default(), Duration::ZERO).unwrap();
    game.assert_same(loaded.world().level());
    assert_eq!(loaded.world().level().floor(), Some(-130.0));
    let mut game = Game::around(loaded, 5);
    let peer = game.connect(ClientConfig::default());
    game.await_join(peer, |game| game.shell(AREA));
    game.run(1);
    game.assert_same(game.level_of(peer));
}

#[test]
fn the_limit_on_edits_is_for_one_tick_and_a_recording_holds_that_many() {
    let mut game = Game::new(&setting([8; 2], 0.0, 0), 6);
    game.server.start_recording(Duration::from_secs(5));
    let edit = LevelEdit::Terrain { centre_m: [4.0; 2], radius_m: 0.5, change: TerrainChange::Raise(0.001) };
    (0..131_072).for_each(|_| game.server.edit_level(edit).unwrap());
    assert_eq!(game.server.edit_level(edit), Err(ServerError::TooManyEdits));
    game.tick();
    game.server.edit_level(edit).unwrap();
    let recording = game.server.stop_recording();
    let mut replay = Replay::open(recording.as_slice(), Default::default()).unwrap();
    while replay.step().unwrap() {}
    game.assert_same(replay.world().level());
}
