//! Other people's models, over real sockets.

use std::fs;

use fullcircle::Cause;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::{Body, DVec3};

use crate::guest::Guest;
use crate::running::run;
use crate::serving::Serving;

/// The lawn between two houses, and the nearer wall of the one to the north.
const LAWN: f64 = 5.2;
const WALL: f64 = 3.4;

/// Truck Town, with a deck 5 m above that lawn.
const LEVEL: &str = "
[[meshes]]
file = 'DATA/levels/truck_town/town_model.gltf'

[[instances]]
name = 'deck'
shapes = [{ shape.box.size_m = [6, 0.2, 18] }]
placements = [{ at_m = [-14.6, 10.1, 32] }]

[[spawns]]
at_m = [-14.6, 10.2, 34]

[[routes]]
points_m = [[-14.6, 5.2, 20], [-14.6, 5.2, 8], [-20, 5.2, 14]]
";

fn body(guest: &Guest) -> Body {
    guest.client.view().own().unwrap().body
}

#[test]
#[ignore = "reads Kenney's truck and Truck Town"]
fn kenneys_truck_jumps_onto_truck_town_and_crashes_into_a_house() {
    let (data, folder) = (std::env::var("FULLCIRCLE_TEST_DATA").unwrap(), tempfile::tempdir().unwrap());
    let truck = format!(
        "extends = 'offroader'\n[gltf]\nfile = '{data}/levels/kenney/vehicle-truck-red.glb'\nlength_m = 4"
    );
    fs::write(folder.path().join("truck.toml"), truck).unwrap();
    fs::write(folder.path().join("town.toml"), LEVEL.replace("DATA", &data)).unwrap();
    let files = format!("--vehicle truck.toml --level town.toml --allow-folder {data}");
    let server = Serving::start(folder.path(), &format!("{files} --poses poses.csv --record jump.fcr"));

    let mut guest = Guest::join(server.port, 1, None).unwrap();
    guest.input = Some(CarControls { brake: 1.0, ..Default::default() }.into());
    guest.play(1.5);
    let standing = body(&guest).position.y - (LAWN + 5.0);
    guest.input = Some(CarControls { throttle: 1.0, ..Default::default() }.into());
    guest.play_until(|guest| guest.impacts.iter().any(|impact| impact.normal.z > 0.9));
    guest.play(2.0);
    let crash = guest.impacts.iter().find(|impact| impact.normal.z > 0.9).unwrap();
    assert!(crash.speed > 3.0 && (crash.point.z - WALL).abs() < 1.0, "{crash:?}");
    assert_eq!(guest.client.stats().corrections.of(Cause::Divergence), 0);

    assert!(server.terminate().0.success());
    let poses = fs::read_to_string(folder.path().join("poses.csv")).unwrap();
    let place =
        |row: &str| row.split(',').skip(2).take(3).map(|cell| cell.parse().unwrap()).collect::<Vec<_>>();
    let path: Vec<_> = poses.lines().skip(1).map(|row| DVec3::from_slice(&place(row))).collect();
    let landed = path.iter().find(|place| place.y < LAWN + standing).unwrap();
    let (lowest, last) = (path.iter().map(|place| place.y).fold(f64::MAX, f64::min), path[path.len() - 1]);
    println!(
        "it landed at {landed:.2}, sank to {lowest:.2}, struck at {:.1} m/s and ended at {last:.2}",
        crash.speed
    );
    assert!((0.2..1.5).contains(&standing) && lowest > LAWN && landed.z - last.z > 4.0);
    assert!(last.z > WALL + 1.5 && (last.y - LAWN - standing).abs() < 0.4);
    assert!(run(folder.path(), "replay jump.fcr").status.success());
}
