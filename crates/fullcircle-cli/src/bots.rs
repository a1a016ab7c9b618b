//! `fullcircle bots`.

use std::path::PathBuf;
use std::time::Duration;

use fullcircle::sim::Threads;
use fullcircle::{Cache, Client, ClientConfig, ClientEvent, Packet};
use fullcircle_assets::{FolderStore, load_level_within};
use fullcircle_host::stats::{Pace, Spread, Wire};
use fullcircle_host::{Game, Interrupt};
use fullcircle_quic::{ClientSocket, JoinAddress, Network, QuicError, Traffic};
use fullcircle_sandbox::{Driver, FRAME_TIME, ModeBot};
use serde::Serialize;

use crate::Failure;
use crate::args::{self, ReachArgs, between};
use crate::output::{log, print_object};
use crate::poses::Poses;

#[derive(clap::Args)]
pub struct Bots {
    /// HOST:PORT on this machine or with an authority's certificate, or the HOST:PORT#FINGERPRINT that a server prints
    #[arg(value_name = "ADDR")]
    server: JoinAddress,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = between(1_u64, 1000))]
    count: u64,
    /// What they call themselves, before their numbers
    #[arg(long, value_name = "TEXT", default_value = "bot")]
    name: String,
    /// Which of the server's vehicles to ask for [default: the server's choice]
    #[arg(long, value_name = "NAME")]
    vehicle: Option<String>,
    /// A join token. Each can be used once, so give one for each bot
    #[arg(long, value_name = "TOKEN")]
    token: Vec<String>,
    /// Leave after this long [default: at Ctrl-C]
    #[arg(long, value_name = "N", value_parser = args::seconds)]
    seconds: Option<f64>,
    /// Write each bot's position in every tick as first predicted, as CSV
    #[arg(long, value_name = "FILE")]
    poses: Option<PathBuf>,
    /// Predict nothing, as a weak device would, and drive from the server's updates alone
    #[arg(long, conflicts_with = "poses")]
    watch_only: bool,
    /// The most entity steps that a bot replays in a frame. Less lets one machine run more bots [default: 1536]
    #[arg(long, value_name = "STEPS", conflicts_with = "watch_only", value_parser = between(1, u32::MAX))]
    replay_budget: Option<u32>,
    /// The threads that share the bots [default: one for each core]
    #[arg(long, value_name = "N", value_parser = args::threads)]
    threads: Option<Threads>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// A level that the bots have installed, so that they download none of it
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// Keep what is downloaded in this folder, for the next time
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    #[command(flatten)]
    reach: ReachArgs,
}

/// Over all bots. A client cannot see the server's world, so these are its own counts.
#[derive(Default, Serialize)]
struct Totals {
    bots: u64,
    joined: u64,
    disconnects: u64,
    seconds: f64,
    ticks_predicted: u64,
    corrections: u64,
    bad_packets: u64,
    /// The bytes of level that were downloaded.
    level_bytes: u64,
    /// The most that one bot went through, and the longest from hearing of one until a bot had a vehicle again. A wait
    /// that had not ended counts as far as it had gone.
    level_changes: u64,
    rejoin_s: Option<f64>,
    /// These three are means for one bot, from when it joined.
    distance_m: f64,
    up_bytes_per_s: f64,
    down_bytes_per_s: f64,
    #[serde(flatten)]
    wire: Wire,
    /// The time that a frame took for all the bots together, and the frames that ended after the next was due.
    frame_us: Spread,
    late_frames: u64,
}

struct Seat {
    socket: ClientSocket,
    client: Client,
    bot: ModeBot,
    has_driven: bool,
    ended: Option<String>,
    last_frame: Duration,
    level_changes: u64,
    waiting_since: Option<Duration>,
    longest_wait: Option<Duration>,
    /// What crossed the wire before it was in the game.
    joining: Traffic,
    seconds_in_game: f64,
    distance: f64,
    up_bytes: u64,
    down_bytes: u64,
}

