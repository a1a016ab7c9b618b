//! Edits folded into a diff, and tiles that come and go.

use fastrand::Rng;
use fullcircle_sim::level::{
    Level, LevelDef, LevelDiff, LevelEdit, MeshDef, PieceDef, PieceId, Scenery, Surface, SurfaceId,
    TerrainChange, TerrainDef, Tiling,
};
use fullcircle_sim::{DVec3, Shape, def};
use serde_json::json;

/// 300 m of slope from the origin.
fn slope(cell_m: f32, rise: f64) -> TerrainDef {
    let samples = (300.0 / cell_m) as u32 + 1;
    TerrainDef::sample([0.0; 3], cell_m, [samples; 2], |x, _| (rise * x, SurfaceId(0)))
}

/// Nine tiles of ground, and one of pieces and a mesh.
fn quarry() -> LevelDef {
    let rock = |index: u32| {
        def!(PieceDef { shape: Shape::Box { size_m: [1.0; 3] }, at_m: [index.into(), 50.0, -9.0] })
    };
    let vertices_m = vec![[0.0, 0.0, -5.0], [1.0, 0.0, -5.0], [0.0, 0.0, -6.0]];
    def!(LevelDef {
        name: "quarry".into(),
        surfaces: vec![Surface::asphalt()],
        terrains: vec![slope(1.0, 0.1)],
        pieces: (0..200).map(rock).collect(),
        meshes: vec![def!(MeshDef { vertices_m, triangles: vec![[0, 1, 2]] })],
    })
}

fn circle(centre_m: [f64; 2], radius_m: f32, change: TerrainChange) -> LevelEdit {
    LevelEdit::Terrain { centre_m, radius_m, change }
}

fn worked(seed: u64) -> Level {
    let (mut level, mut random) = (Level::new(&quarry()).unwrap(), Rng::with_seed(seed));
    let pit = [TerrainChange::DigTo(-300.0), TerrainChange::Raise(400.0)].map(|it| circle([9.0; 2], 0.5, it));
    let removals = [0, 63, 64, 199].map(|piece| LevelEdit::RemovePiece(PieceId(piece)));
    let craters = (0..500).map(|index| {
        let change = [TerrainChange::Raise, TerrainChange::Lower, TerrainChange::DigTo][index % 3];
        circle([300.0 * random.f64(), 200.0 * random.f64()], 1.0 + 20.0 * random.f32(), change(random.f32()))
    });
    for edit in pit.into_iter().chain(removals).chain([LevelEdit::RemoveMesh(0)]).chain(craters) {
        level.edit(edit).unwrap();
    }
    level
}

fn facts(level: &Level) -> (Vec<Option<Scenery>>, Option<f64>, usize) {
    ((0..level.tile_count()).map(|tile| level.scenery(tile)).collect(), level.floor(), level.revision())
}

#[test]
fn a_diff_gives_what_the_edits_gave_whole_or_tile_by_tile() {
    let (def, edited) = (quarry(), worked(1));
    // The pit has been filled, and the floor is still under where it was.
    assert_eq!(edited.floor(), Some(-350.0));
    assert!(facts(&Level::new(&def).unwrap().patched(&edited.diff()).unwrap()) == facts(&edited));

    let tiling = Tiling::new(&def).unwrap();
    let mut streamed =
        Level::from_manifest(tiling.manifest()).unwrap().patched(&edited.diff_index()).unwrap();
    let mut diffs = 0;
    for (number, tile) in tiling.tiles().enumerate() {
        streamed.load_tile(number, tile).unwrap();
        if streamed.needs_diff(number) {
            assert!(!streamed.has_tile(number) && streamed.scenery(number).is_none());
            streamed.load_tile_diff(number, &edited.tile_diff(number).unwrap()).unwrap();
            diffs += 1;
        }
    }
    assert!(diffs == 6 && streamed.is_whole() && facts(&streamed) == facts(&edited));
}

