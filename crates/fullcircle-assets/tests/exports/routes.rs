//! Found routes keep to ground that the vehicles can drive.

use fullcircle_assets::{Reach, load_level_within, preset};
use fullcircle_sim::DVec3;
use fullcircle_sim::level::Route;

use crate::model::{Model, Point, cuboid};
use crate::with_files;

/// Level ground between two corners, as X and Z.
fn paved([left, near]: [f32; 2], [right, far]: [f32; 2]) -> Vec<Point> {
    [[left, near], [left, far], [right, far], [left, near], [right, far], [right, near]]
        .map(|[x, z]| [x, 0.0, z])
        .into()
}

/// Four streets round a square hole. They are 10 m wide, and the middle of one is at X = 30.
fn block() -> Vec<Point> {
    let sides = [-35.0, 25.0]
        .map(|at| [paved([at, -35.0], [at + 10.0, 35.0]), paved([-25.0, at], [25.0, at + 10.0])]);
    sides.concat().concat()
}

fn routes(vehicles: &[&str], parts: &[Vec<Point>], keys: &str) -> Vec<Route> {
    let vehicles: Vec<_> = vehicles.iter().map(|name| preset(name).unwrap()).collect();
    let (file, model) =
        (format!("{keys}\n[[meshes]]\nfile = 'a.gltf'"), Model::of(&[("All", parts.concat())]).bytes());
    let load =
        |path: &std::path::Path| load_level_within(path, &Reach::around(path).with_vehicles(&vehicles));
    with_files(&[("a.toml", file.as_bytes()), ("a.gltf", &model)], load).unwrap().level.routes
}

#[test]
fn a_lap_goes_through_an_obstacle_only_if_all_of_the_vehicles_can() {
    let gate = [26.0, 34.0].map(|x| cuboid([x, 1.5, 0.0], [3.0, 3.0, 1.0])).concat();
    let ridge = |side: f32| {
        paved([25.0, 0.0], [35.0, 2.0 * side]).into_iter().map(|[x, _, z]| [x, 0.3 - 0.15 * z.abs(), z])
    };
    let obstacles = [
        ("a narrow gate", gate, "kart", "offroader"),
        ("a low beam", cuboid([30.0, 2.0, 0.0], [12.0, 0.6, 1.0]), "gt3", "offroader"),
        ("a kerb", cuboid([30.0, 0.0, 0.0], [10.0, 0.28, 8.0]), "offroader", "hatchback"),
        ("a hump", ridge(-1.0).chain(ridge(1.0)).collect(), "hatchback", "gt3"),
    ];
    let goes_round = |vehicles: &[&str], obstacle: &[Point]| {
        routes(vehicles, &[block(), obstacle.into()], "").first().is_some_and(|lap| lap.length() > 190.0)
    };
    for (what, obstacle, able, unable) in obstacles {
        assert!(goes_round(&[unable], &[]) && goes_round(&[able], &obstacle), "{what} stops the {able}");
        assert!(!goes_round(&[able, unable], &obstacle), "{what} does not stop the {unable}");
    }
}

#[test]
fn a_lap_needs_room_for_the_turning_circle() {
    let yard = [paved([-9.0, -9.0], [9.0, 9.0])];
    assert!(!routes(&["hatchback"], &yard, "").is_empty() && routes(&["truck"], &yard, "").is_empty());
}

#[test]
fn a_start_up_a_lane_is_led_to_the_lap_and_one_that_is_cut_off_keeps_to_its_street() {
    let (start, keys) = (DVec3::new(65.0, 0.0, 40.0), "spawns = [{ at_m = [65, 0, 40] }]");
    let street = paved([60.0, -5.0], [70.0, 45.0]);
    for is_joined in [true, false] {
        let lane = paved([if is_joined { 35.0 } else { 55.0 }, -5.0], [60.0, 5.0]);
        let [lap, way] = &routes(&[], &[block(), street.clone(), lane], keys)[..] else {
            panic!("not two routes")
        };
        let [from, to] = [0, way.points_m.len() - 1].map(|index| DVec3::from(way.points_m[index]));
        assert!(lap.length() > 190.0 && !way.closed && from.distance(start) < 2.0 && way.length() > 30.0);
        assert_eq!(lap.points_m.iter().any(|&point| to.distance(point.into()) < 1.0), is_joined);
    }
}
