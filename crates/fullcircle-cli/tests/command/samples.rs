//! Files from every release still open whole. See `tests/samples`.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use fullcircle::recording::Replay;
use fullcircle::save::Save;
use fullcircle::sim::{EntityId, Setting, SettingDef, World};
use fullcircle::{Server, ServerConfig, ServerEvent, TriggerId};
use fullcircle_assets::{load_level, load_vehicle};
use serde_json::json;

use crate::running::{command, json, run};
use crate::serving::Serving;

fn first_formats() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/1")).unwrap().flatten()
    {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
}

/// The sample vehicle extends a preset. This gives it the tyres that the preset had when the saves of format 2 were
/// written, since a save drops what play changed in a definition whose file now says something else.
fn second_formats() -> tempfile::TempDir {
    let folder = first_formats();
    let tyres = "axles.0.tyre = { grip = [1.1479, 1.0256], stiffness = [21.81, 21.43] }\n\
        axles.1.tyre = { grip = [1.2184, 1.0886], stiffness = [23.15, 22.75] }\n";
    let path = folder.path().join("vehicle.toml");
    fs::write(&path, tyres.to_owned() + &fs::read_to_string(&path).unwrap()).unwrap();
    folder
}

fn sample_setting(folder: &Path) -> SettingDef {
    let level = load_level(&folder.join("level.toml")).unwrap();
    let vehicle = load_vehicle(&folder.join("vehicle.toml")).unwrap();
    SettingDef::new(level.level, [vec![vehicle], level.definitions].concat())
}

#[test]
fn the_files_that_users_wrote_open() {
    let folder = first_formats();
    for (file, facts) in [
        (
            "vehicle.toml",
            json!({ "mass_kg": 1100.0, "parts": [{ "name": "nitro", "behaviour": "boost", "seat": 0 }] }),
        ),
        ("level.toml", json!({ "length_m": 420.0, "instances": 1, "props": 2, "waters": 1 })),
        (
            "server.toml",
            json!({ "max_players": 12, "bans": 2, "level": "sample", "tick": 961, "entities": 4 }),
        ),
    ] {
        let found = json(folder.path(), &format!("check {file} --json"));
        facts
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, fact)| assert_eq!(&found[key], fact, "{file}: {key}"));
    }
    assert_eq!(json(folder.path(), "lab run scenario.toml --json")["limits_checked"], 3);
}

/// This holds whatever becomes of the physics, since the recording's last keyframe is a second before its end.
#[test]
fn the_save_opens_where_the_recording_ends() {
    let folder = first_formats();
    let at = |file: &str| folder.path().join(file);
    let setting = Setting::new(sample_setting(folder.path())).unwrap();
    let save = Save::read(File::open(at("world.save")).unwrap()).unwrap();
    assert!(save.format_version() == 1 && save.is_for(&setting));
    let server =
        Server::from_save(World::new(setting), save, ServerConfig::default(), Duration::ZERO).unwrap();
    assert_eq!(server.reconciled(), []);
    assert_eq!([1, 2, 3].map(|id| server.prop_index(EntityId(id))), [Some(0), Some(1), None]);

    let mut replay = Replay::open(File::open(at("match.fcr")).unwrap(), Default::default()).unwrap();
    while replay.step().unwrap() {}
    assert!(replay.is_complete() && replay.physics_version() == 2);
    let [saved, recorded] = [server.world(), replay.world()];
    assert_eq!([saved, recorded].map(|world| (world.tick(), world.entities().len())), [(961, 4); 2]);
    for (saved, recorded) in saved.entities().zip(recorded.entities()) {
        assert!(saved.id == recorded.id && saved.state.position().distance(recorded.state.position()) < 2.0);
    }
    assert_eq!(saved.entities().filter(|entity| entity.state.body().velocity.length() > 1.0).count(), 2);

    assert!(run(folder.path(), "inspect match.fcr --out match.html").status.success());
    assert!(fs::metadata(at("match.html")).unwrap().len() > 50_000);
}

/// The count and the size are those that the run printed. No change of the physics touches what a client reported.
#[test]
fn a_recording_in_format_2_has_its_clients_corrections() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/2/match.fcr");
    let mut replay = Replay::open(File::open(file).unwrap(), Default::default()).unwrap();
    let mut counted = Vec::new();
    while replay.step().unwrap() {
        counted.extend(replay.testimonies().iter().filter(|it| it.is_counted).cloned());
    }
    assert!(replay.is_complete() && replay.format_version() == 2);
    let largest = counted.iter().map(|it| it.distance.unwrap()).fold(0.0, f64::max);
    assert!(counted.len() == 2 && (largest - 0.6862).abs() < 1e-4, "{counted:#?}");
    assert!(counted.iter().all(|it| it.differences.iter().any(|(path, ..)| path == "velocity[0]")));
}

#[test]
fn a_save_in_format_2_has_its_redefinition_its_trigger_and_its_props() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples");
    let save = Save::read(File::open(samples.join("2/world.save")).unwrap()).unwrap();
    let mut def = sample_setting(second_formats().path());
    assert!(save.format_version() == 2 && save.is_for(&Setting::new(def.clone()).unwrap()));
    def.level.props.remove(0);
    let world = World::new(Setting::new(def).unwrap());
    let mut server = Server::from_save(world, save, ServerConfig::default(), Duration::ZERO).unwrap();

    let (world, car) = (server.world(), EntityId(3));
    assert_eq!((world.tick(), world.level().revision()), (121, 1));
    assert!(
        world.entities().map(|entity| entity.id).eq([EntityId(2), car]) && server.reconciled().len() == 1
    );
    assert_eq!(world.setting().def().definitions[0].model.body().unwrap().mass_kg, 900.0);
    server.remove(car).unwrap();
    assert!(server.tick(server.next_tick_at()));
    let events: Vec<_> = std::iter::from_fn(|| server.poll_event()).collect();
    assert!(
        matches!(events[..], [ServerEvent::Left { .. }, ServerEvent::Exited { trigger: TriggerId(2), .. }]),
        "{events:?}"
    );
}

#[test]
#[cfg(unix)]
fn a_hosts_save_in_format_2_has_its_player_its_rules_and_its_folded_edit() {
    let (folder, saved) = (second_formats(), include_bytes!("../samples/2/hosted.save"));
    let folder = folder.path();
    let (world, save) =
        (World::new(Setting::new(sample_setting(folder)).unwrap()), Save::read(&saved[..]).unwrap());
    let server = Server::from_save(world, save, ServerConfig::default(), Duration::ZERO).unwrap();
    assert_eq!((server.world().tick(), server.world().level().revision()), (364, 1));

    fs::write(folder.join("hosted.save"), saved).unwrap();
    let flags = "--vehicle vehicle.toml --rotation level.toml --save hosted.save --admin admin.json";
    let server = Serving::start(folder, flags);
    let player = json(folder, "admin admin.json players --json")["players"][0].clone();
    assert_eq!(player["account"], "bo");
    // The rules remove only a vehicle that they remember giving.
    let kick = command(folder, "admin admin.json kick").arg(player["client"].as_str().unwrap()).output();
    assert!(kick.unwrap().status.success() && server.terminate().0.success());
    assert_eq!(json(folder, "check hosted.save --json")["entities"], 3);
    assert!(!folder.join("hosted.save.1").exists());
}
