//! The game's flags.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use bevy::prelude::App;
use clap::Parser;
use fullcircle::ClientConfig;
use fullcircle::transport::Link;
use fullcircle_cli::Failure;
use fullcircle_cli::args::{LinkArgs, WorldArgs, between};
use fullcircle_host::Game;
use fullcircle_quic::{JoinAddress, new_seat_key, resolve};
use fullcircle_sandbox::Mode;

use crate::connection::Destination;
use crate::controls::DEAD_ZONE;
use crate::models::Looks;
use crate::{host, replay};

/// Drive, fly and sail on Fullcircle's netcode. F1 shows the controls.
#[derive(Parser)]
#[command(name = "fullcircle-play", version)]
pub struct Args {
    /// A server to join: HOST:PORT on this machine, or the HOST:PORT#FINGERPRINT that one on another prints.
    /// --level and --vehicle then say only what to ask for and how to draw it [default: start one, with bots]
    #[arg(value_name = "ADDR")]
    server: Option<JoinAddress>,
    /// The game to play: sandbox, race or ball
    #[arg(long, value_name = "MODE", default_value_t, conflicts_with = "server")]
    pub(crate) mode: Mode,
    /// The length of a race [default: 3]
    #[arg(long, value_name = "N", value_parser = between(1_u32, 1000), conflicts_with = "server")]
    pub(crate) laps: Option<u32>,
    /// Watch a recording, such as one from `fullcircle serve --record`. --level and --vehicle then say only how to draw it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["server", "host", "mode", "laps", "bots", "props"])]
    replay: Option<PathBuf>,
    /// Let friends join at this address, such as 0.0.0.0:7777
    #[arg(long, value_name = "ADDR", value_parser = resolve, conflicts_with = "server")]
    pub(crate) host: Option<SocketAddr>,
    /// The host's certificate and key, made on first start [default: fullcircle/identity.pem in your data folder]
    #[arg(long, value_name = "FILE", requires = "host")]
    pub(crate) identity: Option<PathBuf>,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = between(0_u64, 64), conflicts_with = "server")]
    pub(crate) bots: u64,
    /// Loose objects to scatter along the level's route, in the sandbox
    #[arg(long, value_name = "N", default_value_t = 70, value_parser = between(0_usize, 20_000), conflicts_with = "server")]
    pub(crate) props: usize,
    /// What the server's log and the scoreboard call you
    #[arg(long, default_value = "player")]
    name: String,
    /// A join token, for a server that needs one
    #[arg(long, value_name = "TOKEN", requires = "server")]
    token: Option<String>,
    /// The share of its travel within which a gamepad's stick or trigger counts as released. Give 0 for a racing wheel
    #[arg(long, value_name = "SHARE", default_value_t = DEAD_ZONE, value_parser = between(0.0_f32, 0.5))]
    pub(crate) dead_zone: f32,
    /// Show your own inputs this much later, so that other players are guessed less far ahead
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = between(0_u64, 200))]
    input_delay: u64,
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    link: LinkArgs,
}

impl Args {
    /// Starts a server, unless there is one to join. A recording has no destination.
    pub(crate) fn open(&self, game: &Game, app: &mut App) -> Result<(Option<Destination>, Looks), Failure> {
        let (files, is_host) = (self.world.files(), self.server.is_none() && self.replay.is_none());
        // A bare name is that of a built-in vehicle, or of one that only the server has.
        let is_file = |name: &&Path| name.extension().is_some() || (is_host && name.is_file());
        let vehicles = files.vehicles.iter().map(PathBuf::as_path).filter(is_file);
        let vehicles = vehicles.map(|file| (file.to_owned(), files.reach(file, game))).collect();
        if is_host {
            let (setting, models) = host::start(self, &files, game, app)?;
            return Ok((Some(Destination::Own), Looks::new(vehicles, Some((&setting.def().level, models)))?));
        }
        if let Some(path) = &self.replay {
            app.insert_resource(replay::open(path, game)?);
        }
        let file = files.level_file(game)?;
        let level = file.as_ref().map(|file| (&file.level, file.models.clone()));
        Ok((self.server.clone().map(Destination::Remote), Looks::new(vehicles, level)?))
    }

    pub(crate) fn client_config(&self, game: &Game) -> Result<ClientConfig, Failure> {
        let mut config = ClientConfig::default().named(&self.name);
        config.input_delay = std::time::Duration::from_millis(self.input_delay);
        // Its own server has the chosen vehicle first, so only another needs to be asked for it.
        if self.server.is_some() {
            config.vehicle = self.world.vehicle_name(game)?;
        }
        (config.token, config.seat_key) = (self.token.clone().map(Into::into), Some(new_seat_key()?));
        Ok(config)
    }

    pub(crate) fn link(&self) -> Result<Link, Failure> {
        self.link.link(&Link::default())
    }
}
