//! Crossing a large level, and coming back.

use std::sync::Arc;

use fullcircle::sim::{DVec3, Setting};
use fullcircle::{Cache, ClientConfig, ClientEvent};

use crate::game::*;

const AREA: [f64; 2] = [6144.0, 128.0];

/// 48 tiles in a row, and over 1 MB as sent.
fn strip(rocks: u32) -> Arc<Setting> {
    setting([6144, 128], 1.0, rocks)
}

fn short_sighted() -> ClientConfig {
    let mut config = ClientConfig::default();
    (config.load_distance, config.unload_distance) = (200.0, 400.0);
    config.cache = Some(Cache::in_memory_up_to(200_000));
    config
}

fn look_from(game: &mut Game, x: f64) {
    game.peers[0].client.look_from(DVec3::new(x, 0.0, 64.0));
}

fn unloaded(game: &Game) -> Vec<usize> {
    let tile =
        |event: &ClientEvent| if let ClientEvent::TileUnloaded(tile) = event { Some(*tile) } else { None };
    game.peers[0].events.iter().filter_map(tile).collect()
}

#[test]
fn a_client_drops_the_tiles_behind_it_and_has_them_again_with_their_edits_on_its_return() {
    let setting = strip(0);
    let mut game = Game::new(&setting, 7);
    let peer = game.connect(short_sighted());
    game.await_join(peer, |_| {});
    // There and back, and there again, at 200 m/s.
    for tick in 0..3 * 1800 {
        let along = f64::from(tick % 1800) / 1800.0;
        let x = 6000.0 * if tick / 1800 == 1 { 1.0 - along } else { along };
        look_from(&mut game, x);
        if tick % 300 < 240 {
            game.shell(AREA);
        }
        game.tick();
        if tick % 300 == 299 {
            let level = game.level_of(peer);
            assert!(game.compare(level) <= 16 && level.has_tile(x as usize / 128), "at {x}");
        }
    }
    game.run(7);
    let client = game.peers.remove(peer).client;
    assert!(client.setting().unwrap().level().has_tile(46) && !client.setting().unwrap().level().has_tile(0));
    let (bytes, memory) = (client.stats().level_bytes, memory_of(client));
    println!("{bytes} bytes fetched, and {memory} held");
    // All of the level takes 4 MB, and 3 MB more once it is edited.
    assert!(bytes > 3_000_000 && memory < 1_500_000);
}

#[test]
fn a_tile_goes_only_when_it_has_stayed_far_away_and_the_game_is_told() {
    let mut game = Game::new(&strip(0), 8);
    let peer = game.connect(short_sighted());
    look_from(&mut game, 0.0);
    game.run(3);
    let before = game.level_of(peer).clone();
    for (x, seconds) in [(500.0, 8), (3000.0, 4), (0.0, 2), (3000.0, 4)] {
        look_from(&mut game, x);
        game.run(seconds);
        assert!(game.level_of(peer).has_tile(0) && !unloaded(&game).contains(&0));
    }
    game.run(3);
    assert_eq!(unloaded(&game).iter().filter(|&&tile| tile < 2).collect::<Vec<_>>(), [&0, &1]);
    assert!(before.has_tile(0) && !before.has_tile(23));
    assert!(!game.level_of(peer).has_tile(0) && game.level_of(peer).has_tile(23));
}

#[test]
fn a_late_joiner_of_a_large_level_fetches_only_the_edits_around_it() {
    let setting = strip(10_000);
    let [some, many] = [10_000, 100_000].map(|edits| {
        let mut game = Game::new(&setting, 43);
        game.bombard(AREA, edits);
        let peer = game.connect(short_sighted());
        look_from(&mut game, 3000.0);
        game.run(4);
        assert_eq!(game.compare(game.level_of(peer)), 5);
        game.peers[peer].client.stats().bytes_down
    });
    println!("{some} bytes after 10,000 edits, and {many} after 100,000");
    // Two bytes for each height of five tiles, and as many for their diffs.
    assert!(many < 5 * 4 * 129 * 129);
}
