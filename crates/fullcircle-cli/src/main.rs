//! The `fullcircle` command.

mod admin;
mod bots;
mod check;
mod demo;
mod dyno;
mod files;
mod lab;
mod load;
mod output;
mod poses;
mod record;
mod replay;
mod serve;
mod stop;
mod token;

use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};
use fullcircle_args::{self as args, Failure};
use fullcircle_assets::{level_schema, scenario_schema, server_schema, vehicle_schema};

/// A large server mostly waits for memory, and this keeps it in huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Netcode and physics for multiplayer vehicles.
#[derive(Parser)]
#[command(name = "fullcircle", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Race bots against a real server through a bad link, and say how it went
    Demo(demo::Demo),
    /// Run a dedicated server
    Serve(Box<serve::Serve>),
    /// Make a join token, and the key that signs it if there is none
    Token(token::Token),
    /// List, kick or ban the players of a running server
    Admin(admin::Admin),
    /// Join a server with bots
    Bots(bots::Bots),
    /// Read a vehicle, a level, a scenario, a server's file or a save, and say what it holds or what is wrong with it
    Check(check::Check),
    /// Put a vehicle through standard manoeuvres, and print how it did
    Dyno(dyno::Dyno),
    /// Print a built-in vehicle's file, to start your own from
    Preset {
        /// Which one
        name: String,
    },
    /// Print the JSON Schema of a sort of file, for completion in an editor
    Schema {
        /// Which sort
        sort: FileSort,
    },
    /// Measure the netcode on a virtual clock
    #[command(subcommand)]
    Lab(lab::Lab),
    /// Run a recorded match again, and check each of its hashes
    Replay(replay::Replay),
    /// Write a page that goes through a recorded match tick by tick, and explains each correction
    Inspect(replay::Inspect),
}

#[derive(Clone, Copy, ValueEnum)]
enum FileSort {
    Vehicle,
    Level,
    Scenario,
    Server,
}

impl FileSort {
    fn schema(self) -> serde_json::Value {
        match self {
            Self::Vehicle => vehicle_schema(),
            Self::Level => level_schema(),
            Self::Scenario => scenario_schema(),
            Self::Server => server_schema(),
        }
    }
}

fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| {
        if error.use_stderr() {
            output::print_error_object(&error);
        }
        error.exit()
    });
    let outcome = match cli.command {
        Command::Demo(demo) => demo.run(),
        Command::Serve(serve) => serve.run(),
        Command::Token(token) => token.run(),
        Command::Admin(admin) => admin.run(),
        Command::Bots(bots) => bots.run(),
        Command::Check(check) => check.run(),
        Command::Dyno(dyno) => dyno.run(),
        Command::Preset { name } => match fullcircle_assets::preset_source(&name) {
            Some(source) => output::print(source.trim_end()),
            None => Err(Failure::Usage(format!(
                "there is no preset {name:?}; choose one of: {}",
                args::preset_names()
            ))),
        },
        Command::Schema { sort } => output::print(format_args!("{:#}", sort.schema())),
        Command::Lab(lab) => lab.run(),
        Command::Replay(replay) => replay.run(),
        Command::Inspect(inspect) => inspect.run(),
    };
    outcome
        .inspect_err(|failure| output::print_error_object(failure))
        .map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
