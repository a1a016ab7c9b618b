//! The flags, over the server's file, over the defaults.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fullcircle::ServerConfig;
use fullcircle::sim::{Threads, World};
use fullcircle_assets::{LogFormat, LogLevel, Network, ServerFile, load_server_file};
use fullcircle_quic::AddressLimits;
use serde::de::DeserializeOwned;

use crate::args::{self, WorldArgs, between};
use crate::{Failure, files};

#[derive(clap::Args, Default)]
pub struct Serve {
    /// A TOML file of settings, which flags overrule. `schema server` lists its keys
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,
    /// Where to listen. Use 0.0.0.0:7777 to let other machines in, or port 0 for any free port [default: 127.0.0.1:7777]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// Stop after this long [default: at Ctrl-C or SIGTERM]
    #[arg(long, value_name = "N", value_parser = args::seconds)]
    seconds: Option<f64>,
    /// Stop once there have been players, and then none for this long
    #[arg(long, value_name = "SECONDS", value_parser = args::seconds)]
    stop_when_empty: Option<f64>,
    /// The threads that share each tick. They change nothing but timings [default: one for each core]
    #[arg(long, value_name = "N", value_parser = between(1_usize, 256))]
    threads: Option<usize>,
    /// On stopping, print one JSON object. The addresses then go to the log
    #[arg(long)]
    json: bool,

    /// The server's certificate and key, made on first start [default: fullcircle/identity.pem in your data folder]
    #[arg(long, value_name = "FILE", help_heading = "Players")]
    identity: Option<PathBuf>,
    /// Let nobody in without a token that this key has signed. Its public half is enough
    #[arg(long, value_name = "FILE", help_heading = "Players")]
    token_key: Option<PathBuf>,
    /// Take only tokens that were made for this audience
    #[arg(long, value_name = "NAME", help_heading = "Players")]
    token_audience: Option<String>,
    /// With those whose seats are kept [default: 1024]
    #[arg(long, value_name = "N", value_parser = between(1_usize, 4000), help_heading = "Players")]
    max_players: Option<usize>,
    /// How long a seat is kept for a player who has lost their connection [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = between(0.0, 86_400.0), help_heading = "Players")]
    reconnect_grace: Option<f64>,
    /// A TOML list of bans, read again whenever it changes
    #[arg(long, value_name = "FILE", help_heading = "Players")]
    bans: Option<PathBuf>,
    /// Take orders from `fullcircle admin` on loopback, and write what that needs to this file
    #[arg(long, value_name = "FILE", help_heading = "Players")]
    admin: Option<PathBuf>,

    /// Load the world from this file if it is there, and save it at intervals and on stopping
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    save: Option<PathBuf>,
    /// The time between saves [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = args::seconds, help_heading = "Saving")]
    save_every: Option<f64>,
    /// Load the save even though the level has changed
    #[arg(long, help_heading = "Saving")]
    accept_changed_level: bool,

    /// Serve /metrics and /health over HTTP at this address, such as 127.0.0.1:9100
    #[arg(long, value_name = "ADDR", help_heading = "Watching")]
    metrics: Option<String>,
    /// error, warn, info or debug [default: info]
    #[arg(long, value_name = "LEVEL", value_parser = word::<LogLevel>, help_heading = "Watching")]
    log_level: Option<LogLevel>,
    /// text or json [default: text]
    #[arg(long, value_name = "FORMAT", value_parser = word::<LogFormat>, help_heading = "Watching")]
    log_format: Option<LogFormat>,
    /// Write every player's position in every tick, as CSV
    #[arg(long, value_name = "FILE", help_heading = "Watching")]
    poses: Option<PathBuf>,
    /// Record the match, for `replay` and `inspect`
    #[arg(long, value_name = "FILE", help_heading = "Watching")]
    record: Option<PathBuf>,

    #[command(flatten)]
    pub(super) world: WorldArgs,
    /// Scatter loose objects along the route of a new world [default: 0]
    #[arg(long, value_name = "N", value_parser = between(0_usize, 20_000), help_heading = "World")]
    props: Option<usize>,
    /// Reload the --vehicle file, and whatever it refers to, each time that it is saved
    #[arg(long, help_heading = "World")]
    watch: bool,
}

fn word<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(text.into()).map_err(|error| error.to_string())
}

pub struct Settings {
    /// With each flag in the place of its key.
    pub file: ServerFile,
    pub world: WorldArgs,
    pub listen: SocketAddr,
    pub metrics: Option<SocketAddr>,
    pub seconds: Option<f64>,
    pub poses: Option<PathBuf>,
    pub accepts_changed_level: bool,
    pub watches: bool,
    pub is_json: bool,
}

