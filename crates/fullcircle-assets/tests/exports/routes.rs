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

/// Four streets 5 m wide round a hole. One goes over a hill, whose outline is given as Z and height from -20 to 20.
fn alleys(hill: &[[f32; 2]]) -> Vec<Point> {
    let slopes = hill.windows(2).flat_map(|pair| {
        let height = |z: f32| if z == pair[0][0] { pair[0][1] } else { pair[1][1] };
        paved([20.0, pair[0][0]], [25.0, pair[1][0]])
            .into_iter()
            .map(move |[x, _, z]| [x, height(z), z])
            .collect::<Vec<_>>()
    });
    let level = [
        paved([-25.0, -25.0], [25.0, -20.0]),
        paved([-25.0, 20.0], [25.0, 25.0]),
        paved([-25.0, -20.0], [-20.0, 20.0]),
    ];
    slopes.chain(level.concat()).collect()
}

#[test]
fn a_start_in_narrow_streets_gets_a_lap_that_takes_a_short_steep_slope_downhill_but_no_long_one() {
    let lap = |vehicle: &str, hill: &[[f32; 2]], side: f32| {
        let mut hill: Vec<_> = hill.iter().map(|&[z, height]| [side * z, height]).collect();
        hill.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let routes = routes(&[vehicle], &[alleys(&hill)], "spawns = [{ at_m = [-22.5, 0, 0] }]");
        routes.into_iter().next().filter(|lap| lap.closed && lap.length() > 150.0)
    };
    let short = [
        [-20.0, 0.0],
        [-14.0, 0.0],
        [-12.0, 0.4],
        [-10.0, 1.4],
        [-8.0, 1.8],
        [-4.0, 1.8],
        [14.0, 0.0],
        [20.0, 0.0],
    ];
    for side in [1.0, -1.0] {
        let points = lap("hatchback", &short, side).expect("it fits").points_m;
        assert!(points.iter().all(|[x, _, z]| (21.0..24.0).contains(&x.abs().max(z.abs()))), "{points:?}");
        assert!(points.windows(2).all(|pair| pair[1][1] - pair[0][1] < 0.15), "it climbs the steep side");
    }
    assert!(lap("truck", &short, 1.0).is_none());
    let long = |top: f32| {
        [
            [-20.0, 0.0],
            [-17.0, 0.0],
            [-14.0, 0.8],
            [-4.0, top],
            [-1.0, top + 0.8],
            [1.0, top + 0.8],
            [4.0, top],
            [14.0, 0.8],
            [17.0, 0.0],
            [20.0, 0.0],
        ]
    };
    assert!(lap("hatchback", &long(4.8), 1.0).is_some());
    assert!(lap("hatchback", &long(6.3), 1.0).is_none());
}
