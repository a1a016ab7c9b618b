//! `--record`, `replay` and `inspect`.

use serde_json::Value;

use crate::running::*;
use crate::serving::Serving;

#[test]
fn a_run_replays_to_its_own_hash_and_damage_is_reported_with_its_place() {
    let folder = tempfile::tempdir().unwrap();
    let report = json(folder.path(), "lab run shove --rtt 100 --seconds 12 --record whole.fcr --json");
    let played = json(folder.path(), "replay whole.fcr --json");
    assert!(played["verified"] == true && played["complete"] == true && played["ticks"] == 720, "{played}");
    assert_eq!(played["state_hash"], report["state_hash"]);
    assert_eq!(played["corrections"]["server_edit"], report["shoves"]);

    let mut bytes = std::fs::read(folder.path().join("whole.fcr")).unwrap();
    *bytes.iter_mut().nth_back(1500).unwrap() ^= 1;
    std::fs::write(folder.path().join("damaged.fcr"), bytes).unwrap();
    let output = run(folder.path(), "replay damaged.fcr --json");
    let played: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.code() == Some(2) && played["verified"] == false, "{played}");
    let place = format!("follows tick {}", played["ticks"]);
    assert!(played["error"].as_str().unwrap().contains(&place) && played["ticks"].as_u64() > Some(0));
    assert!(failure(folder.path(), "inspect damaged.fcr --out page.html", 2).contains(&place));
    assert!(folder.path().join("page.html").is_file());
}

#[test]
fn a_server_that_is_killed_leaves_a_recording_that_plays() {
    let folder = tempfile::tempdir().unwrap();
    let server = Serving::start(folder.path(), "--props 50 --record match.fcr");
    json(folder.path(), &format!("bots 127.0.0.1:{} --count 2 --seconds 5 --json", server.port));
    drop(server);
    let played = json(folder.path(), "replay match.fcr --json");
    assert!(played["verified"] == true && played["complete"] == false, "{played}");
    assert!(played["ticks"].as_u64() >= Some(120), "{played}");
    let output = run(folder.path(), "inspect match.fcr --out page.html");
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("cut short"));
}
