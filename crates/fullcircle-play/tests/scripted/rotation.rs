//! A dedicated server that changes level under the game.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::prelude::*;
use fullcircle::sim::def;
use fullcircle::sim::level::{LevelDef, Spawn, TerrainDef};
use fullcircle_assets::{builtin_level, surfaces};
use fullcircle_bevy::{LevelTile, Networked, Own, WorldPosition};
use fullcircle_host::{Host, HostConfig, NextLevel};

use crate::joining::{says, wait_for};
use crate::stage::{Stage, folder, play};

/// It is where the built-in level's lake is, so any of that level's scenery that stayed would show.
fn meadow() -> LevelDef {
    let height = |x: f64, z: f64| (x / 40.0).sin() * (z / 50.0).cos();
    let ground =
        TerrainDef::sample([-200.0, 0.0, -200.0], 4.0, [101, 101], |x, z| (height(x, z), surfaces::GRASS));
    def!(LevelDef {
        name: "meadow".into(),
        origin_m: [170, -5, 660],
        surfaces: surfaces::all(),
        terrains: vec![ground],
        spawns: vec![Spawn { at_m: [0.0; 3], heading_deg: 0.0 }],
    })
}

/// Water and paint.
fn pinned_meshes(stage: &Stage) -> usize {
    stage.with(|world| world.query_filtered::<(), (With<WorldPosition>, With<Mesh3d>)>().iter(world).count())
}

fn drive_on(stage: &Stage, level: String) {
    wait_for(stage, |stage| {
        let name = stage.with(|world| {
            let client = world.get_resource::<fullcircle_bevy::GameClient>()?;
            Some(client.setting()?.def().level.name.clone())
        });
        let is_modelled = stage.read::<Networked, (With<Own>, With<Children>)>().is_some();
        name.as_ref() == Some(&level) && is_modelled && stage.read::<LevelTile, With<Children>>().is_some()
    });
    stage.press("w");
    wait_for(stage, |stage| stage.body().velocity.length() > 3.0);
    stage.release("w");
    assert!(!says("Loading")(stage));
}

pub fn changes_level() {
    let (first, mut config) = (builtin_level().name, HostConfig::default());
    (config.listen, config.identity) = (Some("127.0.0.1:0".into()), Some(folder().join("identity.pem")));
    config.rotation = vec![first.clone().into(), "meadow".into()];
    let game = fullcircle_sandbox::game().with_levels(vec![builtin_level(), meadow()]);
    let host = Host::open(config, &game).unwrap();
    let (address, host) = (host.join_address().to_string(), Arc::new(Mutex::new(host)));
    let running = host.clone();
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(Duration::from_millis(4));
            running.lock().unwrap().turn();
        }
    });
    play(&[&address], move |stage| {
        drive_on(stage, first.clone());
        assert!(pinned_meshes(stage) > 0);

        host.lock().unwrap().change_level(NextLevel::Next).unwrap();
        wait_for(stage, says("Loading the next level"));
        let frozen = host.lock().unwrap();
        assert!(stage.read::<Networked, ()>().is_none() && stage.read::<LevelTile, ()>().is_none());
        stage.screenshot("loading");
        drop(frozen);
        drive_on(stage, "meadow".into());
        assert_eq!(pinned_meshes(stage), 0);
        stage.screenshot("next level");

        host.lock().unwrap().change_level(NextLevel::Next).unwrap();
        drive_on(stage, first);
        assert!(pinned_meshes(stage) > 0);
        stage.screenshot("first level again");
    });
}