impl Bots {
    pub fn run(self, game: &Game) -> Result<(), Failure> {
        if !self.token.is_empty() && self.token.len() as u64 != self.count {
            return Err(Failure::Usage(format!(
                "a token lets one player in, so give --token {} times",
                self.count
            )));
        }
        let (cache, network) = (self.cache(game)?, Network::new()?);
        let seats = (1..=self.count).map(|number| self.connect(&network, game, number, cache.clone()));
        let mut seats = seats.collect::<Result<Vec<_>, _>>()?;
        let (interrupt, mut poses) = (Interrupt::listen()?, Poses::create(self.poses.as_deref())?);
        let end = self.seconds.map_or(Duration::MAX, Duration::from_secs_f64);
        let (mut totals, mut next_frame) = (Totals { bots: self.count, ..Totals::default() }, network.now());
        let (threads, mut pace) = (self.threads.map_or_else(Threads::one_per_core, Ok)?, Pace::default());
        while !interrupt.has_come() && network.now() < end && seats.iter().any(|seat| seat.ended.is_none()) {
            let started = network.now();
            threads.for_each(&mut seats, |seat| _ = seat.ended.is_none().then(|| seat.frame(&network)));
            for client in seats.iter().filter(|seat| seat.ended.is_none()).map(|seat| &seat.client) {
                for (tick, own) in
                    client.fresh_ticks().filter_map(|tick| Some((tick, client.predicted_own(tick)?)))
                {
                    poses.write(tick, own)?;
                    totals.ticks_predicted += 1;
                }
            }
            poses.flush()?;
            pace.note(started..network.now(), next_frame + FRAME_TIME);
            next_frame = (next_frame + FRAME_TIME).max(network.now());
            network.sleep_until(next_frame);
        }

        let seconds_in_game = seats.iter().map(|seat| seat.seconds_in_game).sum::<f64>();
        totals.rejoin_s =
            seats.iter().filter_map(|seat| seat.longest_wait).max().map(|wait| wait.as_secs_f64());
        let mut traffic = Traffic::default();
        for seat in &mut seats {
            totals.joined += u64::from(seat.has_driven);
            totals.disconnects += u64::from(seat.ended.is_some());
            totals.corrections += seat.client.stats().corrections.total();
            totals.bad_packets += seat.client.stats().bad_packets;
            totals.level_bytes += seat.client.stats().level_bytes;
            totals.level_changes = totals.level_changes.max(seat.level_changes);
            totals.distance_m += seat.distance / self.count as f64;
            totals.up_bytes_per_s += seat.up_bytes as f64 / seconds_in_game;
            totals.down_bytes_per_s += seat.down_bytes as f64 / seconds_in_game;
            traffic += seat.socket.traffic().since(seat.joining);
            seat.socket.send(Packet::quit("the bot has finished"));
        }
        (totals.seconds, totals.wire) =
            (network.now().as_secs_f64(), Wire::of_clients(traffic, seconds_in_game));
        (totals.frame_us, totals.late_frames) = (pace.spread(), pace.late);
        print_object(&totals, self.json)?;
        seats.iter().find_map(Seat::trouble).map_or(Ok(()), |trouble| Err(Failure::Other(trouble)))
    }

    fn cache(&self, game: &Game) -> Result<Option<Cache>, Failure> {
        let open = |folder: &PathBuf| {
            let store = FolderStore::new(folder);
            store.map(Cache::new).map_err(|error| Failure::Usage(format!("--cache {folder:?}: {error}")))
        };
        let mut cache = self.cache.as_ref().map(open).transpose()?;
        if let Some(file) = &self.level {
            let level = load_level_within(file, &self.reach.around(file, game))?.level;
            cache.get_or_insert_with(Cache::in_memory).install(&level)?;
        }
        Ok(cache)
    }

    fn connect(
        &self,
        network: &Network,
        game: &Game,
        number: u64,
        cache: Option<Cache>,
    ) -> Result<Seat, QuicError> {
        let mut config = ClientConfig::default();
        (config.cache, config.models) = (cache, game.models().clone());
        config.token = self.token.get(number as usize - 1).cloned().map(Into::into);
        (config.name, config.vehicle) = (format!("{} {number}", self.name), self.vehicle.clone());
        config.replay_budget =
            self.replay_budget.unwrap_or(config.replay_budget) * u32::from(!self.watch_only);
        let (socket, client) = (network.join(&self.server)?, Client::new(config, network.now()));
        Ok(Seat {
            socket,
            client,
            bot: ModeBot::new(number),
            has_driven: false,
            ended: None,
            last_frame: network.now(),
            level_changes: 0,
            waiting_since: None,
            longest_wait: None,
            joining: Traffic::default(),
            seconds_in_game: 0.0,
            distance: 0.0,
            up_bytes: 0,
            down_bytes: 0,
        })
    }
}

impl Seat {
    fn frame(&mut self, network: &Network) {
        let Self { socket, client, bot, .. } = self;
        let (in_game, now) = (client.setting().is_some(), network.now());
        // By the clock, since frames run long on a busy machine.
        let seconds = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f64();
        self.seconds_in_game += f64::from(in_game) * seconds;
        while let Some((packet, arrived)) = socket.receive() {
            self.down_bytes += u64::from(in_game) * packet.size() as u64;
            client.handle(packet, arrived);
        }
        if !in_game {
            self.joining = socket.traffic();
        }
        bot.look(client, network.now());
        client.update_with(network.now(), |tick| bot.input(tick));
        self.longest_wait = self.longest_wait.max(self.waiting_since.map(|then| now - then));
        if let Some(own) = client.view().own() {
            self.waiting_since = None;
            self.distance += f64::from(own.body.velocity.length()) * seconds;
            self.has_driven = true;
        }
        while let Some(packet) = client.poll_transmit() {
            self.up_bytes += u64::from(in_game) * packet.size() as u64;
            socket.send(packet);
        }
        while let Some(event) = client.poll_event() {
            match event {
                ClientEvent::Disconnected { reason, .. } => {
                    log(format_args!("a bot is out of the game: {reason}"));
                    self.ended = Some(reason);
                }
                ClientEvent::LevelChanging => {
                    self.level_changes += 1;
                    self.waiting_since.get_or_insert(now);
                }
                ClientEvent::PlatformDiffers(error) => log(error),
                _ => {}
            }
        }
    }

    /// A server that stops in good order after the bot has driven is the end of the match, not trouble.
    fn trouble(&self) -> Option<String> {
        match (&self.ended, self.has_driven) {
            (None, true) => None,
            (Some(reason), true) => (reason != fullcircle_quic::SERVER_STOPPED)
                .then(|| format!("a bot was disconnected: {reason}")),
            (Some(reason), false) => Some(format!("a bot could not join: {reason}")),
            (None, false) => Some(
                "a bot had not joined when the time was up; is the server running at that address?".into(),
            ),
        }
    }
}
