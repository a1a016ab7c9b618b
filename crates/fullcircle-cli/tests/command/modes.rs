//! `serve --mode`.

use std::fs::write;

use crate::running::*;
use crate::serving::Serving;

const CIRCUIT: &str = "0,0,8,8\n300,0,8,8\n300,200,8,8\n0,200,8,8\n";

#[test]
fn a_mode_and_its_settings_are_checked() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("square.csv"), CIRCUIT).unwrap();
    write(folder.path().join("tiny.csv"), "0,0,4,4\n40,0,4,4\n40,40,4,4\n").unwrap();
    let file = |text: &str| write(folder.path().join("server.toml"), text).unwrap();
    for (text, words) in [
        ("mode = 'chess'", "choose one of: sandbox, race"),
        ("max_players = 8\nsettings.laps = 2", "the sandbox has no [settings]"),
        ("mode = 'race'\nsettings.laps = 0", "settings.laps"),
        ("mode = 'race'\nsettings.lapps = 2", "lapps"),
        ("mode = 'race'\nrotation = ['square.csv', 'tiny.csv']", "no lap"),
    ] {
        file(text);
        let message = failure(folder.path(), "check server.toml", 2);
        assert!(message.split_whitespace().collect::<Vec<_>>().join(" ").contains(words), "{message}");
    }
    file("mode = 'race'\nlevel = 'square.csv'");
    let found = json(folder.path(), "check server.toml --json");
    assert!(found["mode"] == "race" && found["vehicle"] == "arcade", "{found}");
}

#[test]
fn check_counts_a_levels_zones() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("square.csv"), CIRCUIT).unwrap();
    let level =
        "circuit = 'square.csv'\nzones = [{ name = 'pad', shape.sphere.radius_m = 2, at_m = [9, 0] }]";
    write(folder.path().join("level.toml"), level).unwrap();
    assert_eq!(json(folder.path(), "check level.toml --json")["zones"], 1);
}

#[test]
fn a_save_opens_only_in_its_own_mode() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("square.csv"), CIRCUIT).unwrap();
    let serve = |flags: &str| {
        let flags = format!("--level square.csv --seconds 0.2 {flags}");
        Serving::command(folder.path(), &flags).output().unwrap()
    };
    for (own, other, words) in [("--mode race", "", "\"race\""), ("", "--mode race", "\"sandbox\"")] {
        let save = format!("--save {}.save", own.len());
        assert!(serve(&format!("{own} {save}")).status.success());
        let refused = serve(&format!("{other} {save}"));
        let message = String::from_utf8_lossy(&refused.stderr);
        assert!(refused.status.code() == Some(2) && message.contains(words), "{message}");
        assert!(serve(&format!("{own} {save}")).status.success());
    }
}
