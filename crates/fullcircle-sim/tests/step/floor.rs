//! The height below which things have fallen out of a level.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::joint::Anchor;
use fullcircle_sim::level::{
    InstancesDef, Level, LevelDef, LevelEdit, MeshDef, Placement, Spawn, TerrainChange, Tiling,
};
use fullcircle_sim::mover::{MoverControls, Travel};
use fullcircle_sim::{Body, DVec3, Quat, Shape, Vec3, def};

use crate::fleet::*;
use crate::proxies::proxy;
use crate::track::*;
use crate::walker::{RATES, person};
use crate::weapons::platform;

fn floor_of(def: &LevelDef) -> Option<f64> {
    Level::new(def).unwrap().floor().map(f64::round)
}

/// 200 m across, at a height of 0.
fn island(floor_m: Option<f64>) -> LevelDef {
    def!(LevelDef { floor_m, ..ground(1.0, |_, _| (0.0, ASPHALT)) })
}

#[test]
fn the_default_floor_is_50_m_below_the_lowest_of_anything() {
    let vertices_m = vec![[0.0, -7.0, 0.0], [9.0, 0.0, 0.0], [0.0, 0.0, 9.0]];
    let mesh = def!(MeshDef { at_m: [0.0, -300.0, 0.0], vertices_m, triangles: vec![[0, 2, 1]] });
    let placements = vec![Placement { at_m: [0.0, -90.0, 0.0], rotation_deg: [0.0; 3], scale: 2.0 }];
    let cube = Shape::Box { size_m: [4.0; 3] };
    let set = def!(InstancesDef { name: "rock".into(), shapes: vec![cube.clone().into()], placements });
    let deep_start = Spawn { at_m: [0.0, -500.0, 0.0], heading_deg: 0.0 };
    for (level, floor) in [
        (bare_level(), None),
        (def!(LevelDef { spawns: vec![deep_start], ..bare_level() }), None),
        (ground(10.0, |x, _| (2000.0 + x / 10.0, ASPHALT)), Some(1850.0)),
        (def!(LevelDef { meshes: vec![mesh], ..island(None) }), Some(-357.0)),
        (with_piece(piece(cube, [0.0, -20.0, 0.0])), Some(-72.0)),
        (def!(LevelDef { instances: vec![set], ..island(None) }), Some(-144.0)),
        (def!(LevelDef { terrains: Vec::new(), ..lake(5.0, &[]) }), Some(-150.0)),
        (def!(LevelDef { helipads: vec![deep_start], ..island(None) }), Some(-550.0)),
        (def!(LevelDef { origin_m: [0, 3000, 0], ..island(None) }), Some(2950.0)),
        (def!(LevelDef { origin_m: [0, 3000, 0], ..island(Some(-5.0)) }), Some(2995.0)),
        (def!(LevelDef { floor_m: Some(12.0), ..bare_level() }), Some(12.0)),
        (island(Some(f64::NEG_INFINITY)), None),
    ] {
        assert_eq!(floor_of(&level), floor);
        let with_no_tiles = Level::from_manifest(Tiling::new(&level).unwrap().manifest()).unwrap();
        assert_eq!(with_no_tiles.floor().map(f64::round), floor);
    }
    for wild in [f64::NAN, f64::INFINITY, -1e9] {
        assert_eq!(Level::new(&island(Some(wild))).err().unwrap().field, "floor_m");
    }
    let spawns = vec![fullcircle_sim::level::Spawn { at_m: [0.0; 3], heading_deg: 0.0 }];
    assert_eq!(Level::new(&def!(LevelDef { spawns, ..island(Some(10.0)) })).err().unwrap().field, "floor_m");
}

