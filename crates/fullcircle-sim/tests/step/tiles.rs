//! Tiles, holes and instances.

use fullcircle_assets::surfaces::{ASPHALT, HARD};
use fullcircle_sim::level::{
    InstancesDef, Level, LevelDef, LevelEdit, MeshDef, PieceId, Placement, SurfaceId, TerrainChange,
    TerrainDef, Tiling,
};
use fullcircle_sim::{Body, DVec3, PlacedShape, Quat, Shape, Vec3, def};

use crate::fleet::Fleet;
use crate::track::*;

/// 600 m of ground, whose tiles meet every 128 m from -300.
fn wide(shape: impl FnMut(f64, f64) -> (f64, SurfaceId)) -> LevelDef {
    def!(LevelDef {
        terrains: vec![TerrainDef::sample([-300.0, 0.0, -300.0], 1.0, [601; 2], shape)],
        ..bare_level()
    })
}

fn square(at_m: [f64; 3], size: f32) -> MeshDef {
    let vertices_m = vec![[0.0, 0.0, 0.0], [size, 0.0, 0.0], [0.0, 0.0, size], [size, 0.0, size]];
    def!(MeshDef { at_m, vertices_m, triangles: vec![[0, 2, 1], [1, 2, 3]], surface: ASPHALT })
}

#[test]
fn neither_wheels_nor_a_roof_feel_where_tiles_or_separate_meshes_meet() {
    let paving = (-30..30).flat_map(|x| {
        (-30..30).map(move |z| square([10.0 * f64::from(x) + 0.3, 0.0, 10.0 * f64::from(z)], 10.0))
    });
    for level in [wide(|_, _| (0.0, ASPHALT)), def!(LevelDef { meshes: paving.collect(), ..bare_level() })] {
        assert!(Level::new(&level).unwrap().tile_count() > 3);
        let mut track = Track::new(level, hatchback()).at_speed(15.0);
        track.drive(3.0, COASTING);
        track.drive_until(COASTING, |track| {
            assert!(track.body().velocity.y.abs() < 0.005);
            track.body().position.z < -180.0
        });
        let upside_down = Quat::from_rotation_y(0.5) * Quat::from_rotation_z(std::f32::consts::PI);
        track.place(Body {
            velocity: Vec3::new(14.0, 0.0, 14.0),
            ..Body::at(DVec3::new(-55.0, 1.4 - 0.5578, -58.0), upside_down)
        });
        track.drive_until(RELEASED, |track| {
            assert!(track.body().velocity.y.abs() < 0.05 && track.world.impacts().is_empty());
            track.speed().abs() < 0.01
        });
        assert!(track.body().position.x > -30.0);
    }
}

#[test]
fn an_edit_across_four_tiles_leaves_no_crack() {
    let edit =
        LevelEdit::Terrain { centre_m: [-41.0, -47.0], radius_m: 30.0, change: TerrainChange::Raise(6.0) };
    let (level, _) = Level::new(&wide(|_, _| (0.0, ASPHALT))).unwrap().edited(edit).unwrap();
    for step in 0..600 {
        let (x, z) = (-74.0 + 0.1 * f64::from(step), -70.0 + 0.087 * f64::from(step));
        let reach = (((x + 41.0) * (x + 41.0) + (z + 47.0) * (z + 47.0)) / 900.0).min(1.0);
        assert_near(
            level.ground_below(DVec3::new(x, 9.0, z), 10.0).unwrap().position.y,
            6.0 * (1.0 - reach) * (1.0 - reach),
            0.015,
        );
    }
}

#[test]
fn things_fall_through_a_hole_rest_on_its_rim_and_drive_in_a_tunnel_under_the_ground() {
    let mut level = wide(|x, z| {
        (0.0, if (0.0..6.0).contains(&x) && (0.0..6.0).contains(&z) { SurfaceId::HOLE } else { ASPHALT })
    });
    level.meshes.push(square([-100.0, -5.0, -100.0], 200.0));
    let mut fleet = Fleet::on(level, []);
    let [falling, on_rim] = [3.0, -0.2].map(|x| fleet.stand("crate", [x, 0.0, 3.0]));
    let car = fleet.stand("hatchback", [20.0, -5.0, 40.0]);
    fleet.drive(7.0, car, FULL_THROTTLE);
    assert_near(fleet.body(falling).position.y, -4.6, 0.01);
    assert_near(fleet.body(on_rim).position.y, 0.4, 0.01);
    assert!(fleet.body(car).position.z < 0.0 && fleet.body(car).position.y < -4.0);
}

#[test]
fn an_instance_is_solid_at_its_scale_and_turn_and_can_be_destroyed_whole() {
    let block = |x: f32| def!(PlacedShape { at_m: [x, 0.5, 0.0], ..Shape::Box { size_m: [1.0; 3] }.into() });
    let placements = vec![
        Placement { at_m: [0.0; 3], rotation_deg: [0.0; 3], scale: 1.0 },
        Placement { at_m: [50.0, 0.0, 0.0], rotation_deg: [0.0, 90.0, 0.0], scale: 2.5 },
    ];
    let gate = def!(InstancesDef {
        name: "gate".into(),
        shapes: vec![block(-2.0), block(2.0)],
        surface: HARD,
        placements,
    });
    let mut def = def!(LevelDef { instances: vec![gate], ..flat(ASPHALT) });
    let level = Level::new(&def).unwrap();
    let heights = |level: &Level| {
        [(2.0, 0.0), (0.0, 0.0), (50.0, 5.0), (50.0, -5.0), (55.0, 0.0)].map(|(x, z)| {
            (level.ground_below(DVec3::new(x, 9.0, z), 10.0).unwrap().position.y * 100.0).round()
        })
    };
    assert_eq!(heights(&level), [100.0, 0.0, 250.0, 250.0, 0.0]);
    assert_eq!(
        heights(&level.edited(LevelEdit::RemovePiece(PieceId(1))).unwrap().0),
        [100.0, 0.0, 0.0, 0.0, 0.0]
    );

    def.instances[0].placements[1].scale = 99.0;
    assert_eq!(Level::new(&def).err().unwrap().field, "instances.0.placements.1.scale");
}

#[test]
fn a_tile_in_the_wrong_place_is_refused_and_a_level_says_where_it_lacks_ground() {
    let def = def!(LevelDef { meshes: vec![square([0.0; 3], 5.0)], ..wide(|_, _| (0.0, ASPHALT)) });
    let tiling = Tiling::new(&def).unwrap();
    let (mut level, tiles) =
        (Level::from_manifest(tiling.manifest()).unwrap(), tiling.tiles().collect::<Vec<_>>());
    for (number, tile) in [(0, 24), (0, 25), (25, 0), (26, 25)] {
        assert!(level.load_tile(number, tiles[tile].clone()).is_err());
    }
    let track = Track::on_asphalt(hatchback());
    let bounds = track.world.get(track.car).unwrap().bounds(track.world.setting());
    for number in [12, 25] {
        assert!(
            !level.is_loaded_around(&bounds)
                && level.missing_tiles(DVec3::ZERO).any(|missing| missing == (number, 0.0))
        );
        level.load_tile(number, tiles[number].clone()).unwrap();
    }
    assert!(level.is_loaded_around(&bounds) && level.missing_tiles(DVec3::ZERO).count() == 24);
}
