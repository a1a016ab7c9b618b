//! `fullcircle lab soak`.

use std::collections::BTreeSet;

use fullcircle::sim::Threads;
use fullcircle_host::Game;

use crate::Failure;
use crate::args::{WorldArgs, between, threads};
use crate::output::{Progress, print_object};

/// A line of progress comes after so many ticks.
const BETWEEN_LINES: u64 = 36_000;

#[derive(clap::Args)]
pub struct Soak {
    /// How long, on the virtual clock
    #[arg(long, value_name = "N", default_value_t = 600.0, value_parser = between(30.0, 1e7))]
    seconds: f64,
    /// How many play at once
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = between(1_usize, 500))]
    players: usize,
    /// Loose objects along the level's route
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = between(0_usize, 20_000))]
    props: usize,
    /// Varies all that happens
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The threads that share the server and the players
    #[arg(long, value_name = "N", default_value = "1", value_parser = threads)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
}

impl Soak {
    pub fn run(self, game: &Game) -> Result<(), Failure> {
        // It runs the stock rules, so it needs their kinds.
        let game = game.clone().with_kinds(fullcircle_sandbox::game().kinds().into());
        let mut world = self.world.files().load(&game)?.world;
        world.set_threads(self.threads);
        let mut soak = fullcircle_lab::Soak::new(world, self.players, self.props, self.seconds, self.seed)?;
        let (progress, mut ticks, mut told) = (Progress::new(), 0_u64, BTreeSet::new());
        while soak.step()? {
            progress.set(soak.share());
            ticks += 1;
            if ticks.is_multiple_of(BETWEEN_LINES) {
                let found = soak.findings();
                progress.say(format!(
                    "{:.0} s: {} joins, {} failures",
                    found.seconds,
                    found.joins,
                    found.failures.len()
                ));
                found
                    .failures
                    .into_iter()
                    .filter(|failure| told.insert(failure.clone()))
                    .for_each(|new| progress.say(new));
            }
        }
        drop(progress);
        let found = soak.findings();
        print_object(&found, self.json)?;
        found
            .failures
            .first()
            .map_or(Ok(()), |first| Err(Failure::Other(format!("the soak failed: {first}"))))
    }
}