#[test]
fn the_default_floor_sinks_with_the_deepest_crater_and_a_given_one_stays() {
    let dig = |level: Level, x: f64, change| {
        level.edited(LevelEdit::Terrain { centre_m: [x, 0.0], radius_m: 5.0, change }).unwrap().0
    };
    let mut level = Level::new(&island(None)).unwrap();
    for x in [-60.0, -30.0, 0.0, 30.0, 60.0, 60.0] {
        level = dig(level, x, TerrainChange::Lower(40.0));
    }
    assert_eq!(level.floor(), Some(-130.0));
    assert_eq!(dig(level, 0.0, TerrainChange::DigTo(-900.0)).floor(), Some(-950.0));
    let given = Level::new(&island(Some(-10.0))).unwrap();
    assert_eq!(dig(given, 0.0, TerrainChange::DigTo(-900.0)).floor(), Some(-10.0));
}

#[test]
fn whatever_passes_the_floor_has_fallen_in_that_tick() {
    for (rate, floor_m) in RATES.into_iter().zip([None, Some(-3.0), Some(-400.0)]) {
        for name in ["crate", "hatchback", "tank", "helicopter", "boat", "person"] {
            let mut fleet = Fleet::at_rate(island(floor_m), [person()], rate);
            let (_, id) = (fleet.stand(name, [0.0; 3]), fleet.launch(name, [300.0, 0.0, 0.0], Vec3::ZERO));
            let floor = fleet.0.level().floor().unwrap();
            let has_passed = (0..60 * rate).any(|_| {
                assert_eq!(fleet.0.fallen(), []);
                fleet.0.step(&[]);
                fleet.body(id).position.y < floor
            });
            assert!(has_passed && fleet.0.fallen() == [id], "{name}");
        }
    }
}

#[test]
fn a_lift_takes_its_load_far_below_the_default_floor() {
    let lift = platform(Travel::Called, &[[0.0, -400.0, 0.0]], |def| def.speed_m_s = 20.0);
    let mut fleet = Fleet::on(island(None), [lift, proxy()]);
    let lift = fleet.launch("platform", [300.0, 0.0, 0.0], Vec3::ZERO);
    let load = fleet.launch("hatchback", [300.0, 0.7, 0.0], Vec3::ZERO);
    fleet.wait(2.0);
    let call = MoverControls { call: true, ..Default::default() };
    fleet.watch(40.0, lift, call, |fleet| assert_eq!(fleet.0.fallen(), []));
    assert!(fleet.body(load).position.y < -390.0 && fleet.is_all_asleep());

    // One is dropped down the shaft, one onto a body of the host's, and one beside both.
    fleet.launch("proxy", [-300.0, -200.0, 0.0], Vec3::ZERO);
    let [.., astray] = [304.0, -300.0, 600.0].map(|x| fleet.launch("crate", [x, -100.0, 0.0], Vec3::ZERO));
    fleet.wait(2.0);
    assert_eq!(fleet.0.fallen(), [astray]);
}

#[test]
fn what_hangs_from_above_stays_and_what_falls_joined_goes_together() {
    let mut fleet = Fleet::on(island(Some(-20.0)), []);
    let chain = [-16.0, -24.0, -32.0].map(|y| {
        let kind = fleet.0.setting().kind_named("hatchback").unwrap();
        let nose_up = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
        fleet.0.spawn(kind, Body::at(DVec3::new(300.0, y, 0.0), nose_up)).unwrap()
    });
    assert_eq!(fleet.0.fallen(), chain[1..]);
    fleet.attach(chain[0], "rope", chain[1]).unwrap();
    fleet.attach(chain[1], "rope", chain[2]).unwrap();
    assert_eq!(fleet.0.fallen(), []);
    fleet.wait(1.5);
    assert_eq!(fleet.0.fallen(), chain);

    let mut fleet = Fleet::on(island(Some(10.0)), []);
    let tied = fleet.stand("hatchback", [0.0; 3]);
    assert_eq!(fleet.0.fallen(), [tied]);
    fleet.0.attach(tied, 0, Anchor::Level([0.0, 0.0, 5.0])).unwrap();
    assert_eq!(fleet.0.fallen(), []);
}
