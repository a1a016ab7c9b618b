//! Plays the game with real key presses. It needs an X display and `xdotool`, and `.ci/game` runs it under Xvfb.
//!
//! `cargo test --test scripted [-- SCENE]`. Screenshots go to `tmp/screenshots` in the target folder.

mod classes;
mod driving;
mod files;
mod fleet;
mod joining;
mod modes;
mod rotation;
mod stage;

use std::process::Command;

type Scene = (&'static str, fn());

const SCENES: [Scene; 17] = [
    ("crash", driving::crash),
    ("watching", driving::watching),
    ("land", fleet::on_land),
    ("sea-and-air", fleet::afloat_and_aloft),
    ("gallery", fleet::gallery),
    ("classes", classes::each_is_drawn_and_driven),
    ("files", files::own_models),
    ("race", modes::race),
    ("best-lap", modes::best_lap),
    ("spectator", modes::spectator),
    ("ball", modes::ball),
    ("replay", modes::replay),
    ("postures", modes::postures),
    ("joining", joining::comes_and_goes),
    ("rotation", rotation::changes_level),
    ("refused", joining::refused),
    ("headless", joining::headless),
];

fn main() {
    // Each has a process of its own, since a process can open its windows only once.
    if let Some((_, scene)) =
        SCENES.iter().find(|(name, _)| std::env::args().any(|argument| argument == *name))
    {
        return scene();
    }
    let passes = |(name, _): &&Scene| {
        let has_passed = Command::new(std::env::current_exe().unwrap()).arg(name).status().unwrap().success();
        println!("scene {name} ... {}", if has_passed { "ok" } else { "FAILED" });
        has_passed
    };
    assert_eq!(SCENES.iter().filter(passes).count(), SCENES.len());
}