impl Serve {
    pub(super) fn settings(self) -> Result<Settings, Failure> {
        let mut file = self.config.as_deref().map(load_server_file).transpose()?.unwrap_or_default();
        file.identity = self.identity.or(file.identity);
        file.token_key = self.token_key.or(file.token_key);
        file.token_audience = self.token_audience.or(file.token_audience);
        file.bans = self.bans.or(file.bans);
        file.admin = self.admin.or(file.admin);
        file.max_players = self.max_players.or(file.max_players);
        file.reconnect_grace_s = self.reconnect_grace.or(file.reconnect_grace_s);
        file.stop_when_empty_s = self.stop_when_empty.or(file.stop_when_empty_s);
        file.save = self.save.or(file.save);
        file.save_every_s = self.save_every.or(file.save_every_s);
        file.record = self.record.or(file.record);
        file.props = self.props.or(file.props);
        file.threads = self.threads.or(file.threads);
        file.log_level = self.log_level.or(file.log_level);
        file.log_format = self.log_format.or(file.log_format);
        if file.token_audience.is_some() && file.token_key.is_none() {
            return Err(Failure::Usage("a token audience keeps nobody out without a --token-key".into()));
        }
        let written = [&file.save, &file.record, &file.admin, &file.bans, &self.poses];
        if let Some(path) = written.into_iter().flatten().find(|path| !files::folder_of(path).is_dir()) {
            return Err(Failure::Usage(format!(
                "{} is in a folder that is not there; make it first",
                path.display()
            )));
        }
        let kept = [&file.identity, &file.token_key, &self.config];
        check_apart(written.into_iter().chain(kept).filter_map(Option::as_deref))?;
        let address = |key: &str, text: &str| {
            fullcircle_quic::resolve(text)
                .map_err(|problem| Failure::Usage(format!("{key} {text:?}: {problem}")))
        };
        Ok(Settings {
            world: self.world.over(&file),
            listen: address(
                "listen",
                self.listen.as_deref().or(file.listen.as_deref()).unwrap_or("127.0.0.1:7777"),
            )?,
            metrics: self
                .metrics
                .as_ref()
                .or(file.metrics.as_ref())
                .map(|text| address("metrics", text))
                .transpose()?,
            file,
            seconds: self.seconds,
            poses: self.poses,
            accepts_changed_level: self.accept_changed_level,
            watches: self.watch,
            is_json: self.json,
        })
    }
}

/// A recording that is written over the save would lose the world.
fn check_apart<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<(), Failure> {
    let mut seen = Vec::new();
    for path in paths {
        let real = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into());
        if seen.contains(&real) {
            return Err(Failure::Usage(format!(
                "{} is given for two purposes; give each its own file",
                path.display()
            )));
        }
        seen.push(real);
    }
    Ok(())
}

impl Settings {
    pub fn props(&self) -> usize {
        self.file.props.unwrap_or(0)
    }

    pub fn new_world(&self) -> Result<World, Failure> {
        // A save may have loose objects that an earlier start scattered.
        let (mut world, _) = self.world.world(self.props() > 0 || self.file.save.is_some())?;
        world.set_threads(args::or_all_cores(self.file.threads.map(Threads::new).transpose()?)?);
        Ok(world)
    }

    pub fn server_config(&self) -> ServerConfig {
        let (mut config, given) = (ServerConfig::default(), &self.file.per_connection);
        config.vets_newcomers = true;
        config.max_clients = self.file.max_players.unwrap_or(config.max_clients);
        config.reconnect_grace = Duration::from_secs_f64(self.file.reconnect_grace_s.unwrap_or(60.0));
        config.packets_per_second = given.packets_per_s.unwrap_or(config.packets_per_second);
        config.messages_per_second = given.messages_per_s.unwrap_or(config.messages_per_second);
        config.reliable_bytes_per_second =
            given.reliable_bytes_per_s.unwrap_or(config.reliable_bytes_per_second);
        config.download_bytes_per_second =
            given.download_bytes_per_s.unwrap_or(config.download_bytes_per_second);
        config.bytes_per_second =
            given.state_bytes_per_s.map_or(config.bytes_per_second, |bytes| bytes as usize);
        config
    }

    pub fn address_limits(&self) -> AddressLimits {
        let (mut limits, given) = (AddressLimits::default(), &self.file.per_address);
        limits.connections = given.connections.unwrap_or(limits.connections);
        limits.handshakes_per_minute = given.handshakes_per_min.unwrap_or(limits.handshakes_per_minute);
        limits.packets_per_second = given.packets_per_s.unwrap_or(limits.packets_per_second);
        limits.messages_per_second = given.messages_per_s.unwrap_or(limits.messages_per_second);
        limits.reliable_bytes_per_second =
            given.reliable_bytes_per_s.unwrap_or(limits.reliable_bytes_per_second);
        limits.download_bytes_per_second =
            given.download_bytes_per_s.unwrap_or(limits.download_bytes_per_second);
        limits.exempt =
            given.exempt.as_ref().map_or(limits.exempt, |given| given.iter().map(Network::parts).collect());
        limits
    }
}
