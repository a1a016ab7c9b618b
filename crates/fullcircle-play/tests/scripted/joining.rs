//! Servers that refuse, fall silent and stop, and machines that cannot draw.

use std::net::SocketAddr;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use fullcircle::sim::{Setting, SettingDef};
use fullcircle::{Server, ServerConfig};
use fullcircle_assets::{builtin_level, presets};
use fullcircle_quic::{Identity, Network};
use fullcircle_sandbox::Sandbox;

use crate::stage::{Stage, play};

/// What the script has told a server on loopback to do.
#[derive(Default)]
struct Orders {
    is_frozen: AtomicBool,
    kick_reason: Mutex<Option<&'static str>>,
}

fn serve() -> (SocketAddr, Arc<Orders>) {
    let (network, orders) = (Network::new().unwrap(), Arc::new(Orders::default()));
    let mut socket = network.listen("127.0.0.1:0".parse().unwrap(), &Identity::generate().unwrap()).unwrap();
    let world =
        fullcircle::sim::World::new(Setting::new(SettingDef::new(builtin_level(), presets())).unwrap());
    let (address, told) = (socket.address(), orders.clone());
    std::thread::spawn(move || {
        let (mut server, mut sandbox) =
            (Server::new(world, ServerConfig::default(), network.now()).unwrap(), Sandbox::default());
        loop {
            std::thread::sleep(Duration::from_millis(4));
            if told.is_frozen.load(Ordering::Relaxed) {
                continue;
            }
            socket.receive(|client, packet, arrived| server.handle(client, packet, arrived));
            while let Some(event) = server.poll_event() {
                sandbox.on_event(&mut server, event).unwrap();
            }
            if let Some(reason) = told.kick_reason.lock().unwrap().take() {
                let (client, _) = server.players().next().unwrap();
                server.disconnect(client, reason);
            }
            while server.tick(network.now()) {}
            std::iter::from_fn(|| server.poll_transmit())
                .for_each(|(client, packet)| socket.send(client, packet));
        }
    });
    (address, orders)
}

/// Another machine keeps real time, so the game must too.
#[track_caller]
pub fn wait_for(stage: &Stage, is_done: impl Fn(&Stage) -> bool) {
    stage.with(|world| world.insert_resource(TimeUpdateStrategy::Automatic));
    stage.until(6000, |stage| (std::thread::sleep(Duration::from_millis(5)), is_done(stage)).1);
}

pub fn says(words: &'static str) -> impl Fn(&Stage) -> bool {
    move |stage| stage.words().contains(words)
}

pub fn comes_and_goes() {
    let (address, orders) = serve();
    orders.is_frozen.store(true, Ordering::Relaxed);
    play(&[&address.to_string(), "--vehicle", "roadster"], move |stage| {
        let is_playing =
            |stage: &Stage| stage.kind() == "roadster" && !stage.words().to_lowercase().contains("connect");
        wait_for(stage, says("Connecting to 127.0.0.1:"));
        orders.is_frozen.store(false, Ordering::Relaxed);
        wait_for(stage, is_playing);
        stage.press("w");
        wait_for(stage, |stage| stage.body().velocity.length() > 3.0);
        stage.release("w");

        orders.is_frozen.store(true, Ordering::Relaxed);
        wait_for(stage, says("No word from"));
        orders.is_frozen.store(false, Ordering::Relaxed);
        wait_for(stage, is_playing);

        *orders.kick_reason.lock().unwrap() = Some("the server is restarting");
        wait_for(stage, says("Connection lost\nthe server is restarting\nReconnecting in"));
        orders.is_frozen.store(true, Ordering::Relaxed);
        wait_for(stage, says("Reconnecting to"));
        orders.is_frozen.store(false, Ordering::Relaxed);
        wait_for(stage, is_playing);

        *orders.kick_reason.lock().unwrap() = Some("you were kicked: no ramming");
        wait_for(stage, says("Out of the game\nyou were kicked: no ramming\nPress Enter"));
    });
}

pub fn refused() {
    let (address, orders) = serve();
    play(&[&address.to_string(), "--vehicle", "submarine"], move |stage| {
        wait_for(stage, says("the server has no vehicle \"submarine\""));
        assert!(says("Could not join")(stage));
        stage.screenshot("refused");
        orders.is_frozen.store(true, Ordering::Relaxed);
        stage.tap("Return");
        wait_for(stage, says("Connecting to"));
    });
}

pub fn headless() {
    let game = || Command::new(env!("CARGO_BIN_EXE_fullcircle-play"));
    let no_display = game().env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    // Linux has no DirectX.
    let no_gpu = game().env("WGPU_BACKEND", "dx12").output().unwrap();
    for (output, cause) in [(no_display, "DISPLAY"), (no_gpu, "Unable to find a GPU")] {
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && said.contains("fullcircle demo") && said.contains(cause),
            "{said}"
        );
        assert!(!said.contains("panicked"), "{said}");
    }
    let bad_file = game().env_remove("DISPLAY").args(["--level", "nowhere.glb"]).output().unwrap();
    assert!(
        bad_file.status.code() == Some(2)
            && String::from_utf8_lossy(&bad_file.stderr).contains("nowhere.glb")
    );
}
