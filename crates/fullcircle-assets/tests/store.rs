//! The folder that a client keeps its tiles in.

use std::fs;

use fullcircle_assets::FolderStore;
use fullcircle_sim::level::TileStore;

const BLOCK: u64 = 4096;
const TILE: [u8; 4000] = [1; 4000];

#[test]
fn the_least_recently_used_tiles_go_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let others = ["notes.txt".into(), "map.tile".into(), "c8".repeat(32)];
    others.iter().for_each(|name| fs::write(folder.path().join(name), TILE).unwrap());
    let open = || FolderStore::with_limit(folder.path(), 20 * BLOCK).unwrap();
    open().pin(&[201; 32], &TILE);
    for run in [0..50, 50..53, 53..100] {
        let store = open();
        for tile in run {
            store.put(&[tile; 32], &TILE);
            assert!(store.get(&[0; 32]).is_some());
            assert!(fs::read_dir(folder.path()).unwrap().count() <= 20 + 4);
        }
    }
    let has = |tile| open().get(&[tile; 32]).is_some_and(|bytes| bytes == TILE);
    assert!((1..81).all(|tile| !has(tile)) && (83..100).chain([0, 200, 201]).all(has));
    assert!(others.iter().all(|name| folder.path().join(name).exists()));
}

#[test]
fn a_tile_over_the_limit_is_not_kept_and_a_damaged_one_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let store = FolderStore::with_limit(folder.path(), BLOCK).unwrap();
    store.pin(&[1; 32], b"damaged");
    store.put(&[1; 32], &TILE);
    store.put(&[2; 32], &[0; 5000]);
    assert_eq!([1, 2].map(|tile| store.get(&[tile; 32])), [Some(TILE.to_vec()), None]);
    store.pin(&[1; 32], &TILE);
    assert!(fs::read_dir(folder.path()).unwrap().count() == 1 && store.get(&[1; 32]).unwrap() == TILE);
}
