//! A server that changes level, with nobody disconnected.

use std::path::Path;

use crate::guest::Guest;
use crate::running::*;
use crate::serving::Serving;

fn write_circuit(folder: &Path, name: &str, size: u32) {
    let points = format!("0,0,8,8\n{size},0,8,8\n{size},{size},8,8\n");
    std::fs::write(folder.join(name).with_extension("csv"), points).unwrap();
}

fn with_circuits() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    [("a", 200), ("b", 250), ("c", 300)]
        .into_iter()
        .for_each(|(name, size)| write_circuit(folder.path(), name, size));
    folder
}

fn drive_on(guest: &mut Guest, level: &str) {
    guest.play_until(|guest| {
        assert_eq!(guest.close_reason, None);
        let is_there = guest.client.setting().is_some_and(|setting| setting.def().level.name == level);
        is_there && guest.client.view().own().is_some_and(|own| own.body.velocity.length() > 1.0)
    });
}

#[test]
fn the_files_rotation_goes_round_and_each_match_has_its_own_recording() {
    let folder = with_circuits();
    let folder = folder.path();
    let file = "rotation = ['a.csv', 'b.csv']\nrotate_every_s = 5\nrecord = 'match'\nprops = 5";
    std::fs::write(folder.join("server.toml"), file).unwrap();
    let server = Serving::start(folder, "--config server.toml");
    let mut guest = Guest::join(server.port, 1, None).unwrap();
    ["b", "a"].into_iter().for_each(|level| drive_on(&mut guest, level));
    assert!(server.metric("level_changes_total") >= 2.0);
    for file in ["match.1", "match.2"] {
        let played = json(folder, &format!("replay {file} --json"));
        assert!(played["verified"] == true && played["complete"] == true, "{played}");
        assert!((5.0..7.0).contains(&played["seconds"].as_f64().unwrap()), "{played}");
    }
}

#[test]
fn an_admin_changes_level_and_a_restart_carries_on_there() {
    let folder = with_circuits();
    let folder = folder.path();
    let flags = "--rotation a.csv --rotation b.csv --rotation c.csv --admin admin.json --save world";
    let server = Serving::start(folder, flags);
    let mut guest = Guest::join(server.port, 1, None).unwrap();
    assert!(failure(folder, "admin admin.json level z", 1).contains("choose one of: a, b, c"));

    // A level that has been broken since the start is passed over, and the match goes on.
    std::fs::write(folder.join("b.csv"), "0,0,8,8\n").unwrap();
    assert!(failure(folder, "admin admin.json level", 1).contains("b.csv"));
    drive_on(&mut guest, "a");
    assert_eq!(json(folder, "admin admin.json level --json")["levels"][2]["current"], true);
    drive_on(&mut guest, "c");
    assert!(failure(folder, "serve --seconds 1 --rotation a.csv --rotation b.csv", 2).contains("b.csv"));

    write_circuit(folder, "b", 250);
    json(folder, "admin admin.json level b --json");
    drive_on(&mut guest, "b");
    let saves = "saves_total{outcome=\"saved\"}";
    server.wait_until(saves, 3.0);
    drop(server);
    let server = Serving::start(folder, flags);
    let mut guest = Guest::join(server.port, 1, None).unwrap();
    drive_on(&mut guest, "b");

    let length = |guest: &Guest| Some(guest.client.setting()?.def().level.routes[0].length());
    let before = length(&guest);
    write_circuit(folder, "b", 400);
    json(folder, "admin admin.json restart --json");
    guest.play_until(|guest| length(guest) > before);
    drive_on(&mut guest, "b");
}

#[test]
fn a_player_whose_vehicle_has_no_place_in_the_next_level_gets_another() {
    let folder = with_circuits();
    std::fs::write(folder.path().join("server.toml"), "rotation = ['proving ground', 'a.csv']").unwrap();
    let server = Serving::start(folder.path(), "--config server.toml --admin admin.json");
    let mut guest = Guest::join_in(server.port, 1, None, Some("boat")).unwrap();
    json(folder.path(), "admin admin.json level --json");
    drive_on(&mut guest, "a");
}

#[test]
fn a_world_that_was_meant_to_last_is_copied_before_a_rotation_or_an_admin_ends_it() {
    let folder = with_circuits();
    let (folder, flags) = (folder.path(), "--level a.csv --save world --admin admin.json --props 7");
    let saved = |file: &str| json(folder, &format!("check {file} --json"));
    assert!(Serving::start(folder, &format!("{flags} --seconds 3")).finish().0.success());
    let tick = saved("world")["tick"].clone();
    let (_, _, log) = Serving::start(folder, &format!("{flags} --rotate-every 2 --seconds 0.5")).finish();
    assert!(saved("world.1")["tick"] == tick && !log.contains("a new match"), "{log}");

    let _server = Serving::start(folder, flags);
    json(folder, "admin admin.json restart --json");
    assert!(saved("world.2")["tick"].as_u64() > tick.as_u64() && saved("world.2")["entities"] == 7);
}

#[cfg(unix)]
#[test]
fn a_recording_to_a_pipe_ends_with_its_match_and_the_server_goes_on() {
    let folder = with_circuits();
    let server = Serving::command(
        folder.path(),
        "--level a.csv --record /dev/stdout --rotate-every 1 --seconds 3 --json",
    )
    .output()
    .unwrap();
    let log = String::from_utf8_lossy(&server.stderr);
    assert!(server.status.success() && log.matches("ends with its first match").count() == 1, "{log}");
}

#[test]
fn levels_are_told_apart_by_name() {
    let folder = with_circuits();
    let folder = folder.path();
    std::fs::create_dir(folder.join("night")).unwrap();
    write_circuit(&folder.join("night"), "a", 200);
    assert!(
        failure(folder, "serve --seconds 1 --rotation a.csv --rotation night/a.csv", 2).contains("same name")
    );
    let _server =
        Serving::start(folder, "--level ./b.csv --rotation a.csv --rotation b.csv --admin admin.json");
    let levels = json(folder, "admin admin.json levels --json")["levels"].clone();
    assert!(levels[1]["current"] == true && levels[2]["level"] == "proving ground", "{levels}");
}