#[test]
fn an_earlier_revision_gets_a_tile_only_if_no_edit_has_touched_it_since() {
    let def = quarry();
    let (tiling, mut whole) = (Tiling::new(&def).unwrap(), Level::new(&def).unwrap());
    let mut newest = Level::from_manifest(tiling.manifest()).unwrap();
    let mut revisions = Vec::new();
    for x in [20.0, 30.0, 200.0] {
        revisions.push((newest.clone(), whole.clone()));
        for level in [&mut newest, &mut whole] {
            level.edit(circle([x, 20.0], 5.0, TerrainChange::Lower(1.0))).unwrap();
        }
    }
    newest.load_tile(0, tiling.tiles().next().unwrap()).unwrap();
    newest.load_tile_diff(0, &whole.tile_diff(0).unwrap()).unwrap();
    for ((earlier, truth), is_known) in revisions.iter_mut().zip([true, false, true]) {
        earlier.copy_tile(0, &newest);
        assert!(earlier.scenery(0) == truth.scenery(0).filter(|_| is_known));
    }
    let before = newest.clone();
    newest.unload_tile(0);
    assert!(before.tile_may_differ(&newest, 0) && !newest.tile_may_differ(&before, 0));
    newest.load_tile(0, tiling.tiles().next().unwrap()).unwrap();
    assert!(newest.needs_diff(0) && before.has_tile(0));
}

#[test]
fn a_diff_moves_the_ground_of_a_level_that_has_changed_by_as_much() {
    let mut level = Level::new(&quarry()).unwrap();
    level.edit(circle([128.0, 100.0], 40.0, TerrainChange::Lower(4.0))).unwrap();
    let island = def!(TerrainDef { corner_m: [-900.0, 0.0, 0.0], ..slope(10.0, 0.0) });
    let patched = |terrains| Level::new(&def!(LevelDef { terrains, ..quarry() }))?.patched(&level.diff());
    for terrains in [vec![slope(1.0, 0.2)], vec![slope(0.8, 0.2)], vec![island.clone(), slope(1.0, 0.2)]] {
        let changed = patched(terrains).unwrap();
        for (x, depth) in [(128.0, 4.0), (148.0, 2.25), (108.0, 2.25), (200.0, 0.0)] {
            let height = changed.ground_below(DVec3::new(x, 90.0, 100.0), 99.0).unwrap().position.y;
            assert!((height - (0.2 * x - depth)).abs() < 0.01, "{height} at {x}");
        }
    }
    assert!(patched(vec![island]).is_err() && patched(Vec::new()).is_err());
}

#[test]
fn edits_follow_their_place_when_heightfields_are_split_merged_or_inserted() {
    let flat = |x: f64, length: u32| {
        TerrainDef::sample([x, 0.0, 0.0], 1.0, [length + 1, 101], |_, _| (0.0, SurfaceId(0)))
    };
    let (whole, halves) = (vec![flat(0.0, 200)], vec![flat(0.0, 100), flat(100.0, 100)]);
    let inserted = vec![flat(-900.0, 50), flat(-10.0, 220)];
    for (before, after) in [(&whole, &halves), (&halves, &whole), (&whole, &inserted)] {
        let level = |terrains: &Vec<_>| {
            Level::new(&def!(LevelDef { terrains: terrains.clone(), ..quarry() })).unwrap()
        };
        let mut edited = level(before);
        for x in [50.0, 150.0] {
            edited.edit(circle([x, 50.0], 20.0, TerrainChange::Lower(4.0))).unwrap();
        }
        let patched = level(after).patched(&edited.diff()).unwrap();
        for (x, depth) in [(50.0, 4.0), (95.0, 0.0), (150.0, 4.0)] {
            let height = patched.ground_below(DVec3::new(x, 9.0, 50.0), 99.0).unwrap().position.y;
            assert!((height + depth).abs() < 0.01, "{height} at {x}");
        }
    }
}

#[test]
fn a_diff_that_does_not_fit_is_refused() {
    let (level, sound) = (Level::new(&quarry()).unwrap(), serde_json::to_value(worked(2).diff()).unwrap());
    let patched = |path: &str, value| {
        let mut diff = sound.clone();
        *diff.pointer_mut(path).unwrap() = value;
        level.patched(&serde_json::from_value::<LevelDiff>(diff).unwrap())
    };
    for (path, value) in [
        ("/revision", json!(0)),
        ("/removed_pieces", json!([200])),
        ("/removed_pieces", json!([5, 0])),
        ("/removed_meshes", json!([u32::MAX, u32::MAX])),
        ("/terrains/0/tiles", json!({ "9": null })),
        ("/terrains/0/tiles/0", json!([1, 2, 3])),
        ("/terrains/0/grid/columns", json!(0)),
        ("/terrains", json!([sound["terrains"][0], sound["terrains"][0]])),
    ] {
        assert!(patched(path, value).is_err(), "{path}");
    }
    let wild = patched("/terrains/0/tiles/0/0", json!(i32::MAX)).unwrap();
    assert!(wild.scenery(0).unwrap().ground.unwrap().heights_m.iter().all(|it| it.abs() <= 16_384.0));
    assert!(worked(2).patched(&level.diff()).is_err());
}
