//! Saying what to do when there is no display or no GPU.

use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};

use bevy::prelude::*;
use fullcircle_cli::log;

static HAS_STARTED: AtomicBool = AtomicBool::new(false);

/// Bevy panics if it can open no window or find no GPU, and on whichever thread finds that out.
pub fn explain_failure() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if HAS_STARTED.load(Ordering::Relaxed) {
            return usual(info);
        }
        log(format_args!(
            "error: the game needs a display and a GPU, and could not start: {}\n\
             To see the netcode at work without either, run `fullcircle demo`, or `cargo run --release -- demo`.",
            info.payload_as_str().unwrap_or("no reason was given")
        ));
        std::process::exit(1);
    }));
}

pub fn plugin(app: &mut App) {
    app.add_systems(PreStartup, || HAS_STARTED.store(true, Ordering::Relaxed));
}
