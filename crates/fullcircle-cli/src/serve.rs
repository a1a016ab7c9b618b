//! `fullcircle serve`.

use std::net::SocketAddr;
use std::path::PathBuf;

use fullcircle::sim::Threads;
use fullcircle::{Server, ServerConfig, ServerEvent};
use fullcircle_lab::{Marshal, Spread, scatter};
use fullcircle_quic::{Network, Traffic};
use serde::Serialize;

use crate::Failure;
use crate::args::{self, Watch, WorldArgs};
use crate::load::{Pace, Wire};
use crate::output::{log, object_table, print, print_object};
use crate::poses::Poses;
use crate::record::Recording;
use crate::stop::Stop;

#[derive(clap::Args)]
pub struct Serve {
    /// Where to listen. Use 0.0.0.0:7777 to let other machines in, or port 0 for any free port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7777", value_parser = args::address)]
    listen: SocketAddr,
    /// Stop after this long [default: at Ctrl-C]
    #[arg(long, value_name = "N", value_parser = args::seconds)]
    seconds: Option<f64>,
    /// Write every player's position in every tick, as CSV
    #[arg(long, value_name = "FILE")]
    poses: Option<PathBuf>,
    /// Record the match, for `replay` and `inspect`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Scatter loose objects along the level's route
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = args::between(0_usize, 20_000))]
    props: usize,
    /// The threads that share each tick. They change nothing but timings [default: one for each core]
    #[arg(long, value_name = "N", value_parser = args::threads)]
    threads: Option<Threads>,
    /// Reload the --vehicle file, and whatever it refers to, each time that it is saved
    #[arg(long, requires = "vehicle")]
    watch: bool,
    /// The server's certificate and key, made on first start [default: fullcircle/identity.pem in your data folder]
    #[arg(long, value_name = "FILE")]
    identity: Option<PathBuf>,
    /// On stopping, print one JSON object. The addresses then go to the log
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
}

#[derive(Serialize)]
struct Summary {
    ticks: u64,
    threads: usize,
    most_players: usize,
    /// From taking the packets that have come to handing over those that go, with anyone in the game.
    tick_us: Spread,
    /// Those that ended after the next was due.
    late_ticks: u64,
    missed_inputs: u64,
    bad_packets: u64,
    refusals: u64,
    #[serde(flatten)]
    wire: Wire,
}

impl Serve {
    pub fn run(self) -> Result<(), Failure> {
        let (mut world, _) = self.world.world(self.props > 0)?;
        world.set_threads(args::or_all_cores(self.threads)?);
        let mut watch = self.watch.then(|| Watch::new(&self.world)).transpose()?;
        let identity = args::identity(self.identity)?;
        let network = Network::new()?;
        let mut socket = network.listen(self.listen, &identity)?;
        let (stop, mut poses) = (Stop::new(self.seconds)?, Poses::create(self.poses.as_deref())?);
        log(format_args!(
            "serving {:?} at {} ticks a second",
            world.setting().def().level.name,
            world.setting().tick_rate()
        ));
        let announce = |line: String| {
            if !self.json {
                return print(line);
            }
            log(line);
            Ok(())
        };
        announce(format!("listening on {}", socket.address()))?;
        announce(format!(
            "join address: {}",
            args::address_to_join(socket.address(), identity.fingerprint())
        ))?;

        let mut server = Server::new(world, ServerConfig::default(), network.now())?;
        scatter(&mut server, self.props, 0)?;
        let mut recording = Recording::start(self.record.as_deref(), &mut server)?;
        let (mut marshal, mut pace, mut most_players, mut player_ticks) =
            (Marshal::default(), Pace::default(), 0, 0);
        let mut joining = Traffic::default();
        while !stop.is_due(network.now()) {
            network.sleep_until(server.next_tick_at());
            let started = network.now();
            socket.receive(|client, packet, arrived| server.handle(client, packet, arrived));
            while let Some(event) = server.poll_event() {
                if let ServerEvent::Joined { client, .. } = event {
                    joining += socket.traffic_of(client);
                }
                marshal.handle(&mut server, event)?.inspect(|line| log(line));
            }
            watch.iter_mut().for_each(|watch| _ = watch.look(&mut server, network.now()));
            if server.tick(network.now()) {
                let world = server.world();
                let mut driven = server.players().filter_map(|(_, entity)| world.get(entity?));
                driven.try_for_each(|vehicle| poses.write(world.tick(), vehicle))?;
                drop(driven);
                marshal.patrol(&mut server)?;
            }
            while let Some((client, packet)) = server.poll_transmit() {
                socket.send(client, packet);
            }
            poses.flush()?;
            // A full disk is no reason to end the match.
            recording.keep_up(&mut server).unwrap_or_else(|failure| _ = failure.report());
            let players = server.players().count();
            (most_players, player_ticks) = (players.max(most_players), player_ticks + players as u64);
            if players > 0 {
                pace.note(started..network.now(), server.next_tick_at());
            }
        }
        poses.flush()?;
        recording.stop(&mut server)?;
        let (ticks, stats) = (server.world().tick(), server.stats());
        log(format_args!(
            "stopped after {ticks} ticks, with {} missed inputs, {} bad packets and {} refusals",
            stats.missed_inputs, stats.bad_packets, stats.refusals
        ));
        let summary = Summary {
            ticks,
            threads: server.world().threads().count(),
            most_players,
            tick_us: pace.spread(),
            late_ticks: pace.late,
            missed_inputs: stats.missed_inputs,
            bad_packets: stats.bad_packets,
            refusals: stats.refusals,
            wire: Wire::of_server(
                socket.traffic().since(joining),
                player_ticks as f64 * server.world().setting().tick_seconds(),
            ),
        };
        if self.json { print_object(&summary, true) } else { object_table(&summary).map(log) }
    }
}
