//! A studio's own game: one custom part and race rules, with the production server and every tool.

mod race;
mod wing;

use fullcircle::sim::model::Models;
use fullcircle_host::Game;

fn main() -> std::process::ExitCode {
    let game = Game::new("karts", env!("CARGO_PKG_VERSION"));
    fullcircle_cli::main(game.with_models(Models::default().with::<wing::Wing>()).with_rules::<race::Race>())
}
