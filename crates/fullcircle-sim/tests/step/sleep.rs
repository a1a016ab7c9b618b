//! Sleeping, and what must and must not wake a sleeper.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::level::{LevelDef, LevelEdit, MeshDef, PieceId, TerrainChange};
use fullcircle_sim::{Body, KindId, PropDef, Quat, Shape, Vec3, WorldError, def};

use crate::track::*;
use crate::yard::*;

fn patch(change: TerrainChange) -> LevelEdit {
    LevelEdit::Terrain { centre_m: [0.0, 0.0], radius_m: 12.0, change }
}

#[test]
fn touching_bodies_wake_in_one_tick_and_mere_neighbours_do_not() {
    let mut yard = Yard::new([cube(1.0, 50.0)]);
    let turned = |x: f64, z: f64| Body {
        rotation: Quat::from_rotation_y(std::f32::consts::FRAC_PI_4),
        ..at(x, 0.5, z)
    };
    let row: Vec<_> =
        (0..20).map(|x| yard.0.spawn_asleep(KindId(0), at(f64::from(x), 0.5, 0.0)).unwrap()).collect();
    let neighbour = yard.0.spawn_asleep(KindId(0), turned(-1.0, 1.0)).unwrap();
    let bounds = |id| yard.0.get(id).unwrap().bounds(yard.0.setting());
    assert!(bounds(neighbour).overlaps(&bounds(row[0])));
    yard.run(10);
    assert_eq!(yard.0.stepped().count(), 0);

    yard.throw(0, at(20.1, 0.5, 0.0), Vec3::NEG_X * 6.0);
    yard.run(1);
    assert_eq!(yard.0.awake().len(), 21);
    assert!(yard.0.get(neighbour).unwrap().state.is_asleep());
}

#[test]
fn removing_a_support_drops_what_stood_on_it() {
    let mut yard = Yard::on(
        flat(ASPHALT),
        [cube(1.0, 50.0), PropDef::new(Shape::Box { size_m: [4.0, 1.0, 6.0] }, 900.0)],
        [hatchback()],
    );
    let stack = [0.5, 1.5, 2.5].map(|y| yard.add(0, at(0.0, y, 0.0)));
    let (deck, car) = (yard.add(1, at(10.0, 0.5, 0.0)), yard.add(2, at(10.0, 1.558, 0.0)));
    yard.settle();
    [stack[0], deck].into_iter().for_each(|id| drop(yard.0.remove(id).unwrap()));
    yard.settle();
    assert_near(yard.body(stack[2]).position.y, 1.5, 0.01);
    assert_near(yard.body(car).position.y, 0.558, 0.01);
}

#[test]
fn editing_the_level_moves_what_rested_there_and_nothing_else() {
    let plinth = piece(Shape::Box { size_m: [8.0, 2.0, 8.0] }, [0.0, 1.0, 0.0]);
    let shelf = def!(MeshDef {
        vertices_m: vec![[-9.0, 2.0, -9.0], [9.0, 2.0, -9.0], [0.0, 2.0, 9.0]],
        triangles: vec![[0, 1, 2]]
    });
    let field = || ground(1.0, |_, _| (0.0, ASPHALT));
    let cases = [
        (field(), 0.0, patch(TerrainChange::Lower(1.0)), -1.0),
        (field(), 0.0, patch(TerrainChange::Raise(1.5)), 1.5),
        (field(), 0.0, patch(TerrainChange::DigTo(-3.0)), -3.0),
        (def!(LevelDef { pieces: vec![plinth], ..field() }), 2.0, LevelEdit::RemovePiece(PieceId(0)), 0.0),
        (def!(LevelDef { meshes: vec![shelf], ..field() }), 2.0, LevelEdit::RemoveMesh(0), 0.0),
    ];
    for (level, before, edit, after) in cases {
        let mut yard = Yard::on(level, [cube(1.0, 50.0)], [hatchback()]);
        let top = [0.5, 1.5].map(|y| yard.add(0, at(-1.0, before + y, 0.0)))[1];
        let (car, far) = (yard.add(1, at(1.0, before + 0.558, 0.0)), yard.add(0, at(30.0, 0.5, 0.0)));
        yard.settle();
        yard.0.edit_level(edit).unwrap();
        assert!(yard.0.get(far).unwrap().state.is_asleep());
        yard.settle();
        assert_near(yard.body(top).position.y, after + 1.5, 0.1);
        assert_near(yard.body(car).position.y, after + 0.558, 0.12);
        assert_near(
            yard.0.setting().level().ground_below([0.0, 9.0, 0.0].into(), 20.0).unwrap().position.y,
            before,
            1e-4,
        );
    }
}

#[test]
fn an_edit_that_does_not_fit_is_refused() {
    let mut yard = Yard::on(ground(1.0, |_, _| (0.0, ASPHALT)), [cube(1.0, 50.0)], []);
    let dig =
        |centre_m, radius_m| LevelEdit::Terrain { centre_m, radius_m, change: TerrainChange::Lower(1.0) };
    let edits = [
        dig([0.0, f64::NAN], 5.0),
        dig([900.0, 0.0], 5.0),
        dig([0.0; 2], 500.0),
        patch(TerrainChange::Raise(f32::INFINITY)),
        LevelEdit::RemovePiece(PieceId(0)),
        LevelEdit::RemoveMesh(0),
    ];
    edits
        .into_iter()
        .for_each(|edit| assert!(matches!(yard.0.edit_level(edit), Err(WorldError::Def(_))), "{edit:?}"));
}
