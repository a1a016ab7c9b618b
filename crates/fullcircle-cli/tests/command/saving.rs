//! `serve --save`, and what can go wrong with it.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use fullcircle::sim::{Setting, SettingDef, World};
use fullcircle::{Server, ServerConfig};
use fullcircle_assets::{builtin_level, presets};

use crate::guest::Guest;
use crate::running::*;
use crate::serving::Serving;

/// A field of the first line of the log that has this message.
fn logged(log: &str, message: &str, field: &str) -> String {
    let mut lines = log.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    lines.find(|line| line["message"] == message).unwrap()[field].to_string()
}

#[test]
fn sigterm_saves_the_world_that_the_next_start_opens() {
    let (folder, flags) = (tempfile::tempdir().unwrap(), "--save world --props 200 --log-format json");
    let server = Serving::start(folder.path(), flags);
    server.signal("HUP");
    let mut guest = Guest::join(server.port, 1, None).unwrap();
    guest.play(2.0);
    assert!(
        String::from_utf8_lossy(&Serving::command(folder.path(), flags).output().unwrap().stderr)
            .contains("another server")
    );
    let (status, _, before) = server.terminate();
    assert!(status.success() && guest.wait_for_close() == "the server stopped");
    let (_, _, after) = Serving::start(folder.path(), flags).terminate();
    for field in ["tick", "hash"] {
        assert_eq!(logged(&before, "stopped", field), logged(&after, "serving", field));
    }
    assert_eq!(logged(&after, "serving", "entities"), "201");
}

#[test]
fn fifty_kills_while_saving_each_leave_a_whole_world() {
    let seed = std::env::var("FULLCIRCLE_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
    std::fs::write(folder.path().join("loop.csv"), "0,0,8,8\n300,0,8,8\n300,400,8,8\n").unwrap();
    let flags = "--level loop.csv --save world --save-every 0.1 --threads 1 --log-format json";
    assert!(Serving::start(folder.path(), &format!("{flags} --props 500")).terminate().0.success());
    let (staging, mut ticks, mut caught) = (folder.path().join("world.staging"), Vec::new(), 0);
    let unfinished = || staging.read_dir().map_or(0, Iterator::count);
    let is_writing = || unfinished() > 0;
    loop {
        let server = Serving::start(folder.path(), flags);
        server.wait_for("serving");
        assert_eq!(logged(&server.log(), "serving", "entities"), "500");
        ticks.push(logged(&server.log(), "serving", "tick").parse::<u64>().unwrap());
        if ticks.len() > 50 {
            break;
        }
        std::thread::sleep(Duration::from_millis(random.u64(50..150)));
        // A write is over in a moment, so most kills would miss it unless they waited for one to begin.
        let deadline = Instant::now() + Duration::from_millis(300);
        while !is_writing() && Instant::now() < deadline {}
        let moment = Instant::now() + Duration::from_micros(random.u64(..400));
        while Instant::now() < moment {}
        drop(server);
        caught += u32::from(is_writing());
        assert!(unfinished() <= 1);
    }
    println!("{caught} kills fell between a write's start and its renaming");
    assert!(ticks.is_sorted() && ticks[0] < ticks[50], "{ticks:?}");
}

#[test]
fn a_damaged_save_a_changed_level_and_a_full_disk_leave_the_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, path) = (folder.path(), folder.path().join("world"));
    assert!(Serving::start(folder, "--save world --props 500").terminate().0.success());
    assert_eq!(json(folder, "check world --json")["entities"], 500);
    std::fs::write(folder.join("loop.csv"), "0,0,8,8\n300,0,8,8\n300,400,8,8\n").unwrap();
    let good = std::fs::read(&path).unwrap();
    let mut flipped = good.clone();
    flipped[500] ^= 4;
    let cases = [
        (&flipped[..], "", "is damaged"),
        (&good[..900], "", "cut short"),
        (b"notes", "", "not a Fullcircle save"),
        (&good, "--level loop.csv", "--accept-changed-level"),
    ];
    for (bytes, flags, words) in cases {
        std::fs::write(&path, bytes).unwrap();
        let message = failure(
            folder,
            &format!("serve --listen 127.0.0.1:0 --identity id.pem --seconds 1 --save world {flags}"),
            2,
        );
        assert!(message.contains(words) && std::fs::read(&path).unwrap() == bytes, "{message}");
    }

    // A limit on the size of files fails a write partway, as a full disk does.
    let (serve, mut limited) = (Serving::command(folder, "--save world"), Command::new("sh"));
    limited.current_dir(folder).args(["-c", "ulimit -f 4; exec \"$0\" \"$@\""]);
    limited.arg(serve.get_program()).args(serve.get_args());
    let server = Serving::spawn(limited);
    server.wait_until("saves_total{outcome=\"failed\"}", 1.0);
    assert_eq!((server.get("/health"), server.get("/alive").0), ((503, "saves are failing\n".into()), 200));
    let (status, _, log) = server.terminate();
    assert!(status.code() == Some(1) && log.contains("the last good save stays"), "{log}");
    assert!(std::fs::read(&path).unwrap() == good && !folder.join("world.staging").exists());

    assert!(
        Serving::start(folder, "--save world --level loop.csv --accept-changed-level")
            .terminate()
            .0
            .success()
    );
    assert!(std::fs::read(folder.join("world.1")).unwrap() == good && !folder.join("world.2").exists());
}

