//! Racing cars, a motorcycle, a lorry, an arcade car and a light plane, each in one picture.

use bevy::prelude::*;
use fullcircle::sim::Body;
use fullcircle::sim::car::CarSignals;
use fullcircle_bevy::{Chase, Own, Signals, Wheels};

use crate::fleet::{FLAGS, change_to, portrait, rope_length};
use crate::stage::{Stage, play};

/// A preset, and what is done with it. That returns the side to look at it from.
type Class = (&'static str, fn(&Stage) -> f32);

pub const CLASSES: [Class; 8] = [
    ("kart", pull_away),
    ("gt3", pull_away),
    ("formula", pull_away),
    ("electric", pull_away),
    ("motorcycle", lean),
    ("semi", haul),
    ("arcade", drift_and_jump),
    ("light_plane", take_off),
];

pub fn each_is_drawn_and_driven() {
    play(&FLAGS, |stage| {
        stage.until(600, |stage| stage.kind() == "hatchback");
        stage.tap("F2");
        for (name, drive) in CLASSES {
            change_to(stage, name);
            portrait(stage, name, drive(stage));
        }
    });
}

fn reach(stage: &Stage, key: &str, speed: f32) {
    stage.press(key);
    stage.until(1800, |stage| stage.body().velocity.dot(stage.body().forward()) > speed);
    stage.release(key);
}

fn pull_away(stage: &Stage) -> f32 {
    reach(stage, "w", 4.0);
    stage.hold("d", 10);
    assert!(
        stage.read::<Wheels, With<Own>>().unwrap()[0].steering > 0.05
            && stage.body().angular_velocity.y < 0.0
    );
    2.3
}

fn lean(stage: &Stage) -> f32 {
    reach(stage, "w", 10.0);
    stage.press("a");
    stage.until(120, |stage| stage.body().up().y < 0.9);
    stage.release("a");
    let camera = stage.read::<Transform, With<Chase>>().unwrap();
    assert!(stage.read::<Wheels, With<Own>>().unwrap().len() == 2 && camera.right().y.abs() < 0.01);
    1.9
}

fn haul(stage: &Stage) -> f32 {
    let distance = || stage.read::<Chase, ()>().unwrap().distance;
    let alone = distance();
    stage.tap("t");
    stage.until(60, |stage| rope_length(stage) == Some(0.0));
    reach(stage, "w", 1.5);
    assert!(distance() > alone + 10.0);
    2.2
}

fn drift_and_jump(stage: &Stage) -> f32 {
    assert!(stage.words().contains("drift"));
    reach(stage, "w", 15.0);
    stage.press("q");
    stage.press("a");
    stage.until(60, |stage| stage.read::<Signals<CarSignals>, With<Own>>().unwrap().drift_angle < -0.25);
    ["q", "a"].into_iter().for_each(|key| stage.release(key));
    stage.hold("e", 12);
    assert!(stage.read::<Wheels, With<Own>>().unwrap().iter().all(|wheel| !wheel.is_grounded));
    1.0
}

fn take_off(stage: &Stage) -> f32 {
    let (start, own) = (stage.body().position, stage.own());
    reach(stage, "space", 1.0);
    // The rest of the run would take a thousand frames.
    let rolling = Body { velocity: stage.body().forward() * 31.0, ..stage.body() };
    stage.server(move |server| server.set_body(own, rolling).unwrap());
    stage.hold("space", 40);
    stage.press("s");
    stage.until(300, |stage| stage.body().position.y > start.y + 2.0);
    stage.release("s");
    2.2
}
