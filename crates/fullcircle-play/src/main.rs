//! `cargo play`.

use std::process::ExitCode;

use clap::Parser;
use fullcircle_play::{Args, Pace, game};

fn main() -> ExitCode {
    match game(Args::parse(), Pace::RealTime) {
        Ok(mut app) => ExitCode::from(u8::from(app.run().is_error())),
        Err(failure) => failure.report(),
    }
}
