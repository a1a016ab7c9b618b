//! Every vehicle, and everything that can be done with them.

use bevy::prelude::*;
use fullcircle::sim::level::Spawn;
use fullcircle::sim::{Body, EntityId};
use fullcircle_bevy::{Chase, Drawn, Own};
use fullcircle_sandbox::Command;

use crate::classes::CLASSES;
use crate::stage::{Stage, play};

pub const FLAGS: [&str; 6] = ["--rtt", "100", "--bots", "0", "--props", "0"];

pub fn change_to(stage: &Stage, name: &'static str) {
    stage.frames(20);
    stage.client(|client| client.send(&Command::Vehicle(name.into()).to_bytes()).unwrap());
    stage.until(120, |stage| stage.kind() == name);
    stage.frames(40);
}

/// Stands something near the own vehicle, so many metres to its right and ahead of it.
fn put(stage: &Stage, name: &'static str, [right, ahead]: [f32; 2]) -> EntityId {
    let own: Body = stage.body();
    stage.server(move |server| {
        let setting = server.world().setting().clone();
        let kind = setting.kind_named(name).unwrap();
        let place =
            own.position + (own.rotation * fullcircle::sim::Vec3::new(right, -0.5, -ahead)).as_dvec3();
        server
            .spawn(
                kind,
                setting
                    .level()
                    .stand(setting.kind(kind).unwrap(), &Spawn::facing(place, own.forward().as_dvec3())),
            )
            .unwrap()
    })
}

pub fn rope_length(stage: &Stage) -> Option<f32> {
    let own = stage.own();
    stage.server(move |server| {
        let holder = server.world().get(own)?;
        server.world().setting().kind(holder.kind)?.joints(&holder.state).last().map(|joint| joint.length)
    })
}

/// From ahead and to one side.
pub fn portrait(stage: &Stage, name: &str, yaw: f32) -> Vec<[u8; 3]> {
    picture(stage, name, [yaw, 0.75])
}

fn picture(stage: &Stage, name: &str, [yaw, share_of_distance]: [f32; 2]) -> Vec<[u8; 3]> {
    let turn = |[yaw, nearer]: [f32; 2]| {
        stage.with(move |world| {
            let mut chase = world.query::<&mut Chase>().single_mut(world).unwrap();
            (chase.yaw, chase.distance, chase.height) =
                (yaw, chase.distance * nearer, chase.height * nearer * nearer * nearer);
        })
    };
    turn([yaw, share_of_distance]);
    let pixels = stage.screenshot(name);
    turn([0.0, 1.0 / share_of_distance]);
    pixels
}

pub fn gallery() {
    play(&FLAGS, |stage| {
        stage.until(600, |stage| stage.kind() == "hatchback");
        stage.frames(60);
        ["F1", "F2"].into_iter().for_each(|key| stage.tap(key));
        let mut seen = Vec::new();
        while !seen.contains(&stage.kind()) {
            let name = stage.kind();
            if name == "saloon" {
                stage.frames(20);
                stage.tap("t");
            }
            stage.frames(60);
            // Those have pictures of their own.
            if !CLASSES.iter().any(|(class, _)| *class == name) {
                portrait(stage, &name, 2.5);
            }
            if name == "saloon" {
                picture(stage, "trailer", [1.0, 1.35]);
            }
            stage.tap("Tab");
            stage.until(120, |stage| ![&name, ""].contains(&stage.kind().as_str()));
            seen.push(name);
        }
        let mut presets: Vec<_> =
            fullcircle_assets::presets().into_iter().map(|preset| preset.name).collect();
        presets.retain(|name| !seen.contains(name));
        assert_eq!(presets, ["trailer", "semi_trailer"]);
    });
}

pub fn on_land() {
    run(&[walk, winch, fire]);
}

pub fn afloat_and_aloft() {
    run(&[sail, hover, fly]);
}

fn run(commands: &'static [fn(&Stage)]) {
    play(&FLAGS, move |stage| {
        stage.until(600, |stage| stage.kind() == "hatchback");
        stage.frames(60);
        commands.iter().for_each(|command| command(stage));
    });
}

fn walk(stage: &Stage) {
    stage.tap("c");
    stage.screenshot("cockpit");
    stage.tap("c");
    stage.tap("f");
    stage.until(5, |stage| stage.kind() == "person");
    let start = stage.body().position;
    stage.hold("w", 50);
    assert!(stage.body().position.distance(start) > 1.0 && stage.words().contains("get in"));
    stage.screenshot("walking");
    stage.tap("f");
    stage.until(5, |stage| stage.kind() == "hatchback");
    stage.hold("s", 120);
    assert!(stage.body().velocity.dot(stage.body().forward()) < -1.0);
}

fn winch(stage: &Stage) {
    change_to(stage, "offroader");
    stage.tap("h");
    stage.frames(20);
    if rope_length(stage).is_some() {
        stage.tap("h");
    }
    put(stage, "hatchback", [2.0, 12.0]);
    stage.frames(60);
    stage.tap("h");
    stage.until(30, |stage| rope_length(stage).is_some());
    let length = rope_length(stage).unwrap();
    stage.hold("z", 90);
    assert!(rope_length(stage).unwrap() < length - 0.3 && stage.shows("ropes"));
    stage.hold("x", 70);
    portrait(stage, "winching", -0.7);
    stage.tap("h");
    stage.until(30, |stage| rope_length(stage).is_none());
    stage.tap("t");
    stage.until(60, |stage| rope_length(stage) == Some(0.0));
}

fn fire(stage: &Stage) {
    change_to(stage, "tank");
    let target = put(stage, "truck", [0.0, 22.0]);
    stage.tap("g");
    stage.until(30, |stage| stage.words().contains("fire"));
    stage.hold("Up", 12);
    stage.frames(60);
    stage.hold("Return", 12);
    stage.screenshot("firing");
    stage.frames(60);
    assert!(stage.server(move |server| {
        let truck = server.world().get(target).unwrap();
        server.world().setting().kind(truck.kind).unwrap().damage(&truck.state) > Some(0.5)
    }));
}

fn sail(stage: &Stage) {
    change_to(stage, "boat");
    stage.hold("w", 240);
    assert!(stage.body().velocity.length() > 5.0 && stage.shows("particles"));
    portrait(stage, "sailing", 0.9);
}

fn hover(stage: &Stage) {
    change_to(stage, "helicopter");
    let start = stage.body().position;
    stage.press("space");
    stage.until(1800, |stage| stage.body().position.y > start.y + 25.0);
    stage.release("space");
    stage.hold("w", 180);
    assert!(stage.body().velocity.dot(stage.body().forward()) > 3.0);
    portrait(stage, "flying", 1.9);
}

fn fly(stage: &Stage) {
    change_to(stage, "plane");
    stage.hold("b", 100);
    let drawn = stage.read::<Drawn, With<Own>>().unwrap();
    assert!(
        stage.client(move |client| client
            .setting()
            .unwrap()
            .kind(client.view().own().unwrap().kind)
            .unwrap()
            .ramp_open(&drawn.state))
            > Some(0.3)
    );
    portrait(stage, "ramp", 0.5);
    stage.tap("b");
    let start = stage.body().position;
    stage.hold("space", 130);
    stage.until(1800, |stage| stage.body().velocity.length() > 45.0);
    stage.press("s");
    stage.until(300, |stage| stage.body().position.y > start.y + 10.0);
    stage.release("s");
    stage.screenshot("take-off");
}