#[test]
fn a_restart_loses_no_recording_and_does_not_take_a_dead_link_for_a_new_world() {
    let folder = tempfile::tempdir().unwrap();
    let start = || {
        Serving::command(folder.path(), "--save world --record match --seconds 0.2")
            .output()
            .unwrap()
            .status
            .code()
    };
    let read = |name: &str| std::fs::read(folder.path().join(name)).ok();
    assert_eq!(start(), Some(0));
    let first = read("match");
    assert_eq!(start(), Some(0));
    assert!(first.is_some() && read("match.1") == first && read("world.1").is_none());
    std::fs::remove_file(folder.path().join("world")).unwrap();
    std::os::unix::fs::symlink("unmounted/world", folder.path().join("world")).unwrap();
    assert_eq!(start(), Some(2));
}

#[test]
fn another_games_save_opens_with_a_warning_and_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, path) = (folder.path(), folder.path().join("world"));
    let world = World::new(Setting::new(SettingDef::new(builtin_level(), presets())).unwrap());
    let game = Server::new(world, ServerConfig::default(), Duration::ZERO).unwrap();
    let foreign = game.save().with_game_data(b"lap 3".into()).into_bytes();
    std::fs::write(&path, &foreign).unwrap();
    let (status, _, log) = Serving::start(folder, "--save world").terminate();
    assert!(status.success() && log.contains("another game wrote this save"), "{log}");
    assert!(std::fs::read(folder.join("world.1")).unwrap() == foreign);
}

#[test]
fn looking_for_a_save_takes_no_bytes_from_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink("/dev/stdin", folder.path().join("loop.csv")).unwrap();
    let mut check = command(folder.path(), "check loop.csv --json");
    let check = check.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    check.stdin.as_ref().unwrap().write_all(b"0,0,8,8\n300,0,8,8\n300,400,8,8\n").unwrap();
    let facts: serde_json::Value = serde_json::from_slice(&check.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(facts["kind"], "circuit", "{facts}");
}

#[test]
fn a_save_opens_after_its_vehicle_is_renamed() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("Old.toml"), "extends = 'roadster'").unwrap();
    let server = Serving::start(folder, "--save world --vehicle Old.toml");
    let guest = Guest::join(server.port, 1, None).unwrap();
    assert!(server.terminate().0.success());
    std::fs::rename(folder.join("Old.toml"), folder.join("new.toml")).unwrap();
    assert!(
        failure(folder, "serve --seconds 1 --save world --vehicle new.toml", 2).contains("--renamed OLD=NEW")
    );
    std::fs::write(
        folder.join("server.toml"),
        "save = 'world'\nvehicle = 'new.toml'\nrenamed = [{ from = 'Old', to = 'new' }]",
    )
    .unwrap();
    assert_eq!(json(folder, "check server.toml --json")["entities"], 1);
    let server = Serving::start(folder, "--save world --vehicle new.toml --renamed Old=new");
    assert_eq!(Guest::join(server.port, 1, None).unwrap().car(), guest.car());
}
