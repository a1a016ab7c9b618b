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
