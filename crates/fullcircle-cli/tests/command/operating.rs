//! A server's file, its log, and its metrics.

use serde_json::Value;

use crate::guest::Guest;
use crate::running::*;
use crate::serving::Serving;

#[test]
fn flags_overrule_the_file_whose_paths_start_from_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("etc")).unwrap();
    let save = |name: &str, text: &str| std::fs::write(folder.path().join("etc").join(name), text).unwrap();
    save("mine.toml", "extends = \"roadster\"");
    save("server.toml", "vehicle = \"mine.toml\"\ntick_rate = 30\nmax_players = 5");
    let checked = json(folder.path(), "check etc/server.toml --json");
    assert!(
        checked["listen"] == "127.0.0.1:7777" && checked["metrics"].is_null() && checked["max_players"] == 5
    );
    let server = Serving::start(folder.path(), "--config etc/server.toml --tick-rate 40");
    let setting = Guest::join(server.port, 1, None).unwrap().client.setting().unwrap().clone();
    assert_eq!((setting.tick_rate(), setting.kinds()[0].name()), (40, "mine"));

    let faults = [
        ("listen = \"127.0.0.1:0\"\nmax_player = 3", "max_players"),
        ("max_players = 0", "bad.toml:1:"),
        ("listen = \"7777\"", "a host and a port"),
        ("save = \"nowhere/world\"", "a folder that is not there"),
        ("token_key = \"mine.toml\"", "not an Ed25519"),
        ("save = \"a\"\nrecord = \"a\"", "two purposes"),
        ("[per_address]\nexempt = [\"relay\"]", "bad.toml:2:"),
    ];
    for (text, words) in faults {
        save("bad.toml", text);
        let message = failure(folder.path(), "check etc/bad.toml", 2);
        assert!(message.contains(words), "{text}: {message}");
    }
}

#[test]
fn the_log_is_json_and_the_metrics_count_what_happens() {
    let folder = tempfile::tempdir().unwrap();
    let server = Serving::start(folder.path(), "--log-format json");
    let mut guest = Guest::join(server.port, 1, None).unwrap();
    guest.play(3.0);
    // A driver who freezes has late inputs, and is then corrected.
    server.wait_until("late_inputs_total", server.metric("late_inputs_total") + 5.0);
    assert_eq!((server.get("/health"), server.get("/").0), ((200, "ok\n".into()), 404));
    assert_eq!(server.metric("players{state=\"here\"}"), 1.0);
    assert_eq!(server.metric("corrections_total{cause=\"divergence\"}"), 0.0);
    for series in
        ["tick_seconds_count", "bytes_total{direction=\"sent\"}", "bytes_total{direction=\"received\"}"]
    {
        assert!(server.metric(series) > 100.0, "{series}");
    }
    guest.lose_link();
    server.wait_until("players{state=\"away\"}", 1.0);
    let lines: Vec<Value> = server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let joined = lines.iter().find(|line| line["message"] == "joined").unwrap();
    assert!(
        joined["name"].as_str().is_some_and(|name| name.starts_with("\"guest\" 1") && !name.contains('\n'))
    );
}

#[test]
fn the_shipped_server_file_is_sound_and_lets_nobody_in_without_a_key() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("server.toml"), include_str!("../../../../deploy/server.toml"))
        .unwrap();
    assert!(failure(folder.path(), "check server.toml", 2).contains("tokens.pub.pem"));
    std::fs::write(folder.path().join("tokens.pub.pem"), token(folder.path(), "--key tokens.pem --public"))
        .unwrap();
    assert_eq!(json(folder.path(), "check server.toml --json")["needs_tokens"], true);
    assert!(include_str!("../../../../deploy/Dockerfile").contains("--token-key"));
}
