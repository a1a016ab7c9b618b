//! The game's flags.

use std::net::SocketAddr;
use std::path::PathBuf;

use bevy::prelude::App;
use clap::Parser;
use fullcircle::ClientConfig;
use fullcircle_args::{Failure, LinkArgs, WorldArgs, between};
use fullcircle_lab::Link;
use fullcircle_quic::{JoinAddress, new_seat_key, resolve};

use crate::connection::Destination;
use crate::host;
use crate::models::Looks;

/// Drive, fly and sail on Fullcircle's netcode. F1 shows the controls.
#[derive(Parser)]
#[command(name = "fullcircle-play", version)]
pub struct Args {
    /// A server to join: HOST:PORT on this machine, or the HOST:PORT#FINGERPRINT that one on another prints.
    /// --level and --vehicle then say only what to ask for and how to draw it [default: start one, with bots]
    #[arg(value_name = "ADDR")]
    server: Option<JoinAddress>,
    /// Let friends join at this address, such as 0.0.0.0:7777
    #[arg(long, value_name = "ADDR", value_parser = resolve, conflicts_with = "server")]
    pub(crate) host: Option<SocketAddr>,
    /// The host's certificate and key, made on first start [default: fullcircle/identity.pem in your data folder]
    #[arg(long, value_name = "FILE", requires = "host")]
    pub(crate) identity: Option<PathBuf>,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = between(0_u64, 64), conflicts_with = "server")]
    pub(crate) bots: u64,
    /// Loose objects to scatter along the level's route
    #[arg(long, value_name = "N", default_value_t = 70, value_parser = between(0_usize, 20_000), conflicts_with = "server")]
    pub(crate) props: usize,
    /// What the server's log calls you
    #[arg(long, default_value = "player")]
    name: String,
    /// A join token, for a server that needs one
    #[arg(long, value_name = "TOKEN", requires = "server")]
    token: Option<String>,
    #[command(flatten)]
    pub(crate) world: WorldArgs,
    #[command(flatten)]
    link: LinkArgs,
}

impl Args {
    /// Starts a server, unless there is one to join.
    pub(crate) fn open(&self, app: &mut App) -> Result<(Destination, Looks), Failure> {
        let Some(JoinAddress { address, trust, .. }) = self.server.clone() else {
            let (setting, models) = host::start(self, app)?;
            let looks = Looks::new(self.world.vehicle_file(), Some((&setting.def().level, models)))?;
            return Ok((Destination::Own, looks));
        };
        let file = self.world.level_file()?;
        let level = file.as_ref().map(|file| (&file.level, file.models.clone()));
        // A bare name may be that of a vehicle which only the server has.
        let vehicle = self.world.vehicle_file().filter(|(file, _)| file.extension().is_some());
        Ok((Destination::Remote(address, trust), Looks::new(vehicle, level)?))
    }

    pub(crate) fn client_config(&self) -> Result<ClientConfig, Failure> {
        let mut config = ClientConfig::default().named(&self.name);
        // Its own server has the chosen vehicle first, so only another needs to be asked for it.
        if self.server.is_some() {
            config.vehicle = self.world.vehicle_name()?;
        }
        (config.token, config.seat_key) = (self.token.clone().map(Into::into), Some(new_seat_key()?));
        Ok(config)
    }

    pub(crate) fn link(&self) -> Result<Link, Failure> {
        self.link.link(&Link::default())
    }
}
