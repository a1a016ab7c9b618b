//! Users' levels, through the command.

use std::process::Command;

use serde_json::Value;

fn run(name: &str, content: &[u8], arguments: &str) -> (Option<i32>, Value) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_fullcircle"));
    let output =
        command.current_dir(&folder).args(arguments.split(' ')).args([name, "--json"]).output().unwrap();
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

#[test]
fn a_model_with_no_triangles_is_refused_with_its_count() {
    let (status, facts) = run("empty.gltf", br#"{"asset":{"version":"2.0"}}"#, "check");
    assert_eq!((status, facts["triangles"].as_u64()), (Some(2), Some(0)));
    assert!(facts["error"].as_str().unwrap().contains("no triangles"));
}

#[test]
fn check_lists_every_error() {
    let (status, facts) = run("a.toml", b"extends = 'saloon'\nbody.mas_kg = 900\nbody.friction = 9", "check");
    let lines: Vec<_> =
        facts["errors"].as_array().unwrap().iter().map(|error| error["line"].as_u64()).collect();
    assert_eq!(
        (status, lines, &facts["error"]),
        (Some(2), vec![Some(2), Some(3)], &facts["errors"][0]["error"])
    );
}

#[test]
fn check_lists_every_error_of_a_scenario_and_none_that_follows_from_another() {
    let file = b"seconds = 0
        link.rtt_sm = 50
        link.loss_percent = 200
        [[vehicles]]
        vehicle = 'helicoptr'
        inputs = [{ at_s = 1, collective = 1 }]
        [[vehicles]]
        at_m = 'here'
        heading_deg = 90";
    let (_, facts) = run("a.toml", file, "check");
    let lines: Vec<_> = facts["errors"].as_array().unwrap().iter().map(|error| &error["line"]).collect();
    assert_eq!(lines, [1, 2, 3, 5, 8]);
}

#[test]
fn a_bot_drives_on_a_bare_heightmap() {
    let slope: Vec<u8> = (0..64 * 64).map(|sample| (sample / 64) as u8).collect();
    let (status, figures) = run("slope.r8", &slope, "lab run solo --rtt 150 --seconds 15 --level");
    assert_eq!((status, figures["exact_share"].as_f64()), (Some(0), Some(1.0)));
}

#[test]
fn the_dyno_times_a_lap_or_says_where_the_vehicle_left_the_road() {
    let ring = |half_width: f32| -> String {
        let angles = (0..60_u8).map(|step| (6.0 * f32::from(step)).to_radians());
        angles
            .map(|angle| format!("{},{},{half_width},{half_width}\n", 60.0 * angle.cos(), 60.0 * angle.sin()))
            .collect()
    };
    let (status, sheet) = run("ring.csv", ring(5.0).as_bytes(), "dyno gt3 --lap");
    // From 1.2 to 1.8 g.
    assert!(status == Some(0) && (11.0..14.5).contains(&sheet["lap_s"].as_f64().unwrap()), "{sheet}");
    let (status, sheet) = run("ring.csv", ring(0.5).as_bytes(), "dyno gt3 --lap");
    assert!(status == Some(1) && sheet["lap_s"].is_null() && sheet["lap_ended_at_m"].is_number(), "{sheet}");
    assert_eq!(run("ring.csv", ring(5.0).as_bytes(), "dyno boat --lap").0, Some(2));
}
