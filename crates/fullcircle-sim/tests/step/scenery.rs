//! What a game is given to draw is what the step collides with.

use fullcircle_assets::surfaces::{ASPHALT, HARD};
use fullcircle_sim::level::{
    InstancesDef, Level, LevelDef, LevelEdit, MeshDef, PieceId, Placement, Scenery, TerrainChange, TerrainDef,
};
use fullcircle_sim::{DVec3, PlacedShape, Shape, Vec3, def};

use crate::track::*;

fn all(level: &Level) -> Vec<Scenery> {
    (0..level.tile_count()).map(|tile| level.scenery(tile).unwrap()).collect()
}

fn height(level: &Level, place: DVec3) -> f64 {
    level.ground_below(place.with_y(50.0), 100.0).unwrap().position.y
}

fn furnished() -> Level {
    let hills = |x: f64, z: f64| ((x / 20.0).sin() + z / 100.0, ASPHALT);
    let roof = def!(MeshDef {
        at_m: [30.5, 9.0, -20.0],
        vertices_m: vec![[0.0; 3], [6.0, 1.0, 0.0], [0.0, 2.0, 6.0]],
        triangles: vec![[0, 2, 1]],
        surface: HARD,
    });
    let post = def!(InstancesDef {
        name: "post".into(),
        shapes: vec![def!(PlacedShape {
            at_m: [0.0, 2.0, 0.0],
            ..Shape::Box { size_m: [1.0, 4.0, 1.0] }.into()
        })],
        surface: HARD,
        placements: vec![Placement { at_m: [-70.3, 0.0, 41.0], rotation_deg: [0.0, 30.0, 0.0], scale: 2.0 }],
    });
    let terrains = vec![TerrainDef::sample([-150.0, 0.0, -150.0], 1.0, [301; 2], hills)];
    Level::new(&def!(LevelDef { terrains, meshes: vec![roof], instances: vec![post], ..bare_level() }))
        .unwrap()
}

#[test]
fn ground_faces_and_solids_are_where_rays_find_them_after_an_edit_too() {
    let edit =
        LevelEdit::Terrain { centre_m: [-20.0, -25.0], radius_m: 15.0, change: TerrainChange::Lower(3.0) };
    let (level, _) = furnished().edited(edit).unwrap();
    let (mut cells, mut faces, mut solids) = (0, 0, 0);
    for tile in all(&level) {
        if let Some(ground) = &tile.ground {
            let rows = ground.heights_m.len() / ground.columns;
            cells += (rows - 1) * (ground.columns - 1);
            for (row, column) in [(rows - 3, ground.columns - 3), (1, 2)] {
                let offset = DVec3::new(column as f64, 0.0, row as f64) * f64::from(ground.cell_m);
                let drawn = tile.anchor.y + f64::from(ground.heights_m[row * ground.columns + column]);
                assert_near(height(&level, tile.anchor + offset), drawn, 0.002);
            }
        }
        for face in &tile.faces {
            let middle = tile.anchor + (face.corners.iter().sum::<Vec3>() / 3.0).as_dvec3();
            assert_near(height(&level, middle), middle.y, 0.002);
            faces += 1;
        }
        for (.., solid) in &tile.solids {
            let middle = tile.anchor + solid.position.as_dvec3();
            assert_eq!(solid.shape, Shape::Box { size_m: [2.0, 8.0, 2.0] });
            assert_near(height(&level, middle), middle.y + 4.0, 0.002);
            solids += 1;
        }
    }
    assert_eq!((cells, faces, solids), (300 * 300, 1, 1));
}

#[test]
fn an_edit_marks_exactly_the_tiles_that_it_changes() {
    let level = furnished();
    let dig =
        LevelEdit::Terrain { centre_m: [-20.0, 50.0], radius_m: 15.0, change: TerrainChange::Lower(3.0) };
    for edit in [dig, LevelEdit::RemoveMesh(0), LevelEdit::RemovePiece(PieceId(0))] {
        let (edited, _) = level.edited(edit).unwrap();
        let changed: Vec<bool> = all(&level).iter().zip(all(&edited)).map(|(old, new)| *old != new).collect();
        let marked: Vec<bool> = (0..changed.len()).map(|tile| edited.tile_may_differ(&level, tile)).collect();
        assert!(changed == marked && changed.contains(&true), "{edit:?}");
    }
    assert_eq!(level.scenery(level.tile_count()), None);
}

#[test]
fn a_shapes_triangles_face_outwards_and_hold_its_volume() {
    let wedge = vec![[0.0; 3], [3.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 1.0]];
    for (shape, volume) in [
        (Shape::Box { size_m: [1.0, 2.0, 3.0] }, 6.0),
        (Shape::Sphere { radius_m: 1.0 }, 4.189),
        (Shape::Cylinder { radius_m: 1.0, length_m: 3.0 }, 9.425),
        (Shape::Capsule { radius_m: 1.0, length_m: 2.0 }, 10.472),
        (Shape::Hull { points_m: wedge }, 1.0),
    ] {
        let held: f32 = shape.triangles().iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum();
        assert!((0.92..1.001).contains(&(held / volume)), "{shape:?} holds {held}");
    }
}
