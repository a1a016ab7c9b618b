//! A studio's own binary, run as its operators and designers would run it.
#![cfg(unix)]
#![allow(dead_code, reason = "the command's own tests use the rest of their harness")]

#[path = "../../fullcircle-cli/tests/command/running.rs"]
mod running;
#[path = "../../fullcircle-cli/tests/command/serving.rs"]
mod serving;
#[path = "../../fullcircle-cli/tests/command/sidecar.rs"]
mod sidecar;

use std::fs;
use std::path::Path;
use std::process::Stdio;

use running::*;
use serving::Serving;
use sidecar::Sidecar;

const PROGRAM: &str = env!("CARGO_BIN_EXE_karts");

fn studio() -> tempfile::TempDir {
    let (folder, ours) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("studio"));
    for file in ["kart.toml", "server.toml", "oval.csv", "triangle.csv"] {
        fs::copy(ours.join(file), folder.path().join(file)).unwrap();
    }
    fs::write(folder.path().join("tokens.pub.pem"), token(folder.path(), "--key tokens.pem --public"))
        .unwrap();
    folder
}

#[test]
fn every_tool_takes_its_vehicle() {
    let folder = studio();
    let folder = folder.path();
    assert_eq!(json(folder, "check kart.toml --json")["parts"][0]["behaviour"], "wing");
    assert_eq!(json(folder, "check server.toml --json")["vehicle"], "kart");

    let kart = fs::read_to_string(folder.join("kart.toml")).unwrap();
    fs::write(folder.join("bare.toml"), kart.replace("1.5", "0")).unwrap();
    let [winged, bare] = ["kart", "bare"].map(|name| json(folder, &format!("dyno {name}.toml --json")));
    assert!(winged["top_speed_kmh"].as_f64().unwrap() < bare["top_speed_kmh"].as_f64().unwrap() - 5.0);

    let report =
        json(folder, "lab run shove --vehicle kart.toml --rtt 150 --seconds 12 --record a.fcr --json");
    assert!(report["converged"] == true && report["vehicles"][0] == "kart", "{report}");
    assert_eq!(json(folder, "replay a.fcr --json")["state_hash"], report["state_hash"]);
    assert!(run(folder, "inspect a.fcr --out a.html").status.success());
    fs::write(folder.join("lap.toml"), "seconds = 5\n[[vehicles]]\nvehicle = 'kart.toml'").unwrap();
    assert_eq!(json(folder, "lab run lap.toml --json")["converged"], true);
}

#[test]
fn its_server_has_all_that_ours_has_and_its_rules_change_level() {
    let (folder, sidecar) = (studio(), Sidecar::start("Scheduled", |_, _| 200));
    let folder = folder.path();
    let start =
        || Serving::spawn(sidecar.beside(Serving::command(folder, "--config server.toml --record match")));
    let server = start();
    let bots = format!("bots 127.0.0.1:{} --seconds 100 --json", server.port);
    assert!(failure(folder, &bots, 1).contains("needs a join token"));
    let tokens: Vec<_> = (0..8)
        .map(|n| format!("--token {}", token(folder, &format!("--key tokens.pem --player p{n}"))))
        .collect();
    let bots = command(folder, &format!("{bots} --count 8 {}", tokens.join(" ")))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();

    server.wait_until("players{state=\"here\"}", 8.0);
    server.wait_until("tick_seconds_count", 900.0);
    assert!(server.wait_for("the race is won").contains("wins=1"));
    server.wait_until("level_changes_total", 1.0);
    server.wait_until("entities{state=\"awake\"}", 8.0);
    server.wait_until("tick_seconds_count", server.metric("tick_seconds_count") + 240.0);
    let players = json(folder, "admin admin.json players --json");
    assert!(
        players["players"].as_array().unwrap().iter().all(|player| !player["entity"].is_null()),
        "{players}"
    );
    assert!(server.terminate().0.success());
    let totals: serde_json::Value = serde_json::from_slice(&bots.wait_with_output().unwrap().stdout).unwrap();
    assert!(totals["joined"] == 8 && totals["level_changes"] == 1, "{totals}");
    assert_eq!((sidecar.count("POST /ready"), sidecar.count("POST /shutdown")), (1, 1));
    assert_eq!(json(folder, "replay match.1 --json")["verified"], true);

    let server = start();
    assert_eq!(json(folder, "admin admin.json levels --json")["levels"][1]["current"], true);
    let away = json(folder, "admin admin.json players --json")["players"][0].clone();
    let banned =
        command(folder, "admin admin.json ban").arg(away["client"].as_str().unwrap()).output().unwrap();
    assert!(banned.status.success());
    let pass = token(folder, &format!("--key tokens.pem --player {}", away["account"].as_str().unwrap()));
    assert!(
        failure(folder, &format!("bots 127.0.0.1:{} --seconds 30 --token {pass}", server.port), 1)
            .contains("banned")
    );
}
