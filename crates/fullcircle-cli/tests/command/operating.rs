//! A server's file, its log, its metrics, and its sidecar.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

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
    drop(guest);
    server.wait_until("players{state=\"away\"}", 1.0);
    let lines: Vec<Value> = server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let joined = lines.iter().find(|line| line["message"] == "joined").unwrap();
    assert!(
        joined["name"].as_str().is_some_and(|name| name.starts_with("\"guest\" 1") && !name.contains('\n'))
    );
}

#[test]
fn agones_hears_that_the_server_is_ready_healthy_and_done() {
    let (folder, sidecar) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut command = Serving::command(folder.path(), "--stop-when-empty 0.1 --reconnect-grace 0");
    command.env("AGONES_SDK_HTTP_PORT", sidecar.local_addr().unwrap().port().to_string());
    let server = Serving::spawn(command);
    let answer = |status: u16| {
        let mut stream = BufReader::new(sidecar.accept().unwrap().0);
        let head: Vec<_> =
            stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let mut body = [0; 2];
        stream.read_exact(&mut body).unwrap();
        assert_eq!(&body, b"{}");
        write!(stream.get_mut(), "HTTP/1.1 {status} Whatever\r\nContent-Length: 2\r\n\r\n{{}}").unwrap();
        head[0].strip_suffix(" HTTP/1.1").unwrap().to_owned()
    };
    assert_eq!(
        [503, 200, 200, 200].map(answer),
        ["POST /ready", "POST /ready", "POST /health", "POST /health"]
    );
    drop(Guest::join(server.port, 1, None).unwrap());
    assert_eq!(
        std::iter::repeat_with(|| answer(200)).find(|line| line != "POST /health").unwrap(),
        "POST /shutdown"
    );
    assert!(server.finish().0.success());
}

#[test]
fn the_shipped_server_file_is_sound() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("server.toml"), include_str!("../../../../deploy/server.toml"))
        .unwrap();
    assert_eq!(json(folder.path(), "check server.toml --json")["kind"], "server");
}
